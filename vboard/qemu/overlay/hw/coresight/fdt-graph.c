/*
 * Arm CoreSight: connecting the components as a device tree says
 *
 * Silicon works however wrong its tree is, so a connection that cannot exist
 * is left out, and it is for the guest to complain.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include <libfdt.h>
#include "tracer.h"

typedef struct Endpoint {
    CSComponent *owner;
    bool is_input;
    bool has_siblings;
    unsigned port;
    uint32_t phandle;
    uint32_t remote;
    uint32_t filter;
} Endpoint;

static bool is_named(const void *fdt, int node, const char *name)
{
    const char *own = fdt_get_name(fdt, node, NULL);

    return g_str_has_prefix(own, name) && strcspn(own, "@") == strlen(name);
}

/* Return the number that @port has in the silicon, whatever its reg claims. */
static unsigned wired_number(CSComponent *c, const void *fdt, int port,
                             bool is_input)
{
    unsigned ports = is_input ? c->inputs : c->outputs;

    if (cs_fdt_cell(fdt, port, "vboard,wired-as", 0) >= MAX(ports, 1)) {
        cs_fdt_error(fdt, port, "vboard,wired-as names no port that it has");
    }
    return cs_fdt_cell(fdt, port, "vboard,wired-as",
                       cs_fdt_cell(fdt, port, "reg", 0));
}

static void collect_port(GArray *endpoints, CSComponent *c, const void *fdt,
                         int port, bool in_ports)
{
    int node;

    fdt_for_each_subnode(node, fdt, port) {
        bool is_input = in_ports || fdt_getprop(fdt, node, "slave-mode", NULL);
        Endpoint endpoint = {
            .owner = c,
            .is_input = is_input,
            .has_siblings = node != fdt_first_subnode(fdt, port) ||
                            fdt_next_subnode(fdt, node) >= 0,
            .port = wired_number(c, fdt, port, is_input),
            .phandle = fdt_get_phandle(fdt, node),
            .remote = cs_fdt_cell(fdt, node, "remote-endpoint", 0),
            .filter = cs_fdt_cell(fdt, node, "filter-source", 0),
        };

        g_array_append_val(endpoints, endpoint);
    }
}

/* The old binding has its ports in "ports", or right in the component. */
static void collect(GArray *endpoints, CSComponent *c, const void *fdt,
                    int parent)
{
    int node;

    fdt_for_each_subnode(node, fdt, parent) {
        if (is_named(fdt, node, "port")) {
            collect_port(endpoints, c, fdt, node,
                         is_named(fdt, parent, "in-ports"));
        } else if (g_str_has_suffix(fdt_get_name(fdt, node, NULL), "ports")) {
            collect(endpoints, c, fdt, node);
        }
    }
}

CSComponent *cs_fdt_component(CSSystem *system, const void *fdt,
                              uint32_t phandle)
{
    for (unsigned i = 0; phandle && i < system->components->len; i++) {
        CSComponent *c = g_ptr_array_index(system->components, i);

        if (fdt_get_phandle(fdt, c->node) == phandle) {
            return c;
        }
    }
    return NULL;
}

static bool is_tracer(CSComponent *c)
{
    return object_dynamic_cast(OBJECT(c), TYPE_CS_TRACER);
}

static unsigned free_input(const CSComponent *c)
{
    unsigned port = 0;

    while (port < c->inputs && c->in[port].peer) {
        port++;
    }
    return port;
}

/* Return the funnel that no node describes, in front of that input of @c. */
static CSComponent *hidden_funnel(CSComponent *c, unsigned port,
                                  const void *fdt)
{
    CSLink first = c->in[port];
    CSComponent *funnel;

    if (!first.peer->node) {
        return first.peer;
    }
    funnel = cs_fdt_hidden_funnel(c, fdt);
    first.peer->out[first.port].peer = funnel;
    first.peer->out[first.port].port = 0;
    funnel->in[0] = first;
    funnel->out[0] = (CSLink) { c, port };
    c->in[port] = (CSLink) { funnel, 0 };
    return funnel;
}

static void join(const Endpoint *out, const Endpoint *in, const void *fdt)
{
    CSComponent *from = out->owner, *to = in->owner;
    unsigned port = in->port;

    if (out->is_input || !in->is_input ||
        out->port >= from->outputs || from->out[out->port].peer) {
        return;
    }
    if (object_dynamic_cast(OBJECT(to), TYPE_CS_TNOC)) {
        port = free_input(to);
    } else if (port < to->inputs && to->in[port].peer &&
               (in->has_siblings || is_tracer(from))) {
        to = hidden_funnel(to, port, fdt);
        port = free_input(to);
    }
    if (port >= to->inputs || to->in[port].peer) {
        return;
    }
    from->out[out->port] = (CSLink) {
        .peer = to,
        .port = port,
        .filtered = out->filter,
        .source = cs_fdt_component(from->system, fdt, out->filter),
    };
    to->in[port] = (CSLink) { from, out->port };
}

static void join_all(GArray *endpoints, const void *fdt, bool only_mutual)
{
    const Endpoint *all = (Endpoint *)endpoints->data;

    for (unsigned i = 0; i < endpoints->len; i++) {
        for (unsigned k = 0; all[i].remote && k < endpoints->len; k++) {
            if (all[i].remote == all[k].phandle &&
                (!only_mutual || all[k].remote == all[i].phandle)) {
                join(&all[i], &all[k], fdt);
            }
        }
    }
}

void cs_fdt_connect(CSSystem *system, const void *fdt)
{
    g_autoptr(GArray) endpoints = g_array_new(false, false, sizeof(Endpoint));

    for (unsigned i = 0; i < system->components->len; i++) {
        CSComponent *c = g_ptr_array_index(system->components, i);

        collect(endpoints, c, fdt, c->node);
        if (c->class->connect) {
            c->class->connect(c, fdt);
        }
    }
    join_all(endpoints, fdt, true);
    join_all(endpoints, fdt, false);
}
