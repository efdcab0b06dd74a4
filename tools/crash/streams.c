// SPDX-License-Identifier: GPL-2.0
/*
 * From the sinks' circular buffers to each CPU's bytes, in order. A sink that has stopped has told
 * where its newest byte is. After a sudden reset only the timestamps tell.
 */
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "crash/crash.h"

#define TRACE_IDS	128
/* A timestamp follows each synchronisation closely. */
#define STAMP_REACH	512
#define CLOCK_SHIFT	24

static const uint8_t async[] = { 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0x80 };

typedef DECLARE_ARRAY(uint8_t, by_id[TRACE_IDS]);

struct sync {
	size_t offset;
	uint64_t timestamp;
};

/* Give each byte of @frames to its trace ID in @streams, unless NULL. Returns the last ID. */
static uint8_t split_frames(const uint8_t *frames, size_t size, uint8_t id, by_id streams)
{
	for (const uint8_t *frame = frames; frame + FRAME_SIZE <= frames + size;
	     frame += FRAME_SIZE) {
		for (int slot = 0; slot < FRAME_SIZE - 1; slot += 2) {
			bool flag = frame[FRAME_SIZE - 1] >> slot / 2 & 1;
			uint8_t odd_id = frame[slot] & 1 && !flag ? frame[slot] >> 1 : id;

			if (frame[slot] & 1)
				id = frame[slot] >> 1;
			else if (streams)
				*PUSH(streams[id]) = frame[slot] | flag;
			if (streams && slot + 2 < FRAME_SIZE)
				*PUSH(streams[odd_id]) = frame[slot + 1];
		}
	}
	return id;
}

static size_t next_sync(struct stream stream, size_t from)
{
	const uint8_t *found = from < stream.size ?
			       memmem(stream.bytes + from, stream.size - from, async,
				      sizeof(async)) :
			       NULL;

	return found ? (size_t)(found - stream.bytes) : stream.size;
}

/* Return the end of @stream, from its first synchronisation within the last @size bytes. */
struct stream stream_tail(struct stream stream, size_t size)
{
	size_t from = next_sync(stream, stream.size - MIN(size, stream.size));

	return from < stream.size ? (struct stream){ stream.bytes + from, stream.size - from } :
				    (struct stream){};
}

static ocsd_datapath_resp_t take_timestamp(const void *data, const ocsd_datapath_op_t operation,
					   const ocsd_trc_index_t index, const void *packet)
{
	const ocsd_etmv4_i_pkt *taken = packet;
	uint64_t *timestamp = (uint64_t *)data;

	(void)index;
	if (operation == OCSD_OP_DATA && taken->type == ETM4_PKT_I_TIMESTAMP && !*timestamp)
		*timestamp = taken->ts.timestamp;
	return OCSD_RESP_CONT;
}

/*
 * Return the part of the circular @lap whose synchronisations have rising timestamps. New bytes
 * meet old ones somewhere after the newest, so what follows that one is left out.
 */
static struct stream order_by_time(const struct tracer *tracer, struct stream lap)
{
	uint8_t *twice = allocate(2 * lap.size + 1, 1);
	struct stream all = { twice, 2 * lap.size }, ordered = {};
	DECLARE_ARRAY(struct sync, syncs) = {};
	const struct sync *newest = NULL, *oldest;
	uint64_t timestamp;
	dcd_tree_handle_t tree = tree_of_packets(tracer, true, take_timestamp, &timestamp);

	if (lap.size)
		memcpy(mempcpy(twice, lap.bytes, lap.size), lap.bytes, lap.size);
	for (size_t at = next_sync(all, 0), next; at < all.size; at = next) {
		next = next_sync(all, at + sizeof(async));
		timestamp = 0;
		tree_reset(tree);
		tree_feed(tree, 0, twice + at, MIN(next - at, STAMP_REACH));
		if (timestamp)
			*PUSH(syncs) = (struct sync){ at, timestamp };
	}
	for_each(sync, syncs)
		if (!newest || sync->timestamp >= newest->timestamp)
			newest = sync;
	for (oldest = newest; oldest && oldest > syncs.at; oldest--)
		if (oldest[-1].timestamp > oldest->timestamp ||
		    newest->offset - oldest[-1].offset >= lap.size)
			break;
	if (newest && oldest->timestamp < newest->timestamp)
		ordered = (struct stream){
			twice + oldest->offset, newest->offset - oldest->offset
		};
	tree_destroy(tree);
	free(syncs.at);
	return ordered;
}

/* Fill in @seal, and return NULL or why the trace of sink @n cannot be used. */
static const char *check_sink(struct crash *crash, uint32_t n, struct cs_crash_seal *seal)
{
	static const struct cs_crash_seal absent;
	const struct cs_crash_sink *sink = &crash->sinks[n];

	memcpy(seal, crash->bytes + crash->header->seals + n * sizeof(*seal), sizeof(*seal));
	if (!memcmp(seal, &absent, sizeof(*seal)))
		return "its sink was not the recorder's alone, and was not saved";
	if (seal->crc != crash_crc(crash, &seal->phase, sizeof(*seal) - sizeof(seal->crc)) ||
	    seal->head > sink->size ||
	    (seal->phase == CS_CRASH_SEALED &&
	     seal->trace_crc != crash_crc(crash, crash->bytes + sink->offset,
					  seal->wrapped ? sink->size : seal->head))) {
		crash->is_damaged = true;
		return "the trace of its sink is damaged, or is from another run";
	}
	if (seal->phase != CS_CRASH_SEALED && sink->is_copied)
		return "its sink has RAM of its own, which the reset has cleared";
	return NULL;
}

static struct stream unroll(const struct crash *crash, const struct cs_crash_sink *sink,
			    const struct cs_crash_seal *seal)
{
	const uint8_t *trace = crash->bytes + sink->offset;
	uint8_t *bytes;

	if (seal->phase != CS_CRASH_SEALED)
		return (struct stream){ trace, sink->size };
	if (!seal->wrapped)
		return (struct stream){ trace, seal->head };
	bytes = allocate(sink->size + 1, 1);
	memcpy(mempcpy(bytes, trace + seal->head, sink->size - seal->head), trace, seal->head);
	return (struct stream){ bytes, sink->size };
}

static void read_sink(struct crash *crash, uint32_t n)
{
	const struct cs_crash_sink *sink = &crash->sinks[n];
	struct cs_crash_seal seal;
	const char *flaw = check_sink(crash, n, &seal);
	struct stream all = flaw ? (struct stream){} : unroll(crash, sink, &seal);
	bool is_sealed = seal.phase == CS_CRASH_SEALED;
	by_id streams = {};

	if (!flaw && !sink->is_raw)
		split_frames(all.bytes, all.size,
			     is_sealed ? 0 : split_frames(all.bytes, all.size, 0, NULL), streams);
	for_each(cpu, crash->cpus) {
		__auto_type own = &streams[cpu->tracer.id];
		struct stream stream = sink->is_raw ? all : (struct stream){ own->at, own->count };

		if (cpu->described->sink != n)
			continue;
		cpu->flaw = flaw;
		if (flaw)
			continue;
		cpu->is_unsealed = !is_sealed;
		cpu->is_interrupted = is_sealed && seal.interrupted == (int32_t)cpu->tracer.cpu;
		cpu->stream = is_sealed ? stream_tail(stream, SIZE_MAX) :
					  order_by_time(&cpu->tracer, stream);
		if (!cpu->stream.size)
			cpu->flaw = is_sealed ? "its sink holds none" :
				    "its sink did not stop, and no timestamps put any in order";
	}
}

/* Give each CPU of @crash its stream, or else its flaw. */
void crash_read_trace(struct crash *crash)
{
	for (uint32_t n = 0; n < crash->header->nr_sinks; n++)
		read_sink(crash, n);
}

static void put(struct recording *recording, const void *bytes, size_t size)
{
	if (write(recording->fd, bytes, size) != (ssize_t)size)
		die("cannot keep the trace in memory: %m");
	recording->end += size;
}

static void put_stream(struct recording *recording, uint32_t cpu, struct stream stream)
{
	static const uint64_t padding;
	const struct auxtrace_record chunk = {
		.header = { .type = RECORD_AUXTRACE, .size = sizeof(chunk) },
		.size = roundup(stream.size, sizeof(padding)), .tid = ANY, .cpu = cpu,
	};
	const struct {
		struct aux_record record;
		uint32_t pid, tid, cpu, unused;
	} piece = {
		{ { PERF_RECORD_AUX, 0, sizeof(piece) }, 0, stream.size,
		  PERF_AUX_FLAG_CORESIGHT_FORMAT_RAW }, TID_OF_CPU(cpu), TID_OF_CPU(cpu), cpu, 0
	};

	put(recording, &chunk, sizeof(chunk));
	put(recording, stream.bytes, stream.size);
	put(recording, &padding, chunk.size - stream.size);
	put(recording, &piece, sizeof(piece));
}

/* Return a recording of about the last @tail bytes of @only, or if that is NULL of each CPU. */
struct recording *crash_recording(const struct crash *crash, const struct crash_cpu *only,
				  size_t tail)
{
	struct recording *recording = allocate(1, sizeof(*recording));
	uint32_t hz = crash->header->counter_hz;

	recording->name = crash->name;
	recording->fd = memfd_create("trace", MFD_CLOEXEC);
	recording->sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_CPU;
	recording->traces_kernel = true;
	recording->outcome.status = -1;
	recording->time_conv.shift = CLOCK_SHIFT;
	recording->time_conv.mult = hz ? (1000000000ULL << CLOCK_SHIFT) / hz : 0;
	for_each(cpu, crash->cpus) {
		struct stream stream = stream_tail(cpu->stream, tail);

		if ((only && cpu != only) || !stream.size)
			continue;
		*PUSH(recording->tracers) = cpu->tracer;
		put_stream(recording, cpu->tracer.cpu, stream);
	}
	return recording;
}
