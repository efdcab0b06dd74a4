/* SPDX-License-Identifier: GPL-2.0 */
/* Searching a record for an ETMv4's overflow. Pure logic: any context, no lock. */
#ifndef CS_SOURCES_ETM4_SCAN_H
#define CS_SOURCES_ETM4_SCAN_H

#include "lib/ring.h"

struct cs_source;

/* etm4-scan.c */
bool etm4_overflowed(const struct cs_search *search, struct cs_source *source);
long etm4_search(const struct cs_search *search, unsigned long limit, bool simd);

/* etm4-raw.c */
bool etm4_raw_overflowed(const struct cs_search *search);
long etm4_raw_search(const struct cs_search *search, unsigned long limit, bool simd);

#endif
