// SPDX-License-Identifier: GPL-2.0
/* What options and filters ask of any tracer. Pure logic: any context, no lock. */
#include <linux/kernel.h>

#include "lib/options.h"

const char *const cs_cap_names[CS_NR_CAPS] = {
	[CS_CAN_CYCACC] = "cycacc",
	[CS_CAN_TIMESTAMP] = "timestamp",
	[CS_CAN_RETSTACK] = "retstack",
	[CS_CAN_BRANCH_BROADCAST] = "branch_broadcast",
	[CS_CAN_CONTEXTID1] = "contextid1",
	[CS_CAN_CONTEXTID2] = "contextid2",
	[CS_CAN_STALL] = "stall",
	[CS_CAN_SYNC_PERIOD] = "sync_period",
	[CS_CAN_TIMESTAMP_INTERVAL] = "timestamp_interval",
	[CS_CAN_STROBE] = "strobing",
	[CS_COUNTERS] = "counters",
	[CS_COMPARATORS] = "address_comparators",
	[CS_MIN_CYCLE_THRESHOLD] = "min_cc_threshold",
};

/* Take out of @options those that a tracer with these @caps lacks, but for a strobe. */
void cs_drop_missing_options(const u16 *caps, struct cs_options *options)
{
	options->cycle_counts &= caps[CS_CAN_CYCACC];
	options->timestamps &= caps[CS_CAN_TIMESTAMP];
	options->return_stack &= caps[CS_CAN_RETSTACK];
	options->branch_broadcast &= caps[CS_CAN_BRANCH_BROADCAST];
	options->contextid_el1 &= caps[CS_CAN_CONTEXTID1];
	options->contextid_el2 &= caps[CS_CAN_CONTEXTID2];
	options->stall &= caps[CS_CAN_STALL];
	if (!caps[CS_CAN_SYNC_PERIOD])
		options->sync_period = 0;
	if (!caps[CS_CAN_TIMESTAMP_INTERVAL])
		options->timestamp_interval = 0;
}

/* Return the name of one of @options that a tracer with these @caps lacks, or NULL. */
const char *cs_missing_option(const u16 *caps, const struct cs_options *options)
{
	const bool wanted[] = {
		[CS_CAN_CYCACC] = options->cycle_counts,
		[CS_CAN_TIMESTAMP] = options->timestamps,
		[CS_CAN_RETSTACK] = options->return_stack,
		[CS_CAN_BRANCH_BROADCAST] = options->branch_broadcast,
		[CS_CAN_CONTEXTID1] = options->contextid_el1 || options->contextid_size,
		[CS_CAN_CONTEXTID2] = options->contextid_el2,
		[CS_CAN_STALL] = options->stall,
		[CS_CAN_SYNC_PERIOD] = options->sync_period,
		[CS_CAN_TIMESTAMP_INTERVAL] = options->timestamp_interval,
		[CS_CAN_STROBE] = options->strobe_window,
	};

	for (unsigned int i = 0; i < ARRAY_SIZE(wanted); i++)
		if (wanted[i] && !caps[i])
			return cs_cap_names[i];
	return NULL;
}

/* How many of the tracer's counters @options cannot do without. */
unsigned int cs_counters_needed(const struct cs_options *options)
{
	return (options->strobe_window ? 2 : 0) + (options->timestamp_interval ? 1 : 0);
}

/* How many start and stop addresses come before filter @n. Tracers want them in rising order. */
unsigned int cs_filter_rank(const struct cs_filters *filters, unsigned int n)
{
	unsigned long address = filters->filter[n].address;
	unsigned int rank = 0, i;

	for (i = 0; i < filters->count; i++) {
		const struct cs_filter *other = &filters->filter[i];

		rank += other->action != CS_FILTER_RANGE &&
			(other->address < address || (other->address == address && i < n));
	}
	return rank;
}

/* Whether the start and stop addresses, if there are any, let trace through at present. */
bool cs_filters_are_started(const struct cs_filters *filters)
{
	bool has_start = false, has_stop = false;

	for (unsigned int i = 0; i < filters->count; i++) {
		has_start |= filters->filter[i].action == CS_FILTER_START;
		has_stop |= filters->filter[i].action == CS_FILTER_STOP;
	}
	if ((has_start || has_stop) && filters->ssstatus != CS_SS_UNKNOWN)
		return filters->ssstatus == CS_SS_STARTED;
	return !has_start;
}
