// SPDX-License-Identifier: GPL-2.0
/* The set of devices, and its locks. Each function needs cs_mutex. */
#include "device/sink.h"
#include "device/source.h"

DEFINE_MUTEX(cs_mutex);	/* see device.h */

/* Paths meet at their last links anyway, so a lock for each link would only cost more. */
DEFINE_RAW_SPINLOCK(cs_path_lock);

DEFINE_PER_CPU(struct cs_source *, cs_sources);
struct cpumask cs_online_cpus;
enum cs_system_state cs_system_state;

/* Return the device of @node, or else that of the next node that has one, or NULL. */
struct cs_device *cs_device_from(const struct cs_node *node)
{
	lockdep_assert_held(&cs_mutex);
	while (node && !node->csdev)
		node = node->next;
	return node ? node->csdev : NULL;
}

/* Return the tracer of @cpu, or NULL. */
struct cs_source *cs_source_of_cpu(unsigned int cpu)
{
	lockdep_assert_held(&cs_mutex);
	return per_cpu(cs_sources, cpu);
}

/* Whether a trigger of @cti, which may be any device, is wired to @csdev. */
bool cs_device_is_associated(const struct cs_device *cti, const struct cs_device *csdev)
{
	lockdep_assert_held(&cs_mutex);
	for (unsigned int i = 0; i < cti->nr_associated; i++)
		if (cti->associated[i] == csdev->node)
			return true;
	return false;
}

/* Return the node of the helper at an ETR's output, which may not have probed; or NULL. */
struct cs_node *cs_device_helper_node(const struct cs_device *csdev)
{
	struct cs_endpoint *endpoint;

	lockdep_assert_held(&cs_mutex);
	if (!csdev->sink || !csdev->sink->system_memory)
		return NULL;
	for_each_cs_endpoint(endpoint, csdev->node) {
		struct cs_node *node = endpoint->remote ? endpoint->remote->node : NULL;

		if (!endpoint->is_input && !endpoint->port && node && node->is_helper &&
		    (endpoint->peer || !node->enabled))
			return node;
	}
	return NULL;
}
