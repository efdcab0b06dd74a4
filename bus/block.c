// SPDX-License-Identifier: GPL-2.0
/*
 * Binding the driver of a block of registers. A device tree makes the block an AMBA device, and so
 * does ACPI before Linux 6.10. Later it is a platform device. Each function may sleep.
 */
#include <linux/pm_runtime.h>
#include <linux/property.h>

#include "bus/bus.h"

/*
 * Allocate a driver's structure of @size bytes, which begins with a &struct cs_device of
 * @type, and map the registers of @block. Called at probe. Returns it or an error pointer.
 */
void *cs_block_alloc(const struct cs_block *block, const struct cs_device_type *type, size_t size)
{
	struct cs_device *csdev = devm_kzalloc(block->dev, size, GFP_KERNEL);

	if (!csdev)
		return ERR_PTR(-ENOMEM);
	csdev->type = type;
	csdev->parent = block->dev;
	csdev->base = devm_ioremap_resource(block->dev, block->res);
	return IS_ERR(csdev->base) ? ERR_CAST(csdev->base) : csdev;
}

struct cs_block_word {
	const void __iomem *reg;
	u32 value;
};

static void cs_block_read_here(void *data)
{
	struct cs_block_word *word = data;

	word->value = readl_relaxed(word->reg);
}

/*
 * Read @reg of @block, whose probe is running, from a CPU that may. Returns 0, or -EPROBE_DEFER
 * while all such CPUs are offline. Takes cs_mutex.
 */
int cs_block_read(const struct cs_block *block, const void __iomem *reg, u32 *value)
{
	struct cs_block_word word = { reg };

	guard(mutex)(&cs_mutex);
	if (!block->node)
		cs_block_read_here(&word);
	else if (cs_node_call(block->node, cs_block_read_here, &word))
		return dev_err_probe(block->dev, -EPROBE_DEFER,
				     "every CPU that feeds it is offline\n");
	*value = word.value;
	return 0;
}

/*
 * The last step of a block's probe: register @csdev, and drop the power that the bus took.
 * A sink that an earlier kernel left running may be writing to this kernel's memory, so it
 * is stopped. Links stay as they are until they are used, so that tracers can empty.
 */
int devm_cs_block_register(struct cs_device *csdev)
{
	int err = devm_cs_device_register(csdev);

	if (err)
		return err;
	scoped_guard(mutex, &cs_mutex)
		if (csdev->sink)
			cs_device_take_back(csdev);
	pm_runtime_put(csdev->parent);
	return 0;
}

static void cs_block_remove(struct device *dev, const struct cs_driver *driver)
{
	struct cs_device *csdev = dev_get_drvdata(dev);

	cs_device_release(csdev);
	if (driver->remove)
		driver->remove(csdev);
}

static int cs_amba_probe(struct amba_device *adev, const struct amba_id *id)
{
	return container_of(adev->dev.driver, struct cs_driver, amba.drv)->probe(&(struct cs_block){
		.dev = &adev->dev,
		.node = cs_graph_find_node(dev_fwnode(&adev->dev)),
		.res = &adev->res,
		.periphid = adev->periphid,
		.cid = adev->cid,
		.irq = adev->irq[0],
	});
}

/* The bus drops a reference to the power once more afterwards. */
static void cs_amba_remove(struct amba_device *adev)
{
	cs_block_remove(&adev->dev, container_of(adev->dev.driver, struct cs_driver, amba.drv));
	pm_runtime_get_noresume(&adev->dev);
}

/* As the AMBA bus does, this hands the driver a device that is powered. */
static int cs_acpi_probe(struct platform_device *pdev)
{
	struct device *dev = &pdev->dev;
	const struct cs_block block = {
		.dev = dev,
		.node = cs_graph_find_node(dev_fwnode(dev)),
		.res = platform_get_resource(pdev, IORESOURCE_MEM, 0),
		.irq = platform_get_irq_optional(pdev, 0),
	};
	int err;

	if (!cs_acpi_is_for_driver(dev) || block.node->has_sysregs)
		return -ENODEV;
	if (!block.res) {
		pr_err("%pfw: ignored, because its _CRS gives it no registers\n",
		       block.node->fwnode);
		return -ENODEV;
	}
	pm_runtime_set_active(dev);
	err = devm_pm_runtime_enable(dev);
	if (err)
		return err;
	pm_runtime_get_noresume(dev);
	err = container_of(dev->driver, struct cs_driver, acpi.driver)->probe(&block);
	if (err)
		pm_runtime_put_noidle(dev);
	return err;
}

static void cs_acpi_remove(struct platform_device *pdev)
{
	struct device *dev = &pdev->dev;

	pm_runtime_get_sync(dev);
	cs_block_remove(dev, container_of(dev->driver, struct cs_driver, acpi.driver));
	pm_runtime_put_noidle(dev);
}

static bool cs_driver_has_acpi(const struct cs_driver *driver)
{
	return !acpi_disabled && driver->acpi.driver.acpi_match_table;
}

/* Register @driver with each bus that its blocks can be on. Called at load. */
int cs_driver_register(struct cs_driver *driver)
{
	int err;

	driver->amba.probe = cs_amba_probe;
	driver->amba.remove = cs_amba_remove;
	driver->acpi.probe = cs_acpi_probe;
	driver->acpi.cs_platform_remove = cs_acpi_remove;

	err = amba_driver_register(&driver->amba);
	if (err || !cs_driver_has_acpi(driver))
		return err;
	err = platform_driver_register(&driver->acpi);
	if (err)
		amba_driver_unregister(&driver->amba);
	return err;
}

/* Undo cs_driver_register(). */
void cs_driver_unregister(struct cs_driver *driver)
{
	if (cs_driver_has_acpi(driver))
		platform_driver_unregister(&driver->acpi);
	amba_driver_unregister(&driver->amba);
}

/* Have @driver probe again each of its blocks that is not bound. */
void cs_driver_attach(struct cs_driver *driver)
{
	WARN_ON(driver_attach(&driver->amba.drv));
	if (cs_driver_has_acpi(driver))
		WARN_ON(driver_attach(&driver->acpi.driver));
}
