// SPDX-License-Identifier: GPL-2.0
/* How often each instruction of one image ran. Blocks overlap wherever a branch leads into one. */
#include "answers/coverage.h"

/* From @address on, instructions ran @count times. The branch just before it was @taken. */
struct edge {
	uint64_t address, count, taken;
};

static DECLARE_ARRAY(struct edge, edges);

static int compare_edges(const void *a, const void *b)
{
	return COMPARE(((const struct edge *)a)->address, ((const struct edge *)b)->address);
}

/* Make the counts those of @image. */
void counts_load(const struct image *image)
{
	uint64_t count = 0;
	size_t kept = 0;

	edges.count = 0;
	for (size_t n = 0; n <= image->mask; n++) {
		for (const struct block *block = image->blocks[n]; block; block = block->parts) {
			*PUSH(edges) = (struct edge){ block->start, block->runs, 0 };
			*PUSH(edges) = (struct edge){ block->end, -block->runs, block->taken };
		}
	}
	SORT(edges, compare_edges);
	for_each(edge, edges) {
		struct edge merged = *edge;

		count += edge->count;
		merged.count = count;
		if (kept && edges.at[kept - 1].address == edge->address)
			merged.taken += edges.at[--kept].taken;
		edges.at[kept++] = merged;
	}
	edges.count = kept;
}

/* Return how often the instruction at @address ran. */
uint64_t count_at(uint64_t address)
{
	size_t n = COUNT_BELOW(edges, address, address + 1);

	return n ? edges.at[n - 1].count : 0;
}

/* Return how often the branch that ends at @end was taken. */
uint64_t taken_before(uint64_t end)
{
	size_t n = COUNT_BELOW(edges, address, end);

	return n < edges.count && edges.at[n].address == end ? edges.at[n].taken : 0;
}
