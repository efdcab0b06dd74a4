// SPDX-License-Identifier: GPL-2.0
/* The programmable funnel, which merges its enabled inputs. */
#include <linux/bitfield.h>
#include <linux/module.h>

#include "bus/bus.h"
#include "device/regs.h"
#include "links/links.h"

#define FUNNEL_FUNCTL		0x000
#define  FUNNEL_FUNCTL_ENS	GENMASK(7, 0)
#define  FUNNEL_FUNCTL_HT	GENMASK(11, 8)
#define FUNNEL_PRICTL		0x004

/* Stay with an input for four transfers, as after reset, to save on ID changes. */
#define HOLD_TIME		3

static int funnel_set_ports(struct cs_device *csdev, unsigned int ports)
{
	cs_writel(csdev, FUNNEL_FUNCTL,
		  FIELD_PREP(FUNNEL_FUNCTL_HT, HOLD_TIME) | FIELD_PREP(FUNNEL_FUNCTL_ENS, ports));
	return 0;
}

static const struct cs_fault *funnel_claim(struct cs_device *csdev)
{
	const struct cs_fault *fault = cs_claim(csdev);

	if (fault)
		return fault;
	funnel_set_ports(csdev, 0);
	cs_writel(csdev, FUNNEL_PRICTL, 0);
	return NULL;
}

static struct attribute *funnel_attrs[] = { CS_REGISTER(funnel_ctrl, FUNNEL_FUNCTL), NULL };
ATTRIBUTE_GROUPS(funnel);

static const struct cs_device_type funnel_type = {
	.prefix = "funnel",
	.nr_inputs = 8,
	.nr_outputs = 1,
	.claim = funnel_claim,
	.is_claimed = cs_is_claimed,
	.disclaim = cs_disclaim,
	.set_ports = funnel_set_ports,
	.groups = funnel_groups,
};

static int funnel_probe(const struct cs_block *block)
{
	struct cs_device *csdev = cs_block_alloc(block, &funnel_type, sizeof(*csdev));

	return IS_ERR(csdev) ? PTR_ERR(csdev) : devm_cs_block_register(csdev);
}

static const struct amba_id funnel_ids[] = {
	CS_ARM_PART(0x908),	/* SoC-400 */
	CS_ARM_PART(0x9eb),	/* SoC-600 */
	{}
};
MODULE_DEVICE_TABLE(amba, funnel_ids);

static const struct acpi_device_id funnel_acpi_ids[] = { { CS_ACPI_FUNNEL }, {} };
MODULE_DEVICE_TABLE(acpi, funnel_acpi_ids);

struct cs_driver cs_funnel_driver = {
	CS_ON_AMBA("funnel", funnel_ids),
	CS_ON_ACPI("funnel", funnel_acpi_ids),
	.probe = funnel_probe,
};
