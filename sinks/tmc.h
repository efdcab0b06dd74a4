/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The Trace Memory Controller of SoC-400 (Arm DDI 0461) or SoC-600 (Arm 100806), built as an
 * ETB, an ETF or an ETR.
 *
 *   Disabled --CTL=1--> Running --flush with StopOnFl--> Stopped --CTL=0--> Disabled
 *
 * A TMC is programmed only while Disabled, and discards its input unless Running. Each function
 * here needs the device's lock, or cs_path_lock for an ETF that is a link, or a frozen sink.
 */
#ifndef CS_SINKS_TMC_H
#define CS_SINKS_TMC_H

#include <linux/bitfield.h>

#include "sinks/sinks.h"

#define TMC_RSZ			0x004
#define TMC_STS			0x00c
#define  TMC_STS_FULL		BIT(0)
#define  TMC_STS_TMCREADY	BIT(2)
#define  TMC_STS_MEMERR		BIT(5)
#define TMC_RRD			0x010
#define TMC_RRP			0x014
#define TMC_RWP			0x018
#define TMC_TRG			0x01c
#define TMC_CTL			0x020
#define  TMC_CTL_TRACECAPTEN	BIT(0)
#define TMC_MODE		0x028
#define  TMC_MODE_CB		0	/* circular buffer */
#define  TMC_MODE_SWF1		1	/* software FIFO, read through RRD */
#define  TMC_MODE_HWF		2	/* hardware FIFO: a link */
#define  TMC_MODE_SWF2		3	/* software FIFO, read straight from memory */
#define TMC_CBUFLEVEL		0x030
#define TMC_BUFWM		0x034
#define TMC_RRPHI		0x038
#define TMC_RWPHI		0x03c
#define TMC_AXICTL		0x110
#define  TMC_AXICTL_NON_SECURE	BIT(1)
#define  TMC_AXICTL_CACHECTRL	GENMASK(5, 2)
#define  TMC_AXICTL_UNCACHED	GENMASK(3, 2)	/* bufferable and modifiable, but no more */
#define  TMC_AXICTL_SG_MODE	BIT(7)
#define  TMC_AXICTL_WRBURSTLEN	GENMASK(11, 8)
#define TMC_DBALO		0x118
#define TMC_DBAHI		0x11c
#define TMC_RURP		0x120
#define TMC_FFSR		0x300
#define TMC_FFCR		0x304
#define  TMC_FFCR_ENFT		BIT(0)
#define  TMC_FFCR_ENTI		BIT(1)
#define  TMC_FFCR_FORMATTED	(TMC_FFCR_ENFT | TMC_FFCR_ENTI)
#define  TMC_FFCR_FONFLIN	BIT(4)
#define  TMC_FFCR_FONTRIGEVT	BIT(5)
#define  TMC_FFCR_FLUSHMAN	BIT(6)
#define  TMC_FFCR_STOPONFL	BIT(12)
#define TMC_PSCR		0x308

/* RSZ and CBUFLEVEL count words. */
#define TMC_WORD		4

/* What the three builds share. */
struct tmc {
	struct cs_sink sink;
	bool is_soc600;
	u8 word;		/* a word of its memory, in bytes; but no less than a frame */
	u32 mode, ffcr;		/* shadows, without FlushMan */
	bool unsettled;		/* it was disabled without having stopped, and may not be ready */
};

static inline struct tmc *to_tmc(struct cs_sink *sink)
{
	return container_of(sink, struct tmc, sink);
}

static inline void tmc_assert_locked(const struct tmc *tmc)
{
	lockdep_assert(tmc->sink.frozen || lockdep_is_held(&tmc->sink.csdev.lock) ||
		       lockdep_is_held(&cs_path_lock));
}

/* tmc.c */
extern const struct attribute_group tmc_mgmt_group;
const struct cs_fault *tmc_claim(struct cs_device *csdev);
void tmc_disclaim(struct cs_device *csdev);
void tmc_listen(struct tmc *tmc, const struct cs_circular *circular);
int tmc_circular_flush(struct cs_sink *sink);
u32 tmc_halt(struct tmc *tmc);
void tmc_end_circular(struct tmc *tmc, u32 status);
int tmc_timed_out(struct tmc *tmc);
int tmc_flush(struct tmc *tmc);
size_t tmc_fill_level(struct tmc *tmc);
size_t tmc_level(struct cs_sink *sink);

/* Wait for Stopped or Disabled. Returns STS, which lacks TMCReady after a time-out. */
static inline u32 tmc_wait_ready(struct tmc *tmc)
{
	u32 status = cs_poll_value(&tmc->sink.csdev, TMC_STS, TMC_STS_TMCREADY, TMC_STS_TMCREADY,
				   CS_TIMEOUT_US);

	tmc_assert_locked(tmc);
	if (unlikely(!(status & TMC_STS_TMCREADY)))
		tmc_timed_out(tmc);
	return status;
}

/* Make sure that the TMC is Disabled, before programming it. Returns 0 or -ETIMEDOUT. */
static inline int tmc_settle(struct tmc *tmc)
{
	tmc_assert_locked(tmc);
	if (unlikely(tmc->unsettled))
		tmc->unsettled = !(tmc_wait_ready(tmc) & TMC_STS_TMCREADY);
	return tmc->unsettled ? -ETIMEDOUT : 0;
}

/*
 * Go from Disabled to Running in @mode, with an empty buffer whose address ends in @base.
 * The caller sees to it that the last write arrives before any tracer starts.
 */
static inline void tmc_enable(struct tmc *tmc, u32 mode, u32 base)
{
	struct cs_device *csdev = &tmc->sink.csdev;

	tmc_assert_locked(tmc);
	/* A SoC-600 TMC would go on from its last pointers and status. */
	if (tmc->is_soc600) {
		cs_writel(csdev, TMC_RRP, base);
		cs_writel(csdev, TMC_RWP, base);
		cs_writel(csdev, TMC_STS, 0);
	}
	cs_update(csdev, TMC_MODE, &tmc->mode, mode);
	/* Not relaxed: an ETR is about to read its table from memory. */
	writel(TMC_CTL_TRACECAPTEN, csdev->base + TMC_CTL);
}

/* Start a flush of all that lies upstream, which ends in Stopped if @stop. */
static inline void tmc_request_flush(struct tmc *tmc, bool stop)
{
	struct cs_device *csdev = &tmc->sink.csdev;

	tmc_assert_locked(tmc);
	/* StopOnFl counts only if an earlier write than the flush has set it. */
	cs_update(csdev, TMC_FFCR, &tmc->ffcr,
		  TMC_FFCR_FORMATTED | (stop ? TMC_FFCR_STOPONFL : 0));
	cs_writel(csdev, TMC_FFCR, tmc->ffcr | TMC_FFCR_FLUSHMAN);
}

/* Go from Running to Stopped. Returns STS, which lacks TMCReady after a time-out. */
static inline u32 tmc_flush_and_stop(struct tmc *tmc)
{
	tmc_request_flush(tmc, true);
	return tmc_wait_ready(tmc);
}

/* Go to Disabled. Unless the TMC has @stopped, that loses what it holds and takes time. */
static inline void tmc_disable(struct tmc *tmc, bool stopped)
{
	tmc_assert_locked(tmc);
	cs_writel(&tmc->sink.csdev, TMC_CTL, 0);
	tmc->unsettled = !stopped;
}

/* tmc-etf.c */
struct tmc *tmc_fifo_create(struct device *dev, bool is_etf, size_t ram_size);

#endif
