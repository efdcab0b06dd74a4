// SPDX-License-Identifier: GPL-2.0
/*
 * A device is powered and claimed while it has users, and so is a sink's helper.
 * Unless it says otherwise, each function may sleep, and needs cs_mutex.
 */
#include <linux/clk.h>
#include <linux/pm_runtime.h>
#include <linux/wait_bit.h>

#include "device/log.h"
#include "device/source.h"

static int cs_device_power_on(struct cs_device *csdev)
{
	int err = pm_runtime_resume_and_get(csdev->parent);

	if (err)
		return cs_refuse_for(csdev, err, CS_NO_POWER, "%s does not power up: error %d",
				     csdev->name, err);
	err = clk_bulk_prepare_enable(csdev->nr_clocks, csdev->clocks);
	if (!err)
		return 0;

	pm_runtime_put(csdev->parent);
	return cs_refuse_for(csdev, err, CS_NO_POWER,
			     "the trace clock of %s does not start: error %d", csdev->name, err);
}

static void cs_device_power_off(struct cs_device *csdev)
{
	clk_bulk_disable_unprepare(csdev->nr_clocks, csdev->clocks);
	pm_runtime_put(csdev->parent);
}

/* Return an online CPU whose trace can reach @start; -ENXIO if all are offline; or -ENOENT. */
int cs_node_find_cpu(struct cs_node *start)
{
	int cpu = -ENOENT;

	lockdep_assert_held(&cs_mutex);
	if (start->cpu < 0 && start->beside)
		start = start->beside;
	cs_graph_search(start, NULL, CS_UPSTREAM);
	for (const struct cs_node *node = start; node; node = node->next_reached) {
		if (!node->is_source && (node->cpu < 0 || node != start))
			continue;
		/* A CPU beyond the kernel's limit never comes online. */
		if (node->cpu < 0 || !cs_cpu_is_online(node->cpu))
			cpu = cpu < 0 ? -ENXIO : cpu;
		else if (cpu < 0 || node->cpu == raw_smp_processor_id())
			cpu = node->cpu;
	}
	return cpu;
}

/*
 * Call @function with interrupts off, on a CPU whose trace can reach @node if there is one.
 * An access from elsewhere can hang the bus, since no firmware says which components lose power
 * with a cluster. Returns -ENXIO if all such CPUs are offline. Changes the nodes' hops.
 */
int cs_node_call(struct cs_node *node, smp_call_func_t function, void *data)
{
	int cpu = cs_node_find_cpu(node);

	if (cpu != -ENOENT)
		return cpu < 0 ? cpu : smp_call_function_single(cpu, function, data, true);
	guard(irqsave)();
	function(data);
	return 0;
}

struct cs_claim {
	struct cs_device *csdev;
	const struct cs_fault *fault;
};

static void cs_device_claim_here(void *data)
{
	struct cs_claim *claim = data;

	claim->fault = claim->csdev->type->claim(claim->csdev);
	/*
	 * The writes have to arrive before another CPU uses the device.
	 * Not modelled: a write that is still posted when another CPU reads the device.
	 */
	mb();
}

static int cs_refuse_claim(const struct cs_device *csdev, const struct cs_fault *fault)
{
	if (fault->cause == CS_CLAIMED)
		return cs_refuse_for(csdev, -EBUSY, CS_CLAIMED,
				     "an external debugger has claimed %s", csdev->name);
	if (fault->cause == CS_STUCK)
		return cs_refuse_for(csdev, -ETIMEDOUT, CS_STUCK, "%s does not become ready",
				     csdev->name);
	return cs_refuse_fault(csdev, fault);
}

/*
 * Have the driver take @csdev, which is powered, or say why it cannot. While no CPU can reach
 * the device, that is left to the first that uses it.
 */
int cs_device_claim(struct cs_device *csdev)
{
	struct cs_claim claim = { csdev };

	lockdep_assert_held(&cs_mutex);
	if (csdev->type->claim)
		csdev->unreached = cs_node_call(csdev->node, cs_device_claim_here, &claim);
	/* Pairs with cs_path_check_power(): a device that is seen claimed is set up. */
	smp_store_release(&csdev->claimed, !claim.fault);
	WRITE_ONCE(csdev->last_printed, NULL);
	return claim.fault ? cs_refuse_claim(csdev, claim.fault) : 0;
}

/*
 * Claim @csdev again if it has lost power, or report why that fails. It has users, and no
 * enabled path. On a CPU whose trace can reach it, with cs_path_lock and a sink's lock held.
 */
int cs_device_revive(struct cs_device *csdev)
{
	struct cs_claim claim = { csdev };

	lockdep_assert_held(&cs_path_lock);
	if (!csdev->type->is_claimed || (!csdev->unreached && csdev->type->is_claimed(csdev)))
		return 0;
	cs_device_claim_here(&claim);
	if (claim.fault) {
		cs_fault(csdev, claim.fault);
		return claim.fault->cause == CS_STUCK ? -ETIMEDOUT : -EBUSY;
	}
	csdev->unreached = false;
	return 0;
}

static void cs_device_disclaim_here(void *data)
{
	struct cs_device *csdev = data;

	/* After a loss of power there is nothing to give back. */
	if (csdev->type->is_claimed(csdev))
		csdev->type->disclaim(csdev);
	/*
	 * The writes have to arrive before the caller stops the clock.
	 * Not modelled: a write that is still posted after the call to the firmware.
	 */
	mb();
}

/* Undo cs_device_claim(), if it succeeded. No enabled path has @csdev. */
void cs_device_disclaim(struct cs_device *csdev)
{
	lockdep_assert_held(&cs_mutex);
	if (csdev->claimed && csdev->type->disclaim)
		csdev->unreached = cs_node_call(csdev->node, cs_device_disclaim_here, csdev);
	WRITE_ONCE(csdev->claimed, false);
}

/* The helper is looked up for each user, so that the two devices may probe in any order. */
static int cs_device_hold_helper(struct cs_device *csdev)
{
	const struct cs_node *node = cs_device_helper_node(csdev);
	int err;

	if (!node)
		return 0;
	/* The helper may have no clock, or translate as an earlier kernel told it to. */
	if (!node->csdev)
		return cs_refuse_for(csdev, -ENODEV, CS_NO_HELPER,
				     "%s writes through %pfw, which has not probed: choose another sink",
				     csdev->name, node->fwnode);

	/* One hold is enough, but a further one claims a helper that a suspend has lost. */
	err = cs_device_get_powered(node->csdev);
	if (err)
		return err;
	if (csdev->helper)
		cs_device_put_powered(node->csdev);
	csdev->helper = node->csdev;
	return 0;
}

/* Keep @csdev powered and claimed, or say why that cannot be done. */
int cs_device_get_powered(struct cs_device *csdev)
{
	int err;

	lockdep_assert_held(&cs_mutex);
	if (csdev->suspended)
		return cs_refuse_for(csdev, -ESHUTDOWN, CS_SHUT_DOWN, "%s has been shut down",
				     csdev->name);
	err = csdev->users ? 0 : cs_device_power_on(csdev);
	if (err)
		return err;
	csdev->users++;

	/* A device that has users is unclaimed if it did not come back from a suspend. */
	err = csdev->claimed ? 0 : cs_device_claim(csdev);
	/* The claim has stopped a sink, so its helper may now change what addresses mean. */
	if (!err)
		err = cs_device_hold_helper(csdev);
	if (err)
		cs_device_put_powered(csdev);
	return err;
}

/* Undo cs_device_get_powered(). */
void cs_device_put_powered(struct cs_device *csdev)
{
	lockdep_assert_held(&cs_mutex);
	if (csdev->users > 1) {
		csdev->users--;
		return;
	}

	if (csdev->helper)
		cs_device_put_powered(csdev->helper);
	csdev->helper = NULL;
	cs_device_disclaim(csdev);
	cs_device_power_off(csdev);

	/* A device that is being removed may be freed as soon as this store is seen. */
	smp_store_release(&csdev->users, 0);
	/* Orders the store before the check for a waiter. */
	smp_mb();
	wake_up_var(&csdev->users);
}

/* Say that @csdev cannot be used while its CPUs are offline, and return the error. */
int cs_refuse_offline(const struct cs_device *csdev)
{
	if (csdev->source)
		return cs_refuse_for(csdev, -ENODEV, CS_OFFLINE,
				     "CPU%u is offline, so %s has no power", csdev->source->cpu,
				     csdev->name);
	return cs_refuse_for(csdev, -ENODEV, CS_OFFLINE,
			     "every CPU that feeds %s is offline, so it may have no power",
			     csdev->name);
}

/* cs_node_call() while @csdev has power, without claiming it. Says why if that fails. */
int cs_device_call(struct cs_device *csdev, smp_call_func_t function, void *data)
{
	int err = cs_device_power_on(csdev);

	if (err)
		return err;
	err = cs_node_call(csdev->node, function, data);
	cs_device_power_off(csdev);
	return err ? cs_refuse_offline(csdev) : 0;
}

/* As cs_device_call(), but in a worker that has interrupts on. Returns what @function does. */
int cs_device_work(struct cs_device *csdev, int (*function)(void *data), void *data)
{
	int cpu = cs_node_find_cpu(csdev->node), err;

	if (cpu < 0)
		return cpu;
	err = cs_device_power_on(csdev);
	if (err)
		return err;
	err = smp_call_on_cpu(cpu, function, data, false);
	cs_device_power_off(csdev);
	return err;
}
