// SPDX-License-Identifier: GPL-2.0
/* simd SEED ROUNDS: compare the module's vector code with its definition, on random bytes. */

/* As in the kernel, the compiler keeps nothing in the vector registers. */
#pragma GCC target("general-regs-only")

#include <err.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

typedef uint8_t u8;
typedef uint32_t u32;
typedef uint64_t u64;

#include "lib/simd.h"
#include "tests/unit/simd.h"

#define SIZE	2048

int main(int argc, char **argv)
{
	static u8 bytes[SIZE], copy[SIZE], expected[SIZE];

	if (argc != 3)
		errx(2, "usage: simd SEED ROUNDS");
	srandom(atoi(argv[1]));
	for (int round = atoi(argv[2]); round > 0; round--) {
		size_t size = SIZE - random() % (SIZE - CS_SIMD_GROUP + 1);
		size_t place = random() % (SIZE - 8);
		u64 marks, plain_marks;
		u8 id = random() | 1;

		for (size_t i = 0; i < SIZE; i++)
			bytes[i] = i % 2 ? 1 + random() % 255 : random() % 9 ? random() & ~1 : id;
		memset(bytes + place, 0, random() % 9);
		memset(bytes + random() % (SIZE - 40), 0, random() % 2 * 40);
		bytes[random() % SIZE] = random();
		memset(copy, round, SIZE);
		memset(expected, round, SIZE);

		if (cs_simd_find_words(bytes, size, &marks) != plain_find_words(bytes, size, &plain_marks) ||
		    marks != plain_marks)
			errx(1, "cs_simd_find_words() differs in round %d", round);
		if (cs_simd_find_pairs(bytes, size, &marks) != plain_find_pairs(bytes, size, &plain_marks) ||
		    marks != plain_marks)
			errx(1, "cs_simd_find_pairs() differs in round %d", round);
		if (cs_simd_copy_run(copy, bytes, size, id, &marks) !=
		    plain_copy_run(expected, bytes, size, id, &plain_marks) ||
		    marks != plain_marks || memcmp(copy, expected, SIZE))
			errx(1, "cs_simd_copy_run() differs in round %d", round);
	}
	return 0;
}
