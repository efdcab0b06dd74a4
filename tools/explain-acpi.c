// SPDX-License-Identifier: GPL-2.0
/*
 * Problems of the ACPI tables. Only the driver can read _DSD, so the flaws of the graph come
 * from the lines that it logged as it loaded. Each begins with the path of a device or a port.
 */
#include <string.h>
#include <sys/syslog.h>

#include "check.h"
#include "klog.h"
#include "lookup.h"

#define CORRECT		"Correct the ACPI tables: see acpi.md and troubleshooting.md."
#define AS_ROOT		"As root, cs-etm check quotes what the driver logged about the tables."
#define RELOAD		"The kernel's log has lost its first lines, so the driver's messages " \
			"about the ACPI tables may be missing. Loading the module repeats them"

static bool is_flaw(const struct klog_line *line)
{
	return line->text[0] == '\\' && strstr(line->text, ": ");
}

static const char *subject_of(const struct klog_line *line)
{
	return format("%.*s", (int)(strstr(line->text, ": ") - line->text), line->text);
}

static const char *message_of(const struct klog_line *line)
{
	return format("the driver says \"%s\"", strstr(line->text, ": ") + strlen(": "));
}

/* The driver gives no more than a notice of what does no harm. */
static bool is_harmful(const struct klog_line *line)
{
	return is_flaw(line) && line->level <= LOG_WARNING;
}

static struct problem *explain_flaw(const struct klog_line *line, const char *word)
{
	return problem(word, subject_of(line), message_of(line), CORRECT);
}

/* Note the flaws of @component and its ports, as @word. Returns the first, or NULL. */
static struct problem *explain_flaws_of(const struct component *component, const char *word)
{
	const struct klog *log = klog_read();
	const char *start = format("%s:", path_of_component(component) ?: "");
	struct problem *first = NULL;

	for (size_t n = 0; n < log->count; n++) {
		struct problem *found;

		if (!starts_with(log->lines[n].text, start) || !is_harmful(&log->lines[n]))
			continue;
		found = explain_flaw(&log->lines[n], word);
		first = first ?: found;
	}
	return first;
}

/* Return @cure, with a word on what the log would add if we cannot read it. */
static const char *or_ask_root(const char *cure)
{
	return klog_read()->readable ? cure : format("%s " AS_ROOT, cure);
}

static struct problem *explain_waiting(const struct component *component)
{
	const char *reason = deferral_of(component);

	if (has_no_id(component))
		return problem("waiting", component->name, "the bus cannot read its ID registers",
			       "Check the address in its _CRS. " ASK_FIRMWARE);
	return problem("waiting", component->name,
		       format("the kernel has put off probing it: %s",
			      reason && *reason ? reason : "it gives no reason"),
		       "Load the driver of what it waits for, such as the IOMMU that the IORT gives "
		       "it, or bring a CPU that feeds it online.");
}

static struct problem *explain_unbound(const struct component *component)
{
	const char *device = device_of(component);
	const char *said = device ? klog_with(basename(device), NULL) : NULL;

	if (said)
		return problem("no driver", component->name,
			       format("the driver did not take it: \"%s\"", said), FOR_MESSAGES);
	if (component->kind == KIND_OTHER)
		return problem("no driver", component->name, "cs_etm cannot drive an UltraSoc SMB",
			       "Use another sink, or the kernel's own driver.");
	if (!device)
		return problem("no driver", component->name, "the kernel made no device for it",
			       or_ask_root("Check that its _CRS has its registers, and that they "
					   "overlap no other device's."));
	return problem("no driver", component->name, "the driver did not take it",
		       or_ask_root("Check the address in its _CRS, and the links in its _DSD."));
}

/* Note and return what keeps a driver from having @component, or return NULL. */
struct problem *explain_acpi_component(const struct component *component)
{
	switch (component->state) {
	case STATE_DISABLED:
		return problem("disabled", acpi_disabled_by(component->acpi),
			       "disabled by its _STA",
			       "Look in the firmware's setup for an option for trace or debug. A "
			       "vendor may have disabled it because its firmware locks the block.");
	case STATE_WAITING:
		return explain_waiting(component);
	case STATE_UNBOUND:
		if (graph.driver != DRIVER_CS_ETM)
			return NULL;
		return explain_flaws_of(component, "no driver") ?: explain_unbound(component);
	default:
		return NULL;
	}
}

/* Note and return why the trace of @tracer ends at @end. Without our driver, return NULL. */
struct problem *explain_acpi_no_sink(const struct component *tracer, const struct component *end)
{
	const char *links = "Correct the links in _DSD so that they lead to an ETR, an ETF or an "
			    "ETB, and see that each device on the way has a driver.";
	struct problem *flaw;

	if (graph.driver != DRIVER_CS_ETM)
		return NULL;
	flaw = explain_flaws_of(tracer, "no sink");
	if (flaw)
		return flaw;
	if (end == tracer && is_ete(tracer))
		return problem("no sink", tracer->name, "has no TRBE, and no link to another sink",
			       or_ask_root("If the CPU has a TRBE, have the firmware's maker give "
					   "its interrupt in the MADT, as ACPI 6.5 provides."));
	if (!end || end == tracer)
		return problem("no sink", tracer->name,
			       "the driver connects its output to no input", or_ask_root(links));
	return problem("no sink", tracer->name,
		       format("its connections end at %s (%s)", end->name, path_of_component(end)),
		       or_ask_root(links));
}

/* Note and return that @cpu, a name, has no tracer. */
struct problem *explain_acpi_no_tracer(const char *cpu)
{
	const struct acpi_node *stray = graph.acpi;

	while (stray && (stray->cpu >= 0 || !looks_like_a_tracer(stray)))
		stray = stray->next;
	return problem("no tracer", cpu, "its processor device has no tracer",
		       format("Have the ACPI tables give it one: a device inside it, with the ID "
			      "ARMHC500.%s",
			      stray ? format(" %s is in no CPU of this kernel.",
					     printable(stray->path)) : ""));
}

/* The driver has nothing to do with an STM, and a disabled device is often one that is absent. */
static bool is_wanted(const struct component *component)
{
	return component->kind != KIND_STM && component->state != STATE_DISABLED;
}

/* Note all that is wrong with the tables, also where no route shows it. */
void check_acpi_flaws(void)
{
	const struct klog *log = klog_read();

	for (size_t n = 0; n < log->count; n++)
		if (is_harmful(&log->lines[n]))
			explain_flaw(&log->lines[n], "bad table");
	for_each_component(component)
		if (is_wanted(component))
			explain_acpi_component(component);
}

/* The log has each line once for each time that the module was loaded. */
static void print_notices(const struct klog *log)
{
	struct lookup printed = {};

	for (struct klog_line *line = log->lines; line < log->lines + log->count; line++) {
		if (!is_flaw(line) || is_harmful(line) || lookup_get(&printed, line->text))
			continue;
		lookup_set(&printed, line->text, line);
		print_note(subject_of(line), message_of(line));
	}
}

static void print_unused(void)
{
	char *unreached = NULL, *unfed = NULL, *disabled = NULL;
	const bool *reached = find_reached();

	for_each_component(component) {
		if (component->kind == KIND_TRACER || component->kind == KIND_STM ||
		    !component->acpi)
			continue;
		if (component->state == STATE_DISABLED)
			append(&disabled, ", ", "%s", component->name);
		if (component->state == STATE_READY && !reached[component - graph.components])
			append(component->nr_inputs ? &unreached : &unfed, ", ", "%s (%s)",
			       component->name, component->acpi->path);
	}
	if (unfed)
		print_note(unfed, "no input, unless from a source that cs_etm does not drive, such "
				  "as an STM");
	if (unreached)
		print_note(unreached, "no CPU's trace leads there");
	if (disabled)
		print_note(disabled, "disabled by _STA");
}

/* Print what is odd about the tables but is no problem, and what we could not learn. */
void print_acpi_notes(void)
{
	const struct klog *log = klog_read();

	print_notices(log);
	print_unused();
	if (!log->readable)
		print_note(NULL, "The flaws of the ACPI tables are in the kernel's log, which this "
				 "user may not read. Run this as root to see them");
	else if (!log->whole)
		print_note(NULL, RELOAD);
}
