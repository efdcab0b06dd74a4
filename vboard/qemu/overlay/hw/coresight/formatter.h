/*
 * Arm CoreSight formatter: packs several sources into 16-byte frames
 *
 * The functions run in any context, under whatever lock guards the formatter.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef HW_CORESIGHT_FORMATTER_H
#define HW_CORESIGHT_FORMATTER_H

#define CS_FRAME_SIZE 16

typedef struct CSFormatter CSFormatter;
struct CSFormatter {
    void (*emit)(CSFormatter *f, const uint8_t *frame);
    bool bypass;                /* no frames: the bytes as they come */
    uint8_t id;
    unsigned frames_since_id;
    unsigned repeats;
    unsigned position;
    uint8_t frame[CS_FRAME_SIZE];
};

/* Empty @f. It will call @emit with each finished frame. */
void cs_formatter_start(CSFormatter *f, bool bypass,
                        void (*emit)(CSFormatter *f, const uint8_t *frame));

/* Return how many bytes of one source finish no more than @frames frames. */
size_t cs_formatter_room(const CSFormatter *f, size_t frames);

/* Add @len bytes from source @id. */
void cs_formatter_put(CSFormatter *f, uint8_t id, const uint8_t *data,
                      size_t len);

/* Finish the frame with padding. In bypass there is nothing to pad with. */
void cs_formatter_flush(CSFormatter *f);

/* Add a whole frame of padding, after a finished frame. */
void cs_formatter_pad_frame(CSFormatter *f);

/* Finish the stream, leaving nothing behind. */
void cs_formatter_stop(CSFormatter *f);

#endif
