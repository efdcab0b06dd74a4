/* SPDX-License-Identifier: GPL-2.0 */
/*
 * exact: compare a decoded recording with QEMU's record of execution.
 *
 * The program has one thread. A function that meets bad input or a mismatch
 * says so and exits, and memory is freed by exiting.
 */

#ifndef EXACT_H
#define EXACT_H

#include <inttypes.h>
#include <linux/perf_event.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

#include "../../vboard/plugin/record.h"

#define MAX_CPUS	1024
#define MAX_TID		(1 << 22)
#define TRACE_IDS	128
#define ANY		UINT32_MAX	/* as a CPU or a thread */

#define ARRAY(type)	struct { type *at; size_t count; }
#define APPEND(array) \
	((array).at = grow((array).at, (array).count, sizeof(*(array).at)), \
	 &(array).at[(array).count++])
#define FOR_EACH(item, array) \
	for (__auto_type item = (array).at; item != (array).at + (array).count; item++)

/* util.c */

/* Exit with status 2 and with status 1. */
_Noreturn void bad_input(const char *format, ...) __attribute__((format(printf, 1, 2)));
_Noreturn void mismatch(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Set the words that tell where in the recording a mismatch is. */
void set_place(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Return @size zeroed bytes. */
void *allocate(size_t size);

/* Return @array, which holds @count items, with one more that is zeroed. */
void *grow(void *array, size_t count, size_t item_size);

/* Map a private, writable copy of the file at @path. */
uint8_t *map_file(const char *path, size_t *size);

/* recording.c: perf.data */

enum protocol { ETMV4, ETMV3, PTM, PROTOCOLS };

struct tracer {
	uint32_t cpu;
	uint32_t configr, idr0, idr1, idr2, idr8;
	uint32_t devarch;		/* 0 unless it is an ETE */
	uint32_t etmcr, etmidr, etmccer;	/* instead of those, on ETMv3 and PTM */
	uint32_t sink;			/* within which @id is unique; 0 for all */
	uint8_t id;			/* 0 if the CPU announced none */
};

/* Mainline's TRBE driver tells of a full buffer as a collision. */
#define GAP_FLAGS (PERF_AUX_FLAG_TRUNCATED | PERF_AUX_FLAG_PARTIAL | PERF_AUX_FLAG_COLLISION)
#define IS_RAW(record) (!!((record)->flags & PERF_AUX_FLAG_CORESIGHT_FORMAT_RAW))

struct aux_record {
	uint64_t time, offset, size, flags;
	uint32_t tid, cpu;
	const void *event;		/* as it is in the file */
	uint8_t *data;			/* NULL if perf did not save it */
};

struct task_event {
	uint32_t type;			/* PERF_RECORD_FORK, _EXIT, or _COMM for an exec */
	uint32_t tid, parent;
};

struct recording {
	unsigned int levels;		/* RECORD_USER, RECORD_KERNEL */
	bool inherit, from_exec, cpu_wide, per_thread;
	uint32_t workload;		/* the command that perf ran, or 0 */
	uint64_t announced_ids;
	const uint8_t *file;		/* the whole of it, in memory */
	ARRAY(size_t) duplicates;	/* where the file repeats an AUX record */
	ARRAY(struct tracer) tracers;
	ARRAY(uint32_t) targets;	/* the threads that perf opened events for */
	ARRAY(struct task_event) tasks;
	ARRAY(struct aux_record) records;	/* oldest first */
};

/* Read the perf.data file, or --kcore directory, at @path. */
void read_recording(const char *path, struct recording *recording);

/* Return how many AUX records there repeat another. */
size_t count_repeats(const char *path);

/* Empty each AUX record there that repeats another, so that perf too decodes it once. */
void mend_recording(const char *path);

/* raw.c */

/* Read the frames at @path, from the sources that the file @tracers describes. */
void read_raw(const char *path, const char *tracers, struct recording *recording);

/* execution.c: QEMU's record */

/* A 32-bit kernel keeps an ASID in CONTEXTIDR, and may keep the thread above it. */
#define ASID_BITS	8

static inline uint32_t context_of(const struct record_slice *slice)
{
	return slice->flags & SLICE_CONTEXT ? slice->context : slice->tid;
}

static inline const uint32_t *opcodes_of(const struct record_block *block)
{
	return (const void *)(block + 1);
}

static inline unsigned int size_of(unsigned int isa, uint32_t opcode)
{
	return isa == ISA_T32 && (opcode & 0xf800) < 0xe800 ? 2 : 4;
}

struct block {
	const struct record_block *entry;
	const struct image *last_image;	/* the last that it was put into */
};

/* The code that one thread ran between two execs. */
struct image {
	struct image *older;
	size_t used, capacity;
	struct image_slot *slots;
};

struct slice {
	const struct record_slice *entry;
	struct image *image;
	uint64_t before;		/* its thread's instructions so far, at any level */
	bool resumed;			/* its thread begins it between a resume and a pause */
};

struct execution {
	unsigned int levels;
	bool has_asids;
	bool hides_threads;		/* some user code ran with another number above its ASID */
	uint32_t asid_users[1 << ASID_BITS];	/* the last thread to have each */
	ARRAY(struct block) blocks;
	ARRAY(struct slice) slices;
	struct image kernel;		/* what any thread ran of it */
};

/* A walk through the blocks of a slice. */
struct walk {
	const uint8_t *next, *end;
	uint32_t number;
};

/* Read the finished record at @path. */
void read_execution(const char *path, struct execution *execution);

/* Return a thread that ran with @context in CONTEXTIDR. */
uint32_t thread_with_context(const struct execution *execution, uint32_t context);

/* Start a walk, and take its next block: NULL after the last. */
struct walk walk_slice(const struct slice *slice);
struct block *next_block(const struct execution *execution, struct walk *walk);

/* Add the code that @slice ran to its image. */
void fill_image(struct execution *execution, const struct slice *slice);

/* Look up the opcode at @address. False if @image, which may be NULL, lacks it. */
bool image_opcode(const struct image *image, uint64_t address, uint32_t *opcode);

/* filter.c: the address filters and triggers that the recording was made with */

struct range {
	uint64_t start, end;
};

struct filter {
	bool active;
	ARRAY(struct range) ranges;
	ARRAY(uint64_t) starts;
	ARRAY(uint64_t) stops;
};

/* Return whether the next instruction, at @address, passes, and update @started. */
bool filter_passes(const struct filter *filter, bool *started, uint64_t address);

/* Return whether @address comes just after a range. */
bool filter_borders(const struct filter *filter, uint64_t address);

/* The instructions after which another event resumes or pauses a thread's trace. */
struct triggers {
	ARRAY(uint64_t) resumes;
	ARRAY(uint64_t) pauses;
};

/* Return whether @block, the thread's next, is traced, and update @resumed. */
bool triggers_pass(const struct triggers *triggers, bool *resumed,
		   const struct record_block *block);

/* stream.c: one sequence of instructions that the trace must give back */

enum outcome { UNKNOWN, PASSED, FAILED };

/* Decoded instructions that follow each other. If there are several, each has four bytes. */
struct run {
	uint64_t address;
	uint32_t count;
	unsigned int isa;
	enum outcome outcome;		/* of the last one's condition */
	uint32_t cpu;
	uint32_t context, context_mask;	/* the bits of CONTEXTIDR that the trace has */
};

struct cursor {
	size_t slice;
	struct walk walk;
	const struct record_block *block;
	uint32_t taken;			/* how many of its instructions have been looked at */
	uint64_t next_address;		/* of the one after those */
	uint64_t address;
	uint32_t left;			/* instructions from @address on; 0 at the end */
	uint64_t position, slice_position;
	bool started, resumed;
};

struct stream {
	const struct comparison *comparison;
	ARRAY(const struct slice *) slices;
	struct cursor cursor;
	bool begun, decoded_started;
	uint64_t lost, gaps;
	uint64_t gap_end;		/* the position after the last gap */

	/* After a permitted gap: the piece that has yet to be found. */
	bool searching;
	size_t guess;			/* the earliest slice that it can have reached */
	uint32_t piece_context_mask;
	uint64_t piece_hash, piece_length;
};

/* Return the slice of the next instruction that is expected, if there is one. */
const struct slice *stream_slice(struct stream *stream);

/* What is known of an instruction after a gap. */
struct clue {
	uint64_t address;
	uint32_t context, context_mask;
	bool restarted;			/* it is the first since the trace was off */
};

/* Look up its opcode in the earliest program that can have run it. False if there is none. */
bool stream_guess_opcode(struct stream *stream, const struct clue *clue, uint32_t *opcode);

/* Take decoded instructions. Return how many of them the filter should not have let through. */
uint32_t stream_feed(struct stream *stream, const struct run *run);

/* Let instructions be missing at this point. */
void stream_allow_gap(struct stream *stream);

/* The trace is at its end, and so must the stream be. */
void stream_finish(struct stream *stream);

/* scope.c: which instructions the recording must hold */

struct options {
	bool allow_gaps, allow_unflagged, while_on, count, damage;
	uint64_t damage_offset;
	const char *raw_tracers;
	FILE *windows;
	struct filter filter;
	struct triggers triggers;
};

struct comparison {
	struct options options;
	struct recording recording;
	struct execution execution;
	ARRAY(struct stream *) streams;
	bool tells_outcomes[MAX_CPUS];	/* of all instructions, as ETMv3 does */
	uint64_t threads;
	uint64_t holes, hole_instructions, largest_hole;
};

/* Fill in the streams, the threads and the holes. */
void choose_scope(struct comparison *comparison);

/* Return the stream for trace from @cpu in the AUX buffer of thread @tid. */
struct stream *stream_for(struct comparison *comparison, uint32_t cpu, uint32_t tid);

/* Return the newest image of thread @tid, if it has one. */
const struct image *newest_image(uint32_t tid);

/* protocols.c: what differs between the kinds of tracer */

/* Return the protocol of @tracer, and the bits of the context ID that it sends. */
enum protocol protocol_of(const struct tracer *tracer);
uint32_t context_mask_of(const struct tracer *tracer);

/* Exit unless @error, from OpenCSD, is none. */
void check_opencsd(int error);

/* Add a decoder for @tracer to OpenCSD's @tree. It counts the packets, and refuses bad ones. */
void add_protocol_decoder(void *tree, const struct tracer *tracer);

/* Print those counts. */
void print_packets(void);

/* decode.c */

/* Decode every AUX record into the streams. */
void decode(struct comparison *comparison);

/* Print what decode() has counted, and return the instructions among that. */
uint64_t print_decoded(void);

/* damage.c */

/* Flip bits in the byte that is @offset bytes into the sources' own trace. */
void damage(struct recording *recording, uint64_t offset);

#endif
