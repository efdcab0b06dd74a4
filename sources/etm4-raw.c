// SPDX-License-Identifier: GPL-2.0
/*
 * Searching a raw record for the places where an ETE may have overflowed: its A-syncs, and its end.
 * An A-sync's zeros cover the first word of an aligned doubleword, so little but those is read.
 *
 * Pure logic: any context, no lock.
 */
#include <linux/kernel.h>

#include "lib/simd.h"
#include "sources/etm4-scan.h"
#include "sources/etm4-walk.h"

/* An A-sync and a byte on either side lie within this of each of its zeros. */
#define REACH		16UL

/* The bytes that one turn of the scalar loop takes, as eight pairs of doublewords. */
#define STRIDE		(8 * sizeof(struct cs_frame))

/* Whether an A-sync that covers the four @zeros has an overflow beside it. */
static __always_inline bool etm4_raw_judge(const struct cs_search *search, const u8 *record,
					   const u8 *zeros)
{
	unsigned long offset = zeros - record;

	if (offset + REACH <= search->size) {
		if (offset >= REACH && !etm4_word_is_suspect(zeros))
			return false;
		/* Each record begins with an A-sync, which has only the one side. */
		if (!offset && !etm4_may_begin_overflow(zeros[SYNC_ZEROS + 1]))
			return false;
	}
	return etm4_scan_syncs(search->ring, search->pos, search->size, offset + sizeof(u32),
			       sizeof(u64));
}

static __always_inline bool etm4_raw_is_zeros(const u8 *doubleword)
{
	return unlikely(!(u32)get_unaligned_le64(doubleword));
}

/* Whether either of the @n-th pair of doublewords at @bytes begins with a word of zeros. */
static __always_inline bool etm4_raw_pair_has_zeros(const u8 *bytes, unsigned int n)
{
	struct cs_frame pair = cs_frame_load(bytes + n * sizeof(pair));

	/* Whole doublewords can be loaded in pairs. */
	OPTIMIZER_HIDE_VAR(pair.low);
	OPTIMIZER_HIDE_VAR(pair.high);
	return unlikely(!(u32)pair.low) || unlikely(!(u32)pair.high);
}

static __always_inline bool etm4_raw_four_pairs_have_zeros(const u8 *bytes, unsigned int n)
{
	return etm4_raw_pair_has_zeros(bytes, n) || etm4_raw_pair_has_zeros(bytes, n + 1) ||
	       etm4_raw_pair_has_zeros(bytes, n + 2) || etm4_raw_pair_has_zeros(bytes, n + 3);
}

/* Return the first doubleword from @at on that begins with a word of zeros, or else @end. */
static const u8 *etm4_raw_find_zeros(const u8 *at, const u8 *end)
{
	const u8 *strides_end = at + round_down(end - at, STRIDE);

	while (at != strides_end && !etm4_raw_four_pairs_have_zeros(at, 0) &&
	       !etm4_raw_four_pairs_have_zeros(at, 4))
		at += STRIDE;
	while (at != end && !etm4_raw_is_zeros(at))
		at += sizeof(u64);
	return at;
}

/* Probe the doublewords that begin from @search->from up to @to. The last may outrun the record. */
static noinline bool etm4_raw_probe(const struct cs_search *search, unsigned long to)
{
	const u8 *record = cs_ring_raw_at(search->ring, search->pos);
	const u8 *at = PTR_ALIGN(record + search->from, sizeof(u64));
	const u8 *end = PTR_ALIGN(record + to, sizeof(u64));

	for (; at < end; at += sizeof(u64)) {
		at = etm4_raw_find_zeros(at, end);
		if (at != end && etm4_raw_judge(search, record, at))
			return true;
	}
	return false;
}

/* cs_source_ops::overflowed, for a raw record. */
bool etm4_raw_overflowed(const struct cs_search *search)
{
	return (search->size > sizeof(u32) && etm4_raw_probe(search, search->size - sizeof(u32))) ||
	       etm4_ends_in_overflow(search->ring, search->pos, search->size);
}

/*
 * More is to come, so an A-sync can be judged only if something follows that is no filler.
 * Return the offset of the last such byte, or else @search->from.
 */
static unsigned long etm4_raw_find_judged(const struct cs_search *search, const u8 *record)
{
	unsigned long offset = search->size;
	u8 byte;

	while (offset > search->from) {
		byte = record[--offset];
		if (byte != EXTENSION && byte != CS_SYNC_END && !etm4_may_end_overflow(byte))
			break;
	}
	return offset;
}

/* cs_source_ops::search, for a raw record. */
long etm4_raw_search(const struct cs_search *search, unsigned long limit, bool simd)
{
	const u8 *record = cs_ring_raw_at(search->ring, search->pos), *end, *marked;
	unsigned long to = min(etm4_raw_find_judged(search, record), search->from + limit);
	const u8 *group = PTR_ALIGN(record + search->from, sizeof(u64));
	u64 marks = 0;

	if (!simd || record + to < group + CS_SIMD_GROUP)
		return etm4_raw_probe(search, to) ? -1 : (long)to;

	end = group + round_down(record + to - group, CS_SIMD_GROUP);
	for (; group < end; group += CS_SIMD_GROUP) {
		group += cs_simd_find_words(group, end - group, &marks);
		for (; marks; marks &= marks - 1) {
			marked = group + __ffs64(marks) * CS_SIMD_MARK_SCALE;
			if (etm4_raw_is_zeros(marked) && etm4_raw_judge(search, record, marked))
				return -1;
			marked += sizeof(u64);
			if (etm4_raw_is_zeros(marked) && etm4_raw_judge(search, record, marked))
				return -1;
		}
	}
	return end - record;
}
