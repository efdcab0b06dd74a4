/* SPDX-License-Identifier: GPL-2.0 */
/* What a user can ask of a tracer, in no hardware's terms. */
#ifndef CS_LIB_OPTIONS_H
#define CS_LIB_OPTIONS_H

#include <linux/types.h>

#include "lib/ring.h"

#define CS_MAX_FILTERS	8

/* What to trace, and what to put in the trace. Where a number is 0, the default holds. */
struct cs_options {
	bool are_hints;		/* do without those that a tracer lacks */
	bool el0, el1, el2;
	bool cycle_counts;
	bool timestamps;
	bool contextid_el1, contextid_el2;
	u8 contextid_size;	/* ETMv3 and PTM: 1 + log2 of the ID's bytes, or 0 for no ID */
	bool return_stack;	/* leave out the return addresses that a decoder can predict */
	bool branch_broadcast;	/* give the address of direct branches too */
	bool stall;		/* hold the core up rather than overflow */
	u16 cycle_threshold;	/* the fewest cycles that are worth a count */
	u16 timestamp_interval;	/* in cycles */
	bool sparse_timestamps;	/* insert only the timestamps that need no counter */
	u16 strobe_window;	/* if not 0, trace for only so many cycles at a time... */
	u16 strobe_period;	/* ...and once in so many windows, at least 2 */
	u32 sync_period;	/* bytes between synchronisations, a power of two */
};

/* A tracer's capabilities: 1 or 0 for each option, and then amounts. */
enum cs_cap {
	CS_CAN_CYCACC,
	CS_CAN_TIMESTAMP,
	CS_CAN_RETSTACK,
	CS_CAN_BRANCH_BROADCAST,
	CS_CAN_CONTEXTID1,
	CS_CAN_CONTEXTID2,
	CS_CAN_STALL,
	CS_CAN_SYNC_PERIOD,
	CS_CAN_TIMESTAMP_INTERVAL,
	CS_CAN_STROBE,
	CS_COUNTERS,
	CS_COMPARATORS,
	CS_MIN_CYCLE_THRESHOLD,
	CS_NR_CAPS
};

/* Options as register values. */
struct cs_config {
	u64 serial;	/* never 0, and never the same for two that were worked out separately */
	u32 regs[16];	/* only the tracer's driver knows their meaning */
};

/* One address filter. A range takes two comparators, and matches nothing if its size is 0. */
struct cs_filter {
	enum cs_filter_action { CS_FILTER_RANGE, CS_FILTER_START, CS_FILTER_STOP } action;
	unsigned long address;
	unsigned long size;
};

/* The start/stop logic's state, as in TRCVICTLR.SSSTATUS: which kind of address came last. */
enum cs_ssstatus { CS_SS_UNKNOWN, CS_SS_STARTED, CS_SS_STOPPED };

/* Where the strobe stood when the tracer last stopped. */
struct cs_strobe_state {
	bool known;	/* until the first stop, a window is about to begin */
	bool open;	/* the strobe was inside a window that is traced */
	u16 cycles;	/* left in the window, after the present one */
	u16 windows;	/* left in the period, after the present one */
};

#define CS_MAX_RESOURCES	112

/* Registers that a user has programmed directly. They win over what the options call for. */
struct cs_resources {
	unsigned int count;
	struct cs_resource {
		u16 reg;		/* its offset */
		u64 value;		/* which a stop brings up to date */
	} at[CS_MAX_RESOURCES];
};

/* What chooses among one task's or one CPU's instructions, as they run. */
struct cs_filters {
	unsigned int count;		/* entries in @filter */
	enum cs_ssstatus ssstatus;	/* the tracer's driver keeps this and @strobe */
	struct cs_strobe_state strobe;
	bool paused;			/* can change at any time, in an NMI on the tracer's CPU */
	struct cs_resources *resources;	/* or NULL */
	struct cs_filter filter[CS_MAX_FILTERS];
};

/* The capabilities' names, in sysfs and in messages. */
extern const char *const cs_cap_names[CS_NR_CAPS];

void cs_drop_missing_options(const u16 *caps, struct cs_options *options);
const char *cs_missing_option(const u16 *caps, const struct cs_options *options);
unsigned int cs_counters_needed(const struct cs_options *options);
unsigned int cs_filter_rank(const struct cs_filters *filters, unsigned int n);
bool cs_filters_are_started(const struct cs_filters *filters);

#endif
