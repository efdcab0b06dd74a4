// SPDX-License-Identifier: GPL-2.0
/* Finding out what an ETMv4 or ETE has, and bringing it to a known state. */
#include <asm/cputype.h>

#include "sources/etm4.h"

#define PERIPHID_HIP08	0xb6d01
#define PERIPHID_PART	GENMASK(19, 0)

static void etm4_clear_each(const struct cs_device *csdev, unsigned int first, unsigned int count)
{
	while (count--)
		cs_reg_write(csdev, first + 4 * count, 0);
}

/* Resources come out of reset in an unknown state, and could raise events. */
static void etm4_init_resources(struct etm4 *etm)
{
	const struct cs_device *csdev = &etm->source.csdev;
	unsigned int counters = FIELD_GET(TRCIDR5_NUMCNTR, etm->idr[5]);
	unsigned int states = FIELD_GET(TRCIDR5_NUMSEQSTATE, etm->idr[5]);
	unsigned int single_shots = FIELD_GET(TRCIDR4_NUMSSCC, etm->idr[4]), i;
	unsigned int inputs = FIELD_GET(TRCIDR5_NUMEXTINSEL, etm->idr[5]);
	const u16 *caps = etm->source.caps;

	etm4_clear_each(csdev, TRCRSCTLR(2), 2 * FIELD_GET(TRCIDR4_NUMRSPAIR, etm->idr[4]));
	etm4_clear_each(csdev, TRCSSCCR(0), single_shots);
	etm4_clear_each(csdev, TRCSSCSR(0), single_shots);
	etm4_clear_each(csdev, TRCCNTCTLR(0), counters);
	etm4_clear_each(csdev, TRCCNTRLDVR(0), counters);
	etm4_clear_each(csdev, TRCCNTVR(0), counters);
	if (states) {
		etm4_clear_each(csdev, TRCSEQEVR(0), states - 1);
		cs_reg_write(csdev, TRCSEQRSTEVR, 0);
		cs_reg_write(csdev, TRCSEQSTR, 0);
	}
	/* An ETMv4 has all its input selectors in one register. */
	etm4_clear_each(csdev, TRCEXTINSELR(0), etm4_is_ete(etm->idr) ? inputs : min(inputs, 1U));

	for (i = 0; i < min_t(u16, caps[CS_COUNTERS], 3); i++)
		cs_reg_write(csdev, TRCRSCTLR(ETM4_COUNTER0_DUE + i), TRCRSCTLR_COUNTER(i));
	if (caps[CS_CAN_STROBE])
		cs_reg_write(csdev, TRCRSCTLR(ETM4_WINDOW_OPEN), TRCRSCTLR_STATE(ETM4_OPEN_STATE));
}

/* Each register that has a shadow becomes zero, as the shadow does. No TRCSYNCPR value is zero. */
static void etm4_init_controls(struct etm4 *etm)
{
	const struct cs_device *csdev = &etm->source.csdev;
	unsigned int comparators = etm->source.caps[CS_COMPARATORS], i;
	const u32 *idr = etm->idr;

	memset(&etm->config, 0, sizeof(etm->config));
	memset(&etm->view, 0, sizeof(etm->view));
	etm->overridden = 0;

	if (idr[5] & TRCIDR5_TRACEIDSIZE)
		cs_reg_write(csdev, TRCTRACEIDR, etm->source.trace_id);
	cs_reg_write(csdev, TRCCONFIGR, 0);
	cs_reg_write(csdev, TRCAUXCTLR, 0);
	if (idr[4] & TRCIDR4_NUMRSPAIR)
		cs_reg_write(csdev, TRCEVENTCTL0R, 0);
	/* Where an ETE has the bit, it sends nothing to the trace bus without it. */
	cs_reg_write(csdev, TRCEVENTCTL1R,
		     etm4_is_ete(idr) && idr[5] & TRCIDR5_OE ? TRCEVENTCTL1R_OE : 0);
	cs_reg_write(csdev, TRCVICTLR, 0);
	if (idr[0] & TRCIDR0_TSSIZE)
		cs_reg_write(csdev, TRCTSCTLR, 0);
	if (idr[0] & TRCIDR0_TRCCCI)
		cs_reg_write(csdev, TRCCCCTLR, 0);
	if (idr[3] & TRCIDR3_NUMPROC)
		cs_reg_write(csdev, TRCPROCSELR, 0);
	if (idr[3] & TRCIDR3_STALLCTL)
		cs_reg_write(csdev, TRCSTALLCTLR, 0);
	if (idr[4] & TRCIDR4_NUMPC)
		cs_reg_write(csdev, TRCVIPCSSCTLR, 0);
	if (!comparators)
		return;

	if (idr[0] & TRCIDR0_TRCBB)
		cs_reg_write(csdev, TRCBBCTLR, 0);
	cs_reg_write(csdev, TRCVIIECTLR, 0);
	cs_reg_write(csdev, TRCVISSCTLR, 0);
	for (i = 0; i < comparators; i++) {
		etm4_write64(csdev, TRCACVR(i), 0);
		etm4_write64(csdev, TRCACATR(i), 0);
	}
}

/* cs_source_ops::wake. Under the OS lock, an access to a trace register can abort. */
void etm4_wake(struct cs_source *source)
{
	const struct cs_device *csdev = &source->csdev;
	const u32 own_and_set = TRCOSLSR_OSLM | TRCOSLSR_OSLK;

	lockdep_assert_irqs_disabled();
	if ((cs_reg_read(csdev, TRCOSLSR) & own_and_set) != own_and_set)
		return;
	source->ready = false;
	cs_set_locked(csdev, false);
	cs_reg_write(csdev, TRCOSLAR, 0);
	cs_set_locked(csdev, true);
}

static bool etm4_is_hip08(const struct etm4 *etm)
{
	const struct cs_device *csdev = &etm->source.csdev;
	u32 periphid = etm->periphid;

	for (unsigned int i = 0; !etm->periphid && csdev->base && i < 3; i++)
		periphid |= (cs_readl(csdev, CS_PIDR(i)) & 0xff) << 8 * i;
	return IS_ENABLED(CONFIG_ARM64) && (periphid & PERIPHID_PART) == PERIPHID_HIP08;
}

static void etm4_identify(struct etm4 *etm)
{
	struct cs_source *source = &etm->source;

	etm4_wake(source);
	for (unsigned int i = 0; i < ETM4_NR_IDRS; i++)
		etm->idr[i] = cs_reg_read(&source->csdev, TRCIDR(i));
	etm->trcidr3 = etm->idr[3];
	etm->idr[3] = etm4_correct_trcidr3(etm->trcidr3, read_cpuid_id());
	etm->devarch = cs_reg_read(&source->csdev, CS_DEVARCH);
	etm->has_os_lock = cs_reg_read(&source->csdev, TRCOSLSR) & TRCOSLSR_OSLM;
	etm->is_hip08 = etm4_is_hip08(etm);
	etm->has_filter = cs_has_trfcr();
	source->reveals_kernel = !etm->has_filter;
	etm4_caps(etm->idr, source->caps);
	source->caps[CS_CAN_STALL] |= etm->is_hip08;
	source->known = true;
}

/* cs_source_ops::check */
const struct cs_fault *etm4_check(struct cs_source *source)
{
	struct etm4 *etm = to_etm4(source);
	bool allowed;
	u32 devarch;

	lockdep_assert_irqs_disabled();
	allowed = etm4_is_allowed(etm);
	if (source->known && allowed)
		return NULL;
	devarch = cs_reg_read(&source->csdev, CS_DEVARCH) & ~DEVARCH_REVISION;
	if (devarch != DEVARCH_ETM4 && devarch != DEVARCH_ETE)
		return CS_FAULT(CS_DEAD, "does not answer as an ETMv4");
	if (!source->known)
		etm4_identify(etm);
	if (allowed)
		return NULL;
	return CS_FAULT(CS_FORBIDDEN, "firmware or a fuse forbids it to trace (TRCAUTHSTATUS)");
}

/* cs_source_ops::init */
int etm4_init(struct cs_source *source)
{
	struct cs_device *csdev = &source->csdev;
	struct etm4 *etm = to_etm4(source);

	etm4_prohibit(etm);
	etm4_disable(etm);
	if (etm4_wait_idle(csdev))
		return -ETIMEDOUT;

	etm4_init_controls(etm);
	etm4_init_resources(etm);
	return 0;
}

/* cs_source_ops::release */
void etm4_release(struct cs_source *source)
{
	/* An earlier kernel may have asked for power. */
	etm4_hold_power(to_etm4(source), false);
	cs_disclaim(&source->csdev);
}
