// SPDX-License-Identifier: GPL-2.0
/*
 * Finding out whether an ETMv4 dropped trace. No register tells: there is only
 * the Overflow packet, 00 05, in the trace itself. Those bytes can also be part
 * of another packet, but an overflow makes the tracer synchronise, and an A-sync
 * (eleven 00, then 80) cannot be mistaken. So the packet counts if it is next to
 * an A-sync, or is the last thing that the tracer sent. Any number of Discard,
 * Ignore and Event packets may lie between: the fillers (Arm ARM, D4.5.4).
 *
 * This file judges one place, a byte at a time. etm4-scan.c finds the places.
 *
 * Pure logic: any context, no lock.
 */
#include "sources/etm4-walk.h"

/* A place between two of the tracer's bytes. */
struct walk {
	const struct record *record;
	unsigned long offset;		/* raw: the place; and otherwise the frame that it is in */
	unsigned int at, count;		/* the place among that frame's bytes, and their number */
	u8 bytes[CS_FRAME_SIZE];
};

/* Only padding is a frame of zeros, and the last ID before it says whether the padding goes on. */
static void etm4_walk_load(struct walk *walk)
{
	unsigned long offset = walk->offset;
	struct cs_frame frame;
	bool ours = true;

	while (offset) {
		frame = etm4_frame_at(walk->record, offset -= CS_FRAME_SIZE);
		if (frame.low || frame.high) {
			cs_unframe(frame, &ours, walk->bytes);
			break;
		}
	}
	frame = etm4_frame_at(walk->record, walk->offset);
	walk->count = cs_unframe(frame, &ours, walk->bytes) - walk->bytes;
}

/* Step over the next byte and return it, or return -1 at the record's end. */
static int etm4_walk_on(struct walk *walk)
{
	const struct record *record = walk->record;

	if (record->ring->mode == CS_MODE_RAW)
		return walk->offset == record->size ?
		       -1 : *(u8 *)cs_ring_at(record->ring, record->pos + walk->offset++);
	while (walk->at == walk->count) {
		if (walk->offset + CS_FRAME_SIZE >= record->size)
			return -1;
		walk->offset += CS_FRAME_SIZE;
		etm4_walk_load(walk);
		walk->at = 0;
	}
	return walk->bytes[walk->at++];
}

/* The same, towards the record's start. */
static int etm4_walk_back(struct walk *walk)
{
	const struct record *record = walk->record;

	if (record->ring->mode == CS_MODE_RAW && !walk->offset)
		return -1;
	if (record->ring->mode == CS_MODE_RAW)
		return *(u8 *)cs_ring_at(record->ring, record->pos + --walk->offset);
	while (!walk->at) {
		if (!walk->offset)
			return -1;
		walk->offset -= CS_FRAME_SIZE;
		etm4_walk_load(walk);
		walk->at = walk->count;
	}
	return walk->bytes[--walk->at];
}

static bool etm4_overflow_is_ahead(struct walk *walk)
{
	for (;;) {
		int byte = etm4_walk_on(walk);

		if (etm4_is_short_filler(byte))
			continue;
		if (byte != EXTENSION)
			return false;
		byte = etm4_walk_on(walk);
		if (byte != DISCARD)
			return byte == OVERFLOW;
	}
}

static bool etm4_overflow_is_behind(struct walk *walk)
{
	for (;;) {
		int byte = etm4_walk_back(walk);

		if (etm4_is_short_filler(byte))
			continue;
		if ((byte != DISCARD && byte != OVERFLOW) || etm4_walk_back(walk) != EXTENSION)
			return false;
		if (byte == OVERFLOW)
			return true;
	}
}

/* Whether the byte before @walk, which is SYNC_END, ends an A-sync with an overflow beside it. */
static bool etm4_is_overflow_sync(const struct walk *walk)
{
	struct walk back = *walk, on = *walk;

	etm4_walk_back(&back);
	for (unsigned int i = 0; i < SYNC_ZEROS; i++)
		if (etm4_walk_back(&back))
			return false;
	return etm4_overflow_is_behind(&back) || etm4_overflow_is_ahead(&on);
}

/* Whether such an A-sync ends within @count bytes of @offset, in the record of @size at @pos. */
bool etm4_scan_syncs(const struct cs_ring *ring, unsigned long pos, unsigned long size,
		     unsigned long offset, unsigned int count)
{
	struct walk walk = { .record = &(struct record){ ring, pos, size }, .offset = offset };

	if (ring->mode != CS_MODE_RAW)
		etm4_walk_load(&walk);
	while (count--)
		if (etm4_walk_on(&walk) == SYNC_END && etm4_is_overflow_sync(&walk))
			return true;
	return false;
}

/* Whether only fillers follow an Overflow packet, in the record of @size at @pos. */
bool etm4_ends_in_overflow(const struct cs_ring *ring, unsigned long pos, unsigned long size)
{
	struct walk walk = { .record = &(struct record){ ring, pos, size }, .offset = size };

	return etm4_overflow_is_behind(&walk);
}
