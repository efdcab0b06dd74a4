// SPDX-License-Identifier: GPL-2.0
/*
 * The first Embedded Trace Buffer (Arm DDI 0314): a few KiB of RAM that it fills in a circle.
 * It cannot hold the tracers back, it cannot be read while it captures, and it throws its input
 * away while it does not capture.
 */
#include <linux/module.h>
#include <linux/slab.h>

#include "sinks/rrd.h"

#define ETB_RDP			0x004
#define ETB_STS			0x00c
#define  ETB_STS_FULL		BIT(0)
#define ETB_RRP			0x014
#define ETB_RWP			0x018
#define ETB_TRG			0x01c
#define ETB_CTL			0x020
#define  ETB_CTL_TRACECAPTEN	BIT(0)
#define ETB_FFSR		0x300
#define  ETB_FFSR_FTSTOPPED	BIT(1)
#define ETB_FFCR		0x304
#define  ETB_FFCR_ENFTC		BIT(0)
#define  ETB_FFCR_FONMAN	BIT(6)
#define  ETB_FFCR_STOPFL	BIT(12)

/* The depth and the pointers count words. */
#define ETB_WORD		4

struct etb {
	struct cs_sink sink;
	bool unsettled;		/* the ETB was disabled, but did not stop in time */
	struct cs_rrd rrd;
};

static struct etb *etb_from(struct cs_sink *sink)
{
	return container_of(sink, struct etb, sink);
}

static int etb_wait_stopped(const struct cs_device *csdev)
{
	return cs_poll(csdev, ETB_FFSR, ETB_FFSR_FTSTOPPED, ETB_FFSR_FTSTOPPED, CS_TIMEOUT_US);
}

static int etb_settle(struct cs_sink *sink)
{
	int err = etb_wait_stopped(&sink->csdev);

	etb_from(sink)->unsettled = err;
	if (err)
		cs_fault(&sink->csdev, &cs_not_ready);
	return err;
}

static int etb_alloc(struct cs_sink *sink)
{
	return cs_rrd_alloc(sink, &etb_from(sink)->rrd);
}

static void etb_free(struct cs_sink *sink)
{
	kvfree(etb_from(sink)->rrd.copy);
}

static int etb_start(struct cs_sink *sink)
{
	int err = etb_from(sink)->unsettled ? etb_settle(sink) : 0;

	lockdep_assert_held(&sink->csdev.lock);
	if (err)
		return err;
	cs_writel(&sink->csdev, ETB_RWP, 0);
	cs_writel(&sink->csdev, ETB_CTL, ETB_CTL_TRACECAPTEN);
	cs_read_back(&sink->csdev, ETB_CTL);
	return 0;
}

/* Put the write pointer in *@size, in bytes of whole frames. Returns whether it has wrapped. */
static bool etb_has_wrapped(struct cs_sink *sink, size_t *size)
{
	lockdep_assert_held(&sink->csdev.lock);
	*size = round_down(cs_readl(&sink->csdev, ETB_RWP) * ETB_WORD, CS_FRAME_SIZE);
	/* In this order, or the ETB could wrap between the two reads. */
	return cs_readl(&sink->csdev, ETB_STS) & ETB_STS_FULL ||
	       *size >= etb_from(sink)->rrd.ram_size;
}

static size_t etb_level(struct cs_sink *sink)
{
	size_t size;

	return etb_has_wrapped(sink, &size) ? sink->capacity : min(size, sink->capacity);
}

/* Read the stopped ETB. After a wrap the oldest bytes are gone, so the newest are worth most. */
static int etb_read(struct cs_sink *sink)
{
	struct cs_rrd *rrd = &etb_from(sink)->rrd;
	size_t start = 0, size;

	sink->skipped = etb_has_wrapped(sink, &size);
	if (sink->skipped) {
		start = (size + rrd->ram_size - sink->capacity) % rrd->ram_size;
		size = sink->capacity;
	}
	cs_writel(&sink->csdev, ETB_RRP, start / ETB_WORD);
	if (cs_rrd_read(sink, rrd, size) && !sink->skipped)
		return 0;
	cs_fault(&sink->csdev, sink->skipped ? &cs_wrapped : &cs_rrd_too_slow);
	return -EOVERFLOW;
}

static int etb_flush(struct cs_sink *sink, bool stop)
{
	struct cs_device *csdev = &sink->csdev;
	int err, read_err;

	cs_writel(csdev, ETB_FFCR, ETB_FFCR_ENFTC | ETB_FFCR_STOPFL | ETB_FFCR_FONMAN);
	err = cs_poll(csdev, ETB_FFCR, ETB_FFCR_FONMAN, 0, CS_TIMEOUT_US);
	if (err)
		cs_fault(csdev, &cs_not_flushed);
	cs_writel(csdev, ETB_CTL, 0);
	if (etb_settle(sink))
		return -ETIMEDOUT;
	read_err = etb_read(sink);
	return err ? err : read_err;
}

static ssize_t etb_peek(struct cs_sink *sink, const u8 **bytes)
{
	*bytes = etb_from(sink)->rrd.copy;
	return sink->unread;
}

static const struct cs_sink_ops etb_ops = {
	.alloc = etb_alloc,
	.free = etb_free,
	.start = etb_start,
	.level = etb_level,
	.flush = etb_flush,
	.peek = etb_peek,
	.consume = cs_rrd_consume,
};

/* The ETB may have been left running, and that trace is nobody's. */
static const struct cs_fault *etb_claim(struct cs_device *csdev)
{
	const struct cs_fault *fault = cs_claim(csdev);

	if (fault)
		return fault;
	cs_writel(csdev, ETB_CTL, 0);
	if (etb_wait_stopped(csdev))
		return cs_disclaim_not_ready(csdev);

	etb_from(csdev->sink)->unsettled = false;
	cs_writel(csdev, ETB_FFCR, ETB_FFCR_ENFTC | ETB_FFCR_STOPFL);
	cs_writel(csdev, ETB_TRG, 0);
	cs_rrd_measure(csdev->sink, &etb_from(csdev->sink)->rrd);
	return NULL;
}

static struct attribute *mgmt_attrs[] = {
	CS_REGISTER(rdp, ETB_RDP),
	CS_REGISTER(sts, ETB_STS),
	CS_REGISTER(rrp, ETB_RRP),
	CS_REGISTER(rwp, ETB_RWP),
	CS_REGISTER(trg, ETB_TRG),
	CS_REGISTER(ctl, ETB_CTL),
	CS_REGISTER(ffsr, ETB_FFSR),
	CS_REGISTER(ffcr, ETB_FFCR),
	NULL
};

static const struct attribute_group mgmt_group = { .name = "mgmt", .attrs = mgmt_attrs };
__ATTRIBUTE_GROUPS(mgmt);

static const struct cs_device_type etb_type = {
	.prefix = "etb",
	.nr_inputs = 1,
	.claim = etb_claim,
	.is_claimed = cs_is_claimed,
	.disclaim = cs_disclaim,
	.groups = mgmt_groups,
};

static int etb_probe(const struct cs_block *block)
{
	struct cs_sink *sink = cs_block_alloc(block, &etb_type, sizeof(struct etb));
	u32 depth;
	int err;

	if (IS_ERR(sink))
		return PTR_ERR(sink);
	err = cs_block_read(block, sink->csdev.base + ETB_RDP, &depth);
	if (err)
		return err;
	if (!depth || depth > CS_MAX_BUFFER_SIZE / ETB_WORD)
		return dev_err_probe(block->dev, -ENODEV, "no ETB has a depth of %#x words\n",
				     depth);
	sink->csdev.sink = sink;
	sink->ops = &etb_ops;
	sink->stops_to_read = true;
	sink->buffer_size = depth * ETB_WORD;
	etb_from(sink)->rrd.ram_size = sink->buffer_size;
	return devm_cs_block_register(&sink->csdev);
}

static const struct amba_id etb_ids[] = { CS_ARM_PART(0x907), {} };
MODULE_DEVICE_TABLE(amba, etb_ids);

struct cs_driver cs_etb10_driver = {
	CS_ON_AMBA("etb10", etb_ids),
	CS_ON_ACPI("etb10", NULL),
	.probe = etb_probe,
};
