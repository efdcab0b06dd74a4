// SPDX-License-Identifier: GPL-2.0
/* The slow way, through OpenCSD's full decoder: for ETMv3, PTM, and tracers that speculate. */
#include <sys/param.h>

#include "decode/source.h"

#define READ_SIZE	(16 << 10)

/* One instruction at a time, since OpenCSD would keep more across an exec. */
static uint32_t read_code(const void *data, const ocsd_vaddr_t address,
			  const ocsd_mem_space_acc_t space, const uint32_t wanted, uint8_t *to)
{
	struct follower *follower = (struct follower *)data;
	uint32_t given = MIN(wanted, 4);
	const uint8_t *bytes;
	size_t size;

	(void)space;
	if (!follower->task)
		return 0;
	follower_find_region(follower, address);
	bytes = image_bytes(follower->image, address - follower->bias, &size);
	if (!bytes)
		return 0;
	memset(to, 0, given);
	memcpy(to, bytes, MIN(size, given));
	return given;
}

static void take_range(struct follower *follower, const ocsd_generic_trace_elem *range)
{
	uint64_t address = range->st_addr;

	follower->is_thumb = range->isa == ocsd_isa_thumb2;
	follower->position = AT_ADDRESS;
	while (address < range->en_addr) {
		struct block *block = follower_locate(follower, address, follower->is_thumb);
		bool is_taken;

		if (block->kind == BLOCK_UNREADABLE) {
			steps_add_unreadable(follower, address);
			follower->position = AT_UNKNOWN;
			return;
		}
		if (range->en_addr < follower->bias + block->end)
			block = block_part(block, range->en_addr - follower->bias);
		address = follower->bias + block->end;
		is_taken = address == range->en_addr && block->kind >= BLOCK_JUMP &&
			   range->last_instr_exec;
		steps_add(follower, block, is_taken);
		follower->address = is_taken ? follower->bias + block->target : address;
		if (is_taken && block->is_indirect)
			follower->position = AT_UNKNOWN;
		else if (is_taken)
			follower->is_thumb = block->target_isa == ISA_T32;
	}
}

/* OpenCSD's elements do not tell where an ETMv3's branch went if no instruction ran there. */
static void watch_etm3(const void *data, const ocsd_datapath_op_t operation,
		       const ocsd_trc_index_t index, const void *any, const uint32_t size,
		       const uint8_t *bytes)
{
	const ocsd_etmv3_pkt *packet = any;

	(void)index;
	(void)size;
	(void)bytes;
	if (operation == OCSD_OP_DATA && packet->type == ETM3_PKT_BRANCH_ADDRESS &&
	    !packet->exception.bits.present)
		((struct follower *)data)->target = packet->addr.val |
						    (packet->curr_isa == ocsd_isa_thumb2);
}

static void take_exception(struct follower *follower, const ocsd_generic_trace_elem *element)
{
	static const uint8_t from_etm3[16] = {
		[9] = EXCEPTION_TRAP, [10] = EXCEPTION_CALL, [11] = EXCEPTION_INSTRUCTION_FAULT,
		[12] = EXCEPTION_DATA_FAULT, [14] = EXCEPTION_IRQ, [15] = EXCEPTION_FIQ,
	};
	unsigned int type = element->exception_number;

	if (follower->part.tracer->protocol == PROTOCOL_ETM3)
		type = from_etm3[type % ARRAY_SIZE(from_etm3)];
	if (element->excep_ret_addr) {
		follower->position = AT_ADDRESS;
		follower->address = element->en_addr;
	} else if (tracer_is_etm3(follower->part.tracer) && follower->steps.count &&
		   LAST(follower->steps)->is_taken && LAST(follower->steps)->block->is_indirect) {
		follower->position = AT_ADDRESS;
		follower->address = follower->target & ~1U;
		follower->is_thumb = follower->target & 1;
	}
	follower_except(follower, type);
}

static void take_context(struct follower *follower, const ocsd_pe_context *context)
{
	enum context where = tracer_context(follower->part.tracer);

	if (follower->part.tracer->protocol == PROTOCOL_ETM3)
		return;
	follower_leave(follower);
	follower->context = (context->exception_level & CONTEXT_LEVEL) |
			    (context->bits64 ? CONTEXT_IS_64_BIT : 0);
	follower_switch(follower, where == CONTEXT_EL1 ? context->context_id :
				  where == CONTEXT_EL2 ? context->vmid : 0);
}

static void take_trace_on(struct follower *follower, const ocsd_generic_trace_elem *element)
{
	if (element->trace_on_reason == TRACE_ON_OVERFLOW)
		follower_lose(follower, GAP_OVERFLOW);
	follower_leave(follower);
	follower->position = AT_UNKNOWN;
	follower->was_off = true;
	follower->is_fresh = true;
}

static ocsd_datapath_resp_t take_element(const void *data, const ocsd_trc_index_t index,
					 const uint8_t id, const ocsd_generic_trace_elem *element)
{
	struct follower *follower = (struct follower *)data;
	const struct clock *clock = &follower->decoding->clock;

	(void)index;
	(void)id;
	if (element->elem_type == OCSD_GEN_TRC_ELEM_PE_CONTEXT)
		take_context(follower, &element->context);
	else if (element->elem_type == OCSD_GEN_TRC_ELEM_TRACE_ON)
		take_trace_on(follower, element);
	else if (element->elem_type == OCSD_GEN_TRC_ELEM_TIMESTAMP && clock->has_times)
		steps_stamp(follower, clock_time(clock, element->timestamp));
	if (!follower->task)
		return OCSD_RESP_CONT;
	if (element->elem_type == OCSD_GEN_TRC_ELEM_INSTR_RANGE) {
		take_range(follower, element);
	} else if (element->elem_type == OCSD_GEN_TRC_ELEM_EXCEPTION) {
		take_exception(follower, element);
	} else if (element->elem_type == OCSD_GEN_TRC_ELEM_ADDR_NACC) {
		follower_find_region(follower, element->st_addr);
		steps_add_unreadable(follower, element->st_addr);
		follower->position = AT_UNKNOWN;
	}
	return OCSD_RESP_CONT;
}

static dcd_tree_handle_t tree_for(struct follower *follower)
{
	struct tree wanted = { follower->part.tracer, is_raw(&follower->part.piece), NULL };

	for_each(tree, follower->full)
		if (tree->tracer == wanted.tracer && tree->is_raw == wanted.is_raw)
			return tree->handle;
	wanted.handle = tree_of_elements(wanted.tracer, wanted.is_raw, take_element, read_code,
					 follower);
	if (tracer_is_etm3(wanted.tracer) && !wanted.is_raw)
		tree_watch(wanted.handle, wanted.tracer, watch_etm3, follower);
	*PUSH(follower->full) = wanted;
	return wanted.handle;
}

/* Decode all of the follower's piece. */
void follow_whole(struct follower *follower)
{
	const struct piece *piece = &follower->part.piece;
	uint64_t total = piece->size - (is_raw(piece) ? 0 : piece->size % FRAME_SIZE);
	dcd_tree_handle_t tree = tree_for(follower);
	uint8_t bytes[READ_SIZE];

	tree_reset(tree);
	follower->next_time = 0;
	if (follower->part.tracer->protocol == PROTOCOL_ETM3) {
		follower->context = 0;
		follower_switch(follower, 0);
	}
	for (uint64_t at = 0; at < total; at += READ_SIZE) {
		size_t size = MIN(total - at, READ_SIZE);

		if (recording_read(follower->decoding->recording, bytes, size,
				   piece->position + at) &&
		    tree_feed(tree, at, bytes, size))
			continue;
		follower_lose(follower, GAP_DAMAGED);
		tree_reset(tree);
	}
	tree_end(tree);
}
