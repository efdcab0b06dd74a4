// SPDX-License-Identifier: GPL-2.0
/* Which nodes are taken from the real tree, and what becomes of each property. */

#include <fnmatch.h>
#include <stdio.h>

#include "graft.h"

#define ARMMP_CPUS	8

static const char *const phandles[] = {
	"phandle", "linux,phandle", "remote-endpoint", "filter-source", "cpu", "vboard,cpu",
	"arm,cs-dev-assoc", NULL
};

/* They name parts of the SoC that the virtual board lacks, and Linux would wait for those. */
static const char *const foreign[] = {
	"access-controller*", "assigned-clock*", "interconnect*", "interrupt*", "memory-region*",
	"nvmem-cell*", "pinctrl-*", "required-opps", "reset-names", "resets", "*-supply", NULL
};

/* Debian's 32-bit kernels have no driver for the virtual board's SCMI firmware or its SMMU. */
static const char *const arm64_only[] = { "iommus", "power-domain*", NULL };

static const char *const cpu_properties[] = {
	"device_type", "compatible", "reg", "phandle", "linux,phandle", "vboard,*", NULL
};

static const char *const bus_properties[] = { "#address-cells", "#size-cells", "status", NULL };
static const char *const modelled_cores[] = { "arm,cortex-a5[37]", "arm,cortex-a72", NULL };

static const char *const old_cores[] = {
	"arm,cortex-a[5789]", "arm,cortex-a1[257]", "qcom,krait", "qcom,scorpion", NULL
};

static const char *const trace_parts[] = {
	"*,coresight-*", "arm,embedded-trace-extension", "arm,trace-buffer-extension", NULL
};

static bool matches(const char *name, const char *const *patterns)
{
	while (*patterns && fnmatch(*patterns, name, 0))
		patterns++;
	return *patterns;
}

static const char *first_compatible(int node)
{
	return fdt_stringlist_get(real, node, "compatible", 0, NULL) ?: "none";
}

static bool is_cpu(int node)
{
	return !fdt_stringlist_search(real, node, "device_type", "cpu");
}

bool has_armv7_cpus(void)
{
	int node;

	fdt_for_each_subnode(node, real, fdt_path_offset(real, "/cpus"))
		if (is_cpu(node))
			return matches(first_compatible(node), old_cores);
	return false;
}

/* Return the compatible that dts/armv7.dtsi gives @node of the base tree, or NULL. */
static const char *armv7_compatible(int node)
{
	if (!fdt_node_check_compatible(base, node, "arm,armv8-timer"))
		return "arm,armv7-timer";
	if (!fdt_node_check_compatible(base, node, "arm,armv8-pmuv3"))
		return "arm,cortex-a15-pmu";
	return NULL;
}

void copy_base_node(int node)
{
	const char *compatible = is_32_bit ? armv7_compatible(node) : NULL;
	int at, len;

	check(fdt_begin_node(out, fdt_get_name(base, node, NULL)));
	fdt_for_each_property_offset(at, base, node) {
		const char *name;
		const void *value = fdt_getprop_by_offset(base, at, &name, &len);

		if (compatible && !strcmp(name, "compatible"))
			check(fdt_property_string(out, name, compatible));
		else
			check(fdt_property(out, name, value, len));
	}
	fdt_for_each_subnode(at, base, node)
		copy_base_node(at);
	check(fdt_end_node(out));
}

/* The real tree's phandles are put after those of the base. */
static void copy_property(const char *name, const void *value, int len)
{
	uint32_t last;

	if (len == 4 && matches(name, phandles)) {
		check(fdt_find_max_phandle(base, &last));
		check(fdt_property_u32(out, name, fdt32_ld(value) + last));
	} else {
		check(fdt_property(out, name, value, len));
	}
}

static void begin_with_only(int node, const char *const *wanted)
{
	int at, len;

	check(fdt_begin_node(out, fdt_get_name(real, node, NULL)));
	fdt_for_each_property_offset(at, real, node) {
		const char *name;
		const void *value = fdt_getprop_by_offset(real, at, &name, &len);

		if (matches(name, wanted))
			copy_property(name, value, len);
	}
}

static void write_cpu(int node, unsigned int number)
{
	const char *core = first_compatible(node);

	if (matches(core, old_cores) != is_32_bit)
		refuse(node, "%s and the first CPU are not both of 32 bits, or both of 64", core);
	if (!is_32_bit && !matches(core, modelled_cores))
		note(CORES, core);

	begin_with_only(node, cpu_properties);
	check(fdt_property_string(out, "enable-method", "psci"));
	if (is_32_bit && number >= ARMMP_CPUS) {
		check(fdt_property_string(out, "status", "fail"));
		count(FAILED);
	}
	if (has_property(node, "cpu-idle-states") || has_property(node, "power-domains")) {
		check(fdt_property_u32(out, "cpu-idle-states", base_phandle("cpu_off")));
		count(IDLE);
	}
	check(fdt_end_node(out));
}

void write_cpus(void)
{
	int cpus = fdt_path_offset(real, "/cpus"), node;
	unsigned int nr_cpus = 0;

	if (cpus < 0)
		refuse(-1, "it has no /cpus, so it is not the whole tree of a board");
	begin_with_only(cpus, bus_properties);
	copy_base_node(fdt_path_offset(base, "/cpus/idle-states"));
	fdt_for_each_subnode(node, real, cpus)
		if (is_cpu(node))
			write_cpu(node, nr_cpus++);
	if (!nr_cpus)
		refuse(cpus, "there is no CPU in it");
	check(fdt_end_node(out));
}

/* The virtual board has this PPI to spare. */
static void write_trbe_interrupt(void)
{
	const fdt32_t cells[] = { cpu_to_fdt32(1), cpu_to_fdt32(15), cpu_to_fdt32(4) };

	check(fdt_property(out, "interrupts", cells, sizeof(cells)));
}

static void write_part(int node, bool is_component)
{
	int at, len;

	check(fdt_begin_node(out, fdt_get_name(real, node, NULL)));
	fdt_for_each_property_offset(at, real, node) {
		const char *name;
		const void *value = fdt_getprop_by_offset(real, at, &name, &len);

		if (is_component && !strcmp(name, "reg"))
			write_reg(node);
		else if (!strcmp(name, "interrupts") && is(node, "arm,trace-buffer-extension"))
			write_trbe_interrupt();
		else if (matches(name, foreign) || (is_32_bit && matches(name, arm64_only)))
			note(DROPPED, name);
		else if (!strcmp(name, "clocks"))
			write_clocks(node);
		else if (!strcmp(name, "power-domains"))
			write_power_domains(node);
		else if (!strcmp(name, "iommus"))
			write_iommus(node);
		else
			copy_property(name, value, len);
	}
	describe_build(node);
	fdt_for_each_subnode(at, real, node)
		write_part(at, false);
	check(fdt_end_node(out));
}

static bool has_ports(int node)
{
	return has_child(node, "in-ports") || has_child(node, "out-ports");
}

static bool has_old_ports(int node)
{
	return has_child(node, "ports") || has_child(node, "port");
}

static bool is_bare(int node)
{
	return !strcmp(first_compatible(node), "arm,primecell");
}

static bool is_component(int node)
{
	return has_ports(node) || matches(first_compatible(node), trace_parts) ||
	       has_trace_id(node) || (is_bare(node) && has_old_ports(node));
}

static bool is_in_graph(int node)
{
	return has_ports(node) || (is_component(node) && has_old_ports(node)) ||
	       is(node, "arm,embedded-trace-extension");
}

static bool any_below(int parent, bool (*test)(int node))
{
	int node;

	fdt_for_each_subnode(node, real, parent)
		if (test(node) || any_below(node, test))
			return true;
	return false;
}

/* Return the node that has @node, or is @node, and has a compatible. */
static int device_of(int node)
{
	while (node > 0 && !has_property(node, "compatible"))
		node = fdt_parent_offset(real, node);
	return node;
}

/* Name each node that may have to do with trace, but is no component. */
static void name_left_out(void)
{
	for (int node = 0; node >= 0; node = fdt_next_node(real, node, NULL)) {
		uint32_t remote = cell_of(node, "remote-endpoint");
		int other = node;

		if (remote && is_component(device_of(node)))
			other = device_of(fdt_node_offset_by_phandle(real, remote));
		else if (!is_bare(node) && !has_property(node, "coresight-name"))
			continue;
		if (other > 0 && !is_component(other))
			note(LEFT_OUT, fdt_get_name(real, other, NULL));
	}
}

static void reserve_below(int bus)
{
	int node;

	fdt_for_each_subnode(node, real, bus) {
		if (is_component(node))
			reserve_addresses(node);
		else
			reserve_below(node);
	}
}

/* A bus that holds trace nodes keeps its place, as a plain one that does not translate. */
static void write_below(int bus)
{
	int node;

	fdt_for_each_subnode(node, real, bus) {
		if (!is_component(node) && !any_below(node, is_component))
			continue;
		if (!bus && fdt_subnode_offset(base, 0, fdt_get_name(real, node, NULL)) >= 0)
			refuse(node, "the virtual board has a node of that name");
		if (is_component(node)) {
			write_part(node, true);
			continue;
		}
		begin_with_only(node, bus_properties);
		check(fdt_property_string(out, "compatible", "simple-bus"));
		check(fdt_property(out, "ranges", "", 0));
		write_below(node);
		check(fdt_end_node(out));
	}
}

void write_trace_nodes(void)
{
	if (!any_below(0, is_in_graph))
		refuse(-1, "it has no trace graph: no CoreSight node has ports");
	name_left_out();
	reserve_below(0);
	write_below(0);
}
