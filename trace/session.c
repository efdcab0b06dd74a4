// SPDX-License-Identifier: GPL-2.0
/* Choosing each CPU's sink and path, holding their devices, and refusing what cannot be done. */
#include <linux/cpumask.h>
#include <linux/slab.h>

#include "bus/bus.h"
#include "device/log.h"
#include "trace/session.h"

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

	if (cs_session_holds(session, csdev))
		return 0;
	held = krealloc_array(session->held, session->nr_held + 1, sizeof(*held),
			      GFP_KERNEL_ACCOUNT);
	if (!held)
		return cs_no_memory("a recording's paths");
	session->held = held;

	err = cs_device_get_powered(csdev);
	if (!err)
		held[session->nr_held++] = csdev;
	return err;
}

/*
 * A replicator goes at the pace of its slower output, so a trace port that @source can reach
 * has to be held stopped, although it is not on the path.
 */
static int cs_session_hold_ports(struct cs_session *session, const struct cs_source *source)
{
	struct cs_node *node;
	int err = 0;

	for_each_cs_node(node) {
		if (err || !node->enabled ||
		    !(node->csdev ? node->csdev->type->is_trace_port : node->is_trace_port))
			continue;
		cs_graph_search(source->csdev.node, source->csdev.node, 0);
		if (node->hops == CS_UNREACHED)
			continue;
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
	bool is_dense = options.cycle_counts || options.branch_broadcast;
	const char *missing;
	static u64 serial;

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
	/* Kernel trace has the steps in it. If it is dense, they could outrun themselves. */
	path->has_steps = source->ops->search && path->sink->system_memory &&
			  !(path->traces_kernel && is_dense);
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
	session->paths[source->cpu] = path;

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
static int cs_session_hold_source(struct cs_session *session, struct cs_source *source,
				  bool exclusive)
{
	bool is_online = cs_cpu_is_online(source->cpu);
	struct cs_device *csdev = &source->csdev;
	int err;

	if (!is_online && !source->known)
		return cs_refuse_for(csdev, -ENODEV, CS_OFFLINE,
				     "CPU%u is offline, and its tracer has never been seen",
				     source->cpu);
	if (source->reserved)
		return cs_refuse_for(csdev, -EBUSY, CS_SYSFS_USER,
				     "%s was enabled through sysfs: write 0 to its enable_source",
				     csdev->name);
	if (exclusive && csdev->users)
		return cs_refuse_for(csdev, -EBUSY, CS_PERF_USER,
				     "a perf event has %s: end that recording first", csdev->name);

	err = cs_session_hold(session, csdev);
	if (err)
		return err;
	source->reserved = exclusive;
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
		err = cs_session_hold_source(session, source, params->exclusive);
	cs_reason_catch(NULL);
	if (!err)
		return cs_session_add_path(session, params, source, sink);

	reason->cpu = cpu;
	if (cpu < CS_MAX_CPUS)
		session->causes[cpu] = reason->cause;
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
	    reason.cause == CS_OFFLINE || (sink && reason.cause == CS_NO_PATH) ||
	    !cs_can_trace_any(sink))
		return cs_reason_report(&reason);
	return cs_session_do_without(&reason);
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

	memset(session->causes, CS_LATE_CPU, sizeof(session->causes));
	for_each_cpu(cpu, &cs_online_cpus) {
		ret = cs_session_add_cpu(session, params, cpu, sink, &reason);
		if (ret < 0)
			return ret;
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

static int cs_session_fill(struct cs_session *session, const struct cs_session_params *params)
{
	struct cs_sink *sink = NULL;
	struct cs_device *csdev;

	guard(mutex)(&cs_mutex);
	for_each_cs_device(csdev)
		if (params->sink_id && csdev->sink && cs_sink_id(csdev->sink) == params->sink_id)
			sink = csdev->sink;
	if (params->sink_id && !sink)
		return cs_refuse(-EINVAL, CS_INVALID,
				 "no sink has the sinkid %#x: see the PMU's sinks directory",
				 params->sink_id);
	if (params->cpu < 0)
		return cs_session_add_all(session, params, sink);
	return cs_session_add_one(session, params, sink);
}

/*
 * Find the paths that @params ask for, and power and claim their devices. Returns the session,
 * or an error pointer after saying why. May sleep; takes cs_mutex.
 */
struct cs_session *cs_session_create_powered(const struct cs_session_params *params)
{
	struct cs_session *session;
	int err;

	session = kzalloc(struct_size(session, paths, nr_cpu_ids), GFP_KERNEL_ACCOUNT);
	if (!session)
		return ERR_PTR(cs_no_memory("a recording's paths"));
	kref_init(&session->kref);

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
	unsigned int cpu;

	guard(mutex)(&cs_mutex);
	for_each_possible_cpu(cpu) {
		if (session->paths[cpu] && session->paths[cpu]->priority == CS_PRIORITY_HIGH)
			cs_path_keep(session->paths[cpu], -1);
		kfree(session->paths[cpu]);
	}
	while (session->nr_held) {
		csdev = session->held[--session->nr_held];
		/* If the tracer was reserved, that was for this session. */
		if (csdev->source)
			csdev->source->reserved = false;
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
