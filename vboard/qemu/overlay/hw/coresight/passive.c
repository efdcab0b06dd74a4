/*
 * Arm CoreSight: parts that only identify themselves
 *
 * The bus can tell what such a part is, and it can hold ports of the graph. It
 * has no registers of its own, sends nothing, and discards what it is sent.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include <libfdt.h>
#include "component.h"

/* The first that matches counts, and the last is for all the rest. */
static const struct {
    const char *compatible;
    uint32_t part;
    uint32_t devtype;
    uint32_t devarch;
    uint32_t designer;
} parts[] = {
    { "arm,coresight-cpu-debug", 0xd03, 0x15, 0x47706a15 },
    { "arm,coresight-etm3x", 0x956, 0x13 },
    { "arm,coresight-etm4x", 0x95d, 0x13, 0x47704a13 },
    { "arm,coresight-stm", 0x963, 0x63, 0x47710a63 },
    { "qcom,coresight-tpda", 0xf00, .designer = CS_DESIGNER_QUALCOMM },
    { "qcom,coresight-tpdm", 0xe00, .designer = CS_DESIGNER_QUALCOMM },
    { NULL, 0xfff },
};

static bool passive_read(CSComponent *c, hwaddr offset, uint32_t *value)
{
    return false;
}

static bool passive_write(CSComponent *c, hwaddr offset, uint32_t value)
{
    return false;
}

static size_t passive_room(CSComponent *c, unsigned port, uint8_t id)
{
    return SIZE_MAX;
}

static void passive_accept(CSComponent *c, unsigned port, uint8_t id,
                           const uint8_t *data, size_t len)
{
    c->discarded += len;
}

static void passive_configure(CSComponent *c, const void *fdt, int node)
{
    int i = 0;

    while (parts[i].compatible &&
           fdt_node_check_compatible(fdt, node, parts[i].compatible)) {
        i++;
    }
    c->part = parts[i].part;
    c->devtype = parts[i].devtype;
    c->devarch = parts[i].devarch;
    c->designer = parts[i].designer ?: c->designer;
    c->inputs = CS_INPUTS;
    c->outputs = CS_OUTPUTS;
}

static void passive_class_init(ObjectClass *klass, void *data)
{
    CSComponentClass *class = CS_COMPONENT_CLASS(klass);

    class->configure = passive_configure;
    class->read = passive_read;
    class->write = passive_write;
    class->room = passive_room;
    class->accept = passive_accept;
}

static const TypeInfo passive_types[] = {
    {
        .name = TYPE_CS_PASSIVE,
        .parent = TYPE_CS_COMPONENT,
        .class_init = passive_class_init,
    },
};

DEFINE_TYPES(passive_types)
