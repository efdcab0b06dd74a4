/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The registers of the ETMv3 (Arm IHI 0014) and of the PTM (Arm IHI 0035), which has a
 * subset, and the values that options and filters call for. Pure logic: any context, no lock.
 */
#ifndef CS_SOURCES_ETM3_CONFIG_H
#define CS_SOURCES_ETM3_CONFIG_H

#include <linux/bitfield.h>
#include <linux/bits.h>

#include "lib/options.h"

#define ETMCR			0x000
#define  ETMCR_POWER_DOWN	BIT(0)
#define  ETMCR_BROADCAST	BIT(8)
#define  ETMCR_PROGRAM		BIT(10)
#define  ETMCR_PORT_ENABLE	BIT(11)
#define  ETMCR_CYCLE_ACCURATE	BIT(12)
#define  ETMCR_CONTEXTID_SIZE	GENMASK(15, 14)
#define  ETMCR_TIMESTAMPS	BIT(28)
#define  ETMCR_RETURN_STACK	BIT(29)
#define  ETMCR_PORT		(BIT(21) | GENMASK(17, 16) | BIT(13) | GENMASK(6, 4))
#define ETMCCR			0x004
#define  ETMCCR_PAIRS		GENMASK(3, 0)
#define  ETMCCR_OUTPUTS		GENMASK(22, 20)
#define ETMTRIGGER		0x008
#define ETMSR			0x010
#define  ETMSR_OVERFLOW		BIT(0)
#define  ETMSR_PROGRAM		BIT(1)
#define  ETMSR_STARTED		BIT(2)
#define ETMSCR			0x014
#define ETMTSSCR		0x018
#define  ETMTSSCR_START(n)	BIT(n)
#define  ETMTSSCR_STOP(n)	BIT(16 + (n))
#define ETMTECR2		0x01c
#define ETMTEEVR		0x020
#define ETMTECR1		0x024
#define  ETMTECR1_START_STOP	BIT(25)
#define ETMACVR(n)		(0x040 + 4 * (n))
#define ETMACTR(n)		(0x080 + 4 * (n))
#define  ETMACTR_EXECUTE	BIT(0)
#define  ETMACTR_HALFWORD	BIT(3)
#define  ETMACTR_KERNEL_ONLY	GENMASK(13, 12)
#define  ETMACTR_USER_ONLY	GENMASK(13, 10)
#define ETMEXTOUTEVR(n)		(0x1a0 + 4 * (n))
#define ETMSYNCFR		0x1e0
#define ETMIDR			0x1e4
#define  ETMIDR_MINOR		GENMASK(7, 4)
#define  ETMIDR_FAMILY		GENMASK(11, 8)
#define   ETMIDR_ETM3		2
#define   ETMIDR_PTM		3
#define  ETMIDR_SHORT_BRANCHES	BIT(20)
#define ETMCCER			0x1e8
#define  ETMCCER_WATCHPOINTS	BIT(20)
#define  ETMCCER_TIMESTAMPS	BIT(22)
#define  ETMCCER_RETURN_STACK	BIT(23)
#define  ETMCCER_LONG_TIME	BIT(29)
#define ETMTESSEICR		0x1f0
#define ETMTSEVR		0x1f8
#define ETMTRACEIDR		0x200
#define ETMOSLAR		0x300
#define ETMOSLSR		0x304
#define  ETMOSLSR_LOCKED	BIT(1)
#define ETMPDCR			0x310
#define  ETMPDCR_POWER_UP	BIT(3)
#define ETMPDSR			0x314
#define  ETMPDSR_STICKY		BIT(1)
#define  ETMPDSR_OS_LOCKED	BIT(5)

/* Events */
#define ETM3_ALWAYS		0x006f
#define ETM3_NEVER		0x406f

#define ETM3_SYNC_ZEROS		5
#define ETM3_MAX_COMPARATORS	16

/* What a tracer says of itself. @port is the ETMCR_PORT bits, as we found them. */
struct etm3_id {
	u32 idr, ccr, ccer, port;
};

/* What each word of a struct cs_config is for. The last three say which levels are traced. */
enum etm3_config_reg {
	ETM3_CR,
	ETM3_MODES,
	ETM3_LOWEST,
	ETM3_LIMIT,
};

/* The registers that choose which instructions are traced. */
struct etm3_view {
	u32 tecr1;
	u32 tsscr;
	unsigned int nr_addresses;
	u32 acvr[ETM3_MAX_COMPARATORS];
	u32 actr[ETM3_MAX_COMPARATORS];
};

static inline bool etm3_is_ptm(const struct etm3_id *id)
{
	return FIELD_GET(ETMIDR_FAMILY, id->idr) == ETMIDR_PTM;
}

/* ETMv3.5 and PTM 1.1 can compare the processor's mode, and ask for power. */
static inline bool etm3_is_recent(const struct etm3_id *id)
{
	return FIELD_GET(ETMIDR_MINOR, id->idr) >= (etm3_is_ptm(id) ? 1 : 5);
}

void etm3_caps(const struct etm3_id *id, u16 *caps);
void etm3_config(const struct etm3_id *id, const struct cs_options *options, u32 user_limit,
		 struct cs_config *config);
void etm3_view(const struct etm3_id *id, const struct cs_config *config,
	       const struct cs_filters *filters, struct etm3_view *view);
bool etm3_overflowed(const struct etm3_id *id, u32 etmcr, const struct cs_ring *ring,
		     unsigned long pos, unsigned long size);

#endif
