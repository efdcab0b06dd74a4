// SPDX-License-Identifier: GPL-2.0
/* Where the CPUs say that the ROM tables are, for cs-etm discover. User code cannot ask them. */
#include <linux/smp.h>

#include "bus/bus.h"

#define MDRAR_VALID	GENMASK(1, 0)
#define MDRAR_ROMADDR	GENMASK_ULL(55, 12)

static void cs_read_mdrar(void *data)
{
	unsigned long mdrar;

#ifdef CONFIG_ARM64
	mdrar = read_sysreg(mdrar_el1);
#else
	asm volatile("mrc p14, 0, %0, c1, c0, 0" : "=r"(mdrar));
#endif
	*(u64 *)data = mdrar;
}

static ssize_t rom_tables_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	unsigned int cpu;
	char line[20];
	int len = 0;
	u64 mdrar;

	*buf = '\0';
	for_each_online_cpu(cpu) {
		if (smp_call_function_single(cpu, cs_read_mdrar, &mdrar, true) ||
		    (mdrar & MDRAR_VALID) != MDRAR_VALID)
			continue;
		snprintf(line, sizeof(line), "0x%llx\n", mdrar & MDRAR_ROMADDR);
		if (!strstr(buf, line))
			len += sysfs_emit_at(buf, len, "%s", line);
	}
	return len;
}
static DEVICE_ATTR_ADMIN_RO(rom_tables);

static struct attribute *rom_attrs[] = { &dev_attr_rom_tables.attr, NULL };
const struct attribute_group cs_rom_group = { .attrs = rom_attrs };
