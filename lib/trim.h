/* SPDX-License-Identifier: GPL-2.0 */
/* Cutting a record back to whole packets. Pure logic: any context, and the caller serialises. */
#ifndef CS_LIB_TRIM_H
#define CS_LIB_TRIM_H

#include "lib/formatter.h"

/* How a protocol synchronises, and the @mark_size bytes with which it says that trace was lost. */
struct cs_sync_rules {
	u8 zeros;
	u8 mark_size;
	u8 mark[2];
};

void cs_trim_record(struct cs_formatter *fmt, const struct cs_sync_rules *rules);

#endif
