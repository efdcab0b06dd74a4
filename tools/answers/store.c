// SPDX-License-Identifier: GPL-2.0
/* Calls that may or may not be wanted. All but the newest page of them wait in a file. */
#include <errno.h>
#include <sys/param.h>
#include <unistd.h>

#include "answers/session.h"
#include "answers/timeline.h"

#define PAGE_CALLS	8192

/* A page of the file, none of whose calls ends after @latest. */
struct page {
	uint64_t position, latest;
};

static struct call calls[PAGE_CALLS];
static size_t nr_calls;
static uint64_t latest, file_size;
static DECLARE_ARRAY(struct page, pages);
static DECLARE_ARRAY(uint64_t, unused);
static int fd = -1;

/* Keep a copy of @call. Returns true now and then, when store_forget() may be worth it. */
bool store_add(const struct call *call)
{
	struct page *page;

	calls[nr_calls++] = *call;
	latest = MAX(latest, call->end);
	if (nr_calls < PAGE_CALLS)
		return false;
	if (fd < 0)
		fd = scratch_file();
	page = PUSH(pages);
	*page = (struct page){ unused.count ? unused.at[--unused.count] : file_size, latest };
	file_size = MAX(file_size, page->position + sizeof(calls));
	errno = ENOSPC;
	if (pwrite(fd, calls, sizeof(calls), page->position) != sizeof(calls))
		die("cannot write a file in TMPDIR: %s", strerror(errno));
	nr_calls = 0;
	return true;
}

/* Calls that ended before @time are not wanted. */
void store_forget(uint64_t time)
{
	size_t count = COUNT_BELOW(pages, latest, time);

	for (size_t n = 0; n < count; n++)
		*PUSH(unused) = pages.at[n].position;
	SHIFT(pages, count);
}

/* Give @take each call that is kept, in the order in which they came. */
void store_replay(void (*take)(const struct call *call))
{
	struct call *read = allocate(PAGE_CALLS, sizeof(*read));

	for_each(page, pages) {
		if (pread(fd, read, sizeof(calls), page->position) != sizeof(calls))
			die("cannot read a file in TMPDIR: %s", strerror(errno));
		for (size_t n = 0; n < PAGE_CALLS; n++)
			take(&read[n]);
	}
	for (size_t n = 0; n < nr_calls; n++)
		take(&calls[n]);
	free(read);
}
