// SPDX-License-Identifier: GPL-2.0
/*
 * Running a tracer, as a series of records. A decoder starts afresh at each record, so a record
 * ends only where the tracer stops, and the next begins with the synchronisation that a start
 * gives. Both happen in the kernel, so nothing that user space executes falls between records.
 *
 * Unless it says otherwise, each function runs on the trace's CPU with interrupts off, and
 * needs no lock. cpu.h draws the states.
 */
#include "device/log.h"
#include "trace/cpu.h"
#include "trace/rate.h"
#include "trace/tracepoints.h"

/* More frequent interrupts would leave the task no time to run. */
#define MIN_PERIOD_NS	(20 * NSEC_PER_USEC)
#define RETRY_NS	NSEC_PER_MSEC
/* Broken hardware can cost a few milliseconds each time that it is tried. */
#define SLOW_RETRY_NS	(20 * NSEC_PER_MSEC)

DEFINE_PER_CPU(struct cs_cpu_trace *, cs_cpu_traces);

/* A timer that is still running, and was set for no longer than @ns, will do. */
static void cs_cpu_trace_arm_timer(struct cs_cpu_trace *trace, u64 ns)
{
	if (hrtimer_is_queued(&trace->timer) && trace->period <= ns)
		return;
	trace->period = ns;
	hrtimer_start(&trace->timer, ns_to_ktime(ns), HRTIMER_MODE_REL_PINNED_HARD);
}

/*
 * The time until the budget may be used up. Bursts follow quiet spells, so a past rate can only
 * shorten that.
 */
static __always_inline u64 cs_cpu_trace_deadline(const struct cs_cpu_trace *trace)
{
	const struct cs_path *path = trace->client.path;
	u64 ns = div_u64((u64)trace->client.budget * NSEC_PER_USEC, cs_sink_rate(path->sink));
	u64 least = MIN_PERIOD_NS;

	/* Only a tracer that has died is left for the timer to find. */
	if (cs_sink_watches_itself(path->sink))
		return TICK_NSEC;
	if (path->has_steps)
		ns = cs_sink_pace(path->sink, ns);
	/* With no room, what matters is to notice when the reader has made some. */
	if (unlikely(!trace->client.fmt.room))
		ns = min_t(u64, ns, RETRY_NS);
	if (likely(path->sink->system_memory))
		return max(ns, least);
	/*
	 * Kernel trace has these interrupts too, and each read of a small sink interrupts all its
	 * CPUs. Enough of them would fill it with that alone, and never run anything else.
	 */
	if (path->traces_kernel)
		return max(ns, least * READ_ONCE(path->sink->demux.nr_formatters));
	/* One fast tracer can fill it in the least period, and a read takes far longer anyway. */
	return max(ns, least / 2);
}

static bool cs_cpu_trace_is_silent(const struct cs_cpu_trace *trace)
{
	return trace->is_silent && trace->is_silent(trace);
}

static void cs_cpu_trace_rest(struct cs_cpu_trace *trace)
{
	WRITE_ONCE(trace->unwatched, true);
	trace->period = U64_MAX;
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
	cs_cpu_trace_arm_timer(trace, ns);
}

/* Make @csdev the culprit of the record's gap, if it has had a fault since the record began. */
static void cs_cpu_trace_blame(struct cs_cpu_trace *trace, const struct cs_device *csdev)
{
	const struct cs_fault *fault = csdev ? READ_ONCE(csdev->fault) : NULL;

	if (!fault || (int)(READ_ONCE(csdev->fault_serial) - trace->fault_serial) <= 0)
		return;
	trace->record.culprit = csdev;
	trace->record.fault = fault;
	trace->record.cause = fault->cause;
}

/*
 * Flag the record. @gaps has a bit for each &enum cs_gap, and @if_busy is the cause of CS_GAP_BUSY
 * where no device has a fault. A gap that merely goes on is not flagged again: that would flood.
 */
static noinline void cs_cpu_trace_note_gap(struct cs_cpu_trace *trace, unsigned long gaps,
					   enum cs_cause if_busy)
{
	const enum cs_cause causes[CS_NR_GAPS] = {
		[CS_GAP_RING_FULL] = CS_RING_FULL, [CS_GAP_SINK_FULL] = CS_SINK_FULL,
		[CS_GAP_OVERFLOW] = CS_OVERFLOW, [CS_GAP_BUSY] = if_busy,
		[CS_GAP_TIMEOUT] = CS_STUCK, [CS_GAP_BUS_ERROR] = CS_BUS_ERROR,
	};
	const struct cs_path *path = trace->client.path;
	unsigned int i;

	if (trace->in_gap)
		return;
	trace->in_gap = true;
	trace->record.gap = true;
	trace->record.cause = path ? causes[__fls(gaps)] : CS_NO_PATH;
	if (path) {
		for_each_set_bit(i, &gaps, CS_NR_GAPS)
			atomic64_inc(&path->sink->stats.gaps[i]);
	}
	/* A stall reaches back to the tracer, so of several faults the furthest on is the cause. */
	if (path && gaps != BIT(CS_GAP_RING_FULL)) {
		cs_cpu_trace_blame(trace, &path->source->csdev);
		for (i = 0; i < path->nr_nodes; i++)
			cs_cpu_trace_blame(trace, path->nodes[i].link);
		cs_cpu_trace_blame(trace, &path->sink->csdev);
		cs_cpu_trace_blame(trace, READ_ONCE(path->sink->csdev.helper));
	}
	trace_cs_etm_gap(trace->cpu, trace->record.cause, trace->record.culprit);
}

static void cs_cpu_trace_allow_pause(struct cs_cpu_trace *trace, bool allowed)
{
	barrier();
	WRITE_ONCE(trace->pause_allowed, allowed);
	barrier();
}

static bool cs_cpu_trace_should_pause(const struct cs_cpu_trace *trace)
{
	return READ_ONCE(trace->filters->paused) || READ_ONCE(trace->in_guest);
}

/*
 * Pause or resume the tracer, as the filters now say. May run in an NMI. If the NMI has
 * interrupted a start, a stop or another such call, this leaves the tracer alone: the
 * interrupted code looks at the filters again when it is done.
 */
void cs_cpu_trace_follow_pause(struct cs_cpu_trace *trace)
{
	struct cs_source *source;

	while (READ_ONCE(trace->pause_allowed) &&
	       cs_cpu_trace_should_pause(trace) != READ_ONCE(trace->paused)) {
		cs_cpu_trace_allow_pause(trace, false);
		source = trace->client.path->source;
		if (cs_cpu_trace_should_pause(trace) != trace->paused) {
			trace->paused = !trace->paused;
			if (trace->paused)
				cs_quiesce_before_stop(&trace->client);
			trace->pause_err = source->ops->pause(source, trace->paused);
			WRITE_ONCE(trace->client.is_stopping, false);
		}
		cs_cpu_trace_allow_pause(trace, !trace->pause_err);
	}
}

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

static const struct cs_fault wrong_buffer = {
	CS_WRONG_BUFFER, "an event's output goes to a buffer that was set up for another sink"
};

static int cs_cpu_trace_switch_on(struct cs_cpu_trace *trace, struct cs_buffer *buffer)
{
	const struct cs_path *path = trace->client.path;
	int err = trace->state == CS_CPU_WAITING ? 0 : cs_cpu_trace_connect(trace, CS_CPU_WAITING);

	if (err)
		return err;
	if (unlikely(!cs_buffer_is_for(buffer, path))) {
		if (!trace->in_gap)
			cs_fault(&path->sink->csdev, &wrong_buffer);
		return -EBUSY;
	}

	err = cs_client_begin(&trace->client);
	if (err)
		return err;
	trace->paused = cs_cpu_trace_should_pause(trace);
	err = path->source->ops->start(path->source, &path->config, trace->filters, trace->paused);
	if (err) {
		cs_client_end(&trace->client, err);
		return err;
	}
	cs_cpu_trace_allow_pause(trace, true);
	if (unlikely(cs_cpu_trace_should_pause(trace) != READ_ONCE(trace->paused)))
		cs_cpu_trace_follow_pause(trace);
	return 0;
}

/* Close, as a gap, the consumer's record in which tracing could not begin because of @err. */
void cs_cpu_trace_give_up(struct cs_cpu_trace *trace, int err)
{
	trace->record = (struct cs_record){};
	/* While the system suspends, no user code runs that could be missed. */
	if (err != -EAGAIN || trace->client.path->traces_kernel)
		cs_cpu_trace_note_gap(trace, BIT(cs_gap_from_errno(err)),
				      err == -EAGAIN || err == -ESHUTDOWN ? CS_SHUT_DOWN :
									    CS_ETF_IN_USE);
	trace->output->end(trace, &trace->record);
}

/* Returns how soon the trace has to be serviced, in nanoseconds. */
static u64 cs_cpu_trace_begin_record(struct cs_cpu_trace *trace)
{
	struct cs_buffer *buffer = trace->output->begin(trace, &trace->client.space);
	int err;

	if (!buffer)
		return RETRY_NS;
	trace->fault_serial = atomic_read(&cs_fault_serial);
	err = cs_cpu_trace_switch_on(trace, buffer);
	if (unlikely(err)) {
		cs_cpu_trace_give_up(trace, err);
		return err == -EBUSY || err == -EAGAIN || err == -ESHUTDOWN ? RETRY_NS :
									      SLOW_RETRY_NS;
	}
	WRITE_ONCE(trace->state, CS_CPU_TRACING);
	trace->buffer = buffer;
	return cs_cpu_trace_deadline(trace);
}

/* The tracer's first stop gave @err, or it did not resume. Returns the error that stands. */
static noinline int cs_cpu_trace_stop_again(struct cs_cpu_trace *trace, struct cs_source *source,
					    int err)
{
	if (err == -ETIMEDOUT) {
		cs_client_unblock(&trace->client);
		err = source->ops->stop(source, trace->filters);
	}
	if (err)
		cs_fault(&source->csdev, source->ops->check(source) ?: &cs_not_idle);
	else
		err = trace->pause_err;
	trace->pause_err = 0;
	return err;
}

/* Stop the tracer, take its bytes from the sink, check them, and give them to the consumer. */
static void cs_cpu_trace_end_record(struct cs_cpu_trace *trace, bool continues)
{
	struct cs_sink_client *client = &trace->client;
	struct cs_sink_stats *stats = &client->path->sink->stats;
	struct cs_source *source = client->path->source;
	struct cs_formatter *fmt = &client->fmt;
	struct cs_search search = { .ring = fmt->ring };
	int err;

	cs_cpu_trace_allow_pause(trace, false);
	cs_quiesce_before_stop(client);
	err = source->ops->stop(source, trace->filters);
	if (unlikely(err || trace->pause_err))
		err = cs_cpu_trace_stop_again(trace, source, err);

	cs_client_end(client, err);
	WRITE_ONCE(trace->state, CS_CPU_WAITING);

	if (client->mode != CS_MODE_COUNT)
		search.size = min(fmt->size - client->part, fmt->ring->size);
	search.pos = fmt->start + fmt->size - search.size;
	/* Of a record that has lapped its ring, the bytes that were searched may be gone. */
	search.from = fmt->size > fmt->ring->size ? 0 : client->searched;
	if (!client->gaps && (client->overflowed || source->ops->overflowed(&search, source))) {
		client->gaps |= BIT(CS_GAP_OVERFLOW);
		cs_fault(&source->csdev,
			 CS_FAULT(CS_OVERFLOW,
				  "its FIFO overflowed: the bus or the sink is too slow"));
	}
	/* A gap may have cut the last packet short, so no packet can follow one. */
	if (!client->gaps && fmt->size && fmt->ring->marks_ends && source->ops->end_mark)
		cs_formatter_mark_end(fmt, source->ops->end_mark);

	trace_cs_etm_record_end(client);
	trace->record = (struct cs_record){
		.skip = fmt->start - client->space.head,
		.size = fmt->size,
		.lost = client->gaps == BIT(CS_GAP_RING_FULL) ? fmt->dropped : 0,
		.continues = continues,
	};
	if (fmt->size)
		trace->in_gap = false;
	if (unlikely(client->gaps)) {
		cs_cpu_trace_note_gap(trace, client->gaps, CS_QUIESCE);
		if (client->gaps & BIT(CS_GAP_SINK_FULL))
			cs_sink_raise_rate(client->path->sink);
	}
	if (likely(trace->output->end(trace, &trace->record))) {
		atomic64_add(fmt->size, &stats->delivered);
	} else if (fmt->size) {
		atomic64_add(fmt->size, &stats->lost_ring_full);
		atomic64_add(!trace->record.gap, &stats->gaps[CS_GAP_RING_FULL]);
	}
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
	cs_cpu_trace_arm_timer(trace, max_t(u64, ns - min(ns, used), MIN_PERIOD_NS));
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

static enum hrtimer_restart cs_cpu_trace_timer(struct hrtimer *timer)
{
	struct cs_cpu_trace *trace = container_of(timer, struct cs_cpu_trace, timer);

	/* A timer that was left to run out moves to another CPU if its own goes offline. */
	if (trace->cpu == smp_processor_id())
		cs_cpu_trace_service(trace);
	return HRTIMER_NORESTART;
}

/* Prepare a zeroed @trace for @cpu, and list it for good. Called at load, on any CPU. */
void cs_cpu_trace_init(struct cs_cpu_trace *trace, unsigned int cpu,
		       const struct cs_output_ops *output)
{
	trace->cpu = cpu;
	trace->output = output;
	trace->last_stop = jiffies;
	hrtimer_setup(&trace->timer, cs_cpu_trace_timer, CLOCK_MONOTONIC,
		      HRTIMER_MODE_REL_PINNED_HARD);
	INIT_CSD(&trace->client.csd, cs_cpu_trace_service, trace);
	trace->irq_work = IRQ_WORK_INIT_HARD(cs_cpu_trace_irq_work);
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
	lockdep_assert_irqs_disabled();
	trace->filters = filters;
	WRITE_ONCE(trace->state, trace->state == CS_CPU_READY ? CS_CPU_WAITING : CS_CPU_BLOCKED);
	cs_cpu_trace_arm_timer(trace, cs_cpu_trace_begin_record(trace));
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
