// SPDX-License-Identifier: GPL-2.0
/* One pass over a file's records, which notes the tracers, the tasks, and where the trace is. */
#include <inttypes.h>
#include <search.h>
#include <sys/mman.h>
#include <sys/param.h>

#include "perf/recording.h"

#define WINDOW_SIZE	(128 << 10)
#define MAX_SPAN	(64 << 10)

#define HW_ID_SINK(id)		((uint32_t)((id) >> 8))
#define HW_ID_HAS_SINK(id)	((id) >> 56 & 0xf)

/* @size bytes of the file, from @position. */
struct window {
	uint64_t position, size;
	uint64_t words[WINDOW_SIZE / 8];
};

/*
 * Return the record at @position, aligned, or NULL if the file does not have it whole.
 * perf does not pad all of its own.
 */
static const struct perf_event_header *record_at(const struct recording *recording,
						 struct window *window, uint64_t position)
{
	for (int tries = 0; tries < 2; tries++) {
		uint64_t at = position - window->position;
		const struct perf_event_header *record =
			(void *)&window->words[at / 8 % (WINDOW_SIZE / 8)];

		if (at % 8 == 0 && at < window->size && window->size - at >= sizeof(*record) &&
		    window->size - at >= record->size)
			return record;
		window->position = position;
		window->size = MIN(recording->end - position, WINDOW_SIZE);
		if (!recording_read(recording, window->words, window->size, position))
			break;
	}
	window->size = 0;
	return NULL;
}

/* If the events' records differ, each ends with its event's ID. */
static uint64_t sample_type_of(const struct recording *recording,
			       const struct perf_event_header *record)
{
	uint64_t id = ((const uint64_t *)record)[record->size / 8 - 1];
	size_t n = COUNT_BELOW(recording->layouts, id, id);

	if (recording->sample_type & PERF_SAMPLE_IDENTIFIER && n < recording->layouts.count &&
	    recording->layouts.at[n].id == id)
		return recording->layouts.at[n].sample_type;
	return recording->sample_type;
}

/* Fill @id from the end of @record. Returns false if it is too short for that and @fixed_size. */
bool sample_id_of(const struct recording *recording, const struct perf_event_header *record,
		  size_t fixed_size, uint64_t position, struct sample_id *id)
{
	uint64_t type = sample_type_of(recording, record);
	size_t size = 8 * __builtin_popcountll(type);
	const uint64_t *word =
		(const uint64_t *)record + (record->size - MIN(size, record->size)) / 8;

	*id = (struct sample_id){ ANY, ANY, ANY, position };
	if (record->size < fixed_size + size || record->size % 8)
		return false;
	if (type & PERF_SAMPLE_TID) {
		id->pid = *word;
		id->tid = *word++ >> 32;
	}
	if (type & PERF_SAMPLE_TIME)
		id->time = *word++;
	word += !!(type & PERF_SAMPLE_ID) + !!(type & PERF_SAMPLE_STREAM_ID);
	if (type & PERF_SAMPLE_CPU)
		id->cpu = *word;
	return true;
}

/* Return the tracer of @cpu, or NULL. */
struct tracer *tracer_of_cpu(const struct recording *recording, uint32_t cpu)
{
	size_t n = COUNT_BELOW(recording->tracers, cpu, cpu);

	return n < recording->tracers.count && recording->tracers.at[n].cpu == cpu ?
	       &recording->tracers.at[n] : NULL;
}

static int compare_tracers(const void *a, const void *b)
{
	return COMPARE(((const struct tracer *)a)->cpu, ((const struct tracer *)b)->cpu);
}

static bool take_info(struct recording *recording, const struct auxtrace_info_record *info)
{
	const uint64_t *word = info->words, *end = (const uint64_t *)info + info->header.size / 8;

	if (info->header.size < offsetof(struct auxtrace_info_record, version))
		return false;
	if (info->type != AUXTRACE_CS_ETM)
		die("%s has another kind of trace than CoreSight's, such as SPE or Intel PT",
		    recording->name);
	if (info->header.size < sizeof(*info) || recording->tracers.count)
		return false;
	if (info->version != 1 && info->version != 2)
		die("%s describes its tracers in version %" PRIu64 ", and cs-etm knows 1 and 2",
		    recording->name, info->version);
	recording->is_snapshot = info->snapshot;
	while (end - word >= 3 && recording->tracers.count < info->nr_tracers) {
		struct tracer *tracer;

		if (word[1] >= MAX_CPUS || word[2] > (uint64_t)(end - word - 3) ||
		    (word[0] != MAGIC_ETM3 && word[0] != MAGIC_ETM4 && word[0] != MAGIC_ETE))
			break;
		tracer = PUSH(recording->tracers);
		tracer->protocol = word[0] == MAGIC_ETM3 ? PROTOCOL_ETM3 :
				   word[0] == MAGIC_ETM4 ? PROTOCOL_ETM4 : PROTOCOL_ETE;
		tracer->cpu = word[1];
		for (size_t i = 0; i < MIN(word[2], MAX_REGISTERS); i++)
			tracer->registers[i] = word[3 + i];
		tracer->id = tracer->registers[ETM4_TRACEIDR] & 0x7f;
		word += 3 + word[2];
	}
	SORT(recording->tracers, compare_tracers);
	if (recording->tracers.count < info->nr_tracers)
		recording_damaged(recording, "has a damaged list of tracers");
	return true;
}

/* Once the driver has announced one ID, those in the list of tracers mean nothing. */
static void take_trace_id(struct recording *recording, uint32_t cpu, uint64_t hw_id)
{
	struct tracer *announced = tracer_of_cpu(recording, cpu);

	if (!announced)
		return;
	if (!recording->has_ids)
		for_each(tracer, recording->tracers)
			tracer->id = 0;
	recording->has_ids = true;
	announced->id = hw_id & 0x7f;
	announced->sink = HW_ID_HAS_SINK(hw_id) ? HW_ID_SINK(hw_id) : 0;
}

static int compare_queues(const void *a, const void *b)
{
	return COMPARE(((const struct queue *)a)->key, ((const struct queue *)b)->key);
}

static struct queue *queue_of(struct recording *recording, uint32_t tid, uint32_t cpu)
{
	struct queue wanted = { .key = recording->per_thread ? tid : cpu }, *queue;
	struct queue **found = tfind(&wanted, &recording->queue_tree, compare_queues);

	if (found)
		return *found;
	queue = allocate(1, sizeof(*queue));
	*queue = wanted;
	*PUSH(recording->queues) = queue;
	tsearch(queue, &recording->queue_tree, compare_queues);
	return queue;
}

static void take_aux(struct recording *recording, const struct sample_id *id, size_t size)
{
	struct queue *queue = queue_of(recording, id->tid, id->cpu);
	uint64_t position = recording->scanned;
	struct span *span = queue == recording->last_queue ? LAST(queue->spans) : NULL;

	if (!span || position - span->position > MAX_SPAN) {
		span = PUSH(queue->spans);
		span->position = position;
	}
	span->size = position + size - span->position;
	recording->last_queue = queue;
}

static void take_chunk(struct recording *recording, const struct auxtrace_record *record)
{
	uint64_t position = recording->scanned + record->header.size;
	uint64_t size = MIN(record->size, recording->end - position);

	if (size < record->size)
		recording_damaged(recording, "is damaged: the trace at byte %" PRIu64
				  " runs past the end", position);
	*PUSH(queue_of(recording, record->tid, record->cpu)->chunks) =
		(struct chunk){ position, record->offset, size };
	recording->last_queue = NULL;
	recording->bytes += size;
	recording->scanned += size;
}

static char *text_after(const struct perf_event_header *record, size_t offset)
{
	return format("%.*s", (int)(record->size - offset), (const char *)record + offset);
}

static void take_mmap(struct recording *recording, const struct mmap_record *record, uint64_t time)
{
	const struct mmap2_record *second = (const void *)record;
	bool is_second = record->header.type == PERF_RECORD_MMAP2;
	bool has_id = is_second && record->header.misc & PERF_RECORD_MISC_MMAP_BUILD_ID;
	char *path;

	if (record->header.misc & PERF_RECORD_MISC_MMAP_DATA ||
	    (is_second && !(second->protection & PROT_EXEC)))
		return;
	path = text_after(&record->header, is_second ? sizeof(*second) : sizeof(*record));
	tasks_note(&recording->tasks, &(struct change){
		.kind = CHANGE_MMAP, .time = time, .pid = record->pid, .tid = record->tid,
		.start = record->start, .size = record->size, .offset = record->offset,
		.file = file_named(&recording->tasks, path, has_id ? second->id : NULL,
				   has_id ? second->id_size : 0),
	});
	free(path);
}

static void take_comm(struct recording *recording, const struct comm_record *record, uint64_t time)
{
	struct change change = {
		.kind = record->header.misc & PERF_RECORD_MISC_COMM_EXEC ? CHANGE_EXEC :
									   CHANGE_NAME,
		.time = time,
		.pid = record->pid,
		.tid = record->tid,
	};

	memcpy(change.name, record + 1,
	       MIN(sizeof(change.name) - 1, record->header.size - sizeof(*record)));
	tasks_note(&recording->tasks, &change);
}

/* perf makes up a fork for each task that it finds running, and marks it so. */
static void take_fork(struct recording *recording, const struct fork_record *record, uint64_t time)
{
	if (record->header.misc & PERF_RECORD_MISC_FORK_EXEC)
		return;
	tasks_note(&recording->tasks, &(struct change){
		.kind = record->header.type == PERF_RECORD_FORK ? CHANGE_FORK : CHANGE_EXIT,
		.time = time, .pid = record->pid, .tid = record->tid,
		.parent_pid = record->parent_pid, .parent_tid = record->parent_tid,
	});
}

/* Only the samples that we record have this layout, in which two words follow the chain. */
static void take_sample(struct recording *recording, const struct perf_event_header *record)
{
	const struct {
		struct perf_event_header header;
		uint64_t id, ip;
		uint32_t pid, tid;
		uint64_t time, cpu, count, chain[];
	} *sample = (const void *)record;
	struct task *task;

	if (record->size < sizeof(*sample) + 32 || sample->chain[0] != PERF_CONTEXT_USER ||
	    sample->count != (record->size - sizeof(*sample)) / 8 - 2)
		return;
	task = task_find(&recording->tasks, sample->tid, sample->time);
	if (!task || sample->time < task->chain_time)
		return;
	task->chain_time = sample->time;
	task->link = sample->chain[sample->count + 1];
	task->chain.count = 0;
	for (size_t n = 1; n < sample->count; n++)
		*PUSH(task->chain) = sample->chain[n];
}

static size_t fixed_size_of(uint32_t type)
{
	switch (type) {
	case PERF_RECORD_AUX:
		return sizeof(struct aux_record);
	case PERF_RECORD_MMAP:
		return sizeof(struct mmap_record);
	case PERF_RECORD_MMAP2:
		return sizeof(struct mmap2_record);
	case PERF_RECORD_COMM:
		return sizeof(struct comm_record);
	case PERF_RECORD_FORK:
	case PERF_RECORD_EXIT:
		return sizeof(struct fork_record);
	case PERF_RECORD_AUX_OUTPUT_HW_ID:
		return 16;
	case PERF_RECORD_LOST:
		return 24;
	default:
		return 0;
	}
}

static bool take_kernel_record(struct recording *recording, const struct perf_event_header *record)
{
	const uint64_t *words = (const void *)(record + 1);
	size_t fixed_size = fixed_size_of(record->type);
	struct sample_id id;

	if (!fixed_size)
		return record->type;
	if (!sample_id_of(recording, record, fixed_size, recording->scanned, &id))
		return false;
	recording->latest = MAX(recording->latest, id.time);
	switch (record->type) {
	case PERF_RECORD_AUX:
		take_aux(recording, &id, record->size);
		break;
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
		take_mmap(recording, (const void *)record, id.time);
		break;
	case PERF_RECORD_COMM:
		take_comm(recording, (const void *)record, id.time);
		break;
	case PERF_RECORD_AUX_OUTPUT_HW_ID:
		take_trace_id(recording, id.cpu, words[0]);
		break;
	case PERF_RECORD_LOST:
		recording->lost_records += words[1];
		break;
	default:
		take_fork(recording, (const void *)record, id.time);
	}
	return true;
}

static bool take_record(struct recording *recording, const struct perf_event_header *record)
{
	switch (record->type) {
	case RECORD_AUXTRACE_INFO:
		return take_info(recording, (const void *)record);
	case RECORD_AUXTRACE:
		if (record->size < sizeof(struct auxtrace_record))
			return false;
		take_chunk(recording, (const void *)record);
		return true;
	case RECORD_TIME_CONV:
		memcpy(&recording->time_conv, record,
		       MIN(record->size, sizeof(recording->time_conv)));
		return true;
	case RECORD_COMPRESSED:
	case RECORD_COMPRESSED2:
		die("%s has compressed records: record it without -z", recording->name);
	case PERF_RECORD_SAMPLE:
		take_sample(recording, record);
		return true;
	default:
		return record->type >= RECORD_FIRST_OF_PERF ||
		       take_kernel_record(recording, record);
	}
}

/* Only a chunk tells whether the AUX areas are those of threads. */
static void find_mode(struct recording *recording, struct window *window)
{
	const struct perf_event_header *record;

	for (uint64_t at = recording->scanned; at < recording->end; at += record->size) {
		record = record_at(recording, window, at);
		if (!record || record->size < sizeof(*record))
			return;
		if (record->type == RECORD_AUXTRACE &&
		    record->size >= sizeof(struct auxtrace_record)) {
			recording->per_thread = ((struct auxtrace_record *)record)->cpu == ANY;
			return;
		}
	}
}

/* Read on to the recording's @end, and bring the tasks up to the time @horizon. */
void recording_scan(struct recording *recording, uint64_t horizon)
{
	struct window *window = grow(NULL, 1, sizeof(*window));

	window->position = 0;
	window->size = 0;
	if (!recording->queues.count)
		find_mode(recording, window);
	recording->last_queue = NULL;
	while (recording->scanned < recording->end) {
		const struct perf_event_header *record =
			record_at(recording, window, recording->scanned);

		if (!record || record->size < sizeof(*record) || !take_record(recording, record)) {
			recording_damaged(recording, "is damaged: the record at byte %" PRIu64
					  " of %" PRIu64 " makes no sense", recording->scanned,
					  recording->end);
			recording->end = recording->scanned;
			break;
		}
		recording->scanned += record->size;
	}
	free(window);
	tasks_settle(&recording->tasks, horizon);
}
