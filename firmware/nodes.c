// SPDX-License-Identifier: GPL-2.0
/* The graph's memory, for the readers of the firmware. Each function runs at load or unload. */
#include <linux/property.h>
#include <linux/slab.h>

#include "firmware/graph.h"

/* Where the next node goes. */
static struct cs_node **next_node = &cs_nodes;
static unsigned int nr_nodes;

/* Append a node for @fwnode to the graph. Returns it, or NULL. */
struct cs_node *cs_node_create(struct fwnode_handle *fwnode, bool enabled)
{
	struct cs_node *node = kzalloc(sizeof(*node), GFP_KERNEL);

	if (!node)
		return NULL;
	node->index = nr_nodes++;
	node->fwnode = fwnode_handle_get(fwnode);
	node->enabled = enabled;
	*next_node = node;
	next_node = &node->next;
	return node;
}

/*
 * Give @node an endpoint, at the start of @size zeroed bytes. @fwnode may be NULL for now.
 * Returns the endpoint, or NULL.
 */
struct cs_endpoint *cs_endpoint_create(struct cs_node *node, struct fwnode_handle *fwnode,
				       size_t size)
{
	struct cs_endpoint **last = &node->endpoints;

	while (*last)
		last = &(*last)->next;
	*last = kzalloc(size, GFP_KERNEL);
	if (*last)
		**last = (struct cs_endpoint){ .fwnode = fwnode_handle_get(fwnode), .node = node };
	return *last;
}

/* No firmware gives a TRBE a node or ports, so make up that of @ete. Returns it, or NULL. */
struct cs_node *cs_node_create_trbe(struct cs_node *ete, struct fwnode_handle *fwnode)
{
	struct cs_node *node = cs_node_create(fwnode, true);
	struct cs_endpoint *output, *input;
	bool has_output = ete->endpoints;

	if (!node)
		return NULL;
	ete->has_trbe = true;
	node->cpu = ete->cpu;
	node->is_sink = true;
	node->is_percpu = true;

	output = cs_endpoint_create(ete, ete->fwnode, sizeof(*output));
	input = cs_endpoint_create(node, fwnode, sizeof(*input));
	if (!output || !input)
		return NULL;
	output->port = has_output;
	output->has_remote = true;
	output->remote = input;
	input->is_input = true;
	input->has_remote = true;
	input->remote = output;
	return node;
}

/* Free every node, once the last device has gone. */
void cs_graph_free(void)
{
	struct cs_endpoint *endpoint;
	struct cs_node *node;

	while ((node = cs_nodes)) {
		while ((endpoint = node->endpoints)) {
			node->endpoints = endpoint->next;
			fwnode_handle_put(endpoint->fwnode);
			kfree(endpoint);
		}
		cs_nodes = node->next;
		fwnode_handle_put(node->cpu_fwnode);
		fwnode_handle_put(node->fwnode);
		kfree(node);
	}
}
