// SPDX-License-Identifier: GPL-2.0
/* What a node of the real tree is. Silicon says so by its ID, which a tree need not have. */

#include <fnmatch.h>
#include <stdio.h>

#include "graft.h"

#define ARM_ID(part)	(0xbb000 | (part))

/* A compatible that the model knows, a part, and the words that give that part away. */
static const struct {
	const char *compatible;
	unsigned int part;
	const char *words[5];
} parts[] = {
	{ "arm,coresight-catu", 0x9ee, { "catu" } },
	{ "arm,coresight-etb10", PART_ETB10, { "etb10", "etb11" } },
	{ "arm,coresight-tpiu", PART_TPIU, { "tpiu" } },
	{ "arm,coresight-dynamic-replicator", 0x909, { "replicator" } },
	{ "arm,coresight-dynamic-funnel", PART_FUNNEL, { "funnel" } },
	{ "arm,coresight-tmc", PART_TMC, { "tmc", "etf", "etr", "etb" } },
};

static bool is_named(int node, const char *name)
{
	const char *own = fdt_get_name(real, node, NULL);

	return own && !strncmp(own, name, strlen(name)) && strcspn(own, "@") == strlen(name);
}

uint32_t cell_of(int node, const char *name)
{
	int len;
	const fdt32_t *cell = fdt_getprop(real, node, name, &len);

	return cell && len == sizeof(*cell) ? fdt32_ld(cell) : 0;
}

bool mentions(int node, const char *word)
{
	return strstr(fdt_get_name(real, node, NULL), word) ||
	       strstr(fdt_stringlist_get(real, node, "compatible", 0, NULL) ?: "", word) ||
	       strstr(fdt_stringlist_get(real, node, "coresight-name", 0, NULL) ?: "", word);
}

unsigned int count_endpoints(int node, bool inputs)
{
	unsigned int found = 0;
	int child;

	if (is_named(node, "endpoint"))
		return inputs == has_property(node, "slave-mode");
	fdt_for_each_subnode(child, real, node) {
		if (is_named(child, "in-ports"))
			found += inputs ? count_endpoints(child, false) + count_endpoints(child,
											  true) : 0;
		else
			found += count_endpoints(child, inputs);
	}
	return found;
}

static uint32_t stated_id(int node)
{
	return cell_of(node, "vboard,peripheral-id") ?: cell_of(node, "arm,primecell-periphid");
}

bool has_trace_id(int node)
{
	return is(node, "arm,primecell") && (stated_id(node) & 0x7ff00) == 0x3b900;
}

unsigned int part_of(int node)
{
	for (size_t i = 0; i < ARRAY_SIZE(parts); i++)
		if (is(node, parts[i].compatible))
			return parts[i].part;
	if (has_trace_id(node))
		return stated_id(node) & 0xfff;
	if (!is(node, "arm,primecell") || stated_id(node) || !count_endpoints(node, true) ||
	    !fnmatch("qcom,*", fdt_stringlist_get(real, node, "compatible", 0, NULL), 0))
		return 0;
	for (size_t i = 0; i < ARRAY_SIZE(parts); i++)
		for (const char *const *word = parts[i].words; *word; word++)
			if (mentions(node, *word))
				return parts[i].part;
	return 0;
}

void write_identity(int node)
{
	unsigned int part = part_of(node);
	char text[120];

	for (size_t i = 0; !stated_id(node) && i < ARRAY_SIZE(parts); i++) {
		if (parts[i].part != part || is(node, parts[i].compatible))
			continue;
		check(fdt_property_u32(out, "vboard,peripheral-id", ARM_ID(part)));
		snprintf(text, sizeof(text), "%.60s %s", fdt_get_name(real, node, NULL),
			 parts[i].compatible);
		note(GUESSED, text);
	}
}
