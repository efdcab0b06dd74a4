// SPDX-License-Identifier: GPL-2.0
/* Writing an SoC's parts as an overlay's source. It needs no symbols, which most DTBs lack. */
#include <inttypes.h>
#include <string.h>

#include "discover/parts.h"

static const struct {
	const char *node, *compatible, *static_compatible, *older_compatible;
} bindings[] = {
	[KIND_TRACER] = { "etm", "etm4x", NULL, "etm3x" },
	[KIND_FUNNEL] = { "funnel", "dynamic-funnel", "static-funnel", NULL },
	[KIND_REPLICATOR] = { "replicator", "dynamic-replicator", "static-replicator", NULL },
	[KIND_ETB] = { "etb", "tmc", NULL, "etb10" },
	[KIND_ETF] = { "etf", "tmc", NULL, NULL },
	[KIND_ETR] = { "etr", "tmc", NULL, NULL },
	[KIND_CATU] = { "catu", "catu", NULL, NULL },
	[KIND_TPIU] = { "tpiu", "tpiu", NULL, NULL },
};

/* Return the node of the CPU of @part, or NULL if it is no tracer or the tree lacks that CPU. */
const struct dt_node *cpu_of_part(const struct part *part)
{
	return part->kind == KIND_TRACER ? cpu_with_mpidr(part->mpidr) : NULL;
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

static void write_connections(FILE *file, const struct part *parts, const struct part *part)
{
	const char *inputs[MAX_INPUTS] = {}, *outputs[ARRAY_SIZE(part->outputs)] = {};

	for (size_t n = 0; n < ARRAY_SIZE(outputs); n++) {
		if (part->outputs[n].to)
			outputs[n] = format("%s_in%u", part->outputs[n].to, part->outputs[n].input);
		for (const struct part *other = parts; other->name; other++)
			if (!strcmp(other->outputs[n].to ?: "", part->name))
				inputs[other->outputs[n].input] = format("%s_out%zu", other->name,
									 n);
	}
	write_ports(file, part, "in", part->kind == KIND_FUNNEL, inputs, ARRAY_SIZE(inputs));
	write_ports(file, part, "out", part->kind == KIND_REPLICATOR, outputs, ARRAY_SIZE(outputs));
}

static void write_part(FILE *file, const struct part *parts, const struct part *part)
{
	const struct dt_node *cpu = cpu_of_part(part);

	if (part->address)
		fprintf(file, "\n\t%s@%" PRIx64 " {\n"
			"\t\tcompatible = \"arm,coresight-%s\", \"arm,primecell\";\n"
			"\t\treg = <%s %s>;\n"
			"\t\tclocks = <&cs_clock>;\n\t\tclock-names = \"apb_pclk\";\n",
			bindings[part->kind].node, part->address,
			part->is_older ? bindings[part->kind].older_compatible :
					 bindings[part->kind].compatible,
			cells("#address-cells", part->address), cells("#size-cells", 0x1000));
	else
		fprintf(file, "\n\t%s-%s {\n\t\tcompatible = \"arm,coresight-%s\";\n",
			bindings[part->kind].node, part->name,
			bindings[part->kind].static_compatible);
	if (cpu)
		fprintf(file, "\t\tcpu = <%s>;\n\t\tarm,coresight-loses-context-with-cpu;\n",
			cpu->phandle ? format("0x%x", cpu->phandle) :
				       format("&cs_cpu_of_%s", part->name));
	/* On Qualcomm's later cores, a tracer's request for power stops the watchdog. */
	if (cpu && !part->is_older && starts_with(dt_string(cpu, "compatible") ?: "", "qcom,kryo"))
		fputs("\t\tqcom,skip-power-up;\n", file);
	if (part->is_disabled)
		fputs("\t\tstatus = \"disabled\";\n", file);
	write_connections(file, parts, part);
	fputs("\t};\n", file);
}

/* Write the overlay for @parts, and for the tree that this kernel was given. */
void write_overlay(FILE *file, const char *title, const struct part *parts)
{
	const struct part *part;

	fprintf(file, "// %s\n"
		"// It fits only the DTB that was booted then, whose CPUs it names by phandle.\n"
		"/dts-v1/;\n/plugin/;\n", title);
	/* A label here would change the phandle of a CPU that has one. */
	for (part = parts; part->name; part++)
		if (cpu_of_part(part) && !cpu_of_part(part)->phandle)
			fprintf(file, "\n/ {\n\tfragment-%s {\n\t\ttarget-path = \"%s\";\n"
				"\t\tcs_cpu_of_%s: __overlay__ {};\n\t};\n};\n", part->name,
				cpu_of_part(part)->path, part->name);
	fputs("\n&{/} {\n\t// This stands in for the SoC's clock, which has to be on.\n"
	      "\tcs_clock: clock-trace {\n\t\tcompatible = \"fixed-clock\";\n"
	      "\t\t#clock-cells = <0>;\n\t\tclock-frequency = <100000000>;\n\t};\n", file);
	for (part = parts; part->name; part++)
		write_part(file, parts, part);
	fputs("};\n", file);
}
