/*
 * Arm CoreSight: building the components from a device tree
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include <libfdt.h>
#include "exec/address-spaces.h"
#include "qapi/error.h"
#include "qemu/error-report.h"
#include "qemu/units.h"
#include "trbe.h"

#define DEFAULT_ACCESS_TIME 200
#define DEFAULT_SETTLE 3
#define DEFAULT_IRQ_LATENCY 2000
#define JUNK_SEED 0xc5e7
#define MPIDR_RES1 BIT_ULL(31)
#define ETM3 "arm,coresight-etm3x"

static const struct {
    const char *compatible;
    const char *type;
} bindings[] = {
    { "arm,coresight-catu", TYPE_CS_CATU },
    { "arm,coresight-cti", TYPE_CS_CTI },
    { "arm,coresight-cti-v8-arch", TYPE_CS_CTI },
    { "arm,coresight-dynamic-funnel", TYPE_CS_FUNNEL },
    { "arm,coresight-static-funnel", TYPE_CS_FUNNEL },
    { "arm,coresight-dynamic-replicator", TYPE_CS_REPLICATOR },
    { "arm,coresight-static-replicator", TYPE_CS_REPLICATOR },
    { "arm,coresight-etb10", TYPE_CS_ETB10 },
    { "arm,coresight-funnel", TYPE_CS_FUNNEL },
    { "arm,coresight-replicator", TYPE_CS_REPLICATOR },
    { "arm,coresight-tmc", TYPE_CS_TMC },
    { "arm,coresight-tpiu", TYPE_CS_TPIU },
    { "qcom,coresight-tnoc", TYPE_CS_TNOC },
    { "qcom,sa8775p-ctcu", TYPE_CS_CTCU },
};

/* Any other node is what its ID says. Bit 19 and the revision do not count. */
typedef struct Part {
    uint32_t id;
    const char *type;
    bool soc600;
} Part;

static const Part parts[] = {
    { 0x3b906, TYPE_CS_CTI },
    { 0x3b907, TYPE_CS_ETB10 },
    { 0x3b908, TYPE_CS_FUNNEL },
    { 0x3b909, TYPE_CS_REPLICATOR },
    { 0x3b912, TYPE_CS_TPIU },
    { 0x3b961, TYPE_CS_TMC },
    { 0x3b9e7, TYPE_CS_TPIU, true },
    { 0x3b9e8, TYPE_CS_TMC, true },
    { 0x3b9e9, TYPE_CS_TMC, true },
    { 0x3b9ea, TYPE_CS_TMC, true },
    { 0x3b9eb, TYPE_CS_FUNNEL, true },
    { 0x3b9ec, TYPE_CS_REPLICATOR, true },
    { 0x3b9ee, TYPE_CS_CATU, true },
    { 0x70c00, TYPE_CS_TNOC },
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

uint32_t cs_fdt_ram_size(const void *fdt, int node)
{
    uint32_t size = cs_fdt_cell(fdt, node, "vboard,ram-size", 0);

    if (!is_power_of_2(size) || size < 512 || size > 16 * MiB) {
        cs_fdt_error(fdt, node, "vboard,ram-size must be a power of two "
                     "from 512 bytes to 16 MiB");
    }
    return size;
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

static bool is_cpu(const void *fdt, int node)
{
    return !g_strcmp0(fdt_getprop(fdt, node, "device_type", NULL), "cpu");
}

/* Return the node of the board's CPU, or -1 if there are several. */
static int only_cpu(const void *fdt)
{
    int node, found = -1, count = 0;

    fdt_for_each_subnode(node, fdt, fdt_path_offset(fdt, "/cpus")) {
        if (is_cpu(fdt, node)) {
            found = node;
            count++;
        }
    }
    return count == 1 ? found : -1;
}

int cs_fdt_traced_cpu(const void *fdt, int node)
{
    uint32_t phandle = cs_fdt_cell(fdt, node, "vboard,cpu",
                                   cs_fdt_cell(fdt, node, "cpu", 0));
    int cpu = phandle ? fdt_node_offset_by_phandle(fdt, phandle)
                      : only_cpu(fdt);

    return is_cpu(fdt, cpu) ? cpu : -1;
}

static bool is_compatible(const void *fdt, int node, const char *compatible)
{
    return !fdt_node_check_compatible(fdt, node, compatible);
}

static bool has_system_registers(const void *fdt, int node)
{
    return is_compatible(fdt, node, CORESIGHT_ETE) ||
           is_compatible(fdt, node, CORESIGHT_ETM_SYSREG);
}

/* A tracer whose CPU is not to be had belongs to a core that never runs. */
static const char *tracer_type(CSSystem *system, const void *fdt, int node)
{
    int cpu = cs_fdt_traced_cpu(fdt, node);
    uint64_t affinity;

    if (cpu < 0 || !system) {
        return TYPE_CS_PASSIVE;
    }
    affinity = coresight_fdt_address(fdt, cpu, 0);
    for (unsigned i = 0; i < system->components->len; i++) {
        CSComponent *c = g_ptr_array_index(system->components, i);

        if (object_dynamic_cast(OBJECT(c), TYPE_CS_TRACER) &&
            (arm_trace_affinity(tracer(c)->cpu) & ~MPIDR_RES1) == affinity) {
            return TYPE_CS_PASSIVE;
        }
    }
    return is_compatible(fdt, node, ETM3) ? TYPE_CS_ETM3 : TYPE_CS_ETM;
}

static uint32_t stated_id(const void *fdt, int node)
{
    return cs_fdt_cell(fdt, node, "vboard,peripheral-id",
                       cs_fdt_cell(fdt, node, "arm,primecell-periphid", 0));
}

static Part part_of(const void *fdt, int node)
{
    for (int i = 0; i < ARRAY_SIZE(parts); i++) {
        if (extract32(stated_id(fdt, node), 0, 19) == parts[i].id) {
            return parts[i];
        }
    }
    return (Part) {};
}

static bool has_ports(const void *fdt, int node)
{
    return fdt_subnode_offset(fdt, node, "out-ports") >= 0 ||
           fdt_subnode_offset(fdt, node, "ports") >= 0 ||
           fdt_subnode_offset(fdt, node, "port") >= 0;
}

/*
 * Return the type of @node, or NULL if it is no part of the trace system. With
 * no @system, a tracer is passive.
 */
static const char *type_of(CSSystem *system, const void *fdt, int node)
{
    const char *first = fdt_getprop(fdt, node, "compatible", NULL);

    for (int i = 0; i < ARRAY_SIZE(bindings); i++) {
        if (is_compatible(fdt, node, bindings[i].compatible)) {
            return bindings[i].type;
        }
    }
    if (part_of(fdt, node).type) {
        return part_of(fdt, node).type;
    }
    if (is_compatible(fdt, node, "arm,coresight-etm4x") ||
        is_compatible(fdt, node, ETM3) || has_system_registers(fdt, node) ||
        (!g_strcmp0(first, "arm,primecell") && !stated_id(fdt, node)) ||
        (is_compatible(fdt, node, "arm,primecell") && has_ports(fdt, node) &&
         fdt_getprop(fdt, node, "cpu", NULL))) {
        /* No tracer has inputs, but one shipped tree calls a funnel so. */
        return fdt_subnode_offset(fdt, node, "in-ports") >= 0 ?
               TYPE_CS_FUNNEL : tracer_type(system, fdt, node);
    }
    return (first && strstr(first, ",coresight-")) || stated_id(fdt, node) ||
           fdt_subnode_offset(fdt, node, "in-ports") >= 0 ? TYPE_CS_PASSIVE
                                                          : NULL;
}

/* The bus looks for the IDs at the end of reg, so a larger block repeats. */
static void map_component(CSComponent *c, const void *fdt, int node)
{
    int parent = fdt_parent_offset(fdt, node), len;
    int cells = fdt_address_cells(fdt, parent) + fdt_size_cells(fdt, parent);
    const fdt32_t *reg = fdt_getprop(fdt, node, "reg", &len);
    hwaddr base = coresight_fdt_address(fdt, node, 0);
    uint32_t size = len >= cells * 4 ? ldl_be_p(reg + cells - 1) : 0;

    sysbus_mmio_map(SYS_BUS_DEVICE(c), 0, base);
    if (size >= 2 * CS_BLOCK_SIZE) {
        MemoryRegion *alias = g_new(MemoryRegion, 1);

        memory_region_init_alias(alias, OBJECT(c), "alias", &c->iomem, 0,
                                 CS_BLOCK_SIZE);
        memory_region_add_subregion(get_system_memory(),
                                    base + size - CS_BLOCK_SIZE, alias);
    }
}

static bool is_coherent(const void *fdt, int node)
{
    while (node >= 0 && !fdt_getprop(fdt, node, "dma-coherent", NULL)) {
        node = fdt_parent_offset(fdt, node);
    }
    return node >= 0;
}

static void set_peripheral_id(CSComponent *c, const void *fdt, int node)
{
    uint32_t id = cs_fdt_cell(fdt, node, "vboard,peripheral-id", 0);

    if (id) {
        c->part = extract32(id, 0, 12);
        c->designer = extract32(id, 12, 8);
    }
}

static CSComponent *create_component(CSSystem *system, Object *parent,
                                     const void *fdt, int node,
                                     const char *type)
{
    CSComponent *c = CS_COMPONENT(qdev_new(type));

    c->class = CS_COMPONENT_GET_CLASS(c);
    c->system = system;
    c->node = node;
    c->name = g_strdup(fdt_get_name(fdt, node, NULL));
    c->in_cpu = has_system_registers(fdt, node);
    c->is_static = !c->in_cpu && !is_compatible(fdt, node, "arm,primecell");
    c->anonymous = fdt_getprop(fdt, node, "arm,primecell-periphid", NULL);
    c->soc600 = fdt_getprop(fdt, node, "vboard,soc-600", NULL) ||
                part_of(fdt, node).soc600;
    c->survives_reset = fdt_getprop(fdt, node, "vboard,survives-reset", NULL);
    c->designer = CS_DESIGNER_ARM;
    c->coherent = is_coherent(fdt, node);
    c->class->configure(c, fdt, node);
    set_peripheral_id(c, fdt, node);
    cs_configure_supply(c, fdt, node);
    object_property_add_child(parent, "coresight[*]", OBJECT(c));
    sysbus_realize_and_unref(SYS_BUS_DEVICE(c), &error_fatal);
    if (!c->is_static && !c->in_cpu) {
        map_component(c, fdt, node);
    }
    g_ptr_array_add(system->components, c);
    return c;
}

CSComponent *cs_fdt_hidden_funnel(CSComponent *beside, const void *fdt)
{
    CSComponent *c = create_component(beside->system, OBJECT(beside)->parent,
                                      fdt, 0, TYPE_CS_FUNNEL);

    c->name = g_strdup_printf("before-%s", beside->name);
    return c;
}

/* One node stands for all the buffers, so each is made from its tracer's. */
void coresight_create_trbe(CSSystem *system, Object *parent, const void *fdt,
                           int cpu, qemu_irq irq)
{
    CSTracer *ete = etm_find_ete(system, cpu);

    if (ete) {
        trbe_connect(create_component(system, parent, fdt, ete->parent_obj.node,
                                      TYPE_CS_TRBE), ete, irq);
    }
}

void coresight_connect_interrupt(CSSystem *system, int node, qemu_irq irq)
{
    for (unsigned i = 0; i < system->components->len; i++) {
        CSComponent *c = g_ptr_array_index(system->components, i);

        if (c->node == node && sysbus_has_irq(SYS_BUS_DEVICE(c), 0)) {
            sysbus_connect_irq(SYS_BUS_DEVICE(c), 0, irq);
        }
    }
}

static void create_components(CSSystem *system, Object *parent, const void *fdt,
                              int bus)
{
    int node;

    fdt_for_each_subnode(node, fdt, bus) {
        const char *type = type_of(system, fdt, node);

        if (!coresight_fdt_enabled(fdt, node)) {
            continue;
        }
        if (type) {
            create_component(system, parent, fdt, node, type);
        } else {
            create_components(system, parent, fdt, node);
        }
    }
}

/* Removing a node moves those after it, and no others. */
void coresight_hide(void *fdt, int bus)
{
    int node = fdt_first_subnode(fdt, bus), before = -1;

    while (node >= 0) {
        if (type_of(NULL, fdt, node) || is_compatible(fdt, node, CS_ROM) ||
            is_compatible(fdt, node, CORESIGHT_TRBE)) {
            fdt_del_node(fdt, node);
        } else {
            coresight_hide(fdt, node);
            before = node;
        }
        node = before < 0 ? fdt_first_subnode(fdt, bus)
                          : fdt_next_subnode(fdt, before);
    }
}

static CSSystem *create_system(const char *violations, bool tolerate_mainline)
{
    CSSystem *system = g_new0(CSSystem, 1);

    qemu_mutex_init(&system->lock);
    system->components = g_ptr_array_new();
    system->junk = g_rand_new_with_seed(JUNK_SEED);
    system->access_time = DEFAULT_ACCESS_TIME;
    system->settle = DEFAULT_SETTLE;
    system->irq_latency = DEFAULT_IRQ_LATENCY;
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
    CSSystem *system = create_system(violations, tolerate_mainline);

    create_components(system, parent, fdt, 0);
    cs_fdt_connect(system, fdt);
    cs_find_clusters(system, !fdt_getprop(fdt, fdt_path_offset(fdt, "/cpus"),
                                          "vboard,clusters-stay-on", NULL));
    cs_fdt_create_roms(system, fdt);
    cs_create_cache(system);
    cs_connect_cpus(system);
    return system;
}
