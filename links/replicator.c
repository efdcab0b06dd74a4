// SPDX-License-Identifier: GPL-2.0
/* The programmable replicator, which copies its input to two filtered outputs. */
#include <linux/module.h>

#include "bus/bus.h"
#include "device/regs.h"
#include "links/links.h"

#define REPLICATOR_IDFILTER(port)	(4 * (port))
#define  IDFILTER_PASS_ALL		0x00
#define  IDFILTER_DROP_ALL		0xff

#define NR_OUTPUTS	2

struct replicator {
	struct cs_device csdev;
	u32 idfilter[NR_OUTPUTS];	/* shadows */
};

static inline void replicator_set_port(struct cs_device *csdev, unsigned int port, bool open)
{
	struct replicator *replicator = container_of(csdev, struct replicator, csdev);

	cs_update(csdev, REPLICATOR_IDFILTER(port), &replicator->idfilter[port],
		  open ? IDFILTER_PASS_ALL : IDFILTER_DROP_ALL);
}

static int replicator_set_ports(struct cs_device *csdev, unsigned int ports)
{
	replicator_set_port(csdev, 0, ports & BIT(0));
	replicator_set_port(csdev, 1, ports & BIT(1));
	return 0;
}

static const struct cs_fault *replicator_claim(struct cs_device *csdev)
{
	struct replicator *replicator = container_of(csdev, struct replicator, csdev);
	const struct cs_fault *fault = cs_claim(csdev);

	if (fault)
		return fault;
	/* A replicator that has lost power passes everything. */
	memset32(replicator->idfilter, IDFILTER_PASS_ALL, NR_OUTPUTS);
	replicator_set_ports(csdev, 0);
	return NULL;
}

static struct attribute *mgmt_attrs[] = {
	CS_REGISTER(idfilter0, REPLICATOR_IDFILTER(0)),
	CS_REGISTER(idfilter1, REPLICATOR_IDFILTER(1)),
	NULL
};

static const struct attribute_group mgmt_group = { .name = "mgmt", .attrs = mgmt_attrs };
__ATTRIBUTE_GROUPS(mgmt);

static const struct cs_device_type replicator_type = {
	.prefix = "replicator",
	.nr_inputs = 1,
	.nr_outputs = NR_OUTPUTS,
	.claim = replicator_claim,
	.is_claimed = cs_is_claimed,
	.disclaim = cs_disclaim,
	.set_ports = replicator_set_ports,
	.groups = mgmt_groups,
};

static int replicator_probe(const struct cs_block *block)
{
	struct cs_device *csdev;

	csdev = cs_block_alloc(block, &replicator_type, sizeof(struct replicator));
	return IS_ERR(csdev) ? PTR_ERR(csdev) : devm_cs_block_register(csdev);
}

static const struct amba_id replicator_ids[] = {
	CS_ARM_PART(0x909),	/* SoC-400 */
	CS_ARM_PART(0x9ec),	/* SoC-600 */
	{}
};
MODULE_DEVICE_TABLE(amba, replicator_ids);

static const struct acpi_device_id replicator_acpi_ids[] = { { CS_ACPI_REPLICATOR }, {} };
MODULE_DEVICE_TABLE(acpi, replicator_acpi_ids);

struct cs_driver cs_replicator_driver = {
	CS_ON_AMBA("replicator", replicator_ids),
	CS_ON_ACPI("replicator", replicator_acpi_ids),
	.probe = replicator_probe,
};
