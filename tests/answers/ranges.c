// SPDX-License-Identifier: GPL-2.0
/* Print each block that the tool's decoder finds in a recording, with 1 if its branch is taken. */
#include <inttypes.h>
#include <stdio.h>

#include "decode/decode.h"

static void take(struct task *task, const struct step *steps, size_t count, uint64_t end)
{
	(void)task;
	(void)end;
	for (const struct step *step = steps; step < steps + count; step++) {
		const struct block *block = step->block;

		if (step->kind == STEP_CODE && block->kind != BLOCK_UNREADABLE)
			printf("%" PRIx64 " %" PRIx64 " %d\n", step->address,
			       step->address + block->end - block->start,
			       step->is_taken && block->kind >= BLOCK_JUMP);
	}
}

int main(int argc, char **argv)
{
	/* The kernels of some captures had patched their code since it was dumped. */
	struct decoding decoding = { .take = take, .trusts_code = true, .until = NEVER };

	if (argc != 2)
		die("usage: ranges RECORDING");
	decoding.recording = recording_open(argv[1]);
	recording_scan(decoding.recording, NEVER);
	decoding_run(&decoding, UINT64_MAX, true);
	return 0;
}
