/*
 * What an Arm CPU tells the trace components outside it
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef TARGET_ARM_TRACE_BUS_H
#define TARGET_ARM_TRACE_BUS_H

#include "target/arm/trace-unit.h"

#define ARM_TRACE_CACHE_LINE 64

/* The callbacks run on the CPU's thread, with or without the BQL. */
typedef struct ARMTraceBus {
    /* CPU number @cpu executes a barrier, or what acts as one. */
    void (*fence)(void *opaque, int cpu, ARMTraceBarrier kind);
    /* Its interrupts have been unmasked until now. */
    void (*unmasked)(void *opaque, int cpu);
    /* It cleans the cache line at @line in RAM, and perhaps @invalidates it. */
    void (*maintain)(void *opaque, uint8_t *line, bool invalidates);
    /* It has translated an address into that physical one of Normal memory. */
    void (*map)(void *opaque, uint64_t address, bool cacheable);
    void *opaque;
} ARMTraceBus;

/* Have all CPUs report to @bus, before they run. Needs the BQL. */
void arm_trace_connect_bus(const ARMTraceBus *bus);

/* Have all CPUs name the ROM table at @base, before they run. Needs the BQL. */
void arm_trace_set_rom_table(uint64_t base);

/* Return whether @cpu has its interrupts masked. On its thread. */
bool arm_trace_is_masked(CPUState *cpu);

/* The CPU's side of the callbacks. The first also tells its own trace unit. */
void arm_trace_barrier(CPUArchState *env, ARMTraceBarrier kind);
void arm_trace_before_masking(CPUArchState *env);
void arm_trace_map(CPUArchState *env, uint64_t address, uint8_t attributes);

#endif
