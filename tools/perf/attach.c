// SPDX-License-Identifier: GPL-2.0
/* Recording a process that runs already, with its threads and its descendants. */
#include <elfutils/libdwelf.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <search.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "perf/recorder.h"

/* A thread that starts while we attach may inherit events or not. So many passes look for it. */
#define MAX_PASSES	8

static int compare_ids(const void *a, const void *b)
{
	return COMPARE((uintptr_t)a, (uintptr_t)b);
}

/* Return the number after @key in the status of @pid, or 0. */
static pid_t status_field(pid_t pid, const char *key)
{
	char *status = read_text("/proc/%d/status", pid), *line = strstr(status ?: "", key);
	pid_t value = line ? atoi(line + strlen(key)) : 0;

	free(status);
	return value;
}

static bool has_process(const struct recorder *recorder, pid_t pid)
{
	for_each(known, recorder->processes)
		if (*known == pid)
			return true;
	return false;
}

/* We may be a child of the shell that we attach to. */
static void find_children(struct recorder *recorder)
{
	for (char **name = list_directory("/proc"); *name; name++) {
		pid_t pid = atoi(*name);

		if (pid && pid != getpid() && !has_process(recorder, pid) &&
		    has_process(recorder, status_field(pid, "\nPPid:")))
			*PUSH(recorder->processes) = pid;
	}
}

/* A thread may have gone, or have inherited our events, or be of a child that is not ours. */
static bool is_harmless(int error, bool is_first_pass, bool is_child)
{
	return error == ESRCH || (error == EBUSY && (!is_first_pass || is_child)) ||
	       (is_child && (error == EACCES || error == EPERM));
}

static int add_threads(struct recorder *recorder, pid_t pid, bool is_first_pass, bool *found)
{
	for (char **name = list_directory("/proc/%d/task", pid); *name; name++) {
		void *tid = (void *)(uintptr_t)atoi(*name);
		int error;

		if (tfind(tid, &recorder->threads, compare_ids))
			continue;
		tsearch(tid, &recorder->threads, compare_ids);
		error = rings_add_thread(recorder, (uintptr_t)tid);
		if (error && !is_harmless(error, is_first_pass, pid != recorder->pid))
			return error;
		*found |= !error;
	}
	return 0;
}

/* Open disabled events for every thread. Returns 0 or an errno. @pid may have been a thread's. */
int attach(struct recorder *recorder)
{
	pid_t pid = status_field(recorder->pid, "\nTgid:");
	bool found = true;

	if (!pid)
		die("there is no process %d", recorder->pid);
	recorder->pid = pid;
	*PUSH(recorder->processes) = pid;
	for (int pass = 0; pass < MAX_PASSES && found; pass++) {
		found = false;
		find_children(recorder);
		for_each(process, recorder->processes) {
			int error = add_threads(recorder, *process, !pass, &found);

			if (error)
				return error;
		}
	}
	if (!recorder->rings.at[0].page)
		die("process %d has ended", pid);
	return 0;
}

/* Write @record, which has @size bytes, then @text, and an ID whose time is before all others. */
static void put_record(struct recorder *recorder, struct perf_event_header *record, size_t size,
		       const char *text)
{
	struct own_sample_id id = { .id = recorder->events[EVENT_TRACE].ids.at[0] };
	size_t padded = roundup(strlen(text) + 1, 8);
	char *copy = memcpy(allocate(padded, 1), text, strlen(text));

	record->size = size + padded + sizeof(id);
	writer_put(recorder, record, size);
	writer_put(recorder, copy, padded);
	writer_put(recorder, &id, sizeof(id));
	free(copy);
}

static void add_build_id(struct mmap2_record *record, const char *path)
{
	int fd = open(format("/proc/%u/root%s", record->mmap.pid, path),
		      O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	Elf *elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);
	const void *id;
	ssize_t size = elf ? dwelf_elf_gnu_build_id(elf, &id) : 0;

	if (size > 0 && size <= BUILD_ID_SIZE) {
		record->mmap.header.misc |= PERF_RECORD_MISC_MMAP_BUILD_ID;
		record->id_size = size;
		memcpy(record->id, id, size);
	}
	elf_end(elf);
	close(fd);
}

static void describe_mapping(struct recorder *recorder, pid_t pid, const char *line)
{
	struct mmap2_record record = {
		.mmap = { { PERF_RECORD_MMAP2, PERF_RECORD_MISC_USER, 0 }, .pid = pid, .tid = pid },
		.protection = PROT_READ | PROT_EXEC,
		.flags = MAP_PRIVATE,
	};
	char rights[5];
	uint64_t end;
	int path;

	if (sscanf(line, "%" SCNx64 "-%" SCNx64 " %4s %" SCNx64 " %*s %*s %n", &record.mmap.start,
		   &end, rights, &record.mmap.offset, &path) != 4 || rights[2] != 'x' ||
	    strlen(line) > PATH_MAX)
		return;
	record.mmap.size = end - record.mmap.start;
	if (line[path] == '/')
		add_build_id(&record, line + path);
	put_record(recorder, &record.mmap.header, sizeof(record),
		   line[path] ? line + path : "//anon");
}

/* Write the records that the kernel would have made, had we been there. The events are enabled. */
void describe_attached(struct recorder *recorder)
{
	elf_version(EV_CURRENT);
	for_each(pid, recorder->processes) {
		char *maps = NULL;

		for (char **name = list_directory("/proc/%d/task", *pid); *name; name++) {
			struct comm_record comm = { { PERF_RECORD_COMM, 0, 0 }, *pid, atoi(*name) };

			put_record(recorder, &comm.header, sizeof(comm),
				   read_text("/proc/%s/comm", *name) ?: "");
			/* The first thread has none once it has exited. */
			maps = maps ?: read_text("/proc/%s/maps", *name);
		}
		while (maps)
			describe_mapping(recorder, *pid, strsep(&maps, "\n"));
	}
}
