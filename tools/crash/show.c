// SPDX-License-Identifier: GPL-2.0
/* cs-etm recorder show: choosing a run, and giving its trace to whichever writer was asked for. */
#include <stdio.h>
#include <sys/stat.h>

#include "answers/answers.h"
#include "crash/crash.h"
#include "text.h"

/* Return the region's run if it has ended with something to show, or else the last saved. */
static struct crash *find_crash(void)
{
	char **saved = saved_crashes();
	struct cs_recorder_status status;
	int fd = recorder_device(&status, !*saved);
	struct crash *crash = status.size && !status.is_running ? crash_in_region(fd,
										  &status) : NULL;

	if (crash && !crash->is_empty && crash->end.cause != CS_CRASH_SHUTDOWN)
		return crash;
	if (!*saved) {
		if (!crash)
			tell("%s, and no crash has been saved", status.is_running ?
			     "the recorder is running" : "the recorder has no region");
		return crash;
	}
	while (saved[1])
		saved++;
	tell("the region has no crash, so this is the last that was saved: %s", *saved);
	return crash_in_file(*saved);
}

static bool print_cpu(const struct crash *crash, const struct crash_cpu *cpu,
		      const struct showing *showing)
{
	const char *state = cpu->state == CS_CRASH_TRACED ? "" :
			    format(" was %s, and", crash_state_text(cpu->state));
	bool is_current = cpu->state >= CS_CRASH_TRACED && cpu->state <= CS_CRASH_IDLE;

	if (cpu->flaw && !is_current) {
		printf("\nCPU%u was %s.\n", cpu->tracer.cpu, crash_state_text(cpu->state));
		return false;
	}
	if (cpu->flaw) {
		printf("\nCPU%u%s has no trace: %s.\n", cpu->tracer.cpu, state, cpu->flaw);
		return false;
	}
	printf("\nCPU%u%s ran these last%s, oldest first:\n", cpu->tracer.cpu, state,
	       is_current ? "" : " while it was still traced");
	if (cpu->is_unsealed)
		puts("  Its sink never stopped. So this trace has no checksum, "
		     "and lacks up to 1 KiB at its end.");
	return print_last_branches(crash, cpu, showing);
}

static enum status print_all(const struct crash *crash, const struct showing *showing)
{
	const struct cs_crash_header *header = crash->header;
	bool has_crashed = crash->end.cause && !crash_is_orderly(crash), has_any = false;

	printf("%s\nLinux %s, kernel offset 0x%llx\n", crash_summary(crash),
	       printable(format("%.*s", (int)sizeof(header->release), header->release)),
	       header->kernel_offset);
	/* The CPU that has crashed comes first. */
	for (int is_rest = 0; is_rest < 2; is_rest++)
		for_each(cpu, crash->cpus)
			if ((has_crashed && cpu->tracer.cpu == crash->end.cpu) != is_rest)
				has_any |= print_cpu(crash, cpu, showing);
	if (fflush(stdout) || ferror(stdout))
		die("cannot write the answer: %m");
	return has_any ? STATUS_OK : STATUS_NO_TRACE;
}

static enum status write_all(const struct crash *crash, const struct image *kernel,
			     const struct showing *showing)
{
	struct request request = { .output = showing->timeline };
	bool has_any = false;

	for_each(cpu, crash->cpus) {
		if (cpu->flaw)
			tell("CPU%u has no trace: %s", cpu->tracer.cpu, cpu->flaw);
		has_any |= !cpu->flaw;
	}
	if (!has_any)
		return STATUS_NO_TRACE;
	if (showing->snapshot)
		write_snapshot(crash, kernel, showing->snapshot);
	if (!showing->timeline)
		return STATUS_OK;
	request.recording = crash_recording(crash, NULL, SIZE_MAX);
	if (showing->input)
		*PUSH(request.inputs) = showing->input;
	return run_timeline(&request);
}

/* Run the command, and return its exit status. */
enum status recorder_show(const struct showing *showing)
{
	struct crash *crash = showing->input ? crash_in_file(showing->input) : find_crash();
	const struct image *kernel;
	enum status status;

	if (!crash)
		return STATUS_NO_TRACE;
	if (showing->save && !crash->is_empty) {
		if (!write_file(showing->save, crash->bytes, crash->size))
			die("cannot write %s: %m", showing->save);
		tell("wrote %s: read it with cs-etm recorder show -i", showing->save);
	}
	if (crash->flaw) {
		tell("%s %s", crash->name, crash->flaw);
		return STATUS_NO_TRACE;
	}
	if (showing->save && !showing->timeline && !showing->snapshot)
		return STATUS_OK;

	/* What is written has the kernel's addresses. */
	umask(077);
	kernel = crash_read_code(crash);
	crash_read_trace(crash);
	status = showing->timeline || showing->snapshot ? write_all(crash, kernel, showing) :
							  print_all(crash, showing);
	return status ?: crash->is_damaged ? STATUS_PROBLEMS : STATUS_OK;
}
