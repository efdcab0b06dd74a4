// SPDX-License-Identifier: GPL-2.0
/* Opening a perf.data file: its header, its events' attributes and its features. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <search.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "perf/recording.h"

#define PIPE_HEADER_SIZE	16
#define MAX_FEATURE_SIZE	(64 << 20)
#define MAX_IDS			(4 << 20)
#define SAMPLE_ID_BITS		(PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID | \
				 PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU | PERF_SAMPLE_IDENTIFIER)

/* Read exactly @size bytes, or return false. Any thread may call this. */
bool recording_read(const struct recording *recording, void *to, size_t size, uint64_t position)
{
	return pread(recording->fd, to, size, position) == (ssize_t)size;
}

/* Note the first thing that is wrong with the file. The text follows the file's name. */
void recording_damaged(struct recording *recording, const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	if (!recording->damage && vasprintf(&recording->damage, fmt, args) < 0)
		die("out of memory");
	va_end(args);
}

static uint64_t size_of_file(const struct recording *recording)
{
	return lseek(recording->fd, 0, SEEK_END);
}

static void read_header(const struct recording *recording, struct file_header *header)
{
	static const struct {
		const char *magic, *verdict;
	} others[] = {
		{ "2ELIFREP", "was recorded on a big-endian machine, which cs-etm cannot read" },
		{ "\x1f\x8b", "is compressed: unpack it with gunzip" },
		{ "\3757zXZ", "is compressed: unpack it with unxz" },
		{ "\x28\xb5\x2f\xfd", "is compressed: unpack it with unzstd" },
		{ "BZh", "is compressed: unpack it with bunzip2" },
		{ "\177ELF", "is a program, not a recording: to record it, put it after --" },
	};
	ssize_t size = pread(recording->fd, memset(header, 0, sizeof(*header)), sizeof(*header), 0);
	const char *name = recording->name;

	if (size < 0)
		die("cannot read %s: %s", name,
		    errno == ESPIPE ? "it is a pipe, so save it as a file first" : strerror(errno));
	if (!size)
		die("%s is empty", name);
	for (size_t i = 0; i < ARRAY_SIZE(others); i++)
		if (!memcmp(header->magic, others[i].magic, strlen(others[i].magic)))
			die("%s %s", name, others[i].verdict);
	if (memcmp(header->magic, FILE_MAGIC, sizeof(header->magic)))
		die("%s is not a perf.data file", name);
	if (header->size == PIPE_HEADER_SIZE)
		die("%s is what perf writes to a pipe: record to a file, with -o FILE", name);
	if (size < (ssize_t)sizeof(*header))
		die("%s is cut off within its header", name);
}

static int compare_layouts(const void *a, const void *b)
{
	return COMPARE(((const struct layout *)a)->id, ((const struct layout *)b)->id);
}

/* The event's section of IDs is at @position. */
static void read_layouts(struct recording *recording, uint64_t position, uint64_t sample_type)
{
	struct section ids;
	uint64_t id;

	if (!recording_read(recording, &ids, sizeof(ids), position))
		return;
	for (uint64_t at = 0; at < ids.size; at += sizeof(id)) {
		if (recording->layouts.count == MAX_IDS ||
		    !recording_read(recording, &id, sizeof(id), ids.offset + at))
			return;
		*PUSH(recording->layouts) = (struct layout){ id, sample_type };
	}
}

/* The cs_etm event is the first whose PMU has no fixed number. */
static void read_attributes(struct recording *recording, const struct file_header *header)
{
	bool has_trace = false;

	if (header->attr_size < PERF_ATTR_SIZE_VER0 + sizeof(struct section) ||
	    header->attr_size > header->attrs.size || header->attrs.size > MAX_FEATURE_SIZE)
		die("%s is damaged: its header lists no event", recording->name);
	for (uint64_t at = 0; at < header->attrs.size; at += header->attr_size) {
		uint64_t position = header->attrs.offset + at, sample_type;
		struct perf_event_attr attr = {};

		if (!recording_read(recording, &attr, PERF_ATTR_SIZE_VER0, position))
			die("%s is cut off before its list of events ends", recording->name);
		sample_type = attr.sample_id_all ? attr.sample_type & SAMPLE_ID_BITS : 0;
		if (!at)
			*PUSH(recording->layouts) = (struct layout){ 0, sample_type };
		if (attr.type >= PERF_TYPE_MAX && !has_trace) {
			has_trace = true;
			recording->sample_type = sample_type;
			recording->traces_kernel = !attr.exclude_kernel;
		} else if (!has_trace || sample_type != recording->sample_type) {
			read_layouts(recording,
				     position + header->attr_size - sizeof(struct section),
				     sample_type);
		}
	}
	if (!has_trace)
		die("%s has no CoreSight trace: record it with -e cs_etm//u", recording->name);
	SORT(recording->layouts, compare_layouts);
}

static void read_build_ids(struct recording *recording, const uint8_t *data, size_t size)
{
	struct build_id_record record;

	for (size_t at = 0; size - at > sizeof(record); at += record.header.size) {
		const char *path = (const char *)data + at + sizeof(record);

		memcpy(&record, data + at, sizeof(record));
		if (record.header.size <= sizeof(record) || record.header.size > size - at) {
			recording_damaged(recording, "has a damaged list of build IDs");
			return;
		}
		file_named(&recording->tasks, path, record.id,
			   record.header.misc & MISC_BUILD_ID_SIZE ? record.size : BUILD_ID_SIZE)
			->is_listed = true;
	}
}

/* This takes over @data, which has a zero after its @size bytes. */
static void take_feature(struct recording *recording, int feature, uint8_t *data, size_t size)
{
	if (feature == FEATURE_VDSO) {
		recording->tasks.vdso = data;
		recording->tasks.vdso_size = size;
		return;
	}
	if (feature == FEATURE_BUILD_ID)
		read_build_ids(recording, data, size);
	if (feature == FEATURE_OSRELEASE && size > sizeof(uint32_t))
		recording->release = format("%s", (char *)data + sizeof(uint32_t));
	if (feature == FEATURE_OUTCOME && size >= sizeof(recording->outcome))
		memcpy(&recording->outcome, data, sizeof(recording->outcome) - 1);
	free(data);
}

static bool is_wanted(int feature)
{
	return feature == FEATURE_BUILD_ID || feature == FEATURE_OSRELEASE ||
	       feature == FEATURE_VDSO || feature == FEATURE_OUTCOME;
}

/* Read what follows the records of a finished file. */
void recording_read_features(struct recording *recording)
{
	struct file_header header;
	struct section section;
	uint64_t position;

	read_header(recording, &header);
	position = header.data.offset + header.data.size;
	for (int feature = 0; feature < 256; feature++) {
		uint8_t *data = NULL;

		if (!(header.features[feature / 64] >> feature % 64 & 1))
			continue;
		position += sizeof(section);
		if (!is_wanted(feature))
			continue;
		if (recording_read(recording, &section, sizeof(section),
				   position - sizeof(section)) &&
		    section.size <= MAX_FEATURE_SIZE)
			data = allocate(section.size + 1, 1);
		if (data && recording_read(recording, data, section.size, section.offset)) {
			take_feature(recording, feature, data, section.size);
			continue;
		}
		free(data);
		recording_damaged(recording, "is cut off or damaged after its trace, "
				  "so changed programs may go unnoticed");
	}
}

/* Return the recording in @fd, of which only the header need exist yet. It does not take @fd. */
struct recording *recording_of(int fd, const char *name)
{
	struct recording *recording = allocate(1, sizeof(*recording));
	struct file_header header;

	recording->name = name;
	recording->fd = fd;
	recording->outcome.status = -1;
	read_header(recording, &header);
	read_attributes(recording, &header);
	if (header.data.offset > size_of_file(recording))
		die("%s is cut off before its first record", name);
	recording->start = header.data.offset;
	recording->scanned = header.data.offset;
	recording->end = header.data.offset + header.data.size;
	return recording;
}

/* Return the finished recording at @path, a file or a directory, or end the program. */
struct recording *recording_open(const char *path)
{
	bool is_directory = exists("%s/.", path);
	int fd = open(is_directory ? format("%s/data", path) : path,
		      O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	struct recording *recording;
	uint64_t size;

	if (fd < 0 && is_directory && errno == ENOENT)
		die("%s is a directory, and not one that perf record made", path);
	if (fd < 0)
		die("cannot open %s: %s", path, strerror(errno));
	recording = recording_of(fd, path);
	if (is_directory && exists("%s/kcore_dir/kcore", path))
		recording->directory = format("%s/kcore_dir", path);

	size = size_of_file(recording);
	if (recording->end == recording->scanned) {
		recording_damaged(recording,
				  "is unfinished: its recorder was killed, or still runs");
		recording->end = size;
	} else if (recording->end > size || recording->end < recording->scanned) {
		recording_damaged(recording,
				  "is cut off: it has %" PRIu64 " bytes, and its records "
				  "end at %" PRIu64,
				  size, recording->end);
		recording->end = size;
	} else {
		recording_read_features(recording);
	}
	return recording;
}

static void free_queue(void *data)
{
	struct queue *queue = data;

	free(queue->chunks.at);
	free(queue->spans.at);
	free(queue);
}

/* Undo recording_of(). */
void recording_close(struct recording *recording)
{
	tasks_free(&recording->tasks);
	tdestroy(recording->queue_tree, free_queue);
	free(recording->queues.at);
	free(recording->tracers.at);
	free(recording->layouts.at);
	free(recording->directory);
	free(recording->release);
	free(recording->damage);
	free(recording);
}
