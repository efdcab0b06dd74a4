/*
 * Arm Trace Buffer Extension: from trace to memory
 *
 * Memory is written a line at a time, through the CPU's own TLB. An
 * unfinished line needs a TSB and then a DSB. Nothing is padded, so TRBPTR
 * stops at any byte, and the trace unit is not asked to sync at a restart.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "qemu/units.h"
#include "trbe.h"

#define CLASS_BUFFER 0x00
#define CLASS_STAGE1_ABORT 0x24
#define CLASS_STAGE2_ABORT 0x25
#define STATUS_FILLED 0x01
#define STATUS_TRIGGERED 0x02
#define STATUS_TRANSLATION_LEVEL3 0x07
#define STATUS_EXTERNAL_ABORT 0x10

/* What the errata write after the buffer has filled */
#define SPILL (3 * TRBE_LINE)

static uint64_t limit(CSTrbe *s)
{
    return s->regs[TRBLIMITR] & TRBE_PAGE_MASK;
}

static void stop(CSTrbe *s, unsigned class, unsigned status)
{
    uint64_t sr = s->regs[TRBSR] | R_TRBSR_S_MASK;

    sr = FIELD_DP64(sr, TRBSR, EC, class);
    s->regs[TRBSR] = FIELD_DP64(sr, TRBSR, MSS, status);
    trbe_interrupt(s);
}

/* A fault stops the buffer. One that was not injected is the driver's doing. */
static bool translate(CSTrbe *s, uint64_t *address)
{
    CSComponent *c = &s->parent_obj;
    ARMTraceFault fault = { .status = STATUS_TRANSLATION_LEVEL3 };

    if (!cs_has_fault(c, CS_FAULT_ADDRESS_ERROR)) {
        if (FIELD_EX64(s->regs[TRBLIMITR], TRBLIMITR, NVM) ||
            arm_trace_translate(s->tracer->cpu, address, &fault)) {
            if (fault.stale) {
                cs_violation(c, "write through a stale entry of the TLB");
            }
            return true;
        }
        cs_violation(c, "stage %d fault at 0x%" PRIx64, 1 + fault.stage2,
                     *address);
    }
    stop(s, fault.stage2 ? CLASS_STAGE2_ABORT : CLASS_STAGE1_ABORT,
         fault.status);
    return false;
}

void trbe_discard(CSTrbe *s)
{
    s->parent_obj.discarded += s->held;
    s->held = 0;
    qatomic_set(&s->synchronized, false);
}

static void write_line(CSTrbe *s)
{
    CSComponent *c = &s->parent_obj;

    if (cs_has_fault(c, CS_FAULT_BUS_ERROR) ||
        !cs_dma(c, -1, s->line_address, s->line, s->held, true)) {
        s->regs[TRBSR] |= R_TRBSR_EA_MASK;
        stop(s, CLASS_STAGE1_ABORT, STATUS_EXTERNAL_ABORT);
    } else {
        c->bytes += s->held;
        s->held = 0;
    }
    trbe_discard(s);
}

static void wrap(CSTrbe *s)
{
    unsigned mode = FIELD_EX64(s->regs[TRBLIMITR], TRBLIMITR, FM);

    s->parent_obj.overflows++;
    s->regs[TRBPTR] = s->regs[TRBBASER];
    s->regs[TRBSR] |= R_TRBSR_WRAP_MASK;
    if (mode == TRBE_WRAP) {
        trbe_interrupt(s);
    } else if (mode == TRBE_FILL && !FIELD_EX64(s->regs[TRBSR], TRBSR, S)) {
        stop(s, CLASS_BUFFER, STATUS_FILLED);
        s->spill = s->overwrites_base || s->passes_limit ? SPILL : 0;
    }
}

static void count_to_trigger(CSTrbe *s, size_t len)
{
    unsigned mode = FIELD_EX64(s->regs[TRBLIMITR], TRBLIMITR, TM);

    if (!FIELD_EX64(s->regs[TRBSR], TRBSR, TRG) || !s->regs[TRBTRG]) {
        return;
    }
    s->regs[TRBTRG] -= MIN(len, s->regs[TRBTRG]);
    if (s->regs[TRBTRG] || FIELD_EX64(s->regs[TRBSR], TRBSR, S)) {
        return;
    }
    if (mode == TRIGGER_STOP) {
        stop(s, CLASS_BUFFER, STATUS_TRIGGERED);
    } else if (mode == TRIGGER_IRQ) {
        trbe_interrupt(s);
    }
}

/* Return how many of the bytes went into the line: none after a fault. */
static size_t collect(CSTrbe *s, const uint8_t *data, size_t len)
{
    if (!s->held) {
        s->line_address = s->regs[TRBPTR];
        if (!translate(s, &s->line_address)) {
            return 0;
        }
    }
    len = MIN(len, TRBE_LINE - s->regs[TRBPTR] % TRBE_LINE);
    memcpy(s->line + s->held, data, len);
    s->held += len;
    s->regs[TRBPTR] += len;
    if (s->regs[TRBPTR] % TRBE_LINE == 0) {
        write_line(s);
    }
    if (s->regs[TRBPTR] == limit(s)) {
        wrap(s);
    }
    count_to_trigger(s, len);
    return len;
}

static void write_astray(CSTrbe *s, uint64_t address, const uint8_t *data,
                         size_t len)
{
    if (translate(s, &address)) {
        cs_dma(&s->parent_obj, -1, address, (void *)data, len, true);
    }
}

/* The errata: trace that should be dropped goes to the base, or the limit. */
static void spill(CSTrbe *s, const uint8_t *data, size_t len)
{
    unsigned done = SPILL - s->spill;

    len = MIN(len, s->spill);
    s->spill -= len;
    if (len && s->overwrites_base) {
        write_astray(s, s->regs[TRBBASER] + done, data, len);
        s->regs[TRBPTR] += len;
    }
    if (len && s->passes_limit) {
        /* Arm says only that the write goes to the next page. */
        write_astray(s, limit(s) + done, data, len);
        write_astray(s, limit(s) + 4 * KiB - SPILL + done, data, len);
    }
}

void trbe_accept(CSTrbe *s, const uint8_t *data, size_t len)
{
    if (len && s->synchronized) {
        write_line(s);
    }
    while (len && !FIELD_EX64(s->regs[TRBSR], TRBSR, S)) {
        size_t taken = collect(s, data, len);

        data += taken;
        len -= taken;
    }
    s->parent_obj.discarded += len;
    spill(s, data, len);
}

void trbe_synchronize(CSTrbe *s)
{
    qatomic_set(&s->synchronized, s->held != 0);
}

void trbe_complete(CSTrbe *s)
{
    if (qatomic_read(&s->synchronized)) {
        QEMU_LOCK_GUARD(&s->parent_obj.system->lock);
        write_line(s);
    }
}
