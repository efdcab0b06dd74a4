/* SPDX-License-Identifier: GPL-2.0 */
/* Reading the options of commands that share one table, of which each takes a part. */
#ifndef OPTIONS_H
#define OPTIONS_H

#include <getopt.h>

/* @letters and @options are for getopt_long(). @command takes only the letters in @allowed. */
struct syntax {
	const char *command, *letters, *allowed;
	const struct option *options;
	void (*help)(void);
};

int next_option(int argc, char **argv, const struct syntax *syntax);

#endif
