// SPDX-License-Identifier: GPL-2.0
/*
 * Reading the graph. No file that is read here makes either driver touch the
 * hardware, since a block without power can lock up the bus.
 */
#include <stdlib.h>
#include <string.h>

#include "graph-build.h"
#include "lookup.h"
#include "watchdog.h"

/* An input whose number has not been read yet. */
#define NO_PORT	(~0U)

struct graph graph;

const char *const driver_names[] = {
	[DRIVER_NONE] = "none",
	[DRIVER_CS_ETM] = "cs_etm",
	[DRIVER_IN_TREE] = "in-tree",
};

const char *const kind_names[] = {
	[KIND_TRBE] = "trbe",
	[KIND_ETR] = "etr",
	[KIND_ETF] = "etf",
	[KIND_ETB] = "etb",
	[KIND_TMC] = "tmc",
	[KIND_CATU] = "catu",
	[KIND_CTCU] = "ctcu",
	[KIND_TPIU] = "tpiu",
	[KIND_REPLICATOR] = "replicator",
	[KIND_FUNNEL] = "funnel",
	[KIND_TRACER] = "tracer",
	[KIND_STM] = "stm",
	[KIND_OTHER] = "other",
};

const char *const state_names[] = {
	[STATE_READY] = "ready",
	[STATE_DISABLED] = "disabled",
	[STATE_WAITING] = "waiting",
	[STATE_UNBOUND] = "unbound",
};

static const struct {
	const char *prefix;
	enum kind kind;
} prefixes[] = {
	{ "trbe", KIND_TRBE },
	{ "catu", KIND_CATU },
	{ "ctcu", KIND_CTCU },
	{ "tmc_etr", KIND_ETR },
	{ "tmc_etf", KIND_ETF },
	{ "tmc_etb", KIND_ETB },
	{ "etb", KIND_ETB },
	{ "tpiu", KIND_TPIU },
	{ "replicator", KIND_REPLICATOR },
	{ "funnel", KIND_FUNNEL },
	{ "traceNoc", KIND_FUNNEL },
	{ "etm", KIND_TRACER },
	{ "ete", KIND_TRACER },
	{ "stm", KIND_STM },
};

/* By name and by the firmware's path: a component's index plus 1, since the array moves. */
static struct lookup by_name, by_path;
static struct component *tracers[CPU_SETSIZE];

static enum kind kind_of_name(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++)
		if (starts_with(name, prefixes[i].prefix))
			return prefixes[i].kind;
	return KIND_OTHER;
}

/* Return the path of @component in the device tree or the ACPI namespace, or NULL. */
const char *path_of_component(const struct component *component)
{
	if (component->acpi)
		return component->acpi->path;
	return component->node ? component->node->path : NULL;
}

/* Return the sysfs directory of the AMBA or platform device of @component, or NULL. */
const char *device_of(const struct component *component)
{
	if (component->acpi)
		return component->acpi->device;
	return component->node ? component->node->device : NULL;
}

/* Whether the AMBA bus has been unable to read the ID of @component, which has a device. */
bool has_no_id(const struct component *component)
{
	const char *id = read_text("%s/id", device_of(component));

	return id && !strtoul(id, NULL, 16);
}

/*
 * Return why the kernel has put off probing @component, which has a device: maybe
 * an empty string. NULL if it has not, or does not let us know.
 */
const char *deferral_of(const struct component *component)
{
	char *lines = read_text("/sys/kernel/debug/devices_deferred"), *line;
	const char *key = format("%s\t", basename(device_of(component)));

	while ((line = strsep(&lines, "\n")))
		if (starts_with(line, key))
			return line + strlen(key);
	return NULL;
}

/* Whether @component has a device that the kernel cannot probe yet. */
bool is_put_off(const struct component *component)
{
	return device_of(component) && (has_no_id(component) || deferral_of(component));
}

static void remember(struct lookup *lookup, const char *key, const struct component *component)
{
	if (key)
		lookup_set(lookup, key, (void *)(component - graph.components + 1));
}

static struct component *recall(const struct lookup *lookup, const char *key)
{
	uintptr_t number = (uintptr_t)lookup_get(lookup, key);

	return number ? &graph.components[number - 1] : NULL;
}

/* Return the component called @name, which may be NULL, or NULL. */
struct component *component_named(const char *name)
{
	return recall(&by_name, name);
}

/* Return the component that has @path in the device tree or the ACPI namespace, or NULL. */
struct component *component_at(const char *path)
{
	return recall(&by_path, path);
}

/* Return the tracer of @cpu, or NULL. Of several, it is the one that is nearest to working. */
struct component *tracer_of(int cpu)
{
	return cpu >= 0 && cpu < CPU_SETSIZE ? tracers[cpu] : NULL;
}

/* Return the trace buffer that is built into @cpu, or NULL. */
struct component *trbe_of(int cpu)
{
	return component_named(format("trbe%d", cpu));
}

/* Return the CATU or the CTCU of @etr, as @kind says, or NULL. */
const struct component *helper_of(const struct component *etr, enum kind kind)
{
	for_each_output(edge, etr)
		if (edge->to.component->kind == kind)
			return edge->to.component;
	return NULL;
}

/* Return a new component. This moves the others. */
struct component *add_component(const char *name, enum kind kind)
{
	struct component *component;

	watchdog_step("reading sysfs");
	graph.components = grow(graph.components, graph.nr_components + 1, sizeof(*component));
	component = &graph.components[graph.nr_components++];
	*component = (struct component){ .name = name, .kind = kind, .cpu = -1 };
	remember(&by_name, name, component);
	return component;
}

/* Say where the firmware describes @component. Either or both may be NULL. */
void set_node(struct component *component, const struct dt_node *node, const struct acpi_node *acpi)
{
	component->node = node;
	component->acpi = acpi;
	remember(&by_path, path_of_component(component), component);
}

static void add_device(const char *name)
{
	struct component *component = add_component(name, kind_of_name(name));
	const char *device = format(DEVICES "/%s/..", name);

	if (uses_acpi())
		set_node(component, NULL, acpi_node_of(device));
	else
		set_node(component, dt_node_of(device), NULL);
	if (is_sink(component))
		component->size = read_number(DEVICES "/%s/buffer_size", name);
	if (component->kind != KIND_TRACER)
		return;
	component->cpu = read_number(DEVICES "/%s/cpu", name);
	component->default_sink = read_text(DEVICES "/%s/default_sink", name);
	component->live_path = read_text(DEVICES "/%s/live_path", name);
}

/* Whether @component is a CPU's ETE. Under ACPI only a driver can tell. */
bool is_ete(const struct component *component)
{
	if (component->cpu < 0)
		return false;
	if (!component->node)
		return starts_with(component->name, "ete");
	return dt_lists(component->node, "compatible", "arm,embedded-trace-extension");
}

/* Return a new edge. It stays where it is until the edges are sorted. */
struct edge *add_edge(struct end from, struct end to)
{
	struct edge *edge = allocate(1, sizeof(*edge));

	*edge = (struct edge){ .from = from, .to = to, .next_output = from.component->outputs };
	from.component->outputs = edge;
	graph.nr_edges++;
	return edge;
}

/* No port in the firmware says so. */
static void add_trbe_edge(struct component *tracer)
{
	struct component *trbe = is_ete(tracer) ? trbe_of(tracer->cpu) : NULL;

	if (!trbe)
		return;
	for_each_output(edge, tracer)
		if (edge->to.component == trbe)
			return;
	/* The kernel's own driver shows no such connection. */
	add_edge((struct end){ tracer, 0, NULL }, (struct end){ trbe, 0, NULL })->connected =
		graph.driver == DRIVER_IN_TREE && tracer->state == STATE_READY &&
		trbe->state == STATE_READY;
}

/* The driver may know of connections that we cannot find in the firmware. */
static void add_output(struct component *from, unsigned int port, struct component *to)
{
	for_each_output(edge, from) {
		if (edge->from.port == port && edge->to.component == to) {
			edge->connected = true;
			return;
		}
	}
	add_edge((struct end){ from, port, NULL }, (struct end){ to, NO_PORT, NULL })->connected =
		true;
}

static bool lacks_port(const struct edge *edge)
{
	return edge->to.port == NO_PORT && !edge->to.node;
}

/* Only the far end's link has the number of the input. Parallel edges take them in order. */
static void add_input(struct component *to, unsigned int port, struct component *from)
{
	struct edge *oldest = NULL;

	for_each_output(edge, from)
		if (edge->to.component == to && lacks_port(edge))
			oldest = edge;
	if (oldest)
		oldest->to.port = port;
}

/* Call @add for each of the driver's links from a component to another that begins with @prefix. */
static void add_links(const char *prefix,
		      void (*add)(struct component *own, unsigned int port, struct component *peer))
{
	for_each_component(own) {
		const char *directory = format(DEVICES "/%s/connections", own->name);

		watchdog_step("reading sysfs");
		for (char **link = list_directory("%s", directory); *link; link++) {
			struct component *peer = NULL;

			if (starts_with(*link, prefix))
				peer = component_named(link_target("%s/%s", directory, *link));
			if (peer)
				add(own, atoi(*link + strlen(prefix)), peer);
		}
	}
}

static int compare_components(const void *left, const void *right)
{
	const struct component *a = left, *b = right;

	return (int)a->kind - (int)b->kind ?: a->cpu - b->cpu ?: strverscmp(a->name, b->name);
}

static int compare_edges(const void *left, const void *right)
{
	const struct edge *a = left, *b = right;

	return a->to.component - b->to.component ?:
	       (a->to.port > b->to.port) - (a->to.port < b->to.port) ?:
	       a->from.component - b->from.component;
}

static void sort_components(void)
{
	qsort(graph.components, graph.nr_components, sizeof(*graph.components), compare_components);
	for_each_component(component) {
		int cpu = component->cpu;

		remember(&by_name, component->name, component);
		remember(&by_path, path_of_component(component), component);
		if (cpu >= 0 && cpu < CPU_SETSIZE &&
		    (!tracers[cpu] || component->state < tracers[cpu]->state))
			tracers[cpu] = component;
	}
}

/* Move the edges into one array, without those of which the driver shows only one end. */
static void sort_edges(void)
{
	graph.edges = allocate(graph.nr_edges, sizeof(*graph.edges));
	graph.nr_edges = 0;
	for_each_component(component) {
		for_each_output(edge, component)
			if (!lacks_port(edge))
				graph.edges[graph.nr_edges++] = *edge;
		component->outputs = NULL;
	}
	qsort(graph.edges, graph.nr_edges, sizeof(*graph.edges), compare_edges);

	for (size_t n = graph.nr_edges; n--;) {
		struct edge *edge = &graph.edges[n];

		edge->next_output = edge->from.component->outputs;
		edge->from.component->outputs = edge;
		edge->to.component->inputs = edge;
		edge->to.component->nr_inputs++;
	}
}

static void mark_live_path(const struct component *tracer)
{
	char *names = format("%s", tracer->live_path);
	const struct component *from = NULL, *to;

	for (; names; from = to) {
		to = component_named(strsep(&names, " "));
		if (!from)
			continue;
		for_each_output(edge, from)
			edge->live |= edge->to.component == to;
	}
}

/* Fill in the graph, once. */
void graph_load(void)
{
	watchdog_step("reading sysfs");
	if (exists(DEVICES))
		graph.driver = exists("/sys/module/cs_etm") ? DRIVER_CS_ETM : DRIVER_IN_TREE;
	if (uses_acpi()) {
		graph.acpi = acpi_load(has_coresight_id);
		graph.board = acpi_board();
	} else {
		graph.root = dt_load();
		graph.board = graph.root ? dt_string(graph.root, "model") : NULL;
	}

	/* Cross triggers carry no trace. */
	for (char **name = list_directory(DEVICES); *name; name++)
		if (!starts_with(*name, "cti"))
			add_device(*name);
	add_dt_components();
	add_acpi_components();
	if (!graph.nr_components)
		return;
	sort_components();

	add_dt_edges();
	add_links("out:", add_output);
	add_links("in:", add_input);
	for_each_component(component)
		add_trbe_edge(component);
	sort_edges();
	for_each_component(tracer)
		if (tracer->live_path)
			mark_live_path(tracer);
}
