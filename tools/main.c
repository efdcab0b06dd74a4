// SPDX-License-Identifier: GPL-2.0
/* The command line. */
#include <ctype.h>
#include <getopt.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "answers/answers.h"
#include "check.h"
#include "crash/crash.h"
#include "discover/discover.h"
#include "topology.h"
#include "watchdog.h"
#include "why.h"

static const char usage[] =
	"usage: cs-etm check [--cpu LIST]... [--sink NAME]... [--verbose]\n"
	"       cs-etm why [--json]\n"
	"       cs-etm topology [--dot | --json]\n"
	"       cs-etm stats\n"
	"       cs-etm discover [-o OUT.dtso] [--scan [--rom ADDRESS]... [--journal FILE]]\n"
	"       cs-etm timeline [-o OUT.json | -o OUT.pftrace | -o OUT.svg]\n"
	"              [--trigger FUNCTION | --slower-than FUNCTION=2ms] [--before 10ms] TRACE\n"
	"       cs-etm last TRACE\n"
	"       cs-etm coverage [-o OUT.info] [--append] [--all] TRACE\n"
	"       afl-fuzz -i IN -o OUT -- cs-etm fuzz -- TARGET [ARG]...\n"
	"       cs-etm recorder start [--sink NAME] [--discard] | stop | status\n"
	"       cs-etm recorder show [-i FILE] [-n BRANCHES] [--addresses] [--save FILE]\n"
	"              [--timeline OUT.json] [--snapshot DIRECTORY]\n"
	"\n"
	"  check     trace from each CPU to each sink, and explain what fails\n"
	"  why       show your last refusals and gaps, each with its cause and cure\n"
	"  topology  show the trace components and how they are connected\n"
	"  stats     show each sink's bytes and gaps\n"
	"  discover  write an overlay for trace hardware that the device tree leaves out\n"
	"  timeline  write every call of every thread, with its duration\n"
	"  last      show the call stack and the last branches of a thread that crashed\n"
	"  coverage  write how often each function, line and branch ran, for lcov\n"
	"  fuzz      give AFL++ the branches of a program that is not instrumented\n"
	"  recorder  keep the kernel's last branches, and show them after a crash\n"
	"\n"
	"TRACE is one of:\n"
	"  [--keep perf.data] -- COMMAND [ARG]...   record a command\n"
	"  [--keep perf.data] -p PID                record a process until it ends, or Ctrl-C\n"
	"  [--symfs DIRECTORY] -i perf.data         read a recording\n"
	"\n"
	"The exit status is 0 if all is well, 1 if there is trace but also a problem,\n"
	"2 if there is no trace, and 3 after any other error. See cs-etm(1).\n";

static cpu_set_t *cpus;
static const char **sinks;
static size_t nr_sinks;
static struct discovery discovery = { .output = "cs-etm.dtso" };
static enum form { FORM_TEXT, FORM_DOT, FORM_JSON } form;

static enum status run_check(void)
{
	return check(cpus, sinks);
}

static enum status run_why(void)
{
	return why(form == FORM_JSON);
}

static enum status run_topology(void)
{
	if (form == FORM_DOT)
		print_dot();
	else if (form == FORM_JSON)
		print_json();
	else
		print_tree();
	return STATUS_OK;
}

static enum status run_discover(void)
{
	return discover(&discovery);
}

static const struct command {
	const char *name;
	enum status (*run)(void);
	const char *letters;
	struct option options[6];
} commands[] = {
	{ "check", run_check, "+:hC:s:v", {
		{ "help", no_argument, NULL, 'h' },
		{ "cpu", required_argument, NULL, 'C' },
		{ "sink", required_argument, NULL, 's' },
		{ "verbose", no_argument, NULL, 'v' },
	} },
	{ "why", run_why, "+:h", {
		{ "help", no_argument, NULL, 'h' },
		{ "json", no_argument, NULL, 'j' },
	} },
	{ "topology", run_topology, "+:h", {
		{ "help", no_argument, NULL, 'h' },
		{ "dot", no_argument, NULL, 'd' },
		{ "json", no_argument, NULL, 'j' },
	} },
	{ "stats", print_stats, "+:h", {
		{ "help", no_argument, NULL, 'h' },
	} },
	{ "discover", run_discover, "+:ho:", {
		{ "help", no_argument, NULL, 'h' },
		{ "output", required_argument, NULL, 'o' },
		{ "scan", no_argument, NULL, 'S' },
		{ "rom", required_argument, NULL, 'R' },
		{ "journal", required_argument, NULL, 'J' },
	} },
};

static void help(void)
{
	fputs(usage, stdout);
	exit(STATUS_OK);
}

static const struct command *find_command(const char *name)
{
	if (!strcmp(name, "-h") || !strcmp(name, "--help") || !strcmp(name, "help"))
		help();
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		if (!strcmp(name, commands[i].name))
			return &commands[i];
	die("unknown command '%s': there are check, why, topology, stats, discover, timeline, "
	    "last, coverage, fuzz and recorder", name);
}

static void add_cpus(const char *list)
{
	cpu_set_t more;

	if (!parse_cpus(list, &more))
		die("'%s' is not a list of CPUs, such as 0-3,6", list);
	cpus = cpus ?: allocate(1, sizeof(*cpus));
	CPU_OR(cpus, cpus, &more);
}

static void add_sink(const char *name)
{
	sinks = grow(sinks, nr_sinks + 2, sizeof(*sinks));
	sinks[nr_sinks++] = name;
	sinks[nr_sinks] = NULL;
}

static void add_rom(const char *text)
{
	char *end;
	uint64_t address = strtoull(text, &end, 16);

	if (!isxdigit((unsigned char)*text) || *end || !address || address % 4096)
		die("'%s' is not the address of a ROM table, such as 0x20000000", text);
	*PUSH(discovery.roms) = address;
}

static void choose_form(enum form wanted)
{
	if (form != FORM_TEXT && form != wanted)
		die("give only one of --dot and --json");
	form = wanted;
}

static void take_option(int letter, const char *word)
{
	switch (letter) {
	case 'C':
		add_cpus(optarg);
		break;
	case 's':
		add_sink(optarg);
		break;
	case 'o':
		discovery.output = optarg;
		break;
	case 'S':
		discovery.scans = true;
		break;
	case 'R':
		add_rom(optarg);
		break;
	case 'J':
		discovery.journal = optarg;
		break;
	case 'v':
		verbose = true;
		break;
	case 'd':
		choose_form(FORM_DOT);
		break;
	case 'j':
		choose_form(FORM_JSON);
		break;
	case 'h':
		help();
		break;
	case ':':
		die("%s needs a value", word);
	default:
		die("unknown option '%s': see cs-etm --help", word);
	}
}

static void parse_options(const struct command *command, int argc, char **argv)
{
	for (;;) {
		const char *word = argv[optind];
		int letter = getopt_long(argc, argv, command->letters, command->options, NULL);

		if (letter < 0)
			break;
		take_option(letter, word);
	}
	if (optind < argc)
		die("unexpected argument '%s': see cs-etm --help", argv[optind]);
}

int main(int argc, char **argv)
{
	const struct command *command;

	if (argc < 2) {
		fputs(usage, stderr);
		return STATUS_ERROR;
	}
	setlocale(LC_CTYPE, "");
	if (!strcmp(argv[1], "recorder"))
		recorder_command(argc - 2, argv + 2, help);
	answer(argc - 1, argv + 1, help);
	command = find_command(argv[1]);
	parse_options(command, argc - 1, argv + 1);

	watchdog_start();
	graph_load();
	return command->run();
}
