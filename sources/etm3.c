// SPDX-License-Identifier: GPL-2.0
/*
 * Running an ETMv3 or a PTM. It traces whenever it is not being programmed, so
 * ETMCR_PROGRAM is its switch. As with an ETMv4, only what differs from the last
 * recording is written, and each start has to find out whether it lost power.
 */
#include "sources/etm3.h"

/* A reset powers the tracer down, which shows even if a debugger has read ETMPDSR since. */
static bool etm3_is_ready(struct etm3 *etm)
{
	etm3_wake(&etm->source);
	return etm->source.ready && (cs_readl(&etm->source.csdev, ETMCR) &
				     (ETMCR_POWER_DOWN | ETMCR_PROGRAM)) == ETMCR_PROGRAM;
}

static noinline int etm3_program(struct etm3 *etm, const struct cs_config *config,
				 const struct cs_filters *filters)
{
	const struct cs_device *csdev = &etm->source.csdev;
	struct etm3_view *view = &etm->next_view;

	etm3_view(&etm->id, config, filters, view);
	if (view->nr_addresses > etm->source.caps[CS_COMPARATORS])
		return cs_source_lacks_comparators(&etm->source);

	if (etm->cr != config->regs[ETM3_CR]) {
		etm->cr = config->regs[ETM3_CR];
		cs_writel(csdev, ETMCR, etm->cr | ETMCR_PROGRAM);
	}
	cs_update(csdev, ETMTECR1, &etm->view.tecr1, view->tecr1);
	cs_update(csdev, ETMTSSCR, &etm->view.tsscr, view->tsscr);
	/* No access type is 0, so each is written before its first use. */
	for (unsigned int i = 0; i < view->nr_addresses; i++) {
		cs_update(csdev, ETMACVR(i), &etm->view.acvr[i], view->acvr[i]);
		cs_update(csdev, ETMACTR(i), &etm->view.actr[i], view->actr[i]);
	}
	etm->status = cs_filters_are_started(filters) ? ETMSR_STARTED : 0;
	etm->serial = filters->count ? 0 : config->serial;
	return 0;
}

static int etm3_enable(struct etm3 *etm)
{
	struct cs_device *csdev = &etm->source.csdev;
	int err;

	/* The start/stop state is reset unless ETMSR is written. */
	if (etm->view.tsscr)
		cs_writel(csdev, ETMSR, etm->status & ETMSR_STARTED);
	cs_writel(csdev, ETMCR, etm->cr);
	err = cs_poll(csdev, ETMSR, ETMSR_PROGRAM, 0, ETM3_TIMEOUT_US);
	if (err) {
		cs_writel(csdev, ETMCR, etm->cr | ETMCR_PROGRAM);
		cs_fault(csdev, CS_FAULT(CS_STUCK, "does not start"));
	}
	/* Nothing may run before the tracer is watching. Not modelled: an early instruction. */
	isb();
	return err;
}

static void etm3_disable(struct etm3 *etm)
{
	cs_writel(&etm->source.csdev, ETMCR, etm->cr | ETMCR_PROGRAM);
}

static int etm3_start(struct cs_source *source, const struct cs_config *config,
		      const struct cs_filters *filters, bool paused)
{
	struct etm3 *etm = to_etm3(source);
	int err = etm3_is_ready(etm) ? 0 : cs_source_revive(source);

	if (!err && (config->serial != etm->serial || filters->count))
		err = etm3_program(etm, config, filters);
	if (err)
		return err;

	etm->overflowed = false;
	etm->draining = false;
	err = paused ? 0 : etm3_enable(etm);
	source->ready = !err;
	return err;
}

static int etm3_pause(struct cs_source *source, bool paused)
{
	struct etm3 *etm = to_etm3(source);

	if (paused) {
		etm3_disable(etm);
		/* The sink may be about to stop. A failure shows at the resume or the stop. */
		etm->draining = etm3_wait_idle(etm);
		return 0;
	}
	if (!etm->draining || !etm3_wait_idle(etm))
		return etm3_enable(etm);
	cs_fault(&source->csdev, &cs_not_idle);
	return -ETIMEDOUT;
}

static int etm3_stop(struct cs_source *source, struct cs_filters *filters)
{
	struct etm3 *etm = to_etm3(source);
	int err;

	lockdep_assert_irqs_disabled();
	etm3_disable(etm);
	err = etm3_wait_idle(etm);
	if (!err && etm->view.tsscr)
		filters->ssstatus = etm->status & ETMSR_STARTED ? CS_SS_STARTED : CS_SS_STOPPED;
	/* Nothing in the trace tells that tracing was forbidden. */
	if (!err && !etm3_is_allowed(etm))
		err = -ENODEV;
	source->ready = !err && !(etm->status & ETMSR_OVERFLOW);
	return err;
}

static void etm3_configure(struct cs_source *source, const struct cs_options *options,
			   struct cs_config *config)
{
	etm3_config(&to_etm3(source)->id, options, TASK_SIZE, config);
}

static bool etm3_has_overflowed(const struct cs_search *search, struct cs_source *source)
{
	const struct etm3 *etm = to_etm3(source);

	return etm->overflowed ||
	       etm3_overflowed(&etm->id, etm->cr, search->ring, search->pos, search->size);
}

const struct cs_source_ops etm3_ops = {
	.check = etm3_check,
	.wake = etm3_wake,
	.init = etm3_init,
	.release = etm3_release,
	.configure = etm3_configure,
	.start = etm3_start,
	.pause = etm3_pause,
	.stop = etm3_stop,
	.overflowed = etm3_has_overflowed,
	/* The I-sync of the next record tells that tracing begins again. */
	.sync = { ETM3_SYNC_ZEROS },
};
