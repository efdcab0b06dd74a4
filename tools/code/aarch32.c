// SPDX-License-Identifier: GPL-2.0
/*
 * The blocks of A32 and T32 code. OpenCSD knows which of their many instructions are branches,
 * but tells only by decoding. So it gets a trace that begins at the block and takes two branches.
 */
#include <sys/param.h>

#include "code/image.h"
#include "tracer.h"

#define TRCIDR1_ETM4_3		0x4100f433
#define ADDRESS_WITH_CONTEXT	0x82
#define CONTEXT_NON_SECURE	0x20
#define ATOM_E			0xf7

struct prober {
	dcd_tree_handle_t tree;
	const struct image *image;
	ocsd_generic_trace_elem elements[2];
	size_t count;
};

static ocsd_datapath_resp_t take_element(const void *data, const ocsd_trc_index_t index,
					 const uint8_t id, const ocsd_generic_trace_elem *element)
{
	struct prober *prober = (struct prober *)data;

	(void)index;
	(void)id;
	if (prober->count < ARRAY_SIZE(prober->elements) &&
	    (element->elem_type == OCSD_GEN_TRC_ELEM_INSTR_RANGE ||
	     element->elem_type == OCSD_GEN_TRC_ELEM_ADDR_NACC))
		prober->elements[prober->count++] = *element;
	return OCSD_RESP_CONT;
}

static uint32_t read_code(const void *data, const ocsd_vaddr_t address,
			  const ocsd_mem_space_acc_t space, const uint32_t wanted, uint8_t *to)
{
	size_t size;
	const uint8_t *bytes = image_bytes(((const struct prober *)data)->image, address, &size);

	(void)space;
	if (!bytes)
		return 0;
	/* OpenCSD reads four bytes even where the last instruction has two. */
	memset(to, 0, wanted);
	memcpy(to, bytes, MIN(size, wanted));
	return MIN(MAX(size, 4), wanted);
}

static struct prober *prober_of(struct image *image)
{
	static const struct tracer tracer = {
		.protocol = PROTOCOL_ETM4,
		.registers = { [ETM4_IDR1] = TRCIDR1_ETM4_3, [ETM4_IDR2] = TRCIDR2_WFXMODE | 8 },
	};

	if (!image->prober) {
		image->prober = allocate(1, sizeof(*image->prober));
		image->prober->image = image;
		image->prober->tree = tree_of_elements(&tracer, true, take_element, read_code,
						       image->prober);
	}
	return image->prober;
}

static void probe(struct prober *prober, uint32_t address, bool is_thumb)
{
	const uint8_t trace[] = {
		[11] = 0x80,		/* A-Sync */
		0x01, 0x00,		/* Trace Info */
		0x04,			/* Trace On */
		ADDRESS_WITH_CONTEXT + is_thumb,
		address >> (is_thumb ? 1 : 2) & 0x7f,
		is_thumb ? address >> 8 : address >> 9 & 0x7f,
		address >> 16, address >> 24, CONTEXT_NON_SECURE,
		ATOM_E, ATOM_E,
	};

	prober->count = 0;
	tree_reset(prober->tree);
	tree_feed(prober->tree, 0, trace, sizeof(trace));
}

static enum block_kind kind_of(const ocsd_generic_trace_elem *range)
{
	if (range->last_i_type == OCSD_INSTR_OTHER)
		return BLOCK_PLAIN;
	if (range->last_i_type == OCSD_INSTR_WFI_WFE)
		return BLOCK_WAIT;
	if (range->last_i_type != OCSD_INSTR_BR && range->last_i_type != OCSD_INSTR_BR_INDIRECT)
		return BLOCK_BARRIER;
	if (range->last_i_subtype == OCSD_S_INSTR_BR_LINK)
		return BLOCK_CALL;
	return range->last_i_subtype == OCSD_S_INSTR_V7_IMPLIED_RET ? BLOCK_RETURN : BLOCK_JUMP;
}

/* Whether the direct call that ends @block is a BLX, which changes the instruction set. */
static bool exchanges(const struct image *image, const struct block *block)
{
	size_t size;
	const uint8_t *bytes = image_bytes(image, last_of(block), &size);

	return size >= 4 && (block->isa == ISA_A32 ? bytes[3] >> 1 == 0x7d : !(bytes[3] & 0x10));
}

/* Fill in @block, which has its start and its instruction set. Returns false if it has no code. */
bool aarch32_describe(struct image *image, struct block *block)
{
	const ocsd_generic_trace_elem *range;
	struct prober *prober;
	size_t size;

	if (block->start > UINT32_MAX || !image_bytes(image, block->start, &size))
		return false;
	prober = prober_of(image);
	probe(prober, block->start, block->isa == ISA_T32);
	range = &prober->elements[0];
	if (!prober->count || range->elem_type != OCSD_GEN_TRC_ELEM_INSTR_RANGE ||
	    range->en_addr - block->start - 1 >= size)
		return false;
	block->end = range->en_addr;
	block->count = range->num_instr_range;
	block->last_size = range->last_instr_sz;
	block->kind = kind_of(range);
	block->is_conditional = range->last_instr_cond;
	block->is_indirect = range->last_i_type == OCSD_INSTR_BR_INDIRECT;
	block->target = block->end;
	if (range->last_i_type != OCSD_INSTR_BR)
		return true;
	block->target = (uint32_t)prober->elements[1].st_addr;
	if (block->kind == BLOCK_CALL && exchanges(image, block))
		block->target_isa = block->isa == ISA_A32 ? ISA_T32 : ISA_A32;
	return true;
}
