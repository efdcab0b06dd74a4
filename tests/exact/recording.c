// SPDX-License-Identifier: GPL-2.0
/* Reading a perf.data file that has a cs_etm event. */

#define _GNU_SOURCE
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "exact.h"

/* perf's own records and numbers, which no installed header has. */
#define RECORD_AUXTRACE_INFO	70
#define RECORD_AUXTRACE		71
#define RECORD_THREAD_MAP	73
#define RECORD_COMPRESSED	81
#define AUXTRACE_CS_ETM		3
#define ETMV3_MAGIC		0x3030303030303030	/* PTM too */
#define ETMV4_MAGIC		0x4040404040404040
#define ETE_MAGIC		0x5050505050505050
#define LAST_TRACE_ID		0x6f
#define FEATURE_VERSION		5
#define THREAD_MAP_WORDS	3	/* a thread's number and its name */

enum { INFO_TYPE, INFO_VERSION, INFO_PMU_AND_CPUS, INFO_SNAPSHOT, INFO_WORDS };
enum { ETM_MAGIC, ETM_CPU, ETM_PARAMETERS, ETM_HEADER_WORDS };
enum { CONFIGR, TRACEIDR, IDR0, IDR1, IDR2, IDR8, AUTHSTATUS, DEVARCH };
enum { ETMCR, ETMTRACEIDR, ETMCCER, ETMIDR };
enum { AUX_OFFSET, AUX_SIZE, AUX_FLAGS, AUX_WORDS };

struct section {
	uint64_t offset, size;
};

struct file_header {
	char magic[8];
	uint64_t size, attr_size;
	struct section attrs, data, event_types;
	uint64_t features[4];
};

/* A stretch of an AUX buffer, as perf saved it. */
struct chunk {
	uint64_t size, offset;
	uint32_t tid, cpu;
	uint8_t *data;
};

struct reader {
	const char *path;
	uint8_t *file;
	size_t size;
	struct recording *recording;
	uint32_t pmu;
	uint64_t sample_type;
	ARRAY(struct chunk) chunks;
};

static void check_section(const struct reader *reader, struct section section)
{
	if (section.offset > reader->size || section.size > reader->size - section.offset ||
	    section.offset % 8)
		bad_input("%s is cut short or damaged", reader->path);
}

/* Return the 64-bit word @n after the header of @event. */
static uint64_t word(const struct perf_event_header *event, size_t n)
{
	uint64_t value;

	if (n >= (event->size - sizeof(*event)) / sizeof(value))
		bad_input("a perf record of type %u is too short", event->type);
	memcpy(&value, (const char *)(event + 1) + n * sizeof(value), sizeof(value));
	return value;
}

/* Read the fields that sample_id_all puts at word @n of @event. */
static void read_sample_id(const struct reader *reader, const struct perf_event_header *event,
			   size_t n, struct aux_record *record)
{
	uint64_t type = reader->sample_type;

	record->tid = type & PERF_SAMPLE_TID ? word(event, n++) >> 32 : ANY;
	record->time = type & PERF_SAMPLE_TIME ? word(event, n++) : 0;
	n += !!(type & PERF_SAMPLE_ID) + !!(type & PERF_SAMPLE_STREAM_ID);
	record->cpu = type & PERF_SAMPLE_CPU ? (uint32_t)word(event, n) : ANY;
}

/* Read the @count registers from word @n of @event on. False if they are not a tracer's. */
static bool read_tracer(struct tracer *tracer, uint64_t magic,
			const struct perf_event_header *event, size_t n, uint64_t count)
{
	if (magic == ETMV3_MAGIC && count > ETMIDR) {
		tracer->id = word(event, n + ETMTRACEIDR) % TRACE_IDS;
		tracer->etmcr = word(event, n + ETMCR);
		tracer->etmccer = word(event, n + ETMCCER);
		tracer->etmidr = word(event, n + ETMIDR);
		return tracer->etmidr;
	}
	if (magic == ETE_MAGIC && count > DEVARCH)
		tracer->devarch = word(event, n + DEVARCH);
	else if (magic != ETMV4_MAGIC || count <= IDR8)
		return false;
	tracer->id = word(event, n + TRACEIDR) % TRACE_IDS;
	tracer->configr = word(event, n + CONFIGR);
	tracer->idr0 = word(event, n + IDR0);
	tracer->idr1 = word(event, n + IDR1);
	tracer->idr2 = word(event, n + IDR2);
	tracer->idr8 = word(event, n + IDR8);
	return true;
}

static void read_tracers(struct reader *reader, const struct perf_event_header *event)
{
	uint32_t cpus = word(event, INFO_PMU_AND_CPUS);
	size_t n = INFO_WORDS;

	if ((uint32_t)word(event, INFO_TYPE) != AUXTRACE_CS_ETM || !word(event, INFO_VERSION))
		bad_input("%s holds no cs_etm trace of a known version", reader->path);
	reader->pmu = word(event, INFO_PMU_AND_CPUS) >> 32;

	while (cpus--) {
		uint64_t magic = word(event, n + ETM_MAGIC), count = word(event, n + ETM_PARAMETERS);
		struct tracer *tracer = APPEND(reader->recording->tracers);

		if (count > event->size || word(event, n + ETM_CPU) >= MAX_CPUS ||
		    !read_tracer(tracer, magic, event, n + ETM_HEADER_WORDS, count))
			bad_input("%s names a tracer that is no ETMv3, PTM, ETMv4 or ETE",
				  reader->path);
		tracer->cpu = word(event, n + ETM_CPU);
		n += ETM_HEADER_WORDS + count;
	}
}

static void read_attr(struct reader *reader)
{
	const struct file_header *header = (const void *)reader->file;
	struct recording *recording = reader->recording;

	for (uint64_t n = 0; n < header->attrs.size / header->attr_size; n++) {
		struct perf_event_attr attr = { 0 };

		memcpy(&attr, reader->file + header->attrs.offset + n * header->attr_size,
		       PERF_ATTR_SIZE_VER0);
		if (attr.type != reader->pmu || !attr.sample_id_all)
			continue;
		reader->sample_type = attr.sample_type;
		recording->levels = (attr.exclude_user ? 0 : RECORD_USER) |
				    (attr.exclude_kernel ? 0 : RECORD_KERNEL);
		recording->inherit = attr.inherit;
		recording->from_exec = attr.enable_on_exec;
		return;
	}
	bad_input("%s has no cs_etm event", reader->path);
}

/* As in perf, one announced ID does away with the IDs in the header. */
static void read_trace_id(struct reader *reader, const struct perf_event_header *event)
{
	struct recording *recording = reader->recording;
	uint64_t value = word(event, 0);
	uint8_t id = value, minor = value >> 56 & 0xf, major = value >> 60;
	struct aux_record sample;

	read_sample_id(reader, event, 1, &sample);
	if (major || !id || id > LAST_TRACE_ID || sample.cpu == ANY)
		bad_input("%s announces a trace ID as 0x%" PRIx64 " for CPU %d, which perf refuses",
			  reader->path, value, (int)sample.cpu);
	if (!recording->announced_ids)
		FOR_EACH(tracer, recording->tracers)
			tracer->id = 0;
	FOR_EACH(tracer, recording->tracers) {
		if (tracer->cpu != sample.cpu)
			continue;
		if (tracer->id && tracer->id != id)
			bad_input("%s announces two IDs for CPU %u", reader->path, tracer->cpu);
		recording->announced_ids += !tracer->id;
		tracer->id = id;
		tracer->sink = minor ? value >> 8 : 0;
	}
}

static void read_aux(struct reader *reader, const struct perf_event_header *event)
{
	struct aux_record *record;

	/* The kernel writes no such record: mend_recording() has emptied it. */
	if (!word(event, AUX_SIZE) && !word(event, AUX_FLAGS))
		return;
	record = APPEND(reader->recording->records);
	record->event = event;
	record->offset = word(event, AUX_OFFSET);
	record->size = word(event, AUX_SIZE);
	record->flags = word(event, AUX_FLAGS);
	read_sample_id(reader, event, AUX_WORDS, record);
}

static void read_targets(struct reader *reader, const struct perf_event_header *event)
{
	for (uint64_t i = 0; i < word(event, 0); i++) {
		uint32_t tid = word(event, 1 + i * THREAD_MAP_WORDS);

		if (tid == ANY)
			reader->recording->cpu_wide = true;
		else
			*APPEND(reader->recording->targets) = tid;
	}
}

static void add_task(struct reader *reader, uint32_t type, uint32_t tid, uint32_t parent)
{
	*APPEND(reader->recording->tasks) = (struct task_event){ type, tid, parent };
}

/* Return how many bytes of trace follow @event in the file. */
static uint64_t read_event(struct reader *reader, struct perf_event_header *event)
{
	switch (event->type) {
	case RECORD_AUXTRACE_INFO:
		read_tracers(reader, event);
		read_attr(reader);
		break;
	case RECORD_AUXTRACE:
		*APPEND(reader->chunks) = (struct chunk){
			.size = word(event, 0),
			.offset = word(event, 1),
			.tid = word(event, 3) >> 32,
			.cpu = word(event, 4),
			.data = (uint8_t *)event + event->size,
		};
		return word(event, 0);
	case RECORD_THREAD_MAP:
		read_targets(reader, event);
		break;
	case RECORD_COMPRESSED:
		bad_input("%s is compressed", reader->path);
	case PERF_RECORD_AUX_OUTPUT_HW_ID:
		read_trace_id(reader, event);
		break;
	case PERF_RECORD_AUX:
		read_aux(reader, event);
		break;
	case PERF_RECORD_COMM:
		if (event->misc & PERF_RECORD_MISC_COMM_EXEC)
			add_task(reader, event->type, word(event, 0) >> 32, ANY);
		/* perf makes this one up, after those for the tasks that it finds. */
		else if (!memcmp(&(uint64_t){ word(event, 1) }, "perf-exe", sizeof(uint64_t)))
			reader->recording->workload = word(event, 0) >> 32;
		break;
	case PERF_RECORD_FORK:
	case PERF_RECORD_EXIT:
		/* perf makes up forks for the tasks that it finds, and marks them so. */
		if (!(event->misc & PERF_RECORD_MISC_FORK_EXEC))
			add_task(reader, event->type, word(event, 1), word(event, 1) >> 32);
		break;
	}
	return 0;
}

static void read_events(struct reader *reader, struct section data)
{
	while (data.size) {
		struct perf_event_header *event = (void *)(reader->file + data.offset);
		uint64_t trace;

		if (data.size < sizeof(*event) || event->size < sizeof(*event) ||
		    event->size > data.size || event->size % 4)
			bad_input("%s is damaged at offset %" PRIu64, reader->path, data.offset);
		trace = read_event(reader, event);
		if (trace > data.size - event->size || trace % 4)
			bad_input("%s is damaged at offset %" PRIu64, reader->path, data.offset);
		data.offset += event->size + trace;
		data.size -= event->size + trace;
	}
}

static int order(uint64_t a, uint64_t b)
{
	return (a > b) - (a < b);
}

static int compare_records(const void *left, const void *right)
{
	const struct aux_record *a = left, *b = right;

	return order(a->time, b->time) ?: order(a->offset, b->offset) ?:
	       order(a->size, b->size) ?: order(a->tid, b->tid) ?: order(a->cpu, b->cpu) ?:
	       order(a->flags, b->flags) ?: order((uintptr_t)a->event, (uintptr_t)b->event);
}

/* In a snapshot the older trace can lie higher up, and perf goes by the order in the file. */
static int compare_snapshot_records(const void *left, const void *right)
{
	const struct aux_record *a = left, *b = right;

	return order(a->time, b->time) ?: order((uintptr_t)a->event, (uintptr_t)b->event);
}

/* Return the version of the perf that made the file, as 100 * major + minor, or 0. */
static unsigned int perf_version(const struct reader *reader)
{
	const struct file_header *header = (const void *)reader->file;
	uint64_t bit = 1 << FEATURE_VERSION, at = header->data.offset + header->data.size;
	unsigned int major, minor;
	struct section section;
	char text[16] = "";

	/* Each feature has a section after the data. This one holds a length and a string. */
	at += __builtin_popcountll(header->features[0] & (bit - 1)) * sizeof(section);
	if (!(header->features[0] & bit) || at + sizeof(section) > reader->size)
		return 0;
	memcpy(&section, reader->file + at, sizeof(section));
	if (section.offset > reader->size - sizeof(uint32_t) - sizeof(text))
		return 0;
	memcpy(text, reader->file + section.offset + sizeof(uint32_t), sizeof(text) - 1);
	return sscanf(text, "%u.%u", &major, &minor) == 2 ? 100 * major + minor : 0;
}

static int compare_offsets(const void *left, const void *right)
{
	return order(*(const size_t *)left, *(const size_t *)right);
}

/*
 * Before 7.3, perf record reads a ring's head twice, and saves twice whatever came between
 * the two loads. That is rare, and each time gives one run of repeats. Any others are the
 * driver's. @in_file has the offsets of all @count AUX records, in the file's order.
 */
static void judge_repeats(const struct reader *reader, const size_t *in_file, size_t count)
{
	struct recording *recording = reader->recording;
	size_t *repeats = recording->duplicates.at, found = 0, runs = 0, most = 1 + count / 100;
	unsigned int version = perf_version(reader);
	bool in_run = false;

	qsort(repeats, recording->duplicates.count, sizeof(*repeats), compare_offsets);
	for (size_t n = 0; n < count; n++) {
		bool repeat = found < recording->duplicates.count && repeats[found] == in_file[n];

		runs += repeat && !in_run;
		found += repeat;
		in_run = repeat;
	}
	set_place("in %s", reader->path);
	if (!version || version >= 703)
		mismatch("%zu AUX records come twice, and only a perf before 7.3 does that", found);
	if (runs > most)
		mismatch("AUX records come twice in %zu places, and perf explains at most %zu",
			 runs, most);
}

/* Put the records in order, without their repeats. */
static void sort_records(struct reader *reader)
{
	struct recording *recording = reader->recording;
	struct aux_record *records = recording->records.at;
	size_t kept = 0, count = recording->records.count, *in_file;

	if (!records)
		return;
	in_file = allocate(count * sizeof(*in_file));
	for (size_t n = 0; n < count; n++)
		in_file[n] = (const uint8_t *)records[n].event - reader->file;
	qsort(records, recording->records.count, sizeof(*records), compare_records);
	FOR_EACH(record, recording->records) {
		const struct perf_event_header *event = record->event;
		const struct perf_event_header *last = kept ? records[kept - 1].event : NULL;

		/* Two empty ones with no time can be alike and yet tell of two gaps. */
		if ((record->size || record->time) && last && last->size == event->size &&
		    !memcmp(last, event, event->size))
			*APPEND(recording->duplicates) = (const uint8_t *)event - reader->file;
		else
			records[kept++] = *record;
	}
	recording->records.count = kept;
	if (kept < count)
		judge_repeats(reader, in_file, count);
	if (records->flags & PERF_AUX_FLAG_OVERWRITE)
		qsort(records, kept, sizeof(*records), compare_snapshot_records);
	free(in_file);
}

/* A snapshot's record gives the end of its bytes, and may have lost its start. */
static bool cut_from(const struct chunk *chunk, struct aux_record *record)
{
	uint64_t size = record->size, offset = record->offset;

	if (chunk->cpu == ANY ? chunk->tid != record->tid : chunk->cpu != record->cpu)
		return false;
	if (record->flags & PERF_AUX_FLAG_OVERWRITE) {
		size = size < chunk->size ? size : chunk->size;
		offset -= size;
	}
	if (offset < chunk->offset || size > chunk->size ||
	    offset - chunk->offset > chunk->size - size)
		return false;
	record->data = chunk->data + (offset - chunk->offset);
	record->size = size;
	return true;
}

static void find_data(struct reader *reader)
{
	FOR_EACH(record, reader->recording->records) {
		if (IS_RAW(record) && record->cpu >= MAX_CPUS)
			bad_input("%s holds trace without frames, and names no CPU for it",
				  reader->path);
		FOR_EACH(chunk, reader->chunks)
			if (!record->size || cut_from(chunk, record))
				break;
	}
	reader->recording->per_thread = reader->chunks.count && reader->chunks.at[0].cpu == ANY;
}

static void read_file(struct reader *reader)
{
	const struct file_header *header;
	struct stat status;
	char *inner;

	if (!stat(reader->path, &status) && S_ISDIR(status.st_mode) &&
	    asprintf(&inner, "%s/data", reader->path) > 0)
		reader->path = inner;
	reader->file = map_file(reader->path, &reader->size);
	reader->recording->file = reader->file;
	header = (const void *)reader->file;
	if (reader->size < sizeof(*header) || memcmp(header->magic, "PERFILE2", 8) ||
	    header->size < sizeof(*header) || header->attr_size < PERF_ATTR_SIZE_VER0)
		bad_input("%s is no perf.data file", reader->path);
	check_section(reader, header->attrs);
	check_section(reader, header->data);

	read_events(reader, header->data);
	sort_records(reader);
}

void read_recording(const char *path, struct recording *recording)
{
	struct reader reader = { .path = path, .recording = recording };

	read_file(&reader);
	if (!recording->tracers.count)
		bad_input("%s has no cs_etm event", reader.path);
	if (!recording->cpu_wide && !recording->targets.count)
		bad_input("%s does not say which threads were recorded", reader.path);
	find_data(&reader);
}

size_t count_repeats(const char *path)
{
	struct recording recording = { 0 };
	struct reader reader = { .path = path, .recording = &recording };

	read_file(&reader);
	return recording.duplicates.count;
}

void mend_recording(const char *path)
{
	static const uint64_t empty[AUX_WORDS];
	struct recording recording = { 0 };
	struct reader reader = { .path = path, .recording = &recording };

	read_file(&reader);
	FOR_EACH(offset, recording.duplicates) {
		FILE *file = fopen(reader.path, "r+");

		if (!file || fseek(file, *offset + sizeof(struct perf_event_header), SEEK_SET) ||
		    !fwrite(empty, sizeof(empty), 1, file) || fclose(file))
			bad_input("cannot write %s", reader.path);
	}
}
