// SPDX-License-Identifier: GPL-2.0
/* Starting a recording, and copying its rings to the file. One thread at a time may use one. */
#include <errno.h>
#include <spawn.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "perf/recorder.h"

static void allow_many_files(const struct recorder *recorder)
{
	struct rlimit most = { recorder->files.rlim_max, recorder->files.rlim_max };

	setrlimit(RLIMIT_NOFILE, &most);
}

/*
 * The kernel swaps the events of a parent and a child that has copies of them all, so a command
 * could take ours with it. One event that is not inherited prevents that. It is never closed.
 */
static int pin_events(void)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_DUMMY, .size = sizeof(attr),
		.disabled = 1, .exclude_kernel = 1, .exclude_hv = 1,
	};

	return syscall(SYS_perf_event_open, &attr, 0, -1, -1, PERF_FLAG_FD_CLOEXEC) < 0 ? errno : 0;
}

/*
 * Open the events. Returns 0 or an errno. With no process to attach to, they are our own:
 * they never run here, but each command inherits them, and its exec enables them.
 */
int recorder_open(struct recorder *recorder)
{
	if (access(PMU "/type", R_OK))
		return errno;
	getrlimit(RLIMIT_NOFILE, &recorder->files);
	allow_many_files(recorder);
	PUSH(recorder->polls);
	rings_prepare(recorder);
	return recorder->pid ? attach(recorder) : pin_events() ?: rings_add_thread(recorder, 0);
}

/* Start @command, from the thread that opened the events, or end the program. */
pid_t recorder_spawn(const struct recorder *recorder, char *const *command)
{
	pid_t pid;
	int error;

	setrlimit(RLIMIT_NOFILE, &recorder->files);
	error = posix_spawnp(&pid, command[0], NULL, NULL, command, environ);
	allow_many_files(recorder);
	if (error)
		die("cannot run %s: %s", command[0], strerror(error));
	return pid;
}

/* Enable or disable every event, with all that has inherited it. */
void recorder_switch(struct recorder *recorder, bool on)
{
	for (size_t n = 1; n < recorder->polls.count; n++)
		ioctl(recorder->polls.at[n].fd, on ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE,
		      0);
}

/* Wait until a ring needs draining, for at most so long. Returns whether @pidfd has exited. */
bool recorder_wait(struct recorder *recorder, int pidfd, int milliseconds)
{
	struct pollfd *polls = recorder->polls.at;

	polls[0] = (struct pollfd){ .fd = pidfd, .events = POLLIN };
	if (poll(polls, recorder->polls.count, milliseconds) <= 0)
		return false;
	/* An event hangs up when its threads have gone. Another may have its ring still. */
	for (size_t n = recorder->polls.count - 1; n; n--) {
		if (polls[n].revents & POLLHUP) {
			close(polls[n].fd);
			polls[n] = polls[--recorder->polls.count];
		}
	}
	return polls[0].revents;
}

/* A 32-bit kernel's positions wrap, and no ring is that large. */
static size_t unread(uint64_t head, uint64_t tail)
{
	return (uint32_t)(head - tail);
}

static void put_wrapped(struct recorder *recorder, const uint8_t *area, size_t area_size,
			uint64_t from, size_t size)
{
	size_t at = from % area_size, first = MIN(size, area_size - at);

	writer_put(recorder, area + at, first);
	writer_put(recorder, area, size - first);
}

static void put_chunk(struct recorder *recorder, const struct ring *ring, size_t size)
{
	static const uint64_t padding;
	struct auxtrace_record record = {
		.header = { .type = RECORD_AUXTRACE, .size = sizeof(record) },
		.size = roundup(size, sizeof(padding)),
		.offset = ring->saved,
		.reference = writer_position(recorder),
		.index = ring - recorder->rings.at,
		.tid = ANY,
		.cpu = ring->cpu,
	};

	if (recorder->is_kept)
		*PUSH(recorder->chunks) = (struct section){ record.reference, sizeof(record) };
	writer_put(recorder, &record, sizeof(record));
	put_wrapped(recorder, ring->aux, recorder->aux_size, record.offset, size);
	writer_put(recorder, &padding, record.size - size);
	recorder->bytes += size;
}

/*
 * The heads are read in this order so that no record is saved before its bytes. The driver holds
 * tasks only for a reader whose tail moves, so one that holds back still frees a frame.
 */
static void drain_ring(struct recorder *recorder, struct ring *ring)
{
	struct perf_event_mmap_page *page = ring->page;
	uint64_t head = __atomic_load_n(&page->data_head, __ATOMIC_ACQUIRE);
	uint64_t aux_head = __atomic_load_n(&page->aux_head, __ATOMIC_ACQUIRE);
	size_t kept = recorder->holds_back ? unread(aux_head, page->aux_tail) : 0;

	put_wrapped(recorder, (uint8_t *)page + page->data_offset, recorder->data_size,
		    page->data_tail, unread(head, page->data_tail));
	if (unread(aux_head, ring->saved))
		put_chunk(recorder, ring, unread(aux_head, ring->saved));
	ring->saved = aux_head;
	__atomic_store_n(&page->aux_tail, aux_head - kept + MIN(kept, FRAME_SIZE),
			 __ATOMIC_RELEASE);
	__atomic_store_n(&page->data_tail, head, __ATOMIC_RELEASE);
}

/* Copy all that the rings hold to the file, as one of perf's rounds. */
void recorder_drain(struct recorder *recorder)
{
	struct perf_event_header end = { .type = RECORD_FINISHED_ROUND, .size = sizeof(end) };
	uint64_t position = writer_position(recorder), size = recorder->header.data.size;
	size_t chunks = recorder->chunks.count;

	for_each(ring, recorder->rings)
		drain_ring(recorder, ring);
	if (writer_position(recorder) != position)
		writer_put(recorder, &end, sizeof(end));
	/* The file ends with the last round that is whole. */
	if (recorder->error) {
		recorder->header.data.size = size;
		recorder->chunks.count = chunks;
	}
}
