// SPDX-License-Identifier: GPL-2.0
/*
 * Print each taken branch of user code in QEMU's record, as: thread, kind, the address after it,
 * its target, and the time. That counts all instructions, so it is in nanoseconds if only one CPU
 * is online. Where the CPU has been idle, it jumps by IDLE.
 */
#include <string.h>

#include "../exact/exact.h"

#define IDLE	(1ULL << 40)

struct thread {
	uint64_t end, time;
	uint32_t opcode;
	bool was_in_kernel;
};

static const char *kind_of(const struct thread *thread, uint64_t target)
{
	uint32_t opcode = thread->opcode;

	if ((opcode & 0xfc000000) == 0x94000000 || (opcode & 0xfeff0000) == 0xd63f0000)
		return "call";
	if ((opcode & 0xffff0000) == 0xd65f0000)
		return "return";
	if ((opcode & 0xfeff0000) == 0xd61f0000)
		return "indirect";
	if (target == thread->end && (opcode & 0xfc000000) != 0x14000000)
		return NULL;
	if ((opcode & 0x1c000000) == 0x14000000 && (opcode & 0xfe000000) != 0xd4000000)
		return "jump";
	return thread->was_in_kernel && thread->end ? "resume" : "start";
}

int main(int argc, char **argv)
{
	struct thread *threads = allocate(MAX_TID * sizeof(*threads));
	struct execution execution = {};
	uint64_t time = 0;

	if (argc != 2)
		bad_input("usage: transfers RECORD");
	read_execution(argv[1], &execution);
	FOR_EACH(slice, execution.slices) {
		struct thread *thread = &threads[slice->entry->tid];
		struct walk walk = walk_slice(slice);
		struct block *block;

		time += slice->entry->tid ? 0 : IDLE;
		if (slice->entry->flags & SLICE_EXEC) {
			printf("%u exec 0 0 %" PRIu64 "\n", slice->entry->tid, time);
			*thread = (struct thread){};
		}
		while ((block = next_block(&execution, &walk))) {
			const struct record_block *run = block->entry;
			const char *kind = kind_of(thread, run->address);

			time += run->count;
			if (run->level == RECORD_KERNEL) {
				thread->was_in_kernel = true;
				continue;
			}
			if (kind && (!strcmp(kind, "start") || !strcmp(kind, "resume")))
				thread->time = time - run->count;
			if (kind)
				printf("%u %s %" PRIu64 " %" PRIu64 " %" PRIu64 "\n", slice->entry->tid,
				       kind, thread->end, run->address, thread->time);
			*thread = (struct thread){
				run->address + 4 * run->count, time, opcodes_of(run)[run->count - 1], false
			};
		}
	}
	return 0;
}
