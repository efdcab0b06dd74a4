// SPDX-License-Identifier: GPL-2.0
/*
 * Matching decoded instructions against those that were executed.
 *
 * Up to the first permitted gap they are compared as they come. After it, each
 * piece between two gaps is reduced to a polynomial hash, and placed at the
 * earliest point where the execution has the same. That finds an order for the
 * pieces whenever there is one, in one pass, however alike a loop's rounds are.
 */

#include "exact.h"

#define PRIME	((1ULL << 61) - 1)
#define BASE	0x0123456789abcdefULL

static const struct record_slice *entry_at(const struct stream *stream,
					   const struct cursor *cursor)
{
	return stream->slices.at[cursor->slice]->entry;
}

static void enter_slice(const struct stream *stream, struct cursor *cursor)
{
	const struct slice *slice = stream->slices.at[cursor->slice];

	cursor->walk = walk_slice(slice);
	cursor->resumed = slice->resumed;
	cursor->slice_position = cursor->position;
}

static const struct record_block *take_block(const struct stream *stream, struct cursor *cursor)
{
	const struct comparison *comparison = stream->comparison;

	while (cursor->slice < stream->slices.count) {
		struct block *block = next_block(&comparison->execution, &cursor->walk);

		if (block &&
		    triggers_pass(&comparison->options.triggers, &cursor->resumed, block->entry) &&
		    (block->entry->level & comparison->recording.levels))
			return block->entry;
		if (!block && ++cursor->slice < stream->slices.count)
			enter_slice(stream, cursor);
	}
	return NULL;
}

/* Find the next instructions that are expected: one at a time in T32, or with a filter. */
static void refill(const struct stream *stream, struct cursor *cursor)
{
	const struct filter *filter = &stream->comparison->options.filter;
	const struct record_block *block = cursor->block;

	do {
		if (!block || cursor->taken == block->count) {
			block = cursor->block = take_block(stream, cursor);
			cursor->left = cursor->taken = 0;
			if (!block)
				return;
			cursor->next_address = block->address;
		}
		cursor->address = cursor->next_address;
		cursor->left = filter->active || block->isa == ISA_T32 ? 1 : block->count;
		cursor->next_address += size_of(block->isa, opcodes_of(block)[cursor->taken]);
		cursor->taken += cursor->left;
	} while (filter->active && !filter_passes(filter, &cursor->started, cursor->address));
}

/* Return the outcome of the last of the next @count instructions. */
static enum outcome outcome_after(const struct cursor *cursor, uint32_t count)
{
	return cursor->block->last_failed && count == cursor->left &&
	       cursor->taken == cursor->block->count ? FAILED : PASSED;
}

static void advance(const struct stream *stream, struct cursor *cursor, uint32_t count)
{
	cursor->address += 4ULL * count;
	cursor->position += count;
	cursor->left -= count;
	if (!cursor->left)
		refill(stream, cursor);
}

static void begin(struct stream *stream)
{
	if (!stream->begun && stream->slices.count) {
		enter_slice(stream, &stream->cursor);
		refill(stream, &stream->cursor);
	}
	stream->begun = true;
}

const struct slice *stream_slice(struct stream *stream)
{
	begin(stream);
	return stream->cursor.left ? stream->slices.at[stream->cursor.slice] : NULL;
}

/* Return the first slice from @n on that fits @clue and is not of the program @other_than. */
static size_t next_fit(const struct stream *stream, size_t n, const struct clue *clue,
		       const struct image *other_than)
{
	for (; n < stream->slices.count; n++) {
		const struct slice *slice = stream->slices.at[n];

		if (slice->image != other_than &&
		    (context_of(slice->entry) & clue->context_mask) == clue->context)
			break;
	}
	return n;
}

/* Return whether the next program after slice @n takes over at @clue, with other code than @opcode. */
static bool is_switch(const struct stream *stream, size_t n, const struct clue *clue, uint32_t opcode)
{
	const struct block *first;
	struct walk walk;

	n = next_fit(stream, n, clue, stream->slices.at[n]->image);
	if (n == stream->slices.count)
		return false;
	walk = walk_slice(stream->slices.at[n]);
	first = next_block(&stream->comparison->execution, &walk);
	return first && first->entry->address == clue->address && *opcodes_of(first->entry) != opcode;
}

bool stream_guess_opcode(struct stream *stream, const struct clue *clue, uint32_t *opcode)
{
	size_t n = stream->guess > stream->cursor.slice ? stream->guess : stream->cursor.slice;
	const struct image *image = NULL;

	while ((n = next_fit(stream, n, clue, image)) < stream->slices.count) {
		image = stream->slices.at[n]->image;
		if (image_opcode(image, clue->address, opcode) &&
		    !(clue->restarted && is_switch(stream, n, clue, *opcode))) {
			stream->guess = n;
			return true;
		}
	}
	return false;
}

static const char *describe(char *text, size_t size, const struct run *run)
{
	static const char *const isas[] = { "A64", "A32", "T32" };
	static const char *const outcomes[] = { "", ", passed", ", failed" };
	char context[32] = "";

	if (run->context_mask)
		snprintf(context, sizeof(context), ", context %u", run->context);
	snprintf(text, size, "0x%" PRIx64 " (%s%s, CPU %u%s)", run->address, isas[run->isa],
		 outcomes[run->outcome], run->cpu, context);
	return text;
}

static _Noreturn void differ(const struct stream *stream, struct run *executed, struct run *decoded)
{
	uint32_t skipped = executed->address == decoded->address &&
			   executed->outcome != decoded->outcome ? executed->count - 1 : 0;
	char was[96], is[96];

	executed->address += 4ULL * skipped;
	decoded->address += 4ULL * skipped;
	mismatch("instruction %" PRIu64 " was %s in thread %u, but decoded as %s",
		 stream->cursor.position + skipped, describe(was, sizeof(was), executed),
		 entry_at(stream, &stream->cursor)->tid, describe(is, sizeof(is), decoded));
}

/* Return the next @count instructions, with as much as @decoded tells of its own. */
static struct run expected(const struct stream *stream, const struct cursor *cursor,
			   uint32_t count, const struct run *decoded)
{
	const struct record_slice *slice = entry_at(stream, cursor);

	return (struct run){
		.address = cursor->address,
		.count = count,
		.isa = cursor->block->isa,
		.outcome = decoded->outcome ? outcome_after(cursor, count) : UNKNOWN,
		.cpu = slice->cpu,
		.context = context_of(slice) & decoded->context_mask,
		.context_mask = decoded->context_mask,
	};
}

static void compare(struct stream *stream, const struct run *run)
{
	struct cursor *cursor = &stream->cursor;
	struct run decoded = *run;

	while (decoded.count) {
		uint32_t same = decoded.count < cursor->left ? decoded.count : cursor->left;
		struct run executed;

		if (!same)
			mismatch("decoded 0x%" PRIx64 " on CPU %u after all %" PRIu64
				 " instructions that were executed", decoded.address, run->cpu,
				 cursor->position);
		decoded.outcome = same == decoded.count ? run->outcome : UNKNOWN;
		executed = expected(stream, cursor, same, &decoded);
		if (decoded.address != executed.address || decoded.isa != executed.isa ||
		    decoded.outcome != executed.outcome || decoded.cpu != executed.cpu ||
		    decoded.context != executed.context)
			differ(stream, &executed, &decoded);
		advance(stream, cursor, same);
		decoded.address += 4ULL * same;
		decoded.count -= same;
	}
}

static uint64_t reduce(unsigned __int128 value)
{
	uint64_t sum = (value & PRIME) + (uint64_t)(value >> 61);

	sum = (sum & PRIME) + (sum >> 61);
	return sum >= PRIME ? sum - PRIME : sum;
}

/* Only ETMv3's outcomes count, since the record does not say which others a trace has. */
static uint64_t symbol(const struct stream *stream, const struct run *one)
{
	bool failed = one->outcome == FAILED && stream->comparison->tells_outcomes[one->cpu];
	uint64_t facts = (uint64_t)(one->cpu << 3 | one->isa << 1 | failed) << 32 | one->context;

	return reduce(one->address + facts * 0x9e3779b97f4a7c15);
}

static uint64_t extend(uint64_t hash, uint64_t next)
{
	return reduce((unsigned __int128)hash * BASE + next);
}

static uint64_t take_symbol(const struct stream *stream, struct cursor *cursor)
{
	struct run one = { .outcome = PASSED, .context_mask = stream->piece_context_mask };

	if (!cursor->left)
		mismatch("the %" PRIu64 " instructions decoded since the last gap were not "
			 "executed in that order, or trace is missing with no flag",
			 stream->piece_length);
	one = expected(stream, cursor, 1, &one);
	advance(stream, cursor, 1);
	return symbol(stream, &one);
}

static void list_piece(const struct stream *stream, const struct cursor *start, FILE *file)
{
	const struct slice *slice = stream->slices.at[start->slice];

	fprintf(file, "%u %" PRIu64 " %" PRIu64 "\n", slice->entry->tid,
		slice->before + start->position - start->slice_position, stream->piece_length);
}

/* With @last, nothing may be missing after the piece. */
static void place_piece(struct stream *stream, bool last)
{
	struct cursor head = stream->cursor, tail = head;
	uint64_t hash = 0, weight = 1;

	for (uint64_t i = 0; i < stream->piece_length; i++) {
		hash = extend(hash, take_symbol(stream, &head));
		weight = extend(weight, 0);
	}
	while (hash != stream->piece_hash || (last && head.left)) {
		hash = extend(hash, take_symbol(stream, &head));
		hash = reduce((unsigned __int128)(PRIME - weight) * take_symbol(stream, &tail) +
			      hash);
	}
	if (stream->comparison->options.windows)
		list_piece(stream, &tail, stream->comparison->options.windows);
	if (tail.position != stream->cursor.position) {
		stream->gaps++;
		stream->gap_end = tail.position;
	}
	stream->lost += tail.position - stream->cursor.position;
	stream->cursor = head;
	stream->piece_hash = stream->piece_length = 0;
}

static void take(struct stream *stream, const struct run *run)
{
	struct run one = *run;

	if (!stream->searching) {
		compare(stream, run);
		return;
	}
	stream->piece_context_mask = run->context_mask;
	stream->piece_length += run->count;
	for (; one.count--; one.address += 4)
		stream->piece_hash = extend(stream->piece_hash, symbol(stream, &one));
}

uint32_t stream_feed(struct stream *stream, const struct run *run)
{
	const struct filter *filter = &stream->comparison->options.filter;
	uint32_t outside = 0;
	struct run one;

	begin(stream);
	if (!filter->active) {
		take(stream, run);
		return 0;
	}
	one = *run;
	one.count = 1;
	for (uint32_t i = 1; i <= run->count; i++, one.address += 4) {
		one.outcome = i == run->count ? run->outcome : UNKNOWN;
		if (filter_passes(filter, &stream->decoded_started, one.address))
			take(stream, &one);
		else
			outside++;
	}
	return outside;
}

void stream_allow_gap(struct stream *stream)
{
	begin(stream);
	if (stream->piece_length)
		place_piece(stream, false);
	stream->searching = true;
}

void stream_finish(struct stream *stream)
{
	struct cursor *cursor = &stream->cursor;
	struct cursor missing;

	begin(stream);
	if (stream->piece_length)
		place_piece(stream, true);
	if (!cursor->left)
		return;

	missing = *cursor;
	while (cursor->left)
		advance(stream, cursor, cursor->left);
	if (!stream->searching)
		mismatch("%" PRIu64 " of %" PRIu64 " instructions are missing, from 0x%" PRIx64
			 " (CPU %u, thread %u) on", cursor->position - missing.position,
			 cursor->position, missing.address, entry_at(stream, &missing)->cpu,
			 entry_at(stream, &missing)->tid);
	stream->gaps++;
	stream->gap_end = cursor->position;
	stream->lost += cursor->position - missing.position;
}
