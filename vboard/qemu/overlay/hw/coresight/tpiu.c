/*
 * Arm CoreSight TPIU (SoC-400), with nothing on its trace port
 *
 * The port has no clock, so a running TPIU takes no data and stalls whatever
 * is sent to it. A flush with StopFl set stops it, and it then discards until
 * StopFl is cleared.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "component.h"

REG32(SUPPORTED_SIZES, 0x000)
REG32(CURRENT_SIZE, 0x004)
REG32(FFSR, 0x300)
    FIELD(FFSR, FLINPROG, 0, 1)
    FIELD(FFSR, FTSTOPPED, 1, 1)
REG32(FFCR, 0x304)
    FIELD(FFCR, FONMAN, 6, 1)
    FIELD(FFCR, STOPFL, 12, 1)

#define FFCR_WRITABLE 0x3733

OBJECT_DECLARE_SIMPLE_TYPE(CSTpiu, CS_TPIU)

struct CSTpiu {
    CSComponent parent_obj;

    uint32_t size;
    uint32_t ffcr;
    bool flushing;
    bool stop_after_flush;
    bool stopped;
    unsigned delay;
};

static CSTpiu *tpiu(CSComponent *c)
{
    return container_of(c, CSTpiu, parent_obj);
}

static size_t tpiu_room(CSComponent *c, unsigned port, uint8_t id)
{
    return tpiu(c)->stopped ? SIZE_MAX : 0;
}

static void tpiu_accept(CSComponent *c, unsigned port, uint8_t id,
                        const uint8_t *data, size_t len)
{
    c->discarded += len;
}

static void tpiu_tick(CSComponent *c)
{
    CSTpiu *s = tpiu(c);

    if (s->flushing && cs_settled(&s->delay) &&
        !cs_has_fault(c, CS_FAULT_STUCK_FLUSH)) {
        s->flushing = false;
        s->stopped |= s->stop_after_flush;
    }
}

static bool tpiu_read(CSComponent *c, hwaddr offset, uint32_t *value)
{
    CSTpiu *s = tpiu(c);

    switch (offset) {
    case A_SUPPORTED_SIZES:
        *value = UINT32_MAX;
        return true;
    case A_CURRENT_SIZE:
        *value = s->size;
        return true;
    case A_FFSR:
        *value = FIELD_DP32(0, FFSR, FLINPROG, s->flushing);
        *value = FIELD_DP32(*value, FFSR, FTSTOPPED, s->stopped);
        return true;
    case A_FFCR:
        *value = FIELD_DP32(s->ffcr, FFCR, FONMAN, s->flushing);
        return true;
    default:
        return false;
    }
}

static void write_ffcr(CSComponent *c, uint32_t value)
{
    CSTpiu *s = tpiu(c);

    if ((value & R_FFCR_FONMAN_MASK) && !s->flushing) {
        if (value & ~s->ffcr & R_FFCR_STOPFL_MASK) {
            cs_violation(c, "StopFl set by the write that starts the flush");
        }
        s->flushing = true;
        s->stop_after_flush = s->ffcr & R_FFCR_STOPFL_MASK;
        s->delay = c->system->settle;
    }
    if (!(value & R_FFCR_STOPFL_MASK)) {
        s->stopped = s->stop_after_flush = false;
    }
    s->ffcr = value & FFCR_WRITABLE;
}

static bool tpiu_write(CSComponent *c, hwaddr offset, uint32_t value)
{
    switch (offset) {
    case A_CURRENT_SIZE:
        tpiu(c)->size = value;
        return true;
    case A_FFCR:
        write_ffcr(c, value);
        return true;
    default:
        return false;
    }
}

static void tpiu_describe(CSComponent *c, GString *out)
{
    cs_report(c, out, "state", "%s", tpiu(c)->stopped ? "stopped" : "running");
}

static void tpiu_reset(CSComponent *c)
{
    CSTpiu *s = tpiu(c);

    s->size = 1;
    s->ffcr = 0;
    s->flushing = s->stopped = false;
}

static void tpiu_configure(CSComponent *c, const void *fdt, int node)
{
    c->possible_faults = BIT(CS_FAULT_STUCK_FLUSH);
    c->part = 0x912;
    c->revision = 4;
    c->devtype = 0x11;
    c->devid = 0xa0;
    c->integration.is_possible = true;
    c->inputs = 1;
}

static void tpiu_class_init(ObjectClass *klass, void *data)
{
    CSComponentClass *class = CS_COMPONENT_CLASS(klass);

    class->configure = tpiu_configure;
    class->reset = tpiu_reset;
    class->read = tpiu_read;
    class->write = tpiu_write;
    class->tick = tpiu_tick;
    class->room = tpiu_room;
    class->accept = tpiu_accept;
    class->describe = tpiu_describe;
}

static const TypeInfo tpiu_types[] = {
    {
        .name = TYPE_CS_TPIU,
        .parent = TYPE_CS_COMPONENT,
        .instance_size = sizeof(CSTpiu),
        .class_init = tpiu_class_init,
    },
};

DEFINE_TYPES(tpiu_types)
