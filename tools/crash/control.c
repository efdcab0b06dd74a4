// SPDX-License-Identifier: GPL-2.0
/* cs-etm recorder start, stop and status. */
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "crash/crash.h"
#include "entries.h"
#include "text.h"

/* Only the pages that are used take memory. */
#define MAX_SPILLS	(128 << 10)

static const char tree_advice[] =
	"Add this node to the device tree's /reserved-memory:\n"
	"    cs_etm: cs-etm { size = <0 0x2000000>; alignment = <0 0x200000>; no-map; };\n"
	"and this to the node of any ETR or ETF, and reboot:\n"
	"    memory-region = <&cs_etm>; memory-region-names = \"tracedata\";";

static enum status explain_no_region(const struct cs_recorder_status *status)
{
	tell("the flight recorder has no memory that outlasts a reboot");
	if (status->knows_reserve_mem)
		fputs("Add this to the kernel's command line, and reboot:\n"
		      "    reserve_mem=32M:2M:" CS_RECORDER_REGION "\n", stderr);
	else if (!uses_acpi() && *list_directory(PMU "/sinks") && !exists(DEVICES "/trbe0"))
		fprintf(stderr, "%s\n", tree_advice);
	else
		fputs("This machine needs Linux 6.11 or later, with this on its command line:\n"
		      "    reserve_mem=32M:2M:" CS_RECORDER_REGION "\n", stderr);
	return STATUS_ERROR;
}

/* The kernel's symbols come first, by address, so the reading ends with its code. */
static void read_symbols_of_kernel(struct cs_recorder_start *request)
{
	FILE *file = fopen("/proc/kallsyms", "re"), *pages;
	size_t size, room = 0;
	char *line = NULL, *bytes;
	ssize_t length;

	if (!file)
		die("cannot read /proc/kallsyms: %m");
	pages = open_memstream(&bytes, &size);
	while (!request->text_end && (length = getline(&line, &room, file)) > 0) {
		char *rest;
		uint64_t address = strtoull(line, &rest, 16);
		long left = CS_CRASH_PAGE - ftell(pages) % CS_CRASH_PAGE;

		if (strlen(rest) < 4 || length > CS_CRASH_PAGE)
			continue;
		if (!strcmp(rest + 3, "_stext\n"))
			request->text = address;
		if (!strcmp(rest + 3, "_etext\n"))
			request->text_end = address;
		for (; length > left && left; left--)
			fputc('\n', pages);
		fputs(line, pages);
	}
	while (ftell(pages) % CS_CRASH_PAGE)
		fputc('\n', pages);
	fclose(pages);
	fclose(file);
	if (!request->text || !request->text_end)
		die("/proc/kallsyms hides the kernel's addresses: "
		    "run sysctl kernel.kptr_restrict=1");
	request->symbols = (uintptr_t)bytes;
	request->nr_symbol_pages = size / CS_CRASH_PAGE;
}

/* Show what the driver has told this process. Returns whether that has a refusal. */
static bool show_reasons(void)
{
	struct entries entries = entries_read(ENTRIES);
	bool is_refused = false;

	for_each_entry(entry, &entries) {
		if (entry->pid.value != (uint64_t)getpid() || !entry->message)
			continue;
		tell("%s", entry->message);
		is_refused |= entry_is(entry, "refusal");
	}
	return is_refused;
}

static const char *size_text(uint64_t bytes)
{
	return bytes % (1 << 20) ? format("%" PRIu64 " KiB", bytes >> 10) :
				   format("%" PRIu64 " MiB", bytes >> 20);
}

/* An idle CPU is traced again when it wakes. */
static uint32_t lasting_state(const struct crash_cpu *cpu)
{
	return cpu->state == CS_CRASH_IDLE ? CS_CRASH_TRACED : cpu->state;
}

static void print_run(const struct crash *run)
{
	const struct cs_crash_header *header = run->header;

	printf("The recorder has been running since %s, in %s at 0x%llx.\n",
	       date_text(header->began, "%F %T %Z"), size_text(header->size), header->address);
	for_each(cpu, run->cpus) {
		const struct cs_crash_sink *sink = &run->sinks[cpu->described->sink];

		printf("  CPU%-3u %s of %.*s: %s\n", cpu->tracer.cpu, size_text(sink->size),
		       (int)sizeof(sink->name), sink->name, crash_state_text(lasting_state(cpu)));
	}
}

static void print_saved(void)
{
	for (char **path = saved_crashes(); *path; path++) {
		const struct crash *crash = crash_in_file(*path);

		printf("%s%s %s\n", printable(*path), crash->flaw ? "" : ":",
		       crash->flaw ?: crash_summary(crash));
		free((void *)crash->bytes);
	}
}

/* Run cs-etm recorder status, which succeeds only if the recorder runs. */
enum status recorder_status(void)
{
	struct cs_recorder_status status;
	int fd = recorder_device(&status, true);
	const struct crash *crash = status.size ? crash_in_region(fd, &status) : NULL;

	if (status.is_running && !crash->flaw)
		print_run(crash);
	else if (!crash)
		puts("The recorder is off, and has no region: "
		     "cs-etm recorder start says how to add one.");
	else if (crash->flaw)
		printf("The recorder is %s. The region %s.\n", status.is_running ? "on" : "off",
		       crash->flaw);
	else
		printf("The recorder is off. The region has its last run:\n%s\n",
		       crash_summary(crash));
	print_saved();
	return status.is_running ? STATUS_OK : STATUS_PROBLEMS;
}

static uint32_t id_of_sink(const char *sink)
{
	char *names = NULL;

	for (char **name = list_directory(PMU "/sinks"); *name; name++) {
		if (!strcmp(*name, sink))
			return read_number(PMU "/sinks/%s", sink);
		append(&names, ", ", "%s", *name);
	}
	die("there is no sink called '%s': there are %s", sink, names ?: "none");
}

/* Run cs-etm recorder start. @sink may be NULL. */
enum status recorder_start(const char *sink, bool discards)
{
	struct cs_recorder_start request = { .nr_spills = MAX_SPILLS, .discards = true };
	struct cs_recorder_status status;
	int fd = recorder_device(&status, true), error;
	const struct crash *old;
	void *spills;

	if (!status.size)
		return explain_no_region(&status);
	request.sink_id = sink ? id_of_sink(sink) : 0;
	if (status.is_running && sink)
		die("the recorder is running already: stop it before you choose a sink");
	if (status.is_running)
		return recorder_status();
	read_symbols_of_kernel(&request);
	spills = mmap(NULL, MAX_SPILLS * sizeof(struct cs_crash_spill), PROT_READ | PROT_WRITE,
		      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
	if (spills == MAP_FAILED)
		die("out of memory");
	request.spill = (uintptr_t)spills;

	old = crash_in_region(fd, &status);
	if (!discards && !old->is_empty && !crash_is_orderly(old) && !crash_keep(old))
		die("the region has the trace of a crash, and " SAVED_CRASHES " cannot take it: "
		    "%m. Keep it with cs-etm recorder show --save FILE, "
		    "and then start with --discard");
	error = ioctl(fd, CS_RECORDER_START, &request) ? errno : 0;
	if (show_reasons() && error)
		return STATUS_ERROR;
	if (error)
		die("cannot start the recorder: %s", strerror(error));
	if (!keep_spills(spills, request.nr_spills)) {
		error = errno;
		ioctl(fd, CS_RECORDER_STOP);
		die("the region has no room for all the kernel's code, and " SAVED_CRASHES
		    " cannot take the rest: %s", strerror(error));
	}
	recorder_device(&status, true);
	print_run(crash_in_region(fd, &status));
	return STATUS_OK;
}

/* Run cs-etm recorder stop. */
enum status recorder_stop(void)
{
	struct cs_recorder_status status;

	if (ioctl(recorder_device(&status, true), CS_RECORDER_STOP))
		die("cannot stop the recorder: %m");
	puts(status.is_running ? "The recorder has stopped." : "The recorder was not running.");
	return STATUS_OK;
}
