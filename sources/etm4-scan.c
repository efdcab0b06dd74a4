// SPDX-License-Identifier: GPL-2.0
/*
 * Finding out whether an ETMv4 dropped trace. No register tells: there is only
 * the Overflow packet, 00 05, in the trace itself. Those bytes can also be part
 * of another packet, but an overflow makes the tracer synchronise, and an A-sync
 * (eleven 00, then 80) cannot be mistaken. So the packet counts if it is next to
 * an A-sync, or is the last thing that the tracer sent.
 *
 * Pure logic: any context, no lock.
 */
#include <linux/kernel.h>

#include "core/frames.h"
#include "sources/etm4-config.h"

#define OVERFLOW	0x05
#define ASYNC_ZEROS	11
#define ASYNC_END	0x80

/* The last byte that was not zero, if it ended one of these packets. */
enum mark {
	MARK_NONE,
	MARK_ASYNC,
	MARK_OVERFLOW,
};

struct scan {
	enum mark mark;
	unsigned int zeros;
	u8 id;
};

static bool scan_byte(struct scan *scan, u8 byte)
{
	enum mark before = scan->mark;
	unsigned int zeros = scan->zeros;

	if (!byte) {
		scan->zeros++;
		return false;
	}

	scan->zeros = 0;
	scan->mark = MARK_NONE;
	if (byte == OVERFLOW && zeros) {
		scan->mark = MARK_OVERFLOW;
		return before == MARK_ASYNC && zeros == 1;
	}
	if (byte == ASYNC_END && zeros >= ASYNC_ZEROS) {
		scan->mark = MARK_ASYNC;
		return before == MARK_OVERFLOW && zeros == ASYNC_ZEROS;
	}
	return false;
}

static bool has_zero_byte(u64 word)
{
	return (word - 0x0101010101010101ULL) & ~word & 0x8080808080808080ULL;
}

/* A frame with no zero and no ID leaves a scan that is at rest as it is. */
static bool is_dull(const struct scan *scan, const __le64 *frame)
{
	return scan->mark == MARK_NONE && !scan->zeros && !cs_frame_has_id(frame) &&
	       !has_zero_byte(le64_to_cpu(frame[0])) &&
	       !has_zero_byte(le64_to_cpu(frame[1]) | 0xffULL << 56);
}

static bool scan_frame(struct scan *scan, const u8 *frame)
{
	struct cs_frame_bytes bytes;
	unsigned int i;

	scan->id = cs_frame_split(frame, scan->id, &bytes);
	for (i = 0; i < bytes.count; i++)
		if (cs_id_is_source(bytes.id[i]) && scan_byte(scan, bytes.data[i]))
			return true;
	return false;
}

/* cs_source_ops::overflowed */
bool etm4_overflowed(const struct cs_ring *ring, unsigned long pos, unsigned long size)
{
	struct scan scan = { .id = CS_ID_NULL };
	unsigned long n, i;

	for (; size; pos += n, size -= n) {
		const void *frames = cs_ring_at(ring, pos);

		n = cs_ring_span(pos, size);
		for (i = 0; i < n; i += CS_FRAME_SIZE)
			if (!is_dull(&scan, frames + i) && scan_frame(&scan, frames + i))
				return true;
	}
	return scan.mark == MARK_OVERFLOW && !scan.zeros;
}
