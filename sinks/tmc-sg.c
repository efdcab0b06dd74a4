// SPDX-License-Identifier: GPL-2.0
/*
 * A buffer that a SoC-400 ETR reaches through a scatter-gather table. The ETR always starts at
 * the table's first entry, so the table lists the blocks of the present window only.
 */
#include <linux/slab.h>

#include "sinks/etr-buf.h"

/* An entry has bits 39:12 of a block's address in its bits 31:4, and a type. */
#define ENTRY_SHIFT	8
#define ENTRY_LAST	1
#define ENTRY_NORMAL	2
#define ENTRY_REACH	DMA_BIT_MASK(40)

static_assert(ETR_MAX_WINDOW / CS_RING_BLOCK * sizeof(__le32) <= ETR_TABLE_SIZE);

static int etr_sg_make_tables(struct etr_buf *buf)
{
	unsigned long count = buf->size / CS_RING_BLOCK;
	u64 dma;

	buf->sg_entries = kvcalloc(count, sizeof(__le32), GFP_KERNEL_ACCOUNT);
	if (!buf->sg_entries)
		return -ENOMEM;
	for (unsigned long i = 0; i < count; i++) {
		dma = etr_buf_dma(buf, i * CS_RING_BLOCK);
		if (dma > ENTRY_REACH)
			return -ERANGE;
		buf->sg_entries[i] = cpu_to_le32(dma >> ENTRY_SHIFT | ENTRY_NORMAL);
	}
	return etr_buf_alloc_tables(buf, 1);
}

static int etr_sg_select(struct cs_device *etr, struct etr_buf *buf, unsigned long pos, size_t size)
{
	unsigned long count = size / CS_RING_BLOCK, first = (pos & (buf->size - 1)) / CS_RING_BLOCK;
	unsigned long before_wrap = min(count, buf->size / CS_RING_BLOCK - first);
	__le32 *table = buf->tables[0].entries;

	memcpy(table, buf->sg_entries + first, before_wrap * sizeof(*table));
	memcpy(table + before_wrap, buf->sg_entries, (count - before_wrap) * sizeof(*table));
	table[count - 1] = cpu_to_le32(etr_buf_dma(buf, pos + size - CS_RING_BLOCK) >> ENTRY_SHIFT |
				       ENTRY_LAST);
	buf->base = buf->tables[0].dma;
	return 0;
}

/* The write pointer is the address of a byte in one of the window's blocks. */
static ssize_t etr_sg_written(struct cs_device *etr, const struct etr_buf *buf)
{
	u64 rwp = cs_readl(etr, TMC_RWP) | (u64)cs_readl(etr, TMC_RWPHI) << 32, offset;

	for (unsigned long size = 0; size < buf->window; size += CS_RING_BLOCK) {
		offset = rwp - etr_buf_dma(buf, buf->pos + size);
		if (offset < CS_RING_BLOCK)
			return size + offset;
	}
	return -EIO;
}

const struct etr_buf_ops etr_sg_ops = {
	.axictl = TMC_AXICTL_SG_MODE,
	.make_tables = etr_sg_make_tables,
	.select = etr_sg_select,
	.written = etr_sg_written,
};
