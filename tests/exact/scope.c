// SPDX-License-Identifier: GPL-2.0
/*
 * Which instructions a recording must hold. The trace has no say in this: it
 * follows from what perf asked for, the kernel's records of forks, execs and
 * exits, and what QEMU saw.
 *
 * Per-thread mode has a stream for each thread, and the other modes one for
 * each CPU, since that is the only order that trace without timestamps keeps.
 */

#include "exact.h"

/* Slices are counted from 1 here, so that 0 means none. */
struct owner {
	struct stream *stream;
	size_t first_on, last_on;	/* slices that ran with the tracer on */
	bool was_on;
	uint64_t hole;			/* kernel instructions since then */
};

struct thread {
	struct owner owner;
	struct image *image;
	size_t first_exec, last_exec, last_slice;
	uint64_t in_scope;		/* instructions so far */
	bool target, inherited, forked, execed, exited, counted, resumed;
};

static struct thread *threads[MAX_TID];
static struct owner cpus[MAX_CPUS];
static bool cpu_recorded[MAX_CPUS];

static struct thread *thread_of(uint32_t tid)
{
	if (tid >= MAX_TID)
		bad_input("the recording names thread %u, which cannot exist", tid);
	if (!threads[tid])
		threads[tid] = allocate(sizeof(**threads));
	return threads[tid];
}

const struct image *newest_image(uint32_t tid)
{
	return tid < MAX_TID && threads[tid] ? threads[tid]->image : NULL;
}

struct stream *stream_for(struct comparison *comparison, uint32_t cpu, uint32_t tid)
{
	struct owner *owner;

	if (comparison->recording.per_thread)
		owner = &thread_of(tid)->owner;
	else if (cpu < MAX_CPUS)
		owner = &cpus[cpu];
	else
		bad_input("an AUX record names no CPU");
	if (!owner->stream) {
		owner->stream = allocate(sizeof(*owner->stream));
		owner->stream->comparison = comparison;
		*APPEND(comparison->streams) = owner->stream;
	}
	return owner->stream;
}

static void note_on(struct owner *owner, size_t n)
{
	owner->first_on = owner->first_on ?: n;
	owner->last_on = n;
}

static void survey_execution(struct execution *execution, bool cpu_wide)
{
	size_t n = 0;

	FOR_EACH(slice, execution->slices) {
		struct thread *thread = thread_of(slice->entry->tid);
		unsigned int flags = slice->entry->flags;

		n++;
		if (!thread->image || (flags & SLICE_EXEC)) {
			struct image *image = allocate(sizeof(*image));

			image->older = thread->image;
			thread->image = image;
		}
		slice->image = thread->image;
		thread->last_slice = n;
		if (flags & SLICE_EXEC) {
			thread->first_exec = thread->first_exec ?: n;
			thread->last_exec = n;
		}
		if (flags & SLICE_TRACER_ON) {
			note_on(&thread->owner, n);
			if (cpu_wide || thread->target || thread->inherited)
				note_on(&cpus[slice->entry->cpu], n);
		}
	}
}

/* Forks come from several rings, so a child may be listed before its parent. */
static void find_heirs(const struct recording *recording)
{
	for (bool found = true; found;) {
		found = false;
		FOR_EACH(task, recording->tasks) {
			struct thread *parent, *child;

			if (task->type != PERF_RECORD_FORK)
				continue;
			parent = thread_of(task->parent);
			child = thread_of(task->tid);
			if ((parent->target || parent->inherited) && !child->inherited)
				found = child->inherited = true;
		}
	}
}

static void survey_recording(const struct recording *recording)
{
	FOR_EACH(tracer, recording->tracers)
		cpu_recorded[tracer->cpu] = true;
	FOR_EACH(tid, recording->targets)
		thread_of(*tid)->target = true;
	FOR_EACH(task, recording->tasks) {
		if (task->tid == ANY)
			continue;
		thread_of(task->tid)->forked |= task->type == PERF_RECORD_FORK;
		thread_of(task->tid)->execed |= task->type == PERF_RECORD_COMM;
		thread_of(task->tid)->exited |= task->type == PERF_RECORD_EXIT;
	}
	if (recording->inherit)
		find_heirs(recording);
}

static void check_coverage(const struct recording *recording, const struct options *options)
{
	FOR_EACH(tracer, recording->tracers)
		if (recording->cpu_wide && !cpus[tracer->cpu].first_on && !options->while_on &&
		    !options->allow_gaps)
			mismatch("the tracer of CPU %u was never on", tracer->cpu);
	FOR_EACH(tid, recording->targets)
		if (recording->from_exec && !thread_of(*tid)->first_exec)
			bad_input("the record of execution lacks the exec of thread %u", *tid);
}

static bool since(size_t first, size_t n)
{
	return first && n >= first;
}

/* Once its command has ended, perf disables the tracers before the event that reports exits. */
static bool ended_in(const struct recording *recording, const struct thread *thread)
{
	const struct thread *workload = thread_of(recording->workload);

	return thread->exited && (!workload->exited || thread->last_slice <= workload->last_slice);
}

/*
 * On a recorded CPU, all that runs from the first enable to the last disable
 * counts, and all of any program that both began and ended in the recording.
 */
static bool in_cpu_scope(const struct recording *recording, const struct thread *thread,
			 const struct owner *cpu, size_t n)
{
	return (since(cpu->first_on, n) && n <= cpu->last_on) ||
	       (ended_in(recording, thread) &&
		(thread->forked || (thread->execed && since(thread->last_exec, n))));
}

/* Only where perf attached or detached does the tracer mark the limit. */
static bool in_thread_scope(const struct recording *recording, const struct thread *thread,
			    const struct owner *cpu, size_t n)
{
	if (recording->from_exec)
		return thread->inherited ||
		       (thread->target &&
			(since(thread->first_exec, n) ||
			 ((recording->levels & RECORD_KERNEL) && since(thread->owner.first_on,
								       n))));

	/* perf enables and disables the events of one CPU after another. */
	if (!recording->per_thread && cpu->first_on &&
	    (n < cpu->first_on || (n > cpu->last_on && !thread->exited)))
		return false;
	return (thread->inherited || (thread->target && since(thread->owner.first_on, n))) &&
	       (thread->exited || n <= thread->owner.last_on);
}

static void close_hole(struct comparison *comparison, struct owner *owner)
{
	if (owner->was_on && owner->hole) {
		comparison->holes++;
		comparison->hole_instructions += owner->hole;
		if (owner->hole > comparison->largest_hole)
			comparison->largest_hole = owner->hole;
	}
	owner->was_on = true;
	owner->hole = 0;
}

/* A thread's slices may go to several streams, so each needs the state that it starts in. */
static void follow_thread(const struct comparison *comparison, struct slice *slice,
			  struct thread *thread)
{
	const struct triggers *triggers = &comparison->options.triggers;
	bool has_kernel = comparison->execution.levels & RECORD_KERNEL;
	struct walk walk = walk_slice(slice);
	const struct block *block;

	slice->before = thread->in_scope;
	slice->resumed = thread->resumed;
	thread->in_scope += slice->entry->user + (has_kernel ? slice->entry->kernel : 0);
	while (triggers->resumes.count && (block = next_block(&comparison->execution, &walk)))
		triggers_pass(triggers, &thread->resumed, block->entry);
}

/* The tracer may be off in the kernel, but not while user code gets to run. */
static void add_slice(struct comparison *comparison, struct slice *slice,
		      struct thread *thread, struct owner *owner)
{
	const struct record_slice *entry = slice->entry;
	unsigned int levels = comparison->recording.levels;
	struct stream *stream;

	if (entry->flags & SLICE_TRACER_ON) {
		close_hole(comparison, owner);
	} else if (!entry->user || comparison->options.while_on) {
		owner->hole += levels & RECORD_KERNEL ? entry->kernel : 0;
		return;
	}
	follow_thread(comparison, slice, thread);
	if (!entry->user && !(levels & RECORD_KERNEL))
		return;

	stream = stream_for(comparison, entry->cpu, entry->tid);
	*APPEND(stream->slices) = slice;
	fill_image(&comparison->execution, slice);
	comparison->threads += !thread->counted;
	thread->counted = true;
}

void choose_scope(struct comparison *comparison)
{
	const struct recording *recording = &comparison->recording;
	size_t n = 0;

	if (comparison->options.raw_tracers)
		comparison->recording.levels = comparison->execution.levels;
	if (recording->levels & ~comparison->execution.levels)
		bad_input("the trace covers %s code, which the record of execution does not",
			  comparison->execution.levels & RECORD_USER ? "kernel" : "user");
	set_place("before decoding");
	survey_recording(recording);
	survey_execution(&comparison->execution, recording->cpu_wide);
	check_coverage(recording, &comparison->options);

	FOR_EACH(slice, comparison->execution.slices) {
		struct thread *thread = thread_of(slice->entry->tid);
		struct owner *cpu = &cpus[slice->entry->cpu];

		n++;
		if (!recording->cpu_wide && in_thread_scope(recording, thread, cpu, n))
			add_slice(comparison, slice, thread, &thread->owner);
		else if (recording->cpu_wide && cpu_recorded[slice->entry->cpu] &&
			 in_cpu_scope(recording, thread, cpu, n))
			add_slice(comparison, slice, thread, cpu);
	}
}
