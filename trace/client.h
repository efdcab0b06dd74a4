/* SPDX-License-Identifier: GPL-2.0 */
/* Sharing a sink: getting each tracer's bytes, and no other tracer's, into its ring. */
#ifndef CS_TRACE_CLIENT_H
#define CS_TRACE_CLIENT_H

#include "path/path.h"

/* Without steps, a record is sorted and searched at its end. With them, its reader waits for it. */
#define CS_MAX_DUE	((unsigned long)SZ_1M)

/*
 * A resume costs more register accesses than a start. It pays if the bytes, counted once for each
 * CPU that would wait while they are sorted, are at least so many.
 */
#define CS_MIN_RESUMED	SZ_16K

/* The free part of a ring. */
struct cs_space {
	const struct cs_ring *ring;
	unsigned long head;	/* the position of its first byte */
	unsigned long room;	/* its size */
	unsigned long wakeup;	/* bytes after which the reader should be told */
	unsigned long to_end;	/* if not 0, bytes to the ring's end, where records are short */
	bool is_unread;		/* nobody reads the bytes, so a record is never due */
};

/* One tracer's use of a sink, for one record. */
struct cs_sink_client {
	/* Set by the caller: */
	const struct cs_path *path;
	call_single_data_t csd;	/* services the record, on the tracer's CPU */
	struct cs_space space;	/* where the record goes, though it may start after the head */

	enum cs_mode mode;
	unsigned long budget;	/* the most that may reach the sink before the next service */
	bool quiet;		/* the tracer is off, and stays off while the sink quiesces */
	bool is_stopping;	/* the tracer may be off, and not idle yet */

	/* An ETR that restarts in place leaves padding, so the record is searched in parts. */
	unsigned long part;	/* the offset of the last part that is in the ring */
	unsigned long padding;	/* the bytes after that part */
	struct cs_search search;	/* of that part */
	bool overflowed;	/* the search has found one */
	bool ends_after_steps;	/* the record is nearly due */
	bool is_overdue;	/* it is due, and those steps are all that it gets */
	bool is_due;		/* those steps have been taken */
	int stop_err;		/* from cs_direct_ops::stop */

	/* While the record is open, any CPU may write these under the sink's lock: */
	bool is_late;		/* the sink is restarting although the tracer is not quiet */
	bool was_late;		/* it has done so, and the record ends there */
	bool was_full;		/* the record had run out of room before that */
	unsigned int gaps;	/* why trace was lost: a bit for each &enum cs_gap */
	struct cs_formatter fmt;	/* afterwards its start and size describe the record */
};

/* What has come before a look at the sink. */
enum cs_look {
	CS_LOOK_PLAIN,
	CS_LOOK_AFTER_QUIESCE,		/* the sink has just restarted, for another CPU */
	CS_LOOK_AFTER_OWN_QUIESCE,	/* the same, for CS_NEED_QUIESCE */
	CS_LOOK_AFTER_FAILED_QUIESCE,	/* that quiesce has timed out */
};

/* What a look has found that an open record needs. */
enum cs_need {
	CS_NEED_NOTHING,
	CS_NEED_TIMER,		/* to be looked at when the timer, as it is set, runs out */
	CS_NEED_STEPS,		/* cs_steps_take() */
	CS_NEED_QUIESCE,	/* to take part in the one that it has asked for, and look again */
	CS_NEED_RESTART,	/* cs_client_restart() */
	CS_NEED_END,
};

/* For each client of @sink whose bytes pass through the demux. Needs the sink's lock. */
#define for_each_cs_client(client, sink) \
	for (unsigned int __i = 0; ((client) = cs_sink_client_at(sink, __i)); __i++)

static inline struct cs_sink_client *cs_sink_client_at(const struct cs_sink *sink, unsigned int n)
{
	if (n >= sink->demux.nr_formatters)
		return NULL;
	return container_of(sink->demux.formatters[n], struct cs_sink_client, fmt);
}

/* Whether the tracers of @sink have been asked to pause. Any context, no lock. */
static inline bool cs_sink_is_quiescing(const struct cs_sink *sink)
{
	/* Pairs with cs_quiesce_release(). */
	return smp_load_acquire(&sink->quiescing);
}

/* Whether the open record passes by the demux: the sink writes into the ring, or keeps it. */
static inline bool cs_client_is_direct(const struct cs_sink_client *client)
{
	return client->mode >= CS_MODE_IN_PLACE;
}

/* Have @sink, which is stopped, capture into its own memory. Needs the sink's lock. */
static inline int cs_sink_start(struct cs_sink *sink)
{
	int err;

	lockdep_assert_held(&sink->csdev.lock);
	if (unlikely(READ_ONCE(sink->frozen)))
		return -EBUSY;
	sink->demux.id = CS_ID_NULL;
	sink->consumed = 0;
	err = sink->ops->start(sink);
	sink->running = !err;
	return err;
}

/* So many unread bytes in @sink make a record due. The rest is for the time until it has ended. */
static inline size_t cs_sink_due_level(const struct cs_sink *sink)
{
	return sink->capacity / 8;
}

/* Of the sink's @level, the bytes that have not been flushed. Needs the sink's lock. */
static inline size_t cs_client_fresh(const struct cs_sink_client *client, size_t level)
{
	const struct cs_sink *sink = client->path->sink;

	return level - min_t(size_t, level, client->mode == CS_MODE_RAW ?
			     client->fmt.size : sink->consumed + sink->backlog);
}

/* The sink has written @size more bytes of the record straight into the ring. Needs its lock. */
static inline void cs_client_grow(struct cs_sink_client *client, size_t size)
{
	client->fmt.size += size;
	client->path->sink->rate.flushed += size;
}

/* Aim the search at the @size bytes at @offset in the record. */
static inline void cs_client_aim_search(struct cs_sink_client *client, unsigned long offset,
					unsigned long size)
{
	client->search.ring = client->fmt.ring;
	client->search.pos = client->fmt.start + offset;
	client->search.size = size;
	client->search.seen = client->fmt.seen;
}

/* Work out the budget for when @level bytes of the sink are in use. Needs the sink's lock. */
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

/* The same for a sink that has @size bytes of the ring before it. Half is for the reader's time. */
static inline void cs_client_set_window(struct cs_sink_client *client, size_t size)
{
	client->budget = min_t(size_t, size / 2, CS_MAX_DUE);
}

/* due.c */
unsigned long cs_client_due_size(const struct cs_sink_client *client);
void cs_client_set_watermark(struct cs_sink_client *client);

/* look.c */
enum cs_need cs_client_look(struct cs_sink_client *client, enum cs_look look);
enum cs_need cs_client_restart(struct cs_sink_client *client);
void cs_client_sync(struct cs_sink_client *client);

/* steps.c */
bool cs_steps_come_first(struct cs_sink_client *client, size_t unread, size_t fresh);
enum cs_need cs_steps_plan(struct cs_sink_client *client, size_t level, unsigned long due,
			   enum cs_look look);
enum cs_need cs_steps_restart(struct cs_sink_client *client, unsigned long due);
bool cs_steps_take(struct cs_sink_client *client, bool is_only_step, bool simd);

/* client.c */
int cs_client_begin(struct cs_sink_client *client);
void cs_client_stop_direct(struct cs_sink_client *client);
void cs_client_unblock(struct cs_sink_client *client);
void cs_client_end(struct cs_sink_client *client, int source_err);
bool cs_sink_notify(struct cs_sink *sink);
void cs_sink_end_in_place(struct cs_sink *sink, struct cs_ring *ring);

/* circular.c */
int cs_circular_begin(struct cs_sink_client *client);
int cs_circular_end(struct cs_sink_client *client);
int cs_circular_finish(struct cs_sink *sink, struct cs_circular *circular);
int cs_sink_freeze(struct cs_sink *sink, struct cs_circular *circular);
void cs_sink_thaw(struct cs_sink *sink);

/* quiesce.c */
void cs_quiesce_request(struct cs_sink *sink);
int cs_sink_after_drain(struct cs_sink *sink, int err);
void cs_quiesce_try_finish(struct cs_sink *sink);
void cs_quiesce_judge_late(struct cs_sink_client *client);
int cs_quiesce_now(struct cs_sink *sink);
void cs_quiesce_before_stop(struct cs_sink_client *client);
void cs_quiesce_wait(struct cs_sink_client *client, bool briefly);

/* drain.c */
enum cs_gap cs_gap_from_errno(int err);
int cs_sink_resume(struct cs_sink *sink);
void cs_sink_sort_backlog(struct cs_sink *sink, size_t limit, bool simd);
int cs_sink_drain(struct cs_sink *sink, bool stop);
int cs_sink_flush(struct cs_sink *sink, bool stop);
void cs_sink_cut_all(struct cs_sink *sink, int err);

#endif
