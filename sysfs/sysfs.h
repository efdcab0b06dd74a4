/* SPDX-License-Identifier: GPL-2.0 */
/* The devices' files beyond their registers, and tracing without perf. */
#ifndef CS_SYSFS_SYSFS_H
#define CS_SYSFS_SYSFS_H

#include <linux/miscdevice.h>

#include "trace/session.h"

/* The newest trace of a sink's sources, in pages. Each page's private field has its length. */
struct cs_capture {
	raw_spinlock_t lock;		/* taken last, with interrupts off */
	struct list_head full;		/* oldest first */
	struct list_head empty;
	size_t limit;			/* the most that a reader gets, in bytes */
	unsigned long nr_pages;		/* in both lists */
};

/* What sysfs has for a sink. Under cs_sysfs_mutex. */
struct cs_sysfs_sink {
	struct list_head node;
	struct cs_sink *sink;
	struct miscdevice misc;
	bool enabled;			/* as enable_sink says */
	bool stops_on_flush;		/* as stop_on_flush says */
	size_t size;			/* as buffer_size says */

	unsigned int nr_sessions;
	bool has_unread;		/* so it has while there are sessions */
	struct cs_capture capture;
	struct cs_circular circular;	/* it has memory while the sessions stop on a flush */
};

/* Guards the sessions and their captures. Taken inside the CPU hotplug lock, before cs_mutex. */
extern struct mutex cs_sysfs_mutex;

/* capture.c */
void cs_capture_init(struct cs_capture *capture);
int cs_capture_reset(struct cs_capture *capture, size_t limit);
void *cs_capture_add(struct cs_capture *capture, void *page, size_t size);
void cs_capture_copy(struct cs_capture *capture, const void *bytes, size_t size);
void cs_capture_take(struct cs_capture *capture, struct list_head *pages);
void cs_capture_stand_in(struct cs_capture *capture);
void cs_capture_give_back(struct cs_capture *capture, struct list_head *pages);

/* chardev.c */
int cs_chardev_register(struct cs_sysfs_sink *sink);
void cs_chardev_unregister(struct cs_sysfs_sink *sink);

/* etm4-files.c */
int cs_etm4_add_files(struct cs_source *source);
void cs_etm4_remove_files(struct cs_source *source);

/* etm4.c */
int cs_etm4_configure(const struct cs_source *source, struct cs_options *options,
		      struct cs_resources **resources);

/* session.c */
int cs_sysfs_session_open(struct cs_source *source, struct cs_sysfs_sink *sink);
void cs_sysfs_session_close(unsigned int cpu);
void cs_sysfs_collect(struct cs_sysfs_sink *sink);
const struct cs_session *cs_sysfs_session_of(unsigned int cpu);
void cs_sysfs_set_cpu_online(unsigned int cpu, bool online);
int cs_sysfs_sessions_init(void);

/* enable.c */
extern struct subsys_interface cs_sysfs_interface;

/* status.c */
extern const struct attribute_group cs_source_status_group, cs_sink_stats_group;

#endif
