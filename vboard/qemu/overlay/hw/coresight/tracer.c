/*
 * Arm trace units: states and power
 *
 * A unit is in its CPU's power domain, and loses everything when the CPU goes
 * off or powers down in idle, unless TRCPDCR.PU is set and the board honours
 * that. One that is always powered has neither that bit nor an OS lock.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include <libfdt.h>
#include "hw/core/cpu.h"
#include "trbe.h"

/* Mainline makes few accesses between seeing PMSTABLE and closing the path. */
#define MAX_DRAIN_DELAY 3

/* From here on the registers are in the debug power domain. */
#define DEBUG_DOMAIN 0xfa8

static const char *const state_names[] = {
    [TRACER_IDLE] = "idle",
    [TRACER_STARTING] = "starting",
    [TRACER_RUNNING] = "running",
    [TRACER_STOPPING] = "stopping",
    [TRACER_DRAINING] = "draining",
};

bool tracer_is_self_hosted(CSTracer *s)
{
    return current_cpu == CPU(s->cpu) && arm_trace_context(s->cpu).el;
}

/* With settings that make no sense it stays idle. */
static void update_enable(CSTracer *s)
{
    CSComponent *c = &s->parent_obj;
    bool wanted = s->enable && !s->os_lock;

    if (wanted == tracer_is_on(s)) {
        return;
    }
    if (!wanted) {
        tracer_stop(s);
        if (s->unpolled) {
            cs_mainline_violation(c, "disabled without having been seen to "
                                  "start");
        }
        if (s->lacked_clock) {
            cs_violation(c, "timestamps with a reserved clock in TRFCR");
        }
        s->state = TRACER_STOPPING;
        s->delay = c->system->settle;
        return;
    }
    if (s->state != TRACER_IDLE) {
        cs_violation(c, "enabled again before it was idle");
        return;
    }
    if (s->class->prepare(s)) {
        if (!s->unit.buffer_enabled) {
            cs_check_route(c);
        }
        s->unpolled = c->system->settle && tracer_is_self_hosted(s);
        s->state = TRACER_STARTING;
        s->delay = c->system->settle;
        tracer_start(s);
    }
}

void tracer_set_enable(CSTracer *s, bool enable)
{
    s->enable = enable;
    update_enable(s);
}

void tracer_set_os_lock(CSTracer *s, bool locked)
{
    s->os_lock = locked && !s->always_powered;
    update_enable(s);
}

static void tracer_tick(CSComponent *c)
{
    CSTracer *s = tracer(c);

    if (s->state == TRACER_STARTING && cs_settled(&s->delay)) {
        s->state = TRACER_RUNNING;
    }
    if (s->state == TRACER_STOPPING && cs_settled(&s->delay)) {
        s->state = TRACER_DRAINING;
        s->delay = MIN(c->system->settle, MAX_DRAIN_DELAY);
    }
    if (s->state == TRACER_DRAINING && cs_settled(&s->delay) &&
        tracer_drain(s) && !cs_has_fault(c, CS_FAULT_STUCK_IDLE)) {
        s->state = TRACER_IDLE;
    }
}

static void lose_state(CSTracer *s)
{
    CSComponent *c = &s->parent_obj;

    tracer_stop(s);
    tracer_discard(s);
    tracer_settings_reset(s);
    cs_reset_management(c);
    s->state = TRACER_IDLE;
    s->enable = s->power_up = false;
    s->os_lock = s->lost_power = !s->always_powered;
    if (s->cti) {
        cs_reset(s->cti);
    }
}

bool tracer_asks_for_power(CSTracer *s)
{
    return s->power_up && !s->ignores_power_up;
}

static bool holds_power(CSTracer *s)
{
    return s->always_powered || tracer_asks_for_power(s);
}

static void on_power_down(ARMTraceUnit *unit)
{
    CSTracer *s = container_of(unit, CSTracer, unit);

    QEMU_LOCK_GUARD(&s->parent_obj.system->lock);
    s->power_downs++;
    memset(unit->trfcr, 0, sizeof(unit->trfcr));
    if (s->trbe) {
        trbe_power_down(s->trbe);
    }
    if (holds_power(s)) {
        tracer_forget_position(s);
    } else {
        s->power_losses++;
        lose_state(s);
    }
    tracer_leave_cluster(s);
}

static bool has_power(CSTracer *s)
{
    return holds_power(s) || arm_trace_cpu_is_on(s->cpu);
}

static bool tracer_powered(CSComponent *c, hwaddr offset)
{
    return has_power(tracer(c)) || offset >= DEBUG_DOMAIN ||
           offset == A_TRCPDCR || offset == A_TRCPDSR;
}

/* The claim tags are trace registers too. System registers are not locked. */
static bool tracer_os_locked(CSComponent *c, hwaddr offset)
{
    return tracer(c)->os_lock && !c->in_cpu && offset < DEBUG_DOMAIN &&
           (offset < A_TRCOSLAR || offset > A_TRCPDSR);
}

static bool tracer_mainline_skips_unlock(hwaddr offset)
{
    return offset == A_TRCOSLAR;
}

/* Reading clears the sticky bit, unless the software lock forbids effects. */
static uint32_t read_pdsr(CSTracer *s)
{
    uint32_t value = FIELD_DP32(0, TRCPDSR, POWER, has_power(s));

    value = FIELD_DP32(value, TRCPDSR, STICKYPD, s->lost_power);
    if (has_power(s) && !s->parent_obj.locked) {
        s->lost_power = false;
    }
    return FIELD_DP32(value, TRCPDSR, OSLK, s->os_lock);
}

bool tracer_read(CSTracer *s, hwaddr offset, uint32_t *value)
{
    switch (offset) {
    case A_TRCPDCR:
        *value = FIELD_DP32(0, TRCPDCR, PU, s->power_up);
        return true;
    case A_TRCPDSR:
        *value = read_pdsr(s);
        return true;
    default:
        return tracer_settings_read(s, offset / 4, value);
    }
}

static void write_pdcr(CSTracer *s, bool power_up)
{
    bool dropped = s->power_up && !power_up;

    if (dropped && tracer_is_on(s)) {
        cs_mainline_violation(&s->parent_obj,
                              "power request dropped while enabled");
    }
    if (power_up && s->forbids_power_up) {
        cs_violation(&s->parent_obj, "power request, which stops the watchdog");
    }
    s->power_up = power_up;
    if (dropped && !has_power(s)) {
        lose_state(s);
    }
}

bool tracer_write(CSTracer *s, hwaddr offset, uint32_t value)
{
    if (offset != A_TRCPDCR) {
        return tracer_settings_write(s, offset / 4, value);
    }
    write_pdcr(s, FIELD_EX32(value, TRCPDCR, PU) && !s->always_powered);
    return true;
}

static uint8_t tracer_id(CSComponent *c)
{
    CSTracer *s = tracer(c);
    unsigned reg = s->class->id_register;

    return test_bit(reg, s->programmed) ? s->regs[reg] : 0;
}

static void tracer_describe(CSComponent *c, GString *out)
{
    CSTracer *s = tracer(c);

    cs_report(c, out, "cpu", "%d", CPU(s->cpu)->cpu_index);
    cs_report(c, out, "enabled", "%d", tracer_is_on(s));
    cs_report(c, out, "state", "%s", state_names[s->state]);
    cs_report(c, out, "trace-id", "0x%02x", tracer_id(c));
    cs_report(c, out, "powered", "%d", has_power(s));
    cs_report(c, out, "power-request", "%d", s->power_up);
    cs_report(c, out, "os-lock", "%d", s->os_lock);
    cs_report(c, out, "power-downs", "%" PRIu64, s->power_downs);
    cs_report(c, out, "power-losses", "%" PRIu64, s->power_losses);
    cs_report(c, out, "stalled-cycles", "%" PRIu64, s->stalled_cycles);
}

static bool tracer_running(CSComponent *c)
{
    return tracer_is_on(tracer(c));
}

static void tracer_reset(CSComponent *c)
{
    lose_state(tracer(c));
}

void tracer_configure(CSTracer *s, uint32_t *regs, const void *fdt, int node)
{
    CSComponent *c = &s->parent_obj;
    int cpu = cs_fdt_traced_cpu(fdt, node);

    s->class = CS_TRACER_GET_CLASS(s);
    s->regs = regs;
    qemu_spin_init(&s->lock);
    s->unit.power_down = on_power_down;
    s->cpu = arm_trace_attach(coresight_fdt_address(fdt, cpu, 0), &s->unit);
    if (!s->cpu) {
        cs_fdt_error(fdt, node, "its CPU is not under /cpus");
    }
    s->ignores_power_up = fdt_getprop(fdt, node, "vboard,ignores-power-up",
                                      NULL);
    s->forbids_power_up = fdt_getprop(fdt, node, "qcom,skip-power-up", NULL);

    c->possible_faults = BIT(CS_FAULT_FORBIDDEN) | BIT(CS_FAULT_DEAD) |
                         BIT(CS_FAULT_OVERFLOW) | BIT(CS_FAULT_STUCK_IDLE);
    c->outputs = 1;
    c->devtype = 0x13;
}

static void tracer_class_init(ObjectClass *klass, void *data)
{
    CSComponentClass *class = CS_COMPONENT_CLASS(klass);

    class->reset = tracer_reset;
    class->powered = tracer_powered;
    class->os_locked = tracer_os_locked;
    class->mainline_skips_unlock = tracer_mainline_skips_unlock;
    class->running = tracer_running;
    class->trace_id = tracer_id;
    class->tick = tracer_tick;
    class->flush = tracer_flush;
    class->retry = tracer_retry;
    class->describe = tracer_describe;
}

static const TypeInfo tracer_types[] = {
    {
        .name = TYPE_CS_TRACER,
        .parent = TYPE_CS_COMPONENT,
        .abstract = true,
        .instance_size = sizeof(CSTracer),
        .class_size = sizeof(CSTracerClass),
        .class_init = tracer_class_init,
    },
};

DEFINE_TYPES(tracer_types)
