/* SPDX-License-Identifier: GPL-2.0 */
/* The memory that per-CPU sinks borrow for trace that has to be framed. */
#ifndef CS_TRACE_POOL_H
#define CS_TRACE_POOL_H

#include "device/sink.h"

/* Whether the bytes of @sink need the pool on their way to @ring. Any context, no lock. */
static inline bool cs_pool_is_needed(const struct cs_sink *sink, const struct cs_ring *ring)
{
	return sink->is_percpu && (ring->mode == CS_MODE_DEMUX || ring->mode == CS_MODE_OVERWRITE);
}

int cs_pool_get(void);
void cs_pool_put(void);
void cs_pool_lend(struct cs_sink *sink);
void cs_pool_take_back(struct cs_sink *sink);

#endif
