/* SPDX-License-Identifier: GPL-2.0 */
/* cs-etm discover: describing trace hardware that the device tree leaves out. */
#ifndef DISCOVER_H
#define DISCOVER_H

#include <stdio.h>

#include "graph.h"

#define MAX_PARTS	16

/**
 * struct part - a component of an SoC
 * @name: unique, and fit for a label; NULL after the last part
 * @kind: what it is
 * @address: of its registers, or 0 for a static link
 * @mpidr: of a tracer's CPU
 * @outputs: where each leads, by name and input
 */
struct part {
	const char *name;
	enum kind kind;
	uint64_t address, mpidr;
	struct wire_end {
		const char *to;
		unsigned int input;
	} outputs[2];
};

/* An SoC either has @parts, or @lack says why no description can help. */
struct soc {
	const char *compatible, *name, *lack;
	struct part parts[MAX_PARTS];
};

/* socs.c */
const struct soc *find_soc(void);
const char *known_socs(void);

/* overlay.c */
const struct dt_node *cpu_of_part(const struct part *part);
void write_overlay(FILE *file, const struct soc *soc, bool enables_etr);

/* command.c */
enum status discover(const char *output);

#endif
