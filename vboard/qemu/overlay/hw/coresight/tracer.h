/*
 * Arm trace units: what ETMv3, PTM, ETMv4 and ETE have in common
 *
 * The CPU's thread makes trace under the tracer's own lock, which nests inside
 * the system lock. While a tracer is on, its settings do not change.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef HW_CORESIGHT_TRACER_H
#define HW_CORESIGHT_TRACER_H

#include "qemu/bitmap.h"
#include "target/arm/trace-unit.h"
#include "component.h"
#include "encoder.h"

/* These have ETMv4's names, and the same places and fields in the others. */
REG32(TRCOSLAR, 0x300)
REG32(TRCOSLSR, 0x304)
    FIELD(TRCOSLSR, LOCKED, 1, 1)
    FIELD(TRCOSLSR, PRESENT, 3, 1)
    FIELD(TRCOSLSR, OF_CPU, 4, 1)
REG32(TRCPDCR, 0x310)
    FIELD(TRCPDCR, PU, 3, 1)
REG32(TRCPDSR, 0x314)
    FIELD(TRCPDSR, POWER, 0, 1)
    FIELD(TRCPDSR, STICKYPD, 1, 1)
    FIELD(TRCPDSR, OSLK, 5, 1)

#define TRACER_RETURN_STACK 8
#define TRACER_ALL_ELS 0x7

#define FOR_EACH_BIT(n, mask) \
    for (unsigned left = (mask), n; n = ctz32(left), left; left &= left - 1)

OBJECT_DECLARE_TYPE(CSTracer, CSTracerClass, CS_TRACER)

typedef struct CSTrbe CSTrbe;

typedef enum {
    TRACER_IDLE,
    TRACER_STARTING,            /* tracing, but its status still says idle */
    TRACER_RUNNING,
    TRACER_STOPPING,
    TRACER_DRAINING,            /* stable, with trace still in the FIFO */
} TracerState;

/* Registers that say what to trace, as @words words from number @first */
typedef struct TracerSetting {
    const char *name;
    unsigned first;
    unsigned words;
    uint32_t mask;
    int condition;              /* for the presence method; 0 is always */
    bool wide;                  /* each register takes two words */
} TracerSetting;

typedef enum {
    TRACER_PRESENT,
    TRACER_IGNORED,             /* of a missing option: it reads as zero */
    TRACER_ABSENT,              /* of a missing resource: an access errs */
} TracerPresence;

typedef enum {
    TRACER_HAS_ROOM,
    TRACER_OVERFLOWS,
    TRACER_STILL_FULL,
    TRACER_RECOVERS,            /* it is empty again, and has to sync */
} TracerRoom;

struct CSTracer {
    CSComponent parent_obj;

    CSTracerClass *class;
    ARMTraceUnit unit;
    ARMCPU *cpu;
    CSTrbe *trbe;
    CSComponent *cti;           /* of its core */
    uint32_t *regs;             /* the subclass's, by number */
    CSCluster *cluster;
    bool acks_flush_early;      /* erratum 853172 of the Cortex-A53 */
    bool always_powered;
    bool ignores_power_up;
    bool forbids_power_up;

    /* Under the system lock */
    TracerState state;
    unsigned delay;
    bool enable;
    bool os_lock;
    bool power_up;
    bool lost_power;
    bool unpolled;              /* a kernel enabled it, and has not looked */
    uint64_t power_downs;       /* of its CPU */
    uint64_t power_losses;
    DECLARE_BITMAP(programmed, CS_BLOCK_SIZE / 4);

    /* Worked out at each start */
    unsigned watched_els;
    unsigned bandwidth;         /* bytes in 1000 cycles; 0 is no limit */

    /* Under @lock. A block is the instructions up to a branch or exception. */
    QemuSpin lock;
    bool tracing;
    bool located;               /* @pc and @context are known, and watched */
    bool following;             /* the instruction before @pc was traced */
    bool selected;              /* some of this block has passed the filters */
    bool owes_origin;           /* the address at which it was enabled */
    bool owes_timestamp;
    bool timestamp_event;
    bool lacked_clock;          /* for a timestamp */
    bool overflowed;
    bool blocked;
    uint64_t pc;                /* where this block's trace starts */
    uint64_t next;              /* the end of the block so far */
    uint64_t return_address;    /* of the exception being taken */
    ARMTraceContext context;
    uint64_t departed;          /* thousandths of the FIFO's bytes */
    uint64_t stalled_cycles;
    uint64_t cycles;
    uint64_t cycles_at_count;
    uint64_t cycles_at_timestamp;
    unsigned return_depth;
    unsigned return_top;
    uint64_t returns[TRACER_RETURN_STACK];
    ETMEncoder encoder;
};

struct CSTracerClass {
    CSComponentClass parent_class;

    const TracerSetting *settings;      /* the last has no name */
    unsigned id_register;

    /* These need the system lock. */

    /* Whether the unit has word number @word of @setting. */
    TracerPresence (*presence)(CSTracer *s, const TracerSetting *setting,
                               unsigned word);
    /* Give their reset values to the registers that have one. */
    void (*reset)(CSTracer *s);
    /* Check the settings, and set @watched_els. False after a violation. */
    bool (*prepare)(CSTracer *s);

    /* These also need the tracer's. */

    /* Begin the trace. */
    void (*start)(CSTracer *s);
    /* Turn all waiting atoms into packets. */
    void (*finish)(CSTracer *s);
};

static inline CSTracer *tracer(CSComponent *c)
{
    return container_of(c, CSTracer, parent_obj);
}

static inline bool tracer_is_on(CSTracer *s)
{
    return s->state == TRACER_STARTING || s->state == TRACER_RUNNING;
}

/* Report that software broke a rule of @s. Needs the system lock. */
#define tracer_violation(s, ...) cs_violation(&(s)->parent_obj, __VA_ARGS__)

/* tracer.c */

/* Build @s, with @regs, into the CPU of @node. Runs once, with only the BQL. */
void tracer_configure(CSTracer *s, uint32_t *regs, const void *fdt, int node);

/* Return whether @s keeps its CPU's domain on. Needs the system lock. */
bool tracer_asks_for_power(CSTracer *s);

/* Return whether the kernel of its own CPU is accessing @s. Needs no lock. */
bool tracer_is_self_hosted(CSTracer *s);

/* The others need the BQL and the system lock. */

/* Ask it to trace or to stop. The OS lock also stops it. */
void tracer_set_enable(CSTracer *s, bool enable);
void tracer_set_os_lock(CSTracer *s, bool locked);

/* Access a power register or a setting. False: @offset is neither. */
bool tracer_read(CSTracer *s, hwaddr offset, uint32_t *value);
bool tracer_write(CSTracer *s, hwaddr offset, uint32_t value);

/* cluster.c */

/* The CPU of @s is powering down. Needs the BQL and the system lock. */
void tracer_leave_cluster(CSTracer *s);

/* tracer-settings.c: these need the system lock */

/* Fill the settings with junk, and note that none has been programmed. */
void tracer_settings_reset(CSTracer *s);

/* Access register number @reg. False: it is no setting that the unit has. */
bool tracer_settings_read(CSTracer *s, unsigned reg, uint32_t *value);
bool tracer_settings_write(CSTracer *s, unsigned reg, uint32_t value);

/* Return the setting of which register number @reg is a word, or NULL. */
const TracerSetting *tracer_setting(CSTracer *s, unsigned reg);

/* Return whether register number @reg is a setting that the unit has. */
bool tracer_has(CSTracer *s, unsigned reg);

/* Report a violation unless register number @reg exists and was written. */
bool tracer_require(CSTracer *s, unsigned reg);

/* Report that the register @name was written while the unit was not idle. */
void tracer_report_busy(CSTracer *s, const char *name);

/* Return whether the trace ID is valid; if not, that is a violation. */
bool tracer_check_id(CSTracer *s);

/* tracer-output.c: these need the system lock, and take the tracer's */

/* Begin and end making trace. These also need the BQL. */
void tracer_start(CSTracer *s);
void tracer_stop(CSTracer *s);

/* The CPU will start again from reset, wherever that is. */
void tracer_forget_position(CSTracer *s);

/* Lose what the FIFO holds. */
void tracer_discard(CSTracer *s);

/* Send on all that the FIFO holds, and say if that worked. On its CPU only. */
bool tracer_drain(CSTracer *s);

/* Return whether the FIFO holds anything. */
bool tracer_pending(CSTracer *s);

/* Return whether the unit is off or its CPU may not be traced. On that CPU. */
bool tracer_quiet(CSTracer *s);

/* The component methods of the same names. */
bool tracer_flush(CSComponent *c);
void tracer_retry(CSComponent *c);

/* The holder may be a thread that the host has descheduled. */
static inline void tracer_lock(CSTracer *s)
{
    while (qemu_spin_trylock(&s->lock)) {
        g_thread_yield();
    }
}

static inline void tracer_unlock(CSTracer *s)
{
    qemu_spin_unlock(&s->lock);
}

/* The rest is for the CPU's callbacks, under the tracer's lock alone. */

/* Drop that lock, and send on the FIFO if it is time to. */
void tracer_unlock_and_send(CSTracer *s);

/* Let @cycles pass, in which the bus takes what it can. */
void tracer_pass_cycles(CSTracer *s, uint64_t cycles);

/* Wait until the bus has brought the FIFO down to @level; return the cycles. */
unsigned tracer_stall(CSTracer *s, unsigned level);

/* Say whether the FIFO can take a block. After an overflow it must empty. */
TracerRoom tracer_make_room(CSTracer *s);

/* Return whether to send a timestamp now, and if so set @time. */
bool tracer_take_timestamp(CSTracer *s, uint64_t *time);

/* Take up the CPU's context, as happens at each context synchronization. */
void tracer_locate(CSTracer *s);

/* Until this is called, a unit that owes its origin watches every level. */
void tracer_found_origin(CSTracer *s);

/* Return whether tracer_locate() is due after a branch of @kind. */
static inline bool tracer_needs_locating(CSTracer *s, ARMTraceBranch kind)
{
    return !s->located || kind == ARM_TRACE_ISB || kind == ARM_TRACE_ERET;
}

/* The next block starts at @pc. */
static inline void tracer_move(CSTracer *s, uint64_t pc)
{
    s->pc = s->next = pc;
    s->selected = false;
}

/* Put the end of the block on the return stack if @kind is a call. */
static inline void tracer_push_return(CSTracer *s, ARMTraceBranch kind)
{
    if (kind == ARM_TRACE_DIRECT_LINK || kind == ARM_TRACE_INDIRECT_LINK) {
        s->return_top = (s->return_top + 1) % TRACER_RETURN_STACK;
        s->returns[s->return_top] = s->next;
        s->return_depth = MIN(s->return_depth + 1, TRACER_RETURN_STACK);
    }
}

/* Take @target off the return stack, or return false if it is not on top. */
static inline bool tracer_pop_return(CSTracer *s, uint64_t target)
{
    if (!s->return_depth || s->returns[s->return_top] != target) {
        return false;
    }
    s->return_top = (s->return_top - 1) % TRACER_RETURN_STACK;
    s->return_depth--;
    return true;
}

#endif
