// SPDX-License-Identifier: GPL-2.0
/*
 * Running a CTI. It is held while it is enabled by hand, or while it has a mapping and sysfs traces
 * through one of its devices. Otherwise the driver leaves it alone, since debuggers use CTIs too.
 *
 * Unless it says otherwise, each function may sleep, and needs cs_mutex.
 */
#include "cti/cti.h"
#include "device/log.h"
#include "device/regs.h"

/* The CTI that shares this CPU's power, while it is held. */
static DEFINE_PER_CPU(struct cti *, cpu_ctis);

/* With interrupts off. */
static void cti_program(struct cti *cti)
{
	const struct cti_settings *settings = &cti->settings;
	struct cs_device *csdev = &cti->csdev;

	raw_spin_lock(&csdev->lock);
	cs_writel(csdev, CTIAPPCLEAR, ~settings->appset & cti_all_channels(cti));
	for (unsigned int n = 0; n < cti->nr_triggers; n++) {
		cs_writel(csdev, CTIINEN(n), settings->map[CTI_IN][n]);
		cs_writel(csdev, CTIOUTEN(n), settings->map[CTI_OUT][n]);
	}
	if (cti->has_asicctl)
		cs_writel(csdev, ASICCTL, settings->asicctl);
	cs_writel(csdev, CTIGATE, settings->gate);
	cs_writel(csdev, CTIAPPSET, settings->appset);
	cs_writel(csdev, CTICONTROL, 1);
	cs_read_back(csdev, CTICONTROL);
	raw_spin_unlock(&csdev->lock);
}

/* Not every debugger sets a claim tag. */
static bool cti_is_foreign(const struct cs_device *csdev)
{
	return cs_readl(csdev, CTICONTROL) & 1 && !cs_is_claimed(csdev);
}

static const struct cs_fault *cti_claim(struct cs_device *csdev)
{
	const struct cs_fault *fault = cti_is_foreign(csdev) ? &cs_debugged : cs_claim(csdev);

	if (fault)
		return fault;
	cs_writel(csdev, CTICONTROL, 0);
	cti_program(to_cti(csdev));
	return NULL;
}

/* The claim tags may lie in another power domain than the rest. */
static bool cti_is_claimed(const struct cs_device *csdev)
{
	return cs_is_claimed(csdev) && cs_readl(csdev, CTICONTROL) & 1;
}

/* A debugger that enables the CTI later should find no mapping. */
static void cti_disclaim(struct cs_device *csdev)
{
	cs_writel(csdev, CTICONTROL, 0);
	cs_writel(csdev, CTIAPPCLEAR, cti_all_channels(to_cti(csdev)));
	for (unsigned int n = 0; n < to_cti(csdev)->nr_triggers; n++) {
		cs_writel(csdev, CTIINEN(n), 0);
		cs_writel(csdev, CTIOUTEN(n), 0);
	}
	cs_disclaim(csdev);
}

/* Give @cti its operations. Called at probe, with no lock. */
void cti_init_type(struct cti *cti)
{
	cti->type.claim = cti_claim;
	cti->type.is_claimed = cti_is_claimed;
	cti->type.disclaim = cti_disclaim;
}

static struct cti *cti_from(const struct cs_device *csdev)
{
	return csdev->type->claim == cti_claim ? to_cti(csdev) : NULL;
}

/* Bring the hardware of the CTI @data, which is held, up to date. */
static void cti_restore(void *data)
{
	struct cti *cti = data;
	const struct cs_fault *fault = NULL;

	if (cti_is_claimed(&cti->csdev))
		cti_program(cti);
	else
		fault = cti_claim(&cti->csdev);
	if (fault)
		cs_fault(&cti->csdev, fault);
}

/* This CPU may have lost power, and its CTI too. On that CPU, in any context, with no lock. */
void cs_cti_cpu_woke(void)
{
	struct cti *cti;

	guard(irqsave)();
	cti = READ_ONCE(*this_cpu_ptr(&cpu_ctis));
	if (cti && READ_ONCE(cti->csdev.claimed) && !cti_is_claimed(&cti->csdev))
		cti_restore(cti);
}

/* Return the channels that @settings of @cti drive or listen to. Any context. */
u32 cti_channels_used(const struct cti *cti, const struct cti_settings *settings)
{
	u32 channels = 0;

	for (unsigned int n = 0; n < cti->nr_triggers; n++)
		channels |= settings->map[CTI_IN][n] | settings->map[CTI_OUT][n];
	return channels;
}

struct cti_survey {
	const struct cti *cti;
	u32 channels;
};

static void cti_survey_here(void *data)
{
	struct cti_survey *survey = data;
	const struct cs_device *csdev = &survey->cti->csdev;

	if (!cti_is_foreign(csdev))
		return;
	survey->channels = cs_readl(csdev, CTIAPPSET);
	for (unsigned int n = 0; n < survey->cti->nr_triggers; n++)
		survey->channels |= cs_readl(csdev, CTIINEN(n)) | cs_readl(csdev, CTIOUTEN(n));
}

/* Say why if a debugger uses one of @channels, anywhere in the matrix of @cti. */
int cti_check_channels(struct cti *cti, u32 channels)
{
	struct cs_device *csdev;
	int err;

	lockdep_assert_held(&cs_mutex);
	for_each_cs_device(csdev) {
		struct cti_survey survey = { cti_from(csdev) };

		if (!channels || !survey.cti || survey.cti->matrix != cti->matrix ||
		    cs_node_find_cpu(csdev->node) == -ENXIO)
			continue;
		err = cs_device_call(csdev, cti_survey_here, &survey);
		if (err)
			return err;
		if (survey.channels & channels)
			return cs_refuse_for(csdev, -EBUSY, CS_CLAIMED,
					     "a debugger uses channel %d at %s: choose another",
					     ffs(survey.channels & channels) - 1, csdev->name);
	}
	return 0;
}

static void cti_nothing(void *unused)
{
}

static int cti_set_held(struct cti *cti, bool held)
{
	int err = held ? cs_device_get_powered(&cti->csdev) : 0;

	if (err)
		return err;
	cti->held = held;
	if (cti->cpu >= 0)
		WRITE_ONCE(per_cpu(cpu_ctis, cti->cpu), held ? cti : NULL);
	if (held)
		return 0;
	/* The CPU may be in cs_cti_cpu_woke(). */
	cs_node_call(cti->csdev.node, cti_nothing, NULL);
	cs_device_put_powered(&cti->csdev);
	return 0;
}

static void cti_set_settings(struct cti *cti, const struct cti_settings *settings)
{
	raw_spin_lock_irq(&cti->csdev.lock);
	cti->settings = *settings;
	raw_spin_unlock_irq(&cti->csdev.lock);
}

static int cti_check_outputs(const struct cti *cti, const struct cti_settings *settings)
{
	for (unsigned int n = 0; n < cti->nr_triggers; n++)
		if (cti->halting & BIT(n) && settings->map[CTI_OUT][n])
			return cs_refuse_for(&cti->csdev, -EINVAL, CS_INVALID,
					     "output %u of %s would halt a core, which only a debugger can restart",
					     n, cti->csdev.name);
	return 0;
}

/*
 * Give @cti @settings, which may be its present ones, and hold it or let it go as its counts
 * now say. After a refusal nothing has changed.
 */
int cti_change(struct cti *cti, const struct cti_settings *settings)
{
	const struct cti_settings old = cti->settings;
	u32 used = cti_channels_used(cti, settings) | settings->appset;
	u32 checked = cti_channels_used(cti, &old) | old.appset;
	bool held = cti->enables || (cti->sessions && used);
	int err;

	lockdep_assert_held(&cs_mutex);
	err = cti_check_outputs(cti, settings);
	if (!err)
		err = cti_check_channels(cti, held && !cti->held ? used : used & ~checked);
	if (err)
		return err;

	cti_set_settings(cti, settings);
	err = held == cti->held ? 0 : cti_set_held(cti, held);
	if (err)
		cti_set_settings(cti, &old);
	else if (held)
		cs_node_call(cti->csdev.node, cti_restore, cti);
	return err;
}

struct cti_word {
	const struct cs_device *csdev;
	unsigned int reg;
	u32 value;
};

static void cti_write_here(void *data)
{
	const struct cti_word *word = data;

	if (!cti_is_claimed(word->csdev))
		return;
	cs_writel(word->csdev, word->reg, word->value);
	cs_read_back(word->csdev, CTICONTROL);
}

/* Write @value to @reg, which holds no setting, if @cti is held. Says why if that fails. */
int cti_write(struct cti *cti, unsigned int reg, u32 value)
{
	struct cti_word word = { &cti->csdev, reg, value };

	lockdep_assert_held(&cs_mutex);
	return cti->held ? cs_device_call(&cti->csdev, cti_write_here, &word) : 0;
}

/* Count a session in or out at each CTI of @target. Returns the first error. */
static int cti_count_session(const struct cs_device *target, int delta)
{
	struct cs_device *csdev;
	int first = 0, err;

	lockdep_assert_held(&cs_mutex);
	for_each_cs_device(csdev) {
		struct cti *cti = cti_from(csdev);

		/* A CTI that has come since the session began was not counted. */
		if (!cti || !cs_device_is_associated(csdev,
						     target) || (delta < 0 && !cti->sessions))
			continue;
		cti->sessions += delta;
		err = delta > 0 || cti->held ? cti_change(cti, &cti->settings) : 0;
		if (!first)
			first = err;
	}
	return first;
}

/* A sysfs session has @csdev: run its CTIs, or say why not. cs_cti_put() follows even an error. */
int cs_cti_get(const struct cs_device *csdev)
{
	return cti_count_session(csdev, 1);
}

/* Undo cs_cti_get(). */
void cs_cti_put(const struct cs_device *csdev)
{
	cti_count_session(csdev, -1);
}
