// SPDX-License-Identifier: GPL-2.0
/*
 * Which thread runs, and which file an address is in. If the trace has perf's time, a mapping
 * begins when its record says. If not, it begins when the code shows that it must have.
 */
#include "decode/source.h"

/* Return the code of @mapping, and set its bias. */
struct image *image_of_mapping(struct decoding *decoding, struct mapping *mapping)
{
	struct file *file = mapping->file;

	if (mapping->image)
		return mapping->image;
	if (!file->image) {
		const struct file *listed = file_as_listed(&decoding->recording->tasks, file);

		file->image =
			image_find(&decoding->search, file->path, listed->id, listed->id_size);
	}
	mapping->image = file->image;
	mapping->bias = image_bias(file->image, mapping->start, mapping->end - mapping->start,
				   mapping->offset);
	return mapping->image;
}

static bool is_in_kernel(const struct follower *follower, uint64_t address)
{
	return address >> 63 && follower->context & CONTEXT_LEVEL;
}

static uint64_t time_now(const struct follower *follower)
{
	if (!follower->decoding->clock.is_synced)
		return follower->part.piece.id.time;
	return follower->next_time ?: follower->time;
}

/* The trace of the thread that runs stops here, for now. */
void follower_leave(struct follower *follower)
{
	struct task *task = follower->task;

	steps_flush(follower);
	if (task && !follower->is_resuming) {
		task->place.next = follower->block ? follower->bias + follower->block->start :
				   follower->position == AT_ADDRESS ? follower->address : 0;
		task->place.gaps = follower->decoding->nr_gaps;
	}
	if (follower->block) {
		follower->position = AT_ADDRESS;
		follower->address = follower->bias + follower->block->start;
		follower->is_thumb = follower->block->isa == ISA_T32;
		follower->block = NULL;
	}
	follower->is_resuming = true;
}

/* The thread @tid runs from here on. With 0, the trace does not say which. */
void follower_switch(struct follower *follower, uint32_t tid)
{
	struct recording *recording = follower->decoding->recording;
	const struct sample_id *id = &follower->part.piece.id;
	const struct tracer *tracer = follower->part.tracer;
	bool is_idle = follower->context & CONTEXT_LEVEL && tracer &&
		       tracer_context(tracer) != CONTEXT_NONE;

	if (!tid)
		tid = is_idle ? TID_OF_CPU(tracer->cpu) : id->tid;
	if (follower->task && follower->task->tid == tid)
		return;
	follower_leave(follower);
	follower->task = task_get(&recording->tasks, tid == id->tid ? id->pid : ANY, tid,
				  time_now(follower));
}

/* Trace is lost here. The thread that runs is told now, and the next to run is told then. */
void follower_lose(struct follower *follower, enum gap cause)
{
	struct decoding *decoding = follower->decoding;
	struct task *task = follower->task;

	follower_leave(follower);
	if (!follower->lost) {
		decoding->gaps[cause]++;
		decoding->nr_gaps++;
		decoding->last_gap = cause;
		follower->lost = cause;
	}
	if (task && !task->place.is_lost)
		steps_stop(follower, task, STEP_GAP, cause);
	follower->position = AT_UNKNOWN;
	follower->exception.kind = 0;
	follower->nr_returns = 0;
	follower->is_fresh = true;
}

static bool is_new_program(struct follower *follower, uint64_t address)
{
	struct process *process = follower->task->process;
	struct mapping *mapping = process_after_exec(process, address);

	if (!mapping)
		return false;
	if (address == image_of_mapping(follower->decoding, mapping)->entry + mapping->bias ||
	    follower->task->place.syscall == SYSCALL_EXECVE)
		return true;
	return !process_region(process, address) && !process_await(process, address);
}

static void catch_up(struct follower *follower, uint64_t address, bool is_expected)
{
	struct task *task = follower->task;
	struct process *process = task->process;
	struct place *place = &task->place;

	if (follower->decoding->clock.is_synced) {
		process_advance(process, time_now(follower), !is_expected);
	} else {
		process_advance(process, place->recorded, !is_expected);
		if (!is_expected && is_new_program(follower, address))
			process_pass_exec(process);
	}
	if (place->execs != process->execs)
		steps_stop(follower, task, STEP_EXEC, 0);
	place->execs = process->execs;
}

/* After a gap on any CPU, a thread that is not where it was may have run in it. */
static void resume(struct follower *follower, uint64_t address)
{
	struct decoding *decoding = follower->decoding;
	struct task *task = follower->task;
	struct place *place = &task->place;
	bool is_user = !is_in_kernel(follower, address);
	bool is_expected;

	steps_flush(follower);
	is_expected = (!place->is_stopped && address == place->next) ||
		      (place->resume && place->resume - address <= 4);
	if (place->is_lost) {
		is_expected = false;
	} else if (follower->lost || (place->has_run && place->gaps != decoding->nr_gaps &&
				      !is_expected && is_user)) {
		steps_stop(follower, task, STEP_GAP, follower->lost ?: decoding->last_gap);
	} else if (place->has_run && !place->is_stopped && address != place->next &&
		   (place->next || follower->was_off)) {
		steps_stop(follower, task, STEP_PAUSE, 0);
	}
	place->gaps = decoding->nr_gaps;
	if (is_user)
		catch_up(follower, address, is_expected);
	follower->is_resuming = false;
	follower->was_off = false;
	follower->lost = GAP_NONE;
	follower->size = 0;
}

/* Make the region that has @address the follower's. There is a thread. */
void follower_find_region(struct follower *follower, uint64_t address)
{
	struct decoding *decoding = follower->decoding;
	struct process *process = follower->task->process;
	const struct region *region;

	if (follower->is_resuming)
		resume(follower, address);
	if (address - follower->start < follower->size)
		return;
	follower->mapping = NULL;
	follower->bias = 0;
	if (is_in_kernel(follower, address)) {
		follower->image = image_of_kernel(decoding->recording->directory);
		follower->start = 1ULL << 63;
		follower->size = 1ULL << 63;
		return;
	}
	region = process_region(process, address);
	if (!region || region->mapping->closed_by == process)
		region = process_await(process, address) ?: region;
	if (!region) {
		follower->image = image_missing("memory", "nothing is known to be mapped there");
		follower->size = 0;
		return;
	}
	follower->mapping = region->mapping;
	follower->image = image_of_mapping(decoding, region->mapping);
	follower->bias = region->mapping->bias;
	follower->start = region->start;
	follower->size = region->end - region->start;
}

/* Return the block that the thread has reached at @address. */
struct block *follower_locate(struct follower *follower, uint64_t address, bool is_thumb)
{
	enum isa isa = is_thumb ? ISA_T32 : ISA_A32;

	if (follower->context & CONTEXT_IS_64_BIT)
		isa = ISA_A64;
	if (follower->is_resuming || address - follower->start >= follower->size)
		follower_find_region(follower, address);
	address -= follower->bias;
	if (address == follower->image->fini && !follower->decoding->clock.is_synced)
		follower->task->place.closing = follower->mapping;
	return block_at(follower->image, address, isa);
}

/* The thread takes an exception, to return to the follower's address if that is known. */
void follower_except(struct follower *follower, unsigned int type)
{
	struct step step = { .kind = STEP_EXCEPTION, .type = type, .syscall = -1 };
	struct place *place = &follower->task->place;

	if (type == EXCEPTION_CALL && follower->steps.count &&
	    LAST(follower->steps)->kind == STEP_CODE)
		step.syscall = syscall_before(LAST(follower->steps)->block);
	if (follower->position == AT_ADDRESS) {
		step.address = follower->address;
		step.block = follower_locate(follower, step.address, follower->is_thumb);
	}
	if (!is_in_kernel(follower, step.address)) {
		place->resume = step.address;
		place->syscall = step.syscall;
	}
	/* The kernel records no munmap(), but after its destructors a library is on its way out. */
	if (place->closing && type == EXCEPTION_CALL) {
		place->closing->closed_by = follower->task->process;
		place->closing = NULL;
	}
	if (follower->steps.count == follower->steps.room)
		steps_make_room(follower);
	step.time = follower->weight;
	follower->steps.at[follower->steps.count++] = step;
	follower->block = NULL;
	follower->position = AT_UNKNOWN;
}
