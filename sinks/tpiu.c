// SPDX-License-Identifier: GPL-2.0
/*
 * The TPIU, which sends trace off the chip. It comes out of reset running, and with no clock
 * from a probe it then stalls the bus. Once it is stopped, it discards its input.
 */
#include <linux/module.h>

#include "sinks/sinks.h"

#define TPIU_FFSR		0x300
#define  TPIU_FFSR_FTSTOPPED	BIT(1)
#define TPIU_FFCR		0x304
#define  TPIU_FFCR_FONMAN	BIT(6)
#define  TPIU_FFCR_STOPFL	BIT(12)

/* A debugger that has claimed the port is taking its output, so the port is then left running. */
static const struct cs_fault *tpiu_stop(struct cs_device *csdev)
{
	if (cs_readl(csdev, TPIU_FFSR) & TPIU_FFSR_FTSTOPPED || cs_claim(csdev))
		return NULL;

	cs_writel(csdev, TPIU_FFCR, TPIU_FFCR_STOPFL);
	cs_writel(csdev, TPIU_FFCR, TPIU_FFCR_STOPFL | TPIU_FFCR_FONMAN);
	if (cs_poll(csdev, TPIU_FFSR, TPIU_FFSR_FTSTOPPED, TPIU_FFSR_FTSTOPPED, CS_TIMEOUT_US))
		dev_warn_ratelimited(csdev->parent, "does not stop, and may hold up trace\n");
	cs_disclaim(csdev);
	return NULL;
}

static const struct cs_device_type tpiu_type = {
	.prefix = "tpiu",
	.nr_inputs = 1,
	.is_trace_port = true,
	.claim = tpiu_stop,
};

static int tpiu_probe(const struct cs_block *block)
{
	struct cs_device *csdev = cs_block_alloc(block, &tpiu_type, sizeof(*csdev));
	int err = IS_ERR(csdev) ? PTR_ERR(csdev) : devm_cs_block_register(csdev);

	if (err)
		return err;
	/* Stopping takes the trace clock, which is on only while the TPIU has a user. */
	guard(mutex)(&cs_mutex);
	if (!cs_device_get_powered(csdev))
		cs_device_put_powered(csdev);
	return 0;
}

static const struct amba_id tpiu_ids[] = {
	CS_ARM_PART(0x912),	/* SoC-400 */
	CS_ARM_PART(0x9e7),	/* SoC-600 */
	{ .id = 0x0004b912, .mask = 0x0007ffff },	/* as the Ux500 has it */
	{}
};
MODULE_DEVICE_TABLE(amba, tpiu_ids);

static const struct acpi_device_id tpiu_acpi_ids[] = { { CS_ACPI_TPIU }, {} };
MODULE_DEVICE_TABLE(acpi, tpiu_acpi_ids);

struct cs_driver cs_tpiu_driver = {
	CS_ON_AMBA("tpiu", tpiu_ids),
	CS_ON_ACPI("tpiu", tpiu_acpi_ids),
	.probe = tpiu_probe,
};
