// SPDX-License-Identifier: GPL-2.0
/* Threads that parse each source's next batch while the main thread follows the one before. */
#include <pthread.h>

#include "decode/source.h"

/* The one follower cannot keep more of them busy. */
#define MAX_WORKERS	4

/* The lock covers the list, @nr_busy, and the state of each source. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t has_work = PTHREAD_COND_INITIALIZER, has_result = PTHREAD_COND_INITIALIZER;
static struct source *wanted;
static int nr_busy;

static _Noreturn void *work(void *unused)
{
	(void)unused;
	pthread_mutex_lock(&lock);
	for (;;) {
		struct source *source;

		while (!wanted)
			pthread_cond_wait(&has_work, &lock);
		source = wanted;
		wanted = source->next_wanted;
		source->state = BACK_FILLING;
		nr_busy++;
		pthread_mutex_unlock(&lock);
		parser_fill(&source->parser, &source->back);
		pthread_mutex_lock(&lock);
		source->state = BACK_FULL;
		nr_busy--;
		pthread_cond_signal(&has_result);
	}
}

/* One fewer than the CPUs that we may use. Work that no thread takes is done by the main one. */
static void start_workers(void)
{
	pthread_t thread;
	cpu_set_t cpus;

	if (sched_getaffinity(0, sizeof(cpus), &cpus))
		return;
	for (int n = 1; n < CPU_COUNT(&cpus) && n <= MAX_WORKERS; n++)
		pthread_create(&thread, NULL, work, NULL);
}

/* Let a worker fill the empty back batch of @source. */
void workers_ask(struct source *source)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, start_workers);
	pthread_mutex_lock(&lock);
	source->state = BACK_WANTED;
	source->next_wanted = wanted;
	wanted = source;
	pthread_cond_signal(&has_work);
	pthread_mutex_unlock(&lock);
}

/* Return when the back batch of @source is filled. It is the caller's then. */
void workers_collect(struct source *source)
{
	struct source **link = &wanted;
	bool is_full;

	pthread_mutex_lock(&lock);
	while (source->state == BACK_FILLING)
		pthread_cond_wait(&has_result, &lock);
	if (source->state == BACK_WANTED) {
		while (*link != source)
			link = &(*link)->next_wanted;
		*link = source->next_wanted;
	}
	is_full = source->state == BACK_FULL && source->back.packets.count;
	source->state = BACK_EMPTY;
	pthread_mutex_unlock(&lock);
	if (!is_full)
		parser_fill(&source->parser, &source->back);
}

/* Return when no worker reads the recording, which may then change. */
void workers_rest(void)
{
	pthread_mutex_lock(&lock);
	for (; wanted; wanted = wanted->next_wanted)
		wanted->state = BACK_EMPTY;
	while (nr_busy)
		pthread_cond_wait(&has_result, &lock);
	pthread_mutex_unlock(&lock);
}
