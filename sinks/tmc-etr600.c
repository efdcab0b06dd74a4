// SPDX-License-Identifier: GPL-2.0
/*
 * Reading a SoC-600 ETR, which is a software FIFO in memory. It gets space back while it runs,
 * so no tracer has to stop for another. When it is full it holds the tracers back.
 */
#include "sinks/tmc-etr.h"

#define MAX_RURP	SZ_1M

/* However busy the other tracers are, a flush is through after a few FIFOs' worth. */
#define MAX_FIFOS_PER_FLUSH	16

/* After a bus error, the level counts memory that still holds an earlier lap. */
static int etr600_check(struct etr *etr)
{
	/* Not relaxed: what the ETR wrote is about to be read. */
	return etr_check(etr, readl(etr->tmc.sink.csdev.base + TMC_STS) & TMC_STS_MEMERR);
}

/*
 * Only a flush tells which writes have landed, and a full FIFO blocks the flush. But half of
 * the memory is far more than the ETR can have under way, so the rest can be read meanwhile.
 */
static size_t etr600_readable(struct etr *etr)
{
	size_t level = tmc_level(&etr->tmc.sink), half = etr->tmc.sink.capacity / 2;

	return level <= half || etr600_check(etr) ? 0 : level - half;
}

static bool etr600_is_flushed(const struct cs_device *csdev, bool stop)
{
	return stop ? cs_readl(csdev, TMC_STS) & TMC_STS_TMCREADY :
		      !(cs_readl(csdev, TMC_FFCR) & TMC_FFCR_FLUSHMAN);
}

/* Begin or go on with one flush, with the results of cs_sink_ops::flush. */
static int etr600_flush_once(struct etr *etr, bool stop)
{
	struct cs_sink *sink = &etr->tmc.sink;
	struct cs_wait wait = {};

	if (!etr->flushing) {
		tmc_request_flush(&etr->tmc, stop);
		etr->flushed_bytes = 0;
	}
	etr->flushing = false;
	while (!etr600_is_flushed(&sink->csdev, stop)) {
		if (etr->flushed_bytes >= MAX_FIFOS_PER_FLUSH * sink->capacity ||
		    !cs_wait_goes_on(&wait, CS_TIMEOUT_US))
			return tmc_timed_out(&etr->tmc);
		sink->unread = etr600_readable(etr);
		etr->flushed_bytes += sink->unread;
		etr->flushing = sink->unread;
		if (etr->flushing)
			return -EAGAIN;
	}
	return 0;
}

static int etr600_stop(struct etr *etr)
{
	int err = etr600_flush_once(etr, true);
	bool stopped = !err;

	if (err == -EAGAIN)
		return err;
	if (stopped)
		err = etr600_check(etr);
	if (!err)
		etr->tmc.sink.unread = tmc_level(&etr->tmc.sink);
	etr_disable(etr, stopped, err);
	return err;
}

static int etr600_flush(struct cs_sink *sink, bool stop)
{
	struct etr *etr = to_etr(sink);
	int err;

	if (stop)
		return etr600_stop(etr);
	if (!etr->landing) {
		err = etr600_flush_once(etr, false);
		if (err)
			return err;
		etr->flushed_to = etr->read + tmc_level(sink);
	}
	/* That level may count writes that are still under way, so a second flush lands them. */
	err = etr600_flush_once(etr, false);
	etr->landing = err == -EAGAIN;
	if (!err)
		err = etr600_check(etr);
	if (!err && (ssize_t)(etr->flushed_to - etr->read) > 0)
		sink->unread = etr->flushed_to - etr->read;
	return err;
}

/* The CPU never writes this memory, so the DMA API needs no sync to give it back. */
static ssize_t etr600_peek(struct cs_sink *sink, const u8 **bytes)
{
	struct etr *etr = to_etr(sink);
	const struct etr_buf *buf = etr->own;
	size_t offset = etr_buf_offset(buf, etr->read);
	size_t size = min3(sink->unread, MAX_RURP - etr->unreleased,
			   (size_t)BIT(buf->chunk_shift) - offset);

	tmc_assert_locked(&etr->tmc);
	dma_sync_single_for_cpu(buf->dev, etr_buf_dma(buf, etr->read), size, DMA_FROM_DEVICE);
	*bytes = page_address(etr_buf_chunk(buf, etr->read)->page) + offset;
	return size;
}

static void etr600_consume(struct cs_sink *sink, size_t size)
{
	struct etr *etr = to_etr(sink);

	etr->read += size;
	/* An ETR that has stopped needs no space back. */
	if (!sink->running && !etr->flushing)
		return;
	etr->unreleased += size;
	if (size < sink->unread && etr->unreleased < MAX_RURP)
		return;
	/* The CPU's loads have to be over before the ETR writes there. Not modelled: a late one. */
	mb();
	cs_writel(&sink->csdev, TMC_RURP, etr->unreleased);
	etr->unreleased = 0;
	etr_unmask(etr);
}

static const struct attribute_group *etr600_groups[] = { &tmc_mgmt_group, NULL };

const struct etr_kind etr600_kind = {
	.ops = {
		.alloc = etr_alloc,
		.free = etr_free,
		.start = etr_start,
		.level = etr_level,
		.flush = etr600_flush,
		.peek = etr600_peek,
		.consume = etr600_consume,
	},
	.type = ETR_TYPE(etr600_groups),
};
