// SPDX-License-Identifier: GPL-2.0
/* Who may trace, and how much, beyond what the perf core checks. */
#include <linux/capability.h>
#include <linux/cred.h>
#include <linux/module.h>
#include <linux/slab.h>

#include "device/cpu.h"
#include "device/log.h"
#include "perf/event.h"

static bool need_perfmon;
module_param(need_perfmon, bool, 0644);
MODULE_PARM_DESC(need_perfmon, "Refuse callers that lack CAP_PERFMON");

static unsigned int max_user_events = 65536;
module_param(max_user_events, uint, 0644);
MODULE_PARM_DESC(max_user_events,
		 "The most events that a user without CAP_PERFMON may have open; one with no CPU counts once for each");

/* A user who has events open. */
struct cs_user {
	struct list_head node;
	kuid_t uid;
	unsigned long events;		/* the weight of those */
};

static DEFINE_MUTEX(users_lock);	/* guards the list and its entries */
static LIST_HEAD(users);

/* The driver's memory for an event grows with the CPUs that it can be traced on. */
static unsigned int cs_user_weight(const struct cs_event *state)
{
	return state->event->cpu < 0 ? num_possible_cpus() : 1;
}

static struct cs_user *cs_user_find(kuid_t uid)
{
	struct cs_user *user;

	list_for_each_entry(user, &users, node)
		if (uid_eq(user->uid, uid))
			return user;
	return NULL;
}

/* Count @state against the current task's user, or say why not. May sleep. */
int cs_user_admit(struct cs_event *state)
{
	unsigned int limit = READ_ONCE(max_user_events);
	kuid_t uid = current_uid();
	struct cs_user *user;

	if (READ_ONCE(need_perfmon) && !perfmon_capable())
		return cs_refuse(-EACCES, CS_NEED_PERFMON,
				 "tracing needs CAP_PERFMON: need_perfmon is set");

	guard(mutex)(&users_lock);
	user = cs_user_find(uid);
	if ((user ? user->events : 0) + cs_user_weight(state) > limit && !perfmon_capable())
		return cs_refuse(-EMFILE, CS_MAX_EVENTS,
				 "user %u would exceed max_user_events, which is %u",
				 from_kuid(&init_user_ns, uid), limit);
	if (!user) {
		user = kzalloc(sizeof(*user), GFP_KERNEL);
		if (!user)
			return cs_no_memory("an event");
		user->uid = uid;
		list_add(&user->node, &users);
	}
	user->events += cs_user_weight(state);
	state->user = user;
	return 0;
}

/* Undo cs_user_admit(). From any task; may sleep. */
void cs_user_release(struct cs_event *state)
{
	struct cs_user *user = state->user;

	guard(mutex)(&users_lock);
	user->events -= cs_user_weight(state);
	if (user->events)
		return;
	list_del(&user->node);
	kfree(user);
}

/*
 * Without TRFCR, a trace of user code holds the address at which the tracer was enabled, and that
 * of each exception's vector. No filter could take those addresses out, since later ones are
 * compressed against them. So where they are a secret, refuse the session of @state to a caller
 * who may not profile the kernel. In the opener's task; may sleep.
 */
int cs_user_check_session(struct cs_event *state)
{
	int err;

	/* For kernel trace, the perf core has checked. */
	if (!state->session->reveals_kernel || !cs_kernel_is_randomised() ||
	    !state->event->attr.exclude_kernel)
		return 0;
	err = cs_allow_kernel(&state->event->attr);
	if (!err)
		return 0;
	if (!CS_HAVE_ALLOW_KERNEL)
		return cs_refuse(err, CS_KASLR,
				 "this tracer reveals the kernel's randomised address: that needs CAP_PERFMON, or kernel.perf_event_paranoid=1 and kernel trace too");
	return cs_refuse(err, CS_KASLR,
			 "this tracer reveals the kernel's randomised address: that needs CAP_PERFMON, or kernel.perf_event_paranoid=1");
}
