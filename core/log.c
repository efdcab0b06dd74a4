// SPDX-License-Identifier: GPL-2.0
/* Telling the user why, without flooding the log. */
#include <linux/jiffies.h>
#include <linux/ratelimit.h>
#include <linux/sched.h>

#include "core/component.h"
#include "core/log.h"

#define REASON_SIZE	200
#define INTERVAL	(5 * HZ)
#define BURST		30
#define FAULT_INTERVAL	(60 * HZ)

static DEFINE_RATELIMIT_STATE(reasons, INTERVAL, BURST);
static DEFINE_RATELIMIT_STATE(faults, INTERVAL, BURST);

/* perf tries a refused event again with one feature after another left out. */
static bool is_repeat(const char *reason)
{
	static DEFINE_MUTEX(lock);
	static char last[REASON_SIZE];
	static unsigned long until;
	static pid_t caller;

	guard(mutex)(&lock);
	if (caller == current->tgid && time_before(jiffies, until) && !strcmp(reason, last))
		return true;
	caller = current->tgid;
	until = jiffies + INTERVAL;
	strscpy(last, reason, sizeof(last));
	return false;
}

/* Log one line, with no newline in @fmt, about the current task's request. May sleep. */
void cs_explain(const char *fmt, ...)
{
	char reason[REASON_SIZE];
	va_list args;

	va_start(args, fmt);
	vsnprintf(reason, sizeof(reason), fmt, args);
	va_end(args);

	if (!is_repeat(reason) && __ratelimit(&reasons))
		pr_notice("%s\n", reason);
}

static void print_fault(struct irq_work *work)
{
	struct cs_component *comp = container_of(work, struct cs_component, fault_work);
	const char *what = xchg(&comp->fault, NULL);

	if (what && __ratelimit(&faults))
		pr_err("%s: %s\n", comp->name, what);
}

/* Prepare @comp for cs_fault(). Called once, at probe. */
void cs_fault_init(struct cs_component *comp)
{
	init_irq_work(&comp->fault_work, print_fault);
}

/*
 * Log the constant string @what about @comp, but once a minute if it goes on. Any
 * context, any lock: printing is put off, because a console may wake a task and
 * the scheduler may be our caller.
 */
void cs_fault(struct cs_component *comp, const char *what)
{
	if (what == READ_ONCE(comp->last_fault) &&
	    time_is_after_jiffies(READ_ONCE(comp->quiet_until)))
		return;
	if (cmpxchg(&comp->fault, NULL, what))
		return;

	WRITE_ONCE(comp->last_fault, what);
	WRITE_ONCE(comp->quiet_until, jiffies + FAULT_INTERVAL);
	irq_work_queue(&comp->fault_work);
}
