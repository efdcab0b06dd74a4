// SPDX-License-Identifier: GPL-2.0
/* Ways in which control leaves a function. After each, mark() shows what the stack is. */
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#include "program.h"

#define THREADS		4

static sigjmp_buf landing;
static ucontext_t first, second;

FUNCTION void mark(void)
{
	work(10);
	STAY();
}

/* Make a function that calls @callee, and then mark(). */
#define CALLER(name, callee) FUNCTION void name(void) { callee; mark(); STAY(); }

CALLER(callee, (void)0)

FUNCTION void tail_caller(void)
{
	mark();
	callee();
}

CALLER(tail, tail_caller())

FUNCTION int compare(const void *a, const void *b)
{
	mark();
	return *(const int *)a - *(const int *)b;
}

CALLER(library, qsort((int[]){ 2, 1 }, 2, sizeof(int), compare))

FUNCTION void handler(int number)
{
	mark();
	if (number == SIGUSR2)
		siglongjmp(landing, 1);
}

FUNCTION void trap(void)
{
	__builtin_trap();
}

FUNCTION void skip_instruction(int number, siginfo_t *info, void *context)
{
	(void)number;
	(void)info;
	mark();
#ifdef __aarch64__
	((ucontext_t *)context)->uc_mcontext.pc = ((ucontext_t *)context)->uc_mcontext.regs[30];
#else
	((ucontext_t *)context)->uc_mcontext.arm_pc = ((ucontext_t *)context)->uc_mcontext.arm_lr & ~1;
#endif
}

CALLER(raiser, kill(getpid(), SIGUSR1))
CALLER(escaper, kill(getpid(), SIGUSR2))
static void (*volatile trapping)(void) = trap;
CALLER(trapper, trapping())

FUNCTION void signals(void)
{
	signal(SIGUSR1, handler);
	signal(SIGUSR2, handler);
	sigaction(SIGTRAP, &(struct sigaction){ .sa_sigaction = skip_instruction,
						.sa_flags = SA_SIGINFO }, NULL);
	raiser();
	if (!sigsetjmp(landing, 1))
		escaper();
	mark();
	trapper();
	STAY();
}

/* Only the outermost level calls sigsetjmp(), so the nearest frame of this function is wrong. */
FUNCTION void descend(int depth)
{
	if (depth == 3)
		siglongjmp(landing, 1);
	if (depth == 4)
		return;
	if (depth || !sigsetjmp(landing, 0))
		descend(depth + 1);
	mark();
	STAY();
}

CALLER(jumps, descend(0); descend(0))

FUNCTION void forker(void)
{
	pid_t child = fork();

	mark();
	if (child)
		waitpid(child, NULL, 0);
}

CALLER(forks, forker())
CALLER(execs, mark(); execl("./flow-other", "flow-other", "tail", NULL))

/* It calls its argument, and returns. */
FUNCTION void generated(void)
{
	static const unsigned int code[] = { 0xa9bf7bfd, 0xd63f0000, 0xa8c17bfd, 0xd65f03c0 };
	char *page = mmap(NULL, sizeof(code), PROT_READ | PROT_WRITE | PROT_EXEC,
			  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	memcpy(page, code, sizeof(code));
	__builtin___clear_cache(page, page + sizeof(code));
	((void (*)(void (*)(void)))page)(callee);
	mark();
	STAY();
}

CALLER(coroutine, swapcontext(&second, &first))

FUNCTION void coroutines(void)
{
	static char stack[1 << 16];

	getcontext(&second);
	second.uc_stack = (stack_t){ .ss_sp = stack, .ss_size = sizeof(stack) };
	second.uc_link = &first;
	makecontext(&second, coroutine, 0);
	swapcontext(&first, &second);
	mark();
	STAY();
}

FUNCTION void request(unsigned long rounds)
{
	work(rounds);
	mark();
	STAY();
}

FUNCTION void rare(void)
{
	STAY();
}

/* One request of the last thread takes a hundred times as long, and another a thousand. */
FUNCTION void *serve(void *is_last)
{
	for (int n = 0; n < 200; n++) {
		request(is_last && n == 100 ? 100000 : is_last && n == 150 ? 1000000 : 1000);
		if (is_last && n == 120)
			rare();
	}
	return NULL;
}

FUNCTION void server(void)
{
	pthread_t threads[THREADS];

	for (long n = 0; n < THREADS; n++)
		pthread_create(&threads[n], NULL, serve, (void *)(long)(n == THREADS - 1));
	for (int n = 0; n < THREADS; n++)
		pthread_join(threads[n], NULL);
}

FUNCTION void *serve_on(void *unused)
{
	while (usleep(2000) == 0)
		request(100);
	return unused;
}

/* It prints a line once it has its two threads. */
FUNCTION void daemon_like(void)
{
	pthread_t thread;

	pthread_create(&thread, NULL, serve_on, NULL);
	puts("ready");
	fflush(stdout);
	serve_on(NULL);
}

FUNCTION void rust_legacy(void) asm("_ZN5crate6module6legacy17h0123456789abcdefE");
FUNCTION void rust_v0(void) asm("_RNvNtCs1234_5crate6module6modern");
FUNCTION void cxx(void) asm("_ZN5space4TypeIiE6methodERKi");
/* The build gives it a name that no assembler would. */
CALLER(hostile, work(100000))
CALLER(rust_legacy, (void)0)
CALLER(rust_v0, (void)0)
CALLER(cxx, (void)0)
CALLER(names, prctl(PR_SET_NAME, "<a>\"\\\033[31m\n\xff&"); rust_legacy(); rust_v0(); cxx(); hostile())

int main(int argc, char **argv)
{
	static const struct scene scenes[] = {
		{ "tail", tail }, { "library", library }, { "signals", signals }, { "jumps", jumps },
		{ "forks", forks }, { "execs", execs }, { "generated", generated },
		{ "coroutines", coroutines }, { "server", server }, { "daemon", daemon_like },
		{ "names", names }, {}
	};

	(void)argc;
	play(scenes, argv[1]);
	return 0;
}
