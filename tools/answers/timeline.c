// SPDX-License-Identifier: GPL-2.0
/* cs-etm timeline: every call, or those in a window that one function decides. */
#include <inttypes.h>
#include <sys/param.h>

#include "answers/session.h"
#include "answers/timeline.h"

#define DEFAULT_BEFORE_NS	10000000
/* A browser's viewer has trouble beyond this. */
#define MANY_CALLS		5000000

static struct session session;
static const struct format *format_used;
static struct timeline out = { .from = NEVER };
static uint64_t nr_calls, earliest = NEVER;

/* @found is the call that decides it, and no call in it has a higher level than @top_level. */
static struct {
	uint64_t from, to;
	int top_level;
	struct call found;
	uint64_t nr_watched, longest;
} window = { .to = NEVER };

/* Return a word for the kind of @call. */
const char *category_of(const struct call *call)
{
	static const char *const words[] = {
		[FRAME_CODE] = "user", [FRAME_UNREADABLE] = "unreadable", [FRAME_KERNEL] = "kernel",
		[FRAME_SIGNAL] = "signal", [FRAME_GAP] = "gap",
	};

	return words[call->kind == FRAME_CODE && call->function->image->is_kernel ? FRAME_KERNEL :
										      call->kind];
}

/* Return the name of the first thread in the process of @task. */
const char *name_of_process(const struct task *task)
{
	const struct task *first = task_find(&session.decoding.recording->tasks, task->process->pid,
					     task->born ?: NEVER);

	return (first ?: task)->name;
}

static void write_call(const struct call *call)
{
	if (!call->stack->user) {
		*PUSH(out.threads) = call->stack;
		call->stack->user = format_used->add_thread(&out, call->stack);
	}
	out.from = MIN(out.from, call->start);
	out.to = MAX(out.to, call->end);
	nr_calls++;
	format_used->add_call(&out, call);
}

/* Each level is cut a nanosecond further in, so that the calls still nest. */
static bool clip(struct call *call)
{
	uint64_t margin = window.top_level - call->level;

	if (call->end <= window.from || call->start >= window.to)
		return false;
	if (call->start + margin < window.from) {
		call->start = window.from - margin;
		call->is_inferred = true;
	}
	if (call->end > window.to && call->end - window.to > margin) {
		call->end = window.to + margin;
		call->is_cut = true;
	}
	return true;
}

static void measure(const struct call *call)
{
	if (call->end <= window.from || call->start >= window.to)
		return;
	window.top_level = MAX(window.top_level, call->level);
	out.from = MIN(out.from, MAX(call->start, window.from));
	out.to = MAX(out.to, MIN(call->end, window.to));
}

static void write_clipped(const struct call *call)
{
	struct call clipped = *call;

	if (clip(&clipped))
		write_call(&clipped);
}

static uint64_t time_before(void)
{
	return session.request->before ?: session.request->is_slower ? 1 : DEFAULT_BEFORE_NS;
}

static void set_window(uint64_t from, uint64_t to)
{
	window.from = from - MIN(from, time_before());
	window.to = to + 1;
	session_stop_at(&session, window.to);
}

static void take_hit(uint64_t time)
{
	if (time + 1 < window.to)
		set_window(time, time);
}

static void take_watched(const struct call *call)
{
	uint64_t length = call->end - call->start;

	window.nr_watched++;
	window.longest = MAX(window.longest, length);
	if (length > session.request->slower_than && call->end + 1 < window.to) {
		window.found = *call;
		set_window(call->start, call->end);
	}
}

/* No window that is yet to be found can begin before the time that this returns. */
static uint64_t oldest_wanted(const struct call *call)
{
	const struct decoding *decoding = &session.decoding;
	uint64_t time = decoding->clock.has_times ? MIN(decoding->now, call->end) : call->end;

	for_each(task, decoding->recording->tasks.all) {
		const struct stack *stack = (*task)->state;

		if (session.request->is_slower && stack && stack->watched_since)
			time = MIN(time, stack->watched_since);
	}
	time -= MIN(time, time_before());
	return window.to == NEVER ? time : MIN(time, window.from);
}

static void keep_for_window(const struct call *call)
{
	if (call->is_watched && session.request->is_slower)
		take_watched(call);
	if (store_add(call))
		store_forget(oldest_wanted(call));
}

/* The whole can only get longer, so a call that is too short now will stay so. */
static void keep_if_visible(const struct call *call)
{
	earliest = MIN(earliest, call->start);
	if (call->end - call->start >= (call->end - earliest) / format_used->needs_range ||
	    call->kind == FRAME_GAP)
		store_add(call);
}

static const struct format *format_for(const char *path)
{
	static const struct {
		const char *suffix;
		const struct format *format;
	} formats[] = {
		{ ".json", &chrome_format }, { ".svg", &svg_format },
		{ ".pftrace", &perfetto_format }, { ".perfetto-trace", &perfetto_format },
	};
	const char *suffix = strrchr(basename(path), '.') ?: ".json";

	for (size_t i = 0; i < ARRAY_SIZE(formats); i++)
		if (!strcasecmp(suffix, formats[i].suffix))
			return formats[i].format;
	die("the name %s tells no format: end it with .json, .pftrace or .svg", path);
}

static const char *describe_times(void)
{
	const struct decoding *decoding = &session.decoding;
	const struct clock *clock = &decoding->clock;
	uint64_t tick, interval;

	if (!clock->has_times)
		return "The trace has no timestamps, so each instruction counts as 1 ns, and the "
		       "kernel's time as none.";
	tick = (clock->conv.mult >> clock->conv.shift) ?: 1;
	if (!decoding->stamps)
		return "The trace has too few timestamps, so durations are estimates.";
	interval = MAX(decoding->stamped / decoding->stamps, tick);
	return format("Times are good to about %s, the mean interval between timestamps.%s",
		      duration_text(interval),
		      clock->is_synced ? "" : " Their clock is not known to be perf's.");
}

static void explain_no_window(const struct request *request)
{
	bool is_known = false;

	for_each_image(image)
		is_known |= !image->flaw && functions_have_watched(image);
	if (window.nr_watched)
		tell("none of %" PRIu64 " calls of %s took longer than %s: the longest took %s",
		     window.nr_watched, request->watched, duration_text(request->slower_than),
		     duration_text(window.longest));
	else if (is_known)
		tell("%s was never called", request->watched);
	else
		tell("no file that ran has a function called %s: it may be inlined or stripped",
		     request->watched);
}

static bool has_window(const struct request *request)
{
	const struct call *found = &window.found;

	if (request->is_slower && !session.decoding.clock.has_times)
		die("--slower-than needs timestamps, and this trace has none");
	if (window.to == NEVER) {
		explain_no_window(request);
		return false;
	}
	if (request->is_slower)
		tell("%s took %s%s in thread %u", function_name(found->function),
		     found->is_cut || found->is_inferred ? "at least " : "",
		     duration_text(found->end - found->start), found->stack->task->tid);
	return true;
}

static enum status write_rest(const struct request *request, const char *path)
{
	enum status status = session_report(&session);

	for_each(task, session.decoding.recording->tasks.all)
		if ((*task)->state)
			stack_finish((*task)->state);
	if (status == STATUS_NO_TRACE)
		return status;
	report_unreadable();
	if (request->watched && !has_window(request))
		return STATUS_PROBLEMS;
	if (stacks.ended != write_call) {
		store_replay(measure);
		store_replay(write_clipped);
	}
	out.times = describe_times();
	out.gaps = session.decoding.nr_gaps;
	format_used->end(&out);
	output_close(out.stream);

	tell("wrote %s: %s of %zu thread%s%s", path, duration_text(out.to - MIN(out.from, out.to)),
	     out.threads.count, out.threads.count == 1 ? "" : "s",
	     format_used->needs_range ? "" : format(", in %" PRIu64 " slices", nr_calls));
	tell("%s", out.times);
	if (session.held)
		tell("So as to lose no trace, the driver held threads for %s, which shows as the "
		     "kernel's time.", duration_text(session.held));
	if (nr_calls > MANY_CALLS && !format_used->needs_range)
		tell("That is much for a viewer. --trigger and --slower-than give less.");
	return status;
}

/* Run the command, and return its exit status. */
enum status run_timeline(const struct request *request)
{
	const char *path = request->output ?: "timeline.json";
	enum status status;

	format_used = format_for(path);
	out.stream = output_open(request, path);
	if (format_used->begin)
		format_used->begin(&out);
	functions_watch(request->watched);
	stacks.decoding = &session.decoding;
	stacks.ended = request->watched ? keep_for_window :
		       format_used->needs_range ? keep_if_visible : write_call;
	stacks.hit = request->is_slower ? NULL : take_hit;
	session.request = request;
	session.pace = PACE_FOLLOW;
	session.recorder.stamps = STAMPS_MANY;
	session.decoding.take = stack_take;
	session_run(&session, request->inputs.count ? request->inputs.at[0] : NULL);
	status = write_rest(request, path);
	session_end(&session);
	return status;
}
