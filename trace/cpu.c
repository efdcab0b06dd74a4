// SPDX-License-Identifier: GPL-2.0
/*
 * The list of a CPU's traces, and the changes of state that its power management asks for.
 *
 * Unless it says otherwise, each function runs on the trace's CPU with interrupts off, and
 * needs no lock. cpu.h draws the states.
 */
#include "trace/slice.h"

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
