// SPDX-License-Identifier: GPL-2.0
/* Making processes and threads of the kernel's records, which come from each CPU in turn. */
#include <search.h>
#include <stdio.h>
#include <sys/param.h>

#include "perf/tasks.h"

static int compare_paths(const void *a, const void *b)
{
	return strcmp(((const struct file *)a)->path, ((const struct file *)b)->path);
}

static int compare_files(const void *a, const void *b)
{
	return compare_paths(a, b) ?:
	       memcmp(((const struct file *)a)->id, ((const struct file *)b)->id, BUILD_ID_SIZE);
}

/* Return the one file with that @path and build ID. */
struct file *file_named(struct tasks *tasks, const char *path, const uint8_t *id, size_t id_size)
{
	struct file wanted = { .path = (char *)path, .id_size = MIN(id_size, BUILD_ID_SIZE) };
	struct file **found, *file;

	if (id)
		memcpy(wanted.id, id, wanted.id_size);
	found = tfind(&wanted, &tasks->files, compare_files);
	if (found)
		return *found;
	file = allocate(1, sizeof(*file));
	*file = wanted;
	file->path = format("%s", path);
	tsearch(file, &tasks->files, compare_files);
	return file;
}

/* Of the files with one path, that without an ID sorts first. This passes over it. */
static int compare_with_id(const void *wanted, const void *file)
{
	return compare_paths(wanted, file) ?: !((const struct file *)file)->id_size;
}

/* Return @file, or if it has no build ID, the entry in the recording's list that gives it one. */
const struct file *file_as_listed(struct tasks *tasks, const struct file *file)
{
	struct file **found = file->id_size ? NULL : tfind(file, &tasks->files, compare_with_id);

	return found && (*found)->is_listed ? *found : file;
}

static int compare_tids(const void *a, const void *b)
{
	return COMPARE(((const struct task *)a)->tid, ((const struct task *)b)->tid);
}

/* Return the thread that had @tid at @time, or else the first to have it, or NULL. */
struct task *task_find(const struct tasks *tasks, uint32_t tid, uint64_t time)
{
	struct task wanted = { .tid = tid }, **found = tfind(&wanted, &tasks->by_tid, compare_tids);
	struct task *task = found ? *found : NULL;

	while (task && task->born > time && task->earlier)
		task = task->earlier;
	return task;
}

static struct process *add_process(struct tasks *tasks, uint32_t pid, struct process *parent)
{
	struct process *process = allocate(1, sizeof(*process));

	process->pid = pid;
	process->parent = parent;
	process->inherited = parent ? parent->history.count : 0;
	*PUSH(tasks->processes) = process;
	return process;
}

static struct task *add_task(struct tasks *tasks, struct process *process, uint32_t tid,
			     uint64_t born)
{
	struct task *task = allocate(1, sizeof(*task)), **slot;

	*task = (struct task){ .tid = tid, .process = process, .born = born, .exited = NEVER };
	if (tid - TID_OF_CPU(0) < TID_OF_CPU(0))
		snprintf(task->name, NAME_SIZE, "CPU%u", tid - TID_OF_CPU(0));
	slot = tsearch(task, &tasks->by_tid, compare_tids);
	if (*slot != task)
		task->earlier = *slot;
	*slot = task;
	*PUSH(tasks->all) = task;
	return task;
}

/* As task_find(), but make the thread if no record has. @pid may be ANY. */
struct task *task_get(struct tasks *tasks, uint32_t pid, uint32_t tid, uint64_t time)
{
	struct task *task = task_find(tasks, tid, time);

	if (task)
		return task;
	if (pid == ANY || pid == tid)
		return add_task(tasks, add_process(tasks, tid, NULL), tid, 0);
	return add_task(tasks, task_get(tasks, pid, pid, time)->process, tid, 0);
}

static void settle_fork(struct tasks *tasks, const struct change *change)
{
	struct task *parent = task_get(tasks, change->parent_pid, change->parent_tid, NEVER);
	struct task *child = task_find(tasks, change->tid, NEVER);
	struct process *process = parent->process;

	/* perf may have saved the record twice. */
	if (child && child->born == change->time)
		return;
	if (change->pid != change->parent_pid)
		process = add_process(tasks, change->pid, process);
	child = add_task(tasks, process, change->tid, change->time);
	memcpy(child->name, parent->name, NAME_SIZE);
	*PUSH(parent->children) = child;
}

static void add_mapping(struct process *process, const struct change *change)
{
	const struct mapping *last = process->history.count ? *LAST(process->history) : NULL;
	struct mapping *mapping;

	if (last && last->time == change->time && last->start == change->start &&
	    last->file == change->file)
		return;
	mapping = allocate(1, sizeof(*mapping));
	*mapping = (struct mapping){
		.time = change->time, .start = change->start, .offset = change->offset,
		.end = change->start + MIN(change->size, ~change->start), .file = change->file,
	};
	*PUSH(process->history) = mapping;
}

static void settle(struct tasks *tasks, const struct change *change)
{
	struct task *task;

	if (change->kind == CHANGE_FORK) {
		settle_fork(tasks, change);
		return;
	}
	if (change->kind == CHANGE_MMAP && change->pid == ANY) {
		add_mapping(&tasks->kernel, change);
		return;
	}
	task = task_get(tasks, change->pid, change->tid, NEVER);
	/* Another thread has made the exec, and taken the first one's ID. */
	if (change->kind == CHANGE_EXEC && task->exited != NEVER)
		task = add_task(tasks, task->process, task->tid, change->time);
	if (change->kind == CHANGE_EXEC || change->kind == CHANGE_MMAP)
		add_mapping(task->process, change);
	if (change->kind == CHANGE_EXEC || change->kind == CHANGE_NAME)
		memcpy(task->name, change->name, NAME_SIZE);
	if (change->kind == CHANGE_EXIT)
		task->exited = change->time;
}

/* Keep @change for tasks_settle(). */
void tasks_note(struct tasks *tasks, const struct change *change)
{
	struct change *noted = PUSH(tasks->changes);

	*noted = *change;
	noted->serial = tasks->serial++;
}

static int compare_changes(const void *a, const void *b)
{
	const struct change *first = a, *second = b;

	return COMPARE(first->time, second->time) ?: COMPARE(first->serial, second->serial);
}

/* Apply the changes from before @horizon, all of which have to be noted by now. */
void tasks_settle(struct tasks *tasks, uint64_t horizon)
{
	size_t count;

	SORT(tasks->changes, compare_changes);
	count = COUNT_BELOW(tasks->changes, time, horizon);
	for (size_t i = 0; i < count; i++)
		settle(tasks, &tasks->changes.at[i]);
	SHIFT(tasks->changes, count);
}

static void free_process(struct process *process)
{
	for_each(mapping, process->history)
		free(*mapping);
	free(process->history.at);
	free(process->regions.at);
}

static void free_file(void *file)
{
	free(((struct file *)file)->path);
	free(file);
}

static void keep(void *task)
{
	(void)task;
}

/* Free all that @tasks holds. */
void tasks_free(struct tasks *tasks)
{
	tdestroy(tasks->by_tid, keep);
	tdestroy(tasks->files, free_file);
	for_each(task, tasks->all) {
		free((*task)->children.at);
		free((*task)->chain.at);
		free(*task);
	}
	for_each(process, tasks->processes) {
		free_process(*process);
		free(*process);
	}
	free_process(&tasks->kernel);
	free(tasks->all.at);
	free(tasks->processes.at);
	free(tasks->changes.at);
	free(tasks->vdso);
}
