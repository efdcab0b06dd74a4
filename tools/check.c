// SPDX-License-Identifier: GPL-2.0
/* Trying each CPU with each sink, and printing the table. */
#include <err.h>
#include <stdio.h>
#include <string.h>

#include "check.h"
#include "topology.h"

#define CPU_WIDTH	5

/**
 * struct table - the results
 * @cpus: one for each row
 * @nr_cpus: rows
 * @sinks: one for each column
 * @nr_sinks: columns
 * @cells: row by row
 */
struct table {
	int cpus[CPU_SETSIZE];
	size_t nr_cpus;
	const struct component **sinks;
	size_t nr_sinks;
	struct cell *cells;
};

static void choose_cpus(struct table *table, const cpu_set_t *wanted)
{
	cpu_set_t present;

	if (!parse_cpus(read_text(CPUS "/present") ?: "", &present))
		errx(STATUS_ERROR, "cannot read " CPUS "/present: is sysfs mounted?");
	for (int cpu = 0; cpu < CPU_SETSIZE; cpu++) {
		if (!CPU_ISSET(cpu, wanted ?: &present))
			continue;
		if (!CPU_ISSET(cpu, &present))
			errx(STATUS_ERROR, "there is no CPU %d", cpu);
		table->cpus[table->nr_cpus++] = cpu;
	}
}

/* Without our driver the sinks have other names or none, and the driver is the thing to report. */
static void choose_sinks(struct table *table, const char *wanted)
{
	char *names = NULL;

	if (graph.driver != DRIVER_CS_ETM)
		wanted = NULL;
	table->sinks = allocate(graph.nr_components, sizeof(*table->sinks));
	for_each_component(sink) {
		if (!is_sink(sink))
			continue;
		append(&names, ", ", "%s", sink->name);
		if (!wanted || !strcmp(sink->name, wanted))
			table->sinks[table->nr_sinks++] = sink;
	}
	if (wanted && !table->nr_sinks)
		errx(STATUS_ERROR, "there is no sink '%s': there are %s", wanted, names ?: "none");
}

static const struct component *tracer_of(int cpu)
{
	const struct component *found = NULL;

	for_each_component(tracer)
		if (tracer->cpu == cpu && (!found || tracer->state < found->state))
			found = tracer;
	return found;
}

static struct route best_route(const struct component *tracer, const struct component *sink)
{
	struct route route = route_find(tracer, sink, true);

	return route.length ? route : route_find(tracer, sink, false);
}

static void fill_row(const struct table *table, int cpu, struct cell *row)
{
	const struct component *tracer = tracer_of(cpu);
	const struct problem *of_cpu = explain_cpu(cpu, tracer);
	bool has_route = false;

	for (size_t i = 0; tracer && i < table->nr_sinks; i++) {
		struct cell *cell = &row[i];

		cell->trial.route = best_route(tracer, table->sinks[i]);
		if (!cell->trial.route.length)
			continue;
		has_route = true;
		cell->problem = explain_route(&cell->trial.route) ?: of_cpu;
		if (cell->problem || graph.driver != DRIVER_CS_ETM)
			continue;
		cell->tried = true;
		trial_run(&cell->trial);
		cell->problem = explain_trial(&cell->trial);
	}
	for (size_t i = 0; !has_route && i < table->nr_sinks; i++)
		row[i].problem = of_cpu;
}

static const char *text_of(const struct cell *cell)
{
	if (cell->problem)
		return format("%s [%u]", cell->problem->word, cell->problem->number);
	return cell->tried ? "ok" : "-";
}

static void print_table(const struct table *table)
{
	int *widths = allocate(table->nr_sinks, sizeof(*widths));
	size_t row, i;

	/* The last column is not padded. */
	for (i = 0; i + 1 < table->nr_sinks; i++) {
		widths[i] = strlen(table->sinks[i]->name);
		for (row = 0; row < table->nr_cpus; row++)
			widths[i] = widen(widths[i], text_of(&table->cells[row * table->nr_sinks + i]));
	}

	printf("\n%*s", CPU_WIDTH, "");
	for (i = 0; i < table->nr_sinks; i++)
		printf("  %-*s", widths[i], table->sinks[i]->name);
	for (row = 0; row < table->nr_cpus; row++) {
		printf("\n%-*s", CPU_WIDTH, format("CPU%d", table->cpus[row]));
		for (i = 0; i < table->nr_sinks; i++)
			printf("  %-*s", widths[i], text_of(&table->cells[row * table->nr_sinks + i]));
	}
	putchar('\n');
}

static enum status conclude(const struct cell *cells, size_t count, unsigned int problems)
{
	size_t routes = 0, working = 0;

	for (size_t i = 0; i < count; i++) {
		routes += cells[i].tried || cells[i].problem;
		working += cells[i].tried && !cells[i].problem;
	}

	if (!working) {
		puts(problems ? "\nNo trace." : "\nNo trace: the device tree has no such route.");
		return STATUS_NO_TRACE;
	}
	printf("\nTrace is exact on %zu of %zu route%s.", working, routes, routes == 1 ? "" : "s");
	puts(routes < count ? " A dash means that there is no route." : "");
	return problems ? STATUS_PROBLEMS : STATUS_OK;
}

/* Check @cpus with the sink called @sink, and print a report. NULL stands for all. */
enum status check(const cpu_set_t *cpus, const char *sink)
{
	static struct table table;
	size_t count;

	choose_cpus(&table, cpus);
	choose_sinks(&table, sink);
	count = table.nr_cpus * table.nr_sinks;
	table.cells = allocate(count, sizeof(*table.cells));

	printf("%s\n%s", describe_machine(), verbose ? "\n" : "");
	if (check_tree()) {
		check_driver();
		for (size_t row = 0; row < table.nr_cpus; row++)
			fill_row(&table, table.cpus[row], &table.cells[row * table.nr_sinks]);
		explain_silence(table.cells, count);
		if (count && graph.driver == DRIVER_CS_ETM)
			print_table(&table);
	}
	check_context_ids(table.cells, count);
	check_perf();
	return conclude(table.cells, count, print_problems());
}
