// SPDX-License-Identifier: GPL-2.0
/* Framing one source's bytes into a ring. formatter.h has the calling rules. */
#include <linux/kernel.h>
#include <linux/string.h>

#include "lib/formatter.h"
#include "lib/simd.h"

static const struct cs_frame null_frame = { CS_ID_BYTE(CS_ID_NULL), 0 };

static u8 *cs_fmt_next_frame(const struct cs_formatter *fmt)
{
	return cs_ring_at(fmt->ring, fmt->start + fmt->size);
}

/* How many of @size bytes can be written at next_frame(). */
static unsigned long cs_fmt_fit(const struct cs_formatter *fmt, unsigned long size)
{
	return cs_ring_span(fmt->start + fmt->size, min(size, fmt->room - fmt->size));
}

static void cs_fmt_advance(struct cs_formatter *fmt, unsigned long size)
{
	fmt->size += size;
	/* A snapshot can start anywhere, so each block says whose bytes it holds. */
	fmt->named = fmt->ring->mode != CS_MODE_OVERWRITE ||
		     (fmt->start + fmt->size) % CS_RING_BLOCK;
}

/* Whether another frame may be written. Once one does not fit, no later frame is written. */
static bool cs_fmt_has_room(struct cs_formatter *fmt)
{
	if (fmt->size == fmt->room)
		fmt->sealed = true;
	return !fmt->sealed;
}

/* Make a frame of the formatter's ID and the 14 bytes at @data. */
static inline struct cs_frame cs_fmt_encode_named(const struct cs_formatter *fmt, const u8 *data)
{
	struct cs_frame frame = cs_frame_load(data);

	frame.high = frame.high << 8 | frame.low >> 56;
	frame.low <<= 8;
	frame = cs_frame_encode(frame);
	frame.low |= CS_ID_BYTE(fmt->id);
	return frame;
}

/* Write the pending bytes, padded under the null ID, and change to @next_id. */
void cs_formatter_pad(struct cs_formatter *fmt, u8 next_id)
{
	unsigned int slot = fmt->cursor - fmt->pending;
	u8 *frame = cs_fmt_next_frame(fmt);

	cs_frame_store(fmt->cursor, (struct cs_frame){});
	if (fmt->named || !slot) {
		cs_frame_store(frame, cs_frame_encode(cs_frame_load(fmt->pending)));
	} else {
		cs_frame_store(frame, cs_fmt_encode_named(fmt, fmt->pending));
		slot++;
	}
	if (slot & 1) {
		/* Only an even slot can hold an ID: the last byte goes after it. */
		slot--;
		frame[slot + 1] = frame[slot] | (frame[CS_FRAME_DATA] >> (slot / 2) & 1);
		frame[CS_FRAME_DATA] |= 1 << (slot / 2);
	}
	frame[slot] = CS_ID_BYTE(CS_ID_NULL);
	frame[CS_LAST_SLOT] = CS_ID_BYTE(next_id);
	fmt->cursor = fmt->pending;
	cs_fmt_advance(fmt, CS_FRAME_SIZE);
}

static const u8 *cs_fmt_encode_all(u8 *to, size_t size, const u8 *data)
{
	const u8 *end = to + size;

	for (; to < end; to += CS_FRAME_SIZE, data += CS_FRAME_DATA)
		cs_frame_store(to, cs_frame_encode(cs_frame_load(data)));
	return data;
}

/* Write the pending bytes, but for those that do not fill a frame. */
void cs_formatter_flush(struct cs_formatter *fmt)
{
	const u8 *data = fmt->pending;
	unsigned long left, size;

	while ((left = fmt->cursor - data)) {
		if (!cs_fmt_has_room(fmt)) {
			fmt->dropped += left;
			left = 0;
			break;
		}
		if (left + !fmt->named < CS_FRAME_DATA)
			break;
		if (fmt->named) {
			size = cs_fmt_fit(fmt, left / CS_FRAME_DATA * CS_FRAME_SIZE);
			data = cs_fmt_encode_all(cs_fmt_next_frame(fmt), size, data);
		} else {
			size = CS_FRAME_SIZE;
			cs_frame_store(cs_fmt_next_frame(fmt), cs_fmt_encode_named(fmt, data));
			data += CS_FRAME_DATA - 1;
		}
		cs_fmt_advance(fmt, size);
	}
	cs_frame_store(fmt->pending, cs_frame_load(data));
	fmt->cursor = fmt->pending + left;
}

static __always_inline bool cs_fmt_copy_frame(u8 *to, const u8 *from, unsigned int n, u8 id)
{
	struct cs_frame frame = cs_frame_load(from + n * CS_FRAME_SIZE);

	if (!cs_frame_keeps_id(frame, id))
		return false;
	cs_frame_store(to + n * CS_FRAME_SIZE, frame);
	return true;
}

/*
 * Copy at most @size bytes of frames, until one changes @id. Returns the bytes copied. They are
 * left to the search: this CPU may be ending a slice, and they may be another's.
 */
static size_t cs_fmt_copy_run(u8 *to, const u8 *from, size_t size, u8 id)
{
	const u8 *first = from, *fours = from + round_down(size, 4 * CS_FRAME_SIZE);

	while (from < fours && cs_fmt_copy_frame(to, from, 0, id) &&
	       cs_fmt_copy_frame(to, from, 1, id) && cs_fmt_copy_frame(to, from, 2, id) &&
	       cs_fmt_copy_frame(to, from, 3, id)) {
		to += 4 * CS_FRAME_SIZE;
		from += 4 * CS_FRAME_SIZE;
	}
	for (; from < first + size && cs_fmt_copy_frame(to, from, 0, id); from += CS_FRAME_SIZE)
		to += CS_FRAME_SIZE;
	return from - first;
}

/* Add a part to the @nr_parts, and return their new number. That counts on if there is no room. */
static __always_inline unsigned long cs_fmt_add_part(struct cs_formatter *fmt,
						     unsigned long nr_parts, unsigned long from,
						     unsigned long to)
{
	if (nr_parts < CS_MAX_PARTS)
		fmt->parts[nr_parts] = (struct cs_part){ from, to };
	return nr_parts + 1;
}

/* Begin to test the frames that are appended, while they are in registers. Returns the parts. */
static __always_inline unsigned long cs_fmt_begin_seen(struct cs_formatter *fmt)
{
	if (fmt->seen.size == fmt->size)
		return fmt->seen.nr_parts;
	return cs_fmt_add_part(fmt, fmt->seen.nr_parts, fmt->seen.size, fmt->size);
}

/* Test @frame, which is @at bytes beyond the record's end. No search looks at the first frame. */
static __always_inline unsigned long cs_fmt_see(struct cs_formatter *fmt, unsigned long nr_parts,
						size_t at, struct cs_frame frame)
{
	unsigned long offset = fmt->size + at;

	if (!offset || !cs_frame_has_sync(frame))
		return nr_parts;
	return cs_fmt_add_part(fmt, nr_parts, offset, offset + CS_FRAME_SIZE);
}

/* Make those frames, of @size bytes, part of the record. */
static __always_inline void cs_fmt_end_seen(struct cs_formatter *fmt, unsigned long nr_parts,
					    size_t size)
{
	if (!size)
		return;
	cs_fmt_advance(fmt, size);
	if (likely(nr_parts <= CS_MAX_PARTS)) {
		fmt->seen.size = fmt->size;
		fmt->seen.nr_parts = nr_parts;
	}
}

/*
 * Copy to @to and test the frames from @from up to @end, until one changes @id, and return that
 * one. @first is the frame that lands at the record's end.
 */
static __always_inline const u8 *cs_fmt_see_singly(struct cs_formatter *fmt,
						   unsigned long *nr_parts, u8 *to, const u8 *first,
						   const u8 *from, const u8 *end, u8 id)
{
	for (; from < end; from += CS_FRAME_SIZE, to += CS_FRAME_SIZE) {
		struct cs_frame frame = cs_frame_load(from);

		if (!cs_frame_keeps_id(frame, id))
			break;
		cs_frame_store(to, frame);
		if (cs_frame_may_have_sync(frame))
			*nr_parts = cs_fmt_see(fmt, *nr_parts, from - first, frame);
	}
	return from;
}

/* Append at most @size bytes of @frames with vector instructions, until one changes @id. */
static size_t cs_fmt_see_run(struct cs_formatter *fmt, const u8 *frames, size_t size, u8 id)
{
	unsigned long nr_parts = cs_fmt_begin_seen(fmt);
	u8 *to = cs_fmt_next_frame(fmt);
	size_t done = 0, at;
	u64 marks;

	while (size - done >= CS_SIMD_GROUP) {
		done += cs_simd_copy_run(to + done, frames + done, size - done, CS_ID_BYTE(id),
					 &marks);
		if (!marks)
			break;
		for (; marks; marks &= marks - 1) {
			at = done - CS_SIMD_GROUP + __ffs64(marks) * CS_SIMD_MARK_SCALE;
			nr_parts = cs_fmt_see(fmt, nr_parts, at, cs_frame_load(frames + at));
		}
	}
	done = cs_fmt_see_singly(fmt, &nr_parts, to + done, frames, frames + done, frames + size,
				 id) - frames;
	cs_fmt_end_seen(fmt, nr_parts, done);
	return done;
}

static const u8 *cs_fmt_drop_run(struct cs_formatter *fmt, const u8 *frames, const u8 *end, u8 id)
{
	unsigned long dropped = 0;
	unsigned int slot;

	for (; frames < end; frames += CS_FRAME_SIZE) {
		struct cs_frame frame = cs_frame_load(frames);

		if (!cs_frame_keeps_id(frame, id))
			break;
		dropped += CS_FRAME_DATA;
		if (cs_frame_has_id(frame))
			for (slot = 0; slot <= CS_LAST_SLOT; slot += 2)
				dropped -= frames[slot] & 1;
	}
	fmt->dropped += dropped;
	return frames;
}

/*
 * Append @frames as they are, up to @end or one that changes @id, which is in
 * force. Returns the first that is left. The formatter has been flushed.
 * @simd allows vector instructions.
 */
const u8 *cs_formatter_take_run(struct cs_formatter *fmt, const u8 *frames, const u8 *end, u8 id,
				bool simd)
{
	unsigned long size, copied;

	while (frames < end && cs_fmt_has_room(fmt)) {
		if (fmt->cursor != fmt->pending || !fmt->named) {
			cs_formatter_pad(fmt, id);
			continue;
		}
		size = cs_fmt_fit(fmt, end - frames);
		if (simd) {
			copied = cs_fmt_see_run(fmt, frames, size, id);
		} else {
			copied = cs_fmt_copy_run(cs_fmt_next_frame(fmt), frames, size, id);
			if (copied)
				cs_fmt_advance(fmt, copied);
		}
		frames += copied;
		if (copied < size)
			return frames;
	}
	return cs_fmt_drop_run(fmt, frames, end, id);
}

/*
 * A short time slice leaves a few frames that have its tracer's bytes, and then only padding.
 * Append as much of the @size bytes at @frames as is such, if all fit. Their first byte is the
 * formatter's ID, and takes effect at once. Returns the bytes taken, and in *@id the next ID.
 */
size_t cs_formatter_take_slice(struct cs_formatter *fmt, const u8 *frames, size_t size, u8 *id)
{
	unsigned long nr_parts = cs_fmt_begin_seen(fmt);
	const u8 *end = frames + size, *last, *next;
	u8 *to;

	*id = fmt->id;
	if (fmt->cursor != fmt->pending || fmt->sealed || cs_fmt_fit(fmt, size) != size)
		return 0;
	to = cs_fmt_next_frame(fmt);
	last = cs_fmt_see_singly(fmt, &nr_parts, to, frames, frames, end, fmt->id);
	cs_fmt_end_seen(fmt, nr_parts, last - frames);
	if (last == end)
		return size;

	/* That frame may have the last bytes, and any further frames have nothing but padding. */
	for (next = last; next < end; next += CS_FRAME_SIZE)
		if (!cs_frame_keeps_id(cs_frame_load(next), CS_ID_NULL))
			return last - frames;
	cs_frame_store(to + (last - frames), cs_frame_load(last));
	fmt->size += CS_FRAME_SIZE;
	fmt->named = false;
	*id = CS_ID_NULL;
	return size;
}

/* The record has been searched up to @offset, so make room for more parts. No search is running. */
void cs_formatter_forget(struct cs_formatter *fmt, unsigned long offset)
{
	unsigned long done = fmt->seen.nr_parts;

	while (done && fmt->parts[done - 1].to > offset)
		done--;
	fmt->seen.nr_parts -= done;
	memmove(fmt->parts, fmt->parts + done, fmt->seen.nr_parts * sizeof(*fmt->parts));
}

/*
 * End the sealed record, unless it is empty, in the CS_MARK_SIZE low bytes of @mark; or in none
 * if that is 0. A raw record needs room for the mark. Frames get one more: if perf's decoder
 * pauses within a record's last frame it never reads the rest of that, so the last has no trace.
 */
void cs_formatter_close(struct cs_formatter *fmt, u32 mark)
{
	struct cs_frame frame = cs_frame_encode((struct cs_frame){ mark << 8, 0 });

	if (!fmt->size)
		return;
	if (fmt->ring->mode == CS_MODE_RAW) {
		for (unsigned int i = 0; mark && i < CS_MARK_SIZE; i++, fmt->size++)
			*cs_fmt_next_frame(fmt) = mark >> 8 * i;
		return;
	}
	frame.low |= CS_ID_BYTE(fmt->id) | (u64)CS_ID_BYTE(CS_ID_NULL) << 8 * (1 + CS_MARK_SIZE);
	cs_frame_store(cs_fmt_next_frame(fmt), mark ? frame : null_frame);
	fmt->size += CS_FRAME_SIZE;
}
