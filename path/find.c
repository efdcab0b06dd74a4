// SPDX-License-Identifier: GPL-2.0
/* Finding a tracer's sink, and its path there. Each function may sleep, and needs cs_mutex. */
#include <linux/slab.h>

#include "device/log.h"
#include "path/path.h"

/* Set the hops of each device's node to its distance from @source, or to CS_UNREACHED. */
void cs_path_measure(const struct cs_source *source)
{
	lockdep_assert_held(&cs_mutex);
	cs_graph_search(source->csdev.node, source->csdev.node, CS_REGISTERED);
}

static bool cs_sink_can_deliver(const struct cs_sink *sink)
{
	const struct cs_node *helper = cs_device_helper_node(&sink->csdev);

	return !READ_ONCE(sink->unusable_reason) && !READ_ONCE(sink->is_forbidden) &&
	       (!helper || helper->csdev);
}

/*
 * Return the default sink of @source, or NULL if it reaches none. A sink that works beats one
 * that does not, and system memory beats on-chip memory; otherwise the nearest wins, and
 * then the first.
 */
struct cs_sink *cs_path_default_sink(const struct cs_source *source)
{
	u32 cost, best_cost = CS_UNREACHED;
	struct cs_sink *best = NULL;
	struct cs_device *csdev;

	cs_path_measure(source);
	for (struct cs_node *node = source->csdev.node; node; node = node->next_reached) {
		csdev = node->csdev;
		cost = node->hops;
		if (!csdev->sink)
			continue;
		if (!csdev->sink->system_memory)
			cost += CS_MAX_HOPS;
		if (!cs_sink_can_deliver(csdev->sink))
			cost += 2 * CS_MAX_HOPS;
		cost = cost << 24 | node->index;
		if (cost < best_cost) {
			best_cost = cost;
			best = csdev->sink;
		}
	}
	return best;
}

static struct cs_path_node cs_path_make_node(struct cs_device *link, unsigned int port)
{
	return (struct cs_path_node){
		link, link->type->set_ports, &link->port_paths[port], BIT(port)
	};
}

/* Return the path from @source to @sink, which it reaches, for kfree(); or NULL. */
struct cs_path *cs_path_create(struct cs_source *source, struct cs_sink *sink)
{
	const struct cs_endpoint *outputs[CS_MAX_HOPS], *used;
	int nr_links = cs_graph_find_path(source->csdev.node, sink->csdev.node, outputs) - 1;
	struct cs_path *path;

	lockdep_assert_held(&cs_mutex);
	if (WARN_ON_ONCE(nr_links < 0))
		return NULL;
	path = kzalloc(struct_size(path, nodes, nr_links), GFP_KERNEL_ACCOUNT);
	if (!path)
		return NULL;
	path->source = source;
	path->sink = sink;
	path->nr_nodes = nr_links;
	for (int i = 0; i < nr_links; i++) {
		struct cs_device *link = outputs[i]->peer->node->csdev;

		used = link->type->nr_outputs > 1 ? outputs[i + 1] : outputs[i]->peer;
		path->nodes[i] = cs_path_make_node(link, link->type->merges_all ? 0 : used->port);
	}
	return path;
}

/*
 * Have @path use @port at its link number @hop, counted from 1, or say why it cannot.
 * Only trying can tell which port a connection is really wired to.
 */
int cs_path_try_port(struct cs_path *path, unsigned int hop, unsigned int port)
{
	struct cs_device *link;
	unsigned int nr_ports;

	if (hop > path->nr_nodes)
		return cs_refuse(-EINVAL, CS_INVALID, "try_hop is %u, but the path has %u links",
				 hop, path->nr_nodes);

	link = path->nodes[hop - 1].link;
	nr_ports = max(link->type->nr_inputs, link->type->nr_outputs);
	if (!link->base || nr_ports == 1 || port >= nr_ports)
		return cs_refuse(-EINVAL, CS_INVALID, "%s has no port %u that can be chosen",
				 link->name, port);
	path->nodes[hop - 1] = cs_path_make_node(link, port);
	return 0;
}
