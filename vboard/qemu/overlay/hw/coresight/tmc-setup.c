/*
 * Arm CoreSight Trace Memory Controller: how it is built, reset and programmed
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include <libfdt.h>
#include "qemu/units.h"
#include "tmc.h"

FIELD(DEVID, CONFIGTYPE, 6, 2)
FIELD(DEVID, MEMWIDTH, 8, 3)
FIELD(DEVID, WBUF_DEPTH, 11, 3)
FIELD(DEVID, AW_VALID, 16, 1)
FIELD(DEVID, AW, 17, 7)
FIELD(DEVID, NOSCAT, 24, 1)
FIELD(DEVID, MODES, 25, 2)

#define AXICTL_WRITABLE 0xfbf
#define AXICTL_READ_CACHE 0xf0000
#define HIGH_ADDRESS_BITS 8
#define SG_TABLE_SIZE 0x1000

/* On SoC-600 */
#define PSCOUNT_RESET 10
#define PSCOUNT_MIN 7
#define PSCOUNT_MAX 27

/* The registers that take writes only in Disabled. */
static const struct {
    hwaddr offset;
    const char *name;
    bool etr_only;
    bool soc600_only;
} settings[] = {
    { A_RSZ, "RSZ", true },
    { A_STS, "STS", .soc600_only = true },
    { A_RRP, "RRP" },
    { A_RWP, "RWP" },
    { A_TRG, "TRG" },
    { A_MODE, "MODE" },
    { A_BUFWM, "BUFWM" },
    { A_RRPHI, "RRPHI", true },
    { A_RWPHI, "RWPHI", true },
    { A_AXICTL, "AXICTL", true },
    { A_DBALO, "DBALO", true },
    { A_DBAHI, "DBAHI", true },
    { A_PSCR, "PSCR" },
};

static int setting_at(hwaddr offset)
{
    for (int i = 0; i < ARRAY_SIZE(settings); i++) {
        if (settings[i].offset == offset) {
            return i;
        }
    }
    return -1;
}

const char *tmc_setting_name(hwaddr offset)
{
    return settings[setting_at(offset)].name;
}

unsigned tmc_setting_bit(hwaddr offset)
{
    return BIT(setting_at(offset));
}

static bool has_setting(CSTmc *s, int i)
{
    return (s->kind == TMC_ETR || !settings[i].etr_only) &&
           (s->parent_obj.soc600 || !settings[i].soc600_only);
}

static bool require(CSTmc *s, hwaddr offset)
{
    if (!(s->programmed & tmc_setting_bit(offset))) {
        cs_violation(&s->parent_obj, "enabled with %s never programmed",
                     tmc_setting_name(offset));
        return false;
    }
    return true;
}

static bool check_buffer(CSTmc *s)
{
    CSComponent *c = &s->parent_obj;

    if (!require(s, A_RSZ) || !require(s, A_AXICTL) ||
        !require(s, A_DBALO) || !require(s, A_DBAHI)) {
        return false;
    }
    if (s->scatter_gather && FIELD_EX32(c->devid, DEVID, NOSCAT)) {
        cs_violation(c, "enabled with scatter-gather, which it lacks");
    } else if (s->dba % (s->scatter_gather ? SG_TABLE_SIZE : s->width)) {
        cs_violation(c, "enabled with DBA 0x%" PRIx64 " misaligned", s->dba);
    } else if (!s->size || s->size % s->width) {
        cs_violation(c, "enabled with RSZ not a whole number of frames");
    } else {
        return true;
    }
    return false;
}

/* RRP and RWP count as programmed for one capture only. */
static bool check_pointers(CSTmc *s)
{
    unsigned both = tmc_setting_bit(A_RRP) | tmc_setting_bit(A_RWP);
    CSComponent *c = &s->parent_obj;

    if ((s->programmed & both) != both && s->kind == TMC_ETR) {
        cs_violation(c, "enabled without setting RRP and RWP");
        return false;
    }
    if ((s->programmed & both) != both) {
        /* Mainline takes these for SoC-400 parts, so they then act as such. */
        cs_mainline_violation(c, "enabled without setting RRP and RWP");
        s->read.address = s->write.address = 0;
        s->wrapped = false;
        return true;
    }
    if (!require(s, A_STS) ||
        (s->kind == TMC_ETR && !(require(s, A_RRPHI) && require(s, A_RWPHI)))) {
        return false;
    }
    if (s->read.address - tmc_base(s) >= s->size ||
        s->write.address - tmc_base(s) >= s->size) {
        cs_violation(c, "enabled with a pointer outside its buffer");
        return false;
    }
    if (s->mode == TMC_HARDWARE_FIFO &&
        (s->wrapped || s->read.address != s->write.address)) {
        cs_violation(c, "enabled as a hardware FIFO that is not empty");
        return false;
    }
    return true;
}

static bool has_mode(CSTmc *s)
{
    switch (s->mode) {
    case TMC_HARDWARE_FIFO:
        return s->kind == TMC_ETF;
    case TMC_SOFTWARE_FIFO_2:
        return s->kind == TMC_ETR && s->parent_obj.soc600;
    default:
        return true;
    }
}

bool tmc_check_settings(CSTmc *s)
{
    CSComponent *c = &s->parent_obj;

    if (!require(s, A_MODE)) {
        return false;
    }
    if (!has_mode(s)) {
        cs_violation(c, "enabled in mode %u, which it lacks", s->mode);
        return false;
    }
    if (s->mode != TMC_CIRCULAR) {
        if (s->formatter.bypass) {
            cs_violation(c, "enabled as a FIFO without formatting");
            return false;
        }
        if (!s->scatter_gather && !require(s, A_BUFWM)) {
            return false;
        }
    }
    if (s->pscr & R_PSCR_EMBEDSYNC_MASK) {
        cs_violation(c, "EmbedSync is not modelled");
    }
    return (s->kind != TMC_ETR || check_buffer(s)) &&
           (!c->soc600 || check_pointers(s));
}

static void set_pointer(CSTmc *s, TMCPointer *p, uint32_t low)
{
    if (s->kind != TMC_ETR) {
        low %= s->size;
    }
    p->address = deposit64(p->address, 0, 32,
                           QEMU_ALIGN_DOWN(low, s->width));
}

static void set_pscr(CSTmc *s, uint32_t value)
{
    s->pscr = FIELD_EX32(value, PSCR, PSCOUNT);
    if (s->parent_obj.soc600) {
        if (s->pscr && (s->pscr < PSCOUNT_MIN || s->pscr > PSCOUNT_MAX)) {
            s->pscr = PSCOUNT_MAX;
        }
        s->pscr |= value & R_PSCR_EMBEDSYNC_MASK;
    }
}

static void store_setting(CSTmc *s, hwaddr offset, uint32_t value)
{
    bool soc600 = s->parent_obj.soc600;

    switch (offset) {
    case A_STS:
        s->wrapped = FIELD_EX32(value, STS, FULL);
        s->memory_error &= FIELD_EX32(value, STS, MEMERR);
        break;
    case A_RSZ:
        s->size = (uint64_t)FIELD_EX32(value, RSZ, WORDS) * 4;
        break;
    case A_RRP:
        set_pointer(s, &s->read, value);
        break;
    case A_RWP:
        set_pointer(s, &s->write, value);
        break;
    case A_TRG:
        s->trg = value;
        break;
    case A_MODE:
        s->mode = FIELD_EX32(value, MODE, MODE);
        s->stall_on_stop = soc600 && FIELD_EX32(value, MODE, STALLONSTOP);
        break;
    case A_BUFWM:
        s->bufwm = value;
        break;
    case A_RRPHI:
        s->read.address = deposit64(s->read.address, 32, HIGH_ADDRESS_BITS,
                                    value);
        break;
    case A_RWPHI:
        s->write.address = deposit64(s->write.address, 32, HIGH_ADDRESS_BITS,
                                     value);
        break;
    case A_AXICTL:
        s->axictl = value & (AXICTL_WRITABLE | soc600 * AXICTL_READ_CACHE);
        break;
    case A_DBALO:
        s->dba = deposit64(s->dba, 0, 32, value);
        break;
    case A_DBAHI:
        s->dba = deposit64(s->dba, 32, HIGH_ADDRESS_BITS, value);
        break;
    case A_PSCR:
        set_pscr(s, value);
        break;
    }
}

bool tmc_write_setting(CSTmc *s, hwaddr offset, uint32_t value)
{
    CSComponent *c = &s->parent_obj;
    int i = setting_at(offset);

    if (i < 0 || !has_setting(s, i)) {
        return false;
    }
    if (s->state == TMC_DISABLED) {
        if ((offset == A_RRP || offset == A_RWP) && value % s->width) {
            cs_violation(c, "%s misaligned", settings[i].name);
        }
        store_setting(s, offset, value);
        s->programmed |= BIT(i);
    } else if (s->state != TMC_STOPPED) {
        cs_violation(c, "%s written while %s", settings[i].name,
                     tmc_state_names[s->state]);
    } else {
        cs_mainline_violation(c, "%s written while stopped", settings[i].name);
        /* Mainline skips to the newest trace this way, and relies on it. */
        if (offset == A_RRP && s->kind != TMC_ETR) {
            set_pointer(s, &s->read, value);
            s->level = (s->write.address + s->size - s->read.address) % s->size;
        }
    }
    return true;
}

void tmc_reset(CSComponent *c)
{
    CSTmc *s = tmc(c);

    tmc_data_abandon(s);
    for (int i = 0; i < ARRAY_SIZE(settings); i++) {
        if (has_setting(s, i)) {
            store_setting(s, settings[i].offset, cs_junk(c));
        }
    }
    if (s->ram) {
        memset(s->ram, cs_junk(c), s->size);
    }
    s->state = TMC_DISABLED;
    s->programmed = s->ffcr = s->level = 0;
    s->flushing = s->memory_error = false;
    s->scatter_gather = s->stall_on_stop = false;
    s->pscr = c->soc600 ? PSCOUNT_RESET : 0;
    s->wrapped = c->soc600;     /* unknown, so the worse value */
    tmc_update_interrupt(s);
}

static void configure_etr(CSTmc *s, const void *fdt, int node)
{
    bool flat = fdt_getprop(fdt, node, "vboard,no-scatter-gather", NULL);
    CSComponent *c = &s->parent_obj;

    s->stream = cs_fdt_stream(fdt, node);
    c->devid = FIELD_DP32(c->devid, DEVID, WBUF_DEPTH, 5);
    c->devid = FIELD_DP32(c->devid, DEVID, NOSCAT, flat || c->soc600);
    if (c->soc600) {
        c->devid = FIELD_DP32(c->devid, DEVID, AW_VALID, 1);
        c->devid = FIELD_DP32(c->devid, DEVID, AW, 32 + HIGH_ADDRESS_BITS);
        c->devid = FIELD_DP32(c->devid, DEVID, MODES, 1);
        tmc_add_interrupt(s);
    }
    c->authstatus = 0x23;       /* Non-secure bus accesses only */
    c->possible_faults |= BIT(CS_FAULT_FORBIDDEN) | BIT(CS_FAULT_BUS_ERROR);
}

void tmc_configure(CSComponent *c, const void *fdt, int node)
{
    static const uint32_t soc600_parts[] = {
        [TMC_ETR] = 0x9e8, [TMC_ETB] = 0x9e9, [TMC_ETF] = 0x9ea,
    };
    const char *kind = fdt_getprop(fdt, node, "vboard,configuration", NULL);
    CSTmc *s = tmc(c);
    unsigned bits;

    if (!g_strcmp0(kind, "etr")) {
        s->kind = TMC_ETR;
    } else if (!g_strcmp0(kind, "etf")) {
        s->kind = TMC_ETF;
    } else if (!g_strcmp0(kind, "etb")) {
        s->kind = TMC_ETB;
    } else {
        cs_fdt_error(fdt, node, "vboard,configuration must be etb, etf or etr");
    }

    c->possible_faults = BIT(CS_FAULT_STUCK_READY) | BIT(CS_FAULT_STUCK_FLUSH);
    c->integration.is_possible = true;
    c->inputs = 1;
    c->outputs = s->kind != TMC_ETB;    /* an ETR's is its memory bus */
    c->part = c->soc600 ? soc600_parts[s->kind] : 0x961;
    c->revision = 1;
    c->devtype = s->kind == TMC_ETF ? 0x32 : 0x21;
    c->devid = FIELD_DP32(0, DEVID, CONFIGTYPE, s->kind);
    bits = cs_fdt_cell(fdt, node, "vboard,memory-width",
                       s->kind == TMC_ETR ? 64 : 128);
    if (!is_power_of_2(bits) || bits < 32 || bits > 256) {
        cs_fdt_error(fdt, node, "vboard,memory-width must be 32, 64, 128 or "
                     "256");
    }
    s->width = MAX(bits / 8, CS_FRAME_SIZE);
    c->devid = FIELD_DP32(c->devid, DEVID, MEMWIDTH, ctz32(bits / 8));
    if (s->kind == TMC_ETR) {
        configure_etr(s, fdt, node);
    } else {
        c->fits_in_cluster = true;
        s->size = cs_fdt_ram_size(fdt, node);
        s->ram = g_malloc(s->size);
    }
    fifo8_create(&s->fifo, s->kind == TMC_ETF ? s->size : 1);
}
