// SPDX-License-Identifier: GPL-2.0
/* Use the cs_etm PMU in the ways that perf itself does not. */

#define _GNU_SOURCE
#include "../workloads/workload.h"
#include "events.h"
#include "starve.h"

#define ROUNDS	1000

static const char usage[] =
	"usage: events JOB [NAME=VALUE...] [-- COMMAND...]\n"
	"  open      open the event, set its filter, and print ok or the error's name\n"
	"  remap     map, trace and unmap, three times, running COMMAND once; print the bytes\n"
	"  replace   trace into several areas in turn, under one data ring; print each head\n"
	"  starve    open, map and trace, with each allocation failing in turn; print counts\n"
	"  redirect  trace into another task's buffer, set up for other=SINKID; print the bytes\n"
	"  foreign   trace into a buffer of the PMU whose type is other=N; print the bytes\n"
	"  scribble  write to the AUX area\n"
	"  outlive   close the event, and run COMMAND while its buffer is still mapped\n"
	"  heirs     let COMMAND inherit an event that has a buffer and no CPU; print the bytes\n"
	"  hold      map count=N buffers, one for each of N sleeping tasks, and run COMMAND\n"
	"  dump      trace COMMAND, and write the whole AUX area to file=FILE\n";

static void trace_some(int fd)
{
	control(fd, PERF_EVENT_IOC_ENABLE, 0);
	spin(1, ROUNDS);
	control(fd, PERF_EVENT_IOC_DISABLE, 0);
}

static int job_open(void)
{
	int fd = try_open();

	if (fd < 0 || (filter && ioctl(fd, PERF_EVENT_IOC_SET_FILTER, filter)))
		puts(strerrorname_np(errno));
	else
		puts("ok");
	return 0;
}

/* The last two rounds unmap an event that is running, and the last maps one too. */
static int job_remap(void)
{
	int fd = open_event();

	for (int round = 0; round < 3; round++) {
		struct buffer buffer = map_buffer(fd);

		if (round < 2)
			control(fd, PERF_EVENT_IOC_ENABLE, 0);
		if (!round && command && finish_child(start_child()))
			return 1;
		usleep(1000);
		spin(1, ROUNDS);
		if (round)
			usleep(1000);
		else
			control(fd, PERF_EVENT_IOC_DISABLE, 0);
		printf("%llu\n", buffer.control->aux_head);
		munmap(buffer.aux, aux_size);
		munmap(buffer.control, PAGE + DATA_SIZE);
		spin(1, ROUNDS);
	}
	return 0;
}

/* The perf core keeps the head from one area to the next. One that is read-only is for snapshots. */
static int job_replace(void)
{
	static const struct {
		size_t pages;
		int protection;
	} areas[] = {
		{ 64, PROT_READ | PROT_WRITE }, { 1, PROT_READ }, { 16, PROT_READ }, { 2, PROT_READ },
		{ 256, PROT_READ | PROT_WRITE },
	};
	int fd = open_event();
	struct perf_event_mmap_page *page = map(fd, PAGE + DATA_SIZE, 0);

	for (size_t i = 0; i < sizeof(areas) / sizeof(*areas); i++) {
		void *aux;

		page->aux_offset = PAGE + DATA_SIZE;
		page->aux_size = areas[i].pages * PAGE;
		aux = mmap(NULL, page->aux_size, areas[i].protection, MAP_SHARED, fd, page->aux_offset);
		if (aux == MAP_FAILED)
			err(1, "cannot map area %zu", i);
		trace_some(fd);
		trace_some(fd);
		printf("%llu\n", page->aux_head);
		page->aux_tail = page->aux_head;
		munmap(aux, page->aux_size);
	}
	return 0;
}

/* Return whether the @n-th allocation of the open, or of the mmap, was reached. */
static bool starve_once(bool of_mmap, unsigned long n, unsigned long *refused)
{
	struct perf_event_mmap_page *page = NULL;
	void *aux = MAP_FAILED;
	bool failed;
	int fd;

	fail_allocation(of_mmap ? 0 : n);
	fd = try_open();
	failed = allocation_failed();
	if (fd >= 0) {
		page = map(fd, PAGE + DATA_SIZE, 0);
		page->aux_offset = PAGE + DATA_SIZE;
		page->aux_size = aux_size;
		fail_allocation(of_mmap ? n : 0);
		aux = mmap(NULL, aux_size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, PAGE + DATA_SIZE);
		failed &= allocation_failed();
	}

	if (aux == MAP_FAILED) {
		if (errno != ENOMEM || !failed)
			err(1, "with allocation %lu failing", n);
		++*refused;
	} else {
		trace_some(fd);
		if (page->aux_head < 3 * ROUNDS)
			errx(1, "with allocation %lu failing, there is no trace", n);
		munmap(aux, aux_size);
	}
	if (page) {
		munmap(page, PAGE + DATA_SIZE);
		close(fd);
	}
	return failed;
}

static int job_starve(void)
{
	unsigned long failures = 0, refused = 0;

	for (int of_mmap = 0; of_mmap < 2; of_mmap++)
		for (unsigned long n = 1; starve_once(of_mmap, n, &refused); n++)
			failures++;
	printf("failures %lu\nrefused %lu\n", failures, refused);
	return 0;
}

static int job_redirect(void)
{
	struct buffer buffer;
	int fd, owner, go;
	cpu_set_t set;

	cpu = 0;
	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	if (sched_setaffinity(0, sizeof(set), &set))
		err(1, "cannot move to CPU 0");
	fd = open_event();
	go = start_child();
	attr.config2 = other;
	owner = open_event();
	buffer = map_buffer(owner);
	control(fd, PERF_EVENT_IOC_SET_OUTPUT, owner);

	trace_some(fd);
	printf("%llu\n", buffer.control->aux_head);
	return finish_child(go);
}

/* The perf core compares an event's PMU only with that of the event that it is given. */
static int job_foreign(void)
{
	int fd = open_event(), keeper, owner;
	struct perf_event_mmap_page *page;

	attr.type = PERF_TYPE_SOFTWARE;
	attr.config = PERF_COUNT_SW_DUMMY;
	keeper = open_event();
	page = map(keeper, PAGE + DATA_SIZE, 0);
	attr.type = other;
	owner = open_event();
	control(owner, PERF_EVENT_IOC_SET_OUTPUT, keeper);
	page->aux_offset = PAGE + DATA_SIZE;
	page->aux_size = aux_size;
	map(owner, aux_size, PAGE + DATA_SIZE);
	control(fd, PERF_EVENT_IOC_SET_OUTPUT, keeper);

	trace_some(fd);
	printf("%llu\n", page->aux_head);
	return 0;
}

static int job_scribble(void)
{
	*(volatile char *)map_buffer(open_event()).aux = 1;
	return 0;
}

static int job_outlive(void)
{
	int fd = open_event(), go;

	map_buffer(fd);
	trace_some(fd);
	close(fd);
	go = start_child();
	return finish_child(go);
}

/* Such an event cannot be mapped, so it takes over a buffer that a dummy keeps. */
static int job_heirs(void)
{
	struct perf_event_attr tracer = attr;
	struct buffer buffer, first;
	int keeper, fd, go;

	attr.type = PERF_TYPE_SOFTWARE;
	attr.config = PERF_COUNT_SW_DUMMY;
	keeper = open_event();
	buffer.control = map(keeper, PAGE + DATA_SIZE, 0);
	attr = tracer;
	fd = open_event();
	control(fd, PERF_EVENT_IOC_SET_OUTPUT, keeper);
	buffer.control->aux_offset = PAGE + DATA_SIZE;
	buffer.control->aux_size = aux_size;
	first.aux = map(fd, aux_size, PAGE + DATA_SIZE);
	buffer.aux = map(keeper, aux_size, PAGE + DATA_SIZE);
	munmap(first.aux, aux_size);
	close(fd);

	attr.inherit = 1;
	fd = open_event();
	control(fd, PERF_EVENT_IOC_SET_OUTPUT, keeper);
	control(fd, PERF_EVENT_IOC_ENABLE, 0);
	go = start_child();
	if (finish_child(go))
		return 1;
	printf("%llu\n", buffer.control->aux_head);
	return 0;
}

static int job_hold(void)
{
	int go = start_child(), failed;
	pid_t sleepers[count];

	for (long i = 0; i < count; i++) {
		pid = sleepers[i] = fork();
		if (pid < 0)
			err(1, "fork");
		if (!pid) {
			close(go);
			pause();
		}
		if (aux_size)
			map_buffer(open_event());
	}
	sleep(1);
	failed = finish_child(go);
	for (long i = 0; i < count; i++)
		kill(sleepers[i], SIGKILL);
	return failed;
}

static int job_dump(void)
{
	FILE *output = fopen(file ?: "", "w");
	int go = start_child(), failed;
	struct buffer buffer;

	attr.enable_on_exec = 1;
	buffer = map_buffer(open_event());
	failed = finish_child(go);
	if (!output || !fwrite(buffer.aux, aux_size, 1, output) || fclose(output))
		err(1, "cannot write %s", file);
	printf("%llu\n", buffer.control->aux_head);
	return failed;
}

int main(int argc, char **argv)
{
	static const struct job jobs[] = {
		{ "open", job_open }, { "remap", job_remap }, { "redirect", job_redirect },
		{ "outlive", job_outlive }, { "heirs", job_heirs }, { "hold", job_hold },
		{ "dump", job_dump }, { "starve", job_starve }, { "foreign", job_foreign },
		{ "scribble", job_scribble }, { "replace", job_replace }, { 0 }
	};

	return run_job(jobs, usage, argc, argv);
}
