// SPDX-License-Identifier: GPL-2.0
/* A timeline as a flame chart: time runs to the right, and each thread's calls hang down. */
#include <limits.h>
#include <sys/param.h>

#include "answers/answers.h"
#include "answers/timeline.h"
#include "text.h"

/* In pixels. */
#define WIDTH		1200
#define MARGIN		10
#define ROW		16
#define LETTER		6.7
#define AXIS		30
#define HEADING		22

/* A call has to be half a pixel wide. */
#define PARTS		(2 * WIDTH)
#define MAX_ROWS	100
#define MAX_THREADS	100

struct lane {
	DECLARE_ARRAY(struct call, calls);
	int lowest, highest;
};

static void *add_thread(const struct timeline *timeline, const struct stack *stack)
{
	struct lane *lane = allocate(1, sizeof(*lane));

	(void)timeline;
	(void)stack;
	lane->lowest = INT_MAX;
	lane->highest = INT_MIN;
	return lane;
}

/* Of gaps that fall on one pixel, the first is drawn. */
static void add_call(const struct timeline *timeline, const struct call *call)
{
	struct lane *lane = call->stack->user;
	uint64_t least = (timeline->to - timeline->from) / PARTS;

	if (call->end - call->start < least &&
	    (call->kind != FRAME_GAP ||
	     (lane->calls.count && LAST(lane->calls)->kind == FRAME_GAP &&
	      call->end - LAST(lane->calls)->start < least)))
		return;
	*PUSH(lane->calls) = *call;
	lane->lowest = MIN(lane->lowest, call->level);
	lane->highest = MAX(lane->highest, call->level);
}

static int height_of(const struct lane *lane)
{
	return lane->calls.count ? HEADING + ROW * MIN(lane->highest - lane->lowest + 1, MAX_ROWS) :
				   0;
}

/* Write at most so many @letters of @text. */
static void put_text(FILE *stream, const char *text, int letters)
{
	char *shown = printable(text);
	bool is_cut = columns_of(shown) > letters;

	letters -= is_cut;
	for (const char *at = shown; *at; at++) {
		if ((*at & 0xc0) != 0x80 && !letters--)
			break;
		if (strchr("<>&", *at))
			fprintf(stream, "&#%d;", *at);
		else
			putc(*at, stream);
	}
	if (is_cut)
		fputs("…", stream);
	free(shown);
}

static double x_of(const struct timeline *timeline, uint64_t time)
{
	return MARGIN + (double)(int64_t)(time - timeline->from) * (WIDTH - 2 * MARGIN) /
			(timeline->to - timeline->from);
}

/* Programs are warm, libraries green, and the kernel blue. One function keeps one shade. */
static unsigned int colour_of(const struct call *call)
{
	const struct image *image = call->function->image;
	unsigned int hash = 0;

	if (call->kind == FRAME_GAP)
		return 0xff6b6b;
	if (call->kind == FRAME_UNREADABLE)
		return 0xcccccc;
	if (call->kind == FRAME_SIGNAL)
		return 0xd7b5f0;
	for (const char *at = function_name(call->function); *at; at++)
		hash = (hash + (unsigned char)*at) * 0x9e3779b1;
	hash >>= 26;
	if (!image || image->is_kernel)
		return 0x90b8f0 + (hash / 2 << 16) + (hash / 3 << 8);
	return image->is_program ? 0xfaa860 + (hash << 8) : 0x88d098 + (hash << 16);
}

static void draw_call(const struct timeline *timeline, const struct call *call, int y)
{
	FILE *stream = timeline->stream;
	const char *name = function_name(call->function);
	double x = x_of(timeline, call->start), width = MAX(x_of(timeline, call->end) - x, 0.5);
	int letters = (width - 4) / LETTER;

	fprintf(stream,
		"<rect x=\"%.1f\" y=\"%d\" width=\"%.1f\" height=\"%d\" fill=\"#%06x\"><title>", x,
		y, width, ROW - 1, colour_of(call));
	put_text(stream, name, INT_MAX);
	fprintf(stream, ": %s%s</title></rect>\n",
		call->is_cut || call->is_inferred ? "at least " : "",
		duration_text(call->end - call->start));
	if (letters < 3)
		return;
	fprintf(stream, "<text x=\"%.1f\" y=\"%d\">", x + 2, y + ROW - 5);
	put_text(stream, name, letters);
	fputs("</text>\n", stream);
}

static void draw_lane(const struct timeline *timeline, const struct stack *stack, int y)
{
	const struct lane *lane = stack->user;

	fprintf(timeline->stream, "<text x=\"%d\" y=\"%d\" font-weight=\"bold\">", MARGIN,
		y + HEADING - 6);
	put_text(timeline->stream, stack->task->name, INT_MAX);
	fprintf(timeline->stream, ", thread %d</text>\n", stack->task->tid);
	for_each(call, lane->calls)
		if (call->level - lane->lowest < MAX_ROWS)
			draw_call(timeline, call, y + HEADING + ROW * (call->level - lane->lowest));
}

static void draw_axis(const struct timeline *timeline, int bottom)
{
	uint64_t length = timeline->to - timeline->from, step = 1;

	for (int n = 0; length / step > 10; n++)
		step = n % 3 == 1 ? step / 2 * 5 : 2 * step;
	for (uint64_t n = 0; n <= length / step; n++) {
		double x = x_of(timeline, timeline->from + n * step);

		fprintf(timeline->stream, "<path d=\"M%.1f %dV%d\" stroke=\"#ddd\"/>\n", x, MARGIN,
			bottom);
		if (x < WIDTH - 10 * LETTER)
			fprintf(timeline->stream, "<text x=\"%.1f\" y=\"%d\">%s</text>\n", x + 3,
				AXIS - MARGIN, n ? duration_text(n * step) : "0");
	}
}

static void end(const struct timeline *timeline)
{
	size_t count = MIN(timeline->threads.count, MAX_THREADS);
	FILE *stream = timeline->stream;
	int bottom = AXIS, y = AXIS;

	for (size_t n = 0; n < count; n++)
		bottom += height_of(timeline->threads.at[n]->user);
	fprintf(stream, "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" "
		"viewBox=\"0 0 %d %d\" font-family=\"monospace\" font-size=\"11\">\n"
		"<style>text { pointer-events: none }</style>\n"
		"<rect width=\"100%%\" height=\"100%%\" fill=\"white\"/>\n",
		WIDTH, bottom + AXIS, WIDTH, bottom + AXIS);
	if (count)
		draw_axis(timeline, bottom);
	for (size_t n = 0; n < count; n++) {
		const struct stack *stack = timeline->threads.at[n];

		if (height_of(stack->user))
			draw_lane(timeline, stack, y);
		y += height_of(stack->user);
	}
	fprintf(stream, "<text x=\"%d\" y=\"%d\" fill=\"#666\">%s", MARGIN, bottom + AXIS - MARGIN,
		timeline->times);
	if (count < timeline->threads.count)
		fprintf(stream, " %zu more threads are not drawn.",
			timeline->threads.count - count);
	fputs("</text>\n</svg>\n", stream);
}

const struct format svg_format = {
	.needs_range = PARTS, .add_thread = add_thread, .add_call = add_call, .end = end,
};
