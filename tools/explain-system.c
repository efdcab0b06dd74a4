// SPDX-License-Identifier: GPL-2.0
/* Problems of the whole system: its firmware, its kernel and its perf. */
#include <string.h>
#include <unistd.h>

#include "check.h"
#include "watchdog.h"
#include "why.h"

#define NOT_FOUND	127
#define BUILD_PERF	"Install your distribution's perf if that has OpenCSD, as Debian's " \
			"linux-perf does, or build one with libopencsd-dev installed:\n" \
			"make -C tools/perf CORESIGHT=1"

/* Return whether the firmware describes a tracer that cs_etm can drive, or note the problem. */
bool check_firmware(void)
{
	if (!graph.root && !uses_acpi()) {
		problem("no tree", NULL, "There is no device tree, and no ACPI namespace",
			"Run outside the container, or mount sysfs on /sys.");
		return false;
	}
	for_each_component(tracer)
		if (tracer->kind == KIND_TRACER && path_of_component(tracer))
			return true;

	problem("no nodes", NULL,
		format("The %s has no %s", firmware_name(),
		       graph.nr_components ? "CPU's tracer" :
		       uses_acpi() ? "CoreSight devices" : "CoreSight nodes"),
		uses_acpi() ?
		"Look in the firmware's setup for an option for trace or debug, or ask its maker "
		"for tables that give each processor device a tracer, ARMHC500." :
		"Boot with a tree that describes the tracers, links and sinks. cs-etm discover "
		"can write the nodes: see discover.md in the documentation.");
	return false;
}

/* Return the commands that put cs_etm in the place of the kernel's modules. */
static const char *switch_commands(void)
{
	char *modules = NULL;
	int status;

	/* A user's PATH may lack the directories that root's has. */
	output_of("PATH=$PATH:/usr/local/sbin:/usr/sbin:/sbin; command -v cs-etm-switch", &status);
	if (!status)
		return "cs-etm-switch cs_etm";
	for (char **name = list_directory("/sys/module/coresight/holders"); *name; name++)
		append(&modules, " ", "%s", *name);
	append(&modules, " ", "coresight");
	return format("rmmod %s\nmodprobe cs_etm", modules);
}

/* Note and return the problem if the kernel's own driver is loaded, or return NULL. */
struct problem *explain_in_tree_driver(void)
{
	if (graph.driver != DRIVER_IN_TREE)
		return NULL;
	if (!exists("/sys/module/coresight/initstate"))
		return problem("in-tree", NULL, "The kernel has its own CoreSight driver built in",
			       "Boot a kernel that has CONFIG_CORESIGHT=m, or not set.");
	return problem("in-tree", NULL,
		       "The kernel's own CoreSight driver is loaded, in place of cs_etm",
		       format("Installing cs_etm keeps it out at boot. To change now, as root:\n%s",
			      switch_commands()));
}

/* The same if ours is not installed, or if no driver is loaded. */
struct problem *explain_no_module(void)
{
	const char *modules;

	if (graph.driver == DRIVER_CS_ETM)
		return NULL;
	modules = read_text("/lib/modules/%s/modules.dep", kernel_release());
	if (!modules && in_pid_namespace())
		return problem("no module", NULL, "The cs_etm module is not loaded",
			       "Run cs-etm check outside the container, which says how to load it.");
	if (!modules || !strstr(modules, "/cs_etm.ko"))
		return problem("no module", NULL,
			       format("The cs_etm module is not installed for Linux %s",
				      kernel_release()),
			       "Install this kernel's headers and then cs_etm, as install.md in the "
			       "documentation describes. Then, as root:\nmodprobe cs_etm");
	if (graph.driver == DRIVER_NONE)
		return problem("no module", NULL, "The cs_etm module is not loaded",
			       "As root, and see dmesg if it fails:\nmodprobe cs_etm");
	return NULL;
}

/*
 * Note a problem if trace does not name its thread. No 32-bit kernel has a context ID that perf
 * takes for a thread's, so there is nothing to cure.
 */
void check_context_ids(const struct cell *cells, size_t count)
{
	if (kernel_is_32_bit())
		return;
	for (const struct cell *cell = cells; cell < cells + count; cell++) {
		const struct trial *trial = &cell->trial;

		if (!trial_is_exact(trial))
			continue;
		if (trial->context == CONTEXT_NONE)
			problem("no PIDs", route_component(&trial->route, 0)->name,
				"cannot trace context IDs, so perf cannot tell whose trace is whose",
				"Record with --per-thread.");
		if (trial->has_thread && trial->thread != (uint32_t)gettid())
			problem("no PIDs", NULL,
				"The context IDs in the trace are not thread IDs, so perf cannot "
				"tell whose trace is whose",
				"Record with --per-thread, and look for a patch or a module that "
				"has another use for CONTEXTIDR.");
	}
}

/* An older perf does not list OpenCSD among its features, and then its libraries tell. */
static bool lacks_opencsd(const char *features)
{
	const char *line = strstr(features, "libopencsd:"), *libraries;
	int status;

	if (line)
		return !has_word(format("%.*s", (int)strcspn(line, "\n"), line), "on");
	libraries = output_of("LD_TRACE_LOADED_OBJECTS=1 perf version", &status);
	/* Without libm, they are those of a script's shell, or perf is linked statically. */
	return strstr(libraries, "libm.so") && !strstr(libraries, "libopencsd");
}

/* Note a problem unless the perf on the PATH can decode trace. */
void check_perf(void)
{
	const char *output;
	int status;

	watchdog_step("running perf version");
	output = output_of("perf version --build-options", &status);
	if (status == NOT_FOUND && !strstr(output, "librar"))
		problem("no perf", NULL, "There is no perf on the PATH", BUILD_PERF);
	else if (status)
		problem("no perf", NULL,
			format("perf does not run: \"%.*s\"", (int)strcspn(output, "\n"), output),
			BUILD_PERF);
	else if (lacks_opencsd(output))
		problem("no OpenCSD", NULL,
			"perf was built without OpenCSD, so it can record trace but not decode it",
			BUILD_PERF);
}
