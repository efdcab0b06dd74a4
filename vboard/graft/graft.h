/* SPDX-License-Identifier: GPL-2.0 */
/* Grafting a real board's CPUs and trace graph onto the virtual board's tree. */

#ifndef GRAFT_H
#define GRAFT_H

#include <libfdt.h>
#include <stdbool.h>

#define ARRAY_SIZE(array)	(sizeof(array) / sizeof(*(array)))

/* The virtual board's tree, the real one, and the one being written from start to end. */
extern const void *base, *real;
extern void *out;

/* What has_armv7_cpus() says. */
extern bool is_32_bit;

/* util.c */

/* Say what is wrong with the real tree, or with its @node if that is not negative, and exit. */
_Noreturn void refuse(int node, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Exit if @result, from a libfdt function that writes, is an error. */
void check(int result);

/* Whether @node of the real tree lists @compatible. */
bool is(int node, const char *compatible);

/* Whether @node of the real tree has the property, or the child, @name. */
bool has_property(int node, const char *name);
bool has_child(int node, const char *name);

/* Return the phandle of the node of the base tree that has @label. */
uint32_t base_phandle(const char *label);

enum topic {
	CORES, MOVED, CLOCKS, DOMAINS, IOMMUS, IDLE, FAILED, DROPPED, LEFT_OUT, GUESSED, TMCS, ETBS,
	FUNNELS, NR_TOPICS
};

/* Note for the user that something was changed: what, once each, or else just how often. */
void note(enum topic topic, const char *what);
void count(enum topic topic);
void print_notes(void);

/* address.c */

/* Keep other blocks from being moved onto the registers of @node of the real tree. */
void reserve_addresses(int node);

/* Write the reg of @node, for parents that do not translate, moving what has to move. */
void write_reg(int node);

/* supply.c: write the property of @node in terms of the virtual board's own providers. */
void write_clocks(int node);
void write_power_domains(int node);
void write_iommus(int node);

/* identify.c */

enum { PART_ETB10 = 0x907, PART_FUNNEL = 0x908, PART_TPIU = 0x912, PART_TMC = 0x961 };

/* Return the property @name of @node if it is one cell, and else 0. */
uint32_t cell_of(int node, const char *name);

/* Whether @word is in the name, the first compatible or the coresight-name of @node. */
bool mentions(int node, const char *word);

/* Return how many of the endpoints below @node are @inputs, or are not, in either binding. */
unsigned int count_endpoints(int node, bool inputs);

/* Whether the tree gives @node the ID of one of Arm's trace components. */
bool has_trace_id(int node);

/* Return Arm's part number for @node, by its compatible, its ID or its name; or 0. */
unsigned int part_of(int node);

/* Give @node that ID, if only its name tells. */
void write_identity(int node);

/* build.c: write the properties that tell the model how @node is built, unless it has them. */
void describe_build(int node);

/* nodes.c: write the children of the root that come from the real tree. */
void write_cpus(void);
void write_trace_nodes(void);

/* Whether the real tree's first CPU is an Armv7 core. */
bool has_armv7_cpus(void);

/* Copy @node of the base tree, with all that is under it. */
void copy_base_node(int node);

#endif
