/*
 * Under -icount: the clock of a guest that waits for its input
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "system/icount-idle.h"

#define WARP_PERIOD_MS 20

static bool awaiting_input;

void icount_set_awaiting_input(bool on)
{
    qatomic_set(&awaiting_input, on);
    qemu_notify_event();
}

static void on_warp_period(void *opaque)
{
    *(bool *)opaque = true;
    qemu_notify_event();
}

/* The main loop asks each time that it wakes, before it runs its timers. */
static bool icount_warp_has_to_wait(void)
{
    static QEMUTimer *timer;
    static bool is_due;

    if (!qatomic_read(&awaiting_input) || is_due) {
        is_due = false;
        return false;
    }
    timer = timer ?: timer_new_ms(QEMU_CLOCK_REALTIME, on_warp_period, &is_due);
    if (!timer_pending(timer)) {
        timer_mod(timer,
                  qemu_clock_get_ms(QEMU_CLOCK_REALTIME) + WARP_PERIOD_MS);
    }
    return true;
}
