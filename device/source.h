/* SPDX-License-Identifier: GPL-2.0 */
/* What the layers above ask of a CPU's tracer. */
#ifndef CS_DEVICE_SOURCE_H
#define CS_DEVICE_SOURCE_H

#include "device/device.h"
#include "lib/options.h"
#include "lib/trim.h"

/* A kernel that cannot tell perf a trace ID has only those that perf assumes. */
#define CS_MAX_CPUS	(CS_HAVE_AUX_IDS ? NR_CPUS : CS_USUAL_CPUS)

/**
 * struct cs_source_ops - a tracer's operations, all required but @search and @end_mark
 * @check: return why the tracer cannot trace, or NULL, and change no setting. The first
 *	call that finds the tracer alive also reads its capabilities.
 * @wake: if the tracer, which is known, has lost power: let its registers be used again, and
 *	note that it is not ready
 * @init: bring the tracer, which has just been claimed, to a known, idle state. Returns 0 or
 *	-ETIMEDOUT.
 * @release: let go of the tracer's power, and disclaim it
 * @configure: work out @config for @options, which are within the tracer's capabilities
 * @start: trace, beginning with a full synchronisation; or if @paused, be ready to. After
 *	an error, which @start reports, the tracer is off.
 * @pause: between @start and @stop, leave off tracing and wait until the tracer is idle; or
 *	go on with a full synchronisation. May run in an NMI. After an error the tracer is off.
 * @stop: stop tracing, wait for the last byte to leave the tracer, and save the start/stop
 *	and strobe states in @filters. After -ETIMEDOUT a second call waits once more.
 *	-ENODEV means that the tracer has stopped, but that @check would fail.
 * @overflowed: after @stop: whether the tracer dropped trace, going by its registers and by
 *	the sealed record of @search. If the tracer has @search, also while it is paused.
 * @search: go on searching an open record, for @limit bytes or as far as can be told yet. Returns
 *	the new cs_search::from, or -1 at an overflow. @simd allows vector instructions.
 * @end_mark: CS_MARK_SIZE bytes of packets, lowest first, that tell a decoder that trace breaks off
 * @sync: for cs_trim_record()
 *
 * All but @configure run on the tracer's CPU, with interrupts off, and take no lock.
 */
struct cs_source_ops {
	const struct cs_fault *(*check)(struct cs_source *source);
	void (*wake)(struct cs_source *source);
	int (*init)(struct cs_source *source);
	void (*release)(struct cs_source *source);
	void (*configure)(struct cs_source *source, const struct cs_options *options,
			  struct cs_config *config);
	int (*start)(struct cs_source *source, const struct cs_config *config,
		     const struct cs_filters *filters, bool paused);
	int (*pause)(struct cs_source *source, bool paused);
	int (*stop)(struct cs_source *source, struct cs_filters *filters);
	bool (*overflowed)(const struct cs_search *search, struct cs_source *source);
	long (*search)(const struct cs_search *search, unsigned long limit, bool simd);
	u32 end_mark;
	struct cs_sync_rules sync;
};

/* A CPU's tracer. */
struct cs_source {
	struct cs_device csdev;

	/* Set by the driver: */
	const struct cs_source_ops *ops;
	unsigned int cpu;
	u32 trace_id;
	bool return_stack_is_hint;	/* the trace decodes with or without a return stack */
	bool known;			/* the next two have been read */
	u16 caps[CS_NR_CAPS];
	bool reveals_kernel;		/* the trace of user code holds kernel addresses */

	/* Under cs_mutex: */
	bool listed;			/* the PMU's directory has a cpuN link to the tracer */
	bool reserved;			/* an exclusive session has the tracer */
	bool in_background;		/* one of its users is a session in the background */

	/* Used on @cpu only. The last three tell whether old bytes can still arrive. */
	bool ready;				/* the shadows were true after @ops->init */
	const struct cs_sink *last_sink;	/* the sink that they were sent to */
	unsigned int failed_on_path;		/* cs_path_failed_flushes() as of then */
	unsigned int failed_anywhere;		/* cs_failed_flushes as of then */
};

#endif
