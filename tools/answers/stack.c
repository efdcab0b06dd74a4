// SPDX-License-Identifier: GPL-2.0
/*
 * What each step does to a stack. A return ends the frame that has its address. A jump to
 * another function's entry is a tail call. Any other way into a function is a return to a frame
 * that it has already, as after longjmp() or an exception of C++.
 */
#include <stdio.h>
#include <sys/param.h>

#include "answers/stack.h"

/* A system call that is to be made again returns to its own instruction. */
#define RESTART_DISTANCE	4

static bool is_kernel(const struct block *block)
{
	return block->function->image->is_kernel;
}

static bool is_unreadable(const struct block *block)
{
	return block->kind == BLOCK_UNREADABLE;
}

static bool is_entry(const struct block *block)
{
	const struct function *function = block->function;

	return (block->start == function->start && !function->is_cold) || function->is_hole ||
	       function->is_stub;
}

static bool ends_with(const struct step *step, enum block_kind kind)
{
	return step->kind == STEP_CODE && step->is_taken && step->block->kind == kind;
}

static uint64_t end_of(const struct step *step)
{
	return step->address + (step->block->end - step->block->start);
}

static struct frame *enter(struct stack *stack, const struct step *to, struct block *from,
			   uint64_t back)
{
	struct frame *frame = frame_open(stack, to->block->function, to->time);

	frame->from = from;
	frame->back = back;
	frame_name(stack, function_entered(to->block));
	return frame;
}

static void begin(struct stack *stack, const struct step *to)
{
	struct function *function = to->block->function;

	frames_begin(stack, function, to->time);
	if (to->block->start == function->start) {
		frame_name(stack, function);
		return;
	}
	stack->frames.at[0].is_inferred = true;
	stack->frames.at[0].is_watched = function->is_watched;
	if (function->is_watched)
		stack->watched_since = stack->floor;
}

static void begin_again(struct stack *stack, const struct step *to)
{
	frames_cut(stack, to->time);
	begin(stack, to);
}

static bool is_landing(const struct frame *callee, const struct step *to)
{
	return callee->kind == FRAME_CODE && callee->from &&
	       callee->from->function == to->block->function && !is_unreadable(to->block) &&
	       landing_pad(callee->from->function, last_of(callee->from)) == to->block->start;
}

/* Return to the frame that expects just this address, if one does. */
static bool unwind_exactly(struct stack *stack, const struct step *to)
{
	for (size_t n = stack->frames.count; n-- > stack->kernel && to->address;) {
		const struct frame *frame = &stack->frames.at[n];

		if (frame->setjmp == to->address) {
			frames_close(stack, n + 1, to->time);
			return true;
		}
		if (n && ((frame->kind <= FRAME_UNREADABLE && frame->back == to->address) ||
			  is_landing(frame, to))) {
			frames_close(stack, n, to->time);
			return true;
		}
	}
	return false;
}

/* The same, or else to the nearest frame of the function. */
static bool unwind(struct stack *stack, const struct step *to)
{
	const struct function *function = to->block->function;

	if (unwind_exactly(stack, to))
		return true;
	for (size_t n = stack->frames.count; n-- > stack->kernel && !function->is_hole;) {
		const struct frame *frame = &stack->frames.at[n];

		if (frame->within == function || frame->entered == function) {
			frames_close(stack, n + 1, to->time);
			return true;
		}
	}
	return false;
}

static void tail_call(struct stack *stack, const struct step *to)
{
	struct frame old = *LAST(stack->frames), *frame;

	frames_close(stack, stack->frames.count - 1, to->time);
	frame = frame_open(stack, to->block->function, to->time);
	frame->from = old.from;
	frame->back = old.back;
	frame->stub = old.is_resolving ? old.stub : NULL;
	frame_name(stack, function_entered(to->block));
}

/* A stub gets no frame of its own: its time is that of the function that it leads to. */
static void leave_stub(struct stack *stack, const struct step *to)
{
	struct frame *top = LAST(stack->frames);

	top->is_resolving = top->within->is_resolver && !to->block->function->is_stub;
	top->entered = to->block->function;
	frame_name(stack, function_entered(to->block));
}

/* For errata of the Cortex-A53, the linker moves single instructions out of their functions. */
static bool is_detour(const struct block *block, const struct function *from)
{
	return block->count <= 2 && block->kind == BLOCK_JUMP && !block->is_indirect &&
	       !block->is_conditional && block->function->image == from->image &&
	       from->start < block->target && block->target < from->end && !from->is_stub;
}

static void jump(struct stack *stack, const struct step *from, const struct step *to)
{
	struct frame *top = LAST(stack->frames);
	const struct function *function = to->block->function;
	bool is_indirect = from->kind == STEP_CODE && from->is_taken && from->block->is_indirect;

	if (function == top->within || is_detour(to->block, top->within))
		return;
	if (is_unreadable(to->block)) {
		if (top->within->is_stub && top->stub && top->stub->is_watched && stacks.hit)
			stacks.hit(top->start);
		enter(stack, to, from->block, 0);
	} else if (top->kind != FRAME_CODE) {
		enter(stack, to, NULL, 0);
	} else if (top->within->is_stub) {
		leave_stub(stack, to);
	} else if (is_indirect && function->is_hole && unwind_exactly(stack, to)) {
		return;
	} else if (is_entry(to->block)) {
		tail_call(stack, to);
	} else if (is_indirect && unwind(stack, to)) {
		return;
	} else if (!function->is_cold && function != top->entered) {
		tail_call(stack, to);
	}
}

/* We never saw the call, so we learn only now who made it. */
static void return_unseen(struct stack *stack, const struct step *to)
{
	frames_close(stack, stack->frames.count - 1, to->time);
	if (!stack->frames.count ||
	    (LAST(stack->frames)->within != to->block->function && !unwind(stack, to)))
		frame_infer(stack, to->block->function, to->time);
}

static void return_to(struct stack *stack, const struct step *from, const struct step *to)
{
	size_t count = stack->frames.count;
	struct frame *top = LAST(stack->frames);

	if (top->back && top->back == to->address && count > 1) {
		frames_close(stack, count - 1, to->time);
	} else if (unwind_exactly(stack, to)) {
		return;
	} else if (count > 1 && top[-1].kind == FRAME_SIGNAL) {
		frames_close(stack, count - 1, to->time);
		enter(stack, to, NULL, 0)->is_trampoline = true;
	} else if (!top->back && top->kind == FRAME_CODE) {
		return_unseen(stack, to);
	} else if (is_unreadable(to->block)) {
		enter(stack, to, from->block, 0);
	} else if (!unwind(stack, to)) {
		begin_again(stack, to);
	}
}

/* Of code that cannot be read, we see only where its indirect branches lead. */
static void leave_unreadable(struct stack *stack, const struct step *to)
{
	if (is_unreadable(to->block)) {
		if (to->block->function != LAST(stack->frames)->within && !unwind(stack, to))
			tail_call(stack, to);
	} else if (unwind_exactly(stack, to)) {
		return;
	} else if (is_entry(to->block)) {
		enter(stack, to, NULL, 0);
	} else if (stack->frames.count == 1) {
		return_unseen(stack, to);
	} else if (!unwind(stack, to)) {
		frame_infer(stack, to->block->function, to->time);
	}
}

static bool resumes(const struct frame *frame, const struct step *to)
{
	return frame->back - to->address <= (frame->is_syscall ? RESTART_DISTANCE : 0);
}

/* The kernel has gone back to where it was, or to a signal handler, or back from one. */
static void leave_kernel(struct stack *stack, const struct step *to)
{
	struct frame left = stack->frames.at[stack->kernel - 1], *frame;
	size_t count = stack->kernel - 1;

	if (left.is_syscall && count > 1 && stack->frames.at[count - 1].is_trampoline) {
		count -= 2;
		left = stack->frames.at[count];
	}
	frames_close(stack, count, to->time);
	if (!count) {
		begin_again(stack, to);
	} else if (resumes(&left, to)) {
		return;
	} else if (is_entry(to->block) || is_unreadable(to->block)) {
		frame = frame_open(stack, function_label("[signal]"), to->time);
		left.function = frame->function;
		left.entered = frame->entered;
		left.within = frame->within;
		left.start = frame->start;
		left.kind = FRAME_SIGNAL;
		*frame = left;
		enter(stack, to, NULL, 0);
	} else if (!unwind(stack, to)) {
		begin_again(stack, to);
	}
}

static void return_within_kernel(struct stack *stack, const struct step *to)
{
	for (size_t n = stack->frames.count; n-- > MAX(stack->kernel, 1);) {
		if (stack->frames.at[n].kind == FRAME_KERNEL) {
			frames_close(stack, n, to->time);
			return;
		}
	}
	if (!unwind(stack, to))
		tail_call(stack, to);
}

/* The frames outlast a pause only if the code goes on as the last branch says. */
static void end_pause(struct stack *stack, const struct step *from, const struct step *to)
{
	struct function *name = stack->pause;
	bool is_after_call = ends_with(from, BLOCK_CALL) && to->address == end_of(from);
	bool is_after_branch = from->kind == STEP_CODE && from->is_taken &&
			       from->block->is_indirect;
	bool is_in_kernel = from->kind == STEP_CODE && is_kernel(from->block) &&
			    is_kernel(to->block);

	stack->pause = NULL;
	if (!stack->frames.count || !(is_after_call || is_after_branch || is_in_kernel) ||
	    (!stack->kernel && is_kernel(from->block) != is_kernel(to->block))) {
		frames_lapse(stack, name, stack->pause_start);
		begin(stack, to);
		return;
	}
	frame_open(stack, name, stack->pause_start)->kind = FRAME_GAP;
	frames_close(stack, stack->frames.count - 1, to->time);
	if (stack->kernel && !is_kernel(to->block))
		leave_kernel(stack, to);
	else if (!is_after_call && to->block->start == to->block->function->start)
		enter(stack, to, NULL, 0);
	else if (!is_after_call && !unwind(stack, to))
		frame_infer(stack, to->block->function, to->time);
}

static void go_on(struct stack *stack, const struct step *from, const struct step *to)
{
	if (stack->pause)
		end_pause(stack, from, to);
	else if (!stack->frames.count)
		begin(stack, to);
	else if (stack->kernel && !is_kernel(to->block))
		leave_kernel(stack, to);
	else if (from->kind != STEP_CODE)
		enter(stack, to, NULL, 0);
	else if (is_kernel(from->block) != is_kernel(to->block))
		begin_again(stack, to);
	else if (LAST(stack->frames)->kind == FRAME_UNREADABLE)
		leave_unreadable(stack, to);
	else if (ends_with(from, BLOCK_CALL) &&
		 (to->address != end_of(from) || to->block->function != from->block->function))
		enter(stack, to, from->block, end_of(from));
	else if (ends_with(from, BLOCK_RETURN))
		return_to(stack, from, to);
	else if (ends_with(from, BLOCK_ERET))
		return_within_kernel(stack, to);
	else
		jump(stack, from, to);
}

/* The thread has come to the block of the step @to. */
static void arrive(struct stack *stack, const struct step *from, const struct step *to)
{
	struct frame *top;

	if (stack->is_seeded && !is_kernel(to->block) && !resumes(LAST(stack->frames), to))
		frames_cut(stack, to->time);
	if (stack->is_seeded)
		frames_sprout(stack, to->time);
	if (stack->has_exec) {
		frames_close(stack, 0, to->time);
		frames_cut(stack, to->time);
	}
	stack->has_exec = false;
	go_on(stack, from, to);
	top = LAST(stack->frames);
	if (top->kind == FRAME_CODE && !is_unreadable(to->block) &&
	    !is_detour(to->block, top->within))
		top->within = to->block->function;
	stack->within = top->kind == FRAME_CODE ? top->within : NULL;
}

static struct function *name_of_exception(unsigned int type)
{
	static const char *const names[] = {
		"[kernel]",
		[EXCEPTION_CALL] = "[system call]",
		[EXCEPTION_TRAP] = "[trap]",
		[EXCEPTION_ALIGNMENT] = "[fault]",
		[EXCEPTION_INSTRUCTION_FAULT] = "[fault]",
		[EXCEPTION_DATA_FAULT] = "[fault]",
		[EXCEPTION_IRQ] = "[interrupt]",
		[EXCEPTION_FIQ] = "[interrupt]",
	};
	static struct function *labels[ARRAY_SIZE(names)];

	if (type >= ARRAY_SIZE(names) || !names[type])
		type = 0;
	labels[type] = labels[type] ?: function_label(names[type]);
	return labels[type];
}

static void pause_at(struct stack *stack, const struct step *from, struct function *name,
		     uint64_t time)
{
	if (stack->pause || !stack->frames.count || stack->is_seeded || from->kind != STEP_CODE)
		return;
	if (ends_with(from, BLOCK_RETURN) && stack->frames.count > stack->kernel)
		frames_close(stack, stack->frames.count - 1, time);
	stack->pause = name;
	stack->pause_start = time;
}

/* Each clone() makes the task's next child. If that is a process, it has the same stack. */
static void seed_child(struct stack *stack, uint64_t time)
{
	struct task *task = stack->task, *child;

	do {
		if (stack->nr_children >= task->children.count)
			return;
		child = task->children.at[stack->nr_children++];
	} while (stacks.decoding->clock.is_synced && child->born + 1000 < time);
	if (child->process != task->process && !child->state)
		frames_seed(stack_of(child), stack);
}

static void take_exception(struct stack *stack, const struct step *from, const struct step *step)
{
	struct frame *frame;

	/* A system call may be its function's last instruction. */
	if (step->type != EXCEPTION_CALL || from->kind != STEP_CODE || !stack->frames.count ||
	    end_of(from) != step->address)
		arrive(stack, from, step);
	frame = frame_open(stack, name_of_exception(step->type), step->time);
	frame->kind = FRAME_KERNEL;
	frame->from = step->block;
	frame->back = step->address;
	frame->is_syscall = step->type == EXCEPTION_CALL;
	if (!is_kernel(step->block))
		stack->kernel = stack->frames.count;
	stack->last = *step;
	stack->within = NULL;
	if (step->syscall == SYSCALL_CLONE || step->syscall == SYSCALL_CLONE3)
		seed_child(stack, step->time);
}

static struct function *name_of_gap(enum gap gap)
{
	char name[512];

	snprintf(name, sizeof(name), "[gap: %s]", gap_cause(stacks.decoding, gap));
	return function_label(name);
}

/* Returns whether the next step follows from this one. */
static bool take_step(struct stack *stack, const struct step *from, const struct step *step)
{
	stack->within = NULL;
	/* Without its code, all that the kernel does is one exception. */
	if (step->block && is_kernel(step->block) && step->block->function->image->flaw &&
	    stack->frames.count)
		return false;
	switch (step->kind) {
	case STEP_CODE:
		arrive(stack, from, step);
		return true;
	case STEP_EXCEPTION:
		if (step->block)
			take_exception(stack, from, step);
		else
			pause_at(stack, from, name_of_exception(step->type), step->time);
		return step->block;
	case STEP_PAUSE:
		pause_at(stack, from, function_label("[not traced]"), step->time);
		return false;
	case STEP_GAP:
		frames_lapse(stack, name_of_gap(step->type), step->time);
		return true;
	default:
		stack->has_exec = stack->frames.count;
		return false;
	}
}

/* The decoder's take_steps(). */
void stack_take(struct task *task, const struct step *steps, size_t count, uint64_t end)
{
	struct stack *stack = stack_of(task);
	const struct step *from = &stack->last;

	for (const struct step *step = steps; step < steps + count; step++) {
		if ((step->kind != STEP_CODE || step->block->function != stack->within) &&
		    !take_step(stack, from, step))
			continue;
		from = step;
		if (step->is_taken && step->block->kind >= BLOCK_CALL)
			stack->within = NULL;
	}
	stack->last = *from;
	stack->end = end;
}

/* End the frames that are left. A thread that is in the kernel stays there until it exits. */
void stack_finish(struct stack *stack)
{
	const struct decoding *decoding = stacks.decoding;
	uint64_t end = stack->end;

	if (decoding->clock.is_synced && (stack->kernel || !stack->frames.count))
		end = MAX(end, MIN(stack->task->exited, decoding->recording->latest));
	frames_cut(stack, end);
}
