/*
 * Arm ETMv4 trace unit: address filters, counters and events
 *
 * A range includes both of its ends. Events are worked out once a block. Of
 * the resources only the counters are modelled, and selecting any other is
 * reported, so that it cannot go unnoticed.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "etm.h"

FIELD(EVENT, SELECTOR, 0, 5)
FIELD(EVENT, PAIR_NUMBER, 0, 4)
FIELD(EVENT, PAIR, 7, 1)

#define SELECTOR_TRUE 1
#define FIXED_SELECTORS 2
#define GROUP_COUNTERS 2
#define COUNTERS 4
#define COMPARATORS 16
#define NON_SECURE_ELS 0x7

static bool selected(CSEtm *s, unsigned selector)
{
    uint32_t control = s->regs[R_TRCRSCTLR + selector];

    if (selector < FIXED_SELECTORS) {
        return selector == SELECTOR_TRUE;
    }
    return !!(FIELD_EX32(control, TRCRSCTLR, SELECT) & s->counters_at_zero) ^
           FIELD_EX32(control, TRCRSCTLR, INV);
}

bool etm_filter_event(CSEtm *s, uint8_t event)
{
    unsigned first = FIELD_EX8(event, EVENT, PAIR_NUMBER) * 2;

    if (!FIELD_EX8(event, EVENT, PAIR)) {
        return selected(s, FIELD_EX8(event, EVENT, SELECTOR));
    }
    return (selected(s, first) && selected(s, first + 1)) ^
           FIELD_EX32(s->regs[R_TRCRSCTLR + first], TRCRSCTLR, PAIRINV);
}

/* Return whether counter @n was at zero at any time in these @cycles. */
static bool run_counter(CSEtm *s, unsigned n, unsigned cycles)
{
    uint32_t control = s->regs[R_TRCCNTCTLR + n];
    uint32_t reload = s->regs[R_TRCCNTRLDVR + n];
    uint32_t *value = &s->regs[R_TRCCNTVR + n];
    bool self = FIELD_EX32(control, TRCCNTCTLR, RLDSELF);

    if (etm_filter_event(s, FIELD_EX32(control, TRCCNTCTLR, RLDEVENT))) {
        *value = reload;
    } else if (etm_filter_event(s, FIELD_EX32(control, TRCCNTCTLR, CNTEVENT))) {
        if (self && cycles > *value) {
            *value = reload - (cycles - *value - 1) % (reload + 1);
            return true;
        }
        *value -= MIN(cycles, *value);
    }
    return !self && !*value;
}

void etm_filter_count(CSEtm *s, unsigned cycles)
{
    unsigned at_zero = 0;

    for (unsigned left = s->counters; left; left &= left - 1) {
        at_zero |= run_counter(s, ctz32(left), cycles) << ctz32(left);
    }
    s->counters_at_zero = at_zero;
}

static uint64_t comparator_address(CSEtm *s, unsigned n)
{
    const uint32_t *halves = &s->regs[R_TRCACVR + n * 2];

    return deposit64(halves[0], 32, 32, halves[1]);
}

static unsigned comparator_els(CSEtm *s, unsigned n)
{
    return ~FIELD_EX32(s->regs[R_TRCACATR + n * 2], TRCACATR, EXLEVEL_NS) &
           NON_SECURE_ELS;
}

static bool at_any(CSEtm *s, unsigned comparators, uint64_t pc)
{
    for (; comparators; comparators &= comparators - 1) {
        unsigned n = ctz32(comparators);

        if (pc == comparator_address(s, n) &&
            (comparator_els(s, n) & BIT(s->context.el))) {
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
            pc <= comparator_address(s, n + 1) &&
            (comparator_els(s, n) & BIT(s->context.el))) {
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

uint64_t etm_filter_view(CSEtm *s, uint64_t pc, uint64_t end)
{
    uint8_t event = FIELD_EX32(s->regs[R_TRCVICTLR], TRCVICTLR, EVENT);
    uint64_t first = end;

    for (; pc < end; pc += 4) {
        if (view_instruction(s, pc) && first == end) {
            first = pc;
        }
    }
    return etm_filter_event(s, event) ? first : end;
}

bool etm_filter_broadcasts(CSEtm *s, uint64_t pc)
{
    uint32_t control = s->regs[R_TRCBBCTLR];

    return within_any(s, FIELD_EX32(control, TRCBBCTLR, RANGES), pc) ==
           FIELD_EX32(control, TRCBBCTLR, INCLUDE);
}

static bool prepare_event(CSEtm *s, uint8_t event);

static bool prepare_counter(CSEtm *s, unsigned n)
{
    uint32_t control = s->regs[R_TRCCNTCTLR + n];

    if (s->counters & BIT(n)) {
        return true;
    }
    s->counters |= BIT(n);
    if (!etm_require(s, R_TRCCNTCTLR + n) || !etm_require(s, R_TRCCNTVR + n) ||
        !etm_require(s, R_TRCCNTRLDVR + n)) {
        return false;
    }
    if (FIELD_EX32(control, TRCCNTCTLR, CNTCHAIN)) {
        cs_violation(&s->parent_obj, "chained counters are not modelled");
        return false;
    }
    return prepare_event(s, FIELD_EX32(control, TRCCNTCTLR, CNTEVENT)) &&
           prepare_event(s, FIELD_EX32(control, TRCCNTCTLR, RLDEVENT));
}

static bool prepare_selector(CSEtm *s, unsigned selector)
{
    uint32_t control = s->regs[R_TRCRSCTLR + selector];
    unsigned select = FIELD_EX32(control, TRCRSCTLR, SELECT);

    if (selector < FIXED_SELECTORS) {
        return true;
    }
    if (!etm_require(s, R_TRCRSCTLR + selector)) {
        return false;
    }
    if (select && (FIELD_EX32(control, TRCRSCTLR, GROUP) != GROUP_COUNTERS ||
                   select >> COUNTERS)) {
        cs_violation(&s->parent_obj,
                     "the resources of selector %u are not modelled", selector);
        return false;
    }
    for (; select; select &= select - 1) {
        if (!prepare_counter(s, ctz32(select))) {
            return false;
        }
    }
    return true;
}

static bool prepare_event(CSEtm *s, uint8_t event)
{
    unsigned first = FIELD_EX8(event, EVENT, PAIR_NUMBER) * 2;

    if (!FIELD_EX8(event, EVENT, PAIR)) {
        return prepare_selector(s, FIELD_EX8(event, EVENT, SELECTOR));
    }
    if (first < FIXED_SELECTORS) {
        cs_violation(&s->parent_obj, "enabled with an event on pair 0");
        return false;
    }
    return prepare_selector(s, first) && prepare_selector(s, first + 1);
}

static bool prepare_comparator(CSEtm *s, unsigned n)
{
    unsigned value = R_TRCACVR + n * 2, type = R_TRCACATR + n * 2;

    if (!etm_require(s, value) || !etm_require(s, value + 1) ||
        !etm_require(s, type)) {
        return false;
    }
    if (FIELD_EX32(s->regs[type], TRCACATR, TYPE_AND_CONTEXT)) {
        cs_violation(&s->parent_obj, "data and context matching by comparator "
                     "%u are not modelled", n);
        return false;
    }
    return true;
}

static bool prepare_ranges(CSEtm *s, unsigned pairs)
{
    for (; pairs; pairs &= pairs - 1) {
        unsigned n = ctz32(pairs) * 2;

        if (!prepare_comparator(s, n) || !prepare_comparator(s, n + 1)) {
            return false;
        }
        if (s->regs[R_TRCACATR + n * 2] != s->regs[R_TRCACATR + n * 2 + 2]) {
            cs_violation(&s->parent_obj, "enabled with different TRCACATRs for "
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
    uint8_t event = FIELD_EX32(victlr, TRCVICTLR, EVENT);
    unsigned pairs = FIELD_EX32(ranges, TRCVIIECTLR, INCLUDE) |
                     FIELD_EX32(ranges, TRCVIIECTLR, EXCLUDE);

    s->counters = 0;
    s->filtered = ranges || points || event != SELECTOR_TRUE ||
                  !FIELD_EX32(victlr, TRCVICTLR, SSSTATUS);
    s->viewed_els = ~FIELD_EX32(victlr, TRCVICTLR, EXLEVEL_NS) & NON_SECURE_ELS;
    s->watched_els = s->viewed_els;

    /* A start or stop address counts even at a level that is not traced. */
    for (unsigned n = 0; n < COMPARATORS; n++) {
        if (points & (BIT(n) | BIT(n + R_TRCVISSCTLR_STOP_SHIFT))) {
            if (!prepare_comparator(s, n)) {
                return false;
            }
            s->watched_els |= comparator_els(s, n);
        }
    }
    if (s->config & R_TRCCONFIGR_BB_MASK) {
        pairs |= FIELD_EX32(s->regs[R_TRCBBCTLR], TRCBBCTLR, RANGES);
    }
    return prepare_ranges(s, pairs) && prepare_event(s, event) &&
           prepare_event(s, s->regs[R_TRCTSCTLR]);
}
