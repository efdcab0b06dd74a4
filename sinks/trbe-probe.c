// SPDX-License-Identifier: GPL-2.0
/* Finding the CPUs' TRBEs, which one platform device stands for, and taking their interrupt. */
#include <linux/cpuhotplug.h>
#include <linux/interrupt.h>
#include <linux/mod_devicetable.h>
#include <linux/pm_runtime.h>
#include <linux/property.h>
#include <asm/cputype.h>
#include <asm/mmu.h>

#include "device/source.h"
#include "sinks/trbe.h"

static DEFINE_PER_CPU(struct trbe *, trbes);
static enum cpuhp_state hotplug_state;

/* The value is in hexadecimal with no prefix, as mainline has it. */
static ssize_t align_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	return sysfs_emit(buf, "%lx\n", trbe_alignment(to_trbe(to_cs_device(dev)->sink)));
}
static DEVICE_ATTR_RO(align);

static ssize_t flag_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	return sysfs_emit(buf, "%d\n", !!(to_trbe(to_cs_device(dev)->sink)->idr & TRBIDR_EL1_F));
}
static DEVICE_ATTR_RO(flag);

static struct attribute *trbe_attrs[] = { &dev_attr_align.attr, &dev_attr_flag.attr, NULL };
ATTRIBUTE_GROUPS(trbe);

/* A TRBE has no claim tags, and keeps nothing between captures. */
static const struct cs_device_type trbe_type = {
	.prefix = "trbe",
	.nr_inputs = 1,
	.groups = trbe_groups,
};

/* Return why this CPU's TRBE cannot be used, or NULL. */
static const struct cs_fault *trbe_check(struct trbe *trbe)
{
	u32 midr = read_cpuid_id();

	if (!(read_sysreg(id_aa64dfr0_el1) & CS_DFR0_TRACEBUFFER))
		return CS_FAULT(CS_NO_TRBE, "its CPU has no trace buffer");
	trbe->idr = read_sysreg_s(SYS_TRBIDR_EL1);
	if (trbe->idr & TRBIDR_EL1_P)
		return CS_FAULT(CS_TRBE_OWNED, "firmware or a hypervisor owns it (TRBIDR_EL1.P)");

	/* A kernel that crashed may have left the TRBE writing to this kernel's memory. */
	cs_set_trfcr(0);
	trbe_disable();
	trbe_clear_status();

	if ((midr & MIDR_CPU_MODEL_MASK) == MIDR_CORTEX_A510 && !MIDR_VARIANT(midr) &&
	    MIDR_REVISION(midr) <= 1)
		return CS_FAULT(CS_ERRATUM,
				"a Cortex-A510 before r0p2 corrupts its trace (erratum 1902691)");
	if (arm64_kernel_unmapped_at_el0())
		return CS_FAULT(CS_KPTI, "KPTI is on, and unmaps its memory while user code runs");
	return NULL;
}

static int trbe_cpu_online(unsigned int cpu)
{
	struct trbe *trbe = per_cpu(trbes, cpu);

	if (trbe && !trbe->checked) {
		local_irq_disable();
		WRITE_ONCE(trbe->sink.unusable_reason, trbe_check(trbe));
		local_irq_enable();
		trbe->checked = true;
	}
	if (trbe && !trbe->sink.unusable_reason)
		enable_percpu_irq(trbe->irq, IRQ_TYPE_NONE);
	return 0;
}

static int trbe_cpu_offline(unsigned int cpu)
{
	struct trbe *trbe = per_cpu(trbes, cpu);

	if (trbe)
		disable_percpu_irq(trbe->irq);
	return 0;
}

/* The TRBE has reached its watermark, or has stopped. Only a new start ends either state. */
static irqreturn_t trbe_interrupt(int irq, void *slot)
{
	struct cs_sink *sink = &(*(struct trbe **)slot)->sink;
	u64 status = read_sysreg_s(SYS_TRBSR_EL1);

	if (!(status & TRBSR_EL1_IRQ))
		return IRQ_NONE;
	sink->has_interrupted = true;
	sink->watermark_works |= sink->watermark && !trbe_has_stopped(status);
	if (!READ_ONCE(sink->notify) || !sink->notify(sink))
		trbe_clear_status();
	return IRQ_HANDLED;
}

static void trbe_free_irq(void *data)
{
	free_percpu_irq(((struct trbe *)data)->irq, &trbes);
}

/* Cores of different kinds can have different interrupts. The first TRBE on each takes it. */
static int trbe_request_irq(struct device *dev, struct trbe *trbe)
{
	int cpu, err = trbe->irq;

	for_each_possible_cpu(cpu)
		if (per_cpu(trbes, cpu) && per_cpu(trbes, cpu)->irq == trbe->irq)
			return 0;
	if (trbe->irq >= 0)
		err = request_percpu_irq(trbe->irq, trbe_interrupt, CS_TRBE_DRIVER, &trbes);
	if (err)
		return dev_err_probe(dev, err, "cannot get its interrupt, which is a PPI\n");
	return devm_add_action_or_reset(dev, trbe_free_irq, trbe);
}

/* If the TRBE's tracer names a wrong CPU, or one that is taken, its own probe reports that. */
static int trbe_add(struct device *dev, struct cs_node *node, int irq)
{
	int cpu = node->cpu, err;
	struct trbe *trbe;

	if (cpu < 0 || cpu >= CS_MAX_CPUS || per_cpu(trbes, cpu) || !node->accepted)
		return 0;
	trbe = devm_kzalloc(dev, sizeof(*trbe), GFP_KERNEL);
	if (!trbe)
		return -ENOMEM;

	trbe->irq = irq;
	err = trbe_request_irq(dev, trbe);
	if (err)
		return err;
	trbe->cpu = cpu;
	trbe->sink.csdev.type = &trbe_type;
	trbe->sink.csdev.parent = dev;
	trbe->sink.csdev.sink = &trbe->sink;
	trbe->sink.csdev.number = cpu;
	trbe->sink.csdev.node = node;
	trbe->sink.ops = &trbe_ops;
	trbe->sink.direct = &trbe_direct_ops;
	trbe->sink.circular_ops = &trbe_circular_ops;
	trbe->sink.unusable_reason = CS_FAULT(CS_OFFLINE, "its CPU has not been online");
	trbe->sink.system_memory = true;
	trbe->sink.is_percpu = true;
	trbe->sink.capacity = CS_PERCPU_CAPACITY;
	trbe->sink.buffer_size = SZ_1M;
	per_cpu(trbes, cpu) = trbe;
	return devm_cs_device_register(&trbe->sink.csdev);
}

static void trbe_leave_hotplug(void *unused)
{
	cpuhp_remove_state(hotplug_state);
}

static int trbe_follow_hotplug(struct device *dev)
{
	int ret = cpuhp_setup_state(CPUHP_AP_ONLINE_DYN, "cs_etm/trbe:online", trbe_cpu_online,
				    trbe_cpu_offline);

	if (ret < 0)
		return ret;
	hotplug_state = ret;
	return devm_add_action_or_reset(dev, trbe_leave_hotplug, NULL);
}

static int trbe_probe(struct platform_device *pdev)
{
	struct device *dev = &pdev->dev;
	struct cs_node *node;
	int cpu, irq = 0, err;

	/* The graph gives every ETE to the first such device of a tree. */
	if (acpi_disabled)
		irq = cs_graph_find_node(dev_fwnode(dev)) ? platform_get_irq(pdev, 0) : -ENODEV;
	if (irq < 0)
		return irq;
	/* A probe that failed has freed the TRBEs that it made. */
	for_each_possible_cpu(cpu)
		per_cpu(trbes, cpu) = NULL;

	err = devm_pm_runtime_enable(dev);
	for_each_cs_node(node)
		if (!err && node->is_percpu)
			err = trbe_add(dev, node, acpi_disabled ? irq : node->irq);
	if (err)
		return err;
	return trbe_follow_hotplug(dev);
}

static const struct of_device_id trbe_ids[] = {
	{ .compatible = "arm,trace-buffer-extension" },
	{}
};

/* No trace runs while its tracer is suspended, so this driver has no PM callbacks. */
struct platform_driver cs_trbe_driver = {
	.driver = {
		.name = CS_TRBE_DRIVER,
		.of_match_table = trbe_ids,
		.suppress_bind_attrs = true,
	},
	.probe = trbe_probe,
};
