/*
 * Arm CoreSight STM-500: identification only
 *
 * The bus can tell what it is, and it can hold a port of a funnel. It has no
 * registers of its own and no stimulus ports, and it sends nothing.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "component.h"

static bool stm_read(CSComponent *c, hwaddr offset, uint32_t *value)
{
    return false;
}

static bool stm_write(CSComponent *c, hwaddr offset, uint32_t value)
{
    return false;
}

static void stm_configure(CSComponent *c, const void *fdt, int node)
{
    c->part = 0x963;
    c->devtype = 0x63;
    c->devarch = 0x47710a63;
}

static void stm_class_init(ObjectClass *klass, void *data)
{
    CSComponentClass *class = CS_COMPONENT_CLASS(klass);

    class->outputs = 1;
    class->configure = stm_configure;
    class->read = stm_read;
    class->write = stm_write;
}

static const TypeInfo stm_types[] = {
    {
        .name = TYPE_CS_STM,
        .parent = TYPE_CS_COMPONENT,
        .class_init = stm_class_init,
    },
};

DEFINE_TYPES(stm_types)
