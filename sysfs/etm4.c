// SPDX-License-Identifier: GPL-2.0
/*
 * From an ETMv4's files to a session's configuration. What perf has a term for becomes the same
 * option. The rest are the tracer's resources, which the session writes as they are.
 */
#include <linux/slab.h>

#include "sysfs/etm4.h"
#include "sysfs/sysfs.h"

#define DEFAULT_SYNCFREQ	12
#define MIN_SYNCFREQ		8
#define MAX_SYNCFREQ		20

/* NULL for any other kind of tracer. */
DEFINE_PER_CPU(struct etm4_settings *, etm4_settings);

/* Return that @amount for @source, an ETMv4. Any context. */
unsigned int etm4_amount(const struct cs_source *source, enum etm4_amount amount)
{
	const u32 *idr = container_of(source, struct etm4, source)->idr;
	unsigned int pairs = FIELD_GET(TRCIDR4_NUMRSPAIR, idr[4]);
	unsigned int states = FIELD_GET(TRCIDR5_NUMSEQSTATE, idr[5]);
	const unsigned int amounts[] = {
		[ETM4_PLENTY] = UINT_MAX,
		[ETM4_ADDRESSES] = source->caps[CS_COMPARATORS],
		[ETM4_ADDRESS_PAIRS] = source->caps[CS_COMPARATORS] / 2,
		[ETM4_CONTEXTS] = min_t(u32, FIELD_GET(TRCIDR4_NUMCIDC, idr[4]), 8),
		[ETM4_COUNTERS] = min_t(u32, FIELD_GET(TRCIDR5_NUMCNTR, idr[5]), 4),
		[ETM4_INPUTS] = FIELD_GET(TRCIDR5_NUMEXTIN, idr[5]),
		[ETM4_PE_COMPARATORS] = FIELD_GET(TRCIDR4_NUMPC, idr[4]),
		[ETM4_SELECTORS] = pairs ? 2 * (pairs + 1) : 0,
		[ETM4_SELECTOR_PAIRS] = pairs ? pairs + 1 : 0,
		[ETM4_SINGLE_SHOTS] = FIELD_GET(TRCIDR4_NUMSSCC, idr[4]),
		[ETM4_STATES] = states,
		[ETM4_TRANSITIONS] = states ? min(states - 1, 3U) : 0,
		[ETM4_VMIDS] = FIELD_GET(TRCIDR4_NUMVMIDC, idr[4]),
		[ETM4_BROADCASTS] = source->caps[CS_CAN_BRANCH_BROADCAST] &&
				    source->caps[CS_COMPARATORS],
		[ETM4_SYNC_PERIODS] = source->caps[CS_CAN_SYNC_PERIOD],
		[ETM4_TIMESTAMPS] = source->caps[CS_CAN_TIMESTAMP],
	};

	return amounts[amount];
}

/* Have @settings trace all that the CPU runs in the kernel and in user space. Any context. */
void etm4_reset_settings(struct etm4_settings *settings)
{
	memset(settings, 0, sizeof(*settings));
	settings->mode = MODE_STARTED;
	settings->ns_exlevel_vinst = is_kernel_in_hyp_mode() ? 0 : EXCLUDES_EL(2);
	settings->syncfreq = DEFAULT_SYNCFREQ;
	settings->event_vinst = ETM4_ALWAYS;
}

static void etm4_take_options(const struct etm4_settings *settings, struct cs_options *options)
{
	u32 mode = settings->mode, excluded = settings->ns_exlevel_vinst;

	options->are_hints = true;
	options->el0 = !(excluded & EXCLUDES_EL(0));
	options->el1 = !(excluded & EXCLUDES_EL(is_kernel_in_hyp_mode() ? 2 : 1));
	options->el2 = options->el1 && is_kernel_in_hyp_mode();
	options->branch_broadcast = mode & MODE_BRANCH_BROADCAST;
	options->cycle_counts = mode & MODE_CYCACC;
	options->contextid_el1 = mode & MODE_CTXID;
	options->contextid_el2 = mode & MODE_VMID && is_kernel_in_hyp_mode();
	options->timestamps = mode & MODE_TIMESTAMP;
	options->sparse_timestamps = true;
	options->return_stack = mode & MODE_RETURN_STACK;
	options->stall = mode & MODE_STALL;
	options->cycle_threshold = settings->cyc_threshold;
	/* A buffer that wraps is of no use without synchronisations, so 0 gives the fewest. */
	if (settings->syncfreq != DEFAULT_SYNCFREQ)
		options->sync_period = BIT(clamp_t(u32, settings->syncfreq ?: MAX_SYNCFREQ,
						   MIN_SYNCFREQ, MAX_SYNCFREQ));
}

static void etm4_add(struct cs_resources *resources, unsigned int reg, u64 value)
{
	resources->at[resources->count++] = (struct cs_resource){ reg, value };
}

static void etm4_take_comparators(const struct cs_source *source,
				  const struct etm4_settings *settings, struct cs_resources *to)
{
	unsigned int contexts = etm4_amount(source, ETM4_CONTEXTS), n;

	for (n = 0; n < etm4_amount(source, ETM4_ADDRESSES); n++) {
		etm4_add(to, TRCACVR(n), settings->acvr[n]);
		/* Both ends of a range need the same, and scripts mostly set that of the first. */
		etm4_add(to, TRCACATR(n), settings->use[n] == ETM4_RANGE ?
			 settings->acatr[n & ~1] ?: settings->acatr[n | 1] : settings->acatr[n]);
	}
	if (n) {
		etm4_add(to, TRCVIIECTLR, settings->viiectlr);
		etm4_add(to, TRCVISSCTLR, settings->vissctlr);
	}
	if (etm4_amount(source, ETM4_BROADCASTS))
		etm4_add(to, TRCBBCTLR, settings->bb_ctrl);
	for (n = 0; n < contexts; n++)
		etm4_add(to, TRCCIDCVR(n), settings->ctxid_pid[n]);
	for (n = 0; n < DIV_ROUND_UP(contexts, 4); n++)
		etm4_add(to, TRCCIDCCTLR(n), 0);
}

static void etm4_take_timing(const struct cs_source *source, const struct etm4_settings *settings,
			     struct cs_resources *to)
{
	unsigned int n;

	for (n = ETM4_ALWAYS + 1; n < etm4_amount(source, ETM4_SELECTORS); n++)
		etm4_add(to, TRCRSCTLR(n), settings->res_ctrl[n]);
	for (n = 0; n < etm4_amount(source, ETM4_COUNTERS); n++) {
		etm4_add(to, TRCCNTRLDVR(n), settings->cntrldvr[n]);
		etm4_add(to, TRCCNTCTLR(n), settings->cntr_ctrl[n]);
		etm4_add(to, TRCCNTVR(n), settings->cntr_val[n]);
	}
	for (n = 0; n < etm4_amount(source, ETM4_TRANSITIONS); n++)
		etm4_add(to, TRCSEQEVR(n), settings->seq_event[n]);
	if (n) {
		etm4_add(to, TRCSEQRSTEVR, settings->seq_reset_event);
		etm4_add(to, TRCSEQSTR, settings->seq_state);
	}
}

/* The most that a tracer can have: comparators, contexts, selectors, counters, and the rest. */
static_assert(2 * ETM4_MAX_COMPARATORS + 10 + 30 + 12 + 5 + 6 <= CS_MAX_RESOURCES);

static void etm4_take_resources(const struct cs_source *source,
				const struct etm4_settings *settings,
				bool strobes, struct cs_resources *to)
{
	etm4_add(to, TRCVICTLR,
		 settings->event_vinst | (settings->mode & MODE_STARTED ? TRCVICTLR_SSSTATUS : 0));
	if (etm4_amount(source, ETM4_SELECTORS))
		etm4_add(to, TRCEVENTCTL0R, settings->event);
	if (etm4_amount(source, ETM4_TIMESTAMPS))
		etm4_add(to, TRCTSCTLR, settings->event_ts);
	etm4_take_comparators(source, settings, to);
	if (!strobes)
		etm4_take_timing(source, settings, to);
}

static bool etm4_differs(const void *settings, const void *plain, size_t from)
{
	return memcmp(settings + from, plain + from, sizeof(struct etm4_settings) - from);
}

/*
 * Fill in @options, which may have a strobe, from the files of @source. If those need it, put
 * memory for kfree() in *@resources. Says why if that fails. May sleep; needs cs_sysfs_mutex.
 */
int cs_etm4_configure(const struct cs_source *source, struct cs_options *options,
		      struct cs_resources **resources)
{
	const struct etm4_settings *settings = per_cpu(etm4_settings, source->cpu);
	struct etm4_settings plain;

	lockdep_assert_held(&cs_sysfs_mutex);
	etm4_reset_settings(&plain);
	settings = settings ?: &plain;
	etm4_take_options(settings, options);
	if (settings->mode & MODE_STARTED &&
	    !etm4_differs(settings, &plain, offsetof(struct etm4_settings, acvr)))
		return 0;

	if (options->strobe_window &&
	    etm4_differs(settings, &plain, offsetof(struct etm4_settings, event_vinst)))
		return cs_refuse(-EINVAL, CS_INVALID,
				 "autofdo is enabled in configfs, and needs the counters and selectors that %s has been given",
				 source->csdev.name);
	if (!(settings->mode & MODE_STARTED) && !(u16)settings->vissctlr)
		cs_explain(&source->csdev, 0, CS_INVALID,
			   "%s will trace nothing: its mode lacks bit 27, and it has no addr_start",
			   source->csdev.name);
	*resources = kzalloc(sizeof(**resources), GFP_KERNEL);
	if (!*resources)
		return cs_no_memory("a tracer's resources");
	etm4_take_resources(source, settings, options->strobe_window, *resources);
	return 0;
}
