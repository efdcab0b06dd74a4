// SPDX-License-Identifier: GPL-2.0
/*
 * states KIND FAULTS SEED ROUNDS: the module's state machines against fake operations.
 *
 * Three CPUs share a sink of that kind, which with FAULTS=1 fails now and then. The fourth has a
 * healthy sink to itself. Each CPU starts, stops, pauses and idles at random.
 *
 * states timing SEED ROUNDS: the checks in timing.c.
 */

#include <err.h>
#include <stdio.h>
#include <stdlib.h>

#include "consumer.h"
#include "timing.h"
#include "trace/slice.h"

#define STEPS		20000
#define NR_STATES	(CS_CPU_ASLEEP + 1)

static struct fake_sink shared, own;
static unsigned long seed, nr_restarts, nr_steps, seen[NR_STATES];

void check_failed(const char *file, int line, const char *condition)
{
	errx(1, "%s:%d: with seed %lu, on CPU%u, this is false: %s", file, line, seed, this_cpu,
	     condition);
}

unsigned int below(unsigned int limit)
{
	return random() % limit;
}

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
	srandom(seed);
	cs_system_state = CS_SYSTEM_RUNNING;
	fake_sink_init(&shared, kind, faults ? 20 + below(300) : 0);
	fake_sink_init(&own, below(NR_SINK_KINDS), 0);
	for (unsigned int cpu = 0; cpu < NR_CPUS; cpu++) {
		struct consumer *me = consumer_init(cpu, cpu < NR_CPUS - 1 ? &shared : &own);

		me->path->traces_kernel = me->source.sink->fault_odds && below(2);
		me->refuses_work = true;
	}

	run_cpus(run_cpu);
	check_idle(&shared);
	check_idle(&own);
	/* No fault of the other sink has made this one's tracer purge. */
	CHECK(!consumers[NR_CPUS - 1].source.source.failed_on_path);
	for (unsigned int cpu = 0; cpu < NR_CPUS; cpu++)
		consumer_free(&consumers[cpu]);
}

int main(int argc, char **argv)
{
	static const char *const kinds[NR_SINK_KINDS] = {
		"fifo", "circular", "stops-to-read", "resumes"
	};
	enum sink_kind kind = 0;

	if (argc == 4 && !strcmp(argv[1], "timing")) {
		seed = strtoul(argv[2], NULL, 0);
		for (long rounds = atol(argv[3]); rounds > 0; rounds--, seed++) {
			srandom(seed);
			check_timing();
		}
		printf("records %lu\n", nr_records);
		return 0;
	}
	while (argc == 5 && kind < NR_SINK_KINDS && strcmp(argv[1], kinds[kind]))
		kind++;
	if (argc != 5 || kind == NR_SINK_KINDS)
		errx(2, "usage: states fifo|circular|stops-to-read|resumes FAULTS FIRST_SEED ROUNDS\n"
			"       states timing FIRST_SEED ROUNDS");
	seed = strtoul(argv[3], NULL, 0);
	for (long rounds = atol(argv[4]); rounds > 0; rounds--, seed++)
		run_round(kind, atoi(argv[2]));

	for (int state = 0; state < NR_STATES; state++)
		CHECK(seen[state]);
	printf("records %lu\ngaps %lu\nrestarts %lu\nsteps %lu\n", nr_records, nr_gaps, nr_restarts,
	       nr_steps);
	return 0;
}
