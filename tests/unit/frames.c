// SPDX-License-Identifier: GPL-2.0
/* Sorting frames. OpenCSD says whose each byte is, before and after. */

#include <stdlib.h>

#include "lib/trim.h"
#include "unit.h"

#define MAX_FRAMES	3000

/* The last two stand for the formatter's own padding and triggers. */
static const u8 random_ids[] = { 0x10, 0x12, 0x14, 0x01, 0x6f, CS_ID_NULL, 0x7d };

static bool has_padding(const u8 *frame)
{
	for (int i = 0; i < CS_FRAME_SIZE; i += 2)
		if (frame[i] == CS_ID_BYTE(CS_ID_NULL))
			return true;
	return false;
}

/*
 * Frames of random data, with anything from no ID changes to one in every slot. They may be
 * broken into slices, each of which begins with an ID and ends in padding.
 */
static struct bytes random_frames(void)
{
	unsigned long sparseness = 1UL << below(12), nr_ids = 1 + below(ARRAY_SIZE(random_ids));
	unsigned long slice = below(2) ? 1 + below(20) : 0;
	struct bytes frames = { 0 };
	bool begins = true;

	for (unsigned long n = 1 + below(1 + below(MAX_FRAMES)); n; n--) {
		u8 frame[CS_FRAME_SIZE];

		for (int i = 0; i < CS_FRAME_SIZE; i++) {
			frame[i] = below(256) & (i & 1 ? 0xff : 0xfe);
			if (!(i & 1) && (!below(sparseness) || (!i && begins)))
				frame[i] = random_ids[below(nr_ids)] << 1 | 1;
		}
		begins = slice && !below(slice);
		if (begins)
			frame[2 + 2 * below(7)] = CS_ID_BYTE(CS_ID_NULL);
		append(&frames, frame, sizeof(frame));
	}
	return frames;
}

static void sort_in_pieces(struct cs_demux *demux, struct bytes frames)
{
	bool by_slice = below(2);

	while (frames.size) {
		size_t size = (1 + below(frames.size / CS_FRAME_SIZE)) * CS_FRAME_SIZE;

		for (size_t end = CS_FRAME_SIZE; by_slice && end < size; end += CS_FRAME_SIZE)
			if (has_padding(frames.at + end - CS_FRAME_SIZE) && below(4))
				size = end;
		demux->simd = below(2);
		cs_demux_frames(demux, frames.at, size);
		frames.at += size;
		frames.size -= size;
	}
}

/* Anywhere in the ring, and now and then just before positions wrap. */
static unsigned long random_start(const struct cs_ring *ring)
{
	unsigned long offset = below(ring->size / CS_FRAME_SIZE) * CS_FRAME_SIZE;

	return below(4) ? offset : -offset;
}

/* Return the bytes that a decoder finds from @pos to the record's end. All must be its own. */
static struct bytes read_back(const struct cs_formatter *fmt, unsigned long pos)
{
	unsigned long size = fmt->start + fmt->size - pos;
	u8 *frames = copy_ring(fmt->ring, pos, size);
	struct bytes sources[CS_NR_IDS];

	deformat(frames, size, sources);
	for (int id = 0; id < CS_NR_IDS; id++)
		CHECK(id == fmt->id || !sources[id].size);
	if (size)
		CHECK(!memcmp(frames + size - CS_FRAME_SIZE, (u8[CS_FRAME_SIZE]){ 1 },
			      CS_FRAME_SIZE));
	free(frames);
	return sources[fmt->id];
}

static bool starts_with(struct bytes whole, struct bytes part)
{
	return part.size <= whole.size && (!part.size || !memcmp(whole.at, part.at, part.size));
}

/* Give every source in @frames a ring that is large enough. Returns how many there were. */
static unsigned int sort_all(struct bytes frames, bool leave_some_out)
{
	static struct cs_formatter formatters[CS_NR_IDS];
	static struct cs_ring rings[CS_NR_IDS];
	struct bytes sources[CS_NR_IDS];
	struct cs_demux demux = { 0 };
	unsigned long nr_pages = 1;
	unsigned int count = 0;

	cs_demux_init(&demux);
	while (nr_pages * PAGE_SIZE < 2 * frames.size + CS_TRAILER_SIZE)
		nr_pages *= 2;
	deformat(frames.at, frames.size, sources);
	for (int id = 0; id < CS_NR_IDS; id++) {
		if (!sources[id].size || (leave_some_out && !below(4)))
			continue;
		rings[id] = make_ring(nr_pages);
		cs_formatter_open(&formatters[id], &rings[id], id, random_start(&rings[id]),
				  rings[id].size);
		cs_demux_attach(&demux, &formatters[id]);
	}

	sort_in_pieces(&demux, frames);

	for (int id = 0; id < CS_NR_IDS; id++) {
		struct bytes got;

		if (demux.owner[id] != &formatters[id])
			continue;
		cs_demux_detach(&demux, &formatters[id]);
		cs_formatter_seal(&formatters[id]);
		cs_formatter_close(&formatters[id], 0);
		got = read_back(&formatters[id], formatters[id].start);
		CHECK(got.size == sources[id].size && starts_with(sources[id], got));
		CHECK(!formatters[id].dropped);
		CHECK(formatters[id].size <= frames.size + frames.size / 7 + CS_TRAILER_SIZE);
		free(got.at);
		free_ring(&rings[id]);
		count++;
	}
	CHECK(!demux.nr_formatters);
	free_sources(sources);
	return count;
}

void test_demux(void)
{
	struct bytes frames = random_frames();

	sort_all(frames, true);
	free(frames.at);
}

unsigned int demux_capture(const char *path)
{
	struct bytes frames = read_file(path);
	unsigned int count = sort_all(frames, false);

	free(frames.at);
	return count;
}

/* Sort random frames into @fmt, which is open. Returns what its source sent. */
static struct bytes sort_one(struct cs_formatter *fmt)
{
	struct bytes frames = random_frames(), sources[CS_NR_IDS], sent;
	struct cs_demux demux = { 0 };

	cs_demux_init(&demux);
	cs_demux_attach(&demux, fmt);
	sort_in_pieces(&demux, frames);
	deformat(frames.at, frames.size, sources);
	sent = sources[fmt->id];
	sources[fmt->id].at = NULL;
	free_sources(sources);
	free(frames.at);
	return sent;
}

/* What fits is kept, the loss is known, and bytes that are not yet read stay intact. */
void test_demux_short_of_room(void)
{
	struct cs_ring ring = make_ring(1UL << below(3));
	unsigned long start = random_start(&ring), room = below(1 + below(ring.size));
	u8 *before = copy_ring(&ring, start, ring.size), *after;
	struct cs_formatter fmt;
	struct bytes sent, got;

	cs_formatter_open(&fmt, &ring, random_ids[0], start, room);
	sent = sort_one(&fmt);
	cs_formatter_seal(&fmt);
	cs_formatter_close(&fmt, 0);
	got = read_back(&fmt, start);
	after = copy_ring(&ring, start, ring.size);

	CHECK(fmt.size <= room);
	CHECK(!memcmp(before + fmt.size, after + fmt.size, ring.size - fmt.size));
	CHECK(starts_with(sent, got));
	CHECK(fmt.dropped == sent.size - got.size);
	CHECK(!fmt.dropped || fmt.size + CS_TRAILER_SIZE + CS_FRAME_SIZE > room);

	free(before);
	free(after);
	free(sent.at);
	free(got.at);
	free_ring(&ring);
}

/* A mark follows the trace of any record that has some, with frames or without. */
void test_mark(void)
{
	u8 mark[CS_MARK_SIZE] = { below(256), below(256), 1 + below(255) }, *copy;
	u32 word = mark[0] | mark[1] << 8 | mark[2] << 16;
	struct bytes sent, sources[CS_NR_IDS];
	struct cs_ring ring = make_ring(64);
	struct cs_formatter fmt;

	cs_formatter_open(&fmt, &ring, random_ids[0], random_start(&ring), ring.size);
	sent = sort_one(&fmt);
	cs_formatter_seal(&fmt);
	cs_formatter_close(&fmt, word);
	copy = copy_ring(&ring, fmt.start, fmt.size);
	deformat(copy, fmt.size, sources);
	append(&sent, mark, fmt.size ? sizeof(mark) : 0);
	CHECK(sources[fmt.id].size == sent.size && starts_with(sent, sources[fmt.id]));
	free(copy);

	ring.mode = CS_MODE_RAW;
	cs_formatter_open(&fmt, &ring, random_ids[0], ring.size - below(6), ring.size);
	cs_formatter_close(&fmt, word);
	CHECK(!fmt.size);
	fmt.size = 1;
	cs_formatter_close(&fmt, 0);
	cs_formatter_close(&fmt, word);
	copy = copy_ring(&ring, fmt.start + 1, sizeof(mark));
	CHECK(fmt.size == 1 + sizeof(mark) && !memcmp(copy, mark, sizeof(mark)));

	free(copy);
	free(sent.at);
	free_sources(sources);
	free_ring(&ring);
}

/* All that came before a hole is kept, as far as it fits, and nothing after it. */
void test_demux_sealed(void)
{
	struct cs_ring ring = make_ring(1UL << below(5));
	unsigned long start = random_start(&ring), room = below(ring.size), dropped;
	struct bytes sent, later, got;
	struct cs_formatter fmt;

	cs_formatter_open(&fmt, &ring, random_ids[0], start, room);
	sent = sort_one(&fmt);
	dropped = fmt.dropped;
	cs_formatter_seal(&fmt);
	later = sort_one(&fmt);
	cs_formatter_seal(&fmt);
	cs_formatter_close(&fmt, 0);
	got = read_back(&fmt, start);

	CHECK(fmt.size <= room);
	CHECK(got.size == sent.size - dropped && starts_with(sent, got));
	CHECK(fmt.dropped == dropped + later.size);

	free(sent.at);
	free(later.at);
	free(got.at);
	free_ring(&ring);
}

/* A snapshot can start at any frame. It gives the newest bytes, from its first block on. */
void test_demux_overwriting(void)
{
	struct cs_ring ring = make_ring(1UL << below(3));
	struct cs_formatter fmt;
	struct bytes sent, got;
	unsigned long size;

	ring.mode = CS_MODE_OVERWRITE;
	cs_formatter_open(&fmt, &ring, random_ids[0], random_start(&ring), INT64_MAX);
	sent = sort_one(&fmt);
	cs_formatter_seal(&fmt);
	cs_formatter_close(&fmt, 0);
	size = below(min(fmt.size, ring.size) / CS_FRAME_SIZE + 1) * CS_FRAME_SIZE;
	got = read_back(&fmt, fmt.start + fmt.size - size);

	CHECK(got.size <= sent.size);
	CHECK(!got.size || !memcmp(sent.at + sent.size - got.size, got.at, got.size));
	/* Each block begins with an ID. */
	for (unsigned long pos = fmt.start + fmt.size - size; size; pos++, size--)
		CHECK(pos % CS_RING_BLOCK || *(u8 *)cs_ring_at(&ring, pos) & 1);

	free(sent.at);
	free(got.at);
	free_ring(&ring);
}

static bool is_in_part(const struct cs_seen *seen, unsigned long offset)
{
	for (unsigned long i = 0; i < seen->nr_parts; i++)
		if (offset >= seen->parts[i].from && offset < seen->parts[i].to)
			return true;
	return false;
}

static unsigned long size_of_parts(const struct cs_seen *seen)
{
	unsigned long size = 0;

	for (unsigned long i = 0; i < seen->nr_parts; i++)
		size += seen->parts[i].to - seen->parts[i].from;
	return size;
}

/* A search that trusts the formatter misses no A-sync, and of one source's run reads nothing else. */
void test_demux_seen(void)
{
	unsigned long rarity = 2UL << below(10), searched = CS_FRAME_SIZE;
	struct cs_ring ring = make_ring(64);
	struct cs_demux demux = { 0 };
	bool is_run = below(2);
	struct cs_formatter fmt;

	cs_demux_init(&demux);
	cs_formatter_open(&fmt, &ring, random_ids[0], random_start(&ring), ring.size);
	cs_demux_attach(&demux, &fmt);
	demux.id = fmt.id;
	for (int round = 0; round < 4; round++) {
		struct bytes frames = random_frames();
		unsigned long nr_syncs = 0;

		for (size_t i = 0; is_run && i < frames.size; i += 2)
			frames.at[i] &= 0xfe;
		for (size_t i = 0; i + CS_FRAME_SIZE < frames.size; i += CS_FRAME_SIZE)
			if (!below(rarity))
				memset(frames.at + i + below(CS_FRAME_SIZE), 0, 1 + below(CS_FRAME_SIZE));
		demux.simd = below(2);
		if (is_run)
			cs_demux_frames(&demux, frames.at, frames.size);
		else
			sort_in_pieces(&demux, frames);

		CHECK(fmt.seen.size <= fmt.size && fmt.seen.nr_parts <= CS_MAX_PARTS);
		for (unsigned long at = searched; at < fmt.size; at += CS_FRAME_SIZE) {
			bool has_sync = cs_frame_has_sync(cs_frame_load(cs_ring_at(&ring, fmt.start + at)));

			nr_syncs += has_sync;
			CHECK(!has_sync || at >= fmt.seen.size || is_in_part(&fmt.seen, at));
		}
		/* One more part is the frame that names the source. */
		if (is_run && !round && demux.simd && frames.size >= 8 * CS_FRAME_SIZE && nr_syncs < CS_MAX_PARTS)
			CHECK(fmt.seen.size == fmt.size && size_of_parts(&fmt.seen) == (nr_syncs + 1) * CS_FRAME_SIZE);
		searched += CS_FRAME_SIZE * below((fmt.size - min(fmt.size, searched)) / CS_FRAME_SIZE + 1);
		cs_formatter_forget(&fmt, searched);
		CHECK(!fmt.seen.nr_parts || fmt.parts[0].to > searched);
		free(frames.at);
	}
	free_ring(&ring);
}

/* Frames of one source whose data has A-syncs of @zeros, as a sink that others share makes them. */
static struct bytes frames_with_syncs(unsigned int zeros)
{
	unsigned long rarity = 2UL << below(11), run = below(2) ? zeros + 1 : 0;
	struct bytes frames = { 0 };
	bool ours = false;

	for (unsigned long n = 1 + below(1 + below(MAX_FRAMES)); n; n--) {
		u8 frame[CS_FRAME_SIZE] = { 0 };

		for (int i = 0; i < CS_FRAME_DATA; i++) {
			u8 byte = below(4) ? below(256) : below(2) * 0x80;

			if (!(i & 1) && (!ours || !below(100))) {
				ours = below(4);
				frame[i] = CS_ID_BYTE(ours ? 0x10 : 0x12);
				continue;
			}
			if (ours && !run && !below(rarity))
				run = zeros + below(2);
			if (ours && run)
				byte = --run ? 0 : 0x80;
			frame[i] = i & 1 ? byte : byte & 0xfe;
			frame[CS_FRAME_DATA] |= (byte & ~i & 1) << i / 2;
		}
		append(&frames, frame, sizeof(frame));
	}
	return frames;
}

/* Return how many of @bytes come up to the end of their first A-sync, or of their last; or 0. */
static size_t end_of_sync(struct bytes bytes, unsigned int zeros, bool last)
{
	size_t found = 0, run = 0;

	for (size_t i = 0; i < bytes.size && (last || !found); i++) {
		if (bytes.at[i] == 0x80 && run >= zeros)
			found = i + 1;
		run = bytes.at[i] ? 0 : run + 1;
	}
	return found;
}

/* What is left lies between the first A-sync and one of the last, and then has the mark. */
void test_trim(void)
{
	static const struct cs_sync_rules protocols[] = { { 11, 2, { 0, 5 } }, { 5, 0, {} } };
	const struct cs_sync_rules *rules = &protocols[below(2)];
	struct bytes frames = frames_with_syncs(rules->zeros), before, after, early;
	struct cs_ring ring = make_ring(32);
	static struct cs_formatter fmt;
	struct cs_demux demux = { 0 };
	unsigned long size, first;

	ring.mode = CS_MODE_OVERWRITE;
	cs_demux_init(&demux);
	cs_formatter_open(&fmt, &ring, 0x10, random_start(&ring),
			  below(2) ? ring.size : below(9000));
	cs_demux_attach(&demux, &fmt);
	sort_in_pieces(&demux, frames);
	cs_formatter_seal(&fmt);
	cs_formatter_close(&fmt, 0);
	size = fmt.size;
	before = read_back(&fmt, fmt.start);
	early = (struct bytes){ before.at, before.size - min(before.size, (size_t)CS_FRAME_DATA) };

	cs_trim_record(&fmt, rules);
	after = read_back(&fmt, fmt.start);
	CHECK(fmt.size <= size);
	CHECK(after.size || !end_of_sync(early, rules->zeros, false));
	if (after.size) {
		first = end_of_sync(before, rules->zeros, false) - rules->zeros - 1;
		after.size -= rules->mark_size;
		CHECK(!memcmp(after.at + after.size, rules->mark, rules->mark_size));
		CHECK(starts_with((struct bytes){ before.at + first, before.size - first }, after));
		CHECK(end_of_sync(after, rules->zeros, true) == after.size);
		CHECK(first + after.size >= end_of_sync(early, rules->zeros, true));
	}
	free(before.at);
	free(after.at);
	free(frames.at);
	free_ring(&ring);
}
