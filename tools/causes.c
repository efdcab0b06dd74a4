// SPDX-License-Identifier: GPL-2.0
/* The one table of causes and cures, for why, check and stats. */
#include <ctype.h>
#include <inttypes.h>
#include <string.h>

#include "causes.h"
#include "check.h"

#define PARAMETERS	"/sys/module/cs_etm/parameters"
#define QUOTED		CAUSE_QUOTED
#define GENERAL		CAUSE_GENERAL
#define ASK_WHY		"Run cs-etm why as the user who recorded, which names the cause."

static const struct cause causes[] = {
	/* Of the request */
	{ "invalid", "refused", QUOTED | GENERAL,
	  "an option, a filter or a value is wrong",
	  "Correct it. perf.md in the documentation has the options and their values." },
	{ "unsupported", "refused", QUOTED | GENERAL,
	  "the hardware or the kernel lacks what was asked for",
	  "Ask for less, or leave out that CPU with -C. What every tracer can do is in "
	  PMU "/caps." },
	{ "no_memory", "refused", QUOTED | GENERAL,
	  "the kernel could not get the memory",
	  "Give perf a smaller -m, free some memory, or raise the cgroup's limit. If it is an "
	  "ETR's contiguous memory, boot with a larger cma=." },
	{ "context_id", "refused", QUOTED | GENERAL,
	  "the trace could not say which thread ran, in this mode",
	  "Record a command and not whole CPUs, under a 32-bit kernel with --per-thread. Or "
	  "record from outside the container, or do without threads: cs_etm/contextid=0/." },

	/* Of the caller's rights */
	{ "kaslr", "denied", GENERAL,
	  "a tracer without FEAT_TRF can reveal where KASLR put the kernel, so tracing takes the "
	  "right to profile the kernel",
	  "Run with CAP_PERFMON, or have root give all users that right. Under Linux 6.1 they "
	  "must then trace the kernel too, as cs_etm// does:\n"
	  "sysctl kernel.perf_event_paranoid=1" },
	{ "need_perfmon", "denied", GENERAL,
	  "the module's need_perfmon keeps ordinary users from tracing",
	  "Run with CAP_PERFMON, or as root:\necho N >" PARAMETERS "/need_perfmon" },
	{ "need_admin", "denied", QUOTED | GENERAL,
	  "an option needs CAP_SYS_ADMIN",
	  "Leave it out, or run as root." },
	{ "max_events", "denied", QUOTED | GENERAL,
	  "this user has as many events open as the module allows",
	  "End another recording, record fewer threads or CPUs, or have root raise "
	  PARAMETERS "/max_user_events." },

	/* Of other users of the hardware */
	{ "recorded", "in use", GENERAL,
	  "another recording has that task, or that CPU",
	  "End it first. A tracer serves one recording at a time." },
	{ "displaced", "in use", 0,
	  "a recording of the whole CPU had the tracer",
	  "Wait for that to end, or keep the task on other CPUs with taskset. A recording of "
	  "whole CPUs, as by perf record -a or -C, comes before those of tasks." },
	{ "perf_user", "in use", 0,
	  "a perf event has the tracer, so sysfs cannot",
	  "End that recording first." },
	{ "sysfs_user", "in use", 0,
	  "tracing was switched on through sysfs",
	  "As root:\necho 0 >" DEVICES "/NAME/enable_source" },
	{ "trigger_user", "in use", QUOTED,
	  "a sink that a trigger may stop cannot be shared",
	  "End the other recording, or choose another sink. A sysfs session shares its sink if "
	  "the sink's stop_on_flush is 0 when the session begins." },
	{ "running", "in use", QUOTED,
	  "a register may not be read during a trace",
	  "End the trace first." },
	{ "etf_in_use", "in use", CAUSE_OF_ROUTE,
	  "another recording has it in its other role",
	  "End that recording, or use the same sink. An ETF cannot be a sink while a path goes "
	  "through it." },
	{ "claimed", "claimed", CAUSE_OF_ROUTE,
	  "claimed by an external debugger",
	  "End the debugger's session. If none is attached, one has left its claim tag set: "
	  "switch the board off and on." },

	/* Of the board */
	{ "no_tracer", "no tracer", 0,
	  "the driver has no tracer to use",
	  "Run cs-etm check, which finds nodes that are missing, disabled or waiting. Meanwhile "
	  "keep the task on other CPUs with taskset." },
	{ "no_path", "no sink", QUOTED,
	  "the trace has no path to the sink",
	  "Choose a sink that cs-etm topology shows above the tracer, or keep the task on other "
	  "CPUs with taskset." },
	{ "no_trace_id", "no ID", QUOTED,
	  "there are only 111 trace IDs, and another CPU has the one that it needs",
	  "Record fewer CPUs, with -C or taskset, or leave out --per-thread. If over 111 tracers "
	  "reach the sink, choose a nearer one. acpi.md in the documentation says what perf "
	  "can decode." },
	{ "offline", "offline", 0,
	  "the CPU was offline, or went offline",
	  "Record again once it is online. As root, for CPU N:\necho 1 >" CPUS "/cpuN/online" },
	{ "late_cpu", "offline", 0,
	  "the CPU was offline when the recording began",
	  "Bring it online before you record, or keep the task off it with taskset." },
	{ "no_power", "refused", QUOTED,
	  "a power domain or a clock failed",
	  "Check the node's clocks and power-domains, and see what their drivers say in dmesg." },
	{ "shut_down", "refused", GENERAL,
	  "the system was suspending or shutting down",
	  "Record again afterwards." },
	{ "no_helper", "waiting", QUOTED,
	  "the ETR's CATU or CTCU has not probed",
	  "Check its status, clocks and power-domains, or choose another sink." },
	{ "dead", "dead", CAUSE_OF_TRACER,
	  "does not answer as a tracer",
	  "Check the node's reg, clocks and power-domains, and that firmware powers the CPU's "
	  "debug logic." },
	{ "forbidden", "fused off", 0,
	  "firmware or a fuse forbids trace, as AUTHSTATUS shows",
	  "Have the boot firmware allow non-secure debug: NIDEN for a tracer, DBGEN for an ETR. "
	  "A part whose fuses are blown can never trace." },
	{ "stuck", "stuck", QUOTED,
	  "the hardware did not answer in time",
	  "Check the clocks, the power domains and the port numbers in the device tree. As root, "
	  "cs-etm check finds a wrong port." },

	/* Of a TRBE */
	{ "kpti", "KPTI", CAUSE_OF_TRBE,
	  "KPTI is on, and unmaps its memory while user code runs",
	  "Boot with kpti=off, if these cores do not need it against Meltdown. Or use a sink on "
	  "the trace bus, if the board has one." },
	{ "trbe_owned", "not ours", CAUSE_OF_TRBE,
	  "firmware or a hypervisor owns it",
	  "Have the boot firmware give the trace buffer to the non-secure world, in "
	  "MDCR_EL3.NSTB. In a virtual machine there is no cure." },
	{ "erratum", "erratum", QUOTED,
	  "the core corrupts its trace buffer",
	  "There is none for that core. Trace the other CPUs, or use a sink on the trace bus." },
	{ "no_trbe", "no TRBE", 0,
	  "the CPU has no trace buffer",
	  "Trace the other CPUs. If none has a TRBE, take its node out of the device tree." },

	/* Of gaps only */
	{ "ring_full", "gap", GENERAL,
	  "the AUX area was full, since perf did not read in time",
	  "Give perf a larger AUX area, as with -m,16M, a faster disk or a CPU of its own." },
	{ "data_ring_full", "gap", GENERAL,
	  "the data ring was full, since perf did not read in time",
	  "Give perf a larger data ring, as with -m 4M, a faster disk or a CPU of its own." },
	{ "sink_full", "gap", 0,
	  "the sink filled before it was drained",
	  "Record again, since the driver now drains the sink sooner. Or choose an ETR." },
	{ "overflow", "gap", 0,
	  "a tracer sent more than the bus or the sink took",
	  "Use an ETR, drop cycacc and branch_broadcast, or speed up the trace clock." },
	{ "bus_error", "gap", QUOTED,
	  "the sink could not write to memory",
	  "Check an ETR's iommus and dma-ranges, and that firmware lets it write." },
	{ "wrong_buffer", "gap", GENERAL,
	  "an event's output was redirected to a ring of another sink or another PMU",
	  "Give the events that share a ring one sink, and record other AUX events apart." },
	{ "no_comparators", "gap", 0,
	  "the tracer has too few address comparators for the filters",
	  "Use fewer, wider filters." },
	{ "quiesce", "gap", 0,
	  "the sink had to stop before the tracer had paused",
	  "Trace fewer CPUs at once, or trace less with --filter." },

	/* Of a hold */
	{ "slow_reader", "gap", GENERAL,
	  "tasks waited until perf had saved their trace, so they ran more slowly",
	  "Give perf a larger -m, a faster disk or a CPU of its own. "
	  "With cs_etm/nohold/, trace is dropped instead." },
	{ "stalled_reader", "gap", GENERAL,
	  "perf read nothing for a second, so the tasks that were waiting for it ran on",
	  "See that perf is not stopped, and that its output does not depend on a traced task." },

	/* Counters that several causes share */
	{ GAPS "ring_full", "gap", 0,
	  "perf did not read in time",
	  "Give perf a larger -m, a faster disk or a CPU of its own." },
	{ GAPS "busy", "gap", 0,
	  "a component was in other use or unusable, or a suspend or hotplug ended the trace",
	  ASK_WHY },
	{ GAPS "timeout", "gap", 0,
	  "the hardware did not answer in time",
	  "Check the clocks and power domains in the device tree. " ASK_WHY },

	{ NULL, "refused", QUOTED,
	  "a cause that is newer than this program",
	  "Install the cs-etm that came with the module. " FOR_MESSAGES },
};

/* In place of the cures that name what only a device tree has. */
static const struct {
	const char *word, *cure;
} acpi_cures[] = {
	{ "no_tracer",
	  "Run cs-etm check, which finds devices that are missing, disabled or rejected. Meanwhile "
	  "keep the task on other CPUs with taskset." },
	{ "no_power", "See what ACPI says in dmesg about the device's power. " ASK_FIRMWARE },
	{ "no_helper", "Check its _STA and see dmesg, or choose another sink." },
	{ "dead", "Check the address in the device's _CRS. " ASK_FIRMWARE },
	{ "stuck", "As root, cs-etm check finds a wrong port number in _DSD. " ASK_FIRMWARE },
	{ "no_trbe", "Trace the other CPUs, or use a sink on the trace bus." },
	{ "bus_error", "Check an ETR's entry in the IORT, and that firmware lets it write." },
	{ GAPS "timeout", ASK_FIRMWARE " " ASK_WHY },
};

/* Return the row of @word, which may be NULL or unknown. */
const struct cause *cause_named(const char *word)
{
	const struct cause *cause = causes;

	while (cause->word && strcmp(cause->word, word ?: ""))
		cause++;
	return cause;
}

/* Return the row of a sink's @counter, whose name begins with GAPS. */
const struct cause *cause_counted_in(const char *counter)
{
	const struct cause *shared = cause_named(counter);

	return shared->word ? shared : cause_named(counter + strlen(GAPS));
}

static const char *cure_of(const struct cause *cause)
{
	for (size_t i = 0; cause->word && uses_acpi() && i < ARRAY_SIZE(acpi_cures); i++)
		if (!strcmp(acpi_cures[i].word, cause->word))
			return acpi_cures[i].cure;
	return cause->cure;
}

/* Return the cure of @cause, for @component or for NULL. */
const char *cure_for(const struct cause *cause, const char *component)
{
	const char *cure = cure_of(cause), *name = strstr(cure, "NAME");

	if (!name || !component)
		return cure;
	return format("%.*s%s%s", (int)(name - cure), cure, printable(component),
		      name + strlen("NAME"));
}

/* Note that the component @subject has the problem that the driver calls @word. */
struct problem *explain_cause(const char *word, const char *subject)
{
	const struct cause *cause = cause_named(word);

	return problem(cause->cell, subject, cause->meaning, cure_for(cause, subject));
}

static const char *subject_of(const struct entry *entry)
{
	unsigned int flags = cause_named(entry->cause)->flags;

	if (flags & GENERAL)
		return NULL;
	if (entry->component || !entry->cpu.known)
		return entry->component;
	return format("%sCPU%" PRIu64, flags & CAUSE_OF_TRACER ? "the tracer of " :
				       flags & CAUSE_OF_TRBE ? "the TRBE of " :
				       flags & CAUSE_OF_ROUTE ? "a part of the path of " : "",
		      entry->cpu.value);
}

/* The subject's name is left out of the message, so that components can share a problem. */
static const char *meaning_of(const struct entry *entry)
{
	const struct cause *cause = cause_named(entry->cause);
	const char *subject = subject_of(entry), *message = entry->message;
	char *text = format("%s", cause->meaning);

	if (!subject)
		*text = toupper(*text);
	if (!message || !(cause->flags & QUOTED))
		return text;
	if (subject && starts_with(message, format("%s: ", subject)))
		message += strlen(subject) + strlen(": ");
	return format("%s. The driver says \"%s\"", text, message);
}

/* Note the problem that @entry tells of. */
struct problem *explain_entry(const struct entry *entry)
{
	const struct cause *cause = cause_named(entry->cause);

	return problem(!cause->word && entry_is(entry, "gap") ? "gap" : cause->cell,
		       subject_of(entry), meaning_of(entry), cure_for(cause, entry->component));
}

/* Return the same as text, for this entry alone and with no full stop. */
const char *describe_entry(const struct entry *entry)
{
	const char *subject = subject_of(entry);

	return format("%s%s%s", subject ?: "", subject ? ": " : "", meaning_of(entry));
}
