// SPDX-License-Identifier: GPL-2.0
/*
 * Searching frames for the places where an ETMv4 may have overflowed: A-syncs, and a record's end.
 *
 * Of the frames that the formatter has seen, only its parts are read. Of other frames,
 * little but the bytes 3 and 11 is read: see cs_frame_has_sync().
 *
 * Pure logic: any context, no lock.
 */
#include <linux/bitops.h>
#include <linux/kernel.h>

#include "lib/simd.h"
#include "sources/etm4-scan.h"
#include "sources/etm4-walk.h"

#define EVEN_MASK	(0xff * CS_EVEN_BYTES)
#define EACH_BYTE	0x0101010101010101ULL

/* Whether each odd byte of @frame is one that fillers, padding or an A-sync can have. */
static inline bool etm4_may_be_fillers(struct cs_frame frame)
{
	u64 unlike = (frame.low ^ frame.low >> 1) | ((frame.high ^ frame.high >> 1) << 8 >> 8);

	return !(unlike & CS_ODD_MASK & 0x30 * EACH_BYTE);
}

/* etm4_word_is_suspect() for any A-sync over an odd byte of @frame, which is between two frames. */
static __always_inline bool etm4_frame_is_suspect(const u8 *frame)
{
	u8 bytes[3 * CS_FRAME_SIZE], *middle, *end;

	/* With more IDs, or with padding, the A-sync may reach further. */
	middle = cs_unframe_run(cs_frame_load(frame - CS_FRAME_SIZE), bytes);
	if (!middle)
		return true;
	end = cs_unframe_run(cs_frame_load(frame), middle);
	if (!end || !cs_unframe_run(cs_frame_load(frame + CS_FRAME_SIZE), end))
		return true;
	/* Its end is 1 to 24 bytes after @middle, and each of these words tells of eight. */
	return etm4_word_is_suspect(middle - 3) || etm4_word_is_suspect(middle + 5) ||
	       etm4_word_is_suspect(middle + 13);
}

/* Whether an A-sync that covers an odd byte of @frame, at @offset, has an overflow beside it. */
static __always_inline bool etm4_judge_frame(const struct cs_span *record, const u8 *frame,
					     unsigned long offset)
{
	unsigned long next_in_block = (record->pos + offset + CS_FRAME_SIZE) % CS_RING_BLOCK;

	/* The first frame has the A-sync of the start, when the tracer was empty. */
	if (!offset)
		return false;
	if (offset + 2 * CS_FRAME_SIZE <= record->size && next_in_block > CS_FRAME_SIZE &&
	    !etm4_frame_is_suspect(frame))
		return false;
	return etm4_scan_syncs(record->ring, record->pos, record->size, offset,
			       CS_FRAME_DATA + SYNC_ZEROS);
}

static noinline bool etm4_follow_up(const struct cs_ring *ring, unsigned long pos,
				    unsigned long size, unsigned long offset)
{
	return etm4_judge_frame(&(struct cs_span){ ring, pos, size },
				cs_ring_at(ring, pos + offset), offset);
}

static __always_inline bool etm4_may_have_zeros(const u8 *frames, unsigned int n)
{
	const u8 *frame = frames + n * CS_FRAME_SIZE;

	return unlikely(!frame[3]) || unlikely(!frame[11]);
}

static __always_inline bool etm4_four_may_have_zeros(const u8 *frames, unsigned int n)
{
	return etm4_may_have_zeros(frames, n) || etm4_may_have_zeros(frames, n + 1) ||
	       etm4_may_have_zeros(frames, n + 2) || etm4_may_have_zeros(frames, n + 3);
}

/* Return the first frame from @frame on that cs_frame_has_sync() accepts, or else @end. */
static __always_inline const u8 *etm4_find_frame(const u8 *frame, const u8 *end)
{
	const long stride = 8 * CS_FRAME_SIZE;
	const u8 *near;

	while (frame < end) {
		while (end - frame > stride && !etm4_four_may_have_zeros(frame, 0) &&
		       !etm4_four_may_have_zeros(frame, 4))
			frame += stride;
		for (near = min(frame + stride, end); frame < near; frame += CS_FRAME_SIZE)
			if (etm4_may_have_zeros(frame, 0) &&
			    cs_frame_has_sync(cs_frame_load(frame)))
				return frame;
	}
	return end;
}

/* Return the offset at which the padding at the end of the record begins. */
static unsigned long etm4_find_end(const struct cs_span *record)
{
	const u64 nulls = CS_ID_BYTE(CS_ID_NULL) * CS_EVEN_BYTES;
	unsigned long offset = record->size;

	while (offset) {
		struct cs_frame frame = cs_span_frame(record, offset -= CS_FRAME_SIZE);
		/* Adding 0xff to an even byte carries unless it is zero. */
		u64 low = ~(((frame.low ^ nulls) & EVEN_MASK) + EVEN_MASK) >> 8 & CS_EVEN_BYTES;
		u64 high = ~(((frame.high ^ nulls) & EVEN_MASK) + EVEN_MASK) >> 8 & CS_EVEN_BYTES;
		unsigned int slot = CS_FRAME_SIZE;

		if (low || high)
			slot = low ? __ffs64(low) / 8 : 8 + __ffs64(high) / 8;
		if (slot < CS_FRAME_SIZE && cs_frame_is_late(frame, slot))
			return offset + slot + 2;
		if (slot && (frame.low || frame.high))
			return offset + slot;
	}
	return 0;
}

/* Whether the data in @frame, which ends before byte @end, may end in OVERFLOW or a filler. */
static bool etm4_may_end_in_overflow(const u8 *frame, unsigned int end)
{
	/* An even byte has lost its lowest bit. */
	u8 last = (end == CS_FRAME_SIZE && !(frame[CS_LAST_SLOT] & 1) ?
		   frame[CS_LAST_SLOT] : frame[min_t(unsigned int, end, CS_LAST_SLOT) - 1]) | 1;

	return etm4_may_end_overflow(last);
}

/* Probe the frames from @offset up to @to. */
static __always_inline bool etm4_probe_frames(const struct cs_span *record, unsigned long offset,
					      unsigned long to)
{
	const u8 *frames, *end, *found;

	for (offset = offset ?: CS_FRAME_SIZE; offset < to; offset += found - frames) {
		frames = cs_ring_at(record->ring, record->pos + offset);
		end = frames + cs_ring_span(record->pos + offset, to - offset);
		found = etm4_find_frame(frames, end);
		if (found == end)
			continue;
		if (etm4_follow_up(record->ring, record->pos, record->size,
				   offset + (found - frames)))
			return true;
		found += CS_FRAME_SIZE;
	}
	return false;
}

/* Judge the last frame of @record, at @offset. Its padding, which is zeros too, begins at @end. */
static bool etm4_judge_last(const struct cs_span *record, unsigned long offset, unsigned int end)
{
	const u8 *frame = cs_ring_at(record->ring, record->pos + offset);
	struct cs_frame data = cs_frame_load(frame);

	if (end < 8)
		data = (struct cs_frame){ data.low | U64_MAX << 8 * end, U64_MAX };
	else if (end < CS_FRAME_SIZE)
		data.high |= U64_MAX << 8 * (end - 8);
	if (cs_frame_has_sync(data) &&
	    etm4_follow_up(record->ring, record->pos, record->size, offset))
		return true;
	return etm4_may_end_in_overflow(frame, end) &&
	       etm4_ends_in_overflow(record->ring, record->pos, record->size);
}

/*
 * More is to come, so an A-sync can be judged only if something follows that is no filler. Return
 * the offset of the last frame that has such a byte; or @from, if there is none after that.
 */
static unsigned long etm4_find_judged(const struct cs_span *record, unsigned long from)
{
	unsigned long offset = record->size;

	while (offset > from) {
		offset -= CS_FRAME_SIZE;
		if (!etm4_may_be_fillers(cs_span_frame(record, offset)))
			break;
	}
	return offset;
}

static noinline bool etm4_probe_part(const struct cs_span *record, unsigned long from,
				     unsigned long to)
{
	return etm4_probe_frames(record, from, to);
}

/*
 * Search the @size bytes at @offset, which are whole groups in one block. However it is framed,
 * most of an A-sync's odd bytes include both of one word.
 */
static __always_inline bool etm4_search_block(const struct cs_span *record, unsigned long offset,
					      unsigned long size)
{
	const u8 *first = cs_ring_at(record->ring, record->pos + offset), *end = first + size;
	const u8 *group, *marked;
	u64 marks = 0;

	for (group = first; group < end; group += CS_SIMD_GROUP) {
		group += cs_simd_find_pairs(group, end - group, &marks);
		for (; marks; marks &= marks - 1) {
			marked = group + __ffs64(marks) * CS_SIMD_MARK_SCALE;
			if (cs_frame_has_sync(cs_frame_load(marked)) &&
			    etm4_judge_frame(record, marked, offset + (marked - first)))
				return true;
		}
	}
	return false;
}

/* Search the frames from @from up to @to. */
static noinline bool etm4_search_part(const struct cs_span *record, unsigned long from,
				      unsigned long to, bool simd)
{
	unsigned long size = -(record->pos + from) % CS_SIMD_GROUP;

	if (simd && to - from >= size + CS_SIMD_GROUP) {
		if (size && etm4_probe_part(record, from, from + size))
			return true;
		for (from += size; (size = round_down(to - from, CS_SIMD_GROUP)); from += size) {
			size = cs_ring_span(record->pos + from, size);
			if (etm4_search_block(record, from, size))
				return true;
		}
	}
	return from < to && etm4_probe_part(record, from, to);
}

/* Search what copying has left of the bytes that it has seen, up to @to. */
static noinline bool etm4_search_seen(const struct cs_search *search, unsigned long size,
				      unsigned long to, bool simd)
{
	const struct cs_span *record = &(struct cs_span){ search->ring, search->pos, size };
	const struct cs_part *part = search->seen.parts, *last = part + search->seen.nr_parts;
	const u8 *frame;

	for (; part < last && part->from < to; part++) {
		if (part->to <= search->from)
			continue;
		if (part->to - part->from > CS_FRAME_SIZE) {
			if (etm4_search_part(record, max(part->from, search->from),
					     min(part->to, to), simd))
				return true;
			continue;
		}
		frame = cs_ring_at(record->ring, record->pos + part->from);
		if (cs_frame_has_sync(cs_frame_load(frame)) &&
		    etm4_judge_frame(record, frame, part->from))
			return true;
	}
	return false;
}

static long etm4_frames_search(const struct cs_search *search, unsigned long limit, bool simd)
{
	const struct cs_span *record = &(struct cs_span){ search->ring, search->pos, search->size };
	unsigned long to = min(etm4_find_judged(record, search->from), search->from + limit);
	unsigned long unseen = max(search->from, search->seen.size);

	if (etm4_search_seen(search, record->size, to, simd) ||
	    (unseen < to && etm4_search_part(record, unseen, to, simd)))
		return -1;
	return to;
}

static bool etm4_frames_overflowed(const struct cs_search *search)
{
	struct cs_span record = { search->ring, search->pos, search->size };
	unsigned long end = etm4_find_end(&record);
	unsigned long last = round_down(end - 1, CS_FRAME_SIZE);

	if (!end)
		return false;
	record.size = last + CS_FRAME_SIZE;
	if (search->seen.nr_parts && etm4_search_seen(search, record.size, last, false))
		return true;
	return etm4_probe_frames(&record, max(search->from, search->seen.size), last) ||
	       etm4_judge_last(&record, last, end - last);
}

/* cs_source_ops::search */
long etm4_search(const struct cs_search *search, unsigned long limit, bool simd)
{
	if (search->ring->mode == CS_MODE_RAW)
		return etm4_raw_search(search, limit, simd);
	return etm4_frames_search(search, limit, simd);
}

/* cs_source_ops::overflowed */
bool etm4_overflowed(const struct cs_search *search, struct cs_source *source __always_unused)
{
	if (search->ring->mode == CS_MODE_RAW)
		return etm4_raw_overflowed(search);
	return etm4_frames_overflowed(search);
}
