/* SPDX-License-Identifier: GPL-2.0 */
/* Recording user code into a perf.data file, with the events that perf record would use. */
#ifndef PERF_RECORDER_H
#define PERF_RECORDER_H

#include <poll.h>
#include <sys/resource.h>
#include <sys/types.h>

#include "array.h"
#include "perf/format.h"
#include "tracer.h"

enum stamps { STAMPS_NONE, STAMPS_FEW, STAMPS_MANY };

/* The two kinds of event that a recording can have. */
enum { EVENT_TRACE, EVENT_STACKS, NR_EVENTS };

/* One CPU's data ring and AUX area, which belong to the event @fd. It is @saved up to there. */
struct ring {
	int cpu, fd;
	struct perf_event_mmap_page *page;
	uint8_t *aux;
	uint64_t saved;
};

/**
 * struct recorder - a recording that is being made
 * @pid: set by the caller: the process to attach to, or 0 for each command that we start
 * @stamps: set by the caller
 * @samples_stacks: set by the caller: sample each thread's stack now and then
 * @stays_here: set by the caller: trace only on the CPUs that we may run on
 * @is_kept: set by the caller: perf is to read the file
 * @holds_back: set by the caller: let the AUX areas fill, so that the driver holds the program
 * @context: where the trace has the thread's ID
 * @events: each kind's attributes, and the IDs of those that are open
 * @polls: every event that is open, after one entry for the caller
 * @rings: by CPU
 * @data_size: of each data ring
 * @aux_size: of each AUX area
 * @files: the limit that we were started with
 * @processes: those that we have attached to
 * @threads: the IDs of their threads
 * @fd: the file
 * @error: the errno of the first write that failed, after which there is no other
 * @header: the file's
 * @chunks: where its trace is, if it @is_kept
 * @bytes: of trace
 */
struct recorder {
	pid_t pid;
	enum stamps stamps;
	bool samples_stacks, stays_here, is_kept, holds_back;

	enum context context;
	struct {
		struct perf_event_attr attr;
		DECLARE_ARRAY(uint64_t, ids);
	} events[NR_EVENTS];
	DECLARE_ARRAY(struct pollfd, polls);
	DECLARE_ARRAY(struct ring, rings);
	size_t data_size, aux_size;
	struct rlimit files;
	DECLARE_ARRAY(pid_t, processes);
	void *threads;

	int fd, error;
	struct file_header header;
	DECLARE_ARRAY(struct section, chunks);
	uint64_t bytes;
};

/* What ends each record of ours. */
struct own_sample_id {
	uint32_t pid, tid;
	uint64_t time;
	uint32_t cpu, unused;
	uint64_t id;
};

/* recorder.c */
int recorder_open(struct recorder *recorder);
pid_t recorder_spawn(const struct recorder *recorder, char *const *command);
bool recorder_wait(struct recorder *recorder, int pidfd, int milliseconds);
void recorder_drain(struct recorder *recorder);
void recorder_switch(struct recorder *recorder, bool on);

/* rings.c */
void rings_prepare(struct recorder *recorder);
int rings_add_thread(struct recorder *recorder, pid_t tid);
void rings_close(struct recorder *recorder);

/* attach.c */
int attach(struct recorder *recorder);
void describe_attached(struct recorder *recorder);

/* writer.c */
void writer_begin(struct recorder *recorder, int fd);
void writer_put(struct recorder *recorder, const void *data, size_t size);
void writer_finish(struct recorder *recorder, const struct outcome *outcome);

static inline uint64_t writer_position(const struct recorder *recorder)
{
	return recorder->header.data.offset + recorder->header.data.size;
}

#endif
