/* SPDX-License-Identifier: GPL-2.0 */
/* What the parts of the flight recorder share. */
#ifndef CS_RECORDER_RECORDER_H
#define CS_RECORDER_RECORDER_H

#include "recorder/region.h"
#include "trace/cpu.h"

/* How the recorder uses a sink. That depends on what other sessions want of it. */
enum cs_recorder_mode {
	CS_RECORDER_OFF,
	CS_RECORDER_CIRCULAR,
	CS_RECORDER_SHARED,	/* as one more client of a sink that is drained */
};

struct cs_recorder_sink {
	struct cs_sink *sink;
	struct cs_circular circular;
	enum cs_recorder_mode mode;	/* written under cs_mutex */

	/* For a crash: */
	atomic_t takers;		/* the first CPU to come freezes the sink */
	bool is_frozen;			/* it has done so, and set the next two */
	int err;
	int interrupted;		/* as in &struct cs_crash_seal */
};

/* What the recorder has on each CPU. Used only there, with interrupts off, while it runs. */
struct cs_recorder_cpu {
	struct cs_cpu_trace trace;
	struct cs_filters filters;	/* none */
	struct cs_ring ring;		/* nobody reads it */
	void *page;			/* that of @ring */
	struct cs_recorder_sink *sink;	/* NULL if the CPU is not recorded */
	u32 *state;			/* in the region */
	enum cs_recorder_mode mode;	/* in which @trace runs */
	bool is_lent, is_offline;
	call_single_data_t csd;		/* for a crash */
};

/* One run of the recorder. */
struct cs_recorder {
	struct cs_session *session;
	struct cs_buffer *buffer;	/* keeps the sinks set up */
	unsigned int nr_sinks;
	struct cs_recorder_sink *sinks;
	atomic_t endings;		/* whoever is first to raise it ends the run */
};

/* layout.c */
extern struct cs_recorder cs_recorder;
extern struct cs_recorder_cpu __percpu *cs_recorder_cpus;
int cs_recorder_plan(void);
void cs_recorder_lay_out(u64 text);
void cs_recorder_forget(void);

/* code.c */
int cs_code_check(const struct cs_recorder_start *request);
int cs_code_save(struct cs_recorder_start *request);
void cs_code_refresh_in_crash(void);
void cs_code_forget(void);

/* run.c */
int cs_recorder_init_cpus(void);
void cs_recorder_run(void);
void cs_recorder_halt(void);

/* crash.c */
int cs_crash_watch(struct work_struct *afterwards);
void cs_crash_unwatch(void);

/* evidence.c */
bool cs_evidence_exists(void);
void cs_evidence_withdraw(void);
int cs_evidence_init(void);
void cs_evidence_exit(void);

/* Whether the run has ended, and the region is no longer to change. Any context, no lock. */
static inline bool cs_recorder_has_ended(void)
{
	return atomic_read(&cs_recorder.endings);
}

#define for_each_cs_recorder_sink(sink) \
	for (unsigned int __i = 0; \
	     ((sink) = __i < cs_recorder.nr_sinks ? &cs_recorder.sinks[__i] : NULL); __i++)

#endif
