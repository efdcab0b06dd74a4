/* SPDX-License-Identifier: GPL-2.0 */
/* The processes and threads of a recording, and what each process had mapped at a given time. */
#ifndef PERF_TASKS_H
#define PERF_TASKS_H

#include "array.h"
#include "perf/format.h"

#define NEVER		UINT64_MAX
#define NAME_SIZE	16

/* Stands for the idle task of a CPU, since all of those have the ID 0. No real ID is this high. */
#define TID_OF_CPU(cpu)	((1U << 22) + (cpu))

struct image;
struct process;

/**
 * struct file - what a mapping names
 * @path: on the recording machine, or a name such as [vdso]
 * @id: its build ID
 * @id_size: 0 if the record gives none
 * @is_listed: the ID is from the list at the end of the recording
 * @image: for the decoder
 */
struct file {
	char *path;
	uint8_t id[BUILD_ID_SIZE];
	size_t id_size;
	bool is_listed;
	struct image *image;
};

/**
 * struct mapping - code that a process mapped
 * @time: when it did
 * @start: its first address
 * @end: the address after it
 * @offset: in @file
 * @file: NULL for an exec, which unmaps everything
 * @image: for the decoder
 * @bias: for the decoder
 * @closed_by: for the decoder: a process that has run the file's destructors
 */
struct mapping {
	uint64_t time, start, end, offset;
	struct file *file;
	struct image *image;
	uint64_t bias;
	const struct process *closed_by;
};

/* The part of @mapping that no later one has replaced. */
struct region {
	uint64_t start, end;
	struct mapping *mapping;
};

/**
 * struct process - an address space, through all its execs
 * @pid: its ID
 * @parent: or NULL if the fork was not recorded
 * @inherited: how much of the parent's @history there was at the fork
 * @history: its own mappings and execs, oldest first
 * @applied: how much of @history is in @regions
 * @has_regions: the parent's are in @regions
 * @regions: sorted
 * @execs: how many of its own are applied
 */
struct process {
	uint32_t pid;
	struct process *parent;
	size_t inherited;
	DECLARE_ARRAY(struct mapping *, history);
	size_t applied;
	bool has_regions;
	DECLARE_ARRAY(struct region, regions);
	unsigned int execs;
};

/**
 * struct place - where the decoder has left a thread
 * @time: that of its last step
 * @recorded: the time of its last AUX record
 * @resume: the address at which it has left user space, or 0
 * @next: the address after its last step, if that was code, or 0
 * @closing: a mapping whose destructors it has run since its last system call, or NULL
 * @execs: how many of its process's execs it has been through
 * @gaps: how many the whole recording had when it last ran
 * @syscall: the one by which it has left user space, or -1
 * @has_run: it has had a step
 * @is_lost: its last step was a gap
 * @is_stopped: its last step was not code
 */
struct place {
	uint64_t time, recorded, resume, next;
	struct mapping *closing;
	unsigned int execs, gaps;
	int syscall;
	bool has_run, is_lost, is_stopped;
};

/**
 * struct task - a thread
 * @tid: its ID
 * @name: the last that it had
 * @process: its own
 * @born: the time of its fork, or 0
 * @exited: the time of its exit, or NEVER
 * @earlier: the thread that had @tid before it, or NULL
 * @children: the threads that it made, oldest first
 * @chain: the latest sample of its stack, innermost first
 * @chain_time: the time of that
 * @link: the link register in it
 * @place: for the decoder
 * @state: for whoever takes the decoder's steps
 */
struct task {
	uint32_t tid;
	char name[NAME_SIZE];
	struct process *process;
	uint64_t born, exited;
	struct task *earlier;
	DECLARE_ARRAY(struct task *, children);
	DECLARE_ARRAY(uint64_t, chain);
	uint64_t chain_time, link;
	struct place place;
	void *state;
};

enum change_kind { CHANGE_MMAP, CHANGE_NAME, CHANGE_EXEC, CHANGE_FORK, CHANGE_EXIT };

/* One of the kernel's records about a task. @serial keeps the order of those with equal times. */
struct change {
	enum change_kind kind;
	uint32_t pid, tid, parent_pid, parent_tid;
	uint64_t time, serial, start, size, offset;
	struct file *file;
	char name[NAME_SIZE];
};

/**
 * struct tasks - all that a recording says of its tasks. All zeros is empty.
 * @changes: noted, and not yet settled
 * @serial: of the next change
 * @all: every thread, in the order in which they appear
 * @processes: likewise
 * @by_tid: the latest thread with each ID
 * @files: by path and build ID
 * @kernel: the kernel's own mappings
 * @vdso: the bytes of the recording machine's, or NULL
 * @vdso_size: of those
 */
struct tasks {
	DECLARE_ARRAY(struct change, changes);
	uint64_t serial;
	DECLARE_ARRAY(struct task *, all);
	DECLARE_ARRAY(struct process *, processes);
	void *by_tid, *files;
	struct process kernel;
	uint8_t *vdso;
	size_t vdso_size;
};

/* tasks.c */
struct file *file_named(struct tasks *tasks, const char *path, const uint8_t *id, size_t id_size);
const struct file *file_as_listed(struct tasks *tasks, const struct file *file);
void tasks_note(struct tasks *tasks, const struct change *change);
void tasks_settle(struct tasks *tasks, uint64_t horizon);
struct task *task_find(const struct tasks *tasks, uint32_t tid, uint64_t time);
struct task *task_get(struct tasks *tasks, uint32_t pid, uint32_t tid, uint64_t time);
void tasks_free(struct tasks *tasks);

/* regions.c */
void process_advance(struct process *process, uint64_t time, bool past_execs);
const struct region *process_region(struct process *process, uint64_t address);
const struct region *process_await(struct process *process, uint64_t address);
struct mapping *process_after_exec(const struct process *process, uint64_t address);
void process_pass_exec(struct process *process);

#endif
