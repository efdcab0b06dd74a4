/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Formatter frames: sorting a sink's output by trace ID, and framing each
 * source's bytes again. Pure logic: any context, and the caller serialises.
 *
 * A frame is 16 bytes. An odd byte is data. An even byte with bit 0 set changes
 * the ID; otherwise it is data, and its own bit 0 is kept in the last byte.
 * For an ID, that bit says that one more data byte belongs to the old ID.
 */
#ifndef CS_FRAMES_H
#define CS_FRAMES_H

#include <linux/types.h>

#include "core/ring.h"

#define CS_FRAME_SIZE	16
#define CS_FRAME_DATA	15
#define CS_NR_IDS	128
#define CS_ID_NULL	0

/* The most that closing a record adds: a part-filled frame and a null one. */
#define CS_TRAILER_SIZE	(2 * CS_FRAME_SIZE)

/**
 * struct cs_writer - one source's open record in a ring
 * @ring: where the frames go
 * @start: position of the record's first byte
 * @size: bytes written so far
 * @room: the most that @size may reach before the trailer
 * @dropped: bytes thrown away since @sealed
 * @sealed: the stream has a hole, so nothing after it can be decoded
 * @named: a decoder that reaches the next frame will take it for @id's
 * @id: the source's trace ID
 * @count: bytes in @pending
 * @pending: data that does not fill a frame yet
 */
struct cs_writer {
	const struct cs_ring *ring;
	unsigned long start;
	unsigned long size;
	unsigned long room;
	unsigned long dropped;
	bool sealed;
	bool named;
	u8 id;
	u8 count;
	u8 pending[CS_FRAME_DATA];
};

/**
 * struct cs_sorter - hands each byte of a sink's output to its owner
 * @id: the ID in force at the end of the last frame
 * @owner: the writer for each ID; bytes of an ID that has none are dropped
 */
struct cs_sorter {
	u8 id;
	struct cs_writer *owner[CS_NR_IDS];
};

/* A frame's data bytes, each with the ID that it belongs to. */
struct cs_frame_bytes {
	unsigned int count;
	u8 data[CS_FRAME_DATA];
	u8 id[CS_FRAME_DATA];
};

/* The other IDs are the formatter's own: padding, flushes and triggers. */
static inline bool cs_id_is_source(u8 id)
{
	return id != CS_ID_NULL && id < 0x70;
}

/* Whether @frame, which is 8-byte aligned, holds an ID byte. */
static inline bool cs_frame_has_id(const void *frame)
{
	const __le64 *half = frame;

	return le64_to_cpu(half[0] | half[1]) & 0x0001000100010001ULL;
}

u8 cs_frame_split(const u8 *frame, u8 id, struct cs_frame_bytes *out);
void cs_sort(struct cs_sorter *sorter, const u8 *frames, size_t size);

void cs_writer_open(struct cs_writer *writer, const struct cs_ring *ring, u8 id,
		    unsigned long start, unsigned long room);
void cs_writer_erase(struct cs_writer *writer);
void cs_writer_close(struct cs_writer *writer);

#endif
