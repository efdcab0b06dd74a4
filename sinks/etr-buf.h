/* SPDX-License-Identifier: GPL-2.0 */
/* The memory that an ETR writes: flat, scatter-gather, or behind a CATU. */
#ifndef CS_SINKS_ETR_BUF_H
#define CS_SINKS_ETR_BUF_H

#include <linux/dma-mapping.h>

#include "sinks/tmc.h"

#define ETR_TABLE_SIZE	SZ_4K

struct etr_buf;

/**
 * struct etr_buf_ops - how an ETR reaches a buffer
 * @axictl: the bits that the ETR's AXICTL needs
 * @make_tables: describe the pages to the hardware. NULL for a flat buffer. May sleep.
 * @select: point the hardware at the @size bytes at @pos, and set the buffer's base to the
 *	address that @etr has to be given. @etr is Disabled. Returns 0 or -ETIMEDOUT.
 *	Without @deselect, it is called only when the window changes.
 * @written: return the bytes that @etr, which is Stopped, wrote into the window; or -EIO
 * @deselect: optional. Take the hardware off the buffer, or return -ETIMEDOUT.
 *
 * The last three need the ETR's lock.
 */
struct etr_buf_ops {
	u32 axictl;
	int (*make_tables)(struct etr_buf *buf);
	int (*select)(struct cs_device *etr, struct etr_buf *buf, unsigned long pos, size_t size);
	ssize_t (*written)(struct cs_device *etr, const struct etr_buf *buf);
	int (*deselect)(struct cs_device *etr, const struct etr_buf *buf);
};

/* A ring of chunks that are mapped for DMA. Each is a page, unless the buffer is flat. */
struct etr_buf {
	const struct etr_buf_ops *ops;
	struct device *dev;
	unsigned long size;		/* in bytes, a power of two */
	unsigned int chunk_shift;
	bool borrowed;			/* the pages are a consumer's, each with a reference */
	bool is_reserved;		/* its one chunk has no page, and is in no cache */

	/* The window of the last capture: */
	unsigned long pos, window;
	dma_addr_t base;
	unsigned long given_to;		/* the device owns the positions from @pos up to here... */
	unsigned long owed_from, owed_to;	/* ...and these, though it has written them */
	unsigned long *only_read;	/* if @borrowed: the blocks that the CPU has not written */

	unsigned int nr_tables;
	struct etr_table {
		void *entries;
		dma_addr_t dma;
	} *tables;
	__le32 *sg_entries;		/* scatter-gather: one for each block, ready to be copied */

	unsigned long nr_chunks;
	struct etr_chunk {
		struct page *page;
		dma_addr_t dma;
	} chunks[];
};

/* The most that an ETR writes in one capture. A scatter-gather table has entries for so much. */
#define ETR_MAX_WINDOW	SZ_4M

extern const struct etr_buf_ops etr_flat_ops, etr_sg_ops, etr_catu_ops;

struct etr_buf *etr_buf_create(struct device *dev, const struct etr_buf_ops *ops, size_t size,
			       const struct cs_ring *ring);
int etr_buf_alloc_tables(struct etr_buf *buf, unsigned int count);
void etr_buf_abandon(struct etr_buf *buf);
void etr_buf_free(struct etr_buf *buf);
void etr_buf_take_owed(struct etr_buf *buf);
void etr_buf_give(struct etr_buf *buf, unsigned long to);
ssize_t etr_buf_written_from_base(struct cs_device *etr, const struct etr_buf *buf);

/* These three run in any context. */
static inline const struct etr_chunk *etr_buf_chunk(const struct etr_buf *buf, unsigned long pos)
{
	return &buf->chunks[(pos & (buf->size - 1)) >> buf->chunk_shift];
}

/* The offset of @pos in its chunk. */
static inline unsigned long etr_buf_offset(const struct etr_buf *buf, unsigned long pos)
{
	return pos & (BIT(buf->chunk_shift) - 1);
}

static inline dma_addr_t etr_buf_dma(const struct etr_buf *buf, unsigned long pos)
{
	return etr_buf_chunk(buf, pos)->dma + etr_buf_offset(buf, pos);
}

/* Hand the positions from @from up to @to, if any, to the CPU or to the device. Any context. */
static __always_inline void etr_buf_sync(const struct etr_buf *buf, unsigned long from,
					 unsigned long to, bool for_cpu)
{
	unsigned long size;

	for (; (long)(to - from) > 0; from += size) {
		size = min(to - from, BIT(buf->chunk_shift) - etr_buf_offset(buf, from));
		if (for_cpu)
			dma_sync_single_for_cpu(buf->dev, etr_buf_dma(buf, from), size,
						DMA_FROM_DEVICE);
		else
			dma_sync_single_for_device(buf->dev, etr_buf_dma(buf, from), size,
						   DMA_FROM_DEVICE);
	}
}

#endif
