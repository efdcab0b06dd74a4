// SPDX-License-Identifier: GPL-2.0
/*
 * A sink as a circular buffer, which nobody drains. It has one consumer then, whose tracers come
 * and go while it captures on. The consumer ends the capture by freezing the sink.
 *
 * A crashing kernel freezes sinks too, also those that are being drained. So freezing takes no
 * lock: it turns away whoever takes the lock next, and gives the present holder a moment.
 */
#include "device/regs.h"
#include "trace/client.h"

/* Longer than any drain of a sink in system memory. */
#define HOLDER_WAIT_US	2000

/* The timer of a circular buffer has nothing to do, and this many bytes take months to come. */
#define ENDLESS		min_t(u64, ULONG_MAX, BIT_ULL(53))

/* cs_client_begin() for CS_MODE_CIRCULAR. Needs the sink's lock. */
int cs_circular_begin(struct cs_sink_client *client)
{
	struct cs_circular *circular = client->space.ring->mapping;
	struct cs_sink *sink = client->path->sink;
	int err = 0;

	lockdep_assert_held(&sink->csdev.lock);
	if (READ_ONCE(sink->frozen))
		return -EBUSY;
	if (!sink->circular)
		err = sink->circular_ops->start(sink, circular);
	if (err)
		return err;
	sink->circular = circular;
	client->budget = ENDLESS;
	/* Nothing drains the bytes that a shared sink has yet to get, so the next user has to. */
	if (sink->is_percpu)
		sink->direct_client = client;
	else
		client->path->source->last_sink = NULL;
	return 0;
}

/* cs_client_end() for CS_MODE_CIRCULAR. The path may be about to lose power. Likewise. */
int cs_circular_end(struct cs_sink_client *client)
{
	struct cs_sink *sink = client->path->sink;
	struct cs_circular *circular = sink->circular;
	int err;

	lockdep_assert_held(&sink->csdev.lock);
	sink->direct_client = NULL;
	if (READ_ONCE(sink->frozen) || !circular || circular->stops_on_flush)
		return 0;
	if (!sink->is_percpu)
		return sink->circular_ops->flush(sink);
	/* After a crash in the middle of this stop, cs_sink_freeze() has to do it again. */
	err = sink->circular_ops->stop(sink, circular);
	WRITE_ONCE(sink->circular, NULL);
	return err;
}

/**
 * cs_sink_freeze() - stop a sink in whatever state, and keep everybody off it
 * @sink: has users
 * @circular: gets the newest trace, unless it has that already
 *
 * Context: any, on a CPU that feeds @sink. Takes no lock, and every wait is bounded.
 * Return: 0, or an error if it is not known what @circular holds.
 */
int cs_sink_freeze(struct cs_sink *sink, struct cs_circular *circular)
{
	const struct cs_device_type *type = sink->csdev.type;
	struct cs_wait wait = {};
	bool is_circular;

	/* No other CPU has such a sink, and this one may be using it for something else. */
	if (sink->is_percpu && !sink->circular)
		return 0;
	/* Pairs with the lock, under which each start and each drain looks at the flag. */
	smp_store_mb(sink->frozen, true);
	while (raw_spin_is_locked(&sink->csdev.lock) && cs_wait_goes_on(&wait, HOLDER_WAIT_US))
		cs_yield();
	is_circular = xchg(&sink->circular, NULL);

	if (type->is_claimed && !type->is_claimed(&sink->csdev))
		return -ENODEV;
	if (is_circular && circular->mapping)
		return sink->circular_ops->stop(sink, circular);
	if (is_circular || circular->is_drained)
		return sink->circular_ops->copy(sink, circular);
	return 0;
}

/* Undo cs_sink_freeze(). Any record that is open has a gap. Interrupts on; takes the lock. */
void cs_sink_thaw(struct cs_sink *sink)
{
	raw_spin_lock_irq(&sink->csdev.lock);
	if (!sink->is_percpu) {
		cs_sink_cut_all(sink, -EBUSY);
		sink->running = false;
		sink->backlog = 0;
	}
	WRITE_ONCE(sink->frozen, false);
	raw_spin_unlock_irq(&sink->csdev.lock);
}

struct cs_finish {
	struct cs_sink *sink;
	struct cs_circular *circular;
};

static int cs_circular_finish_here(void *data)
{
	struct cs_finish *finish = data;

	return cs_sink_freeze(finish->sink, finish->circular);
}

/*
 * End the capture of @sink into @circular, whose tracers have stopped. Returns as
 * cs_sink_freeze() does. May sleep; needs cs_mutex.
 */
int cs_circular_finish(struct cs_sink *sink, struct cs_circular *circular)
{
	struct cs_finish finish = { sink, circular };
	int err;

	if (!READ_ONCE(sink->circular))
		return 0;
	/* Reading a sink's own RAM takes milliseconds, so interrupts stay on. */
	err = cs_device_work(&sink->csdev, cs_circular_finish_here, &finish);
	WRITE_ONCE(sink->circular, NULL);
	cs_sink_thaw(sink);
	return err;
}
