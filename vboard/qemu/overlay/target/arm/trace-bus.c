/*
 * What an Arm CPU tells the trace components outside it
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "cpu.h"
#include "cpregs.h"
#include "internals.h"
#include "exec/cpu_ldst.h"
#include "target/arm/trace-bus.h"

/* The CRm of each operation by address to the point of coherency */
enum { INVALIDATE = 6, CLEAN = 10, CLEAN_AND_INVALIDATE = 14 };

/* In a byte of MAIR */
#define OUTER_ATTRIBUTES 0xf0
#define NON_CACHEABLE 0x44

#define MDRAR_VALID 3

static ARMTraceBus bus;

void arm_trace_barrier(CPUARMState *env, ARMTraceBarrier kind)
{
    if (bus.fence) {
        bus.fence(bus.opaque, env_cpu(env)->cpu_index, kind);
    }
    if (env->trace_unit && env->trace_unit->fence) {
        env->trace_unit->fence(env->trace_unit, kind);
    }
}

bool arm_trace_is_masked(CPUState *cpu)
{
    return cpu_env(cpu)->daif & PSTATE_I;
}

void arm_trace_before_masking(CPUARMState *env)
{
    if (bus.unmasked && !(env->daif & PSTATE_I)) {
        bus.unmasked(bus.opaque, env_cpu(env)->cpu_index);
    }
}

void arm_trace_map(CPUARMState *env, uint64_t address, uint8_t attributes)
{
    if (bus.map && is_a64(env) && (attributes & OUTER_ATTRIBUTES)) {
        bus.map(bus.opaque, address, attributes != NON_CACHEABLE);
    }
}

static void maintain(CPUARMState *env, const ARMCPRegInfo *ri, uint64_t address)
{
    uint8_t *line = tlb_vaddr_to_host(env, address & -ARM_TRACE_CACHE_LINE,
                                      MMU_DATA_LOAD, arm_env_mmu_index(env));

    if (line) {
        bus.maintain(bus.opaque, line, ri->crm != CLEAN);
    }
}

/* QEMU has no caches, so it has defined the operation as one with no effect. */
static void take_over(ARMCPU *cpu, uint32_t key)
{
    ARMCPRegInfo *ri = g_hash_table_lookup(cpu->cp_regs, GUINT_TO_POINTER(key));

    if (ri) {
        ri->type = ARM_CP_NO_RAW | ARM_CP_SUPPRESS_TB_END;
        ri->writefn = maintain;
    }
}

void arm_trace_connect_bus(const ARMTraceBus *to)
{
    static const int crms[] = { INVALIDATE, CLEAN, CLEAN_AND_INVALIDATE };
    CPUState *cs;

    bus = *to;
    CPU_FOREACH(cs) {
        for (int i = 0; i < ARRAY_SIZE(crms); i++) {
            take_over(ARM_CPU(cs), ENCODE_CP_REG(15, 0, 1, 7, crms[i], 0, 1));
            take_over(ARM_CPU(cs),
                      ENCODE_AA64_CP_REG(CP_REG_ARM64_SYSREG_CP, 7, crms[i], 1,
                                         crms[i] == INVALIDATE ? 0 : 3, 1));
        }
    }
}

void arm_trace_set_rom_table(uint64_t base)
{
    const uint32_t keys[] = {
        ENCODE_AA64_CP_REG(CP_REG_ARM64_SYSREG_CP, 1, 0, 2, 0, 0),
        ENCODE_CP_REG(14, 0, 1, 1, 0, 0, 0),
        ENCODE_CP_REG(14, 1, 1, 0, 1, 0, 0),
    };
    CPUState *cs;

    CPU_FOREACH(cs) {
        for (int i = 0; i < ARRAY_SIZE(keys); i++) {
            ARMCPRegInfo *ri = g_hash_table_lookup(ARM_CPU(cs)->cp_regs,
                                                   GUINT_TO_POINTER(keys[i]));

            if (ri) {
                ri->resetvalue = base | MDRAR_VALID;
            }
        }
    }
}
