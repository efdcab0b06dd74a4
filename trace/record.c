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
#include "trace/record.h"

/* Broken hardware can cost a few milliseconds each time that it is tried. */
#define SLOW_RETRY_NS	(20 * NSEC_PER_MSEC)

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

static bool cs_cpu_trace_should_pause(const struct cs_cpu_trace *trace)
{
	return unlikely(READ_ONCE(trace->filters->paused) || READ_ONCE(trace->in_guest));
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

/* Try to open a record, and return how soon the trace has to be serviced, in nanoseconds. */
u64 cs_cpu_trace_begin_record(struct cs_cpu_trace *trace)
{
	struct cs_buffer *buffer = trace->output->begin(trace, &trace->client.space);
	int err;

	lockdep_assert_irqs_disabled();
	if (!buffer)
		return CS_RETRY_NS;
	trace->fault_serial = atomic_read(&cs_fault_serial);
	err = cs_cpu_trace_switch_on(trace, buffer);
	if (unlikely(err)) {
		cs_cpu_trace_give_up(trace, err);
		return err == -EBUSY || err == -EAGAIN || err == -ESHUTDOWN ? CS_RETRY_NS :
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

/* Search what the steps have left of the sealed record of @client. */
static void cs_client_finish_search(struct cs_sink_client *client, bool continues)
{
	struct cs_source *source = client->path->source;
	const struct cs_formatter *fmt = &client->fmt;
	unsigned long size = 0;

	if (client->mode != CS_MODE_COUNT)
		size = min(fmt->size - client->part, fmt->ring->size);
	cs_client_aim_search(client, fmt->size - size, size);
	/* Of a record that has lapped its ring, the bytes that were searched may be gone. */
	if (unlikely(fmt->size > fmt->ring->size)) {
		client->search.from = 0;
		client->search.seen = (struct cs_seen){};
	}

	if (!client->gaps &&
	    (client->overflowed || source->ops->overflowed(&client->search, source))) {
		client->gaps |= BIT(CS_GAP_OVERFLOW);
		cs_fault(&source->csdev,
			 CS_FAULT(CS_OVERFLOW,
				  "its FIFO overflowed: the bus or the sink is too slow"));
	}
	if (unlikely(size > client->search.from + CS_BURST) && !continues &&
	    client->path->has_steps)
		cs_sink_expect_bursts(client->path->sink);
}

/* Stop the tracer, take its bytes from the sink, check them, and give them to the consumer. */
void cs_cpu_trace_end_record(struct cs_cpu_trace *trace, bool continues)
{
	struct cs_sink_client *client = &trace->client;
	struct cs_sink_stats *stats = &client->path->sink->stats;
	struct cs_source *source = client->path->source;
	struct cs_formatter *fmt = &client->fmt;
	u32 mark;
	int err;

	lockdep_assert_irqs_disabled();
	cs_cpu_trace_allow_pause(trace, false);
	cs_quiesce_before_stop(client);
	err = source->ops->stop(source, trace->filters);
	if (unlikely(err || trace->pause_err))
		err = cs_cpu_trace_stop_again(trace, source, err);

	cs_client_end(client, err);
	WRITE_ONCE(trace->state, CS_CPU_WAITING);

	cs_client_finish_search(client, continues);
	/* A gap may have cut the last packet short, so no packet can follow one. */
	mark = !client->gaps && fmt->ring->marks_ends ? source->ops->end_mark : 0;
	/* A per-CPU sink's bytes are counted as a recording would mostly take them: raw. */
	if (client->mode != CS_MODE_COUNT || !client->path->sink->is_percpu)
		cs_formatter_close(fmt, mark);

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
