// SPDX-License-Identifier: GPL-2.0
/*
 * cs-etm fuzz: what AFL++ expects of an instrumented program. The events stay open, and each run
 * of the target inherits them. The blocks of its code are worked out once for all runs.
 */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/shm.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "answers/session.h"

/* afl-fuzz also looks for this text in its target. */
#define MAP_VARIABLE	"__AFL_SHM_ID"
#define MAP_SIZE	65536
#define REQUEST_FD	198
#define REPLY_FD	199
/* The older of the two, which AFL++ 4 still takes. Without the size, each run would clear 8 MiB. */
#define HAS_OPTIONS	0x80000001
#define HAS_MAP_SIZE	0x40000000
#define GREETING	(HAS_OPTIONS | HAS_MAP_SIZE | (MAP_SIZE - 1) << 1)

#define ROUND_MS	100
#define MAX_TRIES	3

static uint8_t *map;
static struct recorder recorder = { .stamps = STAMPS_NONE, .stays_here = true };

/* What they do differs from run to run, and tells nothing of the target. */
static bool is_runtime(const struct image *image)
{
	return !image->is_program && (starts_with(image->name, "ld-") ||
				      starts_with(image->name, "libc.so") || image->path[0] != '/');
}

/* A branch has the same number wherever its file is mapped, and wherever an interrupt falls. */
static uint64_t number_of(const struct block *block)
{
	const struct image *image = block->function->image;
	uint64_t hash = block->end;

	if (block->kind < BLOCK_JUMP || block->kind == BLOCK_UNREADABLE || is_runtime(image))
		return 1;
	for (const char *at = image->name; *at; at++)
		hash = (hash ^ hash >> 29 ^ *at) * 0x9e3779b97f4a7c15;
	return hash >> 32 | 1ULL << 32;
}

/* The task's state is its last branch. A counter skips 0, as AFL++'s own do. */
static void take(struct task *task, const struct step *steps, size_t count, uint64_t end)
{
	uintptr_t last = (uintptr_t)task->state;

	(void)end;
	for (const struct step *step = steps; step < steps + count; step++) {
		uint16_t here;
		uint8_t *counter;

		if (step->kind != STEP_CODE)
			continue;
		if (!step->block->number)
			step->block->number = number_of(step->block);
		if (step->block->number == 1)
			continue;
		here = step->block->number >> (step->is_taken ? 16 : 0);
		counter = &map[here ^ last];
		*counter += 1 + (*counter == UINT8_MAX);
		last = here >> 1;
	}
	task->state = (void *)last;
}

static void reply(int32_t word)
{
	if (write(REPLY_FD, &word, sizeof(word)) != sizeof(word))
		exit(STATUS_ERROR);
}

/* The driver may announce a tracer's ID only in the first run that uses it. */
static void remember_ids(struct recording *recording)
{
	static struct tracer known[MAX_CPUS];

	for_each(tracer, recording->tracers) {
		if (recording->has_ids && tracer->id)
			known[tracer->cpu] = *tracer;
		else if (known[tracer->cpu].id)
			*tracer = known[tracer->cpu];
	}
}

/* Fill the map from the recording. Returns false if that has a gap. */
static bool fill_map(void)
{
	struct decoding decoding = { .take = take, .is_alone = true, .until = NEVER };
	struct recording *recording = recording_of(recorder.fd, "the recording");

	recording->end = writer_position(&recorder);
	recording_scan(recording, NEVER);
	remember_ids(recording);
	decoding.recording = recording;
	decoding.search.vdso = own_vdso(&decoding.search.vdso_size);
	memset(map, 0, MAP_SIZE);
	decoding_run(&decoding, UINT64_MAX, true);
	/* An empty map says that the target is not instrumented, as is so with no trace. */
	map[0] |= !!decoding.instructions;
	decoding_free(&decoding);
	recording_close(recording);
	return !decoding.nr_gaps;
}

/* Run the target once, and return its status. afl-fuzz kills the process that we name. */
static int run(char **command, bool tells_pid, uint64_t start)
{
	int status, pidfd;
	pid_t pid;

	/* What an earlier run's children have done since is not this run's. */
	recorder_drain(&recorder);
	recorder.header.data.size = start;
	pid = recorder_spawn(&recorder, command);
	pidfd = syscall(SYS_pidfd_open, pid, 0);
	if (pidfd < 0)
		die("cannot wait for the target: %m");
	if (tells_pid)
		reply(pid);
	while (!recorder_wait(&recorder, pidfd, ROUND_MS))
		recorder_drain(&recorder);
	recorder_drain(&recorder);
	waitpid(pid, &status, 0);
	close(pidfd);
	if (recorder.error)
		die("cannot keep the trace: %s", strerror(recorder.error));
	return status;
}

/* The fuzzer cannot end a second try, so only a run that has ended by itself is repeated. */
static int run_until_whole(char **command, bool is_server, uint64_t start)
{
	off_t input = lseek(STDIN_FILENO, 0, SEEK_CUR);
	int status = run(command, is_server, start);

	for (int tries = 1; !fill_map() && tries < MAX_TRIES && WIFEXITED(status); tries++) {
		if (lseek(STDIN_FILENO, input, SEEK_SET) < 0)
			break;
		status = run(command, false, start);
	}
	return status;
}

static void attach_map(void)
{
	const char *id = getenv(MAP_VARIABLE);
	struct shmid_ds segment;

	if (!id)
		die("fuzz is for AFL++ to run: afl-fuzz -i IN -o OUT -- cs-etm fuzz -- TARGET @@");
	if (shmctl(atoi(id), IPC_STAT, &segment))
		die("cannot use the map that " MAP_VARIABLE " names: %m");
	if (segment.shm_segsz < MAP_SIZE)
		die("the map has %zu bytes, and has to have %d", segment.shm_segsz, MAP_SIZE);
	map = shmat(atoi(id), NULL, 0);
	if (map == (void *)-1)
		die("cannot use the map that " MAP_VARIABLE " names: %m");
	unsetenv(MAP_VARIABLE);
}

/* Serve the fuzzer. If it wants no fork server, run once and end as the target did. */
enum status run_fuzz(const struct request *request)
{
	bool is_server = !fcntl(REQUEST_FD, F_SETFD, FD_CLOEXEC) &&
			 !fcntl(REPLY_FD, F_SETFD, FD_CLOEXEC);
	uint64_t start;
	int32_t word;
	int status;

	attach_map();
	signal(SIGCHLD, SIG_DFL);
	open_or_explain(&recorder);
	writer_begin(&recorder, memfd_create("trace", MFD_CLOEXEC));
	start = recorder.header.data.size;
	if (is_server) {
		reply(GREETING);
		while (read(REQUEST_FD, &word, sizeof(word)) == sizeof(word))
			reply(run_until_whole(request->command, true, start));
		return STATUS_OK;
	}
	status = run_until_whole(request->command, false, start);
	if (WIFSIGNALED(status)) {
		setrlimit(RLIMIT_CORE, &(struct rlimit){});
		signal(WTERMSIG(status), SIG_DFL);
		raise(WTERMSIG(status));
	}
	exit(WEXITSTATUS(status));
}
