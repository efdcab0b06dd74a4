// SPDX-License-Identifier: GPL-2.0
/* Paths in random graphs, with cycles, filters and long chains, against all-pairs distances. */

#include <errno.h>

#include "firmware/graph.h"
#include "unit.h"

#define NODES		48
#define MAX_EDGES	(3 * NODES)
#define FAR		1000

static struct cs_node nodes[NODES];
static struct cs_endpoint outputs[MAX_EDGES], inputs[MAX_EDGES];

static void attach(struct cs_endpoint *endpoint, struct cs_endpoint *peer, struct cs_node *node)
{
	*endpoint = (struct cs_endpoint){ .next = node->endpoints, .node = node, .peer = peer };
	node->endpoints = endpoint;
}

static bool carries(const struct cs_endpoint *output, const struct cs_node *source)
{
	return (!output->has_filter || output->filter == source) && output->node->csdev &&
	       output->peer->node->csdev;
}

static void measure_all(unsigned int count, const struct cs_node *source, int distance[][NODES])
{
	for (int a = 0; a < NODES; a++)
		for (int b = 0; b < NODES; b++)
			distance[a][b] = a == b ? 0 : FAR;
	for (unsigned int i = 0; i < count; i++)
		if (carries(&outputs[i], source))
			distance[outputs[i].node - nodes][inputs[i].node - nodes] =
				outputs[i].node != inputs[i].node;
	for (int via = 0; via < NODES; via++)
		for (int a = 0; a < NODES; a++)
			for (int b = 0; b < NODES; b++)
				distance[a][b] = min(distance[a][b],
						     distance[a][via] + distance[via][b]);
}

void test_path(void)
{
	unsigned int chain = below(2) ? NODES - 1 : 0, count = chain + below(1 + below(2 * NODES));
	const struct cs_endpoint *path[CS_MAX_HOPS], *other;
	struct cs_node *source = &nodes[below(NODES)];
	int distance[NODES][NODES], *from_source = distance[source - nodes];

	/* The search only compares a node's device with NULL. */
	for (int i = 0; i < NODES; i++)
		nodes[i] = (struct cs_node){
			.next = i + 1 < NODES ? &nodes[i + 1] : NULL,
			.csdev = below(2 * NODES) || &nodes[i] == source ? (void *)nodes : NULL,
		};
	cs_nodes = nodes;
	cs_graph_spread(NULL, 0);
	for (unsigned int i = 0; i < count; i++) {
		attach(&outputs[i], &inputs[i], &nodes[i < chain ? i : below(NODES)]);
		attach(&inputs[i], &outputs[i], &nodes[i < chain ? i + 1 : below(NODES)]);
		inputs[i].is_input = true;
		outputs[i].port = below(1000);
		outputs[i].has_filter = i >= chain && !below(4);
		outputs[i].filter = below(2) ? source : &nodes[below(NODES)];
	}
	measure_all(count, source, distance);

	cs_graph_search(source, source, CS_REGISTERED);
	for (int to = 0; to < NODES; to++)
		CHECK(nodes[to].hops ==
		      (from_source[to] > CS_MAX_HOPS ? CS_UNREACHED : (u32)from_source[to]));

	for (int to = 0; to < NODES; to++) {
		const struct cs_node *at = source;
		int length;

		if (!nodes[to].csdev)
			continue;
		length = cs_graph_find_path(source, &nodes[to], path);
		CHECK(length == (from_source[to] > CS_MAX_HOPS ? -ENODEV : from_source[to]));
		for (int i = 0; i < length; at = path[i++]->peer->node) {
			CHECK(path[i]->node == at && !path[i]->is_input && carries(path[i], source));
			/* No lower output is as good. */
			for_each_cs_endpoint(other, at)
				CHECK(other->is_input || other->port >= path[i]->port ||
				      !carries(other, source) ||
				      distance[other->peer->node - nodes][to] >= length - i);
		}
		CHECK(length < 0 || at == &nodes[to]);
	}
}
