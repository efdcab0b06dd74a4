// SPDX-License-Identifier: GPL-2.0
/* Trying each CPU with each sink. */
#include <stdio.h>
#include <string.h>

#include "check.h"
#include "topology.h"
#include "watchdog.h"

static void choose_cpus(struct table *table, const cpu_set_t *wanted)
{
	cpu_set_t present;

	if (!parse_cpus(read_text(CPUS "/present") ?: "", &present))
		die("cannot read " CPUS "/present: is sysfs mounted?");
	for (int cpu = 0; cpu < CPU_SETSIZE; cpu++) {
		if (!CPU_ISSET(cpu, wanted ?: &present))
			continue;
		if (!CPU_ISSET(cpu, &present))
			die("there is no CPU %d", cpu);
		table->cpus[table->nr_cpus++] = cpu;
	}
}

static bool is_among(const char *name, const char *const *names)
{
	while (*names && strcmp(*names, name))
		names++;
	return *names;
}

static bool has_column(const struct table *table, const char *heading)
{
	for (size_t i = 0; i < table->nr_sinks; i++)
		if (!strcmp(heading_of(table->sinks[i]), heading))
			return true;
	return false;
}

/* Without our driver the sinks have other names or none, and the driver is the thing to report. */
static void choose_sinks(struct table *table, const char *const *wanted)
{
	char *names = NULL;

	if (graph.driver != DRIVER_CS_ETM)
		wanted = NULL;
	table->sinks = allocate(graph.nr_components + 1, sizeof(*table->sinks));
	for_each_component(sink) {
		const struct component *column = sink->kind == KIND_TRBE ? NULL : sink;
		const char *heading = heading_of(column);

		/* Under ACPI, nothing shows which CPUs would reach a sink that has no driver. */
		if (!is_sink(sink) || (sink->acpi && sink->state != STATE_READY))
			continue;
		if (wanted && (column || !has_word(names, heading)))
			append(&names, ", ", "%s", heading);
		if ((!wanted || is_among(heading, wanted)) &&
		    (column || !has_column(table, heading)))
			table->sinks[table->nr_sinks++] = column;
		if (!column && wanted && is_among(sink->name, wanted))
			table->sinks[table->nr_sinks++] = sink;
	}
	for (; wanted && *wanted; wanted++)
		if (!has_column(table, *wanted))
			die("there is no sink '%s': there are %s", *wanted, names ?: "none");
}

static struct route best_route(const struct component *tracer, const struct component *sink)
{
	struct route route = route_find(tracer, sink, true);

	return route.length ? route : route_find(tracer, sink, false);
}

/* An ETR's _DSD cannot be read from here, so under ACPI any may have leave to do so. */
static bool may_scatter(const struct component *sink)
{
	return sink->kind == KIND_ETR &&
	       (sink->acpi || (sink->node && dt_string(sink->node, "arm,scatter-gather")));
}

/* perf gets either way of writing, depending on its options, so both have to work. */
static struct problem *try_in_place(const struct route *route)
{
	const struct component *sink = route_component(route, route->length);
	const struct component *catu = helper_of(sink, KIND_CATU);
	struct trial trial = { .route = *route, .in_place = true };

	if (catu && catu->state != STATE_READY)
		return NULL;
	if (!catu && !may_scatter(sink))
		return NULL;
	trial_run(&trial);
	if (trial.error)
		return explain_trial(&trial);
	if (trial_is_exact(&trial) && !trial.gap)
		return NULL;
	if (catu)
		return problem("wrong", sink->name, format("works, but not through %s", catu->name),
			       sink->acpi ?
			       "Check the CATU's entry in the IORT, or take the link to it out of "
			       "the ETR's _DSD." :
			       "Check the CATU's clocks, power-domains and iommus, or take it out "
			       "of the ETR's out-ports.");
	if (sink->acpi)
		return problem("wrong", sink->name, "works, but not with a large ring",
			       "If its _DSD has arm-armhc97c-sg-enable or arm,scatter-gather, have "
			       "that removed. Otherwise check its entry in the IORT.");
	return problem("wrong", sink->name, "works, but not by scatter-gather",
		       "Remove arm,scatter-gather from its node.");
}

static void try_cell(struct cell *cell)
{
	cell->tried = true;
	trial_run(&cell->trial);
	cell->problem = explain_trial(&cell->trial);
	if (!cell->problem && trial_is_exact(&cell->trial))
		cell->problem = try_in_place(&cell->trial.route);
}

static void fill_row(const struct table *table, int cpu, struct cell *row)
{
	const struct component *tracer = tracer_of(cpu);
	struct problem *of_cpu = explain_cpu(cpu, tracer);
	bool has_route = false;

	watchdog_step(format("looking for the routes of CPU%d", cpu));
	for (size_t i = 0; tracer && i < table->nr_sinks; i++) {
		const struct component *sink = table->sinks[i] ?: trbe_of(cpu);
		struct cell *cell = &row[i];

		if (sink)
			cell->trial.route = best_route(tracer, sink);
		if (!cell->trial.route.length)
			continue;
		has_route = true;
		cell->problem = explain_route(&cell->trial.route) ?: of_cpu;
		if (!cell->problem && graph.driver == DRIVER_CS_ETM)
			try_cell(cell);
	}
	for (size_t i = 0; !has_route && i < (is_listed(table) ? 1 : table->nr_sinks); i++)
		row[i].problem = of_cpu;
}

static enum status conclude(const struct table *table, unsigned int problems)
{
	size_t count = table->nr_cpus * table->nr_sinks, routes = 0, working = 0;
	const struct cell *cells = table->cells;

	for (size_t i = 0; i < count; i++) {
		routes += cells[i].tried || cells[i].problem;
		working += cells[i].tried && !cells[i].problem;
	}

	if (!working) {
		printf("\nNo trace%s.\n",
		       problems ? "" : format(": the %s has no such route", firmware_name()));
		return STATUS_NO_TRACE;
	}
	printf("\nTrace is exact on %zu of %zu route%s.", working, routes, routes == 1 ? "" : "s");
	puts(routes < count && !is_listed(table) ? " A dash means that there is no route." : "");
	return problems ? STATUS_PROBLEMS : STATUS_OK;
}

/* Check @cpus with @sinks, names that end with NULL, and print a report. NULL stands for all. */
enum status check(const cpu_set_t *cpus, const char *const *sinks)
{
	static struct table table;
	bool whole_namespace = uses_acpi() && graph.driver == DRIVER_CS_ETM && !cpus && !sinks;
	unsigned int problems;
	size_t count;

	choose_cpus(&table, cpus);
	choose_sinks(&table, sinks);
	count = table.nr_cpus * table.nr_sinks;
	table.cells = allocate(count, sizeof(*table.cells));

	printf("%s\n%s", describe_machine(), verbose ? "\n" : "");
	if (check_firmware()) {
		explain_in_tree_driver();
		explain_no_module();
		for (size_t row = 0; row < table.nr_cpus; row++)
			fill_row(&table, table.cpus[row], &table.cells[row * table.nr_sinks]);
		explain_silence(table.cells, count);
		if (count && graph.driver == DRIVER_CS_ETM)
			print_table(&table);
	}
	if (whole_namespace)
		check_acpi_flaws();
	check_context_ids(table.cells, count);
	check_perf();
	problems = print_problems();
	if (whole_namespace)
		print_acpi_notes();
	if (graph.driver == DRIVER_CS_ETM)
		print_compatible_notes();
	return conclude(&table, problems);
}
