// SPDX-License-Identifier: GPL-2.0
/* Finding ETMv4 and ETE tracers, and showing the registers that a decoder needs. */
#include <linux/mod_devicetable.h>
#include <linux/module.h>
#include <linux/pm_runtime.h>
#include <linux/property.h>
#include <asm/cputype.h>

#include "sources/etm4.h"

#define DEVTYPE_CPU_TRACER	0x13

#define TRCDEVAFF0		0xfa8
#define  TRCDEVAFF_RES1		BIT(31)
#define TRCDEVAFF1		0xfac

#define COPY(_name, _field)	CS_SOURCE_COPY(_name, struct etm4, _field)
#define IDR(n)			COPY(trcidr##n, idr[n])

static struct attribute *trcidr_attrs[] = {
	IDR(0), IDR(1), IDR(2), COPY(trcidr3, trcidr3), IDR(4), IDR(5),
	IDR(8), IDR(9), IDR(10), IDR(11), IDR(12), IDR(13),
	NULL
};

/* The files after the first six are for registers that only a memory-mapped tracer has. */
#define NR_COMMON_MGMT	6

static struct attribute *mgmt_attrs[] = {
	COPY(trcauthstatus, authstatus),
	COPY(trcdevarch, devarch),
	COPY(trcconfig, config.regs[ETM4_CONFIGR]),
	COPY(trctraceid, source.trace_id),
	CS_REGISTER(trcoslsr, TRCOSLSR),
	CS_REGISTER(trcdevid, CS_DEVID),
	CS_REGISTER(trcpdcr, TRCPDCR),
	CS_REGISTER(trcpdsr, TRCPDSR),
	CS_REGISTER(trclsr, CS_LSR),
	CS_REGISTER(trcdevtype, CS_DEVTYPE),
	CS_REGISTER(trcpidr0, CS_PIDR(0)),
	CS_REGISTER(trcpidr1, CS_PIDR(1)),
	CS_REGISTER(trcpidr2, CS_PIDR(2)),
	CS_REGISTER(trcpidr3, CS_PIDR(3)),
	NULL
};

static umode_t etm4_mgmt_is_visible(struct kobject *kobj, struct attribute *attr, int n)
{
	return n < NR_COMMON_MGMT || to_cs_device(kobj_to_dev(kobj))->base ? attr->mode : 0;
}

/* 1 tells perf that timestamps are the kernel's own time. Without TRFCR their clock is unknown. */
static ssize_t ts_source_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	return sysfs_emit(buf, "%d\n", to_etm4(to_cs_device(dev)->source)->has_filter ? 1 : -1);
}
static DEVICE_ATTR_RO(ts_source);

static struct attribute *etm4_attrs[] = { &dev_attr_ts_source.attr, NULL };

static const struct attribute_group etm4_group = { .attrs = etm4_attrs };
static const struct attribute_group mgmt_group = {
	.name = "mgmt",
	.attrs = mgmt_attrs,
	.is_visible = etm4_mgmt_is_visible,
};

static const struct attribute_group trcidr_group = { .name = "trcidr", .attrs = trcidr_attrs };
static const struct attribute_group *etm4_groups[] = {
	&etm4_group, &mgmt_group, &trcidr_group, NULL
};

static const struct cs_device_type etm4_type = {
	.prefix = "etm",
	.nr_outputs = 1,
	.claim = cs_source_claim,
	.is_claimed = cs_source_is_claimed,
	.disclaim = cs_source_disclaim,
	.groups = etm4_groups,
};

/* An ETE has an output to its CPU's TRBE, as well as one to the trace bus. */
static const struct cs_device_type ete_type = {
	.prefix = "ete",
	.nr_outputs = 2,
	.claim = cs_source_claim,
	.is_claimed = cs_source_is_claimed,
	.disclaim = cs_source_disclaim,
	.groups = etm4_groups,
};

/* Of two tracers that name one CPU, at most one is built into that CPU. */
static int etm4_check_affinity(const struct cs_device *csdev)
{
	u64 affinity = (u64)cs_readl(csdev, TRCDEVAFF1) << 32 | cs_readl(csdev, TRCDEVAFF0);
	const struct cs_node *node = csdev->node;

	if (affinity & TRCDEVAFF_RES1 && (affinity & MPIDR_HWID_BITMASK) == node->mpidr)
		return 0;
	pr_err("%pfw: wrong cpu: TRCDEVAFF says that it is not in %pfw\n", node->fwnode,
	       node->cpu_fwnode);
	return -ENODEV;
}

/*
 * The bus checks the architecture only where the component's class says that it has one. With
 * arm,primecell-periphid, or for a platform device, the bus reads neither, and the firmware's
 * word has to do for now.
 */
static bool etm4_is_tracer(const struct cs_block *block)
{
	const struct cs_node *node = block->node;

	if (node && node->has_sysregs)
		return false;
	if (block->cid)
		return block->cid == CORESIGHT_CID;
	if (node && node->acpi_id)
		return node->is_source || (node->endpoints && !node->endpoints->is_input);
	return (node && node->is_source) ||
	       device_property_match_string(block->dev, "compatible", "arm,coresight-etm4x") >= 0;
}

static int etm4_probe(const struct cs_block *block)
{
	struct etm4 *etm;
	int err;

	if (!etm4_is_tracer(block))
		return -ENODEV;
	etm = cs_block_alloc(block, &etm4_type, sizeof(*etm));
	if (IS_ERR(etm))
		return PTR_ERR(etm);
	etm->skip_power_up = device_property_present(block->dev, "qcom,skip-power-up");
	etm->periphid = block->periphid;
	err = cs_source_init(&etm->source, &etm4_ops);
	if (!err && etm->source.csdev.node->shares_cpu)
		err = etm4_check_affinity(&etm->source.csdev);
	if (err)
		return err;
	return devm_cs_block_register(&etm->source.csdev);
}

/* Every core's tracer has a part number of its own, so the driver goes by the architecture. */
static struct amba_cs_uci_id etm4_architecture = {
	.devarch = DEVARCH_ETM4,
	.devarch_mask = (u32)~DEVARCH_REVISION,
	.devtype = DEVTYPE_CPU_TRACER,
};

/*
 * The bus ends the table at a zero mask, so the first entry asks for the bit that marks a JEDEC
 * code, and the second is for trees that leave it out. As aliases those would fit nearly any AMBA
 * device, so it is the sinks that load the module.
 */
static const struct amba_id etm4_ids[] = {
	{ .id = BIT(19), .mask = BIT(19), .data = &etm4_architecture },
	{ .id = 0x0003b000, .mask = 0x0007f000, .data = &etm4_architecture },
	{}
};

static const struct acpi_device_id etm4_acpi_ids[] = { { CS_ACPI_ETM }, {} };
MODULE_DEVICE_TABLE(acpi, etm4_acpi_ids);

struct cs_driver cs_etm4_driver = {
	CS_ON_AMBA("etm4", etm4_ids),
	CS_ON_ACPI("etm4", etm4_acpi_ids),
	.probe = etm4_probe,
};

static int etm4_sysreg_probe(struct platform_device *pdev)
{
	struct device *dev = &pdev->dev;
	const struct cs_node *node = cs_graph_find_node(dev_fwnode(dev));
	struct etm4 *etm;
	int err;

	if (!IS_ENABLED(CONFIG_ARM64) || (!acpi_disabled && !(node && node->has_sysregs)))
		return -ENODEV;
	etm = devm_kzalloc(dev, sizeof(*etm), GFP_KERNEL);
	if (!etm)
		return -ENOMEM;
	etm->skip_power_up = true;
	etm->source.csdev.type = acpi_disabled ? device_get_match_data(dev) : &ete_type;
	etm->source.csdev.parent = dev;
	err = cs_source_init(&etm->source, &etm4_ops);
	if (err)
		return err;
	err = devm_pm_runtime_enable(dev);
	if (err)
		return err;
	return devm_cs_device_register(&etm->source.csdev);
}

static const struct of_device_id etm4_sysreg_ids[] = {
	{ .compatible = "arm,embedded-trace-extension", .data = &ete_type },
	{ .compatible = "arm,coresight-etm4x-sysreg", .data = &etm4_type },
	{}
};
MODULE_DEVICE_TABLE(of, etm4_sysreg_ids);

struct platform_driver cs_etm4_sysreg_driver = {
	.driver = {
		CS_DRIVER("etm4-sysreg"),
		.of_match_table = etm4_sysreg_ids,
		.acpi_match_table = etm4_acpi_ids,
	},
	.probe = etm4_sysreg_probe,
	.cs_platform_remove = cs_platform_device_remove,
};
