// SPDX-License-Identifier: GPL-2.0
/*
 * Take N short sleeps, on the first allowed CPU: N time slices with little trace.
 * Meanwhile T threads keep the next CPUs busy, also with little trace.
 */

#define _GNU_SOURCE
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <unistd.h>

#include "workload.h"

static cpu_set_t allowed;
static atomic_ulong running;

static void move_to(unsigned long nth)
{
	cpu_set_t one;
	int cpu;

	for (cpu = 0; cpu < CPU_SETSIZE; cpu++)
		if (CPU_ISSET(cpu, &allowed) && !nth--)
			break;
	CPU_ZERO(&one);
	CPU_SET(cpu, &one);
	if (sched_setaffinity(0, sizeof(one), &one))
		err(1, "there are too few CPUs");
}

static void *keep_busy(void *nth)
{
	move_to((unsigned long)nth);
	running++;
	for (;;)
		asm volatile(".rept 500; nop; .endr");
	return NULL;
}

int main(int argc, char **argv)
{
	unsigned long others;
	pthread_t thread;

	if (argc != 2 && argc != 3)
		errx(2, "usage: naps N [T]");
	others = argc == 3 ? count_of(argv[2]) : 0;
	if (sched_getaffinity(0, sizeof(allowed), &allowed))
		err(1, "cannot list the CPUs");

	for (unsigned long i = 1; i <= others; i++) {
		errno = pthread_create(&thread, NULL, keep_busy, (void *)i);
		if (errno)
			err(1, "cannot start a thread");
	}
	move_to(0);
	while (running < others)
		usleep(100);
	for (unsigned long n = count_of(argv[1]); n; n--)
		usleep(50);
	return 0;
}
