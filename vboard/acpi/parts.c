// SPDX-License-Identifier: GPL-2.0
/*
 * Which devices are trace components, and of what kind.
 *
 * A driver asks a component's ID registers. The model has to make those up from the table, where
 * ARMHC500 stands for tracers and CTIs alike, and ARMHC97C for each configuration of the TMC.
 */

#include <string.h>

#include "graft.h"

static const struct {
	const char *id;
	enum kind kind;
} ids[] = {
	{ "ARMHC501", KIND_ETR },
	{ "ARMHC502", KIND_STM },
	{ "ARMHC503", KIND_DEBUG },
	{ "ARMHC979", KIND_TPIU },
	{ "ARMHC97C", KIND_ETB },
	{ "ARMHC985", KIND_STATIC_REPLICATOR },
	{ "ARMHC98D", KIND_REPLICATOR },
	{ "ARMHC9CA", KIND_CATU },
	{ "ARMHC9FE", KIND_STATIC_FUNNEL },
	{ "ARMHC9FF", KIND_FUNNEL },
	{ "ARMHC500", KIND_ETM },
};

GPtrArray *parts;

static enum kind kind_by_id(const struct node *node)
{
	for (enum object object = HID; object <= CID; object++)
		for (size_t i = 0; i < G_N_ELEMENTS(ids); i++)
			if (has_id(node, object, ids[i].id))
				return ids[i].kind;
	return node->links->len ? KIND_UNKNOWN : KIND_NONE;
}

static void collect(struct node *node)
{
	if (node->kind != KIND_CPU) {
		read_links(node);
		node->kind = kind_by_id(node);
	}
	if (node->kind != KIND_CPU && node->kind != KIND_NONE) {
		node->number = parts->len;
		node->soc600 = node->kind == KIND_ETR;
		read_resources(node);
		g_ptr_array_add(parts, node);
	}
	FOR_EACH(struct node, child, node->children)
		collect(child);
}

static bool is_named(const struct node *part, const char *word)
{
	return strstr(part->name, word);
}

static bool has_likelier_sibling(const struct node *part)
{
	FOR_EACH(struct node, other, part->parent->children)
		if (other != part && (other->kind == KIND_ETM || other->kind == KIND_ETE) &&
		    (graphs(other) || !other->size || is_named(other, "ET")))
			return true;
	return false;
}

static enum kind guess_tracer(const struct node *part)
{
	if (has_link(part, false) && part->parent->kind != KIND_CPU) {
		note("ARMHC500 devices taken to be funnels", part->path);
		return part->size ? KIND_FUNNEL : KIND_STATIC_FUNNEL;
	}
	if (!part->size)
		return KIND_ETE;
	if (graphs(part) || is_named(part, "ETM") || is_named(part, "ETE"))
		return KIND_ETM;
	if (part->parent->kind == KIND_CPU && !is_named(part, "CT") && !has_likelier_sibling(part))
		return KIND_ETM;
	note("ARMHC500 devices taken to be CTIs", part->path);
	return KIND_CTI;
}

static bool feeds_catu(const struct node *part)
{
	FOR_EACH(struct link, link, part->links)
		if (link->is_output && link->peer->kind == KIND_CATU)
			return true;
	return false;
}

/* Some tables give every device a _CCA, so that says least. */
static enum kind guess_tmc(const struct node *part)
{
	if (is_named(part, "ETR") || feeds_catu(part) || property(part, "arm,scatter-gather") ||
	    property(part, "arm-armhc97c-sg-enable"))
		return KIND_ETR;
	if (is_named(part, "ETF") || has_link(part, true))
		return KIND_ETF;
	if (is_named(part, "ETB"))
		return KIND_ETB;
	return part->interrupt || part->objects[CCA] ? KIND_ETR : KIND_ETB;
}

static void identify_tmc(struct node *part)
{
	static const struct {
		const char *configuration, *topic;
	} tmcs[] = {
		[KIND_ETB] = { "etb", "TMCs taken to be ETBs of 4 KiB" },
		[KIND_ETF] = { "etf", "TMCs taken to be ETFs of 4 KiB" },
		[KIND_ETR] = { "etr", "TMCs taken to be ETRs" },
	};
	const struct value *stated = property(part, "vboard,configuration");

	if (stated) {
		for (part->kind = KIND_ETB; part->kind <= KIND_ETR; part->kind++)
			if (is_a(stated, STRING) &&
			    g_str_equal(stated->string, tmcs[part->kind].configuration))
				return;
		refuse("%s: vboard,configuration must be etb, etf or etr", part->path);
	}
	part->kind = guess_tmc(part);
	note(tmcs[part->kind].topic, part->path);
	if (part->kind == KIND_ETR && (part->interrupt || feeds_catu(part))) {
		part->soc600 = true;
		note("ETRs taken to be SoC-600's, for their interrupt or CATU", part->path);
	}
}

/* Such an object fails for want of the real hardware. */
static void drop_failed_objects(struct node *part)
{
	for (enum object object = 0; object < NR_OBJECTS; object++) {
		if (!is_a(part->objects[object], NOTHING))
			continue;
		part->objects[object] = NULL;
		note("objects left out, since they do not evaluate",
		     g_strconcat(part->path, ".", object_names[object], NULL));
	}
}

void find_parts(void)
{
	parts = g_ptr_array_new();
	collect(root);
	FOR_EACH(struct node, part, parts) {
		drop_failed_objects(part);
		if (part->kind == KIND_ETM)
			part->kind = guess_tracer(part);
		else if (part->kind == KIND_ETB)
			identify_tmc(part);
		else if (part->kind == KIND_UNKNOWN)
			note("unknown components, which only identify themselves", part->path);
		if (!is_present(part))
			note("components left out of the hardware, for their _STA", part->path);
	}
}

bool has_ete(void)
{
	FOR_EACH(struct node, part, parts)
		if (part->kind == KIND_ETE && part->parent->kind == KIND_CPU && is_present(part))
			return true;
	return false;
}

bool is_present(const struct node *part)
{
	return !is_a(part->objects[STA], INTEGER) || (part->objects[STA]->integer & 1);
}

/* A device without a _CCA has that of the nearest ancestor that has one. */
bool is_coherent(const struct node *node)
{
	while (node && !is_a(node->objects[CCA], INTEGER))
		node = node->parent;
	return node && node->objects[CCA]->integer;
}
