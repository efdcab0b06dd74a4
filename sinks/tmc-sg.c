// SPDX-License-Identifier: GPL-2.0
/*
 * The ETR, capturing straight into a ring's pages through a scatter-gather
 * table. It always starts at the table's first entry, and its progress can be
 * read only once it has stopped.
 */
#include <linux/dma-mapping.h>
#include <linux/sizes.h>
#include <linux/slab.h>

#include "sinks/tmc.h"

/* An entry has bits 39:12 of a block's address in its bits 31:4, and a type. */
#define ENTRY_SHIFT	8
#define ENTRY_LAST	1
#define ENTRY_MORE	2
#define ENTRY_REACH	DMA_BIT_MASK(40)

#define TABLE_SIZE	SZ_4K
#define NR_ENTRIES	(TABLE_SIZE / sizeof(__le32))

/* Where mappings are bounced, they come from a small pool that all devices share. */
#define MAX_BOUNCED	SZ_1M

/**
 * struct etr_sg - a ring that is mapped for the ETR
 * @ring_size: its size
 * @table: lists the blocks of the window
 * @table_dma: its bus address
 * @start: position of the window that @table describes
 * @size: the window's size
 * @owned_from: from this position...
 * @owned_to: ...to this one, the ring has been handed to the device
 * @pages: those of the ring that are mapped, each with a reference
 * @nr_mapped: how many
 * @entries: for each block of the ring, ready to be copied to @table
 */
struct etr_sg {
	unsigned long ring_size;
	__le32 *table;
	dma_addr_t table_dma;
	unsigned long start, size;
	unsigned long owned_from, owned_to;
	struct page **pages;
	unsigned long nr_mapped;
	__le32 entries[];
};

static unsigned long block_of(const struct etr_sg *sg, unsigned long pos)
{
	return (pos & (sg->ring_size - 1)) / CS_RING_BLOCK;
}

/* The bus address of the block at @pos. */
static dma_addr_t bus_address(const struct etr_sg *sg, unsigned long pos)
{
	dma_addr_t entry = le32_to_cpu(sg->entries[block_of(sg, pos)]);

	return (entry - ENTRY_MORE) << ENTRY_SHIFT;
}

static void unmap_page(struct device *dev, dma_addr_t dma)
{
	/* Each capture has been synchronised, and the CPU has written there since. */
	dma_unmap_page_attrs(dev, dma, PAGE_SIZE, DMA_FROM_DEVICE, DMA_ATTR_SKIP_CPU_SYNC);
}

static void sg_free(struct device *dev, struct etr_sg *sg)
{
	while (sg->nr_mapped--) {
		unmap_page(dev, bus_address(sg, sg->nr_mapped * PAGE_SIZE));
		put_page(sg->pages[sg->nr_mapped]);
	}
	kvfree(sg->pages);
	if (sg->table)
		dma_free_coherent(dev, TABLE_SIZE, sg->table, sg->table_dma);
	kvfree(sg);
}

static int map_pages(struct device *dev, struct etr_sg *sg, const struct cs_ring *ring)
{
	__le32 *entry = sg->entries;
	unsigned long offset;

	for (; sg->nr_mapped < ring->size / PAGE_SIZE; sg->nr_mapped++) {
		struct page *page = virt_to_page(ring->pages[sg->nr_mapped]);
		dma_addr_t dma = dma_map_page_attrs(dev, page, 0, PAGE_SIZE, DMA_FROM_DEVICE,
						    DMA_ATTR_NO_WARN);

		if (dma_mapping_error(dev, dma))
			return -ENOMEM;
		if (dma + PAGE_SIZE - 1 > ENTRY_REACH || !IS_ALIGNED(dma, CS_RING_BLOCK)) {
			unmap_page(dev, dma);
			return -ERANGE;
		}
		get_page(page);
		sg->pages[sg->nr_mapped] = page;
		for (offset = 0; offset < PAGE_SIZE; offset += CS_RING_BLOCK)
			*entry++ = cpu_to_le32((dma + offset) >> ENTRY_SHIFT | ENTRY_MORE);
		cond_resched();
	}
	return 0;
}

static void sg_unmap(struct cs_sink *sink)
{
	struct etr *etr = to_etr(sink);

	if (!etr->sg || !etr_is_quiet(etr))
		return;
	sg_free(sink->comp.parent, etr->sg);
	etr->sg = NULL;
}

/* Forget a ring, but leave its pages and its table to the ETR. At remove; may sleep. */
void etr_sg_abandon(struct etr *etr)
{
	if (etr->sg)
		kvfree(etr->sg->pages);
	kvfree(etr->sg);
}

static int sg_map(struct cs_sink *sink, const struct cs_ring *ring)
{
	struct device *dev = sink->comp.parent;
	struct etr_sg *sg;
	int err;

	if (ring->size > MAX_BOUNCED && dma_max_mapping_size(dev) != SIZE_MAX)
		return -E2BIG;
	/* The last ring is still there if the ETR never stopped writing to it. */
	sg_unmap(sink);
	if (to_etr(sink)->sg)
		return -EBUSY;

	sg = kvzalloc(struct_size(sg, entries, ring->size / CS_RING_BLOCK), GFP_KERNEL_ACCOUNT);
	if (!sg)
		return -ENOMEM;
	sg->ring_size = ring->size;
	sg->owned_to = ring->size;
	sg->table = dma_alloc_coherent(dev, TABLE_SIZE, &sg->table_dma, GFP_KERNEL);
	sg->pages = kvcalloc(ring->size / PAGE_SIZE, sizeof(*sg->pages), GFP_KERNEL_ACCOUNT);

	err = sg->table && sg->pages ? map_pages(dev, sg, ring) : -ENOMEM;
	if (err)
		sg_free(dev, sg);
	else
		to_etr(sink)->sg = sg;
	return err;
}

/* @from is at the start of a block. */
static inline void give_to_device(struct device *dev, struct etr_sg *sg, unsigned long from,
				  unsigned long to)
{
	for (; (long)(to - from) > 0; from += CS_RING_BLOCK)
		dma_sync_single_for_device(dev, bus_address(sg, from),
					   min(to - from, CS_RING_BLOCK), DMA_FROM_DEVICE);
}

/*
 * Hand over the parts of the window that the device does not have yet: blocks
 * that the last capture was read from, and those that the reader has freed.
 *
 *	      start       owned_from        owned_to     start + size
 *	 ...---|---to give---|-----the device's---|---to give---|---...
 */
static void give_window(struct device *dev, struct etr_sg *sg)
{
	unsigned long end = sg->start + sg->size;

	if ((long)(sg->owned_to - sg->start) < 0)
		sg->owned_to = sg->start;
	give_to_device(dev, sg, sg->start, sg->owned_from);
	give_to_device(dev, sg, sg->owned_to, end);
	sg->owned_from = sg->start;
	if ((long)(end - sg->owned_to) > 0)
		sg->owned_to = end;
}

static void fill_table(struct etr_sg *sg)
{
	unsigned long count = sg->size / CS_RING_BLOCK, first = block_of(sg, sg->start);
	unsigned long before_wrap = min(count, sg->ring_size / CS_RING_BLOCK - first);
	dma_addr_t last = bus_address(sg, sg->start + sg->size - CS_RING_BLOCK);

	memcpy(sg->table, sg->entries + first, before_wrap * sizeof(__le32));
	memcpy(sg->table + before_wrap, sg->entries, (count - before_wrap) * sizeof(__le32));
	sg->table[count - 1] = cpu_to_le32(last >> ENTRY_SHIFT | ENTRY_LAST);
}

static int sg_start(struct cs_sink *sink, unsigned long pos, size_t size)
{
	struct etr *etr = to_etr(sink);
	struct etr_sg *sg = etr->sg;
	int err = tmc_settle(&etr->tmc);

	/* The table may not change under an ETR that has not stopped. */
	if (err)
		return err;
	if (pos != sg->start || size != sg->size) {
		sg->start = pos;
		sg->size = size;
		fill_table(sg);
	}
	give_window(sink->comp.parent, sg);
	return etr_enable(etr, sg->table_dma, size, TMC_AXICTL_SG);
}

/* Take back the window as far as the write pointer @rwp. Returns that size, or -EIO. */
static ssize_t take_to(struct device *dev, struct etr_sg *sg, u64 rwp)
{
	unsigned long size;

	for (size = 0; size < sg->size; size += CS_RING_BLOCK) {
		dma_addr_t block = bus_address(sg, sg->start + size);
		size_t used = min_t(u64, rwp - block, CS_RING_BLOCK);

		if (used)
			dma_sync_single_for_cpu(dev, block, used, DMA_FROM_DEVICE);
		sg->owned_from += used;
		if (used < CS_RING_BLOCK)
			return size + round_down(used, CS_FRAME_SIZE);
	}
	return -EIO;
}

static ssize_t sg_stop(struct cs_sink *sink)
{
	struct cs_component *comp = &sink->comp;
	struct etr *etr = to_etr(sink);
	u32 status = tmc_flush_and_stop(&etr->tmc);
	ssize_t size = status & TMC_STS_READY ? etr_check(etr, status) : -ETIMEDOUT;

	if (!size)
		size = take_to(comp->parent, etr->sg,
			       cs_read(comp, TMC_RWP) | (u64)cs_read(comp, TMC_RWPHI) << 32);
	tmc_disable(&etr->tmc, status & TMC_STS_READY);
	return size;
}

const struct cs_in_place_ops tmc_sg_ops = {
	.max_size = NR_ENTRIES * CS_RING_BLOCK,
	.map = sg_map,
	.unmap = sg_unmap,
	.start = sg_start,
	.stop = sg_stop,
};
