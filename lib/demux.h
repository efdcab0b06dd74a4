/* SPDX-License-Identifier: GPL-2.0 */
/* Splitting a sink's output by trace ID. Pure logic: any context, and the caller serialises. */
#ifndef CS_LIB_DEMUX_H
#define CS_LIB_DEMUX_H

#include "lib/formatter.h"

/* Beyond this, the run in the middle of a slice is most of it. */
#define CS_MAX_SLICE	(32 * CS_FRAME_SIZE)

struct cs_demux {
	struct cs_formatter *owner[CS_NR_IDS];		/* by trace ID */
	struct cs_formatter *formatters[CS_NR_IDS];	/* each owner but @nobody, once */
	unsigned int nr_formatters;			/* may be read at any time */
	bool simd;			/* the caller allows vector instructions */
	unsigned long nr_split;		/* counts the bytes that were not copied as they are */
	u8 id;				/* the ID in force at the end of the last frame */
	struct cs_formatter nobody;	/* owns the remaining IDs, and drops their bytes */
};

void cs_demux_init(struct cs_demux *demux);
void cs_demux_sort(struct cs_demux *demux, const u8 *frames, size_t size);
void cs_demux_raw(struct cs_demux *demux, const u8 *bytes, size_t size);

/* Hand out @size bytes of whole @frames, which follow the last ones. @size is not 0. */
static inline void cs_demux_frames(struct cs_demux *demux, const u8 *frames, size_t size)
{
	struct cs_frame first = cs_frame_load(frames);
	size_t taken = 0;

	if (size <= CS_MAX_SLICE && cs_frame_is_id(first, 0) && !cs_frame_is_late(first, 0))
		taken = cs_formatter_take_slice(demux->owner[frames[0] >> 1], frames, size,
						&demux->id);
	if (taken < size)
		cs_demux_sort(demux, frames + taken, size - taken);
}

/* Make the open @fmt the owner of its ID, which has none. */
static inline void cs_demux_attach(struct cs_demux *demux, struct cs_formatter *fmt)
{
	demux->owner[fmt->id] = fmt;
	demux->formatters[demux->nr_formatters] = fmt;
	WRITE_ONCE(demux->nr_formatters, demux->nr_formatters + 1);
}

/* Undo cs_demux_attach(). */
static inline void cs_demux_detach(struct cs_demux *demux, struct cs_formatter *fmt)
{
	unsigned int last = demux->nr_formatters - 1, i = last;

	while (demux->formatters[i] != fmt)
		i--;
	demux->formatters[i] = demux->formatters[last];
	WRITE_ONCE(demux->nr_formatters, last);
	demux->owner[fmt->id] = &demux->nobody;
}

#endif
