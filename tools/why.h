/* SPDX-License-Identifier: GPL-2.0 */
/* Telling callers why they were refused, or lost trace. */
#ifndef WHY_H
#define WHY_H

#include "entries.h"

/**
 * struct obstacle - what stops a recording before the driver is asked, and so leaves no entry
 * @word: for programs
 * @problem: for people
 * @next: or NULL
 */
struct obstacle {
	const char *word;
	struct problem *problem;
	struct obstacle *next;
};

/* why.c */
enum status why(bool json);
void why_refused(int error);

/* listing.c */
void print_entries(const struct entries *entries);
void print_why_json(const struct entries *entries, const struct obstacle *obstacles);

/* obstacles.c */
const struct obstacle *find_obstacles(int error);
void find_obstacles_to(int refusal, int error);
struct problem *explain_denial(void);
bool in_pid_namespace(void);

#endif
