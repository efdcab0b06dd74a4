// SPDX-License-Identifier: GPL-2.0
/* Descriptions of graphs: plausible ones, in a random order, which are then damaged. */

#include <stdlib.h>

#include "fuzz.h"

#define NODE_PHANDLES	100000

static struct end pool[MAX_ENDPOINTS];
static unsigned int nr_pooled, ports[MAX_NODES][2];

static void add_connection(u32 from, u32 to)
{
	for (int is_input = 0; is_input < 2; is_input++, nr_pooled++) {
		u32 node = is_input ? to : from;

		pool[nr_pooled] = (struct end){
			.node = node,
			.is_input = is_input,
			.port = ports[node][is_input]++,
			.phandle = nr_pooled + 1,
			.remote = (nr_pooled ^ 1) + 1,
		};
	}
}

static void damage(struct description *graph)
{
	struct end *endpoint = &pool[below(nr_pooled)];
	struct node *node = &graph->nodes[below(graph->nr_nodes)];

	switch (below(10)) {
	case 0:
		endpoint->remote = 0;
		break;
	case 1:
		endpoint->remote = below(nr_pooled + 3);
		break;
	case 2:
		endpoint->phandle = below(2) ? 0 : below(nr_pooled);
		break;
	case 3:
		endpoint->is_input ^= 1;
		break;
	case 4:
		endpoint->port = below(4) ? below(3) : NONE - below(2);
		break;
	case 5:
		endpoint->filter = below(4) ? node->phandle : 1;
		break;
	case 6:
		node->enabled = false;
		break;
	case 7:
		node->cpu = below(3);
		break;
	case 8:
		node->is_sink ^= 1;
		break;
	default:
		add_connection(below(graph->nr_nodes), below(graph->nr_nodes));
	}
}

/* An allocation of just the right size lets ASan see an access past the end. */
static void group_endpoints(struct description *graph)
{
	u32 first = 0;

	graph->nr_endpoints = nr_pooled;
	graph->endpoints = calloc(nr_pooled, sizeof(*pool));
	for (u32 i = 0; i < nr_pooled; i++)
		graph->nodes[pool[i].node].nr_endpoints++;
	for (u32 i = 0; i < graph->nr_nodes; i++) {
		graph->nodes[i].first = first;
		first += graph->nodes[i].nr_endpoints;
		graph->nodes[i].nr_endpoints = 0;
	}
	for (u32 i = 0; i < nr_pooled; i++) {
		struct node *node = &graph->nodes[pool[i].node];

		graph->endpoints[node->first + node->nr_endpoints++] = pool[i];
	}
}

void generate(struct description *graph)
{
	static unsigned int rounds;
	u32 count = below(1000) ? below(50) ? below(60) : 240 + below(60) : 1000 + below(100);
	u32 tracers = 1 + below(8), stride = below(2) ? 1 + below(2) : 1 + below(30);
	u32 order[MAX_NODES];

	/* Around the limit on components. With long strides, no path is too long. */
	if (!(++rounds % 500)) {
		count = CS_MAX_DEVICES - 30 + below(200);
		stride = count / 8;
	}
	graph->nr_nodes = count;
	graph->nodes = calloc(count, sizeof(*graph->nodes));
	nr_pooled = 0;
	memset(ports, 0, count * sizeof(*ports));
	for (u32 i = 0; i < count; i++) {
		u32 k = below(i + 1);

		order[i] = i;
		swap(order[i], order[k]);
	}

	/* Trace flows towards higher places in the order. */
	for (u32 i = 0; i < count; i++) {
		graph->nodes[order[i]] = (struct node){
			.phandle = NODE_PHANDLES + i,
			.cpu = i < tracers ? i + 1 : 0,
			.enabled = true,
			.is_sink = i == count - 1 || !below(2 * count),
		};
		for (int outputs = 1 + !below(8); outputs && i < count - 1; outputs--) {
			u32 next = (i < tracers ? tracers : i + 1) + below(stride);

			add_connection(order[i], order[min(next, count - 1)]);
		}
	}
	for (int errors = below(1 + below(30)); errors && nr_pooled; errors--)
		damage(graph);
	group_endpoints(graph);
}
