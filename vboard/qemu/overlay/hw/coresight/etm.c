/*
 * Arm ETMv4.0 trace unit, as in Cortex-A53, A57 and A72: registers and states
 *
 * Every register but the control, lock and power ones resets to junk and takes
 * writes only while the unit is idle. The unit is in its CPU's power domain,
 * and loses everything when the CPU goes off or powers down in idle, unless
 * TRCPDCR.PU is set and the board honours that.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include <libfdt.h>
#include "hw/core/cpu.h"
#include "etm.h"

#define SYNC_PERIOD_MIN 8
#define SYNC_PERIOD_MAX 20

/* Mainline makes few accesses between seeing PMSTABLE and closing the path. */
#define MAX_DRAIN_DELAY 3

/* From here on the registers are in the debug power domain. */
#define DEBUG_DOMAIN 0xfa8

typedef enum {
    ALWAYS,
    IF_STALL,
    IF_TIMESTAMPS,
    IF_CYCLE_COUNTS,
    IF_BROADCAST,
    PER_COUNTER,
    PER_SELECTOR,
    PER_COMPARATOR,
} Presence;

/* The settings. A 64-bit register takes two words. */
typedef struct Setting {
    const char *name;
    unsigned first;
    unsigned words;
    uint32_t mask;
    Presence presence;
} Setting;

static const Setting settings[] = {
    { "TRCCONFIGR", R_TRCCONFIGR, 1, UINT32_MAX },
    { "TRCAUXCTLR", R_TRCAUXCTLR, 1, 0xff },
    { "TRCEVENTCTL0R", R_TRCEVENTCTL0R, 1, 0x8f8f8f8f },
    { "TRCEVENTCTL1R", R_TRCEVENTCTL1R, 1, 0x180f },
    { "TRCSTALLCTLR", R_TRCSTALLCTLR, 1, 0x10c, IF_STALL },
    { "TRCTSCTLR", R_TRCTSCTLR, 1, 0x9f, IF_TIMESTAMPS },
    { "TRCSYNCPR", R_TRCSYNCPR, 1, 0x1f },
    { "TRCCCCTLR", R_TRCCCCTLR, 1, 0xfff, IF_CYCLE_COUNTS },
    { "TRCBBCTLR", R_TRCBBCTLR, 1, 0x1ff, IF_BROADCAST },
    { "TRCTRACEIDR", R_TRCTRACEIDR, 1, 0x7f },
    { "TRCVICTLR", R_TRCVICTLR, 1, 0x7b0e9f },
    { "TRCVIIECTLR", R_TRCVIIECTLR, 1, 0xff00ff },
    { "TRCVISSCTLR", R_TRCVISSCTLR, 1, UINT32_MAX },
    { "TRCSEQEVR", R_TRCSEQEVR, 3, 0x9f9f },
    { "TRCSEQRSTEVR", R_TRCSEQRSTEVR, 1, 0x9f },
    { "TRCSEQSTR", R_TRCSEQSTR, 1, 0x3 },
    { "TRCEXTINSELR", R_TRCEXTINSELR, 1, 0x1f1f1f1f },
    { "TRCCNTRLDVR", R_TRCCNTRLDVR, 4, 0xffff, PER_COUNTER },
    { "TRCCNTCTLR", R_TRCCNTCTLR, 4, 0x39f9f, PER_COUNTER },
    { "TRCCNTVR", R_TRCCNTVR, 4, 0xffff, PER_COUNTER },
    { "TRCRSCTLR", R_TRCRSCTLR, 32, 0x3fffff, PER_SELECTOR },
    { "TRCSSCCR", R_TRCSSCCR, 1, 0x10f00ff },
    { "TRCSSCSR", R_TRCSSCSR, 1, 0x80000001 },
    { "TRCACVR", R_TRCACVR, 32, UINT32_MAX, PER_COMPARATOR },
    { "TRCACATR", R_TRCACATR, 32, 0x7b7f, PER_COMPARATOR },
    { "TRCCIDCVR", R_TRCCIDCVR, 2, UINT32_MAX },
    { "TRCVMIDCVR", R_TRCVMIDCVR, 2, 0xff },
    { "TRCCIDCCTLR0", R_TRCCIDCCTLR0, 1, 0xf },
    { "TRCVMIDCCTLR0", R_TRCVMIDCCTLR0, 1, 0 },
};

static const struct {
    const char *compatible;
    uint32_t part;
    uint32_t revision;
} cores[] = {
    { "arm,cortex-a53", 0x95d, 3 },
    { "arm,cortex-a57", 0x95e, 2 },
    { "arm,cortex-a72", 0x95a, 0 },
};

static const char *const state_names[] = {
    [ETM_IDLE] = "idle",
    [ETM_STARTING] = "starting",
    [ETM_RUNNING] = "running",
    [ETM_STOPPING] = "stopping",
    [ETM_DRAINING] = "draining",
};

static const Setting *setting_of(unsigned reg)
{
    for (int i = 0; i < ARRAY_SIZE(settings); i++) {
        if (reg - settings[i].first < settings[i].words) {
            return &settings[i];
        }
    }
    return NULL;
}

static bool implemented(CSEtm *s, const Setting *setting, unsigned reg)
{
    uint32_t idr0 = s->regs[R_TRCIDR0], idr4 = s->regs[R_TRCIDR4];
    unsigned word = reg - setting->first;

    switch (setting->presence) {
    case IF_STALL:
        return FIELD_EX32(s->regs[R_TRCIDR3], TRCIDR3, STALLCTL);
    case IF_TIMESTAMPS:
        return FIELD_EX32(idr0, TRCIDR0, TSSIZE);
    case IF_CYCLE_COUNTS:
        return FIELD_EX32(idr0, TRCIDR0, TRCCCI);
    case IF_BROADCAST:
        return FIELD_EX32(idr0, TRCIDR0, TRCBB);
    case PER_COUNTER:
        return word < FIELD_EX32(s->regs[R_TRCIDR5], TRCIDR5, NUMCNTR);
    case PER_SELECTOR:
        return word >= 2 && word / 2 <= FIELD_EX32(idr4, TRCIDR4, NUMRSPAIR);
    case PER_COMPARATOR:
        return word / 4 < FIELD_EX32(idr4, TRCIDR4, NUMACPAIRS);
    default:
        return true;
    }
}

static char *name_of(unsigned reg)
{
    const Setting *setting = setting_of(reg);
    unsigned n = reg - setting->first;

    if (setting->words == 1) {
        return g_strdup(setting->name);
    }
    return g_strdup_printf("%s%u", setting->name,
                           setting->first >= R_TRCACVR ? n / 2 : n);
}

bool etm_require(CSEtm *s, unsigned reg)
{
    g_autofree char *name = NULL;

    if (test_bit(reg, s->programmed)) {
        return true;
    }
    name = name_of(reg);
    cs_violation(&s->parent_obj, "enabled with %s %s", name,
                 implemented(s, setting_of(reg), reg) ?
                 "never programmed" : "in use, which it lacks");
    return false;
}

static uint32_t supported_options(CSEtm *s)
{
    uint32_t idr0 = s->regs[R_TRCIDR0], idr2 = s->regs[R_TRCIDR2];

    return R_TRCCONFIGR_RES1_MASK |
           (idr0 & R_TRCIDR0_TRCBB_MASK ? R_TRCCONFIGR_BB_MASK : 0) |
           (idr0 & R_TRCIDR0_TRCCCI_MASK ? R_TRCCONFIGR_CCI_MASK : 0) |
           (idr0 & R_TRCIDR0_TSSIZE_MASK ? R_TRCCONFIGR_TS_MASK : 0) |
           (idr0 & R_TRCIDR0_RETSTACK_MASK ? R_TRCCONFIGR_RS_MASK : 0) |
           (idr2 & R_TRCIDR2_CIDSIZE_MASK ? R_TRCCONFIGR_CID_MASK : 0) |
           (idr2 & R_TRCIDR2_VMIDSIZE_MASK ? R_TRCCONFIGR_VMID_MASK : 0);
}

static bool check_programmed(CSEtm *s)
{
    static const unsigned needed[] = {
        R_TRCCONFIGR, R_TRCEVENTCTL0R, R_TRCEVENTCTL1R, R_TRCSTALLCTLR,
        R_TRCTSCTLR, R_TRCSYNCPR, R_TRCTRACEIDR, R_TRCVICTLR, R_TRCVIIECTLR,
        R_TRCVISSCTLR,
    };
    bool complete = true;

    for (int i = 0; i < ARRAY_SIZE(needed); i++) {
        if (implemented(s, setting_of(needed[i]), needed[i])) {
            complete &= etm_require(s, needed[i]);
        }
    }
    return complete;
}

static bool check_settings(CSEtm *s)
{
    CSComponent *c = &s->parent_obj;
    uint32_t id = s->regs[R_TRCTRACEIDR], period = s->regs[R_TRCSYNCPR];
    uint32_t lacking = s->config & ~supported_options(s);
    bool cycles = s->config & R_TRCCONFIGR_CCI_MASK;

    if (lacking) {
        cs_violation(c, "enabled with TRCCONFIGR bits 0x%x, which it lacks",
                     lacking);
    } else if (!id || id >= CS_ID_RESERVED) {
        cs_violation(c, "enabled with the reserved trace ID 0x%02x", id);
    } else if (period &&
               (period < SYNC_PERIOD_MIN || period > SYNC_PERIOD_MAX)) {
        cs_violation(c, "enabled with the reserved sync period %u", period);
    } else if ((cycles && !etm_require(s, R_TRCCCCTLR)) ||
               ((s->config & R_TRCCONFIGR_BB_MASK) &&
                !etm_require(s, R_TRCBBCTLR))) {
        return false;
    } else if (cycles && s->regs[R_TRCCCCTLR] <
                         FIELD_EX32(s->regs[R_TRCIDR3], TRCIDR3, CCITMIN)) {
        cs_violation(c, "enabled with a cycle threshold below its minimum");
    } else if (s->regs[R_TRCEVENTCTL1R] ||
               FIELD_EX32(s->regs[R_TRCSTALLCTLR], TRCSTALLCTLR, ISTALL)) {
        cs_violation(c, "event tracing and stalling are not modelled");
    } else {
        return true;
    }
    return false;
}

static bool is_on(CSEtm *s)
{
    return s->state == ETM_STARTING || s->state == ETM_RUNNING;
}

/* With settings that make no sense it stays idle. */
static void update_enable(CSEtm *s)
{
    CSComponent *c = &s->parent_obj;
    bool wanted = s->enable && !s->os_lock;

    if (wanted == is_on(s)) {
        return;
    }
    if (!wanted) {
        etm_trace_stop(s);
        s->state = ETM_STOPPING;
        s->delay = c->system->settle;
        return;
    }
    if (s->state != ETM_IDLE) {
        cs_violation(c, "enabled again before it was idle");
        return;
    }
    s->config = s->regs[R_TRCCONFIGR];
    if (check_programmed(s) && check_settings(s) && etm_filter_prepare(s)) {
        s->state = ETM_STARTING;
        s->delay = c->system->settle;
        etm_trace_start(s);
    }
}

static void etm_tick(CSComponent *c)
{
    CSEtm *s = etm(c);

    if (s->state == ETM_STARTING && cs_settled(&s->delay)) {
        s->state = ETM_RUNNING;
    }
    if (s->state == ETM_STOPPING && cs_settled(&s->delay)) {
        s->state = ETM_DRAINING;
        s->delay = MIN(c->system->settle, MAX_DRAIN_DELAY);
    }
    if (s->state == ETM_DRAINING && cs_settled(&s->delay) && etm_flush(c)) {
        s->state = ETM_IDLE;
    }
}

static void lose_state(CSEtm *s)
{
    CSComponent *c = &s->parent_obj;

    etm_trace_stop(s);
    etm_trace_discard(s);
    for (int i = 0; i < ARRAY_SIZE(settings); i++) {
        const Setting *set = &settings[i];

        for (unsigned reg = set->first; reg < set->first + set->words; reg++) {
            if (implemented(s, set, reg)) {
                s->regs[reg] = cs_junk(c) & set->mask;
            }
        }
    }
    s->regs[R_TRCAUXCTLR] = 0;
    bitmap_zero(s->programmed, ETM_REGS);
    cs_reset_management(c);
    s->state = ETM_IDLE;
    s->enable = s->power_up = false;
    s->os_lock = s->lost_power = true;
}

static bool holds_power(CSEtm *s)
{
    return s->power_up && !s->ignores_power_up;
}

static void on_power_down(ARMTraceUnit *unit)
{
    CSEtm *s = container_of(unit, CSEtm, unit);

    QEMU_LOCK_GUARD(&s->parent_obj.system->lock);
    s->power_downs++;
    if (holds_power(s)) {
        etm_trace_forget_position(s);
    } else {
        s->power_losses++;
        lose_state(s);
    }
}

static bool has_power(CSEtm *s)
{
    return holds_power(s) || arm_trace_cpu_is_on(s->cpu);
}

static bool etm_powered(CSComponent *c, hwaddr offset)
{
    return has_power(etm(c)) || offset >= DEBUG_DOMAIN ||
           offset == A_TRCPDCR || offset == A_TRCPDSR;
}

static bool etm_wide(CSComponent *c, hwaddr offset)
{
    return offset >= A_TRCACVR && offset < A_TRCCIDCCTLR0;
}

static bool etm_mainline_skips_unlock(hwaddr offset)
{
    return offset == A_TRCOSLAR;
}

static uint32_t read_statr(CSEtm *s)
{
    switch (s->state) {
    case ETM_IDLE:
    case ETM_STARTING:
        return R_TRCSTATR_IDLE_MASK | R_TRCSTATR_PMSTABLE_MASK;
    case ETM_DRAINING:
        return R_TRCSTATR_PMSTABLE_MASK;
    default:
        return 0;
    }
}

/* Reading clears the sticky bit, unless the software lock forbids effects. */
static uint32_t read_pdsr(CSEtm *s)
{
    uint32_t value = FIELD_DP32(0, TRCPDSR, POWER, has_power(s));

    value = FIELD_DP32(value, TRCPDSR, STICKYPD, s->lost_power);
    if (has_power(s) && !s->parent_obj.locked) {
        s->lost_power = false;
    }
    return FIELD_DP32(value, TRCPDSR, OSLK, s->os_lock);
}

static bool read_setting(CSEtm *s, unsigned reg, uint32_t *value)
{
    const Setting *setting = setting_of(reg);

    if (!setting) {
        return false;
    }
    if ((is_on(s) || s->state == ETM_STOPPING) &&
        (setting->first == R_TRCCNTVR || reg == R_TRCSEQSTR ||
         reg == R_TRCSSCSR || (reg == R_TRCVICTLR && s->regs[R_TRCVISSCTLR]))) {
        cs_violation(&s->parent_obj, "%s read before it was stable",
                     setting->name);
    }
    *value = s->regs[reg];
    return setting->presence < PER_COUNTER || implemented(s, setting, reg);
}

static bool etm_read(CSComponent *c, hwaddr offset, uint32_t *value)
{
    CSEtm *s = etm(c);

    switch (offset) {
    case A_TRCPRGCTLR:
        *value = s->enable;
        return true;
    case A_TRCSTATR:
        *value = read_statr(s);
        if (cs_has_fault(c, CS_FAULT_STUCK_IDLE)) {
            *value &= ~R_TRCSTATR_IDLE_MASK;
        }
        return true;
    case A_TRCIDR8 ... A_TRCIDR13:
    case A_TRCIMSPEC0:
    case A_TRCIDR0 ... A_TRCIDR7:
        *value = s->regs[offset / 4];
        return true;
    case A_TRCOSLSR:
        *value = FIELD_DP32(R_TRCOSLSR_PRESENT_MASK, TRCOSLSR, LOCKED,
                            s->os_lock);
        return true;
    case A_TRCPDCR:
        *value = FIELD_DP32(0, TRCPDCR, PU, s->power_up);
        return true;
    case A_TRCPDSR:
        *value = read_pdsr(s);
        return true;
    default:
        return read_setting(s, offset / 4, value);
    }
}

/* The register of a missing option ignores writes; a missing resource's errs */
static bool write_setting(CSEtm *s, unsigned reg, uint32_t value)
{
    const Setting *setting = setting_of(reg);

    if (!setting || !implemented(s, setting, reg)) {
        return setting && setting->presence < PER_COUNTER;
    }
    if (s->state != ETM_IDLE) {
        g_autofree char *name = name_of(reg);

        cs_violation(&s->parent_obj, "%s written while %s", name,
                     is_on(s) ? "enabled" : "not yet idle");
        return true;
    }
    s->regs[reg] = value & setting->mask;
    set_bit(reg, s->programmed);
    return true;
}

static void write_pdcr(CSEtm *s, bool power_up)
{
    bool dropped = s->power_up && !power_up;

    if (dropped && is_on(s)) {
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

static bool etm_write(CSComponent *c, hwaddr offset, uint32_t value)
{
    CSEtm *s = etm(c);

    switch (offset) {
    case A_TRCPRGCTLR:
        s->enable = value & 1;
        update_enable(s);
        return true;
    case A_TRCOSLAR:
        s->os_lock = value & 1;
        update_enable(s);
        return true;
    case A_TRCPDCR:
        write_pdcr(s, FIELD_EX32(value, TRCPDCR, PU));
        return true;
    default:
        return write_setting(s, offset / 4, value);
    }
}

static uint8_t etm_trace_id(CSComponent *c)
{
    CSEtm *s = etm(c);

    return test_bit(R_TRCTRACEIDR, s->programmed) ? s->regs[R_TRCTRACEIDR] : 0;
}

static void etm_describe(CSComponent *c, GString *out)
{
    CSEtm *s = etm(c);

    cs_report(c, out, "cpu", "%d", CPU(s->cpu)->cpu_index);
    cs_report(c, out, "enabled", "%d", is_on(s));
    cs_report(c, out, "state", "%s", state_names[s->state]);
    cs_report(c, out, "trace-id", "0x%02x", etm_trace_id(c));
    cs_report(c, out, "powered", "%d", has_power(s));
    cs_report(c, out, "power-request", "%d", s->power_up);
    cs_report(c, out, "os-lock", "%d", s->os_lock);
    cs_report(c, out, "power-downs", "%" PRIu64, s->power_downs);
    cs_report(c, out, "power-losses", "%" PRIu64, s->power_losses);
}

static bool etm_running(CSComponent *c)
{
    return is_on(etm(c));
}

static void etm_reset(CSComponent *c)
{
    lose_state(etm(c));
}

static void attach_cpu(CSEtm *s, const void *fdt, int node, int cpu)
{
    etm_trace_init(s);
    s->unit.power_down = on_power_down;
    s->cpu = arm_trace_attach(coresight_fdt_address(fdt, cpu, 0), &s->unit);
    if (!s->cpu) {
        cs_fdt_error(fdt, node, "its CPU is not under /cpus");
    }
}

/* A tree may take options and resources away from the core's tracer. */
static void set_id(CSEtm *s, const void *fdt, int node, unsigned n,
                   uint32_t value, uint32_t optional)
{
    g_autofree char *name = g_strdup_printf("vboard,trcidr%u", n);
    uint32_t wanted = cs_fdt_cell(fdt, node, name, value);

    if ((wanted ^ value) & ~optional) {
        cs_fdt_error(fdt, node, g_strdup_printf(
            "%s may differ from 0x%08x only in the bits 0x%08x",
            name, value, optional));
    }
    s->regs[R_TRCIDR0 + n] = wanted;
}

static void etm_configure(CSComponent *c, const void *fdt, int node)
{
    int cpu = cs_fdt_traced_cpu(fdt, node);
    CSEtm *s = etm(c);
    int i = ARRAY_SIZE(cores) - 1;

    /* A core that is not listed gets the first one's tracer. */
    while (i && fdt_node_check_compatible(fdt, cpu, cores[i].compatible)) {
        i--;
    }
    attach_cpu(s, fdt, node, cpu);
    s->ignores_power_up = fdt_getprop(fdt, node, "vboard,ignores-power-up",
                                      NULL);
    s->forbids_power_up = fdt_getprop(fdt, node, "qcom,skip-power-up", NULL);

    c->possible_faults = BIT(CS_FAULT_FORBIDDEN) | BIT(CS_FAULT_DEAD) |
                         BIT(CS_FAULT_OVERFLOW) | BIT(CS_FAULT_STUCK_IDLE);
    c->outputs = 1;
    c->part = cores[i].part;
    c->revision = cores[i].revision;
    c->devarch = 0x47704a13;
    c->devtype = 0x13;
    c->authstatus = 0xcc;
    c->devaff = arm_trace_affinity(s->cpu);
    set_id(s, fdt, node, 0, 0x28000ea1,
           R_TRCIDR0_TRCBB_MASK | R_TRCIDR0_TRCCCI_MASK |
           R_TRCIDR0_RETSTACK_MASK | 8 << R_TRCIDR0_TSSIZE_SHIFT);
    set_id(s, fdt, node, 1, 0x4100f400 | c->revision, 0xf);
    set_id(s, fdt, node, 2, 0x00000488,
           4 << R_TRCIDR2_CIDSIZE_SHIFT | 1 << R_TRCIDR2_VMIDSIZE_SHIFT);
    set_id(s, fdt, node, 3, 0x0d7b0004,
           R_TRCIDR3_CCITMIN_MASK | R_TRCIDR3_STALLCTL_MASK);
    set_id(s, fdt, node, 4, 0x11170004,
           R_TRCIDR4_NUMACPAIRS_MASK | R_TRCIDR4_NUMRSPAIR_MASK);
    set_id(s, fdt, node, 5, 0x28c7081e, R_TRCIDR5_NUMCNTR_MASK);
}

static void etm_class_init(ObjectClass *klass, void *data)
{
    CSComponentClass *class = CS_COMPONENT_CLASS(klass);

    class->configure = etm_configure;
    class->reset = etm_reset;
    class->read = etm_read;
    class->write = etm_write;
    class->powered = etm_powered;
    class->wide = etm_wide;
    class->mainline_skips_unlock = etm_mainline_skips_unlock;
    class->running = etm_running;
    class->trace_id = etm_trace_id;
    class->tick = etm_tick;
    class->flush = etm_flush;
    class->retry = etm_retry;
    class->describe = etm_describe;
}

static const TypeInfo etm_types[] = {
    {
        .name = TYPE_CS_ETM,
        .parent = TYPE_CS_COMPONENT,
        .instance_size = sizeof(CSEtm),
        .class_init = etm_class_init,
    },
};

DEFINE_TYPES(etm_types)
