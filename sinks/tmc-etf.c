// SPDX-License-Identifier: GPL-2.0
/*
 * The TMC with memory of its own: the ETB, and the ETF, which can also be a link.
 *
 * As a sink it is a software FIFO. That can be read while it runs, and when it
 * is full it holds the tracers back rather than overwrite what they sent.
 */
#include <linux/delay.h>

#include "links/link.h"
#include "sinks/tmc.h"

/* However busy the other tracers are, a flush is through after a few FIFOs' worth. */
#define MAX_FIFOS_PER_FLUSH	16

static int fifo_enable(struct tmc *tmc, u32 mode)
{
	int err = tmc_settle(tmc);

	if (!err)
		tmc_enable(tmc, mode);
	return err;
}

/* Sort the frames that are in the FIFO now. Returns their size. */
static size_t fifo_empty(struct cs_sink *sink)
{
	size_t level = tmc_level(sink), left, size;
	u64 frames[32];

	for (left = level; left; left -= size) {
		size = min(left, sizeof(frames));
		readsl(sink->comp.base + TMC_RRD, frames, size / TMC_WORD);
		cs_sort(&sink->sorter, (u8 *)frames, size);
	}
	return level;
}

/* A full FIFO blocks a flush, so keep reading until the bits @mask of @reg equal @want. */
static int fifo_empty_until(struct cs_sink *sink, unsigned int reg, u32 mask, u32 want)
{
	size_t size, total = 0;
	unsigned int waited = 0;

	while (waited < TMC_TIMEOUT_US && total < MAX_FIFOS_PER_FLUSH * sink->capacity) {
		bool done = (cs_read(&sink->comp, reg) & mask) == want;

		size = fifo_empty(sink);
		if (done)
			return 0;
		total += size;
		if (!size) {
			udelay(1);
			waited++;
		}
	}
	return tmc_timed_out(to_tmc(sink));
}

static int fifo_alloc(struct cs_sink *sink)
{
	return 0;
}

static void fifo_free(struct cs_sink *sink)
{
}

static int fifo_start(struct cs_sink *sink)
{
	return fifo_enable(to_tmc(sink), TMC_MODE_SOFTWARE_FIFO);
}

static int fifo_collect(struct cs_sink *sink)
{
	tmc_request_flush(to_tmc(sink), false);
	return fifo_empty_until(sink, TMC_FFCR, TMC_FFCR_FLUSH, 0);
}

static int fifo_stop(struct cs_sink *sink)
{
	int err;

	tmc_request_flush(to_tmc(sink), true);
	err = fifo_empty_until(sink, TMC_STS, TMC_STS_READY, TMC_STS_READY);
	tmc_disable(to_tmc(sink), !err);
	return err;
}

const struct cs_sink_ops tmc_fifo_ops = {
	.alloc = fifo_alloc,
	.free = fifo_free,
	.start = fifo_start,
	.level = tmc_level,
	.collect = fifo_collect,
	.stop = fifo_stop,
};

static int etf_set_ports(struct cs_component *comp, unsigned int ports)
{
	struct tmc *tmc = to_tmc(comp->sink);

	if (ports)
		return fifo_enable(tmc, TMC_MODE_HARDWARE_FIFO);
	/* If it is still unsettled, it was never enabled. */
	if (!tmc->unsettled)
		tmc_disable(tmc, tmc_flush_and_stop(tmc) & TMC_STS_READY);
	return 0;
}

static const struct cs_link_ops etf_link = { .set_ports = etf_set_ports };

static int fifo_claim(struct cs_component *comp)
{
	int err = tmc_claim(comp);

	if (err)
		return err;
	cs_write(comp, TMC_RRP, 0);
	cs_write(comp, TMC_RWP, 0);
	return 0;
}

const struct cs_kind tmc_etb_kind = {
	.prefix = "tmc_etb",
	.nr_inputs = 1,
	.claim = fifo_claim,
	.disclaim = cs_disclaim,
	.groups = tmc_groups,
};

const struct cs_kind tmc_etf_kind = {
	.prefix = "tmc_etf",
	.nr_inputs = 1,
	.nr_outputs = 1,
	.claim = fifo_claim,
	.disclaim = cs_disclaim,
	.groups = tmc_groups,
	.link = &etf_link,
};
