// SPDX-License-Identifier: GPL-2.0
/*
 * CPUs that come online during a recording. perf opens an event on each CPU that is online when
 * it starts, and could decode no other CPU's trace. So what runs on a later CPU is a gap, of which
 * the perf core tells no PMU. The driver flags that gap in the ring of another CPU:
 *
 *  - for a task, whenever sched_switch finds the task on a late CPU;
 *  - for a recording of every CPU, when a late CPU comes online. In a kernel without tracepoints,
 *    that goes for a task too.
 */
#include <linux/cpu.h>
#include <linux/slab.h>

#include "device/log.h"
#include "perf/event.h"
#include "trace/probe.h"

/* What an event for one CPU keeps if it is opened while other CPUs are offline. */
struct cs_late {
	struct cs_event *state;
	struct list_head node;		/* in late_events, or empty if sched_switch is used */
	call_single_data_t csd;		/* flags the gap, on the event's CPU */
	int cpu;			/* the CPU whose gap @csd is on its way for, or -1 */
	unsigned int nr_online;		/* the number of CPUs that were online */
	unsigned long offline[];	/* the mask of those that were not */
};

static DEFINE_MUTEX(late_lock);	/* guards the list; taken inside the CPU hotplug lock */
static LIST_HEAD(late_events);

/* Task events that were opened while this CPU was offline. */
static DEFINE_PER_CPU(atomic_t, watchers);
/* The present time slice has been flagged. */
static DEFINE_PER_CPU(bool, slice_flagged);

static void cs_late_flag(void *data)
{
	struct cs_late *late = data;

	cs_aux_flag_gap(late->state->event, CS_LATE_CPU, READ_ONCE(late->cpu));
	/* Pairs with cs_late_put(), which then frees @late. */
	smp_store_release(&late->cpu, -1);
}

/* Have the gap of @cpu flagged. Returns false if the event's own CPU is offline now. */
static bool cs_late_send(struct cs_late *late, unsigned int cpu)
{
	if (cmpxchg(&late->cpu, -1, cpu) != -1 ||
	    !smp_call_function_single_async(late->state->event->cpu, &late->csd))
		return true;
	WRITE_ONCE(late->cpu, -1);
	return false;
}

/* Flag each recording that has the task of @ctx but not @cpu. Returns whether there is one. */
static bool cs_late_check_context(struct perf_event_context *ctx, unsigned int cpu)
{
	struct perf_event *event;
	struct cs_event *root;
	bool any = false;
	pid_t done = 0;

	raw_spin_lock(cs_perf_context_lock(ctx));
	for_each_cs_context_event(event, ctx) {
		if (event->pmu->setup_aux != cs_area_setup || !cs_perf_is_enabled(event))
			continue;
		root = cs_event_of(event)->root;
		if (root->caller.pid == done || !root->late || !test_bit(cpu, root->late->offline))
			continue;
		if (cs_peer_is_on(event, cpu)) {
			done = root->caller.pid;
		} else if (cs_late_send(root->late, cpu)) {
			done = root->caller.pid;
			any = true;
		}
	}
	raw_spin_unlock(cs_perf_context_lock(ctx));
	return any;
}

static bool cs_late_check_task(struct task_struct *task)
{
	struct perf_event_context *ctx;
	bool any = false;

	guard(rcu)();
	for (unsigned int n = 0; n < CS_NR_CONTEXTS; n++) {
		ctx = cs_task_context(task, n);
		if (ctx)
			any |= cs_late_check_context(ctx, smp_processor_id());
	}
	return any;
}

/* A task that exits has no events by its last switch. One that leaves may have just got some. */
static void cs_late_switch(void *unused, bool preempt, struct task_struct *prev,
			   struct task_struct *next, unsigned int prev_state)
{
	if (!atomic_read(this_cpu_ptr(&watchers)))
		return;
	if (!__this_cpu_read(slice_flagged))
		cs_late_check_task(prev);
	__this_cpu_write(slice_flagged, cs_late_check_task(next));
}

static struct cs_probe switch_probe = { "sched_switch", cs_late_switch };

/* Whether the opener of @late has an event on each CPU that was online, and none on @cpu. */
static bool cs_late_lacks_only(const struct cs_late *late, unsigned int cpu)
{
	const struct cs_late *other;
	unsigned int count = 0;

	list_for_each_entry(other, &late_events, node) {
		if (other->state->caller.pid != late->state->caller.pid)
			continue;
		if (other->state->event->cpu == cpu)
			return false;
		count++;
	}
	return count >= late->nr_online;
}

/* Flag the recordings that lack @cpu, which has come online. From CPU hotplug; may sleep. */
void cs_late_cpu_online(unsigned int cpu)
{
	struct cs_late *late;
	pid_t done = 0;

	guard(mutex)(&late_lock);
	list_for_each_entry(late, &late_events, node) {
		if (late->state->caller.pid == done || !test_bit(cpu, late->offline))
			continue;
		if (!cs_late_lacks_only(late, cpu) || cs_late_send(late, cpu))
			done = late->state->caller.pid;
	}
}

static void cs_late_count(const struct cs_late *late, int delta)
{
	unsigned int cpu;

	for_each_cpu(cpu, to_cpumask(late->offline))
		atomic_add(delta, per_cpu_ptr(&watchers, cpu));
}

/* Watch, for @state, the CPUs that are offline now; or say why not. May sleep. */
int cs_late_get(struct cs_event *state)
{
	struct cs_late *late;
	int err = -ENOENT;

	if (state->event->cpu < 0 || cpumask_equal(cpu_online_mask, cpu_present_mask))
		return 0;
	late = kzalloc(sizeof(*late) + cpumask_size(), GFP_KERNEL_ACCOUNT);
	if (state->rank == CS_RANK_TASK && late)
		err = cs_probe_get(&switch_probe);
	if (!late || err == -ENOMEM) {
		kfree(late);
		return cs_no_memory("an event");
	}

	late->state = state;
	late->cpu = -1;
	late->nr_online = num_online_cpus();
	cpumask_andnot(to_cpumask(late->offline), cpu_present_mask, cpu_online_mask);
	INIT_LIST_HEAD(&late->node);
	INIT_CSD(&late->csd, cs_late_flag, late);
	state->late = late;

	guard(mutex)(&late_lock);
	if (err)
		list_add_tail(&late->node, &late_events);
	else
		cs_late_count(late, 1);
	return 0;
}

/* Undo cs_late_get(), once the event has left its context. May sleep. */
void cs_late_put(struct cs_event *state)
{
	struct cs_late *late = state->late;
	bool listed;

	if (!late)
		return;
	scoped_guard(mutex, &late_lock) {
		listed = !list_empty(&late->node);
		list_del(&late->node);
	}
	if (!listed) {
		cs_late_count(late, -1);
		cs_probe_put(&switch_probe);
	}

	/* A CPU that goes offline runs its calls first. The caller may be a hotplug callback. */
	smp_cond_load_acquire(&late->cpu, VAL == -1);
	cs_perf_sync_wakeups(state->event);
	kfree(late);
}
