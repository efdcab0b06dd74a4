/* SPDX-License-Identifier: GPL-2.0 */
/* The device tree that the kernel runs on, as sysfs shows it. */
#ifndef DEVICETREE_H
#define DEVICETREE_H

#include "util.h"

/**
 * struct dt_node - a node
 * @path: from the root, such as /soc/etm@7040000; the root's is empty
 * @name: the last part of @path
 * @parent: NULL for the root
 * @child: its first child
 * @sibling: its parent's next child
 * @next: the next of all nodes
 * @phandle: or 0
 * @device: the sysfs directory of its AMBA or platform device, or NULL
 * @cpu: the number of the CPU that it is, or -1
 */
struct dt_node {
	const char *path;
	const char *name;
	struct dt_node *parent;
	struct dt_node *child;
	struct dt_node *sibling;
	struct dt_node *next;
	uint32_t phandle;
	const char *device;
	int cpu;
};

const struct dt_node *dt_load(void);
struct dt_node *dt_node_of(const char *device);
const struct dt_node *dt_child(const struct dt_node *node, const char *name);
const struct dt_node *dt_target(const struct dt_node *node, const char *property);

const char *dt_string(const struct dt_node *node, const char *property);
bool dt_lists(const struct dt_node *node, const char *property, const char *string);
uint32_t dt_cell(const struct dt_node *node, const char *property);
uint64_t dt_number(const struct dt_node *node, const char *property);
bool dt_shifts_addresses(const struct dt_node *bus, const char *property);

const struct dt_node *dt_disabled_by(const struct dt_node *node);
const struct dt_node *dt_absent_supplier(const struct dt_node *node, const char **supply);

#endif
