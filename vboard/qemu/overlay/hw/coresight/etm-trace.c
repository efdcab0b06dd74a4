/*
 * Arm ETMv4 trace unit: from execution to trace elements
 *
 * The unit of work is a block: the instructions up to a branch, an ISB or an
 * exception. Tracing begins with the first whole block after the enable and
 * ends with the last whole one before the disable. The address and context
 * that a block needs are sent when it turns out to be traced. An instruction
 * takes one cycle.
 *
 * Two addresses are sent whatever ViewInst says, unless trace is prohibited
 * there: where the core is when the unit starts, and where a traced exception
 * leads. That is how kernel addresses get into the trace of user code.
 *
 * A core that is stalled for a slow bus spends cycles, which the counters and
 * the cycle counts show, but no time. It is not stalled for a bus that has
 * stopped: the architecture lets the FIFO overflow all the same.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "etm.h"

/* Each step of TRCSTALLCTLR.LEVEL stalls the core this many bytes earlier. */
#define STALL_STEP 32
#define STALL_STEPS 4

/* HiSilicon's core is slowed down if either of these bits is set. */
#define CORE_COMMIT_LEVEL 0x3000

#define MAX_FILLERS 24
#define ETM_WITH_IGNORE 3       /* the minor version */
#define SHAPE_SEED 0x0f10

#define MAX_CYCLE_COUNT 0xfff
#define VMID_IS_ALWAYS_CONTEXTIDR 2

static void run_resources(CSEtm *s, unsigned cycles)
{
    bool view;

    while (cycles) {
        cycles -= etm_resources_run(s, cycles, &view);
    }
}

static void unlock_and_send(CSEtm *s)
{
    unsigned raised;

    if (unlikely(s->stall_level) && s->base.tracing) {
        run_resources(s, tracer_stall(&s->base, s->stall_level));
    }
    raised = s->raised;
    s->raised = 0;
    tracer_unlock_and_send(&s->base);
    if (unlikely(raised)) {
        QEMU_LOCK_GUARD(&s->base.parent_obj.system->lock);
        cs_cti_raise(&s->base.parent_obj, raised);
    }
}

static unsigned cycle_threshold(CSEtm *s)
{
    return s->config & R_TRCCONFIGR_CCI_MASK ? s->regs[R_TRCCCCTLR] : 0;
}

static void restate_position(CSEtm *s)
{
    s->owes_address = s->owes_context = s->base.owes_timestamp = true;
    s->id_changed = true;
    s->base.return_depth = 0;
}

/* Any of these may lie between an Overflow packet and its synchronization. */
static void send_fillers(CSEtm *s)
{
    ETMEncoder *e = &s->base.encoder;
    bool has_ignore = s->is_ete ||
                      extract32(s->regs[R_TRCIDR1], 4, 4) >= ETM_WITH_IGNORE;
    unsigned count = g_rand_int_range(s->shapes, 0, 4) ?
                     g_rand_int_range(s->shapes, 0, 3) : MAX_FILLERS;

    while (count-- && e->level + 2 <= ETM_FIFO_SIZE) {
        switch (g_rand_int_range(s->shapes, 0, 3)) {
        case 0:
            etm_packet_discard(e);
            break;
        case 1:
            etm_packet_event(e, g_rand_int_range(s->shapes, 1, 16));
            break;
        default:
            etm_packet_event(e, !has_ignore);
        }
    }
    s->owes_fillers = false;
}

static void send_overflow(CSEtm *s)
{
    etm_packet_overflow(&s->base.encoder);
    s->owes_overflow = false;
    s->owes_fillers = true;
}

static void synchronize(CSEtm *s)
{
    if (unlikely(s->owes_fillers)) {
        send_fillers(s);
    }
    etm_packet_async(&s->base.encoder);
    if (unlikely(s->owes_overflow)) {
        send_fillers(s);
        send_overflow(s);
        send_fillers(s);
    }
    etm_packet_trace_info(&s->base.encoder, cycle_threshold(s));
    restate_position(s);
}

static bool make_room(CSEtm *s)
{
    TracerRoom room = tracer_make_room(&s->base);

    if (unlikely(room == TRACER_OVERFLOWS)) {
        etm_packet_flush(&s->base.encoder);
        s->owes_overflow = true;
        if (g_rand_int_range(s->shapes, 0, 4)) {
            send_overflow(s);
        }
    } else if (unlikely(room == TRACER_RECOVERS)) {
        synchronize(s);
    }
    return !s->base.overflowed;
}

/* Account for @count instructions from @pc, which are 4 bytes apart. */
static void pass_instructions(CSEtm *s, uint64_t pc, unsigned count, bool t32)
{
    CSTracer *t = &s->base;
    uint64_t end = pc + 4ULL * count, first;

    tracer_pass_cycles(t, count);
    if (unlikely(t->context.prohibited)) {
        /* No comparator matches here, and an ETE's other resources pause. */
        run_resources(s, s->is_ete ? 0 : count);
    } else if (count && (s->filtered || s->gated || s->regs[R_TRCTSCTLR] ||
                         s->regs[R_TRCEVENTCTL0R])) {
        first = etm_filter_view(s, pc, end);
        if (!t->selected) {
            t->following &= first == pc;
            t->selected = first != end;
            t->pc = first | t32;
        }
    }
}

/* The block ends before @end, which only A64 needs. Say if it is traced. */
static bool begin_block(CSEtm *s, uint64_t end)
{
    CSTracer *t = &s->base;
    unsigned period = s->regs[R_TRCSYNCPR];
    bool viewed;

    if (t->context.aarch64) {
        pass_instructions(s, t->pc, (end - t->pc) / 4, false);
        t->next = end;
    }
    viewed = (s->viewed_els & BIT(t->context.el)) && !t->context.prohibited &&
             (t->selected || t->following || !(s->filtered || s->gated)) &&
             !cs_has_fault(&t->parent_obj, CS_FAULT_FORBIDDEN);
    if (!viewed || !make_room(s)) {
        t->following = false;
        return false;
    }

    if (unlikely(period && t->encoder.since_sync >> period)) {
        synchronize(s);
    }
    if (unlikely(!t->following)) {
        etm_packet_trace_on(&t->encoder);
        restate_position(s);
        t->following = true;
        s->cycles_known = false;
    }
    return true;
}

static uint32_t vmid_of(CSEtm *s, const ARMTraceContext *context)
{
    return (s->config & R_TRCCONFIGR_VMIDOPT_MASK) ||
           FIELD_EX32(s->regs[R_TRCIDR2], TRCIDR2, VMIDOPT) ==
           VMID_IS_ALWAYS_CONTEXTIDR ? context->contextidr_el2 : context->vmid;
}

/* A branch can lead to an address at which no instruction can be. */
static uint64_t aligned(CSTracer *t, uint64_t pc)
{
    return !t->context.aarch64 && (pc & 1) ? pc : pc & ~3ULL;
}

static void send_position(CSEtm *s)
{
    CSTracer *t = &s->base;

    if (unlikely(s->owes_context)) {
        bool with_vmid = s->id_changed && (s->config & R_TRCCONFIGR_VMID_MASK);
        ETMContextFields context = {
            .el = t->context.el,
            .aarch64 = t->context.aarch64,
            .vmid_bytes = with_vmid ?
                          FIELD_EX32(s->regs[R_TRCIDR2], TRCIDR2, VMIDSIZE) : 0,
            .vmid = vmid_of(s, &t->context),
            .with_id = s->id_changed && (s->config & R_TRCCONFIGR_CID_MASK),
            .id = t->context.contextidr,
        };

        if (s->owes_address) {
            etm_packet_address_context(&t->encoder, aligned(t, t->pc),
                                       &context);
        } else {
            etm_packet_context(&t->encoder, &context);
        }
        s->owes_context = s->id_changed = false;
    } else if (s->owes_address) {
        etm_packet_address(&t->encoder, aligned(t, t->pc));
    }
    s->owes_address = false;
}

static void send_cycles(CSEtm *s)
{
    CSTracer *t = &s->base;
    uint64_t cycles = t->cycles - t->cycles_at_count;

    if (!s->cycles_known || cycles > MAX_CYCLE_COUNT) {
        etm_packet_cycles(&t->encoder, ETM_CYCLES_UNKNOWN);
    } else if (cycles >= cycle_threshold(s)) {
        etm_packet_cycles(&t->encoder, cycles - cycle_threshold(s));
    } else {
        return;
    }
    t->cycles_at_count = t->cycles;
    s->cycles_known = true;
}

static void end_block(CSEtm *s)
{
    CSTracer *t = &s->base;
    uint64_t time;

    if (s->config & R_TRCCONFIGR_CCI_MASK) {
        send_cycles(s);
    }
    if ((s->config & R_TRCCONFIGR_TS_MASK) && tracer_take_timestamp(t, &time)) {
        etm_packet_timestamp(&t->encoder, time,
                             cycle_threshold(s) ? t->cycles - t->cycles_at_count
                                                : ETM_CYCLES_UNKNOWN);
    }
}

static void trace_branch(CSEtm *s, uint64_t pc, uint64_t target,
                         ARMTraceBranch kind)
{
    CSTracer *t = &s->base;
    bool broadcast = (s->config & R_TRCCONFIGR_BB_MASK) &&
                     etm_filter_broadcasts(s, pc & ~1ULL);

    send_position(s);
    etm_packet_atom(&t->encoder, kind != ARM_TRACE_NOT_TAKEN);

    switch (kind) {
    case ARM_TRACE_NOT_TAKEN:
        break;
    case ARM_TRACE_DIRECT:
    case ARM_TRACE_DIRECT_LINK:
        s->owes_address = broadcast;
        break;
    case ARM_TRACE_INDIRECT:
        s->owes_address = broadcast || !tracer_pop_return(t, target);
        break;
    case ARM_TRACE_INDIRECT_LINK:
        s->owes_address = true;
        break;
    case ARM_TRACE_ISB:
        t->owes_timestamp = true;
        break;
    case ARM_TRACE_ERET:
        if (!s->is_ete) {
            etm_packet_exception_return(&t->encoder);
        }
        s->owes_address = t->owes_timestamp = true;
        break;
    }
    if (s->config & R_TRCCONFIGR_RS_MASK) {
        tracer_push_return(t, kind);
    }
    end_block(s);
}

static void locate(CSEtm *s)
{
    ARMTraceContext old = s->base.context, *now = &s->base.context;

    tracer_locate(&s->base);
    if (((s->config & R_TRCCONFIGR_CID_MASK) &&
         now->contextidr != old.contextidr) ||
        ((s->config & R_TRCCONFIGR_VMID_MASK) &&
         vmid_of(s, now) != vmid_of(s, &old))) {
        s->owes_context = s->id_changed = true;
    }
    s->owes_context |= now->el != old.el;

    if (unlikely(s->base.owes_origin) && s->base.tracing) {
        if (!now->prohibited) {
            etm_packet_origin(&s->base.encoder, aligned(&s->base, s->base.pc));
        }
        tracer_found_origin(&s->base);
    }
}

static void on_run(ARMTraceUnit *unit, ARMTraceRun run)
{
    CSEtm *s = etm_of(unit);
    CSTracer *t = &s->base;

    tracer_lock(t);
    while (t->tracing && t->located && run.count) {
        uint32_t pc = arm_trace_step(&run);

        pass_instructions(s, pc & ~1, 1, pc & 1);
    }
    t->next = run.pc;
    tracer_unlock(t);
}

static void QEMU_FLATTEN on_branch(ARMTraceUnit *unit, uint64_t pc,
                                   uint64_t target, ARMTraceBranch kind)
{
    CSEtm *s = etm_of(unit);
    CSTracer *t = &s->base;

    tracer_lock(t);
    if (likely(t->tracing)) {
        if (likely(t->located) && begin_block(s, pc + 4)) {
            trace_branch(s, pc, target, kind);
        }
        tracer_move(t, target);
        if (unlikely(tracer_needs_locating(t, kind))) {
            locate(s);
        }
    }
    unlock_and_send(s);
}

static void on_exception(ARMTraceUnit *unit, uint64_t pc,
                         ARMTraceException type)
{
    CSEtm *s = etm_of(unit);
    CSTracer *t = &s->base;

    tracer_lock(t);
    if (t->tracing && t->located && begin_block(s, pc)) {
        /* Without an address of its own, the branch would seem a return. */
        bool is_target = pc == t->pc && s->owes_address && !s->owes_context &&
                         !(s->config & R_TRCCONFIGR_RS_MASK);

        if (!is_target) {
            send_position(s);
        }
        etm_packet_exception(&t->encoder, type, aligned(t, pc), is_target);
        s->owes_address = t->owes_timestamp = true;
        end_block(s);
    }
    t->return_address = pc;
    t->located = false;
    unlock_and_send(s);
}

static void on_resume(ARMTraceUnit *unit, uint64_t pc)
{
    CSEtm *s = etm_of(unit);
    CSTracer *t = &s->base;
    bool was_traced;

    tracer_lock(t);
    /* A call that is back at once went to the firmware, which is not traced. */
    t->following &= pc != t->return_address;
    was_traced = t->tracing && t->following;
    tracer_move(t, pc);
    locate(s);
    if (was_traced && !t->context.prohibited) {
        send_position(s);
    }
    unlock_and_send(s);
}

static unsigned stall_level(CSEtm *s)
{
    uint32_t control = s->regs[R_TRCSTALLCTLR];
    unsigned level = FIELD_EX32(control, TRCSTALLCTLR, LEVEL);

    if (s->base.bandwidth && (s->base.unit.core_commit & CORE_COMMIT_LEVEL)) {
        return STALL_STEP;
    }
    return s->base.bandwidth && level &&
           FIELD_EX32(control, TRCSTALLCTLR, ISTALL) &&
           FIELD_EX32(s->regs[R_TRCIDR3], TRCIDR3, SYSSTALL) ?
           (STALL_STEPS - level) * STALL_STEP : 0;
}

void etm_start(CSTracer *t)
{
    CSEtm *s = etm(&t->parent_obj);

    s->stall_level = stall_level(s);
    s->outlook.cycles = 0;
    t->owes_origin = true;
    s->owes_overflow = s->owes_fillers = false;
    synchronize(s);
}

void etm_finish(CSTracer *t)
{
    CSEtm *s = etm(&t->parent_obj);

    etm_packet_flush(&t->encoder);
    if (s->owes_overflow) {
        send_overflow(s);
    }
    if (s->owes_fillers && !t->tracing) {
        send_fillers(s);
    }
}

void etm_trace_init(CSEtm *s)
{
    s->shapes = g_rand_new_with_seed(SHAPE_SEED);
    s->base.unit.run = on_run;
    s->base.unit.branch = on_branch;
    s->base.unit.exception = on_exception;
    s->base.unit.resume = on_resume;
}
