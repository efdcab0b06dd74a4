/* SPDX-License-Identifier: GPL-2.0 */
/* A trace's records. Each function runs on the trace's CPU with interrupts off, with no lock. */
#ifndef CS_TRACE_RECORD_H
#define CS_TRACE_RECORD_H

#include "trace/cpu.h"
#include "trace/rate.h"
#include "trace/tracepoints.h"

/* More frequent interrupts would leave the task no time to run. */
#define CS_MIN_PERIOD_NS	(20 * NSEC_PER_USEC)
#define CS_RETRY_NS		NSEC_PER_MSEC

u64 cs_cpu_trace_begin_record(struct cs_cpu_trace *trace);
void cs_cpu_trace_end_record(struct cs_cpu_trace *trace, bool continues);

/* Enable the path, which is disabled, and if that works enter @state. */
static __always_inline int cs_cpu_trace_connect(struct cs_cpu_trace *trace,
						enum cs_cpu_state state)
{
	int err;

	if (unlikely(!trace->client.path))
		return -ENODEV;
	err = cs_path_enable(trace->client.path);
	trace_cs_etm_path_enable(trace->client.path, err);
	if (!err)
		WRITE_ONCE(trace->state, state);
	return err;
}

/* Say whether cs_cpu_trace_follow_pause(), which may be in an NMI, can switch the tracer. */
static inline void cs_cpu_trace_allow_pause(struct cs_cpu_trace *trace, bool allowed)
{
	barrier();
	WRITE_ONCE(trace->pause_allowed, allowed);
	barrier();
}

/*
 * The time until the budget may be used up. Bursts follow quiet spells, so a past rate can only
 * shorten that.
 */
static __always_inline u64 cs_cpu_trace_deadline(const struct cs_cpu_trace *trace)
{
	const struct cs_path *path = trace->client.path;
	u64 ns = div_u64((u64)trace->client.budget * NSEC_PER_USEC, cs_sink_rate(path->sink));

	/* Only a tracer that has died is left for the timer to find. */
	if (cs_sink_watches_itself(path->sink))
		return TICK_NSEC;
	if (path->has_steps)
		ns = cs_path_pace(path, ns);
	/* With no room, what matters is to notice when the reader has made some. */
	if (unlikely(!trace->client.fmt.room))
		ns = min_t(u64, ns, CS_RETRY_NS);
	if (likely(path->sink->system_memory))
		return max(ns, CS_MIN_PERIOD_NS);
	/*
	 * Kernel trace has these interrupts too, and each read of a small sink interrupts all its
	 * CPUs. Enough of them would fill it with that alone, and never run anything else.
	 */
	if (path->traces_kernel)
		return max(ns, CS_MIN_PERIOD_NS * READ_ONCE(path->sink->demux.nr_formatters));
	/* One fast tracer can fill it in the least period, and a read takes far longer anyway. */
	return max(ns, CS_MIN_PERIOD_NS / 2);
}

#endif
