/* SPDX-License-Identifier: GPL-2.0 */
/* Why a request was refused, trace was lost or a task was held. See ABI/procfs-driver-cs_etm. */
#ifndef CS_DEVICE_CAUSE_H
#define CS_DEVICE_CAUSE_H

enum cs_cause {
	CS_NO_TRACER,
	CS_INVALID,
	CS_UNSUPPORTED,
	CS_NO_MEMORY,
	CS_KASLR,
	CS_NEED_PERFMON,
	CS_NEED_ADMIN,
	CS_MAX_EVENTS,
	CS_CONTEXT_ID,
	CS_RECORDED,
	CS_PERF_USER,
	CS_SYSFS_USER,
	CS_TRIGGER_USER,
	CS_RUNNING,
	CS_NO_PATH,
	CS_NO_TRACE_ID,
	CS_OFFLINE,
	CS_NO_POWER,
	CS_SHUT_DOWN,
	CS_NO_HELPER,
	CS_CLAIMED,
	CS_DEAD,
	CS_FORBIDDEN,
	CS_STUCK,
	CS_KPTI,
	CS_TRBE_OWNED,
	CS_ERRATUM,
	CS_NO_TRBE,
	CS_ETF_IN_USE,
	CS_RING_FULL,
	CS_DATA_RING_FULL,
	CS_SINK_FULL,
	CS_OVERFLOW,
	CS_BUS_ERROR,
	CS_DISPLACED,
	CS_LATE_CPU,
	CS_WRONG_BUFFER,
	CS_NO_COMPARATORS,
	CS_QUIESCE,
	CS_SLOW_READER,
	CS_STALLED_READER,
	CS_NR_CAUSES
};

/* Something that can be wrong with a device: a cause for programs, and a text for the log. */
struct cs_fault {
	enum cs_cause cause;
	const char *text;
};

/* A pointer to a constant &struct cs_fault. */
#define CS_FAULT(_cause, _text)	({ static const struct cs_fault __f = { _cause, _text }; &__f; })

#endif
