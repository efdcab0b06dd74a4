// SPDX-License-Identifier: GPL-2.0
/*
 * Print the last branches of CPUs 0 and 1 in QEMU's record that do not lead to the next address,
 * as: CPU, its address, and what ran next. Where an exception came at once, that is a vector.
 * A CPU's list ends where it reaches the address END, or soon after the address PANIC.
 */
#include <stdlib.h>

#include "../exact/exact.h"

#define JUDGED_CPUS	2

/* Far more than lie between the oldest branch that is shown and the list's end. */
#define KEPT		2000000

/* What is shown ends at the panic. Millions follow if another CPU is waited for in vain. */
#define AFTER_PANIC	100000

static struct branch {
	uint64_t from, to;
} kept[JUDGED_CPUS][KEPT];
static uint64_t counts[JUDGED_CPUS];

static void print_kept(unsigned int cpu)
{
	for (uint64_t n = counts[cpu] < KEPT ? 0 : counts[cpu] - KEPT; n < counts[cpu]; n++)
		printf("%u %" PRIx64 " %" PRIx64 "\n", cpu, kept[cpu][n % KEPT].from,
		       kept[cpu][n % KEPT].to);
}

static bool is_branch(uint32_t opcode)
{
	return (opcode & 0x1c000000) == 0x14000000 && (opcode & 0xfe000000) != 0xd4000000;
}

int main(int argc, char **argv)
{
	static uint64_t branches[MAX_CPUS];
	uint64_t limits[JUDGED_CPUS] = { UINT64_MAX, UINT64_MAX };
	struct execution execution = {};
	uint64_t end, panic;

	if (argc != 4)
		bad_input("usage: taken RECORD END PANIC");
	end = strtoull(argv[2], NULL, 16);
	panic = strtoull(argv[3], NULL, 16);
	read_execution(argv[1], &execution);
	FOR_EACH(slice, execution.slices) {
		unsigned int cpu = slice->entry->cpu;
		uint64_t *from = &branches[cpu];
		struct walk walk = walk_slice(slice);
		struct block *block;

		while (cpu < JUDGED_CPUS && (block = next_block(&execution, &walk))) {
			const struct record_block *run = block->entry;

			if (run->address == end)
				limits[cpu] = 0;
			if (run->address == panic && limits[cpu] == UINT64_MAX)
				limits[cpu] = counts[cpu] + AFTER_PANIC;
			if (counts[cpu] >= limits[cpu])
				break;
			if (*from && run->address != *from + 4)
				kept[cpu][counts[cpu]++ % KEPT] =
					(struct branch){ *from, run->address };
			*from = is_branch(opcodes_of(run)[run->count - 1]) ?
				run->address + 4 * (run->count - 1) : 0;
		}
	}
	for (unsigned int cpu = 0; cpu < JUDGED_CPUS; cpu++)
		print_kept(cpu);
	return 0;
}
