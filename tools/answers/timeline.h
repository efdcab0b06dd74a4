/* SPDX-License-Identifier: GPL-2.0 */
/* Keeping calls for a while, and the formats in which a timeline is written. */
#ifndef ANSWERS_TIMELINE_H
#define ANSWERS_TIMELINE_H

#include <stdio.h>

#include "answers/stack.h"

/**
 * struct timeline - what a format is told besides the calls
 * @stream: to write to
 * @from: the time of the earliest call. A format that @needs_range gets it before the calls.
 * @to: likewise for the latest
 * @threads: those that have had calls. Each one's @user belongs to the format.
 * @times: a sentence on how good they are, at the end
 * @gaps: their number, at the end
 */
struct timeline {
	FILE *stream;
	uint64_t from, to;
	DECLARE_ARRAY(struct stack *, threads);
	const char *times;
	unsigned int gaps;
};

/**
 * struct format - a kind of file
 * @needs_range: it leaves out calls shorter than so small a part of the whole, unless 0
 * @begin: or NULL
 * @add_thread: before its first call. It returns what becomes its @user, and not NULL.
 * @add_call: in the order of their ends, within each thread
 * @end: after the last
 */
struct format {
	unsigned int needs_range;
	void (*begin)(const struct timeline *timeline);
	void *(*add_thread)(const struct timeline *timeline, const struct stack *stack);
	void (*add_call)(const struct timeline *timeline, const struct call *call);
	void (*end)(const struct timeline *timeline);
};

extern const struct format chrome_format, perfetto_format, svg_format;

/* timeline.c */
const char *category_of(const struct call *call);
const char *name_of_process(const struct task *task);

/* store.c */
bool store_add(const struct call *call);
void store_forget(uint64_t time);
void store_replay(void (*take)(const struct call *call));

#endif
