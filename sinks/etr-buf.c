// SPDX-License-Identifier: GPL-2.0
/* Mapping an ETR's memory for DMA, and the flat buffer. */
#include <linux/bitmap.h>
#include <linux/slab.h>

#include "sinks/etr-buf.h"

/* Where mappings are bounced, they come from a small pool that all devices share. */
#define MAX_BOUNCED	SZ_1M

static bool etr_chunk_alloc(const struct etr_buf *buf, struct etr_chunk *chunk, gfp_t gfp)
{
	chunk->page = dma_alloc_pages(buf->dev, BIT(buf->chunk_shift), &chunk->dma, DMA_FROM_DEVICE,
				      gfp | __GFP_NOWARN);
	return chunk->page;
}

/* Give @buf its next chunk: the next page of @ring, or with no @ring new memory. */
static int etr_buf_add_chunk(struct etr_buf *buf, const struct cs_ring *ring)
{
	struct etr_chunk *chunk = &buf->chunks[buf->nr_chunks];
	size_t size = BIT(buf->chunk_shift);

	if (ring) {
		chunk->page = virt_to_page(ring->pages[buf->nr_chunks]);
		chunk->dma = dma_map_page_attrs(buf->dev, chunk->page, 0, size, DMA_FROM_DEVICE,
						DMA_ATTR_NO_WARN);
		if (dma_mapping_error(buf->dev, chunk->dma))
			return -ENOMEM;
		get_page(chunk->page);
	} else {
		/* A request that may sleep goes to the CMA first, and moves or evicts its pages. */
		if (!etr_chunk_alloc(buf, chunk, GFP_NOWAIT) &&
		    !etr_chunk_alloc(buf, chunk, GFP_KERNEL | __GFP_RETRY_MAYFAIL))
			return -ENOMEM;
		/* Zeroing the memory left dirty lines, which must not land on trace. */
		dma_sync_single_for_device(buf->dev, chunk->dma, size, DMA_FROM_DEVICE);
	}
	buf->nr_chunks++;
	cond_resched();
	return IS_ALIGNED(chunk->dma, CS_RING_BLOCK) ? 0 : -ERANGE;
}

/*
 * Return a buffer of @size bytes for @dev, or NULL. Its pages are new, or else those of @ring,
 * whose owner may then free them at any time. May sleep.
 */
struct etr_buf *etr_buf_create(struct device *dev, const struct etr_buf_ops *ops, size_t size,
			       const struct cs_ring *ring)
{
	unsigned int shift = ops->make_tables ? PAGE_SHIFT : ilog2(size);
	struct etr_buf *buf;
	int err = 0;

	if (ring && size > MAX_BOUNCED && dma_max_mapping_size(dev) != SIZE_MAX)
		return NULL;
	buf = kvzalloc(struct_size(buf, chunks, size >> shift), GFP_KERNEL_ACCOUNT);
	if (!buf)
		return NULL;
	buf->ops = ops;
	buf->dev = get_device(dev);
	buf->size = size;
	buf->chunk_shift = shift;
	buf->borrowed = ring;
	buf->given_to = size;
	if (ring) {
		buf->only_read = bitmap_zalloc(size / CS_RING_BLOCK, GFP_KERNEL_ACCOUNT);
		err = buf->only_read ? 0 : -ENOMEM;
	}

	while (!err && buf->nr_chunks < size >> shift)
		err = etr_buf_add_chunk(buf, ring);
	if (!err && ops->make_tables)
		err = ops->make_tables(buf);
	if (!err)
		return buf;
	etr_buf_free(buf);
	return NULL;
}

/* Give @buf @count empty tables. For etr_buf_ops::make_tables. Returns 0 or -ENOMEM. */
int etr_buf_alloc_tables(struct etr_buf *buf, unsigned int count)
{
	buf->tables = kvcalloc(count, sizeof(*buf->tables), GFP_KERNEL_ACCOUNT);
	for (; buf->tables && buf->nr_tables < count; buf->nr_tables++) {
		struct etr_table *table = &buf->tables[buf->nr_tables];

		table->entries = dma_alloc_coherent(buf->dev, ETR_TABLE_SIZE, &table->dma,
						    GFP_KERNEL | __GFP_NOWARN);
		if (!table->entries)
			break;
	}
	return buf->nr_tables == count ? 0 : -ENOMEM;
}

/* Forget @buf, which may be NULL, but leave its pages and tables to the hardware. May sleep. */
void etr_buf_abandon(struct etr_buf *buf)
{
	if (!buf)
		return;
	put_device(buf->dev);
	bitmap_free(buf->only_read);
	kvfree(buf->sg_entries);
	kvfree(buf->tables);
	kvfree(buf);
}

/* Free @buf, which no hardware is using. May sleep. */
void etr_buf_free(struct etr_buf *buf)
{
	size_t size = BIT(buf->chunk_shift);

	for (unsigned int i = 0; i < buf->nr_tables; i++)
		dma_free_coherent(buf->dev, ETR_TABLE_SIZE, buf->tables[i].entries,
				  buf->tables[i].dma);
	for (struct etr_chunk *chunk = buf->chunks; chunk < buf->chunks + buf->nr_chunks; chunk++) {
		if (buf->is_reserved) {
			dma_unmap_resource(buf->dev, chunk->dma, size, DMA_FROM_DEVICE, 0);
			continue;
		}
		if (!buf->borrowed) {
			dma_free_pages(buf->dev, size, chunk->page, chunk->dma, DMA_FROM_DEVICE);
			continue;
		}
		/* Each capture has been synchronised, and the CPU has written there since. */
		dma_unmap_page_attrs(buf->dev, chunk->dma, size, DMA_FROM_DEVICE,
				     DMA_ATTR_SKIP_CPU_SYNC);
		put_page(chunk->page);
	}
	etr_buf_abandon(buf);
}

static unsigned long etr_buf_block(const struct etr_buf *buf, unsigned long pos)
{
	return (pos & (buf->size - 1)) / CS_RING_BLOCK;
}

/* Hand the blocks that are owed to the CPU, which will only read them. Needs the ETR's lock. */
void etr_buf_take_owed(struct etr_buf *buf)
{
	etr_buf_sync(buf, buf->owed_from, buf->owed_to, true);
	for (; buf->owed_from != buf->owed_to; buf->owed_from += CS_RING_BLOCK)
		__set_bit(etr_buf_block(buf, buf->owed_from), buf->only_read);
}

/*
 * Have the device own the blocks from the window's start up to @to. It lacks only those that the
 * reader has freed since. The DMA API needs a sync for those that the CPU may have written, and
 * the CPU may write any block that a window has passed over. Needs the ETR's lock.
 */
void etr_buf_give(struct etr_buf *buf, unsigned long to)
{
	unsigned long pos = buf->given_to;

	/* The first window can be at any position. */
	if (pos - (buf->pos - buf->size) > 2 * buf->size)
		pos = buf->pos - buf->size;
	for (; (long)(to - pos) > 0; pos += CS_RING_BLOCK)
		if (!__test_and_clear_bit(etr_buf_block(buf, pos), buf->only_read) &&
		    (long)(pos - buf->pos) >= 0)
			etr_buf_sync(buf, pos, pos + CS_RING_BLOCK, false);
	buf->given_to = pos;
}

/* etr_buf_ops::written, where the window is one range of the ETR's addresses. */
ssize_t etr_buf_written_from_base(struct cs_device *etr, const struct etr_buf *buf)
{
	u32 size = cs_readl(etr, TMC_RWP) - lower_32_bits(buf->base);

	return size > buf->window ? -EIO : (ssize_t)size;
}

static int etr_flat_select(struct cs_device *etr, struct etr_buf *buf, unsigned long pos,
			   size_t size)
{
	buf->base = buf->chunks[0].dma + pos;
	return 0;
}

const struct etr_buf_ops etr_flat_ops = {
	.select = etr_flat_select,
	.written = etr_buf_written_from_base,
};
