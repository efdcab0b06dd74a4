/* SPDX-License-Identifier: GPL-2.0 */
/* The packets that tell of an ETMv4's overflow. Pure logic: any context, no lock. */
#ifndef CS_SOURCES_ETM4_WALK_H
#define CS_SOURCES_ETM4_WALK_H

#include "lib/walk.h"

#define EXTENSION	0x00
#define DISCARD		0x03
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

bool etm4_scan_syncs(const struct cs_ring *ring, unsigned long pos, unsigned long size,
		     unsigned long offset, unsigned int count);
bool etm4_ends_in_overflow(const struct cs_ring *ring, unsigned long pos, unsigned long size);

#endif
