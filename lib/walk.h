/* SPDX-License-Identifier: GPL-2.0 */
/* Stepping through the tracer's bytes in a record. Pure logic: any context, no lock. */
#ifndef CS_LIB_WALK_H
#define CS_LIB_WALK_H

#include "lib/frames.h"
#include "lib/ring.h"

/* Every protocol's A-sync is a row of zeros, and then this. */
#define CS_SYNC_END	0x80

/* Functions that are not inlined take these fields singly, so that they stay in registers. */
struct cs_span {
	const struct cs_ring *ring;
	unsigned long pos;
	unsigned long size;
};

/* A place between two of the tracer's bytes. With only an @offset, it is before that frame. */
struct cs_walk {
	const struct cs_span *record;
	unsigned long offset;		/* raw: the place; and otherwise the frame that it is in */
	unsigned int at, count;		/* the place among that frame's bytes, and their number */
	u8 bytes[CS_FRAME_SIZE];
};

static inline struct cs_frame cs_span_frame(const struct cs_span *record, unsigned long offset)
{
	return cs_frame_load(cs_ring_at(record->ring, record->pos + offset));
}

/*
 * Read the frame of @walk, as a walk on has to at first. Only padding is a frame of zeros, and the
 * last ID before it says whether the padding goes on.
 */
static inline void cs_walk_load(struct cs_walk *walk)
{
	unsigned long offset = walk->offset;
	struct cs_frame frame;
	bool ours = true;

	while (offset) {
		frame = cs_span_frame(walk->record, offset -= CS_FRAME_SIZE);
		if (frame.low || frame.high) {
			cs_unframe(frame, &ours, walk->bytes);
			break;
		}
	}
	frame = cs_span_frame(walk->record, walk->offset);
	walk->count = cs_unframe(frame, &ours, walk->bytes) - walk->bytes;
}

/* Step over the next byte and return it, or return -1 at the record's end. */
static inline int cs_walk_on(struct cs_walk *walk)
{
	const struct cs_span *record = walk->record;

	if (record->ring->mode == CS_MODE_RAW)
		return walk->offset == record->size ?
		       -1 : *(u8 *)cs_ring_at(record->ring, record->pos + walk->offset++);
	while (walk->at == walk->count) {
		if (walk->offset + CS_FRAME_SIZE >= record->size)
			return -1;
		walk->offset += CS_FRAME_SIZE;
		cs_walk_load(walk);
		walk->at = 0;
	}
	return walk->bytes[walk->at++];
}

/* The same, towards the record's start. */
static inline int cs_walk_back(struct cs_walk *walk)
{
	const struct cs_span *record = walk->record;

	if (record->ring->mode == CS_MODE_RAW && !walk->offset)
		return -1;
	if (record->ring->mode == CS_MODE_RAW)
		return *(u8 *)cs_ring_at(record->ring, record->pos + --walk->offset);
	while (!walk->at) {
		if (!walk->offset)
			return -1;
		walk->offset -= CS_FRAME_SIZE;
		cs_walk_load(walk);
		walk->at = walk->count;
	}
	return walk->bytes[--walk->at];
}

/* Whether an A-sync of @zeros ends at @walk. If so, @walk goes back to its start. */
static inline bool cs_walk_back_over_sync(struct cs_walk *walk, unsigned int zeros)
{
	if (cs_walk_back(walk) != CS_SYNC_END)
		return false;
	while (zeros--)
		if (cs_walk_back(walk))
			return false;
	return true;
}

#endif
