/*
 * Arm CoreSight Trace Memory Controller: a SoC-600 ETR's buffer interrupt
 *
 * It is taken to be a level that follows STS.Full, in every state and with no
 * mask. It rises after the system's latency, and falls at once.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "hw/irq.h"
#include "qemu/main-loop.h"
#include "qemu/timer.h"
#include "tmc.h"

static void drive(CSTmc *s, bool level)
{
    s->interrupts += level && !s->irq_level;
    s->irq_level = level;
    s->irq_rising = false;
    qemu_set_irq(s->irq, level);
}

static void on_timer(void *opaque)
{
    CSTmc *s = opaque;

    QEMU_LOCK_GUARD(&s->parent_obj.system->lock);
    if (tmc_is_full(s) && !s->irq_level && !s->irq_rising) {
        s->irq_rising = true;
        timer_mod(s->latency, qemu_clock_get_ns(QEMU_CLOCK_VIRTUAL) +
                              s->parent_obj.system->irq_latency);
    } else {
        drive(s, tmc_is_full(s));
    }
}

/*
 * Trace and posted writes arrive in the middle of a CPU's block of code, where
 * there is no BQL for the GIC and no reading the clock. So a timer takes over.
 */
void tmc_update_interrupt(CSTmc *s)
{
    if (!s->latency || tmc_is_full(s) == s->irq_level) {
        return;
    }
    if (s->irq_level && bql_locked()) {
        drive(s, false);
    } else if (!timer_pending(s->latency)) {
        timer_mod(s->latency, 0);
    }
}

void tmc_add_interrupt(CSTmc *s)
{
    sysbus_init_irq(SYS_BUS_DEVICE(s), &s->irq);
    s->latency = timer_new_ns(QEMU_CLOCK_VIRTUAL, on_timer, s);
}
