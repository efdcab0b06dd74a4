// SPDX-License-Identifier: GPL-2.0
/* Run T threads that each call step() N times, each with branches of its own. */

#include <pthread.h>
#include <stdint.h>

#include "workload.h"

static unsigned long rounds;

static void *work(void *seed)
{
	spin((uintptr_t)seed, rounds);
	return NULL;
}

int main(int argc, char **argv)
{
	unsigned long count;
	pthread_t *threads;

	if (argc != 3)
		errx(2, "usage: threads T N");
	count = count_of(argv[1]);
	rounds = count_of(argv[2]);
	threads = calloc(count, sizeof(*threads));
	if (!threads)
		err(1, "cannot have %lu threads", count);

	for (unsigned long i = 0; i < count; i++) {
		errno = pthread_create(&threads[i], NULL, work, (void *)(i + 1));
		if (errno)
			err(1, "cannot start a thread");
	}
	for (unsigned long i = 0; i < count; i++)
		pthread_join(threads[i], NULL);
	return 0;
}
