// SPDX-License-Identifier: GPL-2.0
/*
 * The TMC with RAM of its own: the ETB, and the ETF, which can also be a link.
 *
 * As a sink that is drained, either is a software FIFO, which holds the tracers back when it is
 * full, rather than overwrite what they sent.
 */
#include <linux/slab.h>

#include "sinks/rrd.h"
#include "sinks/tmc.h"

struct tmc_fifo {
	struct tmc tmc;
	struct cs_rrd rrd;
};

static struct tmc_fifo *tmc_to_fifo(struct cs_sink *sink)
{
	return container_of(sink, struct tmc_fifo, tmc.sink);
}

static int tmc_fifo_enable(struct tmc *tmc, u32 mode)
{
	int err = tmc_settle(tmc);

	if (!err)
		tmc_enable(tmc, mode, 0);
	return err;
}

static int tmc_fifo_alloc(struct cs_sink *sink)
{
	return cs_rrd_alloc(sink, &tmc_to_fifo(sink)->rrd);
}

static void tmc_fifo_free(struct cs_sink *sink)
{
	kvfree(tmc_to_fifo(sink)->rrd.copy);
}

static int tmc_fifo_start(struct cs_sink *sink)
{
	int err = tmc_fifo_enable(to_tmc(sink), TMC_MODE_SWF1);

	cs_read_back(&sink->csdev, TMC_CTL);
	return err;
}

static int tmc_fifo_flush(struct cs_sink *sink, bool stop)
{
	struct tmc_fifo *fifo = tmc_to_fifo(sink);
	struct tmc *tmc = &fifo->tmc;
	bool has_all, stopped = false;
	size_t level;

	/* A full FIFO would block the flush, and whatever it has held back comes as it is read. */
	do {
		level = tmc_fill_level(tmc);
		has_all = cs_rrd_read(sink, &fifo->rrd, level);
	} while (has_all && level > fifo->rrd.ram_size / 2);
	if (has_all)
		stopped = tmc_flush_and_stop(tmc) & TMC_STS_TMCREADY;
	if (stopped)
		has_all = cs_rrd_read(sink, &fifo->rrd, tmc_fill_level(tmc));
	tmc_disable(tmc, stopped);

	if (has_all)
		return stopped ? 0 : -ETIMEDOUT;
	cs_fault(&sink->csdev, &cs_rrd_too_slow);
	return -EOVERFLOW;
}

static ssize_t tmc_fifo_peek(struct cs_sink *sink, const u8 **bytes)
{
	*bytes = tmc_to_fifo(sink)->rrd.copy;
	return sink->unread;
}

static const struct cs_sink_ops tmc_fifo_ops = {
	.alloc = tmc_fifo_alloc,
	.free = tmc_fifo_free,
	.start = tmc_fifo_start,
	.level = tmc_level,
	.flush = tmc_fifo_flush,
	.peek = tmc_fifo_peek,
	.consume = cs_rrd_consume,
};

static int tmc_fifo_circular_start(struct cs_sink *sink, struct cs_circular *circular)
{
	struct tmc *tmc = to_tmc(sink);
	int err = tmc_settle(tmc);

	if (err)
		return err;
	cs_writel(&sink->csdev, TMC_RWP, 0);
	tmc_enable(tmc, TMC_MODE_CB, 0);
	tmc_listen(tmc, circular);
	return 0;
}

/* RRD gives the oldest word first, and only while the TMC is Stopped. */
static int tmc_fifo_circular_copy(struct cs_sink *sink, struct cs_circular *circular)
{
	struct cs_device *csdev = &sink->csdev;
	u32 status = tmc_halt(to_tmc(sink));
	size_t size = tmc_to_fifo(sink)->rrd.ram_size;
	bool is_stopped = cs_readl(csdev, TMC_CTL) && cs_readl(csdev, TMC_MODE) == TMC_MODE_CB;

	if (is_stopped && !(status & TMC_STS_FULL))
		size = min_t(size_t, size, cs_readl(csdev, TMC_RWP));
	if (!is_stopped || !circular->size)
		size = 0;
	for (; size > circular->size; size -= TMC_WORD)
		cs_readl(csdev, TMC_RRD);
	ioread32_rep(csdev->base + TMC_RRD, circular->memory, size / TMC_WORD);
	tmc_end_circular(to_tmc(sink), status);
	circular->head = size;
	circular->wrapped = false;
	return is_stopped ? 0 : -ETIMEDOUT;
}

static const struct cs_circular_ops tmc_fifo_circular_ops = {
	.start = tmc_fifo_circular_start,
	.flush = tmc_circular_flush,
	.copy = tmc_fifo_circular_copy,
};

static int tmc_etf_set_ports(struct cs_device *csdev, unsigned int ports)
{
	struct tmc *tmc = to_tmc(csdev->sink);

	if (ports)
		return tmc_fifo_enable(tmc, TMC_MODE_HWF);
	/* An ETF that is still unsettled was never enabled. */
	if (!tmc->unsettled)
		tmc_disable(tmc, tmc_flush_and_stop(tmc) & TMC_STS_TMCREADY);
	return 0;
}

static const struct cs_fault *tmc_fifo_claim(struct cs_device *csdev)
{
	const struct cs_fault *fault = tmc_claim(csdev);

	if (fault)
		return fault;
	cs_writel(csdev, TMC_RRP, 0);
	cs_writel(csdev, TMC_RWP, 0);
	cs_rrd_measure(csdev->sink, &tmc_to_fifo(csdev->sink)->rrd);
	return NULL;
}

static const struct attribute_group *tmc_groups[] = { &tmc_mgmt_group, NULL };

static const struct cs_device_type tmc_etb_type = {
	.prefix = "tmc_etb",
	.nr_inputs = 1,
	.claim = tmc_fifo_claim,
	.is_claimed = cs_is_claimed,
	.disclaim = tmc_disclaim,
	.groups = tmc_groups,
};

static const struct cs_device_type tmc_etf_type = {
	.prefix = "tmc_etf",
	.nr_inputs = 1,
	.nr_outputs = 1,
	.claim = tmc_fifo_claim,
	.is_claimed = cs_is_claimed,
	.disclaim = tmc_disclaim,
	.set_ports = tmc_etf_set_ports,
	.groups = tmc_groups,
};

/* Return an ETF or an ETB with @ram_size bytes of RAM, or an error pointer. Called at probe. */
struct tmc *tmc_fifo_create(struct device *dev, bool is_etf, size_t ram_size)
{
	struct tmc_fifo *fifo = devm_kzalloc(dev, sizeof(*fifo), GFP_KERNEL);

	if (!fifo)
		return ERR_PTR(-ENOMEM);
	fifo->tmc.sink.csdev.type = is_etf ? &tmc_etf_type : &tmc_etb_type;
	fifo->tmc.sink.ops = &tmc_fifo_ops;
	fifo->tmc.sink.circular_ops = &tmc_fifo_circular_ops;
	fifo->tmc.sink.stops_to_read = true;
	fifo->tmc.sink.buffer_size = ram_size;
	fifo->rrd.ram_size = ram_size;
	return &fifo->tmc;
}
