/* SPDX-License-Identifier: GPL-2.0 */
/* Describing a cs_etm event, by what the PMU's directory in sysfs says. */
#ifndef PMU_H
#define PMU_H

#include <linux/perf_event.h>

#include "tracer.h"

bool set_field(struct perf_event_attr *attr, const char *name, uint64_t value);
enum context kernel_context(void);

#endif
