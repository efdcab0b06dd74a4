/*
 * Arm ETMv4 trace unit: ViewInst and the address filters
 *
 * A range includes both of its ends.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "etm.h"

#define COMPARATORS 16

static uint64_t comparator_address(CSEtm *s, unsigned n)
{
    const uint32_t *halves = &s->regs[R_TRCACVR + n * 2];

    return deposit64(halves[0], 32, 32, halves[1]);
}

static unsigned comparator_els(CSEtm *s, unsigned n)
{
    return ~FIELD_EX32(s->regs[R_TRCACATR + n * 2], TRCACATR, EXLEVEL_NS) &
           TRACER_ALL_ELS;
}

/* Each bit of TRCCIDCCTLR0 leaves a byte out. */
static bool context_matches(CSEtm *s)
{
    uint32_t differs = s->regs[R_TRCCIDCVR] ^ s->base.context.contextidr;

    FOR_EACH_BIT(n, s->regs[R_TRCCIDCCTLR0]) {
        differs = deposit32(differs, 8 * n, 8, 0);
    }
    return !differs;
}

static bool applies(CSEtm *s, unsigned n)
{
    return (comparator_els(s, n) & BIT(s->base.context.el)) &&
           (!FIELD_EX32(s->regs[R_TRCACATR + n * 2], TRCACATR, CONTEXTID) ||
            context_matches(s));
}

static bool at_any(CSEtm *s, unsigned comparators, uint64_t pc)
{
    for (; comparators; comparators &= comparators - 1) {
        unsigned n = ctz32(comparators);

        if (pc == comparator_address(s, n) && applies(s, n)) {
            return true;
        }
    }
    return false;
}

static bool within_any(CSEtm *s, unsigned pairs, uint64_t pc)
{
    for (; pairs; pairs &= pairs - 1) {
        unsigned n = ctz32(pairs) * 2;

        if (pc >= comparator_address(s, n) &&
            pc <= comparator_address(s, n + 1) && applies(s, n)) {
            return true;
        }
    }
    return false;
}

/* The instructions at a start and at a stop address are both traced. */
static bool view_instruction(CSEtm *s, uint64_t pc)
{
    uint32_t ranges = s->regs[R_TRCVIIECTLR];
    uint32_t points = s->regs[R_TRCVISSCTLR];
    uint32_t *victlr = &s->regs[R_TRCVICTLR];
    unsigned include = FIELD_EX32(ranges, TRCVIIECTLR, INCLUDE);
    bool started;

    if (at_any(s, FIELD_EX32(points, TRCVISSCTLR, START), pc)) {
        *victlr |= R_TRCVICTLR_SSSTATUS_MASK;
    }
    started = *victlr & R_TRCVICTLR_SSSTATUS_MASK;
    if (at_any(s, FIELD_EX32(points, TRCVISSCTLR, STOP), pc)) {
        *victlr &= ~R_TRCVICTLR_SSSTATUS_MASK;
    }
    return started && (!include || within_any(s, include, pc)) &&
           !within_any(s, FIELD_EX32(ranges, TRCVIIECTLR, EXCLUDE), pc);
}

/* The start/stop logic sees every instruction, whatever the event is. */
static uint64_t first_selected(CSEtm *s, uint64_t pc, uint64_t end)
{
    uint64_t first = end;

    for (; pc < end; pc += 4) {
        if (view_instruction(s, pc) && first == end) {
            first = pc;
        }
    }
    return first;
}

/* Show the resources the instruction at @pc. */
static void compare(CSEtm *s, uint64_t pc)
{
    ETMComparators now = {};

    FOR_EACH_BIT(n, s->selected.of[ETM_SINGLES]) {
        now.of[ETM_SINGLES] |= at_any(s, BIT(n), pc) << n;
    }
    FOR_EACH_BIT(n, s->selected.of[ETM_RANGES]) {
        now.of[ETM_RANGES] |= within_any(s, BIT(n), pc) << n;
    }
    now.of[ETM_CONTEXTS] = s->selected.of[ETM_CONTEXTS] && context_matches(s);
    if (memcmp(&now, &s->matching, sizeof(now))) {
        s->matching = now;
        s->outlook.cycles = 0;
    }
}

uint64_t etm_filter_view(CSEtm *s, uint64_t pc, uint64_t end)
{
    uint64_t first = end;

    while (pc < end) {
        unsigned cycles = s->compares ? 1 : (end - pc) / 4;
        uint64_t next, selected;
        bool view;

        if (s->compares) {
            compare(s, pc);
        }
        next = pc + 4ULL * etm_resources_run(s, cycles, &view);
        selected = s->filtered ? first_selected(s, pc, next) : pc;
        if (view && selected != next && first == end) {
            first = selected;
        }
        pc = next;
    }
    return first;
}

bool etm_filter_broadcasts(CSEtm *s, uint64_t pc)
{
    uint32_t control = s->regs[R_TRCBBCTLR];

    return within_any(s, FIELD_EX32(control, TRCBBCTLR, RANGES), pc) ==
           FIELD_EX32(control, TRCBBCTLR, INCLUDE);
}

static bool prepare_context(CSEtm *s)
{
    return tracer_require(&s->base, R_TRCCIDCVR) &&
           tracer_require(&s->base, R_TRCCIDCCTLR0);
}

static bool prepare_comparator(CSEtm *s, unsigned n)
{
    unsigned value = R_TRCACVR + n * 2, type = R_TRCACATR + n * 2;

    if (!tracer_require(&s->base, value) ||
        !tracer_require(&s->base, value + 1) ||
        !tracer_require(&s->base, type)) {
        return false;
    }
    if (s->regs[type] & (R_TRCACATR_TYPE_MASK | R_TRCACATR_VMID_MASK |
                         R_TRCACATR_CONTEXT_MASK)) {
        tracer_violation(&s->base, "data and VMID matching by comparator "
                         "%u are not modelled", n);
        return false;
    }
    return !FIELD_EX32(s->regs[type], TRCACATR, CONTEXTID) ||
           prepare_context(s);
}

static bool prepare_ranges(CSEtm *s, unsigned pairs)
{
    for (; pairs; pairs &= pairs - 1) {
        unsigned n = ctz32(pairs) * 2;

        if (!prepare_comparator(s, n) || !prepare_comparator(s, n + 1)) {
            return false;
        }
        if (s->regs[R_TRCACATR + n * 2] != s->regs[R_TRCACATR + n * 2 + 2]) {
            tracer_violation(&s->base, "enabled with different TRCACATRs for "
                         "the ends of range %u", n / 2);
            return false;
        }
    }
    return true;
}

bool etm_filter_prepare(CSEtm *s)
{
    uint32_t victlr = s->regs[R_TRCVICTLR];
    uint32_t ranges = s->regs[R_TRCVIIECTLR];
    uint32_t points = s->regs[R_TRCVISSCTLR];
    unsigned pairs = FIELD_EX32(ranges, TRCVIIECTLR, INCLUDE) |
                     FIELD_EX32(ranges, TRCVIIECTLR, EXCLUDE);

    s->filtered = ranges || points || !FIELD_EX32(victlr, TRCVICTLR, SSSTATUS);
    s->viewed_els = ~FIELD_EX32(victlr, TRCVICTLR, EXLEVEL_NS) & TRACER_ALL_ELS;

    /* Cycles pass at the levels that are not traced too. */
    s->base.watched_els = s->gated || s->regs[R_TRCEVENTCTL0R] ?
                          TRACER_ALL_ELS : s->viewed_els;

    points |= s->selected.of[ETM_SINGLES];
    pairs |= s->selected.of[ETM_RANGES] & MAKE_64BIT_MASK(0, COMPARATORS / 2);
    if (s->selected.of[ETM_CONTEXTS] && !prepare_context(s)) {
        return false;
    }

    /* A start or stop address counts even at a level that is not traced. */
    for (unsigned n = 0; n < COMPARATORS; n++) {
        if (points & (BIT(n) | BIT(n + R_TRCVISSCTLR_STOP_SHIFT))) {
            if (!prepare_comparator(s, n)) {
                return false;
            }
            s->base.watched_els |= comparator_els(s, n);
        }
    }
    if (s->config & R_TRCCONFIGR_BB_MASK) {
        pairs |= FIELD_EX32(s->regs[R_TRCBBCTLR], TRCBBCTLR, RANGES);
    }
    return prepare_ranges(s, pairs);
}
