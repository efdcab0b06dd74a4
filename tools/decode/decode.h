/* SPDX-License-Identifier: GPL-2.0 */
/* From a recording to the steps of each of its threads. Only the main thread may call these. */
#ifndef DECODE_H
#define DECODE_H

#include "code/image.h"
#include "perf/recording.h"

enum step_kind {
	STEP_CODE,
	STEP_EXCEPTION,
	/* The tracer was off for a while, as it is outside a filter. */
	STEP_PAUSE,
	STEP_GAP,
	STEP_EXEC,
};

/* As ETMv4 numbers them. */
enum exception {
	EXCEPTION_CALL = 2,
	EXCEPTION_TRAP = 3,
	EXCEPTION_ALIGNMENT = 10,
	EXCEPTION_INSTRUCTION_FAULT = 11,
	EXCEPTION_DATA_FAULT = 12,
	EXCEPTION_IRQ = 14,
	EXCEPTION_FIQ = 15,
};

enum gap {
	GAP_NONE,
	GAP_DRIVER,
	GAP_OVERFLOW,
	GAP_UNSAVED,
	GAP_DAMAGED,
	GAP_MISMATCH,
	NR_GAPS
};

/* Those of AArch64. */
enum {
	SYSCALL_EXIT = 93,
	SYSCALL_EXIT_GROUP = 94,
	SYSCALL_KILL = 129,
	SYSCALL_TGKILL = 131,
	SYSCALL_SIGPROCMASK = 135,
	SYSCALL_SIGRETURN = 139,
	SYSCALL_CLONE = 220,
	SYSCALL_EXECVE = 221,
	SYSCALL_CLONE3 = 435,
};

/**
 * struct step - one thing that a thread did
 * @block: the code that ran, or that to which an exception is to return, or NULL
 * @address: of @block in the process, or 0
 * @time: at which it began, in nanoseconds
 * @kind: enum step_kind
 * @is_taken: the branch that ends @block was
 * @type: enum exception or enum gap
 * @syscall: the number of the system call that an exception is, or -1
 */
struct step {
	struct block *block;
	uint64_t address, time;
	uint8_t kind;
	bool is_taken;
	uint16_t type;
	int32_t syscall;
};

/* Take a thread's next @count steps, the last of which is over at the time @end. */
typedef void take_steps(struct task *task, const struct step *steps, size_t count, uint64_t end);

/**
 * struct clock - how a timestamp becomes nanoseconds
 * @is_set: the rest is valid
 * @has_times: it does. If not, each instruction counts as one nanosecond.
 * @is_synced: they are those of perf's records
 * @conv: the formula
 */
struct clock {
	bool is_set, has_times, is_synced;
	struct time_conv_record conv;
};

/**
 * struct decoding - a recording that is being decoded. Begin with all zeros.
 * @recording: set by the caller
 * @search: set by the caller
 * @take: set by the caller
 * @is_alone: set by the caller: start no thread
 * @trusts_code: set by the caller: as OpenCSD does, go on if a branch that must be taken is not,
 *               and keep the return stack across code that cannot be read
 * @until: the time at which decoding_run() stops, which @take may bring forward
 * @now: all before this time has been taken
 * @clock: set by the first run that has enough trace
 * @sources: each tracer's part of each queue
 * @nr_queues: how many of the recording's have a source
 * @ticks: the time, if the trace has none
 * @bytes: of trace so far
 * @instructions: so far
 * @stamped: the time that lay between two timestamps while code ran
 * @stamps: the number of such intervals
 * @gaps: by cause
 * @nr_gaps: their sum
 * @last_gap: the cause of the latest
 */
struct decoding {
	struct recording *recording;
	struct search search;
	take_steps *take;
	bool is_alone, trusts_code;
	uint64_t until, now;

	struct clock clock;
	DECLARE_ARRAY(struct source *, sources);
	size_t nr_queues;
	uint64_t ticks, bytes, instructions, stamped, stamps;
	unsigned int gaps[NR_GAPS], nr_gaps;
	enum gap last_gap;
};

/* decoding.c */
bool decoding_run(struct decoding *decoding, uint64_t bytes, bool is_whole);
uint64_t decoding_position(const struct decoding *decoding);
void decoding_free(struct decoding *decoding);
const char *gap_cause(const struct decoding *decoding, enum gap gap);

/* locate.c */
struct image *image_of_mapping(struct decoding *decoding, struct mapping *mapping);

/* clock.c */
uint64_t clock_time(const struct clock *clock, uint64_t timestamp);

#endif
