/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Every reach into a field that the perf core or the scheduler does not offer to a PMU. A new
 * kernel may change the meaning of one and still compile. So each has its reason, and the test
 * that would notice. `make lint` keeps these fields out of the other files.
 */
#ifndef CS_PERF_PRIVATE_H
#define CS_PERF_PRIVATE_H

#include <linux/perf_event.h>
#include <linux/rculist.h>
#include <linux/uaccess.h>

/*
 * A task's contexts and their events, under RCU. No callback tells a PMU what other events a task
 * has, which the ranks, a trigger's peers and CPUs that come late all need. Linux 6.1 has a context
 * for each kind of PMU. Tests: ranks/what_is_refused, triggers/function.
 */
#ifdef CS_HAVE_PMU_CONTEXT
#define CS_NR_CONTEXTS			1
#define cs_task_context(task, ...)	rcu_dereference_raw((task)->perf_event_ctxp)
#else
#define CS_NR_CONTEXTS			perf_nr_task_contexts
#define cs_task_context(task, n)	rcu_dereference_raw((task)->perf_event_ctxp[n])
#endif
#define cs_perf_context(event)		((event)->ctx)
#define for_each_cs_context_event(e, ctx) \
	list_for_each_entry_rcu(e, &(ctx)->event_list, event_entry)

/*
 * The lock that keeps a context's events, and so those that they inherit from; and whether an
 * event is enabled. sched_switch needs both. Test: hotplug/cpu_that_comes_late_is_a_gap.
 */
#define cs_perf_context_lock(ctx)	(&(ctx)->lock)
#define cs_perf_is_enabled(event)	((event)->state >= PERF_EVENT_STATE_INACTIVE)

/* The opener's PID namespace, in which context IDs have to be. Test: containers/names. */
#define cs_perf_pid_ns(event)		((event)->ns)

/*
 * Pin (@delta 1) or unpin (-1) the context of @event. The core may switch between two threads by
 * swapping their contexts, with no callback; this count forbids that, as it does for the core's
 * own features. Tests: triggers/two_threads_on_one_cpu, filters/start_and_stop_in_two_threads.
 */
static inline void cs_perf_pin_context(struct perf_event *event, int delta)
{
#ifdef CS_HAVE_NO_SWITCH_FAST
	local_add(delta, &event->ctx->nr_no_switch_fast);
#else
	local_add(delta, &event->ctx->nr_pending);
#endif
}

/*
 * The core skips a pause or a resume that it believes to change nothing, so a pause that is
 * copied to a peer event has to be copied to this field too. Test: triggers/function.
 */
static inline void cs_perf_set_paused(struct perf_event *event, bool paused)
{
#ifdef CS_HAVE_AUX_PAUSE
	WRITE_ONCE(event->hw.aux_paused, paused);
#endif
}

/* Spares a start the lock in perf_event_addr_filters_sync(). Test: filters/ranges_in_a_library. */
static inline bool cs_perf_filters_changed(struct perf_event *event)
{
	return READ_ONCE(event->addr_filters_gen) != event->hw.addr_filters_gen;
}

/*
 * Whether @handle is open on the ring of @event. AUX transactions do not nest, so a flag for
 * that ring has to go into the open one. Test: hotplug/cpu_that_comes_late_is_a_gap.
 */
static inline bool cs_perf_same_ring(struct perf_output_handle *handle, struct perf_event *event)
{
	return handle->rb == READ_ONCE(event->rb);
}

/*
 * The count of records that the data ring of @event, which is not inherited, had no room for. The
 * core drops an AUX record without telling the PMU. Test: loss/full_data_ring.
 */
static inline s64 cs_perf_lost_records(struct perf_event *event)
{
	return atomic64_read(&event->lost_samples);
}

/*
 * Return the page through which the reader of @event says how far it has come, or NULL. Only that
 * page shows a data ring that is about to fill. The core's structure for a ring has, in a row, the
 * @pages that setup_aux is given, the pointer that it returns, and this. Test: loss/full_data_ring.
 */
static inline struct perf_event_mmap_page *cs_perf_find_user_page(struct perf_event *event,
								  void **pages, u64 aux_size)
{
	void *const *ring = (void *)READ_ONCE(event->rb);
	struct perf_event_mmap_page *page;
	void *words[3];
	u64 size;

	/* The bound is several times the size of that structure. */
	for (int i = 0; i < 512 && !copy_from_kernel_nofault(words, ring + i, sizeof(words)); i++) {
		page = words[2];
		if (words[0] == pages && PAGE_ALIGNED(page) &&
		    !copy_from_kernel_nofault(&size, &page->aux_size, sizeof(size)) &&
		    size == aux_size)
			return page;
	}
	return NULL;
}

/*
 * Wait for a wake-up of the reader that a record from outside a callback has queued. The core
 * has done its own wait before destroy. Test: hotplug/under_load, on the debug kernel.
 */
static inline void cs_perf_sync_wakeups(struct perf_event *event)
{
	irq_work_sync(&event->pending_irq);
}

/*
 * perf disables an event to take a snapshot, and of one that is not running the PMU hears only
 * through pmu::pmu_enable. The first function tells whether the core makes that call for @event:
 * it calls the group's PMU, and in Linux 6.1 none. The second tells whether the current task may
 * be such a perf, and not just a traced task that is switching. Test: snapshots/on_signals.
 */
static inline bool cs_perf_reports_disabling(const struct perf_event *event)
{
#ifdef CS_HAVE_PMU_CONTEXT
	return event->pmu_ctx->pmu == event->pmu;
#else
	return false;
#endif
}

static inline bool cs_perf_current_may_disable(void)
{
	return !cs_task_context(current, 0) || !list_empty(&current->perf_event_list) ||
	       !list_empty(&current->group_leader->perf_event_list);
}

/*
 * Have the current task, which is not exiting, run @work before it returns to user space. Only
 * Debian's kernels export task_work_add(). Interrupts off. Test: hold/stopped_reader.
 */
static inline void cs_task_work_add(struct callback_head *work)
{
	work->next = READ_ONCE(current->task_works);
	while (!try_cmpxchg(&current->task_works, &work->next, work))
		;
	set_thread_flag(TIF_NOTIFY_RESUME);
}

/*
 * Take @work back from @task. Returns false if it is not queued, or if the task is about to run it.
 * No kernel exports task_work_cancel(), whose protocol this follows: the task waits for pi_lock
 * before it runs a list that it has taken. Test: hold/asleep_when_perf_ends.
 */
static inline bool cs_task_work_cancel(struct task_struct *task, struct callback_head *work)
{
	struct callback_head **link, *found;
	unsigned long flags;

	raw_spin_lock_irqsave(&task->pi_lock, flags);
	do {
		link = &task->task_works;
		while ((found = READ_ONCE(*link)) && found != work)
			link = &found->next;
	} while (found && cmpxchg(link, work, work->next) != work);
	raw_spin_unlock_irqrestore(&task->pi_lock, flags);
	return found;
}

#endif
