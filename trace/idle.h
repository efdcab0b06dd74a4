/* SPDX-License-Identifier: GPL-2.0 */
/* Letting an idle CPU sleep while it is traced. */
#ifndef CS_TRACE_IDLE_H
#define CS_TRACE_IDLE_H

#include "trace/cpu.h"

int cs_idle_get(bool kernel);
void cs_idle_put(bool kernel);
bool cs_idle_is_silent(const struct cs_cpu_trace *trace);

#endif
