// SPDX-License-Identifier: GPL-2.0
/* An AUX area: what setup_aux makes, and what the driver can learn of the area's reader. */
#include <linux/hashtable.h>
#include <linux/slab.h>

#include "device/log.h"
#include "perf/event.h"

/* Guards the table, and the making of each CPU's cs_known_area. Taken inside the scheduler. */
static DEFINE_RAW_SPINLOCK(areas_lock);
static DEFINE_HASHTABLE(areas, 8);

/* The last area that this CPU found in the table, and that is still there. */
DEFINE_PER_CPU(const void *, cs_known_area);

/* Rises whenever an event may have been disabled. */
static atomic_t disablings;

static bool cs_has_percpu_sink(void)
{
	struct cs_device *csdev;

	guard(mutex)(&cs_mutex);
	for_each_cs_device(csdev)
		if (csdev->sink && csdev->sink->is_percpu)
			return true;
	return false;
}

/* pmu::setup_aux. May sleep; takes cs_mutex. */
void *cs_area_setup(struct perf_event *event, void **pages, int nr_pages, bool overwrite)
{
	struct cs_ring ring = { pages, (unsigned long)nr_pages << PAGE_SHIFT, .marks_ends = true };
	struct cs_area *area = kzalloc(sizeof(*area), GFP_KERNEL_ACCOUNT);
	struct cs_event *state = cs_event_of(event);

	if (area)
		area->view = cs_view_create(event, cs_perf_find_user_page(event, pages, ring.size),
					    ring.size);
	if (!area || !area->view) {
		cs_no_memory("a recording's buffer");
		goto free_area;
	}
	/* For raw trace, and where IDs can repeat, each CPU claims to have a sink of its own. */
	area->names_sinks = cs_opener_takes_sinks(state->root) &&
			    (nr_cpu_ids > CS_NR_SOURCE_IDS || (!overwrite && cs_has_percpu_sink()));
	ring.mode = overwrite ? CS_MODE_OVERWRITE : area->names_sinks ? CS_MODE_RAW : CS_MODE_DEMUX;
	area->buffer = cs_buffer_create(state->session, &ring, state->counting);
	if (!area->buffer)
		goto put_view;

	raw_spin_lock_irq(&areas_lock);
	hash_add(areas, &area->node, (unsigned long)area);
	raw_spin_unlock_irq(&areas_lock);
	return area;

put_view:
	cs_view_detach(area->view);
	cs_view_put(area->view);
free_area:
	kfree(area);
	return NULL;
}

static void cs_area_release(struct rcu_head *rcu)
{
	struct cs_area *area = container_of(rcu, struct cs_area, rcu);

	cs_view_put(area->view);
	kfree(area);
}

/*
 * pmu::free_aux. Runs in any context that cs_buffer_destroy() allows, which kfree_rcu() does not.
 * A CPU that has just ended a transaction may use the area until its interrupts are on.
 */
void cs_area_free(void *data)
{
	struct cs_area *area = data;
	struct cs_buffer *buffer = area->buffer;
	unsigned long flags;
	unsigned int cpu;

	raw_spin_lock_irqsave(&areas_lock, flags);
	hash_del(&area->node);
	for_each_possible_cpu(cpu)
		if (per_cpu(cs_known_area, cpu) == area)
			WRITE_ONCE(per_cpu(cs_known_area, cpu), NULL);
	raw_spin_unlock_irqrestore(&areas_lock, flags);
	cs_view_detach(area->view);
	call_rcu(&area->rcu, cs_area_release);
	cs_buffer_destroy(buffer);
}

/* cs_area_is_ours(), for @data that this CPU does not know. Interrupts off; takes areas_lock. */
bool cs_area_look_up(const void *data)
{
	struct cs_area *area;

	lockdep_assert_irqs_disabled();
	raw_spin_lock(&areas_lock);
	hash_for_each_possible(areas, area, node, (unsigned long)data)
		if (area == data)
			break;
	__this_cpu_write(cs_known_area, area);
	raw_spin_unlock(&areas_lock);
	return area;
}

/* pmu::pmu_enable. Any call but one from a traced task's switch may follow a disabling. */
void cs_area_pmu_enable(struct pmu *pmu)
{
	guard(rcu)();
	if (in_hardirq() || cs_perf_current_may_disable())
		atomic_inc(&disablings);
}

/* Whether @area, a snapshot's, may have been saved since the last call. In @event's transaction. */
bool cs_area_may_be_saved(struct cs_area *area, const struct perf_event *event)
{
	unsigned int last = area->disablings;

	area->disablings = atomic_read(&disablings);
	return area->disablings != last || !cs_perf_reports_disabling(event);
}
