// SPDX-License-Identifier: GPL-2.0
/* The command lines of timeline, last, coverage and fuzz. */
#include <limits.h>
#include <unistd.h>

#include "answers/answers.h"
#include "options.h"

#define MAX_DURATION_NS	1e15

static const struct unit {
	const char *name;
	double nanoseconds;
} units[] = {
	{ "s", 1e9 }, { "ms", 1e6 }, { "us", 1e3 }, { "ns", 1 }, { "µs", 1e3 }, { "μs", 1e3 },
};

static const struct option options[] = {
	{ "help", no_argument, NULL, 'h' },
	{ "input", required_argument, NULL, 'i' },
	{ "pid", required_argument, NULL, 'p' },
	{ "output", required_argument, NULL, 'o' },
	{ "keep", required_argument, NULL, 'k' },
	{ "symfs", required_argument, NULL, 'y' },
	{ "trigger", required_argument, NULL, 't' },
	{ "slower-than", required_argument, NULL, 's' },
	{ "before", required_argument, NULL, 'b' },
	{ "append", no_argument, NULL, 'a' },
	{ "all", no_argument, NULL, 'l' },
	{}
};

static const struct question {
	const char *name;
	enum status (*run)(const struct request *request);
	const char *options;
} questions[] = {
	{ "timeline", run_timeline, "ipkyotsb" },
	{ "last", run_last, "ipky" },
	{ "coverage", run_coverage, "ipkyoal" },
	{ "fuzz", run_fuzz, "" },
};

/* Return so many @nanoseconds for people, with three digits. */
const char *duration_text(uint64_t nanoseconds)
{
	const struct unit *unit = units;
	double value;

	while (unit->nanoseconds > 1 && nanoseconds < unit->nanoseconds)
		unit++;
	value = nanoseconds / unit->nanoseconds;
	return format("%.*f %s", unit->nanoseconds == 1 ? 0 : (value < 100) + (value < 10), value,
		      unit->name);
}

static uint64_t parse_duration(const char *text)
{
	char *rest;
	double value = strtod(text, &rest);

	for (size_t i = 0; i < ARRAY_SIZE(units) && rest != text; i++) {
		double nanoseconds = value * units[i].nanoseconds;

		if (!strcasecmp(rest + strspn(rest, " "), units[i].name) && nanoseconds >= 1 &&
		    nanoseconds <= MAX_DURATION_NS)
			return nanoseconds + 0.5;
	}
	die("'%s' is not a duration, such as 500ns, 20us, 1.5ms or 2s", text);
}

static pid_t parse_pid(const char *text)
{
	char *rest;
	long pid = strtol(text, &rest, 10);

	if (*rest || pid <= 0 || pid >= INT_MAX)
		die("'%s' is not the ID of one process", text);
	return pid;
}

/* The name may be that of an operator=. */
static void watch(struct request *request, const char *text, bool is_slower)
{
	const char *sign = is_slower ? strrchr(text, '=') : text + strlen(text);

	if (request->watched)
		die("give only one --trigger or --slower-than");
	if (!sign || sign == text)
		die("%s", is_slower ?
				  "--slower-than takes a function and a duration, as in work=2ms" :
				  "--trigger takes the name of a function");
	request->watched = format("%.*s", (int)(sign - text), text);
	request->is_slower = is_slower;
	if (is_slower)
		request->slower_than = parse_duration(sign + 1);
}

static void take_option(struct request *request, int letter)
{
	switch (letter) {
	case 'i':
		*PUSH(request->inputs) = optarg;
		break;
	case 'p':
		if (request->pid)
			die("give only one -p");
		request->pid = parse_pid(optarg);
		break;
	case 'o':
		request->output = optarg;
		break;
	case 'k':
		request->keep = optarg;
		break;
	case 'y':
		if (!exists("%s/.", optarg))
			die("--symfs: there is no directory %s", optarg);
		request->symfs = optarg;
		break;
	case 't':
	case 's':
		watch(request, optarg, letter == 's');
		break;
	case 'b':
		request->before = parse_duration(optarg);
		break;
	case 'a':
		request->appends = true;
		break;
	default:
		request->has_all = true;
	}
}

static void check_request(const struct question *question, struct request *request)
{
	int sources = !!request->command + !!request->pid + !!request->inputs.count;

	if (question->run == run_fuzz && !sources)
		die("fuzz needs a target, after --");
	if (!sources && !exists("perf.data"))
		die("%s needs -- COMMAND, -p PID or -i FILE", question->name);
	if (!sources)
		*PUSH(request->inputs) = "perf.data";
	if (sources > 1)
		die("give only one of -- COMMAND, -p PID and -i FILE");
	if (request->inputs.count > 1 && question->run != run_coverage)
		die("%s reads only one recording", question->name);
	if (request->inputs.count && request->keep)
		die("--keep is for a new recording, and %s is kept already", request->inputs.at[0]);
	if (request->before && !request->watched)
		die("--before goes with --trigger or --slower-than");
}

/* If @argv[0] names one of these commands, run it and end the program. */
void answer(int argc, char **argv, void (*help)(void))
{
	const struct question *question = questions;
	static struct request request;
	struct syntax syntax;
	int letter;

	while (strcmp(question->name, argv[0]))
		if (++question == questions + ARRAY_SIZE(questions))
			return;
	syntax = (struct syntax){
		question->name, "+:hi:p:o:", question->options, options, help
	};
	while ((letter = next_option(argc, argv, &syntax)) >= 0)
		take_option(&request, letter);
	if (optind < argc)
		request.command = argv + optind;
	check_request(question, &request);
	exit(question->run(&request));
}
