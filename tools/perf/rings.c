// SPDX-License-Identifier: GPL-2.0
/* Opening a thread's events on every CPU. All the events of one CPU share its rings. */
#include <errno.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "perf/recorder.h"
#include "pmu.h"

/* These are halved until the user may lock them. Together the AUX areas begin at ALL_AUX. */
#define DATA_SIZE		(256UL << 10)
#define AUX_SIZE		(4UL << 20)
#define MIN_AUX_SIZE		(64UL << 10)
#define ALL_AUX			(128UL << 20)

/* In cycles. It is enough to tell which of two libraries was mapped. */
#define FEW_STAMPS_INTERVAL	4096
#define STACKS_PERIOD_NS	10000000

/* The link register has a leaf function's caller, which the chain of frames passes over. */
#define ARM_LR			14
#define ARM64_LR		30

#define SAMPLE_ID	(PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID | \
			 PERF_SAMPLE_TIME | PERF_SAMPLE_CPU)

static void describe_events(struct recorder *recorder)
{
	struct perf_event_attr *trace = &recorder->events[EVENT_TRACE].attr;
	struct perf_event_attr *stacks = &recorder->events[EVENT_STACKS].attr;

	*trace = (struct perf_event_attr){
		.size = sizeof(*trace),
		.sample_type = SAMPLE_ID,
		.sample_id_all = 1,
		.inherit = 1,
		.disabled = 1,
		.enable_on_exec = !recorder->pid,
		.exclude_kernel = 1,
		.exclude_hv = 1,
	};
	*stacks = *trace;
	stacks->type = PERF_TYPE_SOFTWARE;
	stacks->config = PERF_COUNT_SW_CPU_CLOCK;
	stacks->sample_period = STACKS_PERIOD_NS;
	stacks->sample_type |= PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_REGS_USER;
	stacks->sample_regs_user = 1ULL << (kernel_is_32_bit() ? ARM_LR : ARM64_LR);
	stacks->exclude_callchain_kernel = 1;

	trace->type = read_number(PMU "/type");
	trace->sample_period = 1;
	trace->mmap = 1;
	trace->mmap2 = 1;
	trace->build_id = 1;
	trace->comm = 1;
	trace->comm_exec = 1;
	trace->task = 1;
	set_field(trace, "contextid", recorder->context != CONTEXT_NONE);
	set_field(trace, "timestamp", recorder->stamps != STAMPS_NONE);
	if (recorder->stamps == STAMPS_FEW)
		set_field(trace, "timestamp_interval", FEW_STAMPS_INTERVAL);
	/*
	 * Between two threads of one family, the kernel leaves the events running, unless they
	 * are read in samples. Without context IDs, only the end of an AUX record shows a switch.
	 */
	if (recorder->context == CONTEXT_NONE)
		trace->sample_type |= PERF_SAMPLE_READ;
}

/* Decide on the CPUs and the options. One without a tracer is in, so that its gaps are flagged. */
void rings_prepare(struct recorder *recorder)
{
	cpu_set_t cpus;

	if (recorder->stays_here)
		sched_getaffinity(0, sizeof(cpus), &cpus);
	else if (!parse_cpus(read_text(CPUS "/online") ?: "", &cpus))
		die("cannot read " CPUS "/online");
	for (int cpu = 0; cpu < CPU_SETSIZE; cpu++)
		if (CPU_ISSET(cpu, &cpus))
			*PUSH(recorder->rings) = (struct ring){ .cpu = cpu, .fd = -1 };

	recorder->data_size = DATA_SIZE;
	recorder->aux_size = AUX_SIZE;
	while (recorder->aux_size * recorder->rings.count > ALL_AUX && recorder->aux_size > 1 << 20)
		recorder->aux_size /= 2;
	recorder->context = kernel_context();
	if (kernel_is_32_bit())
		recorder->stamps = STAMPS_NONE;
	describe_events(recorder);
}

/* Give up the least useful option that is left. Returns false if none is. */
static bool ask_for_less(struct recorder *recorder, int error)
{
	struct perf_event_attr *trace = &recorder->events[EVENT_TRACE].attr;

	if (error == EINVAL && trace->sample_type & PERF_SAMPLE_READ) {
		trace->sample_type &= ~(uint64_t)PERF_SAMPLE_READ;
		return true;
	}
	if (error != EOPNOTSUPP)
		return false;
	if (recorder->stamps == STAMPS_FEW)
		recorder->stamps = STAMPS_MANY;
	else if (recorder->stamps == STAMPS_MANY)
		recorder->stamps = STAMPS_NONE;
	else if (recorder->context != CONTEXT_NONE)
		recorder->context = CONTEXT_NONE;
	else
		return false;
	describe_events(recorder);
	return true;
}

static int open_event(struct recorder *recorder, int kind, pid_t tid, int cpu)
{
	int fd = syscall(SYS_perf_event_open, &recorder->events[kind].attr, tid, cpu, -1,
			 PERF_FLAG_FD_CLOEXEC);

	if (fd >= 0) {
		ioctl(fd, PERF_EVENT_IOC_ID, PUSH(recorder->events[kind].ids));
		*PUSH(recorder->polls) = (struct pollfd){ .fd = fd, .events = POLLIN };
	}
	return fd;
}

/* Close every event, and unmap the rings. */
void rings_close(struct recorder *recorder)
{
	for_each(ring, recorder->rings) {
		if (ring->aux)
			munmap(ring->aux, recorder->aux_size);
		if (ring->page)
			munmap(ring->page, getpagesize() + recorder->data_size);
		*ring = (struct ring){ .cpu = ring->cpu, .fd = -1 };
	}
	while (recorder->polls.count > 1)
		close(recorder->polls.at[--recorder->polls.count].fd);
	for (int kind = 0; kind < NR_EVENTS; kind++)
		recorder->events[kind].ids.count = 0;
}

static int map_ring(struct recorder *recorder, struct ring *ring)
{
	size_t size = getpagesize() + recorder->data_size;
	void *area = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, ring->fd, 0);

	if (area == MAP_FAILED)
		return errno;
	ring->page = area;
	ring->page->aux_offset = size;
	ring->page->aux_size = recorder->aux_size;
	area = mmap(NULL, recorder->aux_size, PROT_READ | PROT_WRITE, MAP_SHARED, ring->fd, size);
	if (area == MAP_FAILED)
		return errno;
	ring->aux = area;
	return 0;
}

static bool shrink(struct recorder *recorder, int error)
{
	if ((error != EPERM && error != ENOMEM) ||
	    recorder->aux_size <= MAX(MIN_AUX_SIZE, (size_t)getpagesize()))
		return false;
	recorder->aux_size /= 2;
	recorder->data_size = MIN(recorder->data_size,
				  MAX(recorder->aux_size / 4, (size_t)getpagesize()));
	return true;
}

/* The first thread's events get the rings, and settle the options and the sizes. */
static int open_rings(struct recorder *recorder, pid_t tid)
{
	for (size_t n = 0; n < recorder->rings.count;) {
		struct ring *ring = &recorder->rings.at[n++];
		int fd = open_event(recorder, EVENT_TRACE, tid, ring->cpu), error;

		ring->fd = fd;
		error = fd < 0 ? errno : map_ring(recorder, ring);
		if (!error)
			continue;
		rings_close(recorder);
		if (fd < 0 ? !ask_for_less(recorder, error) : !shrink(recorder, error))
			return error;
		n = 0;
	}
	return 0;
}

static int share_rings(struct recorder *recorder, int kind, pid_t tid)
{
	for_each(ring, recorder->rings) {
		int fd = open_event(recorder, kind, tid, ring->cpu);

		if (fd < 0 || ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, ring->fd))
			return errno;
	}
	return 0;
}

/* Open disabled events for the thread @tid and all that it starts. Returns 0 or an errno. */
int rings_add_thread(struct recorder *recorder, pid_t tid)
{
	int error = recorder->rings.at[0].page ? share_rings(recorder, EVENT_TRACE, tid) :
						 open_rings(recorder, tid);

	if (error || !recorder->samples_stacks)
		return error;
	return share_rings(recorder, EVENT_STACKS, tid);
}
