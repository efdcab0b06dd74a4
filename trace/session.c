// SPDX-License-Identifier: GPL-2.0
/* Choosing each CPU's sink and path, holding their devices, and refusing what cannot be done. */
#include <linux/cpumask.h>
#include <linux/slab.h>

#include "bus/bus.h"
#include "device/log.h"
#include "trace/session.h"

/* Called under cs_mutex when the devices' counts of planned paths may have changed. */
RAW_NOTIFIER_HEAD(cs_session_notifiers);

/* Whether @session keeps @csdev powered and claimed. Any context, no lock. */
bool cs_session_holds(const struct cs_session *session, const struct cs_device *csdev)
{
	for (unsigned int i = 0; i < session->nr_held; i++)
		if (session->held[i] == csdev)
			return true;
	return false;
}

static int cs_session_hold(struct cs_session *session, struct cs_device *csdev)
{
	struct cs_device **held;
	int err;

	held = krealloc_array(session->held, roundup_pow_of_two(session->nr_held + 1),
			      sizeof(*held), GFP_KERNEL_ACCOUNT);
	if (!held)
		return cs_no_memory("a recording's paths");
	session->held = held;

	err = cs_device_get_powered(csdev);
	if (!err)
		held[session->nr_held++] = csdev;
	return err;
}

/* Return the trace port number @n of those that @source reaches, or NULL. */
static struct cs_node *cs_find_trace_port(const struct cs_source *source, unsigned int n)
{
	struct cs_node *node = source->csdev.node;

	for (cs_graph_search(node, node, 0); node; node = node->next_reached)
		if ((node->csdev ? node->csdev->type->is_trace_port : node->is_trace_port) && !n--)
			break;
	return node;
}

/*
 * A replicator goes at the pace of its slower output, so a trace port that @source can reach
 * has to be held stopped, although it is not on the path.
 */
static int cs_session_hold_ports(struct cs_session *session, const struct cs_source *source)
{
	struct cs_node *node;
	int err = 0;

	for (unsigned int n = 0; !err && (node = cs_find_trace_port(source, n)); n++) {
		if (node->csdev)
			err = cs_session_hold(session, node->csdev);
		else
			pr_warn_once("%pfw: has not probed, so nothing stops it from holding up trace\n",
				     node->fwnode);
	}
	return err;
}

static int cs_session_hold_path(struct cs_session *session, const struct cs_path *path)
{
	int err = cs_session_hold(session, &path->sink->csdev);

	if (!err)
		err = cs_session_hold_ports(session, path->source);
	for (unsigned int i = path->nr_nodes; !err && i--;)
		err = cs_session_hold(session, path->nodes[i].link);
	return err;
}

static int cs_session_configure(struct cs_path *path, struct cs_options options)
{
	struct cs_source *source = path->source;
	struct cs_device *csdev = &source->csdev;
	const char *missing;
	static u64 serial;

	if (options.are_hints)
		cs_drop_missing_options(source->caps, &options);
	if (source->return_stack_is_hint && !source->caps[CS_CAN_RETSTACK])
		options.return_stack = false;
	missing = cs_missing_option(source->caps, &options);
	if (missing)
		return cs_refuse_for(csdev, -EOPNOTSUPP, CS_UNSUPPORTED,
				     "%s, the tracer of CPU%u, lacks the option %s", csdev->name,
				     source->cpu, missing);
	if (cs_counters_needed(&options) > source->caps[CS_COUNTERS])
		return cs_refuse_for(csdev, -ENOSPC, CS_UNSUPPORTED,
				     "strobing and timestamp_interval together need %u counters and %s has %u",
				     cs_counters_needed(&options), csdev->name,
				     source->caps[CS_COUNTERS]);

	source->ops->configure(source, &options, &path->config);
	path->config.serial = ++serial;
	path->traces_kernel = options.el1 || options.el2;
	path->is_dense = options.cycle_counts || options.branch_broadcast;
	/* Kernel trace has the steps in it. If it is dense, they could outrun themselves. */
	path->has_steps = source->ops->search && path->sink->system_memory &&
			  !(path->traces_kernel && path->is_dense);
	return 0;
}

/* Count @path, of @session, in (@delta 1) or out (-1). */
static void cs_session_plan(const struct cs_session *session, const struct cs_path *path, int delta)
{
	if (session->in_background)
		return;
	path->sink->csdev.planned_into += delta;
	path->sink->csdev.planned_to_stop += session->stops_on_flush ? delta : 0;
	for (unsigned int i = 0; i < path->nr_nodes; i++)
		path->nodes[i].link->planned_across += delta;
}

/* A trigger that stopped a shared sink would end the trace of all its users. */
static int cs_session_check_triggers(const struct cs_path *path)
{
	for (unsigned int i = 0; i <= path->nr_nodes; i++) {
		struct cs_device *csdev = i ? path->nodes[i - 1].link : &path->sink->csdev;

		if (csdev->planned_to_stop &&
		    csdev->planned_into + csdev->planned_across != csdev->planned_to_stop)
			return cs_refuse_for(csdev, -EBUSY, CS_TRIGGER_USER,
					     "%s has 1 in its stop_on_flush, so sysfs cannot share it with another recording",
					     csdev->name);
	}
	return 0;
}

/* Give @session the path from @source, which it holds, to @sink. A failure refuses it whole. */
static int cs_session_add_path(struct cs_session *session, const struct cs_session_params *params,
			       struct cs_source *source, struct cs_sink *sink)
{
	struct cs_path *path = cs_path_create(source, sink);
	int err;

	if (!path)
		return cs_no_memory("a recording's paths");
	session->cpus[source->cpu - session->first_cpu].path = path;
	cs_session_plan(session, path, 1);
	err = cs_session_check_triggers(path);
	if (err)
		return err;

	err = params->try_hop ? cs_path_try_port(path, params->try_hop, params->try_port) : 0;
	if (err)
		return err;
	err = cs_session_configure(path, params->options);
	if (err)
		return err;
	err = cs_session_hold_path(session, path);
	if (err)
		return err;

	session->reveals_kernel |= source->reveals_kernel;
	path->priority = params->priority;
	if (path->priority == CS_PRIORITY_HIGH)
		session->contended |= cs_path_keep(path, 1);
	return 0;
}

/* The claim for its first user checks a tracer, so one that has failed gets another chance. */
static int cs_session_hold_source(struct cs_session *session, struct cs_source *source)
{
	bool is_online = cs_cpu_is_online(source->cpu);
	struct cs_device *csdev = &source->csdev;
	int err;

	if (!is_online && !source->known)
		return cs_refuse_for(csdev, -ENODEV, CS_OFFLINE,
				     "CPU%u is offline, and its tracer has never been seen",
				     source->cpu);
	if (source->reserved && !session->in_background)
		return cs_refuse_for(csdev, -EBUSY, CS_SYSFS_USER,
				     "%s was enabled through sysfs: write 0 to its enable_source",
				     csdev->name);
	if (session->exclusive && csdev->users > source->in_background)
		return cs_refuse_for(csdev, -EBUSY, CS_PERF_USER,
				     "a perf event has %s: end that recording first", csdev->name);

	err = cs_session_hold(session, csdev);
	if (err)
		return err;
	source->reserved |= session->exclusive;
	source->in_background |= session->in_background;
	if (is_online && csdev->users == 1)
		cs_pmu_dir_list_source(source, true);
	return 0;
}

/* Check that @source can use *@sink, or if that is NULL put its default sink there. */
static int cs_session_choose_sink(const struct cs_source *source, struct cs_sink **sink)
{
	const struct cs_fault *fault;

	if (*sink)
		cs_path_measure(source);
	else
		*sink = cs_path_default_sink(source);
	if (!*sink || (*sink)->csdev.node->hops == CS_UNREACHED)
		return cs_refuse(-ENODEV, CS_NO_PATH, "there is no path from CPU%d to %s",
				 source->cpu, *sink ? (*sink)->csdev.name : "a sink");

	if (!cs_graph_id_is_clear(source->csdev.node, (*sink)->csdev.node))
		return cs_refuse(-ENOSPC, CS_NO_TRACE_ID,
				 "CPU%d has no trace ID of its own at %s, which %u tracers reach: the limit is 111",
				 source->cpu, (*sink)->csdev.name, (*sink)->csdev.node->nr_sources);

	/* For a CPU that has never been online, the tracer has the better reason. */
	fault = READ_ONCE((*sink)->unusable_reason);
	return fault && source->known ? cs_refuse_fault(&(*sink)->csdev, fault) : 0;
}

/*
 * Give @session a path from @cpu to @sink, or to its default sink if that is NULL. Returns 0,
 * an error that has been reported, or 1 if the session may do without that CPU. Then the
 * reason is in @reason, for the caller to report.
 */
static int cs_session_add_cpu(struct cs_session *session, const struct cs_session_params *params,
			      int cpu, struct cs_sink *sink, struct cs_reason *reason)
{
	struct cs_source *source = cs_source_of_cpu(cpu);
	int err;

	cs_reason_catch(reason);
	if (source)
		err = cs_session_choose_sink(source, &sink);
	else
		err = cs_refuse(-ENODEV, CS_NO_TRACER, "CPU%d has no tracer", cpu);
	if (!err)
		err = cs_session_hold_source(session, source);
	cs_reason_catch(NULL);
	if (!err)
		return cs_session_add_path(session, params, source, sink);

	reason->cpu = cpu;
	session->cpus[cpu - session->first_cpu].cause = reason->cause;
	return err == -ENOMEM ? cs_reason_report(reason) : 1;
}

/* Whether some online CPU can be traced to @chosen, or to its default sink. Reports nothing. */
static bool cs_can_trace_any(struct cs_sink *chosen)
{
	struct cs_reason ignored;
	struct cs_device *csdev;

	cs_reason_catch(&ignored);
	for_each_cs_device(csdev) {
		struct cs_sink *sink = chosen;

		if (csdev->source && csdev->source->listed && !csdev->source->reserved &&
		    !cs_session_choose_sink(csdev->source, &sink) &&
		    !cs_device_get_powered(csdev)) {
			cs_device_put_powered(csdev);
			break;
		}
	}
	cs_reason_catch(NULL);
	return csdev;
}

/* Turn the refusal of one CPU into a notice, report that, and return 0. */
static int cs_session_do_without(struct cs_reason *reason)
{
	size_t length = strlen(reason->text);

	snprintf(reason->text + length, sizeof(reason->text) - length,
		 "; time on CPU%d will be a gap", reason->cpu);
	reason->err = 0;
	return cs_reason_report(reason);
}

static int cs_session_add_one(struct cs_session *session, const struct cs_session_params *params,
			      struct cs_sink *sink)
{
	struct cs_reason reason;
	int ret = cs_session_add_cpu(session, params, params->cpu, sink, &reason);

	if (ret <= 0)
		return ret;
	/* What the caller has chosen or can end is no defect of the CPU. */
	if (!params->is_one_of_many || reason.cause == CS_SYSFS_USER ||
	    reason.cause == CS_OFFLINE || reason.cause == CS_NO_TRACE_ID ||
	    (sink && reason.cause == CS_NO_PATH) || !cs_can_trace_any(sink))
		return cs_reason_report(&reason);
	return cs_session_do_without(&reason);
}

/*
 * Leave each trace ID to one online CPU, and to one of @wanted if it can be. The others get the
 * cause CS_NO_TRACE_ID. Says why if two of @wanted have one ID.
 */
static int cs_session_share_ids(struct cs_session *session, const struct cpumask *wanted)
{
	u16 owners[CS_NR_IDS] = {};	/* by ID, one more than the CPU */
	struct cs_source *source;
	int cpu, owner;

	for_each_cpu(cpu, &cs_online_cpus) {
		source = cs_source_of_cpu(cpu);
		if (!source || (source->csdev.node->lacks_id && !source->csdev.node->has_trbe))
			continue;
		owner = owners[source->trace_id] - 1;
		if (owner >= 0 && !cpumask_test_cpu(cpu, wanted)) {
			session->cpus[cpu].cause = CS_NO_TRACE_ID;
			continue;
		}
		if (owner >= 0 && cpumask_test_cpu(owner, wanted))
			return cs_refuse(-ENOSPC, CS_NO_TRACE_ID,
					 "CPU%d and CPU%d have one trace ID, and perf decodes no ring with both: drop --per-thread, or give the task fewer CPUs",
					 owner, cpu);
		if (owner >= 0)
			session->cpus[owner].cause = CS_NO_TRACE_ID;
		owners[source->trace_id] = cpu + 1;
	}
	return 0;
}

/*
 * A task that may run anywhere is refused only if it could be traced nowhere. It is not
 * traced on a CPU that is offline now, since perf could not decode that CPU's trace.
 */
static int cs_session_add_all(struct cs_session *session, const struct cs_session_params *params,
			      struct cs_sink *sink)
{
	struct cs_reason reason, refusal = { .cause = CS_NO_TRACER };
	bool accepted = false, is_first = true;
	int cpu, ret;

	for_each_possible_cpu(cpu)
		session->cpus[cpu].cause = CS_LATE_CPU;
	ret = params->wanted ? cs_session_share_ids(session, params->wanted) : 0;
	if (ret)
		return ret;

	for_each_cpu(cpu, &cs_online_cpus) {
		if (session->cpus[cpu].cause == CS_NO_TRACE_ID)
			continue;
		ret = cs_session_add_cpu(session, params, cpu, sink, &reason);
		if (ret < 0)
			return ret;
		if (ret && reason.cause == CS_NO_TRACE_ID && params->wanted &&
		    cpumask_test_cpu(cpu, params->wanted))
			return cs_reason_report(&reason);
		accepted |= !ret || (is_first && cs_can_trace_any(sink));
		is_first = false;
		if (ret && accepted)
			cs_session_do_without(&reason);
		/* The first fault of a device says more than a missing tracer or path does. */
		else if (ret && reason.cause != CS_NO_TRACER &&
			 (refusal.cause == CS_NO_TRACER || refusal.cause == CS_NO_PATH))
			refusal = reason;
	}

	if (accepted)
		return 0;
	if (refusal.cause == CS_NO_TRACER)
		return cs_refuse(-ENODEV, CS_NO_TRACER, "no CPU has a tracer");
	if (refusal.cause == CS_NO_PATH)
		return cs_refuse(-ENODEV, CS_NO_PATH, "there is no path from any CPU to %s",
				 sink ? sink->csdev.name : "a sink");
	return cs_reason_report(&refusal);
}

static struct cs_sink *cs_find_sink(u32 id)
{
	struct cs_device *csdev;

	for_each_cs_device(csdev)
		if (csdev->sink && cs_sink_id(csdev->sink) == id)
			return csdev->sink;
	return NULL;
}

static int cs_session_fill(struct cs_session *session, const struct cs_session_params *params)
{
	struct cs_sink *sink;
	int err;

	guard(mutex)(&cs_mutex);
	sink = params->sink_id ? cs_find_sink(params->sink_id) : NULL;
	if (params->sink_id && !sink)
		return cs_refuse(-EINVAL, CS_INVALID,
				 "no sink has the sinkid %#x: see the PMU's sinks directory",
				 params->sink_id);
	err = params->cpu < 0 ? cs_session_add_all(session, params, sink) :
				cs_session_add_one(session, params, sink);
	if (!err)
		raw_notifier_call_chain(&cs_session_notifiers, 0, NULL);
	return err;
}

/*
 * Find the paths that @params ask for, and power and claim their devices. Returns the session,
 * or an error pointer after saying why. May sleep; takes cs_mutex.
 */
struct cs_session *cs_session_create_powered(const struct cs_session_params *params)
{
	unsigned int nr_cpus = params->cpu < 0 ? nr_cpu_ids : 1;
	struct cs_session *session;
	int err;

	session = kzalloc(struct_size(session, cpus, nr_cpus), GFP_KERNEL_ACCOUNT);
	if (!session)
		return ERR_PTR(cs_no_memory("a recording's paths"));
	kref_init(&session->kref);
	session->first_cpu = max(params->cpu, 0);
	session->nr_cpus = nr_cpus;
	session->exclusive = params->exclusive;
	session->in_background = params->in_background;
	session->stops_on_flush = params->stops_on_flush;

	err = cs_session_fill(session, params);
	if (err) {
		cs_session_put_powered(session);
		return ERR_PTR(err);
	}
	return session;
}

static void cs_session_release(struct kref *kref)
{
	struct cs_session *session = container_of(kref, struct cs_session, kref);
	struct cs_device *csdev;
	struct cs_path *path;

	guard(mutex)(&cs_mutex);
	for (unsigned int i = 0; i < session->nr_cpus; i++) {
		path = session->cpus[i].path;
		if (path && path->priority == CS_PRIORITY_HIGH)
			cs_path_keep(path, -1);
		if (path)
			cs_session_plan(session, path, -1);
		kfree(path);
	}
	raw_notifier_call_chain(&cs_session_notifiers, 0, NULL);
	while (session->nr_held) {
		csdev = session->held[--session->nr_held];
		if (csdev->source) {
			csdev->source->reserved &= !session->exclusive;
			csdev->source->in_background &= !session->in_background;
		}
		cs_device_put_powered(csdev);
	}
	kfree(session->held);
	kfree(session);
}

/* Drop a share of @session, and with the last share its power. May sleep; takes cs_mutex. */
void cs_session_put_powered(struct cs_session *session)
{
	kref_put(&session->kref, cs_session_release);
}
