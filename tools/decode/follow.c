// SPDX-License-Identifier: GPL-2.0
/* Walking the code with the packets of an ETMv4 or an ETE that does not speculate. */
#include <sys/param.h>

#include "decode/source.h"

static void go_to(struct follower *follower, uint64_t address, bool is_thumb)
{
	follower->block = NULL;
	follower->position = AT_ADDRESS;
	follower->address = address;
	follower->is_thumb = is_thumb;
}

static void go_nowhere(struct follower *follower)
{
	follower->block = NULL;
	follower->position = AT_UNKNOWN;
	follower->nr_returns = 0;
}

static void push_return(struct follower *follower, const struct block *call)
{
	follower->returns[follower->top++ % RETURN_STACK_SIZE] =
		(follower->bias + call->end) | (call->isa == ISA_T32);
	follower->nr_returns += follower->nr_returns < RETURN_STACK_SIZE;
}

/* An indirect branch with no address has gone to the top of the return stack. */
static void pop_return(struct follower *follower)
{
	uint64_t address;

	if (follower->block || follower->position != AT_RETURN)
		return;
	if (!follower->nr_returns ||
	    !(follower->part.tracer->registers[ETM4_CONFIGR] & TRCCONFIGR_RS)) {
		follower_lose(follower, GAP_MISMATCH);
		return;
	}
	follower->nr_returns--;
	address = follower->returns[--follower->top % RETURN_STACK_SIZE];
	go_to(follower, address & ~1ULL, address & 1);
}

/* Return the block that runs next, or NULL if we cannot follow until an address comes. */
static struct block *find_block(struct follower *follower)
{
	struct block *block;

	pop_return(follower);
	if (follower->position != AT_ADDRESS || !follower->task)
		return NULL;
	block = follower_locate(follower, follower->address, follower->is_thumb);
	if (block->kind != BLOCK_UNREADABLE)
		return block;
	steps_add_unreadable(follower, follower->address);
	follower->position = AT_UNKNOWN;
	/* That code may have made calls, or returned. */
	if (!follower->decoding->trusts_code)
		follower->nr_returns = 0;
	return NULL;
}

static struct block *link_blocks(struct follower *follower, struct block *block, bool is_taken)
{
	uint64_t address = is_taken ? block->target : block->end;
	enum isa isa = is_taken ? block->target_isa : block->isa;
	struct block *next = block_at(block->function->image, address, isa);

	if (next->kind != BLOCK_UNREADABLE)
		return block->after[is_taken] = next;
	go_to(follower, follower->bias + address, isa == ISA_T32);
	return NULL;
}

/* Run @block, and return the next, or NULL with the follower's position set. */
static inline struct block *run(struct follower *follower, struct block *block, bool is_taken)
{
	steps_add(follower, block, is_taken);
	if (is_taken && block->kind == BLOCK_CALL)
		push_return(follower, block);
	if (is_taken && block->is_indirect) {
		follower->position = AT_RETURN;
		return NULL;
	}
	return block->after[is_taken] ?: link_blocks(follower, block, is_taken);
}

static enum block_kind first_with_atom(const struct follower *follower)
{
	const struct tracer *tracer = follower->part.tracer;

	return tracer->registers[ETM4_IDR2] & TRCIDR2_WFXMODE ? BLOCK_WAIT : BLOCK_BARRIER;
}

/* Some tracers say that a branch to the next instruction is not taken. */
static bool must_be_taken(const struct block *block)
{
	return !block->is_conditional && block->kind >= BLOCK_JUMP && block->isa == ISA_A64 &&
	       (block->is_indirect || block->target != block->end);
}

static void take_atoms(struct follower *follower, uint64_t atoms, unsigned int count)
{
	enum block_kind first = first_with_atom(follower);
	struct block *block = follower->block;

	follower->block = NULL;
	while (count) {
		block = block ?: find_block(follower);
		if (!block)
			return;
		if (block->kind < first) {
			block = run(follower, block, false);
			continue;
		}
		if (!(atoms & 1) && must_be_taken(block) && !follower->decoding->trusts_code) {
			follower_lose(follower, GAP_MISMATCH);
			return;
		}
		block = run(follower, block, atoms & 1);
		atoms >>= 1;
		count--;
	}
	follower->block = block;
}

static uint64_t next_address(const struct follower *follower)
{
	return follower->block ? follower->bias + follower->block->start : follower->address;
}

static struct block *take_block(struct follower *follower)
{
	struct block *block = follower->block;

	follower->block = NULL;
	return block ?: find_block(follower);
}

/* Run up to the instruction at @address, which an exception has kept from running. */
static void run_until(struct follower *follower, uint64_t address)
{
	pop_return(follower);
	while (next_address(follower) < address) {
		struct block *block = take_block(follower);

		if (!block)
			return;
		if (address < follower->bias + block->end) {
			steps_add(follower, block_part(block, address - follower->bias), false);
			return;
		}
		if (block->kind >= BLOCK_JUMP) {
			follower_lose(follower, GAP_MISMATCH);
			return;
		}
		follower->block = run(follower, block, false);
	}
}

static void take_address(struct follower *follower, const struct packet *packet)
{
	struct packet exception = follower->exception;

	follower->exception.kind = 0;
	if (exception.kind && !exception.detail)
		run_until(follower, packet->value);
	go_to(follower, packet->value, packet->detail);
	if (exception.kind && follower->task)
		follower_except(follower, exception.number);
}

/* No branch was taken before the one at that address. */
static void take_source_address(struct follower *follower, const struct packet *packet)
{
	pop_return(follower);
	if ((!follower->block && follower->position != AT_ADDRESS) ||
	    next_address(follower) > packet->value)
		go_to(follower, packet->value, packet->detail);
	for (bool is_last = false; !is_last;) {
		struct block *block = take_block(follower);

		if (!block)
			return;
		is_last = packet->value < follower->bias + block->end;
		if (is_last ? block->kind == BLOCK_PLAIN : must_be_taken(block)) {
			follower_lose(follower, GAP_MISMATCH);
			return;
		}
		follower->block = run(follower, block, is_last);
	}
}

static void take_context(struct follower *follower, const struct packet *packet)
{
	if (packet->detail != follower->context)
		follower_leave(follower);
	follower->context = packet->detail;
	follower_switch(follower, packet->number);
}

static void turn_on(struct follower *follower)
{
	follower_leave(follower);
	go_nowhere(follower);
	follower->exception.kind = 0;
	follower->is_fresh = true;
}

/* If trace is lost at its end, that is the trace of the thread that the record names. */
static void end_part(struct follower *follower, enum gap cause)
{
	const struct sample_id *id = &follower->part.piece.id;
	struct task *task = task_find(&follower->decoding->recording->tasks, id->tid, id->time);

	if (cause)
		follower_lose(follower, cause);
	turn_on(follower);
	if (cause && task && !task->place.is_lost)
		steps_stop(follower, task, STEP_GAP, cause);
	if (task)
		task->place.recorded = id->time;
	follower->task = NULL;
	follower->was_off = false;
	if (cause)
		follower->lost = GAP_NONE;
}

static void take_packet(struct source *source, const struct packet *packet)
{
	struct follower *follower = &source->follower;

	switch (packet->kind) {
	case PACKET_ATOMS:
		take_atoms(follower, packet->value, packet->number);
		break;
	case PACKET_ADDRESS:
		take_address(follower, packet);
		break;
	case PACKET_SOURCE_ADDRESS:
		take_source_address(follower, packet);
		break;
	case PACKET_TIME:
		steps_stamp(follower, packet->value);
		source->key = packet->value;
		break;
	case PACKET_EXCEPTION:
		follower->exception = *packet;
		break;
	case PACKET_CONTEXT:
		follower->next_time = packet->value ?: follower->next_time;
		take_context(follower, packet);
		break;
	case PACKET_ON:
		turn_on(follower);
		follower->was_off = true;
		follower->next_time = source->key;
		break;
	case PACKET_BEGIN:
		follower->part = source->front.parts.at[packet->number];
		follower->next_time = source->key;
		follower->is_fresh = true;
		break;
	case PACKET_INFO:
		follower->nr_returns = 0;
		break;
	case PACKET_GAP:
		follower_lose(follower, packet->number);
		break;
	case PACKET_WHOLE:
		follow_whole(follower);
		break;
	default:
		end_part(follower, packet->number);
	}
}

/* With no timestamp to go by, a piece is as old as its record. */
static uint64_t key_of(const struct source *source, const struct packet *packet)
{
	const struct recording *recording = source->follower.decoding->recording;

	if (packet->value || packet->kind != PACKET_BEGIN)
		return packet->value ?: source->key;
	if (source->follower.decoding->clock.has_times &&
	    !(recording->sample_type & PERF_SAMPLE_TIME))
		return source->key;
	return source->front.parts.at[packet->number].piece.id.time;
}

/*
 * Follow the front batch of @source to its end, or until a thread is to go on after the time
 * @limit: it may have run on another CPU before that.
 */
void follow(struct source *source, uint64_t limit)
{
	for (; source->at < source->front.packets.count; source->at++) {
		const struct packet *packet = &source->front.packets.at[source->at];

		if (packet->kind <= PACKET_CONTEXT) {
			source->key = key_of(source, packet);
			if (source->key > limit) {
				if (packet->kind != PACKET_CONTEXT)
					turn_on(&source->follower);
				else if (source->follower.task &&
					 packet->number != source->follower.task->tid &&
					 packet->number)
					follower_leave(&source->follower);
				return;
			}
		}
		take_packet(source, packet);
	}
}
