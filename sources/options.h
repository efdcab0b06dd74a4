/* SPDX-License-Identifier: GPL-2.0 */
/* What a user can ask of a tracer, in no hardware's terms. */
#ifndef CS_OPTIONS_H
#define CS_OPTIONS_H

#include <linux/types.h>

#include "core/ring.h"

#define CS_MAX_FILTERS	8

/**
 * struct cs_options - what to trace, and what to put in the trace
 * @el0: trace user space
 * @el1: trace EL1
 * @el2: trace EL2
 * @cycle_counts: count cycles
 * @timestamps: insert timestamps
 * @contextid_el1: trace CONTEXTIDR_EL1
 * @contextid_el2: trace CONTEXTIDR_EL2
 * @return_stack: leave out the return addresses that a decoder can predict
 * @branch_broadcast: give the address of direct branches too
 * @cycle_threshold: the fewest cycles worth a count; 0 for the default
 */
struct cs_options {
	bool el0, el1, el2;
	bool cycle_counts;
	bool timestamps;
	bool contextid_el1, contextid_el2;
	bool return_stack;
	bool branch_broadcast;
	u16 cycle_threshold;
};

/* Options as register values, whose meaning is the tracer driver's own. */
struct cs_config {
	u32 regs[4];
};

enum cs_filter_action {
	CS_FILTER_RANGE,
	CS_FILTER_START,
	CS_FILTER_STOP,
};

/* One address filter. A range of size 0 matches nothing. */
struct cs_filter {
	enum cs_filter_action action;
	unsigned long address;
	unsigned long size;
};

/* Which of a start address and a stop address was passed last. */
enum cs_gate {
	CS_GATE_UNSET,
	CS_GATE_OPEN,
	CS_GATE_SHUT,
};

/* A range needs two comparators, and a start or stop address one. */
struct cs_filters {
	unsigned int count;
	enum cs_gate gate;
	struct cs_filter filter[CS_MAX_FILTERS];
};

#endif
