/* SPDX-License-Identifier: GPL-2.0 */
/* The ETMv4 tracer and ETE, through memory or through system registers. */
#ifndef CS_SOURCES_ETM4_H
#define CS_SOURCES_ETM4_H

#include <linux/io-64-nonatomic-lo-hi.h>

#include "device/log.h"
#include "device/regs.h"
#include "sources/etm4-config.h"
#include "sources/source.h"

#define DEVARCH_ETM4		0x47704a13U
#define DEVARCH_ETE		0x47705a13U
#define DEVARCH_REVISION	GENMASK(19, 16)

#define ETM4_TIMEOUT_US		100

/* The tracer shares its CPU's power, so its registers are used only there, with interrupts off. */
struct etm4 {
	struct cs_source source;
	u32 idr[ETM4_NR_IDRS];
	u32 trcidr3;			/* as it reads, which an erratum can make wrong */
	u32 devarch;
	u32 periphid;			/* if the bus has told it */
	u32 authstatus;			/* as it was last read */
	bool skip_power_up;		/* TRCPDCR must not be touched */
	bool has_os_lock;		/* of its own, so that it does not follow the CPU's */
	bool is_hip08;
	bool throttled;			/* the Hip08 has been slowed down */
	bool draining;			/* it was paused, but did not become idle in time */
	bool has_filter;		/* the CPU is traced only where its TRFCR allows */

	/* The shadows. The serial is 0 after filters or a strobe, which change as it runs. */
	struct cs_config config;
	struct etm4_view view, next_view;
	u64 overridden;			/* the serial of one that came with resources, or 0 */
};

static inline struct etm4 *to_etm4(struct cs_source *source)
{
	return container_of(source, struct etm4, source);
}

static inline void etm4_write64(const struct cs_device *csdev, unsigned int reg, u64 value)
{
	if (csdev->base)
		lo_hi_writeq_relaxed(value, csdev->base + reg);
	else
		cs_sysreg_write(reg, value);
}

static inline int etm4_wait_idle(const struct cs_device *csdev)
{
	const u32 stopped = TRCSTATR_IDLE | TRCSTATR_PMSTABLE;

	return cs_poll(csdev, TRCSTATR, stopped, stopped, ETM4_TIMEOUT_US);
}

static inline void etm4_hold_power(struct etm4 *etm, bool hold)
{
	if (!etm->skip_power_up)
		cs_writel(&etm->source.csdev, TRCPDCR, hold ? TRCPDCR_PU : 0);
}

/* Let the CPU show the tracer nothing more, from the next ISB on. */
static inline void etm4_prohibit(const struct etm4 *etm)
{
	if (etm->has_filter)
		cs_set_trfcr(0);
}

static __always_inline void etm4_disable(struct etm4 *etm)
{
	/* Every earlier instruction has to be traced before the tracer stops. */
	dsb(sy);
	cs_trace_barrier();
	cs_reg_write(&etm->source.csdev, TRCPRGCTLR, 0);
}

static inline bool etm4_is_allowed(struct etm4 *etm)
{
	u32 status = cs_reg_read(&etm->source.csdev, CS_AUTHSTATUS);

	WRITE_ONCE(etm->authstatus, status);
	/* A block that is dead reads as all zeros or all ones. */
	return (status & CS_AUTHSTATUS_NSNID) == CS_AUTHSTATUS_NSNID && status != U32_MAX;
}

/* etm4.c */
extern const struct cs_source_ops etm4_ops;

/* etm4-setup.c */
const struct cs_fault *etm4_check(struct cs_source *source);
void etm4_wake(struct cs_source *source);
int etm4_init(struct cs_source *source);
void etm4_release(struct cs_source *source);

#endif
