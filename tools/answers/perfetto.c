// SPDX-License-Identifier: GPL-2.0
/* A timeline as Perfetto's track events. Perfetto sorts them, so a call is written at its end. */
#include "answers/timeline.h"
#include "text.h"

/* The numbers of the fields in Perfetto's messages. */
enum { TRACE_PACKET = 1 };
enum {
	PACKET_TIMESTAMP = 8, PACKET_SEQUENCE = 10, PACKET_EVENT = 11, PACKET_INTERNED = 12,
	PACKET_FLAGS = 13, PACKET_TRACK = 60,
};

enum { EVENT_TYPE = 9, EVENT_NAME = 10, EVENT_TRACK = 11, EVENT_CATEGORY = 22 };
enum { INTERNED_NAME = 2 };
enum { NAME_ID = 1, NAME_TEXT = 2 };
enum { TRACK_ID = 1, TRACK_PROCESS = 3, TRACK_THREAD = 4 };
enum { PROCESS_PID = 1, PROCESS_NAME = 6 };
enum { THREAD_PID = 1, THREAD_TID = 2, THREAD_NAME = 5 };

enum { TYPE_BEGIN = 1, TYPE_END = 2 };
enum { FLAG_CLEARS_STATE = 1, FLAG_NEEDS_STATE = 2 };
enum { WIRE_NUMBER = 0, WIRE_BYTES = 2 };

/* More than any packet has besides a name. */
#define PACKET_ROOM	256
#define PROCESS_TRACKS	(1ULL << 32)

/* A message is written from its end, so that each part's size is known before it. */
static uint8_t *put_varint(uint8_t *at, uint64_t value)
{
	int size = (64 - __builtin_clzll(value | 1) + 6) / 7;

	at -= size;
	for (int i = 0; i < size; i++, value >>= 7)
		at[i] = (value & 0x7f) | (i + 1 < size) << 7;
	return at;
}

static uint8_t *put_number(uint8_t *at, int field, uint64_t value)
{
	return put_varint(put_varint(at, value), field << 3 | WIRE_NUMBER);
}

/* The bytes from @at to @end become one field. */
static uint8_t *wrap(uint8_t *at, int field, const uint8_t *end)
{
	return put_varint(put_varint(at, end - at), field << 3 | WIRE_BYTES);
}

static uint8_t *put_text(uint8_t *at, int field, const char *text)
{
	return wrap(memcpy(at - strlen(text), text, strlen(text)), field, at);
}

static void send(const struct timeline *timeline, uint8_t *at, const uint8_t *end, int flags)
{
	if (flags)
		at = put_number(at, PACKET_FLAGS, flags);
	at = wrap(put_number(at, PACKET_SEQUENCE, 1), TRACE_PACKET, end);
	fwrite_unlocked(at, end - at, 1, timeline->stream);
}

static void begin(const struct timeline *timeline)
{
	uint8_t buffer[PACKET_ROOM], *end = buffer + sizeof(buffer);

	send(timeline, end, end, FLAG_CLEARS_STATE);
}

static void describe(const struct timeline *timeline, const struct task *task, uintptr_t track)
{
	uint8_t buffer[PACKET_ROOM], *end = buffer + sizeof(buffer), *at;
	uint32_t pid = task->process->pid & INT32_MAX;

	at = put_number(put_text(end, PROCESS_NAME, printable(name_of_process(task))), PROCESS_PID,
			pid);
	at = put_number(wrap(at, TRACK_PROCESS, end), TRACK_ID, PROCESS_TRACKS + pid);
	send(timeline, wrap(at, PACKET_TRACK, end), end, 0);

	at = put_number(put_text(end, THREAD_NAME, printable(task->name)), THREAD_TID,
			task->tid & INT32_MAX);
	at = put_number(wrap(put_number(at, THREAD_PID, pid), TRACK_THREAD, end), TRACK_ID, track);
	send(timeline, wrap(at, PACKET_TRACK, end), end, 0);
}

static void *add_thread(const struct timeline *timeline, const struct stack *stack)
{
	describe(timeline, stack->task, timeline->threads.count);
	return (void *)timeline->threads.count;
}

static void intern(const struct timeline *timeline, struct function *function)
{
	static uintptr_t count;
	char *name = printable(function_name(function));
	uint8_t *buffer = allocate(strlen(name) + PACKET_ROOM, 1);
	uint8_t *end = buffer + strlen(name) + PACKET_ROOM;
	uint8_t *at = put_number(put_text(end, NAME_TEXT, name), NAME_ID, ++count);

	send(timeline, wrap(wrap(at, INTERNED_NAME, end), PACKET_INTERNED, end), end,
	     FLAG_NEEDS_STATE);
	function->label = (void *)count;
	free(buffer);
	free(name);
}

static void add_event(const struct timeline *timeline, const struct call *call, int type)
{
	uint8_t buffer[PACKET_ROOM], *end = buffer + sizeof(buffer);
	uint8_t *at = put_number(end, EVENT_TRACK, (uintptr_t)call->stack->user);

	if (type == TYPE_BEGIN) {
		at = put_number(at, EVENT_NAME, (uintptr_t)call->function->label);
		if (call->kind != FRAME_CODE)
			at = put_text(at, EVENT_CATEGORY, category_of(call));
		if (call->is_inferred)
			at = put_text(at, EVENT_CATEGORY, "start not seen");
		if (call->is_cut)
			at = put_text(at, EVENT_CATEGORY, "end not seen");
	}
	at = wrap(put_number(at, EVENT_TYPE, type), PACKET_EVENT, end);
	at = put_number(at, PACKET_TIMESTAMP, type == TYPE_BEGIN ? call->start : call->end);
	send(timeline, at, end, type == TYPE_BEGIN ? FLAG_NEEDS_STATE : 0);
}

static void add_call(const struct timeline *timeline, const struct call *call)
{
	if (!call->function->label)
		intern(timeline, call->function);
	add_event(timeline, call, TYPE_BEGIN);
	add_event(timeline, call, TYPE_END);
}

/* A thread may have been renamed since its first call. */
static void end(const struct timeline *timeline)
{
	for_each(stack, timeline->threads)
		describe(timeline, (*stack)->task, (uintptr_t)(*stack)->user);
}

const struct format perfetto_format = {
	.begin = begin, .add_thread = add_thread, .add_call = add_call, .end = end,
};
