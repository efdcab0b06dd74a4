// SPDX-License-Identifier: GPL-2.0
/* Property tests of the module's pure logic. Each round has a seed of its own. */

#include <err.h>
#include <stdio.h>
#include <stdlib.h>

#include "unit.h"

static const struct {
	const char *name;
	void (*round)(void);
} tests[] = {
	{ "demux", test_demux },
	{ "demux-short-of-room", test_demux_short_of_room },
	{ "demux-sealed", test_demux_sealed },
	{ "demux-overwriting", test_demux_overwriting },
	{ "demux-seen", test_demux_seen },
	{ "mark", test_mark },
	{ "trim", test_trim },
	{ "ring", test_ring },
	{ "snapshot", test_snapshot },
	{ "path", test_path },
	{ "trace-ids", test_trace_ids },
	{ "etm3-view", test_etm3_view },
	{ "etm3-scan", test_etm3_scan },
	{ "etm4-config", test_etm4_config },
	{ "etm4-errata", test_etm4_errata },
	{ "etm4-strobe", test_etm4_strobe },
	{ "etm4-view", test_etm4_view },
	{ "etm4-scan", test_etm4_scan },
};

static unsigned long seed;

void check_failed(const char *file, int line, const char *condition)
{
	errx(1, "%s:%d: with seed %lu, this is false: %s", file, line, seed, condition);
}

unsigned long below(unsigned long limit)
{
	return random() % limit;
}

void append(struct bytes *bytes, const void *data, size_t size)
{
	const size_t unit = 4096;

	if (!bytes->at || (bytes->size + size) / unit != bytes->size / unit)
		bytes->at = realloc(bytes->at, ((bytes->size + size) / unit + 1) * unit);
	CHECK(bytes->at);
	memcpy(bytes->at + bytes->size, data, size);
	bytes->size += size;
}

struct bytes read_file(const char *path)
{
	FILE *file = fopen(path, "r");
	struct bytes frames = { 0 };
	u8 frame[CS_FRAME_SIZE];

	CHECK(file);
	while (fread(frame, sizeof(frame), 1, file))
		append(&frames, frame, sizeof(frame));
	fclose(file);
	return frames;
}

struct cs_ring make_ring(unsigned long nr_pages)
{
	struct cs_ring ring = { .size = nr_pages * PAGE_SIZE };

	ring.pages = calloc(nr_pages, sizeof(*ring.pages));
	CHECK(ring.pages);
	for (unsigned long i = 0; i < nr_pages; i++) {
		u32 *page = malloc(PAGE_SIZE);

		CHECK(page);
		for (size_t j = 0; j < PAGE_SIZE / sizeof(*page); j++)
			page[j] = random();
		ring.pages[i] = page;
	}
	return ring;
}

void free_ring(struct cs_ring *ring)
{
	for (unsigned long i = 0; i < ring->size / PAGE_SIZE; i++)
		free(ring->pages[i]);
	free(ring->pages);
}

u8 *copy_ring(const struct cs_ring *ring, unsigned long pos, unsigned long size)
{
	u8 *copy = malloc(size ?: 1);

	CHECK(copy);
	for (unsigned long i = 0; i < size; i++, pos++)
		copy[i] = ((u8 *)ring->pages[pos % ring->size / PAGE_SIZE])[pos % PAGE_SIZE];
	return copy;
}

int main(int argc, char **argv)
{
	if (argc == 3 && !strcmp(argv[1], "capture"))
		return printf("%u\n", demux_capture(argv[2])) < 0;
	if (argc == 6 && !strcmp(argv[1], "scan"))
		return printf("%u\n", scan_capture(argv[2], strtoul(argv[3], NULL, 0), atoi(argv[4]),
						   strtoul(argv[5], NULL, 0))) < 0;

	for (size_t i = 0; argc == 4 && i < ARRAY_SIZE(tests); i++) {
		if (strcmp(argv[1], tests[i].name))
			continue;
		seed = strtoul(argv[2], NULL, 0);
		for (long rounds = atol(argv[3]); rounds > 0; rounds--, seed++) {
			srandom(seed);
			tests[i].round();
		}
		return 0;
	}
	errx(2, "usage: unit TEST FIRST_SEED ROUNDS | unit capture FILE | unit scan FILE ID TRACER ETMCR");
}
