/* SPDX-License-Identifier: GPL-2.0 */
/* What the stress program's processes share. */

#ifndef STRESS_H
#define STRESS_H

#define _GNU_SOURCE
#include <err.h>
#include <errno.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define PMU		"/sys/bus/event_source/devices/cs_etm"
#define COUNT(array)	(sizeof(array) / sizeof(*(array)))

#define COUNTERS(X) \
	X(opens) X(refusals) X(maps) X(unmaps) X(closes) X(ioctls) X(redirections) X(filters) \
	X(forks) X(kills) X(hotplugs) X(sysfs_reads) X(sysfs_writes) X(faults) X(suspends) \
	X(reloads) X(refused_unloads) X(bytes) X(rings_checked) X(sysfs_sessions) \
	X(refused_sysfs_sessions) X(sysfs_bytes)

/* Tasks and whole CPUs cannot be traced at once, and the module unloads only without either. */
enum phase { TASKS, WHOLE_CPUS, QUIET };

struct shared {
	_Atomic enum phase phase;
#define DECLARE(name) atomic_ulong name;
	COUNTERS(DECLARE)
#undef DECLARE
	atomic_ulong holds;	/* too rare for a short run to wait for one */
};

extern struct shared *shared;
extern int nr_cpus;
extern bool has_trbe;

/* Return the next of this process's seeded numbers, from 0 to @limit - 1. */
unsigned int below(unsigned int limit);

/* Return the number in the file at @path, or -1. */
long read_number(const char *path);

/* Write @text to the file at @path. Returns whether it was taken. */
bool write_file(const char *path, const char *text);

/* Sleep for less than @most_ms. */
void nap(unsigned int most_ms);

/* Each does one thing at random, and exits with a message if something is wrong. */
void use_events(void);
void use_hotplug(void);
void use_sysfs(void);
void use_module(void);
void use_faults(void);
void use_sysfs_sessions(void);

#endif
