/* SPDX-License-Identifier: GPL-2.0 */
/* The packets that tell of an ETMv4's overflow. Pure logic: any context, no lock. */
#ifndef CS_SOURCES_ETM4_WALK_H
#define CS_SOURCES_ETM4_WALK_H

#include "lib/walk.h"

#define EXTENSION	0x00
#define DISCARD		0x03
#define TRACE_ON	0x04
#define OVERFLOW	0x05
#define SYNC_ZEROS	11

/* An Ignore or an Event packet. */
static inline bool etm4_is_short_filler(int byte)
{
	return byte >> 4 == 0x7;
}

/* Whether @byte can be the first of an Overflow packet, or of a filler before one. */
static inline bool etm4_may_begin_overflow(u8 byte)
{
	return byte == EXTENSION || etm4_is_short_filler(byte);
}

/* Whether @byte can be the last of an Overflow packet, or of a filler after one. */
static inline bool etm4_may_end_overflow(u8 byte)
{
	return byte == OVERFLOW || byte == DISCARD || etm4_is_short_filler(byte);
}

/*
 * Nearly every A-sync is a periodic one, which the bytes on either side give away. Whether that
 * fails for @word, if it is zeros. It has 8 of the tracer's bytes before it and 9 after.
 */
static __always_inline bool etm4_word_is_suspect(const u8 *word)
{
	const u8 *end = word + sizeof(u32);
	u64 next;

	if ((u32)get_unaligned_le64(word))
		return false;
	next = get_unaligned_le64(end);
	end += next ? __ffs64(next) / 8 : 0;
	return *end == CS_SYNC_END &&
	       (!end[-SYNC_ZEROS - 1] || etm4_may_end_overflow(end[-SYNC_ZEROS - 1]) ||
		etm4_may_begin_overflow(end[1]));
}

bool etm4_scan_syncs(const struct cs_ring *ring, unsigned long pos, unsigned long size,
		     unsigned long offset, unsigned int count);
bool etm4_ends_in_overflow(const struct cs_ring *ring, unsigned long pos, unsigned long size);

#endif
