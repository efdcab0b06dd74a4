// SPDX-License-Identifier: GPL-2.0
/*
 * Looking after a started trace, from its timer or another interrupt.
 *
 * Unless it says otherwise, each function runs on the trace's CPU with interrupts off, and
 * needs no lock. cpu.h draws the states.
 */
#include "trace/service.h"

/*
 * The return from an interrupt takes about as long as its entry, which the timer's latency shows.
 * On a slow CPU or a debug kernel that can be a whole period, and the task would never run again.
 */
static u64 cs_cpu_trace_ample_period(const struct cs_cpu_trace *trace)
{
	return 4 * trace->latency;
}

/*
 * Interrupts that were off make the timer later than the entry alone does, so the figure rises
 * only slowly. So does a deep idle state, for which only a long period leaves time. A trace that
 * has these interrupts in it needs the figure at any period, for its sink's quantum.
 */
static void cs_cpu_trace_note_latency(struct cs_cpu_trace *trace)
{
	const struct cs_path *path = trace->client.path;
	bool is_traced = trace->state == CS_CPU_TRACING && path->traces_kernel && path->has_steps;
	s64 most = trace->latency + trace->latency / 256 + 16, late;

	if (!is_traced && trace->period >= cs_cpu_trace_ample_period(trace) + CS_MIN_PACE_NS)
		return;
	late = ktime_sub(ktime_get(), hrtimer_get_expires(&trace->timer));
	trace->latency = clamp(late, 0LL, most);
	if (is_traced)
		cs_sink_note_interrupt(path->sink, cs_cpu_trace_ample_period(trace));
}

/* A period beyond the deadline could let a small sink overflow, so it is reached by degrees. */
static void cs_cpu_trace_stretch_period(struct cs_cpu_trace *trace)
{
	u64 ample = cs_cpu_trace_ample_period(trace), last = min(trace->period, ample);

	trace->least_period = min(last + last / 8, ample);
}

/* A record that has outgrown its sink's due level shows that the task has had too much time. */
static void cs_cpu_trace_shrink_period(struct cs_cpu_trace *trace)
{
	const struct cs_path *path = trace->client.path;
	u64 due = cs_sink_due_level(path->sink);

	/* Kernel trace grows with the interrupts alone. */
	if (trace->record.size > due && !path->traces_kernel)
		trace->least_period = div64_u64(due * trace->least_period, trace->record.size);
}

/* Have the trace serviced in @ns, or after so long of sending if it is silent. */
static void cs_cpu_trace_service_in(struct cs_cpu_trace *trace, u64 ns)
{
	WRITE_ONCE(trace->may_unwatch, false);
	if (trace->state == CS_CPU_TRACING && trace->client.budget &&
	    cs_cpu_trace_is_silent(trace)) {
		trace->allowance = ns;
		cs_cpu_trace_rest(trace);
		return;
	}
	WRITE_ONCE(trace->unwatched, false);
	ns = cs_early_look(&trace->early, ns);
	cs_cpu_trace_arm_timer(trace, max_t(u64, ns, trace->least_period));
}

/* Pause the tracer for its sink's restart, unless it is paused. Returns whether it was on. */
static bool cs_cpu_trace_hold_tracer(struct cs_cpu_trace *trace, struct cs_source *source)
{
	cs_cpu_trace_allow_pause(trace, false);
	if (trace->paused || trace->pause_err)
		return false;
	cs_quiesce_before_stop(&trace->client);
	source->ops->pause(source, true);
	return true;
}

static void cs_cpu_trace_release_tracer(struct cs_cpu_trace *trace, struct cs_source *source,
					bool was_on)
{
	if (was_on)
		trace->pause_err = source->ops->pause(source, false);
	WRITE_ONCE(trace->client.is_stopping, false);
	cs_cpu_trace_allow_pause(trace, !trace->pause_err);
	cs_cpu_trace_follow_pause(trace);
	/* The sink is empty now, so the timer starts afresh. It may well have run out meanwhile. */
	trace->period = U64_MAX;
}

/* Take part in the sink's quiesce. The record stays open. Returns whether the sink restarted. */
static noinline bool cs_cpu_trace_quiesce(struct cs_cpu_trace *trace, struct cs_source *source,
					  bool briefly)
{
	const struct cs_sink *sink = trace->client.path->sink;
	unsigned int restarts = READ_ONCE(sink->restarts);
	bool was_on = cs_cpu_trace_hold_tracer(trace, source);

	cs_quiesce_wait(&trace->client, briefly);
	cs_cpu_trace_release_tracer(trace, source, was_on);
	return READ_ONCE(sink->restarts) != restarts;
}

/*
 * Whether the look after another CPU's quiesce can be left to the timer, whose deadline still
 * holds. That CPU may keep the sink's lock for long, to sort what lies before a resume.
 */
static bool cs_cpu_trace_can_wait(struct cs_cpu_trace *trace)
{
	const struct cs_sink_client *client = &trace->client;

	return READ_ONCE(client->path->sink->has_resumed) && hrtimer_is_queued(&trace->timer) &&
	       !client->is_due && !READ_ONCE(client->was_late) && !READ_ONCE(client->gaps) &&
	       !READ_ONCE(trace->pause_err);
}

/* Do all that the open record needs, but for steps and its end. Returns which of those it needs. */
static enum cs_need cs_cpu_trace_look(struct cs_cpu_trace *trace)
{
	struct cs_sink_client *client = &trace->client;
	struct cs_source *source = client->path->source;
	enum cs_look look = CS_LOOK_PLAIN;
	enum cs_need need;
	bool was_on;

	if (unlikely(cs_sink_is_quiescing(client->path->sink)))
		look = cs_cpu_trace_quiesce(trace, source, false) ? CS_LOOK_AFTER_QUIESCE :
								    CS_LOOK_AFTER_FAILED_QUIESCE;
	if (READ_ONCE(trace->buffer->retired))
		return CS_NEED_END;
	if (look == CS_LOOK_AFTER_QUIESCE && cs_cpu_trace_can_wait(trace))
		return CS_NEED_TIMER;
	need = cs_client_look(client, look);

	if (need == CS_NEED_QUIESCE) {
		look = cs_cpu_trace_quiesce(trace, source, true) ? CS_LOOK_AFTER_OWN_QUIESCE :
								   CS_LOOK_AFTER_FAILED_QUIESCE;
		need = cs_client_look(client, look);
	} else if (need == CS_NEED_RESTART) {
		was_on = cs_cpu_trace_hold_tracer(trace, source);
		need = cs_client_restart(client);
		if (need == CS_NEED_END)
			return need;
		cs_cpu_trace_release_tracer(trace, source, was_on);
		cs_client_sync(client);
	}
	/* A tracer that has died sends nothing, so its record would never be due. */
	if (READ_ONCE(trace->pause_err) ||
	    (need == CS_NEED_NOTHING && look == CS_LOOK_PLAIN && source->ops->check(source)))
		return CS_NEED_END;
	return need;
}

/*
 * Do what the trace @data needs now: take part in a quiesce, flush, end a record that is due, or
 * try again to begin one. From the timer or another interrupt, with no lock held.
 */
void cs_cpu_trace_service(void *data)
{
	struct cs_cpu_trace *trace = data;
	struct cs_sink_client *client = &trace->client;
	enum cs_need need;

	lockdep_assert_irqs_disabled();
	if (!cs_cpu_trace_is_started(trace))
		return;
	/* Whoever wakes the trace has to set the timer again. */
	if (trace->state == CS_CPU_ASLEEP) {
		trace->period = U64_MAX;
		return;
	}
	if (trace->state == CS_CPU_TRACING) {
		need = cs_cpu_trace_look(trace);
		if (need == CS_NEED_TIMER)
			return;
		if (need == CS_NEED_STEPS &&
		    !(trace->output->defer_steps && trace->output->defer_steps()))
			cs_steps_take(client, true, false);
		if (need != CS_NEED_END) {
			cs_cpu_trace_service_in(trace, cs_cpu_trace_deadline(trace));
			return;
		}
		cs_cpu_trace_end_record(trace, true);
		cs_cpu_trace_shrink_period(trace);
		cs_quiesce_wait(client, false);
	}
	cs_cpu_trace_service_in(trace, cs_cpu_trace_begin_record(trace));
}

/*
 * Take one step for @trace, in whatever state it is, and return whether it needs another.
 * @simd allows vector instructions. From a task, with no lock held.
 */
bool cs_cpu_trace_step(struct cs_cpu_trace *trace, bool simd)
{
	struct cs_sink_client *client = &trace->client;

	lockdep_assert_irqs_disabled();
	if (trace->state != CS_CPU_TRACING || !client->path->has_steps)
		return false;
	if (cs_steps_take(client, false, simd))
		return true;
	client->is_due = client->ends_after_steps || client->overflowed;
	if (client->is_due)
		cs_cpu_trace_service(trace);
	return false;
}

/* Go on with @trace, which is unwatched, and has been sending for @used nanoseconds. */
void cs_cpu_trace_watch(struct cs_cpu_trace *trace, u64 used)
{
	u64 ns = trace->state == CS_CPU_TRACING ? cs_cpu_trace_deadline(trace) :
						  cs_cpu_trace_begin_record(trace);

	lockdep_assert_irqs_disabled();
	WRITE_ONCE(trace->unwatched, false);
	if (trace->state == CS_CPU_ASLEEP)
		WRITE_ONCE(trace->state, CS_CPU_BLOCKED);
	cs_cpu_trace_arm_timer(trace, max_t(u64, ns - min(ns, used), CS_MIN_PERIOD_NS));
}

/* Undo cs_cpu_trace_watch() if the trace may be unwatched, as it is until it is serviced. */
void cs_cpu_trace_unwatch(struct cs_cpu_trace *trace)
{
	lockdep_assert_irqs_disabled();
	if (!trace->may_unwatch)
		return;
	WRITE_ONCE(trace->may_unwatch, false);
	cs_cpu_trace_rest(trace);
	hrtimer_try_to_cancel(&trace->timer);
}

static void cs_cpu_trace_irq_work(struct irq_work *work)
{
	cs_cpu_trace_service(container_of(work, struct cs_cpu_trace, irq_work));
}

/*
 * If timers keep expiring within one interrupt, the hrtimer core stops them all for as long as that
 * interrupt has taken, and a small sink or ring fills. So the timer leaves a short period to
 * another interrupt, which a uniprocessor may be unable to raise.
 */
static bool cs_cpu_trace_could_hang(const struct cs_cpu_trace *trace)
{
	return trace->period <= CS_MIN_PERIOD_NS + 4 * cs_cpu_trace_ample_period(trace) &&
	       nr_cpu_ids > 1;
}

static enum hrtimer_restart cs_cpu_trace_timer(struct hrtimer *timer)
{
	struct cs_cpu_trace *trace = container_of(timer, struct cs_cpu_trace, timer);

	/* A timer that was left to run out moves to another CPU if its own goes offline. */
	if (trace->cpu != smp_processor_id())
		return HRTIMER_NORESTART;
	cs_cpu_trace_note_latency(trace);
	cs_cpu_trace_stretch_period(trace);
	/* Between short slices. The next would set the timer again, at a higher cost than this. */
	if (!cs_cpu_trace_is_started(trace) && trace->is_reused && trace->period <= TICK_NSEC) {
		trace->is_reused = false;
		hrtimer_forward_now(timer, ns_to_ktime(trace->period));
		return HRTIMER_RESTART;
	}
	if (cs_cpu_trace_could_hang(trace))
		irq_work_queue(&trace->irq_work);
	else
		cs_cpu_trace_service(trace);
	return HRTIMER_NORESTART;
}

/* Prepare the interrupts that service @trace. Called at load, on any CPU. */
void cs_cpu_trace_init_service(struct cs_cpu_trace *trace)
{
	hrtimer_setup(&trace->timer, cs_cpu_trace_timer, CLOCK_MONOTONIC,
		      HRTIMER_MODE_REL_PINNED_HARD);
	INIT_CSD(&trace->client.csd, cs_cpu_trace_service, trace);
	trace->irq_work = IRQ_WORK_INIT_HARD(cs_cpu_trace_irq_work);
}
