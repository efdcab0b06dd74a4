/*
 * Arm CoreSight: clocks and power domains
 *
 * Registers need the power and the first clock, and trace needs every clock
 * too. A component is reset when its domain goes off.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include <libfdt.h>
#include "component.h"

/* Return, as a mask, the SCMI IDs in the first @count entries of list @name. */
static uint32_t scmi_ids(const void *fdt, int node, const char *name,
                         const char *cells_name, unsigned count)
{
    int len;
    const fdt32_t *list = fdt_getprop(fdt, node, name, &len);
    uint32_t ids = 0;

    for (int i = 0; list && i < len / 4 && count; count--) {
        int provider = fdt_node_offset_by_phandle(fdt, ldl_be_p(&list[i++]));
        unsigned cells = cs_fdt_cell(fdt, provider, cells_name, 0);

        if (cells == 1 && i < len / 4 &&
            !fdt_node_check_compatible(fdt, fdt_parent_offset(fdt, provider),
                                       "arm,scmi-smc")) {
            ids |= BIT(ldl_be_p(&list[i]) % 32);
        }
        i += cells;
    }
    return ids;
}

void cs_configure_supply(CSComponent *c, const void *fdt, int node)
{
    c->domain = scmi_ids(fdt, node, "power-domains", "#power-domain-cells", 1);
    c->bus_clock = scmi_ids(fdt, node, "clocks", "#clock-cells", 1);
    c->clocks = scmi_ids(fdt, node, "clocks", "#clock-cells", UINT_MAX);
}

const char *cs_registers_lack(CSComponent *c)
{
    return c->domain & c->system->domains_off ? "its power domain" :
           cs_rom_domain_is_off(c->rom_domain) ? "a power request" :
           c->bus_clock & c->system->clocks_off ? "its clock" : NULL;
}

bool cs_passes_trace(CSComponent *c)
{
    return !(c->domain & c->system->domains_off) &&
           !cs_rom_domain_is_off(c->rom_domain) &&
           !(c->clocks & c->system->clocks_off);
}

/* Act on the loss of the @domains and the @clocks, which are masks. */
static void switch_off(CSSystem *system, uint32_t domains, uint32_t clocks)
{
    for (unsigned i = 0; i < system->components->len; i++) {
        CSComponent *c = g_ptr_array_index(system->components, i);
        bool loses_power = c->domain & domains;

        if ((loses_power || (c->clocks & clocks)) &&
            c->class->running && c->class->running(c)) {
            cs_violation(c, "%s switched off while it was running",
                         loses_power ? "power domain" : "clock");
        }
        c->domain_losses += loses_power;
        if (loses_power || ((c->bus_clock & clocks) && c->forgets_with_clock)) {
            cs_reset(c);
        }
    }
    cs_retry_stalled(system);
}

void cs_switch_domain(CSSystem *system, unsigned domain, bool on)
{
    system->domains_off = deposit32(system->domains_off, domain, 1, !on);
    switch_off(system, on ? 0 : BIT(domain), 0);
}

void cs_switch_clock(CSSystem *system, unsigned clock, bool on)
{
    system->clocks_off = deposit32(system->clocks_off, clock, 1, !on);
    switch_off(system, 0, on ? 0 : BIT(clock));
}
