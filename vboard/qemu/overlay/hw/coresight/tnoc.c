/*
 * Qualcomm TraceNoC, as Linux's driver shows it
 *
 * It passes all its inputs while PORTEN is set, and stalls them otherwise,
 * which is the harder reading. It sends no packets of its own.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "component.h"

REG32(CTRL, 0x008)
    FIELD(CTRL, PORTEN, 0, 1)
REG32(XLD, 0x010)
REG32(FREQVAL, 0x018)
REG32(SYNCR, 0x020)

OBJECT_DECLARE_SIMPLE_TYPE(CSTnoc, CS_TNOC)

struct CSTnoc {
    CSComponent parent_obj;

    uint32_t regs[R_SYNCR + 1];
};

static uint32_t *regs_of(CSComponent *c)
{
    return container_of(c, CSTnoc, parent_obj)->regs;
}

static unsigned tnoc_route(CSComponent *c, unsigned port, uint8_t id)
{
    return FIELD_EX32(regs_of(c)[R_CTRL], CTRL, PORTEN);
}

static size_t tnoc_room(CSComponent *c, unsigned port, uint8_t id)
{
    return tnoc_route(c, port, id) ? cs_room(c, 0, id) : 0;
}

static void tnoc_accept(CSComponent *c, unsigned port, uint8_t id,
                        const uint8_t *data, size_t len)
{
    cs_send(c, 0, id, data, len);
}

static bool tnoc_flush(CSComponent *c)
{
    bool done = true;

    for (unsigned port = 0; tnoc_route(c, 0, 0) && port < c->inputs; port++) {
        done &= cs_flush_input(c, port);
    }
    return done;
}

static bool is_register(hwaddr offset)
{
    return offset >= A_CTRL && offset <= A_SYNCR && offset % 8 == 0;
}

static bool tnoc_read(CSComponent *c, hwaddr offset, uint32_t *value)
{
    if (is_register(offset)) {
        *value = regs_of(c)[offset / 4];
    }
    return is_register(offset);
}

static bool tnoc_write(CSComponent *c, hwaddr offset, uint32_t value)
{
    uint32_t id = regs_of(c)[R_XLD];

    if (offset == A_CTRL && FIELD_EX32(value, CTRL, PORTEN) &&
        (!id || id >= 0x70)) {
        cs_violation(c, "enabled with a reserved trace ID");
    }
    if (is_register(offset)) {
        regs_of(c)[offset / 4] = value;
    }
    return is_register(offset);
}

static void tnoc_describe(CSComponent *c, GString *out)
{
    cs_report(c, out, "ports", "0x%02x", tnoc_route(c, 0, 0));
}

static void tnoc_reset(CSComponent *c)
{
    memset(regs_of(c), 0, sizeof_field(CSTnoc, regs));
}

static void tnoc_configure(CSComponent *c, const void *fdt, int node)
{
    c->part = 0xc00;
    c->designer = CS_DESIGNER_QUALCOMM;
    c->soc600 = c->unclaimable = true;
    c->inputs = CS_INPUTS;
    c->outputs = 1;
}

static void tnoc_class_init(ObjectClass *klass, void *data)
{
    CSComponentClass *class = CS_COMPONENT_CLASS(klass);

    class->configure = tnoc_configure;
    class->reset = tnoc_reset;
    class->read = tnoc_read;
    class->write = tnoc_write;
    class->route = tnoc_route;
    class->room = tnoc_room;
    class->accept = tnoc_accept;
    class->flush = tnoc_flush;
    class->describe = tnoc_describe;
}

static const TypeInfo tnoc_types[] = {
    {
        .name = TYPE_CS_TNOC,
        .parent = TYPE_CS_COMPONENT,
        .instance_size = sizeof(CSTnoc),
        .class_init = tnoc_class_init,
    },
};

DEFINE_TYPES(tnoc_types)
