// SPDX-License-Identifier: GPL-2.0
/*
 * Back-pressure: a task whose rings are nearly full waits for their reader, on its way back to
 * user space.
 *
 *	a record is to begin	queue a task work; keep a tracer of user code off
 *	the work runs		sleep, while a timer watches the reader
 *	the reader has caught up, stalled or gone; or the task is killed
 *	the work ends		begin the record
 *
 * The task does not poll by itself: each of its time slices would add records to those rings.
 */
#include <linux/freezer.h>
#include <linux/module.h>
#include <linux/sched/signal.h>
#include <linux/task_work.h>

#include "perf/event.h"

/* The timer's period is an eighth of the wait so far, so that long waits cost few interrupts. */
#define MIN_POLL_NS	(50 * NSEC_PER_USEC)
#define MAX_POLL_NS	(20 * NSEC_PER_MSEC)

struct cs_hold_wait {
	struct hrtimer timer;
	struct completion over;
	struct task_struct *task;
	struct cs_view *view;
	u64 began;
	enum cs_lag lag;
};

/*
 * Settle which tasks @state may hold. To hold a task is to stop it, so it takes the right to send
 * it a signal, which CAP_PERFMON does not give. In the opener's task; may sleep.
 */
void cs_hold_permit(struct cs_event *state)
{
	const struct perf_event *event = state->event;
	struct pid *target;

	if (state->rank != CS_RANK_TASK || !cs_attr_wants_hold(&event->attr))
		return;
	target = get_task_pid(event->hw.target, PIDTYPE_PID);
	state->holds = !kill_pid(target, 0, 0);
	put_pid(target);
	state->holds_any_user = ns_capable_noaudit(current_user_ns(), CAP_KILL);
	state->holder_uid = current_uid();
	state->holder_euid = current_euid();
}

/* A task can change its user after the open, and so can its children. */
static bool cs_hold_is_for_user(const struct cs_event *root, kuid_t uid)
{
	return root->holds_any_user || uid_eq(uid, root->holder_uid) ||
	       uid_eq(uid, root->holder_euid);
}

static bool cs_hold_applies(const struct cs_event *root, const struct cs_view *view)
{
	pid_t pid = task_tgid_nr(current);

	if (current->flags & (PF_EXITING | PF_KTHREAD | PF_IO_WORKER) ||
	    fatal_signal_pending(current) || current->prio < MAX_RT_PRIO)
		return false;
	if (pid == view->pid || pid == root->caller.pid)
		return false;
	return cs_hold_is_for_user(root, current_real_cred()->uid) ||
	       cs_hold_is_for_user(root, current_real_cred()->suid);
}

static enum hrtimer_restart cs_hold_poll(struct hrtimer *timer)
{
	struct cs_hold_wait *wait = container_of(timer, struct cs_hold_wait, timer);
	u64 period = clamp_t(u64, (ktime_get_ns() - wait->began) / 8, MIN_POLL_NS, MAX_POLL_NS);

	/* For a suspend, the reader is frozen too. */
	wait->lag = cs_view_lag(wait->view, freezing(wait->task));
	if (wait->lag == CS_LAG_READING) {
		hrtimer_forward_now(timer, ns_to_ktime(period));
		return HRTIMER_RESTART;
	}
	complete(&wait->over);
	return HRTIMER_NORESTART;
}

static void cs_hold_sleep(struct cs_event *state, struct cs_view *view)
{
	struct cs_hold_wait wait = { .view = view, .task = current, .began = ktime_get_ns() };
	struct cs_reason reason = { .cpu = -1 };

	init_completion(&wait.over);
	hrtimer_setup_on_stack(&wait.timer, cs_hold_poll, CLOCK_MONOTONIC, HRTIMER_MODE_REL);
	hrtimer_start(&wait.timer, ns_to_ktime(MIN_POLL_NS), HRTIMER_MODE_REL);
	wait_for_completion_state(&wait.over, TASK_KILLABLE | TASK_FREEZABLE);
	hrtimer_cancel(&wait.timer);
	destroy_hrtimer_on_stack(&wait.timer);

	reason.cause = wait.lag == CS_LAG_STALLED ? CS_STALLED_READER : CS_SLOW_READER;
	reason.held_ns = ktime_get_ns() - wait.began;
	cs_journal_add(&state->root->caller, CS_HOLD, &reason);
}

/* Drop what cs_hold_queue() took. */
static void cs_hold_put(struct cs_event *state, struct cs_view *view)
{
	cs_view_put(view);
	cs_event_put(state);
	module_put(THIS_MODULE);
}

/* The event may have been destroyed by now, but @state is there. */
static void cs_hold_work(struct callback_head *work)
{
	struct cs_event *state = container_of(work, struct cs_event, hold.work);
	/* From here on, an interrupt may queue the work again. */
	struct cs_view *view = xchg(&state->hold.view, NULL);
	struct cs_cpu_trace *trace;

	if (cs_hold_applies(state->root, view) && cs_view_lag(view, false) == CS_LAG_READING)
		cs_hold_sleep(state, view);
	local_irq_disable();
	for_each_cs_cpu_trace(trace, smp_processor_id())
		cs_cpu_trace_service(trace);
	local_irq_enable();
	cs_hold_put(state, view);
}

/*
 * A ring of @view has reached its high mark. Have the current task, which is that of @event, wait
 * before it runs more user code, and return whether it will. Interrupts off.
 */
bool cs_hold_queue(struct perf_event *event, struct cs_view *view)
{
	struct cs_event *state = cs_event_of(event);
	struct cs_hold *hold = &state->hold;

	lockdep_assert_irqs_disabled();
	if (!cs_hold_applies(state->root, view) || cs_view_lag(view, false) != CS_LAG_READING)
		return false;
	if (hold->view)
		return true;

	/* Otherwise the next thread could take over the event, and run with its tracer off. */
	cs_event_pin_context(event);
	if (!hold->task)
		hold->task = get_task_struct(current);
	__module_get(THIS_MODULE);
	refcount_inc(&state->refs);
	kref_get(&view->kref);
	hold->view = view;
	init_task_work(&hold->work, cs_hold_work);
	cs_task_work_add(&hold->work);
	return true;
}

/*
 * The event of @state is being destroyed. Its task may sleep for ever with the work still queued,
 * which would keep the module loaded. May sleep.
 */
void cs_hold_cancel(struct cs_event *state)
{
	struct cs_hold *hold = &state->hold;

	if (!hold->task)
		return;
	if (cs_task_work_cancel(hold->task, &hold->work))
		cs_hold_put(state, hold->view);
	put_task_struct(hold->task);
}
