// SPDX-License-Identifier: GPL-2.0
/*
 * The CATU's registers. A CATU is programmed only while it is disabled and ready, and its ETR
 * is Disabled. It stays enabled between captures that use the same table.
 *
 * The ETR's lock guards the CATU. Claiming and disclaiming need no lock: no path is enabled then.
 */
#include <linux/bitfield.h>
#include <linux/dma-mapping.h>
#include <linux/module.h>

#include "sinks/catu.h"
#include "sinks/sinks.h"

#define CATU_CONTROL		0x000
#define  CATU_CONTROL_ENABLE	BIT(0)
#define CATU_MODE		0x004
#define  CATU_MODE_PASS_THROUGH	0
#define  CATU_MODE_TRANSLATE	1
#define CATU_AXICTRL		0x008
#define  CATU_AXICTRL_NON_SECURE BIT(1)
#define  CATU_AXICTRL_CACHED	GENMASK(6, 4)
#define CATU_IRQEN		0x00c
#define CATU_SLADDRLO		0x020
#define CATU_SLADDRHI		0x024
#define CATU_INADDRLO		0x028
#define CATU_INADDRHI		0x02c
#define CATU_STATUS		0x100
#define  CATU_STATUS_ADRERR	BIT(0)
#define  CATU_STATUS_AXIERR	BIT(4)
#define  CATU_STATUS_READY	BIT(8)
#define CATU_DEVID_AXIAW	GENMASK(6, 0)

#define DEFAULT_ADDRESS_BITS	40

struct catu {
	struct cs_device csdev;
	const void *owner;	/* of the tables that the CATU may be reading */
	dma_addr_t table;	/* the one at CATU_INPUT_BASE, or DMA_MAPPING_ERROR */
	bool translates;	/* the ETR has been given addresses that need a table */
};

static struct catu *catu_from(struct cs_device *csdev)
{
	return container_of(csdev, struct catu, csdev);
}

static int catu_try_disable(struct catu *catu)
{
	int err;

	catu->table = DMA_MAPPING_ERROR;
	cs_writel(&catu->csdev, CATU_CONTROL, 0);
	err = cs_poll(&catu->csdev, CATU_STATUS, CATU_STATUS_READY, CATU_STATUS_READY,
		      CS_TIMEOUT_US);
	if (!err)
		catu->owner = NULL;
	return err;
}

static int catu_disable(struct catu *catu)
{
	int err = catu_try_disable(catu);

	if (err)
		cs_fault(&catu->csdev, &cs_not_ready);
	return err;
}

/* Translate through @owner's @table. Returns 0 or -ETIMEDOUT. Needs the ETR's lock. */
int catu_select(struct catu *catu, const void *owner, dma_addr_t table)
{
	int err;

	lockdep_assert_irqs_disabled();
	if (likely(table == catu->table))
		return 0;
	err = catu_disable(catu);
	if (err)
		return err;
	cs_writel(&catu->csdev, CATU_MODE, CATU_MODE_TRANSLATE);
	cs_writel(&catu->csdev, CATU_SLADDRLO, lower_32_bits(table));
	cs_writel(&catu->csdev, CATU_SLADDRHI, upper_32_bits(table));
	/* Not relaxed: the CATU is about to read the table from memory. */
	writel(CATU_CONTROL_ENABLE, catu->csdev.base + CATU_CONTROL);
	cs_read_back(&catu->csdev, CATU_CONTROL);
	catu->owner = owner;
	catu->table = table;
	catu->translates = true;
	return 0;
}

/*
 * Take the CATU off the tables of @owner, which the ETR is not using. Returns -ETIMEDOUT if
 * the CATU may still be reading them. Needs the ETR's lock.
 */
int catu_deselect(struct catu *catu, const void *owner)
{
	lockdep_assert_irqs_disabled();
	return catu->owner == owner ? catu_disable(catu) : 0;
}

/* After a failed capture, report any error. Only programming ends one. Needs the ETR's lock. */
void catu_recover(struct catu *catu)
{
	u32 status = cs_readl(&catu->csdev, CATU_STATUS);

	lockdep_assert_irqs_disabled();
	if (status & CATU_STATUS_AXIERR)
		cs_fault(&catu->csdev,
			 CS_FAULT(CS_BUS_ERROR, "bus error while reading its table from memory"));
	else if (status & CATU_STATUS_ADRERR)
		cs_fault(&catu->csdev,
			 CS_FAULT(CS_BUS_ERROR, "found no translation for an address"));
	catu->table = DMA_MAPPING_ERROR;
}

/* An ETR that makes no use of its CATU still needs it to let addresses through. */
static const struct cs_fault *catu_claim(struct cs_device *csdev)
{
	const struct cs_fault *fault = cs_claim(csdev);

	if (fault)
		return fault;
	if (catu_try_disable(catu_from(csdev)))
		return cs_disclaim_not_ready(csdev);

	cs_writel(csdev, CATU_IRQEN, 0);
	cs_writel(csdev, CATU_AXICTRL, CATU_AXICTRL_NON_SECURE | CATU_AXICTRL_CACHED);
	cs_writel(csdev, CATU_INADDRLO, CATU_INPUT_BASE);
	cs_writel(csdev, CATU_INADDRHI, 0);
	if (!catu_from(csdev)->translates) {
		cs_writel(csdev, CATU_MODE, CATU_MODE_PASS_THROUGH);
		cs_writel(csdev, CATU_CONTROL, CATU_CONTROL_ENABLE);
	}
	return NULL;
}

static void catu_disclaim(struct cs_device *csdev)
{
	catu_disable(catu_from(csdev));
	/* The CATU may lose its clock now, so it cannot be asked again. */
	catu_from(csdev)->owner = NULL;
	cs_disclaim(csdev);
}

static struct attribute *mgmt_attrs[] = {
	CS_REGISTER(control, CATU_CONTROL),
	CS_REGISTER(mode, CATU_MODE),
	CS_REGISTER(axictrl, CATU_AXICTRL),
	CS_REGISTER(irqen, CATU_IRQEN),
	CS_REGISTER(sladdr, CATU_SLADDRLO, CATU_SLADDRHI),
	CS_REGISTER(inaddr, CATU_INADDRLO, CATU_INADDRHI),
	CS_REGISTER(status, CATU_STATUS),
	CS_REGISTER(devid, CS_DEVID),
	NULL
};

static const struct attribute_group mgmt_group = { .name = "mgmt", .attrs = mgmt_attrs };
__ATTRIBUTE_GROUPS(mgmt);

static const struct cs_device_type catu_type = {
	.prefix = "catu",
	.nr_inputs = 1,
	.claim = catu_claim,
	.is_claimed = cs_is_claimed,
	.disclaim = catu_disclaim,
	.groups = mgmt_groups,
};

/* Return the CATU that @etr holds while it has users, or NULL. Any context, no lock. */
struct catu *catu_of(const struct cs_device *etr)
{
	return etr->helper && etr->helper->type == &catu_type ? catu_from(etr->helper) : NULL;
}

/*
 * Return the device to map memory for, of an @etr that holds a CATU. The CATU is the bus
 * master, but the binding has iommus for the ETR only. Any context, no lock.
 */
struct device *catu_dma_device(const struct cs_device *etr)
{
	struct device *dev = etr->helper->parent;

	return device_iommu_mapped(etr->parent) && !device_iommu_mapped(dev) ? etr->parent : dev;
}

static int catu_probe(const struct cs_block *block)
{
	struct cs_device *csdev = cs_block_alloc(block, &catu_type, sizeof(struct catu));
	unsigned int bits;
	int err;

	if (IS_ERR(csdev))
		return PTR_ERR(csdev);
	bits = FIELD_GET(CATU_DEVID_AXIAW, cs_readl(csdev, CS_DEVID));
	if (bits < 32 || bits > 64)
		bits = DEFAULT_ADDRESS_BITS;
	err = cs_set_dma_bits(block->dev, bits);
	if (err)
		return err;
	return devm_cs_block_register(csdev);
}

static const struct amba_id catu_ids[] = { CS_ARM_PART(0x9ee), {} };
MODULE_DEVICE_TABLE(amba, catu_ids);

static const struct acpi_device_id catu_acpi_ids[] = { { CS_ACPI_CATU }, {} };
MODULE_DEVICE_TABLE(acpi, catu_acpi_ids);

struct cs_driver cs_catu_driver = {
	CS_ON_AMBA("catu", catu_ids),
	CS_ON_ACPI("catu", catu_acpi_ids),
	.probe = catu_probe,
};
