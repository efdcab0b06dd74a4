// SPDX-License-Identifier: GPL-2.0
/*
 * A record's use of its sink. The sink runs while any client has a record open. A client that
 * ends while others go on drains what the sink has so far, and the last to end stops the sink.
 *
 * Each function that takes a client runs on its tracer's CPU with interrupts off. Those that
 * other files call take the sink's lock, and the rest need it.
 */
#include "device/cpu.h"
#include "trace/client.h"

/* A record is searched with interrupts off, so it is due at this size in any ring. */
#define MAX_DUE		((unsigned long)SZ_1M)

/* A per-CPU sink is looked at often, and to end its record disturbs no other CPU. */
#define PERCPU_DUE	((unsigned long)SZ_64K)

/* Near the end of a snapshot's ring, a record is due at this size. */
#define MIN_DUE		((unsigned long)SZ_2K)

/* A count moves only when a record ends. Restarting the tracer adds about 1% to this size. */
#define COUNTED_DUE	SZ_4K

/* A shorter record in place is moved up to the last one, to save the rest of a block. */
#define MAX_MOVED	SZ_8K

/* Drain all that has been sent so far, and leave the sink running. */
static int cs_sink_collect(struct cs_sink *sink)
{
	bool hole;
	int err;

	if (sink->stops_to_read)
		return cs_quiesce_now(sink);

	err = cs_sink_drain(sink, false);
	/* What a flush leaves upstream is no hole: it arrives later. */
	hole = err && err != -ETIMEDOUT;
	if (hole)
		cs_sink_cut_all(sink, err);
	if (hole || sink->consumed > sink->capacity / 2)
		cs_quiesce_request(sink);
	return err;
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

/* Work out the budget for when @level bytes of the sink are in use. */
static inline void cs_client_set_budget(struct cs_sink_client *client, struct cs_sink *sink,
					size_t level)
{
	const struct cs_formatter *fmt = &client->fmt;
	unsigned long used = fmt->size + level - sink->consumed, to_end = client->space.to_end;
	unsigned long budget = min(sink->capacity / 4, sink->capacity - level);

	/* With no room at all, haste saves nothing. Otherwise half is for the reader's time. */
	if (fmt->room)
		budget = min(budget, (fmt->room - min(used, fmt->room)) / 2);
	if (unlikely(to_end))
		budget = min(budget, max((to_end - min(used, to_end)) / 2, fmt->ring->size / 16));
	/* A client that has come since the sink began to quiesce gets no interrupt. */
	client->budget = sink->quiescing ? 0 : budget;
}

/* If other clients are running, they have been watching the level, and will until they end. */
static __always_inline int cs_client_begin_demux(struct cs_sink_client *client,
						 struct cs_sink *sink)
{
	int err = sink->running ? 0 : cs_sink_start(sink);

	if (err)
		return err;
	cs_demux_attach(&sink->demux, &client->fmt);
	cs_client_set_budget(client, sink, sink->consumed);
	return 0;
}

static noinline int cs_client_begin_direct(struct cs_sink_client *client, struct cs_sink *sink)
{
	const struct cs_space *space = &client->space;
	unsigned long pos = space->head;
	ssize_t size = 0;

	/* The last record of a buffer that was retired may still be open. */
	if (!sink->demux.nr_formatters)
		size = sink->direct->start(sink, space->ring, &pos, space->room);
	if (size < 0)
		return size;
	/* A ring cannot mix raw records with frames, so the demux gets no room there. */
	if (client->mode == CS_MODE_RAW)
		client->fmt.room = size;
	if (!size) {
		client->mode = CS_MODE_DEMUX;
		return cs_client_begin_demux(client, sink);
	}

	sink->direct_client = client;
	client->fmt.start = pos;
	/* The other half is for the time that the reader needs. */
	client->budget = min_t(unsigned long, size / 2, MAX_DUE);
	return 0;
}

static bool cs_client_is_direct(const struct cs_sink_client *client)
{
	return client->mode == CS_MODE_IN_PLACE || client->mode == CS_MODE_RAW;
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
	client->was_late = false;

	raw_spin_lock(&sink->csdev.lock);
	if (unlikely(source->last_sink != sink || source->failed_anywhere != failed))
		err = cs_client_purge(client->path, failed);
	if (!err) {
		client->mode = space->ring->mode;
		err = cs_client_is_direct(client) ? cs_client_begin_direct(client, sink) :
						    cs_client_begin_demux(client, sink);
	}
	raw_spin_unlock(&sink->csdev.lock);
	return err;
}

static bool cs_client_check_level(struct cs_sink_client *client, struct cs_sink *sink,
				  bool is_empty)
{
	unsigned long room = client->fmt.room, to_end = client->space.to_end;
	unsigned long due = min(clamp(client->space.wakeup, room / 8, room / 2), MAX_DUE);
	size_t level, unread;

	/* An ETR that writes in place has to stop to be measured. */
	if (client->mode == CS_MODE_IN_PLACE || client->fmt.sealed)
		return true;
	if (sink->is_percpu)
		due = min(due, PERCPU_DUE);
	level = is_empty ? sink->consumed : sink->ops->level(sink);
	if (client->mode == CS_MODE_RAW) {
		client->budget = min((room - level) / 2, MAX_DUE);
		return level > due;
	}

	if (client->mode == CS_MODE_COUNT)
		due = COUNTED_DUE;
	/* A record may run over a snapshot's end only from close by, so it ends well before. */
	if (to_end)
		due = clamp(to_end - min(to_end, max(to_end / 2, client->fmt.ring->size / 8)),
			    MIN_DUE, due);
	unread = level - sink->consumed;
	if (unread >= sink->capacity / 8 || client->fmt.size + unread > due)
		return true;
	cs_client_set_budget(client, sink, level);
	return false;
}

/*
 * Whether the record has to end now. If it does not, the client's budget is renewed.
 * If the sink has just been drained, and so @is_empty, it is not asked.
 */
bool cs_client_is_due(struct cs_sink_client *client, bool is_empty)
{
	struct cs_sink *sink = client->path->sink;
	bool due;

	lockdep_assert_irqs_disabled();
	if (READ_ONCE(sink->stops_to_read)) {
		/*
		 * In cs_quiesce_now(), the lock's holder waits for this CPU's interrupt. User code
		 * can run before that comes, and must not in a record that a restart has ended.
		 */
		while (!raw_spin_trylock(&sink->csdev.lock)) {
			if (cs_sink_is_quiescing(sink))
				return READ_ONCE(client->was_late);
			cs_yield();
		}
	} else {
		raw_spin_lock(&sink->csdev.lock);
	}
	due = cs_client_check_level(client, sink, is_empty);
	raw_spin_unlock(&sink->csdev.lock);
	return due;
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
	if (unlikely(sink->quiescing))
		cs_quiesce_try_finish(sink);
	return err;
}

static int cs_client_end_direct(struct cs_sink_client *client, struct cs_sink *sink)
{
	struct cs_formatter *fmt = &client->fmt;
	unsigned long head = client->space.head;
	int err = sink->direct->stop(sink, &fmt->size);

	sink->direct_client = NULL;
	if (fmt->start != head &&
	    (client->mode == CS_MODE_RAW ? !fmt->size : fmt->size < MAX_MOVED)) {
		cs_ring_move(fmt->ring, head, fmt->start, fmt->size);
		fmt->start = head;
	} else {
		atomic64_add(fmt->size, &sink->stats.in_place);
	}
	return err;
}

/* Close the record of a stopped tracer. @source_err is what stopping the tracer returned. */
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
	/* A per-CPU sink's bytes are counted as a recording would mostly take them: raw. */
	if (client->mode != CS_MODE_RAW && !(client->mode == CS_MODE_COUNT && sink->is_percpu))
		cs_formatter_close(&client->fmt);
}

/* cs_sink::notify */
bool cs_sink_notify(struct cs_sink *sink)
{
	struct cs_sink_client *client = sink->direct_client ?: cs_sink_client_at(sink, 0);

	lockdep_assert_irqs_disabled();
	if (client)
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
