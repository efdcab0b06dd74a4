/*
 * Arm CoreSight Cross Trigger Interface (Arm DDI 0480), and the matrix
 *
 * The device tree's bindings give the wires. A tracer's external outputs are
 * the only trigger inputs that are ever raised, and a TMC's FLUSHIN and TRIGIN
 * the only outputs that have an effect. A core's outputs stay up until they
 * are acknowledged. Raising the one that halts the core is a violation.
 *
 * A core's CTI loses its state whenever that core's tracer does. A debugger
 * that has a CTI uses its last channel to halt the cores together.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include <libfdt.h>
#include "tmc.h"
#include "tracer.h"

REG32(CTICONTROL, 0x000)
REG32(CTIINTACK, 0x010)
REG32(CTIAPPSET, 0x014)
REG32(CTIAPPCLEAR, 0x018)
REG32(CTIAPPPULSE, 0x01c)
REG32(CTIINEN, 0x020)
REG32(CTIOUTEN, 0x0a0)
REG32(CTITRIGINSTATUS, 0x130)
REG32(CTITRIGOUTSTATUS, 0x134)
REG32(CTICHINSTATUS, 0x138)
REG32(CTICHOUTSTATUS, 0x13c)
REG32(CTIGATE, 0x140)
REG32(ASICCTL, 0x144)

FIELD(CTIDEVID, NUMTRIG, 8, 8)
FIELD(CTIDEVID, NUMCHAN, 16, 4)

#define TRIGGERS 8
#define CHANNELS 4
#define ALL_CHANNELS MAKE_64BIT_MASK(0, CHANNELS)
#define DEBUGGER_CHANNEL BIT(CHANNELS - 1)
#define FIRST_ETM_TRIGGER 4

/* The types of signal, as the binding numbers them */
enum {
    PE_EDBGREQ = 5,
    PE_CTIIRQ = 7,
    ETM_EXTOUT = 10,
    SNK_FLUSHIN = 15,
    SNK_TRIGIN = 16,
};

OBJECT_DECLARE_SIMPLE_TYPE(CSCti, CS_CTI)

typedef struct Wire {
    unsigned type;
    CSComponent *peer;
    unsigned number;            /* among the peer's signals of that type */
} Wire;

typedef struct CTISettings {
    bool enabled;
    uint32_t appset;
    uint32_t gate;
    uint32_t inen[TRIGGERS];
    uint32_t outen[TRIGGERS];
} CTISettings;

struct CSCti {
    CSComponent parent_obj;

    uint32_t matrix;
    Wire in[TRIGGERS];
    Wire out[TRIGGERS];

    CTISettings own;
    uint32_t levels;            /* of the outputs, from APPSET */
    uint32_t latched;           /* outputs that wait for INTACK */
    uint64_t raised;
};

static const CTISettings of_debugger = {
    .enabled = true,
    .gate = ALL_CHANNELS,
    .inen = { DEBUGGER_CHANNEL },
    .outen = { DEBUGGER_CHANNEL },
};

static CSCti *cti_at(CSSystem *system, unsigned n)
{
    return (CSCti *)object_dynamic_cast(
        g_ptr_array_index(system->components, n), TYPE_CS_CTI);
}

#define FOR_EACH_CTI(s, system)                                 \
    for (unsigned at = 0; at < (system)->components->len; at++) \
        for (CSCti *s = cti_at(system, at); s; s = NULL)

static const CTISettings *settings(CSCti *s)
{
    return cs_has_fault(&s->parent_obj, CS_FAULT_DEBUGGER) ? &of_debugger
                                                           : &s->own;
}

static uint32_t outputs_on(CSCti *s, uint32_t channels)
{
    uint32_t outputs = 0;

    for (unsigned n = 0; settings(s)->enabled && n < TRIGGERS; n++) {
        outputs |= !!(settings(s)->outen[n] & channels) << n;
    }
    return outputs;
}

static void raise_outputs(CSCti *s, uint32_t outputs)
{
    FOR_EACH_BIT(n, outputs) {
        Wire *wire = &s->out[n];
        CSTmc *sink = (CSTmc *)object_dynamic_cast(OBJECT(wire->peer),
                                                   TYPE_CS_TMC);

        s->raised++;
        if (wire->type == PE_EDBGREQ) {
            cs_violation(&s->parent_obj, "output %u halts the core", n);
        }
        if (wire->type == PE_EDBGREQ || wire->type == PE_CTIIRQ) {
            s->latched |= BIT(n);
        } else if (sink && wire->type == SNK_FLUSHIN) {
            tmc_flushin(sink);
        } else if (sink && wire->type == SNK_TRIGIN) {
            tmc_trigin(sink);
        }
    }
}

/* A CTI's own outputs see its channels whatever its gate is. */
static void pulse(CSCti *from, uint32_t channels)
{
    if (!settings(from)->enabled) {
        return;
    }
    FOR_EACH_CTI(s, from->parent_obj.system) {
        uint32_t gates = settings(from)->gate & settings(s)->gate;

        if (s->matrix == from->matrix) {
            raise_outputs(s, outputs_on(s, s == from ? channels
                                                     : channels & gates));
        }
    }
}

static uint32_t channels_out(CSCti *s)
{
    return settings(s)->enabled ? settings(s)->appset & settings(s)->gate : 0;
}

static uint32_t channels_in(CSCti *to)
{
    uint32_t channels = 0;

    FOR_EACH_CTI(s, to->parent_obj.system) {
        if (s != to && s->matrix == to->matrix) {
            channels |= channels_out(s);
        }
    }
    return channels & settings(to)->gate;
}

static void update_levels(CSSystem *system)
{
    FOR_EACH_CTI(s, system) {
        uint32_t before = s->levels;

        s->levels = outputs_on(s, settings(s)->appset | channels_in(s));
        raise_outputs(s, s->levels & ~before);
    }
}

void cs_cti_raise(CSComponent *source, unsigned outputs)
{
    FOR_EACH_CTI(s, source->system) {
        for (unsigned n = 0; n < TRIGGERS; n++) {
            if (s->in[n].peer == source && s->in[n].type == ETM_EXTOUT &&
                (outputs & BIT(s->in[n].number))) {
                pulse(s, settings(s)->inen[n]);
            }
        }
    }
}

static bool cti_read(CSComponent *c, hwaddr offset, uint32_t *value)
{
    CSCti *s = CS_CTI(c);

    switch (offset) {
    case A_CTICONTROL:
        *value = settings(s)->enabled;
        return true;
    case A_CTIAPPSET:
        *value = settings(s)->appset;
        return true;
    case A_CTIINEN ... A_CTIINEN + 4 * (TRIGGERS - 1):
        *value = settings(s)->inen[offset / 4 - R_CTIINEN];
        return true;
    case A_CTIOUTEN ... A_CTIOUTEN + 4 * (TRIGGERS - 1):
        *value = settings(s)->outen[offset / 4 - R_CTIOUTEN];
        return true;
    case A_CTITRIGOUTSTATUS:
        *value = s->levels | s->latched;
        return true;
    case A_CTICHINSTATUS:
        *value = channels_in(s);
        return true;
    case A_CTICHOUTSTATUS:
        *value = channels_out(s);
        return true;
    case A_CTIGATE:
        *value = settings(s)->gate;
        return true;
    default:
        return offset == A_CTITRIGINSTATUS || offset == A_ASICCTL;
    }
}

static bool cti_write(CSComponent *c, hwaddr offset, uint32_t value)
{
    uint32_t channels = value & ALL_CHANNELS;
    CSCti *s = CS_CTI(c);

    switch (offset) {
    case A_CTICONTROL:
        s->own.enabled = value & 1;
        break;
    case A_CTIINTACK:
        s->latched &= ~value;
        break;
    case A_CTIAPPSET:
        s->own.appset |= channels;
        break;
    case A_CTIAPPPULSE:
        pulse(s, channels & ~s->own.appset);
        /* fall through */
    case A_CTIAPPCLEAR:
        s->own.appset &= ~channels;
        break;
    case A_CTIINEN ... A_CTIINEN + 4 * (TRIGGERS - 1):
        s->own.inen[offset / 4 - R_CTIINEN] = channels;
        break;
    case A_CTIOUTEN ... A_CTIOUTEN + 4 * (TRIGGERS - 1):
        s->own.outen[offset / 4 - R_CTIOUTEN] = channels;
        break;
    case A_CTIGATE:
        s->own.gate = channels;
        break;
    default:
        return offset == A_ASICCTL;
    }
    update_levels(c->system);
    return true;
}

static void cti_reset(CSComponent *c)
{
    CSCti *s = CS_CTI(c);

    s->own = (CTISettings) { .gate = ALL_CHANNELS };
    s->levels = s->latched = 0;
}

static void cti_describe(CSComponent *c, GString *out)
{
    cs_report(c, out, "control", "%d", settings(CS_CTI(c))->enabled);
    cs_report(c, out, "raised", "%" PRIu64, CS_CTI(c)->raised);
}

static void add_wires(Wire *wires, CSComponent *peer, const void *fdt, int node,
                      const char *signals_name, const char *types_name)
{
    int size = 0, types_size = 0;
    const fdt32_t *signals = fdt_getprop(fdt, node, signals_name, &size);
    const fdt32_t *types = fdt_getprop(fdt, node, types_name, &types_size);

    for (int i = 0; i < MIN(size, types_size) / 4; i++) {
        if (ldl_be_p(signals + i) < TRIGGERS) {
            wires[ldl_be_p(signals + i)] = (Wire) {
                ldl_be_p(types + i), peer, i
            };
        }
    }
}

static CSComponent *associated(CSSystem *system, const void *fdt, int node)
{
    return cs_fdt_component(system, fdt,
                            cs_fdt_cell(fdt, node, "arm,cs-dev-assoc", 0));
}

static bool is_architectural(const void *fdt, int node)
{
    return !fdt_node_check_compatible(fdt, node, "arm,coresight-cti-v8-arch");
}

static void cti_connect(CSComponent *c, const void *fdt)
{
    CSComponent *etm = associated(c->system, fdt, c->node);
    CSCti *s = CS_CTI(c);
    int node;

    fdt_for_each_subnode(node, fdt, c->node) {
        CSComponent *peer = associated(c->system, fdt, node);

        add_wires(s->in, peer, fdt, node, "arm,trig-in-sigs",
                  "arm,trig-in-types");
        add_wires(s->out, peer, fdt, node, "arm,trig-out-sigs",
                  "arm,trig-out-types");
    }
    if (!is_architectural(fdt, c->node)) {
        return;
    }
    s->out[0].type = PE_EDBGREQ;
    s->out[2].type = PE_CTIIRQ;
    for (unsigned n = FIRST_ETM_TRIGGER; n < TRIGGERS; n++) {
        s->in[n] = (Wire) { ETM_EXTOUT, etm, n - FIRST_ETM_TRIGGER };
    }
    if (object_dynamic_cast(OBJECT(etm), TYPE_CS_TRACER)) {
        tracer(etm)->cti = c;
    }
}

static void cti_configure(CSComponent *c, const void *fdt, int node)
{
    CS_CTI(c)->matrix = cs_fdt_cell(fdt, node, "arm,cti-ctm-id", 0);
    c->part = is_architectural(fdt, node) ? 0x9a8 : c->soc600 ? 0x9ed : 0x906;
    c->devarch = c->part == 0x906 ? 0 : 0x47701a14;
    c->devtype = 0x14;
    c->devid = FIELD_DP32(0, CTIDEVID, NUMTRIG, TRIGGERS);
    c->devid = FIELD_DP32(c->devid, CTIDEVID, NUMCHAN, CHANNELS);
}

static void cti_class_init(ObjectClass *klass, void *data)
{
    CSComponentClass *class = CS_COMPONENT_CLASS(klass);

    class->configure = cti_configure;
    class->connect = cti_connect;
    class->reset = cti_reset;
    class->read = cti_read;
    class->write = cti_write;
    class->describe = cti_describe;
}

static const TypeInfo cti_types[] = {
    {
        .name = TYPE_CS_CTI,
        .parent = TYPE_CS_COMPONENT,
        .instance_size = sizeof(CSCti),
        .class_init = cti_class_init,
    },
};

DEFINE_TYPES(cti_types)
