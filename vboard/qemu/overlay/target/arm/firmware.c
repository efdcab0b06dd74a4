/*
 * What the virtual board's firmware does beyond QEMU's own PSCI
 *
 * A core that powers down in idle starts again at its entry point, at EL2 if it
 * has that, with its MMU off, its OS lock set and HCR_EL2 clear. Its timer and
 * its other system registers keep their values.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "system/runstate.h"
#include "cpu.h"
#include "exec/cpu-common.h"
#include "exec/cputlb.h"
#include "internals.h"
#include "kvm-consts.h"
#include "target/arm/firmware.h"
#include "target/arm/trace-unit.h"

#define STATE_POWER_DOWN BIT(16)
#define OSLSR_LOCKED BIT(1)
#define SMCCC_VERSION 0x80000000
#define SMCCC_1_1 0x10001

static struct {
    uint32_t function;
    void (*call)(void *opaque);
    void *opaque;
} service;

void arm_firmware_set_service(uint32_t function, void (*call)(void *opaque),
                              void *opaque)
{
    service.function = function;
    service.call = call;
    service.opaque = opaque;
}

static void set_result(CPUARMState *env, uint64_t value)
{
    if (is_a64(env)) {
        env->xregs[0] = value;
    } else {
        env->regs[0] = value;
    }
}

static void restart_at(CPUARMState *env, uint64_t entry)
{
    if (is_a64(env)) {
        memset(env->xregs, 0, sizeof(env->xregs));
        env->pc = entry;
    } else {
        memset(env->regs, 0, sizeof(env->regs));
        env->regs[15] = entry & ~1;
        env->thumb = entry & 1;
        env->cp15.tcr_el[1] = 0;
    }
}

static void power_down(ARMCPU *cpu, uint64_t entry, uint64_t context)
{
    CPUARMState *env = &cpu->env;
    CPUState *cs = CPU(cpu);

    arm_trace_power_down(cpu);
    restart_at(env, entry);
    set_result(env, context);
    env->daif = PSTATE_DAIF;
    env->cp15.sctlr_el[1] = cpu->reset_sctlr;
    env->cp15.oslsr_el1 |= OSLSR_LOCKED;
    if (arm_feature(env, ARM_FEATURE_EL2)) {
        arm_call_pre_el_change_hook(cpu);
        env->cp15.sctlr_el[2] = env->cp15.hcr_el2 = 0;
        if (is_a64(env)) {
            pstate_write(env, PSTATE_DAIF | PSTATE_MODE_EL2h);
        }
        arm_call_el_change_hook(cpu);
    }
    tlb_flush(cs);
    arm_rebuild_hflags(env);

    if (!env->wake_request && !cpu_has_work(cs)) {
        env->powered_down = true;
        cs->halted = 1;
        cs->exception_index = EXCP_HLT;
        cpu_loop_exit(cs);
    }
}

bool arm_firmware_call(ARMCPU *cpu, const uint64_t *param)
{
    uint32_t suspend = is_a64(&cpu->env) ? QEMU_PSCI_0_2_FN64_CPU_SUSPEND
                                         : QEMU_PSCI_0_2_FN_CPU_SUSPEND;

    if (param[0] == suspend && (param[1] & STATE_POWER_DOWN)) {
        power_down(cpu, param[2], param[3]);
    } else if (param[0] == QEMU_PSCI_0_2_FN_SYSTEM_RESET) {
        /* This stops the CPU. Unlike QEMU's own call, it leaves its power. */
        qemu_system_reset_request(SHUTDOWN_CAUSE_GUEST_RESET);
    } else if (!service.call) {
        return false;
    } else if (param[0] == QEMU_PSCI_1_0_FN_PSCI_FEATURES &&
               param[1] == SMCCC_VERSION) {
        /* Linux calls a service only under this version of the convention. */
        set_result(&cpu->env, 0);
    } else if (param[0] == SMCCC_VERSION) {
        set_result(&cpu->env, SMCCC_1_1);
    } else if (param[0] == service.function) {
        service.call(service.opaque);
        set_result(&cpu->env, 0);
    } else {
        return false;
    }
    return true;
}

void arm_firmware_wake_request(ARMCPU *cpu, bool pending)
{
    cpu->env.wake_request = pending;
    if (pending && cpu->env.powered_down) {
        cpu->env.powered_down = false;
        cpu_interrupt(CPU(cpu), CPU_INTERRUPT_EXITTB);
    }
}
