/* SPDX-License-Identifier: GPL-2.0 */
/* What a scan knows of each 4 KiB of registers that a ROM table names. */
#ifndef SCAN_BLOCK_H
#define SCAN_BLOCK_H

#include "array.h"
#include "graph.h"

#define BLOCK_SIZE	0x1000
#define MAX_BLOCKS	4096

/* What a sink does with its input during a trial. Only an ETF can forward it. */
enum role { DISCARDS, WATCHES, FORWARDS };

/**
 * struct block - a component, a table, or an address that does not answer
 * @address: its physical one
 * @regs: its mapping
 * @what: its kind in words, once it has been identified
 * @kind: KIND_OTHER unless it can be part of a route
 * @is_older: it is an ETMv3 or PTM, or an ETB10
 * @is_soc600: it is from that generation
 * @has_aborted: an access has ended in a bus error, so no further one is made
 * @is_taken: the scan has claimed it, and may program it
 * @was_locked: before the scan
 * @as_found: the registers of a link, before the scan
 * @power_request: how to get the power that it was not seen to have unasked, or NULL
 * @mpidr: of a tracer's CPU, if it says
 * @cpu: a tracer's, or NULL while that is not known
 * @catu: that an ETR is behind, or NULL
 * @unknown_dma: why an ETR's way to memory is not known, or NULL
 * @ports: a mask of the inputs that a funnel has, or of a replicator's outputs
 * @setting: for the next trial, a link's open @ports or a sink's &enum role
 * @applied: the @setting that the hardware has
 * @has_seen: it is a sink that has watched the last trial's trace arrive
 * @is_pinned: it is on the way to the ETF whose output is being explored
 * @visitor: the last tracer for which an ETF's output has been explored
 */
struct block {
	uint64_t address;
	volatile uint32_t *regs;
	const char *what;
	enum kind kind;
	bool is_older, is_soc600;
	bool has_aborted, is_taken, was_locked;
	uint32_t as_found[2];
	const char *power_request;

	uint64_t mpidr;
	const struct dt_node *cpu;
	struct block *catu;
	const char *unknown_dma;

	unsigned int ports, setting, applied;
	bool has_seen, is_pinned;
	const struct block *visitor;
};

extern struct block blocks[MAX_BLOCKS];
extern size_t nr_blocks;

#define for_each_block(b)	for (struct block *b = blocks; b < blocks + nr_blocks; b++)

static inline bool is_link(const struct block *block)
{
	return block->kind == KIND_FUNNEL || block->kind == KIND_REPLICATOR;
}

static inline bool can_watch(const struct block *block)
{
	return block->kind < KIND_TMC || block->kind == KIND_TPIU;
}

/* trial.c, or a test */
void run_trial(struct block *tracer);

#endif
