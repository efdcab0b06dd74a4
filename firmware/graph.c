// SPDX-License-Identifier: GPL-2.0
/*
 * Searching the graph. Pure logic, which allocates nothing and does not recurse. A search
 * leaves its result in the nodes, so after validation each function needs cs_mutex.
 */
#include <linux/errno.h>

#include "firmware/graph.h"

struct cs_node *cs_nodes;

/* The first of the nodes that the last search reached. */
static struct cs_node *reached;

/* Return the node of @fwnode, or NULL if that is no trace component. Needs no lock. */
struct cs_node *cs_graph_find_node(const struct fwnode_handle *fwnode)
{
	struct cs_node *node;

	for_each_cs_node(node)
		if (fwnode && (node->fwnode == fwnode || node->acpi_fwnode == fwnode))
			break;
	return node;
}

/* Disconnect @endpoint and its peer. */
void cs_graph_cut(struct cs_endpoint *endpoint)
{
	if (endpoint->peer)
		endpoint->peer->peer = NULL;
	endpoint->peer = NULL;
}

/* Return the node that a search reaches through @endpoint, or NULL. */
static struct cs_node *cs_graph_follow(const struct cs_endpoint *endpoint,
				       const struct cs_node *source, unsigned int flags)
{
	const struct cs_endpoint *output = endpoint->is_input ? endpoint->peer : endpoint;
	struct cs_node *node;

	if (!endpoint->peer || endpoint->is_input != !!(flags & CS_UPSTREAM) ||
	    (source && output->has_filter && output->filter != source))
		return NULL;
	node = endpoint->peer->node;
	if (flags & CS_REGISTERED &&
	    (!node->csdev || node->is_helper || endpoint->node->hops == CS_MAX_HOPS))
		return NULL;
	return node;
}

/* Go on from the nodes in @reached, whose list ends at @tail. */
static void cs_graph_visit(struct cs_node **tail, const struct cs_node *source, unsigned int flags)
{
	struct cs_endpoint *endpoint;
	struct cs_node *next;

	*tail = NULL;
	for (struct cs_node *node = reached; node; node = node->next_reached) {
		for_each_cs_endpoint(endpoint, node) {
			next = cs_graph_follow(endpoint, source, flags);
			if (!next || next->hops != CS_UNREACHED)
				continue;
			next->hops = node->hops + 1;
			next->next_reached = NULL;
			*tail = next;
			tail = &next->next_reached;
		}
	}
}

/*
 * Search breadth first from the nodes whose hops are 0; those of the rest have to be
 * CS_UNREACHED. With a @source, go only where the filters let its trace through.
 */
void cs_graph_spread(const struct cs_node *source, unsigned int flags)
{
	struct cs_node **tail = &reached, *node;

	for_each_cs_node(node) {
		if (node->hops)
			continue;
		*tail = node;
		tail = &node->next_reached;
	}
	cs_graph_visit(tail, source, flags);
}

/*
 * Set each node's hops to its distance from @start, as cs_graph_spread() does, which has run
 * before. The time depends only on the nodes that this search and the last one reach.
 */
void cs_graph_search(struct cs_node *start, const struct cs_node *source, unsigned int flags)
{
	for (struct cs_node *node = reached; node; node = node->next_reached)
		node->hops = CS_UNREACHED;
	start->hops = 0;
	reached = start;
	cs_graph_visit(&start->next_reached, source, flags);
}

/*
 * Fill @outputs with a shortest path from @source to @sink through registered devices. Of
 * two equal paths the one through the lower output wins. Returns the length, or -ENODEV.
 */
int cs_graph_find_path(const struct cs_node *source, struct cs_node *sink,
		       const struct cs_endpoint *outputs[CS_MAX_HOPS])
{
	const struct cs_endpoint *endpoint, *best;
	const struct cs_node *node, *next;
	int length = 0;

	cs_graph_search(sink, source, CS_UPSTREAM | CS_REGISTERED);
	if (source->hops == CS_UNREACHED)
		return -ENODEV;

	for (node = source; node != sink; node = best->peer->node) {
		best = NULL;
		for_each_cs_endpoint(endpoint, node) {
			next = cs_graph_follow(endpoint, source, 0);
			if (next && next->hops == node->hops - 1 &&
			    (!best || endpoint->port < best->port))
				best = endpoint;
		}
		outputs[length++] = best;
	}
	return length;
}

/* Return how many enabled outputs name @named, or with @inputs, how many inputs. */
unsigned int cs_graph_count_namers(const struct cs_endpoint *named, bool inputs)
{
	struct cs_endpoint *endpoint;
	unsigned int count = 0;
	struct cs_node *node;

	for_each_cs_node(node)
		for_each_cs_endpoint(endpoint, node)
			count += node->enabled && endpoint->is_input == inputs &&
				 endpoint->remote == named;
	return count;
}
