// SPDX-License-Identifier: GPL-2.0
/*
 * states KIND FAULTS SEED ROUNDS: the module's state machines against fake operations.
 *
 * Three CPUs share a sink of that kind, which with FAULTS=1 fails now and then. The fourth has a
 * healthy sink to itself. Each CPU starts, stops, pauses and idles at random. A record has to hold
 * exactly what its tracer sent, or else be flagged and hold the start of that.
 */

#include <err.h>
#include <stdio.h>
#include <stdlib.h>

#include "fake.h"
#include "trace/rate.h"

#define STEPS		20000
#define RING_PAGES	64
#define NR_STATES	(CS_CPU_ASLEEP + 1)

static struct consumer {
	struct cs_cpu_trace trace;
	struct fake_source source;
	struct cs_filters filters;
	struct cs_path *path;
	struct cs_buffer *buffer;
	unsigned long head;
	bool has_buffer, record_is_open;
	bool has_work;		/* its task is to take steps */
	bool in_gap;		/* a record was flagged, and no trace has come since */
	bool owes_flag;		/* code has run that no record will hold */
	void *pages[RING_PAGES];
} consumers[NR_CPUS];

static struct fake_sink shared, own;
static unsigned long seed, nr_records, nr_gaps, nr_restarts, nr_steps, seen[NR_STATES];

void check_failed(const char *file, int line, const char *condition)
{
	errx(1, "%s:%d: with seed %lu, on CPU%u, this is false: %s", file, line, seed, this_cpu,
	     condition);
}

unsigned int below(unsigned int limit)
{
	return random() % limit;
}

static struct cs_buffer *output_begin(struct cs_cpu_trace *trace, struct cs_space *space)
{
	struct consumer *me = &consumers[this_cpu];

	CHECK(trace == &me->trace && !me->record_is_open);
	if (!me->has_buffer)
		return NULL;
	me->record_is_open = true;
	me->source.nr_sent = 0;
	*space = (struct cs_space){
		.ring = &me->buffer->ring, .head = me->head, .room = me->buffer->ring.size
	};
	return me->buffer;
}

static bool output_end(struct cs_cpu_trace *trace, const struct cs_record *record)
{
	static u8 bytes[MAX_RECORD];
	struct consumer *me = &consumers[this_cpu];
	bool ours = false;
	u8 *end = bytes;

	CHECK(me->record_is_open && !me->source.on && !record->skip);
	for (unsigned long i = 0; i < record->size; i += CS_FRAME_SIZE)
		end = cs_unframe(cs_frame_load(cs_ring_at(&me->buffer->ring, me->head + i)), &ours, end);
	me->in_gap = record->gap || (me->in_gap && !record->size);

	CHECK((size_t)(end - bytes) <= me->source.nr_sent);
	CHECK(!memcmp(bytes, me->source.sent, end - bytes));
	CHECK(me->in_gap || ((size_t)(end - bytes) == me->source.nr_sent && !me->owes_flag));
	CHECK(!record->gap || me->source.sink->fault_odds);
	me->head += record->size;
	me->record_is_open = false;
	me->owes_flag = false;
	nr_records++;
	nr_gaps += record->gap;
	return true;
}

static bool defer_steps(void)
{
	if (!below(4))
		return false;
	consumers[this_cpu].has_work = true;
	return true;
}

static const struct cs_output_ops output_ops = { output_begin, output_end, defer_steps };

/* What each state promises of the hardware and of the consumer. */
static void check_state(struct consumer *me)
{
	enum cs_cpu_state state = me->trace.state;

	seen[state]++;
	CHECK(me->record_is_open == (state == CS_CPU_TRACING));
	CHECK(me->source.started == (state == CS_CPU_TRACING));
	CHECK(!!(me->source.sink->ports & BIT(this_cpu)) ==
	      (state == CS_CPU_READY || state == CS_CPU_WAITING || state == CS_CPU_TRACING));
	CHECK(state == CS_CPU_OFF || state == CS_CPU_READY || hrtimer_is_queued(&me->trace.timer));
	CHECK(!me->source.on || !me->filters.paused);
}

static void run_user_code(struct consumer *me)
{
	/* Until the timer finds a new buffer, there is nowhere to flag a gap. */
	bool is_expected = me->has_buffer && me->trace.state != CS_CPU_WAITING &&
			   me->trace.state != CS_CPU_BLOCKED;

	if (me->source.on)
		fake_source_send(&me->source);
	else if (cs_cpu_trace_is_started(&me->trace) && !me->filters.paused && is_expected)
		me->owes_flag = true;
	CHECK(!me->owes_flag || me->source.sink->fault_odds);
}

/* With interrupts off, as the scheduler, the idle loop or an NMI would. */
static void act(struct consumer *me)
{
	struct cs_cpu_trace *trace = &me->trace;
	bool started = cs_cpu_trace_is_started(trace);
	bool link_was_claimed = me->source.sink->link.claimed;

	switch (below(started ? 3000 : 60)) {
	case 0:
		if (!trace->client.path) {
			me->in_gap = false;
			me->has_buffer = below(50);
			cs_cpu_trace_enable_path(trace, me->path);
			CHECK(link_was_claimed || trace->state == CS_CPU_OFF);
		} else if (!started) {
			cs_cpu_trace_disable_path(trace);
		}
		break;
	case 1 ... 2:
		if (started)
			cs_cpu_trace_stop(trace);
		else if (trace->client.path)
			cs_cpu_trace_start(trace, &me->filters);
		CHECK(started || !trace->client.path || !me->has_buffer || me->in_gap ||
		      trace->state == CS_CPU_TRACING);
		break;
	case 3:
		cs_cpu_trace_release(trace, true);
		check_state(me);
		CHECK(!cs_cpu_trace_has_path(trace));
		cpu_relax();
		cs_cpu_trace_wake(trace);
		CHECK(trace->state != CS_CPU_ASLEEP);
		break;
	case 4 ... 9:
		me->filters.paused = !below(4);
		if (started)
			cs_cpu_trace_follow_pause(trace);
		break;
	case 10 ... 14:
		/* Interrupts are slow. With them off, the kernel can be late for a sink's restart. */
		for (int turns = below(me->path->traces_kernel ? 400 : 20); turns; turns--) {
			run_user_code(me);
			cpu_relax();
		}
		break;
	case 15 ... 23:
		/* Where the kernel is not traced, being late loses nothing. */
		for (int turns = below(400); turns; turns--)
			cpu_relax();
		break;
	case 24:
		if (me->source.sink->fault_odds && !shared.ports) {
			shared.link.claimed = below(2);
			cs_system_state = CS_SYSTEM_DEGRADED;
		}
	}
}

static enum hrtimer_restart (*timer_function)(struct hrtimer *timer);

/* The budget is spent when the timer runs out. Only a look, under the sink's lock, renews it. */
static enum hrtimer_restart checked_timer(struct hrtimer *timer)
{
	const struct cs_cpu_trace *trace = &consumers[this_cpu].trace;
	unsigned long locks = locks_taken[this_cpu];
	enum hrtimer_restart restart = timer_function(timer);

	take_irq_work();
	CHECK(trace->state != CS_CPU_TRACING || locks_taken[this_cpu] > locks || !trace->client.budget);
	return restart;
}

static void run_cpu(void)
{
	struct consumer *me = &consumers[this_cpu];
	unsigned int starts;

	cs_cpu_trace_init(&me->trace, this_cpu, &output_ops);
	timer_function = me->trace.timer.func;
	me->trace.timer.func = checked_timer;
	for (int step = 0; step < STEPS; step++) {
		act(me);
		check_state(me);
		starts = shared.starts;
		take_interrupts();
		nr_restarts += me->source.sink == &shared && shared.starts != starts &&
			       shared.sink.demux.nr_formatters > 1;
		check_state(me);
		/* No user code runs in a record that a restart has ended. */
		CHECK(me->trace.state != CS_CPU_TRACING || !me->trace.client.was_late);
		/* A task can be kept from its work for long. */
		if (me->has_work && !below(me->path->traces_kernel ? 100 : 10)) {
			nr_steps += me->source.sink == &shared && shared.sink.backlog;
			me->has_work = cs_cpu_trace_step(&me->trace, false);
			continue;
		}
		run_user_code(me);
		cpu_relax();
		shared.link.claimed |= !below(4000);
	}
	cs_cpu_trace_stop(&me->trace);
	cs_cpu_trace_disable_path(&me->trace);
	CHECK(me->trace.state == CS_CPU_OFF && !me->owes_flag);
}

static void check_idle(const struct fake_sink *fake)
{
	CHECK(!fake->ports && !fake->capturing && !fake->sink.csdev.paths_into);
	CHECK(!fake->sink.backlog);
	CHECK(!fake->sink.quiescing && !fake->sink.running && !fake->sink.demux.nr_formatters);
}

static void run_round(enum sink_kind kind, bool faults)
{
	static u8 memory[NR_CPUS][RING_PAGES][PAGE_SIZE];

	srandom(seed);
	cs_system_state = CS_SYSTEM_RUNNING;
	fake_sink_init(&shared, kind, faults ? 20 + below(300) : 0);
	fake_sink_init(&own, below(NR_SINK_KINDS), 0);
	for (unsigned int cpu = 0; cpu < NR_CPUS; cpu++) {
		struct consumer *me = memset(&consumers[cpu], 0, sizeof(*me));

		for (int i = 0; i < RING_PAGES; i++)
			me->pages[i] = memory[cpu][i];
		me->path = fake_source_init(&me->source, cpu, cpu < NR_CPUS - 1 ? &shared : &own);
		me->path->traces_kernel = me->source.sink->fault_odds && below(2);
		me->buffer = calloc(1, sizeof(*me->buffer) + sizeof(*me->buffer->sinks));
		me->buffer->ring = (struct cs_ring){ .pages = me->pages, .size = sizeof(memory[cpu]) };
		me->buffer->first_cpu = me->path->source->cpu;
		me->buffer->sinks[me->buffer->nr_cpus++] = me->path->sink;
		cs_cpu_traces[cpu] = NULL;
	}

	run_cpus(run_cpu);
	check_idle(&shared);
	check_idle(&own);
	/* No fault of the other sink has made this one's tracer purge. */
	CHECK(!consumers[NR_CPUS - 1].source.source.failed_on_path);
	for (unsigned int cpu = 0; cpu < NR_CPUS; cpu++) {
		free(consumers[cpu].path);
		free(consumers[cpu].buffer);
	}
}

/* Send @speed MB/s to @sink for a millisecond, and look every 100 microseconds. */
static void send_at(struct cs_sink *sink, unsigned int speed)
{
	for (unsigned int i = 0; i < 10; i++) {
		now += 100 * NSEC_PER_USEC;
		sink->rate.flushed += 100 * speed;
		cs_sink_note_rate(sink, 0);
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

int main(int argc, char **argv)
{
	static const char *const kinds[NR_SINK_KINDS] = {
		"fifo", "circular", "stops-to-read", "resumes"
	};
	enum sink_kind kind = 0;

	while (argc == 5 && kind < NR_SINK_KINDS && strcmp(argv[1], kinds[kind]))
		kind++;
	if (argc != 5 || kind == NR_SINK_KINDS)
		errx(2, "usage: states fifo|circular|stops-to-read|resumes FAULTS FIRST_SEED ROUNDS");
	seed = strtoul(argv[3], NULL, 0);
	for (long rounds = atol(argv[4]); rounds > 0; rounds--, seed++) {
		run_round(kind, atoi(argv[2]));
		check_rate();
	}

	for (int state = 0; state < NR_STATES; state++)
		CHECK(seen[state]);
	printf("records %lu\ngaps %lu\nrestarts %lu\nsteps %lu\n", nr_records, nr_gaps, nr_restarts,
	       nr_steps);
	return 0;
}
