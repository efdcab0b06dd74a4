// SPDX-License-Identifier: GPL-2.0
/*
 * Qualcomm's TraceNoC, which merges all its inputs. It has no lock and no claim tags. It is
 * programmed whole whenever it opens, so a loss of power costs nothing.
 */
#include <linux/module.h>

#include "bus/bus.h"
#include "device/regs.h"
#include "links/links.h"

#define TNOC_CTRL		0x008
#define  TNOC_CTRL_PORTEN	BIT(0)
#define  TNOC_CTRL_FLAGTYPE	BIT(7)
#define  TNOC_CTRL_FREQTYPE	BIT(8)
#define TNOC_XLD		0x010
#define TNOC_SYNCR		0x020

#define LONGEST_SYNC_PERIOD	0xffff

/* Its own packets need an ID. They get that of this CPU, and the demux drops them. */
#define LENDING_CPU		(2 * CS_USUAL_CPUS - 1)

static int tnoc_set_ports(struct cs_device *csdev, unsigned int ports)
{
	u32 control = 0;

	if (ports) {
		cs_writel(csdev, TNOC_XLD, cs_usual_trace_id(LENDING_CPU));
		cs_writel(csdev, TNOC_SYNCR, LONGEST_SYNC_PERIOD);
		control = cs_readl(csdev, TNOC_CTRL) & ~TNOC_CTRL_FLAGTYPE;
		control |= TNOC_CTRL_FREQTYPE | TNOC_CTRL_PORTEN;
	}
	cs_writel(csdev, TNOC_CTRL, control);
	return 0;
}

static const struct cs_device_type tnoc_type = {
	.prefix = "traceNoc",
	.nr_inputs = 1,
	.nr_outputs = 1,
	.merges_all = true,
	.set_ports = tnoc_set_ports,
};

static int tnoc_probe(const struct cs_block *block)
{
	struct cs_device *csdev;

	if (nr_cpu_ids > LENDING_CPU)
		return dev_err_probe(block->dev, -ENOSPC,
				     "a TraceNoC needs a trace ID, so the limit is %u CPUs\n",
				     LENDING_CPU);
	csdev = cs_block_alloc(block, &tnoc_type, sizeof(*csdev));
	return IS_ERR(csdev) ? PTR_ERR(csdev) : devm_cs_block_register(csdev);
}

static const struct amba_id tnoc_ids[] = { { .id = 0x000f0c00, .mask = 0x000fff00 }, {} };
MODULE_DEVICE_TABLE(amba, tnoc_ids);

struct cs_driver cs_tnoc_driver = {
	CS_ON_AMBA("tnoc", tnoc_ids),
	.probe = tnoc_probe,
};
