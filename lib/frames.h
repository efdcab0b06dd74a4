/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Formatter frames. Pure logic: any context, no lock.
 *
 * A frame is 16 bytes. An odd byte is data. An even byte with bit 0 set changes
 * the ID; otherwise it is data, and its own bit 0 is kept in the last byte.
 * For an ID, that bit says that one more data byte belongs to the old ID.
 */
#ifndef CS_LIB_FRAMES_H
#define CS_LIB_FRAMES_H

#include <linux/bitops.h>
#include <linux/compiler.h>
#include <linux/types.h>

#define CS_FRAME_SIZE	16
#define CS_FRAME_DATA	15
#define CS_LAST_SLOT	(CS_FRAME_DATA - 1)
#define CS_NR_IDS	128
#define CS_ID_NULL	0
#define CS_ID_BYTE(id)	((id) << 1 | 1)

/* A 1 in each even byte of a word. */
#define CS_EVEN_BYTES	0x0001000100010001ULL
#define CS_ODD_MASK	(0xff00 * CS_EVEN_BYTES)

/* Sixteen bytes, to be kept in registers. */
struct cs_frame {
	u64 low, high;
};

static inline struct cs_frame cs_frame_load(const u8 *from)
{
	return (struct cs_frame){ get_unaligned_le64(from), get_unaligned_le64(from + 8) };
}

static inline void cs_frame_store(u8 *to, struct cs_frame frame)
{
	put_unaligned_le64(frame.low, to);
	put_unaligned_le64(frame.high, to + 8);
}

/* Byte @n of @frame. */
static inline u8 cs_frame_byte(struct cs_frame frame, unsigned int n)
{
	return (n < 8 ? frame.low : frame.high) >> (n % 8 * 8);
}

/* Whether the even byte @slot of @frame is an ID. */
static inline bool cs_frame_is_id(struct cs_frame frame, unsigned int slot)
{
	return cs_frame_byte(frame, slot) & 1;
}

/* Whether the byte after the ID in @slot still belongs to the old ID. */
static inline bool cs_frame_is_late(struct cs_frame frame, unsigned int slot)
{
	return slot < CS_LAST_SLOT && (frame.high >> (56 + slot / 2)) & 1;
}

/* Whether any byte of @frame is an ID. */
static inline bool cs_frame_has_id(struct cs_frame frame)
{
	return (frame.low | frame.high) & CS_EVEN_BYTES;
}

/* Whether byte 3 or byte 11 of @frame is zero, as it has to be for cs_frame_has_sync(). */
static inline bool cs_frame_may_have_sync(struct cs_frame frame)
{
	return unlikely(!(frame.low & 0xff000000)) || unlikely(!(frame.high & 0xff000000));
}

/*
 * However it is framed, an ETMv4's A-sync puts zeros in five odd bytes in a row, which are never
 * IDs. Whether @frame can have most of those: the last three or more at its start, the first three
 * or more at its end, or all in its middle.
 */
static __always_inline bool cs_frame_has_sync(struct cs_frame frame)
{
	u64 low = frame.low & CS_ODD_MASK, high = frame.high & CS_ODD_MASK;

	return !(low << 16) || !(high << 16) || !(low >> 16 | high << 32);
}

/* Keep the compiler from turning one multiplication into a row of additions. */
static inline u64 cs_factor(u64 factor)
{
	OPTIMIZER_HIDE_VAR(factor);
	return factor;
}

/*
 * Give each even byte its bit 0 back. The product has a copy of the last byte
 * every 15 bits, so that its bit n lies at 16n, and its bit n + 4 at 16n + 4.
 */
static inline struct cs_frame cs_frame_decode(struct cs_frame frame)
{
	u64 copies = (frame.high >> 56) * cs_factor(0x0000200040008001ULL);

	frame.low |= copies & CS_EVEN_BYTES;
	frame.high |= copies >> 4 & CS_EVEN_BYTES;
	return frame;
}

/* The reverse: make a frame of the first 15 bytes of @data. */
static inline struct cs_frame cs_frame_encode(struct cs_frame data)
{
	u64 low = data.low & CS_EVEN_BYTES, high = data.high & CS_EVEN_BYTES;
	u64 last = (low | high << 4) * cs_factor(0x0100020004000800ULL) & 0xffULL << 56;

	return (struct cs_frame){ data.low ^ low, (data.high & 0x00fefffefffefffeULL) | last };
}

/* The other IDs are the formatter's own: padding, flushes and triggers. */
static inline bool cs_id_is_source(u8 id)
{
	return id != CS_ID_NULL && id < 0x70;
}

/*
 * cs_unframe() for a frame that at most repeats the source's ID, which is in force, once.
 * Returns NULL for any other frame.
 */
static __always_inline u8 *cs_unframe_run(struct cs_frame frame, u8 *to)
{
	u64 low = frame.low & CS_EVEN_BYTES, high = frame.high & CS_EVEN_BYTES;
	u64 ids = low | high << 1;
	struct cs_frame data = cs_frame_decode(frame);
	u8 id_byte;

	if (likely(!cs_frame_has_id(frame))) {
		cs_frame_store(to, data);
		return to + CS_FRAME_DATA;
	}
	id_byte = (low ? frame.low : frame.high) >> __ffs64(low ?: high);
	if (ids & (ids - 1) || !cs_id_is_source(id_byte >> 1))
		return NULL;

	/* These become masks of the bytes before the ID. The others move down. */
	high -= !low;
	low--;
	cs_frame_store(to, (struct cs_frame){
		(data.low & low) | ((data.low >> 8 | data.high << 56) & ~low),
		(data.high & high) | (data.high >> 8 & ~high)
	});
	return to + CS_FRAME_DATA - 1;
}

/*
 * Put the bytes of a ring's one source in @frame at @to, which has room for 16. Returns
 * their end. *@ours says whether that source's ID is in force.
 */
static inline u8 *cs_unframe(struct cs_frame frame, bool *ours, u8 *to)
{
	u8 data[CS_FRAME_SIZE], *end = *ours ? cs_unframe_run(frame, to) : NULL;
	unsigned int slot;

	if (end)
		return end;
	if (!cs_frame_has_id(frame))
		return to;

	cs_frame_store(data, cs_frame_decode(frame));
	for (slot = 0; slot <= CS_LAST_SLOT; slot += 2) {
		bool odd_is_ours = *ours;

		if (cs_frame_is_id(frame, slot)) {
			*ours = cs_id_is_source(data[slot] >> 1);
			if (!cs_frame_is_late(frame, slot))
				odd_is_ours = *ours;
		} else if (*ours) {
			*to++ = data[slot];
		}
		if (odd_is_ours && slot < CS_LAST_SLOT)
			*to++ = data[slot + 1];
	}
	return to;
}

#endif
