/* SPDX-License-Identifier: GPL-2.0 */
/* The commands that record or read trace, and answer a question from it. */
#ifndef ANSWERS_H
#define ANSWERS_H

#include <stdio.h>
#include <sys/types.h>

#include "array.h"

struct recording;

/**
 * struct request - what the command line asks for
 * @command: to run, or NULL
 * @pid: to attach to, or 0
 * @inputs: recordings to read instead
 * @recording: or one that is open already
 * @keep: where to keep our recording, or NULL
 * @symfs: what stands for the root of the recording machine, or NULL
 * @output: or NULL
 * @watched: the function of --trigger or --slower-than, or NULL
 * @is_slower: it is that of --slower-than
 * @slower_than: in nanoseconds
 * @before: likewise, or 0
 * @appends: coverage adds to the output
 * @has_all: coverage includes the system's libraries
 */
struct request {
	char **command;
	pid_t pid;
	DECLARE_ARRAY(const char *, inputs);
	struct recording *recording;
	const char *keep, *symfs, *output, *watched;
	bool is_slower;
	uint64_t slower_than, before;
	bool appends, has_all;
};

/* request.c */
void answer(int argc, char **argv, void (*help)(void));
const char *duration_text(uint64_t nanoseconds);

/* output.c */
FILE *output_open(const struct request *request, const char *path);
void output_close(FILE *stream);

enum status run_timeline(const struct request *request);
enum status run_last(const struct request *request);
enum status run_coverage(const struct request *request);
enum status run_fuzz(const struct request *request);

#endif
