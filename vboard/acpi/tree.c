// SPDX-License-Identifier: GPL-2.0
/* The device tree that QEMU builds the hardware from. The guest never sees it. */

#include <inttypes.h>
#include <string.h>

#include "graft.h"

#define PRIMECELL(name)	"\"arm,coresight-" name "\", \"arm,primecell\""

/* As on the Armv9 boards of dts/ */
#define CORTEX_A520_R0P2	0x410fd802

/* The smallest RAM that is known of any chip, and the memory that asks most of a driver */
#define USUAL_RAM_SIZE	4096
#define USUAL_WIDTH	256

static const struct {
	const char *name, *compatible;
	bool is_mapped;
} bindings[] = {
	[KIND_ETM] = { "etm", PRIMECELL("etm4x"), true },
	[KIND_ETE] = { "ete", "\"arm,embedded-trace-extension\"" },
	[KIND_CTI] = { "cti", PRIMECELL("cti"), true },
	[KIND_DEBUG] = { "debug", PRIMECELL("cpu-debug"), true },
	[KIND_STM] = { "stm", PRIMECELL("stm"), true },
	[KIND_FUNNEL] = { "funnel", PRIMECELL("dynamic-funnel"), true },
	[KIND_STATIC_FUNNEL] = { "funnel", "\"arm,coresight-static-funnel\"" },
	[KIND_REPLICATOR] = { "replicator", PRIMECELL("dynamic-replicator"), true },
	[KIND_STATIC_REPLICATOR] = { "replicator", "\"arm,coresight-static-replicator\"" },
	[KIND_ETB] = { "etb", PRIMECELL("tmc"), true },
	[KIND_ETF] = { "etf", PRIMECELL("tmc"), true },
	[KIND_ETR] = { "etr", PRIMECELL("tmc"), true },
	[KIND_CATU] = { "catu", PRIMECELL("catu"), true },
	[KIND_TPIU] = { "tpiu", PRIMECELL("tpiu"), true },
	[KIND_UNKNOWN] = { "unknown", PRIMECELL("unknown"), true },
};

static GString *out;

#define line(format, ...)	g_string_append_printf(out, format "\n", ##__VA_ARGS__)

static void write_cpu(const struct node *cpu, bool is_armv9)
{
	line("cpu%u: cpu@%" PRIx64 " {", cpu->number, cpu_affinity(cpu));
	line("device_type = \"cpu\";");
	line("reg = <0x%" PRIx64 ">;", cpu_affinity(cpu));
	line("compatible = \"arm,cortex-%s\";", is_armv9 ? "a520" : "a53");
	if (is_armv9) {
		line("vboard,midr = <%#x>;", CORTEX_A520_R0P2);
		line("vboard,trbe-interrupt = <%u>;", trbe_interrupt(cpu));
		line("vboard,el2;");
	}
	line("};");
}

static void write_cpus(void)
{
	bool is_armv9 = has_ete();

	line("cpus { #address-cells = <1>; #size-cells = <0>; vboard,clusters-stay-on;");
	FOR_EACH(struct node, cpu, cpus)
		write_cpu(cpu, is_armv9);
	line("};");
	if (is_armv9)
		line("trbe { compatible = \"arm,trace-buffer-extension\"; };");
}

static bool is_built(const struct node *part)
{
	return is_present(part) && (part->size || !bindings[part->kind].is_mapped) &&
	       (part->kind != KIND_ETE || part->parent->kind == KIND_CPU);
}

static void write_ports(const struct node *part, bool outputs)
{
	const char *own = outputs ? "out" : "in", *other = outputs ? "in" : "out";
	bool any = false;

	for (unsigned int i = 0; i < wires->len; i++) {
		const struct wire *wire = wires->pdata[i];
		unsigned int port = outputs ? wire->output : wire->input;

		if ((outputs ? wire->from : wire->to) != part ||
		    !is_built(wire->from) || !is_built(wire->to))
			continue;
		/* The model takes a tracer that has inputs for a funnel. */
		if (wire->to->kind == KIND_ETM || wire->to->kind == KIND_ETE)
			continue;
		if (!any)
			line("%s-ports {", own);
		any = true;
		line("port@%x { reg = <%u>; %s%u: endpoint { remote-endpoint = <&%s%u>; }; };",
		     port, port, own, i, other, i);
	}
	if (any)
		line("};");
}

/* If such a funnel's closed port stalled, so would the replicator's other branch, for ever. */
static bool follows_static_replicator(const struct node *funnel)
{
	FOR_EACH(struct wire, wire, wires)
		if (wire->to == funnel && wire->from->kind == KIND_STATIC_REPLICATOR)
			return true;
	return false;
}

static void write_build(const struct node *part)
{
	enum kind kind = part->kind;

	if ((kind == KIND_ETM || kind == KIND_ETE) && part->parent->kind == KIND_CPU)
		line("cpu = <&cpu%u>;", part->parent->number);
	if (kind == KIND_ETB || kind == KIND_ETF || kind == KIND_ETR) {
		line("vboard,configuration = \"%s\";", bindings[kind].name);
		line("vboard,memory-width = <%u>;", USUAL_WIDTH);
	}
	if (kind == KIND_ETB || kind == KIND_ETF)
		line("vboard,ram-size = <%u>;", USUAL_RAM_SIZE);
	if (kind == KIND_FUNNEL && follows_static_replicator(part)) {
		line("vboard,closed-ports-discard;");
		note("funnels taken to discard at a closed port", part->path);
	}
	if (part->soc600)
		line("vboard,soc-600;");
	if (is_coherent(part))
		line("dma-coherent;");
	if (smmu_stream(part) >= 0)
		line("iommus = <&smmu %d>;", smmu_stream(part));
	if (part->interrupt)
		line("interrupts = <0 %u 4>;", part->interrupt - FIRST_SPI);
}

/* Return the name by which vboard-ctl knows @part, which is unique. */
static char *node_name(const struct node *part)
{
	static GHashTable *used;
	const char *kind = bindings[part->kind].name;
	char *name;

	if (!used)
		used = g_hash_table_new(g_str_hash, g_str_equal);
	if (bindings[part->kind].is_mapped)
		name = g_strdup_printf("%s@%" PRIx64, kind, part->address);
	else
		name = g_strdup_printf("%s%u", kind,
				       part->kind == KIND_ETE ? part->parent->number : 0);
	for (unsigned int n = 1; g_hash_table_contains(used, name); n++)
		name = g_strdup_printf("%s%u", kind, n);
	g_hash_table_add(used, name);
	return name;
}

static void write_part(const struct node *part)
{
	line("part%u: %s {", part->number, node_name(part));
	line("compatible = %s;", bindings[part->kind].compatible);
	if (bindings[part->kind].is_mapped)
		line("reg = /bits/ 64 <0x%" PRIx64 " 0x%" PRIx64 ">;", part->address, part->size);
	write_build(part);
	write_ports(part, false);
	write_ports(part, true);
	line("};");
}

/* The table's own word on how @node is built replaces what has been guessed. */
static void write_model_properties(const struct node *node, const char *label)
{
	const struct value *pair;

	for (unsigned int i = 0; (pair = element(properties(node), i)); i++) {
		const struct value *name = element(pair, 0), *value = element(pair, 1);

		if (!is_a(name, STRING) || !g_str_has_prefix(name->string, "vboard,") ||
		    g_str_equal(name->string, "vboard,configuration"))
			continue;
		if (!g_regex_match_simple("^[a-z0-9,-]+\\z", name->string, 0, 0) ||
		    !is_a(value, INTEGER) || value->integer > UINT32_MAX)
			refuse("%s: %s needs a plain name, and an integer of 32 bits", node->path,
			       name->string);
		line("&%s%u { %s = <%" PRIu64 ">; };", label, node->number, name->string,
		     value->integer);
	}
}

GString *write_tree(size_t tables_size)
{
	out = g_string_new("/include/ \"base.dts\"\n/ {\n");
	line("acpi-tables@%llx {", TABLES_ADDRESS);
	line("compatible = \"vboard,acpi-tables\";");
	line("reg = <0 %#llx 0 %#zx>;", TABLES_ADDRESS, tables_size);
	line("vboard,contents = /incbin/(\"tables\");");
	line("};");
	write_cpus();
	FOR_EACH(struct node, part, parts)
		if (is_built(part))
			write_part(part);
	line("};");

	FOR_EACH(struct node, cpu, cpus)
		write_model_properties(cpu, "cpu");
	FOR_EACH(struct node, part, parts)
		if (is_built(part))
			write_model_properties(part, "part");
	return out;
}
