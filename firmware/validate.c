// SPDX-License-Identifier: GPL-2.0
/*
 * Finding the sound part of the graph. Each error is reported once, and costs only the
 * connection or the nodes that have it. Where there is a choice, the firmware's order
 * decides, so the order of probing never does. Pure logic, which runs once at load.
 */
#include "firmware/graph.h"

/* The order in which connections are kept, and nodes are accepted. */
enum { VITAL, USEFUL, SPARE, NR_RANKS };

static void cs_graph_join(struct cs_endpoint *output, struct cs_endpoint *input)
{
	output->peer = input;
	input->peer = output;
}

static bool cs_port_is_free(const struct cs_endpoint *wanted)
{
	struct cs_endpoint *other;

	for_each_cs_endpoint(other, wanted->node) {
		if (other->peer && other->port == wanted->port &&
		    other->is_input == wanted->is_input &&
		    !(wanted->may_share && other->may_share)) {
			cs_graph_report(CS_GRAPH_PORT_TAKEN, wanted->fwnode, other->fwnode);
			return false;
		}
	}
	return true;
}

/* Mainline follows only outputs, so a tree whose input does not point back may be in use. */
static void cs_graph_connect(struct cs_endpoint *near)
{
	struct cs_endpoint *far = near->remote;

	if (!far)
		cs_graph_report(CS_GRAPH_DANGLING, near->fwnode, NULL);
	if (!far || !far->node->enabled)
		return;

	if (far->is_input == near->is_input) {
		cs_graph_report(CS_GRAPH_DIRECTION, near->fwnode, far->fwnode);
	} else if (far->remote != near &&
		   (near->is_input || far->has_remote ||
		    cs_graph_count_namers(far, false) + cs_graph_count_namers(far, true) > 1)) {
		cs_graph_report(CS_GRAPH_ONE_WAY, near->fwnode, far->fwnode);
	} else if (!near->is_input && cs_port_is_free(near) && cs_port_is_free(far)) {
		cs_graph_join(near, far);
		if (!far->has_remote)
			cs_graph_report(CS_GRAPH_UNANSWERED, near->fwnode, far->fwnode);
	}
}

/* Set each node's to_sink if @flags is CS_UPSTREAM, and else its from_source. */
static void cs_graph_measure(unsigned int flags)
{
	struct cs_node *node;

	for_each_cs_node(node)
		node->hops = (flags ? node->is_sink : node->is_source) ? 0 : CS_UNREACHED;
	cs_graph_spread(NULL, flags);
	for_each_cs_node(node) {
		if (flags)
			node->to_sink = node->hops;
		else
			node->from_source = node->hops;
	}
}

static int cs_connection_rank(const struct cs_node *from, const struct cs_node *to)
{
	if (to->from_source > from->from_source)
		return VITAL;
	return to->to_sink < from->to_sink ? USEFUL : SPARE;
}

/* Put the connection of @input back, if it has this @rank and closes no cycle. */
static void cs_graph_restore(struct cs_endpoint *input, int rank)
{
	struct cs_endpoint *output = input->peer;

	if (!input->is_input || !output || cs_connection_rank(output->node, input->node) != rank)
		return;
	if (rank != VITAL)
		cs_graph_search(input->node, NULL, 0);
	if (rank == VITAL || output->node->hops == CS_UNREACHED) {
		cs_graph_join(output, input);
	} else {
		cs_graph_cut(input);
		cs_graph_report(CS_GRAPH_CYCLE, output->fwnode, input->fwnode);
	}
}

/*
 * Take every connection out of its output, and put back those that close no cycle. The
 * vital ones lead away from the sources and close none, so no source loses its reach.
 */
static void cs_graph_cut_cycles(void)
{
	struct cs_endpoint *endpoint;
	struct cs_node *node;

	for_each_cs_node(node)
		for_each_cs_endpoint(endpoint, node)
			if (!endpoint->is_input)
				endpoint->peer = NULL;

	for (int rank = VITAL; rank < NR_RANKS; rank++)
		for_each_cs_node(node)
			for_each_cs_endpoint(endpoint, node)
				cs_graph_restore(endpoint, rank);
}

static void cs_graph_check_cpu(struct cs_node *source)
{
	for (struct cs_node *other = cs_nodes; other != source; other = other->next) {
		if (other->is_source && other->cpu_fwnode == source->cpu_fwnode) {
			other->shares_cpu = true;
			source->shares_cpu = true;
			cs_graph_report(CS_GRAPH_SHARED_CPU, source->fwnode, other->fwnode);
			return;
		}
	}
}

static void cs_graph_check_sink(struct cs_node *source)
{
	const struct cs_node *disabled = NULL, *last = source;
	const struct cs_endpoint *endpoint;

	cs_graph_search(source, source, 0);
	for (const struct cs_node *node = source; node; node = node->next_reached) {
		if (node->is_sink)
			return;
		for_each_cs_endpoint(endpoint, node)
			if (!disabled && !endpoint->is_input && endpoint->remote &&
			    !endpoint->remote->node->enabled)
				disabled = endpoint->remote->node;
		last = node;
	}
	if (disabled)
		cs_graph_report(CS_GRAPH_DISABLED, source->fwnode, disabled->fwnode);
	else
		cs_graph_report(CS_GRAPH_NO_SINK, source->fwnode, last->fwnode);
}

static bool cs_node_is_on_a_path(const struct cs_node *node)
{
	return node->from_source != CS_UNREACHED && node->to_sink != CS_UNREACHED;
}

static bool cs_node_is_too_far(const struct cs_node *node)
{
	return cs_node_is_on_a_path(node) && node->from_source + node->to_sink > CS_MAX_HOPS;
}

static void cs_graph_check_length(const struct cs_node *node)
{
	struct cs_endpoint *endpoint;

	if (!cs_node_is_too_far(node))
		return;
	for_each_cs_endpoint(endpoint, node)
		if (endpoint->is_input && endpoint->peer &&
		    cs_node_is_too_far(endpoint->peer->node))
			return;
	cs_graph_report(CS_GRAPH_TOO_LONG, node->fwnode, NULL);
}

/* A node with no output may be a trace port, which has to be kept from stalling the rest. */
static int cs_node_rank(const struct cs_node *node)
{
	struct cs_endpoint *endpoint;
	bool has_output = false;

	if (node->is_source || (cs_node_is_on_a_path(node) && !cs_node_is_too_far(node)))
		return VITAL;
	for_each_cs_endpoint(endpoint, node)
		has_output |= !endpoint->is_input;
	if (node->is_sink || (node->from_source <= CS_MAX_HOPS && !has_output))
		return USEFUL;
	return node->enabled && !cs_node_is_too_far(node) ? SPARE : NR_RANKS;
}

static void cs_graph_accept_nodes(void)
{
	unsigned int count = 0;
	struct cs_node *node;

	for (int rank = VITAL; rank < NR_RANKS; rank++) {
		for_each_cs_node(node) {
			if (cs_node_rank(node) != rank)
				continue;
			if (count++ == CS_MAX_DEVICES) {
				cs_graph_report(CS_GRAPH_TOO_MANY, node->fwnode, NULL);
				return;
			}
			node->accepted = true;
		}
	}
}

/*
 * Connect the endpoints and accept the nodes, reporting each error. The result has no
 * cycle, and no port with two connections unless both may share it.
 */
void cs_graph_validate(void)
{
	struct cs_endpoint *endpoint;
	struct cs_node *node;

	for_each_cs_node(node)
		for_each_cs_endpoint(endpoint, node)
			if (endpoint->has_remote && node->enabled)
				cs_graph_connect(endpoint);
	cs_graph_measure(0);
	cs_graph_measure(CS_UPSTREAM);
	cs_graph_cut_cycles();
	cs_graph_measure(CS_UPSTREAM);

	for_each_cs_node(node) {
		if (node->is_source) {
			cs_graph_check_cpu(node);
			cs_graph_check_sink(node);
		}
		cs_graph_check_length(node);
	}
	cs_graph_accept_nodes();
}
