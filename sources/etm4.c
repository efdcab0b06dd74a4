// SPDX-License-Identifier: GPL-2.0
/*
 * Running an ETMv4, or an ETE, which differs little. It is programmed in full once,
 * and after that only where a recording differs from the last. It can lose power
 * with its CPU whenever it is not tracing, which each start has to find out.
 */
#include "sources/etm4.h"
#include "sources/etm4-scan.h"
#include "sources/etm4-walk.h"

/* A reset sets the OS lock. Where the lock is the CPU's, the kernel has cleared it since. */
static bool etm4_was_reset(const struct etm4 *etm)
{
	if (!etm->has_os_lock)
		return !cs_is_claimed(&etm->source.csdev);
	return cs_reg_read(&etm->source.csdev, TRCOSLSR) & TRCOSLSR_OSLK;
}

/* cs_update() for a tracer that may have system registers. */
static void etm4_update(const struct cs_device *csdev, unsigned int reg, u32 *shadow, u32 value)
{
	if (*shadow != value)
		cs_reg_write(csdev, reg, value);
	*shadow = value;
}

/* What a counter or the sequencer does matters only to a configuration that uses it. */
static bool etm4_matters(const struct cs_config *config, unsigned int reg)
{
	if (reg >= ETM4_CNTRLDVR0)
		reg -= ETM4_CNTRLDVR0 - ETM4_CNTCTLR0;
	return reg < ETM4_SEQEVR0 || config->regs[reg];
}

static void etm4_program_options(struct etm4 *etm, const struct cs_config *config)
{
	static const u16 offsets[ETM4_VICTLR] = {
		[ETM4_CONFIGR] = TRCCONFIGR,
		[ETM4_TSCTLR] = TRCTSCTLR,
		[ETM4_CCCTLR] = TRCCCCTLR,
		[ETM4_SYNCPR] = TRCSYNCPR,
		[ETM4_STALLCTLR] = TRCSTALLCTLR,
		[ETM4_SEQEVR0] = TRCSEQEVR(0),
		[ETM4_CNTCTLR0] = TRCCNTCTLR(0), TRCCNTCTLR(1), TRCCNTCTLR(2),
		[ETM4_CNTRLDVR0] = TRCCNTRLDVR(0), TRCCNTRLDVR(1), TRCCNTRLDVR(2),
	};
	const struct cs_device *csdev = &etm->source.csdev;

	for (unsigned int i = 0; i < ARRAY_SIZE(offsets); i++)
		if (etm4_matters(config, i))
			etm4_update(csdev, offsets[i], &etm->config.regs[i], config->regs[i]);
	etm->config.regs[ETM4_VICTLR] = config->regs[ETM4_VICTLR];
}

static void etm4_program_view(struct etm4 *etm, const struct etm4_view *view)
{
	const struct cs_device *csdev = &etm->source.csdev;

	etm4_update(csdev, TRCVICTLR, &etm->view.victlr, view->victlr);
	etm4_update(csdev, TRCVIIECTLR, &etm->view.viiectlr, view->viiectlr);
	etm4_update(csdev, TRCVISSCTLR, &etm->view.vissctlr, view->vissctlr);
	for (unsigned int i = 0; i < view->nr_addresses; i++) {
		if (etm->view.acvr[i] != view->acvr[i])
			etm4_write64(csdev, TRCACVR(i), view->acvr[i]);
		etm->view.acvr[i] = view->acvr[i];
	}
}

static void etm4_restore_strobe(struct etm4 *etm, const struct cs_strobe_state *strobe)
{
	const struct cs_device *csdev = &etm->source.csdev;
	const u32 *reload = &etm->config.regs[ETM4_CNTRLDVR0];

	cs_reg_write(csdev, TRCCNTVR(ETM4_WINDOW_COUNTER),
		     strobe->known ? strobe->cycles : reload[ETM4_WINDOW_COUNTER]);
	cs_reg_write(csdev, TRCCNTVR(ETM4_PERIOD_COUNTER),
		     strobe->known ? strobe->windows : reload[ETM4_PERIOD_COUNTER]);
	cs_reg_write(csdev, TRCSEQSTR, !strobe->known || strobe->open ? ETM4_OPEN_STATE : 0);
}

/* The options still choose the levels, and a strobe the event. */
static void etm4_program_resources(struct etm4 *etm, const struct cs_config *config,
				   const struct cs_resources *resources)
{
	u32 from_user = TRCVICTLR_SSSTATUS | (etm4_strobes(config) ? 0 : TRCVICTLR_EVENT);
	const struct cs_device *csdev = &etm->source.csdev;

	for (unsigned int i = 0; i < resources->count; i++) {
		struct cs_resource next = resources->at[i];

		if (next.reg == TRCVICTLR)
			next.value = (next.value & from_user) |
				     (config->regs[ETM4_VICTLR] & ~from_user);
		if (next.reg >= TRCACVR(0) && next.reg < TRCCIDCCTLR(0))
			etm4_write64(csdev, next.reg, next.value);
		else
			cs_reg_write(csdev, next.reg, next.value);
	}
	etm->overridden = config->serial;
	etm->config.serial = 0;
}

static void etm4_save_resources(struct etm4 *etm, struct cs_resources *resources)
{
	for (unsigned int i = 0; i < resources->count; i++) {
		unsigned int reg = resources->at[i].reg;

		if (reg == TRCVICTLR || reg == TRCSEQSTR ||
		    (reg >= TRCCNTVR(0) && reg <= TRCCNTVR(3)))
			resources->at[i].value = cs_reg_read(&etm->source.csdev, reg);
	}
}

static noinline int etm4_program(struct etm4 *etm, const struct cs_config *config,
				 const struct cs_filters *filters)
{
	struct etm4_view *view = &etm->next_view;

	etm4_view(config, filters, view);
	if (view->nr_addresses > etm->source.caps[CS_COMPARATORS])
		return cs_source_lacks_comparators(&etm->source);

	/* Another session's resources have left the shadows wrong. */
	if (unlikely(etm->overridden) && etm->overridden != config->serial &&
	    etm4_init(&etm->source))
		return -ETIMEDOUT;
	etm4_program_options(etm, config);
	etm4_program_view(etm, view);
	if (etm4_strobes(config))
		etm4_restore_strobe(etm, &filters->strobe);
	etm->config.serial = filters->count || etm4_strobes(config) ? 0 : config->serial;
	if (unlikely(filters->resources))
		etm4_program_resources(etm, config, filters->resources);
	return 0;
}

/* Note what the stopped tracer has changed. */
static noinline void etm4_save_progress(struct etm4 *etm, struct cs_filters *filters)
{
	const struct cs_device *csdev = &etm->source.csdev;

	if (filters->resources)
		etm4_save_resources(etm, filters->resources);
	if (etm->view.vissctlr) {
		etm->view.victlr = cs_reg_read(csdev, TRCVICTLR);
		filters->ssstatus = etm->view.victlr & TRCVICTLR_SSSTATUS ? CS_SS_STARTED :
									    CS_SS_STOPPED;
	}
	if (etm4_strobes(&etm->config))
		filters->strobe = (struct cs_strobe_state){
			.known = true,
			.open = cs_reg_read(csdev, TRCSEQSTR) == ETM4_OPEN_STATE,
			.cycles = cs_reg_read(csdev, TRCCNTVR(ETM4_WINDOW_COUNTER)),
			.windows = cs_reg_read(csdev, TRCCNTVR(ETM4_PERIOD_COUNTER)),
		};
}

static __always_inline int etm4_enable(struct etm4 *etm)
{
	struct cs_device *csdev = &etm->source.csdev;
	int err;

	/* An ETE changes TRCRSR as it runs. */
	if (etm4_is_ete(etm->idr))
		cs_reg_write(csdev, TRCRSR, TRCRSR_TA);
	/* The first packets already depend on TRFCR, and on any other system register. */
	if (etm->has_filter || !csdev->base)
		isb();
	cs_reg_write(csdev, TRCPRGCTLR, TRCPRGCTLR_EN);
	err = cs_poll(csdev, TRCSTATR, TRCSTATR_IDLE, 0, ETM4_TIMEOUT_US);
	if (err) {
		etm4_disable(etm);
		cs_fault(csdev, CS_FAULT(CS_STUCK, "does not start"));
	}
	/* Nothing may run before the tracer is watching. Not modelled: an early instruction. */
	isb();
	return err;
}

static void etm4_throttle(struct etm4 *etm, bool throttled)
{
	if (unlikely(throttled != etm->throttled))
		cs_throttle_hip08(throttled);
	etm->throttled = throttled;
}

static int etm4_start(struct cs_source *source, const struct cs_config *config,
		      const struct cs_filters *filters, bool paused)
{
	struct etm4 *etm = to_etm4(source);
	int err;

	lockdep_assert_irqs_disabled();
	err = source->ready && !etm4_was_reset(etm) ? 0 : cs_source_revive(source);
	if (err)
		return err;
	if (config->serial != etm->config.serial || filters->count) {
		err = etm4_program(etm, config, filters);
		if (err)
			return err;
	}

	etm4_hold_power(etm, true);
	if (etm->has_filter) {
		cs_set_trfcr(config->regs[ETM4_TRFCR]);
		cs_exclude_guests();
	}
	etm4_throttle(etm, config->regs[ETM4_THROTTLE]);
	etm->draining = false;
	err = paused ? 0 : etm4_enable(etm);
	if (err) {
		etm4_prohibit(etm);
		etm4_throttle(etm, false);
		etm4_hold_power(etm, false);
		source->ready = false;
	}
	return err;
}

/* The counters and the start/stop state do not change while the tracer is paused. */
static int etm4_pause(struct cs_source *source, bool paused)
{
	struct etm4 *etm = to_etm4(source);

	if (paused) {
		etm4_disable(etm);
		/*
		 * A guest is about to run, or the sink to stop, and a Cortex-A53 answers a flush
		 * too early (erratum 853172). A failure shows at the resume.
		 */
		etm->draining = etm4_wait_idle(&source->csdev);
		return 0;
	}
	if (!etm->draining || !etm4_wait_idle(&source->csdev))
		return etm4_enable(etm);
	cs_fault(&source->csdev, &cs_not_idle);
	return -ETIMEDOUT;
}

static int etm4_stop(struct cs_source *source, struct cs_filters *filters)
{
	struct cs_device *csdev = &source->csdev;
	struct etm4 *etm = to_etm4(source);
	int err;

	lockdep_assert_irqs_disabled();
	etm4_prohibit(etm);
	etm4_disable(etm);
	err = etm4_wait_idle(csdev);
	if (!err && unlikely(!etm->config.serial))
		etm4_save_progress(etm, filters);
	etm4_throttle(etm, false);
	etm4_hold_power(etm, false);
	/* Nothing in the trace tells that tracing was forbidden. */
	if (!err && unlikely(!etm4_is_allowed(etm)))
		err = -ENODEV;
	/* A tracer that is not idle cannot be programmed, so the next start has to wait for it. */
	source->ready = !err;
	return err;
}

static void etm4_configure(struct cs_source *source, const struct cs_options *options,
			   struct cs_config *config)
{
	etm4_config(to_etm4(source)->idr, options, config);
	config->regs[ETM4_TRFCR] = etm4_trace_filter(options, is_kernel_in_hyp_mode());
	config->regs[ETM4_THROTTLE] = options->stall && to_etm4(source)->is_hip08;
}

/*
 * perf shows a branch only when it knows what follows, and would hold back each record's
 * last one. So a record ends in Discard and Trace On, which carry no instruction.
 */
#define END_MARK	(EXTENSION | DISCARD << 8 | TRACE_ON << 16)

const struct cs_source_ops etm4_ops = {
	.check = etm4_check,
	.wake = etm4_wake,
	.init = etm4_init,
	.release = etm4_release,
	.configure = etm4_configure,
	.start = etm4_start,
	.pause = etm4_pause,
	.stop = etm4_stop,
	.overflowed = etm4_overflowed,
	.search = etm4_search,
	.end_mark = END_MARK,
	.sync = { SYNC_ZEROS, 2, { EXTENSION, OVERFLOW } },
};
