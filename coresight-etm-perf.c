// SPDX-License-Identifier: GPL-2.0
/*
 * The cs_etm PMU: the life of an event.
 *
 *   event_init, destroy    check the attributes, choose routes, hold the power
 *   setup_aux, free_aux    make and free the sinks' buffer configuration
 *   add, del               build and tear down this CPU's path
 *   start, stop            switch the tracer
 *
 * The PMU is exclusive, so the perf core adds one event to a CPU at a time.
 */
#include <linux/module.h>
#include <linux/rculist.h>
#include <linux/sizes.h>
#include <linux/slab.h>

#include "core/log.h"
#include "core/stream.h"
#include "coresight-etm-perf.h"

/* Turning a ring is done with interrupts off, so larger ones are left as they are. */
#define MAX_TURNED_RING	SZ_16M

/* An event's own state. Inherited events share their parent's plan, and have no user. */
struct cs_event {
	struct cs_user *user;
	struct cs_plan *plan;
	struct cs_filters filters;
};

/**
 * struct cs_cpu - what the PMU has on each CPU
 * @stream: its stream
 * @event: the event that has been added
 * @handle: the AUX transaction of the open record
 * @joined: bytes of earlier records that @handle is still open for
 */
struct cs_cpu {
	struct cs_stream stream;
	struct perf_event *event;
	struct perf_output_handle handle;
	unsigned long joined;
};

static DEFINE_PER_CPU(struct cs_cpu, cs_cpus);

static struct cs_event *cs_event_of(const struct perf_event *event)
{
	return event->pmu_private;
}

static struct cs_buffer *cs_aux_begin(struct cs_stream *stream, struct cs_space *space)
{
	struct cs_cpu *cpu = container_of(stream, struct cs_cpu, stream);
	struct perf_output_handle *handle = &cpu->handle;
	struct cs_buffer *buffer;

	/* Such heirs would write one ring from several CPUs. mmap refuses them; SET_OUTPUT not. */
	if (unlikely(cpu->event->parent && cpu->event->cpu < 0))
		return NULL;

	buffer = cpu->joined ? perf_get_aux(handle) : perf_aux_output_begin(handle, cpu->event);
	if (!buffer)
		return NULL;

	space->ring = &buffer->ring;
	space->head = handle->head;
	space->room = buffer->ring.overwrite ? LONG_MAX : handle->size;
	space->wakeup = buffer->ring.overwrite ? LONG_MAX : handle->wakeup - handle->head;
	return buffer;
}

/*
 * Return how much of the @size bytes before the head a snapshot can have. perf
 * saves the distance that the head has moved, modulo the ring's size, so a ring
 * that is full is turned until the head lies at its end.
 */
static unsigned long cs_fit_snapshot(struct perf_output_handle *handle, const struct cs_ring *ring,
				     unsigned long size)
{
	unsigned long turn = -handle->head & (ring->size - 1);

	if (size < ring->size)
		return size;
	if (ring->size <= MAX_TURNED_RING) {
		cs_ring_rotate(ring, turn);
		handle->head += turn;
	}
	return ring->size;
}

static void cs_aux_end(struct cs_stream *stream, const struct cs_record *record)
{
	struct cs_cpu *cpu = container_of(stream, struct cs_cpu, stream);
	struct perf_output_handle *handle = &cpu->handle;
	const struct cs_buffer *buffer = perf_get_aux(handle);
	unsigned long size = record->size;

	if (buffer->ring.overwrite) {
		/* Nobody is reading, and perf complains of each record that was overwritten. */
		handle->head += size;
		cpu->joined += size;
		if (cpu->joined && record->continues && !record->gap)
			return;
		size = cs_fit_snapshot(handle, &buffer->ring, cpu->joined);
		cpu->joined = 0;
	} else if (record->skip) {
		perf_aux_output_skip(handle, record->skip);
	}

	/* TRUNCATED would disable the event, and perf might never enable it again. */
	if (record->gap)
		perf_aux_output_flag(handle, PERF_AUX_FLAG_PARTIAL);
	perf_aux_output_end(handle, size);
}

static const struct cs_consumer_ops cs_aux_consumer = {
	.begin = cs_aux_begin,
	.end = cs_aux_end,
};

static void cs_event_destroy(struct perf_event *event)
{
	struct cs_event *state = cs_event_of(event);

	cs_plan_put_powered(state->plan);
	if (state->user)
		cs_user_release(state->user, event);
	kfree(state);
}

/* The perf core is about to refuse this too, but would not say why. */
static int cs_event_check_exclusive(const struct perf_event *event)
{
	int others = atomic_read(&event->pmu->exclusive_cnt);

	if (event->attach_state & PERF_ATTACH_TASK ? others < 0 : others > 0)
		return cs_refuse(-EBUSY,
				 "tasks and whole CPUs cannot be traced at once: stop the recordings of %s",
				 others < 0 ? "CPUs or cgroups" : "tasks");
	return 0;
}

/* Fill in @state for an event that is not inherited, and take its power. */
static int cs_event_open_powered(struct perf_event *event, struct cs_event *state)
{
	struct cs_request request;
	int err;

	err = cs_attr_parse(event, &request) ?: cs_event_check_exclusive(event);
	if (err)
		return err;
	state->user = cs_user_admit(event);
	if (IS_ERR(state->user))
		return PTR_ERR(state->user);

	state->plan = cs_plan_create_powered(&request);
	if (IS_ERR(state->plan))
		cs_user_release(state->user, event);
	return PTR_ERR_OR_ZERO(state->plan);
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
	if (event->parent)
		state->plan = cs_plan_get_powered(cs_event_of(event->parent)->plan);
	else
		err = cs_event_open_powered(event, state);
	if (err) {
		kfree(state);
		return err;
	}
	event->pmu_private = state;
	event->destroy = cs_event_destroy;
	return 0;
}

static void *cs_setup_aux(struct perf_event *event, void **pages, int nr_pages, bool overwrite)
{
	struct cs_ring ring = {
		.pages = pages,
		.size = (unsigned long)nr_pages << PAGE_SHIFT,
		.overwrite = overwrite,
	};

	return cs_buffer_create(cs_event_of(event)->plan, &ring);
}

static void cs_free_aux(void *buffer)
{
	cs_buffer_destroy(buffer);
}

static void cs_event_start(struct perf_event *event, int flags)
{
	if (!(event->hw.state & PERF_HES_STOPPED))
		return;

	event->hw.state = 0;
	/* Whoever changes the filters restarts the event afterwards. */
	if (READ_ONCE(event->addr_filters_gen) != event->hw.addr_filters_gen)
		perf_event_addr_filters_sync(event);
	cs_stream_start(this_cpu_ptr(&cs_cpus.stream), &cs_event_of(event)->filters);
}

/* A task can have an event for each CPU. What its start and stop filters saw holds for all. */
static void cs_event_share_gate(struct perf_event *event)
{
	enum cs_gate gate = cs_event_of(event)->filters.gate;
	struct perf_event *other;

	if (gate == CS_GATE_UNSET || event->cpu < 0)
		return;

	guard(rcu)();
	list_for_each_entry_rcu(other, &event->ctx->event_list, event_entry)
		if (other->pmu == event->pmu)
			cs_event_of(other)->filters.gate = gate;
}

/*
 * Without PERF_EF_UPDATE the core is throttling the event's group, perhaps from an NMI.
 * Trace is not what interrupts too often, and stopping would lose some without a word.
 */
static void cs_event_stop(struct perf_event *event, int flags)
{
	if (event->hw.state & PERF_HES_STOPPED || !(flags & PERF_EF_UPDATE))
		return;

	cs_stream_stop(this_cpu_ptr(&cs_cpus.stream));
	cs_event_share_gate(event);
	event->hw.state = PERF_HES_STOPPED | PERF_HES_UPTODATE;
}

/* An error from here would reach nobody, so trouble is reported as a gap instead. */
static int cs_event_add(struct perf_event *event, int flags)
{
	struct cs_cpu *cpu = this_cpu_ptr(&cs_cpus);

	if (cpu->event)
		return -EBUSY;

	cpu->event = event;
	event->hw.state = PERF_HES_STOPPED | PERF_HES_UPTODATE;
	cs_stream_build_path(&cpu->stream, cs_event_of(event)->plan->routes[smp_processor_id()]);
	if (flags & PERF_EF_START)
		cs_event_start(event, PERF_EF_RELOAD);
	return 0;
}

static void cs_event_del(struct perf_event *event, int flags)
{
	struct cs_cpu *cpu = this_cpu_ptr(&cs_cpus);

	cs_event_stop(event, PERF_EF_UPDATE);
	cs_stream_tear_down_path(&cpu->stream);
	cpu->event = NULL;
}

/* The event produces trace, not a count. */
static void cs_event_read(struct perf_event *event)
{
}

static void cs_event_sync_filters(struct perf_event *event)
{
	cs_attr_sync_filters(event, &cs_event_of(event)->filters);
}

static const struct attribute_group *cs_pmu_groups[] = { &cs_attr_format_group, NULL };

static struct pmu cs_pmu = {
	.module = THIS_MODULE,
	.capabilities = PERF_PMU_CAP_EXCLUSIVE | PERF_PMU_CAP_ITRACE,
	.task_ctx_nr = perf_sw_context,
	.attr_groups = cs_pmu_groups,
	.event_init = cs_event_init,
	.setup_aux = cs_setup_aux,
	.free_aux = cs_free_aux,
	.add = cs_event_add,
	.del = cs_event_del,
	.start = cs_event_start,
	.stop = cs_event_stop,
	.read = cs_event_read,
	.nr_addr_filters = CS_MAX_FILTERS,
	.addr_filters_validate = cs_attr_validate_filters,
	.addr_filters_sync = cs_event_sync_filters,
};

/* Register the PMU. Returns its sysfs directory, or an error pointer. Called at load. */
struct kobject *cs_pmu_register(void)
{
	unsigned int cpu;
	int err;

	for_each_possible_cpu(cpu)
		cs_stream_init(per_cpu_ptr(&cs_cpus.stream, cpu), cpu, &cs_aux_consumer);

	err = perf_pmu_register(&cs_pmu, "cs_etm", -1);
	return err ? ERR_PTR(err) : &cs_pmu.dev->kobj;
}

/* Undo cs_pmu_register(). Called at unload, when there are no events. */
void cs_pmu_unregister(void)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu)
		cs_stream_exit(per_cpu_ptr(&cs_cpus.stream, cpu));
	/* Have any late summons delivered; the PMU's grace period sees it return. */
	kick_all_cpus_sync();
	perf_pmu_unregister(&cs_pmu);
}
