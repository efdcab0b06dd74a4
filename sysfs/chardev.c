// SPDX-License-Identifier: GPL-2.0
/* A sink's character device. Opening it takes the trace that has not been read. */
#include <linux/fs.h>
#include <linux/module.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "device/log.h"
#include "sysfs/sysfs.h"

struct cs_reading {
	struct list_head node;
	struct cs_sysfs_sink *sink;	/* until it goes; under cs_sysfs_mutex */
	struct list_head pages;
	loff_t skipped;			/* the bytes before the first, which are beyond the limit */
	struct mutex lock;		/* guards the next two */
	struct list_head *at;		/* the page that was read last... */
	loff_t begins;			/* ...and its position in the file */
};

static LIST_HEAD(readings);

static int cs_chardev_take(struct cs_reading *reading, struct cs_sysfs_sink *sink)
{
	loff_t size = 0, limit;
	struct page *page;

	guard(mutex)(&cs_sysfs_mutex);
	if (!sink->has_unread)
		return cs_refuse(-EINVAL, CS_INVALID,
				 "%s has no unread trace: write 1 to an enable_source",
				 sink->misc.name);
	limit = sink->capture.limit;
	cs_sysfs_collect(sink);
	cs_capture_take(&sink->capture, &reading->pages);
	sink->has_unread = sink->nr_sessions;
	if (sink->nr_sessions)
		cs_capture_stand_in(&sink->capture);
	else
		cs_capture_reset(&sink->capture, 0);

	list_for_each_entry(page, &reading->pages, lru)
		size += page_private(page);
	reading->skipped = size - min(size, limit);
	reading->sink = sink;
	list_add(&reading->node, &readings);
	return 0;
}

static int cs_chardev_open(struct inode *inode, struct file *file)
{
	struct cs_sysfs_sink *sink = container_of(file->private_data, typeof(*sink), misc);
	struct cs_reading *reading;
	int err;

	/* A stray redirection would otherwise throw the trace away. */
	if (!(file->f_mode & FMODE_READ))
		return cs_refuse(-EINVAL, CS_INVALID, "/dev/%s can only be read", sink->misc.name);

	reading = kzalloc(sizeof(*reading), GFP_KERNEL);
	if (!reading)
		return cs_no_memory("reading a sink");
	INIT_LIST_HEAD(&reading->pages);
	mutex_init(&reading->lock);
	err = cs_chardev_take(reading, sink);
	if (err)
		kfree(reading);
	else
		file->private_data = reading;
	return err;
}

static int cs_chardev_release(struct inode *inode, struct file *file)
{
	struct cs_reading *reading = file->private_data;

	scoped_guard(mutex, &cs_sysfs_mutex) {
		cs_capture_give_back(reading->sink ? &reading->sink->capture : NULL,
				     &reading->pages);
		list_del(&reading->node);
	}
	kfree(reading);
	return 0;
}

/* Return the byte at @position, and in @size its run; or NULL. */
static const void *cs_chardev_locate(struct cs_reading *reading, loff_t position, size_t *size)
{
	if (!reading->at || position < reading->begins) {
		reading->at = reading->pages.next;
		reading->begins = -reading->skipped;
	}
	for (; reading->at != &reading->pages; reading->at = reading->at->next) {
		struct page *page = list_entry(reading->at, struct page, lru);
		u64 offset = position - reading->begins;

		if (offset < page_private(page)) {
			*size = page_private(page) - offset;
			return page_address(page) + offset;
		}
		reading->begins += page_private(page);
	}
	return NULL;
}

static ssize_t cs_chardev_read(struct file *file, char __user *buf, size_t count, loff_t *ppos)
{
	struct cs_reading *reading = file->private_data;
	size_t done = 0, size;
	const void *bytes;

	guard(mutex)(&reading->lock);
	while (done < count && (bytes = cs_chardev_locate(reading, *ppos, &size))) {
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

/* Make the character device of @sink. May sleep; not under cs_sysfs_mutex. */
int cs_chardev_register(struct cs_sysfs_sink *sink)
{
	lockdep_assert_not_held(&cs_sysfs_mutex);
	sink->misc.minor = MISC_DYNAMIC_MINOR;
	sink->misc.name = sink->sink->csdev.name;
	sink->misc.fops = &cs_chardev_fops;
	return misc_register(&sink->misc);
}

/* Undo cs_chardev_register(), and free the unread trace. Open files keep theirs. Likewise. */
void cs_chardev_unregister(struct cs_sysfs_sink *sink)
{
	struct cs_reading *reading;

	misc_deregister(&sink->misc);
	guard(mutex)(&cs_sysfs_mutex);
	cs_capture_reset(&sink->capture, 0);
	list_for_each_entry(reading, &readings, node)
		if (reading->sink == sink)
			reading->sink = NULL;
}
