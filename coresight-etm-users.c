// SPDX-License-Identifier: GPL-2.0
/* Who may trace, and how much, beyond what the perf core checks. */
#include <linux/capability.h>
#include <linux/cred.h>
#include <linux/module.h>
#include <linux/slab.h>

#include "core/log.h"
#include "coresight-etm-perf.h"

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
	unsigned long events;
};

static DEFINE_MUTEX(users_lock);	/* guards the list and its entries */
static LIST_HEAD(users);

/* The driver's memory for an event grows with the CPUs that it can be traced on. */
static unsigned int weight(const struct perf_event *event)
{
	return event->cpu < 0 ? num_possible_cpus() : 1;
}

static struct cs_user *find(kuid_t uid)
{
	struct cs_user *user;

	list_for_each_entry(user, &users, node)
		if (uid_eq(user->uid, uid))
			return user;
	return NULL;
}

/* Count @event against the current task's user, or say why not. May sleep. */
struct cs_user *cs_user_admit(const struct perf_event *event)
{
	unsigned int limit = READ_ONCE(max_user_events);
	kuid_t uid = current_uid();
	struct cs_user *user;

	if (READ_ONCE(need_perfmon) && !perfmon_capable())
		return ERR_PTR(cs_refuse(-EACCES,
					 "tracing needs CAP_PERFMON: need_perfmon is set"));

	guard(mutex)(&users_lock);
	user = find(uid);
	if ((user ? user->events : 0) + weight(event) > limit && !perfmon_capable())
		return ERR_PTR(cs_refuse(-EMFILE,
					 "user %u would exceed max_user_events, which is %u",
					 from_kuid(&init_user_ns, uid), limit));
	if (!user) {
		user = kzalloc(sizeof(*user), GFP_KERNEL);
		if (!user)
			return ERR_PTR(cs_no_memory("an event"));
		user->uid = uid;
		list_add(&user->node, &users);
	}
	user->events += weight(event);
	return user;
}

/* Undo cs_user_admit(). From any task; may sleep. */
void cs_user_release(struct cs_user *user, const struct perf_event *event)
{
	guard(mutex)(&users_lock);
	user->events -= weight(event);
	if (user->events)
		return;
	list_del(&user->node);
	kfree(user);
}
