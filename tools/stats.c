// SPDX-License-Identifier: GPL-2.0
/* What each sink has delivered and lost since the module was loaded. */
#include <err.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "causes.h"
#include "topology.h"

#define BYTES_WIDTH	15
#define GAPS_WIDTH	8

static uint64_t count_of(const struct component *sink, const char *counter)
{
	return read_number(DEVICES "/%s/stats/%s", sink->name, counter);
}

/* Return the gaps of @sink, and add their causes to *@notes. */
static uint64_t count_gaps(const struct component *sink, char **notes)
{
	uint64_t total = 0;

	for (char **name = list_directory(DEVICES "/%s/stats", sink->name); *name; name++) {
		uint64_t count = starts_with(*name, GAPS) ? count_of(sink, *name) : 0;
		const struct cause *cause;

		if (!count)
			continue;
		cause = cause_counted_in(*name);
		append(notes, "", "\n%s, %" PRIu64 " gap%s: %s.\n    %s\n", printable(sink->name),
		       count, count == 1 ? "" : "s", cause->meaning, cure_for(cause, NULL));
		total += count;
	}
	return total;
}

static bool has_counters(const struct component *component)
{
	return is_sink(component) && component->state == STATE_READY;
}

/* Print a line for each sink, and then the causes of its gaps. */
enum status print_stats(void)
{
	char *notes = NULL;
	int width = 0;

	if (graph.driver != DRIVER_CS_ETM) {
		warnx("there are no counters without the cs_etm module: run cs-etm check");
		return STATUS_NO_TRACE;
	}
	for_each_component(sink)
		if (has_counters(sink))
			width = widen(width, sink->name);
	if (!width) {
		warnx("the driver has found no sink: run cs-etm check");
		return STATUS_NO_TRACE;
	}

	printf("%-*s %*s %*s %*s\n", width, "sink", BYTES_WIDTH, "bytes",
	       BYTES_WIDTH, "bytes dropped", GAPS_WIDTH, "gaps");
	for_each_component(sink)
		if (has_counters(sink))
			printf("%s %*" PRIu64 " %*" PRIu64 " %*" PRIu64 "\n",
			       padded(sink->name, width),
			       BYTES_WIDTH, count_of(sink, "bytes_delivered"),
			       BYTES_WIDTH, count_of(sink, "bytes_lost_ring_full"),
			       GAPS_WIDTH, count_gaps(sink, &notes));
	printf("%s", notes ?: "");
	return STATUS_OK;
}
