// SPDX-License-Identifier: GPL-2.0
/*
 * The trace graph, from the device tree. It is made afresh whenever a component
 * comes or goes, so the order of probing does not matter.
 */
#include <linux/of.h>
#include <linux/of_graph.h>

#include "core/graph.h"
#include "core/sysfs.h"

/* No input port is fed twice, which bounds the edges. Under cs_mutex. */
static struct cs_edge edges[CS_MAX_COMPONENTS * CS_MAX_PORTS];
static unsigned int nr_edges;

/* A bad endpoint is left out with a message; the rest of the graph still works. */
static void read_endpoint(struct cs_component *comp, struct device_node *endpoint)
{
	struct device_node *remote = of_graph_get_remote_endpoint(endpoint);
	struct of_endpoint near, far;
	struct device_node *ports;

	if (!remote)
		return;

	of_graph_parse_endpoint(endpoint, &near);
	of_graph_parse_endpoint(remote, &far);
	ports = of_get_next_parent(of_get_parent(remote));

	if (near.port >= comp->kind->nr_outputs)
		dev_err(comp->parent, "%pOF: there is no output port %u\n", endpoint, near.port);
	else if (comp->outputs[near.port].peer)
		dev_err(comp->parent, "%pOF: port %u has two endpoints\n", endpoint, near.port);
	else if (!of_node_name_eq(ports, "in-ports") || far.port >= CS_MAX_PORTS)
		dev_err(comp->parent, "%pOF: %pOF is not an input port\n", endpoint, remote);
	else
		comp->outputs[near.port] = (struct cs_output){ of_get_parent(ports), far.port };

	of_node_put(ports);
	of_node_put(remote);
}

static void forget_outputs(void *data)
{
	struct cs_component *comp = data;
	unsigned int port;

	for (port = 0; port < CS_MAX_PORTS; port++)
		of_node_put(comp->outputs[port].peer);
}

/* Fill in @comp->outputs, until its driver unbinds. Called at probe, with no lock. */
int devm_cs_graph_read_outputs(struct cs_component *comp)
{
	struct device_node *ports, *port, *endpoint;

	ports = of_get_child_by_name(comp->parent->of_node, "out-ports");
	if (!ports)
		return 0;

	for_each_child_of_node(ports, port)
		for_each_child_of_node(port, endpoint)
			read_endpoint(comp, endpoint);
	of_node_put(ports);

	return devm_add_action_or_reset(comp->parent, forget_outputs, comp);
}

static struct cs_component *component_of(const struct device_node *node)
{
	struct cs_component *comp;

	for_each_cs_component(comp)
		if (comp->parent->of_node == node)
			return comp;
	return NULL;
}

static bool input_is_fed(const struct cs_component *comp, u8 port)
{
	unsigned int i;

	for (i = 0; i < nr_edges; i++)
		if (edges[i].to == comp->index && edges[i].in_port == port)
			return true;
	return false;
}

static void add_edge(struct cs_component *from, u8 port)
{
	const struct cs_output *output = &from->outputs[port];
	struct cs_component *to = output->peer ? component_of(output->peer) : NULL;

	if (!to)
		return;
	if (output->peer_port >= to->kind->nr_inputs || input_is_fed(to, output->peer_port)) {
		pr_err_ratelimited("%pOF: input port %u of %pOF does not exist or is fed twice\n",
				   from->parent->of_node, output->peer_port, output->peer);
		return;
	}
	edges[nr_edges++] = (struct cs_edge){ from->index, port, to->index, output->peer_port };
	cs_sysfs_connect(from, port, to, output->peer_port);
}

/* Connect the components that are present now. May sleep; needs cs_mutex. */
void cs_graph_rebuild(void)
{
	struct cs_component *comp;
	u8 port;

	lockdep_assert_held(&cs_mutex);
	nr_edges = 0;
	for_each_cs_component(comp)
		cs_sysfs_disconnect(comp);
	for_each_cs_component(comp)
		for (port = 0; port < comp->kind->nr_outputs; port++)
			add_edge(comp, port);
}

/* cs_route_search() on the present graph. Needs cs_mutex. */
int cs_graph_search(const struct cs_component *from, const struct cs_component *to,
		    struct cs_edge hops[CS_MAX_HOPS])
{
	lockdep_assert_held(&cs_mutex);
	return cs_route_search(edges, nr_edges, from->index, to->index, hops);
}
