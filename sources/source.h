/* SPDX-License-Identifier: GPL-2.0 */
/* What the core asks of a CPU's tracer. */
#ifndef CS_SOURCE_H
#define CS_SOURCE_H

#include "core/component.h"
#include "sources/options.h"

/* perf assumes these trace IDs unless it is told otherwise, and they end at 0x6f. */
#define CS_TRACE_ID(cpu)	(0x10 + 2 * (cpu))
#define CS_MAX_CPUS		48

/**
 * struct cs_source_ops - a tracer's operations, all required
 * @configure: check @options against the tracer and work out @config, or say
 *	why not. Touches no hardware. May sleep.
 * @start: trace, beginning with a full synchronisation. On the tracer's CPU,
 *	with interrupts off. Returns 0, -EBUSY or -ETIMEDOUT; the tracer is off
 *	after an error.
 * @stop: stop tracing, wait for the last byte to leave the tracer, and note the
 *	start/stop state in @filters. On the tracer's CPU, with interrupts off.
 *	After -ETIMEDOUT it may be called again to wait once more.
 * @overflowed: whether the closed record of @size bytes at @pos in @ring says
 *	that the tracer dropped trace. Any context.
 */
struct cs_source_ops {
	int (*configure)(struct cs_source *source, const struct cs_options *options,
			 struct cs_config *config);
	int (*start)(struct cs_source *source, const struct cs_config *config,
		     const struct cs_filters *filters);
	int (*stop)(struct cs_source *source, struct cs_filters *filters);
	bool (*overflowed)(const struct cs_ring *ring, unsigned long pos, unsigned long size);
};

/**
 * struct cs_source - a CPU's tracer
 * @comp: its component
 * @ops: set by the driver
 * @cpu: set by the driver
 * @nr_comparators: set by the driver: addresses that it can compare against
 * @last_sink: the sink that has collected all that it last sent, if one has.
 *	Used on @cpu only, and only ever compared.
 */
struct cs_source {
	struct cs_component comp;
	const struct cs_source_ops *ops;
	unsigned int cpu;
	unsigned int nr_comparators;
	const struct cs_sink *last_sink;
};

int cs_etm4_register(void);
void cs_etm4_unregister(void);

#endif
