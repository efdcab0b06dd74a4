// SPDX-License-Identifier: GPL-2.0
/* ACPI's platform devices: whose each one is, and those that the kernel does not make. */
#include <linux/property.h>

#include "bus/bus.h"

/*
 * Whether the driver that is probing @dev is the right one. The bus also offers a device to the
 * drivers of its later IDs, and some tables end the list of every component with a tracer's.
 */
bool cs_acpi_is_for_driver(const struct device *dev)
{
	const struct cs_node *node = cs_graph_find_node(dev_fwnode(dev));

	for (const struct acpi_device_id *id = dev->driver->acpi_match_table; id->id[0]; id++)
		if (node && cs_node_has_id(node, id->id))
			return true;
	return false;
}

static bool cs_acpi_has_platform_device(const struct cs_node *node)
{
#ifdef CONFIG_ACPI
	struct device *dev = acpi_get_first_physical_node(to_acpi_device_node(node->acpi_fwnode));

	return dev && dev_is_platform(dev);
#else
	return false;
#endif
}

static int cs_acpi_add_device(struct cs_node *node, const char *name, int id,
			      struct fwnode_handle *fwnode)
{
	struct platform_device *pdev = platform_device_register_full(&(struct platform_device_info){
		.name = name, .id = id, .fwnode = fwnode
	});

	if (IS_ERR(pdev))
		return PTR_ERR(pdev);
	node->own_device = pdev;
	return 0;
}

/*
 * Make one device for all the TRBEs, and one for each tracer without registers that has none, as
 * before Linux 6.6. Called at load. cs_acpi_remove_devices() has to follow even an error.
 */
int cs_acpi_add_devices(void)
{
	bool has_trbes = false;
	struct cs_node *node;
	int err = 0;

	for_each_cs_node(node) {
		if (err || acpi_disabled)
			break;
		if (node->has_sysregs && !cs_acpi_has_platform_device(node))
			err = cs_acpi_add_device(node, CS_SYSREG_DRIVER, PLATFORM_DEVID_AUTO,
						 node->acpi_fwnode);
		else if (node->is_percpu && !has_trbes)
			err = cs_acpi_add_device(node, CS_TRBE_DRIVER, PLATFORM_DEVID_NONE, NULL);
		has_trbes |= node->is_percpu;
	}
	return err;
}

/* Undo cs_acpi_add_devices(). Called at unload, after the drivers have gone. */
void cs_acpi_remove_devices(void)
{
	struct cs_node *node;

	for_each_cs_node(node)
		platform_device_unregister(node->own_device);
}
