/* SPDX-License-Identifier: GPL-2.0 */
/* What the files that fill in the graph share. */
#ifndef GRAPH_BUILD_H
#define GRAPH_BUILD_H

#include "graph.h"

/* graph.c */
struct component *add_component(const char *name, enum kind kind);
void set_node(struct component *component, const struct dt_node *node,
	      const struct acpi_node *acpi);
struct edge *add_edge(struct end from, struct end to);
struct component *component_at(const char *path);
bool is_put_off(const struct component *component);

/* graph-dt.c */
void add_dt_components(void);
void add_dt_edges(void);

/* graph-acpi.c */
bool has_coresight_id(const char *ids);
void add_acpi_components(void);

#endif
