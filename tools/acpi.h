/* SPDX-License-Identifier: GPL-2.0 */
/* The ACPI namespace, as sysfs shows it. It lacks _DSD, and so the connections. */
#ifndef ACPI_H
#define ACPI_H

#include "util.h"

/**
 * struct acpi_node - a device of the namespace
 * @path: as the driver prints it, such as \_SB.CP00.ETM0
 * @name: the last part of @path
 * @ids: its _HID and then its _CIDs, each after a colon
 * @directory: its own in sysfs
 * @device: the sysfs directory of its AMBA or platform device, or NULL
 * @cpu: the CPU that it is or is part of, or -1
 * @next: the next of those that acpi_load() returns
 */
struct acpi_node {
	const char *path;
	const char *name;
	const char *ids;
	const char *directory;
	const char *device;
	int cpu;
	struct acpi_node *next;
};

const struct acpi_node *acpi_load(bool (*is_wanted)(const char *ids));
const struct acpi_node *acpi_node_of(const char *device);
const char *acpi_disabled_by(const struct acpi_node *node);
const char *acpi_board(void);

#endif
