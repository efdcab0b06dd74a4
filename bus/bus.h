/* SPDX-License-Identifier: GPL-2.0 */
/* Devices on the coresight bus: their probing and removal, and their place in sysfs. */
#ifndef CS_BUS_BUS_H
#define CS_BUS_BUS_H

#include <linux/amba/bus.h>
#include <linux/platform_device.h>

#include "device/device.h"
#include "firmware/acpi.h"

/*
 * An entry of an AMBA ID table, for any revision of Arm's part number @part. Vendors' trees give
 * such IDs without bit 19, which says that the designer's code is JEDEC's.
 */
#define CS_ARM_PART(part)	{ .id = 0x0003b000 | (part), .mask = 0x0007ffff }

/*
 * The struct device_driver of a kind of hardware. The PM callbacks are the driver's and not the
 * bus's: after a suspend the PM core marks an AMBA device without any as active, but unclocked.
 */
#define CS_DRIVER(_name) \
	.name = "cs_etm-" _name, .pm = pm_sleep_ptr(&cs_pm_ops), .suppress_bind_attrs = true

/* ACPI's devices for these two are bound by name. */
#define CS_SYSREG_DRIVER	"cs_etm-etm4-sysreg"
#define CS_TRBE_DRIVER		"cs_etm-trbe"

/* A block of registers that is being probed, and has power. */
struct cs_block {
	struct device *dev;
	struct cs_node *node;	/* NULL if the firmware does not call it a trace component */
	struct resource *res;
	int irq;		/* its first interrupt, if that is positive */
	u32 periphid, cid;	/* each is 0 unless the bus knows it */
};

/* The driver of a kind of block. @probe ends in devm_cs_block_register(); @remove is optional. */
struct cs_driver {
	struct amba_driver amba;
	struct platform_driver acpi;
	int (*probe)(const struct cs_block *block);
	void (*remove)(struct cs_device *csdev);
};

/* The first fields of a &struct cs_driver. The IDs for ACPI may be NULL. */
#define CS_ON_AMBA(_name, _ids)	.amba = { .drv = { CS_DRIVER(_name) }, .id_table = _ids }
#define CS_ON_ACPI(_name, _ids)	.acpi.driver = { CS_DRIVER(_name), .acpi_match_table = _ids }

/* A sysfs file that reads a register. */
struct cs_register {
	struct device_attribute attr;
	u16 low, high;		/* the offsets of its halves; @high is 0 if it has only one */
	/*
	 * Optional: whether the device's state allows the read. Runs as cs_node_call()
	 * has it, and for a sink with its lock and cs_path_lock held.
	 */
	bool (*is_readable)(struct cs_device *csdev);
};

/* An entry for an array of attributes, from the fields of &struct cs_register after @attr. */
#define CS_REGISTER(_name, ...) \
	(&((struct cs_register){ \
		__ATTR(_name, 0444, cs_sysfs_show_register, NULL), __VA_ARGS__ \
	}).attr.attr)

/* register.c */
int devm_cs_device_register(struct cs_device *csdev);
void cs_platform_device_remove(struct platform_device *pdev);
void cs_device_release(struct cs_device *csdev);

/* block.c */
void *cs_block_alloc(const struct cs_block *block, const struct cs_device_type *type, size_t size);
int cs_block_read(const struct cs_block *block, const void __iomem *reg, u32 *value);
int devm_cs_block_register(struct cs_device *csdev);
int cs_driver_register(struct cs_driver *driver);
void cs_driver_unregister(struct cs_driver *driver);
void cs_driver_attach(struct cs_driver *driver);

/* acpi.c */
bool cs_acpi_is_for_driver(const struct device *dev);
int cs_acpi_add_devices(void);
void cs_acpi_remove_devices(void);

/* sysfs.c */
extern cs_bus_type cs_bus;
bool cs_bus_name_is_taken(void);
int cs_bus_add(struct cs_device *csdev);
void cs_bus_link(struct cs_device *csdev, bool linked);
ssize_t cs_sysfs_show_register(struct device *dev, struct device_attribute *attr, char *buf);

/* pm.c */
extern const struct dev_pm_ops cs_pm_ops;
extern struct raw_notifier_head cs_system_notifiers;
void cs_pm_shutdown(struct device *dev);
void cs_device_take_back(struct cs_device *csdev);
void cs_source_recheck(struct cs_source *source);
void cs_bus_set_cpu_online(unsigned int cpu, bool online);

/* rom.c */
extern const struct attribute_group cs_rom_group;

/* pmu-dir.c */
int cs_pmu_dir_attach(struct kobject *dir);
void cs_pmu_dir_detach(void);
int cs_pmu_dir_add(struct cs_device *csdev);
void cs_pmu_dir_remove(struct cs_device *csdev);
void cs_pmu_dir_list_source(struct cs_source *source, bool listed);
void cs_pmu_dir_update(void);

#endif
