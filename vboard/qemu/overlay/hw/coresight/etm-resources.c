/*
 * Arm ETMv4 trace unit: counters, the sequencer, and events
 *
 * They are exact to the cycle, and an event acts in the cycle of its cause.
 * Only those on which the ViewInst event, the timestamp event or an external
 * output depends are run. Address and context ID comparators can be selected
 * too. Selecting any other kind of resource is reported.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "etm.h"

FIELD(EVENT, SELECTOR, 0, 5)
FIELD(EVENT, PAIR_NUMBER, 0, 4)
FIELD(EVENT, PAIR, 7, 1)

/* The resources of the group that is modelled, as a selector names them */
FIELD(GROUP, COUNTERS, 0, 4)
FIELD(GROUP, STATES, 4, 4)

#define GROUP_COUNTERS_AND_STATES 2
#define FIRST_COMPARATOR_GROUP 4
#define OUTPUTS 4
#define SELECTOR_TRUE 1
#define FIXED_SELECTORS 2
#define TRANSITIONS 3

/* Return the index in ETMComparators, which is too high for any other group. */
static unsigned comparator_group(uint32_t control)
{
    return FIELD_EX32(control, TRCRSCTLR, GROUP) - FIRST_COMPARATOR_GROUP;
}

static uint8_t output_event(CSEtm *s, unsigned n)
{
    return extract32(s->regs[R_TRCEVENTCTL0R], 8 * n, 8);
}

static bool selected(CSEtm *s, unsigned active, unsigned selector)
{
    uint32_t control = s->regs[R_TRCRSCTLR + selector];

    if (selector < FIXED_SELECTORS) {
        return selector == SELECTOR_TRUE;
    }
    if (comparator_group(control) < ETM_COMPARATOR_GROUPS) {
        active = s->matching.of[comparator_group(control)];
    }
    return !!(FIELD_EX32(control, TRCRSCTLR, SELECT) & active) ^
           FIELD_EX32(control, TRCRSCTLR, INV);
}

/* Return whether @event occurs while the resources in @active are. */
static bool occurs(CSEtm *s, unsigned active, uint8_t event)
{
    unsigned first = FIELD_EX8(event, EVENT, PAIR_NUMBER) * 2;

    if (!FIELD_EX8(event, EVENT, PAIR)) {
        return selected(s, active, FIELD_EX8(event, EVENT, SELECTOR));
    }
    return (selected(s, active, first) && selected(s, active, first + 1)) ^
           FIELD_EX32(s->regs[R_TRCRSCTLR + first], TRCRSCTLR, PAIRINV);
}

/*
 * Note what each counter does while @active holds, and return those that are
 * "at zero". One that reloads itself is so only in the cycle in which it does.
 */
static unsigned plan_counters(CSEtm *s, unsigned active, ETMOutlook *o)
{
    unsigned at_zero = 0;

    o->decrementing = o->reloading = 0;
    FOR_EACH_BIT(n, s->counters) {
        uint32_t control = s->regs[R_TRCCNTCTLR + n];
        bool self = FIELD_EX32(control, TRCCNTCTLR, RLDSELF);
        bool zero = !s->regs[R_TRCCNTVR + n];
        bool counts =
            occurs(s, active, FIELD_EX32(control, TRCCNTCTLR, CNTEVENT)) ||
            (FIELD_EX32(control, TRCCNTCTLR, CNTCHAIN) &&
             (o->reloading & BIT(n - 1)));

        if (occurs(s, active, FIELD_EX32(control, TRCCNTCTLR, RLDEVENT)) ||
            (self && zero && counts)) {
            o->reloading |= BIT(n);
        } else if (counts && !zero) {
            o->decrementing |= BIT(n);
        }
        at_zero |= (zero && (counts || !self)) << n;
    }
    return at_zero;
}

static bool leads_forward(CSEtm *s, unsigned active, unsigned from)
{
    return occurs(s, active,
                  FIELD_EX32(s->regs[R_TRCSEQEVR + from], TRCSEQEVR, FORWARD));
}

static bool leads_back(CSEtm *s, unsigned active, unsigned to)
{
    return !leads_forward(s, active, to) &&
           occurs(s, active,
                  FIELD_EX32(s->regs[R_TRCSEQEVR + to], TRCSEQEVR, BACK));
}

/* Reset beats forward, which beats back. It can pass several states at once. */
static unsigned next_state(CSEtm *s, unsigned active)
{
    unsigned state = s->regs[R_TRCSEQSTR];

    if (!s->sequencing) {
        return state;
    }
    if (occurs(s, active, s->regs[R_TRCSEQRSTEVR])) {
        return 0;
    }
    while (state < TRANSITIONS && leads_forward(s, active, state)) {
        state++;
    }
    while (state && leads_back(s, active, state - 1)) {
        state--;
    }
    return state;
}

static void look_ahead(CSEtm *s, ETMOutlook *o)
{
    unsigned state = BIT(R_GROUP_STATES_SHIFT + s->regs[R_TRCSEQSTR]);
    unsigned active = state;

    /* One counter's pulse can make the next one's. */
    for (int i = 0; i <= ETM_COUNTERS; i++) {
        unsigned before = active;

        active = state | plan_counters(s, active, o);
        if (active == before) {
            break;
        }
    }
    o->next_state = next_state(s, active);
    o->view = occurs(s, active,
                     FIELD_EX32(s->regs[R_TRCVICTLR], TRCVICTLR, EVENT));
    o->timestamp = occurs(s, active, s->regs[R_TRCTSCTLR]);
    o->outputs = 0;
    for (unsigned n = 0; n < OUTPUTS; n++) {
        o->outputs |= occurs(s, active, output_event(s, n)) << n;
    }

    o->cycles = o->next_state == s->regs[R_TRCSEQSTR] ? UINT_MAX : 1;
    FOR_EACH_BIT(n, o->decrementing) {
        o->cycles = MIN(o->cycles, s->regs[R_TRCCNTVR + n]);
    }
    FOR_EACH_BIT(n, o->reloading) {
        if (s->regs[R_TRCCNTVR + n] != s->regs[R_TRCCNTRLDVR + n]) {
            o->cycles = 1;
        }
    }
}

/* Whether all there is to run is a counter that paces the timestamps. */
static bool only_ticks(CSEtm *s)
{
    uint8_t event = s->regs[R_TRCTSCTLR];

    return !s->gated && !s->sequencing && !s->compares &&
           !s->regs[R_TRCEVENTCTL0R] && is_power_of_2(s->counters) &&
           s->regs[R_TRCCNTCTLR + ctz32(s->counters)] ==
           (R_TRCCNTCTLR_RLDSELF_MASK | SELECTOR_TRUE) &&
           occurs(s, s->counters, event) && !occurs(s, 0, event);
}

/* A short cut, because Linux has that counter reload in every other cycle. */
static void tick(CSEtm *s, unsigned n, unsigned cycles)
{
    uint32_t reload = s->regs[R_TRCCNTRLDVR + n];
    uint32_t *value = &s->regs[R_TRCCNTVR + n];

    if (cycles > *value) {
        *value = reload - (cycles - *value - 1) % (reload + 1);
        s->base.timestamp_event = true;
    } else {
        *value -= cycles;
    }
}

unsigned etm_resources_run(CSEtm *s, unsigned cycles, bool *view)
{
    ETMOutlook *o = &s->outlook;

    if (s->only_ticks) {
        tick(s, ctz32(s->counters), cycles);
        *view = true;
        return cycles;
    }
    if (!o->cycles) {
        look_ahead(s, o);
    }
    cycles = MIN(cycles, o->cycles);
    o->cycles -= cycles;
    FOR_EACH_BIT(n, o->decrementing) {
        s->regs[R_TRCCNTVR + n] -= cycles;
    }
    FOR_EACH_BIT(n, o->reloading) {
        s->regs[R_TRCCNTVR + n] = s->regs[R_TRCCNTRLDVR + n];
    }
    s->regs[R_TRCSEQSTR] = o->next_state;
    s->base.timestamp_event |= o->timestamp;
    s->raised |= o->outputs;
    *view = o->view;
    return cycles;
}

static bool prepare_event(CSEtm *s, uint8_t event);

static bool prepare_counter(CSEtm *s, unsigned n)
{
    uint32_t control = s->regs[R_TRCCNTCTLR + n];
    bool chained = FIELD_EX32(control, TRCCNTCTLR, CNTCHAIN);

    if (s->counters & BIT(n)) {
        return true;
    }
    s->counters |= BIT(n);
    if (!tracer_require(&s->base, R_TRCCNTCTLR + n) ||
        !tracer_require(&s->base, R_TRCCNTVR + n) ||
        !tracer_require(&s->base, R_TRCCNTRLDVR + n)) {
        return false;
    }
    if (chained && n % 2 == 0) {
        tracer_violation(&s->base, "enabled with the even counter %u chained",
                         n);
        return false;
    }
    return (!chained || prepare_counter(s, n - 1)) &&
           prepare_event(s, FIELD_EX32(control, TRCCNTCTLR, CNTEVENT)) &&
           prepare_event(s, FIELD_EX32(control, TRCCNTCTLR, RLDEVENT));
}

static bool prepare_sequencer(CSEtm *s)
{
    if (s->sequencing) {
        return true;
    }
    s->sequencing = true;
    for (unsigned reg = R_TRCSEQEVR; reg < R_TRCSEQEVR + TRANSITIONS; reg++) {
        if (!tracer_require(&s->base, reg) ||
            !prepare_event(s, FIELD_EX32(s->regs[reg], TRCSEQEVR, FORWARD)) ||
            !prepare_event(s, FIELD_EX32(s->regs[reg], TRCSEQEVR, BACK))) {
            return false;
        }
    }
    return tracer_require(&s->base, R_TRCSEQSTR) &&
           tracer_require(&s->base, R_TRCSEQRSTEVR) &&
           prepare_event(s, s->regs[R_TRCSEQRSTEVR]);
}

static bool prepare_selector(CSEtm *s, unsigned selector)
{
    uint32_t control = s->regs[R_TRCRSCTLR + selector];
    unsigned select = FIELD_EX32(control, TRCRSCTLR, SELECT);

    if (selector < FIXED_SELECTORS) {
        return true;
    }
    if (!tracer_require(&s->base, R_TRCRSCTLR + selector)) {
        return false;
    }
    if (comparator_group(control) < ETM_COMPARATOR_GROUPS) {
        s->selected.of[comparator_group(control)] |= select;
        s->compares |= select;
        return true;
    }
    if (select &&
        (FIELD_EX32(control, TRCRSCTLR, GROUP) != GROUP_COUNTERS_AND_STATES ||
         (select & ~(R_GROUP_COUNTERS_MASK | R_GROUP_STATES_MASK)))) {
        tracer_violation(&s->base,
                         "the resources of selector %u are not modelled",
                         selector);
        return false;
    }
    FOR_EACH_BIT(n, select & R_GROUP_COUNTERS_MASK) {
        if (!prepare_counter(s, n)) {
            return false;
        }
    }
    return !(select & R_GROUP_STATES_MASK) || prepare_sequencer(s);
}

static bool prepare_event(CSEtm *s, uint8_t event)
{
    unsigned first = FIELD_EX8(event, EVENT, PAIR_NUMBER) * 2;

    if (!FIELD_EX8(event, EVENT, PAIR)) {
        return prepare_selector(s, FIELD_EX8(event, EVENT, SELECTOR));
    }
    if (first < FIXED_SELECTORS) {
        tracer_violation(&s->base, "enabled with an event on pair 0");
        return false;
    }
    return prepare_selector(s, first) && prepare_selector(s, first + 1);
}

bool etm_resources_prepare(CSEtm *s)
{
    uint8_t view = FIELD_EX32(s->regs[R_TRCVICTLR], TRCVICTLR, EVENT);

    s->counters = 0;
    s->sequencing = s->compares = false;
    s->selected = s->matching = (ETMComparators) {};
    s->gated = view != SELECTOR_TRUE;
    if (!prepare_event(s, view) || !prepare_event(s, s->regs[R_TRCTSCTLR])) {
        return false;
    }
    for (unsigned n = 0; n < OUTPUTS; n++) {
        if (!prepare_event(s, output_event(s, n))) {
            return false;
        }
    }
    s->only_ticks = only_ticks(s);
    return true;
}
