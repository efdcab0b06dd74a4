// SPDX-License-Identifier: GPL-2.0
/* Showing a thread's call stack and its last branches, with their places in the source. */
#include <inttypes.h>
#include <stdio.h>
#include <sys/param.h>

#include "answers/last.h"
#include "text.h"

#define MAX_INLINED	32
/* Of a deeper stack, so many lines are shown at each end. */
#define LINES_AT_ENDS	50

/* A line of the stack: so many frames at @address of @function, or anywhere in it with 0. */
struct line {
	struct function *function;
	uint64_t address, count;
	const char *text;
};

static DECLARE_ARRAY(struct line, lines);

/* Without a line, say how far @address is into its function, or into its file. */
static const char *text_of(const struct source_place *place, struct image *image, uint64_t address,
			   bool is_short)
{
	const struct function *function = function_at(image, address);

	if (place->file)
		return printable(format("%s at %s:%d", place->function,
					is_short ? basename(place->file) : place->file,
					place->line));
	if (!function->symbol)
		return printable(format("%s+0x%" PRIx64, image->name, address));
	return printable(format("%s%s+0x%" PRIx64 " in %s", place->function,
				function->is_stub ? "@plt" : "", address - function->start,
				image->name));
}

static const char *describe_unreadable(const struct block *block, uint64_t address)
{
	return format("0x%" PRIx64 " %s", address, printable(function_name(block->function)));
}

static const char *describe_code(struct function *function, uint64_t address)
{
	struct source_place places[MAX_INLINED];
	size_t count = places_at(function->image, address, places, MAX_INLINED);
	const char *text = text_of(places, function->image, address, true);

	return count == 1 ? text : format("%s (inlined in %s)", text,
					  printable(places[count - 1].function));
}

/* An exception that a system call makes returns to the next instruction. */
static uint64_t address_in(const struct block *block, bool is_syscall)
{
	return block->start - (!is_syscall ? 0 : block->isa == ISA_T32 ? 2 : 4);
}

static const char *describe_step(const struct step *step)
{
	struct block *block = step->block;

	if (block->kind == BLOCK_UNREADABLE)
		return describe_unreadable(block, step->address);
	return describe_code(block->function, step->kind == STEP_CODE ? last_of(block) :
			     address_in(block, step->type == EXCEPTION_CALL));
}

/* Return how a thread's trace ends with @step, as the end of a sentence. */
const char *describe_end(const struct step *step)
{
	if (step->kind == STEP_GAP)
		return "and the end of its trace is lost";
	if (!step->block)
		return "at the end of its trace";
	if (step->kind != STEP_EXCEPTION || step->type >= EXCEPTION_IRQ)
		return format("while it ran %s", describe_step(step));
	if (step->type == EXCEPTION_CALL)
		return format("in a system call from %s", describe_step(step));
	if (step->type == EXCEPTION_DATA_FAULT)
		return format("on a bad access to memory in %s", describe_step(step));
	if (step->type == EXCEPTION_INSTRUCTION_FAULT || step->type == EXCEPTION_ALIGNMENT)
		return format("on %s to 0x%" PRIx64,
			      step->block->kind == BLOCK_UNREADABLE ? "a branch" : "a fault",
			      step->address);
	return format("on a trap in %s", describe_step(step));
}

static void add_line(struct function *function, uint64_t address, const char *text)
{
	if (lines.count && !text && LAST(lines)->function == function &&
	    LAST(lines)->address == address)
		LAST(lines)->count++;
	else
		*PUSH(lines) = (struct line){ function, address, 1, text };
}

/* @inner is the frame that @frame has called, or NULL. */
static void add_frame(const struct stack *stack, const struct frame *frame,
		      const struct frame *inner)
{
	const struct block *from = inner ? inner->from : stack->last.block;
	bool is_interrupted = inner && inner->kind >= FRAME_KERNEL;

	if (frame->kind == FRAME_SIGNAL)
		add_line(NULL, 0, "[signal]");
	else if (frame->kind == FRAME_UNREADABLE && is_interrupted)
		add_line(NULL, 0, describe_unreadable(from, inner->back));
	else if (frame->kind != FRAME_CODE || !from || from->kind == BLOCK_UNREADABLE)
		add_line(NULL, 0, printable(function_name(frame->function)));
	else
		add_line(from->function, is_interrupted ? address_in(from, inner->is_syscall) :
							  last_of(from), NULL);
}

static struct function *function_of(struct decoding *decoding, const struct task *task,
				    uint64_t *address)
{
	const struct region *region = process_region(task->process, *address);
	struct image *image = region ? image_of_mapping(decoding, region->mapping) : NULL;

	if (!image || image->flaw)
		return NULL;
	*address -= region->mapping->bias;
	return function_at(image, *address);
}

/* The outermost frame has lasted for all the trace, so any sample in that time has its callers. */
static void add_sampled(struct decoding *decoding, const struct stack *stack)
{
	const struct task *task = stack->task;
	const struct frame *outermost = &stack->frames.at[0];
	bool is_recent = !decoding->clock.is_synced || task->chain_time >= stack->floor;
	size_t found = task->chain.count;
	uint64_t link = task->link - 2;

	if (is_recent && function_of(decoding, task, &link) == outermost->within)
		found = 0;
	for (size_t n = 0; is_recent && n < task->chain.count; n++) {
		uint64_t address = task->chain.at[n] - !!n;

		if (function_of(decoding, task, &address) == outermost->within)
			found = n;
	}
	if (found + 1 < task->chain.count)
		add_line(NULL, 0, "[the rest is from a sample of the stack]");
	else
		add_line(NULL, 0, "[its callers are from before the trace]");
	for (size_t n = found + 1; n < task->chain.count; n++) {
		uint64_t address = task->chain.at[n] - 1;
		struct function *function = function_of(decoding, task, &address);

		if (!function)
			break;
		add_line(function, address, NULL);
	}
}

static void print_line(const struct line *line, uint64_t number)
{
	struct source_place places[MAX_INLINED];
	size_t count;

	if (line->text) {
		printf("  #%-3" PRIu64 " %s\n", number, line->text);
		return;
	}
	count = places_at(line->function->image, line->address, places, MAX_INLINED);
	for (size_t n = 0; n < count; n++)
		printf("  %-4s %s%s\n", n ? "" : format("#%" PRIu64, number),
		       text_of(&places[n], line->function->image, line->address, false),
		       n + 1 < count ? ", inlined in" : "");
	if (line->count > 1)
		printf("       and %" PRIu64 " more of the same\n", line->count - 1);
}

/* Print the frames of @stack that are in user space. */
void print_stack(struct decoding *decoding, const struct stack *stack)
{
	size_t count = stack->kernel ? stack->kernel - 1 : stack->frames.count;
	const struct frame *frames = stack->frames.at;
	uint64_t number = 0;

	puts(count ? "\nCall stack, innermost first:" : "\nThe call stack is lost in a gap.");
	for (size_t n = count; n--;)
		add_frame(stack, &frames[n], n + 1 < stack->frames.count ? &frames[n + 1] : NULL);
	if (count && frames->is_inferred && (!stack->task->born || stack->level || stack->lapse))
		add_sampled(decoding, stack);
	for (size_t n = 0; n < lines.count; number += lines.at[n++].count) {
		if (n < LINES_AT_ENDS || lines.count - n <= LINES_AT_ENDS)
			print_line(&lines.at[n], number);
		else if (n == LINES_AT_ENDS)
			puts("  ...");
	}
}

static void print_branch(const struct decoding *decoding, const struct branch *branch)
{
	struct block *from = branch->from, *to = branch->to;

	if (!from) {
		if (branch->gap)
			printf("  gap     %s\n", printable(gap_cause(decoding, branch->gap)));
		else
			puts("  exec");
		return;
	}
	printf("  %-7s %s -> %s%s\n",
	       from->kind == BLOCK_CALL ? "call" : from->kind == BLOCK_RETURN ? "return" : "jump",
	       from->kind == BLOCK_UNREADABLE ? printable(function_name(from->function)) :
						describe_code(from->function, last_of(from)),
	       to->kind == BLOCK_UNREADABLE ? describe_unreadable(to, branch->target) :
					      describe_code(to->function, to->start),
	       branch->count > 1 ? format(", %" PRIu64 " times", branch->count) : "");
}

/* Print the branches of @history. */
void print_branches(const struct decoding *decoding, const struct history *history)
{
	const struct step *last = &history->last;

	puts("\nLast branches, oldest first:");
	for (uint64_t n = history->count - MIN(history->count, NR_BRANCHES); n < history->count;
	     n++)
		print_branch(decoding, &history->branches[n % NR_BRANCHES]);
	if (last->kind == STEP_EXCEPTION && last->block && last->block->kind != BLOCK_UNREADABLE &&
	    last->type < EXCEPTION_IRQ)
		printf("  %-7s %s\n", last->type == EXCEPTION_CALL ? "syscall" : "fault",
		       describe_step(last));
}
