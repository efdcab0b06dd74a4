/*
 * Arm CoreSight: switching faults on and off. Each component acts its own out.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "component.h"

static const char *const names[CS_FAULTS] = {
    [CS_FAULT_DEBUGGER] = "debugger",
    [CS_FAULT_FORBIDDEN] = "forbidden",
    [CS_FAULT_DEAD] = "dead",
    [CS_FAULT_OVERFLOW] = "overflow",
    [CS_FAULT_STUCK_IDLE] = "stuck-idle",
    [CS_FAULT_STUCK_READY] = "stuck-ready",
    [CS_FAULT_STUCK_FLUSH] = "stuck-flush",
    [CS_FAULT_BUS_ERROR] = "bus-error",
    [CS_FAULT_ADDRESS_ERROR] = "address-error",
    [CS_FAULT_ABORT] = "abort",
    [CS_FAULT_HANG] = "hang",
};

static void set_faults(CSComponent *c, unsigned faults)
{
    bool dies = faults & ~c->faults & BIT(CS_FAULT_DEAD);

    qatomic_set(&c->faults, faults);
    if (dies) {
        cs_reset(c);
    }
}

static CSComponent *find_component(CSSystem *system, const char *name)
{
    for (unsigned i = 0; i < system->components->len; i++) {
        CSComponent *c = g_ptr_array_index(system->components, i);

        if (!c->is_static && !strcmp(c->name, name)) {
            return c;
        }
    }
    return NULL;
}

static bool can_have(CSComponent *c, CSFault fault)
{
    switch (fault) {
    case CS_FAULT_DEBUGGER:
        return !c->unclaimable;
    case CS_FAULT_ABORT:
    case CS_FAULT_HANG:
        return !c->in_cpu;
    default:
        return c->possible_faults & BIT(fault);
    }
}

static bool inject(CSComponent *c, CSFault fault, GString *out)
{
    if (fault == CS_FAULT_DEBUGGER && (c->claim & CS_CLAIM_OS)) {
        g_string_printf(out, "%s is claimed, so a debugger would not take it\n",
                        c->name);
        return false;
    }
    set_faults(c, c->faults | BIT(fault));
    return true;
}

bool cs_inject_fault(CSSystem *system, const char *component, const char *name,
                     GString *out)
{
    CSComponent *c = find_component(system, component);

    if (!c) {
        g_string_printf(out, "no component with registers is called '%s'\n",
                        component);
        return false;
    }
    g_string_printf(out, "%s cannot have the fault '%s': it can have",
                    component, name);
    for (CSFault fault = 0; fault < CS_FAULTS; fault++) {
        if (!can_have(c, fault)) {
            continue;
        }
        if (!strcmp(name, names[fault])) {
            g_string_truncate(out, 0);
            return inject(c, fault, out);
        }
        g_string_append_printf(out, " %s", names[fault]);
    }
    g_string_append_c(out, '\n');
    return false;
}

void cs_repair(CSSystem *system)
{
    for (unsigned i = 0; i < system->components->len; i++) {
        set_faults(g_ptr_array_index(system->components, i), 0);
    }
}
