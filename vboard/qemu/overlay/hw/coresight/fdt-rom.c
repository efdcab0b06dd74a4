/*
 * Arm CoreSight: filling the ROM tables
 *
 * A tree may spell its tables out. Any other board gets one for each cluster,
 * with the parts that are built into that, below one for the rest.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include <libfdt.h>
#include "exec/address-spaces.h"
#include "qemu/units.h"
#include "target/arm/trace-bus.h"
#include "rom.h"
#include "tracer.h"

/* No device of the board's own lies between this and the GIC. */
#define FIRST_BASE 0x1e000000
#define BASE_STEP (64 * KiB)

static hwaddr base_of(CSComponent *c)
{
    return SYS_BUS_DEVICE(c)->mmio[0].addr;
}

static bool is_mapped(CSComponent *c)
{
    return !c->is_static && !c->in_cpu;
}

static void add_entry(CSRom *s, hwaddr address)
{
    uint64_t entry = address | R_ROMENTRY_PRESENT_MASK;

    g_array_append_val(s->entries, entry);
    s->is_wide |= address > UINT32_MAX;
    s->is_class9 |= s->is_wide;
}

static CSRom *create_anywhere(CSSystem *system, bool is_class9)
{
    hwaddr base = FIRST_BASE;
    CSRom *s;

    while (memory_region_present(get_system_memory(), base)) {
        base += BASE_STEP;
    }
    s = rom_create(system, base);
    s->is_class9 = is_class9;
    return s;
}

static void list_components(CSSystem *system)
{
    g_autoptr(GHashTable) tables = g_hash_table_new(NULL, NULL);
    bool is_class9 = false;
    CSRom *top;

    for (unsigned i = 0; i < system->components->len; i++) {
        is_class9 |= ((CSComponent *)system->components->pdata[i])->soc600;
    }
    top = create_anywhere(system, is_class9);
    g_hash_table_insert(tables, NULL, top);
    for (unsigned i = 0; i < system->components->len; i++) {
        CSComponent *c = g_ptr_array_index(system->components, i);
        CSCluster *cluster = object_dynamic_cast(OBJECT(c), TYPE_CS_TRACER) ?
                             tracer(c)->cluster : c->cluster;
        CSRom *s = g_hash_table_lookup(tables, cluster);

        if (!is_mapped(c)) {
            continue;
        }
        if (!s) {
            s = create_anywhere(system, is_class9);
            g_hash_table_insert(tables, cluster, s);
            add_entry(top, s->base);
        }
        add_entry(s, base_of(c));
    }
}

static void read_table(CSSystem *system, const void *fdt, int node)
{
    CSRom *s = rom_create(system, coresight_fdt_address(fdt, node, 0));
    uint32_t on = cs_fdt_cell(fdt, node, "vboard,domains-on", 0);
    uint32_t stuck = cs_fdt_cell(fdt, node, "vboard,domains-stuck", 0);
    uint32_t requester = cs_fdt_cell(fdt, node, "vboard,requester", 0);
    int len;
    const fdt32_t *cells = fdt_getprop(fdt, node, "vboard,entries", &len);

    s->is_class9 = cs_fdt_cell(fdt, node, "vboard,class", 1) == 9;
    s->is_wide = fdt_getprop(fdt, node, "vboard,wide-entries", NULL);
    for (int i = 0; i < len / 4; i++) {
        uint64_t entry = fdt32_ld(&cells[i]);

        g_array_append_val(s->entries, entry);
    }
    for (int n = 0; n < ROM_DOMAINS; n++) {
        s->domains[n].always_on = extract32(on, n, 1);
        s->domains[n].stuck = extract32(stuck, n, 1);
    }
    if (requester) {
        rom_add_requester(s, requester);
    }
}

static void put_in_domain(CSSystem *system, hwaddr address, CSRomDomain *d)
{
    d->is_present = true;
    for (unsigned i = 0; i < system->components->len; i++) {
        CSComponent *c = g_ptr_array_index(system->components, i);

        if (is_mapped(c) && base_of(c) == address) {
            c->rom_domain = d;
        }
    }
    for (unsigned i = 0; i < system->roms->len; i++) {
        CSRom *s = g_ptr_array_index(system->roms, i);

        if (s->base == address) {
            s->own_domain = d;
        }
    }
}

static void fill_domains(CSRom *s)
{
    for (unsigned i = 0; i < s->entries->len; i++) {
        uint64_t entry = g_array_index(s->entries, uint64_t, i);

        if (FIELD_EX64(entry, ROMENTRY, POWERIDVALID)) {
            put_in_domain(s->system, QEMU_ALIGN_DOWN(entry, CS_BLOCK_SIZE),
                          &s->domains[FIELD_EX64(entry, ROMENTRY, POWERID)]);
        }
    }
}

void cs_fdt_create_roms(CSSystem *system, const void *fdt)
{
    int node = -1;

    system->roms = g_ptr_array_new();
    while ((node = fdt_node_offset_by_compatible(fdt, node, CS_ROM)) >= 0) {
        read_table(system, fdt, node);
    }
    if (!system->roms->len) {
        list_components(system);
    }
    for (unsigned i = 0; i < system->roms->len; i++) {
        fill_domains(g_ptr_array_index(system->roms, i));
    }
    arm_trace_set_rom_table(((CSRom *)system->roms->pdata[0])->base);
}
