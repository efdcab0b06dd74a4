// SPDX-License-Identifier: GPL-2.0
/*
 * Recording while decoding. One thread only copies the rings to a file, so that it is never late.
 * The main thread decodes that file, and gives back the space of what it has read.
 */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "answers/session.h"
#include "causes.h"
#include "why.h"

#define ROUND_MS	50
/* By then every CPU's records of a moment are in the file. */
#define SETTLE_MS	200
/* For a command to die of the Ctrl-C that we got too. */
#define GRACE_MS	1000

#define BYTES_AT_ONCE	(1 << 20)
/* How much stays behind the decoder, or with PACE_END, how much stays at all. */
#define KEPT_BYTES	(64ULL << 20)
/* How much may wait for the decoder. The second is at most half of the free space. */
#define HOLD_BACKLOG	(64ULL << 20)
#define MAX_BACKLOG	(4ULL << 30)

/* The recorder belongs to the copying thread until that has ended. */
struct live {
	struct session *session;
	int pidfd;
	uint64_t limit;
	atomic_ullong written, decoded;
	atomic_bool is_enough;
	bool is_overrun;
};

/* Open the recorder's events, or say why that cannot be, and end the program. */
void open_or_explain(struct recorder *recorder)
{
	int error = recorder_open(recorder);

	if (!error)
		return;
	tell("cannot record%s: %s", recorder->pid ? format(" process %d", recorder->pid) : "",
	     !exists(PMU) ? "there is no cs_etm PMU" : strerror(error));
	why_refused(error);
	exit(STATUS_NO_TRACE);
}

/* Return a new file with no name, or end the program. */
int scratch_file(void)
{
	const char *directory = getenv("TMPDIR") ?: "/tmp";
	char *path = format("%s/cs-etm.XXXXXX", directory);
	int fd = mkostemp(path, O_CLOEXEC);

	if (fd < 0)
		die("cannot make a file in %s: %s. Set TMPDIR", directory, strerror(errno));
	unlink(path);
	return fd;
}

/* An older file gets the name that perf would give it. */
static int open_kept(const char *path)
{
	int fd = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	struct stat old;

	if (fd < 0 && errno == EEXIST && !lstat(path, &old) && S_ISREG(old.st_mode) &&
	    !rename(path, format("%s.old", path)))
		fd = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	if (fd < 0)
		die("cannot write %s: %s", path,
		    errno == EEXIST ? "it is not a file that can be replaced" : strerror(errno));
	return fd;
}

static bool is_over(struct live *live, uint64_t *deadline)
{
	const struct session *session = live->session;

	if (interrupts() && !*deadline)
		*deadline = milliseconds() + (session->child ? GRACE_MS : 0);
	live->is_overrun = session->pace == PACE_FOLLOW &&
			   live->written - live->decoded > live->limit;
	return live->is_enough || live->is_overrun || session->recorder.error ||
	       (*deadline && milliseconds() >= *deadline);
}

static void *copy_rings(void *data)
{
	struct live *live = data;
	struct recorder *recorder = &live->session->recorder;
	uint64_t deadline = 0;

	while (!is_over(live, &deadline) && !recorder_wait(recorder, live->pidfd, ROUND_MS)) {
		recorder->holds_back = live->session->pace == PACE_HOLD &&
				       live->written - live->decoded > live->limit;
		recorder_drain(recorder);
		live->written = writer_position(recorder);
	}
	recorder_switch(recorder, false);
	recorder_drain(recorder);
	return NULL;
}

static bool has_ended(pthread_t thread, int milliseconds)
{
	struct timespec time;

	clock_gettime(CLOCK_REALTIME, &time);
	time.tv_nsec += milliseconds * 1000000;
	time.tv_sec += time.tv_nsec / 1000000000;
	time.tv_nsec %= 1000000000;
	return !pthread_timedjoin_np(thread, NULL, &time);
}

/* Returns whether there is more to decode at once. */
static bool decode_up_to(struct live *live, uint64_t horizon)
{
	struct session *session = live->session;
	struct decoding *decoding = &session->decoding;
	uint64_t position = decoding->recording->scanned;
	bool is_busy = false;

	if (session->pace != PACE_END) {
		decoding->until = MIN(horizon, session->stop);
		is_busy = horizon && decoding_run(decoding, BYTES_AT_ONCE, false);
		position = decoding_position(decoding);
	}
	live->decoded = position;
	if (!session->request->keep && position > KEPT_BYTES) {
		recording_drop(decoding->recording, position - KEPT_BYTES);
		session->has_dropped = session->pace == PACE_END;
	}
	return is_busy;
}

/* The tasks are settled one period ahead of the trace, which may use a mapping at once. */
static void follow_copy(struct live *live, pthread_t thread)
{
	struct session *session = live->session;
	struct recording *recording = session->decoding.recording;
	uint64_t seen = 0, settled = 0, horizon = 0, next = 0;
	bool is_busy = false;

	while (!has_ended(thread, is_busy ? 0 : ROUND_MS)) {
		recording->end = live->written;
		recording_scan(recording, settled + 1);
		is_busy = decode_up_to(live, horizon);
		live->is_enough = session->stop != NEVER;
		if (milliseconds() >= next) {
			next = milliseconds() + SETTLE_MS;
			horizon = settled;
			settled = seen;
			seen = recording->latest;
		}
		/* A command may be using the terminal. */
		if (!session->child)
			show_progress("recorded %" PRIu64 " MB of trace. Ctrl-C ends the recording",
				      recording->bytes / 1000000);
	}
	end_progress();
}

static void ask_driver(struct session *session, struct outcome *outcome)
{
	struct entries entries = entries_read(ENTRIES);
	char *causes = NULL;

	for_each_entry(entry, &entries) {
		const char *meaning = cause_named(entry->cause)->meaning;

		if (entry->pid.value != (uint64_t)getpid())
			continue;
		if (entry_is(entry, "hold"))
			session->held += entry->held.value;
		if (entry_is(entry, "gap") && !strstr(causes ?: "", meaning))
			append(&causes, "; ", "%s", meaning);
	}
	snprintf(outcome->loss, sizeof(outcome->loss), "%s", causes ?: "");
}

static void finish(struct live *live)
{
	struct session *session = live->session;
	struct recorder *recorder = &session->recorder;
	struct recording *recording = session->decoding.recording;
	struct outcome outcome = { .status = -1 };

	if (session->child && waitpid(session->child, &outcome.status, WNOHANG) > 0)
		session->child = 0;
	ask_driver(session, &outcome);
	writer_finish(recorder, &outcome);
	rings_close(recorder);
	recording->end = writer_position(recorder);
	recording->outcome = outcome;
	session->is_cut_short = recorder->error || live->is_overrun;
	if (recorder->error)
		tell("the recording ends early: cannot write %s: %s",
		     session->request->keep ?: "its file in TMPDIR", strerror(recorder->error));
	if (live->is_overrun)
		tell("the recording ends early: %" PRIu64 " MB of trace were waiting to be decoded",
		     live->limit / 1000000);
}

static uint64_t backlog_limit(const struct session *session, int fd)
{
	uint64_t limit = session->pace == PACE_HOLD ? HOLD_BACKLOG : MAX_BACKLOG;
	struct statvfs space;

	if (fstatvfs(fd, &space) || !space.f_blocks)
		return limit;
	return MIN(limit, (uint64_t)space.f_bavail * space.f_frsize / 2);
}

/* Record what the session's request names. The end of the recording is left to be decoded. */
void record_live(struct session *session)
{
	const struct request *request = session->request;
	struct recorder *recorder = &session->recorder;
	struct decoding *decoding = &session->decoding;
	struct live live = { .session = session };
	pthread_t thread;

	recorder->pid = request->pid;
	recorder->is_kept = request->keep;
	if (request->keep)
		recorder->stamps = STAMPS_MANY;
	open_or_explain(recorder);
	writer_begin(recorder, request->keep ? open_kept(request->keep) : scratch_file());
	if (recorder->error)
		die("cannot write the recording: %s", strerror(recorder->error));
	decoding->recording = recording_of(recorder->fd, request->keep ?: "the recording");
	decoding->search.vdso = own_vdso(&decoding->search.vdso_size);
	live.limit = backlog_limit(session, recorder->fd);

	signal(SIGCHLD, SIG_DFL);
	if (request->command) {
		session->child = recorder_spawn(recorder, request->command);
	} else {
		recorder_switch(recorder, true);
		describe_attached(recorder);
	}
	live.pidfd = syscall(SYS_pidfd_open, session->child ?: recorder->pid, 0);
	live.is_enough = live.pidfd < 0;
	live.written = writer_position(recorder);
	errno = pthread_create(&thread, NULL, copy_rings, &live);
	if (errno)
		die("cannot start a thread: %s", strerror(errno));
	follow_copy(&live, thread);
	finish(&live);
}
