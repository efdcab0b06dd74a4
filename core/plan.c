// SPDX-License-Identifier: GPL-2.0
/* Choosing each CPU's sink and route, and refusing what cannot be done. */
#include <linux/cpumask.h>
#include <linux/slab.h>

#include "core/graph.h"
#include "core/log.h"
#include "core/plan.h"
#include "core/power.h"
#include "core/sysfs.h"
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

	held = krealloc_array(plan->held, plan->nr_held + 1, sizeof(*held), GFP_KERNEL_ACCOUNT);
	if (!held)
		return cs_no_memory("a recording's routes");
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
	return err;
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

/* @edges, @length of them, lead from a tracer that the plan holds to a sink. */
static int add_route(struct cs_plan *plan, const struct cs_edge *edges, int length,
		     const struct cs_options *options)
{
	struct cs_source *source = cs_components[edges[0].from]->source;
	struct cs_route *route;
	int i;

	route = kzalloc(struct_size(route, hops, length - 1), GFP_KERNEL_ACCOUNT);
	if (!route)
		return cs_no_memory("a recording's routes");
	plan->routes[source->cpu] = route;

	route->source = source;
	route->traces_kernel = options->el1 || options->el2;
	route->sink = cs_components[edges[length - 1].to]->sink;
	route->nr_hops = length - 1;
	for (i = 0; i < length - 1; i++)
		route->hops[i] = make_hop(&edges[i], &edges[i + 1]);

	return source->ops->configure(source, options, &route->config) ?: hold_route(plan, route);
}

/* Its first user examines a tracer, so one that was found wanting gets another chance. */
static int hold_source(struct cs_plan *plan, struct cs_source *source)
{
	bool is_online = cs_power_cpu_is_online(source->cpu);
	int err;

	if (!is_online && !source->known)
		return cs_refuse(-ENODEV, "CPU%u is offline, and its tracer has never been seen",
				 source->cpu);
	err = hold(plan, &source->comp);
	if (!err && is_online && source->comp.users == 1)
		cs_sysfs_list_cpu(source, true);
	return err;
}

/* Explain the CPUs that have no route to @sink. @tried has those that do. */
static int check_coverage(int cpu, const struct cs_sink *sink, unsigned int nr_tracers,
			  const unsigned long *tried)
{
	const char *goal = sink ? sink->comp.name : "a sink";
	bool none = bitmap_empty(tried, CS_MAX_CPUS);
	unsigned int i;

	if (cpu >= 0 && !nr_tracers)
		return cs_refuse(-ENODEV, "CPU%d has no tracer", cpu);
	if (cpu >= 0 && none)
		return cs_refuse(-ENODEV, "there is no route from CPU%d to %s", cpu, goal);
	if (!nr_tracers)
		return cs_refuse(-ENODEV, "no CPU has a tracer");
	if (none)
		return cs_refuse(-ENODEV, "there is no route from any CPU to %s", goal);

	for_each_online_cpu(i) {
		if (cpu < 0 && (i >= CS_MAX_CPUS || !test_bit(i, tried))) {
			cs_explain("some CPUs have no route to %s: time on CPU%u will be a gap",
				   goal, i);
			break;
		}
	}
	return 0;
}

/*
 * A task that may run anywhere is refused only if it could be traced nowhere. It
 * is not traced on a CPU that is offline now, since perf could not decode that.
 */
static int add_routes(struct cs_plan *plan, int cpu, struct cs_sink *chosen,
		      const struct cs_options *options)
{
	DECLARE_BITMAP(tried, CS_MAX_CPUS) = {};
	unsigned int nr_tracers = 0, nr_routes = 0;
	struct cs_edge edges[CS_MAX_HOPS];
	int err, length, refusal = 0;
	struct cs_component *comp;

	for_each_cs_component(comp) {
		struct cs_source *source = comp->source;
		struct cs_sink *sink;

		if (!source ||
		    (cpu < 0 ? !cs_power_cpu_is_online(source->cpu) : source->cpu != cpu))
			continue;
		nr_tracers++;
		sink = chosen ?: default_sink(source);
		length = sink ? cs_graph_search(comp, &sink->comp, edges) : -ENODEV;
		if (length < 0)
			continue;

		__set_bit(source->cpu, tried);
		err = hold_source(plan, source);
		if (err && err != -ENOMEM) {
			refusal = err;
			continue;
		}
		err = err ?: add_route(plan, edges, length, options);
		if (err)
			return err;
		nr_routes++;
	}
	return refusal && !nr_routes ? refusal : check_coverage(cpu, chosen, nr_tracers, tried);
}

static int fill(struct cs_plan *plan, int cpu, u32 sink_id, const struct cs_options *options)
{
	struct cs_sink *sink;

	guard(mutex)(&cs_mutex);
	sink = sink_id ? find_sink(sink_id) : NULL;
	if (sink_id && !sink)
		return cs_refuse(-EINVAL,
				 "no sink has the sinkid %#x: see the PMU's sinks directory",
				 sink_id);
	return add_routes(plan, cpu, sink, options);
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
	struct cs_plan *plan = kzalloc(struct_size(plan, routes, nr_cpu_ids), GFP_KERNEL_ACCOUNT);
	int err;

	if (!plan)
		return ERR_PTR(cs_no_memory("a recording's routes"));
	kref_init(&plan->kref);

	err = fill(plan, cpu, sink_id, options);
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
		if (comp->source && comp->source->known && comp->source->nr_comparators < needed)
			return cs_refuse(-ENOSPC,
					 "the filters need %u address comparators and %s has %u",
					 needed, comp->name, comp->source->nr_comparators);
	return 0;
}
