// SPDX-License-Identifier: GPL-2.0
/*
 * Looking at the sink of an open record: whether the record is due, and how soon to look again.
 * Each function runs on the tracer's CPU, with interrupts off.
 */
#include "device/cpu.h"
#include "trace/client.h"
#include "trace/rate.h"

static enum cs_need cs_client_check_level(struct cs_sink_client *client, struct cs_sink *sink,
					  enum cs_look look)
{
	size_t level = sink->consumed + sink->backlog, fresh, unread;
	unsigned long due;

	if (client->fmt.sealed || client->is_due)
		return CS_NEED_END;
	if (client->mode == CS_MODE_CIRCULAR)
		return sink->has_interrupted ? CS_NEED_END : CS_NEED_NOTHING;
	/* An ETR that writes in place has to stop to be measured. */
	if (client->mode == CS_MODE_IN_PLACE)
		return client->path->has_steps ? CS_NEED_RESTART : CS_NEED_END;

	if (look == CS_LOOK_PLAIN || look == CS_LOOK_AFTER_FAILED_QUIESCE)
		level = sink->ops->level(sink);
	fresh = cs_client_fresh(client, level);
	unread = sink->backlog + fresh;
	if (look == CS_LOOK_PLAIN)
		cs_sink_note_rate(sink, fresh, false);
	due = cs_client_due_size(client);
	/* With a new record, a sink that has become quiet can do without the timer. */
	if (sink->has_interrupted ||
	    (sink->watermark > cs_sink_quantum(sink) && !cs_sink_is_busy(sink)))
		return CS_NEED_END;
	if ((client->fmt.size + unread > due ||
	     (client->mode != CS_MODE_RAW && unread >= cs_sink_due_level(sink))) &&
	    !cs_steps_come_first(client, unread, fresh))
		return CS_NEED_END;

	if (client->mode == CS_MODE_RAW)
		cs_client_set_window(client, client->fmt.room - level);
	else
		cs_client_set_budget(client, sink, level);
	return client->path->has_steps ? cs_steps_plan(client, level, due, look) : CS_NEED_NOTHING;
}

/* Say what the record needs. Unless that is its end, renew its budget. Takes the sink's lock. */
enum cs_need cs_client_look(struct cs_sink_client *client, enum cs_look look)
{
	struct cs_sink *sink = client->path->sink;
	enum cs_need need;

	lockdep_assert_irqs_disabled();
	if (READ_ONCE(sink->stops_to_read)) {
		/*
		 * In cs_quiesce_now(), the lock's holder waits for this CPU's interrupt. User code
		 * can run before that comes, and must not in a record that a restart has ended.
		 */
		while (!raw_spin_trylock(&sink->csdev.lock)) {
			if (cs_sink_is_quiescing(sink)) {
				/* The quiesce may be followed by no look but the timer's. */
				client->budget = 0;
				return READ_ONCE(client->was_late) ? CS_NEED_END : CS_NEED_NOTHING;
			}
			cs_yield();
		}
	} else {
		raw_spin_lock(&sink->csdev.lock);
	}
	need = cs_client_check_level(client, sink, look);
	raw_spin_unlock(&sink->csdev.lock);
	return need;
}

/* Meet CS_NEED_RESTART, and return the next need. The tracer is paused. Takes the sink's lock. */
enum cs_need cs_client_restart(struct cs_sink_client *client)
{
	struct cs_sink *sink = client->path->sink;
	enum cs_need need;

	lockdep_assert_irqs_disabled();
	raw_spin_lock(&sink->csdev.lock);
	need = cs_steps_restart(client, cs_client_due_size(client));
	raw_spin_unlock(&sink->csdev.lock);
	return need;
}

/* Finish a cs_client_restart() that has not ended the record. Takes the sink's lock. */
void cs_client_sync(struct cs_sink_client *client)
{
	const struct cs_space *space = &client->space;
	struct cs_sink *sink = client->path->sink;
	unsigned long pos = client->fmt.start + client->fmt.size;

	lockdep_assert_irqs_disabled();
	raw_spin_lock(&sink->csdev.lock);
	sink->direct->sync(sink, space->head + space->room - pos);
	raw_spin_unlock(&sink->csdev.lock);
}
