// SPDX-License-Identifier: GPL-2.0
/*
 * The size at which a record is due, and at which a sink that has a watermark interrupts.
 * Each function runs on the tracer's CPU, with interrupts off, and needs the sink's lock.
 */
#include "trace/client.h"
#include "trace/rate.h"

/* Without steps. A per-CPU sink is looked at often, and to end its record disturbs no other CPU. */
#define PERCPU_DUE	((unsigned long)SZ_64K)

/* Near the end of a snapshot's ring, a record is due at this size. */
#define MIN_DUE		((unsigned long)SZ_2K)

/* A count moves only when a record ends. Restarting the tracer adds about 1% to this size. */
#define COUNTED_DUE	SZ_4K

/* Return the size beyond which the record has to end. */
unsigned long cs_client_due_size(const struct cs_sink_client *client)
{
	unsigned long room = client->fmt.room, to_end = client->space.to_end;
	unsigned long due = min(clamp(client->space.wakeup, room / 8, room / 2), CS_MAX_DUE);

	if (unlikely(client->space.is_unread))
		return LONG_MAX;
	if (client->path->sink->is_percpu && !client->path->has_steps)
		due = min(due, PERCPU_DUE);
	if (client->mode == CS_MODE_COUNT)
		due = COUNTED_DUE;
	/* A record may run over a snapshot's end only from close by, so it ends well before. */
	if (to_end)
		due = clamp(to_end - min(to_end, max(to_end / 2, client->fmt.ring->size / 8)),
			    MIN_DUE, due);
	return due;
}

/*
 * Choose the watermark for the record that is to begin. A sink gets another only with a new record.
 * So it is a quantum while little trace comes, and otherwise only backs up the timer and its steps.
 */
void cs_client_set_watermark(struct cs_sink_client *client)
{
	struct cs_sink *sink = client->path->sink;

	lockdep_assert_held(&sink->csdev.lock);
	if (client->mode == CS_MODE_COUNT || cs_rate_is_lowered())
		sink->watermark = 0;
	else if (cs_sink_is_busy(sink))
		sink->watermark = CS_MAX_DUE;
	else
		sink->watermark = min(cs_client_due_size(client), cs_sink_quantum(sink));
}
