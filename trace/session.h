/* SPDX-License-Identifier: GPL-2.0 */
/* A session holds all that is decided at open, so that starting a tracer needs no search. */
#ifndef CS_TRACE_SESSION_H
#define CS_TRACE_SESSION_H

#include <linux/kref.h>
#include <linux/notifier.h>

#include "path/path.h"

/* What a consumer of trace asks for. */
struct cs_session_params {
	int cpu;		/* the CPU to trace, or -1 for all */
	u32 sink_id;		/* cs_sink_id() of the sink, or 0 for each CPU's default */
	/* No other session may have the tracer. Only perf's sessions take turns with each other. */
	bool exclusive;
	/* It gives way to every other session, by itself: see cs_session_notifiers. */
	bool in_background;
	/* A trigger may stop the sink, so only sessions that say the same can share that. */
	bool stops_on_flush;
	/* Other sessions ask for the other CPUs, so a defect of @cpu alone is only a gap. */
	bool is_one_of_many;
	/*
	 * For all CPUs, if one ring is to have their trace, so that no two may have one trace ID:
	 * the CPUs that come first, and that the session is refused without.
	 */
	const struct cpumask *wanted;
	enum cs_priority priority;
	u8 try_hop, try_port;	/* if @try_hop is not 0, see cs_path_try_port() */
	struct cs_options options;
};

/* A recording's paths, and the power for them. Read-only once it is made. */
struct cs_session {
	struct kref kref;
	unsigned int nr_held;
	struct cs_device **held;	/* what it keeps powered and claimed, once a path */
	bool exclusive, in_background, stops_on_flush;	/* as in its parameters */
	bool reveals_kernel;		/* one of its tracers does */
	bool contended;			/* an enabled path had an ETF that the session keeps */
	unsigned int first_cpu, nr_cpus;	/* one CPU, or all */
	struct {
		struct cs_path *path;	/* NULL where the session cannot trace... */
		enum cs_cause cause;	/* ...for this cause */
	} cpus[] __counted_by(nr_cpus);
};

extern struct raw_notifier_head cs_session_notifiers;

struct cs_session *cs_session_create_powered(const struct cs_session_params *params);
void cs_session_put_powered(struct cs_session *session);
bool cs_session_holds(const struct cs_session *session, const struct cs_device *csdev);

/* Return the path of @cpu, which @session is for, or NULL. Any context, no lock. */
static inline const struct cs_path *cs_session_path(const struct cs_session *session,
						    unsigned int cpu)
{
	return session->cpus[cpu - session->first_cpu].path;
}

/* Share @session and its power. Any context, no lock. */
static inline struct cs_session *cs_session_get_powered(struct cs_session *session)
{
	kref_get(&session->kref);
	return session;
}

#endif
