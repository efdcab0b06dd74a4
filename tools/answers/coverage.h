/* SPDX-License-Identifier: GPL-2.0 */
/* From how often each block ran to how often each function, line and branch of the source did. */
#ifndef ANSWERS_COVERAGE_H
#define ANSWERS_COVERAGE_H

#include <stdio.h>

#include "code/image.h"

/* In the order that an lcov record has. */
enum tally_kind { TALLY_FUNCTION, TALLY_LINE, TALLY_BRANCH, NR_TALLY_KINDS };

/**
 * struct tally - how often something in the source ran. Those for one thing add up.
 * @file: its path, of which there is one copy
 * @name: of a function
 * @kind: enum tally_kind
 * @line: in @file
 * @index: of a branch among those of its line
 * @count: of runs
 * @taken: how many of those a branch was taken
 * @has_function_that_ran: of a line, for lcov.c
 * @has_lambda: likewise
 */
struct tally {
	const char *file, *name;
	int kind, line;
	unsigned int index;
	uint64_t count, taken;
	bool has_function_that_ran, has_lambda;
};

struct totals {
	uint64_t found[NR_TALLY_KINDS], hit[NR_TALLY_KINDS];
};

/* counts.c */
void counts_load(const struct image *image);
uint64_t count_at(uint64_t address);
uint64_t taken_before(uint64_t end);

/* tally.c */
bool tally_image(struct image *image);

/* lcov.c */
void lcov_add(const struct tally *tally);
struct totals lcov_write(FILE *stream, bool is_partial);

#endif
