// SPDX-License-Identifier: GPL-2.0
/* The addresses and interrupts of the board's own devices, which base.dts has. */

#include <libfdt.h>

#include "graft.h"

#define RAM_START	0x80000000ULL
#define RAM_SIZE	0x80000000ULL
#define FIRST_PPI	16
#define TYPE_PPI	1
#define EDGE_RISING	1

static const void *base;

void read_base(const void *tree)
{
	base = tree;
}

int base_find(int node, const char *compatible)
{
	return MAX(fdt_node_offset_by_compatible(base, node, compatible), -1);
}

/* Return that entry of a property whose entries have @cells cells, or NULL. */
static const fdt32_t *entry(int node, const char *name, int cells, int index)
{
	int len;
	const fdt32_t *first = fdt_getprop(base, node, name, &len);

	return first && index < len / 4 / cells ? first + index * cells : NULL;
}

struct block base_block(int node, int index)
{
	const fdt64_t *reg = (const fdt64_t *)entry(node, "reg", 4, index);

	return reg ? (struct block){ fdt64_ld(reg), fdt64_ld(reg + 1) } : (struct block){};
}

uint32_t base_interrupt(int node, int index)
{
	const fdt32_t *cells = entry(node, "interrupts", 3, index);

	if (!cells)
		return 0;
	return fdt32_ld(cells + 1) + (fdt32_ld(cells) == TYPE_PPI ? FIRST_PPI : FIRST_SPI);
}

bool base_interrupt_is_edge(int node)
{
	return fdt32_ld(entry(node, "interrupts", 3, 0) + 2) == EDGE_RISING;
}

bool overlap(struct block a, struct block b)
{
	return a.start - b.start < b.size || b.start - a.start < a.size;
}

bool base_has_address(struct block block)
{
	int node;

	fdt_for_each_subnode(node, base, 0)
		for (int i = 0; base_block(node, i).size; i++)
			if (overlap(block, base_block(node, i)))
				return true;
	return overlap(block, (struct block){ RAM_START, RAM_SIZE });
}

bool base_has_interrupt(uint32_t interrupt)
{
	int node;

	fdt_for_each_subnode(node, base, 0)
		for (int i = 0; base_interrupt(node, i); i++)
			if (base_interrupt(node, i) == interrupt)
				return true;
	return false;
}
