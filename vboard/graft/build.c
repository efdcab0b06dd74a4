// SPDX-License-Identifier: GPL-2.0
/* How a component is built, where its node does not say. */

#include <fnmatch.h>
#include <stdio.h>

#include "graft.h"

#define UX500_TPIU	0x4b912

enum { PART_ETR_600 = 0x9e8, PART_ETB_600, PART_ETF_600 };

/* The smallest that is known of any chip. */
#define USUAL_RAM_KIB	4

/* Documentation/model.md has the sources. The first match counts. */
static const struct {
	const char *soc, *node;
	unsigned int kib;
} rams[] = {
	{ "arm,juno", "*", 64 },
	{ "arm,vexpress", "*", 32 },
	{ "hisilicon,hi3660", "etf@ec802000", 16 },
	{ "st-ericsson,u8500", "*", 8 },
	{ "st-ericsson,u9500", "*", 8 },
};

static const char *const dma_properties[] = {
	"iommus", "arm,scatter-gather", "arm,buffer-size", "arm,max-burst-size", NULL
};

static bool is_ux500(void)
{
	return is(0, "st-ericsson,u8500") || is(0, "st-ericsson,u9500");
}

/* Give @node its RAM, and return the KiB. */
static unsigned int describe_ram(int node)
{
	unsigned int kib = USUAL_RAM_KIB;

	for (size_t i = sizeof(rams) / sizeof(*rams); i--;)
		if (is(0, rams[i].soc) && !fnmatch(rams[i].node, fdt_get_name(real, node, NULL), 0))
			kib = rams[i].kib;
	check(fdt_property_u32(out, "vboard,ram-size", kib << 10));
	return kib;
}

/* Only its DEVID can tell, so go by what the tree gives away. */
static const char *guess_tmc(int node)
{
	unsigned int part = part_of(node);

	if (part != PART_TMC)
		return part == PART_ETR_600 ? "etr" : part == PART_ETB_600 ? "etb" : "etf";
	for (const char *const *property = dma_properties; *property; property++)
		if (has_property(node, *property))
			return "etr";
	if (mentions(node, "etr"))
		return "etr";
	return mentions(node, "etf") || count_endpoints(node, false) ? "etf" : "etb";
}

static void describe_tmc(int node)
{
	const char *kind = guess_tmc(node);
	char text[100];
	int len = snprintf(text, sizeof(text), "%.60s %s", fdt_get_name(real, node, NULL), kind);

	check(fdt_property_string(out, "vboard,configuration", kind));
	if (strcmp(kind, "etr"))
		snprintf(text + len, sizeof(text) - len, " of %u KiB", describe_ram(node));
	/* The widest memory asks most of a driver. */
	if (!has_property(node, "vboard,memory-width"))
		check(fdt_property_u32(out, "vboard,memory-width", 256));
	note(TMCS, text);
}

/* Return the component that feeds the input @port, or a negative number. */
static int feeder(int port)
{
	int len, node = fdt_first_subnode(real, port);
	const fdt32_t *remote = fdt_getprop(real, node, "remote-endpoint", &len);

	node = len == 4 ? fdt_node_offset_by_phandle(real, fdt32_ld(remote)) : -1;
	for (int level = 0; level < 3; level++)
		node = fdt_parent_offset(real, node);
	return node;
}

/* If such a funnel's closed port stalled, so would the replicator's other branch, for ever. */
static bool follows_static_replicator(int funnel)
{
	int ports = fdt_subnode_offset(real, funnel, "in-ports"), port;

	if (ports < 0)
		return false;
	fdt_for_each_subnode(port, real, ports)
		if (is(feeder(port), "arm,coresight-static-replicator"))
			return true;
	return false;
}

/* Tell the model how @node is built, unless the tree does. */
void describe_build(int node)
{
	unsigned int part = part_of(node);

	write_identity(node);
	if ((part == PART_TMC || (part >= PART_ETR_600 && part <= PART_ETF_600)) &&
	    !has_property(node, "vboard,configuration"))
		describe_tmc(node);
	if (part == PART_ETB10 && !has_property(node, "vboard,ram-size")) {
		char text[16];

		snprintf(text, sizeof(text), "%u KiB", describe_ram(node));
		note(ETBS, text);
	}
	if (is(node, "arm,coresight-tpiu") && is_ux500() &&
	    !has_property(node, "vboard,peripheral-id"))
		check(fdt_property_u32(out, "vboard,peripheral-id", UX500_TPIU));
	if (part == PART_FUNNEL && follows_static_replicator(node) &&
	    !has_property(node, "vboard,closed-ports-discard")) {
		check(fdt_property(out, "vboard,closed-ports-discard", "", 0));
		note(FUNNELS, fdt_get_name(real, node, NULL));
	}
}
