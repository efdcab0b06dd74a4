/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The changes of state that a trace's consumer asks for, as perf does in each time slice.
 * Each function runs on the trace's CPU with interrupts off, and needs no lock.
 * cpu.h draws the states.
 */
#ifndef CS_TRACE_SLICE_H
#define CS_TRACE_SLICE_H

#include "trace/service.h"

/*
 * Give @trace, which is off, @path, and enable that. @path is NULL if this CPU has none.
 * If the path cannot be enabled now, a started trace reports a gap and keeps trying.
 */
static __always_inline void cs_cpu_trace_enable_path(struct cs_cpu_trace *trace,
						     const struct cs_path *path)
{
	lockdep_assert_irqs_disabled();
	if (unlikely(trace->borrow))
		trace->borrow(true);
	WRITE_ONCE(trace->client.path, path);
	trace->in_gap = false;
	cs_cpu_trace_connect(trace, CS_CPU_READY);
}

static inline void cs_cpu_trace_disconnect(struct cs_cpu_trace *trace, enum cs_cpu_state next)
{
	lockdep_assert_irqs_disabled();
	if (cs_cpu_trace_has_path(trace)) {
		cs_path_disable(trace->client.path);
		trace_cs_etm_path_disable(trace->client.path);
	}
	WRITE_ONCE(trace->state, next);
}

/* Undo cs_cpu_trace_enable_path(), on a stopped trace. */
static __always_inline void cs_cpu_trace_disable_path(struct cs_cpu_trace *trace)
{
	cs_cpu_trace_disconnect(trace, CS_CPU_OFF);
	WRITE_ONCE(trace->client.path, NULL);
	if (unlikely(trace->borrow))
		trace->borrow(false);
}

/* Trace, and keep @filters until cs_cpu_trace_stop(). */
static __always_inline void cs_cpu_trace_start(struct cs_cpu_trace *trace,
					       struct cs_filters *filters)
{
	u64 ns;

	lockdep_assert_irqs_disabled();
	trace->filters = filters;
	WRITE_ONCE(trace->state, trace->state == CS_CPU_READY ? CS_CPU_WAITING : CS_CPU_BLOCKED);
	ns = cs_cpu_trace_begin_record(trace);
	if (unlikely(time_is_before_jiffies(trace->last_stop + CS_PACE_JIFFIES))) {
		trace->early = cs_path_first_look(trace->client.path);
		ns = cs_early_look(&trace->early, ns);
	}
	cs_cpu_trace_arm_timer(trace, ns);
}

/* Stop the tracer and deliver all that it sent. Waits for another CPU only briefly. */
static __always_inline void cs_cpu_trace_stop(struct cs_cpu_trace *trace)
{
	lockdep_assert_irqs_disabled();
	if (trace->state == CS_CPU_TRACING)
		cs_cpu_trace_end_record(trace, false);
	WRITE_ONCE(trace->state, cs_cpu_trace_has_path(trace) ? CS_CPU_READY : CS_CPU_OFF);
	WRITE_ONCE(trace->unwatched, false);
	WRITE_ONCE(trace->may_unwatch, false);

	/*
	 * Among many short slices, letting the timer run out costs less than setting it for each.
	 * The timer is pinned here and interrupts are off, so its function is not running.
	 */
	if (time_is_before_jiffies(trace->last_stop) || trace->period > TICK_NSEC)
		hrtimer_try_to_cancel(&trace->timer);
	trace->last_stop = jiffies;
}

#endif
