// SPDX-License-Identifier: GPL-2.0
/* Reading a command's options. */
#include <string.h>

#include "options.h"
#include "util.h"

/* Return the next option's letter, or -1 after the last. A wrong option ends the program. */
int next_option(int argc, char **argv, const struct syntax *syntax)
{
	const char *word = argv[optind];
	int letter = getopt_long(argc, argv, syntax->letters, syntax->options, NULL);

	if (letter < 0)
		return letter;
	if (letter == 'h')
		syntax->help();
	if (letter == ':' || (optarg && !*optarg))
		die("%s needs a value", word);
	if (!strchr(syntax->allowed, letter))
		die("unknown option '%s' for %s: see cs-etm --help", word, syntax->command);
	return letter;
}
