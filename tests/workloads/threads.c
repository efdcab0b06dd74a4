// SPDX-License-Identifier: GPL-2.0
/*
 * Run T threads that each call step() N times, each with branches of its own.
 *
 *   -p PAD   add PAD times 16 instructions to each call, which lowers the trace rate
 *   -w       once the threads exist, write a line and wait for one
 */

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>
#include <unistd.h>

#include "workload.h"

static unsigned long rounds, pad;
static pthread_barrier_t start;

static void *work(void *argument)
{
	unsigned int seed = (uintptr_t)argument;
	volatile unsigned int odd = 0;

	pthread_barrier_wait(&start);
	for (unsigned long i = 0; i < rounds; i++) {
		seed = step(seed);
		if (seed & 1)
			odd++;
		for (unsigned long j = 0; j < pad; j++)
			asm volatile(".rept 14; nop; .endr");
	}
	return NULL;
}

int main(int argc, char **argv)
{
	unsigned long count;
	pthread_t *threads;
	bool waits = false;
	char byte = '\n';
	int option;

	while ((option = getopt(argc, argv, "p:w")) != -1 && option != '?') {
		waits |= option == 'w';
		pad = option == 'p' ? count_of(optarg) : pad;
	}
	if (option == '?' || argc - optind != 2)
		errx(2, "usage: threads [-p PAD] [-w] T N");
	count = count_of(argv[optind]);
	rounds = count_of(argv[optind + 1]);
	threads = calloc(count, sizeof(*threads));
	if (!threads || pthread_barrier_init(&start, NULL, count + 1))
		err(1, "cannot have %lu threads", count);

	for (unsigned long i = 0; i < count; i++) {
		errno = pthread_create(&threads[i], NULL, work, (void *)(i + 1));
		if (errno)
			err(1, "cannot start a thread");
	}
	if (waits && (write(STDOUT_FILENO, &byte, 1) != 1 || read(STDIN_FILENO, &byte, 1) != 1))
		errx(1, "nobody gave the word to start");
	pthread_barrier_wait(&start);
	for (unsigned long i = 0; i < count; i++)
		pthread_join(threads[i], NULL);
	return 0;
}
