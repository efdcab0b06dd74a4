// SPDX-License-Identifier: GPL-2.0
/* From perf's terms to the core's: the event's attributes and its address filters. */
#include <linux/bitfield.h>
#include <linux/pid_namespace.h>
#include <asm/virt.h>

#include "core/log.h"
#include "coresight-etm-perf.h"

/* Older versions of perf assume these positions, whatever the format files say. */
#define ATTR_BIT_BRANCH_BROADCAST	8
#define ATTR_BIT_CYCACC		12
#define ATTR_BIT_CONTEXTID1		14
#define ATTR_BIT_CONTEXTID2		15
#define ATTR_BIT_TIMESTAMP		28
#define ATTR_BIT_RETSTACK		29
#define ATTR_TRY_HOP			GENMASK_ULL(55, 48)
#define ATTR_TRY_PORT			GENMASK_ULL(63, 56)
#define ATTR_SINKID			GENMASK_ULL(31, 0)
#define ATTR_CC_THRESHOLD		GENMASK_ULL(11, 0)

#define FLAG(name)	BIT_ULL(ATTR_BIT_##name)
#define FORMAT(name)	"config:" __stringify(ATTR_BIT_##name)
#define ATTR_FLAGS	(FLAG(BRANCH_BROADCAST) | FLAG(CYCACC) | FLAG(CONTEXTID1) | \
			 FLAG(CONTEXTID2) | FLAG(TIMESTAMP) | FLAG(RETSTACK))

PMU_FORMAT_ATTR(branch_broadcast, FORMAT(BRANCH_BROADCAST));
PMU_FORMAT_ATTR(cycacc, FORMAT(CYCACC));
PMU_FORMAT_ATTR(contextid1, FORMAT(CONTEXTID1));
PMU_FORMAT_ATTR(contextid2, FORMAT(CONTEXTID2));
PMU_FORMAT_ATTR(timestamp, FORMAT(TIMESTAMP));
PMU_FORMAT_ATTR(retstack, FORMAT(RETSTACK));
PMU_FORMAT_ATTR(try_hop, "config1:48-55");
PMU_FORMAT_ATTR(try_port, "config1:56-63");
PMU_FORMAT_ATTR(sinkid, "config2:0-31");
PMU_FORMAT_ATTR(cc_threshold, "config3:0-11");

/* Whichever register the kernel keeps the PID in. */
static ssize_t contextid_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	return sysfs_emit(buf, "%s\n",
			  is_kernel_in_hyp_mode() ? FORMAT(CONTEXTID2) : FORMAT(CONTEXTID1));
}
static DEVICE_ATTR_RO(contextid);

static struct attribute *format_attrs[] = {
	&format_attr_branch_broadcast.attr,
	&format_attr_cycacc.attr,
	&dev_attr_contextid.attr,
	&format_attr_contextid1.attr,
	&format_attr_contextid2.attr,
	&format_attr_timestamp.attr,
	&format_attr_retstack.attr,
	&format_attr_try_hop.attr,
	&format_attr_try_port.attr,
	&format_attr_sinkid.attr,
	CS_HAVE_CONFIG3 ? &format_attr_cc_threshold.attr : NULL,
	NULL
};

const struct attribute_group cs_attr_format_group = {
	.name = "format",
	.attrs = format_attrs,
};

static int check_bits(const char *field, u64 value, u64 known)
{
	if (value & ~known)
		return cs_refuse(-EINVAL,
				 "unknown bits %#llx in %s: see the PMU's format directory",
				 value & ~known, field);
	return 0;
}

static int check(const struct perf_event_attr *attr)
{
	if (attr->exclude_user && attr->exclude_kernel)
		return cs_refuse(-EINVAL,
				 "exclude_user with exclude_kernel leaves nothing to trace");
	if (attr->exclude_idle || attr->exclude_host)
		return cs_refuse(-EOPNOTSUPP, "a tracer cannot honour %s",
				 attr->exclude_idle ? "exclude_idle" : "exclude_host");
	if (attr->sample_type & PERF_SAMPLE_BRANCH_STACK)
		return cs_refuse(-EOPNOTSUPP,
				 "there are no branch stacks to sample: decode with --itrace=l");

	return check_bits("config", attr->config, ATTR_FLAGS) ?:
	       check_bits("config1", attr->config1, ATTR_TRY_HOP | ATTR_TRY_PORT) ?:
	       check_bits("config2", attr->config2, ATTR_SINKID) ?:
	       check_bits("config3", cs_config3(attr), ATTR_CC_THRESHOLD);
}

/* Another port can let another user's tracer through, or hold it up. */
static int check_trial(const struct cs_request *request)
{
	if (!request->try_hop && !request->try_port)
		return 0;
	if (!capable(CAP_SYS_ADMIN))
		return cs_refuse(-EACCES, "try_hop and try_port need CAP_SYS_ADMIN");
	if (!request->try_hop || request->cpu < 0)
		return cs_refuse(-EINVAL,
				 "try_port needs a try_hop, and that an event for one CPU");
	return 0;
}

/* Turn @event's attributes into @request, or say why not. In the opener's task; may sleep. */
int cs_attr_parse(const struct perf_event *event, struct cs_request *request)
{
	const struct perf_event_attr *attr = &event->attr;
	bool at_el2 = is_kernel_in_hyp_mode();
	/* The registers hold global PIDs, which are not for a container to see. */
	bool pids = task_is_in_init_pid_ns(current);

	*request = (struct cs_request){
		.cpu = event->cpu,
		.sink_id = FIELD_GET(ATTR_SINKID, attr->config2),
		.try_hop = FIELD_GET(ATTR_TRY_HOP, attr->config1),
		.try_port = FIELD_GET(ATTR_TRY_PORT, attr->config1),
	};
	request->options = (struct cs_options){
		.el0 = !attr->exclude_user,
		.el1 = !attr->exclude_kernel && !(at_el2 && attr->exclude_guest),
		.el2 = !attr->exclude_kernel && at_el2,
		.cycle_counts = attr->config & FLAG(CYCACC),
		.timestamps = attr->config & FLAG(TIMESTAMP),
		.contextid_el1 = pids && attr->config & FLAG(CONTEXTID1),
		.contextid_el2 = pids && attr->config & FLAG(CONTEXTID2),
		.return_stack = attr->config & FLAG(RETSTACK),
		.branch_broadcast = attr->config & FLAG(BRANCH_BROADCAST),
		.cycle_threshold = FIELD_GET(ATTR_CC_THRESHOLD, cs_config3(attr)),
	};

	if (attr->config & FLAG(CONTEXTID2) && !at_el2)
		return cs_refuse(-EOPNOTSUPP,
				 "contextid2 needs a kernel that runs at EL2: use contextid");
	return check(attr) ?: check_trial(request);
}

/* pmu::addr_filters_validate. May sleep; takes cs_mutex. */
int cs_attr_validate_filters(struct list_head *filters)
{
	unsigned int count = 0, comparators = 0;
	struct perf_addr_filter *filter;

	list_for_each_entry(filter, filters, entry) {
		bool range = filter->action == PERF_ADDR_FILTER_ACTION_FILTER;

		if (!range && filter->size)
			return cs_refuse(-EOPNOTSUPP,
					 "a start or stop filter takes an address, not a range");
		comparators += range ? 2 : 1;
		count++;
	}
	if (count > CS_MAX_FILTERS)
		return cs_refuse(-ENOSPC, "%u filters are too many: the limit is %u", count,
				 CS_MAX_FILTERS);
	return cs_plan_check_comparators(comparators);
}

/* Copy @event's filters, at their present addresses, to @filters. Needs their lock. */
void cs_attr_sync_filters(struct perf_event *event, struct cs_filters *filters)
{
	static const enum cs_filter_action actions[] = {
		[PERF_ADDR_FILTER_ACTION_FILTER] = CS_FILTER_RANGE,
		[PERF_ADDR_FILTER_ACTION_START] = CS_FILTER_START,
		[PERF_ADDR_FILTER_ACTION_STOP] = CS_FILTER_STOP,
	};
	struct perf_addr_filters_head *head = perf_event_addr_filters(event);
	struct perf_addr_filter *filter;
	unsigned int i = 0;

	lockdep_assert_held(&head->lock);
	list_for_each_entry(filter, &head->list, entry) {
		filters->filter[i] = (struct cs_filter){
			.action = actions[filter->action],
			.address = event->addr_filter_ranges[i].start,
			.size = event->addr_filter_ranges[i].size,
		};
		i++;
	}
	filters->count = i;
}
