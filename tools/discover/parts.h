/* SPDX-License-Identifier: GPL-2.0 */
/* An SoC's trace components, from a published description or from a scan. */
#ifndef DISCOVER_PARTS_H
#define DISCOVER_PARTS_H

#include <stdio.h>

#include "graph.h"

#define MAX_INPUTS	8

/**
 * struct part - a component of an SoC
 * @name: unique, and fit for a label; NULL after the last part
 * @kind: what it is
 * @address: of its registers, or 0 for a static link
 * @mpidr: of a tracer's CPU
 * @outputs: where each leads, by name and input
 * @is_older: it is an ETMv3 or PTM, or an ETB10
 * @is_disabled: it is not safe to use as it is described
 */
struct part {
	const char *name;
	enum kind kind;
	uint64_t address, mpidr;
	struct wire_end {
		const char *to;
		unsigned int input;
	} outputs[2];
	bool is_older, is_disabled;
};

/* An SoC either has @parts, or @lack says why no description can help. */
struct soc {
	const char *compatible, *name, *lack;
	const struct part *parts;
};

/* socs.c */
const struct soc *find_soc(void);
const char *known_socs(void);

/* tree.c */
const struct dt_node *cpu_with_mpidr(uint64_t mpidr);
const struct dt_node *find_dma_translation(void);
const char *missing_boot_arguments(void);

/* overlay.c */
const struct dt_node *cpu_of_part(const struct part *part);
void write_overlay(FILE *file, const char *title, const struct part *parts);

#endif
