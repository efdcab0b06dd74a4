// SPDX-License-Identifier: GPL-2.0
/* The command line of cs-etm recorder. */
#include "crash/crash.h"
#include "options.h"

#define USUAL_BRANCHES	32
#define MAX_BRANCHES	100000000

static const struct option options[] = {
	{ "help", no_argument, NULL, 'h' },
	{ "sink", required_argument, NULL, 's' },
	{ "discard", no_argument, NULL, 'd' },
	{ "input", required_argument, NULL, 'i' },
	{ "branches", required_argument, NULL, 'n' },
	{ "addresses", no_argument, NULL, 'a' },
	{ "save", required_argument, NULL, 'v' },
	{ "timeline", required_argument, NULL, 't' },
	{ "snapshot", required_argument, NULL, 'p' },
	{}
};

static struct showing showing = { .branches = USUAL_BRANCHES };
static const char *sink;
static bool discards;

static enum status run_start(void)
{
	return recorder_start(sink, discards);
}

static enum status run_show(void)
{
	return recorder_show(&showing);
}

static const struct verb {
	const char *name;
	enum status (*run)(void);
	const char *options;
} verbs[] = {
	{ "start", run_start, "sd" },
	{ "stop", recorder_stop, "" },
	{ "status", recorder_status, "" },
	{ "show", run_show, "inavtp" },
};

static size_t parse_count(const char *text)
{
	char *rest;
	long count = strtol(text, &rest, 10);

	if (*rest || count < 1 || count > MAX_BRANCHES)
		die("--branches takes a number from 1 to %d, not '%s'", MAX_BRANCHES, text);
	return count;
}

static void take_option(int letter)
{
	switch (letter) {
	case 's':
		sink = optarg;
		break;
	case 'd':
		discards = true;
		break;
	case 'i':
		showing.input = optarg;
		break;
	case 'n':
		showing.branches = parse_count(optarg);
		break;
	case 'a':
		showing.has_addresses = true;
		break;
	case 'v':
		showing.save = optarg;
		break;
	case 't':
		showing.timeline = optarg;
		break;
	default:
		showing.snapshot = optarg;
	}
}

/* Run the verb in @argv[0] with its options, and end the program. */
void recorder_command(int argc, char **argv, void (*help)(void))
{
	const struct verb *verb = verbs;
	struct syntax syntax;
	int letter;

	if (argc && (!strcmp(argv[0], "-h") || !strcmp(argv[0], "--help")))
		help();
	while (!argc || strcmp(verb->name, argv[0]))
		if (++verb == verbs + ARRAY_SIZE(verbs))
			die("recorder needs one of start, stop, status and show");
	syntax = (struct syntax){
		format("recorder %s", verb->name), "+:hs:i:n:", verb->options, options, help
	};
	while ((letter = next_option(argc, argv, &syntax)) >= 0)
		take_option(letter);
	if (optind < argc)
		die("unexpected argument '%s': see cs-etm --help", argv[optind]);
	exit(verb->run());
}
