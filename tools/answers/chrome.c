// SPDX-License-Identifier: GPL-2.0
/* A timeline as Chrome's trace events. There are millions of them, so printf() is too slow. */
#include "answers/timeline.h"
#include "text.h"

/* What all the events of one function, or of one thread, have in common. */
struct text {
	size_t size;
	char bytes[];
};

static bool has_events;

static struct text *text_of(char *string)
{
	struct text *text = allocate(1, sizeof(*text) + strlen(string));

	text->size = strlen(string);
	memcpy(text->bytes, string, text->size);
	free(string);
	return text;
}

static void begin(const struct timeline *timeline)
{
	fputs("{\"traceEvents\":[", timeline->stream);
}

static void *add_thread(const struct timeline *timeline, const struct stack *stack)
{
	(void)timeline;
	return text_of(format(",\"pid\":%d,\"tid\":%d", stack->task->process->pid,
			      stack->task->tid));
}

/* Write @nanoseconds as microseconds that end before @end, and return where they begin. */
static char *put_time(char *end, uint64_t nanoseconds)
{
	uint64_t whole = nanoseconds / 1000;
	unsigned int fraction = nanoseconds % 1000;

	for (int i = 0; i < 3; i++, fraction /= 10)
		*--end = '0' + fraction % 10;
	*--end = '.';
	do {
		*--end = '0' + whole % 10;
		whole /= 10;
	} while (whole);
	return end;
}

static void add_call(const struct timeline *timeline, const struct call *call)
{
	static const char *const ends[2][2] = {
		{ "}", ",\"args\":{\"end\":\"not seen\"}}" },
		{ ",\"args\":{\"start\":\"not seen\"}}",
		  ",\"args\":{\"start\":\"not seen\",\"end\":\"not seen\"}}" },
	};
	static const char between[] = ",\"dur\":";
	const struct text *head = call->function->label, *tail = call->stack->user;
	char buffer[128], *middle = buffer + 64, *start;

	if (!head) {
		char *text = format(",\n{\"name\":%s,\"cat\":\"%s\",\"ph\":\"X\",\"ts\":",
				    json_string(function_name(call->function)), category_of(call));

		call->function->label = text_of(text);
		head = call->function->label;
	}
	fwrite_unlocked(head->bytes + !has_events, head->size - !has_events, 1, timeline->stream);
	has_events = true;
	start = put_time(middle, call->end - call->start) - strlen(between);
	start = put_time(memcpy(start, between, strlen(between)), call->start);
	memcpy(middle, tail->bytes, tail->size);
	fwrite_unlocked(start, middle + tail->size - start, 1, timeline->stream);
	if (call->is_inferred || call->is_cut)
		fputs_unlocked(ends[call->is_inferred][call->is_cut], timeline->stream);
	else
		putc_unlocked('}', timeline->stream);
}

static void put_name(FILE *stream, const struct task *task, const char *what, const char *name)
{
	fprintf(stream,
		",\n{\"name\":\"%s_name\",\"cat\":\"__metadata\",\"ph\":\"M\",\"ts\":0,"
		"\"pid\":%d,\"tid\":%d,\"args\":{\"name\":%s}}",
		what, task->process->pid, task->tid, json_string(name));
}

static void end(const struct timeline *timeline)
{
	for_each(stack, timeline->threads) {
		const struct task *task = (*stack)->task;

		put_name(timeline->stream, task, "process", name_of_process(task));
		put_name(timeline->stream, task, "thread", task->name);
	}
	fprintf(timeline->stream, "\n],\n\"displayTimeUnit\":\"ns\",\n"
		"\"otherData\":{\"format_version\":%d,\"gaps\":%u,\"times\":%s}}\n", FORMAT_VERSION,
		timeline->gaps, json_string(timeline->times));
}

const struct format chrome_format = {
	.begin = begin, .add_thread = add_thread, .add_call = add_call, .end = end,
};
