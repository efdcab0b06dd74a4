// SPDX-License-Identifier: GPL-2.0
/* Writing a perf.data file that stock perf reads. */
#include <errno.h>
#include <stdio.h>
#include <sys/param.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "perf/recorder.h"

#define STRING_ALIGN	64

static void put_at(struct recorder *recorder, const void *data, size_t size, uint64_t position)
{
	for (size_t done = 0; done < size && !recorder->error;) {
		ssize_t more = pwrite(recorder->fd, (const char *)data + done, size - done,
				      position + done);

		if (more < 0)
			recorder->error = errno;
		done += more;
	}
}

/* Add to the file's records. */
void writer_put(struct recorder *recorder, const void *data, size_t size)
{
	put_at(recorder, data, size, writer_position(recorder));
	recorder->header.data.size += size;
}

static uint32_t nr_events(const struct recorder *recorder)
{
	return recorder->samples_stacks ? NR_EVENTS : 1;
}

static void put_header(struct recorder *recorder)
{
	struct file_header *header = &recorder->header;
	uint64_t attr_size = sizeof(struct perf_event_attr) + sizeof(struct section);

	*header = (struct file_header){
		.size = sizeof(*header),
		.attr_size = attr_size,
		.attrs = { sizeof(*header), nr_events(recorder) * attr_size },
	};
	memcpy(header->magic, FILE_MAGIC, sizeof(header->magic));
	header->data.offset = header->attrs.offset + header->attrs.size;
	for (uint32_t kind = 0; kind < nr_events(recorder); kind++) {
		__auto_type event = &recorder->events[kind];
		struct section ids = { header->data.offset, event->ids.count * sizeof(uint64_t) };
		uint64_t position = header->attrs.offset + kind * attr_size;

		put_at(recorder, &event->attr, sizeof(event->attr), position);
		put_at(recorder, &ids, sizeof(ids), position + sizeof(event->attr));
		put_at(recorder, event->ids.at, ids.size, ids.offset);
		header->data.offset += ids.size;
	}
	put_at(recorder, header, sizeof(*header), 0);
}

static void put_time_conv(struct recorder *recorder)
{
	const struct perf_event_mmap_page *page = recorder->rings.at[0].page;
	struct time_conv_record record = {
		.header = { .type = RECORD_TIME_CONV, .size = sizeof(record) },
	};
	uint32_t lock;

	do {
		lock = __atomic_load_n(&page->lock, __ATOMIC_ACQUIRE);
		record.shift = page->time_shift;
		record.mult = page->time_mult;
		record.zero = page->time_zero;
		record.cycles = page->time_cycles;
		record.mask = page->time_mask;
		record.has_zero = page->cap_user_time_zero;
		record.is_short = page->cap_user_time_short;
		__atomic_thread_fence(__ATOMIC_ACQUIRE);
	} while (lock & 1 || lock != __atomic_load_n(&page->lock, __ATOMIC_RELAXED));
	if (record.has_zero)
		writer_put(recorder, &record, sizeof(record));
}

static void print_word(FILE *stream, uint64_t word)
{
	fwrite(&word, sizeof(word), 1, stream);
}

/* An ETMv4 or ETE has one more word, which says whether its timestamps are the CPU's counter. */
static void describe_tracer(const struct recorder *recorder, FILE *stream, const char *directory,
			    int cpu)
{
	static const struct {
		uint64_t magic;
		size_t count;
	} kinds[] = {
		[PROTOCOL_ETM3] = { MAGIC_ETM3, ETM3_REGISTERS },
		[PROTOCOL_ETM4] = { MAGIC_ETM4, ETE_DEVARCH },
		[PROTOCOL_ETE] = { MAGIC_ETE, MAX_REGISTERS },
	};
	struct tracer tracer = tracer_read(directory, cpu, recorder->context);
	bool is_etm4 = tracer.protocol != PROTOCOL_ETM3;

	if (is_etm4 && recorder->stamps != STAMPS_NONE)
		tracer.registers[ETM4_CONFIGR] |= TRCCONFIGR_TS;
	print_word(stream, kinds[tracer.protocol].magic);
	print_word(stream, cpu);
	print_word(stream, kinds[tracer.protocol].count + is_etm4);
	for (size_t i = 0; i < kinds[tracer.protocol].count; i++)
		print_word(stream, tracer.registers[i]);
	if (is_etm4)
		print_word(stream, strtoll(read_text("%s/ts_source", directory) ?: "-1", NULL, 0));
}

static void put_tracers(struct recorder *recorder)
{
	struct auxtrace_info_record info = {
		.header.type = RECORD_AUXTRACE_INFO,
		.type = AUXTRACE_CS_ETM,
		.version = 1,
		.pmu = recorder->events[EVENT_TRACE].attr.type,
	};
	size_t size;
	char *words;
	FILE *stream = open_memstream(&words, &size);

	for_each(ring, recorder->rings) {
		const char *directory = format(PMU "/cpu%d", ring->cpu);

		if (!exists("%s", directory))
			continue;
		describe_tracer(recorder, stream, directory, ring->cpu);
		info.nr_tracers++;
	}
	fclose(stream);
	if (sizeof(info) + size > UINT16_MAX)
		die("a perf.data file cannot describe %u tracers", info.nr_tracers);
	info.header.size = sizeof(info) + size;
	writer_put(recorder, &info, sizeof(info));
	writer_put(recorder, words, size);
	free(words);
}

/* Write what comes before the kernel's records to the empty file @fd. The events are open. */
void writer_begin(struct recorder *recorder, int fd)
{
	recorder->fd = fd;
	put_header(recorder);
	put_time_conv(recorder);
	put_tracers(recorder);
}

static void print_count(FILE *stream, uint32_t count)
{
	fwrite(&count, sizeof(count), 1, stream);
}

static void print_string(FILE *stream, const char *text)
{
	size_t size = roundup(strlen(text) + 1, STRING_ALIGN);

	print_count(stream, size);
	fwrite(memcpy(allocate(size, 1), text, strlen(text)), size, 1, stream);
}

static void print_events(const struct recorder *recorder, FILE *stream)
{
	print_count(stream, nr_events(recorder));
	print_count(stream, sizeof(struct perf_event_attr));
	for (uint32_t kind = 0; kind < nr_events(recorder); kind++) {
		__auto_type event = &recorder->events[kind];

		fwrite(&event->attr, sizeof(event->attr), 1, stream);
		print_count(stream, event->ids.count);
		print_string(stream, kind == EVENT_TRACE ? "cs_etm//u" : "cpu-clock:u");
		fwrite(event->ids.at, sizeof(uint64_t), event->ids.count, stream);
	}
}

static void print_feature(const struct recorder *recorder, FILE *stream, enum feature feature,
			  const struct outcome *outcome)
{
	struct utsname names;
	const void *vdso;
	size_t size;

	uname(&names);
	switch (feature) {
	case FEATURE_OSRELEASE:
		print_string(stream, names.release);
		break;
	case FEATURE_ARCH:
		print_string(stream, names.machine);
		break;
	case FEATURE_NRCPUS:
		print_count(stream, sysconf(_SC_NPROCESSORS_CONF));
		print_count(stream, sysconf(_SC_NPROCESSORS_ONLN));
		break;
	case FEATURE_EVENT_DESC:
		print_events(recorder, stream);
		break;
	case FEATURE_AUXTRACE:
		print_word(stream, recorder->chunks.count);
		for_each(chunk, recorder->chunks)
			fwrite(chunk, sizeof(*chunk), 1, stream);
		break;
	case FEATURE_VDSO:
		vdso = own_vdso(&size);
		if (vdso)
			fwrite(vdso, size, 1, stream);
		break;
	default:
		fwrite(outcome, sizeof(*outcome), 1, stream);
	}
}

/* Write what follows the records, and the header. It tries that even after an error. */
void writer_finish(struct recorder *recorder, const struct outcome *outcome)
{
	static const enum feature features[] = {
		FEATURE_OSRELEASE, FEATURE_ARCH, FEATURE_NRCPUS, FEATURE_EVENT_DESC,
		FEATURE_AUXTRACE, FEATURE_VDSO, FEATURE_OUTCOME,
	};
	struct section sections[ARRAY_SIZE(features)];
	uint64_t position = writer_position(recorder) + sizeof(sections);
	int error = recorder->error;

	recorder->error = ftruncate(recorder->fd, writer_position(recorder)) ? errno : 0;
	put_at(recorder, &recorder->header, sizeof(recorder->header), 0);
	for (size_t i = 0; i < ARRAY_SIZE(features); i++) {
		size_t size;
		char *bytes;
		FILE *stream = open_memstream(&bytes, &size);

		print_feature(recorder, stream, features[i], outcome);
		fclose(stream);
		put_at(recorder, bytes, size, position);
		free(bytes);
		sections[i] = (struct section){ position, size };
		position += size;
		recorder->header.features[features[i] / 64] |= 1ULL << features[i] % 64;
	}
	put_at(recorder, sections, sizeof(sections), writer_position(recorder));
	put_at(recorder, &recorder->header, sizeof(recorder->header), 0);
	recorder->error = error ?: recorder->error;
}
