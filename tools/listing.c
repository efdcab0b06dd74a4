// SPDX-License-Identifier: GPL-2.0
/* The driver's entries as a table, and as JSON. */
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "causes.h"
#include "check.h"
#include "why.h"

#define SECOND	1000000000

enum { WHEN, WHAT, PROCESS, CPU, TIMES, BYTES, CAUSE, NR_COLUMNS };

struct row {
	const char *cells[NR_COLUMNS];
};

static const struct row heading = {
	{ "when", "what", "process", "CPU", "times", "bytes lost", "cause" }
};

static uint64_t now(clockid_t clock)
{
	struct timespec time;

	clock_gettime(clock, &time);
	return (uint64_t)time.tv_sec * SECOND + time.tv_nsec;
}

/* The driver's clock is the machine's, whose boot a time namespace may have moved for us. */
static uint64_t time_since_boot(void)
{
	char *offset = strstr(read_text("/proc/self/timens_offsets") ?: "", "boottime");
	uint64_t seconds;

	if (!offset)
		return now(CLOCK_BOOTTIME);
	seconds = strtoll(offset + strlen("boottime"), &offset, 10);
	return now(CLOCK_BOOTTIME) - seconds * SECOND - strtoull(offset, NULL, 10);
}

/* Return the date of @boottime, as @convert and strftime()'s @layout make it, or NULL. */
static const char *date_of(struct number boottime, const char *layout,
			   struct tm *(*convert)(const time_t *, struct tm *))
{
	static uint64_t boot;
	char text[64];
	struct tm parts;
	time_t seconds;

	if (!boot) {
		uint64_t uptime = time_since_boot();

		boot = now(CLOCK_REALTIME) - uptime;
	}
	seconds = (boot + boottime.value) / SECOND;
	if (!boottime.known || !convert(&seconds, &parts) ||
	    !strftime(text, sizeof(text), layout, &parts))
		return NULL;
	return format("%s", text);
}

static const char *in_units(uint64_t nanoseconds)
{
	static const struct {
		const char *name;
		uint64_t milliseconds;
	} units[] = {
		{ "days", 86400000 }, { "h", 3600000 }, { "min", 60000 }, { "s", 1000 },
	};
	uint64_t milliseconds = nanoseconds / (SECOND / 1000);

	for (size_t i = 0; i < ARRAY_SIZE(units); i++)
		if (milliseconds >= 2 * units[i].milliseconds)
			return format("%" PRIu64 " %s", milliseconds / units[i].milliseconds,
				      units[i].name);
	return format("%" PRIu64 " ms", milliseconds);
}

static const char *text_of(struct number number)
{
	return number.known ? format("%" PRIu64, number.value) : "-";
}

static const char *error_name(const struct entry *entry)
{
	int error = entry->error.value <= INT_MAX ? entry->error.value : 0;

	return error ? strerrorname_np(error) : NULL;
}

static const char *when_of(const struct entry *entry)
{
	const char *date = date_of(entry->last, "%T", localtime_r);
	uint64_t present = time_since_boot();

	if (!date || entry->last.value > present)
		return date ?: "-";
	return format("%s, %s ago", date, in_units(present - entry->last.value));
}

static const char *what_of(const struct entry *entry)
{
	const char *kind = entry->kind ?: "-";

	if (entry->held.known)
		return format("%s, %s", kind, in_units(entry->held.value));
	if (!entry->error.value)
		return kind;
	return format("%s, %s", kind, error_name(entry) ?: text_of(entry->error));
}

static const char *process_of(const struct entry *entry)
{
	if (!entry->pid.known)
		return entry->command ?: "-";
	return format("%s[%s]", entry->command ?: "", text_of(entry->pid));
}

/* perf asks several times in a moment, and that span is of no interest. */
static const char *times_of(const struct entry *entry)
{
	uint64_t first = entry->first.value, last = entry->last.value;

	if (!entry->first.known || last < first || last - first < SECOND)
		return text_of(entry->count);
	return format("%s in %s", text_of(entry->count), in_units(last - first));
}

static struct row row_of(const struct entry *entry)
{
	return (struct row){ {
		[WHEN] = when_of(entry),
		[WHAT] = what_of(entry),
		[PROCESS] = process_of(entry),
		[CPU] = text_of(entry->cpu),
		[TIMES] = times_of(entry),
		[BYTES] = text_of(entry->bytes),
		[CAUSE] = format("%s [%u]", entry->cause ?: "-",
				 problem_number(explain_entry(entry))),
	} };
}

/* Print a table of @entries, and then the cause and the cure of each. */
void print_entries(const struct entries *entries)
{
	struct row *rows = allocate(entries->count + 1, sizeof(*rows));
	const struct row *end = rows + entries->count + 1;
	int widths[NR_COLUMNS] = {};

	rows[0] = heading;
	for (size_t i = 0; i < entries->count; i++)
		rows[i + 1] = row_of(&entries->list[i]);
	for (const struct row *row = rows; row < end; row++)
		for (int column = 0; column < CAUSE; column++)
			widths[column] = widen(widths[column], row->cells[column]);
	for (const struct row *row = rows; row < end; row++)
		for (int column = 0; column < NR_COLUMNS; column++)
			printf("%s%s", padded(row->cells[column], widths[column]),
			       column == CAUSE ? "\n" : "  ");
	print_problems();
}

static void print_string(const char *key, const char *text)
{
	printf(", \"%s\": %s", key, json_string(text));
}

static void print_number(const char *key, struct number number)
{
	printf(", \"%s\": %s", key, json_number(number.known, number.value));
}

static void print_entry_json(const struct entry *entry)
{
	printf("{\"serial\": %s", json_number(entry->serial.known, entry->serial.value));
	print_string("kind", entry->kind);
	print_string("cause", entry->cause);
	print_number("cpu", entry->cpu);
	print_number("bytes", entry->bytes);
	print_number("held_ns", entry->held);
	print_number("count", entry->count);
	print_string("first_time", date_of(entry->first, "%FT%TZ", gmtime_r));
	print_string("last_time", date_of(entry->last, "%FT%TZ", gmtime_r));
	print_number("first_boottime_ns", entry->first);
	print_number("last_boottime_ns", entry->last);
	print_number("pid", entry->pid);
	print_string("command", entry->command);
	print_number("error", entry->error);
	print_string("error_name", error_name(entry));
	print_string("component", entry->component);
	print_string("message", entry->message);
	print_string("explanation", format("%s.", describe_entry(entry)));
	print_string("cure", cure_for(cause_named(entry->cause), entry->component));
	putchar('}');
}

/* Print it all for programs. */
void print_why_json(const struct entries *entries, const struct obstacle *obstacles)
{
	printf("{\n  \"format_version\": %d,\n  \"entries\": [", FORMAT_VERSION);
	for_each_entry(entry, entries) {
		printf("%s\n    ", entry == entries->list ? "" : ",");
		print_entry_json(entry);
	}
	printf("\n  ],\n  \"lines_left_out\": %zu,\n  \"obstacles\": [", entries->nr_flawed);
	for (const struct obstacle *each = obstacles; each; each = each->next) {
		printf("%s\n    {\"cause\": \"%s\"", each == obstacles ? "" : ",", each->word);
		print_string("explanation", format("%s.", each->problem->cause));
		print_string("cure", each->problem->cure);
		putchar('}');
	}
	puts("\n  ]\n}");
}
