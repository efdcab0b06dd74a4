// SPDX-License-Identifier: GPL-2.0
/*
 * The one buffer that a sink's sources share. Each source frames its trace in pages of its own,
 * and trades each full page for the capture's oldest. A page names its trace ID, so the pages of
 * all sources can follow each other in any order, and no byte is copied.
 */
#include "device/log.h"
#include "sysfs/sysfs.h"

/* While a reader has the pages, tracing goes on in at most so many new ones. */
#define MAX_STAND_INS	(SZ_16M / PAGE_SIZE)

/* One more than the limit needs, since the newest is seldom full. */
static unsigned long cs_capture_wanted(const struct cs_capture *capture)
{
	return capture->limit ? DIV_ROUND_UP(capture->limit, PAGE_SIZE) + 1 : 0;
}

/* Prepare a zeroed @capture, which has no memory then. */
void cs_capture_init(struct cs_capture *capture)
{
	raw_spin_lock_init(&capture->lock);
	INIT_LIST_HEAD(&capture->full);
	INIT_LIST_HEAD(&capture->empty);
}

/* Give @capture as many of @pages as it lacks, and free the rest. It may be NULL. May sleep. */
void cs_capture_give_back(struct cs_capture *capture, struct list_head *pages)
{
	struct page *page, *next;

	list_for_each_entry_safe(page, next, pages, lru) {
		list_del(&page->lru);
		set_page_private(page, 0);
		if (capture && capture->nr_pages < cs_capture_wanted(capture)) {
			raw_spin_lock_irq(&capture->lock);
			list_add(&page->lru, &capture->empty);
			capture->nr_pages++;
			raw_spin_unlock_irq(&capture->lock);
		} else {
			__free_page(page);
		}
		cond_resched();
	}
}

/* Allocate up to @most of the pages that @capture lacks. Returns whether it got them. */
static bool cs_capture_grow(struct cs_capture *capture, unsigned long most)
{
	unsigned long count = min(most, cs_capture_wanted(capture) - capture->nr_pages);
	struct page *page;
	LIST_HEAD(pages);

	for (; count; count--) {
		page = alloc_page(GFP_KERNEL | __GFP_NOWARN | __GFP_RETRY_MAYFAIL);
		if (!page)
			break;
		list_add(&page->lru, &pages);
		cs_capture_give_back(capture, &pages);
	}
	return !count;
}

/*
 * Empty @capture, which no source fills, and have it keep @limit bytes; or say why not. With 0, or
 * after an error, it has no memory. May sleep; needs cs_sysfs_mutex.
 */
int cs_capture_reset(struct cs_capture *capture, size_t limit)
{
	LIST_HEAD(pages);

	lockdep_assert_held(&cs_sysfs_mutex);
	list_splice_init(&capture->full, &pages);
	list_splice_init(&capture->empty, &pages);
	capture->nr_pages = 0;
	capture->limit = limit;
	cs_capture_give_back(capture, &pages);
	if (cs_capture_grow(capture, ULONG_MAX))
		return 0;
	cs_capture_reset(capture, 0);
	return cs_refuse(-ENOMEM, CS_NO_MEMORY, "there is no memory for a buffer_size of %#zx",
			 limit);
}

static struct page *cs_capture_oldest(struct cs_capture *capture)
{
	return list_first_entry_or_null(list_empty(&capture->empty) ? &capture->full :
								      &capture->empty,
					struct page, lru);
}

/* Take @page, which has @size bytes of trace, and return another. Any context. */
void *cs_capture_add(struct cs_capture *capture, void *page, size_t size)
{
	unsigned long flags;
	struct page *oldest;

	raw_spin_lock_irqsave(&capture->lock, flags);
	oldest = cs_capture_oldest(capture);
	if (oldest) {
		list_del(&oldest->lru);
		set_page_private(oldest, 0);
		set_page_private(virt_to_page(page), size);
		list_add_tail(&virt_to_page(page)->lru, &capture->full);
	}
	raw_spin_unlock_irqrestore(&capture->lock, flags);
	return oldest ? page_address(oldest) : page;
}

/* Add @size @bytes to @capture, which no source fills. May sleep; needs cs_sysfs_mutex. */
void cs_capture_copy(struct cs_capture *capture, const void *bytes, size_t size)
{
	struct page *page;

	lockdep_assert_held(&cs_sysfs_mutex);
	for (size_t at = 0; at < size && (page = cs_capture_oldest(capture)); at += PAGE_SIZE) {
		set_page_private(page, min(size - at, PAGE_SIZE));
		memcpy(page_address(page), bytes + at, page_private(page));
		list_move_tail(&page->lru, &capture->full);
	}
}

/* Move the trace to @pages, an empty list. The capture goes on. May sleep; needs cs_sysfs_mutex. */
void cs_capture_take(struct cs_capture *capture, struct list_head *pages)
{
	struct list_head *at;

	lockdep_assert_held(&cs_sysfs_mutex);
	scoped_guard(raw_spinlock_irq, &capture->lock)
		list_splice_init(&capture->full, pages);
	list_for_each(at, pages)
		capture->nr_pages--;
}

/* Make up for some of the pages that a reader has. May sleep; needs cs_sysfs_mutex. */
void cs_capture_stand_in(struct cs_capture *capture)
{
	lockdep_assert_held(&cs_sysfs_mutex);
	cs_capture_grow(capture, MAX_STAND_INS);
}
