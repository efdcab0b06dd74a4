// SPDX-License-Identifier: GPL-2.0
/* From perf's terms to a session's parameters: the event's attributes and its address filters. */
#include <linux/bitfield.h>
#include <linux/log2.h>
#include <asm/virt.h>

#include "device/log.h"
#include "perf/event.h"
#include "sysfs/strobe.h"

/* In config. Older versions of perf assume these positions, whatever the format files say. */
#define ATTR_PRESET		GENMASK_ULL(3, 0)
#define ATTR_BRANCH_BROADCAST	BIT_ULL(8)
#define ATTR_CYCACC		BIT_ULL(12)
#define ATTR_CONTEXTID1		BIT_ULL(14)
#define ATTR_CONTEXTID2		BIT_ULL(15)
#define ATTR_CONTEXTID_SIZE	GENMASK_ULL(15, 14)
#define ATTR_TIMESTAMP		BIT_ULL(28)
#define ATTR_RETSTACK		BIT_ULL(29)
/* The rest of config, and all of config1, are this driver's own. */
#define ATTR_STALL		BIT_ULL(32)
#define ATTR_TIMESTAMP_HIGH	GENMASK_ULL(35, 33)	/* the upper bits of a level */
#define ATTR_NOHOLD		BIT_ULL(36)
#define ATTR_SYNC_PERIOD	GENMASK_ULL(60, 40)
#define ATTR_KNOWN		(ATTR_PRESET | ATTR_BRANCH_BROADCAST | ATTR_CYCACC | \
				 ATTR_CONTEXTID_SIZE | ATTR_TIMESTAMP | ATTR_RETSTACK | \
				 ATTR_STALL | ATTR_TIMESTAMP_HIGH | ATTR_NOHOLD | ATTR_SYNC_PERIOD)
#define ATTR1_STROBE_WINDOW	GENMASK_ULL(15, 0)
#define ATTR1_STROBE_PERIOD	GENMASK_ULL(31, 16)
#define ATTR1_TS_INTERVAL	GENMASK_ULL(47, 32)
#define ATTR1_TRY_HOP		GENMASK_ULL(55, 48)
#define ATTR1_TRY_PORT		GENMASK_ULL(63, 56)
#define ATTR2_SINKID		GENMASK_ULL(31, 0)
#define ATTR2_CONFIGID		GENMASK_ULL(63, 32)
#define ATTR3_CC_THRESHOLD	GENMASK_ULL(11, 0)

#define MIN_SYNC_PERIOD		256
#define MAX_TIMESTAMP_LEVEL	15

/*
 * A file of the format directory. perf sets timestamp and contextid by name, and then refuses them
 * on an ETMv3 or PTM. There those names get an empty range, and their bits get other names.
 */
struct cs_term {
	struct device_attribute attr;
	const char *field;
	u64 mask;
	enum { ANY_ETM, ETM3_ONLY, ETM4_ONLY } tracer;
};

static ssize_t cs_term_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	const struct cs_term *term = container_of(attr, struct cs_term, attr);
	/* The term with no mask stands for whichever register the kernel keeps the PID in. */
	u64 mask = term->mask ?: is_kernel_in_hyp_mode() ? ATTR_CONTEXTID2 : ATTR_CONTEXTID1;
	DECLARE_BITMAP(bits, 64);

	if (term->tracer == ETM4_ONLY && cs_has_etm3)
		return sysfs_emit(buf, "config:2-1\n");
	bitmap_from_u64(bits, mask);
	return sysfs_emit(buf, "%s:%*pbl\n", term->field, 64, bits);
}

#define CS_TERM(_name, ...) \
	(&((struct cs_term){ __ATTR(_name, 0444, cs_term_show, NULL), __VA_ARGS__ }).attr.attr)

static struct attribute *format_attrs[] = {
	CS_TERM(contextid_size, "config", ATTR_CONTEXTID_SIZE, ETM3_ONLY),
	CS_TERM(timestamps, "config", ATTR_TIMESTAMP, ETM3_ONLY),
	CS_TERM(contextid, "config", 0, ETM4_ONLY),
	CS_TERM(contextid1, "config", ATTR_CONTEXTID1, ETM4_ONLY),
	CS_TERM(contextid2, "config", ATTR_CONTEXTID2, ETM4_ONLY),
	/* As in mainline: perf takes a bare term only for one bit, and a level for several. */
	CS_TERM(timestamp, "config",
		ATTR_TIMESTAMP | (CS_HAVE_TIMESTAMP_LEVELS ? ATTR_TIMESTAMP_HIGH : 0), ETM4_ONLY),
	CS_TERM(branch_broadcast, "config", ATTR_BRANCH_BROADCAST),
	CS_TERM(cycacc, "config", ATTR_CYCACC),
	CS_TERM(retstack, "config", ATTR_RETSTACK),
	CS_TERM(stall, "config", ATTR_STALL),
	CS_TERM(nohold, "config", ATTR_NOHOLD),
	CS_TERM(preset, "config", ATTR_PRESET),
	CS_TERM(sync_period, "config", ATTR_SYNC_PERIOD),
	CS_TERM(strobe_window, "config1", ATTR1_STROBE_WINDOW),
	CS_TERM(strobe_period, "config1", ATTR1_STROBE_PERIOD),
	CS_TERM(timestamp_interval, "config1", ATTR1_TS_INTERVAL),
	CS_TERM(try_hop, "config1", ATTR1_TRY_HOP),
	CS_TERM(try_port, "config1", ATTR1_TRY_PORT),
	CS_TERM(sinkid, "config2", ATTR2_SINKID),
	CS_TERM(configid, "config2", ATTR2_CONFIGID),
	CS_HAVE_CONFIG3 ? CS_TERM(cc_threshold, "config3", ATTR3_CC_THRESHOLD) : NULL,
	NULL
};

static umode_t cs_term_is_visible(struct kobject *kobj, struct attribute *attr, int n)
{
	const struct cs_term *term = container_of(attr, struct cs_term, attr.attr);

	return term->tracer != ETM3_ONLY || cs_has_etm3 ? attr->mode : 0;
}

const struct attribute_group cs_attr_format_group = {
	.name = "format",
	.attrs = format_attrs,
	.is_visible = cs_term_is_visible,
};

/* Mainline works the ID out like this, and Arm's tutorials rely on it. */
static u32 cs_autofdo_id(void)
{
	return hashlen_hash(hashlen_string(NULL, "autofdo"));
}

static ssize_t autofdo_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	return sysfs_emit(buf, "configid=%#x\n", cs_autofdo_id());
}
static DEVICE_ATTR_RO(autofdo);

static struct attribute *events_attrs[] = { &dev_attr_autofdo.attr, NULL };
const struct attribute_group cs_attr_events_group = { .name = "events", .attrs = events_attrs };

static int cs_attr_check(const struct perf_event_attr *attr)
{
	u64 unknown = attr->config & ~ATTR_KNOWN, unknown3 = cs_config3(attr) & ~ATTR3_CC_THRESHOLD;

	if (attr->config & ATTR_CONTEXTID2 && !cs_has_etm3 && !is_kernel_in_hyp_mode())
		return cs_refuse(-EOPNOTSUPP, CS_UNSUPPORTED,
				 "contextid2 needs a kernel that runs at EL2: use contextid");
	if (attr->exclude_user && attr->exclude_kernel)
		return cs_refuse(-EINVAL, CS_INVALID,
				 "exclude_user with exclude_kernel leaves nothing to trace");
	if (attr->exclude_idle || attr->exclude_host)
		return cs_refuse(-EOPNOTSUPP, CS_UNSUPPORTED, "a tracer cannot honour %s",
				 attr->exclude_idle ? "exclude_idle" : "exclude_host");
	if (attr->sample_type & PERF_SAMPLE_BRANCH_STACK)
		return cs_refuse(-EOPNOTSUPP, CS_UNSUPPORTED,
				 "there are no branch stacks to sample: decode with --itrace=l");
	if (unknown || unknown3)
		return cs_refuse(-EINVAL, CS_INVALID,
				 "unknown bits %#llx in %s: see the PMU's format directory",
				 unknown ? unknown : unknown3, unknown ? "config" : "config3");
	return 0;
}

/*
 * The levels are those of Linux 7.3: 0 is off, the highest uses no counter, and n between them is
 * an interval of 2^(n - 1) cycles. But 1 is what perf sets, and so means the default interval.
 */
static int cs_attr_parse_timestamp(const struct perf_event_attr *attr, struct cs_options *options)
{
	unsigned int interval = FIELD_GET(ATTR1_TS_INTERVAL, attr->config1);
	unsigned int level = FIELD_GET(ATTR_TIMESTAMP_HIGH, attr->config) * 2 +
			     FIELD_GET(ATTR_TIMESTAMP, attr->config);

	/* perf's decoder goes by the timestamp term. */
	if (interval && !level)
		return cs_refuse(-EINVAL, CS_INVALID, "timestamp_interval needs timestamp too");
	if (interval && level > 1)
		return cs_refuse(-EINVAL, CS_INVALID,
				 "timestamp=%u sets the interval: leave out timestamp_interval",
				 level);

	options->timestamps = level;
	options->sparse_timestamps = level == MAX_TIMESTAMP_LEVEL;
	options->timestamp_interval = level > 1 && level < MAX_TIMESTAMP_LEVEL ? BIT(level - 1) :
										 interval;
	return 0;
}

/* Any of these terms asks for a strobe. What they leave open is as for autofdo. */
static int cs_attr_parse_strobe(const struct perf_event_attr *attr, struct cs_options *options)
{
	unsigned int window = FIELD_GET(ATTR1_STROBE_WINDOW, attr->config1);
	unsigned int period = FIELD_GET(ATTR1_STROBE_PERIOD, attr->config1);
	unsigned int preset = FIELD_GET(ATTR_PRESET, attr->config);
	u32 id = FIELD_GET(ATTR2_CONFIGID, attr->config2);

	if (id && id != cs_autofdo_id())
		return cs_refuse(-EINVAL, CS_INVALID,
				 "no configuration has the configid %#x: see the PMU's events directory",
				 id);
	if (preset > CS_NR_PRESETS)
		return cs_refuse(-EINVAL, CS_INVALID, "there is no preset %u: they run from 1 to 9",
				 preset);
	if (preset && period)
		return cs_refuse(-EINVAL, CS_INVALID,
				 "a preset sets the period: leave out strobe_period");
	if (period == 1)
		return cs_refuse(-EINVAL, CS_INVALID,
				 "strobe_period counts windows, and has to be at least 2");

	if (id || preset || window || period) {
		cs_strobe_get(preset, options);
		options->strobe_window = window ?: options->strobe_window;
		options->strobe_period = period ?: options->strobe_period;
	}
	return 0;
}

static int cs_attr_check_params(const struct cs_session_params *params)
{
	bool tries = params->try_hop || params->try_port;
	u32 sync = params->options.sync_period;

	if (sync && (sync < MIN_SYNC_PERIOD || !is_power_of_2(sync)))
		return cs_refuse(-EINVAL, CS_INVALID,
				 "sync_period is %u, which is no power of two from 256 to 1048576",
				 sync);
	if (params->options.stall && !capable(CAP_SYS_ADMIN))
		return cs_refuse(-EACCES, CS_NEED_ADMIN,
				 "stall needs CAP_SYS_ADMIN: a blocked path can hang the CPU");
	/* Another port can let another user's tracer through, or hold it up. */
	if (tries && !capable(CAP_SYS_ADMIN))
		return cs_refuse(-EACCES, CS_NEED_ADMIN, "try_hop and try_port need CAP_SYS_ADMIN");
	if (tries && (!params->try_hop || params->cpu < 0))
		return cs_refuse(-EINVAL, CS_INVALID,
				 "try_port needs a try_hop, and that an event for one CPU");
	return 0;
}

/* Turn the attributes of @event into @params, or say why not. In the opener's task; may sleep. */
int cs_attr_parse(const struct perf_event *event, struct cs_session_params *params)
{
	const struct perf_event_attr *attr = &event->attr;
	bool at_el2 = is_kernel_in_hyp_mode();
	int err;

	*params = (struct cs_session_params){
		.cpu = event->cpu,
		.sink_id = FIELD_GET(ATTR2_SINKID, attr->config2),
		.is_one_of_many = !attr->pinned,
		.try_hop = FIELD_GET(ATTR1_TRY_HOP, attr->config1),
		.try_port = FIELD_GET(ATTR1_TRY_PORT, attr->config1),
	};
	if (event->cpu < 0 && attr->sample_period)
		params->wanted = &event->hw.target->cpus_mask;
	params->options = (struct cs_options){
		.el0 = !attr->exclude_user,
		.el1 = !attr->exclude_kernel && !at_el2,
		.el2 = !attr->exclude_kernel && at_el2,
		.cycle_counts = attr->config & ATTR_CYCACC,
		.contextid_el1 = !cs_has_etm3 && attr->config & ATTR_CONTEXTID1,
		.contextid_el2 = !cs_has_etm3 && attr->config & ATTR_CONTEXTID2,
		/* An ETMv3's decoder takes those two bits for the size of the ID, as in ETMCR. */
		.contextid_size = cs_has_etm3 ? FIELD_GET(ATTR_CONTEXTID_SIZE, attr->config) : 0,
		.return_stack = attr->config & ATTR_RETSTACK,
		.branch_broadcast = attr->config & ATTR_BRANCH_BROADCAST,
		.cycle_threshold = FIELD_GET(ATTR3_CC_THRESHOLD, cs_config3(attr)),
		.stall = attr->config & ATTR_STALL,
		.sync_period = FIELD_GET(ATTR_SYNC_PERIOD, attr->config),
	};

	err = cs_attr_check(attr);
	if (err)
		return err;
	err = cs_attr_parse_timestamp(attr, &params->options);
	if (err)
		return err;
	err = cs_attr_parse_strobe(attr, &params->options);
	if (err)
		return err;
	return cs_attr_check_params(params);
}

/* Whether the tasks of an event with @attr are to wait for a reader that lags. Any context. */
bool cs_attr_wants_hold(const struct perf_event_attr *attr)
{
	return !(attr->config & ATTR_NOHOLD);
}

/* pmu::addr_filters_validate. May sleep; takes cs_mutex. */
int cs_attr_validate_filters(struct list_head *filters)
{
	unsigned int count = 0, needed = 0;
	struct perf_addr_filter *filter;
	struct cs_device *csdev;

	list_for_each_entry(filter, filters, entry) {
		bool range = filter->action == PERF_ADDR_FILTER_ACTION_FILTER;

		if (!range && filter->size)
			return cs_refuse(-EOPNOTSUPP, CS_UNSUPPORTED,
					 "a start or stop filter takes an address, not a range");
		needed += range ? 2 : 1;
		count++;
	}
	if (count > CS_MAX_FILTERS)
		return cs_refuse(-ENOSPC, CS_UNSUPPORTED,
				 "%u filters are too many: the limit is %u", count, CS_MAX_FILTERS);
	/* An ETMv3 or PTM needs a range to tell user space from the kernel. */
	if (needed == count && cs_has_etm3)
		needed += 2;

	guard(mutex)(&cs_mutex);
	for_each_cs_device(csdev)
		if (csdev->source && csdev->source->known &&
		    csdev->source->caps[CS_COMPARATORS] < needed)
			return cs_refuse_for(csdev, -ENOSPC, CS_UNSUPPORTED,
					     "the filters need %u address comparators and %s has %u",
					     needed, csdev->name,
					     csdev->source->caps[CS_COMPARATORS]);
	return 0;
}

/* pmu::addr_filters_sync. Copy the filters, at their present addresses. Needs their lock. */
void cs_attr_sync_filters(struct perf_event *event)
{
	static const enum cs_filter_action actions[] = {
		[PERF_ADDR_FILTER_ACTION_FILTER] = CS_FILTER_RANGE,
		[PERF_ADDR_FILTER_ACTION_START] = CS_FILTER_START,
		[PERF_ADDR_FILTER_ACTION_STOP] = CS_FILTER_STOP,
	};
	struct perf_addr_filters_head *head = perf_event_addr_filters(event);
	struct perf_addr_filter_range *range = event->addr_filter_ranges;
	struct cs_filters *filters = &cs_event_of(event)->filters;
	struct perf_addr_filter *filter;
	unsigned int i = 0;

	lockdep_assert_held(&head->lock);
	list_for_each_entry(filter, &head->list, entry) {
		filters->filter[i] = (struct cs_filter){
			actions[filter->action], range[i].start, range[i].size
		};
		if (filters->filter[i++].action != CS_FILTER_RANGE)
			cs_event_pin_context(event);
	}
	filters->count = i;
}
