// SPDX-License-Identifier: GPL-2.0
/* A trial: one tracer runs, with each link and sink set as the search has asked. */
#include "scan/hardware.h"
#include "watchdog.h"

/* Each round makes more trace than a FIFO on the way holds back. */
#define QUIET_ROUNDS	4

/* Steps of this size reach each ID that a source may have, and no two in a row are close. */
#define NR_IDS		0x6f
#define ID_STEP		38

/* Have all trace that is under way discarded, whatever leads to whatever. */
void drain_all(void)
{
	for_each_block(block)
		if (block->is_taken && block->kind == KIND_REPLICATOR)
			set_link(block, 0);
	for_each_block(block) {
		if (block->is_taken && block->kind == KIND_FUNNEL)
			set_link(block, block->ports);
		else if (block->is_taken && can_watch(block))
			set_sink(block, DISCARDS);
	}
	for_each_block(block)
		if (block->is_taken && can_watch(block))
			wait_for_sink(block);
}

/* A sink that watches may hold up the trace for the others, so it discards once it has seen any. */
static bool look(unsigned int id, size_t *waiting)
{
	size_t before = *waiting;

	for_each_block(sink) {
		if (!sink->is_taken || !can_watch(sink) || sink->applied != WATCHES ||
		    !sink_has_seen(sink, id))
			continue;
		sink->has_seen = true;
		set_sink(sink, DISCARDS);
		--*waiting;
	}
	return *waiting < before;
}

/* Each run has a new ID, so that bytes which were stuck somewhere cannot count. */
static void run_once(struct block *tracer, size_t waiting)
{
	static unsigned int serial;
	unsigned int id = 1 + ++serial * ID_STEP % NR_IDS;

	for_each_block(block)
		if (block->is_taken && is_link(block))
			set_link(block, block->setting);
	start_tracer(tracer, id);
	for (int quiet = 0; waiting && quiet < QUIET_ROUNDS;) {
		run_workload();
		quiet = look(id, &waiting) ? 0 : quiet + 1;
	}
	stop_tracer(tracer);
	drain_all();
	wait_for_tracer(tracer);
}

/* Start the sinks that are to forward, and those that are to watch and marked. Count the latter. */
static size_t start_sinks(void)
{
	size_t count = 0;

	for_each_block(sink) {
		if (sink->is_taken && can_watch(sink) &&
		    (sink->has_seen || sink->setting == FORWARDS))
			set_sink(sink, sink->setting);
		count += sink->is_taken && sink->has_seen;
		sink->has_seen = false;
	}
	return count;
}

/*
 * Trace on the CPU of @tracer, on which this process runs, and set each block's has_seen. An
 * unknown source may use any one ID, so a sink has to see the trace of two runs.
 */
void run_trial(struct block *tracer)
{
	check_interrupt();
	watchdog_step("tracing");
	for_each_block(sink)
		sink->has_seen = sink->is_taken && can_watch(sink) && sink->setting == WATCHES;
	for (int run = 0; run < 2; run++) {
		size_t watching = start_sinks();

		if (watching && tracer->is_taken)
			run_once(tracer, watching);
		else
			drain_all();
	}
}
