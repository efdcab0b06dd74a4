/* SPDX-License-Identifier: GPL-2.0 */
/* A consumer's ring, with the sinks that have been set up to fill it. */
#ifndef CS_TRACE_BUFFER_H
#define CS_TRACE_BUFFER_H

#include <linux/llist.h>

#include "trace/session.h"

struct cs_buffer {
	struct cs_ring ring;
	bool retired;			/* another buffer has its place, so no record begins here */
	struct llist_node free_node;
	bool needs_pool;
	struct cs_sink *only_sink;	/* if all its paths end in one */
	unsigned int first_cpu, nr_cpus;	/* those of its session */
	struct cs_sink *sinks[];	/* by CPU, or NULL; kept powered, and given memory */
};

struct cs_buffer *cs_buffer_create(const struct cs_session *session, const struct cs_ring *ring,
				   struct cs_buffer *replaced);
void cs_buffer_destroy(struct cs_buffer *buffer);
void cs_buffer_exit(void);

/* Whether @buffer was set up for the sink of @path. Any context, no lock. */
static inline bool cs_buffer_is_for(const struct cs_buffer *buffer, const struct cs_path *path)
{
	unsigned int n = path->source->cpu - buffer->first_cpu;

	return n < buffer->nr_cpus && buffer->sinks[n] == path->sink;
}

#endif
