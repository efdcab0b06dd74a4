/*
 * Arm CoreSight: the log of broken rules
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "system/runstate.h"
#include "component.h"

/* A driver that errs in a loop must not fill the host's disk or memory. */
#define MAX_LOGGED 1000
#define MAX_EXPECTED_BYTES 0x10000

static void log_line(CSComponent *c, const char *verdict, const char *what)
{
    fprintf(c->system->log, "%s: %s: %s\n", verdict, c->name, what);
    fflush(c->system->log);
}

static void G_GNUC_PRINTF(3, 0)
report(CSComponent *c, bool tolerable, const char *format, va_list args)
{
    g_autofree char *what = g_strdup_vprintf(format, args);
    CSSystem *system = c->system;

    if (tolerable && system->tolerate_mainline) {
        system->tolerated++;
        if (g_hash_table_add(c->tolerated, (void *)format)) {
            log_line(c, "tolerated", what);
        }
    } else if (system->expecting) {
        if (system->expected->len < MAX_EXPECTED_BYTES) {
            g_string_append_printf(system->expected, "%s: %s\n", c->name, what);
        }
    } else if (system->violations++ < MAX_LOGGED) {
        log_line(c, "violation", what);
    }
}

void cs_hang(CSSystem *system, const char *name)
{
    fprintf(system->log, "hang: %s\n", name);
    fflush(system->log);
    qemu_system_reset_request(SHUTDOWN_CAUSE_GUEST_RESET);
}

void cs_violation(CSComponent *c, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    report(c, false, format, args);
    va_end(args);
}

void cs_mainline_violation(CSComponent *c, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    report(c, true, format, args);
    va_end(args);
}
