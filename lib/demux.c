// SPDX-License-Identifier: GPL-2.0
/*
 * The demultiplexer. It copies a long run of frames under one ID as it is, and so it does all the
 * frames of a short time slice. Anything else it splits into each source's plain bytes, a batch at
 * a time. demux.h has the calling rules.
 */
#include <linux/kernel.h>
#include <linux/string.h>

#include "lib/demux.h"

/* Copying frames as they are costs one frame of padding, so a run must earn it. */
#define MIN_RUN		(8 * CS_FRAME_SIZE)

/* The state of a batch, to be kept in registers. */
struct split {
	struct cs_formatter *const *owner;
	unsigned long id;		/* the ID in force */
	struct cs_formatter *fmt;	/* its owner */
	u8 *base;			/* byte n of the present frame goes to @base + n */
};

/* Give the old owner the frame up to byte @end, and the ID in @slot its @data from byte @next. */
static __always_inline void cs_demux_hand_over(struct split *split, struct cs_frame data,
					       unsigned int slot, unsigned int end,
					       unsigned int next)
{
	split->fmt->cursor = split->base + end;
	split->id = cs_frame_byte(data, slot) >> 1;
	split->fmt = split->owner[split->id];
	split->base = split->fmt->cursor - next;

	if (next < 8)
		cs_frame_store(split->base + next, (struct cs_frame){
			data.low >> (8 * next) | data.high << (64 - 8 * next),
			data.high >> (8 * next)
		});
	else if (next < CS_FRAME_DATA)
		put_unaligned_le64(data.high >> (8 * (next - 8)), split->base + next);
}

static __always_inline void cs_demux_split_slot(struct split *split, struct cs_frame frame,
						struct cs_frame data, unsigned int slot)
{
	if (likely(!cs_frame_is_id(frame, slot)))
		return;
	if (cs_frame_is_late(frame, slot)) {
		split->base[slot] = cs_frame_byte(data, slot + 1);
		cs_demux_hand_over(split, data, slot, slot + 1, slot + 2);
	} else {
		cs_demux_hand_over(split, data, slot, slot, slot + 1);
	}
}

/* Each owner gets all the rest of a frame, and its cursor says how much of that counts. */
static noinline void cs_demux_split_batch(struct cs_demux *demux, const u8 *frames, const u8 *end)
{
	struct split split = { .owner = demux->owner, .id = demux->id };

	split.fmt = split.owner[split.id];
	split.base = split.fmt->cursor;
	for (; frames < end; frames += CS_FRAME_SIZE, split.base += CS_FRAME_DATA) {
		struct cs_frame frame = cs_frame_load(frames), data = cs_frame_decode(frame);

		cs_frame_store(split.base, data);
		/* With a constant slot, every shift and offset is a constant too. */
		cs_demux_split_slot(&split, frame, data, 0);
		cs_demux_split_slot(&split, frame, data, 2);
		cs_demux_split_slot(&split, frame, data, 4);
		cs_demux_split_slot(&split, frame, data, 6);
		cs_demux_split_slot(&split, frame, data, 8);
		cs_demux_split_slot(&split, frame, data, 10);
		cs_demux_split_slot(&split, frame, data, 12);
		cs_demux_split_slot(&split, frame, data, 14);
	}
	split.fmt->cursor = split.base;
	demux->id = split.id;
}

static bool cs_demux_starts_run(const u8 *frames, size_t size, u8 id)
{
	if (size < MIN_RUN)
		return false;
	for (size_t i = 0; i < MIN_RUN; i += CS_FRAME_SIZE)
		if (!cs_frame_keeps_id(cs_frame_load(frames + i), id))
			return false;
	return true;
}

/* cs_demux_frames() for any frames but those of a short slice. */
void cs_demux_sort(struct cs_demux *demux, const u8 *frames, size_t size)
{
	const u8 *end = frames + size;
	/* One tracer's run is broken only briefly, as by a flush. So batches begin small. */
	size_t batch = 2 * MIN_RUN;

	while ((size = end - frames)) {
		if (cs_demux_starts_run(frames, size, demux->id)) {
			frames = cs_formatter_take_run(demux->owner[demux->id], frames, end,
						       demux->id, demux->simd);
			batch = 2 * MIN_RUN;
			continue;
		}
		size = min(size, batch);
		batch = CS_FORMATTER_BATCH;
		cs_demux_split_batch(demux, frames, frames + size);
		demux->nr_split += size;
		frames += size;

		demux->nobody.cursor = demux->nobody.pending;
		for (unsigned int i = 0; i < demux->nr_formatters; i++)
			if (cs_formatter_is_due(demux->formatters[i]))
				cs_formatter_flush(demux->formatters[i]);
	}
}

/* Hand out @size @bytes that have no frames, since their sink serves one tracer only. */
void cs_demux_raw(struct cs_demux *demux, const u8 *bytes, size_t size)
{
	struct cs_formatter *fmt = demux->formatters[0];
	size_t n;

	if (!demux->nr_formatters)
		return;
	/* A recording would mostly take the bytes raw, so they are counted without frames. */
	if (fmt->ring->mode == CS_MODE_COUNT) {
		fmt->size += size;
		return;
	}
	for (; size; bytes += n, size -= n) {
		n = min_t(size_t, size, CS_FORMATTER_BATCH);
		memcpy(fmt->cursor, bytes, n);
		fmt->cursor += n;
		cs_formatter_flush(fmt);
	}
}

/* Prepare a zeroed @demux. */
void cs_demux_init(struct cs_demux *demux)
{
	cs_formatter_open(&demux->nobody, NULL, CS_ID_NULL, 0, 0);
	for (unsigned int id = 0; id < CS_NR_IDS; id++)
		demux->owner[id] = &demux->nobody;
}
