// SPDX-License-Identifier: GPL-2.0
/* An image's blocks. Each is worked out once, which is what makes decoding fast. */
#include <sys/param.h>

#include "code/image.h"

/* So that no block runs through megabytes of data. */
#define MAX_BLOCK_SIZE		4096
/* How far before an SVC its number is looked for. */
#define MAX_SYSCALL_DISTANCE	96

#define A64_SVC(i)		(((i) & 0xffe0001f) == 0xd4000001)
#define A64_MOVZ_X8(i)		(((i) & 0x7fe0001f) == 0x52800008)
#define A64_RD(i)		((i) & 0x1f)

/* The instructions that have an atom. The first row that fits counts. */
static const struct {
	uint32_t mask, value;
	uint8_t kind;
	bool is_conditional;
	uint8_t shift, bits;		/* of the offset of a direct branch */
} a64[] = {
	{ 0xfc000000, 0x14000000, BLOCK_JUMP, false, 0, 26 },	/* B */
	{ 0xfc000000, 0x94000000, BLOCK_CALL, false, 0, 26 },	/* BL */
	{ 0xff000000, 0x54000000, BLOCK_JUMP, true, 5, 19 },	/* B.cond, BC.cond */
	{ 0x7e000000, 0x34000000, BLOCK_JUMP, true, 5, 19 },	/* CBZ, CBNZ */
	{ 0x7e000000, 0x36000000, BLOCK_JUMP, true, 5, 14 },	/* TBZ, TBNZ */
	{ 0x7e000000, 0x74000000, BLOCK_JUMP, true, 5, 9 },	/* CB<cc>, CBB<cc>, CBH<cc> */
	{ 0xfeff0000, 0xd61f0000, BLOCK_JUMP, false, 0, 0 },	/* BR, BRAA and the like */
	{ 0xfeff0000, 0xd63f0000, BLOCK_CALL, false, 0, 0 },	/* BLR, BLRAA and the like */
	{ 0xffff0000, 0xd65f0000, BLOCK_RETURN, false, 0, 0 },	/* RET, RETAA and the like */
	{ 0xffc0001f, 0x5500001f, BLOCK_RETURN, false, 0, 0 },	/* RETAASPPC, RETABSPPC */
	{ 0xffff0000, 0xd69f0000, BLOCK_ERET, false, 0, 0 },	/* ERET, ERETAA, ERETAB */
	{ 0xfffff0ff, 0xd50330df, BLOCK_BARRIER, false, 0, 0 },	/* ISB */
	{ 0xffffffe0, 0xd5233060, BLOCK_BARRIER, false, 0, 0 },	/* TSTART */
	{ 0xffffffdf, 0xd503205f, BLOCK_WAIT, false, 0, 0 },	/* WFE, WFI */
	{ 0xffffffc0, 0xd5031000, BLOCK_WAIT, false, 0, 0 },	/* WFET, WFIT */
};

static uint32_t word_at(const uint8_t *bytes)
{
	uint32_t word;

	memcpy(&word, bytes, sizeof(word));
	return word;
}

static bool ends_a64_block(struct block *block, uint32_t opcode)
{
	for (size_t i = 0; i < ARRAY_SIZE(a64); i++) {
		int unused = 32 - a64[i].bits;

		if ((opcode & a64[i].mask) != a64[i].value)
			continue;
		block->kind = a64[i].kind;
		block->is_conditional = a64[i].is_conditional;
		block->is_indirect = block->kind >= BLOCK_JUMP && !a64[i].bits;
		block->target = block->end;
		if (a64[i].bits)
			block->target +=
				4 * ((int32_t)(opcode >> a64[i].shift << unused) >> unused) - 4;
		return true;
	}
	return false;
}

static bool a64_describe(const struct image *image, struct block *block)
{
	size_t size;
	const uint8_t *bytes = image_bytes(image, block->start, &size);

	block->last_size = 4;
	block->end = block->start;
	for (size_t at = 0; at + 4 <= MIN(size, MAX_BLOCK_SIZE); at += 4) {
		block->count++;
		block->end += 4;
		if (ends_a64_block(block, word_at(bytes + at)))
			break;
	}
	return block->count;
}

static struct block **slot_of(const struct image *image, uint64_t address, enum isa isa)
{
	size_t n = block_slot(image, address);

	while (image->blocks[n] &&
	       (image->blocks[n]->start != address || image->blocks[n]->isa != isa))
		n = (n + 1) & image->mask;
	return &image->blocks[n];
}

static void enlarge(struct image *image)
{
	struct block **old = image->blocks;
	size_t count = image->mask + 1;

	image->mask = 4 * count - 1;
	image->blocks = allocate(4 * count, sizeof(*old));
	for (size_t n = 0; n < count; n++)
		if (old[n])
			*slot_of(image, old[n]->start, old[n]->isa) = old[n];
	free(old);
}

/* The slow half of block_at(). */
struct block *block_make(struct image *image, uint64_t address, enum isa isa)
{
	struct block made = { .start = address, .isa = isa, .target_isa = isa };
	struct block *block = *slot_of(image, address, isa);

	if (block)
		return block;
	if (address % (isa == ISA_T32 ? 2 : 4))
		return image->unreadable;
	if (image->elf && (isa == ISA_A64 ? image->is_32_bit : !image->is_32_bit))
		return image->unreadable;
	if (!(isa == ISA_A64 ? a64_describe(image, &made) : aarch32_describe(image, &made)))
		return image->unreadable;
	block = allocate(1, sizeof(*block));
	*block = made;
	block->function = function_at(image, address);
	if (4 * ++image->nr_blocks > image->mask)
		enlarge(image);
	*slot_of(image, address, isa) = block;
	return block;
}

/* Return the first part of the block @whole, up to @end, which lies within it. */
struct block *block_part(struct block *whole, uint64_t end)
{
	struct block *part = whole->parts;
	const uint8_t *bytes;
	size_t size;

	while (part && part->end != end)
		part = part->parts;
	if (part)
		return part;
	part = allocate(1, sizeof(*part));
	*part = (struct block){
		.function = whole->function, .start = whole->start, .end = end, .isa = whole->isa,
		.kind = BLOCK_PLAIN, .parts = whole->parts,
	};
	whole->parts = part;
	bytes = image_bytes(whole->function->image, whole->start, &size);
	for (size_t at = 0; at < end - whole->start; at += part->last_size, part->count++)
		part->last_size = whole->isa == ISA_T32 && bytes[at + 1] < 0xe8 ? 2 : 4;
	return part;
}

/* Return the number of the system call that the last instruction of @block makes, or -1. */
int syscall_before(const struct block *block)
{
	const struct function *function = block->function;
	uint64_t last = last_of(block);

	if (block->isa != ISA_A64 || block->kind != BLOCK_PLAIN)
		return -1;
	for (uint64_t at = last - 4; at >= function->start && last - at <= MAX_SYSCALL_DISTANCE;
	     at -= 4) {
		size_t size;
		const uint8_t *bytes = image_bytes(function->image, at, &size);
		uint32_t opcode = size >= 4 ? word_at(bytes) : 0;

		if (A64_MOVZ_X8(opcode))
			return opcode >> 5 & 0xffff;
		if (!opcode || A64_RD(opcode) == 8 || A64_SVC(opcode))
			break;
	}
	return -1;
}
