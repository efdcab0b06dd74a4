// SPDX-License-Identifier: GPL-2.0
/* Pass a byte to a child and back through pipes, N times. */

#include <unistd.h>

#include "workload.h"

int main(int argc, char **argv)
{
	int there[2], back[2];
	char byte = 0;
	pid_t child;

	if (argc != 2)
		errx(2, "usage: pingpong N");
	if (pipe(there) || pipe(back) || (child = fork()) < 0)
		err(1, "cannot start the child");

	for (unsigned long n = count_of(argv[1]); n; n--) {
		if (child ? write(there[1], &byte, 1) != 1 || read(back[0], &byte, 1) != 1 :
			    read(there[0], &byte, 1) != 1 || write(back[1], &byte, 1) != 1)
			err(1, "the byte was lost");
	}
	return 0;
}
