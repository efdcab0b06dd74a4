/*
 * Arm CoreSight: register access and the management registers
 *
 * Blocks reset locked, as SoC-400 parts are taken to, and SoC-600 parts have no
 * lock. Time is counted in accesses to a block, so that a driver which does not
 * poll fails on every run and not just on a fast host.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "migration/vmstate.h"
#include "system/reset.h"
#include "component.h"

REG32(ITCTRL, 0xf00)
REG32(CLAIMSET, 0xfa0)
REG32(CLAIMCLR, 0xfa4)
REG32(DEVAFF0, 0xfa8)
REG32(DEVAFF1, 0xfac)
REG32(LAR, CS_LAR)
REG32(LSR, CS_LSR)
    FIELD(LSR, PRESENT, 0, 1)
    FIELD(LSR, LOCKED, 1, 1)
REG32(AUTHSTATUS, 0xfb8)
REG32(DEVARCH, 0xfbc)
REG32(DEVID, 0xfc8)
REG32(DEVTYPE, 0xfcc)
REG32(PIDR4, 0xfd0)
REG32(PIDR0, 0xfe0)
REG32(PIDR3, 0xfec)
REG32(CIDR0, 0xff0)
REG32(CIDR3, 0xffc)

/* A debugger that uses a tracer has cleared its OS lock, so anyone may. */
#define OSLAR 0x300

#define CLAIM_TAGS 0xf
#define AUTH_ENABLED_BITS 0x55
#define DESIGNER_ARM_CONTINUATION 4

uint32_t cs_junk(CSComponent *c)
{
    return g_rand_int(c->system->junk);
}

bool cs_settled(unsigned *delay)
{
    if (*delay) {
        --*delay;
        return false;
    }
    return true;
}

void cs_reset_management(CSComponent *c)
{
    c->locked = !c->in_cpu && !c->soc600;
    c->claim = 0;
}

void cs_reset(CSComponent *c)
{
    cs_reset_management(c);
    c->integration = (CSIntegration) { c->integration.is_possible };
    if (c->class->reset) {
        c->class->reset(c);
    }
}

uint32_t cs_claim_tags(CSComponent *c)
{
    return c->claim |
           (cs_has_fault(c, CS_FAULT_DEBUGGER) ? CS_CLAIM_DEBUGGER : 0);
}

uint32_t cs_read_id(hwaddr offset, uint32_t pid, uint32_t cid)
{
    switch (offset) {
    case A_PIDR4:
        return extract32(pid, 12, 8) == CS_DESIGNER_ARM ?
               DESIGNER_ARM_CONTINUATION : 0;
    case A_PIDR0 ... A_PIDR3:
        return extract32(pid, (offset - A_PIDR0) * 2, 8);
    case A_CIDR0 ... A_CIDR3:
        return extract32(cid, (offset - A_CIDR0) * 2, 8);
    default:
        return 0;
    }
}

static bool management_read(CSComponent *c, hwaddr offset, uint32_t *value)
{
    uint32_t pid = c->revision << 20 | c->designer << 12 | c->part;

    if (c->anonymous && offset >= A_PIDR4) {
        return true;
    }
    switch (offset) {
    case A_ITCTRL:
        *value = c->integration.is_on;
        break;
    case A_CLAIMSET:
        *value = CLAIM_TAGS;
        break;
    case A_CLAIMCLR:
        *value = cs_claim_tags(c);
        break;
    case A_DEVAFF0:
        *value = c->devaff;
        break;
    case A_DEVAFF1:
        *value = c->devaff >> 32;
        break;
    case A_LSR:
        *value = FIELD_DP32(0, LSR, PRESENT, !c->soc600);
        *value = FIELD_DP32(*value, LSR, LOCKED, c->locked);
        break;
    case A_AUTHSTATUS:
        *value = c->authstatus;
        if (cs_has_fault(c, CS_FAULT_FORBIDDEN)) {
            *value &= ~AUTH_ENABLED_BITS;
        }
        break;
    case A_DEVARCH:
        *value = c->devarch;
        break;
    case A_DEVID:
        *value = c->devid;
        break;
    case A_DEVTYPE:
        *value = c->devtype;
        break;
    case A_PIDR4 ... A_CIDR3:
        *value = cs_read_id(offset, pid, CS_COMPONENT_ID);
        break;
    default:
        return false;
    }
    return true;
}

static bool management_write(CSComponent *c, hwaddr offset, uint32_t value)
{
    switch (offset) {
    case A_ITCTRL:
        cs_set_integration(c, value & 1);
        break;
    case A_CLAIMSET:
        c->claim |= value & CLAIM_TAGS;
        break;
    case A_CLAIMCLR:
        c->claim &= ~value;
        break;
    case A_LAR:
        c->locked = !c->soc600 && value != CS_UNLOCK_KEY;
        break;
    default:
        return false;
    }
    return true;
}

static uint32_t read_word(CSComponent *c, hwaddr offset)
{
    uint32_t value = 0;

    if (c->integration.is_on && cs_integration_read(c, offset, &value)) {
        return value;
    }
    if (offset >= A_ITCTRL ? !management_read(c, offset, &value)
                           : !c->class->read(c, offset, &value)) {
        cs_violation(c, "read of 0x%03" HWADDR_PRIx
                     ", which is no readable register", offset);
    }
    return value;
}

static void write_word(CSComponent *c, hwaddr offset, uint32_t value)
{
    CSComponentClass *class = c->class;

    if (c->locked && offset != A_LAR) {
        bool known = class->mainline_skips_unlock &&
                     class->mainline_skips_unlock(offset);

        (known ? cs_mainline_violation : cs_violation)
            (c, "write to 0x%03" HWADDR_PRIx " while locked", offset);
    } else if (offset < A_ITCTRL && cs_has_fault(c, CS_FAULT_DEBUGGER) &&
               !(class->trace_id && offset == OSLAR)) {
        cs_violation(c, "write to 0x%03" HWADDR_PRIx " while a debugger has it",
                     offset);
    } else if (c->integration.is_on && cs_integration_write(c, offset, value)) {
        return;
    } else if (offset >= A_ITCTRL ? !management_write(c, offset, value)
                                  : !class->write(c, offset, value)) {
        cs_violation(c, "write to 0x%03" HWADDR_PRIx
                     ", which is no writable register", offset);
    }
}

/* Linux's AMBA bus reads these at boot, whichever clusters have power. */
static bool identifies(hwaddr offset)
{
    return offset == A_DEVARCH || offset >= A_DEVTYPE;
}

static bool access_allowed(CSComponent *c, hwaddr offset, unsigned size)
{
    CSComponentClass *class = c->class;
    bool wide = size == 8 && class->wide && class->wide(c, offset);
    const char *lacking = cs_registers_lack(c);

    if (class->lacks && class->lacks(c, offset)) {
        cs_violation(c, "access to 0x%03" HWADDR_PRIx ", which it lacks",
                     offset);
        return false;
    }
    if ((size != 4 && !wide) || !QEMU_IS_ALIGNED(offset, size)) {
        cs_violation(c, "%u-byte access to 0x%03" HWADDR_PRIx, size, offset);
        return false;
    }
    if (!lacking && class->powered && !class->powered(c, offset)) {
        lacking = "power";
    }
    if (lacking) {
        cs_violation(c, "access to 0x%03" HWADDR_PRIx " without %s", offset,
                     lacking);
        return false;
    }
    if (!identifies(offset) && cs_cluster_is_off(c)) {
        cs_mainline_violation(c, "access to 0x%03" HWADDR_PRIx
                              " while its cluster is off", offset);
        return false;
    }
    if (cs_has_fault(c, CS_FAULT_DEAD)) {
        return false;
    }
    if (class->os_locked && class->os_locked(c, offset)) {
        cs_mainline_violation(c, "access to 0x%03" HWADDR_PRIx
                              " under the OS lock", offset);
    }
    return true;
}

/* Nothing moves in a component whose trace clock is off. */
static void end_access(CSComponent *c)
{
    cs_retry_stalled(c->system);
    if (c->class->tick && cs_passes_trace(c)) {
        c->class->tick(c);
        cs_retry_stalled(c->system);
    }
}

uint64_t cs_read(CSComponent *c, hwaddr offset, unsigned size, bool ticks)
{
    uint64_t value = 0;

    if (access_allowed(c, offset, size)) {
        value = read_word(c, offset);
        if (size == 8) {
            value = deposit64(value, 32, 32, read_word(c, offset + 4));
        }
        if (ticks) {
            end_access(c);
        }
    }
    return value;
}

void cs_write(CSComponent *c, hwaddr offset, uint64_t value, unsigned size)
{
    if (access_allowed(c, offset, size)) {
        write_word(c, offset, value);
        if (size == 8) {
            write_word(c, offset + 4, value >> 32);
        }
        end_access(c);
    }
}

static void component_reset(DeviceState *dev)
{
    CSComponent *c = CS_COMPONENT(dev);

    QEMU_LOCK_GUARD(&c->system->lock);
    if (!c->survives_reset || !c->system->has_run) {
        cs_reset(c);
    }
}

bool coresight_reset(CSSystem *system, ResetType type)
{
    bool is_warm = system->has_run;

    WITH_QEMU_LOCK_GUARD(&system->lock) {
        for (unsigned i = 0; i < system->components->len; i++) {
            CSComponent *c = g_ptr_array_index(system->components, i);

            g_clear_pointer(&c->posted, g_array_unref);
        }
        system->domains_off = system->clocks_off = 0;
        cs_reset_roms(system);
        if (is_warm) {
            cs_cache_lose(system);
        }
    }
    qemu_devices_reset(type);
    system->has_run = true;
    return is_warm;
}

static void component_realize(DeviceState *dev, Error **errp)
{
    CSComponent *c = CS_COMPONENT(dev);

    c->tolerated = g_hash_table_new(NULL, NULL);
    if (!c->is_static && !c->in_cpu) {
        /* The execution recorder knows a tracer by the name of this region. */
        memory_region_init_io(&c->iomem, OBJECT(c), &cs_apb_ops, c,
                              object_get_typename(OBJECT(c)),
                              CS_BLOCK_SIZE);
        /* A read may wait without the BQL, and other CPUs go on meanwhile. */
        c->iomem.disable_reentrancy_guard = true;
        sysbus_init_mmio(SYS_BUS_DEVICE(c), &c->iomem);
    }
}

static const VMStateDescription component_vmstate = {
    .name = TYPE_CS_COMPONENT,
    .unmigratable = true,
};

static void component_class_init(ObjectClass *klass, void *data)
{
    DeviceClass *dc = DEVICE_CLASS(klass);

    dc->realize = component_realize;
    dc->vmsd = &component_vmstate;
    dc->user_creatable = false;
    device_class_set_legacy_reset(dc, component_reset);
}

static const TypeInfo component_types[] = {
    {
        .name = TYPE_CS_COMPONENT,
        .parent = TYPE_SYS_BUS_DEVICE,
        .abstract = true,
        .instance_size = sizeof(CSComponent),
        .class_size = sizeof(CSComponentClass),
        .class_init = component_class_init,
    },
};

DEFINE_TYPES(component_types)
