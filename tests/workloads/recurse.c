// SPDX-License-Identifier: GPL-2.0
/*
 * N times: recurse through function pointers, deeper than any return stack, and
 * at the bottom leave the normal flow of control in one of several ways.
 */

#include <setjmp.h>
#include <signal.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include "workload.h"

#define DEPTH 24

static volatile sig_atomic_t signals;
static sigjmp_buf recovery;
static volatile char *page;
static long page_size;

static void count_signal(int number)
{
	signals += number == SIGUSR1;
}

static void recover(int number)
{
	siglongjmp(recovery, number);
}

static void call_kernel(void)
{
	getppid();
}

static void call_vdso(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
}

static void take_signal(void)
{
	int before = signals;

	raise(SIGUSR1);
	if (signals == before)
		errx(1, "the signal did not arrive");
}

/* The store faults in the middle of a block, and then runs again. */
static void fault_in_page(void)
{
	madvise((void *)page, page_size, MADV_DONTNEED);
	page[0] = 1;
	page[1] = 2;
}

/* The store faults, and never completes. */
static void fault_for_good(void)
{
	if (!sigsetjmp(recovery, 1))
		page[page_size] = 1;
}

static void hit_undefined(void)
{
	if (!sigsetjmp(recovery, 1))
		asm volatile("udf #0");
}

static void jump_to_nowhere(void)
{
	if (!sigsetjmp(recovery, 1))
		((void (*)(void))(page + page_size))();
}

static void (*const leaves[])(void) = {
	call_kernel, call_vdso, take_signal, fault_in_page,
	fault_for_good, hit_undefined, jump_to_nowhere,
};

static unsigned int left(unsigned int path, int depth, unsigned long round);
static unsigned int right(unsigned int path, int depth, unsigned long round);
static unsigned int (*volatile ways[])(unsigned int, int, unsigned long) = { left, right };

static unsigned int left(unsigned int path, int depth, unsigned long round)
{
	if (depth)
		return ways[path & 1](step(path), depth - 1, round) + 1;
	leaves[round % (sizeof(leaves) / sizeof(*leaves))]();
	return path;
}

static unsigned int right(unsigned int path, int depth, unsigned long round)
{
	return left(step(path), depth, round) ^ path;
}

int main(int argc, char **argv)
{
	unsigned long rounds;

	if (argc != 2)
		errx(2, "usage: recurse N");
	rounds = count_of(argv[1]);
	page_size = sysconf(_SC_PAGESIZE);
	page = mmap(NULL, 2 * page_size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (page == MAP_FAILED || mprotect((void *)page, page_size, PROT_READ | PROT_WRITE))
		err(1, "cannot map a page");
	signal(SIGUSR1, count_signal);
	signal(SIGSEGV, recover);
	signal(SIGILL, recover);

	for (unsigned long round = 0; round < rounds; round++)
		left(round + 1, DEPTH, round);
	return 0;
}
