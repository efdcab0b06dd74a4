// SPDX-License-Identifier: GPL-2.0
/* The ACPI namespace. Anyone may read it, and it is there whichever driver is loaded. */
#include <stdlib.h>
#include <string.h>

#include "acpi.h"
#include "lookup.h"
#include "watchdog.h"

#define DMI	"/sys/class/dmi/id"

/* Of _STA */
#define STA_PRESENT	0x1
#define STA_FUNCTIONING	0x8

/* By the sysfs directory of an ACPI device: its node, and the name of the CPU that it is. */
static struct lookup nodes, cpus;

/* sysfs pads each part of a path to four characters with underscores, and the driver does not. */
static const char *path_of(const char *directory)
{
	char *parts = read_text("%s/path", directory), *path = NULL;

	while (parts) {
		const char *part = strsep(&parts, ".");
		int length = strlen(part), least = *part == '\\' ? 2 : 1;

		while (length > least && part[length - 1] == '_')
			length--;
		append(&path, ".", "%.*s", length, part);
	}
	return path ?: basename(directory);
}

/* Return the directory of the ACPI device that holds the one in @directory, or NULL. */
static const char *parent_of(const char *directory)
{
	const char *parent = format("%.*s", (int)(basename(directory) - directory - 1), directory);

	return strchr(basename(parent), ':') ? parent : NULL;
}

static void find_cpus(void)
{
	for (char **name = list_directory(CPUS); *name; name++) {
		const char *directory = resolve(CPUS "/%s/firmware_node", *name);

		if (directory)
			lookup_set(&cpus, directory, *name);
	}
}

static int cpu_of(const char *directory)
{
	for (; directory; directory = parent_of(directory)) {
		const char *name = lookup_get(&cpus, directory);

		if (name)
			return atoi(name + strlen("cpu"));
	}
	return -1;
}

/* A device that is not present has no modalias, but its name begins with its _HID. */
static const char *ids_of(const char *name)
{
	const char *alias = read_text(ACPI_DEVICES "/%s/modalias", name);

	return alias && starts_with(alias, "acpi:") ? strchr(alias, ':') : format(":%s", name);
}

static struct acpi_node *load_node(const char *directory, const char *ids)
{
	struct acpi_node *node = allocate(1, sizeof(*node));
	const char *dot;

	node->path = path_of(directory);
	dot = strrchr(node->path, '.');
	node->name = dot ? dot + 1 : node->path;
	node->ids = ids;
	node->directory = directory;
	node->device = resolve("%s/physical_node", directory);
	node->cpu = cpu_of(directory);
	lookup_set(&nodes, directory, node);
	return node;
}

/* Read the devices whose IDs are wanted, once. Returns the first, or NULL. */
const struct acpi_node *acpi_load(bool (*is_wanted)(const char *ids))
{
	struct acpi_node *first = NULL, **tail = &first;

	find_cpus();
	for (char **name = list_directory(ACPI_DEVICES); *name; name++) {
		const char *ids = ids_of(*name);
		const char *directory = is_wanted(ids) ? resolve(ACPI_DEVICES "/%s", *name) : NULL;

		watchdog_step("reading the ACPI devices in sysfs");
		if (!directory)
			continue;
		*tail = load_node(directory, ids);
		tail = &(*tail)->next;
	}
	return first;
}

/* Return the node of the device with the sysfs directory @device, or NULL. */
const struct acpi_node *acpi_node_of(const char *device)
{
	const char *directory = resolve("%s/firmware_node", device);

	if (!directory)
		return NULL;
	return lookup_get(&nodes, directory) ?: load_node(directory, ids_of(basename(directory)));
}

/* A device without _STA is on. */
static unsigned long status_of(const char *directory)
{
	const char *status = read_text("%s/status", directory);

	return status ? strtoul(status, NULL, 10) : ~0UL;
}

/* Return the path of @node or of the ancestor whose _STA keeps it from being used, or NULL. */
const char *acpi_disabled_by(const struct acpi_node *node)
{
	const char *directory = node->directory;

	if (!(status_of(directory) & STA_PRESENT))
		return node->path;
	while ((directory = parent_of(directory)))
		if (!(status_of(directory) & (STA_PRESENT | STA_FUNCTIONING)))
			return path_of(directory);
	return NULL;
}

/* Return the machine's name, which is in the SMBIOS tables, or NULL. */
const char *acpi_board(void)
{
	const char *vendor = read_text(DMI "/sys_vendor");
	const char *product = read_text(DMI "/product_name");

	if (!vendor || !product || starts_with(product, vendor))
		return product;
	return format("%s %s", vendor, product);
}
