/* SPDX-License-Identifier: GPL-2.0 */
/* The kernel's fault injection, for this thread. Both functions leave errno alone. */

#ifndef STARVE_H
#define STARVE_H

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <unistd.h>

static int fail_nth = -1;

/* Have the @n-th allocation from now fail, or none if @n is 0. */
static void fail_allocation(unsigned long n)
{
	int saved = errno;
	char text[24];

	if (fail_nth < 0)
		fail_nth = open("/proc/thread-self/fail-nth", O_RDWR);
	if (pwrite(fail_nth, text, sprintf(text, "%lu", n), 0) < 0)
		err(1, "cannot inject a fault");
	errno = saved;
}

/* Return whether it has, or none was to. No later one will. */
static bool allocation_failed(void)
{
	char first;

	if (pread(fail_nth, &first, 1, 0) != 1)
		err(1, "cannot ask about the fault");
	fail_allocation(0);
	return first == '0';
}

#endif
