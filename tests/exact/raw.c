// SPDX-License-Identifier: GPL-2.0
/* Reading the frames that /dev/SINK gives, as one record of all that its CPUs ran. */

#include <stdio.h>

#include "exact.h"

static bool read_tracer(FILE *file, struct tracer *tracer)
{
	int word = 0;

	*tracer = (struct tracer){ 0 };
	if (fscanf(file, " etm3%n", &word) != EOF && word)
		return fscanf(file, "%u %hhx %x %x %x", &tracer->cpu, &tracer->id, &tracer->etmcr,
			      &tracer->etmidr, &tracer->etmccer) == 5;
	return fscanf(file, "%u %hhx %x %x %x %x %x", &tracer->cpu, &tracer->id, &tracer->configr,
		      &tracer->idr0, &tracer->idr1, &tracer->idr2, &tracer->idr8) == 7;
}

void read_raw(const char *path, const char *tracers, struct recording *recording)
{
	FILE *file = fopen(tracers, "r");
	struct tracer next;
	size_t size;

	if (!file)
		bad_input("cannot open %s", tracers);
	while (read_tracer(file, &next) && next.cpu < MAX_CPUS && next.id < TRACE_IDS)
		*APPEND(recording->tracers) = next;
	if (!feof(file) || !recording->tracers.count)
		bad_input("%s does not describe tracers: see exact --help", tracers);
	fclose(file);

	recording->cpu_wide = true;
	*APPEND(recording->records) =
		(struct aux_record){ .tid = ANY, .cpu = recording->tracers.at->cpu };
	recording->records.at->data = map_file(path, &size);
	recording->records.at->size = size;
}
