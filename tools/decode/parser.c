// SPDX-License-Identifier: GPL-2.0
/* Reading a queue's pieces, and making batches of packets. Each parser may have its own thread. */
#include <sys/param.h>

#include "decode/source.h"

#define READ_SIZE	(16 << 10)
/* Large batches spare the threads' wake-ups, so the tracers share this, within these bounds. */
#define ALL_BATCHES	(2 << 20)
#define LARGE_BATCH	(128 << 10)
/* A batch grows to this while a packet waits for a timestamp. */
#define MAX_BATCH	(256 << 10)
/* What a piece counts for, besides its bytes. */
#define PIECE_COST	32
#define MAX_TRACE_ID	0x6f
/* Bytes with no A-Sync that are too many to be padding. */
#define MAX_PADDING	64

/* An even byte of a frame is an ID if its bit 0 is set. */
static void find_ids(const struct parser *parser, bool *ids)
{
	const struct piece *piece = &parser->part.piece;
	uint64_t words[READ_SIZE / 8];

	for (uint64_t at = 0; at + FRAME_SIZE <= piece->size; at += READ_SIZE) {
		size_t size = MIN(piece->size - at, READ_SIZE) / FRAME_SIZE * FRAME_SIZE;

		if (!recording_read(parser->recording, words, size, piece->position + at))
			return;
		for (size_t n = 0; n < size / 8; n++)
			for (uint64_t bits = words[n] & 0x0001000100010001; bits; bits &= bits - 1)
				ids[words[n] >> (__builtin_ctzll(bits) + 1) & 0x7f] = true;
	}
}

/* Return the tracer whose trace we take from the piece, or NULL. */
static const struct tracer *choose_tracer(struct parser *parser, bool *is_foreign)
{
	const struct recording *recording = parser->recording;
	const struct piece *piece = &parser->part.piece;
	const struct tracer *own = parser->tracer ?: tracer_of_cpu(recording, piece->id.cpu);
	const struct tracer *found = NULL;
	bool ids[TRACE_IDS] = {};

	if (is_raw(piece))
		return parser->is_guest ? NULL : own ?: recording->tracers.at;
	find_ids(parser, ids);
	for (int id = 1; id <= MAX_TRACE_ID; id++) {
		parser->batch->ids[id] |= ids[id];
		*is_foreign |= ids[id];
	}
	for_each(tracer, recording->tracers) {
		if (!tracer->id || tracer->id > MAX_TRACE_ID || !ids[tracer->id])
			continue;
		*is_foreign = false;
		if (tracer == own || (!found && !parser->tracer))
			found = tracer;
	}
	return found;
}

static dcd_tree_handle_t tree_for(struct parser *parser)
{
	struct tree wanted = { parser->part.tracer, is_raw(&parser->part.piece), NULL };

	for_each(tree, parser->trees)
		if (tree->tracer == wanted.tracer && tree->is_raw == wanted.is_raw)
			return tree->handle;
	wanted.handle = tree_of_packets(wanted.tracer, wanted.is_raw, packet_take, parser);
	*PUSH(parser->trees) = wanted;
	return wanted.handle;
}

static void start_tree(struct parser *parser)
{
	parser->tree = tree_for(parser);
	parser->context = tracer_context(parser->part.tracer);
	parser->is_synced = false;
	parser->has_begun = false;
	parser->skipped = 0;
	parser->timestamp = 0;
	tree_reset(parser->tree);
}

static bool needs_full_decoder(const struct tracer *tracer)
{
	return tracer->protocol == PROTOCOL_ETM3 || tracer->registers[ETM4_IDR8];
}

static bool begin_part(struct parser *parser)
{
	struct part *part = &parser->part;
	bool is_foreign = false;

	if (!piece_next(parser->recording, &parser->cursor, &part->piece))
		return false;
	part->tracer = choose_tracer(parser, &is_foreign);
	parser->batch->bytes += PIECE_COST;
	parser->done = part->piece.size;
	parser->tree = NULL;
	parser->has_overflowed = false;
	parser->in_part = part->tracer || !parser->is_guest;
	if (!parser->in_part)
		return true;
	*PUSH(parser->batch->parts) = *part;
	packet_add(parser, PACKET_BEGIN, parser->batch->parts.count - 1);
	if (part->piece.follows_loss)
		packet_add(parser, PACKET_GAP,
			   part->piece.flags & PIECE_GAP_FLAGS ? GAP_DRIVER : GAP_UNSAVED);
	if (is_foreign)
		packet_add(parser, PACKET_GAP, GAP_DAMAGED);
	if (!part->tracer)
		return true;
	if (needs_full_decoder(part->tracer)) {
		packet_add(parser, PACKET_WHOLE, 0);
		parser->batch->bytes += part->piece.size;
	} else {
		parser->done = 0;
		start_tree(parser);
	}
	return true;
}

static void feed(struct parser *parser)
{
	const struct piece *piece = &parser->part.piece;
	size_t size = MIN(piece->size - parser->done, READ_SIZE);
	size_t whole = is_raw(piece) ? size : size - size % FRAME_SIZE;
	uint8_t bytes[READ_SIZE];

	if (!recording_read(parser->recording, bytes, size, piece->position + parser->done) ||
	    !tree_feed(parser->tree, parser->done, bytes, whole)) {
		packet_add(parser, PACKET_GAP, GAP_DAMAGED);
		tree_reset(parser->tree);
		parser->is_synced = false;
	}
	parser->done += size;
	parser->batch->bytes += size;
}

/* A flag tells of trace that is lost after the piece, unless the tracer has told where. */
static enum gap gap_at_end(const struct parser *parser)
{
	const struct piece *piece = &parser->part.piece;
	uint64_t flags = piece->flags & PIECE_GAP_FLAGS;

	if (piece->is_missing)
		return GAP_UNSAVED;
	if (flags && !(flags == PERF_AUX_FLAG_PARTIAL && parser->has_overflowed))
		return GAP_DRIVER;
	if (parser->tree && !parser->has_begun && parser->skipped > MAX_PADDING &&
	    !(piece->flags & PERF_AUX_FLAG_OVERWRITE))
		return GAP_DAMAGED;
	return GAP_NONE;
}

static void end_part(struct parser *parser)
{
	packet_add(parser, PACKET_END, gap_at_end(parser));
	packets_date(parser, 0);
	parser->in_part = false;
}

/* Fill @batch with the next packets. It stays empty if the recording has none. */
void parser_fill(struct parser *parser, struct batch *batch)
{
	size_t share = ALL_BATCHES / parser->recording->tracers.count;
	size_t size = MIN(MAX(share, READ_SIZE), LARGE_BATCH);
	bool waits = false;

	batch->packets.count = 0;
	batch->parts.count = 0;
	batch->bytes = 0;
	parser->batch = batch;
	while (!batch->packets.count || batch->bytes < (waits ? MAX_BATCH : size)) {
		if (!parser->in_part && !begin_part(parser))
			break;
		if (parser->done < parser->part.piece.size)
			feed(parser);
		if (parser->in_part && parser->done == parser->part.piece.size)
			end_part(parser);
		waits = parser->awaits_time && parser->clock->has_times;
	}
	packets_date(parser, 0);
}

/* Move to the next piece, and find its last @timestamp or 0. Returns false if there is none. */
bool parser_last_timestamp(struct parser *parser, uint64_t *timestamp)
{
	struct piece *piece = &parser->part.piece;
	struct batch batch = {};
	bool is_foreign = false;
	uint64_t skip;

	if (!piece_next(parser->recording, &parser->cursor, piece))
		return false;
	skip = (piece->size - MIN(piece->size, 4 * READ_SIZE)) / FRAME_SIZE * FRAME_SIZE;
	piece->position += skip;
	piece->size -= skip;
	parser->batch = &batch;
	parser->awaits_time = false;
	parser->timestamp = 0;
	parser->part.tracer = choose_tracer(parser, &is_foreign);
	if (parser->part.tracer && parser->part.tracer->protocol != PROTOCOL_ETM3) {
		start_tree(parser);
		for (parser->done = 0; parser->done < piece->size;)
			feed(parser);
	}
	parser->batch = NULL;
	free(batch.packets.at);
	*timestamp = parser->timestamp;
	return true;
}

/* Free what @parser holds. */
void parser_free(struct parser *parser)
{
	for_each(tree, parser->trees)
		tree_destroy(tree->handle);
	free(parser->trees.at);
	cursor_free(&parser->cursor);
}
