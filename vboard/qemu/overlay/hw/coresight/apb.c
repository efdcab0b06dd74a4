/*
 * Arm CoreSight: the way from a CPU to the components' registers
 *
 * A write is posted. It arrives when any CPU reads that component, or when its
 * own CPU executes a DSB for the whole system or takes an exception. Writes to
 * one component keep their order, and those to different ones reverse it. A
 * write to a tracer arrives at once, which is the worst case for its route.
 *
 * Under -icount each access takes time.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "hw/core/cpu.h"
#include "qemu/main-loop.h"
#include "qemu/timer.h"
#include "system/cpu-timers.h"
#include "system/icount-stall.h"
#include "target/arm/trace-bus.h"
#include "component.h"

/* Reads that follow each other within the first time are a loop. */
#define LOOP_STEP_NS (10 * SCALE_US)
#define LONGEST_LOOP_NS SCALE_MS

/* For the host, in all, on each read of a sink that awaits a core. */
#define CORE_WAIT_US 20000
#define CORE_POLL_US 50

typedef struct PostedWrite {
    hwaddr offset;
    uint64_t value;
    unsigned size;
    CPUState *cpu;
} PostedWrite;

/* Only the CPU's own thread uses it. */
struct CSRequester {
    GPtrArray *posted_to;       /* components, in the order of the writes */
    bool after_dsb;             /* since its last access or exception */
    bool after_dsb_and_isb;
    CSComponent *looping;       /* all that it has read since it was unmasked */
    int64_t loop_began;
    int64_t last_read;
};

static CSRequester *requester(CSSystem *system)
{
    return &system->requesters[current_cpu->cpu_index];
}

static void watch_loop(CSRequester *r, CSComponent *c)
{
    int64_t now = icount_own_ns(current_cpu);

    if (r->looping != c || now - r->last_read > LOOP_STEP_NS) {
        r->loop_began = now;
    } else if (now - r->loop_began > LONGEST_LOOP_NS &&
               r->last_read - r->loop_began <= LONGEST_LOOP_NS) {
        cs_mainline_violation(c, "read in a loop for over 1 ms, with "
                              "interrupts off");
    }
    r->looping = arm_trace_is_masked(current_cpu) ? c : NULL;
    r->last_read = now;
}

void cs_count_access(CSComponent *c, bool write)
{
    CSRequester *r = requester(c->system);

    ++*(write ? &c->writes : &c->reads);
    r->after_dsb = r->after_dsb_and_isb = false;
    if (!icount_enabled()) {
        return;
    }
    icount_stall(current_cpu, c->system->access_time);
    if (write) {
        r->looping = NULL;
    } else {
        watch_loop(r, c);
    }
}

bool cs_after_dsb_and_isb(CSSystem *system)
{
    return requester(system)->after_dsb_and_isb;
}

/* A CPU cannot wait for another's write. The trace is lost all the same. */
bool cs_awaits_write(CSComponent *c)
{
    for (unsigned i = 0; c->posted && i < c->posted->len; i++) {
        PostedWrite *write = &g_array_index(c->posted, PostedWrite, i);

        if (write->cpu == current_cpu && write->offset != CS_LAR &&
            (!c->class->starts ||
             c->class->starts(write->offset, write->value))) {
            return true;
        }
    }
    return false;
}

static void land_writes(CSComponent *c)
{
    g_autoptr(GArray) writes = NULL;

    if (!c->posted) {
        return;
    }
    writes = g_steal_pointer(&c->posted);
    for (unsigned i = 0; i < writes->len; i++) {
        PostedWrite *write = &g_array_index(writes, PostedWrite, i);

        cs_write(c, write->offset, write->value, write->size);
    }
}

/*
 * No real stop waits for a core, so the reader is held up and does not see the
 * stop take long. The limit is for a core that waits for all others to pause.
 */
static void await_core(CSComponent *c)
{
    int64_t deadline = g_get_monotonic_time() + CORE_WAIT_US;

    while (cs_core_lags(c) && g_get_monotonic_time() < deadline) {
        qemu_mutex_unlock(&c->system->lock);
        bql_unlock();
        g_usleep(CORE_POLL_US);
        bql_lock();
        qemu_mutex_lock(&c->system->lock);
    }
}

static MemTxResult apb_read(void *opaque, hwaddr offset, uint64_t *value,
                            unsigned size, MemTxAttrs attrs)
{
    CSComponent *c = opaque;

    QEMU_LOCK_GUARD(&c->system->lock);
    cs_count_access(c, false);
    if (cs_has_fault(c, CS_FAULT_ABORT)) {
        return MEMTX_ERROR;
    }
    if (cs_has_fault(c, CS_FAULT_HANG)) {
        cs_hang(c->system, c->name);
    }
    land_writes(c);
    if (c->awaits_core) {
        await_core(c);
    }
    *value = cs_read(c, offset, size, true);
    return MEMTX_OK;
}

static void apb_write(void *opaque, hwaddr offset, uint64_t value,
                      unsigned size)
{
    PostedWrite write = { offset, value, size, current_cpu };
    CSComponent *c = opaque;

    QEMU_LOCK_GUARD(&c->system->lock);
    if (c->class->trace_id) {
        cs_write(c, offset, value, size);
    } else {
        c->posted = c->posted ?: g_array_new(false, false, sizeof(write));
        g_array_append_val(c->posted, write);
        g_ptr_array_add(requester(c->system)->posted_to, c);
    }
    cs_count_access(c, true);
}

/* Every access gets through, so that a bad one can be reported. */
const MemoryRegionOps cs_apb_ops = {
    .read_with_attrs = apb_read,
    .write = apb_write,
    .endianness = DEVICE_LITTLE_ENDIAN,
    .valid = { .min_access_size = 1, .max_access_size = 8, .unaligned = true },
    .impl = { .min_access_size = 1, .max_access_size = 8, .unaligned = true },
};

static void on_barrier(void *opaque, int cpu, ARMTraceBarrier kind)
{
    CSSystem *system = opaque;
    CSRequester *r = &system->requesters[cpu];

    r->after_dsb_and_isb |= r->after_dsb && kind == ARM_TRACE_SYNC_ISB;
    if (kind != ARM_TRACE_DSB_SYSTEM && kind != ARM_TRACE_SYNC_EXCEPTION) {
        return;
    }
    r->after_dsb = kind == ARM_TRACE_DSB_SYSTEM;
    r->after_dsb_and_isb &= r->after_dsb;
    if (r->posted_to->len) {
        QEMU_LOCK_GUARD(&system->lock);
        for (unsigned i = r->posted_to->len; i; i--) {
            land_writes(g_ptr_array_index(r->posted_to, i - 1));
        }
        g_ptr_array_set_size(r->posted_to, 0);
    }
}

static void on_unmasked(void *opaque, int cpu)
{
    ((CSSystem *)opaque)->requesters[cpu].looping = NULL;
}

void cs_connect_cpus(CSSystem *system)
{
    unsigned count = 0;
    CPUState *cpu;

    CPU_FOREACH(cpu) {
        count++;
    }
    system->requesters = g_new0(CSRequester, count);
    while (count--) {
        system->requesters[count].posted_to = g_ptr_array_new();
    }
    arm_trace_connect_bus(&(ARMTraceBus) {
        on_barrier, on_unmasked, cs_cache_maintain, cs_cache_map, system,
    });
}
