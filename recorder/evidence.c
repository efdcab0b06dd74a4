// SPDX-License-Identifier: GPL-2.0
/*
 * What an earlier kernel has left in the region. A sink may have come through the reset, and then
 * knows where its trace ends. Each TMC with a crash's trace gets a /dev/crash_SINK, as it does
 * from the in-tree driver.
 */
#include <linux/fs.h>
#include <linux/miscdevice.h>
#include <linux/module.h>
#include <linux/slab.h>
#include <linux/vmalloc.h>

#include "bus/bus.h"
#include "device/log.h"
#include "recorder/recorder.h"

/* Four of these in a row tell a decoder to start afresh. */
#define FRAME_SYNC	0x7fffffff

struct cs_crash_device {
	struct list_head node;
	struct miscdevice misc;
	unsigned int index;		/* of its sink in the region */
	char name[32];
};

struct cs_crash_copy {
	size_t size;
	u8 bytes[];
};

/* Guards the devices. While there are any, the region does not change. */
static DEFINE_MUTEX(evidence_mutex);
static LIST_HEAD(devices);
static bool is_withdrawn;

/* Whether the region has a run that did not end in an orderly way. No run is under way. */
bool cs_evidence_exists(void)
{
	struct cs_crash_end end;

	if (memcmp(cs_region.memory, CS_CRASH_MAGIC, strlen(CS_CRASH_MAGIC)))
		return false;
	return !cs_region.header.version || !cs_region_read_end(&end) || end.cause < CS_CRASH_STOP;
}

static int cs_crash_open(struct inode *inode, struct file *file)
{
	struct cs_crash_device *device = container_of(file->private_data, typeof(*device), misc);
	const struct cs_crash_sink sink = *cs_region_sink(device->index);
	const u8 *trace = cs_region.memory + sink.offset;
	struct cs_crash_copy *copy;
	struct cs_crash_seal seal;
	size_t older;

	if (!cs_region_read_seal(device->index, &seal) || seal.head > sink.size ||
	    seal.trace_crc != cs_region_crc(trace, seal.wrapped ? sink.size : seal.head))
		return cs_refuse(-EIO, CS_INVALID, "/dev/%s: the trace is damaged", device->name);
	older = seal.wrapped ? sink.size - seal.head : 0;
	copy = kvmalloc(struct_size(copy, bytes, older + seal.head), GFP_KERNEL);
	if (!copy)
		return cs_no_memory(device->name);
	copy->size = older + seal.head;
	memcpy(copy->bytes, trace + seal.head, older);
	memcpy(copy->bytes + older, trace, seal.head);
	if (seal.wrapped)
		memset32((u32 *)copy->bytes, FRAME_SYNC,
			 min_t(size_t, copy->size, CS_FRAME_SIZE) / 4);
	file->private_data = copy;
	return 0;
}

static ssize_t cs_crash_read(struct file *file, char __user *buf, size_t count, loff_t *ppos)
{
	const struct cs_crash_copy *copy = file->private_data;

	return simple_read_from_buffer(buf, count, ppos, copy->bytes, copy->size);
}

static int cs_crash_release(struct inode *inode, struct file *file)
{
	kvfree(file->private_data);
	return 0;
}

static const struct file_operations cs_crash_fops = {
	.owner = THIS_MODULE,
	.open = cs_crash_open,
	.read = cs_crash_read,
	.release = cs_crash_release,
};

static void cs_evidence_offer(unsigned int index)
{
	const struct cs_crash_sink sink = *cs_region_sink(index);
	struct cs_crash_device *device;
	struct cs_crash_seal seal;

	lockdep_assert_held(&evidence_mutex);
	if (sink.is_raw || !cs_region_read_seal(index, &seal) || seal.phase != CS_CRASH_SEALED)
		return;
	device = kzalloc(sizeof(*device), GFP_KERNEL);
	if (!device)
		return;
	device->index = index;
	snprintf(device->name, sizeof(device->name), "crash_%.24s", sink.name);
	device->misc.minor = MISC_DYNAMIC_MINOR;
	device->misc.name = device->name;
	device->misc.fops = &cs_crash_fops;
	if (misc_register(&device->misc))
		kfree(device);
	else
		list_add(&device->node, &devices);
}

struct cs_salvage {
	struct cs_sink *sink;
	struct cs_circular circular;
	int err;
};

static int cs_evidence_stop_sink(void *data)
{
	struct cs_salvage *salvage = data;

	salvage->sink->circular = &salvage->circular;
	salvage->err = cs_sink_freeze(salvage->sink, &salvage->circular);
	WRITE_ONCE(salvage->sink->frozen, false);
	return 0;
}

static void cs_evidence_stop(struct cs_salvage *salvage)
{
	guard(mutex)(&cs_mutex);
	cs_device_work(&salvage->sink->csdev, cs_evidence_stop_sink, salvage);
}

/* @sink has not been touched since the reset. If it is still claimed, it has kept its state. */
static void cs_evidence_salvage(struct cs_sink *sink, unsigned int index)
{
	const struct cs_crash_sink kept = *cs_region_sink(index);
	struct cs_salvage salvage = {
		.sink = sink,
		.circular = { cs_region.memory + kept.offset, kept.size },
		.err = -ENODEV,
	};

	if (kept.is_copied == sink->system_memory)
		return;
	salvage.circular.mapping = sink->system_memory ? salvage.circular.memory : NULL;
	cs_evidence_stop(&salvage);
	if (salvage.err)
		cs_region_set_phase(index, CS_CRASH_LEFT);
	else
		cs_region_seal(index, &salvage.circular, -1);
	cs_evidence_offer(index);
}

/* The probe goes on to stop a sink that was left running, so this is the time to look. */
static int cs_evidence_add_dev(struct device *dev, struct subsys_interface *interface)
{
	struct cs_sink *sink = to_cs_device(dev)->sink;
	struct cs_crash_seal seal;
	bool etr_waits = false;

	guard(mutex)(&evidence_mutex);
	if (is_withdrawn || !sink || !sink->circular_ops || sink->is_percpu)
		return 0;
	for (unsigned int n = 0; n < cs_region.header.nr_sinks; n++) {
		const struct cs_crash_sink *kept = cs_region_sink(n);

		if (!cs_region_read_seal(n, &seal) || seal.phase != CS_CRASH_RUNNING)
			continue;
		if (!strncmp(kept->parent, dev_name(dev->parent), sizeof(kept->parent) - 1)) {
			cs_evidence_salvage(sink, n);
			return 0;
		}
		etr_waits |= !kept->is_copied && !kept->is_raw;
	}
	/*
	 * An ETF that has come through the reset as a link holds the newest trace of an ETR that
	 * is yet to be probed. A stop hands that on, and there is nothing to copy.
	 */
	if (etr_waits && sink->csdev.type->set_ports)
		cs_evidence_stop(&(struct cs_salvage){ .sink = sink });
	return 0;
}

static struct subsys_interface evidence_interface = {
	.name = "cs_etm-recorder",
	.subsys = &cs_bus,
	.add_dev = cs_evidence_add_dev,
};

/* Take the devices away, since the region is about to change. May sleep. */
void cs_evidence_withdraw(void)
{
	struct cs_crash_device *device, *next;

	guard(mutex)(&evidence_mutex);
	is_withdrawn = true;
	list_for_each_entry_safe(device, next, &devices, node) {
		list_del(&device->node);
		misc_deregister(&device->misc);
		kfree(device);
	}
}

/* Offer what the region has. Called at load, before any sink is probed. */
int cs_evidence_init(void)
{
	int err;

	is_withdrawn = !cs_region.memory || !cs_evidence_exists();
	err = subsys_interface_register(&evidence_interface);
	if (err || is_withdrawn)
		return err;
	pr_notice("the flight recorder has trace from before a crash: see cs-etm recorder show\n");
	guard(mutex)(&evidence_mutex);
	for (unsigned int n = 0; n < cs_region.header.nr_sinks; n++)
		cs_evidence_offer(n);
	return 0;
}

/* Undo cs_evidence_init(). */
void cs_evidence_exit(void)
{
	subsys_interface_unregister(&evidence_interface);
	cs_evidence_withdraw();
}
