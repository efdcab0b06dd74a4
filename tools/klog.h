/* SPDX-License-Identifier: GPL-2.0 */
/* The driver's lines in the kernel's log. */
#ifndef KLOG_H
#define KLOG_H

#include "devicetree.h"

/* @text lacks the driver's prefix, and @level is syslog's. */
struct klog_line {
	const char *text;
	int level;
};

/**
 * struct klog - what the log has
 * @lines: the oldest first
 * @count: of @lines
 * @readable: we may read the log
 * @whole: it still has the boot's first line
 */
struct klog {
	struct klog_line *lines;
	size_t count;
	bool readable;
	bool whole;
};

const struct klog *klog_read(void);
const char *klog_with(const char *word, const char *other);
const char *klog_about(const struct dt_node *node);

#endif
