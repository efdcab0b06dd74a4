// SPDX-License-Identifier: GPL-2.0
/*
 * Finding out whether an ETMv3 or a PTM dropped trace. Once it has recovered, only
 * the reason in an I-sync packet tells. No A-sync need come with that, and its bytes
 * can be part of any other packet, so each packet has to be stepped over in turn.
 *
 * Pure logic: any context, no lock.
 */
#include <linux/kernel.h>

#include "lib/walk.h"
#include "sources/etm3-config.h"

/* Headers. Those of branches are odd, and those of atoms have bit 7 set. */
#define ASYNC			0x00
#define CYCLE_COUNT		0x04
#define ISYNC			0x08
#define VMID			0x3c
#define TIMESTAMP		0x42
#define TIMESTAMP_NEW_CLOCK	0x46
#define CONTEXTID		0x6e
#define ISYNC_WITH_COUNT	0x70
#define WAYPOINT		0x72

#define ISYNC_REASON		GENMASK(6, 5)
#define  REASON_PERIODIC	0
#define  REASON_OVERFLOW	2
#define ISYNC_IN_PROGRESS	BIT(7)

#define MORE			BIT(7)
#define EXTRA			BIT(6)
#define ADDRESS_BYTES		4
#define MAX_NUMBER_BYTES	5

struct reader {
	const struct cs_ring *ring;
	unsigned long pos, left;
	bool ours, ended;
	u8 *at, *end;
	u8 bytes[CS_FRAME_SIZE];

	bool is_ptm, has_short_branches, counts_cycles;
	u8 contextid_bytes, time_bytes;
};

/* After the end of the record the reader gives zeros, which end any packet. */
static noinline void etm3_refill(struct reader *reader)
{
	reader->at = reader->bytes;
	reader->end = reader->bytes;
	while (reader->end == reader->bytes && reader->left) {
		reader->end = cs_unframe(cs_frame_load(cs_ring_at(reader->ring, reader->pos)),
					 &reader->ours, reader->bytes);
		reader->pos += CS_FRAME_SIZE;
		reader->left -= CS_FRAME_SIZE;
	}
	reader->ended = reader->end == reader->bytes;
	if (reader->ended)
		*reader->end++ = 0;
}

static __always_inline u8 etm3_next_byte(struct reader *reader)
{
	if (unlikely(reader->at == reader->end))
		etm3_refill(reader);
	return *reader->at++;
}

static void etm3_skip(struct reader *reader, unsigned int count)
{
	while (count--)
		etm3_next_byte(reader);
}

/* Step over at most @count bytes, of which each says whether another follows. */
static void etm3_skip_number(struct reader *reader, unsigned int count)
{
	while (etm3_next_byte(reader) & MORE && --count)
		;
}

/* A PTM's cycle count. Its @first byte has another bit to say that more follow. */
static void etm3_skip_count(struct reader *reader, u8 first)
{
	if (first & EXTRA)
		etm3_skip_number(reader, MAX_NUMBER_BYTES - 1);
}

static void etm3_skip_any_count(struct reader *reader)
{
	if (reader->is_ptm && reader->counts_cycles)
		etm3_skip_count(reader, etm3_next_byte(reader));
}

/* Step over the address that begins with @byte. Returns whether more is said about it. */
static bool etm3_skip_address(struct reader *reader, u8 byte)
{
	unsigned int length = 1;

	for (; byte & MORE && length < MAX_NUMBER_BYTES; length++)
		byte = etm3_next_byte(reader);
	if (length == MAX_NUMBER_BYTES)
		return (byte & (MORE | EXTRA)) == EXTRA;
	return length > 1 && reader->has_short_branches && byte & EXTRA;
}

static void etm3_skip_branch(struct reader *reader, u8 header)
{
	if (etm3_skip_address(reader, header))
		etm3_skip_number(reader, reader->is_ptm ? 2 : 3);
	etm3_skip_any_count(reader);
}

/* Step past the end of the next A-sync, of which @zeros have been read. */
static void etm3_synchronise(struct reader *reader, unsigned int zeros)
{
	u8 byte;

	while (byte = etm3_next_byte(reader), !reader->ended) {
		if (byte == CS_SYNC_END && zeros >= ETM3_SYNC_ZEROS)
			return;
		zeros = byte ? 0 : zeros + 1;
	}
}

/* Step over the rest of an I-sync, and return its reason. */
static unsigned int etm3_read_i_sync(struct reader *reader)
{
	u8 info;

	etm3_skip(reader, reader->is_ptm ? ADDRESS_BYTES : reader->contextid_bytes);
	info = etm3_next_byte(reader);
	if (reader->is_ptm) {
		if (FIELD_GET(ISYNC_REASON, info) != REASON_PERIODIC)
			etm3_skip_any_count(reader);
		etm3_skip(reader, reader->contextid_bytes);
	} else {
		etm3_skip(reader, ADDRESS_BYTES);
		if (info & ISYNC_IN_PROGRESS)
			etm3_skip_address(reader, etm3_next_byte(reader));
	}
	return FIELD_GET(ISYNC_REASON, info);
}

/* Step over a packet that is neither a branch nor atoms. Returns whether it tells of overflow. */
static noinline bool etm3_read_other(struct reader *reader, u8 header)
{
	switch (header) {
	case ASYNC:
		etm3_synchronise(reader, 1);
		break;
	case ISYNC_WITH_COUNT:
		etm3_skip_number(reader, MAX_NUMBER_BYTES);
		fallthrough;
	case ISYNC:
		return etm3_read_i_sync(reader) == REASON_OVERFLOW;
	case CYCLE_COUNT:
		etm3_skip_number(reader, MAX_NUMBER_BYTES);
		break;
	case TIMESTAMP:
	case TIMESTAMP_NEW_CLOCK:
		etm3_skip_number(reader, reader->time_bytes);
		etm3_skip_any_count(reader);
		break;
	case WAYPOINT:
		etm3_skip(reader, etm3_skip_address(reader, etm3_next_byte(reader)));
		break;
	case CONTEXTID:
		etm3_skip(reader, reader->contextid_bytes);
		break;
	case VMID:
		etm3_skip(reader, 1);
		break;
	}
	return false;
}

/* Whether the @size bytes at @pos in @ring, sent by tracer @id under @etmcr, show an overflow. */
bool etm3_overflowed(const struct etm3_id *id, u32 etmcr, const struct cs_ring *ring,
		     unsigned long pos, unsigned long size)
{
	struct reader reader = {
		.ring = ring,
		.pos = pos,
		.left = size,
		.ours = true,
		.is_ptm = etm3_is_ptm(id),
		.has_short_branches = etm3_is_ptm(id) || id->idr & ETMIDR_SHORT_BRANCHES,
		.counts_cycles = etmcr & ETMCR_CYCLE_ACCURATE,
		.contextid_bytes = BIT(FIELD_GET(ETMCR_CONTEXTID_SIZE, etmcr)) / 2,
		.time_bytes = id->ccer & ETMCCER_LONG_TIME ? 9 : 7,
	};
	const bool atoms_have_counts = reader.is_ptm && reader.counts_cycles;

	/* A snapshot can begin anywhere. */
	etm3_synchronise(&reader, 0);
	while (!reader.ended) {
		u8 header = etm3_next_byte(&reader);

		if (header & 1)
			etm3_skip_branch(&reader, header);
		else if (!(header & MORE) && etm3_read_other(&reader, header))
			return true;
		else if (header & MORE && atoms_have_counts)
			etm3_skip_count(&reader, header);
	}
	return false;
}
