// SPDX-License-Identifier: GPL-2.0
/* Ways to die. A comment names each line that the tests look for. */
#include <pthread.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "program.h"

static void (*volatile pointer)(void);
static int *volatile nowhere;

FUNCTION void bad_call(void)
{
	work(100);
	pointer();						/* bad call */
	STAY();
}

FUNCTION void wild_call(void)
{
	pointer = (void *)0xdead0;
	bad_call();
	STAY();
}

#ifdef __aarch64__
FUNCTION void bad_return(void)
{
	asm volatile("mov x30, #0x4140\n\tret");		/* bad return */
}
#else
#define bad_return abort
#endif

static inline __attribute__((always_inline)) void store(int value)
{
	*nowhere = value;					/* bad store */
}

FUNCTION void bad_store(void)
{
	store(1);						/* inlined */
	STAY();
}

FUNCTION void *dying_thread(void *unused)
{
	work(1000);
	bad_store();						/* in a thread */
	return unused;
}

FUNCTION void *busy_thread(void *unused)
{
	work(-1);
	return unused;
}

FUNCTION void threads(void)
{
	pthread_t thread;

	pthread_create(&thread, NULL, busy_thread, NULL);
	pthread_create(&thread, NULL, dying_thread, NULL);
	pause();
}

FUNCTION void aborts(void)
{
	abort();						/* abort */
}

FUNCTION void recurse(unsigned long depth)
{
	if (depth)
		recurse(depth + 1);				/* recursion */
	STAY();
}

FUNCTION void overflow(void)
{
	setrlimit(RLIMIT_STACK, &(struct rlimit){ 1 << 18, 1 << 18 });
	recurse(1);
	STAY();
}

FUNCTION void handler(int number)
{
	signal(number, SIG_DFL);
	raise(number);						/* raised again */
	STAY();
}

FUNCTION void handled(void)
{
	sigaction(SIGSEGV, &(struct sigaction){ .sa_handler = handler, .sa_flags = SA_NODEFER }, NULL);
	bad_store();
	STAY();
}

FUNCTION void child(void)
{
	if (!fork())
		bad_call();					/* in a child */
	wait(NULL);
}

FUNCTION void killed(void)
{
	alarm(1);
	pause();						/* killed */
	STAY();
}

FUNCTION unsigned int next(unsigned int seed)
{
	return seed * 1664525 + 1013904223;
}

/* Each return makes about two bytes of trace. */
FUNCTION void long_run(void)
{
	unsigned int seed = 1;

	for (long rounds = atof(getenv("ROUNDS") ?: "0"); rounds; rounds--)
		seed = next(seed);
	bad_call();
	STAY();
}

FUNCTION void late(void)
{
	long_run();						/* before the long run */
	STAY();
}

FUNCTION void lives(void)
{
	work(100);
	exit(7);
}

int main(int argc, char **argv)
{
	static const struct scene scenes[] = {
		{ "call", bad_call }, { "wild", wild_call }, { "return", bad_return },
		{ "threads", threads }, { "abort", aborts }, { "overflow", overflow },
		{ "handled", handled }, { "child", child }, { "killed", killed }, { "late", late },
		{ "lives", lives }, {}
	};

	(void)argc;
	play(scenes, argv[1]);					/* main */
	return 0;
}
