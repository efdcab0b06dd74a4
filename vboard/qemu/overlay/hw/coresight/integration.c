/*
 * Arm CoreSight: a sink's input in integration mode
 *
 * Software then drives ATREADY, and reads ATVALID and ATID. What the sink
 * accepts is lost. Arm asks for a reset after this mode, so a sink that is
 * started before one is a violation.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "component.h"

REG32(ITATBCTR2, 0xef0)
    FIELD(ITATBCTR2, ATREADY, 0, 1)
REG32(ITATBCTR1, 0xef4)
REG32(ITATBCTR0, 0xef8)

void cs_set_integration(CSComponent *c, bool on)
{
    if (on && !c->integration.is_possible) {
        cs_violation(c, "integration mode is not modelled");
    } else if (on && c->class->running && c->class->running(c)) {
        cs_violation(c, "put in integration mode while running");
    } else {
        c->integration.is_on = on;
        c->integration.was_on |= on;
    }
}

bool cs_integration_read(CSComponent *c, hwaddr offset, uint32_t *value)
{
    if (offset != A_ITATBCTR0 && offset != A_ITATBCTR1) {
        return false;
    }
    /* Whatever waits at the input asks for room again. */
    c->integration.offered = 0;
    cs_retry_stalled(c->system);
    *value = offset == A_ITATBCTR0 ? !!c->integration.offered
                                   : c->integration.offered;
    return true;
}

bool cs_integration_write(CSComponent *c, hwaddr offset, uint32_t value)
{
    if (offset != A_ITATBCTR2 || (value & ~R_ITATBCTR2_ATREADY_MASK)) {
        return false;
    }
    c->integration.is_ready = value;
    return true;
}
