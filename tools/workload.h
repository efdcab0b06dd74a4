/* SPDX-License-Identifier: GPL-2.0 */
/* The code that is traced, and the list of the instructions that it executes. */
#ifndef WORKLOAD_H
#define WORKLOAD_H

#include "util.h"

#define INSTRUCTION_SIZE	4

/* About a kilobyte of trace, which fits the smallest ETF. */
#define ROUNDS			512
#define MAX_INSTRUCTIONS	(16 * ROUNDS)

/* @choices steer the branches, so that the code executes the first @length of @addresses. */
struct workload {
	uint8_t choices[ROUNDS];
	uintptr_t addresses[MAX_INSTRUCTIONS];
	size_t length;
};

extern const uint8_t workload_start[], workload_end[];

void workload_prepare(struct workload *workload);
void workload_run(const struct workload *workload);

#endif
