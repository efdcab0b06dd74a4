// SPDX-License-Identifier: GPL-2.0
/* A ring of pages. ring.h has the calling rules. */
#include <linux/kernel.h>
#include <linux/string.h>

#include "core/ring.h"

/*
 * Find the whole blocks in the @room bytes at @head. Returns their size in
 * bytes, and the position of the first in @start.
 *
 *	|  unread  :    |    block    |    block    |   :  unread  |
 *	           head  start                           head + room
 */
unsigned long cs_ring_blocks(unsigned long head, unsigned long room, unsigned long *start)
{
	unsigned long skip = -head % CS_RING_BLOCK;

	*start = head + skip;
	return room > skip ? round_down(room - skip, CS_RING_BLOCK) : 0;
}

/* Move @size bytes from @from back to @to, an earlier position. */
void cs_ring_move(const struct cs_ring *ring, unsigned long to, unsigned long from,
		  unsigned long size)
{
	unsigned long n;

	for (; size; to += n, from += n, size -= n) {
		n = cs_ring_span(to, cs_ring_span(from, size));
		memmove(cs_ring_at(ring, to), cs_ring_at(ring, from), n);
	}
}

static void exchange(const struct cs_ring *ring, unsigned long a, unsigned long b,
		     unsigned long size)
{
	unsigned long n, i;

	for (; size; a += n, b += n, size -= n) {
		u64 *x = cs_ring_at(ring, a), *y = cs_ring_at(ring, b);

		n = cs_ring_span(a, cs_ring_span(b, size));
		for (i = 0; i < n / sizeof(*x); i++)
			swap(x[i], y[i]);
	}
}

/*
 * Move every byte on by @distance, a multiple of 8 below the ring's size. The
 * two parts change places: each step puts the shorter one's worth where it belongs.
 */
void cs_ring_rotate(const struct cs_ring *ring, unsigned long distance)
{
	unsigned long pos = 0, first = ring->size - distance, second = distance;

	while (first && second) {
		if (first <= second) {
			exchange(ring, pos, pos + first, first);
			pos += first;
			second -= first;
		} else {
			exchange(ring, pos + first - second, pos + first, second);
			first -= second;
		}
	}
}
