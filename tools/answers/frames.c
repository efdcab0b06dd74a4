// SPDX-License-Identifier: GPL-2.0
/* Opening and closing frames. Each start and end gets its own nanosecond, so calls always nest. */
#include <sys/param.h>

#include "answers/stack.h"

/* Nanoseconds that are left before a stack's first frame, for callers that show up later. */
#define ROOM_FOR_CALLERS	32

struct stacks stacks;

/* Return the stack of @task. */
struct stack *stack_of(struct task *task)
{
	struct stack *stack = task->state;

	if (stack)
		return stack;
	stack = allocate(1, sizeof(*stack));
	stack->task = task;
	task->state = stack;
	return stack;
}

static uint64_t tick(struct stack *stack, uint64_t time)
{
	stack->clock = MAX(time, stack->clock + 1);
	return stack->clock;
}

static void watch(struct stack *stack, struct frame *frame)
{
	frame->is_watched = true;
	stack->watched_since = stack->watched_since ?: frame->start;
	if (stacks.hit)
		stacks.hit(frame->start);
}

/* The top frame turns out to be a call to @function. */
void frame_name(struct stack *stack, struct function *function)
{
	struct frame *frame = LAST(stack->frames);
	struct function *stub = frame->is_resolving ? NULL : frame->stub;

	frame->function = stub && !function->symbol ? stub : function;
	if (function->is_stub) {
		frame->stub = function->symbol ? function : stub;
		return;
	}
	if (function->is_watched || (stub && stub->is_watched))
		watch(stack, frame);
	if ((function->is_setjmp || (stub && stub->is_setjmp)) && stack->frames.count > 1)
		frame[-1].setjmp = frame->back;
}

/* Push a frame that runs in @function, and return it. frame_name() has to follow for code. */
struct frame *frame_open(struct stack *stack, struct function *function, uint64_t time)
{
	struct frame *frame = PUSH(stack->frames);

	frame->function = function;
	frame->entered = function;
	frame->within = function;
	frame->kind = function->is_unreadable ? FRAME_UNREADABLE : FRAME_CODE;
	frame->start = tick(stack, time);
	return frame;
}

static void close_top(struct stack *stack, uint64_t time, bool is_cut)
{
	const struct frame *frame = &stack->frames.at[--stack->frames.count];
	struct call call = {
		frame->function, stack, frame->start, tick(stack, time),
		stack->level + stack->frames.count, frame->kind, frame->is_inferred, is_cut,
		frame->is_watched
	};

	if (stacks.ended)
		stacks.ended(&call);
	if (call.start == stack->watched_since)
		stack->watched_since = 0;
	if (stack->kernel > stack->frames.count)
		stack->kernel = 0;
}

/* End all frames but the first @count. */
void frames_close(struct stack *stack, size_t count, uint64_t time)
{
	while (stack->frames.count > count)
		close_top(stack, time, false);
}

/* We cannot follow the frames beyond @time. */
void frames_cut(struct stack *stack, uint64_t time)
{
	struct call lapse = {
		.function = stack->lapse, .stack = stack, .start = stack->earliest,
		.end = stack->floor - 1, .level = stack->level, .kind = FRAME_GAP,
	};

	if (stack->is_seeded)
		stack->frames.count = 0;
	stack->is_seeded = false;
	while (stack->frames.count)
		close_top(stack, time, true);
	if (stack->lapse && !stack->floor)
		lapse.end = tick(stack, time);
	if (stack->lapse && stacks.ended)
		stacks.ended(&lapse);
	stack->lapse = NULL;
	stack->pause = NULL;
	stack->kernel = 0;
	stack->level = 0;
	stack->floor = 0;
	stack->earliest = stack->clock;
}

/* The same, and mark the time up to the next frame with @name. */
void frames_lapse(struct stack *stack, struct function *name, uint64_t time)
{
	frames_cut(stack, time);
	stack->lapse = name;
	stack->earliest = tick(stack, time);
}

/* Push the first frame after frames_cut(). */
void frames_begin(struct stack *stack, struct function *function, uint64_t time)
{
	stack->floor =
		frame_open(stack, function, MAX(time, stack->clock + ROOM_FOR_CALLERS))->start;
}

/* Push a frame that began unseen. If it is the only one, it is the caller of all so far. */
void frame_infer(struct stack *stack, struct function *function, uint64_t time)
{
	struct frame *frame = frame_open(stack, function, time);

	frame->is_inferred = true;
	if (stack->frames.count == 1 && stack->floor > stack->earliest + 2) {
		frame->start = --stack->floor;
		stack->level--;
	}
	frame->is_watched = function->is_watched;
	if (frame->is_watched && !stack->watched_since)
		stack->watched_since = frame->start;
}

/* Give @child the frames with which @parent has called fork(). */
void frames_seed(struct stack *child, const struct stack *parent)
{
	for_each(frame, parent->frames) {
		struct frame *copy = PUSH(child->frames);

		*copy = *frame;
		copy->is_inferred = true;
		copy->is_watched = false;
	}
	child->kernel = parent->kernel;
	child->last = parent->last;
	child->is_seeded = true;
}

/* The child begins to run with those frames. */
void frames_sprout(struct stack *stack, uint64_t time)
{
	stack->is_seeded = false;
	stack->clock = time - MIN(time, stack->frames.count + 1);
	for_each(frame, stack->frames)
		frame->start = tick(stack, 0);
	stack->floor = stack->frames.at[0].start;
}
