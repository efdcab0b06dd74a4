// SPDX-License-Identifier: GPL-2.0
/*
 * Joining segments into a graph. Along the way to a sink, a link carries the trace of ever more
 * origins to ever fewer sinks, which gives the order. Links that tie are alike to a driver, in
 * whichever order they come. Static links show only in that a port has several connections.
 */
#include <inttypes.h>

#include "scan/routes.h"

/* Of a link: how many tracers and ETFs feed it, how many sinks it feeds, and its ports in use. */
static struct usage {
	size_t origins, sinks;
	unsigned int ports;
} usages[MAX_BLOCKS];

/* A part, by its place in the array, and one of its ports. */
struct plug {
	size_t part;
	unsigned int port;
};

struct wire {
	struct plug from, to;
};

static DECLARE_ARRAY(struct part, parts);
static DECLARE_ARRAY(struct wire, wires);

static void count_usage(const struct segments *segments, const struct block *link)
{
	bool feeds[MAX_BLOCKS] = {}, is_fed[MAX_BLOCKS] = {};
	struct usage usage = {};

	for_each(segment, *segments) {
		for_each(hop, segment->hops) {
			if (hop->link != link)
				continue;
			usage.origins += !feeds[segment->from - blocks];
			usage.sinks += !is_fed[segment->to - blocks];
			usage.ports |= 1U << hop->port;
			feeds[segment->from - blocks] = true;
			is_fed[segment->to - blocks] = true;
		}
	}
	usages[link - blocks] = usage;
}

/* In a tie, a funnel that joins trace comes first, and a replicator that forks it last. */
static int place_in_tie(const struct block *link)
{
	if (__builtin_popcount(usages[link - blocks].ports) == 1)
		return 0;
	return link->kind == KIND_FUNNEL ? -1 : 1;
}

static int compare_hops(const void *first, const void *second)
{
	const struct block *a = ((const struct hop *)first)->link;
	const struct block *b = ((const struct hop *)second)->link;

	return COMPARE(usages[a - blocks].origins, usages[b - blocks].origins) ?:
	       COMPARE(usages[b - blocks].sinks, usages[a - blocks].sinks) ?:
	       COMPARE(place_in_tie(a), place_in_tie(b)) ?: COMPARE(b->address, a->address);
}

static struct plug plug_of(const struct block *block, unsigned int port)
{
	for_each(part, parts)
		if (part->address == block->address)
			return (struct plug){ part - parts.at, port };
	*PUSH(parts) = (struct part){
		.name = format("%" PRIx64, block->address),
		.kind = block->kind,
		.address = block->address,
		.mpidr = block->mpidr,
		.is_older = block->is_older,
		.is_disabled = block->unknown_dma || block->power_request ||
			       (block->catu && block->catu->power_request),
	};
	return (struct plug){ parts.count - 1, port };
}

static size_t add_static_link(enum kind kind)
{
	const char *name = format("static%zu", parts.count);

	*PUSH(parts) = (struct part){ .name = name, .kind = kind };
	return parts.count - 1;
}

static bool is_same(struct plug a, struct plug b)
{
	return a.part == b.part && a.port == b.port;
}

static bool is_wired(struct plug from, struct plug to)
{
	for_each(wire, wires)
		if (is_same(wire->from, from) && is_same(wire->to, to))
			return true;
	return false;
}

static void add_wire(struct plug from, struct plug to)
{
	if (!is_wired(from, to))
		*PUSH(wires) = (struct wire){ from, to };
}

static void wire_segment(struct segment *segment)
{
	struct plug from = plug_of(segment->from, 0);

	SORT(segment->hops, compare_hops);
	for_each(hop, segment->hops) {
		bool is_funnel = hop->link->kind == KIND_FUNNEL;

		add_wire(from, plug_of(hop->link, is_funnel ? hop->port : 0));
		from = plug_of(hop->link, is_funnel ? 0 : hop->port);
	}
	add_wire(from, plug_of(segment->to, 0));
	if (segment->to->catu) {
		from = plug_of(segment->to, 0);
		add_wire(from, plug_of(segment->to->catu, 0));
	}
}

static size_t count_wires(struct plug plug, bool is_output)
{
	size_t count = 0;

	for_each(wire, wires)
		count += is_same(is_output ? wire->from : wire->to, plug);
	return count;
}

static bool leads_alike(struct plug a, struct plug b)
{
	for_each(wire, wires)
		if (is_same(wire->from, a) && !is_wired(b, wire->to))
			return false;
	return count_wires(a, true) == count_wires(b, true);
}

/* Put a static replicator behind @output, and behind any other with the same ends. */
static void fork_output(struct plug output)
{
	struct plug fork = { add_static_link(KIND_REPLICATOR), 0 };
	DECLARE_ARRAY(struct wire, kept) = {};
	unsigned int forked = 0;

	for_each(wire, wires) {
		if (is_same(wire->from, output))
			*PUSH(kept) = (struct wire){ { fork.part, !!forked++ }, wire->to };
		*PUSH(kept) = leads_alike(wire->from, output) ? (struct wire){ wire->from, fork } :
								*wire;
	}
	wires.count = 0;
	for_each(wire, kept)
		add_wire(wire->from, wire->to);
	free(kept.at);
}

/* Put a static funnel before @input, for as many of its wires as that can take. */
static void join_input(struct plug input)
{
	struct plug funnel = { add_static_link(KIND_FUNNEL), 0 };

	for_each(wire, wires) {
		if (is_same(wire->to, input) && funnel.port < MAX_INPUTS) {
			wire->to = funnel;
			funnel.port++;
		}
	}
	add_wire((struct plug){ funnel.part, 0 }, input);
}

static bool add_fork(void)
{
	for_each(wire, wires) {
		if (count_wires(wire->from, true) > 1) {
			fork_output(wire->from);
			return true;
		}
	}
	return false;
}

/* Return the parts that @segments pass, and then one with no name. Puts the hops in order. */
struct part *connect_parts(struct segments *segments)
{
	parts.count = 0;
	wires.count = 0;
	for_each_block(link)
		if (is_link(link))
			count_usage(segments, link);
	for_each(segment, *segments)
		wire_segment(segment);
	while (add_fork())
		;
	for (size_t i = 0; i < wires.count; i++)
		if (count_wires(wires.at[i].to, false) > 1)
			join_input(wires.at[i].to);

	for_each(wire, wires)
		parts.at[wire->from.part].outputs[wire->from.port] =
			(struct wire_end){ parts.at[wire->to.part].name, wire->to.port };
	PUSH(parts);
	return parts.at;
}
