// SPDX-License-Identifier: GPL-2.0
/*
 * Enabling and disabling paths. Each port counts the paths that cross it, so a shared
 * segment stays open until the last path has left.
 */
#include "path/path.h"

/* Rises after the counts of a path's devices, so that nobody has to look at those otherwise. */
atomic_t cs_failed_flushes;

/*
 * The sink of the last path whose devices this CPU has found claimed since it last had no power.
 * None of them can lose power before this CPU does.
 */
static DEFINE_PER_CPU(const struct cs_sink *, checked_sink);

/* This CPU has been powered down, and perhaps its cluster too. On that CPU; needs no lock. */
void cs_path_note_power_down(void)
{
	__this_cpu_write(checked_sink, NULL);
}

/* A device that some enabled path has is fed by a CPU that is awake, and that has checked it. */
static int cs_path_revive_unused(struct cs_device *csdev)
{
	return csdev->paths_into || csdev->open_ports ? 0 : cs_device_revive(csdev);
}

/* Claim again each device of @path that has lost power. */
static noinline int cs_path_revive(const struct cs_path *path)
{
	struct cs_device *sink = &path->sink->csdev;
	int err = 0;

	if (!sink->paths_into) {
		raw_spin_lock(&sink->lock);
		err = cs_device_revive(sink);
		/* Not modelled: an ETR and its helper that lose power with a cluster. */
		if (!err && sink->helper)
			err = cs_device_revive(sink->helper);
		raw_spin_unlock(&sink->lock);
	}
	for (unsigned int i = 0; !err && i < path->nr_nodes; i++)
		err = cs_path_revive_unused(path->nodes[i].link);
	if (!err)
		__this_cpu_write(checked_sink, path->sink);
	return err;
}

/* Count a path that @enters or leaves, and tell the link if a port opens or closes. */
static __always_inline int cs_path_cross(const struct cs_path_node *node, bool enters)
{
	struct cs_device *link = node->link;

	lockdep_assert_held(&cs_path_lock);
	if (enters ? (*node->paths)++ : --*node->paths)
		return 0;
	link->open_ports ^= node->port_bit;
	return node->set_ports(link, link->open_ports);
}

/* Close the links from @node on, and then let go of the sink. */
static __always_inline void cs_path_close(const struct cs_path *path,
					  const struct cs_path_node *node)
{
	const struct cs_path_node *end = path->nodes + path->nr_nodes;

	for (; node < end; node++)
		cs_path_cross(node, false);
	path->sink->csdev.paths_into--;
}

/* Whether @path needs an ETF that is kept for its other role. Any context, no lock. */
bool cs_path_must_yield(const struct cs_path *path)
{
	if (likely(path->priority != CS_PRIORITY_LOW))
		return false;
	for (unsigned int i = 0; i < path->nr_nodes; i++)
		if (READ_ONCE(path->nodes[i].link->kept_as_sink))
			return true;
	return READ_ONCE(path->sink->csdev.kept_as_link);
}

/*
 * Keep (@delta 1) each device of @path for the role that it has there, or undo that (-1). Returns
 * whether an enabled path has one of them in its other role. Interrupts on; takes cs_path_lock.
 */
bool cs_path_keep(const struct cs_path *path, int delta)
{
	struct cs_device *csdev = &path->sink->csdev;
	bool contended;

	raw_spin_lock_irq(&cs_path_lock);
	WRITE_ONCE(csdev->kept_as_sink, csdev->kept_as_sink + delta);
	contended = csdev->open_ports;
	for (unsigned int i = 0; i < path->nr_nodes; i++) {
		csdev = path->nodes[i].link;
		WRITE_ONCE(csdev->kept_as_link, csdev->kept_as_link + delta);
		contended |= !!csdev->paths_into;
	}
	raw_spin_unlock_irq(&cs_path_lock);
	return contended;
}

static int cs_path_open(const struct cs_path *path)
{
	const struct cs_path_node *node = path->nodes + path->nr_nodes;
	struct cs_device *sink = &path->sink->csdev;
	int err;

	if (sink->open_ports || cs_path_must_yield(path))
		return -EBUSY;
	if (unlikely(__this_cpu_read(checked_sink) != path->sink)) {
		err = cs_path_revive(path);
		if (err)
			return err;
	}
	sink->paths_into++;

	while (node > path->nodes) {
		if (unlikely(node[-1].link->paths_into))
			err = -EBUSY;
		else
			err = cs_path_cross(--node, true);
		if (unlikely(err)) {
			cs_path_close(path, node);
			return err;
		}
	}
	/* The writes have to arrive before a tracer starts, also on a CPU that shares the links. */
	mb();
	return 0;
}

/* Return the error that @state, which is not CS_SYSTEM_RUNNING, means for @path. */
static noinline int cs_path_check_power(const struct cs_path *path, enum cs_system_state state)
{
	const struct cs_device *sink = &path->sink->csdev;
	bool claimed = READ_ONCE(sink->claimed) &&
		       (!sink->helper || READ_ONCE(sink->helper->claimed));

	if (state == CS_SYSTEM_SUSPENDING)
		return -EAGAIN;
	for (unsigned int i = 0; i < path->nr_nodes; i++)
		claimed &= READ_ONCE(path->nodes[i].link->claimed);
	/* Pairs with cs_device_claim(). */
	smp_rmb();
	return claimed && state == CS_SYSTEM_DEGRADED ? 0 : -ESHUTDOWN;
}

/**
 * cs_path_enable() - take use of a path's sink, and open its links from the sink backwards
 * @path: of a session that the caller holds
 *
 * Context: interrupts off. Takes cs_path_lock.
 * Return: 0; -EBUSY if an ETF is in use or kept for its other role, or if a device cannot be
 * claimed after a loss of power; -ETIMEDOUT; -EAGAIN while the system suspends; or -ESHUTDOWN
 * if it shuts down, or has lost a device of this path.
 */
int cs_path_enable(const struct cs_path *path)
{
	enum cs_system_state state = READ_ONCE(cs_system_state);
	int err;

	lockdep_assert_irqs_disabled();
	err = likely(state == CS_SYSTEM_RUNNING) ? 0 : cs_path_check_power(path, state);
	/* The path to a CPU's own sink meets no other, so there is nothing to contend for. */
	if (err || path->sink->is_percpu)
		return err;
	raw_spin_lock(&cs_path_lock);
	err = cs_path_open(path);
	raw_spin_unlock(&cs_path_lock);
	return err;
}

/* Undo cs_path_enable(), in the same context. */
void cs_path_disable(const struct cs_path *path)
{
	lockdep_assert_irqs_disabled();
	if (path->sink->is_percpu)
		return;
	raw_spin_lock(&cs_path_lock);
	cs_path_close(path, path->nodes);
	raw_spin_unlock(&cs_path_lock);
}

/* Note that any tracer's bytes may be left in the devices of @path. Any context, no lock. */
void cs_path_note_failed_flush(const struct cs_path *path)
{
	atomic_inc(&path->sink->csdev.failed_flushes);
	for (unsigned int i = 0; i < path->nr_nodes; i++)
		atomic_inc(&path->nodes[i].link->failed_flushes);
	atomic_inc_return_release(&cs_failed_flushes);
}

/*
 * How often a flush on any path may have left bytes in one of the devices of @path. Only
 * a change of the result means something. Any context, no lock.
 */
unsigned int cs_path_failed_flushes(const struct cs_path *path)
{
	unsigned int count = atomic_read(&path->sink->csdev.failed_flushes);

	for (unsigned int i = 0; i < path->nr_nodes; i++)
		count += atomic_read(&path->nodes[i].link->failed_flushes);
	return count;
}
