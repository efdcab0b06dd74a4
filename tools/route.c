// SPDX-License-Identifier: GPL-2.0
/* Ways through the graph. */
#include <stdlib.h>

#include "graph.h"

static bool passes(const struct edge *edge, const struct component *source, bool connected)
{
	return (edge->connected || !connected) && (!edge->only || edge->only == source->node);
}

/* Fill in each component's first edge on a shortest way to @to, by its lowest port. */
static void point_towards(const struct component *source, const struct component *to,
			  bool connected, const struct edge **first)
{
	size_t *distance = allocate(graph.nr_components, sizeof(*distance));
	bool grew = true;

	distance[to - graph.components] = 1;
	for (size_t level = 1; grew; level++) {
		grew = false;
		for_each_edge(edge) {
			size_t from = edge->from.component - graph.components;

			if (!passes(edge, source, connected) ||
			    distance[edge->to.component - graph.components] != level)
				continue;
			if (distance[from] &&
			    (distance[from] <= level || first[from]->from.port < edge->from.port))
				continue;
			distance[from] = level + 1;
			first[from] = edge;
			grew = true;
		}
	}
	free(distance);
}

/*
 * Return the route that the driver would choose, of length 0 if there is none.
 * With @connected, it keeps to the edges that the driver has.
 */
struct route route_find(const struct component *from, const struct component *to, bool connected)
{
	const struct edge **first = allocate(graph.nr_components, sizeof(*first)), *edge;
	struct route route = {};

	point_towards(from, to, connected, first);
	while ((edge = first[from - graph.components])) {
		route.edges = grow(route.edges, route.length + 1, sizeof(*route.edges));
		route.edges[route.length++] = edge;
		from = edge->to.component;
	}
	free(first);
	return route;
}

/* Return the component that is @n hops along @route: from 0, the tracer, to its length. */
struct component *route_component(const struct route *route, size_t n)
{
	return n ? route->edges[n - 1]->to.component : route->edges[0]->from.component;
}

/* Whether a tracer's path crossed @edge when the graph was read. */
bool edge_is_live(const struct edge *edge)
{
	const char *pair = format("%s %s", edge->from.component->name, edge->to.component->name);

	for_each_component(tracer)
		if (has_word(tracer->live_path, pair))
			return true;
	return false;
}
