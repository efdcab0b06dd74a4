/* SPDX-License-Identifier: GPL-2.0 */
/* The caller's refusals and gaps, as the driver lists them. */
#ifndef ENTRIES_H
#define ENTRIES_H

#include "util.h"

#define ENTRIES	"/proc/driver/cs_etm"

struct number {
	bool known;
	uint64_t value;
};

/**
 * struct entry - a line of the driver's file. Text that is not known is NULL.
 * @serial: rises with each entry, and again when it recurs
 * @first: the time of its first occurrence, in nanoseconds of CLOCK_BOOTTIME
 * @last: that of its latest
 * @count: of occurrences
 * @kind: refusal, notice, gap, hold or a newer word
 * @cause: a word, which may be newer than this program
 * @cpu: where it happened
 * @bytes: lost in all occurrences
 * @pid: of the process that made the request
 * @command: that process's name
 * @error: a refusal's errno
 * @component: the one at fault
 * @message: the driver's own words, to be shown and never matched
 * @held: the nanoseconds for which tasks waited, in all occurrences
 */
struct entry {
	struct number serial, first, last, count;
	const char *kind, *cause;
	struct number cpu, bytes, pid;
	const char *command;
	struct number error;
	const char *component, *message;
	struct number held;
};

/**
 * struct entries - the whole file
 * @list: by serial
 * @count: of @list
 * @error: the errno if the file could not be read, or 0
 * @nr_flawed: lines that were left out
 * @flaw: what is wrong with the first of those, or NULL
 */
struct entries {
	struct entry *list;
	size_t count;
	int error;
	size_t nr_flawed;
	const char *flaw;
};

#define for_each_entry(e, entries) \
	for (const struct entry *e = (entries)->list; e < (entries)->list + (entries)->count; e++)

struct entries entries_read(const char *path);
bool entry_is(const struct entry *entry, const char *kind);

#endif
