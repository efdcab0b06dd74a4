/*
 * Arm CoreSight Embedded Trace Buffer (Arm DDI 0314H and 0480G)
 *
 * Its depth and its pointers count 32-bit words. Triggers are not modelled.
 * The manuals do not say what clears Full: here the start of a capture does,
 * as in the ETB11. A flush that has begun stays pending until it is served,
 * whether or not the capture goes on.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "component.h"
#include "formatter.h"

REG32(RDP, 0x004)
REG32(STS, 0x00c)
    FIELD(STS, FULL, 0, 1)
    FIELD(STS, ACQCOMP, 2, 1)
    FIELD(STS, FTEMPTY, 3, 1)
REG32(RRD, 0x010)
REG32(RRP, 0x014)
REG32(RWP, 0x018)
REG32(TRG, 0x01c)
REG32(CTL, 0x020)
    FIELD(CTL, TRACECAPTEN, 0, 1)
REG32(RWD, 0x024)
REG32(FFSR, 0x300)
    FIELD(FFSR, FLINPROG, 0, 1)
    FIELD(FFSR, FTSTOPPED, 1, 1)
REG32(FFCR, 0x304)
    FIELD(FFCR, FORMAT, 0, 2)   /* EnFTC and EnFCont */
    FIELD(FFCR, FONMAN, 6, 1)
    FIELD(FFCR, STOPFL, 12, 1)

#define FFCR_WRITABLE 0x3733
#define WORD sizeof(uint32_t)

OBJECT_DECLARE_SIMPLE_TYPE(CSEtb10, CS_ETB10)

/* What the formatter does. A flush can stop it while TraceCaptEn stays set. */
typedef enum { ETB_STOPPED, ETB_RUNNING, ETB_STOPPING } ETBState;

struct CSEtb10 {
    CSComponent parent_obj;

    uint32_t *ram;
    uint32_t depth;

    uint32_t rrp;
    uint32_t rwp;
    uint32_t trg;
    uint32_t ffcr;
    bool enabled;
    bool full;
    bool complete;

    ETBState state;
    unsigned stop_delay;
    bool flushing;
    unsigned flush_delay;
    uint32_t level;             /* words that this capture has left in RAM */
    CSFormatter formatter;
};

static CSEtb10 *etb(CSComponent *c)
{
    return container_of(c, CSEtb10, parent_obj);
}

static const char *state_name(CSEtb10 *s)
{
    switch (s->state) {
    case ETB_RUNNING:
        return "running";
    case ETB_STOPPING:
        return s->enabled ? "stopping" : "disabling";
    default:
        return s->enabled ? "stopped" : "disabled";
    }
}

/* Return whether software may do @what, which needs FtStopped. */
static bool may(CSEtb10 *s, const char *what)
{
    if (s->state != ETB_STOPPED) {
        cs_violation(&s->parent_obj, "%s while %s", what, state_name(s));
    }
    return s->state == ETB_STOPPED;
}

static void store_word(CSEtb10 *s, uint32_t word)
{
    s->ram[s->rwp] = word;
    s->rwp = (s->rwp + 1) % s->depth;
    s->full |= !s->rwp;
}

static void store_frame(CSFormatter *f, const uint8_t *frame)
{
    CSEtb10 *s = container_of(f, CSEtb10, formatter);

    for (size_t i = 0; i < CS_FRAME_SIZE; i += WORD) {
        store_word(s, ldl_le_p(frame + i));
        s->parent_obj.overflows += !s->rwp;
        s->level = MIN(s->level + 1, s->depth);
    }
}

static unsigned etb_route(CSComponent *c, unsigned port, uint8_t id)
{
    return etb(c)->state == ETB_RUNNING ? CS_CAPTURES : 0;
}

static size_t etb_room(CSComponent *c, unsigned port, uint8_t id)
{
    return SIZE_MAX;
}

static void etb_accept(CSComponent *c, unsigned port, uint8_t id,
                       const uint8_t *data, size_t len)
{
    if (etb(c)->state == ETB_RUNNING) {
        cs_formatter_put(&etb(c)->formatter, id, data, len);
    } else {
        c->discarded += len;
    }
}

static void start(CSEtb10 *s)
{
    cs_formatter_start(&s->formatter, !FIELD_EX32(s->ffcr, FFCR, FORMAT),
                       store_frame);
    s->state = ETB_RUNNING;
    s->full = s->complete = false;
    s->level = 0;
}

static void stop(CSEtb10 *s)
{
    if (s->state == ETB_RUNNING) {
        s->state = ETB_STOPPING;
        s->stop_delay = s->parent_obj.system->settle;
    }
}

static void end_flush(CSEtb10 *s)
{
    s->flushing = false;
    if (FIELD_EX32(s->ffcr, FFCR, STOPFL)) {
        stop(s);
    } else if (s->state == ETB_RUNNING &&
               s->parent_obj.system->complete_flush) {
        cs_formatter_flush(&s->formatter);
    }
}

static void etb_tick(CSComponent *c)
{
    CSEtb10 *s = etb(c);

    if (s->flushing && cs_settled(&s->flush_delay) &&
        !(FIELD_EX32(s->ffcr, FFCR, STOPFL) && cs_core_lags(c)) &&
        !cs_has_fault(c, CS_FAULT_STUCK_FLUSH) && cs_flush_input(c, 0)) {
        end_flush(s);
    }
    if (s->state == ETB_STOPPING && cs_settled(&s->stop_delay) &&
        !cs_has_fault(c, CS_FAULT_STUCK_READY)) {
        cs_formatter_stop(&s->formatter);
        s->state = ETB_STOPPED;
        s->complete = true;
    }
}

static bool shows_stopped(CSEtb10 *s)
{
    return s->state == ETB_STOPPED &&
           !cs_has_fault(&s->parent_obj, CS_FAULT_STUCK_READY);
}

static uint32_t read_sts(CSEtb10 *s)
{
    bool empty = s->state == ETB_RUNNING ? !s->formatter.position
                                         : shows_stopped(s);
    uint32_t sts = FIELD_DP32(0, STS, FULL, s->full);

    sts = FIELD_DP32(sts, STS, ACQCOMP, s->complete && shows_stopped(s));
    return FIELD_DP32(sts, STS, FTEMPTY, empty);
}

static uint32_t read_rrd(CSEtb10 *s)
{
    uint32_t word = s->ram[s->rrp];

    if (!may(s, "RRD read")) {
        return UINT32_MAX;
    }
    if (s->parent_obj.locked) {
        cs_violation(&s->parent_obj, "RRD read while locked");
    } else {
        s->rrp = (s->rrp + 1) % s->depth;
    }
    return word;
}

static bool etb_read(CSComponent *c, hwaddr offset, uint32_t *value)
{
    CSEtb10 *s = etb(c);

    switch (offset) {
    case A_RDP:
        *value = s->depth;
        return true;
    case A_STS:
        *value = read_sts(s);
        return true;
    case A_RRD:
        *value = read_rrd(s);
        return true;
    case A_RRP:
        *value = s->rrp;
        return true;
    case A_RWP:
        *value = s->rwp;
        return true;
    case A_TRG:
        *value = s->trg;
        return true;
    case A_CTL:
        *value = s->enabled;
        return true;
    case A_FFSR:
        *value = FIELD_DP32(0, FFSR, FLINPROG, s->flushing);
        *value = FIELD_DP32(*value, FFSR, FTSTOPPED, shows_stopped(s));
        return true;
    case A_FFCR:
        *value = FIELD_DP32(s->ffcr, FFCR, FONMAN, s->flushing);
        return true;
    default:
        return false;
    }
}

static void write_ctl(CSEtb10 *s, bool on)
{
    if (!on) {
        s->enabled = false;
        stop(s);
    } else if (!s->enabled && may(s, "enabled")) {
        s->enabled = true;
        start(s);
    } else if (s->enabled && s->state != ETB_RUNNING) {
        cs_violation(&s->parent_obj, "enabled while %s", state_name(s));
    }
}

static void write_ffcr(CSEtb10 *s, uint32_t value)
{
    CSComponent *c = &s->parent_obj;

    if (FIELD_EX32(value ^ s->ffcr, FFCR, FORMAT) &&
        !may(s, "formatting changed")) {
        value = FIELD_DP32(value, FFCR, FORMAT, s->ffcr);
    }
    if (FIELD_EX32(value, FFCR, FONMAN) && !s->flushing) {
        if (FIELD_EX32(value & ~s->ffcr, FFCR, STOPFL)) {
            cs_violation(c, "StopFl set by the write that starts the flush");
        }
        s->flushing = true;
        s->flush_delay = c->system->settle;
    }
    s->ffcr = value & FFCR_WRITABLE;
}

/* These registers are as wide as an address in the RAM. */
static void write_count(CSEtb10 *s, uint32_t *reg, const char *what,
                        uint32_t value)
{
    if (may(s, what)) {
        *reg = value % s->depth;
    }
}

static bool etb_write(CSComponent *c, hwaddr offset, uint32_t value)
{
    CSEtb10 *s = etb(c);

    switch (offset) {
    case A_RRP:
        write_count(s, &s->rrp, "RRP written", value);
        return true;
    case A_RWP:
        write_count(s, &s->rwp, "RWP written", value);
        return true;
    case A_TRG:
        write_count(s, &s->trg, "TRG written", value);
        return true;
    case A_CTL:
        write_ctl(s, FIELD_EX32(value, CTL, TRACECAPTEN));
        return true;
    case A_RWD:
        if (may(s, "RWD written")) {
            store_word(s, value);
        }
        return true;
    case A_FFCR:
        write_ffcr(s, value);
        return true;
    default:
        return false;
    }
}

static bool etb_running(CSComponent *c)
{
    return etb(c)->state == ETB_RUNNING;
}

static void etb_describe(CSComponent *c, GString *out)
{
    CSEtb10 *s = etb(c);

    cs_report(c, out, "state", "%s", state_name(s));
    cs_report(c, out, "level", "%zu", s->enabled ? s->level * WORD : 0);
}

static void etb_reset(CSComponent *c)
{
    CSEtb10 *s = etb(c);

    for (uint32_t i = 0; i < s->depth; i++) {
        s->ram[i] = cs_junk(c);
    }
    s->rrp = s->rwp = s->trg = s->ffcr = 0;
    s->enabled = s->full = s->complete = s->flushing = false;
    s->state = ETB_STOPPED;
}

static void etb_configure(CSComponent *c, const void *fdt, int node)
{
    CSEtb10 *s = etb(c);

    s->depth = cs_fdt_ram_size(fdt, node) / WORD;
    s->ram = g_new(uint32_t, s->depth);
    c->possible_faults = BIT(CS_FAULT_STUCK_READY) | BIT(CS_FAULT_STUCK_FLUSH);
    c->part = 0x907;
    c->revision = 3;
    c->devtype = 0x21;
    c->inputs = 1;
    c->fits_in_cluster = true;
}

static bool etb_starts(hwaddr offset, uint32_t value)
{
    return offset == A_CTL && FIELD_EX32(value, CTL, TRACECAPTEN);
}

static void etb_class_init(ObjectClass *klass, void *data)
{
    CSComponentClass *class = CS_COMPONENT_CLASS(klass);

    class->configure = etb_configure;
    class->reset = etb_reset;
    class->read = etb_read;
    class->write = etb_write;
    class->running = etb_running;
    class->tick = etb_tick;
    class->starts = etb_starts;
    class->route = etb_route;
    class->room = etb_room;
    class->accept = etb_accept;
    class->describe = etb_describe;
}

static const TypeInfo etb_types[] = {
    {
        .name = TYPE_CS_ETB10,
        .parent = TYPE_CS_COMPONENT,
        .instance_size = sizeof(CSEtb10),
        .class_init = etb_class_init,
    },
};

DEFINE_TYPES(etb_types)
