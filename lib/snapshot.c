// SPDX-License-Identifier: GPL-2.0
/* Laying out a ring for perf's snapshots. snapshot.h has the scheme and the calling rules. */
#include <linux/kernel.h>

#include "lib/snapshot.h"

/* The most of the older lap that is given up so that a record need not be cut in two. */
#define MAX_UNUSED(ring)	((ring)->size / 16)

/* The most that is moved for the same reason, which is done with interrupts off. */
#define MAX_MOVED		(64 * CS_RING_BLOCK)

/*
 * The record of @size bytes at the offset @snapshot->next has run over the end of the ring.
 * A decoder starts afresh at each lap, and loses all up to the next synchronisation. So
 * a small record is moved, to begin the new lap whole. A larger one leaves a gap.
 */
static void cs_snapshot_wrap(struct cs_snapshot *snapshot, const struct cs_ring *ring,
			     unsigned long size)
{
	unsigned long before_end = ring->size - snapshot->next;

	snapshot->older_gap = snapshot->newer_gap;
	snapshot->newer_gap = false;
	snapshot->stale = true;
	if (!before_end && size <= ring->size) {
		snapshot->older_end = ring->size;
		snapshot->next = size;
	} else if (before_end <= MAX_UNUSED(ring) && size <= min(MAX_MOVED, ring->size / 2)) {
		cs_ring_move_up(ring, ring->size, snapshot->next, size);
		snapshot->older_end = snapshot->next;
		snapshot->next = size;
	} else {
		snapshot->older_end = ring->size;
		snapshot->older_gap = true;
		snapshot->next = (snapshot->next + size - 1) % ring->size + 1;
	}
}

/* Note that a record of @size bytes has been written at @snapshot->next, and has a @gap or not. */
void cs_snapshot_add(struct cs_snapshot *snapshot, const struct cs_ring *ring, unsigned long size,
		     bool gap)
{
	if (size > ring->size - snapshot->next)
		cs_snapshot_wrap(snapshot, ring, size);
	else
		snapshot->next += size;
	if (snapshot->older < snapshot->older_end && snapshot->next > snapshot->older)
		snapshot->stale = true;
	snapshot->newer_gap |= gap;
	snapshot->unnamed_gap |= gap;
}

/* A 32-bit kernel gives perf the head as a signed number, and records' positions unsigned. */
static unsigned long cs_snapshot_next_head(unsigned long head, unsigned long size)
{
	return head > LONG_MAX - size ? size : head + size;
}

/*
 * Fill @extents with the records that perf needs for all that has been added, oldest first,
 * and return their number. Afterwards perf has to be given @snapshot->head for its @perf_head.
 */
unsigned int cs_snapshot_name(struct cs_snapshot *snapshot, const struct cs_ring *ring,
			      unsigned long perf_head, struct cs_extent *extents)
{
	unsigned long margin = round_down(ring->size / 64, CS_RING_BLOCK), base;
	struct cs_extent *extent = extents;
	bool gap = snapshot->unnamed_gap;

	/* The perf core keeps the head of an area that has been unmapped, for the next. */
	if (!snapshot->head) {
		snapshot->head = round_up(perf_head, ring->size);
		snapshot->stale = true;
	}
	if (snapshot->stale) {
		snapshot->head = cs_snapshot_next_head(snapshot->head, ring->size);
		/* Each block says whose its bytes are. */
		snapshot->older = round_up(snapshot->next, CS_RING_BLOCK) + margin;
		snapshot->named = 0;
		snapshot->stale = false;
		gap = snapshot->newer_gap;
		if (snapshot->older < snapshot->older_end)
			*extent++ = (struct cs_extent){
				.end = snapshot->head - ring->size + snapshot->older_end,
				.size = snapshot->older_end - snapshot->older,
				.gap = snapshot->older_gap,
			};
	}

	base = snapshot->head - ring->size;
	if (snapshot->next > snapshot->named || gap)
		*extent++ = (struct cs_extent){
			.end = base + snapshot->next,
			.size = snapshot->next - snapshot->named,
			.gap = gap,
		};
	snapshot->named = snapshot->next;
	snapshot->unnamed_gap = false;
	return extent - extents;
}
