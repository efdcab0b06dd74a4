// SPDX-License-Identifier: GPL-2.0
/* Finding CTIs, and what their triggers are wired to. Each connection has a directory. */
#include <linux/bitfield.h>
#include <linux/module.h>
#include <linux/property.h>

#include "cti/cti.h"
#include "device/regs.h"

#define CTIDEVID_EXTMUXNUM	GENMASK(4, 0)
#define CTIDEVID_NUMTRIG	GENMASK(15, 8)
#define CTIDEVID_NUMCHAN	GENMASK(19, 16)

/* In the order of the binding's numbers. */
static const char *const type_names[] = {
	"genio", "intreq", "intack", "haltreq", "restartreq", "pe_edbgreq", "pe_dbgrestart",
	"pe_ctiirq", "pe_pmuirq", "pe_dbgtrigger", "etm_extout", "etm_extin", "snk_full",
	"snk_acqcomp", "snk_flushcomp", "snk_flushin", "snk_trigin", "stm_asyncout",
	"stm_tout_spte", "stm_tout_sw", "stm_tout_hete", "stm_hwevent", "ela_tstart", "ela_tstop",
	"ela_dbgreq",
};

enum {
	GEN_HALTREQ = 3,
	PE_EDBGREQ = 5,
	PE_DBGRESTART,
	PE_CTIIRQ,
	PE_PMUIRQ,
	PE_DBGTRIGGER,
	ETM_EXTOUT,
	ETM_EXTIN,
};

struct cti_signals {
	unsigned int count;
	u32 numbers[CTI_MAX_TRIGGERS], types[CTI_MAX_TRIGGERS];
};

/* An Armv8 core and its tracer, by direction. */
static const struct cti_signals core_signals[] = {
	{ 2, { 0, 1 }, { PE_DBGTRIGGER, PE_PMUIRQ } },
	{ 3, { 0, 1, 2 }, { PE_EDBGREQ, PE_DBGRESTART, PE_CTIIRQ } },
};

static const struct cti_signals tracer_signals[] = {
	{ 4, { 4, 5, 6, 7 }, { ETM_EXTOUT, ETM_EXTOUT, ETM_EXTOUT, ETM_EXTOUT } },
	{ 4, { 4, 5, 6, 7 }, { ETM_EXTIN, ETM_EXTIN, ETM_EXTIN, ETM_EXTIN } },
};

#define NR_FILES	5

struct cti_connection {
	struct cti_signals signals[CTI_NR_DIRECTIONS];
	const struct cs_node *node;	/* at the other end, or NULL */
	char name[48];			/* unless that node has a device */
	char directory[16];
	struct attribute_group group;
	struct attribute *attrs[NR_FILES + 1];
	struct dev_ext_attribute files[NR_FILES];
};

static struct cti_connection *cti_connection_of(struct device_attribute *attr)
{
	return container_of(attr, struct dev_ext_attribute, attr)->var;
}

static const struct cti_signals *cti_signals_of(struct device_attribute *attr)
{
	return &cti_connection_of(attr)->signals[strstarts(attr->attr.name,
							   "out") ? CTI_OUT : CTI_IN];
}

static ssize_t name_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	const struct cti_connection *connection = cti_connection_of(attr);
	const struct cs_node *node = connection->node;

	guard(mutex)(&cs_mutex);
	return sysfs_emit(buf, "%s\n", node && node->csdev ? node->csdev->name : connection->name);
}

static ssize_t signals_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	const struct cti_signals *signals = cti_signals_of(attr);
	unsigned long mask = 0;

	for (unsigned int i = 0; i < signals->count; i++)
		mask |= BIT(signals->numbers[i]);
	return sysfs_emit(buf, "%*pbl\n", CTI_MAX_TRIGGERS, &mask);
}

/* They are in the order of the signals' numbers, so that the two files can be read side by side. */
static ssize_t types_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	const struct cti_signals *signals = cti_signals_of(attr);
	int length = 0;

	for (unsigned int n = 0; n < CTI_MAX_TRIGGERS; n++)
		for (unsigned int i = 0; i < signals->count; i++)
			if (signals->numbers[i] == n)
				length += sysfs_emit_at(buf, length, "%s ",
							type_names[signals->types[i]]);
	return length + sysfs_emit_at(buf, length, "\n");
}

static void cti_make_directory(struct cti_connection *connection, unsigned int number)
{
	static const struct device_attribute files[NR_FILES] = {
		__ATTR_RO(name),
		__ATTR(in_signals, 0444, signals_show, NULL),
		__ATTR(in_types, 0444, types_show, NULL),
		__ATTR(out_signals, 0444, signals_show, NULL),
		__ATTR(out_types, 0444, types_show, NULL),
	};
	struct attribute **attr = connection->attrs;

	for (unsigned int i = 0; i < NR_FILES; i++) {
		if (i && !connection->signals[(i - 1) / 2].count)
			continue;
		connection->files[i] = (struct dev_ext_attribute){ files[i], connection };
		*attr = &connection->files[i].attr.attr;
		sysfs_attr_init(*attr);
		attr++;
	}
	snprintf(connection->directory, sizeof(connection->directory), "triggers%u", number);
	connection->group.name = connection->directory;
	connection->group.attrs = connection->attrs;
}

/* Add a connection with those @signals. Its other end is the CPU, or what @fwnode says. */
static int cti_connect(struct cti *cti, const struct cti_signals *signals,
		       const struct fwnode_handle *fwnode)
{
	struct cti_connection *connection;
	struct cs_device *csdev = &cti->csdev;
	struct fwnode_handle *peer;
	const char *name = "default";
	int cpu = fwnode ? cs_of_cpu_named_by(fwnode) : cti->cpu;

	connection = devm_kzalloc(csdev->parent, sizeof(*connection), GFP_KERNEL);
	if (!connection)
		return -ENOMEM;
	memcpy(connection->signals, signals, sizeof(connection->signals));
	for (enum cti_direction way = 0; way < CTI_NR_DIRECTIONS; way++) {
		for (unsigned int i = 0; i < signals[way].count; i++) {
			u32 number = signals[way].numbers[i], type = signals[way].types[i];

			if (number >= cti->nr_triggers || type >= ARRAY_SIZE(type_names))
				return dev_err_probe(csdev->parent, -EINVAL,
						     "trigger %u of type %u: there are %u triggers and %zu types\n",
						     number, type, cti->nr_triggers,
						     ARRAY_SIZE(type_names));
			cti->wired[way] |= BIT(number);
			if (way == CTI_OUT && (type == PE_EDBGREQ || type == GEN_HALTREQ))
				cti->halting |= BIT(number);
		}
	}

	fwnode_property_read_string(fwnode, "arm,trig-conn-name", &name);
	peer = fwnode ? fwnode_find_reference(fwnode, "arm,cs-dev-assoc", 0) : NULL;
	if (!IS_ERR_OR_NULL(peer)) {
		strscpy(connection->name, fwnode_get_name(peer), sizeof(connection->name));
		connection->node = cs_graph_find_node(peer);
		fwnode_handle_put(peer);
	} else if (cpu >= 0) {
		snprintf(connection->name, sizeof(connection->name), "cpu%d", cpu);
	} else {
		strscpy(connection->name, name, sizeof(connection->name));
	}
	if (connection->node)
		csdev->associated[csdev->nr_associated++] = connection->node;
	cti_make_directory(connection, cti->nr_connections);
	cti->type.groups[CTI_NR_GROUPS + cti->nr_connections++] = &connection->group;
	return 0;
}

/* Returns how many of at most CTI_MAX_TRIGGERS numbers the property has, or 0 without it. */
static unsigned int cti_read_list(const struct fwnode_handle *fwnode, const char *name, u32 *list)
{
	int count = clamp(fwnode_property_count_u32(fwnode, name), 0, CTI_MAX_TRIGGERS);

	return count && !fwnode_property_read_u32_array(fwnode, name, list, count) ? count : 0;
}

static int cti_connect_child(struct cti *cti, const struct fwnode_handle *child,
			     struct cti_signals *signals)
{
	u32 *filters = signals->numbers;

	for (unsigned int i = cti_read_list(child, "arm,trig-filters", filters); i--;)
		cti->filtered |= BIT(filters[i] % CTI_MAX_TRIGGERS);
	memset(signals, 0, CTI_NR_DIRECTIONS * sizeof(*signals));
	signals[CTI_IN].count = cti_read_list(child, "arm,trig-in-sigs", signals[CTI_IN].numbers);
	cti_read_list(child, "arm,trig-in-types", signals[CTI_IN].types);
	signals[CTI_OUT].count = cti_read_list(child, "arm,trig-out-sigs",
					       signals[CTI_OUT].numbers);
	cti_read_list(child, "arm,trig-out-types", signals[CTI_OUT].types);
	return cti_connect(cti, signals, child);
}

static int cti_connect_all(struct cti *cti)
{
	struct cti_signals signals[CTI_NR_DIRECTIONS];
	struct device *dev = cti->csdev.parent;
	struct fwnode_handle *child;
	int err = 0;

	/* Output 0 of a core's CTI halts the core, whether or not the firmware says so. */
	cti->halting = cti->cpu >= 0;
	if (device_property_match_string(dev, "compatible", "arm,coresight-cti-v8-arch") >= 0) {
		cti->halting = 1;
		cti->filtered = 1;
		err = cti_connect(cti, core_signals, NULL);
		if (!err && device_property_present(dev, "arm,cs-dev-assoc"))
			err = cti_connect(cti, tracer_signals, dev_fwnode(dev));
		return err;
	}
	device_for_each_child_node(dev, child)
		if (!err && strstarts(fwnode_get_name(child), "trig-conns"))
			err = cti_connect_child(cti, child, signals);
	if (err || cti->nr_connections)
		return err;

	memset(signals, 0, sizeof(signals));
	for (; signals->count < cti->nr_triggers; signals->count++)
		signals->numbers[signals->count] = signals->count;
	signals[CTI_OUT] = signals[CTI_IN];
	return cti_connect(cti, signals, dev_fwnode(dev));
}

/* A CTI is reached as its CPU is, or else as the first of its devices. */
static void cti_place(struct cti *cti, const struct fwnode_handle *fwnode, struct cs_node *node)
{
	struct fwnode_handle *peer = fwnode_find_reference(fwnode, "arm,cs-dev-assoc", 0);
	struct cs_node *beside = IS_ERR(peer) ? NULL : cs_graph_find_node(peer);

	fwnode_handle_put(peer);
	guard(mutex)(&cs_mutex);
	if (node->cpu < 0)
		node->cpu = beside && beside->is_source ? beside->cpu : cs_of_cpu_named_by(fwnode);
	if (!node->beside)
		node->beside = beside;
	cti->cpu = node->cpu;
}

static int cti_probe(const struct cs_block *block)
{
	unsigned int most = device_get_child_node_count(block->dev) + 2;
	struct fwnode_handle *child;
	struct cti *cti;
	u32 devid;
	int err;

	/* ACPI describes no triggers, and a CTI whose CPU the kernel lacks never has power. */
	if (!acpi_disabled || !block->node || (block->node->cpu_fwnode && block->node->cpu < 0))
		return -ENODEV;
	cti = cs_block_alloc(block, NULL, sizeof(*cti));
	if (IS_ERR(cti))
		return PTR_ERR(cti);
	cti_place(cti, dev_fwnode(block->dev), block->node);
	device_for_each_child_node(block->dev, child)
		cti_place(cti, child, block->node);
	err = cs_block_read(block, cti->csdev.base + CS_DEVID, &devid);
	if (err)
		return err;
	cti->nr_triggers = min_t(u32, FIELD_GET(CTIDEVID_NUMTRIG, devid), CTI_MAX_TRIGGERS);
	cti->nr_channels = FIELD_GET(CTIDEVID_NUMCHAN, devid);
	cti->has_asicctl = devid & CTIDEVID_EXTMUXNUM;
	cti->settings.gate = cti_all_channels(cti);
	cti->filters = 1;
	device_property_read_u32(block->dev, "arm,cti-ctm-id", &cti->matrix);

	cti_init_type(cti);
	cti->type.prefix = cti->cpu >= 0 ? "cti_cpu" : "cti_sys";
	cti->type.groups = devm_kcalloc(block->dev, CTI_NR_GROUPS + most + 1,
					sizeof(*cti->type.groups), GFP_KERNEL);
	cti->csdev.associated = devm_kcalloc(block->dev, most, sizeof(*cti->csdev.associated),
					     GFP_KERNEL);
	if (!cti->type.groups || !cti->csdev.associated)
		return -ENOMEM;
	memcpy(cti->type.groups, cti_groups, sizeof(cti_groups));
	cti->csdev.type = &cti->type;
	cti->csdev.number = max(cti->cpu, 0);
	err = cti_connect_all(cti);
	return err ? err : devm_cs_block_register(&cti->csdev);
}

/* These two share their part numbers with other blocks of their cores. */
static struct amba_cs_uci_id cti_architecture = {
	.devarch = 0x47701a14,
	.devarch_mask = 0xfff0ffff,
	.devtype = 0x14,
};

#define CTI_BY_ARCHITECTURE(part) \
	{ .id = 0x000bb000 | (part), .mask = 0x000fffff, .data = &cti_architecture }

static const struct amba_id cti_ids[] = {
	CS_ARM_PART(0x906),		/* SoC-400, Cortex-A57 and Cortex-A72 */
	CS_ARM_PART(0x922),		/* Cortex-A8 */
	CS_ARM_PART(0x9a8),		/* Cortex-A53 */
	CS_ARM_PART(0x9aa),		/* Cortex-A73 */
	CTI_BY_ARCHITECTURE(0x9da),	/* Cortex-A35 */
	CTI_BY_ARCHITECTURE(0x9ed),	/* SoC-600 */
	{}
};

struct cs_driver cs_cti_driver = {
	CS_ON_AMBA("cti", cti_ids),
	CS_ON_ACPI("cti", NULL),
	.probe = cti_probe,
};
