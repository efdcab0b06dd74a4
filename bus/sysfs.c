// SPDX-License-Identifier: GPL-2.0
/* Each device's directory on the coresight bus: its connections, and its registers. */
#include <linux/slab.h>
#include <linux/sysfs.h>

#include "bus/bus.h"
#include "device/log.h"
#include "device/regs.h"

cs_bus_type cs_bus = { .name = "coresight", .shutdown = cs_pm_shutdown };

/* Whether another driver has the bus's name; registering it would then warn. Called at load. */
bool cs_bus_name_is_taken(void)
{
	struct kset *buses = bus_get_kset(&amba_bustype)->kobj.kset;
	struct kobject *bus = kset_find_obj(buses, cs_bus.name);

	kobject_put(bus);
	return bus;
}

static ssize_t nr_links_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	struct cs_endpoint *endpoint;
	unsigned int count = 0;

	guard(mutex)(&cs_mutex);
	for_each_cs_endpoint(endpoint, to_cs_device(dev)->node)
		count += endpoint->peer && endpoint->peer->node->csdev;
	return sysfs_emit(buf, "%u\n", count);
}
static DEVICE_ATTR_RO(nr_links);

static struct attribute *links_attrs[] = { &dev_attr_nr_links.attr, NULL };
static const struct attribute_group links_group = { .name = "connections", .attrs = links_attrs };
__ATTRIBUTE_GROUPS(links);

static void cs_bus_link_as(struct cs_device *csdev, struct cs_device *peer, const char *name,
			   bool linked)
{
	struct kobject *dir = &csdev->dev->kobj;

	if (!linked)
		sysfs_remove_link_from_group(dir, links_group.name, name);
	else if (sysfs_add_link_to_group(dir, links_group.name, &peer->dev->kobj, name))
		pr_warn("%s: could not make the link connections/%s\n", csdev->name, name);
}

static void cs_bus_link_endpoint(const struct cs_endpoint *endpoint, bool linked)
{
	const struct cs_endpoint *other = endpoint->node->endpoints;
	unsigned int earlier = 0;
	char name[32];

	for (; other != endpoint; other = other->next)
		earlier += endpoint->is_input && other->is_input && other->peer &&
			   other->port == endpoint->port;
	snprintf(name, sizeof(name), earlier ? "%s:%u.%u" : "%s:%u",
		 endpoint->is_input ? "in" : "out", endpoint->port, earlier);
	cs_bus_link_as(endpoint->node->csdev, endpoint->peer->node->csdev, name, linked);
}

/* Make or remove the links at both ends of each connection of @csdev. Needs cs_mutex. */
void cs_bus_link(struct cs_device *csdev, bool linked)
{
	struct cs_endpoint *endpoint;
	struct cs_device *other;

	lockdep_assert_held(&cs_mutex);
	for_each_cs_device(other) {
		if (other == csdev || (!cs_device_is_associated(csdev, other) &&
				       !cs_device_is_associated(other, csdev)))
			continue;
		cs_bus_link_as(csdev, other, other->name, linked);
		cs_bus_link_as(other, csdev, csdev->name, linked);
	}
	for_each_cs_endpoint(endpoint, csdev->node) {
		if (!endpoint->peer || !endpoint->peer->node->csdev)
			continue;
		cs_bus_link_endpoint(endpoint, linked);
		cs_bus_link_endpoint(endpoint->peer, linked);
	}
}

static void cs_bus_release(struct device *dev)
{
	kfree(dev);
}

static const struct device_type cs_dev_type = { .groups = links_groups, .release = cs_bus_release };

/* Make the directory of @csdev, but do not tell udev yet. May sleep; not under cs_mutex. */
int cs_bus_add(struct cs_device *csdev)
{
	struct device *dev = kzalloc(sizeof(*dev), GFP_KERNEL);
	int err;

	lockdep_assert_not_held(&cs_mutex);
	if (!dev)
		return -ENOMEM;

	device_set_pm_not_required(dev);
	dev_set_drvdata(dev, csdev);
	dev_set_uevent_suppress(dev, true);
	dev->init_name = csdev->name;
	dev->bus = &cs_bus;
	dev->parent = csdev->parent;
	dev->type = &cs_dev_type;
	dev->groups = csdev->type->groups;
	csdev->dev = dev;

	err = device_register(dev);
	if (err)
		put_device(dev);
	return err;
}

struct cs_reading {
	struct cs_device *csdev;
	const struct cs_register *reg;
	bool done;
	u64 value;
};

static void cs_read_register(void *data)
{
	struct cs_reading *reading = data;
	const struct cs_register *reg = reading->reg;
	struct cs_device *csdev = reading->csdev;

	reading->done = !reg->is_readable || reg->is_readable(csdev);
	if (reading->done)
		reading->value = cs_reg_read(csdev, reg->low) |
				 (reg->high ? (u64)cs_readl(csdev, reg->high) << 32 : 0);
}

/*
 * The locks keep a sink stopped while it is read. Every traced switch waits for cs_path_lock,
 * so this never waits while holding it. A sink whose own lock is held is in use anyway.
 */
static void cs_read_stopped_sink(void *data)
{
	struct cs_reading *reading = data;

	raw_spin_lock(&cs_path_lock);
	if (raw_spin_trylock(&reading->csdev->lock)) {
		cs_read_register(reading);
		raw_spin_unlock(&reading->csdev->lock);
	}
	raw_spin_unlock(&cs_path_lock);
}

/* device_attribute::show, for a &struct cs_register. Takes cs_mutex. */
ssize_t cs_sysfs_show_register(struct device *dev, struct device_attribute *attr, char *buf)
{
	struct cs_device *csdev = to_cs_device(dev);
	struct cs_reading reading = { csdev, container_of(attr, struct cs_register, attr) };
	bool must_be_stopped = csdev->sink && reading.reg->is_readable;
	int err;

	guard(mutex)(&cs_mutex);
	err = cs_device_call(csdev, must_be_stopped ? cs_read_stopped_sink : cs_read_register,
			     &reading);
	if (err)
		return err;
	if (!reading.done)
		return cs_refuse_for(csdev, -EBUSY, CS_RUNNING,
				     "%s is running, and then its %s may not be read", csdev->name,
				     attr->attr.name);
	return sysfs_emit(buf, "0x%llx\n", reading.value);
}
