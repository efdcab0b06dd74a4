/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The decoder's inside. A parser makes batches of packets from one tracer's bytes, on any thread.
 * A follower walks the code with them, on the main thread.
 */
#ifndef DECODE_SOURCE_H
#define DECODE_SOURCE_H

#include "decode/decode.h"

#define TRACE_IDS		128
#define RETURN_STACK_SIZE	16

/* For the first three, the packet's value is the time of the next timestamp, or 0. */
enum packet_kind {
	PACKET_BEGIN,		/* of the batch's part @number */
	PACKET_ON,
	PACKET_CONTEXT,		/* @number is the thread or 0, and @detail is CONTEXT_* */
	PACKET_ATOMS,		/* @number of them, the oldest in bit 0 */
	PACKET_ADDRESS,		/* @detail is 1 for T32 */
	PACKET_SOURCE_ADDRESS,
	PACKET_EXCEPTION,	/* @number is its type, and @detail is 1 at a branch's target */
	PACKET_TIME,
	PACKET_INFO,
	PACKET_GAP,		/* @number is its cause */
	PACKET_WHOLE,		/* the piece is for OpenCSD's full decoder */
	PACKET_END,
};

#define CONTEXT_LEVEL		0x3
#define CONTEXT_IS_64_BIT	0x4

struct packet {
	uint8_t kind, detail;
	uint32_t number;
	uint64_t value;
};

/* A piece, and whose trace we take from it. */
struct part {
	struct piece piece;
	const struct tracer *tracer;
};

/* @ids are those of all the tracers that were seen in the @bytes of trace. */
struct batch {
	DECLARE_ARRAY(struct packet, packets);
	DECLARE_ARRAY(struct part, parts);
	bool ids[TRACE_IDS];
	uint64_t bytes;
};

struct tree {
	const struct tracer *tracer;
	bool is_raw;
	dcd_tree_handle_t handle;
};

/**
 * struct parser - a place in one tracer's trace
 * @recording: which has it
 * @clock: for its timestamps
 * @tracer: or NULL for whichever each piece has
 * @is_guest: the queue is that of another CPU
 * @cursor: after @part
 * @part: the current one
 * @done: how many of its bytes have been parsed
 * @in_part: it has not ended yet
 * @trees: one for each tracer that it has met
 * @tree: that for @part
 * @batch: being filled
 * @undated: the first of its packets that may wait for a time
 * @awaits_time: one does
 * @context: the tracer's
 * @is_synced: packets make sense
 * @has_begun: they have, in @part
 * @skipped: bytes before the first A-Sync of @part
 * @has_overflowed: in @part
 * @timestamp: the latest, as the tracer sent it
 */
struct parser {
	const struct recording *recording;
	const struct clock *clock;
	const struct tracer *tracer;
	bool is_guest;

	struct cursor cursor;
	struct part part;
	uint64_t done;
	bool in_part;
	DECLARE_ARRAY(struct tree, trees);
	dcd_tree_handle_t tree;

	struct batch *batch;
	size_t undated;
	bool awaits_time;
	enum context context;
	bool is_synced, has_begun;
	uint64_t skipped;
	bool has_overflowed;
	uint64_t timestamp;
};

enum position { AT_UNKNOWN, AT_ADDRESS, AT_RETURN };

/**
 * struct follower - where one CPU is in the code
 * @decoding: which it is part of
 * @part: the current one
 * @task: the thread that runs, or NULL
 * @context: the last CONTEXT_*
 * @block: the next to run, or NULL if @position tells
 * @position: what is known if there is no @block
 * @address: with AT_ADDRESS
 * @is_thumb: likewise
 * @exception: the packet of one whose address is to come, or zeros
 * @returns: the tracer's return stack, with bit 0 set for T32
 * @nr_returns: how many of those are valid
 * @top: counts pushes less pops
 * @is_resuming: the next address is the thread's first for a while
 * @was_off: there has been a Trace On since the last address
 * @lost: the cause of a gap that the next thread has to be told of
 * @start: of the region that was last used
 * @size: of that, or 0
 * @mapping: likewise, or NULL
 * @image: likewise
 * @bias: likewise
 * @steps: not yet taken. Their times count instructions.
 * @weight: their instructions
 * @time: of the last timestamp
 * @next_time: that of the next, or 0
 * @is_fresh: code has not run all the time since @time
 * @recent_time: for the speed of the CPU
 * @recent_weight: likewise
 * @full: OpenCSD's decoders, for full.c
 * @target: of an ETMv3's last branch, with bit 0 set for T32
 */
struct follower {
	struct decoding *decoding;
	struct part part;
	struct task *task;
	uint8_t context;

	struct block *block;
	enum position position;
	uint64_t address;
	bool is_thumb;
	struct packet exception;
	uint64_t returns[RETURN_STACK_SIZE];
	unsigned int nr_returns, top;

	bool is_resuming, was_off;
	enum gap lost;
	uint64_t start, size;
	struct mapping *mapping;
	struct image *image;
	uint64_t bias;

	DECLARE_ARRAY(struct step, steps);
	uint64_t weight, time, next_time;
	bool is_fresh;
	uint64_t recent_time, recent_weight;

	DECLARE_ARRAY(struct tree, full);
	uint32_t target;
};

enum back_state { BACK_EMPTY, BACK_WANTED, BACK_FILLING, BACK_FULL };

/**
 * struct source - one tracer's trace in one queue
 * @parser: fills @back
 * @back: comes after @front
 * @clock: the parser's copy
 * @state: of @back, under the lock of workers.c
 * @next_wanted: for workers.c
 * @apart: keeps what a worker writes and what the main thread does in different cache lines
 * @front: is being followed
 * @at: the next packet of @front
 * @key: the time up to which it has been followed
 * @is_dry: the recording has no more for it, so far
 * @follower: takes @front
 */
struct source {
	struct parser parser;
	struct batch back;
	struct clock clock;
	enum back_state state;
	struct source *next_wanted;
	uint8_t apart[128];
	struct batch front;
	size_t at;
	uint64_t key;
	bool is_dry;
	struct follower follower;
};

static inline bool is_raw(const struct piece *piece)
{
	return piece->flags & PERF_AUX_FLAG_CORESIGHT_FORMAT_RAW;
}

/* packets.c */
struct packet *packet_add(struct parser *parser, enum packet_kind kind, uint32_t number);
void packets_date(struct parser *parser, uint64_t time);
ocsd_datapath_resp_t packet_take(const void *data, const ocsd_datapath_op_t operation,
				 const ocsd_trc_index_t index, const void *packet);

/* parser.c */
void parser_fill(struct parser *parser, struct batch *batch);
bool parser_last_timestamp(struct parser *parser, uint64_t *timestamp);
void parser_free(struct parser *parser);

/* workers.c */
void workers_ask(struct source *source);
void workers_collect(struct source *source);
void workers_rest(void);

/* clock.c */
void clock_set(struct clock *clock, const struct recording *recording, bool is_whole);

/* follow.c */
void follow(struct source *source, uint64_t limit);

/* full.c */
void follow_whole(struct follower *follower);

/* locate.c */
void follower_switch(struct follower *follower, uint32_t tid);
void follower_leave(struct follower *follower);
void follower_lose(struct follower *follower, enum gap cause);
void follower_except(struct follower *follower, unsigned int type);
void follower_find_region(struct follower *follower, uint64_t address);
struct block *follower_locate(struct follower *follower, uint64_t address, bool is_thumb);

/* steps.c */
void steps_make_room(struct follower *follower);
void steps_stamp(struct follower *follower, uint64_t time);
void steps_flush(struct follower *follower);
void steps_stop(struct follower *follower, struct task *task, enum step_kind kind, int type);

/* Note that @block has run, in the region that was last used. */
static inline void steps_add(struct follower *follower, struct block *block, bool is_taken)
{
	if (follower->steps.count == follower->steps.room)
		steps_make_room(follower);
	follower->steps.at[follower->steps.count++] = (struct step){
		.block = block, .address = follower->bias + block->start, .time = follower->weight,
		.kind = STEP_CODE, .is_taken = is_taken,
	};
	follower->weight += block->count;
}

/* Note that code has run at @address which cannot be read. */
static inline void steps_add_unreadable(struct follower *follower, uint64_t address)
{
	steps_add(follower, follower->image->unreadable, false);
	LAST(follower->steps)->address = address;
	follower->weight++;
	follower->image->unreadable->runs++;
}

#endif
