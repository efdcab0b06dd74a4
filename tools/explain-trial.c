// SPDX-License-Identifier: GPL-2.0
/* Why a trial was refused, or lost trace. The driver's entry gives the cause, to any user. */
#include <errno.h>
#include <string.h>

#include "causes.h"
#include "check.h"
#include "why.h"

#define NO_REASON	"Run cs-etm why, which says whether the driver's reasons can be read."

static bool is_for(const struct trial *trial, const char *cause)
{
	return trial->reason && trial->reason->cause && !strcmp(trial->reason->cause, cause);
}

static const char *cpu_of(const struct trial *trial)
{
	return format("CPU%d", route_component(&trial->route, 0)->cpu);
}

/* Whether the path of @tracer ends at @etf while ours goes on, or the other way round. */
static bool has_other_role(const struct component *tracer, const struct component *etf,
			   bool is_our_sink)
{
	const char *path = tracer->live_path;

	return has_word(path, etf->name) && has_word(strrchr(path, ' '), etf->name) != is_our_sink;
}

/*
 * Look for the ETF, in case the driver has not named it, and for a trace through sysfs, which is no
 * recording that one could end. A task has its path only while it runs, so that may not be seen.
 */
static struct problem *explain_etf_in_use(const struct trial *trial)
{
	const struct route *route = &trial->route;
	const char *suspect = NULL;

	for (size_t n = 1; n <= route->length; n++) {
		const struct component *etf = route_component(route, n);

		if (etf->kind != KIND_ETF)
			continue;
		suspect = suspect ?: etf->name;
		for_each_component(tracer) {
			if (!has_other_role(tracer, etf, n == route->length))
				continue;
			if (read_number(DEVICES "/%s/enable_source", tracer->name))
				return explain_cause("sysfs_user", tracer->name);
			suspect = etf->name;
		}
	}
	return explain_cause("etf_in_use", trial->reason->component ?: suspect);
}

/* These leave no entry, since the driver is not asked. */
static struct problem *explain_error(const struct trial *trial)
{
	if (trial->stage == STAGE_PIN)
		return problem("barred", cpu_of(trial), "this process may not run there",
			       "Run outside its cpuset, or leave the CPU out with --cpu.");
	if (trial->stage == STAGE_MAP && trial->error == EPERM)
		return problem("denied", NULL, "This user may not lock enough memory for a buffer",
			       "Raise ulimit -l, or the sysctl kernel.perf_event_mlock_kb.");
	return explain_denial() ?:
	       problem("refused", cpu_of(trial),
		       format("the kernel refused: %s", strerror(trial->error)), NO_REASON);
}

/*
 * Return what went wrong. NULL if nothing did, or if no trace came for no known
 * reason. A wrong port can look like a time-out, since a closed one may stall.
 */
struct problem *explain_trial(const struct trial *trial)
{
	if (!trial->error && !trial->decoded && is_for(trial, "stuck"))
		return NULL;
	if (is_for(trial, "etf_in_use"))
		return explain_etf_in_use(trial);
	if (trial->reason)
		return explain_entry(trial->reason);
	if (trial->error)
		return explain_error(trial);
	if (trial->gap)
		return problem("gap", cpu_of(trial), "the driver flagged a loss", NO_REASON);
	if (trial_is_exact(trial) || !trial->decoded)
		return NULL;
	return problem("wrong", route_component(&trial->route, trial->route.length)->name,
		       "its trace is not what the CPU executed",
		       format("If it is an ETR, check %s. Otherwise suspect the trace clock. "
			      "--verbose shows how much was right.",
			      uses_acpi() ? "its _CCA" : "dma-coherent in its node"));
}
