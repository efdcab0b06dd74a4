// SPDX-License-Identifier: GPL-2.0
/*
 * Restarting a sink that several tracers share. A stopped sink throws its input away, so
 * every tracer has to be quiet first. Some sinks restart each time that they are read, a
 * SoC-400 ETR also to get its memory back, and any sink to recover from a hole in its output.
 *
 *	the CPU that asks			each other CPU, in an interrupt
 *	quiescing = true, and interrupt	  -->	pause the tracer; quiet = true
 *						wait, holding no lock
 *	   whoever finds all the clients quiet: drain, stop and start the sink
 *	   quiescing = false		  -->	quiet = false; resume the tracer
 *
 * A client that ends its record counts as quiet, and never waits for the restart: it may be
 * in the scheduler, holding a lock for which another CPU spins with interrupts off.
 *
 * Where a sink stops to be read, the client that asks cannot end without the restart. So it
 * waits briefly, and then goes ahead. The record of a CPU that is late ends at the restart.
 * Its tracer has to stay on meanwhile: one that is stopping may ignore the flush, and keep bytes.
 *
 * Each function runs with interrupts off, and all but the last four need the sink's lock.
 */
#include <linux/delay.h>
#include <linux/sched/clock.h>

#include "device/cpu.h"
#include "trace/client.h"

/* How long quiet CPUs wait for one that has interrupts off. Giving up loses nothing yet. */
#define PATIENT_WAIT_NS	(50 * NSEC_PER_MSEC)

/* Far longer than an interrupt takes to reach a CPU that is running user code. */
#define BRIEF_WAIT_US	100

/* More than a tracer sends to synchronise, and to enter and leave user code without running any. */
#define MAX_LATE_BYTES	128

/* Mark the clients of @sink that are not quiet as late. Returns whether there is none. */
static bool cs_quiesce_all_quiet(struct cs_sink *sink)
{
	struct cs_sink_client *client;
	bool all = true;

	for_each_cs_client(client, sink) {
		/* Pairs with cs_quiesce_wait(): the tracer was paused before the flag was set. */
		client->is_late = !smp_load_acquire(&client->quiet);
		all &= !client->is_late;
	}
	return all;
}

static void cs_quiesce_release(struct cs_sink *sink)
{
	/* Pairs with cs_sink_is_quiescing(): a tracer resumes only after the restart. */
	smp_store_release(&sink->quiescing, false);
}

/* If @later, which needs every tracer to be quiet, the bytes may be left as the backlog. */
static int cs_quiesce_stop(struct cs_sink *sink, bool later)
{
	return later ? cs_sink_flush(sink, true) : cs_sink_drain(sink, true);
}

/* Start @sink, whose stop has returned @err, and let its tracers go on. */
static int cs_quiesce_restart(struct cs_sink *sink, int err)
{
	int start_err = cs_sink_resume(sink);
	struct cs_sink_client *client;

	if (start_err)
		err = start_err;
	if (err)
		cs_sink_cut_all(sink, err);
	for_each_cs_client(client, sink) {
		if (!client->is_late || client->was_late)
			continue;
		WRITE_ONCE(client->was_late, true);
		client->was_full = client->fmt.dropped;
		cs_formatter_seal(&client->fmt);
	}
	WRITE_ONCE(sink->has_resumed, sink->backlog);
	WRITE_ONCE(sink->restarts, sink->restarts + 1);
	cs_quiesce_release(sink);
	return err;
}

/* Ask the other CPUs' tracers of @sink to pause. */
void cs_quiesce_request(struct cs_sink *sink)
{
	struct cs_sink_client *client;

	lockdep_assert_held(&sink->csdev.lock);
	if (sink->quiescing)
		return;
	/* Pairs with cs_quiesce_wait(): a CPU that is about to resume stays, or is interrupted. */
	smp_store_mb(sink->quiescing, true);
	for_each_cs_client(client, sink)
		if (!READ_ONCE(client->quiet) && client->path->source->cpu != smp_processor_id())
			smp_call_function_single_async(client->path->source->cpu, &client->csd);
}

/* A drain that left @sink running has returned @err. Have the sink restarted if it needs that. */
int cs_sink_after_drain(struct cs_sink *sink, int err)
{
	/* What a flush leaves upstream is no hole: it arrives later. */
	bool hole = err && err != -ETIMEDOUT;

	lockdep_assert_held(&sink->csdev.lock);
	if (hole)
		cs_sink_cut_all(sink, err);
	if (hole || sink->consumed > sink->capacity / 2)
		cs_quiesce_request(sink);
	return err;
}

/* A client of @sink, which is quiescing, has become quiet or has left. It may be the last. */
void cs_quiesce_try_finish(struct cs_sink *sink)
{
	bool later = sink->stops_to_read && sink->ops->resume;

	lockdep_assert_held(&sink->csdev.lock);
	if (!sink->demux.nr_formatters)
		cs_quiesce_release(sink);
	else if (cs_quiesce_all_quiet(sink))
		cs_quiesce_restart(sink, cs_quiesce_stop(sink, later));
}

static bool cs_quiesce_is_stopping_late(const struct cs_sink_client *client)
{
	return client->is_late && READ_ONCE(client->is_stopping);
}

static bool cs_quiesce_none_stopping(struct cs_sink *sink)
{
	struct cs_sink_client *client;

	cs_quiesce_all_quiet(sink);
	for_each_cs_client(client, sink)
		if (cs_quiesce_is_stopping_late(client))
			return false;
	return true;
}

static bool cs_quiesce_poll(struct cs_sink *sink, bool (*is_done)(struct cs_sink *sink))
{
	for (int waited = 0; waited < BRIEF_WAIT_US; waited++) {
		if (is_done(sink))
			return true;
		cs_yield();
		udelay(1);
	}
	return false;
}

static noinline int cs_quiesce_force(struct cs_sink *sink)
{
	struct cs_sink_client *client;
	int err;

	/* Pairs with cs_quiesce_before_stop(): a tracer is seen to be stopping, or stays on. */
	smp_store_mb(sink->is_forced, true);
	if (!cs_quiesce_poll(sink, cs_quiesce_none_stopping))
		for_each_cs_client(client, sink)
			if (cs_quiesce_is_stopping_late(client))
				client->gaps |= BIT(CS_GAP_BUSY);
	err = cs_quiesce_restart(sink, cs_quiesce_stop(sink, false));
	/* Pairs with cs_quiesce_before_stop(). */
	smp_store_release(&sink->is_forced, false);
	return err;
}

/* Quiesce, drain and restart @sink before returning, with or without every tracer's answer. */
int cs_quiesce_now(struct cs_sink *sink)
{
	int err;

	cs_quiesce_request(sink);
	if (!cs_quiesce_poll(sink, cs_quiesce_all_quiet))
		return cs_quiesce_force(sink);
	/* If the sink can go on behind the bytes, the other CPUs need not wait for the sorting. */
	err = cs_quiesce_stop(sink, sink->ops->resume);
	if (sink->backlog * sink->demux.nr_formatters < CS_MIN_RESUMED)
		cs_sink_sort_backlog(sink, sink->backlog, false);
	err = cs_quiesce_restart(sink, err);
	cs_sink_sort_backlog(sink, sink->backlog, false);
	return err;
}

/*
 * The tracer of @client is to be switched off. First let a restart end that it is late for. That
 * needs nothing of this CPU, so an NMI may wait too.
 */
void cs_quiesce_before_stop(struct cs_sink_client *client)
{
	struct cs_sink *sink = client->path->sink;

	/* No other sink forces a restart, and the one that clears this has done its last flush. */
	while (READ_ONCE(sink->stops_to_read)) {
		/* Pairs with cs_quiesce_force(). */
		smp_store_mb(client->is_stopping, true);
		if (likely(!READ_ONCE(sink->is_forced)))
			return;
		WRITE_ONCE(client->is_stopping, false);
		/* Likewise. */
		while (smp_load_acquire(&sink->is_forced))
			cs_yield();
	}
}

/*
 * Flag the record of @client, which was late and has now ended, if it has lost trace. A CPU that
 * is late has interrupts off, mostly as it waits for a lock of the CPU that asked. It takes the
 * interrupt before it runs any user code, so what its tracer sent meanwhile holds none.
 */
void cs_quiesce_judge_late(struct cs_sink_client *client)
{
	lockdep_assert_irqs_disabled();
	if (client->path->traces_kernel || client->fmt.dropped > MAX_LATE_BYTES)
		client->gaps |= BIT(CS_GAP_BUSY);
	else if (!client->was_full)
		client->fmt.dropped = 0;
}

/* Finish the quiesce if all are quiet, unless the lock's holder does. It may then stay to sort. */
static void cs_quiesce_offer(struct cs_sink *sink)
{
	while (!raw_spin_trylock(&sink->csdev.lock)) {
		if (!cs_sink_is_quiescing(sink))
			return;
		cs_yield();
	}
	if (sink->quiescing)
		cs_quiesce_try_finish(sink);
	raw_spin_unlock(&sink->csdev.lock);
}

/*
 * If the sink of @client is quiescing, wait until it runs again. The tracer is paused, or its
 * record has ended. With no lock held: other CPUs may need any to get here. A CPU that has asked
 * only for the sake of steps waits @briefly.
 */
void cs_quiesce_wait(struct cs_sink_client *client, bool briefly)
{
	u64 patience = briefly ? BRIEF_WAIT_US * NSEC_PER_USEC : PATIENT_WAIT_NS;
	struct cs_sink *sink = client->path->sink;
	bool timed_out;
	u64 deadline;

	lockdep_assert_irqs_disabled();
	while (cs_sink_is_quiescing(sink)) {
		/* The pause has to reach the tracer before another CPU's flush does. */
		mb();
		WRITE_ONCE(client->quiet, true);
		deadline = local_clock() + patience;
		cs_quiesce_offer(sink);

		for (timed_out = false; !timed_out && cs_sink_is_quiescing(sink); cs_yield())
			timed_out = local_clock() > deadline;
		if (timed_out) {
			raw_spin_lock(&sink->csdev.lock);
			cs_quiesce_release(sink);
			raw_spin_unlock(&sink->csdev.lock);
		}
		/* The next CPU to ask may have seen the flag set, and then interrupts nobody. */
		smp_store_mb(client->quiet, false);
	}
}
