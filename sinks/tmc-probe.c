// SPDX-License-Identifier: GPL-2.0
/* Finding TMCs. A node's name does not tell how a TMC is built; its DEVID does. */
#include <linux/module.h>

#include "sinks/tmc-etr.h"

#define PART_SOC_400		0x961
#define PART_ETR_600		0x9e8
#define PART_ETB_600		0x9e9
#define PART_ETF_600		0x9ea

#define TMC_DEVID_CONFIGTYPE	GENMASK(7, 6)
#define  TMC_CONFIG_ETB		0
#define  TMC_CONFIG_ETR		1
#define  TMC_CONFIG_ETF		2
#define TMC_DEVID_MEMWIDTH	GENMASK(10, 8)

/* ACPI has one ID for both generations, and leaves the peripheral ID to the driver. */
static int tmc_read_part(const struct cs_block *block, void __iomem *base, u32 *part)
{
	u32 low = block->periphid, high = block->periphid >> 8;
	int err = 0;

	if (!block->periphid)
		err = cs_block_read(block, base + CS_PIDR(0), &low);
	if (!block->periphid && !err)
		err = cs_block_read(block, base + CS_PIDR(1), &high);
	*part = (high & 0xf) << 8 | (low & 0xff);
	return err;
}

static int tmc_probe(const struct cs_block *block)
{
	void __iomem *base = devm_ioremap_resource(block->dev, block->res);
	u32 part, devid, rsz, config;
	bool is_soc600;
	struct tmc *tmc;
	int err;

	if (IS_ERR(base))
		return PTR_ERR(base);
	err = tmc_read_part(block, base, &part);
	if (!err)
		err = cs_block_read(block, base + CS_DEVID, &devid);
	if (!err)
		err = cs_block_read(block, base + TMC_RSZ, &rsz);
	if (err)
		return err;
	is_soc600 = part >= PART_ETR_600 && part <= PART_ETF_600;
	config = FIELD_GET(TMC_DEVID_CONFIGTYPE, devid);
	if (config == TMC_CONFIG_ETR)
		tmc = etr_create(block->dev, base, devid, is_soc600 ? &etr600_kind : &etr400_kind);
	else if (config == TMC_CONFIG_ETB || config == TMC_CONFIG_ETF)
		tmc = tmc_fifo_create(block->dev, config == TMC_CONFIG_ETF,
				      (size_t)rsz * TMC_WORD);
	else
		return dev_err_probe(block->dev, -ENODEV, "not an ETB, ETF or ETR: DEVID is %#x\n",
				     devid);
	if (IS_ERR(tmc))
		return PTR_ERR(tmc);

	if (config == TMC_CONFIG_ETR)
		tmc->sink.circular_ops = &etr_circular_ops;
	if (config == TMC_CONFIG_ETR && is_soc600 && block->irq > 0)
		err = etr_request_irq(to_etr(&tmc->sink), block->dev, block->irq);
	if (err)
		return err;

	tmc->is_soc600 = is_soc600;
	tmc->word = clamp(1U << FIELD_GET(TMC_DEVID_MEMWIDTH, devid), CS_FRAME_SIZE, CS_MAX_WORD);
	tmc->sink.csdev.parent = block->dev;
	tmc->sink.csdev.base = base;
	tmc->sink.csdev.sink = &tmc->sink;
	return devm_cs_block_register(&tmc->sink.csdev);
}

static void tmc_remove(struct cs_device *csdev)
{
	if (csdev->sink->system_memory)
		etr_remove(to_etr(csdev->sink));
}

static const struct amba_id tmc_ids[] = {
	CS_ARM_PART(PART_SOC_400),
	CS_ARM_PART(PART_ETR_600),
	CS_ARM_PART(PART_ETB_600),
	CS_ARM_PART(PART_ETF_600),
	{}
};
MODULE_DEVICE_TABLE(amba, tmc_ids);

static const struct acpi_device_id tmc_acpi_ids[] = { { CS_ACPI_TMC }, { CS_ACPI_ETR600 }, {} };
MODULE_DEVICE_TABLE(acpi, tmc_acpi_ids);

struct cs_driver cs_tmc_driver = {
	CS_ON_AMBA("tmc", tmc_ids),
	CS_ON_ACPI("tmc", tmc_acpi_ids),
	.probe = tmc_probe,
	.remove = tmc_remove,
};
