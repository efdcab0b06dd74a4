// SPDX-License-Identifier: GPL-2.0
/* A queue's AUX records in order, each once, and with the place of its bytes in the file. */
#include <fcntl.h>
#include <sys/param.h>

#include "perf/recording.h"

/* perf saves a record and its bytes in one round, or in neighbouring ones. */
#define CHUNKS_NEARBY	4
/* A record that ends further back than this is no repeat: a 32-bit kernel's offset has wrapped. */
#define MAX_REPEAT	(1 << 30)

/* A snapshot may hold only the end of a record, and two snapshots may hold the same one. */
static void find_bytes(const struct queue *queue, uint64_t position, uint64_t start, uint64_t end,
		       struct piece *piece)
{
	size_t next = COUNT_BELOW(queue->chunks, position, position);
	size_t last = MIN(next + CHUNKS_NEARBY, queue->chunks.count);

	for (size_t i = next - MIN(next, CHUNKS_NEARBY); i < last; i++) {
		const struct chunk *chunk = &queue->chunks.at[i];
		uint64_t from = MAX(start, chunk->offset);
		uint64_t to = MIN(end, chunk->offset + chunk->size);

		if (from >= to || to - from <= piece->size)
			continue;
		piece->position = chunk->position + (from - chunk->offset);
		piece->size = to - from;
		piece->follows_loss = from > start;
		piece->is_missing = to < end;
	}
	if (!piece->size)
		piece->is_missing = start != end;
}

static const struct perf_event_header *next_record(const struct recording *recording,
						   struct cursor *cursor)
{
	static const struct perf_event_header nothing;
	const struct queue *queue = cursor->queue;
	const struct perf_event_header *record;
	const struct span *span;

	while (cursor->size - cursor->at < sizeof(*record)) {
		cursor->span = MAX(cursor->span, queue->dropped);
		if (cursor->span - queue->dropped >= queue->spans.count)
			return NULL;
		span = &queue->spans.at[cursor->span++ - queue->dropped];
		cursor->records = grow(cursor->records, span->size, 1);
		cursor->position = span->position;
		cursor->at = 0;
		cursor->size = span->size;
		if (!recording_read(recording, cursor->records, span->size, span->position))
			cursor->size = 0;
	}
	record = (const void *)(cursor->records + cursor->at);
	if (record->size < sizeof(*record) || record->size % 8 ||
	    record->size > cursor->size - cursor->at) {
		cursor->at = cursor->size;
		return &nothing;
	}
	cursor->at += record->size;
	return record;
}

/* Fill @piece and move on, or return false. Any thread may call this while nothing is scanned. */
bool piece_next(const struct recording *recording, struct cursor *cursor, struct piece *piece)
{
	const struct perf_event_header *header;

	while ((header = next_record(recording, cursor))) {
		const struct aux_record *record = (const void *)header;
		uint64_t position = cursor->position + cursor->at - header->size, end;

		*piece = (struct piece){};
		if (header->type != PERF_RECORD_AUX ||
		    !sample_id_of(recording, header, sizeof(*record), position, &piece->id))
			continue;
		end = record->offset + (record->flags & PERF_AUX_FLAG_OVERWRITE ? 0 : record->size);
		if (record->size && cursor->end && cursor->end - end < MAX_REPEAT)
			continue;
		piece->flags = record->flags;
		find_bytes(cursor->queue, position, end - record->size, end, piece);
		/* What a snapshot or a drop has left out before the first bytes is not lost. */
		if (!cursor->end &&
		    (record->flags & PERF_AUX_FLAG_OVERWRITE || cursor->queue->dropped)) {
			piece->follows_loss = false;
			if (!piece->size)
				continue;
		}
		/* Bytes that no record has are padding, unless something is known to be lost. */
		if ((piece->flags & PIECE_GAP_FLAGS || recording->lost_records) && cursor->end &&
		    end - record->size > cursor->end)
			piece->follows_loss = true;
		if (piece->size)
			cursor->end = end;
		return true;
	}
	return false;
}

/* Free what piece_next() has allocated. */
void cursor_free(struct cursor *cursor)
{
	free(cursor->records);
}

/* Forget the trace before @position, and give its space back. No cursor may be in use. */
void recording_drop(struct recording *recording, uint64_t position)
{
	if (position <= recording->start)
		return;
	fallocate(recording->fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, recording->start,
		  position - recording->start);
	recording->start = position;
	for_each(each, recording->queues) {
		struct queue *queue = *each;
		size_t spans = COUNT_BELOW(queue->spans, position, position);

		SHIFT(queue->chunks, COUNT_BELOW(queue->chunks, position, position));
		SHIFT(queue->spans, spans);
		queue->dropped += spans;
	}
}
