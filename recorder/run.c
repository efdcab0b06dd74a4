// SPDX-License-Identifier: GPL-2.0
/*
 * The recorder as a consumer of trace, in the background. It lends a tracer to any other consumer
 * for as long as that has its path enabled. A sink it has to itself as a circular buffer, until
 * another session comes: then it shares an ETR, and gives up a sink with RAM of its own.
 */
#include "bus/bus.h"
#include "recorder/module.h"
#include "recorder/recorder.h"
#include "trace/slice.h"

/* Whether the CPUs know of a run. Under cs_mutex. */
static bool is_running;

/* Those that are online, and have not begun to leave. Under cs_mutex. */
static struct cpumask present_cpus;

static void cs_recorder_set_state(const struct cs_recorder_cpu *cpu, enum cs_crash_state state)
{
	if (!cs_recorder_has_ended())
		WRITE_ONCE(*cpu->state, state);
}

static struct cs_buffer *cs_recorder_output_begin(struct cs_cpu_trace *trace,
						  struct cs_space *space)
{
	struct cs_recorder_cpu *cpu = container_of(trace, struct cs_recorder_cpu, trace);

	if (cs_recorder_has_ended())
		return NULL;
	/* With no record to end, the tracer stays on through the drains of a shared sink. */
	*space = (struct cs_space){ .ring = &cpu->ring, .room = LONG_MAX, .is_unread = true };
	cs_recorder_set_state(cpu, cpu->mode == CS_RECORDER_SHARED ? CS_CRASH_SHARED :
								     CS_CRASH_TRACED);
	return cs_recorder.buffer;
}

/* Unless the CPU is powering down, another record begins at once, or the caller says why not. */
static bool cs_recorder_output_end(struct cs_cpu_trace *trace, const struct cs_record *record)
{
	cs_recorder_set_state(container_of(trace, struct cs_recorder_cpu, trace),
			      record->continues ? CS_CRASH_IDLE : CS_CRASH_FAILED);
	return true;
}

static const struct cs_output_ops output_ops = {
	.begin = cs_recorder_output_begin,
	.end = cs_recorder_output_end,
};

static enum cs_crash_state cs_recorder_why_off(const struct cs_recorder_cpu *cpu)
{
	if (cpu->is_offline)
		return CS_CRASH_OFFLINE;
	if (cpu->is_lent)
		return CS_CRASH_LENT;
	return cs_system_state == CS_SYSTEM_SUSPENDING ? CS_CRASH_SUSPENDED : CS_CRASH_DISPLACED;
}

/* Have this CPU trace as its sink's mode says, unless it may not. */
static void cs_recorder_update(void *unused)
{
	struct cs_recorder_cpu *cpu = this_cpu_ptr(cs_recorder_cpus);
	enum cs_recorder_mode mode = READ_ONCE(cpu->sink->mode);
	struct cs_cpu_trace *trace = &cpu->trace;

	lockdep_assert_irqs_disabled();
	if (cpu->is_lent || cpu->is_offline || cs_recorder_has_ended())
		mode = CS_RECORDER_OFF;
	if (cpu->mode && cpu->mode != mode) {
		cs_cpu_trace_stop(trace);
		cs_cpu_trace_disable_path(trace);
	}
	if (!mode) {
		cs_recorder_set_state(cpu, cs_recorder_why_off(cpu));
	} else if (cpu->mode != mode) {
		cpu->mode = mode;
		cpu->ring = (struct cs_ring){ &cpu->page, PAGE_SIZE };
		cpu->ring.mapping = &cpu->sink->circular;
		cpu->ring.mode = mode == CS_RECORDER_SHARED ? CS_MODE_OVERWRITE : CS_MODE_CIRCULAR;
		cs_cpu_trace_enable_path(trace, cs_session_path(cs_recorder.session, trace->cpu));
		cs_cpu_trace_start(trace, &cpu->filters);
	}
	cpu->mode = mode;
}

/* cs_cpu_trace::borrow */
static void cs_recorder_lend(bool lent)
{
	__this_cpu_write(cs_recorder_cpus->is_lent, lent);
	cs_recorder_update(NULL);
}

/* Join the run on this CPU if @joins is not NULL, and else leave it. */
static void cs_recorder_attend(void *joins)
{
	struct cs_recorder_cpu *cpu = this_cpu_ptr(cs_recorder_cpus);
	struct cs_cpu_trace *other;

	cpu->is_offline = !joins;
	cpu->is_lent = false;
	for_each_cs_cpu_trace(other, cpu->trace.cpu) {
		if (other == &cpu->trace)
			continue;
		other->borrow = joins ? cs_recorder_lend : NULL;
		cpu->is_lent |= other->client.path || other->state != CS_CPU_OFF;
	}
	cs_recorder_update(NULL);
}

/* Call @function on each online CPU of @sink, or if that is NULL of any. */
static void cs_recorder_call(const struct cs_recorder_sink *sink, smp_call_func_t function,
			     void *data)
{
	const struct cs_recorder_sink *own;
	unsigned int cpu;

	lockdep_assert_held(&cs_mutex);
	for_each_cpu(cpu, &present_cpus) {
		own = per_cpu_ptr(cs_recorder_cpus, cpu)->sink;
		if (own && (!sink || own == sink))
			smp_call_function_single(cpu, function, data, true);
	}
}

/* Whether another session needs an ETF of the recorder's paths to @sink in its other role. */
static bool cs_recorder_is_in_the_way(const struct cs_sink *sink)
{
	const struct cs_path *path;
	unsigned int cpu;

	for_each_possible_cpu(cpu) {
		path = cs_session_path(cs_recorder.session, cpu);
		for (unsigned int i = 0; path && path->sink == sink && i < path->nr_nodes; i++)
			if (path->nodes[i].link->planned_into)
				return true;
	}
	return sink->csdev.planned_across;
}

static enum cs_recorder_mode cs_recorder_choose_mode(const struct cs_sink *sink)
{
	if (cs_system_state >= CS_SYSTEM_SUSPENDING)
		return CS_RECORDER_OFF;
	if (sink->is_percpu)
		return CS_RECORDER_CIRCULAR;
	if (sink->csdev.planned_to_stop || cs_recorder_is_in_the_way(sink))
		return CS_RECORDER_OFF;
	if (!sink->csdev.planned_into)
		return CS_RECORDER_CIRCULAR;
	/* Every CPU's kernel would send far more than a sink with RAM can be drained of. */
	return sink->system_memory ? CS_RECORDER_SHARED : CS_RECORDER_OFF;
}

/*
 * A shared sink cannot go on where it has stopped. What it leaves could pass for a later
 * capture's, if that ends in a reset.
 */
static void cs_recorder_discard(struct cs_recorder_sink *sink)
{
	struct cs_circular left = sink->circular;

	cs_region_set_phase(sink - cs_recorder.sinks, 0);
	if (!left.mapping)
		left.size = 0;
	if (cs_circular_finish(sink->sink, &left) || left.wrapped)
		left.head = left.size;
	if (!cs_recorder_has_ended())
		memset(left.memory, 0, left.head);
}

static void cs_recorder_set_mode(struct cs_recorder_sink *sink, enum cs_recorder_mode mode)
{
	enum cs_recorder_mode old = sink->mode;

	WRITE_ONCE(sink->mode, CS_RECORDER_OFF);
	cs_recorder_call(sink, cs_recorder_update, NULL);
	if (old == CS_RECORDER_CIRCULAR && !sink->sink->is_percpu && !cs_recorder_has_ended())
		cs_recorder_discard(sink);
	if (mode == CS_RECORDER_CIRCULAR && !cs_recorder_has_ended())
		cs_region_set_phase(sink - cs_recorder.sinks, CS_CRASH_RUNNING);
	sink->circular.is_drained = mode == CS_RECORDER_SHARED;
	/* Pairs with cs_crash_freeze(). */
	smp_store_release(&sink->mode, mode);
	cs_recorder_call(sink, cs_recorder_update, NULL);
}

/* Take the recorder off the hardware. If no crash has ended the run, that is for @cause. */
static void cs_recorder_end(enum cs_crash_cause cause)
{
	bool is_first = atomic_inc_return(&cs_recorder.endings) == 1;
	struct cs_recorder_sink *sink;

	lockdep_assert_held(&cs_mutex);
	if (!is_running)
		return;
	is_running = false;
	if (is_first)
		cs_region_write_end(cause, "", 0);
	else
		/* A crash has interrupts off until it is done with the sinks. */
		synchronize_rcu();
	cs_recorder_call(NULL, cs_recorder_attend, NULL);

	for_each_cs_recorder_sink(sink) {
		if (READ_ONCE(sink->sink->frozen))
			cs_sink_thaw(sink->sink);
		else if (sink->mode == CS_RECORDER_CIRCULAR &&
			 !cs_circular_finish(sink->sink, &sink->circular) && !sink->is_frozen)
			cs_region_seal(sink - cs_recorder.sinks, &sink->circular, -1);
	}
}

static int cs_recorder_review(struct notifier_block *block, unsigned long unused, void *data)
{
	struct cs_recorder_sink *sink;
	enum cs_recorder_mode mode;

	/* After a crash, another session must not find the sink still in use. */
	if (cs_system_state == CS_SYSTEM_SHUTTING_DOWN || cs_recorder_has_ended())
		cs_recorder_end(CS_CRASH_SHUTDOWN);
	if (!is_running)
		return NOTIFY_OK;
	for_each_cs_recorder_sink(sink) {
		mode = cs_recorder_choose_mode(sink->sink);
		if (mode != sink->mode)
			cs_recorder_set_mode(sink, mode);
	}
	return NOTIFY_OK;
}

static struct notifier_block session_notifier = { .notifier_call = cs_recorder_review };
/* The recorder stops its own tracers, before all paths are taken down. */
static struct notifier_block system_notifier = {
	.notifier_call = cs_recorder_review,
	.priority = 1,
};

/* Begin to trace, as planned. May sleep; takes cs_mutex. */
void cs_recorder_run(void)
{
	unsigned int cpu;

	guard(mutex)(&cs_mutex);
	is_running = true;
	for_each_possible_cpu(cpu)
		if (per_cpu_ptr(cs_recorder_cpus, cpu)->sink)
			cs_recorder_set_state(per_cpu_ptr(cs_recorder_cpus, cpu), CS_CRASH_OFFLINE);
	raw_notifier_chain_register(&cs_session_notifiers, &session_notifier);
	raw_notifier_chain_register(&cs_system_notifiers, &system_notifier);
	cs_recorder_call(NULL, cs_recorder_attend, &cs_recorder);
	cs_recorder_review(NULL, 0, NULL);
}

/* Undo cs_recorder_run(), and leave the trace in the region. May sleep; takes cs_mutex. */
void cs_recorder_halt(void)
{
	guard(mutex)(&cs_mutex);
	raw_notifier_chain_unregister(&cs_system_notifiers, &system_notifier);
	raw_notifier_chain_unregister(&cs_session_notifiers, &session_notifier);
	cs_recorder_end(CS_CRASH_STOP);
}

/* On @cpu, which has come online or is about to go offline. Takes cs_mutex. */
void cs_recorder_set_cpu_online(unsigned int cpu, bool online)
{
	guard(mutex)(&cs_mutex);
	__assign_bit(cpu, cpumask_bits(&present_cpus), online);
	if (is_running && per_cpu_ptr(cs_recorder_cpus, cpu)->sink)
		smp_call_function_single(cpu, cs_recorder_attend, online ? &cs_recorder : NULL,
					 true);
}

/* Called at load, with no lock. cs_cpu_pm_exit() undoes it. */
int cs_recorder_init_cpus(void)
{
	cs_recorder_cpus = cs_cpu_traces_create(struct cs_recorder_cpu, &output_ops);
	return cs_recorder_cpus ? 0 : -ENOMEM;
}
