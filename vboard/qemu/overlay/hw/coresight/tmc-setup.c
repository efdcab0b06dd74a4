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
FIELD(DEVID, NOSCAT, 24, 1)

#define AXICTL_WRITABLE 0xfbf
#define HIGH_ADDRESS_BITS 8
#define SG_TABLE_SIZE 0x1000

/* The registers that take writes only in Disabled. */
static const struct {
    hwaddr offset;
    const char *name;
    bool etr_only;
} settings[] = {
    { A_RSZ, "RSZ", true },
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
    } else if (s->dba % (s->scatter_gather ? SG_TABLE_SIZE : CS_FRAME_SIZE)) {
        cs_violation(c, "enabled with DBA 0x%" PRIx64 " misaligned", s->dba);
    } else if (!s->size || s->size % CS_FRAME_SIZE) {
        cs_violation(c, "enabled with RSZ not a whole number of frames");
    } else {
        return true;
    }
    return false;
}

bool tmc_check_settings(CSTmc *s)
{
    CSComponent *c = &s->parent_obj;

    if (!require(s, A_MODE)) {
        return false;
    }
    if (s->mode > (s->kind == TMC_ETF ? TMC_HARDWARE_FIFO
                                      : TMC_SOFTWARE_FIFO)) {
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
    return s->kind != TMC_ETR || check_buffer(s);
}

static void set_pointer(CSTmc *s, TMCPointer *p, uint32_t low)
{
    if (s->kind != TMC_ETR) {
        low %= s->size;
    }
    p->address = deposit64(p->address, 0, 32,
                           QEMU_ALIGN_DOWN(low, CS_FRAME_SIZE));
}

static void store_setting(CSTmc *s, hwaddr offset, uint32_t value)
{
    switch (offset) {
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
        s->axictl = value & AXICTL_WRITABLE;
        break;
    case A_DBALO:
        s->dba = deposit64(s->dba, 0, 32, value);
        break;
    case A_DBAHI:
        s->dba = deposit64(s->dba, 32, HIGH_ADDRESS_BITS, value);
        break;
    case A_PSCR:
        s->pscr = FIELD_EX32(value, PSCR, PSCOUNT);
        break;
    }
}

bool tmc_write_setting(CSTmc *s, hwaddr offset, uint32_t value)
{
    CSComponent *c = &s->parent_obj;
    int i = setting_at(offset);

    if (i < 0 || (settings[i].etr_only && s->kind != TMC_ETR)) {
        return false;
    }
    if (s->state == TMC_DISABLED) {
        if ((offset == A_RRP || offset == A_RWP) && value % CS_FRAME_SIZE) {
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
        if (s->kind == TMC_ETR || !settings[i].etr_only) {
            store_setting(s, settings[i].offset, cs_junk(c));
        }
    }
    for (size_t i = 0; s->ram && i < s->size; i++) {
        s->ram[i] = cs_junk(c);
    }
    s->state = TMC_DISABLED;
    s->programmed = s->ffcr = s->pscr = s->level = 0;
    s->flushing = s->wrapped = s->memory_error = s->scatter_gather = false;
}

void tmc_configure(CSComponent *c, const void *fdt, int node)
{
    const char *kind = fdt_getprop(fdt, node, "vboard,configuration", NULL);
    CSTmc *s = tmc(c);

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
    c->inputs = 1;
    c->outputs = s->kind == TMC_ETF;
    c->part = 0x961;
    c->revision = 1;
    c->devtype = s->kind == TMC_ETF ? 0x32 : 0x21;
    c->devid = FIELD_DP32(0, DEVID, CONFIGTYPE, s->kind);
    if (s->kind == TMC_ETR) {
        bool flat = fdt_getprop(fdt, node, "vboard,no-scatter-gather", NULL);
        int len;
        const fdt32_t *iommus = fdt_getprop(fdt, node, "iommus", &len);

        s->stream = len >= 8 ? ldl_be_p(&iommus[1]) : -1;
        c->devid = FIELD_DP32(c->devid, DEVID, MEMWIDTH, 3);
        c->devid = FIELD_DP32(c->devid, DEVID, WBUF_DEPTH, 5);
        c->devid = FIELD_DP32(c->devid, DEVID, NOSCAT, flat);
        c->authstatus = 0x23;   /* Non-secure bus accesses only */
        c->possible_faults |= BIT(CS_FAULT_FORBIDDEN) | BIT(CS_FAULT_BUS_ERROR);
    } else {
        c->devid = FIELD_DP32(c->devid, DEVID, MEMWIDTH, 4);
        s->size = cs_fdt_cell(fdt, node, "vboard,ram-size", 0);
        if (!is_power_of_2(s->size) || s->size < 512 || s->size > 16 * MiB) {
            cs_fdt_error(fdt, node, "vboard,ram-size must be a power of two "
                         "from 512 bytes to 16 MiB");
        }
        s->ram = g_malloc(s->size);
    }
    fifo8_create(&s->fifo, s->kind == TMC_ETF ? s->size : 1);
}
