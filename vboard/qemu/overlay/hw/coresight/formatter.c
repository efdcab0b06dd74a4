/*
 * Arm CoreSight formatter: packs several sources into 16-byte frames
 *
 * An even byte holds either a new ID, marked by bit 0, or data whose bit 0 is
 * kept in the last byte. Odd bytes are data. For an ID, the bit in the last
 * byte says that one more byte of the old source follows.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "formatter.h"

#define FLAGS (CS_FRAME_SIZE - 1)
#define ID_NULL 0x00
#define BYPASS_END 0x01

/*
 * As in captures from Juno, a lone source is named again this often, in each
 * of a frame's first four even bytes alike.
 */
#define ID_PERIOD_FRAMES 8
#define ID_PLACES 4

void cs_formatter_start(CSFormatter *f, bool bypass,
                        void (*emit)(CSFormatter *f, const uint8_t *frame))
{
    *f = (CSFormatter) { .emit = emit, .bypass = bypass, .id = ID_NULL };
}

size_t cs_formatter_room(const CSFormatter *f, size_t frames)
{
    /* Each frame may lose a byte to a repeated ID, and one more to a change. */
    size_t slots = (frames + 1) * (FLAGS - 1);

    return slots > f->position + 2 ? slots - f->position - 2 : 0;
}

static void advance(CSFormatter *f)
{
    if (++f->position == (f->bypass ? CS_FRAME_SIZE : FLAGS)) {
        f->emit(f, f->frame);
        f->position = 0;
        f->frame[FLAGS] = 0;
        f->frames_since_id++;
    }
}

static void put_data(CSFormatter *f, uint8_t byte)
{
    if (f->position % 2 || f->bypass) {
        f->frame[f->position] = byte;
    } else {
        f->frame[f->position] = byte & ~1;
        f->frame[FLAGS] |= (byte & 1) << f->position / 2;
    }
    advance(f);
}

static void put_id(CSFormatter *f, uint8_t id)
{
    unsigned even = f->position & ~1;
    uint8_t flag = 1 << even / 2;

    if (even != f->position) {
        /* The ID takes the place of the last byte, which moves behind it. */
        f->frame[even + 1] = f->frame[even] | !!(f->frame[FLAGS] & flag);
        f->frame[FLAGS] |= flag;
    }
    f->frame[even] = id << 1 | 1;
    f->id = id;
    f->frames_since_id = 0;
    advance(f);
}

static bool repeat_is_due(const CSFormatter *f)
{
    return f->frames_since_id >= ID_PERIOD_FRAMES &&
           f->position >= 2 * (f->repeats % ID_PLACES);
}

void cs_formatter_put(CSFormatter *f, uint8_t id, const uint8_t *data,
                      size_t len)
{
    for (size_t i = 0; i < len; i++) {
        if ((id != f->id || repeat_is_due(f)) && !f->bypass) {
            f->repeats += id == f->id;
            put_id(f, id);
        }
        put_data(f, data[i]);
    }
}

static void pad(CSFormatter *f)
{
    while (f->position) {
        put_data(f, 0);
    }
}

void cs_formatter_flush(CSFormatter *f)
{
    if (f->position && !f->bypass) {
        put_id(f, ID_NULL);
        pad(f);
    }
}

void cs_formatter_pad_frame(CSFormatter *f)
{
    if (f->id == ID_NULL || f->bypass) {
        put_data(f, 0);
    } else {
        put_id(f, ID_NULL);
    }
    pad(f);
}

void cs_formatter_stop(CSFormatter *f)
{
    if (f->bypass) {
        put_data(f, BYPASS_END);
        pad(f);
    } else {
        cs_formatter_flush(f);
    }
}
