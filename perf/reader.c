// SPDX-License-Identifier: GPL-2.0
/*
 * Watching the readers of rings. The perf core tells a PMU nothing when a reader makes room, so
 * the driver looks at the tails in the user page. A reader is a process, and it counts as
 * reading while it moves a tail of any of its rings.
 */
#include <linux/slab.h>

#include "perf/reader.h"

/* More than a tracer sends between two looks at it, however soon the second comes. */
#define MIN_AUX_RESERVE	((unsigned long)SZ_32K)

#define STALL_NS	NSEC_PER_SEC
/* How often all the rings of a reader are looked at, while a task waits for one. */
#define SURVEY_NS	(10 * NSEC_PER_MSEC)
/* After so long without a look, no task has been waiting. */
#define UNWATCHED_NS	(100 * NSEC_PER_MSEC)

struct cs_reader {
	struct list_head node;
	pid_t pid;
	unsigned long nr_views;		/* the detached ones too */
	struct list_head views;
	u64 still_since, surveyed;	/* in nanoseconds */
	bool stalled;
};

/* Guards the list and its readers. Taken inside the scheduler, and last. */
static DEFINE_RAW_SPINLOCK(readers_lock);
static LIST_HEAD(readers);

/* The perf core wakes the reader at each @watermark bytes, so no task may wait before that. */
static struct cs_marks cs_marks_for(unsigned long size, unsigned long reserve,
				    unsigned long watermark)
{
	unsigned long low = max(size / 2, watermark);

	return (struct cs_marks){ max(low, size - min(size, reserve)), low };
}

/* Give @view the reader that has its PID, or else @spare. Returns @spare if it is left over. */
static struct cs_reader *cs_view_attach(struct cs_view *view, struct cs_reader *spare)
{
	struct cs_reader *reader;

	raw_spin_lock_irq(&readers_lock);
	list_for_each_entry(reader, &readers, node)
		if (reader->pid == view->pid && !list_empty(&reader->views))
			goto found;
	reader = spare;
	spare = NULL;
	reader->pid = view->pid;
	INIT_LIST_HEAD(&reader->views);
	list_add(&reader->node, &readers);
found:
	reader->nr_views++;
	list_add(&view->node, &reader->views);
	view->reader = reader;
	raw_spin_unlock_irq(&readers_lock);
	return spare;
}

/*
 * Return a view of the rings of @event, which the current task is mapping; or NULL. @page is their
 * user page or NULL, and has to last until cs_view_detach(). May sleep.
 */
struct cs_view *cs_view_create(const struct perf_event *event,
			       const struct perf_event_mmap_page *page, unsigned long aux_size)
{
	struct cs_reader *spare = kzalloc(sizeof(*spare), GFP_KERNEL_ACCOUNT);
	struct cs_view *view = kzalloc(sizeof(*view), GFP_KERNEL_ACCOUNT);
	unsigned long data_size = page ? READ_ONCE(page->data_size) : 0;
	const struct perf_event_attr *attr = &event->attr;

	if (!view || !spare) {
		kfree(view);
		kfree(spare);
		return NULL;
	}
	kref_init(&view->kref);
	view->pid = task_tgid_nr(current);
	view->page = page;
	view->aux = cs_marks_for(aux_size, max(aux_size / 4, MIN_AUX_RESERVE), attr->aux_watermark);
	view->aux_reserve = aux_size - min(view->aux.high, aux_size);
	view->data_filling = data_size - min_t(unsigned long, data_size / 8, SZ_4K);
	/* A data ring wakes its reader only beyond the watermark. */
	view->data = cs_marks_for(data_size, data_size / 4,
				  1UL + (attr->watermark && attr->wakeup_watermark ?
					 attr->wakeup_watermark : data_size / 2));
	kfree(cs_view_attach(view, spare));
	return view;
}

/* The rings of @view are going away. Any context but an NMI. */
void cs_view_detach(struct cs_view *view)
{
	unsigned long flags;

	raw_spin_lock_irqsave(&readers_lock, flags);
	view->page = NULL;
	list_del(&view->node);
	raw_spin_unlock_irqrestore(&readers_lock, flags);
}

static void cs_view_release(struct kref *kref)
{
	struct cs_view *view = container_of(kref, struct cs_view, kref);
	struct cs_reader *unused = NULL;

	scoped_guard(raw_spinlock_irqsave, &readers_lock) {
		if (!--view->reader->nr_views) {
			unused = view->reader;
			list_del(&unused->node);
		}
	}
	kfree(unused);
	kfree(view);
}

/* Let go of @view. The last to do so has seen to cs_view_detach(). Wherever kfree() may run. */
void cs_view_put(struct cs_view *view)
{
	kref_put(&view->kref, cs_view_release);
}

static bool cs_view_has_moved(struct cs_view *view)
{
	unsigned long last = view->tails;

	lockdep_assert_held(&readers_lock);
	if (view->page)
		view->tails = READ_ONCE(view->page->aux_tail) + READ_ONCE(view->page->data_tail);
	return view->tails != last;
}

static enum cs_lag cs_view_judge(struct cs_view *view, bool is_excused)
{
	struct cs_reader *reader = view->reader;
	struct cs_view *other;
	bool moved;
	u64 now;

	lockdep_assert_held(&readers_lock);
	if (!view->page || (cs_aux_unread(view->page) < view->aux.low &&
			    cs_data_unread(view->page) < view->data.low))
		return CS_LAG_NONE;

	now = ktime_get_mono_fast_ns();
	if (is_excused || (s64)(now - reader->surveyed) > UNWATCHED_NS)
		reader->still_since = now;
	moved = cs_view_has_moved(view);
	if ((s64)(now - reader->surveyed) > SURVEY_NS) {
		reader->surveyed = now;
		list_for_each_entry(other, &reader->views, node)
			moved |= cs_view_has_moved(other);
	}

	if (moved) {
		reader->still_since = now;
		reader->stalled = false;
	} else if ((s64)(now - reader->still_since) >= STALL_NS) {
		reader->stalled = true;
	}
	return reader->stalled ? CS_LAG_STALLED : CS_LAG_READING;
}

/*
 * How the reader of @view stands. Only time in which a task keeps asking counts towards a stall,
 * and none while the reader @is_excused. A stall lasts until the reader moves, so a reader that
 * has died costs that time once. Any context but an NMI.
 */
enum cs_lag cs_view_lag(struct cs_view *view, bool is_excused)
{
	unsigned long flags;
	enum cs_lag lag;

	raw_spin_lock_irqsave(&readers_lock, flags);
	lag = cs_view_judge(view, is_excused);
	raw_spin_unlock_irqrestore(&readers_lock, flags);
	return lag;
}
