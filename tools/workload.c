// SPDX-License-Identifier: GPL-2.0
/* The code that is traced. It takes a new way each time, so that stale trace cannot pass. */
#include <stdlib.h>
#include <time.h>

#include "workload.h"

/*
 * The arguments are the choices and their number. A choice gives an atom and, if it
 * is set, an address. The slow arithmetic keeps a real tracer's FIFO from overflowing.
 */
#if defined(__aarch64__)
/* The hints are BTI's landing pads. */
asm("	.pushsection .text\n"
"	.globl	workload_start, workload_end\n"
"	.hidden	workload_start, workload_end\n"
"	.balign	4\n"
"workload_start:\n"
"	hint	#34\n"
"	mov	x3, #-1\n"
"	mov	x4, #1\n"
"	adr	x5, workload_chosen\n"
"workload_round:\n"
"	ldrb	w2, [x0], #1\n"
"	udiv	x3, x3, x4\n"
"	udiv	x3, x3, x4\n"
"	cbz	w2, workload_next\n"
"workload_jump:\n"
"	br	x5\n"
"workload_skipped:\n"
"	brk	#0\n"
"workload_chosen:\n"
"	hint	#36\n"
"workload_next:\n"
"	subs	x1, x1, #1\n"
"	b.ne	workload_round\n"
"workload_return:\n"
"	ret\n"
"workload_end:\n"
"	.popsection\n");
#elif defined(__arm__)
/* It is A32 even in a Thumb program, and multiplies because many cores cannot divide. */
asm("	.pushsection .text\n"
"	.globl	workload_start, workload_end\n"
"	.hidden	workload_start, workload_end\n"
"	.arm\n"
"	.balign	4\n"
"workload_start:\n"
"	mvn	r3, #0\n"
"	adr	ip, workload_chosen\n"
"workload_round:\n"
"	ldrb	r2, [r0], #1\n"
"	.rept	6\n"
"	mul	r3, ip, r3\n"
"	.endr\n"
"	cmp	r2, #0\n"
"	beq	workload_next\n"
"workload_jump:\n"
"	bx	ip\n"
"workload_skipped:\n"
"	udf	#0\n"
"workload_chosen:\n"
"	mov	r2, #0\n"
"workload_next:\n"
"	subs	r1, r1, #1\n"
"	bne	workload_round\n"
"workload_return:\n"
"	bx	lr\n"
"workload_end:\n"
#ifdef __thumb__
"	.thumb\n"
#endif
"	.popsection\n");
#else
/* Another machine only reads recordings. It has no tracer, so no trial comes this far. */
asm("	.pushsection .text\n"
"	.globl	workload_start, workload_end\n"
"	.hidden	workload_start, workload_end\n"
"workload_start: workload_round: workload_jump: workload_skipped:\n"
"workload_chosen: workload_next: workload_return: workload_end:\n"
"	.popsection\n");
#endif

#pragma GCC visibility push(hidden)
extern const uint8_t workload_round[], workload_jump[], workload_skipped[], workload_chosen[],
		     workload_next[], workload_return[];
#pragma GCC visibility pop

static void expect(struct workload *workload, const uint8_t *from, const uint8_t *to)
{
	for (uintptr_t at = (uintptr_t)from; at < (uintptr_t)to; at += INSTRUCTION_SIZE)
		workload->addresses[workload->length++] = at;
}

/* Make new choices, and work out what they execute. */
void workload_prepare(struct workload *workload)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	srandom(random() ^ now.tv_nsec);

	workload->length = 0;
	expect(workload, workload_start, workload_round);
	for (size_t round = 0; round < ROUNDS; round++) {
		workload->choices[round] = random() & 1;
		expect(workload, workload_round, workload_jump);
		if (workload->choices[round]) {
			expect(workload, workload_jump, workload_skipped);
			expect(workload, workload_chosen, workload_next);
		}
		expect(workload, workload_next, workload_return);
	}
	expect(workload, workload_return, workload_end);
}

/* Execute it. */
void workload_run(const struct workload *workload)
{
	/* The decoder sees no other code, so it needs the address that an indirect call gives. */
	void (*volatile code)(const uint8_t *choices, size_t count) = (void *)workload_start;

	code(workload->choices, ROUNDS);
}
