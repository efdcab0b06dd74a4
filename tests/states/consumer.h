/* SPDX-License-Identifier: GPL-2.0 */
/* What stands in for perf on each CPU. It checks each record against what the tracer sent. */
#ifndef CS_TESTS_STATES_CONSUMER_H
#define CS_TESTS_STATES_CONSUMER_H

#include "fake.h"

#define RING_PAGES	64

struct consumer {
	struct cs_cpu_trace trace;
	struct fake_source source;
	struct cs_filters filters;
	struct cs_path *path;
	struct cs_buffer *buffer;
	unsigned long head;
	bool has_buffer, record_is_open;
	bool has_work;		/* its task is to take steps */
	bool refuses_work;	/* now and then, as a kernel thread does */
	bool in_gap;		/* a record was flagged, and no trace has come since */
	bool owes_flag;		/* code has run that no record will hold */
	void *pages[RING_PAGES];
};

extern struct consumer consumers[NR_CPUS];
extern unsigned long nr_records, nr_gaps;

/* Prepare the consumer of @cpu, whose tracer feeds @sink. consumer_free() undoes that. */
struct consumer *consumer_init(unsigned int cpu, struct fake_sink *sink);
void consumer_free(struct consumer *me);

#endif
