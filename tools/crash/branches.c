// SPDX-License-Identifier: GPL-2.0
/*
 * One CPU's last branches. Its trace goes on for a while after the cause of a crash, through the
 * kernel's handling and into the driver, so the list ends where that handling begins.
 */
#include <inttypes.h>
#include <stdio.h>
#include <sys/param.h>
#include <unistd.h>

#include "crash/crash.h"
#include "text.h"

/* More is decoded only if this much lacks the cause, or has too few branches. */
#define FIRST_TAIL	(16 << 10)

/* The cause may lie further back, or the CPU has been in user space since any that could. */
#define NOT_SEEN	SIZE_MAX
#define NOT_TRACED	(SIZE_MAX - 1)

enum event_kind { EVENT_BRANCH, EVENT_EXCEPTION, EVENT_TASK, EVENT_PAUSE, EVENT_GAP };

/**
 * struct event - a line of the list
 * @kind: enum event_kind
 * @type: that of an exception or a gap, or the ID of a task
 * @from: the block that ends in a branch, or the one that an exception has come before, or NULL
 * @to: where a branch has led, or NULL for user space
 * @address: of @to for a branch, and else of @from
 * @count: of the same branch in a row
 */
struct event {
	enum event_kind kind;
	uint32_t type;
	struct block *from, *to;
	uint64_t address, count;
};

static DECLARE_ARRAY(struct event, events);
static struct block *open_branch;
static uint32_t running;

static void add_event(struct event event)
{
	struct event *last = events.count ? LAST(events) : NULL;

	event.count = 1;
	if (last && last->kind == event.kind && event.kind >= EVENT_PAUSE)
		return;
	if (last && event.kind == EVENT_BRANCH && last->kind == EVENT_BRANCH &&
	    last->from->end == event.from->end && last->address == event.address)
		last->count++;
	else
		*PUSH(events) = event;
}

static void take_step(const struct step *step)
{
	struct block *from = open_branch;

	open_branch = NULL;
	if (from && (step->block || (step->kind == STEP_PAUSE && from->kind == BLOCK_ERET)))
		add_event((struct event){ EVENT_BRANCH, 0, from, step->block, step->address, 0 });
	else if (step->kind == STEP_PAUSE)
		add_event((struct event){ .kind = EVENT_PAUSE });
	if (step->kind == STEP_GAP)
		add_event((struct event){ .kind = EVENT_GAP, .type = step->type });
	if (step->kind == STEP_EXCEPTION)
		add_event((struct event){
			EVENT_EXCEPTION, step->type, step->block, NULL, step->address, 0
		});
	if (step->kind == STEP_CODE &&
	    (step->block->kind == BLOCK_UNREADABLE ||
	     (step->is_taken && step->block->kind >= BLOCK_JUMP)))
		open_branch = step->block;
}

static void take(struct task *task, const struct step *steps, size_t count, uint64_t end)
{
	(void)end;
	if (running != task->tid && running)
		add_event((struct event){ .kind = EVENT_TASK, .type = task->tid });
	running = task->tid;
	for (size_t n = 0; n < count; n++)
		take_step(&steps[n]);
}

static bool enters(const struct event *event, const char *name)
{
	const struct function *function = event->to ? event->to->function : NULL;

	return event->kind == EVENT_BRANCH && function && function->start == event->address &&
	       !strcmp(function->symbol ?: "", name);
}

static bool is_interrupt(const struct event *event)
{
	return event->kind == EVENT_EXCEPTION && event->type >= EXCEPTION_IRQ;
}

/* Return how many events are from before the handling, or else NOT_SEEN or NOT_TRACED. */
static size_t find_end(const struct crash *crash, const struct crash_cpu *cpu)
{
	uint32_t cause = cpu->tracer.cpu == crash->end.cpu ? crash->end.cause : 0;
	bool is_traced = cpu->state == CS_CRASH_TRACED || cpu->state == CS_CRASH_SHARED;
	bool is_idle = cpu->state == CS_CRASH_IDLE;
	bool has_crashed = cause == CS_CRASH_PANIC || cause == CS_CRASH_OOPS;
	size_t returns = 0;

	if (cpu->is_unsealed || !(is_idle || (is_traced && (cpu->is_interrupted || has_crashed))))
		return events.count;
	for (size_t n = events.count; n--;) {
		const struct event *event = &events.at[n];

		if (is_idle ? enters(event, "cpu_pm_enter") :
		    cause == CS_CRASH_PANIC && enters(event, "panic"))
			return n + 1;
		if (event->kind == EVENT_BRANCH && event->from->kind == BLOCK_ERET) {
			if (!event->to)
				return cpu->is_interrupted ? n + 1 : NOT_TRACED;
			returns += event->count;
		}
		if (is_idle || event->kind != EVENT_EXCEPTION || event->type == EXCEPTION_CALL)
			continue;
		/* An exception that has returned was handled, and is not the one. */
		if (returns)
			returns--;
		else if (cause == CS_CRASH_OOPS && !is_interrupt(event))
			return n + 1;
		else if (cpu->is_interrupted && is_interrupt(event))
			return n;
	}
	return NOT_SEEN;
}

static size_t decode_tail(struct decoding *decoding, const struct crash *crash,
			  const struct crash_cpu *cpu, size_t tail)
{
	events.count = 0;
	open_branch = NULL;
	running = 0;
	*decoding = (struct decoding){
		.recording = crash_recording(crash, cpu, tail), .take = take, .is_alone = true,
		.until = NEVER,
	};
	recording_scan(decoding->recording, NEVER);
	decoding_run(decoding, UINT64_MAX, true);
	decoding_free(decoding);
	close(decoding->recording->fd);
	return find_end(crash, cpu);
}

static const char *describe(const struct crash *crash, const struct block *block, uint64_t address)
{
	const struct function *function;
	const char *module;

	if (block->kind == BLOCK_UNREADABLE)
		return address ? format("0x%" PRIx64 " [no code saved]", address) : "0x0";
	function = function_at(block->function->image, address);
	if (!function->symbol)
		return format("0x%" PRIx64, address);
	module = crash_module_at(crash, function->start);
	return printable(format("%s%s%s%s", function->symbol, address == function->start ? "" :
				format("+0x%" PRIx64, address - function->start), module ? " " : "",
				module ?: ""));
}

static void print_branch(const struct crash *crash, const struct event *event, bool has_addresses)
{
	const struct block *from = event->from;
	bool is_known = from->kind != BLOCK_UNREADABLE;

	printf("  %-9s %s -> %s", from->kind == BLOCK_CALL ? "call" :
	       from->kind == BLOCK_RETURN ? "return" : from->kind == BLOCK_ERET ? "eret" : "jump",
	       is_known ? describe(crash, from, last_of(from)) : "[no code saved]",
	       event->to ? describe(crash, event->to, event->address) : "user space");
	if (event->count > 1)
		printf(", %" PRIu64 " times", event->count);
	if (has_addresses && is_known && event->to)
		printf("  (0x%" PRIx64 " -> 0x%" PRIx64 ")", last_of(from), event->address);
	putchar('\n');
}

static void print_event(const struct crash *crash, const struct decoding *decoding,
			const struct event *event, bool has_addresses)
{
	if (event->kind == EVENT_BRANCH)
		print_branch(crash, event, has_addresses);
	else if (event->kind == EVENT_EXCEPTION)
		printf("  %-9s at %s\n", is_interrupt(event) ? "interrupt" :
		       event->type == EXCEPTION_CALL ? "firmware" : "fault",
		       event->from ? describe(crash, event->from,
					      event->address) : "an unknown place");
	else if (event->kind == EVENT_TASK && event->type >= TID_OF_CPU(0))
		puts("  task      idle");
	else if (event->kind == EVENT_TASK)
		printf("  task      %u\n", event->type);
	else if (event->kind == EVENT_GAP)
		printf("  gap       %s\n", gap_cause(decoding, event->type));
	else
		puts("  pause     the tracer was off");
}

/* Print the last branches of @cpu, which has a stream. Returns whether there is any. */
bool print_last_branches(const struct crash *crash, const struct crash_cpu *cpu,
			 const struct showing *showing)
{
	struct decoding decoding;
	size_t tail = FIRST_TAIL, end = decode_tail(&decoding, crash, cpu, tail);

	while ((end == NOT_SEEN || MIN(end, events.count) < showing->branches) &&
	       tail < cpu->stream.size) {
		tail *= 8;
		end = decode_tail(&decoding, crash, cpu, tail);
	}
	if (end >= NOT_TRACED && cpu->tracer.cpu == crash->end.cpu && cpu->state != CS_CRASH_IDLE)
		puts("  The trace lacks the cause, so these are its very last.");
	end = MIN(end, events.count);
	for (size_t n = end - MIN(end, showing->branches); n < end; n++)
		print_event(crash, &decoding, &events.at[n], showing->has_addresses);
	if (!end)
		puts("  The trace has no branch.");
	return end;
}
