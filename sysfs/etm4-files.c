// SPDX-License-Identifier: GPL-2.0
/*
 * The files that program an ETMv4, with the names and the meanings of the in-tree driver's. Their
 * numbers are hexadecimal. They take effect when the tracer's next session opens.
 */
#include <linux/pid_namespace.h>
#include <linux/slab.h>

#include "sysfs/etm4.h"
#include "sysfs/sysfs.h"

#define EVENT_MASK	0xff
#define COUNT_MASK	0xffff
#define RSCTLR_MASK	GENMASK(21, 0)
#define RSCTLR_PAIRINV	BIT(21)
#define MODE_BITS	(GENMASK(27, 0) | MODE_EXCLUDE_KERNEL | MODE_EXCLUDE_USER)

struct etm4_file;

/* A file that is being read or written. */
struct etm4_access {
	const struct etm4_file *file;
	struct cs_source *source;
	struct etm4_settings *settings;
};

/**
 * struct etm4_file - a file
 * @attr: has the same two functions for all files
 * @needs: what the tracer has to have any of
 * @offset: of its word, or its array, in &struct etm4_settings
 * @index: the offset of the word that chooses within that array, plus 1; or 0
 * @mask: the bits that are kept, unless 0
 * @shift: the place of those in the word
 * @is_below: the value has to be below the amount of @needs
 * @use: for an address, what that makes of its comparator
 * @check: optional. Adjust *@value, or say why it cannot be had.
 * @show: for a file that is no word
 * @store: likewise
 */
struct etm4_file {
	struct device_attribute attr;
	enum etm4_amount needs;
	u16 offset, index;
	u32 mask, shift;
	bool is_below;
	enum etm4_use use;
	int (*check)(const struct etm4_access *access, u32 *value);
	ssize_t (*show)(const struct etm4_access *access, char *buf);
	int (*store)(const struct etm4_access *access, const char *text);
};

#define etm4_refuse(access, err, format, ...) ({ \
	const struct etm4_access *__at = access; \
	cs_refuse_for(&__at->source->csdev, err, CS_INVALID, "%s/%s " format, \
		      __at->source->csdev.name, __at->file->attr.attr.name, ##__VA_ARGS__); \
})

static u32 *etm4_word_of(const struct etm4_access *access)
{
	const struct etm4_file *file = access->file;
	void *settings = access->settings;

	return (u32 *)(settings + file->offset) +
	       (file->index ? *(u32 *)(settings + file->index - 1) : 0);
}

static int etm4_store_word(const struct etm4_access *access, const char *text)
{
	const struct etm4_file *file = access->file;
	unsigned int amount = etm4_amount(access->source, file->needs);
	u32 *word = etm4_word_of(access), value, mask = file->mask ?: U32_MAX;
	int err;

	if (kstrtou32(text, 16, &value))
		return etm4_refuse(access, -EINVAL, "takes a hexadecimal number of 32 bits");
	if (file->is_below && value >= amount)
		return etm4_refuse(access, -EINVAL, "has to be below %#x", amount);
	err = file->check ? file->check(access, &value) : 0;
	if (!err)
		*word = (*word & ~(mask << file->shift)) | (value & mask) << file->shift;
	return err;
}

static int etm4_check_mode(const struct etm4_access *access, u32 *mode)
{
	u32 kernel = EXCLUDES_EL(is_kernel_in_hyp_mode() ? 2 : 1);

	if (*mode & MODE_EXCLUDE_KERNEL && *mode & MODE_EXCLUDE_USER)
		return etm4_refuse(access, -EINVAL, "with bits 30 and 31 leaves nothing to trace");
	/* A mode with neither bit leaves the levels as they are. */
	if (*mode & (MODE_EXCLUDE_KERNEL | MODE_EXCLUDE_USER))
		access->settings->ns_exlevel_vinst =
			(is_kernel_in_hyp_mode() ? 0 : EXCLUDES_EL(2)) |
			(*mode & MODE_EXCLUDE_USER ? EXCLUDES_EL(0) : kernel);
	return 0;
}

static int etm4_check_threshold(const struct etm4_access *access, u32 *value)
{
	unsigned int least = access->source->caps[CS_MIN_CYCLE_THRESHOLD];

	return (*value & access->file->mask) < least ?
	       etm4_refuse(access, -EINVAL, "has to be at least %#x", least) : 0;
}

static int etm4_check_broadcast(const struct etm4_access *access, u32 *value)
{
	return *value & TRCBBCTLR_MODE && !(*value & TRCBBCTLR_RANGE) ?
	       etm4_refuse(access, -EINVAL, "with bit 8 has to include some range") : 0;
}

static int etm4_check_count(const struct etm4_access *access, u32 *value)
{
	return *value > COUNT_MASK ? etm4_refuse(access, -EINVAL, "has only 16 bits") : 0;
}

static int etm4_check_selector(const struct etm4_access *access, u32 *value)
{
	return *value <= ETM4_ALWAYS ? etm4_refuse(access, -EINVAL, "has to be at least 2") : 0;
}

/* Only the even selector of a pair can invert the pair. */
static int etm4_check_selection(const struct etm4_access *access, u32 *value)
{
	if (access->settings->res_idx % 2)
		*value &= ~RSCTLR_PAIRINV;
	return 0;
}

static int etm4_check_pid(const struct etm4_access *access, u32 *value)
{
	return task_is_in_init_pid_ns(current) ? 0 :
	       etm4_refuse(access, -EINVAL,
			   "is not for a PID namespace: the tracer sees global PIDs");
}

static ssize_t etm4_show_amount(const struct etm4_access *access, char *buf)
{
	return sysfs_emit(buf, "%#x\n", etm4_amount(access->source, access->file->needs));
}

static int etm4_store_reset(const struct etm4_access *access, const char *text)
{
	unsigned long unused;

	if (kstrtoul(text, 16, &unused))
		return etm4_refuse(access, -EINVAL, "takes a number");
	etm4_reset_settings(access->settings);
	return 0;
}

/* Say why if the chosen comparator, or for a range its pair, cannot have the file's use. */
static int etm4_check_use(const struct etm4_access *access)
{
	const struct etm4_settings *settings = access->settings;
	enum etm4_use use = access->file->use;
	unsigned int n = settings->addr_idx;

	if (use == ETM4_RANGE && n % 2)
		return etm4_refuse(access, -EPERM, "needs an even addr_idx");
	for (unsigned int i = n; i <= n + (use == ETM4_RANGE); i++)
		if (settings->use[i] && settings->use[i] != use)
			return etm4_refuse(access, -EPERM,
					   "cannot have comparator %u, which has another use until a reset",
					   i);
	return 0;
}

static ssize_t etm4_show_address(const struct etm4_access *access, char *buf)
{
	const u64 *address = &access->settings->acvr[access->settings->addr_idx];
	int err = etm4_check_use(access);

	if (err)
		return err;
	if (access->file->use == ETM4_RANGE)
		return sysfs_emit(buf, "%#llx %#llx\n", address[0], address[1]);
	return sysfs_emit(buf, "%#llx\n", *address);
}

static int etm4_store_address(const struct etm4_access *access, const char *text)
{
	struct etm4_settings *settings = access->settings;
	unsigned int n = settings->addr_idx;
	u64 address;
	int err;

	if (kstrtou64(text, 16, &address))
		return etm4_refuse(access, -EINVAL, "takes a hexadecimal address");
	err = etm4_check_use(access);
	if (err)
		return err;
	settings->acvr[n] = address;
	settings->use[n] = access->file->use;
	if (settings->use[n] != ETM4_SINGLE)
		settings->vissctlr |= settings->use[n] == ETM4_START ? TRCVISSCTLR_START(n) :
								       TRCVISSCTLR_STOP(n);
	return 0;
}

static int etm4_store_range(const struct etm4_access *access, const char *text)
{
	struct etm4_settings *settings = access->settings;
	unsigned int n = settings->addr_idx, excludes = settings->mode & MODE_EXCLUDE;
	u64 first, last;
	int err;

	if (sscanf(text, "%llx %llx %x", &first, &last, &excludes) < 2 || first > last)
		return etm4_refuse(access, -EINVAL,
				   "takes two rising hexadecimal addresses, and perhaps 1 to exclude them");
	err = etm4_check_use(access);
	if (err)
		return err;
	settings->acvr[n] = first;
	settings->acvr[n + 1] = last;
	settings->use[n] = ETM4_RANGE;
	settings->use[n + 1] = ETM4_RANGE;
	settings->viiectlr &= ~(TRCVIIECTLR_INCLUDE(n / 2) | TRCVIIECTLR_EXCLUDE(n / 2));
	settings->viiectlr |= excludes ? TRCVIIECTLR_EXCLUDE(n / 2) : TRCVIIECTLR_INCLUDE(n / 2);
	return 0;
}

static const char *const context_types[] = { "none", "ctxid", "vmid", "all" };

static ssize_t etm4_show_context_type(const struct etm4_access *access, char *buf)
{
	return sysfs_emit(buf, "%s\n",
			  context_types[FIELD_GET(TRCACATR_CONTEXTTYPE, *etm4_word_of(access))]);
}

static int etm4_store_context_type(const struct etm4_access *access, const char *text)
{
	int type = sysfs_match_string(context_types, text);

	/* No guest is traced, so there is no VMID to tell apart. */
	if (type < 0 || type > 1)
		return etm4_refuse(access, -EINVAL, "takes none or ctxid");
	if (type && !etm4_amount(access->source, ETM4_CONTEXTS))
		return etm4_refuse(access, -EINVAL, "needs a context ID comparator");
	u32p_replace_bits(etm4_word_of(access), type, TRCACATR_CONTEXTTYPE);
	return 0;
}

static ssize_t etm4_show_access_type(const struct etm4_access *access, char *buf)
{
	return sysfs_emit(buf, "instr\n");
}

static int etm4_store_access_type(const struct etm4_access *access, const char *text)
{
	return sysfs_streq(text, "instr") ? 0 : etm4_refuse(access, -EINVAL, "takes only instr");
}

static struct etm4_access etm4_access_to(struct device *dev, struct device_attribute *attr)
{
	struct cs_source *source = to_cs_device(dev)->source;

	return (struct etm4_access){
		container_of(attr, struct etm4_file, attr), source,
		per_cpu(etm4_settings, source->cpu)
	};
}

static ssize_t etm4_file_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	const struct etm4_access access = etm4_access_to(dev, attr);
	const struct etm4_file *file = access.file;

	guard(mutex)(&cs_sysfs_mutex);
	if (file->show)
		return file->show(&access, buf);
	return sysfs_emit(buf, "%#x\n",
			  *etm4_word_of(&access) >> file->shift & (file->mask ?: U32_MAX));
}

static ssize_t etm4_file_store(struct device *dev, struct device_attribute *attr, const char *buf,
			       size_t count)
{
	const struct etm4_access access = etm4_access_to(dev, attr);
	int err;

	guard(mutex)(&cs_sysfs_mutex);
	if (!etm4_amount(access.source, access.file->needs))
		return etm4_refuse(&access, -EINVAL, "is for something that this tracer lacks");
	err = (access.file->store ?: etm4_store_word)(&access, buf);
	return err ? err : count;
}

#define ETM4_NAMED(_text, _mode, ...) \
	(&((struct etm4_file){ \
		{ { .name = _text, .mode = _mode }, .show = etm4_file_show, \
		  .store = etm4_file_store }, __VA_ARGS__ \
	}).attr.attr)
#define ETM4_FILE(_name, ...)	ETM4_NAMED(#_name, __VA_ARGS__)
#define AT(_field)		.offset = offsetof(struct etm4_settings, _field)
#define BY(_field)		.index = offsetof(struct etm4_settings, _field) + 1
#define WORD(_name, ...)	ETM4_NAMED(#_name, 0644, __VA_ARGS__, AT(_name))
#define AMOUNT(_name, _amount)	ETM4_FILE(_name, 0444, _amount, .show = etm4_show_amount)
#define ATTRIBUTE(_name, ...)	ETM4_FILE(_name, 0644, __VA_ARGS__, AT(acatr), BY(addr_idx))
#define ADDRESS(_name, _use, _store) \
	ETM4_FILE(_name, 0644, ETM4_ADDRESSES, .use = _use, .show = etm4_show_address, \
		  .store = _store)

static struct attribute *etm4_attrs[] = {
	AMOUNT(nr_addr_cmp, ETM4_ADDRESS_PAIRS),
	AMOUNT(nr_cntr, ETM4_COUNTERS),
	AMOUNT(nr_ext_inp, ETM4_INPUTS),
	AMOUNT(nr_pe_cmp, ETM4_PE_COMPARATORS),
	AMOUNT(nr_resource, ETM4_SELECTOR_PAIRS),
	AMOUNT(nr_ss_cmp, ETM4_SINGLE_SHOTS),
	AMOUNT(nrseqstate, ETM4_STATES),
	AMOUNT(numcidc, ETM4_CONTEXTS),
	AMOUNT(numvmidc, ETM4_VMIDS),

	ETM4_FILE(reset, 0200, ETM4_PLENTY, .store = etm4_store_reset),
	WORD(mode, ETM4_PLENTY, .mask = MODE_BITS, .check = etm4_check_mode),
	WORD(ns_exlevel_vinst, ETM4_PLENTY, .mask = GENMASK(2, 0)),
	WORD(syncfreq, ETM4_SYNC_PERIODS, .mask = GENMASK(4, 0)),
	WORD(cyc_threshold, ETM4_PLENTY, .mask = GENMASK(11, 0), .check = etm4_check_threshold),
	WORD(bb_ctrl, ETM4_BROADCASTS, .mask = TRCBBCTLR_MODE | TRCBBCTLR_RANGE,
	     .check = etm4_check_broadcast),
	WORD(event, ETM4_SELECTORS),
	WORD(event_ts, ETM4_TIMESTAMPS, .mask = EVENT_MASK),
	WORD(event_vinst, ETM4_PLENTY, .mask = EVENT_MASK),

	WORD(addr_idx, ETM4_ADDRESSES, .is_below = true),
	ADDRESS(addr_single, ETM4_SINGLE, etm4_store_address),
	ADDRESS(addr_range, ETM4_RANGE, etm4_store_range),
	ADDRESS(addr_start, ETM4_START, etm4_store_address),
	ADDRESS(addr_stop, ETM4_STOP, etm4_store_address),
	ATTRIBUTE(addr_instdatatype, ETM4_ADDRESSES, .show = etm4_show_access_type,
		  .store = etm4_store_access_type),
	ATTRIBUTE(addr_ctxtype, ETM4_ADDRESSES, .show = etm4_show_context_type,
		  .store = etm4_store_context_type),
	ATTRIBUTE(addr_context, ETM4_CONTEXTS, .is_below = true, .mask = GENMASK(2, 0),
		  .shift = __bf_shf(TRCACATR_CONTEXT)),
	WORD(ctxid_idx, ETM4_CONTEXTS, .is_below = true),
	WORD(ctxid_pid, ETM4_CONTEXTS, BY(ctxid_idx), .check = etm4_check_pid),

	WORD(cntr_idx, ETM4_COUNTERS, .is_below = true),
	WORD(cntr_ctrl, ETM4_COUNTERS, BY(cntr_idx)),
	WORD(cntr_val, ETM4_COUNTERS, BY(cntr_idx), .check = etm4_check_count),
	WORD(cntrldvr, ETM4_COUNTERS, BY(cntr_idx), .check = etm4_check_count),
	WORD(res_idx, ETM4_SELECTORS, .is_below = true, .check = etm4_check_selector),
	WORD(res_ctrl, ETM4_SELECTORS, BY(res_idx), .mask = RSCTLR_MASK,
	     .check = etm4_check_selection),
	WORD(seq_idx, ETM4_TRANSITIONS, .is_below = true),
	WORD(seq_event, ETM4_TRANSITIONS, BY(seq_idx), .mask = GENMASK(15, 0)),
	WORD(seq_reset_event, ETM4_STATES, .mask = EVENT_MASK),
	WORD(seq_state, ETM4_STATES, .is_below = true),
	NULL
};

static const struct attribute_group etm4_group = { .attrs = etm4_attrs };

/* Give @source these files if it is an ETMv4 or an ETE. May sleep; not under cs_sysfs_mutex. */
int cs_etm4_add_files(struct cs_source *source)
{
	struct etm4_settings *settings;

	if (source->ops != &etm4_ops)
		return 0;
	settings = kmalloc(sizeof(*settings), GFP_KERNEL);
	if (!settings)
		return -ENOMEM;
	etm4_reset_settings(settings);
	scoped_guard(mutex, &cs_sysfs_mutex)
		per_cpu(etm4_settings, source->cpu) = settings;
	return sysfs_create_group(&source->csdev.dev->kobj, &etm4_group);
}

/* Undo cs_etm4_add_files(), even if it failed. Likewise. */
void cs_etm4_remove_files(struct cs_source *source)
{
	if (source->ops == &etm4_ops)
		sysfs_remove_group(&source->csdev.dev->kobj, &etm4_group);
	guard(mutex)(&cs_sysfs_mutex);
	kfree(per_cpu(etm4_settings, source->cpu));
	per_cpu(etm4_settings, source->cpu) = NULL;
}
