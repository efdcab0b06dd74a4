// SPDX-License-Identifier: GPL-2.0
/* An ETR as a circular buffer: in its own memory, or in a reserved region. */
#include <linux/slab.h>

#include "sinks/tmc-etr.h"

/* The region may have no linear mapping, and must not be bounced. */
static void *etr_circular_map(struct cs_sink *sink, const struct cs_circular *circular)
{
	const struct etr_buf *own = to_etr(sink)->own;
	struct etr_buf *buf = kvzalloc(struct_size(buf, chunks, 1), GFP_KERNEL);
	dma_addr_t dma;

	if (!buf)
		return NULL;
	dma = dma_map_resource(own->dev, circular->address, circular->size, DMA_FROM_DEVICE, 0);
	if (dma_mapping_error(own->dev, dma)) {
		kvfree(buf);
		return NULL;
	}
	buf->ops = own->ops;
	buf->dev = get_device(own->dev);
	buf->size = circular->size;
	buf->chunk_shift = ilog2(circular->size);
	buf->is_reserved = true;
	buf->chunks[buf->nr_chunks++].dma = dma;
	if (!buf->ops->make_tables || !buf->ops->make_tables(buf))
		return buf;
	etr_buf_free(buf);
	return NULL;
}

static void etr_circular_unmap(struct cs_sink *sink, void *mapping)
{
	struct etr_buf *buf = mapping;

	etr_retire(to_etr(sink), &buf);
	etr_buf_abandon(buf);
}

static int etr_circular_start(struct cs_sink *sink, struct cs_circular *circular)
{
	struct etr *etr = to_etr(sink);
	int err = etr_start_circular(etr, circular->mapping ?: etr->own);

	if (!err)
		tmc_listen(&etr->tmc, circular);
	return err;
}

/* It asks only the registers, since the kernel that started the ETR may be gone. */
static int etr_circular_stop(struct cs_sink *sink, struct cs_circular *circular)
{
	struct cs_device *csdev = &sink->csdev;
	u32 status = tmc_halt(to_tmc(sink)), head = U32_MAX;

	if (status & TMC_STS_TMCREADY && !(status & TMC_STS_MEMERR) &&
	    cs_readl(csdev, TMC_RSZ) == circular->size / TMC_WORD)
		head = cs_readl(csdev, TMC_RWP) - cs_readl(csdev, TMC_DBALO);
	tmc_end_circular(to_tmc(sink), status);
	if (head > circular->size)
		return -EIO;
	circular->head = round_down(head, CS_FRAME_SIZE) % circular->size;
	circular->wrapped = status & TMC_STS_FULL;
	return 0;
}

static void etr_circular_read(const struct etr_buf *buf, unsigned long pos, size_t size, u8 *to)
{
	for (size_t n; size; pos += n, to += n, size -= n) {
		n = min_t(size_t, size, BIT(buf->chunk_shift) - etr_buf_offset(buf, pos));
		etr_buf_sync(buf, pos, pos + n, true);
		memcpy(to, page_address(etr_buf_chunk(buf, pos)->page) + etr_buf_offset(buf, pos),
		       n);
	}
}

/* The window of the last start has the trace, whether or not a drain has taken that. */
static int etr_circular_copy(struct cs_sink *sink, struct cs_circular *circular)
{
	struct etr *etr = to_etr(sink);
	const struct etr_buf *own = etr->own;
	u32 status = tmc_halt(&etr->tmc);
	size_t older = 0, newer;
	ssize_t head = -EIO;

	if (status & TMC_STS_TMCREADY && !(status & TMC_STS_MEMERR))
		head = own->ops->written(&sink->csdev, own);
	tmc_end_circular(&etr->tmc, status);
	if (head < 0)
		return head;

	head = round_down(head, CS_FRAME_SIZE);
	newer = min_t(size_t, head, circular->size);
	if (status & TMC_STS_FULL || (etr->tmc.mode == TMC_MODE_SWF2 && etr->read > head))
		older = min(own->window - head, circular->size - newer);
	etr_circular_read(own, own->pos + own->window - older, older, circular->memory);
	etr_circular_read(own, own->pos + head - newer, newer, circular->memory + older);
	circular->head = older + newer;
	circular->wrapped = false;
	return 0;
}

const struct cs_circular_ops etr_circular_ops = {
	.map = etr_circular_map,
	.unmap = etr_circular_unmap,
	.start = etr_circular_start,
	.flush = tmc_circular_flush,
	.stop = etr_circular_stop,
	.copy = etr_circular_copy,
};
