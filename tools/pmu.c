// SPDX-License-Identifier: GPL-2.0
/* Describing a cs_etm event, by what the PMU's directory in sysfs says. */
#include <stdlib.h>
#include <string.h>

#include "pmu.h"

/* Put @value where the PMU's format file @name says. Returns false if there is none. */
bool set_field(struct perf_event_attr *attr, const char *name, uint64_t value)
{
	const char *text = read_text(PMU "/format/%s", name) ?: "";
	const char *colon = strchr(text, ':');
	__u64 *word = starts_with(text, "config:") ? &attr->config :
		      starts_with(text, "config1:") ? &attr->config1 :
		      starts_with(text, "config2:") ? &attr->config2 : NULL;

#ifdef PERF_ATTR_SIZE_VER8
	if (starts_with(text, "config3:"))
		word = &attr->config3;
#endif
	if (word)
		*word |= value << (atoi(colon + 1) & 63);
	return word;
}

/* Return where this kernel keeps the ID of the thread that runs. */
enum context kernel_context(void)
{
	const char *el2 = read_text(PMU "/format/contextid2");

	if (kernel_is_32_bit())
		return CONTEXT_NONE;
	return el2 && !strcmp(el2, read_text(PMU "/format/contextid") ?: "") ? CONTEXT_EL2 :
									       CONTEXT_EL1;
}
