// SPDX-License-Identifier: GPL-2.0
/*
 * Finding out whether an ETMv4 dropped trace. No register tells: there is only
 * the Overflow packet, 00 05, in the trace itself. Those bytes can also be part
 * of another packet, but an overflow makes the tracer synchronise, and an A-sync
 * (eleven 00, then 80) cannot be mistaken. So the packet counts if it is next to
 * an A-sync, or is the last thing that the tracer sent. Any number of Discard,
 * Ignore and Event packets may lie between: the fillers (Arm ARM, D4.5.4).
 *
 * This file judges one place, a byte at a time. etm4-scan.c and etm4-raw.c find the places.
 *
 * Pure logic: any context, no lock.
 */
#include "sources/etm4-walk.h"

static bool etm4_overflow_is_ahead(struct cs_walk *walk)
{
	for (;;) {
		int byte = cs_walk_on(walk);

		if (etm4_is_short_filler(byte))
			continue;
		if (byte != EXTENSION)
			return false;
		byte = cs_walk_on(walk);
		if (byte != DISCARD)
			return byte == OVERFLOW;
	}
}

static bool etm4_overflow_is_behind(struct cs_walk *walk)
{
	for (;;) {
		int byte = cs_walk_back(walk);

		if (etm4_is_short_filler(byte))
			continue;
		if ((byte != DISCARD && byte != OVERFLOW) || cs_walk_back(walk) != EXTENSION)
			return false;
		if (byte == OVERFLOW)
			return true;
	}
}

/* Whether an A-sync ends at @walk, with an overflow beside it. */
static bool etm4_is_overflow_sync(const struct cs_walk *walk)
{
	struct cs_walk back = *walk, on = *walk;

	return cs_walk_back_over_sync(&back, SYNC_ZEROS) &&
	       (etm4_overflow_is_behind(&back) || etm4_overflow_is_ahead(&on));
}

/* Whether such an A-sync ends within @count bytes of @offset, in the record of @size at @pos. */
bool etm4_scan_syncs(const struct cs_ring *ring, unsigned long pos, unsigned long size,
		     unsigned long offset, unsigned int count)
{
	struct cs_walk walk = { .record = &(struct cs_span){ ring, pos, size }, .offset = offset };

	if (ring->mode != CS_MODE_RAW)
		cs_walk_load(&walk);
	while (count--)
		if (cs_walk_on(&walk) == CS_SYNC_END && etm4_is_overflow_sync(&walk))
			return true;
	return false;
}

/* Whether only fillers follow an Overflow packet, in the record of @size at @pos. */
bool etm4_ends_in_overflow(const struct cs_ring *ring, unsigned long pos, unsigned long size)
{
	struct cs_walk walk = { .record = &(struct cs_span){ ring, pos, size }, .offset = size };

	return etm4_overflow_is_behind(&walk);
}
