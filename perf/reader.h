/* SPDX-License-Identifier: GPL-2.0 */
/* What the driver can see of a ring's reader: how far behind it is, and whether it stands still. */
#ifndef CS_PERF_READER_H
#define CS_PERF_READER_H

#include <linux/kref.h>
#include <linux/perf_event.h>

/* In unread bytes of one ring: where a task begins to wait, and where it goes on. */
struct cs_marks {
	unsigned long high, low;
};

/* The view of one AUX area and its data ring. It can outlast them. */
struct cs_view {
	struct kref kref;
	struct cs_reader *reader;
	pid_t pid;			/* that of @reader */
	struct cs_marks aux, data;
	unsigned long aux_reserve;	/* the bytes of the AUX area beyond its high mark */
	unsigned long data_filling;	/* see cs_view_data_is_filling() */

	/* Written under the lock in reader.c. @page is also stable in an AUX transaction. */
	struct list_head node;				/* in the list of @reader */
	const struct perf_event_mmap_page *page;	/* NULL if unmapped, or not found */
	unsigned long tails;				/* their sum, when last seen */
};

enum cs_lag {
	CS_LAG_NONE,
	CS_LAG_READING,		/* the reader is behind, and worth waiting for */
	CS_LAG_STALLED,		/* it is behind, and has stood still for too long */
};

struct cs_view *cs_view_create(const struct perf_event *event,
			       const struct perf_event_mmap_page *page, unsigned long aux_size);
void cs_view_detach(struct cs_view *view);
void cs_view_put(struct cs_view *view);
enum cs_lag cs_view_lag(struct cs_view *view, bool is_excused);

/* The reader can write the fields of its page, but misleads only itself. */
static inline unsigned long cs_aux_unread(const struct perf_event_mmap_page *page)
{
	return READ_ONCE(page->aux_head) - READ_ONCE(page->aux_tail);
}

static inline unsigned long cs_data_unread(const struct perf_event_mmap_page *page)
{
	return READ_ONCE(page->data_head) - READ_ONCE(page->data_tail);
}

/* Whether either ring of @view has reached its high mark. In an AUX transaction. */
static inline bool cs_view_is_high(const struct cs_view *view)
{
	return view->page && (cs_aux_unread(view->page) >= view->aux.high ||
			      cs_data_unread(view->page) >= view->data.high);
}

/* Whether the data ring is about to fill, and so to lose records. In an AUX transaction. */
static inline bool cs_view_data_is_filling(const struct cs_view *view)
{
	return view->page && cs_data_unread(view->page) > view->data_filling;
}

#endif
