// SPDX-License-Identifier: GPL-2.0
/* What the drivers of all tracers do alike: finding the CPU, and claiming the tracer there. */
#include <linux/property.h>

#include "device/log.h"
#include "device/regs.h"
#include "sources/source.h"

/*
 * Fill in @source, whose device has its type and its parent, or say why not. Called at
 * probe. The CPU may be offline, so the registers are left to cs_source_ops::check.
 */
int cs_source_init(struct cs_source *source, const struct cs_source_ops *ops)
{
	struct cs_device *csdev = &source->csdev;
	struct cs_node *node = cs_graph_find_node(dev_fwnode(csdev->parent));

	if (node && !node->cpu_fwnode && node->acpi_id)
		pr_err("%pfw: missing cpu: a tracer has to lie in its processor's device\n",
		       node->fwnode);
	else if (node && !node->cpu_fwnode)
		pr_err("%pfw: missing cpu: a tracer needs that property\n", node->fwnode);
	else if (node && node->cpu < 0)
		pr_warn("%pfw: wrong cpu: %pfw is no CPU of this kernel\n", node->fwnode,
			node->cpu_fwnode);
	if (!node || node->cpu < 0)
		return -ENODEV;
	if (node->cpu >= CS_MAX_CPUS)
		return dev_err_probe(csdev->parent, -ERANGE,
				     "CPU%d has no trace ID: the limit is %d CPUs\n", node->cpu,
				     CS_MAX_CPUS);
	csdev->node = node;
	csdev->source = source;
	csdev->number = node->cpu;
	source->ops = ops;
	source->cpu = node->cpu;
	source->trace_id = node->trace_id;
	return 0;
}

/* Claim and initialise @source, or return an error whose reason is in *@why. On its CPU. */
static int cs_source_make_ready(struct cs_source *source, const struct cs_fault **why)
{
	lockdep_assert_irqs_disabled();
	source->ready = false;
	*why = source->ops->check(source);
	if (*why)
		return -ENODEV;
	source->ops->wake(source);
	*why = cs_claim(&source->csdev);
	if (*why)
		return -EBUSY;
	if (source->ops->init(source)) {
		source->ops->release(source);
		*why = &cs_not_idle;
		return -ETIMEDOUT;
	}
	source->ready = true;
	return 0;
}

/* Make @source ready again, or report why not. On its CPU, with interrupts off. */
int cs_source_revive(struct cs_source *source)
{
	const struct cs_fault *why;
	int err = cs_source_make_ready(source, &why);

	if (err)
		cs_fault(&source->csdev, why);
	return err;
}

/*
 * Report that @source has too few comparators, and return the error. Any context, no lock.
 * Filters are checked only against the tracers that are there when they are set.
 */
int cs_source_lacks_comparators(struct cs_source *source)
{
	cs_fault(&source->csdev,
		 CS_FAULT(CS_NO_COMPARATORS,
			  "has too few address comparators for a recording's filters"));
	return -EBUSY;
}

/*
 * cs_device_type::claim. The first start claims the tracer instead if it is not idle: it may
 * hold bytes that can leave only along an enabled path.
 */
const struct cs_fault *cs_source_claim(struct cs_device *csdev)
{
	const struct cs_fault *why;

	return cs_source_make_ready(csdev->source, &why) == -ETIMEDOUT ? NULL : why;
}

/* cs_device_type::is_claimed. What is not known to be a tracer is left alone. */
bool cs_source_is_claimed(const struct cs_device *csdev)
{
	struct cs_source *source = csdev->source;

	lockdep_assert_irqs_disabled();
	if (!source->known)
		return false;
	source->ops->wake(source);
	return cs_is_claimed(csdev);
}

/* cs_device_type::disclaim */
void cs_source_disclaim(struct cs_device *csdev)
{
	lockdep_assert_irqs_disabled();
	csdev->source->ops->release(csdev->source);
	csdev->source->ready = false;
}

/* device_attribute::show, for CS_SOURCE_COPY(). Needs no lock. */
ssize_t cs_source_show_copy(struct device *dev, struct device_attribute *attr, char *buf)
{
	void *source = to_cs_device(dev)->source;
	u32 *value = source + container_of(attr, struct cs_source_copy, attr)->offset;

	return sysfs_emit(buf, "0x%x\n", READ_ONCE(*value));
}
