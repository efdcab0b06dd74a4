// SPDX-License-Identifier: GPL-2.0
/* When the driver looks at a sink and ends a record, for one task whose trace has a known rate. */

#include "consumer.h"
#include "timing.h"
#include "trace/slice.h"

/* What can be read from Juno's ETF with interrupts off. */
#define SMALL_SINK	15000

static struct fake_sink fake;
static struct consumer *const me = &consumers[0];

/* Send @speed MB/s to @sink for a millisecond, and look every 100 microseconds. */
static void send_at(struct cs_sink *sink, unsigned int speed)
{
	for (unsigned int i = 0; i < 10; i++) {
		now += 100 * NSEC_PER_USEC;
		sink->rate.flushed += 100 * speed;
		cs_sink_note_rate(sink, 100 * speed, true);
	}
}

/* A sink's rate doubles, at most four times, until it is twice what comes. It never falls. */
static void check_rate(void)
{
	struct cs_sink sink = { .capacity = SZ_1M, .rate.looked_at = now };
	unsigned int first = cs_sink_rate(&sink), expected = first;
	unsigned int speed = 1 + below(first << below(5));

	while (expected < 2 * speed && expected < 16 * first)
		expected *= 2;
	sink.csdev.lock.holder = this_cpu + 1;
	send_at(&sink, speed);
	CHECK(cs_sink_rate(&sink) == expected);
	send_at(&sink, 0);
	CHECK(cs_sink_rate(&sink) == expected);
}

/* A look that finds a burst sets the shortest pace, unless the last look is recent enough to tell the real one. */
static void check_burst(void)
{
	struct cs_sink sink = { .capacity = SZ_1M, .rate.looked_at = now };
	size_t fresh = below(2 * CS_BURST);
	bool is_flushed = below(2);

	sink.csdev.lock.holder = this_cpu + 1;
	sink.rate.flushed = is_flushed ? fresh : 0;
	now += (10 + below(90)) * NSEC_PER_MSEC;
	cs_sink_note_rate(&sink, fresh, is_flushed);
	CHECK(cs_sink_pace(&sink, NSEC_PER_MSEC) == (fresh > CS_BURST ? CS_MIN_PACE_NS : NSEC_PER_MSEC));

	sink.rate = (struct cs_sink_rate){ .looked_at = now };
	now += 500 * NSEC_PER_USEC;
	cs_sink_note_rate(&sink, 128000, false);
	CHECK(cs_sink_pace(&sink, NSEC_PER_MSEC) == 256 * NSEC_PER_USEC);
}

static void send_bytes(unsigned long size)
{
	for (; size >= CS_FRAME_SIZE; size -= CS_FRAME_SIZE)
		fake_source_send(&me->source);
}

/* A burst that makes its record due before any look is sorted and searched in steps all the same. */
static void overdue(void)
{
	unsigned long records = nr_records;

	me->path->has_steps = true;
	cs_cpu_trace_start(&me->trace, &me->filters);
	send_bytes(SINK_SIZE / 4 + below(SINK_SIZE / 2));
	now = me->trace.timer.expires;
	take_interrupts();
	while (me->has_work)
		me->has_work = cs_cpu_trace_step(&me->trace, false);
	CHECK(nr_records == records + 1);
	CHECK(me->source.left_for_end < cs_sink_quantum(&fake.sink) / 2);
}

/* Let the timer run out, and return for how long it was set. */
static u64 next_look(void)
{
	u64 wait = me->trace.timer.expires - now;

	now += wait;
	take_interrupts();
	return wait;
}

static void start_after(u64 ns)
{
	cs_cpu_trace_stop(&me->trace);
	now += ns;
	take_interrupts();
	cs_cpu_trace_start(&me->trace, &me->filters);
}

/* After a rest, no look waits for longer than the slice has run. Later slices pay nothing for that. */
static void after_rest(void)
{
	u64 rest = (110 + below(200)) * NSEC_PER_MSEC, age, wait, deadline;
	unsigned int looks = 0;

	/* The tracer sends nothing, so these need no memory. */
	fake.sink.capacity = me->buffer->ring.size = SZ_1M << (2 + below(3));
	me->path->has_steps = true;
	cs_cpu_trace_start(&me->trace, &me->filters);
	start_after(rest);
	deadline = cs_cpu_trace_deadline(&me->trace);
	CHECK(deadline > 2 * CS_MIN_PACE_NS);
	for (age = 0; (wait = next_look()) < deadline; age += wait)
		CHECK(wait == max_t(u64, age, CS_MIN_PACE_NS) && ++looks < 10);
	CHECK(age >= deadline);

	start_after(rest);
	start_after(NSEC_PER_MSEC);
	CHECK(next_look() == deadline);
}

/* A stop cancels the timer if the last one was in an earlier tick. */
static void stop_within_tick(void)
{
	me->trace.last_stop = jiffies + 1;
	cs_cpu_trace_stop(&me->trace);
}

/* Among short slices the timer is always running, and never too late. It soon stops after the last. */
static void short_slices(void)
{
	u64 deadline;

	fake.sink.capacity = me->buffer->ring.size = 4 * SZ_1M;
	cs_cpu_trace_start(&me->trace, &me->filters);
	deadline = cs_cpu_trace_deadline(&me->trace);
	stop_within_tick();
	next_look();
	CHECK(!hrtimer_is_queued(&me->trace.timer));

	cs_cpu_trace_start(&me->trace, &me->filters);
	for (unsigned int i = 0; i < 40; i++) {
		stop_within_tick();
		now += 1 + below(deadline / 2);
		take_interrupts();
		CHECK(hrtimer_is_queued(&me->trace.timer) && me->trace.timer.expires <= now + deadline);
		cs_cpu_trace_start(&me->trace, &me->filters);
	}
	stop_within_tick();
	next_look();
	CHECK(next_look() == deadline && !hrtimer_is_queued(&me->trace.timer));
}

/*
 * Run a task that sends @speed MB/s for @periods of the timer. An interrupt takes @latency
 * nanoseconds to enter, and as long to leave. Returns the mean time that the task gets in a period.
 */
static u64 run_task(unsigned int speed, unsigned int latency, unsigned int periods)
{
	u64 ran, total = 0;

	for (unsigned int i = 0; i < periods; i++) {
		now += latency;
		ran = me->trace.timer.expires - min(now, me->trace.timer.expires);
		send_bytes(ran * speed / NSEC_PER_USEC);
		now += ran + latency;
		total += ran;
		take_interrupts();
	}
	return total / periods;
}

/*
 * A task gets time on a slow CPU, and that time does not overflow a small sink when the trace comes faster.
 * Beyond 30 µs of latency, one step of the period can be too much for trace at 1 GB/s.
 */
static void slow_cpu(void)
{
	unsigned int latency = 4000 + below(26000), sparse = 1 + below(8), dense = 500 + below(500);

	fake.sink.capacity = SMALL_SINK;
	cs_cpu_trace_start(&me->trace, &me->filters);
	run_task(sparse, latency, 1000);
	CHECK(run_task(sparse, latency, 50) >= latency);

	/* Another task comes, and then the CPU's clock rises. */
	cs_cpu_trace_stop(&me->trace);
	cs_cpu_trace_start(&me->trace, &me->filters);
	CHECK(run_task(dense / 2, latency, 50 + below(50)) * dense / 2 >= SMALL_SINK / 32 * NSEC_PER_USEC);
	run_task(dense, latency * 9 / 10, 50);
}

static void (*scenario)(void);

static void run_scenario(void)
{
	if (this_cpu)
		return;
	me->has_buffer = true;
	cs_cpu_trace_enable_path(&me->trace, me->path);
	scenario();
	cs_cpu_trace_stop(&me->trace);
	cs_cpu_trace_disable_path(&me->trace);
}

/* The consumer checks that no record has a gap. */
static void check_scenario(void (*body)(void), enum sink_kind kind)
{
	fake_sink_init(&fake, kind, 0);
	consumer_init(0, &fake);
	scenario = body;
	run_cpus(run_scenario);
	consumer_free(me);
}

void check_timing(void)
{
	cs_system_state = CS_SYSTEM_RUNNING;
	check_rate();
	check_burst();
	check_scenario(overdue, FIFO);
	check_scenario(overdue, CIRCULAR);
	check_scenario(overdue, RESUMES);
	check_scenario(after_rest, CIRCULAR);
	check_scenario(short_slices, CIRCULAR);
	check_scenario(slow_cpu, STOPS_TO_READ);
}
