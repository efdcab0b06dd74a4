/* SPDX-License-Identifier: GPL-2.0 */
/* Each thread's call stack, rebuilt from its steps. Only the main thread may be here. */
#ifndef ANSWERS_STACK_H
#define ANSWERS_STACK_H

#include "decode/decode.h"

/* FRAME_KERNEL is an exception, and FRAME_GAP is any time of which the trace says nothing. */
enum frame_kind { FRAME_CODE, FRAME_UNREADABLE, FRAME_KERNEL, FRAME_SIGNAL, FRAME_GAP };

/**
 * struct frame - a call that has not returned
 * @function: what it is named after
 * @entered: the function whose code it began with, after any stub
 * @within: the one whose code it runs, such as a stub or a cold part
 * @stub: the one that leads to it, or NULL
 * @from: the block that made the call, or that an exception is to return to, or NULL
 * @back: the address to which it returns, or 0
 * @setjmp: the address to which its last setjmp() returned, or 0
 * @start: its time
 * @kind: enum frame_kind
 * @is_inferred: it began before the trace shows it
 * @is_watched: it or its stub has the name that is watched
 * @is_resolving: it is the dynamic linker, on the way to what @stub names
 * @is_trampoline: a signal handler has returned to it
 * @is_syscall: of an exception
 */
struct frame {
	struct function *function, *entered, *within, *stub;
	struct block *from;
	uint64_t back, setjmp, start;
	uint8_t kind;
	bool is_inferred, is_watched, is_resolving, is_trampoline, is_syscall;
};

/* A frame that has ended, or @is_cut. No two of a thread's starts and ends are the same. */
struct call {
	struct function *function;
	struct stack *stack;
	uint64_t start, end;
	int32_t level;
	uint8_t kind;
	bool is_inferred, is_cut, is_watched;
};

/**
 * struct stack - the state of a task
 * @task: whose it is
 * @frames: outermost first
 * @kernel: the number of frames up to the exception from user space, or 0
 * @level: of the first frame. It falls with each caller that is inferred.
 * @clock: the time of the last start or end
 * @floor: the earliest start since the stack was last unknown
 * @earliest: the time that @floor has to stay after
 * @end: the time at which the last step was over
 * @watched_since: the start of the outermost watched frame, or 0
 * @last: the last step
 * @within: the function in which code changes nothing, or NULL
 * @lapse: the name of a gap that began at @earliest and ends before @floor, or NULL
 * @pause: the name of a time since @last in which the frames may have stayed, or NULL
 * @pause_start: its time
 * @is_seeded: the frames are those of the parent, and the task has not run
 * @has_exec: the frames are those of an earlier program
 * @nr_children: how many of the task's have been looked at
 * @user: for whoever takes the calls
 */
struct stack {
	struct task *task;
	DECLARE_ARRAY(struct frame, frames);
	size_t kernel;
	int level;
	uint64_t clock, floor, earliest, end, watched_since;
	struct step last;
	struct function *within, *lapse, *pause;
	uint64_t pause_start;
	bool is_seeded, has_exec;
	size_t nr_children;
	void *user;
};

/**
 * struct stacks - what all stacks share. The caller sets it.
 * @decoding: which gives the steps
 * @ended: is given each call at its end, so after those that it made. It may be NULL.
 * @hit: is given the time of each call to the function that is watched. It may be NULL.
 */
struct stacks {
	struct decoding *decoding;
	void (*ended)(const struct call *call);
	void (*hit)(uint64_t time);
};

/* frames.c */
extern struct stacks stacks;
struct stack *stack_of(struct task *task);
void frame_name(struct stack *stack, struct function *function);
struct frame *frame_open(struct stack *stack, struct function *function, uint64_t time);
void frames_close(struct stack *stack, size_t count, uint64_t time);
void frames_cut(struct stack *stack, uint64_t time);
void frames_lapse(struct stack *stack, struct function *name, uint64_t time);
void frames_begin(struct stack *stack, struct function *function, uint64_t time);
void frame_infer(struct stack *stack, struct function *function, uint64_t time);
void frames_seed(struct stack *child, const struct stack *parent);
void frames_sprout(struct stack *stack, uint64_t time);

/* stack.c */
void stack_take(struct task *task, const struct step *steps, size_t count, uint64_t end);
void stack_finish(struct stack *stack);

#endif
