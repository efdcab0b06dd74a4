/* SPDX-License-Identifier: GPL-2.0 */
/* What a perf.data file holds besides the kernel's records. No library has this but perf itself. */
#ifndef PERF_FORMAT_H
#define PERF_FORMAT_H

#include <linux/perf_event.h>
#include <stdint.h>

#define FILE_MAGIC		"PERFILE2"
#define BUILD_ID_SIZE		20

/* As a CPU, a process or a thread. The kernel's own mappings are those of this process. */
#define ANY			UINT32_MAX

struct section {
	uint64_t offset, size;
};

/* Each event has its attributes and a section of IDs. A section for each feature follows @data. */
struct file_header {
	char magic[8];
	uint64_t size, attr_size;
	struct section attrs, data, unused;
	uint64_t features[4];
};

enum feature {
	FEATURE_BUILD_ID = 2,
	FEATURE_OSRELEASE = 4,
	FEATURE_ARCH = 6,
	FEATURE_NRCPUS = 7,
	FEATURE_EVENT_DESC = 12,
	FEATURE_AUXTRACE = 18,
	/* Ours, which perf skips: the recording machine's vDSO, and a struct outcome. */
	FEATURE_VDSO = 254,
	FEATURE_OUTCOME = 255,
};

/**
 * struct outcome - how a recording of ours ended
 * @status: of the command, from wait(), or -1 if that is not known
 * @loss: the driver's causes of gaps
 */
struct outcome {
	int32_t status;
	char loss[252];
};

enum {
	RECORD_FINISHED_ROUND = 68,
	RECORD_AUXTRACE_INFO = 70,
	RECORD_AUXTRACE = 71,
	RECORD_TIME_CONV = 79,
	RECORD_COMPRESSED = 81,
	RECORD_COMPRESSED2 = 83,
	/* From here on, records have no sample_id. */
	RECORD_FIRST_OF_PERF = 64,
};

struct build_id_record {
	struct perf_event_header header;
	uint32_t pid;
	uint8_t id[BUILD_ID_SIZE];
	uint8_t size, unused[3];
	char path[];
};

#define MISC_BUILD_ID_SIZE	(1 << 15)

/* @size bytes of an AUX area follow, which the header's size does not count. */
struct auxtrace_record {
	struct perf_event_header header;
	uint64_t size, offset, reference;
	uint32_t index, tid, cpu, unused;
};

#define AUXTRACE_CS_ETM		3

/* For each tracer there follow a magic number, its CPU, a count, and so many registers. */
struct auxtrace_info_record {
	struct perf_event_header header;
	uint32_t type, unused;
	uint64_t version;
	uint32_t nr_tracers, pmu;
	uint64_t snapshot;
	uint64_t words[];
};

#define MAGIC_ETM3		0x3030303030303030
#define MAGIC_ETM4		0x4040404040404040
#define MAGIC_ETE		0x5050505050505050

/* How the CPU's counter becomes the records' time. Older perfs end it before @cycles. */
struct time_conv_record {
	struct perf_event_header header;
	uint64_t shift, mult, zero, cycles, mask;
	uint8_t has_zero, is_short, unused[6];
};

/* The kernel's records, each of which is followed by a sample_id. */

struct aux_record {
	struct perf_event_header header;
	uint64_t offset, size, flags;
};

struct mmap_record {
	struct perf_event_header header;
	uint32_t pid, tid;
	uint64_t start, size, offset;
};

struct mmap2_record {
	struct mmap_record mmap;
	uint8_t id_size, unused[3], id[BUILD_ID_SIZE];
	uint32_t protection, flags;
};

struct comm_record {
	struct perf_event_header header;
	uint32_t pid, tid;
};

struct fork_record {
	struct perf_event_header header;
	uint32_t pid, parent_pid, tid, parent_tid;
	uint64_t time;
};

#endif
