// SPDX-License-Identifier: GPL-2.0
/*
 * The files that scripts trace with. enable_sink marks a sink, and enable_source opens a session
 * to the nearest marked sink.
 */
#include <linux/module.h>
#include <linux/slab.h>

#include "bus/bus.h"
#include "device/log.h"
#include "sysfs/sysfs.h"

static LIST_HEAD(sinks);

static struct cs_sysfs_sink *cs_sysfs_sink_of(struct device *dev)
{
	struct cs_sysfs_sink *sink;

	lockdep_assert_held(&cs_sysfs_mutex);
	list_for_each_entry(sink, &sinks, node)
		if (sink->sink == to_cs_device(dev)->sink)
			return sink;
	return NULL;
}

static struct cs_sysfs_sink *cs_nearest_enabled_sink(const struct cs_source *source)
{
	struct cs_sysfs_sink *sink, *nearest = NULL;
	u32 least = CS_UNREACHED;

	guard(mutex)(&cs_mutex);
	cs_path_measure(source);
	list_for_each_entry(sink, &sinks, node) {
		if (sink->enabled && sink->sink->csdev.node->hops < least) {
			least = sink->sink->csdev.node->hops;
			nearest = sink;
		}
	}
	return nearest;
}

static int cs_sysfs_enable_source(struct cs_source *source)
{
	struct cs_sysfs_sink *sink = cs_nearest_enabled_sink(source);

	if (!sink)
		return cs_refuse(-EINVAL, CS_INVALID,
				 "%s reaches no sink that has 1 in its enable_sink",
				 source->csdev.name);
	return cs_sysfs_session_open(source, sink);
}

static int cs_refuse_number(const struct device_attribute *attr)
{
	return cs_refuse(-EINVAL, CS_INVALID, "%s takes a number", attr->attr.name);
}

static ssize_t enable_source_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	guard(mutex)(&cs_sysfs_mutex);
	return sysfs_emit(buf, "%d\n", !!cs_sysfs_session_of(to_cs_device(dev)->source->cpu));
}

static ssize_t enable_source_store(struct device *dev, struct device_attribute *attr,
				   const char *buf, size_t count)
{
	struct cs_source *source = to_cs_device(dev)->source;
	unsigned long on;
	int err = 0;

	if (kstrtoul(buf, 10, &on))
		return cs_refuse_number(attr);
	/* A session pins the module, which it cannot do once unloading has begun. */
	if (!try_module_get(THIS_MODULE))
		return -ENODEV;

	mutex_lock(&cs_sysfs_mutex);
	if (!on)
		cs_sysfs_session_close(source->cpu);
	else if (!cs_sysfs_session_of(source->cpu))
		err = cs_sysfs_enable_source(source);
	mutex_unlock(&cs_sysfs_mutex);

	module_put(THIS_MODULE);
	return err ? err : count;
}
static DEVICE_ATTR_RW(enable_source);

static ssize_t enable_sink_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	guard(mutex)(&cs_sysfs_mutex);
	return sysfs_emit(buf, "%d\n", cs_sysfs_sink_of(dev)->enabled);
}

static ssize_t enable_sink_store(struct device *dev, struct device_attribute *attr,
				 const char *buf, size_t count)
{
	unsigned long on;

	if (kstrtoul(buf, 10, &on))
		return cs_refuse_number(attr);
	guard(mutex)(&cs_sysfs_mutex);
	cs_sysfs_sink_of(dev)->enabled = on;
	return count;
}
static DEVICE_ATTR_RW(enable_sink);

static ssize_t buffer_size_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	guard(mutex)(&cs_sysfs_mutex);
	return sysfs_emit(buf, "%#zx\n", cs_sysfs_sink_of(dev)->size);
}

static ssize_t buffer_size_store(struct device *dev, struct device_attribute *attr,
				 const char *buf, size_t count)
{
	struct cs_device *csdev = to_cs_device(dev);
	unsigned long size;

	if (!csdev->sink->system_memory)
		return cs_refuse(-EPERM, CS_INVALID,
				 "the buffer_size of %s is that of its own memory", csdev->name);
	if (kstrtoul(buf, 0, &size))
		return cs_refuse_number(attr);
	if (!size || !PAGE_ALIGNED(size) || size > CS_MAX_BUFFER_SIZE)
		return cs_refuse(-EINVAL, CS_INVALID,
				 "buffer_size has to be a multiple of %#lx, up to %#x", PAGE_SIZE,
				 CS_MAX_BUFFER_SIZE);

	guard(mutex)(&cs_sysfs_mutex);
	cs_sysfs_sink_of(dev)->size = size;
	return count;
}
static DEVICE_ATTR_RW(buffer_size);

static ssize_t stop_on_flush_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	guard(mutex)(&cs_sysfs_mutex);
	return sysfs_emit(buf, "%#x\n", cs_sysfs_sink_of(dev)->stops_on_flush);
}

static ssize_t stop_on_flush_store(struct device *dev, struct device_attribute *attr,
				   const char *buf, size_t count)
{
	unsigned long on;

	if (kstrtoul(buf, 0, &on))
		return cs_refuse_number(attr);
	guard(mutex)(&cs_sysfs_mutex);
	cs_sysfs_sink_of(dev)->stops_on_flush = on;
	return count;
}
static DEVICE_ATTR_RW(stop_on_flush);

static umode_t cs_sink_file_is_visible(struct kobject *kobj, struct attribute *attr, int n)
{
	const struct cs_sink *sink = to_cs_device(kobj_to_dev(kobj))->sink;

	return attr != &dev_attr_stop_on_flush.attr || (sink->circular_ops && !sink->is_percpu) ?
	       attr->mode : 0;
}

static struct attribute *source_attrs[] = { &dev_attr_enable_source.attr, NULL };
static struct attribute *sink_attrs[] = {
	&dev_attr_enable_sink.attr, &dev_attr_buffer_size.attr, &dev_attr_stop_on_flush.attr, NULL
};

static const struct attribute_group source_group = { .attrs = source_attrs };
static const struct attribute_group sink_group = {
	.attrs = sink_attrs,
	.is_visible = cs_sink_file_is_visible,
};

static const struct attribute_group *source_groups[] = {
	&cs_source_status_group, &source_group, NULL
};

static const struct attribute_group *sink_groups[] = { &cs_sink_stats_group, &sink_group, NULL };

static int cs_sysfs_add_sink(struct cs_sink *hardware)
{
	struct cs_sysfs_sink *sink = kzalloc(sizeof(*sink), GFP_KERNEL);
	int err;

	if (!sink)
		return -ENOMEM;
	sink->sink = hardware;
	sink->size = hardware->buffer_size;
	cs_capture_init(&sink->capture);
	err = cs_chardev_register(sink);
	if (err) {
		kfree(sink);
		return err;
	}

	guard(mutex)(&cs_sysfs_mutex);
	list_add_tail(&sink->node, &sinks);
	return 0;
}

/* The bus goes on whatever this returns, and perf can still use the device. */
static int cs_sysfs_add_dev(struct device *dev, struct subsys_interface *interface)
{
	struct cs_device *csdev = to_cs_device(dev);
	int err = csdev->sink ? cs_sysfs_add_sink(csdev->sink) : 0;

	if (!err && (csdev->source || csdev->sink))
		err = sysfs_create_groups(&dev->kobj, csdev->source ? source_groups : sink_groups);
	if (!err && csdev->source)
		err = cs_etm4_add_files(csdev->source);
	if (err)
		pr_warn("%s: lacks some of its sysfs files: error %d\n", csdev->name, err);
	return err;
}

/* The device has left the graph, so no new session can come to hold it. */
static void cs_sysfs_remove_dev(struct device *dev, struct subsys_interface *interface)
{
	struct cs_device *csdev = to_cs_device(dev);
	struct cs_sysfs_sink *sink;
	unsigned int cpu;

	/* These groups have no directory that could be missing. The rest go with the device. */
	sysfs_remove_group(&dev->kobj, csdev->source ? &source_group : &sink_group);
	if (csdev->source)
		cs_etm4_remove_files(csdev->source);

	mutex_lock(&cs_sysfs_mutex);
	for_each_possible_cpu(cpu)
		if (cs_sysfs_session_of(cpu) && cs_session_holds(cs_sysfs_session_of(cpu), csdev))
			cs_sysfs_session_close(cpu);
	sink = cs_sysfs_sink_of(dev);
	if (sink)
		list_del(&sink->node);
	mutex_unlock(&cs_sysfs_mutex);

	if (sink) {
		cs_chardev_unregister(sink);
		kfree(sink);
	}
}

/* Gives the files of this folder to each device that comes. */
struct subsys_interface cs_sysfs_interface = {
	.name = "cs_etm",
	.subsys = &cs_bus,
	.add_dev = cs_sysfs_add_dev,
	.remove_dev = cs_sysfs_remove_dev,
};
