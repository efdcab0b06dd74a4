/* SPDX-License-Identifier: GPL-2.0 */
/* The cs_etm PMU. */
#ifndef CORESIGHT_ETM_PERF_H
#define CORESIGHT_ETM_PERF_H

#include <linux/perf_event.h>

#include "core/plan.h"

/* coresight-etm-perf.c */
struct kobject *cs_pmu_register(void);
void cs_pmu_unregister(void);

/* coresight-etm-attr.c */
extern const struct attribute_group cs_attr_format_group;
int cs_attr_parse(const struct perf_event *event, struct cs_request *request);
int cs_attr_validate_filters(struct list_head *filters);
void cs_attr_sync_filters(struct perf_event *event, struct cs_filters *filters);

/* coresight-etm-users.c */
struct cs_user *cs_user_admit(const struct perf_event *event);
void cs_user_release(struct cs_user *user, const struct perf_event *event);

#endif
