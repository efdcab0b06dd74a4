// SPDX-License-Identifier: GPL-2.0
/* A ring of pages. ring.h has the calling rules. */
#include <linux/kernel.h>
#include <linux/string.h>

#include "lib/ring.h"

/* Move @size bytes from @from on to @to, a later position. */
void cs_ring_move_up(const struct cs_ring *ring, unsigned long to, unsigned long from,
		     unsigned long size)
{
	unsigned long n;

	while (size) {
		n = min((to + size - 1) % CS_RING_BLOCK, (from + size - 1) % CS_RING_BLOCK) + 1;
		n = min(n, size);
		size -= n;
		memmove(cs_ring_at(ring, to + size), cs_ring_at(ring, from + size), n);
	}
}
