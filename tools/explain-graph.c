// SPDX-License-Identifier: GPL-2.0
/* Problems that show without tracing: nodes that are missing, off, or without a driver. */
#include <string.h>

#include "check.h"
#include "klog.h"

/* The driver's limit. */
#define MAX_HOPS	32

static struct problem *explain_disabled(const struct component *component)
{
	const struct dt_node *node = dt_disabled_by(component->node);

	return problem("disabled", node->name, "disabled in the device tree",
		       "Set status = \"okay\" in the board's tree, and boot with that. A vendor "
		       "may have disabled it because its firmware locks the block.");
}

static struct problem *explain_waiting(const struct component *component)
{
	const char *name = component->name, *supply, *reason = deferral_of(component);
	const struct dt_node *supplier = dt_absent_supplier(component->node, &supply);

	if (supplier && dt_disabled_by(supplier))
		return problem("waiting", name,
			       format("waiting for the %s %s, which is disabled", supply,
				      supplier->path),
			       "Set status = \"okay\" in that node, and boot with the new tree.");
	if (supplier)
		return problem("waiting", name,
			       format("waiting for the %s %s, which has no driver", supply,
				      supplier->path),
			       format("Build or load the kernel's driver for \"%s\".",
				      printable(dt_string(supplier, "compatible") ?:
						supplier->name)));
	if (has_no_id(component) && !dt_lists(component->node, "clock-names", "apb_pclk"))
		return problem("waiting", name, "has no apb_pclk clock, which the bus needs",
			       "Give the node its clocks, and clock-names = \"apb_pclk\".");
	if (has_no_id(component))
		return problem("waiting", name, "the bus cannot read its ID registers",
			       "Check the node's reg, clocks and power-domains, and that firmware "
			       "leaves the debug blocks on.");
	return problem("waiting", name,
		       format("the kernel has put off probing it: %s",
			      reason && *reason ? reason : "it gives no reason"),
		       "Load the driver of what it waits for. If that is another trace component, "
		       "make the endpoints between them name each other.");
}

static struct problem *explain_unbound(const struct component *component)
{
	const struct dt_node *node = component->node;
	const char *said = klog_about(node);

	if (said)
		return problem("no driver", component->name,
			       format("the driver did not take it: \"%s\"", said), FOR_MESSAGES);
	if (!node->device)
		return problem("no driver", component->name, "the kernel made no device for it",
			       "Check that its parent is a bus with a driver, and that its reg "
			       "overlaps no other node's.");
	return explain_unknown_part(component);
}

static struct problem *explain_component(const struct component *component)
{
	if (uses_acpi())
		return explain_acpi_component(component);
	switch (component->state) {
	case STATE_DISABLED:
		return explain_disabled(component);
	case STATE_WAITING:
		return explain_waiting(component);
	case STATE_UNBOUND:
		return graph.driver == DRIVER_CS_ETM ? explain_unbound(component) : NULL;
	default:
		return NULL;
	}
}

static struct problem *explain_edge(const struct edge *edge)
{
	const struct end *from = &edge->from, *to = &edge->to;
	const char *said = klog_about(from->node) ?: klog_about(to->node);

	return problem("bad tree", from->component->name,
		       format("the driver rejected the connection to input %u of %s%s", to->port,
			      to->component->name, said ? format(": \"%s\"", said) : ""),
		       "Give each port a number of its own that the component has, and make the "
		       "two endpoints name each other.");
}

/* Note all that keeps the driver from having @route. Returns the first of it, or NULL. */
struct problem *explain_route(const struct route *route)
{
	const struct component *sink = route_component(route, route->length);
	const struct component *catu = helper_of(sink, KIND_CATU);
	const struct component *ctcu = helper_of(sink, KIND_CTCU);
	struct problem *first = NULL;

	if (route->length > MAX_HOPS)
		return problem("bad tree", route_component(route, 0)->name,
			       format("a route has more than %d hops", MAX_HOPS),
			       format("Use a nearer sink, or leave static links out of the %s.",
				      uses_acpi() ? "ACPI tables" : "tree"));
	for (size_t n = 0; n <= route->length; n++) {
		struct problem *found = explain_component(route_component(route, n));

		first = first ?: found;
	}
	/* An ETR does without a CATU that is disabled, but waits for any other. */
	if (!first && catu && catu->state != STATE_DISABLED)
		first = explain_component(catu);
	if (!first && ctcu)
		first = explain_component(ctcu);
	for (size_t n = 0; !first && graph.driver == DRIVER_CS_ETM && n < route->length; n++)
		if (!route->edges[n]->connected)
			first = explain_edge(route->edges[n]);
	return first;
}

/* Follow the first outputs from @component, but not for ever. */
static const struct component *end_of_trail(const struct component *component)
{
	for (size_t hops = 0; hops < graph.nr_components; hops++) {
		if (!component->outputs)
			return component;
		component = component->outputs->to.component;
	}
	return NULL;
}

static struct problem *explain_no_sink(const struct component *tracer)
{
	const struct component *end = end_of_trail(tracer);

	if (uses_acpi())
		return explain_acpi_no_sink(tracer, end);
	/* A part that no driver knows may be the sink. */
	if (end && end->kind == KIND_OTHER && explain_component(end))
		return explain_component(end);
	return problem("no sink", tracer->name,
		       !end ? "its connections in the device tree go round in a circle" :
		       end == tracer ? "the device tree connects its output to no input" :
		       format("its connections in the device tree end at %s", end->name),
		       "Correct the out-ports, so that they lead to an ETR, an ETF or an ETB.");
}

/* A tracer that names no CPU, or one that has another, may be the one that is missing. */
static bool is_stray(const struct component *tracer)
{
	if (tracer->cpu < 0)
		return true;
	/* The tracers are in the order of their CPUs. */
	for (int step = -1; step <= 1; step += 2)
		for (size_t n = tracer - graph.components + step;
		     n < graph.nr_components && graph.components[n].cpu == tracer->cpu; n += step)
			if (graph.components[n].state <= tracer->state)
				return true;
	return false;
}

static struct problem *explain_no_tracer(const char *cpu)
{
	char *strays = NULL;

	if (uses_acpi())
		return explain_acpi_no_tracer(cpu);
	for_each_component(tracer)
		if (tracer->kind == KIND_TRACER && is_stray(tracer))
			append(&strays, ", ", "%s", printable(tracer->name));
	return problem("no tracer", cpu, "no tracer in the device tree names it",
		       strays ? format("Correct the cpu property of %s.", strays) :
				"Add a tracer's node, whose cpu property points to the CPU's.");
}

/* Return what keeps @cpu from every sink, or NULL. @tracer is its own, or NULL. */
struct problem *explain_cpu(int cpu, const struct component *tracer)
{
	const char *name = format("CPU%d", cpu), *online = read_text(CPUS "/cpu%d/online", cpu);

	if (!tracer)
		return explain_no_tracer(name);
	if (!reaches_a_sink(tracer))
		return explain_component(tracer) ?: explain_no_sink(tracer);
	if (online && !strcmp(online, "0"))
		return problem("offline", name, "offline",
			       "Leave it out with --cpu, or as root, for each such CPU N:\n"
			       "echo 1 >" CPUS "/cpuN/online");
	return NULL;
}
