// SPDX-License-Identifier: GPL-2.0
/* The caller's last refusals and gaps, and what else is in the way. */
#include <err.h>
#include <stdio.h>
#include <unistd.h>

#include "causes.h"
#include "check.h"
#include "watchdog.h"
#include "why.h"

static void print_text(const struct entries *entries)
{
	const char *where = in_pid_namespace() ? " in this PID namespace" : "";

	if (entries->error) {
		puts("The driver's list of refusals and gaps cannot be read.");
	} else if (entries->count) {
		printf("Your last refusals and gaps%s, with the latest at the end:\n\n", where);
		print_entries(entries);
	} else {
		printf("The driver has no refusal or gap of yours%s.\n", where);
		puts(getuid() ? "If you recorded with sudo, run this with sudo too." :
				"Root sees only root's: run this as the user who recorded.");
	}
	if (!find_obstacles(entries->error))
		return;
	puts("\nWhat follows can stop a recording before the driver is asked.");
	print_problems();
}

/* Print the report, as text or as @json. */
enum status why(bool json)
{
	struct entries entries;

	watchdog_step("reading " ENTRIES);
	entries = entries_read(ENTRIES);
	if (entries.flaw)
		warnx("left out %s%s", printable(entries.flaw),
		      entries.nr_flawed > 1 ? format("; and %zu more", entries.nr_flawed - 1) : "");
	if (json)
		print_why_json(&entries, find_obstacles(entries.error));
	else
		print_text(&entries);
	return entries.error ? STATUS_NO_TRACE : STATUS_OK;
}

/* Explain on the standard error why this process has just been refused an event with @error. */
void why_refused(int error)
{
	const struct entry *refusal = NULL;
	uint64_t pid = getpid();
	struct entries entries;

	dup2(STDERR_FILENO, STDOUT_FILENO);
	watchdog_start();
	graph_load();
	watchdog_step("reading " ENTRIES);
	entries = entries_read(ENTRIES);
	for_each_entry(entry, &entries)
		if (entry_is(entry, "refusal") && entry->pid.value == pid)
			refusal = entry;
	if (refusal)
		explain_entry(refusal);
	else
		find_obstacles_to(error, entries.error);
	print_problems();
}
