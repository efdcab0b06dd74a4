/* SPDX-License-Identifier: GPL-2.0 */
/* What the programs that open cs_etm events themselves share: JOB [NAME=VALUE...] [-- COMMAND...] */

#ifndef EVENTS_H
#define EVENTS_H

#include <err.h>
#include <errno.h>
#include <linux/perf_event.h>
#include <sched.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define PAGE		((size_t)getpagesize())
#ifndef DATA_SIZE
#define DATA_SIZE	(8 * PAGE)
#endif

static struct perf_event_attr attr = { .size = sizeof(attr), .exclude_kernel = 1 };
static long pid, cpu = -1, aux_size = 1 << 20, other, count, address;
static const char *filter, *file;
static char **command;

struct buffer {
	struct perf_event_mmap_page *control;
	void *aux;
};

struct job {
	const char *name;
	int (*run)(void);
};

static void set(const char *name, const char *text)
{
	unsigned long long value = strtoull(text, NULL, 0);

#define SET(object, field) (!strcmp(name, #field) ? (object field = value, 1) : 0)
	if (!strcmp(name, "filter"))
		filter = text;
	else if (!strcmp(name, "file"))
		file = text;
	else if (!strcmp(name, "other"))
		other = value;
	else if (!SET(, pid) && !SET(, cpu) && !SET(, aux_size) && !SET(, count) &&
		 !SET(, address) && !SET(attr., config) && !SET(attr., sample_period) &&
		 !SET(attr., config1) && !SET(attr., config2) && !SET(attr., config3) &&
		 !SET(attr., exclude_user) && !SET(attr., exclude_kernel) &&
		 !SET(attr., exclude_idle) && !SET(attr., exclude_host) &&
		 !SET(attr., exclude_hv) && !SET(attr., exclude_guest) &&
		 !SET(attr., pinned) && !SET(attr., sample_type) &&
		 !SET(attr., branch_sample_type))
		errx(2, "unknown setting '%s'", name);
}

static int try_open(void)
{
	return syscall(SYS_perf_event_open, &attr, pid, cpu, -1, PERF_FLAG_FD_CLOEXEC);
}

static int open_event(void)
{
	int fd = try_open();

	if (fd < 0)
		err(1, "cannot open the event");
	return fd;
}

static void *map(int fd, size_t size, off_t offset)
{
	void *at = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, offset);

	if (at == MAP_FAILED)
		err(1, "cannot map %zu bytes", size);
	return at;
}

static struct buffer map_buffer(int fd)
{
	struct buffer buffer = { .control = map(fd, PAGE + DATA_SIZE, 0) };

	buffer.control->aux_offset = PAGE + DATA_SIZE;
	buffer.control->aux_size = aux_size;
	buffer.aux = map(fd, aux_size, PAGE + DATA_SIZE);
	return buffer;
}

static void control(int fd, unsigned long request, unsigned long argument)
{
	if (ioctl(fd, request, argument))
		err(1, "ioctl %#lx", request);
}

/* Start a child that waits for the returned descriptor to close, and then runs the command. */
static int start_child(void)
{
	int go[2];
	char byte;

	if (pipe(go))
		err(1, "pipe");
	pid = fork();
	if (pid < 0)
		err(1, "fork");
	if (pid) {
		close(go[0]);
		return go[1];
	}
	close(go[1]);
	if (read(go[0], &byte, 1) || !command)
		exit(0);
	execvp(command[0], command);
	err(1, "%s", command[0]);
}

static int finish_child(int go)
{
	int status;

	close(go);
	return wait(&status) < 0 || status;
}

static int run_job(const struct job *jobs, const char *usage, int argc, char **argv)
{
	FILE *type = fopen("/sys/bus/event_source/devices/cs_etm/type", "r");

	if (!type || fscanf(type, "%u", &attr.type) != 1)
		err(1, "there is no cs_etm PMU");
	attr.disabled = 1;
	for (int i = 2; i < argc && !command; i++) {
		char *name = strsep(&argv[i], "=");

		if (argv[i])
			set(name, argv[i]);
		else
			command = &argv[i + 1];
	}
	for (; argc > 1 && jobs->name; jobs++)
		if (!strcmp(argv[1], jobs->name))
			return jobs->run();
	fputs(usage, stderr);
	return 2;
}

#endif
