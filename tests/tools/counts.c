// SPDX-License-Identifier: GPL-2.0
/* Read a cs_etm event's count, and switch its tracer from counters' overflows. */

#define _GNU_SOURCE
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>

/*
 * The debug kernel sorts more slowly than another CPU traces. This program's CPU can then be in
 * interrupts for hundreds of samples in a row, and reads none meanwhile.
 */
#define DATA_SIZE	(2UL << 20)

#include "../workloads/workload.h"
#include "events.h"

#define TRCPRGCTLR	1

static const char usage[] =
	"usage: counts JOB [NAME=VALUE...] [-- COMMAND...]\n"
	"  record    record COMMAND; print the event's count, and the bytes in its records\n"
	"  triggers  pause and resume by two cycle counters, count=N times, on the CPU whose tracer\n"
	"            is at address=N; print how often it was not as the last one left it\n";

/* What the ring has held so far. */
static struct {
	uint64_t delivered, gaps, samples, in_module, count, backwards, behind, last_id;
} seen;

static unsigned long module_start, module_size;

/* The sample's fields, for the triggers' sample_type and read_format. */
struct sample {
	uint64_t ip, id, nr_values, values[3];
};

struct aux_record {
	uint64_t offset, size, flags;
};

static void note_sample(const struct sample *sample)
{
	seen.samples++;
	seen.last_id = sample->id;
	seen.in_module += sample->ip - module_start < module_size;
	seen.backwards += sample->values[0] < seen.count;
	seen.behind += sample->values[0] < seen.delivered;
	seen.count = sample->values[0];
}

static uint64_t data_head(const struct buffer *buffer)
{
	return __atomic_load_n(&buffer->control->data_head, __ATOMIC_ACQUIRE);
}

/* Read the ring, and throw the trace away. Returns how far it read. */
static uint64_t consume(const struct buffer *buffer)
{
	const char *data = (char *)buffer->control + PAGE;
	uint64_t tail = buffer->control->data_tail, head = data_head(buffer);
	const size_t size = buffer->control->data_size;
	struct {
		struct perf_event_header header;
		union {
			struct sample sample;
			struct aux_record aux;
		};
	} record;

	for (; tail < head; tail += record.header.size) {
		for (size_t i = 0; i < sizeof(record); i += 8)
			memcpy((char *)&record + i, data + (tail + i) % size, 8);
		if (record.header.type == PERF_RECORD_LOST)
			errx(1, "the data ring overflowed");
		if (record.header.type == PERF_RECORD_SAMPLE)
			note_sample(&record.sample);
		if (record.header.type == PERF_RECORD_AUX) {
			seen.delivered += record.aux.size;
			seen.gaps += !!(record.aux.flags & PERF_AUX_FLAG_PARTIAL);
		}
	}
	__atomic_store_n(&buffer->control->data_tail, head, __ATOMIC_RELEASE);
	__atomic_store_n(&buffer->control->aux_tail, buffer->control->aux_head, __ATOMIC_RELEASE);
	return head;
}

static void print_totals(int fd)
{
	uint64_t total;

	if (read(fd, &total, sizeof(total)) != sizeof(total))
		err(1, "cannot read the count");
	printf("count %" PRIu64 "\ndelivered %" PRIu64 "\ngaps %" PRIu64 "\n", total,
	       seen.delivered, seen.gaps);
}

static int job_record(void)
{
	int go = start_child(), fd;
	struct buffer buffer;
	siginfo_t info = { 0 };

	attr.enable_on_exec = 1;
	fd = open_event();
	buffer = map_buffer(fd);
	close(go);
	do {
		/* As perf does: a millisecond of trace is more than a small ring holds. */
		poll(&(struct pollfd){ .fd = fd, .events = POLLIN }, 1, 1);
		waitid(P_PID, pid, &info, WEXITED | WNOHANG | WNOWAIT);
		consume(&buffer);
	} while (!info.si_pid);
	print_totals(fd);
	return finish_child(-1);
}

static void find_module(void)
{
	FILE *modules = fopen("/proc/modules", "r");
	char line[256];

	while (modules && fgets(line, sizeof(line), modules))
		if (sscanf(line, "cs_etm %lu %*s %*s %*s %lx", &module_size, &module_start) == 2)
			return;
	errx(1, "cannot find the module");
}

/* Returns its ID. */
static uint64_t add_trigger(int leader, bool pauses, uint64_t period)
{
	struct perf_event_attr trigger = {
		.size = sizeof(trigger),
		.type = PERF_TYPE_HARDWARE,
		.config = PERF_COUNT_HW_CPU_CYCLES,
		.sample_period = period,
		.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_ID | PERF_SAMPLE_READ,
		.read_format = PERF_FORMAT_GROUP,
		.aux_pause = pauses,
		.aux_resume = !pauses,
	};
	int fd = syscall(SYS_perf_event_open, &trigger, pid, cpu, leader, 0);
	uint64_t id;

	if (fd < 0)
		err(1, "cannot open a trigger");
	control(fd, PERF_EVENT_IOC_SET_OUTPUT, leader);
	control(fd, PERF_EVENT_IOC_ID, (unsigned long)&id);
	return id;
}

/* How many checks fit between two overflows depends on what else the machine is doing. */
static bool needs_more(const unsigned long *checks)
{
	unsigned long fewest = checks[0] < checks[1] ? checks[0] : checks[1];
	bool has_enough = fewest > (unsigned long)count / 2 && seen.count;

	return seen.samples < (uint64_t)count * (has_enough ? 1 : 100);
}

static int job_triggers(void)
{
	int memory = open("/dev/mem", O_RDONLY | O_SYNC), fd;
	volatile uint32_t *tracer = mmap(NULL, PAGE, PROT_READ, MAP_SHARED, memory, address);
	unsigned long checks[2] = { 0 }, wrong = 0;
	struct buffer buffer;
	uint64_t resumer;

	if (tracer == MAP_FAILED)
		err(1, "cannot map the tracer");
	find_module();
	attr.aux_start_paused = 1;
	fd = open_event();
	buffer = map_buffer(fd);
	/* Both are prime, so that they strike at every point of whatever else recurs. */
	add_trigger(fd, true, 190027);
	resumer = add_trigger(fd, false, 130003);

	control(fd, PERF_EVENT_IOC_ENABLE, 0);
	for (unsigned long round = 1; needs_more(checks); round++) {
		uint64_t head;
		bool is_on;

		if (round % 256 == 0)
			usleep(1);
		spin(1, 100);
		head = consume(&buffer);
		is_on = tracer[TRCPRGCTLR] & 1;
		if (data_head(&buffer) != head)
			continue;
		checks[is_on]++;
		wrong += is_on != (seen.last_id == resumer);
	}
	control(fd, PERF_EVENT_IOC_DISABLE, 0);
	consume(&buffer);

	print_totals(fd);
	printf("off %lu\non %lu\nwrong %lu\n", checks[0], checks[1], wrong);
	printf("in_module %" PRIu64 "\nlast_read %" PRIu64 "\nbackwards %" PRIu64 "\n",
	       seen.in_module, seen.count, seen.backwards);
	printf("behind %llu\n", (unsigned long long)seen.behind);
	return 0;
}

int main(int argc, char **argv)
{
	static const struct job jobs[] = {
		{ "record", job_record }, { "triggers", job_triggers }, { 0 }
	};

	return run_job(jobs, usage, argc, argv);
}
