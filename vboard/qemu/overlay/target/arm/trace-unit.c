/*
 * The interface between an Arm CPU and its trace unit
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "cpu.h"
#include "internals.h"
#include "exec/helper-proto.h"
#include "qemu/timer.h"
#include "target/arm/trace-unit.h"

#define FSC_ALIGNMENT 0x21

ARMCPU *arm_trace_attach(uint64_t affinity, ARMTraceUnit *unit)
{
    CPUState *cs;

    CPU_FOREACH(cs) {
        ARMCPU *cpu = ARM_CPU(cs);

        if (cpu->mp_affinity == affinity && !cpu->env.trace_unit) {
            cpu->env.trace_unit = unit;
            return cpu;
        }
    }
    return NULL;
}

void arm_trace_watch(ARMCPU *cpu, unsigned els)
{
    for (int el = 0; el < ARRAY_SIZE(cpu->env.trace_watch); el++) {
        qatomic_set(&cpu->env.trace_watch[el], extract32(els, el, 1));
    }
}

static bool watched(CPUARMState *env)
{
    for (int el = 0; el < ARRAY_SIZE(env->trace_watch); el++) {
        if (qatomic_read(&env->trace_watch[el])) {
            return true;
        }
    }
    return false;
}

ARMTraceContext arm_trace_context(ARMCPU *cpu)
{
    return (ARMTraceContext) {
        .contextidr = cpu->env.cp15.contextidr_el[1],
        .el = arm_current_el(&cpu->env),
        .aarch64 = is_a64(&cpu->env),
    };
}

#ifndef CONFIG_USER_ONLY
/*
 * A branch ends its translation block, and the last instruction of a block
 * may read the clock even under icount.
 */
uint64_t arm_trace_time(ARMCPU *cpu)
{
    return qemu_clock_get_ns(QEMU_CLOCK_VIRTUAL) / gt_cntfrq_period_ns(cpu);
}
#endif

bool arm_trace_cpu_is_on(ARMCPU *cpu)
{
    return cpu->power_state != PSCI_OFF && !cpu->env.powered_down;
}

uint64_t arm_trace_affinity(ARMCPU *cpu)
{
    return cpu->mp_affinity | BIT_ULL(31);
}

static ARMTraceException exception_type(ARMCPU *cpu)
{
    uint32_t syndrome = cpu->env.exception.syndrome;

    switch (CPU(cpu)->exception_index) {
    case EXCP_IRQ:
    case EXCP_VIRQ:
    case EXCP_NMI:
    case EXCP_VINMI:
        return ARM_TRACE_IRQ;
    case EXCP_FIQ:
    case EXCP_VFIQ:
    case EXCP_VFNMI:
        return ARM_TRACE_FIQ;
    case EXCP_VSERR:
        return ARM_TRACE_SERROR;
    }

    switch (syn_get_ec(syndrome)) {
    case EC_AA64_SVC:
    case EC_AA64_HVC:
    case EC_AA64_SMC:
        return ARM_TRACE_CALL;
    case EC_INSNABORT:
    case EC_INSNABORT_SAME_EL:
        return ARM_TRACE_INSN_FAULT;
    case EC_DATAABORT:
    case EC_DATAABORT_SAME_EL:
        return extract32(syndrome, 0, 6) == FSC_ALIGNMENT ?
               ARM_TRACE_ALIGNMENT : ARM_TRACE_DATA_FAULT;
    case EC_PCALIGNMENT:
    case EC_SPALIGNMENT:
        return ARM_TRACE_ALIGNMENT;
    case EC_BREAKPOINT:
    case EC_BREAKPOINT_SAME_EL:
    case EC_SOFTWARESTEP:
    case EC_SOFTWARESTEP_SAME_EL:
    case EC_AA64_BKPT:
        return ARM_TRACE_INSN_DEBUG;
    case EC_WATCHPOINT:
    case EC_WATCHPOINT_SAME_EL:
        return ARM_TRACE_DATA_DEBUG;
    default:
        return ARM_TRACE_TRAP;
    }
}

void arm_trace_exception(ARMCPU *cpu)
{
    CPUARMState *env = &cpu->env;

    if (watched(env)) {
        env->trace_unit->exception(env->trace_unit, env->pc,
                                   exception_type(cpu));
    }
}

void arm_trace_resume(ARMCPU *cpu)
{
    CPUARMState *env = &cpu->env;

    if (watched(env)) {
        env->trace_unit->resume(env->trace_unit, env->pc);
    }
}

void arm_trace_power_down(ARMCPU *cpu)
{
    CPUARMState *env = &cpu->env;

    if (env->trace_unit) {
        env->trace_unit->power_down(env->trace_unit);
    }
}

#ifdef TARGET_AARCH64
void HELPER(trace_branch)(CPUARMState *env, uint64_t pc, uint64_t target,
                          uint32_t kind)
{
    env->trace_unit->branch(env->trace_unit, pc, target, kind);
}

void HELPER(trace_eret)(CPUARMState *env, uint64_t pc)
{
    if (watched(env)) {
        env->trace_unit->branch(env->trace_unit, pc, env->pc, ARM_TRACE_ERET);
    }
}
#endif
