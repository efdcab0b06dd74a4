// SPDX-License-Identifier: GPL-2.0
/* A component keeps the registers and interrupts of its _CRS, unless the board needs those. */

#include "graft.h"

#define LARGE_ITEM	0x80
#define MEMORY32	0x85
#define MEMORY32_FIXED	0x86
#define DWORD_SPACE	0x87
#define INTERRUPT	0x89
#define QWORD_SPACE	0x8a
#define EXTENDED_SPACE	0x8b

/* The CPUs have physical addresses of 40 bits. */
#define ADDRESS_LIMIT	(1ULL << 40)
#define SPARE_START	0x40000000ULL
#define SPARE_END	0x80000000ULL
#define SPARE_STEP	0x10000
#define INTERRUPT_LIMIT	256

/* Where a descriptor of memory has its fields, each of @width bytes. 0 means that it has none. */
static const struct layout {
	uint8_t tag, width, space_type, minimum, maximum, length;
} layouts[] = {
	{ MEMORY32, 4, 0, 4, 8, 16 },
	{ MEMORY32_FIXED, 4, 0, 4, 0, 8 },
	{ DWORD_SPACE, 4, 3, 10, 14, 22 },
	{ QWORD_SPACE, 8, 3, 14, 22, 38 },
	{ EXTENDED_SPACE, 8, 3, 16, 24, 40 },
};

/* The table's own blocks and interrupts, onto which nothing may be moved. */
static GArray *taken;
static bool interrupt_taken[INTERRUPT_LIMIT];

static uint64_t load(const uint8_t *at, unsigned int width)
{
	return width ? load(at + 1, width - 1) << 8 | *at : 0;
}

static void store(uint8_t *at, unsigned int width, uint64_t value)
{
	for (; width--; value >>= 8)
		*at++ = value;
}

static size_t item_size(const uint8_t *item)
{
	return *item & LARGE_ITEM ? 3 + load(item + 1, 2) : 1U + (*item & 7);
}

/* Return the whole descriptor of @part after @item, or from NULL the first; or NULL. */
static uint8_t *next_item(const struct node *part, uint8_t *item)
{
	const GByteArray *all = is_a(part->objects[CRS], BUFFER) ? part->objects[CRS]->buffer : NULL;
	size_t left;

	if (!all || !all->len)
		return NULL;
	item = item ? item + item_size(item) : all->data;
	left = all->data + all->len - item;
	return left >= 3 && item_size(item) <= left ? item : NULL;
}

static const struct layout *memory_layout(const uint8_t *item)
{
	for (const struct layout *l = layouts; l < layouts + G_N_ELEMENTS(layouts); l++)
		if (*item == l->tag && item_size(item) >= (size_t)l->length + l->width &&
		    !(l->space_type && item[l->space_type]))
			return l;
	return NULL;
}

/* The size is 0 unless @item describes memory. */
static struct block block_of(const uint8_t *item)
{
	const struct layout *l = memory_layout(item);

	if (!l)
		return (struct block){};
	return (struct block){ load(item + l->minimum, l->width), load(item + l->length, l->width) };
}

/* Return where @item has its first interrupt, or NULL. */
static uint8_t *interrupt_of(uint8_t *item)
{
	return *item == INTERRUPT && item_size(item) >= 9 ? item + 5 : NULL;
}

void read_resources(struct node *part)
{
	part->size = part->interrupt = 0;
	for (uint8_t *item = NULL; (item = next_item(part, item));) {
		if (!part->size) {
			part->address = block_of(item).start;
			part->size = block_of(item).size;
		}
		if (!part->interrupt && interrupt_of(item))
			part->interrupt = load(interrupt_of(item), 4);
	}
}

static void reserve(uint8_t *item)
{
	struct block block = block_of(item);

	if (block.size)
		g_array_append_val(taken, block);
	if (interrupt_of(item) && load(interrupt_of(item), 4) < INTERRUPT_LIMIT)
		interrupt_taken[load(interrupt_of(item), 4)] = true;
}

static bool is_free(struct block block)
{
	for (unsigned int i = 0; i < taken->len; i++)
		if (overlap(block, g_array_index(taken, struct block, i)))
			return false;
	return !base_has_address(block);
}

static void place_block(const struct node *part, uint8_t *item)
{
	static uint64_t next = SPARE_START;
	const struct layout *l = memory_layout(item);
	struct block block = block_of(item);

	if (!block.size || (block.start < ADDRESS_LIMIT && !base_has_address(block)))
		return;
	for (block.start = next; !is_free(block) && block.start < SPARE_END;)
		block.start += SPARE_STEP;
	if (block.size > SPARE_END - block.start)
		refuse("%s: there is no room to move its registers to", part->path);
	next = block.start + (block.size + SPARE_STEP - 1) / SPARE_STEP * SPARE_STEP;

	store(item + l->minimum, l->width, block.start);
	if (l->maximum)
		store(item + l->maximum, l->width, block.start + block.size - 1);
	note("register blocks moved below 1 TiB, out of RAM or off another device", part->path);
}

static void place_interrupt(const struct node *part, uint8_t *at)
{
	uint32_t interrupt = load(at, 4);

	if (interrupt >= FIRST_SPI && interrupt < INTERRUPT_LIMIT && !base_has_interrupt(interrupt))
		return;
	interrupt = FIRST_SPI;
	while (interrupt_taken[interrupt] || base_has_interrupt(interrupt))
		if (++interrupt == INTERRUPT_LIMIT)
			refuse("%s: there is no interrupt left for it", part->path);
	interrupt_taken[interrupt] = true;
	store(at, 4, interrupt);
	note("interrupts moved to one that the board has free", part->path);
}

void place_resources(void)
{
	taken = g_array_new(false, false, sizeof(struct block));
	FOR_EACH(struct node, part, parts)
		for (uint8_t *item = NULL; (item = next_item(part, item));)
			reserve(item);

	FOR_EACH(struct node, part, parts) {
		for (uint8_t *item = NULL; (item = next_item(part, item));) {
			place_block(part, item);
			if (interrupt_of(item))
				place_interrupt(part, interrupt_of(item));
		}
		read_resources(part);
	}
}
