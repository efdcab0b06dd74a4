// SPDX-License-Identifier: GPL-2.0
/* The components of the ACPI namespace that no driver has. Their connections cannot be seen. */
#include <string.h>

#include "graph-build.h"

static const struct part {
	const char *id;
	enum kind kind;
} parts[] = {
	{ ":ARMHC500:", KIND_TRACER },
	{ ":ARMHC501:", KIND_ETR },
	{ ":ARMHC502:", KIND_STM },
	{ ":ARMHC979:", KIND_TPIU },
	{ ":ARMHC97C:", KIND_TMC },
	{ ":ARMHC985:", KIND_REPLICATOR },
	{ ":ARMHC98D:", KIND_REPLICATOR },
	{ ":ARMHC9CA:", KIND_CATU },
	{ ":ARMHC9FE:", KIND_FUNNEL },
	{ ":ARMHC9FF:", KIND_FUNNEL },
	{ ":HISI03A1:", KIND_OTHER },	/* UltraSoc's sink */
};

/* The first of @ids that is known counts: Grace's funnels have a tracer's ID as their _CID. */
static const struct part *part_with(const char *ids)
{
	for (; ids; ids = strchr(ids + 1, ':'))
		for (size_t i = 0; i < ARRAY_SIZE(parts); i++)
			if (starts_with(ids, parts[i].id))
				return &parts[i];
	return NULL;
}

/* Whether a device with these @ids, as in struct acpi_node, may carry trace. */
bool has_coresight_id(const char *ids)
{
	return part_with(ids);
}

/* Whether @node has a tracer's ID. Some tables give that to cross triggers, and name them so. */
bool looks_like_a_tracer(const struct acpi_node *node)
{
	const struct part *part = part_with(node->ids);

	return part && part->kind == KIND_TRACER && !starts_with(node->name, "CTI");
}

/* One that no driver has taken counts only in a CPU that has no other. */
static bool may_be_tracer(const struct acpi_node *node, const cpu_set_t *traced)
{
	return looks_like_a_tracer(node) && node->cpu >= 0 && !CPU_ISSET(node->cpu, traced);
}

static void add_node(const struct acpi_node *node, enum kind kind)
{
	struct component *component = add_component(node->path, kind);

	set_node(component, NULL, node);
	if (kind == KIND_TRACER)
		component->cpu = node->cpu;
	if (acpi_disabled_by(node))
		component->state = STATE_DISABLED;
	else
		component->state = is_put_off(component) ? STATE_WAITING : STATE_UNBOUND;
}

/* Add them, after those that a driver has. */
void add_acpi_components(void)
{
	cpu_set_t traced;

	CPU_ZERO(&traced);
	for_each_component(tracer)
		if (tracer->cpu >= 0)
			CPU_SET(tracer->cpu, &traced);
	for (const struct acpi_node *node = graph.acpi; node; node = node->next) {
		enum kind kind = part_with(node->ids)->kind;

		if (!component_at(node->path) &&
		    (kind != KIND_TRACER || may_be_tracer(node, &traced)))
			add_node(node, kind);
	}
}
