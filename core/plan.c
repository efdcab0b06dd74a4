// SPDX-License-Identifier: GPL-2.0
/* Choosing each CPU's sink and route, and refusing what cannot be done. */
#include <linux/cpumask.h>
#include <linux/slab.h>

#include "core/graph.h"
#include "core/log.h"
#include "core/plan.h"
#include "links/link.h"

static struct cs_sink *find_sink(u32 id)
{
	struct cs_component *comp;

	for_each_cs_component(comp)
		if (comp->sink && cs_sink_id(comp->sink) == id)
			return comp->sink;
	return NULL;
}

static int distance(const struct cs_component *from, const struct cs_component *to)
{
	struct cs_edge edges[CS_MAX_HOPS];

	return cs_graph_search(from, to, edges);
}

/* System memory beats on-chip memory; otherwise the nearest sink wins. */
static struct cs_sink *default_sink(const struct cs_source *source)
{
	int cost, best_cost = INT_MAX;
	struct cs_sink *best = NULL;
	struct cs_component *comp;

	for_each_cs_component(comp) {
		cost = comp->sink ? distance(&source->comp, comp) : -ENODEV;
		if (cost < 0)
			continue;
		if (!comp->sink->system_memory)
			cost += CS_MAX_HOPS;
		if (cost < best_cost) {
			best_cost = cost;
			best = comp->sink;
		}
	}
	return best;
}

static int hold(struct cs_plan *plan, struct cs_component *comp)
{
	struct cs_component **held;
	unsigned int i;
	int err;

	for (i = 0; i < plan->nr_held; i++)
		if (plan->held[i] == comp)
			return 0;

	held = krealloc_array(plan->held, plan->nr_held + 1, sizeof(*held), GFP_KERNEL);
	if (!held)
		return -ENOMEM;
	plan->held = held;

	err = cs_component_get_powered(comp);
	if (!err)
		held[plan->nr_held++] = comp;
	return err;
}

/*
 * A replicator goes at the pace of its slower output, so a trace port that the
 * source can reach has to be held stopped even though it is not on the route.
 */
static int hold_dead_ends(struct cs_plan *plan, const struct cs_source *source)
{
	struct cs_component *comp;
	int err;

	for_each_cs_component(comp) {
		if (comp->sink || comp->kind->nr_outputs || distance(&source->comp, comp) < 0)
			continue;
		err = hold(plan, comp);
		if (err)
			return err;
	}
	return 0;
}

static int hold_route(struct cs_plan *plan, const struct cs_route *route)
{
	int err = hold(plan, &route->sink->comp) ?: hold_dead_ends(plan, route->source);
	unsigned int i;

	for (i = route->nr_hops; !err && i--;)
		err = hold(plan, route->hops[i].link);
	return err ?: hold(plan, &route->source->comp);
}

static struct cs_hop make_hop(const struct cs_edge *in, const struct cs_edge *out)
{
	struct cs_component *link = cs_components[in->to];
	unsigned int port = link->kind->nr_outputs > 1 ? out->out_port : in->in_port;

	return (struct cs_hop){
		.link = link,
		.set_ports = link->kind->link->set_ports,
		.paths = &link->port_paths[port],
		.port_bit = BIT(port),
	};
}

/* Adds nothing, and succeeds, if @source does not reach @sink. */
static int add_route(struct cs_plan *plan, struct cs_source *source, struct cs_sink *sink,
		     const struct cs_options *options)
{
	struct cs_edge edges[CS_MAX_HOPS];
	struct cs_route *route;
	int length, i;

	length = sink ? cs_graph_search(&source->comp, &sink->comp, edges) : -ENODEV;
	if (length < 0)
		return 0;

	route = kzalloc(struct_size(route, hops, length - 1), GFP_KERNEL);
	if (!route)
		return -ENOMEM;
	plan->routes[source->cpu] = route;

	route->source = source;
	route->sink = sink;
	route->nr_hops = length - 1;
	for (i = 0; i < length - 1; i++)
		route->hops[i] = make_hop(&edges[i], &edges[i + 1]);

	return source->ops->configure(source, options, &route->config) ?: hold_route(plan, route);
}

/* A task that may run anywhere is refused only if it could be traced nowhere. */
static int check_coverage(const struct cs_plan *plan, int cpu, const struct cs_sink *sink,
			  unsigned int nr_tracers)
{
	const char *goal = sink ? sink->comp.name : "a sink";
	unsigned int i, nr_routes = 0;
	int missing = -1;

	for_each_possible_cpu(i) {
		if (plan->routes[i])
			nr_routes++;
		else if (missing < 0 && cpu_online(i))
			missing = i;
	}

	if (cpu >= 0 && !nr_tracers)
		return cs_refuse(-ENODEV, "CPU%d has no tracer", cpu);
	if (cpu >= 0 && !nr_routes)
		return cs_refuse(-ENODEV, "there is no route from CPU%d to %s", cpu, goal);
	if (!nr_tracers)
		return cs_refuse(-ENODEV, "no CPU has a tracer");
	if (!nr_routes)
		return cs_refuse(-ENODEV, "there is no route from any CPU to %s", goal);
	if (cpu < 0 && missing >= 0)
		cs_explain("some CPUs have no route to %s: time on CPU%d will be a gap",
			   goal, missing);
	return 0;
}

static int add_routes(struct cs_plan *plan, int cpu, u32 sink_id, const struct cs_options *options)
{
	unsigned int nr_tracers = 0;
	struct cs_sink *sink = NULL;
	struct cs_component *comp;
	int err;

	guard(mutex)(&cs_mutex);
	if (sink_id) {
		sink = find_sink(sink_id);
		if (!sink)
			return cs_refuse(-EINVAL,
					 "no sink has the sinkid %#x: see the PMU's sinks directory",
					 sink_id);
	}

	for_each_cs_component(comp) {
		if (!comp->source || (cpu >= 0 && comp->source->cpu != cpu))
			continue;
		nr_tracers++;
		err = add_route(plan, comp->source, sink ?: default_sink(comp->source), options);
		if (err)
			return err;
	}
	return check_coverage(plan, cpu, sink, nr_tracers);
}

/**
 * cs_plan_create_powered() - plan a recording, and power and claim its hardware
 * @cpu: the CPU to trace, or -1 for all
 * @sink_id: cs_sink_id() of the sink, or 0 for each CPU's default
 * @options: what to trace
 *
 * Context: may sleep. Takes cs_mutex.
 * Return: the plan, or an error pointer after logging the reason.
 */
struct cs_plan *cs_plan_create_powered(int cpu, u32 sink_id, const struct cs_options *options)
{
	struct cs_plan *plan = kzalloc(struct_size(plan, routes, nr_cpu_ids), GFP_KERNEL);
	int err;

	if (!plan)
		return ERR_PTR(-ENOMEM);
	kref_init(&plan->kref);

	err = add_routes(plan, cpu, sink_id, options);
	if (err) {
		cs_plan_put_powered(plan);
		return ERR_PTR(err);
	}
	return plan;
}

/* Share @plan and its power. Any context. */
struct cs_plan *cs_plan_get_powered(struct cs_plan *plan)
{
	kref_get(&plan->kref);
	return plan;
}

static void release(struct kref *kref)
{
	struct cs_plan *plan = container_of(kref, struct cs_plan, kref);
	unsigned int cpu;

	scoped_guard(mutex, &cs_mutex)
		while (plan->nr_held)
			cs_component_put_powered(plan->held[--plan->nr_held]);

	for_each_possible_cpu(cpu)
		kfree(plan->routes[cpu]);
	kfree(plan->held);
	kfree(plan);
}

/* Drop a share of @plan, and with the last its power. May sleep; takes cs_mutex. */
void cs_plan_put_powered(struct cs_plan *plan)
{
	kref_put(&plan->kref, release);
}

/* Refuse unless every tracer has @needed address comparators. May sleep; takes cs_mutex. */
int cs_plan_check_comparators(unsigned int needed)
{
	struct cs_component *comp;

	guard(mutex)(&cs_mutex);
	for_each_cs_component(comp)
		if (comp->source && comp->source->nr_comparators < needed)
			return cs_refuse(-ENOSPC,
					 "the filters need %u address comparators and %s has %u",
					 needed, comp->name, comp->source->nr_comparators);
	return 0;
}
