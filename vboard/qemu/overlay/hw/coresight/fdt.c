/*
 * Arm CoreSight: building the components from a device tree
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include <libfdt.h>
#include "qapi/error.h"
#include "qemu/error-report.h"
#include "component.h"

#define DEFAULT_SETTLE 3
#define JUNK_SEED 0xc5e7

static const struct {
    const char *compatible;
    const char *type;
    bool is_static;
} bindings[] = {
    { "arm,coresight-etm4x", TYPE_CS_ETM },
    { "arm,coresight-dynamic-funnel", TYPE_CS_FUNNEL },
    { "arm,coresight-static-funnel", TYPE_CS_FUNNEL, true },
    { "arm,coresight-dynamic-replicator", TYPE_CS_REPLICATOR },
    { "arm,coresight-static-replicator", TYPE_CS_REPLICATOR, true },
    { "arm,coresight-stm", TYPE_CS_STM },
    { "arm,coresight-tmc", TYPE_CS_TMC },
    { "arm,coresight-tpiu", TYPE_CS_TPIU },
};

void cs_fdt_error(const void *fdt, int node, const char *what)
{
    char path[256] = "?";

    fdt_get_path(fdt, node, path, sizeof(path));
    error_report("device tree: %s: %s", path, what);
    exit(1);
}

uint32_t cs_fdt_cell(const void *fdt, int node, const char *name,
                     uint32_t fallback)
{
    int len;
    const fdt32_t *cell = fdt_getprop(fdt, node, name, &len);

    if (cell && len != sizeof(*cell)) {
        cs_fdt_error(fdt, node, g_strdup_printf("%s must be one cell", name));
    }
    return cell ? ldl_be_p(cell) : fallback;
}

hwaddr coresight_fdt_address(const void *fdt, int node, int index)
{
    int parent = fdt_parent_offset(fdt, node);
    int cells = fdt_address_cells(fdt, parent);
    int first = index * (cells + fdt_size_cells(fdt, parent));
    int len;
    const fdt32_t *reg = fdt_getprop(fdt, node, "reg", &len);

    if (!reg || cells < 1 || cells > 2 || len < (first + cells) * 4) {
        cs_fdt_error(fdt, node, "reg is missing or too short");
    }
    return cells == 2 ? ldq_be_p(reg + first) : (uint32_t)ldl_be_p(reg + first);
}

bool coresight_fdt_enabled(const void *fdt, int node)
{
    const char *status = fdt_getprop(fdt, node, "status", NULL);

    return !status || !strcmp(status, "okay") || !strcmp(status, "ok");
}

static CSComponent *create_component(CSSystem *system, Object *parent,
                                     const void *fdt, int node)
{
    for (int i = 0; i < ARRAY_SIZE(bindings); i++) {
        CSComponent *c;

        if (fdt_node_check_compatible(fdt, node, bindings[i].compatible)) {
            continue;
        }
        c = CS_COMPONENT(qdev_new(bindings[i].type));
        c->class = CS_COMPONENT_GET_CLASS(c);
        c->system = system;
        c->name = g_strdup(fdt_get_name(fdt, node, NULL));
        c->is_static = bindings[i].is_static;
        c->class->configure(c, fdt, node);
        cs_configure_supply(c, fdt, node);
        object_property_add_child(parent, "coresight[*]", OBJECT(c));
        sysbus_realize_and_unref(SYS_BUS_DEVICE(c), &error_fatal);
        if (!c->is_static) {
            sysbus_mmio_map(SYS_BUS_DEVICE(c), 0,
                            coresight_fdt_address(fdt, node, 0));
        }
        g_ptr_array_add(system->components, c);
        return c;
    }
    return NULL;
}

/* Return the number that @port has in the silicon, whatever its reg claims. */
static unsigned wired_number(const void *fdt, int port)
{
    return cs_fdt_cell(fdt, port, "vboard,wired-as",
                       cs_fdt_cell(fdt, port, "reg", 0));
}

/* Connect output @port of @from to the input that its endpoint names. */
static void connect_port(GHashTable *by_node, const void *fdt,
                         CSComponent *from, int port)
{
    int endpoint = fdt_first_subnode(fdt, port);
    int remote, remote_port, remote_ports;
    unsigned output, input;
    CSComponent *to;

    if (endpoint < 0 || !fdt_getprop(fdt, endpoint, "remote-endpoint", NULL)) {
        return;
    }
    remote = fdt_node_offset_by_phandle(
        fdt, cs_fdt_cell(fdt, endpoint, "remote-endpoint", 0));
    remote_port = fdt_parent_offset(fdt, remote);
    remote_ports = fdt_parent_offset(fdt, remote_port);
    if (remote_ports < 0 ||
        strcmp(fdt_get_name(fdt, remote_ports, NULL), "in-ports")) {
        cs_fdt_error(fdt, endpoint, "remote-endpoint is not an input");
    }
    to = g_hash_table_lookup(
        by_node, GINT_TO_POINTER(fdt_parent_offset(fdt, remote_ports)));
    if (!to) {
        return;
    }

    output = wired_number(fdt, port);
    input = wired_number(fdt, remote_port);
    if (output >= from->class->outputs || from->out[output].peer) {
        cs_fdt_error(fdt, port, "no such output, or it is connected twice");
    }
    if (input >= to->class->inputs || to->in[input].peer) {
        cs_fdt_error(fdt, remote_port,
                     "no such input, or it is connected twice");
    }
    from->out[output] = (CSLink) { to, input };
    to->in[input] = (CSLink) { from, output };
}

/* A path with more hops than there are components has gone round in a loop. */
static bool runs_deeper(CSComponent *c, unsigned hops)
{
    for (int i = 0; i < CS_OUTPUTS; i++) {
        CSComponent *next = c->out[i].peer;

        if (next && (!hops || runs_deeper(next, hops - 1))) {
            return true;
        }
    }
    return false;
}

static CSSystem *create_system(const char *violations, bool tolerate_mainline)
{
    CSSystem *system = g_new0(CSSystem, 1);

    qemu_mutex_init(&system->lock);
    system->components = g_ptr_array_new();
    system->junk = g_rand_new_with_seed(JUNK_SEED);
    system->settle = DEFAULT_SETTLE;
    system->funnel_stall = true;
    system->tolerate_mainline = tolerate_mainline;
    system->expected = g_string_new("");
    system->log = violations ? fopen(violations, "a") : stderr;
    if (!system->log) {
        error_report("cannot open %s: %s", violations, strerror(errno));
        exit(1);
    }
    return system;
}

CSSystem *coresight_create(Object *parent, const void *fdt,
                           const char *violations, bool tolerate_mainline)
{
    g_autoptr(GHashTable) by_node = g_hash_table_new(NULL, NULL);
    CSSystem *system = create_system(violations, tolerate_mainline);
    int node, port;

    for (node = 0; node >= 0; node = fdt_next_node(fdt, node, NULL)) {
        if (coresight_fdt_enabled(fdt, node)) {
            g_hash_table_insert(by_node, GINT_TO_POINTER(node),
                                create_component(system, parent, fdt, node));
        }
    }
    for (node = 0; node >= 0; node = fdt_next_node(fdt, node, NULL)) {
        CSComponent *c = g_hash_table_lookup(by_node, GINT_TO_POINTER(node));
        int ports = fdt_subnode_offset(fdt, node, "out-ports");

        if (!c || ports < 0) {
            continue;
        }
        fdt_for_each_subnode(port, fdt, ports) {
            connect_port(by_node, fdt, c, port);
        }
        if (runs_deeper(c, system->components->len)) {
            cs_fdt_error(fdt, node, "its output leads back to it");
        }
    }
    return system;
}
