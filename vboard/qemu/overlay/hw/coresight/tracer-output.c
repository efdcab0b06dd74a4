/*
 * Arm trace units: starting and stopping, and the way from the FIFO to the bus
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "exec/cpu-interrupt.h"
#include "system/cpu-timers.h"
#include "trbe.h"

/* The FIFO is sent on at this level, and overflows without this much room. */
#define BURST 64
#define HEADROOM 112

/* A bus of limited bandwidth is given smaller bursts. */
#define SLOW_BURST 16
#define BANDWIDTH_CYCLES 1000

/* With the fault, it overflows this many bytes after each sync. */
#define FAULTY_RUN 512

/* Requests for a timestamp that come closer together than this merge. */
#define TIMESTAMP_SPACING 128

/* Needs both locks. */
static void send_fifo(CSTracer *s, size_t len)
{
    CSComponent *c = &s->parent_obj;
    ETMEncoder *e = &s->encoder;
    size_t sent = len;

    if (s->unit.buffer_enabled) {
        trbe_accept(s->trbe, e->fifo, len);
    } else {
        sent = cs_offer(c, s->regs[s->class->id_register], e->fifo, len);
    }
    c->bytes += sent;
    e->level -= sent;
    memmove(e->fifo, e->fifo + sent, e->level);
    s->departed -= MIN(s->departed, sent * BANDWIDTH_CYCLES);
    s->blocked = sent < len;
}

/* Return how many of the FIFO's bytes the bus has had the time for. */
static size_t sendable(CSTracer *s)
{
    return s->bandwidth ? s->departed / BANDWIDTH_CYCLES : s->encoder.level;
}

void tracer_pass_cycles(CSTracer *s, uint64_t cycles)
{
    s->cycles += cycles;
    if (unlikely(s->bandwidth)) {
        s->departed = MIN(s->departed + cycles * s->bandwidth,
                          s->encoder.level * BANDWIDTH_CYCLES);
    }
}

unsigned tracer_stall(CSTracer *s, unsigned level)
{
    int excess = s->encoder.level - sendable(s) - level;
    unsigned cycles;

    if (excess <= 0) {
        return 0;
    }
    cycles = DIV_ROUND_UP(excess * BANDWIDTH_CYCLES, s->bandwidth);
    s->stalled_cycles += cycles;
    tracer_pass_cycles(s, cycles);
    return cycles;
}

void tracer_unlock_and_send(CSTracer *s)
{
    size_t burst = s->bandwidth ? SLOW_BURST : BURST;
    bool due = !s->blocked && sendable(s) >= (s->overflowed ? 1 : burst);

    tracer_unlock(s);
    if (unlikely(due)) {
        QEMU_LOCK_GUARD(&s->parent_obj.system->lock);
        tracer_lock(s);
        send_fifo(s, sendable(s));
        tracer_unlock(s);
    }
}

bool tracer_drain(CSTracer *s)
{
    bool empty;

    tracer_lock(s);
    s->class->finish(s);
    send_fifo(s, s->encoder.level);
    empty = !s->blocked;
    s->owes_timestamp = true;
    tracer_unlock(s);
    return empty;
}

bool tracer_pending(CSTracer *s)
{
    bool pending;

    tracer_lock(s);
    pending = s->encoder.level || s->encoder.atom_count;
    tracer_unlock(s);
    return pending;
}

/* A change to TRFCR counts only once the context has been synchronized. */
bool tracer_quiet(CSTracer *s)
{
    bool quiet;

    tracer_lock(s);
    quiet = !s->tracing || (s->located ? s->context.prohibited
                                       : arm_trace_context(s->cpu).prohibited);
    tracer_unlock(s);
    return quiet;
}

/* While the trace buffer is enabled, the bus has nothing to wait for. */
bool tracer_flush(CSComponent *c)
{
    CSTracer *s = tracer(c);

    return s->unit.buffer_enabled ||
           (s->acks_flush_early && !tracer_is_on(s)) || tracer_drain(s);
}

bool cs_core_lags(CSComponent *c)
{
    CSSystem *system = c->system;

    c->awaits_core = false;
    if (icount_enabled()) {
        return false;
    }
    for (unsigned i = 0; i < system->components->len; i++) {
        CSTracer *s = (CSTracer *)object_dynamic_cast(
            g_ptr_array_index(system->components, i), TYPE_CS_TRACER);

        if (s && s->tracing && !arm_trace_context(s->cpu).el &&
            (qatomic_read(&CPU(s->cpu)->interrupt_request) &
             CPU_INTERRUPT_HARD)) {
            c->awaits_core = true;
            break;
        }
    }
    return c->awaits_core;
}

void tracer_retry(CSComponent *c)
{
    CSTracer *s = tracer(c);

    tracer_lock(s);
    if (s->unit.buffer_enabled) {
        s->blocked = false;
    } else if (s->blocked) {
        send_fifo(s, sendable(s));
    }
    tracer_unlock(s);
}

TracerRoom tracer_make_room(CSTracer *s)
{
    ETMEncoder *e = &s->encoder;

    if (unlikely(s->overflowed)) {
        s->overflowed = e->level;
        return e->level ? TRACER_STILL_FULL : TRACER_RECOVERS;
    }
    if (unlikely(e->level > ETM_FIFO_SIZE - HEADROOM ||
                 (e->since_sync >= FAULTY_RUN &&
                  cs_has_fault(&s->parent_obj, CS_FAULT_OVERFLOW)))) {
        s->overflowed = true;
        s->parent_obj.overflows++;
        return TRACER_OVERFLOWS;
    }
    return TRACER_HAS_ROOM;
}

bool tracer_take_timestamp(CSTracer *s, uint64_t *time)
{
    ARMTraceClock clock = s->context.clock;

    if (!s->owes_timestamp &&
        (!s->timestamp_event ||
         s->cycles - s->cycles_at_timestamp < TIMESTAMP_SPACING)) {
        return false;
    }
    s->lacked_clock |= clock != ARM_TRACE_VIRTUAL_TIME &&
                       clock != ARM_TRACE_PHYSICAL_TIME;
    s->cycles_at_timestamp = s->cycles;
    s->owes_timestamp = s->timestamp_event = false;
    *time = arm_trace_time(s->cpu, clock);
    return true;
}

void tracer_locate(CSTracer *s)
{
    s->context = arm_trace_context(s->cpu);
    s->located = s->watched_els & BIT(s->context.el);
    s->following &= s->located && !s->context.prohibited;
}

void tracer_found_origin(CSTracer *s)
{
    s->owes_origin = false;
    arm_trace_watch(s->cpu, s->watched_els);
}

void tracer_start(CSTracer *s)
{
    tracer_lock(s);
    s->bandwidth = s->parent_obj.system->bandwidth;
    if (s->bandwidth) {
        s->watched_els = TRACER_ALL_ELS;
    }
    s->tracing = true;
    s->located = s->following = s->overflowed = s->timestamp_event = false;
    s->lacked_clock = false;
    s->class->start(s);
    arm_trace_watch(s->cpu, s->owes_origin ? TRACER_ALL_ELS : s->watched_els);
    tracer_unlock(s);
}

void tracer_stop(CSTracer *s)
{
    tracer_lock(s);
    arm_trace_watch(s->cpu, 0);
    s->tracing = false;
    tracer_unlock(s);
}

void tracer_forget_position(CSTracer *s)
{
    tracer_lock(s);
    s->located = s->following = false;
    tracer_unlock(s);
}

void tracer_discard(CSTracer *s)
{
    tracer_lock(s);
    s->class->finish(s);
    s->parent_obj.discarded += s->encoder.level;
    s->encoder.level = s->departed = 0;
    s->blocked = false;
    tracer_unlock(s);
}
