// SPDX-License-Identifier: GPL-2.0
/* The device tree. Anyone may read it, and it is there whichever driver is loaded. */
#include <dirent.h>
#include <endian.h>
#include <stdlib.h>
#include <string.h>

#include "devicetree.h"
#include "lookup.h"
#include "watchdog.h"

#define BASE	"/sys/firmware/devicetree/base"

static struct dt_node *root, **tail = &root;
static struct lookup by_path, by_phandle;

static const char *property_of(const struct dt_node *node, const char *name, size_t *size)
{
	return read_file(format(BASE "%s/%s", node->path, name), size);
}

static uint32_t cell_at(const char *value, size_t offset)
{
	uint32_t cell;

	memcpy(&cell, value + offset, sizeof(cell));
	return be32toh(cell);
}

/* Return the first string of a property, or NULL. */
const char *dt_string(const struct dt_node *node, const char *property)
{
	size_t size;

	return property_of(node, property, &size);
}

/* Whether @string is among those of a property. */
bool dt_lists(const struct dt_node *node, const char *property, const char *string)
{
	size_t size;
	const char *value = property_of(node, property, &size);

	for (size_t at = 0; at < size; at += strlen(value + at) + 1)
		if (!strcmp(value + at, string))
			return true;
	return false;
}

/* Return the first cell of a property, or 0. */
uint32_t dt_cell(const struct dt_node *node, const char *property)
{
	size_t size;
	const char *value = property_of(node, property, &size);

	return size >= sizeof(uint32_t) ? cell_at(value, 0) : 0;
}

/* Return the number that a property of one or two cells holds, or 0. */
uint64_t dt_number(const struct dt_node *node, const char *property)
{
	size_t size;
	const char *value = property_of(node, property, &size);

	if (size != sizeof(uint64_t))
		return dt_cell(node, property);
	return (uint64_t)cell_at(value, 0) << 32 | cell_at(value, sizeof(uint32_t));
}

static uint64_t take_number(const char *value, size_t *at, uint32_t cells)
{
	uint64_t number = 0;

	for (; cells; cells--, *at += sizeof(uint32_t))
		number = number << 32 | cell_at(value, *at);
	return number;
}

/* Whether a property such as ranges gives any address of @bus another one on its parent. */
bool dt_shifts_addresses(const struct dt_node *bus, const char *property)
{
	uint64_t inner, outer, length;
	size_t size, at = 0;
	const char *value = property_of(bus, property, &size);

	if (!size || !bus->parent)
		return false;
	inner = dt_cell(bus, "#address-cells") ?: 2;
	outer = dt_cell(bus->parent, "#address-cells") ?: 2;
	length = dt_cell(bus, "#size-cells");
	while (at + (inner + outer + length) * sizeof(uint32_t) <= size) {
		uint64_t address = take_number(value, &at, inner);

		if (address != take_number(value, &at, outer))
			return true;
		take_number(value, &at, length);
	}
	return false;
}

static const struct dt_node *with_phandle(uint32_t phandle)
{
	return lookup_get(&by_phandle, format("%x", phandle));
}

/* Return the node that a property points to, or NULL. */
const struct dt_node *dt_target(const struct dt_node *node, const char *property)
{
	return with_phandle(dt_cell(node, property));
}

/* Return the child called @name, or NULL. */
const struct dt_node *dt_child(const struct dt_node *node, const char *name)
{
	for (const struct dt_node *child = node->child; child; child = child->sibling)
		if (!strcmp(child->name, name))
			return child;
	return NULL;
}

/* Return the node of the device with the sysfs directory @device, or NULL. */
struct dt_node *dt_node_of(const char *device)
{
	const char *path = resolve("%s/of_node", device);

	return path && starts_with(path, BASE) ? lookup_get(&by_path, path + strlen(BASE)) : NULL;
}

/* Return @node or the ancestor whose status keeps it from being used, or NULL. */
const struct dt_node *dt_disabled_by(const struct dt_node *node)
{
	for (; node; node = node->parent) {
		const char *status = dt_string(node, "status");

		if (status && strcmp(status, "okay") && strcmp(status, "ok"))
			return node;
	}
	return NULL;
}

/* One that is set up early in the boot has no device. Others may be part of their parent's. */
static bool is_absent(const struct dt_node *supplier)
{
	const struct dt_node *node = supplier;

	while (node && !node->device)
		node = node->parent;
	return dt_disabled_by(supplier) ||
	       (node && !dt_lists(node, "compatible", "simple-bus") &&
		!exists("%s/driver", node->device));
}

/* Return a supplier of @node that is disabled or has no driver, and its kind in *@supply. */
const struct dt_node *dt_absent_supplier(const struct dt_node *node, const char **supply)
{
	static const struct {
		const char *property, *cells, *supply;
	} kinds[] = {
		{ "power-domains", "#power-domain-cells", "power domain" },
		{ "clocks", "#clock-cells", "clock" },
		{ "resets", "#reset-cells", "reset" },
		{ "iommus", "#iommu-cells", "IOMMU" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		uint64_t at = 0;
		size_t size;
		const char *value = property_of(node, kinds[i].property, &size);

		*supply = kinds[i].supply;
		while (at + sizeof(uint32_t) <= size) {
			const struct dt_node *supplier = with_phandle(cell_at(value, at));

			if (!supplier)
				break;
			if (is_absent(supplier))
				return supplier;
			at += sizeof(uint32_t) * (1ULL + dt_cell(supplier, kinds[i].cells));
		}
	}
	return NULL;
}

static int is_node(const struct dirent *entry)
{
	return entry->d_type == DT_DIR && entry->d_name[0] != '.';
}

static struct dt_node *load_node(struct dt_node *parent, const char *name)
{
	struct dt_node *node = allocate(1, sizeof(*node)), **link = &node->child;
	struct dirent **entries;
	int count;

	watchdog_step("reading the device tree");
	node->path = parent ? format("%s/%s", parent->path, name) : "";
	node->name = name;
	node->parent = parent;
	node->phandle = dt_cell(node, "phandle") ?: dt_cell(node, "linux,phandle");
	node->cpu = -1;
	lookup_set(&by_path, node->path, node);
	if (node->phandle && !with_phandle(node->phandle))
		lookup_set(&by_phandle, format("%x", node->phandle), node);
	*tail = node;
	tail = &node->next;

	count = scandir(format(BASE "%s", node->path), &entries, is_node, alphasort);
	for (int i = 0; i < count; i++) {
		*link = load_node(node, entries[i]->d_name);
		link = &(*link)->sibling;
	}
	return node;
}

static void find_devices(const char *bus)
{
	for (char **name = list_directory("/sys/bus/%s/devices", bus); *name; name++) {
		const char *device = format("/sys/bus/%s/devices/%s", bus, *name);
		struct dt_node *node = dt_node_of(device);

		if (node)
			node->device = device;
	}
}

static void find_cpus(void)
{
	for (char **name = list_directory(CPUS); *name; name++) {
		struct dt_node *node = dt_node_of(format(CPUS "/%s", *name));

		if (node && node->cpu < 0)
			node->cpu = atoi(*name + strlen("cpu"));
	}
}

/* Read the tree, once. Returns its root, or NULL if the machine has none. */
const struct dt_node *dt_load(void)
{
	if (!exists(BASE "/compatible"))
		return NULL;
	load_node(NULL, "");
	find_devices("platform");
	find_devices("amba");
	find_cpus();
	return root;
}
