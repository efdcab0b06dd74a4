// SPDX-License-Identifier: GPL-2.0
/*
 * Taking the bytes out of a sink's own memory, and giving them to the demux.
 * Each function that takes a sink runs with interrupts off, and needs the sink's lock.
 */
#include "trace/client.h"
#include "trace/tracepoints.h"

/* The kind of gap that an error from a path, a sink or a source leaves. Any context, no lock. */
enum cs_gap cs_gap_from_errno(int err)
{
	switch (err) {
	case -ENOSPC:
		return CS_GAP_RING_FULL;
	case -EOVERFLOW:
		return CS_GAP_SINK_FULL;
	case -EIO:
		return CS_GAP_BUS_ERROR;
	case -ETIMEDOUT:
		return CS_GAP_TIMEOUT;
	default:
		return CS_GAP_BUSY;
	}
}

/* Have @sink, which a flush has stopped, go on behind its backlog, or else start afresh. */
int cs_sink_resume(struct cs_sink *sink)
{
	int err;

	lockdep_assert_held(&sink->csdev.lock);
	if (!sink->backlog || unlikely(READ_ONCE(sink->frozen)))
		return cs_sink_start(sink);
	err = sink->ops->resume(sink);
	sink->running = !err;
	if (err)
		cs_sink_sort_backlog(sink, sink->backlog, false);
	return err;
}

/* A record that is still empty can begin anywhere, since a decoder waits for a synchronisation. */
static noinline void cs_sink_skip(struct cs_sink *sink)
{
	struct cs_sink_client *client;

	sink->skipped = false;
	sink->demux.id = CS_ID_NULL;
	for_each_cs_client(client, sink)
		if (client->fmt.size || client->fmt.cursor != client->fmt.pending)
			cs_formatter_seal(&client->fmt);
}

/* Demultiplex the unread bytes of @sink. */
static __always_inline int cs_sink_sort(struct cs_sink *sink)
{
	ssize_t size;

	for (; sink->unread; sink->unread -= size) {
		size = sink->ops->peek(sink, &sink->peeked);
		if (unlikely(size < 0)) {
			sink->unread = 0;
			return size;
		}
		if (sink->is_percpu)
			cs_demux_raw(&sink->demux, sink->peeked, size);
		else
			cs_demux_frames(&sink->demux, sink->peeked, size);
		sink->ops->consume(sink, size);
	}
	return 0;
}

/* Demultiplex at most @limit bytes of the backlog of @sink. @simd allows vector instructions. */
void cs_sink_sort_backlog(struct cs_sink *sink, size_t limit, bool simd)
{
	int err;

	lockdep_assert_held(&sink->csdev.lock);
	sink->unread = min(sink->backlog, limit);
	sink->backlog -= sink->unread;
	sink->demux.simd = simd;
	err = cs_sink_sort(sink);
	sink->demux.simd = false;
	if (err) {
		sink->backlog = 0;
		cs_sink_cut_all(sink, err);
	}
}

static __always_inline int __cs_sink_drain(struct cs_sink *sink, bool stop, bool later)
{
	unsigned long flushed = sink->rate.flushed;
	int err, sort_err;

	lockdep_assert_held(&sink->csdev.lock);
	/* A restart that has failed has cut the record of every client, and a thaw will. */
	if (unlikely(!sink->running || READ_ONCE(sink->frozen)))
		return -ETIMEDOUT;
	if (unlikely(sink->backlog))
		cs_sink_sort_backlog(sink, sink->backlog, false);
	sink->running = !stop;

	do {
		err = sink->ops->flush(sink, stop);
		if (unlikely(sink->skipped))
			cs_sink_skip(sink);
		sink->rate.flushed += sink->unread;
		if (later && !err && (!stop || sink->consumed + sink->unread <= sink->capacity / 2))
			swap(sink->backlog, sink->unread);
		sort_err = cs_sink_sort(sink);
		if (unlikely(sort_err))
			err = sort_err;
	} while (err == -EAGAIN);
	trace_cs_etm_drain(sink, sink->rate.flushed - flushed, stop, err);
	return err;
}

/* Demultiplex all that the tracers have sent to @sink so far, and if @stop, stop the sink. */
int cs_sink_drain(struct cs_sink *sink, bool stop)
{
	return __cs_sink_drain(sink, stop, false);
}

/* As cs_sink_drain(), but leave the bytes as the backlog, unless the sink needs their room. */
int cs_sink_flush(struct cs_sink *sink, bool stop)
{
	return __cs_sink_drain(sink, stop, true);
}

/* @err has left a hole in the output of @sink. Any client may have lost bytes, so flag them all. */
void cs_sink_cut_all(struct cs_sink *sink, int err)
{
	struct cs_sink_client *client;

	lockdep_assert_held(&sink->csdev.lock);
	sink->demux.id = CS_ID_NULL;
	for_each_cs_client(client, sink) {
		client->gaps |= BIT(cs_gap_from_errno(err));
		cs_formatter_seal(&client->fmt);
	}
}
