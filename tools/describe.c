// SPDX-License-Identifier: GPL-2.0
/* The words that the tree and the picture share. */
#include <inttypes.h>
#include <string.h>

#include "topology.h"

/* Return the board's name and its driver, as a heading. */
const char *describe_machine(void)
{
	static const char *const drivers[] = {
		[DRIVER_NONE] = "no driver",
		[DRIVER_CS_ETM] = "the cs_etm driver",
		[DRIVER_IN_TREE] = "the kernel's own driver",
	};

	return format("%s, with %s", printable(graph.board ?: "This machine"),
		      drivers[graph.driver]);
}

static const char *size_in_units(uint64_t size)
{
	static const char *const units[] = { "bytes", "KiB", "MiB", "GiB" };
	size_t unit = 0;

	for (; size % 1024 == 0 && unit + 1 < ARRAY_SIZE(units); size /= 1024)
		unit++;
	return format("%" PRIu64 " %s", size, units[unit]);
}

static bool defaults_to(int cpu, const struct component *sink)
{
	const struct component *tracer = tracer_of(cpu);

	if (!tracer || !tracer->default_sink)
		return false;
	sink = sink ?: trbe_of(cpu);
	return sink && !strcmp(tracer->default_sink, sink->name);
}

/*
 * Return the CPUs that trace to @sink unless told otherwise, as in "CPUs 0-3,6", or NULL.
 * With no @sink, those that trace to their own TRBE.
 */
const char *default_users(const struct component *sink)
{
	char *list = NULL;

	if (sink && !is_sink(sink))
		return NULL;
	for (int cpu = 0; cpu < CPU_SETSIZE; cpu++) {
		int first = cpu;

		if (!defaults_to(cpu, sink))
			continue;
		while (defaults_to(cpu + 1, sink))
			cpu++;
		append(&list, ",", "%d", first);
		if (cpu > first)
			append(&list, "-", "%d", cpu);
	}
	return list ? format("CPU%s %s", strpbrk(list, ",-") ? "s" : "", list) : NULL;
}

/* Return what there is to say of @component besides its name, or NULL. */
char *describe(const struct component *component, const char *separator)
{
	char *text = NULL;

	if (component->cpu >= 0)
		append(&text, separator, "CPU %d", component->cpu);
	if (component->size)
		append(&text, separator, component->kind == KIND_ETR ? "%s for sysfs" : "%s",
		       size_in_units(component->size));
	if (component->kind == KIND_CATU)
		append(&text, separator, "translates addresses");
	if (component->kind == KIND_CTCU)
		append(&text, separator, "filters trace IDs");

	if (component->state == STATE_DISABLED)
		append(&text, separator, "disabled");
	else if (component->state == STATE_WAITING)
		append(&text, separator, "waiting");
	else if (component->state == STATE_UNBOUND && graph.driver != DRIVER_NONE)
		append(&text, separator, "no driver");
	return text;
}
