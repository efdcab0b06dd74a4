// SPDX-License-Identifier: GPL-2.0
/*
 * A gap can cut a packet at either end of a record. A decoder that is not told where records
 * begin would join the piece to its neighbour, and could make up instructions. Without parsing,
 * only an A-sync is known to be whole, so the record is cut back to its first and its last.
 */
#include <linux/kernel.h>
#include <linux/string.h>

#include "lib/trim.h"
#include "lib/walk.h"

static bool cs_trim_follows_sync(const struct cs_walk *walk, unsigned int zeros)
{
	struct cs_walk back = *walk;

	return cs_walk_back_over_sync(&back, zeros);
}

/* Go back to the end of an A-sync. Returns false if there is none. */
static bool cs_trim_find_last(struct cs_walk *walk, unsigned int zeros)
{
	int byte;

	while ((byte = cs_walk_back(walk)) >= 0) {
		if (byte != CS_SYNC_END)
			continue;
		walk->at++;
		if (cs_trim_follows_sync(walk, zeros))
			return true;
		walk->at--;
	}
	return false;
}

/* Go on to the end of an A-sync, of which there is one. Returns whether it begins the record. */
static bool cs_trim_find_first(struct cs_walk *walk, unsigned int zeros)
{
	unsigned long passed = 1;

	cs_walk_load(walk);
	while (cs_walk_on(walk) != CS_SYNC_END || !cs_trim_follows_sync(walk, zeros))
		passed++;
	return passed == zeros + 1;
}

static void cs_trim_put(struct cs_formatter *fmt, const u8 *bytes, size_t size)
{
	memcpy(fmt->cursor, bytes, size);
	fmt->cursor += size;
	cs_formatter_flush(fmt);
}

/*
 * Frame the record anew, from the A-sync before @first up to the frame of @last. The new frames
 * are at least as dense, so none lands on an old one that is still unread.
 */
static void cs_trim_move_down(struct cs_formatter *fmt, struct cs_walk *first,
			      const struct cs_walk *last, unsigned int zeros)
{
	const struct cs_span *record = first->record;
	u8 bytes[CS_FRAME_SIZE];
	bool ours = true;

	/* Only the ID that this frame leaves in force is not known yet. */
	cs_unframe(cs_span_frame(record, first->offset), &ours, bytes);
	memset(bytes, 0, zeros);
	bytes[zeros] = CS_SYNC_END;
	cs_trim_put(fmt, bytes, zeros + 1);
	if (first->offset == last->offset)
		return;
	cs_trim_put(fmt, first->bytes + first->at, first->count - first->at);
	for (unsigned long at = first->offset + CS_FRAME_SIZE; at < last->offset;
	     at += CS_FRAME_SIZE)
		cs_trim_put(fmt, bytes,
			    cs_unframe(cs_span_frame(record, at), &ours, bytes) - bytes);
}

/* Keep only the whole packets of the closed record of @fmt, and mark its end. It does not grow. */
void cs_trim_record(struct cs_formatter *fmt, const struct cs_sync_rules *rules)
{
	const struct cs_span record = { fmt->ring, fmt->start, fmt->size };
	/* The new end takes up to two frames and a null one. */
	unsigned long end = fmt->size - min(fmt->size, CS_TRAILER_SIZE);
	struct cs_walk first = { .record = &record }, last = { .record = &record, .offset = end };
	unsigned int from = 0;

	fmt->size = 0;
	fmt->sealed = false;
	fmt->named = false;
	if (!cs_trim_find_last(&last, rules->zeros))
		return;
	if (cs_trim_find_first(&first, rules->zeros)) {
		fmt->size = last.offset;
	} else {
		cs_trim_move_down(fmt, &first, &last, rules->zeros);
		from = first.offset == last.offset ? first.at : 0;
	}
	cs_trim_put(fmt, last.bytes + from, last.at - from);
	cs_trim_put(fmt, rules->mark, rules->mark_size);
	cs_formatter_seal(fmt);
	cs_formatter_close(fmt, 0);
}
