// SPDX-License-Identifier: GPL-2.0
/* Writing an SoC's parts as an overlay's source. It needs no symbols, which most DTBs lack. */
#include <inttypes.h>
#include <string.h>

#include "discover/discover.h"

#define MAX_INPUTS	8

static const struct {
	const char *node, *compatible, *static_compatible;
} bindings[] = {
	[KIND_TRACER] = { "etm", "etm4x", NULL },
	[KIND_FUNNEL] = { "funnel", "dynamic-funnel", "static-funnel" },
	[KIND_REPLICATOR] = { "replicator", "dynamic-replicator", "static-replicator" },
	[KIND_ETF] = { "etf", "tmc", NULL },
	[KIND_ETR] = { "etr", "tmc", NULL },
	[KIND_TPIU] = { "tpiu", "tpiu", NULL },
};

/* Return the node of the CPU of @part, or NULL if it is no tracer or the tree lacks that CPU. */
const struct dt_node *cpu_of_part(const struct part *part)
{
	const struct dt_node *cpus = dt_child(graph.root, "cpus");

	for (const struct dt_node *cpu = cpus ? cpus->child : NULL; cpu; cpu = cpu->sibling)
		if (part->kind == KIND_TRACER && dt_lists(cpu, "device_type", "cpu") &&
		    dt_number(cpu, "reg") == part->mpidr)
			return cpu;
	return NULL;
}

static bool is_present(const struct part *part)
{
	return part->kind != KIND_TRACER || cpu_of_part(part);
}

/* Return @value in as many cells as the root's @property asks for. */
static const char *cells(const char *property, uint64_t value)
{
	return dt_cell(graph.root, property) == 1 ? format("0x%" PRIx64, value) :
	       format("0x%" PRIx64 " 0x%" PRIx64, value >> 32, value & UINT32_MAX);
}

/* The bindings want a number on a port only where a part can have several. */
static void write_ports(FILE *file, const struct part *part, const char *way, bool are_numbered,
			const char *const *remotes, size_t count)
{
	bool is_open = false;

	for (size_t n = 0; n < count; n++) {
		if (!remotes[n])
			continue;
		if (!is_open)
			fprintf(file, "\n\t\t%s-ports {\n%s", way, !are_numbered ? "" :
				"\t\t\t#address-cells = <1>;\n\t\t\t#size-cells = <0>;\n");
		is_open = true;
		fputs(are_numbered ? format("\n\t\t\tport@%zu {\n\t\t\t\treg = <%zu>;\n", n, n) :
				     "\t\t\tport {\n", file);
		fprintf(file, "\t\t\t\tcs_%s_%s%zu: endpoint { remote-endpoint = <&cs_%s>; };\n"
			"\t\t\t};\n", part->name, way, n, remotes[n]);
	}
	if (is_open)
		fputs("\t\t};\n", file);
}

static void write_connections(FILE *file, const struct soc *soc, const struct part *part)
{
	const char *inputs[MAX_INPUTS] = {}, *outputs[ARRAY_SIZE(part->outputs)] = {};

	for (size_t n = 0; n < ARRAY_SIZE(outputs); n++) {
		if (part->outputs[n].to)
			outputs[n] = format("%s_in%u", part->outputs[n].to, part->outputs[n].input);
		for (const struct part *other = soc->parts; other->name; other++)
			if (is_present(other) && !strcmp(other->outputs[n].to ?: "", part->name))
				inputs[other->outputs[n].input] = format("%s_out%zu", other->name,
									 n);
	}
	write_ports(file, part, "in", part->kind == KIND_FUNNEL, inputs, ARRAY_SIZE(inputs));
	write_ports(file, part, "out", part->kind == KIND_REPLICATOR, outputs, ARRAY_SIZE(outputs));
}

static void write_part(FILE *file, const struct soc *soc, const struct part *part, bool is_enabled)
{
	const struct dt_node *cpu = cpu_of_part(part);

	if (part->address)
		fprintf(file, "\n\t%s@%" PRIx64 " {\n"
			"\t\tcompatible = \"arm,coresight-%s\", \"arm,primecell\";\n"
			"\t\treg = <%s %s>;\n"
			"\t\tclocks = <&cs_clock>;\n\t\tclock-names = \"apb_pclk\";\n",
			bindings[part->kind].node, part->address, bindings[part->kind].compatible,
			cells("#address-cells", part->address), cells("#size-cells", 0x1000));
	else
		fprintf(file, "\n\t%s-%s {\n\t\tcompatible = \"arm,coresight-%s\";\n",
			bindings[part->kind].node, part->name,
			bindings[part->kind].static_compatible);
	if (cpu)
		fprintf(file, "\t\tcpu = <%s>;\n\t\tarm,coresight-loses-context-with-cpu;\n",
			cpu->phandle ? format("0x%x", cpu->phandle) :
				       format("&cs_cpu_of_%s", part->name));
	if (!is_enabled)
		fputs("\t\tstatus = \"disabled\";\n", file);
	write_connections(file, soc, part);
	fputs("\t};\n", file);
}

/* Write the overlay for @soc, which has parts, and for the tree that this kernel was given. */
void write_overlay(FILE *file, const struct soc *soc, bool enables_etr)
{
	const struct part *part;

	fprintf(file, "// The trace hardware of the %s, from cs-etm discover. Untried on a board.\n"
		"// It fits only the DTB that was booted then, whose CPUs it names by phandle.\n"
		"/dts-v1/;\n/plugin/;\n", soc->name);
	/* A label here would change the phandle of a CPU that has one. */
	for (part = soc->parts; part->name; part++)
		if (cpu_of_part(part) && !cpu_of_part(part)->phandle)
			fprintf(file, "\n/ {\n\tfragment-%s {\n\t\ttarget-path = \"%s\";\n"
				"\t\tcs_cpu_of_%s: __overlay__ {};\n\t};\n};\n", part->name,
				cpu_of_part(part)->path, part->name);
	fputs("\n&{/} {\n\t// This stands in for the SoC's clock, which has to be on.\n"
	      "\tcs_clock: clock-trace {\n\t\tcompatible = \"fixed-clock\";\n"
	      "\t\t#clock-cells = <0>;\n\t\tclock-frequency = <100000000>;\n\t};\n", file);
	for (part = soc->parts; part->name; part++)
		if (is_present(part))
			write_part(file, soc, part, enables_etr || part->kind != KIND_ETR);
	fputs("};\n", file);
}
