/* SPDX-License-Identifier: GPL-2.0 */
/* The trace graph: what the firmware describes, and what a driver has made of it. */
#ifndef GRAPH_H
#define GRAPH_H

#include "acpi.h"
#include "devicetree.h"

enum driver { DRIVER_NONE, DRIVER_CS_ETM, DRIVER_IN_TREE };

/* Sinks come first. Only a driver can tell whether a TMC is an ETR, an ETF or an ETB. */
enum kind {
	KIND_TRBE,
	KIND_ETR,
	KIND_ETF,
	KIND_ETB,
	KIND_TMC,
	KIND_CATU,
	KIND_CTCU,
	KIND_TPIU,
	KIND_REPLICATOR,
	KIND_FUNNEL,
	KIND_TRACER,
	KIND_STM,
	KIND_OTHER,
};

enum state { STATE_READY, STATE_DISABLED, STATE_WAITING, STATE_UNBOUND };

/**
 * struct component - a node of the graph
 * @name: in sysfs if it is ready, and otherwise its node's; a TRBE's is always trbeN
 * @node: NULL on a machine without a device tree. All TRBEs share one.
 * @acpi: NULL on a machine without ACPI, and for a TRBE
 * @kind: what it is
 * @state: whether a driver has it
 * @cpu: a tracer's, or -1
 * @size: a sink's bytes, or 0
 * @default_sink: a tracer's, by name, or NULL
 * @live_path: the names from a tracer to its sink while it is tracing, or NULL
 * @outputs: the first of the edges that leave it
 * @inputs: the @nr_inputs edges that lead to it
 * @nr_inputs: see @inputs
 */
struct component {
	const char *name;
	const struct dt_node *node;
	const struct acpi_node *acpi;
	enum kind kind;
	enum state state;
	int cpu;
	uint64_t size;
	const char *default_sink;
	const char *live_path;
	struct edge *outputs;
	const struct edge *inputs;
	size_t nr_inputs;
};

/* One end of an edge. @node is its port's, and may be NULL. */
struct end {
	struct component *component;
	unsigned int port;
	const struct dt_node *node;
};

/**
 * struct edge - a connection
 * @from: an output
 * @to: an input
 * @only: the one source whose trace it passes, or NULL
 * @connected: the driver has it too. Under ACPI no other edge is known.
 * @live: a tracer's path crossed it when the graph was read
 * @next_output: of the same component
 */
struct edge {
	struct end from, to;
	const struct dt_node *only;
	bool connected;
	bool live;
	struct edge *next_output;
};

/* Components are in order of kind and name, and edges by where they lead. */
struct graph {
	const struct dt_node *root;
	const struct acpi_node *acpi;
	const char *board;
	enum driver driver;
	struct component *components;
	size_t nr_components;
	struct edge *edges;
	size_t nr_edges;
};

struct route {
	const struct edge **edges;
	size_t length;
};

extern struct graph graph;
extern const char *const driver_names[], *const kind_names[], *const state_names[];

#define for_each_component(c) \
	for (struct component *c = graph.components; \
	     c < graph.components + graph.nr_components; c++)
#define for_each_edge(e) \
	for (struct edge *e = graph.edges; e < graph.edges + graph.nr_edges; e++)
#define for_each_output(e, c) \
	for (struct edge *e = (c)->outputs; e; e = e->next_output)

static inline bool is_sink(const struct component *component)
{
	return component->kind <= KIND_TMC;
}

/* graph.c */
void graph_load(void);
struct component *component_named(const char *name);
struct component *tracer_of(int cpu);
struct component *trbe_of(int cpu);
const struct component *helper_of(const struct component *etr, enum kind kind);
const char *path_of_component(const struct component *component);
const char *device_of(const struct component *component);
bool is_ete(const struct component *component);
bool has_no_id(const struct component *component);
const char *deferral_of(const struct component *component);

/* graph-acpi.c */
bool looks_like_a_tracer(const struct acpi_node *node);

/* route.c */
struct route route_find(const struct component *from, const struct component *to, bool connected);
struct component *route_component(const struct route *route, size_t n);
bool reaches_a_sink(const struct component *tracer);
bool *find_reached(void);

#endif
