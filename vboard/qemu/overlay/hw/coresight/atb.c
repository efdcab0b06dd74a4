/*
 * Arm CoreSight: the trace bus between components
 *
 * Bytes travel in bursts under the ID of their source. A burst moves only as
 * far as there is room for it, which is how back-pressure reaches a tracer.
 * An output that leads nowhere discards, and one that leads to a component
 * without its power or a clock stalls. So does a loop.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "component.h"

static bool carries(const CSLink *link, uint8_t id)
{
    CSComponent *source = link->source;

    return link->peer && (!link->filtered ||
                          (source && source->class->trace_id &&
                           source->class->trace_id(source) == id));
}

size_t cs_room(CSComponent *c, unsigned port, uint8_t id)
{
    CSLink *link = &c->out[port];
    size_t room = 0;

    if (!carries(link, id)) {
        return SIZE_MAX;
    }
    c->asking = true;
    if (link->peer->integration.is_on) {
        link->peer->integration.offered = id;
        room = link->peer->integration.is_ready ? SIZE_MAX : 0;
    } else if (cs_passes_trace(link->peer) && !link->peer->asking) {
        room = link->peer->class->room(link->peer, link->port, id);
    }
    c->asking = false;
    return room;
}

void cs_send(CSComponent *c, unsigned port, uint8_t id, const uint8_t *data,
             size_t len)
{
    CSLink *link = &c->out[port];

    c->system->transfers++;
    if (carries(link, id)) {
        link->peer->bytes += len;
        link->peer->class->accept(link->peer, link->port, id, data, len);
    } else {
        c->discarded += len;
    }
}

size_t cs_offer(CSComponent *c, uint8_t id, const uint8_t *data, size_t len)
{
    size_t sent = 0;

    while (sent < len) {
        size_t burst = MIN(len - sent, cs_room(c, 0, id));

        if (!burst) {
            c->system->stalled = true;
            break;
        }
        cs_send(c, 0, id, data + sent, burst);
        sent += burst;
    }
    return sent;
}

/* Set *@late to a component that may be in the way until a write comes. */
static bool is_captured(CSComponent *c, unsigned port, uint8_t id,
                        CSComponent **late)
{
    CSLink *link = &c->out[port];
    CSComponent *peer = link->peer;
    unsigned outputs;
    bool captured;

    if (!carries(link, id) || peer->asking || !peer->class->route) {
        return false;
    }
    outputs = peer->class->route(peer, link->port, id);
    captured = outputs & CS_CAPTURES;
    if ((!outputs || peer->out[1].peer) && cs_awaits_write(peer)) {
        *late = peer;
    }
    peer->asking = true;
    for (port = 0; port < CS_OUTPUTS; port++) {
        captured |= (outputs & BIT(port)) && is_captured(peer, port, id, late);
    }
    peer->asking = false;
    return captured;
}

void cs_check_route(CSComponent *source)
{
    CSComponent *late = NULL;

    if (!is_captured(source, 0, source->class->trace_id(source), &late) &&
        late) {
        cs_violation(source, "enabled before a write had reached %s",
                     late->name);
    }
}

bool cs_flush_input(CSComponent *c, unsigned port)
{
    CSComponent *peer = c->in[port].peer;
    bool done;

    c->flushing = true;
    done = !peer || !peer->class->flush || peer->flushing ||
           peer->class->flush(peer);
    c->flushing = false;
    return done;
}

void cs_retry_stalled(CSSystem *system)
{
    while (system->stalled) {
        uint64_t before = system->transfers;

        system->stalled = false;
        for (unsigned i = 0; i < system->components->len; i++) {
            CSComponent *c = g_ptr_array_index(system->components, i);

            if (c->class->retry) {
                c->class->retry(c);
            }
        }
        if (system->transfers == before) {
            break;
        }
    }
}
