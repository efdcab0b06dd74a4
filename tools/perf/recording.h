/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Reading a perf.data file, which may still be growing. The trace and its AUX records stay in
 * the file: what is kept in memory is where perf's rounds put them, and what the tasks did.
 */
#ifndef PERF_RECORDING_H
#define PERF_RECORDING_H

#include "perf/tasks.h"
#include "tracer.h"

#define MAX_CPUS	4096

/* So many bytes at @position in the file are those from @offset of an AUX area. */
struct chunk {
	uint64_t position, offset, size;
};

/* Part of the file that has AUX records of one queue, and of no other. */
struct span {
	uint64_t position, size;
};

/* An AUX area, that of the CPU or the thread @key. @dropped spans came before the first. */
struct queue {
	uint32_t key;
	DECLARE_ARRAY(struct chunk, chunks);
	DECLARE_ARRAY(struct span, spans);
	size_t dropped;
};

/* What ends the records of the event @id. */
struct layout {
	uint64_t id, sample_type;
};

/* A field is ANY if the file lacks it. Without times, the record's position is its time. */
struct sample_id {
	uint32_t pid, tid, cpu;
	uint64_t time;
};

/**
 * struct recording - an open file
 * @name: for messages
 * @fd: the file
 * @directory: where perf record --kcore put the kernel's code and symbols, or NULL
 * @start: of the records that have not been dropped
 * @scanned: the position of the first record that has not been read
 * @end: of the records
 * @sample_type: of the cs_etm event
 * @layouts: those of the other events, and of the records that perf makes up, whose ID is 0
 * @traces_kernel: as that event's attributes say
 * @per_thread: the queues are those of threads
 * @is_snapshot: it has only the newest trace
 * @has_ids: the driver has announced trace IDs
 * @release: of the kernel, or NULL
 * @tracers: sorted by CPU
 * @queues: in the order of their first records
 * @queue_tree: the same, by key
 * @last_queue: that of the latest AUX record
 * @time_conv: all zeros if there is none
 * @tasks: processes, threads and mappings
 * @latest: the time of the latest record
 * @bytes: of trace
 * @lost_records: which did not fit into a data ring
 * @outcome: from a recording of ours
 * @damage: what is wrong with a file that can be read in part, or NULL
 */
struct recording {
	const char *name;
	int fd;
	char *directory;
	uint64_t start, scanned, end;

	uint64_t sample_type;
	DECLARE_ARRAY(struct layout, layouts);
	bool traces_kernel, per_thread, is_snapshot, has_ids;
	char *release;
	DECLARE_ARRAY(struct tracer, tracers);
	DECLARE_ARRAY(struct queue *, queues);
	void *queue_tree;
	struct queue *last_queue;
	struct time_conv_record time_conv;
	struct tasks tasks;

	uint64_t latest, bytes, lost_records;
	struct outcome outcome;
	char *damage;
};

/**
 * struct piece - an AUX record, and where its bytes are
 * @id: who was running when it ended
 * @position: in the file
 * @size: of the bytes that are there
 * @flags: PERF_AUX_FLAG_*
 * @is_missing: perf did not save its bytes
 * @follows_loss: records are missing between it and the one before
 */
struct piece {
	struct sample_id id;
	uint64_t position, size, flags;
	bool is_missing, follows_loss;
};

#define PIECE_GAP_FLAGS (PERF_AUX_FLAG_TRUNCATED | PERF_AUX_FLAG_PARTIAL | PERF_AUX_FLAG_COLLISION)

/* A place among the AUX records of @queue. At the first, the rest is zero. */
struct cursor {
	const struct queue *queue;
	size_t span;
	uint8_t *records;
	size_t at, size;
	uint64_t position, end;
};

/* header.c */
struct recording *recording_open(const char *path);
struct recording *recording_of(int fd, const char *name);
void recording_read_features(struct recording *recording);
void recording_close(struct recording *recording);
PRINTF(2) void recording_damaged(struct recording *recording, const char *fmt, ...);
bool recording_read(const struct recording *recording, void *to, size_t size, uint64_t position);

/* scan.c */
void recording_scan(struct recording *recording, uint64_t horizon);
bool sample_id_of(const struct recording *recording, const struct perf_event_header *record,
		  size_t fixed_size, uint64_t position, struct sample_id *id);
struct tracer *tracer_of_cpu(const struct recording *recording, uint32_t cpu);

/* pieces.c */
bool piece_next(const struct recording *recording, struct cursor *cursor, struct piece *piece);
void cursor_free(struct cursor *cursor);
void recording_drop(struct recording *recording, uint64_t position);

#endif
