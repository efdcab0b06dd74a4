/* SPDX-License-Identifier: GPL-2.0 */
/* Showing the graph, and the sinks' counters. */
#ifndef TOPOLOGY_H
#define TOPOLOGY_H

#include "graph.h"
#include "text.h"

/* describe.c */
const char *describe_machine(void);
char *describe(const struct component *component, const char *separator);
const char *default_users(const struct component *sink);

void print_tree(void);
void print_dot(void);
void print_json(void);
enum status print_stats(void);

/* wiring.c */
void print_wiring(void);
void print_wiring_json(void);

#endif
