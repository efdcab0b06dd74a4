/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Laying out a ring for perf's snapshots. Pure logic: any context, and the caller serialises.
 *
 * perf saves the bytes by which the head has moved since its last snapshot, modulo the
 * ring's size, or all of them if that gives 0. It decodes only what an AUX record names
 * by a position within what it saved. The driver cannot know where the last snapshot was.
 *
 * So the head is always a multiple of the size, and every snapshot is the whole ring. The
 * positions below the head are a window on the ring. When bytes that a record has named
 * are overwritten, or may have been saved, the head moves on by one size. That strands
 * the old records, and two new ones name what the ring holds:
 *
 *	head - size                                                     head
 *	| second: the newer lap  |  margin  | first: the older lap  | unused |
 *	0                       next       older                older_end
 *
 * Further records go into the same window until they have used up the margin.
 */
#ifndef CS_LIB_SNAPSHOT_H
#define CS_LIB_SNAPSHOT_H

#include "lib/ring.h"

/* The layout of a ring; all zero at first. All but @head are offsets. */
struct cs_snapshot {
	unsigned long head;		/* what perf has been told */
	unsigned long next;		/* where the next trace goes */
	unsigned long named;		/* how far this window's records name the newer lap */
	unsigned long older;		/* the first byte of the older lap that they name */
	unsigned long older_end;
	bool stale;			/* the window has to move */
	bool older_gap, newer_gap;	/* that lap has a gap */
	bool unnamed_gap;		/* there is a gap after @named */
};

/* An AUX record: @size bytes before the position @end. */
struct cs_extent {
	unsigned long end;
	unsigned long size;
	bool gap;
};

#define CS_MAX_EXTENTS	2

void cs_snapshot_add(struct cs_snapshot *snapshot, const struct cs_ring *ring, unsigned long size,
		     bool gap);
unsigned int cs_snapshot_name(struct cs_snapshot *snapshot, const struct cs_ring *ring,
			      unsigned long perf_head, struct cs_extent *extents);

#endif
