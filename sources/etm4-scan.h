/* SPDX-License-Identifier: GPL-2.0 */
/* Searching a record for an ETMv4's overflow. Pure logic: any context, no lock. */
#ifndef CS_SOURCES_ETM4_SCAN_H
#define CS_SOURCES_ETM4_SCAN_H

#include "lib/ring.h"

/* etm4-scan.c */
bool etm4_frames_overflowed(const struct cs_search *search);
long etm4_frames_search(const struct cs_search *search, unsigned long limit, bool simd);

/* etm4-raw.c */
bool etm4_raw_overflowed(const struct cs_search *search);
long etm4_raw_search(const struct cs_search *search, unsigned long limit, bool simd);

/* cs_source_ops::overflowed */
static inline bool etm4_overflowed(const struct cs_search *search)
{
	if (search->ring->mode == CS_MODE_RAW)
		return etm4_raw_overflowed(search);
	return etm4_frames_overflowed(search);
}

/* cs_source_ops::search */
static inline long etm4_search(const struct cs_search *search, unsigned long limit, bool simd)
{
	if (search->ring->mode == CS_MODE_RAW)
		return etm4_raw_search(search, limit, simd);
	return etm4_frames_search(search, limit, simd);
}

#endif
