// SPDX-License-Identifier: GPL-2.0
/*
 * Letting an idle CPU sleep while it is traced. Its tracer sends nothing, so its timer is not set
 * again until something happens that can make trace. For user code, that is a switch to a task.
 *
 * The kernel makes trace whenever the CPU is awake, so that time is added up. A softirq can run
 * for long, so the timer runs meanwhile. An interrupt sets it only once its period has been used.
 */
#include <linux/cpuidle.h>
#include <linux/interrupt.h>
#include <linux/sched/clock.h>

#include "trace/idle.h"
#include "trace/probe.h"

/* PWR_EVENT_EXIT */
#define IDLE_EXIT	UINT_MAX

struct cs_idle {
	bool in_state;	/* an interrupt finds this set only on a CPU that polls */
	u64 woke_at;
	u64 awake;	/* nanoseconds from the last look at the sink to @woke_at */
};

static DEFINE_PER_CPU(struct cs_idle, idles);

enum cs_waker { CS_WAKER_TASK, CS_WAKER_SOFTIRQ, CS_WAKER_INTERRUPT };

static void cs_idle_rouse(struct cs_cpu_trace *trace, enum cs_waker waker)
{
	struct cs_idle *idle = this_cpu_ptr(&idles);
	u64 awake = 0;

	guard(irqsave)();
	if (!trace->unwatched)
		return;
	if (trace->client.path->traces_kernel)
		awake = idle->awake + local_clock() - idle->woke_at;
	else if (waker != CS_WAKER_TASK)
		return;
	if (waker == CS_WAKER_INTERRUPT && awake < trace->allowance)
		return;
	trace->may_unwatch = waker == CS_WAKER_SOFTIRQ && awake < trace->allowance;
	cs_cpu_trace_watch(trace, awake);
}

static void cs_idle_rouse_all(enum cs_waker waker)
{
	struct cs_cpu_trace *trace;

	for_each_cs_cpu_trace(trace, smp_processor_id())
		if (READ_ONCE(trace->unwatched) && !in_nmi())
			cs_idle_rouse(trace, waker);
}

static void cs_idle_switch(void *unused, bool preempt, struct task_struct *prev,
			   struct task_struct *next, unsigned int prev_state)
{
	cs_idle_rouse_all(CS_WAKER_TASK);
}

static void cs_idle_interrupt(void *unused, int irq, struct irqaction *action)
{
	cs_idle_rouse_all(CS_WAKER_INTERRUPT);
}

static void cs_idle_softirq(void *unused, unsigned int number)
{
	cs_idle_rouse_all(CS_WAKER_SOFTIRQ);
}

static void cs_idle_softirq_exit(void *unused, unsigned int number)
{
	struct cs_cpu_trace *trace;

	guard(irqsave)();
	for_each_cs_cpu_trace(trace, smp_processor_id())
		cs_cpu_trace_unwatch(trace);
}

/*
 * CPUs that power down together take turns in the CPU PM notifier, with interrupts off. One that
 * waits for its turn would be late for the other's quiesce, which is a gap in kernel trace. So
 * such a trace ends its record here already, in any state but the first.
 */
static void cs_idle_state(void *unused, unsigned int state, unsigned int cpu)
{
	struct cs_idle *idle = raw_cpu_ptr(&idles);
	struct cs_cpu_trace *trace;

	guard(irqsave)();
	idle->in_state = state != IDLE_EXIT;
	if (idle->in_state)
		idle->awake += local_clock() - idle->woke_at;
	else
		idle->woke_at = local_clock();

	for_each_cs_cpu_trace(trace, cpu) {
		if (!idle->in_state)
			cs_cpu_trace_wake(trace);
		else if (state && trace->state == CS_CPU_TRACING && trace->is_silent &&
			 trace->client.path->traces_kernel && cpuidle_get_driver())
			cs_cpu_trace_release(trace, true);
	}
}

/* User code needs only the first. */
static struct cs_probe probes[] = {
	{ "sched_switch", cs_idle_switch },
	{ "irq_handler_entry", cs_idle_interrupt },
	{ "softirq_entry", cs_idle_softirq },
	{ "softirq_exit", cs_idle_softirq_exit },
	{ "cpu_idle", cs_idle_state },
};

static void cs_idle_put_first(unsigned int count)
{
	while (count--)
		cs_probe_put(&probes[count]);
}

/*
 * Watch for what ends the silence of a trace, which has the @kernel or not. Returns 0 or an error,
 * as cs_probe_get() does and in its context.
 */
int cs_idle_get(bool kernel)
{
	unsigned int count = kernel ? ARRAY_SIZE(probes) : 1, cpu;
	int err;

	for (unsigned int i = 0; i < count; i++) {
		err = cs_probe_get(&probes[i]);
		if (err) {
			cs_idle_put_first(i);
			return err;
		}
	}
	/* A CPU may have begun to poll before the probe was there. */
	if (kernel)
		for_each_possible_cpu(cpu)
			WRITE_ONCE(per_cpu(idles.in_state, cpu), true);
	return 0;
}

/* Undo cs_idle_get(), in the same context. */
void cs_idle_put(bool kernel)
{
	cs_idle_put_first(kernel ? ARRAY_SIZE(probes) : 1);
}

/* cs_cpu_trace::is_silent, for a consumer that has called cs_idle_get(). */
bool cs_idle_is_silent(const struct cs_cpu_trace *trace)
{
	struct cs_idle *idle = this_cpu_ptr(&idles);

	lockdep_assert_irqs_disabled();
	if (!is_idle_task(current))
		return false;
	if (!trace->client.path->traces_kernel)
		return true;
	idle->awake = 0;
	idle->woke_at = local_clock();
	return !in_serving_softirq() && !idle->in_state;
}
