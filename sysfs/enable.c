// SPDX-License-Identifier: GPL-2.0
/*
 * The files that scripts trace with. enable_sink marks a sink, and enable_source opens a session
 * to the nearest marked sink. Opening /dev/SINK takes the buffers that were filled through it.
 */
#include <linux/fs.h>
#include <linux/miscdevice.h>
#include <linux/module.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "bus/bus.h"
#include "device/log.h"
#include "sysfs/sysfs.h"

/* A sink's character device and settings. Under cs_sysfs_mutex. */
struct cs_sink_chardev {
	struct list_head node;
	struct cs_sink *sink;
	struct miscdevice misc;
	bool enabled;			/* as enable_sink says */
	size_t size;			/* as buffer_size says */
	struct cs_sysfs_buf *unread[];	/* by CPU; an open session is still writing to its own */
};

static LIST_HEAD(chardevs);

static struct cs_sink_chardev *cs_chardev_of(struct device *dev)
{
	struct cs_sink_chardev *chardev;

	lockdep_assert_held(&cs_sysfs_mutex);
	list_for_each_entry(chardev, &chardevs, node)
		if (chardev->sink == to_cs_device(dev)->sink)
			return chardev;
	return NULL;
}

static bool cs_chardev_is_fed_by(const struct cs_sink_chardev *chardev, unsigned int cpu)
{
	const struct cs_session *session = cs_sysfs_session_of(cpu);

	return session && cs_session_path(session, cpu)->sink == chardev->sink;
}

/* Free the buffer of each CPU in @bufs. */
static void cs_sysfs_discard(struct cs_sysfs_buf **bufs)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu) {
		cs_sysfs_buf_destroy(bufs[cpu]);
		bufs[cpu] = NULL;
	}
}

static struct cs_sink_chardev *cs_nearest_enabled_sink(const struct cs_source *source)
{
	struct cs_sink_chardev *chardev, *nearest = NULL;
	u32 least = CS_UNREACHED;

	guard(mutex)(&cs_mutex);
	cs_path_measure(source);
	list_for_each_entry(chardev, &chardevs, node) {
		if (chardev->enabled && chardev->sink->csdev.node->hops < least) {
			least = chardev->sink->csdev.node->hops;
			nearest = chardev;
		}
	}
	return nearest;
}

/* A sink's first source discards the unread trace, and further sources add to it. */
static int cs_sysfs_enable_source(struct cs_source *source)
{
	struct cs_sink_chardev *chardev = cs_nearest_enabled_sink(source);
	struct cs_sysfs_buf *buf, *resumed;
	bool joins = false;
	unsigned int cpu;
	int err;

	if (!chardev)
		return cs_refuse(-EINVAL, CS_INVALID,
				 "%s reaches no sink that has 1 in its enable_sink",
				 source->csdev.name);
	for_each_possible_cpu(cpu)
		joins |= cs_chardev_is_fed_by(chardev, cpu);
	resumed = joins ? chardev->unread[source->cpu] : NULL;
	buf = resumed ?: cs_sysfs_buf_create(chardev->size);
	if (!buf)
		return -ENOMEM;

	err = cs_sysfs_session_open(source, chardev->sink, buf);
	if (err) {
		cs_sysfs_buf_destroy(resumed ? NULL : buf);
		return err;
	}
	if (!joins)
		cs_sysfs_discard(chardev->unread);
	chardev->unread[source->cpu] = buf;
	return 0;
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
	return sysfs_emit(buf, "%d\n", cs_chardev_of(dev)->enabled);
}

static ssize_t enable_sink_store(struct device *dev, struct device_attribute *attr,
				 const char *buf, size_t count)
{
	unsigned long on;

	if (kstrtoul(buf, 10, &on))
		return cs_refuse_number(attr);
	guard(mutex)(&cs_sysfs_mutex);
	cs_chardev_of(dev)->enabled = on;
	return count;
}
static DEVICE_ATTR_RW(enable_sink);

static ssize_t buffer_size_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	guard(mutex)(&cs_sysfs_mutex);
	return sysfs_emit(buf, "%#zx\n", cs_chardev_of(dev)->size);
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
	cs_chardev_of(dev)->size = size;
	return count;
}
static DEVICE_ATTR_RW(buffer_size);

static struct attribute *source_attrs[] = { &dev_attr_enable_source.attr, NULL };
static struct attribute *sink_attrs[] = {
	&dev_attr_enable_sink.attr, &dev_attr_buffer_size.attr, NULL
};

static const struct attribute_group source_group = { .attrs = source_attrs };
static const struct attribute_group sink_group = { .attrs = sink_attrs };
static const struct attribute_group *source_groups[] = {
	&cs_source_status_group, &source_group, NULL
};

static const struct attribute_group *sink_groups[] = { &cs_sink_stats_group, &sink_group, NULL };

/* Move the unread buffers to @taken, which is empty. The open sessions go on in new ones. */
static int cs_chardev_take(struct cs_sink_chardev *chardev, struct cs_sysfs_buf **taken)
{
	unsigned int cpu;

	guard(mutex)(&cs_sysfs_mutex);
	if (!memchr_inv(chardev->unread, 0, nr_cpu_ids * sizeof(*taken)))
		return cs_refuse(-EINVAL, CS_INVALID,
				 "%s has no unread trace: write 1 to an enable_source",
				 chardev->misc.name);

	for_each_possible_cpu(cpu) {
		if (!cs_chardev_is_fed_by(chardev, cpu))
			continue;
		taken[cpu] = cs_sysfs_buf_create(chardev->size);
		if (!taken[cpu])
			return -ENOMEM;
	}
	for_each_possible_cpu(cpu) {
		if (taken[cpu])
			cs_sysfs_session_redirect(cpu, taken[cpu]);
		swap(taken[cpu], chardev->unread[cpu]);
	}
	return 0;
}

static int cs_chardev_release(struct inode *inode, struct file *file)
{
	cs_sysfs_discard(file->private_data);
	kfree(file->private_data);
	return 0;
}

static int cs_chardev_open(struct inode *inode, struct file *file)
{
	struct cs_sink_chardev *chardev = container_of(file->private_data, typeof(*chardev), misc);
	int err;

	/* A stray redirection would otherwise throw the trace away. */
	if (!(file->f_mode & FMODE_READ))
		return cs_refuse(-EINVAL, CS_INVALID, "/dev/%s can only be read",
				 chardev->misc.name);

	file->private_data = kcalloc(nr_cpu_ids, sizeof(*chardev->unread), GFP_KERNEL);
	if (!file->private_data)
		return cs_no_memory("reading a sink");
	err = cs_chardev_take(chardev, file->private_data);
	if (err)
		cs_chardev_release(inode, file);
	return err;
}

/* The CPUs' buffers follow each other. Return the byte at @offset, and in @size its run. */
static const void *cs_chardev_locate(struct cs_sysfs_buf **bufs, u64 offset, size_t *size)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu) {
		const struct cs_sysfs_buf *buf = bufs[cpu];
		size_t kept = buf ? min_t(u64, buf->head, buf->limit) : 0;

		if (offset < kept) {
			*size = cs_ring_span(buf->head - kept + offset, kept - offset);
			return cs_ring_at(&buf->ring, buf->head - kept + offset);
		}
		offset -= kept;
	}
	return NULL;
}

static ssize_t cs_chardev_read(struct file *file, char __user *buf, size_t count, loff_t *ppos)
{
	size_t done = 0, size;
	const void *bytes;

	while (done < count && (bytes = cs_chardev_locate(file->private_data, *ppos, &size))) {
		size = min(size, count - done);
		if (copy_to_user(buf + done, bytes, size))
			return done ? done : -EFAULT;
		done += size;
		*ppos += size;
		cond_resched();
	}
	return done;
}

static const struct file_operations cs_chardev_fops = {
	.owner = THIS_MODULE,
	.open = cs_chardev_open,
	.read = cs_chardev_read,
	.release = cs_chardev_release,
};

static int cs_chardev_add(struct cs_sink *sink)
{
	struct cs_sink_chardev *chardev;
	int err;

	chardev = kzalloc(struct_size(chardev, unread, nr_cpu_ids), GFP_KERNEL);
	if (!chardev)
		return -ENOMEM;
	chardev->sink = sink;
	chardev->size = sink->buffer_size;
	chardev->misc.minor = MISC_DYNAMIC_MINOR;
	chardev->misc.name = sink->csdev.name;
	chardev->misc.fops = &cs_chardev_fops;
	err = misc_register(&chardev->misc);
	if (err) {
		kfree(chardev);
		return err;
	}

	guard(mutex)(&cs_sysfs_mutex);
	list_add_tail(&chardev->node, &chardevs);
	return 0;
}

/* The bus goes on whatever this returns, and perf can still use the device. */
static int cs_sysfs_add_dev(struct device *dev, struct subsys_interface *interface)
{
	struct cs_device *csdev = to_cs_device(dev);
	int err = csdev->sink ? cs_chardev_add(csdev->sink) : 0;

	if (!err && (csdev->source || csdev->sink))
		err = sysfs_create_groups(&dev->kobj, csdev->source ? source_groups : sink_groups);
	if (err)
		pr_warn("%s: lacks some of its sysfs files: error %d\n", csdev->name, err);
	return err;
}

/* The device has left the graph, so no new session can come to hold it. */
static void cs_sysfs_remove_dev(struct device *dev, struct subsys_interface *interface)
{
	struct cs_device *csdev = to_cs_device(dev);
	struct cs_sink_chardev *chardev;
	unsigned int cpu;

	/* These groups have no directory that could be missing. The rest go with the device. */
	sysfs_remove_group(&dev->kobj, csdev->source ? &source_group : &sink_group);

	mutex_lock(&cs_sysfs_mutex);
	for_each_possible_cpu(cpu)
		if (cs_sysfs_session_of(cpu) && cs_session_holds(cs_sysfs_session_of(cpu), csdev))
			cs_sysfs_session_close(cpu);
	chardev = cs_chardev_of(dev);
	if (chardev)
		list_del(&chardev->node);
	mutex_unlock(&cs_sysfs_mutex);

	if (chardev) {
		misc_deregister(&chardev->misc);
		cs_sysfs_discard(chardev->unread);
		kfree(chardev);
	}
}

/* Gives the files of this folder to each device that comes. */
struct subsys_interface cs_sysfs_interface = {
	.name = "cs_etm",
	.subsys = &cs_bus,
	.add_dev = cs_sysfs_add_dev,
	.remove_dev = cs_sysfs_remove_dev,
};
