// SPDX-License-Identifier: GPL-2.0
/*
 * How fast trace can reach a sink, which decides how long the sink may be left alone; and how fast
 * it does, which decides how much is done at a time. Any context, and no lock unless it is said.
 */
#include <linux/module.h>
#include <linux/sched/clock.h>

#include "trace/rate.h"

/* A timer that was late also causes a wrap, and no rate cures that. */
#define MAX_DOUBLINGS		4U

/* 32-bit cores send less, and at the higher rate would do little but poll their small sinks. */
#define DEFAULT_RATE		(IS_ENABLED(CONFIG_64BIT) ? 1000 : 200)

/* The bytes between two flushes. A TRBE is flushed cheaply, and disturbs no other CPU. */
#define QUANTUM			SZ_64K
#define PERCPU_QUANTUM		SZ_32K

/* To split a byte out of its frame costs so many times as much as to copy it. */
#define SPLIT_COST		5

/* Over less time, the FIFOs on the way would show as a rate. */
#define MIN_SAMPLE_NS		(50 * NSEC_PER_USEC)

/* Over more time, the tracers may mostly have been quiet, which would hide the rate of a burst. */
#define MAX_SAMPLE_NS		NSEC_PER_MSEC

unsigned int cs_trace_rate = DEFAULT_RATE;

/* Counts the writes to trace_rate, each of which makes the sinks forget their wraps. */
unsigned int cs_rate_serial;

static int cs_set_trace_rate(const char *value, const struct kernel_param *param)
{
	int err = param_set_uint_minmax(value, param, 1, 100000);

	WRITE_ONCE(cs_rate_serial, cs_rate_serial + !err);
	return err;
}

module_param_call(trace_rate, cs_set_trace_rate, param_get_uint, &cs_trace_rate, 0644);
MODULE_PARM_DESC(trace_rate, "The most trace that can reach a sink, in MB/s (1 to 100000)");

/* Whether somebody wants fewer interrupts. Then only that rate, and wraps, set the deadlines. */
bool cs_rate_is_lowered(void)
{
	return READ_ONCE(cs_trace_rate) < DEFAULT_RATE;
}

/* Double the rate of @sink, which has filled before it was drained, or may come to. */
void cs_sink_raise_rate(struct cs_sink *sink)
{
	WRITE_ONCE(sink->rate.doublings, min(cs_sink_doublings(sink) + 1, MAX_DOUBLINGS));
	WRITE_ONCE(sink->rate.serial, READ_ONCE(cs_rate_serial));
}

/* Return the bytes that @sink should take between two flushes. */
unsigned long cs_sink_quantum(const struct cs_sink *sink)
{
	unsigned int quantum = READ_ONCE(sink->rate.quantum) ?: QUANTUM;

	return min_t(size_t, sink->is_percpu ? PERCPU_QUANTUM : quantum, sink->capacity / 16);
}

/*
 * A flush can interrupt all the other CPUs of @sink, and each looks at it once in a quantum. Kernel
 * trace has those interrupts, so too small a quantum would fill with them alone, for ever. Have
 * the quantum grow by a byte for each of the @ns that such a CPU needs between two interrupts.
 */
void cs_sink_note_interrupt(struct cs_sink *sink, u64 ns)
{
	unsigned int others = max(READ_ONCE(sink->demux.nr_formatters), 1U) - 1;

	WRITE_ONCE(sink->rate.least_quantum, min_t(u64, ns * others, CS_MAX_QUANTUM));
}

static void cs_sink_set_pace(struct cs_sink *sink, unsigned long bytes)
{
	struct cs_sink_rate *rate = &sink->rate;
	unsigned long split = min(sink->demux.nr_split - rate->split, bytes), pace = CS_MAX_PACE_NS;
	unsigned int least = READ_ONCE(rate->least_quantum), quantum;

	rate->split = sink->demux.nr_split;
	if (bytes) {
		quantum = div_u64((u64)QUANTUM * bytes, bytes + (SPLIT_COST - 1) * split);
		WRITE_ONCE(rate->quantum, max(quantum, least));
	}
	/* It lapses when the kernel's trace ends. */
	WRITE_ONCE(rate->least_quantum, least / 2);
	if (rate->recent && !cs_rate_is_lowered())
		pace = cs_sink_quantum(sink) * NSEC_PER_USEC / rate->recent;
	WRITE_ONCE(rate->pace, pace < CS_MAX_PACE_NS ? max(pace, CS_MIN_PACE_NS) : 0);
	WRITE_ONCE(rate->pace_until, jiffies + CS_PACE_JIFFIES);
}

/*
 * Measure the rate of @sink, in which a look has found @fresh bytes. @is_flushed says that the look
 * has flushed them too. Needs the sink's lock.
 */
void cs_sink_note_rate(struct cs_sink *sink, size_t fresh, bool is_flushed)
{
	struct cs_sink_rate *rate = &sink->rate;
	unsigned long seen = rate->flushed + (is_flushed ? 0 : fresh);
	long bytes = max_t(long, seen - rate->seen, 0);
	s64 ns = local_clock() - rate->looked_at;
	unsigned int measured;

	lockdep_assert_held(&sink->csdev.lock);
	if (ns < (s64)MIN_SAMPLE_NS)
		return;
	rate->looked_at += ns;
	rate->seen = seen;
	measured = min_t(u64, div64_u64((u64)bytes * NSEC_PER_USEC, ns), cs_sink_rate(sink));

	if (measured > cs_sink_rate(sink) / 2 && !cs_rate_is_lowered())
		cs_sink_raise_rate(sink);
	if (fresh > CS_BURST && ns > MAX_SAMPLE_NS)
		measured = cs_sink_rate(sink);
	rate->recent = max(measured, rate->recent * 3 / 4);
	cs_sink_set_pace(sink, bytes);
}

/*
 * A record has ended in a burst that no look has measured. Until one does, take trace to come at
 * the rate of @sink. Interrupts off; takes the sink's lock.
 */
void cs_sink_expect_bursts(struct cs_sink *sink)
{
	lockdep_assert_irqs_disabled();
	raw_spin_lock(&sink->csdev.lock);
	sink->rate.recent = cs_sink_rate(sink);
	cs_sink_set_pace(sink, 0);
	raw_spin_unlock(&sink->csdev.lock);
}
