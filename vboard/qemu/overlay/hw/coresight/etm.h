/*
 * Arm ETMv4 and ETE trace units: shared by their parts
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef HW_CORESIGHT_ETM_H
#define HW_CORESIGHT_ETM_H

#include "etm-packet.h"
#include "tracer.h"

REG32(TRCPRGCTLR, 0x004)
REG32(TRCSTATR, 0x00c)
    FIELD(TRCSTATR, IDLE, 0, 1)
    FIELD(TRCSTATR, PMSTABLE, 1, 1)
REG32(TRCCONFIGR, 0x010)
    FIELD(TRCCONFIGR, RES1, 0, 1)
    FIELD(TRCCONFIGR, BB, 3, 1)
    FIELD(TRCCONFIGR, CCI, 4, 1)
    FIELD(TRCCONFIGR, CID, 6, 1)
    FIELD(TRCCONFIGR, VMID, 7, 1)
    FIELD(TRCCONFIGR, TS, 11, 1)
    FIELD(TRCCONFIGR, RS, 12, 1)
    FIELD(TRCCONFIGR, VMIDOPT, 15, 1)
REG32(TRCAUXCTLR, 0x018)
REG32(TRCEVENTCTL0R, 0x020)
REG32(TRCEVENTCTL1R, 0x024)
    FIELD(TRCEVENTCTL1R, OE, 13, 1)
REG32(TRCRSR, 0x028)
REG32(TRCSTALLCTLR, 0x02c)
    FIELD(TRCSTALLCTLR, LEVEL, 2, 2)
    FIELD(TRCSTALLCTLR, ISTALL, 8, 1)
REG32(TRCTSCTLR, 0x030)
REG32(TRCSYNCPR, 0x034)
REG32(TRCCCCTLR, 0x038)
REG32(TRCBBCTLR, 0x03c)
    FIELD(TRCBBCTLR, RANGES, 0, 8)
    FIELD(TRCBBCTLR, INCLUDE, 8, 1)
REG32(TRCTRACEIDR, 0x040)
REG32(TRCVICTLR, 0x080)
    FIELD(TRCVICTLR, EVENT, 0, 8)
    FIELD(TRCVICTLR, SSSTATUS, 9, 1)
    FIELD(TRCVICTLR, EXLEVEL_NS, 20, 3)
REG32(TRCVIIECTLR, 0x084)
    FIELD(TRCVIIECTLR, INCLUDE, 0, 8)
    FIELD(TRCVIIECTLR, EXCLUDE, 16, 8)
REG32(TRCVISSCTLR, 0x088)
    FIELD(TRCVISSCTLR, START, 0, 16)
    FIELD(TRCVISSCTLR, STOP, 16, 16)
REG32(TRCSEQEVR, 0x100)
    FIELD(TRCSEQEVR, FORWARD, 0, 8)
    FIELD(TRCSEQEVR, BACK, 8, 8)
REG32(TRCSEQRSTEVR, 0x118)
REG32(TRCSEQSTR, 0x11c)
REG32(TRCEXTINSELR, 0x120)
REG32(TRCCNTRLDVR, 0x140)
REG32(TRCCNTCTLR, 0x150)
    FIELD(TRCCNTCTLR, CNTEVENT, 0, 8)
    FIELD(TRCCNTCTLR, RLDEVENT, 8, 8)
    FIELD(TRCCNTCTLR, RLDSELF, 16, 1)
    FIELD(TRCCNTCTLR, CNTCHAIN, 17, 1)
REG32(TRCCNTVR, 0x160)
REG32(TRCIDR8, 0x180)
REG32(TRCIDR13, 0x194)
REG32(TRCIMSPEC0, 0x1c0)
REG32(TRCIDR0, 0x1e0)
    FIELD(TRCIDR0, TRCBB, 5, 1)
    FIELD(TRCIDR0, TRCCCI, 7, 1)
    FIELD(TRCIDR0, RETSTACK, 9, 1)
    FIELD(TRCIDR0, TSSIZE, 24, 5)
REG32(TRCIDR1, 0x1e4)
REG32(TRCIDR2, 0x1e8)
    FIELD(TRCIDR2, CIDSIZE, 5, 5)
    FIELD(TRCIDR2, VMIDSIZE, 10, 5)
    FIELD(TRCIDR2, VMIDOPT, 29, 2)
REG32(TRCIDR3, 0x1ec)
    FIELD(TRCIDR3, CCITMIN, 0, 12)
    FIELD(TRCIDR3, STALLCTL, 26, 1)
    FIELD(TRCIDR3, SYSSTALL, 27, 1)
REG32(TRCIDR4, 0x1f0)
    FIELD(TRCIDR4, NUMACPAIRS, 0, 4)
    FIELD(TRCIDR4, NUMRSPAIR, 16, 4)
REG32(TRCIDR5, 0x1f4)
    FIELD(TRCIDR5, NUMSEQSTATE, 25, 3)
    FIELD(TRCIDR5, NUMCNTR, 28, 3)
    FIELD(TRCIDR5, OE, 31, 1)
REG32(TRCIDR7, 0x1fc)
REG32(TRCRSCTLR, 0x200)
    FIELD(TRCRSCTLR, SELECT, 0, 16)
    FIELD(TRCRSCTLR, GROUP, 16, 4)
    FIELD(TRCRSCTLR, INV, 20, 1)
    FIELD(TRCRSCTLR, PAIRINV, 21, 1)
REG32(TRCSSCCR, 0x280)
REG32(TRCSSCSR, 0x2a0)
REG32(TRCACVR, 0x400)
REG32(TRCACATR, 0x480)
    FIELD(TRCACATR, TYPE, 0, 2)
    FIELD(TRCACATR, CONTEXTID, 2, 1)
    FIELD(TRCACATR, VMID, 3, 1)
    FIELD(TRCACATR, CONTEXT, 4, 3)
    FIELD(TRCACATR, EXLEVEL_NS, 12, 3)
REG32(TRCCIDCVR, 0x600)
REG32(TRCVMIDCVR, 0x640)
REG32(TRCCIDCCTLR0, 0x680)
REG32(TRCVMIDCCTLR0, 0x688)

#define ETM_REGS (R_TRCVMIDCCTLR0 + 1)
#define ETM_COUNTERS 4

OBJECT_DECLARE_SIMPLE_TYPE(CSEtm, CS_ETM)

/* What the counters and the sequencer do in each of the next @cycles. */
typedef struct ETMOutlook {
    unsigned cycles;
    unsigned decrementing;      /* masks of counters */
    unsigned reloading;
    unsigned next_state;
    bool view;                  /* the ViewInst event */
    bool timestamp;
    unsigned outputs;           /* a mask of the external ones */
} ETMOutlook;

/* Masks of comparators, by the number of their group less the first's */
enum { ETM_SINGLES, ETM_RANGES, ETM_CONTEXTS, ETM_COMPARATOR_GROUPS };

typedef struct ETMComparators {
    uint16_t of[ETM_COMPARATOR_GROUPS];
} ETMComparators;

struct CSEtm {
    CSTracer base;

    bool is_ete;
    unsigned min_threshold;     /* for cycle counts, whatever TRCIDR3 says */
    bool needs_two_tsbs;        /* errata 2054223 and 2067961 */

    /* For a unit in system registers, and only on its CPU's thread */
    GArray *unsynchronized;     /* writes that wait for an ISB */
    bool status_is_stale;       /* there has been no ISB since the last read */
    bool after_tsb;             /* the last barrier was one */
    bool owes_tsb;              /* before it may be disabled */

    /* Under the system lock; those that it changes also under the tracer's */
    uint32_t regs[ETM_REGS];

    /* Worked out from the registers at each start */
    uint32_t config;
    unsigned viewed_els;
    unsigned counters;          /* those on which some event depends */
    bool sequencing;            /* some event depends on the sequencer */
    bool gated;                 /* the ViewInst event is not simply true */
    ETMComparators selected;    /* those on which some event depends */
    bool compares;              /* there are any */
    bool only_ticks;            /* one counter, for timestamps, is all */
    bool filtered;              /* by address */
    unsigned stall_level;       /* of the FIFO; 0 is never */

    /* Under the tracer's lock */
    bool owes_address;
    bool owes_context;
    bool id_changed;
    bool cycles_known;
    bool owes_overflow;         /* the packet, which may follow the A-sync */
    bool owes_fillers;          /* packets that may follow that one */
    GRand *shapes;
    ETMComparators matching;    /* of @selected, at the present instruction */
    unsigned raised;            /* external outputs that no CTI has seen yet */
    ETMOutlook outlook;
};

static inline CSEtm *etm(CSComponent *c)
{
    return container_of(c, CSEtm, base.parent_obj);
}

static inline CSEtm *etm_of(ARMTraceUnit *unit)
{
    return container_of(unit, CSEtm, base.unit);
}

/* etm.c */

/* Return whether the register at @offset has 64 bits. Needs no lock. */
bool etm_wide(CSComponent *c, hwaddr offset);

/* etm-system.c */

/* Set up the CPU's callbacks for a unit in system registers. Needs no lock. */
void etm_system_init(CSEtm *s);

/* The component method of the same name. */
bool etm_lacks(CSComponent *c, hwaddr offset);

/* Return the ETE of CPU number @cpu, or NULL. Needs the BQL. */
CSTracer *etm_find_ete(CSSystem *system, int cpu);

/* etm-identity.c */

/* The part numbers of the cores that have errata here */
enum {
    CORTEX_A76 = 0xd0b,
    NEOVERSE_N1 = 0xd0c,
    CORTEX_A77 = 0xd0d,
    NEOVERSE_V1 = 0xd40,
    CORTEX_X1 = 0xd44,
    CORTEX_A510 = 0xd46,
    CORTEX_A710 = 0xd47,
    NEOVERSE_N2 = 0xd49,
};

/* Return whether @t is in Arm's core @part, up to rXpY for a @last of 0xXY. */
bool etm_is_in_core(CSTracer *t, unsigned part, unsigned last);

/* Set the ID registers as @node asks. Runs once, with only the BQL. */
void etm_identify(CSEtm *s, const void *fdt, int node);

/* etm-settings.c: these need the system lock */

extern const TracerSetting etm_settings[];

/* The tracer method of the same name. */
TracerPresence etm_presence(CSTracer *t, const TracerSetting *setting,
                            unsigned word);

/* Report a violation if register number @reg is still changing. */
void etm_settings_check_stable(CSEtm *s, unsigned reg);

/* Check the options at an enable. False after a violation. */
bool etm_settings_check(CSEtm *s);

/* etm-resources.c */

/*
 * Check the ViewInst, timestamp and external events, and work out what they
 * need. False after a violation. Needs the system lock, and the tracer off.
 */
bool etm_resources_prepare(CSEtm *s);

/*
 * Run the counters and the sequencer for 1 to @cycles cycles, and return for
 * how many. @view gets the ViewInst event, which was the same in all of them.
 * On the CPU's thread, under the tracer's lock.
 */
unsigned etm_resources_run(CSEtm *s, unsigned cycles, bool *view);

/* etm-filter.c */

/*
 * Check the filters that the registers select, and work out which levels they
 * need. False after a violation. Needs the system lock, and the tracer off.
 */
bool etm_filter_prepare(CSEtm *s);

/* The others run on the CPU's thread, under the tracer's lock. */

/*
 * Pass the instructions from @pc up to @end through ViewInst, one in a cycle.
 * Return the address of the first that it lets through, or else @end.
 */
uint64_t etm_filter_view(CSEtm *s, uint64_t pc, uint64_t end);

/* Return whether the branch at @pc is in a region of branch broadcast. */
bool etm_filter_broadcasts(CSEtm *s, uint64_t pc);

/* etm-trace.c */

/* Set up the callbacks for the CPU that make trace. Needs no lock. */
void etm_trace_init(CSEtm *s);

/* The tracer methods of the same names. */
void etm_start(CSTracer *t);
void etm_finish(CSTracer *t);

#endif
