/*
 * Arm Trace Buffer Extension: registers and the interrupt
 *
 * Every register resets to junk, but for the enable, interrupt and abort bits,
 * and takes writes only while the buffer is disabled. All is lost when the CPU
 * powers down. No trace unit here raises a trigger, but software can set
 * TRBSR.TRG to start the trigger counter.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include <libfdt.h>
#include "hw/core/cpu.h"
#include "hw/irq.h"
#include "qemu/timer.h"
#include "trbe.h"

FIELD(TRBIDR, P, 4, 1)
FIELD(TRBIDR, F, 5, 1)

static const struct {
    const char *name;
    uint64_t mask;
    uint64_t clear_at_reset;
} registers[TRBIDR] = {
    [TRBLIMITR] = { "TRBLIMITR", TRBE_PAGE_MASK | 0x3f, R_TRBLIMITR_E_MASK },
    [TRBPTR] = { "TRBPTR", UINT64_MAX },
    [TRBBASER] = { "TRBBASER", TRBE_PAGE_MASK },
    [TRBSR] = { "TRBSR", 0xfc76ffff, R_TRBSR_IRQ_MASK | R_TRBSR_EA_MASK },
    [TRBMAR] = { "TRBMAR", 0x3ff },
    [TRBTRG] = { "TRBTRG", UINT32_MAX },
};

static const char *const mode_names[] = {
    [TRBE_FILL] = "fill",
    [TRBE_WRAP] = "wrap",
    [TRBE_RESERVED_MODE] = "unknown",
    [TRBE_CIRCULAR] = "circular",
};

static CSTrbe *trbe(CSComponent *c)
{
    return container_of(c, CSTrbe, parent_obj);
}

static bool enabled(CSTrbe *s)
{
    return FIELD_EX64(s->regs[TRBLIMITR], TRBLIMITR, E);
}

static bool stopped(CSTrbe *s)
{
    return FIELD_EX64(s->regs[TRBSR], TRBSR, S);
}

static void update_irq(CSTrbe *s)
{
    timer_del(s->latency);
    qemu_set_irq(s->irq, FIELD_EX64(s->regs[TRBSR], TRBSR, IRQ));
}

static void on_latency(void *opaque)
{
    CSTrbe *s = opaque;

    QEMU_LOCK_GUARD(&s->parent_obj.system->lock);
    update_irq(s);
}

void trbe_interrupt(CSTrbe *s)
{
    if (!FIELD_EX64(s->regs[TRBSR], TRBSR, IRQ)) {
        s->regs[TRBSR] |= R_TRBSR_IRQ_MASK;
        s->interrupts++;
        timer_mod(s->latency, qemu_clock_get_ns(QEMU_CLOCK_VIRTUAL) +
                              s->parent_obj.system->irq_latency);
    }
}

static bool require(CSTrbe *s, unsigned reg)
{
    if (!(s->programmed & BIT(reg))) {
        cs_violation(&s->parent_obj, "enabled with %s never programmed",
                     registers[reg].name);
    }
    return s->programmed & BIT(reg);
}

static const char *flaw_of(CSTrbe *s, uint64_t limitr)
{
    unsigned trigger = FIELD_EX64(limitr, TRBLIMITR, TM);
    uint64_t pointer = s->regs[TRBPTR], limit = limitr & TRBE_PAGE_MASK;

    if (FIELD_EX64(limitr, TRBLIMITR, FM) == TRBE_RESERVED_MODE ||
        trigger == TRIGGER_RESERVED) {
        return "a reserved mode";
    }
    if (pointer < s->regs[TRBBASER] || pointer >= limit ||
        (s->regs[TRBBASER] ^ limit) >> 56) {
        return "TRBPTR out of range";
    }
    if (pointer % TRBE_LINE && pointer != s->restart) {
        return "TRBPTR misaligned";
    }
    if (trigger != TRIGGER_IGNORE && s->regs[TRBTRG] % TRBE_LINE &&
        pointer != s->restart) {
        return "TRBTRG misaligned";
    }
    return NULL;
}

static bool may_enable(CSTrbe *s, uint64_t limitr)
{
    const char *flaw = flaw_of(s, limitr);

    if (!require(s, TRBBASER) || !require(s, TRBPTR) || !require(s, TRBSR) ||
        (FIELD_EX64(limitr, TRBLIMITR, NVM) && !require(s, TRBMAR)) ||
        (FIELD_EX64(limitr, TRBLIMITR, TM) != TRIGGER_IGNORE &&
         !require(s, TRBTRG))) {
        return false;
    }
    if (flaw) {
        cs_violation(&s->parent_obj, "enabled with %s", flaw);
    }
    return !flaw;
}

static void disable(CSTrbe *s)
{
    bool unsynchronized = s->held && !s->synchronized;

    if (unsynchronized || (!stopped(s) && tracer_pending(s->tracer))) {
        cs_violation(&s->parent_obj, "disabled with trace on its way, for "
                     "want of a TSB where trace is prohibited");
    }
    if (unsynchronized) {
        trbe_discard(s);
    }
    s->restart = s->regs[TRBPTR];
    s->spill = 0;
}

/* With settings that make no sense it stays disabled. */
static void write_limitr(CSTrbe *s, uint64_t value)
{
    if (enabled(s)) {
        disable(s);
    } else if ((value & R_TRBLIMITR_E_MASK) && !may_enable(s, value)) {
        value &= ~R_TRBLIMITR_E_MASK;
    }
    s->regs[TRBLIMITR] = value;
    s->tracer->unit.buffer_enabled = enabled(s);
    cs_retry_stalled(s->parent_obj.system);
}

static bool may_access(CSTrbe *s, unsigned reg)
{
    if (s->firmware_owns) {
        cs_violation(&s->parent_obj, "access to %s, which the firmware owns",
                     registers[reg].name);
    }
    return !s->firmware_owns;
}

uint64_t trbe_read(CSTrbe *s, unsigned reg)
{
    if (reg == TRBPTR && s->pointer_is_stale) {
        cs_violation(&s->parent_obj, "TRBPTR read with no ISB after the TSB");
    }
    if (reg == TRBIDR) {
        return FIELD_DP64(R_TRBIDR_F_MASK | TRBE_LINE_BITS, TRBIDR, P,
                          s->firmware_owns);
    }
    return may_access(s, reg) ? s->regs[reg] : 0;
}

void trbe_write(CSTrbe *s, unsigned reg, uint64_t value)
{
    bool disables = reg == TRBLIMITR && !(value & R_TRBLIMITR_E_MASK);

    value &= registers[reg].mask;
    if (!may_access(s, reg)) {
        return;
    }
    if (enabled(s) && !disables) {
        if (value != s->regs[reg]) {
            cs_violation(&s->parent_obj, "%s written while enabled",
                         registers[reg].name);
        }
        return;
    }
    s->programmed |= BIT(reg);
    if (reg == TRBLIMITR) {
        write_limitr(s, value);
    } else {
        s->regs[reg] = value;
    }
    if (reg == TRBSR) {
        update_irq(s);
    }
}

bool trbe_note_write(CSTrbe *s, ARMTraceBank bank, unsigned reg, uint64_t value)
{
    if (bank == ARM_TRACE_FILTER && s->owed_isbs) {
        cs_violation(&s->parent_obj, "TRFCR written less than two ISBs after "
                     "its enable (erratum 2038923)");
    }
    if (bank != ARM_TRACE_BUFFER || !s->is_early_a510) {
        return true;
    }
    if (s->owes_tsb || s->owes_dsb) {
        cs_violation(&s->parent_obj, "%s written with no TSB and DSB after a "
                     "disable (erratum 2064142)", registers[reg].name);
        return false;
    }
    if (reg == TRBLIMITR && (value & R_TRBLIMITR_E_MASK)) {
        s->owed_isbs = 2;
    } else if (reg == TRBLIMITR) {
        s->owes_tsb = s->owes_dsb = enabled(s);
    }
    return true;
}

void trbe_note_barrier(CSTrbe *s, ARMTraceBarrier kind)
{
    if (kind == ARM_TRACE_TSB) {
        s->owes_tsb = false;
        s->pointer_is_stale = true;
    } else if (kind >= ARM_TRACE_SYNC_ISB) {
        s->owed_isbs -= s->owed_isbs > 0;
        s->pointer_is_stale = false;
    } else {
        s->owes_dsb = s->owes_tsb;
    }
}

static void trbe_reset(CSComponent *c)
{
    CSTrbe *s = trbe(c);

    for (int reg = 0; reg < TRBIDR; reg++) {
        uint64_t junk = cs_junk(c);

        s->regs[reg] = deposit64(junk, 32, 32, cs_junk(c)) &
                       registers[reg].mask & ~registers[reg].clear_at_reset;
    }
    s->programmed = s->spill = s->owed_isbs = 0;
    s->owes_tsb = s->owes_dsb = false;
    s->tracer->unit.buffer_enabled = false;
    trbe_discard(s);
    update_irq(s);
}

void trbe_power_down(CSTrbe *s)
{
    if (enabled(s)) {
        cs_mainline_violation(&s->parent_obj, "powered down while enabled");
    }
    s->power_losses++;
    cs_reset(&s->parent_obj);
}

static void trbe_describe(CSComponent *c, GString *out)
{
    CSTrbe *s = trbe(c);

    cs_report(c, out, "enabled", "%d", enabled(s));
    cs_report(c, out, "state", "%s",
              !enabled(s) ? "disabled" : stopped(s) ? "stopped" : "running");
    cs_report(c, out, "mode", "%s",
              mode_names[s->programmed & BIT(TRBLIMITR) ?
                         FIELD_EX64(s->regs[TRBLIMITR], TRBLIMITR, FM) :
                         TRBE_RESERVED_MODE]);
    cs_report(c, out, "interrupts", "%" PRIu64, s->interrupts);
    cs_report(c, out, "power-losses", "%" PRIu64, s->power_losses);
}

void trbe_connect(CSComponent *c, CSTracer *tracer, qemu_irq irq)
{
    CSTrbe *s = trbe(c);

    s->tracer = tracer;
    s->tracer->trbe = s;
    s->irq = irq;
    s->is_early_a510 = etm_is_in_core(tracer, CORTEX_A510, 0x02);
    g_free(c->name);
    c->name = g_strdup_printf("trbe%d", CPU(s->tracer->cpu)->cpu_index);
}

static void trbe_configure(CSComponent *c, const void *fdt, int tracer)
{
    int cpu = cs_fdt_traced_cpu(fdt, tracer);
    CSTrbe *s = trbe(c);

    s->firmware_owns = fdt_getprop(fdt, cpu, "vboard,trbe-owned-by-firmware",
                                   NULL);
    s->overwrites_base = fdt_getprop(fdt, cpu, "vboard,trbe-overwrites-base",
                                     NULL);
    s->passes_limit = fdt_getprop(fdt, cpu, "vboard,trbe-passes-limit", NULL);
    s->latency = timer_new_ns(QEMU_CLOCK_VIRTUAL, on_latency, s);
    c->unclaimable = c->coherent = true;
    c->possible_faults = BIT(CS_FAULT_ADDRESS_ERROR) | BIT(CS_FAULT_BUS_ERROR);
}

static void trbe_class_init(ObjectClass *klass, void *data)
{
    CSComponentClass *class = CS_COMPONENT_CLASS(klass);

    class->configure = trbe_configure;
    class->reset = trbe_reset;
    class->describe = trbe_describe;
}

static const TypeInfo trbe_types[] = {
    {
        .name = TYPE_CS_TRBE,
        .parent = TYPE_CS_COMPONENT,
        .instance_size = sizeof(CSTrbe),
        .class_init = trbe_class_init,
    },
};

DEFINE_TYPES(trbe_types)
