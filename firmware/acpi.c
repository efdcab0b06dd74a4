// SPDX-License-Identifier: GPL-2.0
/* Building the graph from ACPI: the devices of the namespace, their CPUs, and the TRBEs. */
#include <linux/acpi.h>
#include <acpi/processor.h>

#include "firmware/acpi.h"

/* Where a GICC entry has the TRBE's interrupt, since ACPI 6.5. Older kernels lack the field. */
#define GICC_TRBE_INTERRUPT	80

/* Return the first ID of @adev that is one of Arm's for CoreSight, or NULL. _HID comes first. */
static const char *cs_acpi_find_id(const struct acpi_device *adev)
{
	const struct acpi_hardware_id *id;

	list_for_each_entry(id, &adev->pnp.ids, list)
		if (strstarts(id->id, "ARMHC50") || strstarts(id->id, "ARMHC9"))
			return id->id;
	return NULL;
}

static bool cs_acpi_is_available(struct acpi_device *adev)
{
	bool available = adev->status.present;

	while ((adev = acpi_dev_parent(adev)))
		available &= adev->status.present || adev->status.functional;
	return available;
}

static int cs_acpi_read_cpu(struct cs_node *node, struct acpi_device *adev)
{
	unsigned long long uid;
	int cpu;

	node->cpu = -ENODEV;
	while (adev && strcmp(acpi_device_hid(adev), ACPI_PROCESSOR_DEVICE_HID))
		adev = acpi_dev_parent(adev);
	if (!adev)
		return 0;
	node->cpu_fwnode = cs_acpi_name(adev);
	if (!node->cpu_fwnode)
		return -ENOMEM;
	if (ACPI_FAILURE(acpi_evaluate_integer(adev->handle, METHOD_NAME__UID, NULL, &uid)))
		return 0;
	for_each_possible_cpu(cpu) {
		if (acpi_cpu_get_madt_gicc(cpu)->uid == uid) {
			node->cpu = cpu;
			node->mpidr = acpi_cpu_get_madt_gicc(cpu)->arm_mpidr;
			break;
		}
	}
	return 0;
}

static int cs_acpi_add_node(struct device *dev, void *unused)
{
	struct acpi_device *adev = to_acpi_device(dev);
	const char *id = cs_acpi_find_id(adev);
	struct fwnode_handle *name;
	struct cs_node *node;

	if (!id)
		return 0;
	name = cs_acpi_name(adev);
	node = name ? cs_node_create(name, cs_acpi_is_available(adev)) : NULL;
	if (!node || cs_acpi_read_cpu(node, adev))
		return -ENOMEM;
	node->acpi_fwnode = acpi_fwnode_handle(adev);
	node->acpi_id = id;
	node->is_helper = cs_node_has_id(node, CS_ACPI_CATU);
	node->is_trace_port = node->enabled && cs_node_has_id(node, CS_ACPI_TPIU);
	node->is_sink = node->enabled &&
			(cs_node_has_id(node, CS_ACPI_TMC) || cs_node_has_id(node, CS_ACPI_ETR600));
	return cs_acpi_read_links(node);
}

static bool cs_acpi_has_registers(const struct cs_node *node)
{
	struct resource_entry *entry;
	bool found = false;
	LIST_HEAD(list);

	acpi_dev_get_resources(to_acpi_device_node(node->acpi_fwnode), &list, NULL, NULL);
	resource_list_for_each_entry(entry, &list)
		found |= resource_type(entry->res) == IORESOURCE_MEM;
	acpi_dev_free_resource_list(&list);
	return found;
}

/* Some tables give CTIs the tracers' ID. Beside such a device, the tracer is the one with links. */
static bool cs_acpi_is_source(const struct cs_node *node)
{
	struct cs_node *other;

	if (node->endpoints || !cs_acpi_has_registers(node))
		return true;
	for_each_cs_node(other)
		if (other != node && other->cpu_fwnode == node->cpu_fwnode &&
		    cs_node_has_id(other, CS_ACPI_ETM))
			return false;
	return true;
}

/* Return the GSI of the TRBE of the CPU with that @mpidr, or 0. */
static u32 cs_acpi_find_trbe(const struct acpi_table_header *madt, u64 mpidr)
{
	const void *at = (const void *)madt + sizeof(struct acpi_table_madt);
	const void *end = (const void *)madt + madt->length;
	const struct acpi_madt_generic_interrupt *gicc;

	for (; gicc = at, at + GICC_TRBE_INTERRUPT + sizeof(u16) <= end && gicc->header.length;
	     at += gicc->header.length)
		if (gicc->header.type == ACPI_MADT_TYPE_GENERIC_INTERRUPT &&
		    gicc->header.length >= GICC_TRBE_INTERRUPT + sizeof(u16) &&
		    gicc->arm_mpidr == mpidr)
			return get_unaligned_le16(at + GICC_TRBE_INTERRUPT);
	return 0;
}

/*
 * The kernel makes a device for the TRBEs only if it has its own driver, and if all cores are
 * alike. So the MADT is read here. That device may have the same mapping of the interrupt, which
 * therefore is never undone.
 */
static int cs_acpi_add_source(struct cs_node *node, const struct acpi_table_header *madt)
{
	u32 gsi = node->cpu < 0 ? 0 : cs_acpi_find_trbe(madt, node->mpidr);
	struct cs_node *trbe;

	node->is_source = true;
	/* Only an ETE has a TRBE, and every ETE has system registers. */
	node->has_sysregs = gsi || !cs_acpi_has_registers(node);
	if (!gsi)
		return 0;
	trbe = cs_node_create_trbe(node, node->fwnode);
	if (!trbe)
		return -ENOMEM;
	trbe->irq = acpi_register_gsi(NULL, gsi, ACPI_LEVEL_SENSITIVE, ACPI_ACTIVE_HIGH);
	return 0;
}

/* Build the graph, for validation. Called at load, before any driver. Returns 0 or an error. */
int cs_acpi_read_graph(void)
{
	struct acpi_table_header *madt;
	struct cs_node *node;
	int err;

	if (ACPI_FAILURE(acpi_get_table(ACPI_SIG_MADT, 0, &madt)))
		return -ENODEV;
	err = acpi_bus_for_each_dev(cs_acpi_add_node, NULL);
	if (!err)
		err = cs_acpi_pair_links();
	for_each_cs_node(node)
		if (!err && node->enabled && node->cpu_fwnode &&
		    cs_node_has_id(node, CS_ACPI_ETM) && cs_acpi_is_source(node))
			err = cs_acpi_add_source(node, madt);
	acpi_put_table(madt);
	return err;
}

/*
 * Whether this CPU enters its idle state number @state without the CPU PM notifiers, because
 * _LPI says that it loses no context. State 0 is a plain WFI. Interrupts off.
 */
bool cs_acpi_idle_skips_notifiers(unsigned int state)
{
	const struct acpi_processor *processor = __this_cpu_read(processors);

	return processor && processor->flags.has_lpi && state && state < processor->power.count &&
	       !processor->power.lpi_states[state].arch_flags;
}
