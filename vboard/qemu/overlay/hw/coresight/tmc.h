/*
 * Arm CoreSight Trace Memory Controller: shared by its files
 *
 * The functions run on a CPU's thread and need the system lock.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef HW_CORESIGHT_TMC_H
#define HW_CORESIGHT_TMC_H

#include "qemu/fifo8.h"
#include "component.h"
#include "formatter.h"

OBJECT_DECLARE_SIMPLE_TYPE(CSTmc, CS_TMC)

REG32(RSZ, 0x004)
    FIELD(RSZ, WORDS, 0, 31)
REG32(STS, 0x00c)
    FIELD(STS, FULL, 0, 1)
    FIELD(STS, TMCREADY, 2, 1)
    FIELD(STS, FTEMPTY, 3, 1)
    FIELD(STS, EMPTY, 4, 1)
    FIELD(STS, MEMERR, 5, 1)
REG32(RRD, 0x010)
REG32(RRP, 0x014)
REG32(RWP, 0x018)
REG32(TRG, 0x01c)
REG32(CTL, 0x020)
    FIELD(CTL, TRACECAPTEN, 0, 1)
REG32(MODE, 0x028)
    FIELD(MODE, MODE, 0, 2)
    FIELD(MODE, STALLONSTOP, 4, 1)
REG32(LBUFLEVEL, 0x02c)
REG32(CBUFLEVEL, 0x030)
REG32(BUFWM, 0x034)
REG32(RRPHI, 0x038)
REG32(RWPHI, 0x03c)
REG32(AXICTL, 0x110)
    FIELD(AXICTL, SCATTERGATHER, 7, 1)
REG32(DBALO, 0x118)
REG32(DBAHI, 0x11c)
REG32(RURP, 0x120)
REG32(FFSR, 0x300)
    FIELD(FFSR, FLINPROG, 0, 1)
    FIELD(FFSR, FTSTOPPED, 1, 1)
REG32(FFCR, 0x304)
    FIELD(FFCR, ENFT, 0, 1)
    FIELD(FFCR, ENTI, 1, 1)
    FIELD(FFCR, FONFLIN, 4, 1)
    FIELD(FFCR, FONTRIGEVT, 5, 1)
    FIELD(FFCR, FLUSHMAN, 6, 1)
    FIELD(FFCR, STOPONFL, 12, 1)
    FIELD(FFCR, STOPONTRIGEVT, 13, 1)
    FIELD(FFCR, DRAINBUFFER, 14, 1)
REG32(PSCR, 0x308)
    FIELD(PSCR, PSCOUNT, 0, 5)
    FIELD(PSCR, EMBEDSYNC, 5, 1)

/* The values of DEVID.CONFIGTYPE and of MODE. */
typedef enum { TMC_ETB, TMC_ETR, TMC_ETF } TMCKind;
typedef enum {
    TMC_CIRCULAR,
    TMC_SOFTWARE_FIFO,
    TMC_HARDWARE_FIFO,
    TMC_SOFTWARE_FIFO_2,
} TMCMode;

typedef enum {
    TMC_DISABLED,
    TMC_RUNNING,
    TMC_STOPPING,
    TMC_STOPPED,
    TMC_DISABLING,
} TMCState;

#define TMC_WRITE_BUFFER 256

/* A place in the trace memory. The rest is for scatter-gather only. */
typedef struct TMCPointer {
    uint64_t address;
    bool on_last_page;
    uint32_t prefetched;        /* the entry for the next page */
    uint64_t next_entry;        /* where the one after that lies */
} TMCPointer;

struct CSTmc {
    CSComponent parent_obj;

    TMCKind kind;
    unsigned width;             /* of a memory word in bytes; a frame or more */
    uint8_t *ram;               /* ETB and ETF */
    int stream;                 /* an ETR's at the SMMU, or -1 */

    /* Registers */
    uint64_t size;              /* RSZ, in bytes */
    uint32_t mode;
    bool stall_on_stop;
    uint32_t trg;
    uint32_t bufwm;
    uint32_t axictl;
    uint32_t ffcr;
    uint32_t pscr;
    uint64_t dba;
    TMCPointer read;
    TMCPointer write;
    unsigned programmed;        /* which of them no longer hold junk */

    TMCState state;
    bool flushing;
    bool stop_after_flush;
    unsigned delay;

    /* The capture under way */
    bool scatter_gather;
    bool wrapped;               /* on SoC-600, also STS.Full while Disabled */
    bool memory_error;
    uint64_t level;             /* bytes in memory that nobody has read */
    uint64_t peak;
    CSFormatter formatter;
    uint8_t pending[TMC_WRITE_BUFFER];
    unsigned pending_len;

    /* A SoC-600 ETR's buffer interrupt. Any other TMC has no @latency. */
    qemu_irq irq;
    QEMUTimer *latency;
    bool irq_level;
    bool irq_rising;            /* the latency is running */
    uint64_t interrupts;

    /* Hardware FIFO mode: bursts, each behind its ID and length */
    Fifo8 fifo;
    uint8_t burst_id;
    unsigned burst_left;
};

extern const char *const tmc_state_names[];

/* Return the name of the setting at @offset, or its bit in @programmed. */
const char *tmc_setting_name(hwaddr offset);
unsigned tmc_setting_bit(hwaddr offset);

/* Write a register that is for Disabled only. False: @offset is not one. */
bool tmc_write_setting(CSTmc *s, hwaddr offset, uint32_t value);

/* Return whether a capture can begin with these settings, or report why not. */
bool tmc_check_settings(CSTmc *s);

/* Return the address of the trace memory, as the pointers have it. */
static inline uint64_t tmc_base(CSTmc *s)
{
    return s->kind == TMC_ETR ? s->dba : 0;
}

/* Return STS.Full. */
bool tmc_is_full(CSTmc *s);

/* Give @s a buffer interrupt. Needs the BQL. */
void tmc_add_interrupt(CSTmc *s);

/* Make that interrupt follow STS.Full, which may have changed. */
void tmc_update_interrupt(CSTmc *s);

/* A CTI raises that input. */
void tmc_flushin(CSTmc *s);
void tmc_trigin(CSTmc *s);

/* Begin a capture with the programmed settings. */
void tmc_data_start(CSTmc *s);

/* Throw away what has not yet reached memory or the next link. */
void tmc_data_abandon(CSTmc *s);

/*
 * Collect what is upstream and pass on all that is held. With @stop, also end
 * the stream. Otherwise a SoC-400 sink keeps its last frame and its write
 * buffer. False if back-pressure keeps that from finishing yet.
 */
bool tmc_data_flush(CSTmc *s, bool stop);

/* Return the fill level in bytes, with writes that are still under way. */
uint64_t tmc_data_level(CSTmc *s);

/* Take the oldest word from memory, or return all ones if there is none. */
uint32_t tmc_data_read(CSTmc *s);

/* Act on a write of @bytes to RURP. */
void tmc_data_release(CSTmc *s, uint32_t bytes);

/* The component methods of the same names. */
void tmc_configure(CSComponent *c, const void *fdt, int node);
void tmc_reset(CSComponent *c);
unsigned tmc_route(CSComponent *c, unsigned port, uint8_t id);
size_t tmc_room(CSComponent *c, unsigned port, uint8_t id);
void tmc_accept(CSComponent *c, unsigned port, uint8_t id, const uint8_t *data,
                size_t len);
bool tmc_flush(CSComponent *c);
void tmc_retry(CSComponent *c);

static inline CSTmc *tmc(CSComponent *c)
{
    return container_of(c, CSTmc, parent_obj);
}

#endif
