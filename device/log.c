// SPDX-License-Identifier: GPL-2.0
/* Telling the user why, without flooding the kernel's log. */
#include <linux/jiffies.h>
#include <linux/ratelimit.h>
#include <linux/sched.h>

#include "device/log.h"

#define FAULT_INTERVAL	(60 * HZ)

static DEFINE_RATELIMIT_STATE(reasons, 5 * HZ, 30);
static DEFINE_RATELIMIT_STATE(faults, 5 * HZ, 30);

const struct cs_fault cs_not_idle = { CS_STUCK, "does not become idle" };
const struct cs_fault cs_not_ready = { CS_STUCK, "does not become ready" };
const struct cs_fault cs_not_flushed = { CS_STUCK, "does not finish a flush" };
const struct cs_fault cs_wrapped = {
	CS_SINK_FULL, "wrapped before it was drained"
};

const struct cs_fault cs_debugged = { CS_CLAIMED, "an external debugger has claimed it" };
const struct cs_fault cs_bus_error = { CS_BUS_ERROR, "bus error while writing trace to memory" };

/* Counts faults, so that a gap can be blamed on one that came while its record was open. */
atomic_t cs_fault_serial;

/* See cs_reason_catch(). Both are written under cs_mutex. */
static struct task_struct *catcher;
static struct cs_reason *caught;

/*
 * Tell the current task @reason: a refusal if it has an error, and else a notice. Returns that
 * error. perf retries a refused event several times, so a repeat is not logged. May sleep.
 */
int cs_reason_report(const struct cs_reason *reason)
{
	struct cs_caller caller;
	bool is_repeat = false;

	if (!cs_caller_get(&caller)) {
		is_repeat = cs_journal_add(&caller, reason->err ? CS_REFUSAL : CS_NOTICE, reason);
		cs_caller_put(&caller);
	}
	if (!is_repeat && __ratelimit(&reasons))
		pr_notice("%s\n", reason->text);
	return reason->err;
}

/*
 * Until the call with NULL, leave the current task's reasons in @reason and do not report
 * them. That is for a caller who may yet do without what is refused. Needs cs_mutex.
 */
void cs_reason_catch(struct cs_reason *reason)
{
	lockdep_assert_held(&cs_mutex);
	caught = reason;
	WRITE_ONCE(catcher, reason ? current : NULL);
}

/*
 * Report one line, with no newline, about the current task's request. @err is what the request
 * is refused with, or 0 if it is granted in part. @csdev is at fault, or NULL. May sleep.
 */
void cs_explain(const struct cs_device *csdev, int err, enum cs_cause cause, const char *fmt, ...)
{
	struct cs_reason reason = { .cause = cause, .err = err, .cpu = -1 };
	va_list args;

	va_start(args, fmt);
	vsnprintf(reason.text, sizeof(reason.text), fmt, args);
	va_end(args);
	if (csdev)
		strscpy(reason.device, csdev->name, sizeof(reason.device));

	if (READ_ONCE(catcher) == current)
		*caught = reason;
	else
		cs_reason_report(&reason);
}

/* Refuse the current task's request because @csdev has @fault. Returns -ENODEV. May sleep. */
int cs_refuse_fault(const struct cs_device *csdev, const struct cs_fault *fault)
{
	return cs_refuse_for(csdev, -ENODEV, fault->cause, "%s: %s", csdev->name, fault->text);
}

/* Put in @reason that @csdev has @fault. Any context, no lock. */
void cs_reason_blame(struct cs_reason *reason, const struct cs_device *csdev,
		     const struct cs_fault *fault)
{
	reason->cause = fault->cause;
	strscpy(reason->device, csdev->name, sizeof(reason->device));
	snprintf(reason->text, sizeof(reason->text), "%s: %s", csdev->name, fault->text);
}

static void cs_fault_print(struct irq_work *work)
{
	struct cs_device *csdev = container_of(work, struct cs_device, fault_work);
	const char *text = xchg(&csdev->unprinted, NULL);

	if (text && __ratelimit(&faults))
		pr_err("%s: %s\n", csdev->name, text);
}

/* Prepare @csdev for cs_fault(). Called once, at probe. */
void cs_fault_init(struct cs_device *csdev)
{
	init_irq_work(&csdev->fault_work, cs_fault_print);
}

/*
 * Log that @csdev has @fault, but only once a minute if the fault goes on. Any context, any lock:
 * printing is put off, because a console may wake a task and the caller may be the scheduler.
 */
void cs_fault(struct cs_device *csdev, const struct cs_fault *fault)
{
	WRITE_ONCE(csdev->fault, fault);
	WRITE_ONCE(csdev->fault_serial, atomic_inc_return(&cs_fault_serial));

	if (fault->text == READ_ONCE(csdev->last_printed) &&
	    time_is_after_jiffies(READ_ONCE(csdev->quiet_until)))
		return;
	if (cmpxchg(&csdev->unprinted, NULL, fault->text))
		return;

	WRITE_ONCE(csdev->last_printed, fault->text);
	WRITE_ONCE(csdev->quiet_until, jiffies + FAULT_INTERVAL);
	irq_work_queue(&csdev->fault_work);
}
