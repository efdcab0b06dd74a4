// SPDX-License-Identifier: GPL-2.0
/* What a user of perf_event_open does, in any order. Most calls may be refused. */

#include "stress.h"

#include <limits.h>
#include <linux/perf_event.h>
#include <sched.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "../workloads/workload.h"

#define PAGE		4096UL
#define CONTROL_SIZE	(3 * PAGE)
#define OPTIONS		0x30005100
#define FRAME_SIZE	16
#define MAX_CHECKED	(64UL << 10)

/* The descriptor and the mappings come and go independently. */
static struct slot {
	bool open;
	int fd, cpu;
	bool kernel;
	struct perf_event_mmap_page *control;
	uint8_t *aux;
	size_t aux_size;
	int aux_cpu;
} slots[2];

static enum phase phase;
static int redirected = -1;

static void end_redirection(void)
{
	if (redirected >= 0)
		close(redirected);
	redirected = -1;
}

static void map(struct slot *slot)
{
	static const size_t sizes[] = { PAGE, 16 * PAGE, 64 * PAGE, 1 << 20, 2 << 20 };
	void *at;

	if (!slot->open || slot->aux)
		return;
	if (!slot->control) {
		at = mmap(NULL, CONTROL_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED, slot->fd, 0);
		if (at == MAP_FAILED)
			return;
		slot->control = at;
	}
	slot->control->aux_offset = CONTROL_SIZE;
	slot->control->aux_size = slot->aux_size = sizes[below(COUNT(sizes))];
	at = mmap(NULL, slot->aux_size, below(4) ? PROT_READ | PROT_WRITE : PROT_READ, MAP_SHARED,
		  slot->fd, CONTROL_SIZE);
	if (at == MAP_FAILED)
		return;
	slot->aux = at;
	slot->aux_cpu = slot->cpu;
	shared->maps++;
}

static bool has_frames(const struct slot *slot)
{
	return !has_trbe || slot->aux_cpu < 0;
}

static void consume(struct slot *slot)
{
	__u64 head;

	if (!slot->aux)
		return;
	head = __atomic_load_n(&slot->control->aux_head, __ATOMIC_ACQUIRE);
	if ((has_frames(slot) && head % FRAME_SIZE) || head < slot->control->aux_tail)
		errx(1, "aux_head is %#llx after %#llx", head, slot->control->aux_tail);
	shared->bytes += head - slot->control->aux_tail;
	slot->control->aux_tail = head;
	slot->control->data_tail = slot->control->data_head;
}

static void rest(struct slot *slot)
{
	usleep(below(4) ? 100 : 10000);
	consume(slot);
}

static void open_event(struct slot *slot)
{
	static const char *const sinks[] = { PMU "/sinks/tmc_etr0", PMU "/sinks/tmc_etf0" };
	long type = read_number(PMU "/type");
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = type,
		.config = below(2) ? below(UINT32_MAX) & OPTIONS : 0,
		.config1 = below(4) ? 0 : (2 + below(8)) << 16 | (1 + below(5000)),
		/* With none, it counts until it is mapped. */
		.sample_period = below(2),
		.config2 = has_trbe || below(3) ? 0 : read_number(sinks[below(2)]),
		.disabled = !below(4),
		.exclude_kernel = below(8) > 0,
		.enable_on_exec = !below(4),
		.aux_watermark = below(4) ? 0 : PAGE,
	};

	if (type < 0)
		return;
	slot->kernel = !attr.exclude_kernel;
	slot->cpu = phase == TASKS && !below(4) ? -1 : (int)below(nr_cpus);
	attr.inherit = slot->cpu >= 0 && below(2);
	slot->fd = syscall(SYS_perf_event_open, &attr, phase == WHOLE_CPUS ? -1 : 0, slot->cpu, -1,
			   PERF_FLAG_FD_CLOEXEC);
	slot->open = slot->fd >= 0;
	shared->opens += slot->open;
	shared->refusals += !slot->open;
	if (!slot->open)
		rest(slot);
	else if (below(4))
		map(slot);
}

static void close_event(struct slot *slot)
{
	if (!slot->open)
		return;
	close(slot->fd);
	slot->open = false;
	shared->closes++;
}

/* A ring of one CPU's may hold no other's trace ID, even where nothing was delivered. */
static void check_ring(const struct slot *slot)
{
	size_t size = slot->aux_size < MAX_CHECKED ? slot->aux_size : MAX_CHECKED;
	int own = 0x10 + 2 * slot->aux_cpu;

	/* While it runs, frames are made in steps. */
	if (!slot->aux || slot->aux_cpu < 0 || !slot->control->aux_head || !slot->open ||
	    ioctl(slot->fd, PERF_EVENT_IOC_DISABLE, 0))
		return;
	for (size_t i = 0; has_frames(slot) && i < size; i += 2) {
		uint8_t byte = slot->aux[i];

		if (byte & 1 && byte >> 1 && byte >> 1 != own)
			errx(1, "CPU %d's ring has the trace ID %#x at %#zx", slot->aux_cpu, byte >> 1, i);
	}
	shared->rings_checked++;
}

static void unmap(struct slot *slot)
{
	if (slot->aux) {
		if (below(4))
			check_ring(slot);
		munmap(slot->aux, slot->aux_size);
		slot->aux = NULL;
		shared->unmaps++;
	} else if (slot->control) {
		munmap(slot->control, CONTROL_SIZE);
		slot->control = NULL;
	}
}

static void discard(struct slot *slot)
{
	close_event(slot);
	while (slot->control)
		unmap(slot);
}

static void control(struct slot *slot)
{
	static const unsigned long requests[] = {
		PERF_EVENT_IOC_ENABLE, PERF_EVENT_IOC_ENABLE, PERF_EVENT_IOC_ENABLE,
		PERF_EVENT_IOC_DISABLE, PERF_EVENT_IOC_RESET, PERF_EVENT_IOC_PAUSE_OUTPUT,
	};
	uint64_t count;

	if (slot->open && read(slot->fd, &count, sizeof(count)) >= 0)
		shared->ioctls += !ioctl(slot->fd, requests[below(COUNT(requests))], below(2));
}

/* Have the supervisor's trace go to this ring, until the next time. */
static void redirect(struct slot *slot)
{
	struct perf_event_attr attr = { .size = sizeof(attr), .exclude_kernel = 1 };
	long type = read_number(PMU "/type");

	end_redirection();
	if (!slot->open || !slot->control || slot->cpu < 0 || type < 0 || phase != TASKS)
		return;
	attr.type = type;
	redirected = syscall(SYS_perf_event_open, &attr, getppid(), slot->cpu, -1, PERF_FLAG_FD_CLOEXEC);
	shared->redirections += !ioctl(redirected, PERF_EVENT_IOC_SET_OUTPUT, slot->fd);
}

static void filter(struct slot *slot)
{
	static const char *const filters[] = {
		"filter 0x0/0x100000@%1$s", "start 0x1000@%1$s",
		"filter 0x2000/0x40@%1$s, stop 0x3000@%1$s",
		"filter 0xffff800080000000/0x100000",
	};
	char path[PATH_MAX], text[3 * PATH_MAX];

	/* The perf core has a lock inversion of its own with a path through /proc. */
	if (!slot->open || !realpath("/proc/self/exe", path))
		return;
	snprintf(text, sizeof(text), filters[below(COUNT(filters) - !slot->kernel)], path);
	shared->filters += !ioctl(slot->fd, PERF_EVENT_IOC_SET_FILTER, text);
}

static void wander(struct slot *slot)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(slot->cpu >= 0 ? slot->cpu : (int)below(nr_cpus), &set);
	sched_setaffinity(0, sizeof(set), &set);
}

static void work(struct slot *slot)
{
	wander(slot);
	spin(below(UINT32_MAX) | 1, below(8) ? 2000 : 100000);
	consume(slot);
}

static bool is_held(pid_t task)
{
	char path[32], where[sizeof("cs_hold")] = "";
	FILE *file;

	snprintf(path, sizeof(path), "/proc/%d/wchan", task);
	file = fopen(path, "r");
	if (!file)
		return false;
	if (!fgets(where, sizeof(where), file))
		*where = '\0';
	fclose(file);
	return !strcmp(where, "cs_hold");
}

/* Return once @child has ended, or waits for its trace to be read. */
static void await_hold(pid_t child)
{
	siginfo_t info = {};

	while (!waitid(P_PID, child, &info, WEXITED | WNOHANG | WNOWAIT) && !info.si_pid) {
		if (is_held(child)) {
			shared->holds++;
			return;
		}
		usleep(1000);
	}
}

static void breed(struct slot *slot)
{
	unsigned int fate = below(3);
	pid_t child = fork();

	if (child < 0)
		return;
	if (!child) {
		if (!fate)
			execl("/proc/self/exe", "", NULL);
		spin(1, 20000);
		_exit(0);
	}
	shared->forks++;
	if (below(2))
		await_hold(child);
	if (below(2))
		(below(2) ? unmap : close_event)(slot);
	if (fate == 1)
		shared->kills += !kill(child, SIGKILL);
	/* A child that is left to wait runs on after a second. */
	while (!waitpid(child, NULL, below(50) ? WNOHANG : 0))
		for (size_t i = 0; i < COUNT(slots); i++)
			rest(&slots[i]);
}

void use_events(void)
{
	static void (*const steps[])(struct slot *slot) = {
		map, map, unmap, close_event, discard, control, control, control, redirect, redirect,
		filter, work, work, work, work, wander, rest, rest, breed,
	};
	struct slot *slot = &slots[below(COUNT(slots))];

	/* The run lasts until one is checked, which by chance alone can take minutes. */
	if (!shared->rings_checked)
		check_ring(slot);
	if (phase != shared->phase) {
		phase = shared->phase;
		end_redirection();
		for (size_t i = 0; i < COUNT(slots); i++)
			discard(&slots[i]);
	}
	if (phase != QUIET) {
		if (slot->open || slot->control)
			steps[below(COUNT(steps))](slot);
		else
			open_event(slot);
		return;
	}

	/* Seldom enough to let the module go, and often enough to race with that. */
	usleep(1000 * below(1500));
	open_event(slots);
	discard(slots);
}
