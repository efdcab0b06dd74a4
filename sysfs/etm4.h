/* SPDX-License-Identifier: GPL-2.0 */
/* What an ETMv4's files in sysfs hold. Under cs_sysfs_mutex. */
#ifndef CS_SYSFS_ETM4_H
#define CS_SYSFS_ETM4_H

#include "sources/etm4.h"

/* The bits of the file mode that mean something for an A-profile core. */
#define MODE_EXCLUDE		BIT(0)
#define MODE_BRANCH_BROADCAST	BIT(4)
#define MODE_CYCACC		BIT(5)
#define MODE_CTXID		BIT(6)
#define MODE_VMID		BIT(7)
#define MODE_TIMESTAMP		BIT(11)
#define MODE_RETURN_STACK	BIT(12)
#define MODE_STALL		BIT(21)
#define MODE_STARTED		BIT(27)
#define MODE_EXCLUDE_KERNEL	BIT(30)
#define MODE_EXCLUDE_USER	BIT(31)

/* In ns_exlevel_vinst, a set bit leaves a level out. */
#define EXCLUDES_EL(n)		BIT(n)

enum etm4_use { ETM4_UNUSED, ETM4_SINGLE, ETM4_RANGE, ETM4_START, ETM4_STOP };

/* How many of each resource a tracer has. */
enum etm4_amount {
	ETM4_PLENTY,
	ETM4_ADDRESSES,
	ETM4_ADDRESS_PAIRS,
	ETM4_CONTEXTS,
	ETM4_COUNTERS,
	ETM4_INPUTS,
	ETM4_PE_COMPARATORS,
	ETM4_SELECTORS,
	ETM4_SELECTOR_PAIRS,
	ETM4_SINGLE_SHOTS,
	ETM4_STATES,
	ETM4_TRANSITIONS,
	ETM4_VMIDS,
	ETM4_BROADCASTS,
	ETM4_SYNC_PERIODS,
	ETM4_TIMESTAMPS,
};

struct etm4_settings {
	u32 addr_idx, cntr_idx, ctxid_idx, res_idx, seq_idx;

	/* These become options. */
	u32 mode, ns_exlevel_vinst, syncfreq, cyc_threshold;

	enum etm4_use use[ETM4_MAX_COMPARATORS];

	/* All the rest become resources. */
	u64 acvr[ETM4_MAX_COMPARATORS];
	u32 acatr[ETM4_MAX_COMPARATORS];
	u32 viiectlr, vissctlr, bb_ctrl, event, event_ts;
	u32 ctxid_pid[8];

	/* A strobe needs all the rest for itself. */
	u32 event_vinst;
	u32 cntrldvr[4], cntr_ctrl[4], cntr_val[4];
	u32 res_ctrl[32];
	u32 seq_event[3], seq_reset_event, seq_state;
};

DECLARE_PER_CPU(struct etm4_settings *, etm4_settings);

/* etm4.c */
unsigned int etm4_amount(const struct cs_source *source, enum etm4_amount amount);
void etm4_reset_settings(struct etm4_settings *settings);

#endif
