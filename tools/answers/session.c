// SPDX-License-Identifier: GPL-2.0
/* Decoding a recording to its end, and saying what was wrong with it. */
#include <inttypes.h>
#include <signal.h>
#include <sys/param.h>
#include <sys/wait.h>
#include <unistd.h>

#include "answers/session.h"

#define BYTES_AT_ONCE	(1 << 20)

/* perf looks for its cache under --symfs too. */
static void set_search(struct session *session)
{
	const char *root = session->request->symfs, *home = root ?: getenv("HOME");

	session->decoding.search.root = root;
	session->decoding.search.cache = home ? format("%s/.debug", home) : NULL;
}

/* Stock perf keeps the vDSO only in its cache, but one release has one vDSO. */
static void open_input(struct decoding *decoding, const char *path)
{
	struct recording *recording = recording_open(path);

	decoding->recording = recording;
	decoding->search.vdso = recording->tasks.vdso;
	decoding->search.vdso_size = recording->tasks.vdso_size;
	if (!recording->tasks.vdso && !strcmp(recording->release ?: "", kernel_release()))
		decoding->search.vdso = own_vdso(&decoding->search.vdso_size);
}

static void decode_rest(struct session *session)
{
	struct decoding *decoding = &session->decoding;
	struct recording *recording = decoding->recording;
	int before = interrupts();

	recording_scan(recording, NEVER);
	if (!recording->tracers.count && !recording->damage)
		die("%s has no CoreSight trace: record it with -e cs_etm//u", recording->name);
	decoding->until = session->stop;
	while (decoding_run(decoding, BYTES_AT_ONCE, true)) {
		show_progress("decoded %" PRIu64 " of %" PRIu64 " MB of trace",
			      MIN(decoding->bytes, recording->bytes) / 1000000,
			      recording->bytes / 1000000);
		if (interrupts() == before)
			continue;
		end_progress();
		tell("interrupted, so the answer is from part of the trace");
		session->is_cut_short = true;
		break;
	}
	end_progress();
}

/* Decode the file @input, or if that is NULL, what the request asks us to record. */
void session_run(struct session *session, const char *input)
{
	struct decoding *decoding = &session->decoding;

	session->stop = NEVER;
	set_search(session);
	catch_interrupts();
	if (session->request->recording)
		decoding->recording = session->request->recording;
	else if (input)
		open_input(decoding, input);
	else
		record_live(session);
	decode_rest(session);
}

/* Nothing after @time is wanted. Without timestamps, nothing more is. */
void session_stop_at(struct session *session, uint64_t time)
{
	session->stop = session->decoding.clock.has_times ? MIN(session->stop, time) : 0;
	session->decoding.until = MIN(session->decoding.until, session->stop);
}

/* Tell of what the recording lacks, and return the exit status that it calls for. */
enum status session_report(const struct session *session)
{
	const struct decoding *decoding = &session->decoding;
	const struct recording *recording = decoding->recording;

	if (recording->damage)
		tell("%s %s", recording->name, recording->damage);
	if (recording->lost_records)
		tell("the recorder lost %" PRIu64 " of the kernel's records, so threads or files "
		     "may be missing", recording->lost_records);
	for (enum gap gap = 0; gap < NR_GAPS; gap++)
		if (decoding->gaps[gap])
			tell("%u gap%s: %s", decoding->gaps[gap],
			     decoding->gaps[gap] > 1 ? "s" : "", gap_cause(decoding, gap));
	if (!decoding->instructions) {
		tell("%s has no trace: %s", recording->name,
		     recording->damage ? "none is in the part that can be read" :
		     recording->bytes || !session->request->pid ? "cs-etm check may tell why" :
		     "the process did not run meanwhile");
		return STATUS_NO_TRACE;
	}
	return recording->damage || decoding->gaps[GAP_DAMAGED] || session->is_cut_short ?
	       STATUS_PROBLEMS : STATUS_OK;
}

/* Tell of the code that ran and could not be read. Returns whether any was a program's. */
bool report_unreadable(void)
{
	bool has_any = false;

	for_each_image(image) {
		if (!image->unreadable->runs)
			continue;
		tell("cannot follow the code in %s: %s", starts_with(image->path, "//") ?
		     image->name : image->path, image->flaw ?: "it is not in the file");
		has_any |= !image->is_kernel;
	}
	return has_any;
}

/* Wait for a command that has outlived its recording, unless the user has asked us to end. */
void session_end(struct session *session)
{
	if (!session->child)
		return;
	signal(SIGINT, SIG_DFL);
	signal(SIGTERM, SIG_DFL);
	signal(SIGHUP, SIG_DFL);
	if (interrupts())
		kill(session->child, SIGTERM);
	waitpid(session->child, NULL, 0);
}
