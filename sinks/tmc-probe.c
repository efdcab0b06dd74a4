// SPDX-License-Identifier: GPL-2.0
/* Finding out which build a TMC is. Its node's name is no guide; DEVID is. */
#include <linux/bitfield.h>
#include <linux/dma-mapping.h>
#include <linux/module.h>
#include <linux/property.h>

#include "sinks/tmc.h"

#define DEFAULT_ADDRESS_BITS	40

static struct cs_sink *fifo_create(struct device *dev, const struct cs_kind *kind)
{
	struct tmc *tmc = devm_kzalloc(dev, sizeof(*tmc), GFP_KERNEL);

	if (!tmc)
		return ERR_PTR(-ENOMEM);
	tmc->sink.comp.kind = kind;
	tmc->sink.ops = &tmc_fifo_ops;
	return &tmc->sink;
}

static struct cs_sink *etr_create(struct device *dev, u32 devid)
{
	struct etr *etr = devm_kzalloc(dev, sizeof(*etr), GFP_KERNEL);
	unsigned int bits = DEFAULT_ADDRESS_BITS;
	struct cs_sink *sink;
	int err;

	if (!etr)
		return ERR_PTR(-ENOMEM);

	if (devid & TMC_DEVID_HAS_WIDTH)
		bits = clamp(FIELD_GET(TMC_DEVID_WIDTH, devid), 32, 64);
	err = dma_set_mask_and_coherent(dev, DMA_BIT_MASK(bits));
	if (err)
		return dev_err_ptr_probe(dev, err, "cannot do DMA with %u address bits\n", bits);

	etr->burst = FIELD_MAX(TMC_AXICTL_BURST);
	device_property_read_u32(dev, "arm,max-burst-size", &etr->burst);
	if (etr->burst > FIELD_MAX(TMC_AXICTL_BURST))
		return dev_err_ptr_probe(dev, -EINVAL, "arm,max-burst-size is above 15\n");

	sink = &etr->tmc.sink;
	sink->comp.kind = &tmc_etr_kind;
	sink->ops = &tmc_etr_ops;
	sink->system_memory = true;
	/* Having the feature is not enough: on some buses, reading the table hangs. */
	if (!(devid & TMC_DEVID_NO_SG) && device_property_present(dev, "arm,scatter-gather"))
		sink->in_place = &tmc_sg_ops;
	return sink;
}

static struct cs_sink *tmc_create(struct device *dev, u32 devid)
{
	switch (FIELD_GET(TMC_DEVID_TYPE, devid)) {
	case TMC_TYPE_ETB:
		return fifo_create(dev, &tmc_etb_kind);
	case TMC_TYPE_ETF:
		return fifo_create(dev, &tmc_etf_kind);
	case TMC_TYPE_ETR:
		return etr_create(dev, devid);
	default:
		return dev_err_ptr_probe(dev, -ENODEV, "not an ETB, ETF or ETR: DEVID is %#x\n",
					 devid);
	}
}

static int tmc_probe(struct amba_device *adev, const struct amba_id *id)
{
	void __iomem *base = devm_ioremap_resource(&adev->dev, &adev->res);
	struct cs_sink *sink;

	if (IS_ERR(base))
		return PTR_ERR(base);
	sink = tmc_create(&adev->dev, readl_relaxed(base + CS_DEVID));
	if (IS_ERR(sink))
		return PTR_ERR(sink);

	sink->comp.parent = &adev->dev;
	sink->comp.base = base;
	sink->comp.sink = sink;
	return devm_cs_amba_add(&sink->comp);
}

static void tmc_remove(struct amba_device *adev)
{
	struct cs_component *comp = amba_get_drvdata(adev);

	cs_amba_remove(adev);
	if (comp->kind == &tmc_etr_kind)
		etr_remove(to_etr(comp->sink));
}

static const struct amba_id tmc_ids[] = {
	CS_ARM_PART(0x961),
	{}
};
MODULE_DEVICE_TABLE(amba, tmc_ids);

struct amba_driver cs_tmc_driver = {
	.drv = { CS_DRIVER("tmc") },
	.id_table = tmc_ids,
	.probe = tmc_probe,
	.remove = tmc_remove,
};
