/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A ring of pages. Pure logic: any context, and the caller serialises.
 *
 * A position counts the bytes since the ring was made, and does not wrap at the ring's size.
 */
#ifndef CS_LIB_RING_H
#define CS_LIB_RING_H

#include <linux/minmax.h>
#include <linux/mm.h>
#include <linux/string.h>
#include <linux/types.h>

/* The unit of a sink's scatter-gather table. It divides every page size. */
#define CS_RING_BLOCK	4096UL

/*
 * How bytes travel from a sink into a ring. The consumer asks for a mode, and only
 * trace/buffer.c changes it. A record keeps the mode that it began in.
 *
 *	          the sink cannot              the system's only buffer, on an
 *	          map the ring                 ETR that can map the ring
 *	RAW  ------------------------>  DEMUX  ------------------------------>  IN_PLACE
 *	                                       <------------------------------
 *	the other three never change           a second buffer appears
 *
 * A record falls back from IN_PLACE or RAW to DEMUX while the ring has little room.
 */
enum cs_mode {
	CS_MODE_DEMUX,		/* through the sink's memory, the demux and a formatter */
	CS_MODE_OVERWRITE,	/* as DEMUX, but new bytes replace the oldest */
	CS_MODE_COUNT,		/* as DEMUX, but nobody reads them: only their number matters */
	CS_MODE_IN_PLACE,	/* an ETR writes frames straight into the ring */
	CS_MODE_RAW,		/* a TRBE writes its one tracer's bytes there, with no frames */
	CS_MODE_CIRCULAR,	/* they stay in the sink's circular buffer: the ring gets none */
};

/* Pages that a consumer lends. */
struct cs_ring {
	void **pages;		/* the kernel address of each */
	unsigned long size;	/* in bytes, a power of two */
	enum cs_mode mode;
	bool marks_ends;	/* the reader has to be shown where each record's trace ends */
	void *mapping;		/* from cs_direct_ops::map; for CIRCULAR a &struct cs_circular */
};

/* The bytes between two offsets in a record. */
struct cs_part {
	unsigned long from, to;
};

/* Of a record's first @size bytes, only the @parts can have a frame that cs_frame_has_sync(). */
struct cs_seen {
	unsigned long size, nr_parts;
	struct cs_part *parts;
};

/* The @size bytes at @pos, of which the first @from are known to show no overflow. */
struct cs_search {
	const struct cs_ring *ring;
	unsigned long pos, size, from;
	struct cs_seen seen;
};

/* The address of @pos. */
static inline void *cs_ring_at(const struct cs_ring *ring, unsigned long pos)
{
	return ring->pages[(pos & (ring->size - 1)) / PAGE_SIZE] + pos % PAGE_SIZE;
}

/* The address of @pos in a ring in CS_MODE_RAW. A whole ring's worth of bytes follows it. */
static inline u8 *cs_ring_raw_at(const struct cs_ring *ring, unsigned long pos)
{
	return ring->mapping + (pos & (ring->size - 1));
}

/* How many of the @size bytes at @pos lie in the same block. */
static inline unsigned long cs_ring_span(unsigned long pos, unsigned long size)
{
	return min(size, CS_RING_BLOCK - pos % CS_RING_BLOCK);
}

/*
 * Find the whole blocks in the @room bytes at @head. Returns their size in
 * bytes, and the position of the first in @start.
 *
 *	|  unread  :    |    block    |    block    |   :  unread  |
 *	           head  start                           head + room
 */
static inline unsigned long cs_ring_blocks(unsigned long head, unsigned long room,
					   unsigned long *start)
{
	unsigned long skip = -head % CS_RING_BLOCK;

	*start = head + skip;
	return room > skip ? round_down(room - skip, CS_RING_BLOCK) : 0;
}

/* Move @size bytes from @from back to @to, an earlier position. */
static inline void cs_ring_move(const struct cs_ring *ring, unsigned long to, unsigned long from,
				unsigned long size)
{
	unsigned long n;

	for (; size; to += n, from += n, size -= n) {
		n = cs_ring_span(to, cs_ring_span(from, size));
		memmove(cs_ring_at(ring, to), cs_ring_at(ring, from), n);
	}
}

void cs_ring_move_up(const struct cs_ring *ring, unsigned long to, unsigned long from,
		     unsigned long size);

#endif
