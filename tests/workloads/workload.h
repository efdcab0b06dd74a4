/* SPDX-License-Identifier: GPL-2.0 */
/* What the workloads share. */

#ifndef WORKLOAD_H
#define WORKLOAD_H

#include <err.h>
#include <errno.h>
#include <stdlib.h>

/* Return @text as a count, or exit. */
static inline unsigned long count_of(const char *text)
{
	unsigned long count;
	char *end;

	errno = 0;
	count = strtoul(text, &end, 10);
	if (*text < '0' || *text > '9' || *end || errno)
		errx(2, "'%s' is not a count", text);
	return count;
}

/* Return the next of a fixed sequence of numbers, whose bits look random. */
static __attribute__((noinline, unused)) unsigned int step(unsigned int x)
{
	x ^= x << 13;
	x ^= x >> 17;
	return x ^ x << 5;
}

/* Make @rounds calls, each followed by a branch that no pattern predicts. */
static __attribute__((noinline, unused)) void spin(unsigned int seed, unsigned long rounds)
{
	volatile unsigned int odd = 0;

	for (unsigned long i = 0; i < rounds; i++) {
		seed = step(seed);
		if (seed & 1)
			odd++;
	}
}

#endif
