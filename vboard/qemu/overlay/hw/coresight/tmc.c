/*
 * Arm CoreSight Trace Memory Controller (SoC-400): registers and states
 *
 * It is built as an ETB, an ETF or an ETR. Triggers, RWD and DrainBuffer are
 * not modelled, and PSCR sends no sync requests. An ETB or ETF starts at RWP
 * if software has written that since the last capture, and else at 0.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include <libfdt.h>
#include "qemu/units.h"
#include "tmc.h"

REG32(RSZ, 0x004)
    FIELD(RSZ, WORDS, 0, 31)
REG32(STS, 0x00c)
    FIELD(STS, FULL, 0, 1)
    FIELD(STS, TMCREADY, 2, 1)
    FIELD(STS, FTEMPTY, 3, 1)
    FIELD(STS, EMPTY, 4, 1)
    FIELD(STS, MEMERR, 5, 1)
REG32(RRD, 0x010)
REG32(RRP, 0x014)
REG32(RWP, 0x018)
REG32(TRG, 0x01c)
REG32(CTL, 0x020)
    FIELD(CTL, TRACECAPTEN, 0, 1)
REG32(MODE, 0x028)
    FIELD(MODE, MODE, 0, 2)
REG32(LBUFLEVEL, 0x02c)
REG32(CBUFLEVEL, 0x030)
REG32(BUFWM, 0x034)
REG32(RRPHI, 0x038)
REG32(RWPHI, 0x03c)
REG32(AXICTL, 0x110)
    FIELD(AXICTL, SCATTERGATHER, 7, 1)
REG32(DBALO, 0x118)
REG32(DBAHI, 0x11c)
REG32(FFSR, 0x300)
    FIELD(FFSR, FLINPROG, 0, 1)
    FIELD(FFSR, FTSTOPPED, 1, 1)
REG32(FFCR, 0x304)
    FIELD(FFCR, ENFT, 0, 1)
    FIELD(FFCR, ENTI, 1, 1)
    FIELD(FFCR, FLUSHMAN, 6, 1)
    FIELD(FFCR, STOPONFL, 12, 1)
    FIELD(FFCR, DRAINBUFFER, 14, 1)
REG32(PSCR, 0x308)
    FIELD(PSCR, PSCOUNT, 0, 5)

FIELD(DEVID, CONFIGTYPE, 6, 2)
FIELD(DEVID, MEMWIDTH, 8, 3)
FIELD(DEVID, WBUF_DEPTH, 11, 3)
FIELD(DEVID, NOSCAT, 24, 1)

#define AXICTL_WRITABLE 0xfbf
#define FFCR_WRITABLE 0x3733
#define FFCR_FORMAT (R_FFCR_ENFT_MASK | R_FFCR_ENTI_MASK)
#define HIGH_ADDRESS_BITS 8
#define SG_TABLE_SIZE 0x1000

/* The registers that take writes only in Disabled. */
static const struct {
    hwaddr offset;
    const char *name;
    bool etr_only;
} settings[] = {
    { A_RSZ, "RSZ", true },
    { A_RRP, "RRP" },
    { A_RWP, "RWP" },
    { A_TRG, "TRG" },
    { A_MODE, "MODE" },
    { A_BUFWM, "BUFWM" },
    { A_RRPHI, "RRPHI", true },
    { A_RWPHI, "RWPHI", true },
    { A_AXICTL, "AXICTL", true },
    { A_DBALO, "DBALO", true },
    { A_DBAHI, "DBAHI", true },
    { A_PSCR, "PSCR" },
};

static const char *const state_names[] = {
    [TMC_DISABLED] = "disabled",
    [TMC_RUNNING] = "running",
    [TMC_STOPPING] = "stopping",
    [TMC_STOPPED] = "stopped",
    [TMC_DISABLING] = "disabling",
};

static const char *const mode_names[] = {
    "circular", "software-fifo", "hardware-fifo", "reserved",
};

static int setting_at(hwaddr offset)
{
    for (int i = 0; i < ARRAY_SIZE(settings); i++) {
        if (settings[i].offset == offset) {
            return i;
        }
    }
    return -1;
}

static bool capture_enabled(CSTmc *s)
{
    return s->state != TMC_DISABLED && s->state != TMC_DISABLING;
}

static bool ready(CSTmc *s)
{
    return s->state == TMC_DISABLED || s->state == TMC_STOPPED;
}

static void enter(CSTmc *s, TMCState state)
{
    s->state = state;
    s->delay = s->parent_obj.system->settle;
}

static bool require(CSTmc *s, hwaddr offset)
{
    int i = setting_at(offset);

    if (!(s->programmed & BIT(i))) {
        cs_violation(&s->parent_obj, "enabled with %s never programmed",
                     settings[i].name);
        return false;
    }
    return true;
}

static bool check_buffer(CSTmc *s)
{
    CSComponent *c = &s->parent_obj;

    if (!require(s, A_RSZ) || !require(s, A_AXICTL) ||
        !require(s, A_DBALO) || !require(s, A_DBAHI)) {
        return false;
    }
    if (s->scatter_gather && FIELD_EX32(c->devid, DEVID, NOSCAT)) {
        cs_violation(c, "enabled with scatter-gather, which it lacks");
    } else if (s->dba % (s->scatter_gather ? SG_TABLE_SIZE : CS_FRAME_SIZE)) {
        cs_violation(c, "enabled with DBA 0x%" PRIx64 " misaligned", s->dba);
    } else if (!s->size || s->size % CS_FRAME_SIZE) {
        cs_violation(c, "enabled with RSZ not a whole number of frames");
    } else {
        return true;
    }
    return false;
}

static bool check_settings(CSTmc *s)
{
    CSComponent *c = &s->parent_obj;

    if (!require(s, A_MODE)) {
        return false;
    }
    if (s->mode > (s->kind == TMC_ETF ? TMC_HARDWARE_FIFO
                                      : TMC_SOFTWARE_FIFO)) {
        cs_violation(c, "enabled in mode %u, which it lacks", s->mode);
        return false;
    }
    if (s->mode != TMC_CIRCULAR) {
        if (s->formatter.bypass) {
            cs_violation(c, "enabled as a FIFO without formatting");
            return false;
        }
        if (!s->scatter_gather && !require(s, A_BUFWM)) {
            return false;
        }
    }
    return s->kind != TMC_ETR || check_buffer(s);
}

/* With settings that make no sense it stays Disabled, and so does no harm. */
static void enable(CSTmc *s)
{
    unsigned rwp = BIT(setting_at(A_RWP));

    s->formatter.bypass = !(s->ffcr & FFCR_FORMAT);
    s->scatter_gather = s->kind == TMC_ETR &&
                        (s->axictl & R_AXICTL_SCATTERGATHER_MASK);
    if (!check_settings(s)) {
        return;
    }
    if (!(s->programmed & rwp)) {
        s->write.address = 0;
    }
    s->programmed &= ~rwp;
    enter(s, TMC_RUNNING);
    tmc_data_start(s);
}

static void write_ctl(CSTmc *s, bool on)
{
    CSComponent *c = &s->parent_obj;

    if (on && s->state == TMC_DISABLED) {
        enable(s);
    } else if (on && s->state == TMC_STOPPED) {
        cs_mainline_violation(c, "enabled while stopped, so it stays stopped");
    } else if (on && s->state != TMC_RUNNING) {
        cs_violation(c, "enabled while %s", state_names[s->state]);
    } else if (!on && s->state == TMC_STOPPED) {
        s->state = TMC_DISABLED;
    } else if (!on && capture_enabled(s)) {
        s->flushing = false;
        tmc_data_abandon(s);
        enter(s, TMC_DISABLING);
    }
}

static void write_ffcr(CSTmc *s, uint32_t value)
{
    CSComponent *c = &s->parent_obj;

    if (((value ^ s->ffcr) & FFCR_FORMAT) && s->state != TMC_DISABLED) {
        cs_violation(c, "formatting changed while %s", state_names[s->state]);
        value = (value & ~FFCR_FORMAT) | (s->ffcr & FFCR_FORMAT);
    }
    if (value & R_FFCR_DRAINBUFFER_MASK) {
        cs_violation(c, "DrainBuffer is not modelled");
    }
    /* After a bus error it stops by itself, at a time that nobody can know. */
    if ((value & R_FFCR_FLUSHMAN_MASK) && s->state == TMC_STOPPED &&
        !s->memory_error) {
        cs_mainline_violation(c, "flush while stopped");
    } else if ((value & R_FFCR_FLUSHMAN_MASK) && s->state == TMC_RUNNING &&
               !s->flushing) {
        if (value & ~s->ffcr & R_FFCR_STOPONFL_MASK) {
            cs_violation(c, "StopOnFl set by the write that starts the flush");
        }
        s->flushing = true;
        s->stop_after_flush = s->ffcr & value & R_FFCR_STOPONFL_MASK;
        s->delay = c->system->settle;
    }
    s->ffcr = value & FFCR_WRITABLE;
}

static void tmc_tick(CSComponent *c)
{
    CSTmc *s = tmc(c);

    if (s->state == TMC_RUNNING && s->flushing && cs_settled(&s->delay) &&
        !cs_has_fault(c, CS_FAULT_STUCK_FLUSH) &&
        tmc_data_flush(s, s->stop_after_flush)) {
        s->flushing = false;
        if (s->stop_after_flush) {
            enter(s, TMC_STOPPING);
        }
    }
    if (s->state == TMC_STOPPING && cs_settled(&s->delay)) {
        tmc_data_abandon(s);
        s->state = TMC_STOPPED;
        s->flushing = false;
        s->trg = 0;
    } else if (s->state == TMC_DISABLING && cs_settled(&s->delay)) {
        s->state = TMC_DISABLED;
    }
}

static uint32_t read_sts(CSTmc *s)
{
    uint64_t level = tmc_data_level(s);
    uint64_t watermark = s->scatter_gather ? 0 : (uint64_t)s->bufwm * 4;
    bool full = s->mode == TMC_CIRCULAR ? s->wrapped :
                capture_enabled(s) && level + watermark >= s->size;
    uint32_t sts = 0;

    sts = FIELD_DP32(sts, STS, FULL, full);
    sts = FIELD_DP32(sts, STS, TMCREADY, ready(s) &&
                     !cs_has_fault(&s->parent_obj, CS_FAULT_STUCK_READY));
    sts = FIELD_DP32(sts, STS, FTEMPTY, ready(s));
    sts = FIELD_DP32(sts, STS, EMPTY, !level);
    return FIELD_DP32(sts, STS, MEMERR, s->memory_error);
}

/* Return whether software may look at the memory and its pointers now. */
static bool memory_visible(CSTmc *s, const char *name)
{
    if (s->state == TMC_DISABLED || s->mode == TMC_SOFTWARE_FIFO ||
        (s->state == TMC_STOPPED && s->mode == TMC_CIRCULAR)) {
        return true;
    }
    cs_violation(&s->parent_obj, "%s read while %s in %s mode", name,
                 state_names[s->state], mode_names[s->mode]);
    return false;
}

static uint32_t read_rrd(CSTmc *s)
{
    CSComponent *c = &s->parent_obj;

    if (c->locked || !capture_enabled(s)) {
        cs_violation(c, "RRD read while %s", c->locked ? "locked" : "disabled");
        return UINT32_MAX;
    }
    return memory_visible(s, "RRD") ? tmc_data_read(s) : UINT32_MAX;
}

static uint32_t read_pointer(CSTmc *s, hwaddr offset)
{
    TMCPointer *p = offset == A_RRP || offset == A_RRPHI ? &s->read : &s->write;

    if (!memory_visible(s, settings[setting_at(offset)].name)) {
        return cs_junk(&s->parent_obj);
    }
    return offset == A_RRP || offset == A_RWP ? p->address : p->address >> 32;
}

static uint32_t read_level(CSTmc *s, bool latched)
{
    uint64_t level = tmc_data_level(s);

    if (!capture_enabled(s) || s->scatter_gather ||
        (latched && s->parent_obj.locked)) {
        return 0;
    }
    if (latched) {
        uint64_t peak = MAX(s->peak, level);

        s->peak = level;
        return peak / 4;
    }
    return level / 4;
}

/* An ETB or ETF has no upper pointer halves, but mainline uses them anyway. */
static bool absent_high_half(CSTmc *s, hwaddr offset)
{
    if (s->kind == TMC_ETR || (offset != A_RRPHI && offset != A_RWPHI)) {
        return false;
    }
    cs_mainline_violation(&s->parent_obj, "access to %s, which only an ETR has",
                          settings[setting_at(offset)].name);
    return true;
}

static bool tmc_read(CSComponent *c, hwaddr offset, uint32_t *value)
{
    CSTmc *s = tmc(c);

    if (absent_high_half(s, offset)) {
        return true;
    }
    switch (offset) {
    case A_RSZ:
        *value = s->size / 4;
        return true;
    case A_STS:
        *value = read_sts(s);
        return true;
    case A_RRD:
        *value = read_rrd(s);
        return true;
    case A_RRP:
    case A_RWP:
    case A_RRPHI:
    case A_RWPHI:
        *value = read_pointer(s, offset);
        return true;
    case A_TRG:
        *value = s->trg;
        return true;
    case A_CTL:
        *value = capture_enabled(s);
        return true;
    case A_MODE:
        *value = s->mode;
        return true;
    case A_LBUFLEVEL:
    case A_CBUFLEVEL:
        *value = read_level(s, offset == A_LBUFLEVEL);
        return true;
    case A_BUFWM:
        *value = s->bufwm;
        return true;
    case A_AXICTL:
        *value = s->axictl;
        return s->kind == TMC_ETR;
    case A_DBALO:
    case A_DBAHI:
        *value = offset == A_DBALO ? s->dba : s->dba >> 32;
        return s->kind == TMC_ETR;
    case A_FFSR:
        *value = FIELD_DP32(0, FFSR, FLINPROG, s->flushing);
        *value = FIELD_DP32(*value, FFSR, FTSTOPPED, ready(s));
        return true;
    case A_FFCR:
        *value = FIELD_DP32(s->ffcr, FFCR, FLUSHMAN, s->flushing);
        return true;
    case A_PSCR:
        *value = s->pscr;
        return true;
    default:
        return false;
    }
}

static void set_pointer(CSTmc *s, TMCPointer *p, uint32_t low)
{
    if (s->kind != TMC_ETR) {
        low %= s->size;
    }
    p->address = deposit64(p->address, 0, 32,
                           QEMU_ALIGN_DOWN(low, CS_FRAME_SIZE));
}

static void store_setting(CSTmc *s, hwaddr offset, uint32_t value)
{
    switch (offset) {
    case A_RSZ:
        s->size = (uint64_t)FIELD_EX32(value, RSZ, WORDS) * 4;
        break;
    case A_RRP:
        set_pointer(s, &s->read, value);
        break;
    case A_RWP:
        set_pointer(s, &s->write, value);
        break;
    case A_TRG:
        s->trg = value;
        break;
    case A_MODE:
        s->mode = FIELD_EX32(value, MODE, MODE);
        break;
    case A_BUFWM:
        s->bufwm = value;
        break;
    case A_RRPHI:
        s->read.address = deposit64(s->read.address, 32, HIGH_ADDRESS_BITS,
                                    value);
        break;
    case A_RWPHI:
        s->write.address = deposit64(s->write.address, 32, HIGH_ADDRESS_BITS,
                                     value);
        break;
    case A_AXICTL:
        s->axictl = value & AXICTL_WRITABLE;
        break;
    case A_DBALO:
        s->dba = deposit64(s->dba, 0, 32, value);
        break;
    case A_DBAHI:
        s->dba = deposit64(s->dba, 32, HIGH_ADDRESS_BITS, value);
        break;
    case A_PSCR:
        s->pscr = FIELD_EX32(value, PSCR, PSCOUNT);
        break;
    }
}

static bool write_setting(CSTmc *s, hwaddr offset, uint32_t value)
{
    CSComponent *c = &s->parent_obj;
    int i = setting_at(offset);

    if (i < 0 || (settings[i].etr_only && s->kind != TMC_ETR)) {
        return false;
    }
    if (s->state == TMC_DISABLED) {
        if ((offset == A_RRP || offset == A_RWP) && value % CS_FRAME_SIZE) {
            cs_violation(c, "%s misaligned", settings[i].name);
        }
        store_setting(s, offset, value);
        s->programmed |= BIT(i);
    } else if (s->state != TMC_STOPPED) {
        cs_violation(c, "%s written while %s", settings[i].name,
                     state_names[s->state]);
    } else {
        cs_mainline_violation(c, "%s written while stopped", settings[i].name);
        /* Mainline skips to the newest trace this way, and relies on it. */
        if (offset == A_RRP && s->kind != TMC_ETR) {
            set_pointer(s, &s->read, value);
            s->level = (s->write.address + s->size - s->read.address) % s->size;
        }
    }
    return true;
}

static bool tmc_write(CSComponent *c, hwaddr offset, uint32_t value)
{
    CSTmc *s = tmc(c);

    switch (offset) {
    case A_CTL:
        write_ctl(s, FIELD_EX32(value, CTL, TRACECAPTEN));
        return true;
    case A_FFCR:
        write_ffcr(s, value);
        return true;
    default:
        return absent_high_half(s, offset) || write_setting(s, offset, value);
    }
}

static void tmc_describe(CSComponent *c, GString *out)
{
    CSTmc *s = tmc(c);
    bool set = s->programmed & BIT(setting_at(A_MODE));

    cs_report(c, out, "state", "%s", state_names[s->state]);
    cs_report(c, out, "mode", "%s", set ? mode_names[s->mode] : "unknown");
    cs_report(c, out, "level", "%" PRIu64,
              capture_enabled(s) ? tmc_data_level(s) : 0);
    if (s->kind == TMC_ETR) {
        cs_report(c, out, "scatter-gather", "%d", s->scatter_gather);
    }
}

static bool tmc_running(CSComponent *c)
{
    return tmc(c)->state == TMC_RUNNING;
}

static void tmc_reset(CSComponent *c)
{
    CSTmc *s = tmc(c);

    tmc_data_abandon(s);
    for (int i = 0; i < ARRAY_SIZE(settings); i++) {
        if (s->kind == TMC_ETR || !settings[i].etr_only) {
            store_setting(s, settings[i].offset, cs_junk(c));
        }
    }
    for (size_t i = 0; s->ram && i < s->size; i++) {
        s->ram[i] = cs_junk(c);
    }
    s->state = TMC_DISABLED;
    s->programmed = s->ffcr = s->pscr = s->level = 0;
    s->flushing = s->wrapped = s->memory_error = s->scatter_gather = false;
}

static void tmc_configure(CSComponent *c, const void *fdt, int node)
{
    const char *kind = fdt_getprop(fdt, node, "vboard,configuration", NULL);
    CSTmc *s = tmc(c);

    if (!g_strcmp0(kind, "etr")) {
        s->kind = TMC_ETR;
    } else if (!g_strcmp0(kind, "etf")) {
        s->kind = TMC_ETF;
    } else if (!g_strcmp0(kind, "etb")) {
        s->kind = TMC_ETB;
    } else {
        cs_fdt_error(fdt, node, "vboard,configuration must be etb, etf or etr");
    }

    c->possible_faults = BIT(CS_FAULT_STUCK_READY) | BIT(CS_FAULT_STUCK_FLUSH);
    c->part = 0x961;
    c->revision = 1;
    c->devtype = s->kind == TMC_ETF ? 0x32 : 0x21;
    c->devid = FIELD_DP32(0, DEVID, CONFIGTYPE, s->kind);
    if (s->kind == TMC_ETR) {
        bool flat = fdt_getprop(fdt, node, "vboard,no-scatter-gather", NULL);

        c->devid = FIELD_DP32(c->devid, DEVID, MEMWIDTH, 3);
        c->devid = FIELD_DP32(c->devid, DEVID, WBUF_DEPTH, 5);
        c->devid = FIELD_DP32(c->devid, DEVID, NOSCAT, flat);
        c->authstatus = 0x23;   /* Non-secure bus accesses only */
        c->possible_faults |= BIT(CS_FAULT_FORBIDDEN) | BIT(CS_FAULT_BUS_ERROR);
    } else {
        c->devid = FIELD_DP32(c->devid, DEVID, MEMWIDTH, 4);
        s->size = cs_fdt_cell(fdt, node, "vboard,ram-size", 0);
        if (!is_power_of_2(s->size) || s->size < 512 || s->size > 16 * MiB) {
            cs_fdt_error(fdt, node, "vboard,ram-size must be a power of two "
                         "from 512 bytes to 16 MiB");
        }
        s->ram = g_malloc(s->size);
    }
    fifo8_create(&s->fifo, s->kind == TMC_ETF ? s->size : 1);
}

static void tmc_class_init(ObjectClass *klass, void *data)
{
    CSComponentClass *class = CS_COMPONENT_CLASS(klass);

    class->inputs = 1;
    class->outputs = 1;
    class->configure = tmc_configure;
    class->reset = tmc_reset;
    class->read = tmc_read;
    class->write = tmc_write;
    class->running = tmc_running;
    class->tick = tmc_tick;
    class->room = tmc_room;
    class->accept = tmc_accept;
    class->flush = tmc_flush;
    class->retry = tmc_retry;
    class->describe = tmc_describe;
}

static const TypeInfo tmc_types[] = {
    {
        .name = TYPE_CS_TMC,
        .parent = TYPE_CS_COMPONENT,
        .instance_size = sizeof(CSTmc),
        .class_init = tmc_class_init,
    },
};

DEFINE_TYPES(tmc_types)
