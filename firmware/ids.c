// SPDX-License-Identifier: GPL-2.0
/*
 * Giving each source its trace ID, once, at load. There are 111, and two sources may have the
 * same one unless a sink can get the bytes of both. A TRBE has no IDs, so it never stands in
 * the way. IDs do not change hands: a link's FIFO could still hold bytes of the last owner.
 *
 * Pure logic, which leaves its searches' results in the nodes.
 */
#include "firmware/graph.h"

/* A set of IDs. */
static bool cs_ids_has(const u64 ids[2], u8 id)
{
	return ids[id / 64] >> id % 64 & 1;
}

/* Of the nodes that the last search has reached, the next from @node on that takes frames. */
static struct cs_node *cs_ids_next_sink(struct cs_node *node)
{
	while (node && (!node->is_sink || node->is_percpu))
		node = node->next_reached;
	return node;
}

static struct cs_node *cs_ids_first_sink(struct cs_node *source)
{
	cs_graph_search(source, source, 0);
	return cs_ids_next_sink(source);
}

static void cs_ids_take(struct cs_node *source)
{
	struct cs_node *sink;

	for (sink = cs_ids_first_sink(source); sink; sink = cs_ids_next_sink(sink->next_reached))
		sink->ids[source->trace_id / 64] |= 1ULL << source->trace_id % 64;
}

/*
 * Give @source an ID that is free at each sink that it reaches, of those that at most @most
 * sources do. Returns whether there was such an ID, and unless @may_be_none, such a sink.
 */
static bool cs_ids_choose(struct cs_node *source, unsigned int most, bool may_be_none)
{
	bool found = may_be_none;
	struct cs_node *sink;
	u64 taken[2] = {};

	for (sink = cs_ids_first_sink(source); sink; sink = cs_ids_next_sink(sink->next_reached)) {
		if (sink->nr_sources > most)
			continue;
		taken[0] |= sink->ids[0];
		taken[1] |= sink->ids[1];
		found = true;
	}
	for (unsigned int n = 0; found && n < CS_NR_SOURCE_IDS; n++) {
		if (!cs_ids_has(taken, cs_usual_trace_id(source->cpu + n))) {
			source->trace_id = cs_usual_trace_id(source->cpu + n);
			return true;
		}
	}
	return false;
}

/*
 * The first CPUs keep their usual IDs. A later one that finds no ID free everywhere takes one that
 * is free at the sinks that have enough, and so becomes a twin at the others.
 */
void cs_graph_assign_ids(void)
{
	struct cs_node *node, *sink;

	for_each_cs_node(node) {
		if (!node->is_source || node->cpu < 0)
			continue;
		node->trace_id = cs_usual_trace_id(node->cpu);
		for (sink = cs_ids_first_sink(node); sink;
		     sink = cs_ids_next_sink(sink->next_reached))
			sink->nr_sources++;
		if (node->cpu < CS_NR_SOURCE_IDS)
			cs_ids_take(node);
	}
	for_each_cs_node(node) {
		if (!node->is_source || node->cpu < CS_NR_SOURCE_IDS)
			continue;
		node->lacks_id = !cs_ids_choose(node, CS_UNREACHED, true) &&
				 !cs_ids_choose(node, CS_NR_SOURCE_IDS, false);
		if (!node->lacks_id)
			cs_ids_take(node);
	}
}

/* Whether @sink could tell the bytes of @source, which reaches it, from all others. */
bool cs_graph_id_is_clear(const struct cs_node *source, struct cs_node *sink)
{
	if (sink->is_percpu)
		return true;
	if (source->lacks_id)
		return false;
	if (sink->nr_sources <= CS_NR_SOURCE_IDS)
		return true;

	cs_graph_search(sink, NULL, CS_UPSTREAM);
	for (const struct cs_node *node = sink; node; node = node->next_reached)
		if (node != source && node->is_source && node->cpu >= 0 && !node->lacks_id &&
		    node->trace_id == source->trace_id)
			return false;
	return true;
}
