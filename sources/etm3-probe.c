// SPDX-License-Identifier: GPL-2.0
/* Finding ETMv3 and PTM tracers, and showing their registers. */
#include <linux/module.h>
#include <linux/property.h>

#include "sources/etm3.h"

static bool etm3_wake_up(struct cs_device *csdev)
{
	etm3_wake(csdev->source);
	return true;
}

/* The misspelt name of ETMTSSCR is mainline's. */
static struct attribute *mgmt_attrs[] = {
	CS_SOURCE_COPY(etmidr, struct etm3, id.idr),
	CS_SOURCE_COPY(etmccr, struct etm3, id.ccr),
	CS_SOURCE_COPY(etmccer, struct etm3, id.ccer),
	CS_SOURCE_COPY(etmtraceidr, struct etm3, source.trace_id),
	CS_REGISTER(etmcr, ETMCR, 0, etm3_wake_up),
	CS_REGISTER(etmscr, ETMSCR, 0, etm3_wake_up),
	CS_REGISTER(etmteevr, ETMTEEVR, 0, etm3_wake_up),
	CS_REGISTER(etmtssvr, ETMTSSCR, 0, etm3_wake_up),
	CS_REGISTER(etmtecr1, ETMTECR1, 0, etm3_wake_up),
	CS_REGISTER(etmtecr2, ETMTECR2, 0, etm3_wake_up),
	CS_REGISTER(authstatus, CS_AUTHSTATUS),
	NULL
};

static const struct attribute_group mgmt_group = { .name = "mgmt", .attrs = mgmt_attrs };
__ATTRIBUTE_GROUPS(mgmt);

static const struct cs_device_type etm3_type = {
	.prefix = "etm",
	.nr_outputs = 1,
	.claim = cs_source_claim,
	.is_claimed = cs_source_is_claimed,
	.disclaim = cs_source_disclaim,
	.groups = mgmt_groups,
};

static int etm3_probe(const struct cs_block *block)
{
	struct etm3 *etm;
	int err;

	if (device_property_present(block->dev, "arm,cp14"))
		return dev_err_probe(block->dev, -ENODEV,
				     "arm,cp14: a tracer has to be reachable through memory\n");
	etm = cs_block_alloc(block, &etm3_type, sizeof(*etm));
	if (IS_ERR(etm))
		return PTR_ERR(etm);
	/* One task may run on a PTM and on an ETMv3, which never has a return stack. */
	etm->source.return_stack_is_hint = true;
	err = cs_source_init(&etm->source, &etm3_ops);
	if (err)
		return err;
	return devm_cs_block_register(&etm->source.csdev);
}

static const struct amba_id etm3_ids[] = {
	CS_ARM_PART(0x921),	/* Cortex-A8: ETMv3.3 */
	CS_ARM_PART(0x955),	/* Cortex-A5: ETMv3.5 */
	CS_ARM_PART(0x956),	/* Cortex-A7: ETMv3.5 */
	CS_ARM_PART(0x950),	/* Cortex-A9: PTM 1.0 */
	CS_ARM_PART(0x95f),	/* Cortex-A15: PTM 1.1 */
	{ .id = 0x000b006f, .mask = 0x000fffff },	/* Krait: PTM 1.1 */
	{}
};
MODULE_DEVICE_TABLE(amba, etm3_ids);

struct cs_driver cs_etm3_driver = {
	CS_ON_AMBA("etm3", etm3_ids),
	CS_ON_ACPI("etm3", NULL),
	.probe = etm3_probe,
};
