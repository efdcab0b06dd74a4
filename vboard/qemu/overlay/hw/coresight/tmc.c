/*
 * Arm CoreSight Trace Memory Controller: registers and states
 *
 * It is built as an ETB, an ETF or an ETR. RWD and DrainBuffer are not
 * modelled, and PSCR sends no sync requests. A SoC-400 ETB or ETF starts
 * at RWP if software has written that since the last capture, and else at 0.
 * SoC-600 (Arm 100806) takes RRP, RWP, Full and MemErr as it finds them.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "tmc.h"

#define FFCR_WRITABLE 0x3733
#define FFCR_FORMAT (R_FFCR_ENFT_MASK | R_FFCR_ENTI_MASK)

const char *const tmc_state_names[] = {
    [TMC_DISABLED] = "disabled",
    [TMC_RUNNING] = "running",
    [TMC_STOPPING] = "stopping",
    [TMC_STOPPED] = "stopped",
    [TMC_DISABLING] = "disabling",
};

static const char *const mode_names[] = {
    "circular", "software-fifo", "hardware-fifo", "software-fifo-2",
};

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

/* With settings that make no sense it stays Disabled, and so does no harm. */
static void enable(CSTmc *s)
{
    CSComponent *helper = s->parent_obj.out[0].peer;
    unsigned rwp = tmc_setting_bit(A_RWP);

    s->formatter.bypass = !(s->ffcr & FFCR_FORMAT);
    s->scatter_gather = s->kind == TMC_ETR &&
                        (s->axictl & R_AXICTL_SCATTERGATHER_MASK);
    if (!tmc_check_settings(s)) {
        return;
    }
    if (s->parent_obj.integration.was_on) {
        cs_violation(&s->parent_obj, "enabled with no reset since integration "
                     "mode");
        return;
    }
    if (s->kind == TMC_ETR && helper && helper->posted) {
        cs_violation(&s->parent_obj, "enabled before a write had reached %s",
                     helper->name);
    }
    if (!(s->programmed & rwp)) {
        s->write.address = 0;
    }
    s->programmed &= ~(rwp | tmc_setting_bit(A_RRP));
    enter(s, TMC_RUNNING);
    tmc_data_start(s);
}

bool tmc_is_full(CSTmc *s)
{
    uint64_t watermark = s->scatter_gather ? 0 : (uint64_t)s->bufwm * 4;

    if (s->mode == TMC_CIRCULAR) {
        return s->wrapped;
    }
    return capture_enabled(s) ? tmc_data_level(s) + watermark >= s->size
                              : s->parent_obj.soc600 && s->wrapped;
}

static void write_ctl(CSTmc *s, bool on)
{
    CSComponent *c = &s->parent_obj;

    if (!on && capture_enabled(s) && s->kind != TMC_ETR &&
        s->level % s->width) {
        cs_violation(c, "disabled with a memory word read only in part");
    }
    if (!on && c->soc600) {
        s->wrapped = tmc_is_full(s);
    }
    if (on && s->state == TMC_DISABLED) {
        enable(s);
    } else if (on && s->state == TMC_STOPPED) {
        cs_mainline_violation(c, "enabled while stopped, so it stays stopped");
    } else if (on && s->state != TMC_RUNNING) {
        cs_violation(c, "enabled while %s", tmc_state_names[s->state]);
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
        cs_violation(c, "formatting changed while %s",
                     tmc_state_names[s->state]);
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

static void advance_state(CSComponent *c)
{
    CSTmc *s = tmc(c);

    if (s->state == TMC_RUNNING && s->flushing && cs_settled(&s->delay) &&
        !cs_has_fault(c, CS_FAULT_STUCK_FLUSH) &&
        !(s->stop_after_flush && cs_core_lags(c)) &&
        tmc_data_flush(s, s->stop_after_flush)) {
        s->flushing = false;
        if (s->stop_after_flush) {
            enter(s, TMC_STOPPING);
        }
    }
    if (cs_has_fault(c, CS_FAULT_STUCK_READY)) {
        return;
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

static void tmc_tick(CSComponent *c)
{
    advance_state(c);
    tmc_update_interrupt(tmc(c));
}

static uint32_t read_sts(CSTmc *s)
{
    uint32_t sts = 0;

    sts = FIELD_DP32(sts, STS, FULL, tmc_is_full(s));
    sts = FIELD_DP32(sts, STS, TMCREADY, ready(s) &&
                     !cs_has_fault(&s->parent_obj, CS_FAULT_STUCK_READY));
    sts = FIELD_DP32(sts, STS, FTEMPTY, ready(s));
    sts = FIELD_DP32(sts, STS, EMPTY, !tmc_data_level(s));
    return FIELD_DP32(sts, STS, MEMERR, s->memory_error);
}

/* Return whether software may look at the memory and its pointers now. */
static bool memory_visible(CSTmc *s, const char *name)
{
    if (s->state == TMC_DISABLED || s->mode == TMC_SOFTWARE_FIFO ||
        (s->state == TMC_STOPPED && s->mode != TMC_HARDWARE_FIFO)) {
        return true;
    }
    cs_violation(&s->parent_obj, "%s read while %s in %s mode", name,
                 tmc_state_names[s->state], mode_names[s->mode]);
    return false;
}

static uint32_t read_rrd(CSTmc *s)
{
    CSComponent *c = &s->parent_obj;

    if (c->locked || !capture_enabled(s)) {
        cs_violation(c, "RRD read while %s", c->locked ? "locked" : "disabled");
        return UINT32_MAX;
    }
    if (s->mode == TMC_SOFTWARE_FIFO_2) {
        cs_violation(c, "RRD read in %s mode", mode_names[s->mode]);
        return UINT32_MAX;
    }
    return memory_visible(s, "RRD") ? tmc_data_read(s) : UINT32_MAX;
}

static uint32_t read_pointer(CSTmc *s, hwaddr offset)
{
    TMCPointer *p = offset == A_RRP || offset == A_RRPHI ? &s->read : &s->write;

    if (!memory_visible(s, tmc_setting_name(offset))) {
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
                          tmc_setting_name(offset));
    return true;
}

static bool has_rurp(CSTmc *s)
{
    return s->kind == TMC_ETR && s->parent_obj.soc600;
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
        *value = FIELD_DP32(s->mode, MODE, STALLONSTOP, s->stall_on_stop);
        return true;
    case A_LBUFLEVEL:
    case A_CBUFLEVEL:
        *value = read_level(s, offset == A_LBUFLEVEL);
        return true;
    case A_BUFWM:
        *value = s->bufwm;
        return true;
    case A_AXICTL:
        *value = s->axictl & ~(c->soc600 ? R_AXICTL_SCATTERGATHER_MASK : 0);
        return s->kind == TMC_ETR;
    case A_RURP:
        return has_rurp(s);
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
    case A_RURP:
        if (capture_enabled(s) && s->mode == TMC_SOFTWARE_FIFO_2) {
            tmc_data_release(s, value);
        }
        return has_rurp(s);
    default:
        return absent_high_half(s, offset) ||
               tmc_write_setting(s, offset, value);
    }
}

static void tmc_describe(CSComponent *c, GString *out)
{
    CSTmc *s = tmc(c);
    bool set = s->programmed & tmc_setting_bit(A_MODE);

    cs_report(c, out, "state", "%s", tmc_state_names[s->state]);
    cs_report(c, out, "mode", "%s", set ? mode_names[s->mode] : "unknown");
    cs_report(c, out, "level", "%" PRIu64,
              capture_enabled(s) ? tmc_data_level(s) : 0);
    if (s->kind == TMC_ETR) {
        cs_report(c, out, "scatter-gather", "%d", s->scatter_gather);
    }
    if (s->latency) {
        cs_report(c, out, "interrupt", "%d", s->irq_level);
        cs_report(c, out, "interrupts", "%" PRIu64, s->interrupts);
    }
}

static bool tmc_running(CSComponent *c)
{
    return tmc(c)->state == TMC_RUNNING;
}

static bool tmc_starts(hwaddr offset, uint32_t value)
{
    return offset == A_CTL && FIELD_EX32(value, CTL, TRACECAPTEN);
}

static void tmc_class_init(ObjectClass *klass, void *data)
{
    CSComponentClass *class = CS_COMPONENT_CLASS(klass);

    class->configure = tmc_configure;
    class->reset = tmc_reset;
    class->read = tmc_read;
    class->write = tmc_write;
    class->running = tmc_running;
    class->tick = tmc_tick;
    class->starts = tmc_starts;
    class->route = tmc_route;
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
