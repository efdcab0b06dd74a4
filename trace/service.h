/* SPDX-License-Identifier: GPL-2.0 */
/* A trace's timer. Each inline function runs on its CPU with interrupts off, with no lock. */
#ifndef CS_TRACE_SERVICE_H
#define CS_TRACE_SERVICE_H

#include "trace/record.h"

void cs_cpu_trace_init_service(struct cs_cpu_trace *trace);

/* A timer that is still running, and was set for no longer than @ns, will do. */
static inline void cs_cpu_trace_arm_timer(struct cs_cpu_trace *trace, u64 ns)
{
	if (hrtimer_is_queued(&trace->timer) && trace->period <= ns) {
		trace->is_reused = trace->period > ns / 2;
		return;
	}
	trace->is_reused = false;
	trace->period = ns;
	hrtimer_start(&trace->timer, ns_to_ktime(ns), HRTIMER_MODE_REL_PINNED_HARD);
}

static inline bool cs_cpu_trace_is_silent(const struct cs_cpu_trace *trace)
{
	return trace->is_silent && trace->is_silent(trace);
}

/* Leave the timer unset until cs_cpu_trace_watch(). */
static inline void cs_cpu_trace_rest(struct cs_cpu_trace *trace)
{
	WRITE_ONCE(trace->unwatched, true);
	trace->period = U64_MAX;
}

#endif
