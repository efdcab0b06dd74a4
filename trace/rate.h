/* SPDX-License-Identifier: GPL-2.0 */
/* How fast trace can reach a sink, and how fast it does. */
#ifndef CS_TRACE_RATE_H
#define CS_TRACE_RATE_H

#include "path/path.h"

/* However fast trace comes, smaller quanta are not worth more interrupts than this. */
#define CS_MIN_PACE_NS	(100UL * NSEC_PER_USEC)

/* A longer pace is none. */
#define CS_MAX_PACE_NS	(10UL * NSEC_PER_MSEC)

/* A pace that has not been measured again for so long lapses. */
#define CS_PACE_JIFFIES	(HZ / 10)

/* More than steps leave for a record's end, when they keep pace. */
#define CS_BURST	(SZ_64K + SZ_32K)

/* The most to which the trace of the driver's own interrupts can raise a quantum. */
#define CS_MAX_QUANTUM	SZ_256K

/* A TRBE sits in a large core, and has no trace bus to slow it down. */
#define CS_PERCPU_DOUBLINGS	2

extern unsigned int cs_trace_rate, cs_rate_serial;

bool cs_rate_is_lowered(void);
void cs_sink_raise_rate(struct cs_sink *sink);
void cs_sink_note_rate(struct cs_sink *sink, size_t fresh, bool is_flushed);
void cs_sink_note_interrupt(struct cs_sink *sink, u64 ns);
void cs_sink_expect_bursts(struct cs_sink *sink);
unsigned long cs_sink_quantum(const struct cs_sink *sink);

static inline unsigned int cs_sink_doublings(const struct cs_sink *sink)
{
	if (READ_ONCE(sink->rate.serial) != READ_ONCE(cs_rate_serial))
		return 0;
	return READ_ONCE(sink->rate.doublings);
}

/* Return the most trace that can reach @sink, in MB/s. */
static inline unsigned int cs_sink_rate(const struct cs_sink *sink)
{
	return READ_ONCE(cs_trace_rate) << (sink->is_percpu * CS_PERCPU_DOUBLINGS +
					    cs_sink_doublings(sink));
}

/* Return @ns, or the time that a quantum takes to come if that is less. Any context, no lock. */
static inline u64 cs_sink_pace(const struct cs_sink *sink, u64 ns)
{
	unsigned int pace = READ_ONCE(sink->rate.pace);

	if (unlikely(pace) && time_is_after_jiffies(READ_ONCE(sink->rate.pace_until)))
		return min_t(u64, ns, pace);
	return ns;
}

/* As cs_sink_pace(), for the trace of @path. */
static inline u64 cs_path_pace(const struct cs_path *path, u64 ns)
{
	/* Any code makes such trace too fast to wait until it has been measured. */
	if (unlikely(path->is_dense) && !cs_rate_is_lowered())
		return min_t(u64, ns, CS_MIN_PACE_NS);
	return cs_sink_pace(path->sink, ns);
}

/*
 * The pace has lapsed while a trace along @path, or NULL, was stopped, and a task that wakes may
 * begin with a burst. Return the first value for cs_early_look(). A TRBE has its watermark instead.
 * Any context, no lock.
 */
static inline unsigned int cs_path_first_look(const struct cs_path *path)
{
	if (!path || !path->has_steps || path->sink->is_percpu || cs_rate_is_lowered())
		return 0;
	return CS_MIN_PACE_NS / 2;
}

/*
 * Return @ns, or less unless @early is 0. Two looks at the shortest pace measure the real one.
 * From then on the wait doubles, until it is no longer early. Any context, no lock.
 */
static inline u64 cs_early_look(unsigned int *early, u64 ns)
{
	u64 wait = max_t(u64, *early, CS_MIN_PACE_NS);

	if (likely(!*early))
		return ns;
	*early = wait < min_t(u64, ns, CS_MAX_PACE_NS) ? 2 * *early : 0;
	return min(wait, ns);
}

/* Whether a quantum takes less than a millisecond to come. Any context, no lock. */
static inline bool cs_sink_is_busy(const struct cs_sink *sink)
{
	return cs_sink_pace(sink, NSEC_PER_MSEC) < NSEC_PER_MSEC;
}

/* Whether @sink will interrupt before its record needs anything. On its CPU, interrupts off. */
static inline bool cs_sink_watches_itself(const struct cs_sink *sink)
{
	return sink->watermark_works && sink->watermark && sink->watermark <= cs_sink_quantum(sink);
}

#endif
