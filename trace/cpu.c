// SPDX-License-Identifier: GPL-2.0
/*
 * The changes of state that a trace's consumer, and its CPU's power management, ask for.
 *
 * Unless it says otherwise, each function runs on the trace's CPU with interrupts off, and
 * needs no lock. cpu.h draws the states.
 */
#include "trace/service.h"

DEFINE_PER_CPU(struct cs_cpu_trace *, cs_cpu_traces);

/* Prepare a zeroed @trace for @cpu, and list it for good. Called at load, on any CPU. */
void cs_cpu_trace_init(struct cs_cpu_trace *trace, unsigned int cpu,
		       const struct cs_output_ops *output)
{
	trace->cpu = cpu;
	trace->output = output;
	trace->last_stop = jiffies;
	cs_cpu_trace_init_service(trace);
	trace->next = per_cpu(cs_cpu_traces, cpu);
	/* An idle CPU may be in for_each_cs_cpu_trace(), whose loads depend on this pointer. */
	smp_store_release(per_cpu_ptr(&cs_cpu_traces, cpu), trace);
}

/*
 * Give @trace, which is off, @path, and enable that. @path is NULL if this CPU has none.
 * If the path cannot be enabled now, a started trace reports a gap and keeps trying.
 */
void cs_cpu_trace_enable_path(struct cs_cpu_trace *trace, const struct cs_path *path)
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

/*
 * End the open record, if any, and disable the path: for good, or only while the CPU is @idle.
 * Trace of user code that can be unwatched then sleeps on until a task comes.
 */
void cs_cpu_trace_release(struct cs_cpu_trace *trace, bool idle)
{
	enum cs_cpu_state next = cs_cpu_trace_is_started(trace) ? CS_CPU_BLOCKED : CS_CPU_OFF;
	bool sleeps_on;

	if (idle && trace->state == CS_CPU_ASLEEP)
		return;
	if (trace->state == CS_CPU_TRACING) {
		sleeps_on = idle && !trace->client.path->traces_kernel &&
			    cs_cpu_trace_is_silent(trace);
		if (sleeps_on)
			cs_cpu_trace_rest(trace);
		cs_cpu_trace_end_record(trace, idle && !sleeps_on);
		next = idle ? CS_CPU_ASLEEP : CS_CPU_BLOCKED;
	}
	cs_cpu_trace_disconnect(trace, next);
}

/* Undo cs_cpu_trace_release() after idle. Timekeeping may be suspended, so no timer can be set. */
void cs_cpu_trace_wake(struct cs_cpu_trace *trace)
{
	lockdep_assert_irqs_disabled();
	if (trace->state != CS_CPU_ASLEEP ||
	    (trace->unwatched && !trace->client.path->traces_kernel))
		return;
	if (cs_cpu_trace_begin_record(trace) < trace->period)
		irq_work_queue(&trace->irq_work);
	if (trace->state == CS_CPU_ASLEEP)
		WRITE_ONCE(trace->state, CS_CPU_BLOCKED);
}

/* Undo cs_cpu_trace_enable_path(), on a stopped trace. */
void cs_cpu_trace_disable_path(struct cs_cpu_trace *trace)
{
	cs_cpu_trace_disconnect(trace, CS_CPU_OFF);
	WRITE_ONCE(trace->client.path, NULL);
	if (unlikely(trace->borrow))
		trace->borrow(false);
}

/* Trace, and keep @filters until cs_cpu_trace_stop(). */
void cs_cpu_trace_start(struct cs_cpu_trace *trace, struct cs_filters *filters)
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
void cs_cpu_trace_stop(struct cs_cpu_trace *trace)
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
