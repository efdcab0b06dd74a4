/*
 * Arm CoreSight Trace Memory Controller: shared by its two halves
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

/* The values of DEVID.CONFIGTYPE and of MODE. */
typedef enum { TMC_ETB, TMC_ETR, TMC_ETF } TMCKind;
typedef enum { TMC_CIRCULAR, TMC_SOFTWARE_FIFO, TMC_HARDWARE_FIFO } TMCMode;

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
    uint8_t *ram;               /* ETB and ETF */

    /* Registers */
    uint64_t size;              /* RSZ, in bytes */
    uint32_t mode;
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
    bool wrapped;
    bool memory_error;
    uint64_t level;             /* bytes in memory that nobody has read */
    uint64_t peak;
    CSFormatter formatter;
    uint8_t pending[TMC_WRITE_BUFFER];
    unsigned pending_len;

    /* Hardware FIFO mode: bursts, each behind its ID and length */
    Fifo8 fifo;
    uint8_t burst_id;
    unsigned burst_left;
};

/* Begin a capture with the programmed settings. */
void tmc_data_start(CSTmc *s);

/* Throw away what has not yet reached memory or the next link. */
void tmc_data_abandon(CSTmc *s);

/*
 * Collect what is upstream and pass on all that is held. With @stop, also end
 * the stream. False if back-pressure keeps that from finishing yet.
 */
bool tmc_data_flush(CSTmc *s, bool stop);

/* Return the fill level in bytes, with writes that are still under way. */
uint64_t tmc_data_level(CSTmc *s);

/* Take the oldest word from memory, or return all ones if there is none. */
uint32_t tmc_data_read(CSTmc *s);

/* The component methods of the same names. */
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
