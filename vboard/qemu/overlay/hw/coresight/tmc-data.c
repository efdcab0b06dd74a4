/*
 * Arm CoreSight Trace Memory Controller: the way of the data
 *
 * Trace waits in three places until enough follows or a flush comes: in the
 * formatter's unfinished frame, in an ETR's write buffer, and in an ETF that
 * is a hardware FIFO. On SoC-400 only a stop is known to empty the first two.
 * Memory is written in whole words, each of which can be two frames.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "qemu/units.h"
#include "tmc.h"

FIELD(ENTRY, TYPE, 0, 2)
FIELD(ENTRY, PAGE, 4, 28)

enum { ENTRY_INVALID, ENTRY_LAST, ENTRY_PAGE, ENTRY_TABLE };

#define SG_PAGE 0x1000
#define MAX_TABLE_HOPS 16

#define BURST_HEADER 2
#define FIFO_HOLD 256

static void memory_error(CSTmc *s)
{
    s->memory_error = true;
    if (s->state == TMC_RUNNING) {
        s->state = TMC_STOPPING;
    }
}

/* The access must not cross a page. */
static bool dma(CSTmc *s, uint64_t address, void *data, size_t len, bool write)
{
    CSComponent *c = &s->parent_obj, *catu = c->out[0].peer;
    bool refused = write && (cs_has_fault(c, CS_FAULT_BUS_ERROR) ||
                             cs_has_fault(c, CS_FAULT_FORBIDDEN));

    if (refused || s->memory_error ||
        !(object_dynamic_cast(OBJECT(catu), TYPE_CS_CATU) ?
          cs_catu_dma(catu, address, data, len, write) :
          cs_dma(c, s->stream, address, data, len, write))) {
        memory_error(s);
    }
    return !s->memory_error;
}

static uint64_t entry_address(uint32_t entry)
{
    return (uint64_t)FIELD_EX32(entry, ENTRY, PAGE) * SG_PAGE;
}

/* Fetch the next entry that names a page, following links between tables. */
static void prefetch(CSTmc *s, TMCPointer *p)
{
    for (int hops = 0; hops < MAX_TABLE_HOPS; hops++) {
        uint64_t at = p->next_entry;
        uint32_t entry;
        unsigned type;

        if (!dma(s, at, &entry, sizeof(entry), false)) {
            return;
        }
        p->prefetched = le32_to_cpu(entry);
        p->next_entry += sizeof(entry);
        type = FIELD_EX32(p->prefetched, ENTRY, TYPE);
        if (type == ENTRY_TABLE) {
            p->next_entry = entry_address(p->prefetched);
        } else if (type == ENTRY_LAST) {
            p->next_entry = s->dba;
            return;
        } else if (type == ENTRY_PAGE && p->next_entry % SG_PAGE) {
            return;
        } else {
            break;
        }
    }
    cs_violation(&s->parent_obj, "bad scatter-gather entry 0x%08x",
                 p->prefetched);
    memory_error(s);
}

static void next_page(CSTmc *s, TMCPointer *p)
{
    p->address = entry_address(p->prefetched);
    p->on_last_page = FIELD_EX32(p->prefetched, ENTRY, TYPE) == ENTRY_LAST;
    prefetch(s, p);
}

/* Return how many bytes lie together from @p on. */
static uint64_t contiguous(CSTmc *s, const TMCPointer *p)
{
    return s->scatter_gather ? SG_PAGE - p->address % SG_PAGE
                             : tmc_base(s) + s->size - p->address;
}

/* Move over @len contiguous bytes, and return whether @p has wrapped. */
static bool advance(CSTmc *s, TMCPointer *p, size_t len)
{
    bool wraps = !s->scatter_gather || p->on_last_page;

    if (len < contiguous(s, p)) {
        p->address += len;
        return false;
    }
    if (s->scatter_gather) {
        next_page(s, p);
    } else {
        p->address = tmc_base(s);
    }
    return wraps;
}

static void account_write(CSTmc *s, size_t len, bool wraps)
{
    if (s->mode != TMC_CIRCULAR) {
        s->level += len;
        return;
    }
    if (!s->wrapped) {
        s->level += len;
    }
    if (wraps) {
        s->parent_obj.overflows++;
        s->wrapped = true;
        if (!s->scatter_gather) {
            s->level = s->size;
        }
    }
    if (s->wrapped) {
        s->read = s->write;
    }
}

/* Write the whole memory words that are pending. */
static void write_pending(CSTmc *s)
{
    size_t whole = QEMU_ALIGN_DOWN(s->pending_len, s->width), done = 0;

    while (done < whole) {
        size_t len = MIN(whole - done, contiguous(s, &s->write));

        len = MIN(len, SG_PAGE - s->write.address % SG_PAGE);
        if (s->kind != TMC_ETR) {
            memcpy(s->ram + s->write.address, s->pending + done, len);
        } else if (!dma(s, s->write.address, s->pending + done, len, true)) {
            s->parent_obj.discarded += whole - done;
            break;
        }
        account_write(s, len, advance(s, &s->write, len));
        done += len;
    }
    s->pending_len -= whole;
    memmove(s->pending, s->pending + whole, s->pending_len);
}

static void store_frame(CSFormatter *f, const uint8_t *frame)
{
    CSTmc *s = container_of(f, CSTmc, formatter);

    memcpy(s->pending + s->pending_len, frame, CS_FRAME_SIZE);
    s->pending_len += CS_FRAME_SIZE;
    if (s->pending_len == (s->kind == TMC_ETR ? TMC_WRITE_BUFFER : s->width)) {
        write_pending(s);
    }
}

uint32_t tmc_data_read(CSTmc *s)
{
    uint32_t word;

    write_pending(s);
    if (!s->level) {
        return UINT32_MAX;
    }
    if (s->kind != TMC_ETR) {
        memcpy(&word, s->ram + s->read.address, sizeof(word));
    } else if (!dma(s, s->read.address, &word, sizeof(word), false)) {
        return UINT32_MAX;
    }
    advance(s, &s->read, sizeof(word));
    s->level -= sizeof(word);
    return le32_to_cpu(word);
}

void tmc_data_release(CSTmc *s, uint32_t bytes)
{
    CSComponent *c = &s->parent_obj;

    if (bytes > MiB || bytes % s->width) {
        cs_violation(c, "RURP is not a whole number of memory words up to "
                     "1 MiB");
    } else if (bytes > s->level) {
        cs_violation(c, "RURP frees more than has reached memory");
    } else {
        s->read.address = s->dba + (s->read.address - s->dba + bytes) % s->size;
        s->level -= bytes;
    }
}

uint64_t tmc_data_level(CSTmc *s)
{
    uint64_t level = s->level + (s->kind == TMC_ETR ? s->pending_len : 0);

    if (s->mode == TMC_HARDWARE_FIFO) {
        return QEMU_ALIGN_UP(fifo8_num_used(&s->fifo), 4);
    }
    return s->scatter_gather ? level : MIN(level, s->size);
}

/* Send the hardware FIFO downstream, and return whether it is empty. */
static bool forward(CSTmc *s)
{
    while (!fifo8_is_empty(&s->fifo)) {
        const uint8_t *data;
        uint32_t len, sent;

        if (!s->burst_left) {
            s->burst_id = fifo8_pop(&s->fifo);
            s->burst_left = fifo8_pop(&s->fifo);
        }
        data = fifo8_peek_bufptr(&s->fifo, s->burst_left, &len);
        sent = cs_offer(&s->parent_obj, s->burst_id, data, len);
        fifo8_drop(&s->fifo, sent);
        s->burst_left -= sent;
        if (sent < len) {
            return false;
        }
    }
    return true;
}

static bool forwarding(CSTmc *s)
{
    return s->state == TMC_RUNNING && s->mode == TMC_HARDWARE_FIFO;
}

static size_t free_frames(CSTmc *s)
{
    uint64_t used = QEMU_ALIGN_UP(s->level, s->width) + s->pending_len;

    return (s->size - MIN(used, s->size)) / CS_FRAME_SIZE;
}

unsigned tmc_route(CSComponent *c, unsigned port, uint8_t id)
{
    if (tmc(c)->state != TMC_RUNNING) {
        return 0;
    }
    return forwarding(tmc(c)) ? BIT(0) : CS_CAPTURES;
}

size_t tmc_room(CSComponent *c, unsigned port, uint8_t id)
{
    CSTmc *s = tmc(c);
    size_t room;

    if (s->stall_on_stop &&
        (s->state == TMC_STOPPING || s->state == TMC_STOPPED)) {
        return 0;
    }
    if (s->state != TMC_RUNNING || s->mode == TMC_CIRCULAR) {
        return SIZE_MAX;
    }
    if (s->mode != TMC_HARDWARE_FIFO) {
        return cs_formatter_room(&s->formatter, free_frames(s));
    }
    room = fifo8_num_free(&s->fifo);
    return room > BURST_HEADER ? MIN(room - BURST_HEADER, UINT8_MAX) : 0;
}

void tmc_accept(CSComponent *c, unsigned port, uint8_t id, const uint8_t *data,
                size_t len)
{
    CSTmc *s = tmc(c);

    if (s->state != TMC_RUNNING || !cs_ctcu_passes(c, id)) {
        c->discarded += len;
        return;
    }
    if (s->mode == TMC_HARDWARE_FIFO) {
        fifo8_push(&s->fifo, id);
        fifo8_push(&s->fifo, len);
        fifo8_push_all(&s->fifo, data, len);
    } else {
        cs_formatter_put(&s->formatter, id, data, len);
    }
    s->peak = MAX(s->peak, tmc_data_level(s));
    tmc_update_interrupt(s);
    tmc_retry(c);
}

void tmc_retry(CSComponent *c)
{
    CSTmc *s = tmc(c);

    if (forwarding(s) && fifo8_num_used(&s->fifo) >= FIFO_HOLD) {
        forward(s);
    }
}

bool tmc_data_flush(CSTmc *s, bool stop)
{
    CSComponent *c = &s->parent_obj;
    bool collected = cs_flush_input(c, 0);

    if (s->mode == TMC_HARDWARE_FIFO) {
        return forward(s) && collected;
    }
    if (!stop && !c->soc600 && !c->system->complete_flush) {
        return collected;
    }
    if (!collected ||
        (s->mode != TMC_CIRCULAR && s->formatter.position && !free_frames(s))) {
        return false;
    }
    if (stop) {
        cs_formatter_stop(&s->formatter);
    } else {
        cs_formatter_flush(&s->formatter);
    }
    if (s->pending_len % s->width) {
        cs_formatter_pad_frame(&s->formatter);
    }
    write_pending(s);
    return true;
}

/* A flush from downstream passes only through an ETF that is forwarding. */
bool tmc_flush(CSComponent *c)
{
    return !forwarding(tmc(c)) || tmc_data_flush(tmc(c), false);
}

void tmc_data_abandon(CSTmc *s)
{
    s->parent_obj.discarded += s->pending_len + s->formatter.position +
                               fifo8_num_used(&s->fifo);
    s->pending_len = s->burst_left = 0;
    fifo8_reset(&s->fifo);
    cs_formatter_start(&s->formatter, s->formatter.bypass, store_frame);
}

/* What the pointers and Full describe counts as trace that is there already. */
static void resume(CSTmc *s)
{
    s->level = (s->write.address + s->size - s->read.address) % s->size;
    if (s->wrapped && (!s->level || s->mode == TMC_CIRCULAR)) {
        s->level = s->size;
    }
    s->peak = s->level;
    if (s->memory_error) {
        memory_error(s);
    }
}

void tmc_data_start(CSTmc *s)
{
    cs_formatter_start(&s->formatter, s->formatter.bypass, store_frame);
    if (s->parent_obj.soc600) {
        resume(s);
        return;
    }

    s->wrapped = s->memory_error = false;
    s->level = s->peak = 0;
    if (s->scatter_gather) {
        s->write = (TMCPointer) { .next_entry = s->dba };
        prefetch(s, &s->write);
        next_page(s, &s->write);
    } else if (s->kind == TMC_ETR) {
        s->write.address = s->dba;
    }
    s->read = s->write;
}
