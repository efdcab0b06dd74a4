/* SPDX-License-Identifier: GPL-2.0 */
/* Each user's last refusals and gaps, which that user reads in /proc/driver/cs_etm. */
#ifndef CS_DEVICE_JOURNAL_H
#define CS_DEVICE_JOURNAL_H

#include <linux/sched.h>

#include "device/device.h"

/* The process that made a request. */
struct cs_caller {
	struct cs_journal *journal;	/* that of its user */
	pid_t pid;			/* global */
	pid_t local_pid;		/* in its own namespace */
	unsigned int pid_ns;		/* the inode number of that namespace */
	char comm[TASK_COMM_LEN];
};

enum cs_outcome { CS_REFUSAL, CS_NOTICE, CS_GAP, CS_HOLD };

/* What went wrong. */
struct cs_reason {
	enum cs_cause cause;
	int err;			/* of a refusal, the negative errno */
	int cpu;			/* the CPU that it concerns, or -1 */
	u64 bytes;			/* of trace that were lost, or 0 if that is not known */
	u64 held_ns;			/* for which a task waited */
	char device[CS_NAME_SIZE];	/* the one at fault, or empty */
	char text[200];			/* the message in the kernel's log, or empty */
};

extern const char *const cs_cause_names[CS_NR_CAUSES];

int cs_caller_get(struct cs_caller *caller);
void cs_caller_put(struct cs_caller *caller);
bool cs_journal_add(const struct cs_caller *caller, enum cs_outcome outcome,
		    const struct cs_reason *reason);
int cs_journal_init(void);
void cs_journal_exit(void);

#endif
