// SPDX-License-Identifier: GPL-2.0
/*
 * The cs_etm PMU: the life of an event.
 *
 *   event_init, destroy    check the attributes, find the paths, hold the power
 *   setup_aux, free_aux    make and free the sinks' buffer configuration (perf/area.c)
 *   add, del               enable and disable this CPU's path
 *   start, stop            switch the tracer, or only pause it
 *
 * Of the events that the perf core has added to a CPU, the highest in rank has the tracer.
 */
#include <linux/module.h>
#include <linux/slab.h>

#include "bus/bus.h"
#include "coresight-etm-perf.h"
#include "device/log.h"
#include "perf/event.h"
#include "trace/idle.h"
#include "trace/slice.h"

/* Give @state its session, and all that goes with the hardware. */
static int cs_event_get_powered(struct cs_event *state, const struct cs_session_params *params)
{
	int err;

	state->session = cs_session_create_powered(params);
	if (IS_ERR(state->session))
		return PTR_ERR(state->session);
	err = cs_user_check_session(state);
	if (!err)
		err = cs_opener_get(state);
	if (err)
		goto put_session;

	/* Nothing tells whether an AUX area will follow, but perf record always sets a period. */
	if (!is_sampling_event(state->event)) {
		state->counting = cs_buffer_create(state->session, &cs_count_ring, NULL);
		if (!state->counting) {
			err = -ENOMEM;
			goto put_opener;
		}
	}
	if (state->session->contended)
		cs_cpu_trace_yield_all();
	return 0;

put_opener:
	cs_opener_put(state);
put_session:
	cs_session_put_powered(state->session);
	return err;
}

/* Fill in @state for an event that is not inherited, and take its power. */
static int cs_event_open_powered(struct cs_event *state)
{
	struct cs_session_params params;
	int err;

	state->root = state;
	err = cs_attr_parse(state->event, &params);
	if (err)
		return err;
	if (cs_caller_get(&state->caller))
		return cs_no_memory("an event");
	err = cs_user_admit(state);
	if (err)
		goto put_caller;
	err = cs_rank_get(state, &params);
	if (err)
		goto release_user;
	err = cs_context_get(state, &params.options);
	if (err)
		goto put_rank;
	err = cs_late_get(state);
	if (err)
		goto put_context;
	err = cs_event_get_powered(state, &params);
	if (err)
		goto put_late;
	cs_hold_permit(state);
	/*
	 * Without tracepoints, the timer goes on in idle. So does that of an event that counts:
	 * it has to notice an AUX area, and the kernel may open it under the CPU hotplug lock.
	 */
	state->lets_cpu_sleep = state->rank != CS_RANK_TASK && !state->counting &&
				!cs_idle_get(!state->event->attr.exclude_kernel);
	return 0;

put_late:
	cs_late_put(state);
put_context:
	cs_context_put(state);
put_rank:
	cs_rank_put(state);
release_user:
	cs_user_release(state);
put_caller:
	cs_caller_put(&state->caller);
	return err;
}

static void cs_event_inherit_powered(struct cs_event *state, struct cs_event *root)
{
	refcount_inc(&root->refs);
	state->root = root;
	state->session = cs_session_get_powered(root->session);
	state->counting = root->counting;
	state->rank = root->rank;
	state->sets_context = root->sets_context;
	state->holds = root->holds;
}

static void cs_event_destroy(struct perf_event *event)
{
	struct cs_event *state = cs_event_of(event);

	cs_hold_cancel(state);
	if (state->pinned)
		cs_perf_pin_context(event, -1);
	if (state->root == state && state->counting)
		cs_buffer_destroy(state->counting);
	cs_session_put_powered(state->session);
	if (state->root == state) {
		if (state->lets_cpu_sleep)
			cs_idle_put(!event->attr.exclude_kernel);
		cs_opener_put(state);
		cs_late_put(state);
		cs_context_put(state);
		cs_rank_put(state);
		cs_user_release(state);
	}
	cs_event_put(state);
}

static int cs_event_init(struct perf_event *event)
{
	struct cs_event *state;
	int err = 0;

	if (event->attr.type != event->pmu->type)
		return -ENOENT;

	state = kzalloc(sizeof(*state), GFP_KERNEL_ACCOUNT);
	if (!state)
		return cs_no_memory("an event");
	refcount_set(&state->refs, 1);
	state->event = event;
	if (event->parent)
		cs_event_inherit_powered(state, cs_event_of(event->parent));
	else
		err = cs_event_open_powered(state);
	if (err) {
		kfree(state);
		return err;
	}
	state->filters.paused = cs_starts_paused(&event->attr);
	event->pmu_private = state;
	event->destroy = cs_event_destroy;
	return 0;
}

/* Runs in a sibling's overflow handler: perhaps in an NMI, amid any callback, or just after del. */
static noinline void cs_event_pause(struct perf_event *event, bool paused)
{
	struct cs_cpu *cpu = this_cpu_ptr(cs_cpus);

	WRITE_ONCE(cs_event_of(event)->filters.paused, paused);
	if (READ_ONCE(cpu->event) == event)
		cs_cpu_trace_follow_pause(&cpu->trace);
	cs_peers_set_pause(event, paused);
}

/* Start the tracer of @cpu for the event that has it. */
static __always_inline void cs_cpu_start(struct cs_cpu *cpu)
{
	struct cs_event *state = cs_event_of(cpu->event);

	if (unlikely(state->sets_context))
		cs_context_start(cpu->event);
	cpu->trace.is_silent = state->lets_cpu_sleep ? cs_idle_is_silent : NULL;
	cs_cpu_trace_start(&cpu->trace, &state->filters);
}

static __always_inline void cs_cpu_stop(struct cs_cpu *cpu)
{
	const struct cs_event *state = cs_event_of(cpu->event);

	cs_cpu_trace_stop(&cpu->trace);
	if (unlikely(state->sets_context))
		cs_context_stop();
	if (state->filters.ssstatus != CS_SS_UNKNOWN || state->filters.strobe.known)
		cs_peers_set_progress(cpu->event);
}

static __always_inline void cs_cpu_enable_path(struct cs_cpu *cpu, struct perf_event *event)
{
	const struct cs_session *session = cs_event_of(event)->session;

	WRITE_ONCE(cpu->event, event);
	cpu->foreign = false;
	cs_cpu_trace_enable_path(&cpu->trace, cs_session_path(session, cpu->trace.cpu));
}

static __always_inline void cs_cpu_disable_path(struct cs_cpu *cpu)
{
	cs_cpu_trace_disable_path(&cpu->trace);
	WRITE_ONCE(cpu->event, NULL);
}

static __always_inline void cs_event_start_stopped(struct cs_cpu *cpu, struct perf_event *event)
{
	event->hw.state = 0;
	/* Whoever changes the filters restarts the event afterwards. */
	if (cs_perf_filters_changed(event))
		perf_event_addr_filters_sync(event);
	if (unlikely(READ_ONCE(cs_event_of(event)->filters.paused)))
		cs_event_pin_context(event);
	if (likely(cpu->event == event))
		cs_cpu_start(cpu);
	else
		cs_aux_flag_gap(event, CS_DISPLACED, smp_processor_id());
}

static void cs_event_start(struct perf_event *event, int flags)
{
	if (unlikely(flags & PERF_EF_RESUME))
		cs_event_pause(event, false);
	else if (event->hw.state & PERF_HES_STOPPED)
		cs_event_start_stopped(this_cpu_ptr(cs_cpus), event);
}

/*
 * With neither flag the core is throttling the event's group, perhaps from an NMI. Trace is not
 * what interrupts too often, and stopping would lose some of it unflagged, so the tracer goes on.
 */
static __always_inline void cs_event_stop(struct perf_event *event, int flags)
{
	struct cs_cpu *cpu = this_cpu_ptr(cs_cpus);

	if (unlikely(flags & PERF_EF_PAUSE))
		return cs_event_pause(event, true);
	if (event->hw.state & PERF_HES_STOPPED || !(flags & PERF_EF_UPDATE))
		return;

	if (likely(cpu->event == event))
		cs_cpu_stop(cpu);
	event->hw.state = PERF_HES_STOPPED | PERF_HES_UPTODATE;
}

/* Another event has the tracer that @event wants. Have the lower of the two wait. */
static noinline void cs_cpu_contend(struct cs_cpu *cpu, struct perf_event *event)
{
	struct perf_event *owner = cpu->event;

	if (cs_event_of(event)->rank <= cs_event_of(owner)->rank) {
		cs_rank_wait(cpu, cs_event_of(event));
		return;
	}
	if (!(owner->hw.state & PERF_HES_STOPPED)) {
		cs_cpu_stop(cpu);
		cs_aux_flag_gap(owner, CS_DISPLACED, smp_processor_id());
	}
	cs_cpu_disable_path(cpu);
	cs_rank_wait(cpu, cs_event_of(owner));
}

/* Give the tracer, which is free, to the first event that waits. */
static noinline void cs_cpu_hand_on(struct cs_cpu *cpu)
{
	struct cs_event *next = list_first_entry(&cpu->waiting, struct cs_event, waiting);

	list_del(&next->waiting);
	cs_cpu_enable_path(cpu, next->event);
	if (!(next->event->hw.state & PERF_HES_STOPPED))
		cs_cpu_start(cpu);
}

/* The perf core discards an error from here, so any trouble is reported as a gap instead. */
static int cs_event_add(struct perf_event *event, int flags)
{
	struct cs_cpu *cpu = this_cpu_ptr(cs_cpus);

	event->hw.state = PERF_HES_STOPPED | PERF_HES_UPTODATE;
	if (unlikely(cpu->event))
		cs_cpu_contend(cpu, event);
	if (likely(!cpu->event))
		cs_cpu_enable_path(cpu, event);
	if (flags & PERF_EF_START)
		cs_event_start_stopped(cpu, event);
	return 0;
}

static void cs_event_del(struct perf_event *event, int flags)
{
	struct cs_cpu *cpu = this_cpu_ptr(cs_cpus);

	cs_event_stop(event, PERF_EF_UPDATE);
	if (unlikely(cpu->event != event)) {
		list_del(&cs_event_of(event)->waiting);
		return;
	}
	cs_cpu_disable_path(cpu);
	if (unlikely(!list_empty(&cpu->waiting)))
		cs_cpu_hand_on(cpu);
}

/* The perf core wants this callback if there is a pmu::pmu_enable. */
static void cs_pmu_disable(struct pmu *pmu)
{
}

/* The count is of bytes delivered, and is brought up to date as each record ends. */
static void cs_event_read(struct perf_event *event)
{
}

static const struct attribute_group *cs_pmu_groups[] = {
	&cs_attr_format_group, &cs_attr_events_group, &cs_caps_group, &cs_rom_group, NULL
};

static struct pmu cs_pmu = {
	.module = THIS_MODULE,
	.capabilities = PERF_PMU_CAP_ITRACE | PERF_PMU_CAP_AUX_PAUSE,
	.task_ctx_nr = perf_sw_context,
	.attr_groups = cs_pmu_groups,
	.pmu_enable = __is_defined(CS_HAVE_PMU_CONTEXT) ? cs_area_pmu_enable : NULL,
	.pmu_disable = cs_pmu_disable,
	.event_init = cs_event_init,
	.setup_aux = cs_area_setup,
	.free_aux = cs_area_free,
	.add = cs_event_add,
	.del = cs_event_del,
	.start = cs_event_start,
	.stop = cs_event_stop,
	.read = cs_event_read,
	.nr_addr_filters = CS_MAX_FILTERS,
	.addr_filters_validate = cs_attr_validate_filters,
	.addr_filters_sync = cs_attr_sync_filters,
};

/* Register the PMU, with the CPUs and the sinks in its directory. Called at load. */
int cs_pmu_register(void)
{
	unsigned int cpu;
	int err;

	cs_cpus = cs_cpu_traces_create(struct cs_cpu, &cs_aux_output_ops);
	if (!cs_cpus)
		return -ENOMEM;
	for_each_possible_cpu(cpu)
		INIT_LIST_HEAD(per_cpu_ptr(&cs_cpus->waiting, cpu));
	cs_caps_init();

	err = perf_pmu_register(&cs_pmu, "cs_etm", -1);
	if (err)
		return err;
	err = cs_pmu_dir_attach(&cs_pmu.dev->kobj);
	if (err) {
		perf_pmu_unregister(&cs_pmu);
		return err;
	}
	/* udev heard of the PMU before it had those files. */
	kobject_uevent(&cs_pmu.dev->kobj, KOBJ_CHANGE);
	return 0;
}

/* Undo cs_pmu_register(). Called at unload, when there are no events. */
void cs_pmu_unregister(void)
{
	cs_work_exit();
	/* A task can be preempted just after its module_put(), or at the end of its work. */
	synchronize_rcu_tasks();
	cs_pmu_dir_detach();
	perf_pmu_unregister(&cs_pmu);
	/* The last AUX areas are freed after a grace period. */
	rcu_barrier();
}
