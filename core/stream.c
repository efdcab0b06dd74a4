// SPDX-License-Identifier: GPL-2.0
/*
 * Running a tracer, as a series of records. A decoder starts afresh at each
 * record, so one ends only where the tracer stops, and the next begins with the
 * synchronisation that starting it gives. All of that happens in the kernel, so
 * nothing that user space executes falls between two records.
 *
 * Unless it says otherwise, each function runs on the stream's CPU with
 * interrupts off, and needs no lock.
 */
#include <linux/module.h>

#include "core/log.h"
#include "core/path.h"
#include "core/stream.h"

/* More frequent interrupts would leave the task no time to run. */
#define MIN_PERIOD_NS	(20 * NSEC_PER_USEC)
#define RETRY_NS	NSEC_PER_MSEC
#define MAX_TRACE_RATE	100000

static unsigned int trace_rate = 1000;

static int set_trace_rate(const char *value, const struct kernel_param *param)
{
	return param_set_uint_minmax(value, param, 1, MAX_TRACE_RATE);
}

static const struct kernel_param_ops trace_rate_ops = {
	.set = set_trace_rate,
	.get = param_get_uint,
};
module_param_cb(trace_rate, &trace_rate_ops, &trace_rate, 0644);
MODULE_PARM_DESC(trace_rate, "The most trace that can reach a sink, in MB/s (1 to 100000)");

/* One that is still running, and was set for no longer, will do. */
static void arm_timer(struct cs_stream *stream, u64 ns)
{
	if (hrtimer_is_queued(&stream->timer) && stream->period <= ns)
		return;
	stream->period = ns;
	hrtimer_start(&stream->timer, ns_to_ktime(ns), HRTIMER_MODE_REL_PINNED_HARD);
}

/* Among many short slices, letting it run out costs less than setting it for each. */
static void release_timer(struct cs_stream *stream)
{
	/* It is pinned here and interrupts are off, so its function is not running. */
	if (time_is_before_jiffies(stream->last_stop) || stream->period > TICK_NSEC)
		hrtimer_try_to_cancel(&stream->timer);
	stream->last_stop = jiffies;
}

/* Bursts follow quiet spells, so the rate seen so far is no guide. */
static void arm_for_budget(struct cs_stream *stream)
{
	u64 ns = div_u64((u64)stream->capture.budget * NSEC_PER_USEC, READ_ONCE(trace_rate));

	arm_timer(stream, max_t(u64, ns, MIN_PERIOD_NS));
}

/* A gap that merely goes on is not reported again, or it would flood the reader. */
static noinline void note_gap(struct cs_stream *stream, unsigned long causes)
{
	const struct cs_route *route = stream->capture.route;
	unsigned int cause;

	if (stream->in_gap)
		return;
	stream->in_gap = true;
	stream->record.gap = true;
	if (route)
		for_each_set_bit(cause, &causes, CS_NR_GAPS)
			atomic64_inc(&route->sink->stats.gaps[cause]);
}

static int connect(struct cs_stream *stream)
{
	int err;

	if (stream->connected)
		return 0;
	if (!stream->capture.route)
		return -ENODEV;
	err = cs_path_build(stream->capture.route);
	stream->connected = !err;
	return err;
}

static int switch_on(struct cs_stream *stream, struct cs_buffer *buffer)
{
	const struct cs_route *route = stream->capture.route;
	int err = connect(stream);

	if (err)
		return err;
	if (!cs_buffer_has_sink(buffer, route->sink)) {
		if (!stream->in_gap)
			cs_fault(&route->sink->comp,
				 "an event's output goes to a buffer that was set up for another sink");
		return -EBUSY;
	}

	err = cs_capture_begin(&stream->capture);
	if (err)
		return err;
	err = route->source->ops->start(route->source, &route->config, stream->filters);
	if (err)
		cs_capture_end(&stream->capture, err);
	return err;
}

static void begin_record(struct cs_stream *stream)
{
	struct cs_buffer *buffer;
	int err;

	buffer = stream->consumer->begin(stream, &stream->capture.space);
	if (buffer) {
		err = switch_on(stream, buffer);
		if (!err) {
			stream->state = CS_STREAM_TRACING;
			arm_for_budget(stream);
			return;
		}
		stream->record = (struct cs_record){};
		note_gap(stream, BIT(cs_gap_from_errno(err)));
		stream->consumer->end(stream, &stream->record);
	}
	stream->state = CS_STREAM_WAITING;
	arm_timer(stream, RETRY_NS);
}

static void end_record(struct cs_stream *stream, bool continues)
{
	struct cs_capture *capture = &stream->capture;
	struct cs_source *source = capture->route->source;
	const struct cs_writer *writer = &capture->writer;
	unsigned long kept;
	int err;

	err = source->ops->stop(source, stream->filters);
	if (err) {
		cs_capture_unblock(capture);
		err = source->ops->stop(source, stream->filters);
		if (err)
			cs_fault(&source->comp, "does not become idle");
	}
	cs_capture_end(capture, err);

	kept = min(writer->size, writer->ring->size);
	if (!capture->gaps &&
	    source->ops->overflowed(writer->ring, writer->start + writer->size - kept, kept))
		capture->gaps |= BIT(CS_GAP_OVERFLOW);

	stream->record = (struct cs_record){
		.skip = writer->start - capture->space.head,
		.size = writer->size,
		.continues = continues,
	};
	atomic64_add(writer->size, &capture->route->sink->stats.delivered);
	if (writer->size)
		stream->in_gap = false;
	if (capture->gaps)
		note_gap(stream, capture->gaps);
	stream->consumer->end(stream, &stream->record);
}

/* Runs from the timer, or when another CPU summons the capture. */
static void attend(void *data)
{
	struct cs_stream *stream = data;

	if (stream->state == CS_STREAM_STOPPED)
		return;
	if (stream->state == CS_STREAM_TRACING) {
		if (!cs_capture_is_due(&stream->capture)) {
			arm_for_budget(stream);
			return;
		}
		end_record(stream, true);
		cs_capture_await_drain(stream->capture.route->sink);
	}
	begin_record(stream);
}

static enum hrtimer_restart expire(struct hrtimer *timer)
{
	struct cs_stream *stream = container_of(timer, struct cs_stream, timer);

	/* One that was left to run out moves if its CPU goes offline. */
	if (stream->cpu == smp_processor_id())
		attend(stream);
	return HRTIMER_NORESTART;
}

/*
 * Prepare a zeroed @stream for @cpu, from any CPU. A late summons can still reach
 * it after it has stopped, so it lasts until each CPU has taken its interrupts.
 */
void cs_stream_init(struct cs_stream *stream, unsigned int cpu,
		    const struct cs_consumer_ops *consumer)
{
	stream->cpu = cpu;
	stream->last_stop = jiffies;
	stream->consumer = consumer;
	hrtimer_init(&stream->timer, CLOCK_MONOTONIC, HRTIMER_MODE_REL_PINNED_HARD);
	stream->timer.function = expire;
	INIT_CSD(&stream->capture.summons, attend, stream);
}

/* Undo cs_stream_init(), on a stopped stream. From any CPU, with interrupts on. */
void cs_stream_exit(struct cs_stream *stream)
{
	hrtimer_cancel(&stream->timer);
}

/*
 * Connect @route, which is NULL if this CPU has none. If that cannot be done
 * now, a started stream reports a gap and keeps trying.
 */
void cs_stream_build_path(struct cs_stream *stream, const struct cs_route *route)
{
	lockdep_assert_irqs_disabled();
	stream->capture.route = route;
	stream->in_gap = false;
	connect(stream);
}

/* Undo cs_stream_build_path(), on a stopped stream. */
void cs_stream_tear_down_path(struct cs_stream *stream)
{
	lockdep_assert_irqs_disabled();
	if (stream->connected)
		cs_path_tear_down(stream->capture.route);
	stream->connected = false;
	stream->capture.route = NULL;
}

/* Trace, keeping @filters until cs_stream_stop(). */
void cs_stream_start(struct cs_stream *stream, struct cs_filters *filters)
{
	lockdep_assert_irqs_disabled();
	stream->filters = filters;
	begin_record(stream);
}

/* Stop the tracer and deliver all that it sent. Never waits for another CPU. */
void cs_stream_stop(struct cs_stream *stream)
{
	lockdep_assert_irqs_disabled();
	if (stream->state == CS_STREAM_TRACING)
		end_record(stream, false);
	stream->state = CS_STREAM_STOPPED;
	release_timer(stream);
}
