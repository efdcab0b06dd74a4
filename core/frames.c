// SPDX-License-Identifier: GPL-2.0
/* Formatter frames. frames.h has the layout and the calling rules. */
#include <linux/kernel.h>
#include <linux/string.h>

#include "core/frames.h"

#define AUX_BYTE	(CS_FRAME_SIZE - 1)
#define LAST_SLOT	(CS_FRAME_DATA - 1)
#define ID_BYTE(id)	((id) << 1 | 1)

/* Copying frames as they are costs one frame of padding, so a run must earn it. */
#define MIN_RUN		(8 * CS_FRAME_SIZE)

static const u8 null_frame[CS_FRAME_SIZE] = { ID_BYTE(CS_ID_NULL) };

/* Split @frame, which starts under @id, into @out. Returns the ID that it ends under. */
u8 cs_frame_split(const u8 *frame, u8 id, struct cs_frame_bytes *out)
{
	unsigned int aux = frame[AUX_BYTE], n = 0, i;

	for (i = 0; i < CS_FRAME_DATA; i += 2, aux >>= 1) {
		u8 odd_id = id;

		if (frame[i] & 1) {
			id = frame[i] >> 1;
			if (!(aux & 1))
				odd_id = id;
		} else {
			out->data[n] = frame[i] | (aux & 1);
			out->id[n++] = id;
		}
		if (i < LAST_SLOT) {
			out->data[n] = frame[i + 1];
			out->id[n++] = odd_id;
		}
	}
	out->count = n;
	return id;
}

static void advance(struct cs_writer *writer, unsigned long size)
{
	writer->size += size;
	/* A snapshot can start anywhere, so each block says whose it is. */
	if (!((writer->start + writer->size) % CS_RING_BLOCK))
		writer->named = false;
}

/* Lay the pending bytes out in @frame. Returns the first slot that is left. */
static unsigned int pack(struct cs_writer *writer, u8 *frame)
{
	unsigned int end = 0, i;

	memset(frame, 0, CS_FRAME_SIZE);
	if (!writer->named)
		frame[end++] = ID_BYTE(writer->id);
	memcpy(frame + end, writer->pending, writer->count);
	end += writer->count;
	for (i = writer->named ? 0 : 2; i < end; i += 2) {
		frame[AUX_BYTE] |= (frame[i] & 1) << (i / 2);
		frame[i] &= ~1;
	}
	writer->count = 0;
	writer->named = true;
	return end;
}

static void emit(struct cs_writer *writer, const u8 *frame)
{
	memcpy(cs_ring_at(writer->ring, writer->start + writer->size), frame, CS_FRAME_SIZE);
	advance(writer, CS_FRAME_SIZE);
}

/* Emit the pending bytes, padded under the null ID, and change to @next_id. */
static void emit_padded(struct cs_writer *writer, u8 next_id)
{
	u8 frame[CS_FRAME_SIZE];
	unsigned int slot = pack(writer, frame);

	if (slot == 1 && frame[0] & 1) {
		/* There is only our ID, which then has nothing to name. */
		slot = 0;
	} else if (slot & 1) {
		/* Only an even slot can hold an ID: the last byte goes after it. */
		slot--;
		frame[slot + 1] = frame[slot] | (frame[AUX_BYTE] >> (slot / 2) & 1);
		frame[AUX_BYTE] |= 1 << (slot / 2);
	}
	frame[slot] = ID_BYTE(CS_ID_NULL);
	frame[LAST_SLOT] = ID_BYTE(next_id);
	emit(writer, frame);
}

/* Whether another frame may be written. Once one may not, none may. */
static bool has_room(struct cs_writer *writer)
{
	if (writer->size == writer->room)
		writer->sealed = true;
	return !writer->sealed;
}

static void write_byte(struct cs_writer *writer, u8 byte)
{
	u8 frame[CS_FRAME_SIZE];

	if (!has_room(writer)) {
		writer->dropped++;
		return;
	}
	writer->pending[writer->count++] = byte;
	if (writer->count + !writer->named == CS_FRAME_DATA) {
		pack(writer, frame);
		emit(writer, frame);
	}
}

static unsigned int count_data(const u8 *frame)
{
	unsigned int count = CS_FRAME_DATA, i;

	if (cs_frame_has_id(frame))
		for (i = 0; i < CS_FRAME_DATA; i += 2)
			count -= frame[i] & 1;
	return count;
}

/* Append @frames, which hold the writer's bytes alone, as they are. */
static void write_frames(struct cs_writer *writer, const u8 *frames, size_t size)
{
	while (size && has_room(writer)) {
		unsigned long pos = writer->start + writer->size, n;

		if (writer->count || !writer->named) {
			emit_padded(writer, writer->id);
			continue;
		}
		n = min(cs_ring_span(pos, size), writer->room - writer->size);
		memcpy(cs_ring_at(writer->ring, pos), frames, n);
		advance(writer, n);
		frames += n;
		size -= n;
	}
	for (; size; frames += CS_FRAME_SIZE, size -= CS_FRAME_SIZE)
		writer->dropped += count_data(frames);
}

/* A formatter repeats the current ID from time to time, which changes nothing. */
static bool changes_id(const u8 *frame, u8 id)
{
	unsigned int i;

	if (!cs_frame_has_id(frame))
		return false;
	for (i = 0; i < CS_FRAME_DATA; i += 2)
		if (frame[i] & 1 && frame[i] != ID_BYTE(id))
			return true;
	return false;
}

static void sort_frame(struct cs_sorter *sorter, const u8 *frame)
{
	struct cs_frame_bytes bytes;
	unsigned int i;

	sorter->id = cs_frame_split(frame, sorter->id, &bytes);
	for (i = 0; i < bytes.count; i++)
		if (sorter->owner[bytes.id[i]])
			write_byte(sorter->owner[bytes.id[i]], bytes.data[i]);
}

/* Hand out @size bytes of whole, 8-byte aligned @frames, which follow the last ones. */
void cs_sort(struct cs_sorter *sorter, const u8 *frames, size_t size)
{
	const u8 *end = frames + size;

	while (frames < end) {
		struct cs_writer *writer = sorter->owner[sorter->id];
		const u8 *change = frames;

		while (change < end && !changes_id(change, sorter->id))
			change += CS_FRAME_SIZE;
		if (change - frames >= MIN_RUN) {
			if (writer)
				write_frames(writer, frames, change - frames);
			frames = change;
		}
		for (; frames <= change && frames < end; frames += CS_FRAME_SIZE)
			sort_frame(sorter, frames);
	}
}

/* Start a record for @id at @start, on a frame boundary, in at most @room bytes of @ring. */
void cs_writer_open(struct cs_writer *writer, const struct cs_ring *ring, u8 id,
		    unsigned long start, unsigned long room)
{
	*writer = (struct cs_writer){ .ring = ring, .start = start, .id = id };
	if (room > CS_TRAILER_SIZE)
		writer->room = round_down(room - CS_TRAILER_SIZE, CS_FRAME_SIZE);
}

/* Turn the whole record into padding: it may hold bytes that are not its own. */
void cs_writer_erase(struct cs_writer *writer)
{
	unsigned long i;

	for (i = 0; i < min(writer->size, writer->ring->size); i += CS_FRAME_SIZE)
		memcpy(cs_ring_at(writer->ring, writer->start + i), null_frame, CS_FRAME_SIZE);
	writer->count = 0;
	writer->sealed = true;
}

/*
 * End the record. If perf's decoder pauses within a record's last frame it
 * never reads the rest of that frame, so the last one carries nothing.
 */
void cs_writer_close(struct cs_writer *writer)
{
	if (writer->count)
		emit_padded(writer, CS_ID_NULL);
	if (writer->size)
		emit(writer, null_frame);
}
