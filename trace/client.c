// SPDX-License-Identifier: GPL-2.0
/*
 * A record's use of its sink. The sink runs while any client has a record open. A client that
 * ends while others go on drains what the sink has so far, and the last to end stops the sink.
 *
 * Each function that takes a client runs on its tracer's CPU with interrupts off. Those that
 * other files call take the sink's lock unless they say otherwise, and the rest need it.
 */
#include "trace/client.h"
#include "trace/pool.h"

/* A shorter record in place is moved up to the last one, to save the rest of a block. */
#define MAX_MOVED	CS_DIRECT_TAIL

/* Drain all that has been sent so far, and leave the sink running. */
static int cs_sink_collect(struct cs_sink *sink)
{
	if (sink->stops_to_read)
		return cs_quiesce_now(sink);
	return cs_sink_after_drain(sink, cs_sink_drain(sink, false));
}

/*
 * Bytes under a tracer's ID belong to its last recording. Some can still be on their way to
 * this sink if they were meant for another, or after a failed flush on its path. Flush them
 * out while the ID has no owner, so that the demux drops them.
 */
static noinline int cs_client_purge(const struct cs_path *path, unsigned int failed_anywhere)
{
	unsigned int failed_on_path = cs_path_failed_flushes(path);
	struct cs_source *source = path->source;
	struct cs_sink *sink = path->sink;
	int err = 0;

	if (source->last_sink != sink || source->failed_on_path != failed_on_path) {
		err = sink->demux.nr_formatters ? 0 : cs_sink_start(sink);
		if (!err)
			err = sink->demux.nr_formatters ? cs_sink_collect(sink) :
							  cs_sink_drain(sink, true);
	}
	if (err)
		return err;
	source->last_sink = sink;
	source->failed_on_path = failed_on_path;
	source->failed_anywhere = failed_anywhere;
	return 0;
}

/* If other clients are running, they have been watching the level, and will until they end. */
static __always_inline int cs_client_begin_demux(struct cs_sink_client *client,
						 struct cs_sink *sink)
{
	int err;

	if (cs_pool_is_needed(sink, client->space.ring))
		cs_pool_lend(sink);
	err = sink->running ? 0 : cs_sink_start(sink);
	if (unlikely(err)) {
		if (sink->memory)
			cs_pool_take_back(sink);
		return err;
	}
	cs_demux_attach(&sink->demux, &client->fmt);
	cs_client_set_budget(client, sink, sink->consumed);
	return 0;
}

static int cs_client_begin_direct(struct cs_sink_client *client, struct cs_sink *sink)
{
	const struct cs_space *space = &client->space;
	ssize_t size = 0;

	if (unlikely(client->mode == CS_MODE_CIRCULAR))
		return cs_circular_begin(client);
	/* The last record of a buffer that was retired may still be open. */
	if (!sink->demux.nr_formatters)
		size = sink->direct->start(sink, space->ring, &client->fmt.start, space->room);
	if (size < 0)
		return size;
	/* A ring cannot mix raw records with frames, so the demux gets no room there. */
	if (client->mode == CS_MODE_RAW)
		client->fmt.room = size;
	if (!size) {
		client->mode = CS_MODE_DEMUX;
		client->fmt.start = space->head;
		return cs_client_begin_demux(client, sink);
	}

	sink->direct_client = client;
	cs_client_set_window(client, size);
	return 0;
}

/* Have the sink capture the path's tracer, which is idle, into the client's space. */
int cs_client_begin(struct cs_sink_client *client)
{
	const struct cs_space *space = &client->space;
	unsigned int failed = atomic_read_acquire(&cs_failed_flushes);
	struct cs_source *source = client->path->source;
	struct cs_sink *sink = client->path->sink;
	int err = 0;

	lockdep_assert_irqs_disabled();
	cs_formatter_open(&client->fmt, space->ring, source->trace_id, space->head, space->room);
	client->gaps = 0;
	client->quiet = false;
	client->is_stopping = false;
	client->was_late = false;
	client->part = 0;
	client->padding = 0;
	client->search.from = 0;
	client->overflowed = false;
	client->ends_after_steps = false;
	client->is_overdue = false;
	client->is_due = false;

	raw_spin_lock(&sink->csdev.lock);
	if (unlikely(source->last_sink != sink || source->failed_anywhere != failed) &&
	    space->ring->mode != CS_MODE_CIRCULAR)
		err = cs_client_purge(client->path, failed);
	if (!err) {
		client->mode = space->ring->mode;
		if (sink->is_percpu)
			cs_client_set_watermark(client);
		err = cs_client_is_direct(client) ? cs_client_begin_direct(client, sink) :
						    cs_client_begin_demux(client, sink);
	}
	raw_spin_unlock(&sink->csdev.lock);
	return err;
}

/* Make room in a sink that may be holding back the last bytes of the stopped tracer. */
void cs_client_unblock(struct cs_sink_client *client)
{
	struct cs_sink *sink = client->path->sink;

	lockdep_assert_irqs_disabled();
	WRITE_ONCE(client->quiet, true);
	raw_spin_lock(&sink->csdev.lock);
	if (!cs_client_is_direct(client))
		cs_sink_collect(sink);
	raw_spin_unlock(&sink->csdev.lock);
}

static int cs_client_end_demux(struct cs_sink_client *client, struct cs_sink *sink)
{
	int err = sink->demux.nr_formatters > 1 ? cs_sink_collect(sink) : cs_sink_drain(sink, true);

	cs_demux_detach(&sink->demux, &client->fmt);
	if (sink->memory)
		cs_pool_take_back(sink);
	if (unlikely(sink->quiescing))
		cs_quiesce_try_finish(sink);
	return err;
}

/* Finish the search of the last part, which is as a sealed record. */
static noinline void cs_client_finish_part(struct cs_sink_client *client)
{
	const struct cs_formatter *fmt = &client->fmt;
	struct cs_source *source = client->path->source;

	cs_client_aim_search(client, client->part, fmt->size - client->padding - client->part);
	client->overflowed |= source->ops->overflowed(&client->search, source);
	client->part = fmt->size;
	client->padding = 0;
	client->search.from = 0;
}

static __always_inline void __cs_client_stop_direct(struct cs_sink_client *client,
						    struct cs_sink *sink)
{
	unsigned long size;

	lockdep_assert_held(&sink->csdev.lock);
	client->stop_err = sink->direct->stop(sink);
	size = sink->unread;
	sink->unread = 0;
	sink->direct_client = NULL;
	if (client->mode == CS_MODE_RAW)
		size -= client->fmt.size;
	else if (unlikely(client->fmt.size))
		cs_client_finish_part(client);
	cs_client_grow(client, size);
}

/* Stop the sink, which writes straight into the ring. The tracer is off. Needs the sink's lock. */
void cs_client_stop_direct(struct cs_sink_client *client)
{
	__cs_client_stop_direct(client, client->path->sink);
}

static int cs_client_end_direct(struct cs_sink_client *client, struct cs_sink *sink)
{
	struct cs_formatter *fmt = &client->fmt;
	unsigned long head = client->space.head;

	if (unlikely(client->mode == CS_MODE_CIRCULAR))
		return cs_circular_end(client);
	if (likely(sink->direct_client == client))
		__cs_client_stop_direct(client, sink);
	if (client->mode == CS_MODE_IN_PLACE && fmt->size > CS_DIRECT_TAIL)
		sink->direct->sync(sink, 0);
	if (fmt->start != head &&
	    (client->mode == CS_MODE_RAW ? !fmt->size : fmt->size < MAX_MOVED)) {
		cs_ring_move(fmt->ring, head, fmt->start, fmt->size);
		fmt->start = head;
	} else {
		atomic64_add(fmt->size, &sink->stats.in_place);
	}
	return client->stop_err;
}

/* Seal the record of a stopped tracer. @source_err is what stopping the tracer returned. */
void cs_client_end(struct cs_sink_client *client, int source_err)
{
	struct cs_sink *sink = client->path->sink;
	int err;

	lockdep_assert_irqs_disabled();
	WRITE_ONCE(client->quiet, true);
	raw_spin_lock(&sink->csdev.lock);
	err = cs_client_is_direct(client) ? cs_client_end_direct(client, sink) :
					    cs_client_end_demux(client, sink);
	raw_spin_unlock(&sink->csdev.lock);

	if (unlikely(client->was_late))
		cs_quiesce_judge_late(client);
	if (client->fmt.dropped && !client->gaps) {
		client->gaps = BIT(CS_GAP_RING_FULL);
		atomic64_add(client->fmt.dropped, &sink->stats.lost_ring_full);
	}
	if (unlikely(err || source_err)) {
		client->gaps |= BIT(cs_gap_from_errno(err ? err : source_err));
		cs_path_note_failed_flush(client->path);
	}
	cs_formatter_seal(&client->fmt);
}

/* cs_sink::notify. The record of any client will do, since its end drains the sink. */
bool cs_sink_notify(struct cs_sink *sink)
{
	struct cs_sink_client *client;
	int cpu;

	lockdep_assert_irqs_disabled();
	raw_spin_lock(&sink->csdev.lock);
	client = sink->direct_client ?: cs_sink_client_at(sink, 0);
	cpu = client ? client->path->source->cpu : -1;
	/* Only the lock keeps two callers off one csd. */
	if (client && cpu != smp_processor_id())
		smp_call_function_single_async(cpu, &client->csd);
	raw_spin_unlock(&sink->csdev.lock);

	if (cpu == smp_processor_id())
		client->csd.func(client->csd.info);
	return client;
}

/* Take @ring out of CS_MODE_IN_PLACE, and wait until @sink is off it. May sleep; needs cs_mutex. */
void cs_sink_end_in_place(struct cs_sink *sink, struct cs_ring *ring)
{
	struct cs_sink_client *client;
	int cpu;

	lockdep_assert_held(&cs_mutex);
	raw_spin_lock_irq(&sink->csdev.lock);
	WRITE_ONCE(ring->mode, CS_MODE_DEMUX);
	client = sink->direct_client;
	cpu = client ? client->path->source->cpu : -1;
	raw_spin_unlock_irq(&sink->csdev.lock);

	if (client)
		smp_call_function_single(cpu, client->csd.func, client->csd.info, true);
}
