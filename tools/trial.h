/* SPDX-License-Identifier: GPL-2.0 */
/* One recording of the workload, from one CPU to one sink. */
#ifndef TRIAL_H
#define TRIAL_H

#include "entries.h"
#include "graph.h"
#include "pmu.h"
#include "workload.h"

/* How far a trial came. */
enum stage { STAGE_PIN, STAGE_OPEN, STAGE_MAP, STAGE_ENABLE, STAGE_DONE };

/**
 * struct trial - a recording, and what came of it
 * @route: set by the caller
 * @hop: set by the caller: the link that is to open @port instead of its own, or 0
 * @port: see @hop
 * @in_place: set by the caller: use a ring that an ETR can reach by scatter-gather or a CATU
 * @stage: the one that failed, or STAGE_DONE
 * @error: its errno
 * @context: which register the tracer was to report
 * @trace_id: what the driver announced, or else what perf assumes
 * @bytes: of trace
 * @gap: the driver flagged a loss
 * @expected: instructions that the workload executed
 * @decoded: instructions of the workload that are in the trace
 * @matched: how many of those are right, before the first that is not
 * @has_thread: the trace says which thread ran the workload
 * @thread: what it says
 * @reason: the driver's entry for the refusal or the first gap, or NULL
 */
struct trial {
	struct route route;
	unsigned int hop;
	unsigned int port;
	bool in_place;

	enum stage stage;
	int error;
	enum context context;
	uint8_t trace_id;
	size_t bytes;
	bool gap;
	size_t expected;
	size_t decoded;
	size_t matched;
	bool has_thread;
	uint32_t thread;
	const struct entry *reason;
};

/* trial.c */
extern bool verbose;
bool trial_can_try_ports(void);
void trial_run(struct trial *trial);
bool trial_is_exact(const struct trial *trial);

/* trial-decode.c */
struct decoder;
struct decoder *decoder_create(struct trial *trial, const struct workload *workload, bool raw);
void decoder_feed(struct decoder *decoder, const uint8_t *data, size_t size);
void decoder_destroy(struct decoder *decoder);

#endif
