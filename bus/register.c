// SPDX-License-Identifier: GPL-2.0
/* Probing and removal: a device gets its node, its name and its files. Each function may sleep. */
#include <linux/clk.h>
#include <linux/property.h>
#include <linux/wait_bit.h>

#include "bus/bus.h"
#include "device/log.h"
#include "device/sink.h"
#include "device/source.h"

/*
 * Keeps a device's name while its directory is made or removed. cs_mutex cannot do that:
 * removing a file waits for its readers, who take cs_mutex.
 */
static DEFINE_MUTEX(naming_mutex);

static int cs_device_choose_name(struct cs_device *csdev)
{
	DECLARE_BITMAP(taken, CS_MAX_DEVICES) = {};
	struct cs_device *other;

	guard(mutex)(&cs_mutex);
	if (csdev->source && cs_source_of_cpu(csdev->source->cpu))
		return dev_err_probe(csdev->parent, -EEXIST, "CPU%u already has a tracer\n",
				     csdev->source->cpu);
	for_each_cs_device(other)
		if (other->number - csdev->number < CS_MAX_DEVICES &&
		    !strcmp(other->type->prefix, csdev->type->prefix))
			__set_bit(other->number - csdev->number, taken);
	csdev->number += find_first_zero_bit(taken, CS_MAX_DEVICES);
	snprintf(csdev->name, CS_NAME_SIZE, "%s%u", csdev->type->prefix, csdev->number);
	return 0;
}

/* Only its driver knows what a node really is, and so which ports it has. */
static void cs_device_check_port(const struct cs_device *csdev, struct cs_endpoint *endpoint)
{
	const struct cs_device_type *type = csdev->type;
	/* An ETR's output carries no trace: it is the ETR's way to memory. */
	bool to_memory = !endpoint->is_input && csdev->sink && csdev->sink->system_memory;

	if (!endpoint->peer || (endpoint->is_input && type->merges_all) ||
	    endpoint->port < (endpoint->is_input ? type->nr_inputs : type->nr_outputs) ||
	    (to_memory && endpoint->peer->node == cs_device_helper_node(csdev)))
		return;
	cs_graph_cut(endpoint);
	if (!to_memory)
		pr_err("%pfw: port out of range: this %s has no %s %u\n", endpoint->fwnode,
		       type->prefix, endpoint->is_input ? "input" : "output", endpoint->port);
}

static int cs_device_enter_graph(struct cs_device *csdev)
{
	struct cs_endpoint *endpoint;
	int err;

	guard(mutex)(&cs_mutex);
	err = cs_pmu_dir_add(csdev);
	if (err)
		return err;

	for_each_cs_endpoint(endpoint, csdev->node)
		cs_device_check_port(csdev, endpoint);
	csdev->node->csdev = csdev;
	cs_bus_link(csdev, true);
	if (csdev->source) {
		per_cpu(cs_sources, csdev->source->cpu) = csdev->source;
		cs_source_recheck(csdev->source);
	}
	return 0;
}

static int cs_device_publish(struct cs_device *csdev)
{
	int err;

	guard(mutex)(&naming_mutex);
	err = cs_device_choose_name(csdev);
	if (err)
		return err;
	err = cs_bus_add(csdev);
	if (err)
		return err;
	err = cs_device_enter_graph(csdev);
	if (err) {
		device_unregister(csdev->dev);
		return err;
	}

	/* Only now does the device have all its files and connections. */
	dev_set_uevent_suppress(csdev->dev, false);
	kobject_uevent(&csdev->dev->kobj, KOBJ_ADD);
	return 0;
}

static void cs_device_unregister(void *data)
{
	struct cs_device *csdev = data;

	mutex_lock(&naming_mutex);
	scoped_guard(mutex, &cs_mutex) {
		cs_bus_link(csdev, false);
		csdev->node->csdev = NULL;
		if (csdev->source)
			per_cpu(cs_sources, csdev->source->cpu) = NULL;
		cs_pmu_dir_remove(csdev);
	}
	device_unregister(csdev->dev);
	mutex_unlock(&naming_mutex);

	/* Users pin the module and nobody can unbind, so only a supplier that goes finds any. */
	if (READ_ONCE(csdev->users))
		pr_warn("%s: waiting for the recordings that use it to end\n", csdev->name);
	wait_var_event(&csdev->users, !READ_ONCE(csdev->users));
	irq_work_sync(&csdev->fault_work);
}

/*
 * Put @csdev in the graph until its driver unbinds. @csdev is zeroed, but for the fields
 * that a driver sets. Called at probe; takes cs_mutex.
 */
int devm_cs_device_register(struct cs_device *csdev)
{
	struct device *dev = csdev->parent;
	int err;

	if (!csdev->node)
		csdev->node = cs_graph_find_node(dev_fwnode(dev));
	if (!csdev->node || !csdev->node->enabled) {
		dev_warn(dev, "was not a trace node of the device tree at load\n");
		return -ENODEV;
	}
	/* Validation has said why. */
	if (!csdev->node->accepted)
		return -ENODEV;

	raw_spin_lock_init(&csdev->lock);
	cs_fault_init(csdev);
	if (csdev->sink)
		cs_demux_init(&csdev->sink->demux);
	csdev->nr_clocks = devm_clk_bulk_get_all(dev, &csdev->clocks);
	if (csdev->nr_clocks < 0)
		return dev_err_probe(dev, csdev->nr_clocks, "cannot get its clocks\n");

	dev_set_drvdata(dev, csdev);
	err = cs_device_publish(csdev);
	if (err)
		return err;
	return devm_add_action_or_reset(dev, cs_device_unregister, csdev);
}

/* Undo devm_cs_device_register() now. The device has to leave while its bus still powers it. */
void cs_device_release(struct cs_device *csdev)
{
	devm_release_action(csdev->parent, cs_device_unregister, csdev);
}

/* platform_driver::remove */
void cs_platform_device_remove(struct platform_device *pdev)
{
	cs_device_release(platform_get_drvdata(pdev));
}
