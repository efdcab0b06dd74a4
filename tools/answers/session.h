/* SPDX-License-Identifier: GPL-2.0 */
/* Getting the steps that a request names, from a file or from a recording that we make. */
#ifndef ANSWERS_SESSION_H
#define ANSWERS_SESSION_H

#include "answers/answers.h"
#include "decode/decode.h"
#include "perf/recorder.h"

/* What happens when the program makes trace faster than we decode it. */
enum pace {
	PACE_FOLLOW,	/* it waits on the disk, up to a limit */
	PACE_HOLD,	/* the rings fill, so the driver holds the program */
	PACE_END,	/* only the end is kept, and decoded afterwards */
};

/**
 * struct session - one recording. Begin with all zeros.
 * @request: set by the caller
 * @pace: set by the caller
 * @recorder: the caller sets its @stamps and @samples_stacks
 * @decoding: the caller sets its @take
 * @stop: the time after which nothing is wanted
 * @child: the command, if it may still run
 * @is_cut_short: not all that was asked for has been recorded and decoded
 * @has_dropped: the beginning of the trace was not decoded
 * @held: the nanoseconds for which the driver held the program
 */
struct session {
	const struct request *request;
	enum pace pace;
	struct recorder recorder;
	struct decoding decoding;

	uint64_t stop;
	pid_t child;
	bool is_cut_short, has_dropped;
	uint64_t held;
};

/* session.c */
void session_run(struct session *session, const char *input);
void session_stop_at(struct session *session, uint64_t time);
enum status session_report(const struct session *session);
bool report_unreadable(void);
void session_end(struct session *session);

/* live.c */
void open_or_explain(struct recorder *recorder);
int scratch_file(void);
void record_live(struct session *session);

/* progress.c */
void catch_interrupts(void);
int interrupts(void);
uint64_t milliseconds(void);
PRINTF(1) void show_progress(const char *fmt, ...);
void end_progress(void);

#endif
