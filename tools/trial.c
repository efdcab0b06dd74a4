// SPDX-License-Identifier: GPL-2.0
/*
 * Recording the workload. The event is for our own thread, in user space and on
 * one CPU, which takes no more privilege than perf record -e cs_etm//u does.
 */
#include <errno.h>
#include <linux/perf_event.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "text.h"
#include "trial.h"
#include "watchdog.h"

/* The driver lets an ETR write straight into a ring of the second size. */
#define AUX_SIZE	(256UL << 10)
#define IN_PLACE_SIZE	(1UL << 20)
#define RECORDS_SIZE	(16UL << 10)
/* Time for a line to reach the terminal, in case the board then locks up. */
#define SETTLE_US	20000

#define FLAG_RAW	PERF_AUX_FLAG_CORESIGHT_FORMAT_RAW

struct record {
	struct perf_event_header header;
	union {
		struct {
			uint64_t offset, size, flags;
		};
		uint64_t hw_id;
	};
};

bool verbose;

/* Whether the driver can open a port other than the device tree's. */
bool trial_can_try_ports(void)
{
	struct perf_event_attr attr = {};

	return set_field(&attr, "try_hop", 0) && set_field(&attr, "try_port", 0);
}

static const struct component *sink_of(const struct trial *trial)
{
	return route_component(&trial->route, trial->route.length);
}

/* Unless it is pinned, an event for a CPU that cannot be traced is accepted, and has only gaps. */
static int open_event(struct trial *trial, int cpu, enum context context)
{
	struct perf_event_attr attr = {
		.type = read_number(PMU "/type"),
		.size = sizeof(attr),
		.disabled = 1,
		.pinned = 1,
		.exclude_kernel = 1,
		.exclude_hv = 1,
	};

	trial->context = context;
	set_field(&attr, "contextid", context != CONTEXT_NONE);
	set_field(&attr, "sinkid", read_number(PMU "/sinks/%s", sink_of(trial)->name));
	if (trial->hop) {
		set_field(&attr, "try_hop", trial->hop);
		set_field(&attr, "try_port", trial->port);
	}
	return syscall(SYS_perf_event_open, &attr, 0, cpu, -1, PERF_FLAG_FD_CLOEXEC);
}

/* Nothing is marked as read, so neither ring wraps. */
static void decode_records(struct trial *trial, const struct workload *workload,
			   const struct perf_event_mmap_page *page, const uint8_t *aux)
{
	uint64_t head = __atomic_load_n(&page->data_head, __ATOMIC_ACQUIRE);
	struct decoder *decoder = NULL;
	const struct record *record;

	trial->trace_id = LEGACY_TRACE_ID(route_component(&trial->route, 0)->cpu);
	for (uint64_t at = 0; at < head; at += record->header.size) {
		record = (const void *)page + page->data_offset + at;
		if (record->header.type == PERF_RECORD_AUX_OUTPUT_HW_ID)
			trial->trace_id = record->hw_id;
		if (record->header.type != PERF_RECORD_AUX)
			continue;
		if (record->flags & (PERF_AUX_FLAG_TRUNCATED | PERF_AUX_FLAG_PARTIAL))
			trial->gap = true;
		trial->bytes += record->size;
		if (!record->size || record->offset + record->size > page->aux_size)
			continue;
		if (!decoder)
			decoder = decoder_create(trial, workload, record->flags & FLAG_RAW);
		decoder_feed(decoder, aux + record->offset, record->size);
	}
	if (decoder)
		decoder_destroy(decoder);
}

/* These return 0, or the errno of the trial's stage. */
static int trace(struct trial *trial, int fd, const struct perf_event_mmap_page *page,
		 const uint8_t *aux)
{
	static struct workload workload;

	workload_prepare(&workload);
	trial->expected = workload.length;
	trial->stage = STAGE_ENABLE;
	if (ioctl(fd, PERF_EVENT_IOC_ENABLE, 0))
		return errno;
	workload_run(&workload);
	if (ioctl(fd, PERF_EVENT_IOC_DISABLE, 0))
		return errno;
	trial->stage = STAGE_DONE;
	decode_records(trial, &workload, page, aux);
	return 0;
}

static int map_and_trace(struct trial *trial, int fd)
{
	size_t page_size = sysconf(_SC_PAGESIZE);
	size_t size = page_size + (page_size > RECORDS_SIZE ? page_size : RECORDS_SIZE);
	size_t aux_size = trial->in_place ? IN_PLACE_SIZE : AUX_SIZE;
	struct perf_event_mmap_page *page;
	void *aux;
	int error;

	trial->stage = STAGE_MAP;
	page = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	if (page == MAP_FAILED)
		return errno;
	page->aux_offset = size;
	page->aux_size = aux_size;
	aux = mmap(NULL, aux_size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, size);
	if (aux == MAP_FAILED) {
		error = errno;
	} else {
		error = trace(trial, fd, page, aux);
		munmap(aux, aux_size);
	}
	munmap(page, size);
	return error;
}

static int record(struct trial *trial, int cpu)
{
	cpu_set_t set;
	int fd, error;

	trial->stage = STAGE_PIN;
	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	if (sched_setaffinity(0, sizeof(set), &set))
		return errno;

	trial->stage = STAGE_OPEN;
	fd = open_event(trial, cpu, kernel_context());
	if (fd < 0 && errno == EOPNOTSUPP && trial->context != CONTEXT_NONE)
		fd = open_event(trial, cpu, CONTEXT_NONE);
	if (fd < 0)
		return errno;
	error = map_and_trace(trial, fd);
	close(fd);
	return error;
}

static uint64_t last_serial(void)
{
	struct entries entries = entries_read(ENTRIES);

	return entries.count ? entries.list[entries.count - 1].serial.value : 0;
}

/*
 * Return what the driver has said of @trial since the serial @before. Of refusals the last
 * counts, as the event may have been tried twice. Of gaps the first does: it can cause others.
 */
static const struct entry *reason_for(const struct trial *trial, uint64_t before)
{
	struct entries entries = entries_read(ENTRIES);
	const struct entry *found = NULL;

	for_each_entry(entry, &entries) {
		if (entry->serial.value <= before || entry->pid.value != (uint64_t)getpid())
			continue;
		if (entry_is(entry, "refusal") && entry->error.value == (uint64_t)trial->error)
			found = entry;
		if (entry_is(entry, "gap") && !trial->error)
			return entry;
	}
	return found;
}

/* Whether the trace is all that the workload executed, and nothing else. */
bool trial_is_exact(const struct trial *trial)
{
	return trial->stage == STAGE_DONE && trial->matched == trial->expected &&
	       trial->decoded == trial->expected;
}

static void announce(const struct trial *trial, int cpu)
{
	char *title = format("CPU%d to %s", cpu, sink_of(trial)->name);

	if (trial->in_place && helper_of(sink_of(trial), KIND_CATU))
		append(&title, ", ", "through %s", helper_of(sink_of(trial), KIND_CATU)->name);
	else if (trial->in_place)
		append(&title, ", ", uses_acpi() ? "with a large ring" : "by scatter-gather");
	if (trial->hop)
		append(&title, ", ", "by port %u of %s", trial->port,
		       route_component(&trial->route, trial->hop)->name);
	watchdog_step(format("tracing %s", title));
	if (!verbose)
		return;
	printf("%s: ", printable(title));
	fflush(stdout);
	usleep(SETTLE_US);
}

/* Record, decode and compare. It leaves the program on the tracer's CPU. */
void trial_run(struct trial *trial)
{
	int cpu = route_component(&trial->route, 0)->cpu;
	uint64_t before = last_serial();

	announce(trial, cpu);
	trial->error = record(trial, cpu);
	if (trial->error || trial->gap || !trial_is_exact(trial))
		trial->reason = reason_for(trial, before);

	if (verbose && trial->error)
		puts(strerror(trial->error));
	else if (verbose)
		printf("%zu bytes, %zu of %zu instructions%s\n", trial->bytes, trial->matched,
		       trial->expected, trial->gap ? ", a gap" : "");
}
