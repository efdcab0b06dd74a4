// SPDX-License-Identifier: GPL-2.0
/*
 * Setting sinks up for a ring. A sink has its own memory while any buffer needs it. An ETR may
 * also write straight into the ring, but only while that buffer is the system's only one:
 * a replicator can copy any tracer's bytes to any sink. lib/ring.h draws the modes.
 */
#include <linux/module.h>
#include <linux/slab.h>
#include <linux/workqueue.h>

#include "device/log.h"
#include "trace/buffer.h"
#include "trace/client.h"
#include "trace/pool.h"

/* An ETR that writes in place has to stop to be measured. In a smaller ring that is too often. */
#define MIN_IN_PLACE_RING	SZ_1M

/* Both under cs_mutex. */
static unsigned int nr_buffers;
static struct cs_buffer *in_place_buffer;

/* Give the ring of @buffer, which is not in use yet, @mode if its one sink can do that. */
static bool cs_buffer_map(struct cs_buffer *buffer, enum cs_mode mode)
{
	struct cs_sink *sink = buffer->only_sink;
	struct cs_ring *ring = &buffer->ring;

	if (sink && sink->direct && sink->direct->mode == mode)
		ring->mapping = sink->direct->map(sink, ring);
	ring->mode = ring->mapping ? mode : CS_MODE_DEMUX;
	return ring->mapping;
}

static void cs_buffer_unmap(struct cs_buffer *buffer)
{
	struct cs_ring *ring = &buffer->ring;

	if (buffer == in_place_buffer) {
		cs_sink_end_in_place(buffer->only_sink, ring);
		in_place_buffer = NULL;
	}
	if (ring->mapping)
		buffer->only_sink->direct->unmap(buffer->only_sink, ring->mapping);
	ring->mapping = NULL;
}

static void cs_buffer_retire(struct cs_buffer *buffer)
{
	nr_buffers -= !buffer->retired;
	WRITE_ONCE(buffer->retired, true);
}

static int cs_buffer_attach(struct cs_sink *sink)
{
	int err = cs_device_get_powered(&sink->csdev);

	if (err)
		return err;
	if (!sink->nr_buffers)
		err = sink->ops->alloc(sink);
	if (err) {
		cs_device_put_powered(&sink->csdev);
		return err;
	}
	sink->nr_buffers++;
	WRITE_ONCE(sink->notify, cs_sink_notify);
	return 0;
}

static int cs_buffer_attach_all(struct cs_buffer *buffer, const struct cs_session *session)
{
	bool has_several = false;
	int err;

	for (unsigned int i = 0; i < session->nr_cpus; i++) {
		const struct cs_path *path = session->cpus[i].path;

		if (!path)
			continue;
		err = cs_buffer_attach(path->sink);
		if (err)
			return err;
		buffer->sinks[i] = path->sink;
		has_several |= buffer->only_sink && buffer->only_sink != path->sink;
		buffer->only_sink = has_several ? NULL : path->sink;
	}
	if (buffer->ring.mode == CS_MODE_RAW)
		cs_buffer_map(buffer, CS_MODE_RAW);

	for (unsigned int i = 0; i < buffer->nr_cpus; i++) {
		if (buffer->sinks[i] && cs_pool_is_needed(buffer->sinks[i], &buffer->ring)) {
			err = cs_pool_get();
			buffer->needs_pool = !err;
			return err;
		}
	}
	return 0;
}

static void cs_buffer_detach_all(struct cs_buffer *buffer)
{
	if (buffer->needs_pool)
		cs_pool_put();
	for (unsigned int i = buffer->nr_cpus; i--;) {
		struct cs_sink *sink = buffer->sinks[i];

		if (!sink)
			continue;
		if (!--sink->nr_buffers)
			sink->ops->free(sink);
		cs_device_put_powered(&sink->csdev);
	}
}

/**
 * cs_buffer_create() - set up every sink of a session to fill a ring
 * @session: not kept; the buffer itself holds the sinks and the module
 * @ring: copied; its pages have to last until cs_buffer_destroy()
 * @replaced: if not NULL, a buffer to retire. The two have the same one writer at a time, so
 *	the last record of @replaced ends before the first of the new buffer begins.
 *
 * Context: may sleep. Takes cs_mutex.
 * Return: the buffer, or NULL after saying why.
 */
struct cs_buffer *cs_buffer_create(const struct cs_session *session, const struct cs_ring *ring,
				   struct cs_buffer *replaced)
{
	struct cs_buffer *buffer;

	buffer = kzalloc(struct_size(buffer, sinks, session->nr_cpus), GFP_KERNEL_ACCOUNT);
	if (!buffer) {
		cs_no_memory("a recording's buffer");
		return NULL;
	}
	buffer->ring = *ring;
	buffer->first_cpu = session->first_cpu;
	buffer->nr_cpus = session->nr_cpus;

	guard(mutex)(&cs_mutex);
	if (cs_buffer_attach_all(buffer, session)) {
		cs_buffer_detach_all(buffer);
		kfree(buffer);
		return NULL;
	}

	if (replaced)
		cs_buffer_retire(replaced);
	if (in_place_buffer)
		cs_buffer_unmap(in_place_buffer);
	if (!nr_buffers++ && buffer->ring.mode == CS_MODE_DEMUX &&
	    ring->size >= MIN_IN_PLACE_RING && cs_buffer_map(buffer, CS_MODE_IN_PLACE))
		in_place_buffer = buffer;
	__module_get(THIS_MODULE);
	return buffer;
}

static void cs_buffer_free(struct cs_buffer *buffer)
{
	scoped_guard(mutex, &cs_mutex) {
		cs_buffer_retire(buffer);
		cs_buffer_unmap(buffer);
		cs_buffer_detach_all(buffer);
	}
	kfree(buffer);
	module_put(THIS_MODULE);
}

static LLIST_HEAD(free_list);

static void cs_buffer_free_all(struct work_struct *work)
{
	struct cs_buffer *buffer, *next;

	llist_for_each_entry_safe(buffer, next, llist_del_all(&free_list), free_node)
		cs_buffer_free(buffer);
}

static DECLARE_WORK(free_work, cs_buffer_free_all);

static void cs_buffer_schedule_free(struct irq_work *work)
{
	schedule_work(&free_work);
}

static DEFINE_IRQ_WORK(free_irq_work, cs_buffer_schedule_free);

/*
 * Undo cs_buffer_create(), once no record is open in @buffer. Sleeps and takes cs_mutex, unless
 * interrupts are off: then a workqueue does. A user can leave a running event with the last
 * reference to a ring, which then goes away inside the scheduler.
 */
void cs_buffer_destroy(struct cs_buffer *buffer)
{
	if (!irqs_disabled())
		cs_buffer_free(buffer);
	else if (llist_add(&buffer->free_node, &free_list))
		irq_work_queue(&free_irq_work);
}

/* Wait until the last buffer has been freed. Called at unload. */
void cs_buffer_exit(void)
{
	irq_work_sync(&free_irq_work);
	flush_work(&free_work);
}
