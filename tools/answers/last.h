/* SPDX-License-Identifier: GPL-2.0 */
/* What cs-etm last keeps of each thread, and how it shows one. */
#ifndef ANSWERS_LAST_H
#define ANSWERS_LAST_H

#include "answers/stack.h"

#define NR_BRANCHES	32

/* A branch that was taken so many times in a row. With no @from, it is a @gap or an exec. */
struct branch {
	struct block *from, *to;
	uint64_t target, count;
	enum gap gap;
};

/**
 * struct history - a thread's past in user space. It is the @user of its stack.
 * @branches: a ring
 * @count: of all that have been in it
 * @open: the block whose branch has yet to arrive, or NULL
 * @last: the last step
 * @knows_syscalls: the number of one has been found
 */
struct history {
	struct branch branches[NR_BRANCHES];
	uint64_t count;
	struct block *open;
	struct step last;
	bool knows_syscalls;
};

/* last-print.c */
void print_stack(struct decoding *decoding, const struct stack *stack);
void print_branches(const struct decoding *decoding, const struct history *history);
const char *describe_end(const struct step *step);

#endif
