// SPDX-License-Identifier: GPL-2.0
/*
 * Searching a record for the places where an ETMv4 may have overflowed: its A-syncs, and its end.
 *
 * However it is framed, an A-sync covers five odd bytes in a row, and those are
 * never IDs. So one odd byte in five is probed, and little else is read.
 *
 * Pure logic: any context, no lock.
 */
#include <linux/bitops.h>
#include <linux/kernel.h>

#include "lib/simd.h"
#include "sources/etm4-config.h"
#include "sources/etm4-walk.h"

#define EVEN_MASK	(0xff * CS_EVEN_BYTES)
#define EACH_BYTE	0x0101010101010101ULL
#define ODD_MASK	(EVEN_MASK << 8)

/* An A-sync and a byte on either side lie within this of each of its zeros. */
#define REACH		((unsigned long)CS_FRAME_SIZE)

/* Whether each odd byte of @frame is one that fillers, padding or an A-sync can have. */
static inline bool etm4_may_be_fillers(struct cs_frame frame)
{
	u64 unlike = (frame.low ^ frame.low >> 1) | ((frame.high ^ frame.high >> 1) << 8 >> 8);

	return !(unlike & ODD_MASK & 0x30 * EACH_BYTE);
}

/*
 * Nearly every A-sync is a periodic one, which the bytes on either side give away. Whether that
 * fails for the four @zeros, which have 8 of the tracer's bytes before them and 9 after.
 */
static __always_inline bool etm4_zeros_are_suspect(const u8 *zeros)
{
	const u8 *end = zeros + sizeof(u32);
	u64 next = get_unaligned_le64(end);

	end += next ? __ffs64(next) / 8 : 0;
	return *end == CS_SYNC_END &&
	       (!end[-SYNC_ZEROS - 1] || etm4_may_end_overflow(end[-SYNC_ZEROS - 1]) ||
		etm4_may_begin_overflow(end[1]));
}

/* The same for any A-sync that covers an odd byte of the frame at @offset. */
static __always_inline bool etm4_frame_is_suspect(const struct cs_span *record,
						  unsigned long offset)
{
	u8 bytes[3 * CS_FRAME_SIZE], *middle, *end;
	bool ours = true;

	if (!offset || offset + 2 * CS_FRAME_SIZE > record->size)
		return true;
	middle = cs_unframe(cs_span_frame(record, offset - CS_FRAME_SIZE), &ours, bytes);
	end = cs_unframe(cs_span_frame(record, offset), &ours, middle);
	end = cs_unframe(cs_span_frame(record, offset + CS_FRAME_SIZE), &ours, end);
	/* With more than a few IDs, or with padding, the A-sync may reach further. */
	if (end - bytes < 3 * CS_FRAME_DATA - 2)
		return true;
	/* Its end is 1 to 24 bytes after @middle, and each of these words tells of eight. */
	for (const u8 *word = middle - 3; word < middle + CS_FRAME_DATA; word += sizeof(u64))
		if (!(u32)get_unaligned_le64(word) && etm4_zeros_are_suspect(word))
			return true;
	return false;
}

/* Whether an A-sync that covers an odd byte of the frame at @offset has an overflow beside it. */
static noinline bool etm4_judge_frame(const struct cs_ring *ring, unsigned long pos,
				      unsigned long size, unsigned long offset)
{
	return etm4_frame_is_suspect(&(struct cs_span){ ring, pos, size }, offset) &&
	       etm4_scan_syncs(ring, pos, size, offset, CS_FRAME_DATA + SYNC_ZEROS);
}

/* Whether the odd bytes one and two @steps from that at @offset are zero. */
static bool etm4_has_zeros(const struct cs_span *record, unsigned long offset, long step)
{
	for (unsigned int i = 0; i < 2; i++) {
		offset += step;
		if (offset % CS_FRAME_SIZE == CS_FRAME_DATA)
			offset += step;
		if (offset >= record->size || *(u8 *)cs_ring_at(record->ring, record->pos + offset))
			return false;
	}
	return true;
}

/* The odd byte at @offset is zero. */
static noinline bool etm4_follow_up(const struct cs_ring *ring, unsigned long pos,
				    unsigned long size, unsigned long offset)
{
	const struct cs_span *record = &(struct cs_span){ ring, pos, size };

	return (etm4_has_zeros(record, offset, 2) || etm4_has_zeros(record, offset, -2)) &&
	       etm4_judge_frame(ring, pos, size, round_down(offset, CS_FRAME_SIZE));
}

static __always_inline bool etm4_probe_byte(const struct cs_span *record, const u8 *bytes,
					    unsigned long offset, unsigned int n)
{
	/* If the byte is one of an A-sync's five, so is an odd byte beside it. */
	return unlikely(!bytes[n]) &&
	       (n % CS_FRAME_SIZE == 1 || !bytes[n - 2] || !bytes[n + 2]) &&
	       etm4_follow_up(record->ring, record->pos, record->size, offset + n);
}

static __always_inline bool etm4_probe_pair(const struct cs_span *record, const u8 *bytes,
					    unsigned long offset, unsigned int pair)
{
	unsigned int first = pair * 2 * CS_FRAME_SIZE;

	return etm4_probe_byte(record, bytes, offset, first + 1) ||
	       etm4_probe_byte(record, bytes, offset, first + 11) ||
	       etm4_probe_byte(record, bytes, offset, first + CS_FRAME_SIZE + 7);
}

/* Probe the @size bytes at @offset, which lie in one block. */
static bool etm4_probe_span(const struct cs_span *record, unsigned long offset, unsigned long size)
{
	const u8 *bytes = cs_ring_at(record->ring, record->pos + offset), *end = bytes + size;
	const long stride = 8 * CS_FRAME_SIZE;

	for (; end - bytes >= stride; bytes += stride, offset += stride)
		if (etm4_probe_pair(record, bytes, offset, 0) ||
		    etm4_probe_pair(record, bytes, offset, 1) ||
		    etm4_probe_pair(record, bytes, offset, 2) ||
		    etm4_probe_pair(record, bytes, offset, 3))
			return true;
	for (; bytes < end; bytes += CS_FRAME_SIZE, offset += CS_FRAME_SIZE)
		if (etm4_probe_byte(record, bytes, offset, 3) ||
		    etm4_probe_byte(record, bytes, offset, 11))
			return true;
	return false;
}

/* Return the offset at which the padding at the end of the record begins. */
static unsigned long etm4_find_end(const struct cs_span *record)
{
	const u64 nulls = CS_ID_BYTE(CS_ID_NULL) * CS_EVEN_BYTES;
	/* Closing a record adds a frame of padding. */
	unsigned long offset = record->size - min_t(unsigned long, record->size, CS_FRAME_SIZE);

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

/* The four bytes at @offset of a raw record are zero. */
static noinline bool etm4_follow_up_raw(const struct cs_ring *ring, unsigned long pos,
					unsigned long size, unsigned long offset)
{
	unsigned long in_block = (pos + offset) % CS_RING_BLOCK;
	const u8 *zeros = cs_ring_at(ring, pos + offset);

	if (offset + REACH <= size && in_block + REACH <= CS_RING_BLOCK) {
		/* Each record begins with an A-sync, which has only the one side. */
		if (!offset && !etm4_may_begin_overflow(zeros[SYNC_ZEROS + 1]))
			return false;
		if (min(offset, in_block) >= REACH && !etm4_zeros_are_suspect(zeros))
			return false;
	}
	return etm4_scan_syncs(ring, pos, size, offset + sizeof(u32), sizeof(u64));
}

/* Whether either of the @n-th pair of doublewords at @bytes begins with a word of zeros. */
static __always_inline bool etm4_pair_has_zeros(const u8 *bytes, unsigned int n)
{
	struct cs_frame pair = cs_frame_load(bytes + n * CS_FRAME_SIZE);

	/* Whole doublewords can be loaded in pairs. */
	OPTIMIZER_HIDE_VAR(pair.low);
	OPTIMIZER_HIDE_VAR(pair.high);
	return unlikely(!(u32)pair.low) || unlikely(!(u32)pair.high);
}

static __always_inline bool etm4_four_pairs_have_zeros(const u8 *bytes, unsigned int n)
{
	return etm4_pair_has_zeros(bytes, n) || etm4_pair_has_zeros(bytes, n + 1) ||
	       etm4_pair_has_zeros(bytes, n + 2) || etm4_pair_has_zeros(bytes, n + 3);
}

/* Return the first doubleword from @bytes on that begins with a word of zeros, or else @end. */
static const u8 *etm4_find_zeros(const u8 *bytes, const u8 *end)
{
	const u8 *strides_end = bytes + round_down(end - bytes, 8 * CS_FRAME_SIZE);

	while (bytes != strides_end && !etm4_four_pairs_have_zeros(bytes, 0) &&
	       !etm4_four_pairs_have_zeros(bytes, 4))
		bytes += 8 * CS_FRAME_SIZE;
	while (bytes != end && (u32)get_unaligned_le64(bytes))
		bytes += sizeof(u64);
	return bytes;
}

/*
 * Probe from @offset up to @to. Raw, an A-sync's zeros cover the first word of an aligned
 * doubleword. The last doubleword can reach past the record, but not past the record's block.
 */
static noinline bool etm4_probe_raw(const struct cs_span *record, unsigned long offset,
				    unsigned long to)
{
	const u8 *bytes, *found;
	unsigned long span;

	offset += -(record->pos + offset) % sizeof(u64);
	while (offset < to) {
		bytes = cs_ring_at(record->ring, record->pos + offset);
		span = cs_ring_span(record->pos + offset, round_up(to - offset, sizeof(u64)));
		found = etm4_find_zeros(bytes, bytes + span);
		offset += found - bytes;
		if (found == bytes + span)
			continue;
		if (etm4_follow_up_raw(record->ring, record->pos, record->size, offset))
			return true;
		offset += sizeof(u64);
	}
	return false;
}

/* Probe from @offset up to @to. An A-sync can begin a frame earlier, and be probed there. */
static __always_inline bool etm4_probe_frames(const struct cs_span *record, unsigned long offset,
					      unsigned long to)
{
	unsigned long n;

	/* The first frame has the A-sync of the start, when the tracer was empty. */
	for (offset = max(offset, 2 * REACH) - REACH; offset < to; offset += n) {
		n = cs_ring_span(record->pos + offset, to - offset);
		if (etm4_probe_span(record, offset, n))
			return true;
	}
	return false;
}

static bool etm4_scan_frames(struct cs_span record, unsigned long from)
{
	unsigned long end = etm4_find_end(&record);
	unsigned long last = round_down(end - 1, CS_FRAME_SIZE);
	const u8 *frame;

	if (!end)
		return false;
	record.size = last + CS_FRAME_SIZE;
	if (etm4_probe_frames(&record, from, last))
		return true;

	frame = cs_ring_at(record.ring, record.pos + last);
	end -= last;
	if (last && ((end > 3 && etm4_probe_byte(&record, frame, last, 3)) ||
		     (end > 11 && etm4_probe_byte(&record, frame, last, 11))))
		return true;
	return etm4_may_end_in_overflow(frame, end) &&
	       etm4_ends_in_overflow(record.ring, record.pos, record.size);
}

/* cs_source_ops::overflowed */
bool etm4_overflowed(const struct cs_search *search)
{
	const struct cs_span record = { search->ring, search->pos, search->size };

	if (record.ring->mode != CS_MODE_RAW)
		return etm4_scan_frames(record, search->from);
	return (record.size > sizeof(u32) &&
		etm4_probe_raw(&(struct cs_span){ record.ring, record.pos, record.size },
			       search->from, record.size - sizeof(u32))) ||
	       etm4_ends_in_overflow(record.ring, record.pos, record.size);
}

/*
 * More is to come, so an A-sync can be judged only if something follows that is no filler. Return
 * the offset of the last such byte, or of its frame; or @from, if there is none after that.
 */
static unsigned long etm4_find_judged(const struct cs_span *record, unsigned long from)
{
	unsigned long offset = record->size;
	u8 byte;

	while (offset > from && record->ring->mode == CS_MODE_RAW) {
		byte = *(u8 *)cs_ring_at(record->ring, record->pos + --offset);
		if (byte != EXTENSION && byte != CS_SYNC_END && !etm4_may_end_overflow(byte))
			break;
	}
	while (offset > from && record->ring->mode != CS_MODE_RAW) {
		offset -= CS_FRAME_SIZE;
		if (!etm4_may_be_fillers(cs_span_frame(record, offset)))
			break;
	}
	return offset;
}

static noinline bool etm4_probe_part(const struct cs_span *record, unsigned long from,
				     unsigned long to)
{
	if (record->ring->mode == CS_MODE_RAW)
		return etm4_probe_raw(record, from, to);
	return etm4_probe_frames(record, from, to + CS_FRAME_SIZE);
}

/* One frame has at least three of an A-sync's five odd bytes. */
static bool etm4_has_three_zeros(struct cs_frame frame)
{
	u64 low = frame.low & ODD_MASK, high = frame.high & ODD_MASK;

	return !(low << 16) || !(low >> 16) || !(low >> 32 | high << 48) ||
	       !(low >> 48 | high << 32) || !(high << 16);
}

/* Look at each frame's worth that has one of the @marks, in the group at @bytes and @offset. */
static bool etm4_judge_marks(const struct cs_span *record, const u8 *bytes, unsigned long offset,
			     u64 marks)
{
	const struct cs_ring *ring = record->ring;
	unsigned long pos = record->pos, size = record->size, n;

	for (; marks; marks &= ~(0xfULL << n / 4)) {
		n = __ffs64(marks) * 4;
		if (ring->mode != CS_MODE_RAW) {
			if (etm4_has_three_zeros(cs_frame_load(bytes + n)) &&
			    etm4_judge_frame(ring, pos, size, offset + n))
				return true;
			continue;
		}
		for (unsigned long at = n; at < n + CS_FRAME_SIZE; at += sizeof(u64))
			if (!(u32)get_unaligned_le64(bytes + at) &&
			    etm4_follow_up_raw(ring, pos, size, offset + at))
				return true;
	}
	return false;
}

/* cs_source_ops::search */
long etm4_search(const struct cs_search *search, unsigned long limit, bool simd)
{
	const struct cs_span *record = &(struct cs_span){ search->ring, search->pos, search->size };
	unsigned long offset = search->from, to, size;
	const u8 *bytes;
	u64 marks = 0;

	to = min(etm4_find_judged(record, offset), offset + limit);
	size = -(record->pos + offset) % CS_SIMD_GROUP;
	if (!simd || to - offset < size + CS_SIMD_GROUP)
		return offset < to && etm4_probe_part(record, offset, to) ? -1 : (long)to;
	if (size && etm4_probe_part(record, offset, offset + size))
		return -1;

	/* However it is framed, an A-sync also covers both odd bytes of a word. */
	for (offset += size; to - offset >= CS_SIMD_GROUP; offset += size + CS_SIMD_GROUP) {
		bytes = cs_ring_at(record->ring, record->pos + offset);
		size = cs_ring_span(record->pos + offset, to - offset);
		size = record->ring->mode == CS_MODE_RAW ? cs_simd_find_words(bytes, size, &marks) :
							   cs_simd_find_pairs(bytes, size, &marks);
		if (etm4_judge_marks(record, bytes + size, offset + size, marks))
			return -1;
	}
	return offset;
}
