// SPDX-License-Identifier: GPL-2.0
/* Probes on the kernel's own tracepoints. Built only with CONFIG_TRACEPOINTS. */
#include <linux/mutex.h>
#include <linux/string.h>
#include <linux/tracepoint.h>

#include "trace/probe.h"

static DEFINE_MUTEX(probes_lock);	/* guards every probe */

static void cs_probe_match(struct tracepoint *tracepoint, void *data)
{
	struct cs_probe *probe = data;

	if (!strcmp(tracepoint->name, probe->name))
		probe->tracepoint = tracepoint;
}

/*
 * Have @probe attached. Returns 0, -ENOMEM, or -ENOENT if the kernel lacks its tracepoint.
 * May sleep. Takes the CPU hotplug lock, so not under cs_mutex.
 */
int cs_probe_get(struct cs_probe *probe)
{
	int err = 0;

	guard(mutex)(&probes_lock);
	if (!probe->tracepoint)
		for_each_kernel_tracepoint(cs_probe_match, probe);
	if (!probe->tracepoint)
		return -ENOENT;
	if (!probe->users)
		err = tracepoint_probe_register(probe->tracepoint, probe->function, NULL);
	if (!err)
		probe->users++;
	return err;
}

/* Undo cs_probe_get(), in the same context. The function may run on for a moment. */
void cs_probe_put(struct cs_probe *probe)
{
	guard(mutex)(&probes_lock);
	if (!--probe->users)
		tracepoint_probe_unregister(probe->tracepoint, probe->function, NULL);
}
