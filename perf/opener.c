// SPDX-License-Identifier: GPL-2.0
/*
 * The CPUs that one process has events for. Nothing else tells the driver what a recording is, and
 * they decide how perf has to be told the trace IDs:
 *
 *  - An ID that comes with no sink holds for every ring, so no two CPUs may have it.
 *  - An ID with a sink holds for that CPU's ring alone, and raw trace needs that. But perf 6.12
 *    takes a ring's place among the recording's rings for its CPU. So there the CPUs have to be
 *    those from 0 to some n.
 *
 * Each function may sleep.
 */
#include <linux/version.h>

#include "device/log.h"
#include "perf/event.h"

/* Whether this kernel's own perf is known to find a ring by its CPU. */
#define PERF_TAKES_ANY_CPUS \
	(LINUX_VERSION_MAJOR * 256 + LINUX_VERSION_PATCHLEVEL >= 7 * 256 + 3)

struct cs_opener {
	struct list_head node;
	pid_t pid;
	unsigned int nr_cpus;			/* that it has events for */
	unsigned int nr_twins;			/* those whose trace ID another had first */
	u16 id_cpus[CS_NR_IDS];			/* how many of them have each ID */
	struct {
		unsigned int events;
		u8 id;				/* CS_ID_NULL for a CPU that is not traced */
	} cpus[];
};

static DEFINE_MUTEX(openers_lock);	/* guards the list and its entries */
static LIST_HEAD(openers);

static struct cs_opener *cs_opener_find(pid_t pid)
{
	struct cs_opener *opener;

	list_for_each_entry(opener, &openers, node)
		if (opener->pid == pid)
			return opener;
	opener = kzalloc(struct_size(opener, cpus, nr_cpu_ids), GFP_KERNEL_ACCOUNT);
	if (opener) {
		opener->pid = pid;
		list_add(&opener->node, &openers);
	}
	return opener;
}

static bool cs_opener_has_first(const struct cs_opener *opener)
{
	for (unsigned int cpu = 0; cpu < opener->nr_cpus; cpu++)
		if (!opener->cpus[cpu].events)
			return false;
	return true;
}

/* Count the event of @state against its opener, or say why perf could not decode the two. */
int cs_opener_get(struct cs_event *state)
{
	int cpu = state->event->cpu;
	const struct cs_path *path;
	struct cs_opener *opener;
	u8 id;

	if (cpu < 0)
		return 0;
	path = cs_session_path(state->session, cpu);
	/* An event that only counts needs no ID. */
	id = path && is_sampling_event(state->event) ? path->source->trace_id : CS_ID_NULL;

	scoped_guard(mutex, &openers_lock) {
		opener = cs_opener_find(state->caller.pid);
		if (!opener)
			return cs_no_memory("an event");
		state->opener = opener;
		if (opener->cpus[cpu].events++)
			return 0;
		opener->cpus[cpu].id = id;
		opener->nr_cpus++;
		opener->nr_twins += opener->id_cpus[id]++ && id;
		if (!opener->nr_twins || PERF_TAKES_ANY_CPUS || cs_opener_has_first(opener))
			return 0;
	}
	cs_opener_put(state);
	return cs_refuse(-ENOSPC, CS_NO_TRACE_ID,
			 "with CPU%d, trace IDs repeat, and then this kernel's perf decodes only CPUs 0 to n: record those, or at most 111 in a row",
			 cpu);
}

/* Undo cs_opener_get(). */
void cs_opener_put(struct cs_event *state)
{
	struct cs_opener *opener = state->opener;
	int cpu = state->event->cpu;
	u8 id;

	if (!opener)
		return;
	guard(mutex)(&openers_lock);
	if (--opener->cpus[cpu].events)
		return;
	id = opener->cpus[cpu].id;
	opener->nr_twins -= --opener->id_cpus[id] && id;
	if (--opener->nr_cpus)
		return;
	list_del(&opener->node);
	kfree(opener);
}

/* Whether perf can take a sink with each trace ID of the recording of @state. */
bool cs_opener_takes_sinks(const struct cs_event *state)
{
	guard(mutex)(&openers_lock);
	return CS_HAVE_AUX_IDS && state->opener &&
	       (state->opener->nr_twins || cs_opener_has_first(state->opener));
}
