/*
 * Arm CoreSight Trace Memory Controller: the FLUSHIN and TRIGIN inputs
 *
 * They act only on a circular buffer that is running. Nobody need be polling,
 * so their flush takes no time. No trigger is written into the trace.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "tmc.h"

static bool listens(CSTmc *s)
{
    return s->state == TMC_RUNNING && s->mode == TMC_CIRCULAR &&
           cs_passes_trace(&s->parent_obj);
}

static void stop(CSTmc *s)
{
    tmc_data_abandon(s);
    s->state = TMC_STOPPED;
    s->flushing = false;
}

static void flush(CSTmc *s)
{
    bool stops = s->ffcr & R_FFCR_STOPONFL_MASK;

    if (!cs_has_fault(&s->parent_obj, CS_FAULT_STUCK_FLUSH) &&
        tmc_data_flush(s, stops) && stops) {
        stop(s);
    }
}

void tmc_flushin(CSTmc *s)
{
    if (listens(s) && (s->ffcr & R_FFCR_FONFLIN_MASK)) {
        flush(s);
    }
}

/* The event is taken to come at once, so a TRG that would delay it is told. */
void tmc_trigin(CSTmc *s)
{
    if (!listens(s) ||
        !(s->ffcr & (R_FFCR_FONTRIGEVT_MASK | R_FFCR_STOPONTRIGEVT_MASK))) {
        return;
    }
    if (s->trg) {
        cs_violation(&s->parent_obj, "the trigger counter is not modelled");
    }
    if (s->ffcr & R_FFCR_FONTRIGEVT_MASK) {
        flush(s);
    }
    if (listens(s) && (s->ffcr & R_FFCR_STOPONTRIGEVT_MASK)) {
        tmc_data_flush(s, true);
        stop(s);
    }
}
