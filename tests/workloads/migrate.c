// SPDX-License-Identifier: GPL-2.0
/* N times: move to the next allowed CPU, work, sleep for so many microseconds, and work again. */

#define _GNU_SOURCE
#include <sched.h>
#include <unistd.h>

#include "workload.h"

#define ROUNDS 100
#define SLEEP_MICROSECONDS 200

int main(int argc, char **argv)
{
	cpu_set_t allowed, one;
	unsigned long moves, nap;
	int cpu = -1;

	if (argc != 2 && argc != 3)
		errx(2, "usage: migrate N [MICROSECONDS]");
	nap = argc == 3 ? count_of(argv[2]) : SLEEP_MICROSECONDS;
	moves = count_of(argv[1]);
	if (sched_getaffinity(0, sizeof(allowed), &allowed))
		err(1, "cannot list the CPUs");

	for (unsigned long i = 0; i < moves; i++) {
		do
			cpu = (cpu + 1) % CPU_SETSIZE;
		while (!CPU_ISSET(cpu, &allowed));
		CPU_ZERO(&one);
		CPU_SET(cpu, &one);
		if (sched_setaffinity(0, sizeof(one), &one))
			err(1, "cannot move to CPU %d", cpu);
		spin(2 * i + 1, ROUNDS);
		usleep(nap);
		spin(2 * i + 2, ROUNDS);
	}
	return 0;
}
