// SPDX-License-Identifier: GPL-2.0
/* For each pair of arguments: TIMES times, call step() ROUNDS times and sleep. Then call last(). */

#include <unistd.h>

#include "workload.h"

static __attribute__((noinline)) void last(void)
{
	asm volatile("");
}

int main(int argc, char **argv)
{
	unsigned long nap = argc % 2 ? 100 : count_of(argv[argc - 1]);

	if (argc < 3)
		errx(2, "usage: slices TIMES ROUNDS [TIMES ROUNDS...] [MICROSECONDS OF SLEEP]");
	for (int i = 1; i + 1 < argc; i += 2) {
		for (unsigned long n = count_of(argv[i]); n; n--) {
			spin(n, count_of(argv[i + 1]));
			usleep(nap);
		}
	}
	last();
	return 0;
}
