/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Passing over ordinary trace with Advanced SIMD. Pure logic, for a caller that may use the vector
 * registers. The compiler uses none, so none is declared as clobbered.
 *
 * Each function takes the whole groups in @size bytes, of which there is at least one, and ends
 * with the first group that has a mark. *@marks gets a bit for each marked frame of that group. The
 * bit's number is the frame's offset, scaled down. The two that find return that group's offset,
 * or the last group's if none has a mark.
 */
#ifndef CS_LIB_SIMD_H
#define CS_LIB_SIMD_H

#include <linux/types.h>

#define CS_SIMD_GROUP		256UL
#define CS_SIMD_MARK_SCALE	4

#ifdef __aarch64__

/* Load a group, so that element n of every four is in v(n), v(n + 4), v(n + 8) or v(n + 12). */
#define CS_SIMD_GROUP_OP(op, type, at)					\
	".irp four, v0." type "-v3." type ", v4." type "-v7." type	\
	", v8." type "-v11." type ", v12." type "-v15." type "\n"	\
	op " {\\four}, [%[" at "]], #64\n"				\
	".endr\n"

/* Put in each byte of those four registers the OR of the two odd bytes of its word. */
#define CS_SIMD_PAIRS			\
	"orr v0.16b, v1.16b, v3.16b\n"	\
	"orr v4.16b, v5.16b, v7.16b\n"	\
	"orr v8.16b, v9.16b, v11.16b\n"	\
	"orr v12.16b, v13.16b, v15.16b\n"

/*
 * Go on to the next group, unless an element of v0, v4, v8 or v12 is zero. Then make a mark
 * of each of their words that has one.
 */
#define CS_SIMD_UNTIL_ZERO(type, element)			\
	"umin v1." type ", v0." type ", v4." type "\n"		\
	"umin v2." type ", v8." type ", v12." type "\n"		\
	"umin v1." type ", v1." type ", v2." type "\n"		\
	"uminv " element "1, v1." type "\n"			\
	"fmov %w[marks], s1\n"					\
	"cmp %[at], %[last]\n"					\
	"ccmp %w[marks], #0, #4, ls\n"				\
	"b.ne 1b\n"						\
	"cmeq v0." type ", v0." type ", #0\n"			\
	"cmeq v4." type ", v4." type ", #0\n"			\
	"cmeq v8." type ", v8." type ", #0\n"			\
	"cmeq v12." type ", v12." type ", #0\n"			\
	"umaxp v0.16b, v0.16b, v4.16b\n"			\
	"umaxp v8.16b, v8.16b, v12.16b\n"			\
	"umaxp v0.16b, v0.16b, v8.16b\n"			\
	"shrn v0.8b, v0.8h, #4\n"				\
	"fmov %[marks], d0\n"					\
	"and %[marks], %[marks], #0x1111111111111111\n"

/* Mark each frame's worth in which a doubleword begins with a word of zeros. */
static inline size_t cs_simd_find_words(const u8 *bytes, size_t size, u64 *marks)
{
	const u8 *at = bytes;

	asm volatile("1:" CS_SIMD_GROUP_OP("ld4", "4s", "at")
		     "umin v0.4s, v0.4s, v2.4s\n"
		     "umin v4.4s, v4.4s, v6.4s\n"
		     "umin v8.4s, v8.4s, v10.4s\n"
		     "umin v12.4s, v12.4s, v14.4s\n"
		     CS_SIMD_UNTIL_ZERO("4s", "s")
		     : [at] "+&r" (at), [marks] "=&r" (*marks)
		     : [last] "r" (bytes + size - CS_SIMD_GROUP) : "cc", "memory");
	return at - bytes - CS_SIMD_GROUP;
}

/* Mark each frame in which both odd bytes of a word are zero. */
static inline size_t cs_simd_find_pairs(const u8 *frames, size_t size, u64 *marks)
{
	const u8 *at = frames;

	asm volatile("1:" CS_SIMD_GROUP_OP("ld4", "16b", "at")
		     CS_SIMD_PAIRS CS_SIMD_UNTIL_ZERO("16b", "b")
		     : [at] "+&r" (at), [marks] "=&r" (*marks)
		     : [last] "r" (frames + size - CS_SIMD_GROUP) : "cc", "memory");
	return at - frames - CS_SIMD_GROUP;
}

/* Set bit 0 of just those bytes of register @to where register @n has an ID that v16 has not. */
#define CS_SIMD_FIND_IDS(to, n)					\
	"cmeq v" #to ".16b, v" #n ".16b, v16.16b\n"		\
	"bic v" #to ".16b, v" #n ".16b, v" #to ".16b\n"

/* The same, but add them to v17. */
#define CS_SIMD_NOTE_IDS(n)	CS_SIMD_FIND_IDS(18, n) "orr v17.16b, v17.16b, v18.16b\n"

/*
 * Copy the groups, and mark as cs_simd_find_pairs() does; but end before a group that has an ID
 * other than @id_byte, with no mark. Returns the bytes copied.
 */
static inline size_t cs_simd_copy_run(u8 *to, const u8 *frames, size_t size, u8 id_byte, u64 *marks)
{
	const u8 *at = frames;
	u8 *end = to;
	u64 others;

	asm volatile("dup v16.16b, %w[id]\n"
		     "1:" CS_SIMD_GROUP_OP("ld4", "16b", "at")
		     CS_SIMD_FIND_IDS(17, 0) CS_SIMD_NOTE_IDS(2) CS_SIMD_NOTE_IDS(4)
		     CS_SIMD_NOTE_IDS(6) CS_SIMD_NOTE_IDS(8) CS_SIMD_NOTE_IDS(10)
		     CS_SIMD_NOTE_IDS(12) CS_SIMD_NOTE_IDS(14)
		     "shl v18.16b, v17.16b, #7\n"
		     "umaxv b18, v18.16b\n"
		     "fmov %w[others], s18\n"
		     "cbnz %w[others], 2f\n"
		     CS_SIMD_GROUP_OP("st4", "16b", "to")
		     CS_SIMD_PAIRS CS_SIMD_UNTIL_ZERO("16b", "b")
		     "2:"
		     : [at] "+&r" (at), [to] "+&r" (end), [others] "=&r" (others),
		       [marks] "=&r" (*marks)
		     : [last] "r" (frames + size - CS_SIMD_GROUP), [id] "r" (id_byte)
		     : "cc", "memory");
	if (others)
		*marks = 0;
	return end - to;
}

#else

/* No caller here may use vector registers. */
static inline size_t cs_simd_find_words(const u8 *bytes, size_t size, u64 *marks) { return 0; }
static inline size_t cs_simd_find_pairs(const u8 *frames, size_t size, u64 *marks) { return 0; }
static inline size_t cs_simd_copy_run(u8 *to, const u8 *frames, size_t size, u8 id_byte, u64 *marks)
{
	*marks = 0;
	return 0;
}

#endif
#endif
