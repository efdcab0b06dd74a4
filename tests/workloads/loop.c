// SPDX-License-Identifier: GPL-2.0
/* Call step() N times from spin(), without ever sleeping. */

#include "workload.h"

int main(int argc, char **argv)
{
	if (argc != 2)
		errx(2, "usage: loop N");
	spin(1, count_of(argv[1]));
	return 0;
}
