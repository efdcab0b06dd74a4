/*
 * Arm Trace Buffer Extension: shared by its parts and with its trace unit
 *
 * Unless it says otherwise, each function runs on the thread of the buffer's
 * own CPU and needs the system lock.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef HW_CORESIGHT_TRBE_H
#define HW_CORESIGHT_TRBE_H

#include "etm.h"

/* The registers, by op2 */
enum { TRBLIMITR, TRBPTR, TRBBASER, TRBSR, TRBMAR, TRBTRG = 6, TRBIDR };

FIELD(TRBLIMITR, E, 0, 1)
FIELD(TRBLIMITR, FM, 1, 2)
FIELD(TRBLIMITR, TM, 3, 2)
FIELD(TRBLIMITR, NVM, 5, 1)
FIELD(TRBSR, MSS, 0, 16)
FIELD(TRBSR, S, 17, 1)
FIELD(TRBSR, EA, 18, 1)
FIELD(TRBSR, WRAP, 20, 1)
FIELD(TRBSR, TRG, 21, 1)
FIELD(TRBSR, IRQ, 22, 1)
FIELD(TRBSR, EC, 26, 6)

enum { TRBE_FILL, TRBE_WRAP, TRBE_RESERVED_MODE, TRBE_CIRCULAR };
enum { TRIGGER_STOP, TRIGGER_IRQ, TRIGGER_RESERVED, TRIGGER_IGNORE };

#define TRBE_PAGE_MASK (~0xfffULL)
#define TRBE_LINE_BITS 6
#define TRBE_LINE (1 << TRBE_LINE_BITS)

struct CSTrbe {
    CSComponent parent_obj;

    CSTracer *tracer;
    qemu_irq irq;
    QEMUTimer *latency;
    bool firmware_owns;
    bool overwrites_base;       /* errata */
    bool passes_limit;
    bool is_early_a510;         /* errata 2038923 and 2064142 */

    /* Barriers that are due. Only the CPU's own thread uses these. */
    unsigned owed_isbs;         /* after an enable */
    bool owes_tsb, owes_dsb;    /* after a disable */
    bool pointer_is_stale;      /* a TSB has had no ISB after it */

    uint64_t regs[TRBIDR];
    unsigned programmed;        /* a mask of registers */
    uint64_t restart;           /* TRBPTR when it was last disabled */
    uint64_t interrupts;
    uint64_t power_losses;
    unsigned spill;             /* bytes that an erratum has yet to write */

    /* Bytes before TRBPTR that are not in memory yet */
    uint8_t line[TRBE_LINE];
    unsigned held;
    uint64_t line_address;      /* physical */
    bool synchronized;          /* a TSB has been executed since they came */
};

/* trbe.c */

/* Build @c into the CPU of @tracer. Runs once, with only the BQL. */
void trbe_connect(CSComponent *c, CSTracer *tracer, qemu_irq irq);

/* Access a register. These also need the BQL. */
uint64_t trbe_read(CSTrbe *s, unsigned reg);
void trbe_write(CSTrbe *s, unsigned reg, uint64_t value);

/* A write is being made to @bank. False: an erratum has it ignored. */
bool trbe_note_write(CSTrbe *s, ARMTraceBank bank, unsigned reg,
                     uint64_t value);

/* A barrier is being executed. Needs no lock. */
void trbe_note_barrier(CSTrbe *s, ARMTraceBarrier kind);

/* Lose all state with the CPU's power. Also needs the BQL. */
void trbe_power_down(CSTrbe *s);

/* Set TRBSR.IRQ, which reaches the GIC after the latency. */
void trbe_interrupt(CSTrbe *s);

/* trbe-data.c */

/* Take trace, while the buffer is enabled. It never pushes back. */
void trbe_accept(CSTrbe *s, const uint8_t *data, size_t len);

/* A TSB: what has been taken goes to memory at the next DSB. */
void trbe_synchronize(CSTrbe *s);

/* A DSB. It takes the system lock itself, if it has anything to do. */
void trbe_complete(CSTrbe *s);

/* Lose what has not reached memory. */
void trbe_discard(CSTrbe *s);

#endif
