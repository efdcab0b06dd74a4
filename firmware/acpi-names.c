// SPDX-License-Identifier: GPL-2.0
/*
 * Naming ACPI's devices in messages. %pfw would print the kernel's own name for a processor, which
 * is in no table. So the graph has a fwnode of this file for each device, with the table's path.
 * Each function runs at load or unload.
 */
#include <linux/slab.h>

#include "firmware/acpi.h"

struct cs_acpi_name {
	struct fwnode_handle fwnode;
	struct list_head node;
	struct acpi_device *adev;
	struct acpi_buffer path;
};

static LIST_HEAD(names);

static const char *cs_acpi_get_name(const struct fwnode_handle *fwnode)
{
	return container_of(fwnode, struct cs_acpi_name, fwnode)->path.pointer;
}

static const char *cs_acpi_get_prefix(const struct fwnode_handle *fwnode)
{
	return "";
}

static const struct fwnode_operations cs_acpi_name_ops = {
	.get_name = cs_acpi_get_name,
	.get_name_prefix = cs_acpi_get_prefix,
};

/* Return the one fwnode that names @adev, or NULL. It keeps @adev until cs_acpi_exit(). */
struct fwnode_handle *cs_acpi_name(struct acpi_device *adev)
{
	struct cs_acpi_name *name;

	list_for_each_entry(name, &names, node)
		if (name->adev == adev)
			return &name->fwnode;

	name = kzalloc(sizeof(*name), GFP_KERNEL);
	if (!name)
		return NULL;
	name->path.length = ACPI_ALLOCATE_BUFFER;
	if (ACPI_FAILURE(acpi_get_name(adev->handle, ACPI_FULL_PATHNAME_NO_TRAILING,
				       &name->path))) {
		kfree(name);
		return NULL;
	}
	fwnode_init(&name->fwnode, &cs_acpi_name_ops);
	name->adev = acpi_dev_get(adev);
	list_add(&name->node, &names);
	return &name->fwnode;
}

/* Free the names, once the graph has been freed. */
void cs_acpi_exit(void)
{
	struct cs_acpi_name *name, *next;

	list_for_each_entry_safe(name, next, &names, node) {
		acpi_dev_put(name->adev);
		ACPI_FREE(name->path.pointer);
		kfree(name);
	}
}
