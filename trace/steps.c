// SPDX-License-Identifier: GPL-2.0
/*
 * Keeping up with much trace while its record stays open, so that little is left for the end.
 *
 *	an interrupt		finds half a quantum in the sink, and flushes it
 *	steps, in a task	sort the sink's backlog, and search the record for an overflow
 *	the record's end	does both for whatever remains
 *
 * Each function runs on the tracer's CPU, with interrupts off.
 */
#include "trace/client.h"
#include "trace/rate.h"

/* The bytes of a step. One that sorts takes less as the quantum shrinks. */
#define MAX_STEP	((unsigned long)SZ_32K + SZ_16K)

/* The bytes of the record that a step could search. No byte of a count is kept. */
static unsigned long cs_steps_searchable(const struct cs_sink_client *client)
{
	const struct cs_formatter *fmt = &client->fmt;

	if (client->mode == CS_MODE_COUNT || fmt->size > fmt->ring->size || fmt->sealed)
		return client->search.from;
	return fmt->size - client->padding - client->part;
}

/* Nothing remains just after the steps, so that is the time to end a record that is nearly @due. */
static void cs_steps_plan_end(struct cs_sink_client *client, unsigned long size, unsigned long due)
{
	unsigned long quantum = cs_sink_quantum(client->path->sink);

	client->ends_after_steps = client->is_overdue ||
				   (due > 4 * quantum && size + quantum + quantum / 2 > due);
}

/*
 * The record is due, with @unread bytes to sort or search, of which @fresh are not flushed. Returns
 * whether steps are to take them before its end. They get one flush, for a burst, and a task runs
 * none of its own code until they are done. Kernel trace would grow meanwhile, so it has to end.
 * Needs the sink's lock.
 */
bool cs_steps_come_first(struct cs_sink_client *client, size_t unread, size_t fresh)
{
	struct cs_sink *sink = client->path->sink;

	lockdep_assert_held(&sink->csdev.lock);
	if (client->is_overdue)
		return fresh < cs_sink_quantum(sink) / 2;
	client->is_overdue = client->path->has_steps && !client->path->traces_kernel &&
			     unread >= cs_sink_quantum(sink);
	return client->is_overdue;
}

static enum cs_need cs_steps_flush(struct cs_sink_client *client, struct cs_sink *sink)
{
	if (client->mode == CS_MODE_RAW) {
		sink->ops->flush(sink, false);
		if (sink->unread > client->fmt.size)
			cs_client_grow(client, sink->unread - client->fmt.size);
		sink->unread = 0;
	} else if (sink->stops_to_read) {
		cs_quiesce_request(sink);
	} else if (cs_sink_after_drain(sink, cs_sink_flush(sink, false))) {
		return CS_NEED_END;
	}
	return sink->quiescing ? CS_NEED_QUIESCE : CS_NEED_STEPS;
}

/**
 * cs_steps_plan() - say what a record needs that is not due, and flush its sink if it is time
 * @client: whose record it is, in any mode but CS_MODE_IN_PLACE
 * @level: of the sink
 * @due: the size at which the record is due
 * @look: what has come before
 *
 * Context: needs the sink's lock.
 */
enum cs_need cs_steps_plan(struct cs_sink_client *client, size_t level, unsigned long due,
			   enum cs_look look)
{
	struct cs_sink *sink = client->path->sink;
	unsigned long least = cs_sink_quantum(sink) / 2, fresh = cs_client_fresh(client, level);
	/* A TRBE can restart only between records, and any other sink does when half is used. */
	size_t most = sink->is_percpu ? sink->capacity / 2 : sink->capacity / 4 * 3;

	lockdep_assert_held(&sink->csdev.lock);
	cs_steps_plan_end(client, client->fmt.size + sink->backlog + fresh, due);
	/* Where kernel trace has such slow interrupts, steps cause as much trace as they sort. */
	if (unlikely(sink->rate.quantum > CS_MAX_QUANTUM / 2))
		return client->is_overdue ? CS_NEED_END : CS_NEED_NOTHING;
	/* The backlog of another CPU's quiesce is that CPU's to sort, until the next look. */
	if (sink->backlog && look != CS_LOOK_AFTER_QUIESCE)
		return CS_NEED_STEPS;
	if (look == CS_LOOK_PLAIN && fresh >= least && level <= most)
		return cs_steps_flush(client, sink);
	if (cs_steps_searchable(client) - client->search.from >= least)
		return CS_NEED_STEPS;
	return client->is_overdue ? CS_NEED_END : CS_NEED_NOTHING;
}

/* Fill the ring from the record's end up to @pos, the start of a block, with padding. */
static void cs_steps_pad(struct cs_sink_client *client, unsigned long pos)
{
	struct cs_formatter *fmt = &client->fmt;
	u8 *padding = cs_ring_at(fmt->ring, fmt->start + fmt->size);

	client->padding = pos - fmt->start - fmt->size;
	if (!client->padding)
		return;
	memset(padding, 0, client->padding);
	*padding = CS_ID_BYTE(CS_ID_NULL);
	fmt->size += client->padding;
}

/*
 * Measure what the ETR has written in place, for which it has to stop. If that is worth steps and
 * the record is not @due, have the ETR go on behind it. The tracer is paused.
 * Needs the sink's lock.
 */
enum cs_need cs_steps_restart(struct cs_sink_client *client, unsigned long due)
{
	const struct cs_space *space = &client->space;
	struct cs_sink *sink = client->path->sink;
	struct cs_formatter *fmt = &client->fmt;
	unsigned long pos, fresh;
	ssize_t window;

	lockdep_assert_held(&sink->csdev.lock);
	cs_client_stop_direct(client);
	fresh = fmt->size - client->part;
	cs_sink_note_rate(sink, fresh, true);
	if (client->stop_err || client->overflowed || fmt->ring->mode != CS_MODE_IN_PLACE ||
	    fresh < cs_sink_quantum(sink) / 2 ||
	    (fmt->size > due && !cs_steps_come_first(client, fresh, fresh)))
		return CS_NEED_END;

	pos = fmt->start + fmt->size;
	window = sink->direct->start(sink, fmt->ring, &pos, space->head + space->room - pos);
	if (window <= 0)
		return CS_NEED_END;
	sink->direct_client = client;
	cs_client_set_window(client, window);
	cs_steps_pad(client, pos);
	cs_steps_plan_end(client, fmt->size, due);
	return CS_NEED_STEPS;
}

/*
 * Sort and search the next bytes: a step's worth, or if @is_only_step more than a quantum. @simd
 * allows vector instructions. Returns whether more remains. Takes the sink's lock, if it is free.
 */
bool cs_steps_take(struct cs_sink_client *client, bool is_only_step, bool simd)
{
	struct cs_sink *sink = client->path->sink;
	unsigned long limit = cs_sink_quantum(sink);
	struct cs_search *search = &client->search;
	unsigned long from = search->from;
	bool more;
	long end;

	lockdep_assert_irqs_disabled();
	if (is_only_step)
		limit += limit / 2;
	else
		limit = cs_client_is_direct(client) ? MAX_STEP : min(limit / 4 * 3, MAX_STEP);
	limit = round_down(limit, CS_MAX_WORD);
	/* The holder may be waiting for this CPU to take an interrupt. */
	if (!raw_spin_trylock(&sink->csdev.lock))
		return true;
	cs_formatter_forget(&client->fmt, from);
	if (sink->backlog)
		cs_sink_sort_backlog(sink, limit, simd);
	more = sink->backlog;
	cs_client_aim_search(client, client->part, cs_steps_searchable(client));
	raw_spin_unlock(&sink->csdev.lock);

	if (search->size == from || client->overflowed)
		return more;
	end = client->path->source->ops->search(search, limit, simd);
	if (end < 0) {
		client->overflowed = true;
		return more;
	}
	search->from = end;
	return more || (end != from && search->size - from > limit);
}
