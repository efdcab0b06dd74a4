/* SPDX-License-Identifier: GPL-2.0 */
/* Framing one source's bytes into a ring. Pure logic: any context, and the caller serialises. */
#ifndef CS_LIB_FORMATTER_H
#define CS_LIB_FORMATTER_H

#include "lib/frames.h"
#include "lib/ring.h"

/* The most that sealing and closing a record add: a part-filled frame and a null one. */
#define CS_TRAILER_SIZE	(2UL * CS_FRAME_SIZE)

/* See cs_formatter_close(). The size is odd, so that an ID can follow it in a frame. */
#define CS_MARK_SIZE	3

/* The most that may be put at a formatter's cursor between flushes. */
#define CS_FORMATTER_BATCH	2048

/* Enough for a quantum of trace. Beyond these, the search reads every frame. */
#define CS_MAX_PARTS	32

/* One source's open record in a ring. */
struct cs_formatter {
	u8 *cursor;			/* the end of the data in @pending */
	const struct cs_ring *ring;
	unsigned long start;		/* the position of the record's first byte */
	unsigned long size;		/* bytes written so far */
	unsigned long room;		/* the most that @size may reach before the trailer */
	unsigned long dropped;		/* bytes thrown away since @sealed */
	bool sealed;			/* the trace has a hole or has ended: keep no more */
	bool named;			/* a decoder will take the next frame for that of @id */
	u8 id;
	struct cs_seen seen;		/* what copying has shown; a search may be reading it */
	/* Data that is not framed yet. What follows @cursor is never used: it may be another's. */
	u8 pending[CS_FRAME_SIZE + CS_FORMATTER_BATCH + CS_FRAME_SIZE];
	struct cs_part parts[CS_MAX_PARTS];
};

/* Whether @frame leaves @id in force. A sink repeats the ID from time to time. */
static inline bool cs_frame_keeps_id(struct cs_frame frame, u8 id)
{
	u64 ids = CS_ID_BYTE(id) * CS_EVEN_BYTES;

	return likely(!cs_frame_has_id(frame)) ||
	       !(((frame.low ^ ids) & (frame.low & CS_EVEN_BYTES) * 0xff) |
		 ((frame.high ^ ids) & (frame.high & CS_EVEN_BYTES) * 0xff));
}

/* Start a record for @id at @start, on a frame boundary, in at most @room bytes of @ring. */
static inline void cs_formatter_open(struct cs_formatter *fmt, const struct cs_ring *ring, u8 id,
				     unsigned long start, unsigned long room)
{
	fmt->cursor = fmt->pending;
	fmt->ring = ring;
	fmt->start = start;
	fmt->size = 0;
	fmt->room = round_down(room - min(room, CS_TRAILER_SIZE), CS_FRAME_SIZE);
	fmt->dropped = 0;
	fmt->sealed = false;
	fmt->named = false;
	fmt->id = id;
	fmt->seen = (struct cs_seen){ .parts = fmt->parts };
}

/* Whether cs_formatter_flush() has anything to do. */
static inline bool cs_formatter_is_due(const struct cs_formatter *fmt)
{
	return fmt->cursor - fmt->pending >= CS_FRAME_DATA - 1 || fmt->sealed ||
	       fmt->size == fmt->room;
}

void cs_formatter_pad(struct cs_formatter *fmt, u8 next_id);
void cs_formatter_flush(struct cs_formatter *fmt);
const u8 *cs_formatter_take_run(struct cs_formatter *fmt, const u8 *frames, const u8 *end, u8 id,
				bool simd);
size_t cs_formatter_take_slice(struct cs_formatter *fmt, const u8 *frames, size_t size, u8 *id);
void cs_formatter_forget(struct cs_formatter *fmt, unsigned long offset);
void cs_formatter_close(struct cs_formatter *fmt, u32 mark);

/* The trace has a hole here, or ends: keep all that has come so far, and nothing more. */
static inline void cs_formatter_seal(struct cs_formatter *fmt)
{
	fmt->sealed = true;
	if (unlikely(fmt->cursor != fmt->pending))
		cs_formatter_pad(fmt, CS_ID_NULL);
}

#endif
