// SPDX-License-Identifier: GPL-2.0
/* The components and the connections that a device tree describes. */
#include <string.h>

#include "graph-build.h"

static const struct {
	const char *compatible;
	enum kind kind;
} parts[] = {
	{ "arm,trace-buffer-extension", KIND_TRBE },
	{ "arm,coresight-catu", KIND_CATU },
	{ "qcom,sa8775p-ctcu", KIND_CTCU },
	{ "arm,coresight-tmc", KIND_TMC },
	{ "arm,coresight-etb10", KIND_ETB },
	{ "arm,coresight-tpiu", KIND_TPIU },
	{ "arm,coresight-dynamic-replicator", KIND_REPLICATOR },
	{ "arm,coresight-static-replicator", KIND_REPLICATOR },
	{ "arm,coresight-dynamic-funnel", KIND_FUNNEL },
	{ "arm,coresight-static-funnel", KIND_FUNNEL },
	{ "arm,coresight-replicator", KIND_REPLICATOR },
	{ "arm,coresight-funnel", KIND_FUNNEL },
	{ "qcom,coresight-tnoc", KIND_FUNNEL },
	{ "arm,coresight-etm4x", KIND_TRACER },
	{ "arm,coresight-etm3x", KIND_TRACER },
	{ "arm,coresight-etm4x-sysreg", KIND_TRACER },
	{ "arm,embedded-trace-extension", KIND_TRACER },
	{ "arm,coresight-stm", KIND_STM },
};

static bool has_old_ports(const struct dt_node *node)
{
	return dt_child(node, "ports") || dt_child(node, "port");
}

/* Some tracers say only that they are PrimeCells. */
static enum kind kind_of_node(const struct dt_node *node)
{
	for (size_t i = 0; i < ARRAY_SIZE(parts); i++)
		if (dt_lists(node, "compatible", parts[i].compatible))
			return parts[i].kind;
	return dt_target(node, "cpu") && (dt_child(node, "out-ports") || has_old_ports(node)) ?
	       KIND_TRACER : KIND_OTHER;
}

static bool is_trace_node(const struct dt_node *node)
{
	const char *compatible = dt_string(node, "compatible");

	if (!compatible)
		return false;
	return dt_child(node, "in-ports") || dt_child(node, "out-ports") ||
	       (has_old_ports(node) &&
		(strstr(compatible, ",coresight-") || !strcmp(compatible, "arm,primecell"))) ||
	       (starts_with(compatible, "arm,") && kind_of_node(node) != KIND_OTHER);
}

static int cpu_of_node(const struct dt_node *node)
{
	const struct dt_node *target = dt_target(node, "cpu");

	/* As in the driver, an ETMv3 need not name the only CPU. */
	if (!dt_cell(node, "cpu") && dt_lists(node, "compatible", "arm,coresight-etm3x") &&
	    !exists(CPUS "/cpu1"))
		return 0;
	return target ? target->cpu : -1;
}

static enum state state_without_driver(const struct component *component)
{
	const char *supply;

	if (dt_disabled_by(component->node))
		return STATE_DISABLED;
	if (is_put_off(component) ||
	    (component->node->device && graph.driver != DRIVER_NONE &&
	     dt_absent_supplier(component->node, &supply)))
		return STATE_WAITING;
	return STATE_UNBOUND;
}

static void add_node(const struct dt_node *node)
{
	const char *name = component_named(node->name) ? node->path : node->name;
	struct component *component = add_component(name, kind_of_node(node));

	set_node(component, node, NULL);
	component->state = state_without_driver(component);
	if (component->kind == KIND_TRACER)
		component->cpu = cpu_of_node(node);
}

/* One node stands for the TRBEs of all CPUs that have an ETE. Add those that no driver has. */
static void add_trbes(const struct dt_node *node)
{
	for (size_t i = 0; i < graph.nr_components; i++) {
		int cpu = graph.components[i].cpu;
		struct component *trbe;

		if (!is_ete(&graph.components[i]))
			continue;
		trbe = trbe_of(cpu);
		if (!trbe) {
			trbe = add_component(format("trbe%d", cpu), KIND_TRBE);
			trbe->node = node;
			trbe->state = state_without_driver(trbe);
		}
		trbe->node = node;
	}
}

/* Add the components that no driver has. */
void add_dt_components(void)
{
	const struct dt_node *node;

	for (node = graph.root; node; node = node->next)
		if (!component_at(node->path) && is_trace_node(node) &&
		    kind_of_node(node) != KIND_TRBE)
			add_node(node);
	for (node = graph.root; node; node = node->next)
		if (dt_lists(node, "compatible", "arm,trace-buffer-extension"))
			add_trbes(node);
}

/* The old binding has no in-ports or out-ports, and marks the inputs. */
static bool is_input(const struct dt_node *endpoint)
{
	return !strcmp(endpoint->parent->parent->name, "in-ports") ||
	       dt_string(endpoint, "slave-mode");
}

/* A port is a child of its component, or of a node that holds the ports. */
static struct component *owner_of(const struct dt_node *port)
{
	const struct dt_node *above = port->parent->parent;

	return component_at(port->parent->path) ?: above ? component_at(above->path) : NULL;
}

/* Return the end that the node @endpoint is. Its component is NULL if there is none. */
static struct end end_at(const struct dt_node *endpoint)
{
	const struct dt_node *port = endpoint ? endpoint->parent : NULL;

	if (!port || !port->parent || !starts_with(port->name, "port"))
		return (struct end){};
	return (struct end){
		.component = owner_of(port),
		.port = dt_cell(port, "reg"),
		.node = port,
	};
}

static void add_endpoint(const struct dt_node *endpoint)
{
	const struct dt_node *remote;
	struct end from, to;

	if (!starts_with(endpoint->name, "endpoint"))
		return;
	from = end_at(endpoint);
	if (!from.component || is_input(endpoint))
		return;
	remote = dt_target(endpoint, "remote-endpoint");
	to = end_at(remote);
	if (to.component && is_input(remote))
		add_edge(from, to)->only = dt_target(endpoint, "filter-source");
}

/* Add the edges, once the components are in their order. */
void add_dt_edges(void)
{
	for (const struct dt_node *node = graph.root; node; node = node->next)
		add_endpoint(node);
}
