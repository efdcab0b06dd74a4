// SPDX-License-Identifier: GPL-2.0
/*
 * Having the interrupted task take a trace's steps, on its way back to user space. A thread of the
 * driver's would preempt the traced task, which ends the record and leaves all the work to del.
 *
 * The work belongs to no event. It serves whatever trace runs on the CPU where it finds itself.
 */
#include <linux/delay.h>
#include <linux/task_work.h>

#include "device/cpu.h"
#include "perf/event.h"

struct cs_work {
	struct callback_head head;
	struct task_struct *task;	/* on which @head is queued; it cannot exit meanwhile */
	struct task_struct *runner;	/* which is running it; only ever compared */
};

static DEFINE_PER_CPU(struct cs_work, works);
static atomic_t nr_works;		/* that are queued or running */

static bool cs_work_step(bool simd)
{
	struct cs_cpu_trace *trace;
	bool more = false;

	local_irq_disable();
	for_each_cs_cpu_trace(trace, smp_processor_id())
		more |= cs_cpu_trace_step(trace, simd);
	local_irq_enable();
	return more;
}

static void cs_work_run(struct callback_head *head)
{
	struct cs_work *work = container_of(head, struct cs_work, head);
	bool more;

	WRITE_ONCE(work->runner, current);
	/* From here on, an interrupt may queue the work again. Pairs with cs_work_take_back(). */
	smp_store_release(&work->task, NULL);
	do {
		if (cs_simd_is_usable()) {
			cs_scoped_simd()
				more = cs_work_step(true);
		} else {
			more = cs_work_step(false);
		}
		cond_resched();
	} while (more);
	cmpxchg(&work->runner, current, NULL);
	atomic_dec(&nr_works);
}

/* Returns whether @work is not queued any more. Interrupts off, which keeps its task's memory. */
static bool cs_work_take_back(struct cs_work *work)
{
	/* Pairs with cs_work_run(). */
	struct task_struct *task = smp_load_acquire(&work->task);

	if (!task)
		return true;
	if (!cs_task_work_cancel(task, &work->head))
		return false;
	work->task = NULL;
	atomic_dec(&nr_works);
	return true;
}

/* cs_output_ops::defer_steps */
bool cs_work_queue(void)
{
	struct cs_work *work = this_cpu_ptr(&works);

	lockdep_assert_irqs_disabled();
	if (current->flags & (PF_EXITING | PF_KTHREAD | PF_IO_WORKER))
		return false;
	if (READ_ONCE(work->runner) == current)
		return true;
	/* A task that has not left the kernel since the last time may not do so for long. */
	if (READ_ONCE(work->task) == current || !cs_work_take_back(work))
		return false;

	atomic_inc(&nr_works);
	work->task = current;
	init_task_work(&work->head, cs_work_run);
	cs_task_work_add(&work->head);
	return true;
}

/* Wait until no task has a work. Called at unload, when there are no events. */
void cs_work_exit(void)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu) {
		guard(irq)();
		cs_work_take_back(per_cpu_ptr(&works, cpu));
	}
	while (atomic_read(&nr_works))
		msleep(20);
}
