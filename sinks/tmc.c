// SPDX-License-Identifier: GPL-2.0
/* What every build of the TMC does alike. tmc.h has the states and the calling rules. */
#include "sinks/tmc.h"

/* cs_device_type::claim. The TMC may have been left running, and that trace is nobody's. */
const struct cs_fault *tmc_claim(struct cs_device *csdev)
{
	const struct cs_fault *fault = cs_claim(csdev);
	struct tmc *tmc = to_tmc(csdev->sink);

	if (fault)
		return fault;
	cs_writel(csdev, TMC_CTL, 0);
	if (cs_poll(csdev, TMC_STS, TMC_STS_TMCREADY, TMC_STS_TMCREADY, CS_TIMEOUT_US))
		return cs_disclaim_not_ready(csdev);

	tmc->sink.circular = NULL;
	tmc->unsettled = false;
	tmc->mode = TMC_MODE_CB;
	tmc->ffcr = TMC_FFCR_FORMATTED | TMC_FFCR_STOPONFL;
	cs_writel(csdev, TMC_MODE, tmc->mode);
	cs_writel(csdev, TMC_FFCR, tmc->ffcr);
	cs_writel(csdev, TMC_TRG, 0);
	cs_writel(csdev, TMC_BUFWM, 0);
	cs_writel(csdev, TMC_PSCR, 0);
	return NULL;
}

/* cs_device_type::disclaim. A circular buffer is still running when the system suspends. */
void tmc_disclaim(struct cs_device *csdev)
{
	struct tmc *tmc = to_tmc(csdev->sink);

	raw_spin_lock(&csdev->lock);
	if (xchg(&tmc->sink.circular, NULL))
		tmc_end_circular(tmc, tmc_halt(tmc));
	raw_spin_unlock(&csdev->lock);
	cs_disclaim(csdev);
}

/* Report what the TMC has failed to do in time, and return the error. */
int tmc_timed_out(struct tmc *tmc)
{
	struct cs_device *csdev = &tmc->sink.csdev;

	cs_fault(csdev, cs_readl(csdev, TMC_FFCR) & TMC_FFCR_FLUSHMAN ? &cs_not_flushed :
									&cs_not_ready);
	return -ETIMEDOUT;
}

/* Flush, and keep Running. Returns 0 or -ETIMEDOUT. */
int tmc_flush(struct tmc *tmc)
{
	tmc_request_flush(tmc, false);
	if (cs_poll(&tmc->sink.csdev, TMC_FFCR, TMC_FFCR_FLUSHMAN, 0, CS_TIMEOUT_US))
		return tmc_timed_out(tmc);
	return 0;
}

/* Let a CTI stop the TMC, which is Running, if @circular allows that. */
void tmc_listen(struct tmc *tmc, const struct cs_circular *circular)
{
	tmc_assert_locked(tmc);
	if (circular->stops_on_flush)
		cs_update(&tmc->sink.csdev, TMC_FFCR, &tmc->ffcr, TMC_FFCR_FORMATTED |
			  TMC_FFCR_STOPONFL | TMC_FFCR_FONFLIN | TMC_FFCR_FONTRIGEVT);
	cs_read_back(&tmc->sink.csdev, TMC_CTL);
}

/* cs_circular_ops::flush */
int tmc_circular_flush(struct cs_sink *sink)
{
	return tmc_flush(to_tmc(sink));
}

/*
 * Go to Stopped from any state but Disabled, trusting no shadow. If the flush does not finish,
 * go to Disabled. Returns STS, which lacks TMCReady if that fails too.
 */
u32 tmc_halt(struct tmc *tmc)
{
	struct cs_device *csdev = &tmc->sink.csdev;
	u32 status;

	/* Not modelled: a flush that a trigger or a crashed CPU has begun, and that takes time. */
	cs_poll(csdev, TMC_FFCR, TMC_FFCR_FLUSHMAN, 0, CS_TIMEOUT_US);
	tmc->ffcr = cs_readl(csdev, TMC_FFCR) & ~TMC_FFCR_FLUSHMAN;
	status = cs_readl(csdev, TMC_STS);
	if (!(status & TMC_STS_TMCREADY))
		status = tmc_flush_and_stop(tmc);
	if (status & TMC_STS_TMCREADY)
		return status;
	tmc_disable(tmc, false);
	return tmc_wait_ready(tmc) | (status & TMC_STS_FULL);
}

/* Go to Disabled after tmc_halt() has returned @status, and listen to no trigger. */
void tmc_end_circular(struct tmc *tmc, u32 status)
{
	tmc_disable(tmc, status & TMC_STS_TMCREADY);
	cs_update(&tmc->sink.csdev, TMC_FFCR, &tmc->ffcr, TMC_FFCR_FORMATTED | TMC_FFCR_STOPONFL);
	/* Not modelled: a reset before these writes arrive. */
	cs_read_back(&tmc->sink.csdev, TMC_CTL);
}

/* Return the bytes in the memory, in whole words. Those of a running ETR may be under way. */
size_t tmc_fill_level(struct tmc *tmc)
{
	tmc_assert_locked(tmc);
	return round_down((size_t)cs_readl(&tmc->sink.csdev, TMC_CBUFLEVEL) * TMC_WORD, tmc->word);
}

/* cs_sink_ops::level */
size_t tmc_level(struct cs_sink *sink)
{
	return clamp(tmc_fill_level(to_tmc(sink)), sink->consumed, sink->capacity);
}

/* Arm allows the pointers to be read in few other states. */
static bool tmc_is_disabled(struct cs_device *csdev)
{
	return !(cs_readl(csdev, TMC_CTL) & TMC_CTL_TRACECAPTEN) &&
	       cs_readl(csdev, TMC_STS) & TMC_STS_TMCREADY;
}

struct tmc_progress {
	struct cs_sink *sink;
	size_t unflushed;
};

/* The lock's holder may be waiting for this CPU, and is about to move the count anyway. */
static void tmc_read_progress(void *data)
{
	struct tmc_progress *progress = data;
	struct cs_sink *sink = progress->sink;

	if (!raw_spin_trylock(&sink->csdev.lock))
		return;
	if (sink->circular)
		progress->unflushed = tmc_fill_level(to_tmc(sink));
	else if (sink->running)
		progress->unflushed = sink->ops->level(sink) - sink->consumed;
	progress->unflushed -= min(progress->unflushed, sink->backlog);
	raw_spin_unlock(&sink->csdev.lock);
}

/* Scripts watch the pointers to see trace arrive, so a TMC that is in use gives counts instead. */
static ssize_t tmc_pointer_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	struct tmc_progress progress = { to_cs_device(dev)->sink };
	struct cs_device *csdev = &progress.sink->csdev;

	scoped_guard(mutex, &cs_mutex) {
		if (!csdev->users)
			break;
		if (container_of(attr, struct cs_register, attr)->low == TMC_RWP)
			cs_node_call(csdev->node, tmc_read_progress, &progress);
		return sysfs_emit(buf, "0x%lx\n",
				  READ_ONCE(progress.sink->rate.flushed) + progress.unflushed);
	}
	return cs_sysfs_show_register(dev, attr, buf);
}

#define TMC_POINTER(_name, ...) \
	(&((struct cs_register){ \
		__ATTR(_name, 0444, tmc_pointer_show, NULL), __VA_ARGS__, tmc_is_disabled \
	}).attr.attr)

static struct attribute *mgmt_attrs[] = {
	CS_REGISTER(rsz, TMC_RSZ),
	CS_REGISTER(sts, TMC_STS),
	CS_REGISTER(trg, TMC_TRG),
	CS_REGISTER(ctl, TMC_CTL),
	CS_REGISTER(mode, TMC_MODE),
	CS_REGISTER(ffsr, TMC_FFSR),
	CS_REGISTER(ffcr, TMC_FFCR),
	CS_REGISTER(pscr, TMC_PSCR),
	CS_REGISTER(authstatus, CS_AUTHSTATUS),
	CS_REGISTER(devid, CS_DEVID),
	TMC_POINTER(rrp, TMC_RRP, 0),
	TMC_POINTER(rwp, TMC_RWP, 0),
	TMC_POINTER(rrp, TMC_RRP, TMC_RRPHI),
	TMC_POINTER(rwp, TMC_RWP, TMC_RWPHI),
	CS_REGISTER(dba, TMC_DBALO, TMC_DBAHI),
	CS_REGISTER(axictl, TMC_AXICTL),
	NULL
};

/* Only an ETR has a bus, and pointers in two halves. */
static umode_t tmc_mgmt_is_visible(struct kobject *kobj, struct attribute *attr, int n)
{
	const struct cs_register *reg = container_of(attr, struct cs_register, attr.attr);

	if (to_cs_device(kobj_to_dev(kobj))->sink->system_memory)
		return reg->is_readable && !reg->high ? 0 : attr->mode;
	return reg->high || reg->low == TMC_AXICTL ? 0 : attr->mode;
}

const struct attribute_group tmc_mgmt_group = {
	.name = "mgmt",
	.attrs = mgmt_attrs,
	.is_visible = tmc_mgmt_is_visible,
};
