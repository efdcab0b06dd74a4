/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The ETMv4's registers (Arm IHI 0064), and the values that options and filters
 * call for. Pure logic: any context, no lock.
 */
#ifndef CS_SOURCES_ETM4_CONFIG_H
#define CS_SOURCES_ETM4_CONFIG_H

#include <linux/bitfield.h>
#include <linux/bits.h>

#include "lib/options.h"

#define TRCPRGCTLR		0x004
#define  TRCPRGCTLR_EN		BIT(0)
#define TRCPROCSELR		0x008
#define TRCSTATR		0x00c
#define  TRCSTATR_IDLE		BIT(0)
#define  TRCSTATR_PMSTABLE	BIT(1)
#define TRCCONFIGR		0x010
#define  TRCCONFIGR_BB		BIT(3)
#define  TRCCONFIGR_CCI		BIT(4)
#define  TRCCONFIGR_CID		BIT(6)
#define  TRCCONFIGR_VMID	BIT(7)
#define  TRCCONFIGR_TS		BIT(11)
#define  TRCCONFIGR_RS		BIT(12)
#define  TRCCONFIGR_VMIDOPT	BIT(15)
#define TRCAUXCTLR		0x018
#define TRCEVENTCTL0R		0x020
#define TRCEVENTCTL1R		0x024
#define  TRCEVENTCTL1R_OE	BIT(13)
#define TRCRSR			0x028
#define  TRCRSR_TA		BIT(12)
#define TRCSTALLCTLR		0x02c
#define  TRCSTALLCTLR_LEVEL	GENMASK(3, 2)
#define  TRCSTALLCTLR_ISTALL	BIT(8)
#define  TRCSTALLCTLR_NOOVERFLOW BIT(13)
#define TRCTSCTLR		0x030
#define TRCSYNCPR		0x034
#define TRCCCCTLR		0x038
#define TRCBBCTLR		0x03c
#define  TRCBBCTLR_RANGE	GENMASK(7, 0)
#define  TRCBBCTLR_MODE		BIT(8)
#define TRCTRACEIDR		0x040
#define TRCVICTLR		0x080
#define  TRCVICTLR_EVENT	GENMASK(7, 0)
#define  TRCVICTLR_SSSTATUS	BIT(9)
#define  TRCVICTLR_EXLEVEL_S	GENMASK(19, 16)
#define  TRCVICTLR_EXLEVEL_NS	GENMASK(22, 20)
#define TRCVIIECTLR		0x084
#define  TRCVIIECTLR_INCLUDE(n)	BIT(n)
#define  TRCVIIECTLR_EXCLUDE(n)	BIT(16 + (n))
#define TRCVISSCTLR		0x088
#define  TRCVISSCTLR_START(n)	BIT(n)
#define  TRCVISSCTLR_STOP(n)	BIT(16 + (n))
#define TRCVIPCSSCTLR		0x08c
#define TRCSEQEVR(n)		(0x100 + 4 * (n))
#define  TRCSEQEVR_B		GENMASK(15, 8)
#define TRCSEQRSTEVR		0x118
#define TRCSEQSTR		0x11c
#define TRCEXTINSELR(n)		(0x120 + 4 * (n))
#define TRCCNTRLDVR(n)		(0x140 + 4 * (n))
#define TRCCNTCTLR(n)		(0x150 + 4 * (n))
#define  TRCCNTCTLR_RLDSELF	BIT(16)
#define TRCCNTVR(n)		(0x160 + 4 * (n))
#define TRCIDR(n)		(0x180 + 4 * (((n) + 24) % 32))	/* 8 to 13 come before 0 to 7 */
#define  TRCIDR0_TRCBB		BIT(5)
#define  TRCIDR0_TRCCCI		BIT(7)
#define  TRCIDR0_RETSTACK	BIT(9)
#define  TRCIDR0_TSSIZE		GENMASK(28, 24)
#define  TRCIDR1_TRCARCHMAJ	GENMASK(11, 8)	/* all ones in an ETE */
#define  TRCIDR2_CIDSIZE	GENMASK(9, 5)
#define  TRCIDR2_VMIDSIZE	GENMASK(14, 10)
#define  TRCIDR2_VMIDOPT	GENMASK(30, 29)
#define  TRCIDR3_CCITMIN	GENMASK(11, 0)
#define  TRCIDR3_EXLEVEL	GENMASK(22, 16)
#define  TRCIDR3_SYNCPR	BIT(25)
#define  TRCIDR3_STALLCTL	BIT(26)
#define  TRCIDR3_SYSSTALL	BIT(27)
#define  TRCIDR3_NOOVERFLOW	BIT(31)
#define  TRCIDR3_NUMPROC	(GENMASK(30, 28) | GENMASK(13, 12))
#define  TRCIDR4_NUMACPAIRS	GENMASK(3, 0)
#define  TRCIDR4_NUMPC		GENMASK(15, 12)
#define  TRCIDR4_NUMRSPAIR	GENMASK(19, 16)
#define  TRCIDR4_NUMSSCC	GENMASK(23, 20)
#define  TRCIDR4_NUMCIDC	GENMASK(27, 24)
#define  TRCIDR4_NUMVMIDC	GENMASK(31, 28)
#define  TRCIDR5_NUMEXTIN	GENMASK(8, 0)
#define  TRCIDR5_NUMEXTINSEL	GENMASK(11, 9)
#define  TRCIDR5_TRACEIDSIZE	GENMASK(21, 16)
#define  TRCIDR5_NUMSEQSTATE	GENMASK(27, 25)
#define  TRCIDR5_NUMCNTR	GENMASK(30, 28)
#define  TRCIDR5_REDFUNCNTR	BIT(31)		/* in an ETMv4 */
#define  TRCIDR5_OE		BIT(31)		/* in an ETE */
#define TRCRSCTLR(n)		(0x200 + 4 * (n))
#define  TRCRSCTLR_COUNTER(n)	(2 << 16 | BIT(n))
#define  TRCRSCTLR_STATE(n)	(2 << 16 | BIT(4 + (n)))
#define TRCSSCCR(n)		(0x280 + 4 * (n))
#define TRCSSCSR(n)		(0x2a0 + 4 * (n))
#define TRCOSLAR		0x300
#define TRCOSLSR		0x304
#define  TRCOSLSR_OSLK		BIT(1)
#define  TRCOSLSR_OSLM	BIT(3)
#define TRCPDCR			0x310
#define  TRCPDCR_PU		BIT(3)
#define TRCPDSR			0x314
#define TRCACVR(n)		(0x400 + 8 * (n))
#define TRCACATR(n)		(0x480 + 8 * (n))
#define  TRCACATR_CONTEXTTYPE	GENMASK(3, 2)
#define  TRCACATR_CONTEXT	GENMASK(6, 4)
#define TRCCIDCVR(n)		(0x600 + 8 * (n))
#define TRCCIDCCTLR(n)		(0x680 + 4 * (n))

/* The CPU's own filter. At EL2 its first two bits are for the host's EL0 and for EL2. */
#define TRFCR_E0TRE		BIT(0)
#define TRFCR_EXTRE		BIT(1)
#define TRFCR_CX	BIT(3)
#define TRFCR_TS_VIRTUAL	BIT(5)
#define TRFCR_TS_PHYSICAL	GENMASK(6, 5)

#define ETM4_NR_IDRS		14
#define ETM4_MAX_COMPARATORS	16

/* Resource selectors. The first two are fixed, and the others always used like this. */
enum etm4_selector {
	ETM4_NEVER,
	ETM4_ALWAYS,
	ETM4_COUNTER0_DUE,
	ETM4_COUNTER1_DUE,
	ETM4_COUNTER2_DUE,
	ETM4_WINDOW_OPEN,
};

/* The strobe's two counters, and the sequencer's state in a window. */
#define ETM4_WINDOW_COUNTER	0
#define ETM4_PERIOD_COUNTER	1
#define ETM4_OPEN_STATE		1

/* What each word of a struct cs_config is for. It is 0 for a register that is not there. */
enum etm4_config_reg {
	ETM4_CONFIGR,
	ETM4_TSCTLR,
	ETM4_CCCTLR,
	ETM4_SYNCPR,
	ETM4_STALLCTLR,
	ETM4_SEQEVR0,
	ETM4_CNTCTLR0,
	ETM4_CNTCTLR1,
	ETM4_CNTCTLR2,
	ETM4_CNTRLDVR0,
	ETM4_CNTRLDVR1,
	ETM4_CNTRLDVR2,
	/* Those above are written as they are. */
	ETM4_VICTLR,
	ETM4_TRFCR,
	ETM4_THROTTLE,		/* no register: whether to slow a Hip08 down */
};

/* The registers that choose which instructions are traced. */
struct etm4_view {
	u32 victlr;
	u32 viiectlr;
	u32 vissctlr;
	unsigned int nr_addresses;
	u64 acvr[ETM4_MAX_COMPARATORS];
};

static inline bool etm4_is_ete(const u32 *idr)
{
	return (idr[1] & TRCIDR1_TRCARCHMAJ) == TRCIDR1_TRCARCHMAJ;
}

static inline bool etm4_strobes(const struct cs_config *config)
{
	return FIELD_GET(TRCVICTLR_EVENT, config->regs[ETM4_VICTLR]) == ETM4_WINDOW_OPEN;
}

u32 etm4_correct_trcidr3(u32 trcidr3, u32 midr);
void etm4_caps(const u32 *idr, u16 *caps);
void etm4_config(const u32 *idr, const struct cs_options *options, struct cs_config *config);
u32 etm4_trace_filter(const struct cs_options *options, bool at_el2);
void etm4_view(const struct cs_config *config, const struct cs_filters *filters,
	       struct etm4_view *view);

#endif
