// SPDX-License-Identifier: GPL-2.0
/* What a device tree tells of the surroundings of trace hardware that it leaves out. */
#include <string.h>

#include "discover/parts.h"

/* Return the node of that CPU, or NULL. */
const struct dt_node *cpu_with_mpidr(uint64_t mpidr)
{
	const struct dt_node *cpus = dt_child(graph.root, "cpus");

	for (const struct dt_node *cpu = cpus ? cpus->child : NULL; cpu; cpu = cpu->sibling)
		if (dt_lists(cpu, "device_type", "cpu") && dt_number(cpu, "reg") == mpidr)
			return cpu;
	return NULL;
}

static const struct dt_node *find_enabled(bool (*test)(const struct dt_node *node))
{
	const struct dt_node *node = graph.root;

	while (node && (!test(node) || dt_disabled_by(node)))
		node = node->next;
	return node;
}

static bool translates_dma(const struct dt_node *node)
{
	return dt_string(node, "#iommu-cells") ||
	       (!dt_lists(node, "device_type", "pci") && dt_shifts_addresses(node, "dma-ranges"));
}

/*
 * Return an IOMMU, or a bus whose masters see memory at other addresses than the CPUs; or NULL.
 * An ETR may be behind it, and could then be blocked or write to the wrong memory.
 */
const struct dt_node *find_dma_translation(void)
{
	return find_enabled(translates_dma);
}

static bool gates_clocks(const struct dt_node *node)
{
	return dt_string(node, "#clock-cells") && !dt_lists(node, "compatible", "fixed-clock");
}

static bool switches_power(const struct dt_node *node)
{
	return dt_string(node, "#power-domain-cells");
}

/* Return what the command line lacks for Linux to leave on what no node asks for, or NULL. */
const char *missing_boot_arguments(void)
{
	const char *line = read_text("/proc/cmdline");
	char *missing = NULL;

	if (!has_word(line, "clk_ignore_unused") && find_enabled(gates_clocks))
		append(&missing, " ", "clk_ignore_unused");
	if (!has_word(line, "pd_ignore_unused") && find_enabled(switches_power))
		append(&missing, " ", "pd_ignore_unused");
	return missing;
}
