/* SPDX-License-Identifier: GPL-2.0 */
/* A CPU's trace for one consumer: from the tracer, along a path, into a series of records. */
#ifndef CS_TRACE_CPU_H
#define CS_TRACE_CPU_H

#include <linux/hrtimer.h>

#include "trace/buffer.h"
#include "trace/client.h"

struct cs_cpu_trace;

/* What became of the space that a consumer gave. */
struct cs_record {
	unsigned long skip;	/* bytes at its start that hold nothing */
	unsigned long size;	/* bytes of trace after those */
	unsigned long lost;	/* bytes that the space had no room for */
	bool continues;		/* the next record begins at once */
	bool gap;		/* trace is missing here, and the last record did not say so */
	enum cs_cause cause;	/* of the gap */
	const struct cs_device *culprit;	/* if the cause is a device's fault... */
	const struct cs_fault *fault;		/* ...then this one */
};

/**
 * struct cs_output_ops - where a consumer's records go; the first two are required
 * @begin: open a record: fill in @space, and return the buffer that the space lies in.
 *	Returns NULL, opening nothing, if there is no buffer yet or the record has to wait.
 * @end: close the record. Returns false if the reader cannot be told of it, so that it is lost.
 * @defer_steps: have the current task call cs_cpu_trace_step() soon, or else return false
 *
 * All run on the traced CPU, with interrupts off and none of the driver's locks held.
 */
struct cs_output_ops {
	struct cs_buffer *(*begin)(struct cs_cpu_trace *trace, struct cs_space *space);
	bool (*end)(struct cs_cpu_trace *trace, const struct cs_record *record);
	bool (*defer_steps)(void);
};

/*
 *	            path disabled                 path enabled
 *	                       -- enable_path -->
 *	stopped       OFF      <-- release -----     READY
 *	             |   ^                           |   ^
 *	       start v   | stop                start v   | stop
 *	                       -- retry -------->              -- begin a record -->
 *	started     BLOCKED    <-- release -----    WAITING    <-- end a record ----   TRACING
 *	               ^                                                                |   ^
 *	               +------- the path fails ------ ASLEEP <------ the CPU idles -----+   |
 *	                                                +----------- the CPU wakes ---------+
 *
 * In BLOCKED and WAITING a timer tries again. In TRACING it ends the record in time, and rests
 * while the tracer is silent.
 */
enum cs_cpu_state {
	CS_CPU_OFF,
	CS_CPU_READY,
	CS_CPU_WAITING,		/* for a buffer, or for the sink or the tracer to work */
	CS_CPU_TRACING,		/* a record is open, and the tracer is on or paused */
	CS_CPU_BLOCKED,		/* the path cannot be enabled, or the CPU has none */
	CS_CPU_ASLEEP,		/* the CPU is powered down, or has run no task since */
};

/* Used only on its CPU, with interrupts off. Of a CPU's traces, at most one has a path. */
struct cs_cpu_trace {
	unsigned int cpu;
	const struct cs_output_ops *output;
	struct cs_filters *filters;	/* the consumer's, from start to stop */
	/* Also the consumer's, or NULL: whether no trace will come before cs_cpu_trace_watch(). */
	bool (*is_silent)(const struct cs_cpu_trace *trace);
	/* Or NULL. Has a consumer in the background give up the tracer, or take it back. */
	void (*borrow)(bool borrowed);
	enum cs_cpu_state state;
	bool in_gap;			/* the last record told of a gap, and no trace came since */

	/* For cs_cpu_trace_follow_pause(): */
	bool in_guest;			/* the CPU runs a guest, which must not be traced */
	bool pause_allowed;		/* the tracer is started, and nobody is switching it */
	bool paused;			/* what the tracer was last told */
	int pause_err;			/* it did not resume, so the open record ends in a gap */

	struct hrtimer timer;		/* stands in for the interrupt that most sinks lack */
	struct irq_work irq_work;	/* stands in for @timer where that cannot be set */
	u64 period;			/* what @timer was last set for, in nanoseconds */
	unsigned int latency;		/* the least by which @timer has lately been late */
	unsigned int least_period;	/* leaves the task time to run, in spite of that */
	unsigned int early;		/* for cs_early_look() */
	bool is_reused;			/* @timer has spared a later slice the setting of it */
	bool unwatched;			/* @timer rests, since the tracer is silent */
	bool may_unwatch;		/* @timer runs, but only until cs_cpu_trace_unwatch() */
	u64 allowance;			/* for both: how long the tracer may send unserviced */
	unsigned long last_stop;	/* in jiffies */

	unsigned int fault_serial;	/* cs_fault_serial when the open record began */
	const struct cs_buffer *buffer;	/* where the open record lies */
	struct cs_record record;	/* the last that ended */
	struct cs_sink_client client;	/* the path, and the open record */
	struct cs_cpu_trace *next;	/* that of another consumer on the same CPU */
	void __percpu *consumer;	/* what it is part of */
};

DECLARE_PER_CPU(struct cs_cpu_trace *, cs_cpu_traces);

#define for_each_cs_cpu_trace(trace, cpu) \
	for (struct cs_cpu_trace *__t = READ_ONCE(per_cpu(cs_cpu_traces, cpu)); ((trace) = __t); \
	     __t = __t->next)

static inline bool cs_cpu_trace_is_started(const struct cs_cpu_trace *trace)
{
	return trace->state >= CS_CPU_WAITING;
}

/* Whether the path of @trace is enabled. */
static inline bool cs_cpu_trace_has_path(const struct cs_cpu_trace *trace)
{
	return trace->state >= CS_CPU_READY && trace->state <= CS_CPU_TRACING;
}

/* cpu.c */
void cs_cpu_trace_init(struct cs_cpu_trace *trace, unsigned int cpu,
		       const struct cs_output_ops *output);
void cs_cpu_trace_release(struct cs_cpu_trace *trace, bool idle);
void cs_cpu_trace_wake(struct cs_cpu_trace *trace);

/* service.c */
void cs_cpu_trace_watch(struct cs_cpu_trace *trace, u64 used);
void cs_cpu_trace_unwatch(struct cs_cpu_trace *trace);
void cs_cpu_trace_service(void *data);
bool cs_cpu_trace_step(struct cs_cpu_trace *trace, bool simd);

/* record.c */
void cs_cpu_trace_follow_pause(struct cs_cpu_trace *trace);
void cs_cpu_trace_give_up(struct cs_cpu_trace *trace, int err);

/* cpu-pm.c */
const struct cs_path *cs_cpu_live_path(unsigned int cpu);
void cs_cpu_trace_online(void);
void cs_cpu_trace_offline(void);
void cs_cpu_trace_yield_all(void);
int cs_cpu_pm_init(void (*woke)(void));
void cs_cpu_pm_exit(void);
void __percpu *__cs_cpu_traces_create(void __percpu *consumer, size_t offset,
				      const struct cs_output_ops *output);

/*
 * Return a zeroed @type for each CPU, whose member "trace" is ready; or NULL. Called at load.
 * cs_cpu_pm_exit() frees them, since an interrupt can reach a trace after it has stopped.
 * They are not static because all modules together have just 8 KiB for that.
 */
#define cs_cpu_traces_create(type, output) \
	__cs_cpu_traces_create(alloc_percpu(type), offsetof(type, trace), output)

#endif
