/* SPDX-License-Identifier: GPL-2.0 */
/* Telling the user why: in the kernel's log, and in the user's own journal. */
#ifndef CS_DEVICE_LOG_H
#define CS_DEVICE_LOG_H

#include "device/journal.h"

__printf(4, 5) void cs_explain(const struct cs_device *csdev, int err, enum cs_cause cause,
			       const char *fmt, ...);

/* Give the reason for a refusal for which @csdev is at fault, and yield @err. May sleep. */
#define cs_refuse_for(csdev, err, ...) \
	({ int __err = (err); cs_explain(csdev, __err, __VA_ARGS__); __err; })

/* cs_refuse_for(), where no device is at fault. */
#define cs_refuse(...)		cs_refuse_for(NULL, __VA_ARGS__)

/* cs_refuse() for an allocation of @what that failed. Yields -ENOMEM. */
#define cs_no_memory(what)	cs_refuse(-ENOMEM, CS_NO_MEMORY, "there is no memory for %s", what)

void cs_reason_catch(struct cs_reason *reason);
int cs_reason_report(const struct cs_reason *reason);

/* The faults that several drivers have. A fault that goes on is known by its address. */
extern const struct cs_fault cs_not_idle, cs_not_ready, cs_not_flushed, cs_wrapped, cs_bus_error;
extern const struct cs_fault cs_debugged;
extern atomic_t cs_fault_serial;

void cs_fault_init(struct cs_device *csdev);
void cs_fault(struct cs_device *csdev, const struct cs_fault *fault);
int cs_refuse_fault(const struct cs_device *csdev, const struct cs_fault *fault);
void cs_reason_blame(struct cs_reason *reason, const struct cs_device *csdev,
		     const struct cs_fault *fault);

#endif
