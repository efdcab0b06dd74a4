/* SPDX-License-Identifier: GPL-2.0 */
/* Telling the user why. */
#ifndef CS_LOG_H
#define CS_LOG_H

#include <linux/compiler.h>

struct cs_component;

__printf(1, 2) void cs_explain(const char *fmt, ...);

/* Log the reason for a refusal, as cs_explain() does, and yield @err. */
#define cs_refuse(err, ...)	({ cs_explain(__VA_ARGS__); (err); })

/* The same for an allocation of @what that failed. Yields -ENOMEM. */
#define cs_no_memory(what)	cs_refuse(-ENOMEM, "there is no memory for %s", what)

void cs_fault_init(struct cs_component *comp);
void cs_fault(struct cs_component *comp, const char *what);

#endif
