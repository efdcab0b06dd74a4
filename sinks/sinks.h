/* SPDX-License-Identifier: GPL-2.0 */
/* The drivers of the sinks and of their helpers, and what they share. */
#ifndef CS_SINKS_SINKS_H
#define CS_SINKS_SINKS_H

#include <linux/dma-mapping.h>
#include <linux/property.h>

#include "bus/bus.h"
#include "device/log.h"
#include "device/regs.h"
#include "device/sink.h"

/* Undo cs_claim() because @csdev does not stop, and return that fault. */
static inline const struct cs_fault *cs_disclaim_not_ready(struct cs_device *csdev)
{
	cs_disclaim(csdev);
	return &cs_not_ready;
}

/* Have @dev do DMA with so many address @bits, or say why it cannot. Called at probe. */
static inline int cs_set_dma_bits(struct device *dev, unsigned int bits)
{
	const struct cs_node *node = cs_graph_find_node(dev_fwnode(dev));
	int err;

	if (node && device_get_dma_attr(dev) == DEV_DMA_NOT_SUPPORTED) {
		pr_err("%pfw: missing _CCA: without it, the kernel allows no DMA\n", node->fwnode);
		return -ENODEV;
	}
	err = dma_set_mask_and_coherent(dev, DMA_BIT_MASK(bits));
	return err ? dev_err_probe(dev, err, "cannot do DMA with %u address bits\n", bits) : 0;
}

extern struct cs_driver cs_catu_driver, cs_etb10_driver, cs_tmc_driver, cs_tpiu_driver;
extern struct platform_driver cs_ctcu_driver, cs_trbe_driver;

#endif
