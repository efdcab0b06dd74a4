// SPDX-License-Identifier: GPL-2.0
/*
 * Print each branch of CPUs 0 and 1 in QEMU's record that does not lead to the next address, as:
 * CPU, its address, and what ran next. Where an exception came at once, that is a vector.
 */
#include "../exact/exact.h"

#define JUDGED_CPUS	2

static bool is_branch(uint32_t opcode)
{
	return (opcode & 0x1c000000) == 0x14000000 && (opcode & 0xfe000000) != 0xd4000000;
}

int main(int argc, char **argv)
{
	static uint64_t branches[MAX_CPUS];
	struct execution execution = {};

	if (argc != 2)
		bad_input("usage: taken RECORD");
	read_execution(argv[1], &execution);
	FOR_EACH(slice, execution.slices) {
		uint64_t *from = &branches[slice->entry->cpu];
		struct walk walk = walk_slice(slice);
		struct block *block;

		while (slice->entry->cpu < JUDGED_CPUS && (block = next_block(&execution, &walk))) {
			const struct record_block *run = block->entry;

			if (*from && run->address != *from + 4)
				printf("%u %" PRIx64 " %" PRIx64 "\n", slice->entry->cpu, *from,
				       run->address);
			*from = is_branch(opcodes_of(run)[run->count - 1]) ?
				run->address + 4 * (run->count - 1) : 0;
		}
	}
	return 0;
}
