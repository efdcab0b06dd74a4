/*
 * Arm CoreSight ROM tables of class 1 and 9, and their power requests
 *
 * A domain comes on a few reads of its status after the request, and its
 * components are reset when it goes off. System power and reset requests are
 * not modelled. Whatever is no register reads as zero.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "exec/address-spaces.h"
#include "rom.h"

/* Class 9 */
REG32(DBGPCR, 0xa00)
    FIELD(DBGPCR, PRESENT, 0, 1)
    FIELD(DBGPCR, PR, 1, 1)
REG32(DBGPSR, 0xa80)
REG32(PRIDR0, 0xc00)
REG32(DEVARCH, 0xfbc)
REG32(DEVID, 0xfc8)
    FIELD(DEVID, FORMAT, 0, 4)
    FIELD(DEVID, PRR, 5, 1)

/* The granular power requester */
REG32(CPWRUPREQ, 0x000)
REG32(CPWRUPACK, 0x004)
REG32(DEVTYPE, 0xfcc)

#define CLASS1_ENTRIES_END 0xf00
#define CLASS9_ENTRIES_END 0x800
#define CLASS1_ID 0xb105100d
#define DEVARCH_ROM 0x47700af7
#define DEVTYPE_REQUESTER 0x34
#define PID_CLASS1 0xbb4a3
#define PID_CLASS9 0xbb7d5
#define PID_REQUESTER 0xbb9a4

bool cs_rom_domain_is_off(const CSRomDomain *d)
{
    return d && !d->always_on && (!d->requested || d->delay || d->stuck);
}

static void request(CSRom *s, CSRomDomain *d, bool on)
{
    if (!d->is_present || on == d->requested) {
        return;
    }
    d->requested = on;
    d->delay = s->system->settle;
    for (unsigned i = 0; i < s->system->components->len; i++) {
        CSComponent *c = g_ptr_array_index(s->system->components, i);

        if (c->rom_domain != d || on || d->always_on) {
            continue;
        }
        if (c->class->running && c->class->running(c)) {
            cs_violation(c, "power domain switched off while it was running");
        }
        cs_reset(c);
    }
}

static bool read_status(CSRomDomain *d)
{
    cs_settled(&d->delay);
    return d->is_present && !cs_rom_domain_is_off(d);
}

static uint32_t read_entry(CSRom *s, hwaddr offset)
{
    unsigned size = s->is_wide ? 8 : 4;
    uint64_t entry;

    if (offset / size >= s->entries->len) {
        return 0;
    }
    entry = g_array_index(s->entries, uint64_t, offset / size);
    return entry ? (entry - s->base) >> offset % size * 8 : 0;
}

static bool has_domains(CSRom *s)
{
    bool found = false;

    for (int n = 0; n < ROM_DOMAINS; n++) {
        found |= s->domains[n].is_present;
    }
    return found;
}

static uint32_t read_class9(CSRom *s, hwaddr offset)
{
    CSRomDomain *d = &s->domains[offset / 4 % ROM_DOMAINS];

    switch (offset) {
    case 0 ... CLASS9_ENTRIES_END - 1:
        return read_entry(s, offset);
    case A_DBGPCR ... A_DBGPCR + 4 * ROM_DOMAINS - 1:
        return FIELD_DP32(d->is_present, DBGPCR, PR, d->requested);
    case A_DBGPSR ... A_DBGPSR + 4 * ROM_DOMAINS - 1:
        return read_status(d);
    case A_PRIDR0:
        return has_domains(s);
    case A_DEVARCH:
        return DEVARCH_ROM;
    case A_DEVID:
        return FIELD_DP32(s->is_wide, DEVID, PRR, has_domains(s));
    default:
        return cs_read_id(offset, PID_CLASS9, CS_COMPONENT_ID);
    }
}

static uint64_t rom_read(void *opaque, hwaddr offset, unsigned size)
{
    CSRom *s = opaque;

    QEMU_LOCK_GUARD(&s->system->lock);
    if (cs_rom_domain_is_off(s->own_domain)) {
        cs_hang(s->system, s->name);
        return 0;
    }
    if (s->is_class9) {
        return read_class9(s, offset);
    }
    return offset < CLASS1_ENTRIES_END ?
           read_entry(s, offset) : cs_read_id(offset, PID_CLASS1, CLASS1_ID);
}

static void rom_write(void *opaque, hwaddr offset, uint64_t value,
                      unsigned size)
{
    CSRom *s = opaque;

    QEMU_LOCK_GUARD(&s->system->lock);
    if (s->is_class9 && offset - A_DBGPCR < 4 * ROM_DOMAINS) {
        request(s, &s->domains[offset / 4 % ROM_DOMAINS],
                FIELD_EX32(value, DBGPCR, PR));
    }
}

static uint64_t requester_read(void *opaque, hwaddr offset, unsigned size)
{
    CSRom *s = opaque;
    uint32_t mask = 0;

    QEMU_LOCK_GUARD(&s->system->lock);
    switch (offset) {
    case A_CPWRUPREQ:
    case A_CPWRUPACK:
        for (int n = 0; n < ROM_DOMAINS; n++) {
            mask |= (uint32_t)(s->domains[n].requested &&
                               (offset == A_CPWRUPREQ ||
                                read_status(&s->domains[n]))) << n;
        }
        return mask;
    case CS_LSR:
        return s->requester_unlocked ? 1 : 3;
    case A_DEVID:
        return ROM_DOMAINS;
    case A_DEVTYPE:
        return DEVTYPE_REQUESTER;
    default:
        return cs_read_id(offset, PID_REQUESTER, CS_COMPONENT_ID);
    }
}

static void requester_write(void *opaque, hwaddr offset, uint64_t value,
                            unsigned size)
{
    CSRom *s = opaque;

    QEMU_LOCK_GUARD(&s->system->lock);
    if (offset == CS_LAR) {
        s->requester_unlocked = value == CS_UNLOCK_KEY;
    } else if (offset == A_CPWRUPREQ && s->requester_unlocked) {
        for (int n = 0; n < ROM_DOMAINS; n++) {
            request(s, &s->domains[n], extract32(value, n, 1));
        }
    }
}

static const MemoryRegionOps rom_ops = {
    .read = rom_read,
    .write = rom_write,
    .endianness = DEVICE_LITTLE_ENDIAN,
    .valid = { .min_access_size = 4, .max_access_size = 4 },
};

static const MemoryRegionOps requester_ops = {
    .read = requester_read,
    .write = requester_write,
    .endianness = DEVICE_LITTLE_ENDIAN,
    .valid = { .min_access_size = 4, .max_access_size = 4 },
};

CSRom *rom_create(CSSystem *system, hwaddr base)
{
    CSRom *s = g_new0(CSRom, 1);

    s->system = system;
    s->name = g_strdup_printf("rom@%" HWADDR_PRIx, base);
    s->base = base;
    s->entries = g_array_new(false, false, sizeof(uint64_t));
    memory_region_init_io(&s->iomem, NULL, &rom_ops, s, s->name, CS_BLOCK_SIZE);
    memory_region_add_subregion(get_system_memory(), base, &s->iomem);
    g_ptr_array_add(system->roms, s);
    return s;
}

void rom_add_requester(CSRom *s, hwaddr base)
{
    memory_region_init_io(&s->requester, NULL, &requester_ops, s,
                          "coresight-requester", CS_BLOCK_SIZE);
    memory_region_add_subregion(get_system_memory(), base, &s->requester);
}

void cs_reset_roms(CSSystem *system)
{
    for (unsigned i = 0; i < system->roms->len; i++) {
        CSRom *s = g_ptr_array_index(system->roms, i);

        s->requester_unlocked = false;
        for (int n = 0; n < ROM_DOMAINS; n++) {
            s->domains[n].requested = false;
        }
    }
}

void cs_describe_roms(CSSystem *system, GString *out)
{
    for (unsigned i = 0; i < system->roms->len; i++) {
        CSRom *s = g_ptr_array_index(system->roms, i);

        for (int n = 0; n < ROM_DOMAINS; n++) {
            if (s->domains[n].is_present) {
                g_string_append_printf(out, "%s.request%d %d\n", s->name, n,
                                       s->domains[n].requested);
            }
        }
    }
}
