// SPDX-License-Identifier: GPL-2.0
/* From options and filters to ETMv4 registers. etm4-config.h has the calling rules. */
#include <linux/kernel.h>

#include "sources/etm4-config.h"

#define DEFAULT_CYCLE_THRESHOLD	256
#define PID_BYTES		4

/* Return the name of an option that a tracer with the ID registers @idr lacks, or NULL. */
const char *etm4_missing_option(const u32 *idr, const struct cs_options *options)
{
	if (options->cycle_counts && !(idr[0] & TRCIDR0_TRCCCI))
		return "cycacc";
	if (options->timestamps && !(idr[0] & TRCIDR0_TSSIZE))
		return "timestamp";
	if (options->return_stack && !(idr[0] & TRCIDR0_RETSTACK))
		return "retstack";
	if (options->branch_broadcast && !(idr[0] & TRCIDR0_TRCBB))
		return "branch_broadcast";
	if (options->contextid_el1 && FIELD_GET(TRCIDR2_CIDSIZE, idr[2]) != PID_BYTES)
		return "contextid1";
	if (options->contextid_el2 &&
	    (!(idr[2] & TRCIDR2_VMIDOPT) || FIELD_GET(TRCIDR2_VMIDSIZE, idr[2]) < PID_BYTES))
		return "contextid2";
	return NULL;
}

/* A set bit excludes a level. TRCIDR3 has, in the same places, those that exist. */
static u32 excluded_levels(const u32 *idr, const struct cs_options *options)
{
	u32 traced = options->el0 | options->el1 << 1 | options->el2 << 2;

	return idr[3] & TRCIDR3_EXLEVEL & ~FIELD_PREP(TRCVICTLR_EXLEVEL_NS, traced);
}

/* Work out @config for @options, all of which the tracer has. */
void etm4_config(const u32 *idr, const struct cs_options *options, struct cs_config *config)
{
	u32 threshold = options->cycle_threshold ?: DEFAULT_CYCLE_THRESHOLD;
	u32 *regs = config->regs;

	regs[ETM4_CONFIGR] = (options->branch_broadcast ? TRCCONFIGR_BB : 0) |
			     (options->cycle_counts ? TRCCONFIGR_CCI : 0) |
			     (options->contextid_el1 ? TRCCONFIGR_CID : 0) |
			     (options->contextid_el2 ? TRCCONFIGR_VMID | TRCCONFIGR_VMIDOPT : 0) |
			     (options->timestamps ? TRCCONFIGR_TS : 0) |
			     (options->return_stack ? TRCCONFIGR_RS : 0);
	regs[ETM4_TSCTLR] = options->timestamps && etm4_has_timestamp_counter(idr) ?
			    ETM4_TIMESTAMP_DUE : ETM4_NEVER;
	regs[ETM4_CCCTLR] = idr[0] & TRCIDR0_TRCCCI ?
			    max_t(u32, threshold, FIELD_GET(TRCIDR3_CCITMIN, idr[3])) : 0;
	regs[ETM4_VICTLR] = ETM4_ALWAYS | excluded_levels(idr, options);
}

/* A range takes an even comparator and the next, and includes both addresses. */
static void add_pair(struct etm4_view *view, const struct cs_filter *filter)
{
	view->viiectlr |= BIT(view->nr_addresses / 2);
	view->acvr[view->nr_addresses++] = filter->size ? filter->address : 0;
	view->acvr[view->nr_addresses++] = filter->size ? filter->address + filter->size - 1 : 0;
}

/* The architecture wants start and stop comparators in order of rising address. */
static void add_points(struct etm4_view *view, const struct cs_filters *filters)
{
	unsigned int first = view->nr_addresses, i, j;

	for (i = 0; i < filters->count; i++) {
		const struct cs_filter *filter = &filters->filter[i];
		unsigned int n = first;

		if (filter->action == CS_FILTER_RANGE)
			continue;
		for (j = 0; j < filters->count; j++) {
			const struct cs_filter *other = &filters->filter[j];

			if (other->action != CS_FILTER_RANGE &&
			    (other->address < filter->address ||
			     (other->address == filter->address && j < i)))
				n++;
		}
		view->acvr[n] = filter->address;
		view->vissctlr |= filter->action == CS_FILTER_START ? TRCVISSCTLR_START(n) :
								      TRCVISSCTLR_STOP(n);
		view->nr_addresses++;
	}
}

/* Work out @view from the levels in @config and from @filters. */
void etm4_view(const struct cs_config *config, const struct cs_filters *filters,
	       struct etm4_view *view)
{
	bool open;
	unsigned int i;

	view->viiectlr = 0;
	view->vissctlr = 0;
	view->nr_addresses = 0;
	for (i = 0; i < filters->count; i++)
		if (filters->filter[i].action == CS_FILTER_RANGE)
			add_pair(view, &filters->filter[i]);
	add_points(view, filters);

	if (view->vissctlr && filters->gate != CS_GATE_UNSET)
		open = filters->gate == CS_GATE_OPEN;
	else
		open = !(view->vissctlr & TRCVISSCTLR_STARTS);
	view->victlr = config->regs[ETM4_VICTLR] | (open ? TRCVICTLR_SSSTATUS : 0);
}
