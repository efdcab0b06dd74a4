/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the functions of lib/simd.h have to do, in C. The unit tests use these in their place, and
 * tests/tools/simd.c compares the two.
 */
#ifndef UNIT_SIMD_H
#define UNIT_SIMD_H

#ifndef CS_LIB_SIMD_H
#define CS_LIB_SIMD_H
#define CS_SIMD_GROUP		256UL
#define CS_SIMD_MARK_SCALE	4
#define cs_simd_find_words	plain_find_words
#define cs_simd_find_pairs	plain_find_pairs
#define cs_simd_copy_run	plain_copy_run
#endif

/* Mark each frame in which one of every @stride words has no bit of @mask. */
static inline size_t plain_find(const u8 *bytes, size_t size, u64 *marks, size_t stride, u32 mask)
{
	for (size_t group = 0;; group += CS_SIMD_GROUP) {
		*marks = 0;
		for (size_t n = 0; n < CS_SIMD_GROUP; n += 4 * stride) {
			const u8 *at = bytes + group + n;

			if (!((at[0] | at[1] << 8 | at[2] << 16 | (u32)at[3] << 24) & mask))
				*marks |= 1ULL << n / 16 * 16 / CS_SIMD_MARK_SCALE;
		}
		if (*marks || group + 2 * CS_SIMD_GROUP > size)
			return group;
	}
}

static inline size_t plain_find_words(const u8 *bytes, size_t size, u64 *marks)
{
	return plain_find(bytes, size, marks, 2, 0xffffffff);
}

static inline size_t plain_find_pairs(const u8 *frames, size_t size, u64 *marks)
{
	return plain_find(frames, size, marks, 1, 0xff00ff00);
}

static inline size_t plain_copy_run(u8 *to, const u8 *frames, size_t size, u8 id_byte, u64 *marks)
{
	size_t n = 0;

	while (n + 2 <= size && (!(frames[n] & 1) || frames[n] == id_byte))
		n += 2;
	n -= n % CS_SIMD_GROUP;
	*marks = 0;
	if (n)
		n = plain_find_pairs(frames, n, marks) + CS_SIMD_GROUP;
	memcpy(to, frames, n);
	return n;
}

#endif
