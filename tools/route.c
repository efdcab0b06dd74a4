// SPDX-License-Identifier: GPL-2.0
/* Ways through the graph. A search costs only as much as lies downstream of its source. */
#include "graph.h"

/**
 * struct visit - what a search has found of a component
 * @search: the number of the last search that reached it
 * @by: the edge by which that came, or NULL for the source
 * @next: the component that it reached next
 */
struct visit {
	uint64_t search;
	const struct edge *by;
	const struct component *next;
};

static uint64_t searches;

static struct visit *visit_of(const struct component *component)
{
	static struct visit *visits;

	visits = visits ?: allocate(graph.nr_components, sizeof(*visits));
	return &visits[component - graph.components];
}

static bool is_reached(const struct component *component)
{
	return visit_of(component)->search == searches;
}

static bool passes(const struct edge *edge, const struct component *source, bool connected)
{
	return (edge->connected || !connected) && (!edge->only || edge->only == source->node);
}

/* Return the lowest output of @from that takes the trace of @source somewhere new, or NULL. */
static const struct edge *next_output(const struct component *from, const struct component *source,
				      bool connected)
{
	const struct edge *lowest = NULL;

	for_each_output(edge, from)
		if (passes(edge, source, connected) && !is_reached(edge->to.component) &&
		    (!lowest || edge->from.port <= lowest->from.port))
			lowest = edge;
	return lowest;
}

/* Reach each component by a shortest way, and of those by the one with the lowest ports. */
static void search(const struct component *source, bool connected)
{
	const struct component *last = source;
	const struct edge *edge;

	*visit_of(source) = (struct visit){ .search = ++searches };
	for (const struct component *from = source; from; from = visit_of(from)->next) {
		while ((edge = next_output(from, source, connected))) {
			visit_of(last)->next = edge->to.component;
			last = edge->to.component;
			*visit_of(last) = (struct visit){ .search = searches, .by = edge };
		}
	}
}

/*
 * Return the route that the driver would choose, of length 0 if there is none.
 * With @connected, it keeps to the edges that the driver has.
 */
struct route route_find(const struct component *from, const struct component *to, bool connected)
{
	struct route route = {};
	const struct component *at;

	search(from, connected);
	if (!is_reached(to))
		return route;
	for (at = to; at != from; at = visit_of(at)->by->from.component)
		route.length++;
	route.edges = allocate(route.length, sizeof(*route.edges));
	at = to;
	for (size_t n = route.length; n--; at = route.edges[n]->from.component)
		route.edges[n] = visit_of(at)->by;
	return route;
}

/* Return the component that is @n hops along @route: from 0, the tracer, to its length. */
struct component *route_component(const struct route *route, size_t n)
{
	return n ? route->edges[n - 1]->to.component : route->edges[0]->from.component;
}

/* Whether @tracer has a route, whether or not the driver has its edges. */
bool reaches_a_sink(const struct component *tracer)
{
	search(tracer, false);
	for (const struct component *at = tracer; at; at = visit_of(at)->next)
		if (is_sink(at))
			return true;
	return false;
}

/* Return, for each component, whether the trace of some CPU can get there. */
bool *find_reached(void)
{
	bool *reached = allocate(graph.nr_components, sizeof(*reached));

	for_each_component(tracer) {
		if (tracer->kind != KIND_TRACER)
			continue;
		search(tracer, false);
		for (const struct component *at = tracer; at; at = visit_of(at)->next)
			reached[at - graph.components] = true;
	}
	return reached;
}
