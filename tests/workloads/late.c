// SPDX-License-Identifier: GPL-2.0
/*
 * Load LIBRARY late, and call its work() N times, each on the next CPU. It is
 * linked dynamically, and is itself such a library.
 */

#define _GNU_SOURCE
#include <dlfcn.h>
#include <sched.h>
#include <unistd.h>

#include "workload.h"

#define ROUNDS 100

static void move_on(void)
{
	static int cpu;
	cpu_set_t one;

	CPU_ZERO(&one);
	CPU_SET(++cpu % sysconf(_SC_NPROCESSORS_ONLN), &one);
	if (sched_setaffinity(0, sizeof(one), &one))
		err(1, "cannot move to another CPU");
}

__attribute__((noipa)) void begin(void)
{
}

__attribute__((noipa)) void end(void)
{
}

/* A third of the calls of step() come between begin() and end(), on two CPUs. */
void work(void)
{
	spin(1, 2 * ROUNDS);
	begin();
	spin(2, ROUNDS);
	move_on();
	spin(3, ROUNDS);
	end();
	spin(4, 2 * ROUNDS);
}

int main(int argc, char **argv)
{
	void (*call)(void);
	void *library;

	if (argc != 3)
		errx(2, "usage: late LIBRARY N");
	spin(5, ROUNDS);
	library = dlopen(argv[1], RTLD_NOW);
	call = library ? dlsym(library, "work") : NULL;
	if (!call)
		errx(1, "%s", dlerror());
	for (unsigned long n = count_of(argv[2]); n; n--)
		call();
	return 0;
}
