/* SPDX-License-Identifier: GPL-2.0 */
/* Fake hardware, behind the module's tables of operations. */
#ifndef CS_TESTS_STATES_FAKE_H
#define CS_TESTS_STATES_FAKE_H

#include "trace/cpu.h"

#define SINK_SIZE	0x10000
#define MAX_RECORD	0x40000

enum sink_kind { FIFO, CIRCULAR, STOPS_TO_READ, RESUMES, NR_SINK_KINDS };

/* A sink, with the link before it. Frames wait in the link's FIFO until they trickle on. */
struct fake_sink {
	struct cs_sink sink;
	struct cs_device link;
	enum sink_kind kind;
	unsigned int fault_odds;	/* one operation in so many fails, or none if it is 0 */
	unsigned int ports, starts;
	bool capturing, wrapped;
	size_t level, read, upstream_level;
	u8 memory[SINK_SIZE], upstream[SINK_SIZE];
};

struct fake_source {
	struct cs_source source;
	struct fake_sink *sink;
	bool started, on;
	size_t nr_sent;			/* in the open record */
	unsigned long searched;		/* the same */
	unsigned long left_for_end;	/* of the last record, the bytes that no step searched */
	u8 sent[MAX_RECORD];
	bool stopping;		/* it is off, and not idle yet */
};

/* Return the next number of the seeded sequence, below @limit. */
unsigned int below(unsigned int limit);

void fake_sink_init(struct fake_sink *fake, enum sink_kind kind, unsigned int fault_odds);

/* Make @fake the tracer of @cpu, and return its path to @sink, for free(). */
struct cs_path *fake_source_init(struct fake_source *fake, unsigned int cpu, struct fake_sink *sink);

/* The CPU of @fake, whose tracer is on, executes something. */
void fake_source_send(struct fake_source *fake);

#endif
