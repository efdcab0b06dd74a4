// SPDX-License-Identifier: GPL-2.0
/*
 * The layout of a snapshot's ring, against perf's rules for saving it and for matching
 * records to what it saved. The trace is a count, so each word tells where it came from.
 */

#include <stdlib.h>

#include "lib/snapshot.h"
#include "unit.h"

#define RECORDS	60

struct recording {
	struct cs_ring ring;
	struct cs_snapshot snapshot;
	struct cs_extent extents[RECORDS * CS_MAX_EXTENTS];
	unsigned int nr_extents;
	unsigned long perf_head, saved_head;
	u32 starts[RECORDS];
	unsigned int nr_starts;
	u32 words;
};

static void write_record(struct recording *recording, unsigned long size)
{
	recording->starts[recording->nr_starts++] = recording->words;
	for (unsigned long i = 0; i < size; i += sizeof(u32))
		*(u32 *)cs_ring_at(&recording->ring, recording->snapshot.next + i) = recording->words++;
	cs_snapshot_add(&recording->snapshot, &recording->ring, size, false);
}

static bool starts_a_record(const struct recording *recording, u32 word)
{
	for (unsigned int i = 0; i < recording->nr_starts; i++)
		if (recording->starts[i] == word)
			return true;
	return false;
}

/* The records within the chunk name the newest trace, in order, and cut it only with a flag. */
static void take_snapshot(struct recording *recording)
{
	const struct cs_ring *ring = &recording->ring;
	unsigned long head = recording->snapshot.head, found = 0;
	bool flagged = false;
	u32 next = 0;

	CHECK(head != recording->saved_head && (head - recording->saved_head) % ring->size == 0);
	for (unsigned int i = 0; i < recording->nr_extents; i++) {
		const struct cs_extent *extent = &recording->extents[i];
		unsigned long pos = extent->end - extent->size;

		if (pos < head - ring->size || extent->end > head)
			continue;
		/* An earlier chunk would get it first. */
		CHECK(extent->end > recording->saved_head);
		if (found)
			CHECK(flagged || starts_a_record(recording, next));
		else
			next = *(u32 *)cs_ring_at(ring, pos);
		for (; pos < extent->end; pos += sizeof(u32))
			CHECK(*(u32 *)cs_ring_at(ring, pos) == next++);
		found += extent->size;
		flagged = extent->gap;
	}
	CHECK(next == recording->words);
	CHECK(found >= min(recording->words * sizeof(u32), ring->size / 10 * 9));
	recording->saved_head = head;
	recording->snapshot.stale = true;
}

void test_snapshot(void)
{
	struct recording recording = { .ring = make_ring((128 << 10) / PAGE_SIZE << below(2)) };
	unsigned long largest = recording.ring.size >> below(7);

	/* An earlier area may have left its head anywhere. */
	recording.perf_head = below(2) ? below(4 * recording.ring.size) : 0;
	recording.saved_head = round_up(recording.perf_head, recording.ring.size);
	for (unsigned int i = below(RECORDS); i < RECORDS; i++) {
		unsigned long size = CS_FRAME_SIZE + round_down(below(largest), CS_FRAME_SIZE);

		if (!below(10))
			size = recording.ring.size * (1 + below(2)) - recording.snapshot.next ?: size;
		write_record(&recording, size);
		if (!below(3))
			continue;
		recording.nr_extents += cs_snapshot_name(&recording.snapshot, &recording.ring,
							 recording.perf_head,
							 recording.extents + recording.nr_extents);
		CHECK(recording.snapshot.head >= recording.perf_head);
		recording.perf_head = recording.snapshot.head;
		if (!below(8))
			take_snapshot(&recording);
	}
	free_ring(&recording.ring);
}
