// SPDX-License-Identifier: GPL-2.0
/* exact: the command line and the summary. */

#include <errno.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "exact.h"

static const char usage[] =
	"usage: exact [OPTION...] PERF_DATA RECORD\n"
	"       exact --repeats | --mend PERF_DATA\n"
	"\n"
	"Decodes PERF_DATA, and demands the instructions in RECORD, one for one.\n"
	"With --repeats, only prints how many records perf saved twice; --mend empties their\n"
	"second copies, in the file. Repeats that perf's own fault cannot explain are a mismatch.\n"
	"\n"
	"  --allow-gaps        let trace be missing at a PARTIAL, TRUNCATED or COLLISION\n"
	"                      record, and between snapshots\n"
	"  --allow-unflagged   let it be missing at any record, to measure the share kept\n"
	"  --while-on          expect only what ran with the tracer on (cgroups, --control)\n"
	"  --count             decode nothing, and only print how many were executed\n"
	"  --range START+SIZE  the recording has this address filter; may be repeated\n"
	"  --start ADDRESS     likewise\n"
	"  --stop ADDRESS      likewise\n"
	"  --resume ADDRESS    each thread starts paused, and resumes after this call, return\n"
	"                      or system call; may be repeated\n"
	"  --pause ADDRESS     likewise, and pauses after this one\n"
	"  --windows FILE      let trace be missing wherever it starts anew, and list its\n"
	"                      pieces: thread, instructions before, and instructions\n"
	"  --raw TRACERS       PERF_DATA is from /dev/SINK. TRACERS has, for each source, its\n"
	"                      cpu, trctraceid, trcconfig and trcidr0, 1, 2 and 8; or the word\n"
	"                      etm3, and its cpu, trace ID, etmcr, etmidr and etmccer.\n"
	"                      It has to hold the levels that RECORD has\n"
	"  --damage OFFSET     first flip two bits in this byte of the tracers' output\n"
	"\n"
	"The exit status is 0 if they agree, 1 if they do not, and 2 for bad input.\n";

/* Read a number from *@text, which @end must follow. */
static uint64_t number(char **text, char end)
{
	const char *start = *text;
	uint64_t value;

	errno = 0;
	value = strtoull(start, text, 0);
	if (*start < '0' || *start > '9' || errno || *(*text)++ != end)
		bad_input("bad number in '%s': see exact --help", start);
	return value;
}

static void parse_options(int argc, char **argv, struct options *options)
{
	static const struct option known[] = {
		{ "allow-gaps", no_argument, NULL, 'g' },
		{ "allow-unflagged", no_argument, NULL, 'u' },
		{ "while-on", no_argument, NULL, 'w' },
		{ "count", no_argument, NULL, 'c' },
		{ "range", required_argument, NULL, 'r' },
		{ "start", required_argument, NULL, 's' },
		{ "stop", required_argument, NULL, 'e' },
		{ "resume", required_argument, NULL, 'R' },
		{ "pause", required_argument, NULL, 'P' },
		{ "windows", required_argument, NULL, 'W' },
		{ "raw", required_argument, NULL, 't' },
		{ "damage", required_argument, NULL, 'd' },
		{ "help", no_argument, NULL, 'h' },
		{ 0 },
	};
	struct filter *filter = &options->filter;
	struct range *range;
	int option;

	while ((option = getopt_long(argc, argv, "h", known, NULL)) != -1) {
		char *text = optarg;

		switch (option) {
		case 'g':
			options->allow_gaps = true;
			break;
		case 'u':
			options->allow_gaps = options->allow_unflagged = true;
			break;
		case 'w':
			options->while_on = true;
			break;
		case 'c':
			options->count = options->allow_gaps = true;
			break;
		case 'r':
			range = APPEND(filter->ranges);
			range->start = number(&text, '+');
			range->end = range->start + number(&text, '\0');
			break;
		case 's':
			*APPEND(filter->starts) = number(&text, '\0');
			break;
		case 'e':
			*APPEND(filter->stops) = number(&text, '\0');
			break;
		case 'R':
			*APPEND(options->triggers.resumes) = number(&text, '\0');
			break;
		case 'P':
			*APPEND(options->triggers.pauses) = number(&text, '\0');
			break;
		case 'W':
			options->allow_gaps = options->allow_unflagged = true;
			options->windows = fopen(text, "w");
			if (!options->windows)
				bad_input("cannot write %s", text);
			break;
		case 't':
			options->raw_tracers = text;
			break;
		case 'd':
			options->damage = true;
			options->damage_offset = number(&text, '\0');
			break;
		case 'h':
			fputs(usage, stdout);
			exit(0);
		default:
			bad_input("see exact --help");
		}
	}
	if (argc - optind != 2) {
		fputs(usage, stderr);
		exit(2);
	}
	filter->active = filter->ranges.count + filter->starts.count + filter->stops.count;
	if (options->triggers.pauses.count && !options->triggers.resumes.count)
		bad_input("--pause needs --resume");
	if (options->windows && (filter->active || options->triggers.resumes.count))
		bad_input("--windows cannot count beside filters or triggers");
}

static void print_records(const struct recording *recording)
{
	uint64_t bytes = 0, truncated = 0, partial = 0, flagged = 0, raw = 0;

	FOR_EACH(record, recording->records) {
		bytes += record->data ? record->size : 0;
		truncated += !!(record->flags & PERF_AUX_FLAG_TRUNCATED);
		partial += !!(record->flags & PERF_AUX_FLAG_PARTIAL);
		flagged += !!(record->flags & GAP_FLAGS);
		raw += IS_RAW(record);
	}
	printf("aux.bytes %" PRIu64 "\n", bytes);
	printf("records %zu\n", recording->records.count);
	printf("records.flagged %" PRIu64 "\n", flagged);
	printf("records.truncated %" PRIu64 "\n", truncated);
	printf("records.partial %" PRIu64 "\n", partial);
	printf("records.duplicate %zu\n", recording->duplicates.count);
	printf("records.raw %" PRIu64 "\n", raw);
	printf("ids.announced %" PRIu64 "\n", recording->announced_ids);
}

static void conclude(const struct comparison *comparison)
{
	uint64_t executed = 0, lost = 0, gaps = 0, since_gap = 0, decoded = print_decoded();

	set_place("at the end of the trace");
	FOR_EACH(stream, comparison->streams) {
		stream_finish(*stream);
		executed += (*stream)->cursor.position;
		lost += (*stream)->lost;
		gaps += (*stream)->gaps;
		since_gap += (*stream)->cursor.position - (*stream)->gap_end;
	}
	if (!decoded)
		mismatch("no instruction was decoded");

	printf("instructions.executed %" PRIu64 "\n", executed);
	printf("instructions.lost %" PRIu64 "\n", lost);
	printf("instructions.since-gap %" PRIu64 "\n", since_gap);
	printf("gaps %" PRIu64 "\n", gaps);
	/* Rounded down, so that only a whole trace shows 100. */
	printf("kept.percent %" PRIu64 ".%02" PRIu64 "\n", decoded * 100 / executed,
	       decoded * 10000 / executed % 100);
	printf("threads %" PRIu64 "\n", comparison->threads);
	printf("threads.in-context %d\n", !comparison->execution.hides_threads);
	printf("holes %" PRIu64 "\n", comparison->holes);
	printf("holes.instructions %" PRIu64 "\n", comparison->hole_instructions);
	printf("holes.largest %" PRIu64 "\n", comparison->largest_hole);
}

static void count(const struct comparison *comparison)
{
	uint64_t executed = 0;

	FOR_EACH(stream, comparison->streams) {
		stream_allow_gap(*stream);
		stream_finish(*stream);
		executed += (*stream)->cursor.position;
	}
	printf("instructions.executed %" PRIu64 "\n", executed);
}

int main(int argc, char **argv)
{
	static struct comparison comparison;

	if (argc == 3 && !strcmp(argv[1], "--repeats")) {
		printf("%zu\n", count_repeats(argv[2]));
		return 0;
	}
	if (argc == 3 && !strcmp(argv[1], "--mend")) {
		mend_recording(argv[2]);
		return 0;
	}
	parse_options(argc, argv, &comparison.options);
	if (comparison.options.raw_tracers)
		read_raw(argv[optind], comparison.options.raw_tracers, &comparison.recording);
	else
		read_recording(argv[optind], &comparison.recording);
	read_execution(argv[optind + 1], &comparison.execution);
	if (comparison.options.damage)
		damage(&comparison.recording, comparison.options.damage_offset);
	print_records(&comparison.recording);

	choose_scope(&comparison);
	if (comparison.options.count) {
		count(&comparison);
	} else {
		decode(&comparison);
		conclude(&comparison);
	}
	return 0;
}
