// SPDX-License-Identifier: GPL-2.0
/* cs-etm coverage: counting the runs of each block. */
#include <inttypes.h>
#include <sys/param.h>
#include <unistd.h>

#include "answers/coverage.h"
#include "answers/session.h"

static bool has_paused;

static void take(struct task *task, const struct step *steps, size_t count, uint64_t end)
{
	(void)task;
	(void)end;
	for (const struct step *step = steps; step < steps + count; step++) {
		if (step->kind == STEP_CODE) {
			step->block->runs++;
			step->block->taken += step->is_taken;
		}
		has_paused |= step->kind == STEP_PAUSE;
	}
}

/* An ETMv3 pauses for the kernel, and any tracer does within it. */
static bool is_whole(const struct session *session)
{
	const struct recording *recording = session->decoding.recording;

	if (recording->is_snapshot) {
		tell("%s is a snapshot", recording->name);
		return false;
	}
	if (has_paused && !recording->traces_kernel &&
	    recording->tracers.at[0].protocol != PROTOCOL_ETM3) {
		tell("%s was made with a filter, or its tracer paused", recording->name);
		return false;
	}
	return !session->decoding.nr_gaps && !recording->lost_records;
}

static bool is_wanted(const struct request *request, const struct image *image)
{
	return image->module && image->nr_blocks &&
	       (request->has_all || image->is_program ||
		(image->path[0] == '/' && !starts_with(image->path, "/usr/lib") &&
		 !starts_with(image->path, "/lib")));
}

static bool tally_all(const struct request *request)
{
	char *without = NULL;
	bool has_lines = false;

	for_each_image(image) {
		if (!is_wanted(request, image))
			continue;
		if (tally_image(image))
			has_lines = true;
		else
			append(&without, ", ", "%s", image->name);
	}
	if (without)
		tell("no lines are known for %s: build with -g, or install the debug files",
		     without);
	else if (!has_lines)
		tell("no program that can be read has run");
	return has_lines;
}

static const char *share(const struct totals *totals, enum tally_kind kind)
{
	return format("%" PRIu64 " of %" PRIu64, totals->hit[kind], totals->found[kind]);
}

/* Run the command, and return its exit status. */
enum status run_coverage(const struct request *request)
{
	const char *path = request->output ?: "coverage.info";
	FILE *stream = output_open(request, path);
	enum status worst = STATUS_OK, status;
	bool is_partial = false, has_trace = false;
	static struct session session;
	struct totals totals;

	for (size_t n = 0; n < MAX(request->inputs.count, 1); n++) {
		session = (struct session){
			.request = request, .pace = PACE_HOLD, .recorder.stamps = STAMPS_FEW,
			.decoding.take = take,
		};
		has_paused = false;
		session_run(&session, request->inputs.count ? request->inputs.at[n] : NULL);
		status = session_report(&session);
		has_trace |= status != STATUS_NO_TRACE;
		is_partial |= status || !is_whole(&session);
		worst = status ? STATUS_PROBLEMS : worst;
		decoding_free(&session.decoding);
		close(session.decoding.recording->fd);
		recording_close(session.decoding.recording);
	}
	is_partial |= report_unreadable();
	if (has_trace && tally_all(request)) {
		totals = lcov_write(stream, is_partial);
		output_close(stream);
		tell("%s %s: %s functions, %s lines and %s branches ran",
		     request->appends ? "added to" : "wrote", path, share(&totals, TALLY_FUNCTION),
		     share(&totals, TALLY_LINE), share(&totals, TALLY_BRANCH));
		if (is_partial)
			tell("the coverage is partial, so more may have run");
	} else {
		worst = has_trace ? STATUS_PROBLEMS : STATUS_NO_TRACE;
	}
	session_end(&session);
	return worst;
}
