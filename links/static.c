// SPDX-License-Identifier: GPL-2.0
/* Static funnels and replicators. They have no registers: all that they need is power. */
#include <linux/mod_devicetable.h>
#include <linux/module.h>
#include <linux/pm_runtime.h>
#include <linux/property.h>

#include "bus/bus.h"
#include "links/links.h"

static int cs_static_set_ports(struct cs_device *csdev, unsigned int ports)
{
	return 0;
}

static const struct cs_device_type static_funnel = {
	.prefix = "funnel",
	.nr_inputs = CS_MAX_PORTS,
	.nr_outputs = 1,
	.set_ports = cs_static_set_ports,
};

static const struct cs_device_type static_replicator = {
	.prefix = "replicator",
	.nr_inputs = 1,
	.nr_outputs = 2,
	.set_ports = cs_static_set_ports,
};

static int cs_static_probe(struct platform_device *pdev)
{
	struct cs_device *csdev = devm_kzalloc(&pdev->dev, sizeof(*csdev), GFP_KERNEL);
	int err;

	if (!csdev)
		return -ENOMEM;
	csdev->type = device_get_match_data(&pdev->dev);
	csdev->parent = &pdev->dev;
	err = devm_pm_runtime_enable(&pdev->dev);
	if (err)
		return err;
	return devm_cs_device_register(csdev);
}

static const struct of_device_id static_ids[] = {
	{ .compatible = "arm,coresight-static-funnel", .data = &static_funnel },
	{ .compatible = "arm,coresight-static-replicator", .data = &static_replicator },
	{ .compatible = "arm,coresight-replicator", .data = &static_replicator },
	{}
};
MODULE_DEVICE_TABLE(of, static_ids);

static const struct acpi_device_id static_acpi_ids[] = {
	{ CS_ACPI_STATIC_FUNNEL, (kernel_ulong_t)&static_funnel },
	{ CS_ACPI_STATIC_REPLICATOR, (kernel_ulong_t)&static_replicator },
	{}
};
MODULE_DEVICE_TABLE(acpi, static_acpi_ids);

struct platform_driver cs_static_link_driver = {
	.driver = {
		CS_DRIVER("static-link"),
		.of_match_table = static_ids,
		.acpi_match_table = static_acpi_ids,
	},
	.probe = cs_static_probe,
	.cs_platform_remove = cs_platform_device_remove,
};
