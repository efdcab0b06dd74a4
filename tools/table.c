// SPDX-License-Identifier: GPL-2.0
/* Printing the result of each CPU with each sink. */
#include <stdio.h>

#include "check.h"

#define CPU_WIDTH	5

static const char *text_of(const struct cell *cell)
{
	if (cell->problem)
		return format("%s [%u]", cell->problem->word, problem_number(cell->problem));
	return cell->tried ? "ok" : "-";
}

static void print_grid(const struct table *table, int cpu_width)
{
	size_t columns = table->nr_sinks, count = table->nr_cpus * columns, i;
	int *widths = allocate(columns, sizeof(*widths));

	for (i = 0; i < count; i++)
		widths[i % columns] = widen(widths[i % columns], text_of(&table->cells[i]));
	for (i = 0; i < columns; i++)
		widths[i] = i + 1 < columns ? widen(widths[i], heading_of(table->sinks[i])) : 0;

	printf("\n%*s", cpu_width, "");
	for (i = 0; i < columns; i++)
		printf("  %s", padded(heading_of(table->sinks[i]), widths[i]));
	for (i = 0; i < count; i++) {
		if (i % columns == 0)
			printf("\n%-*s", cpu_width, format("CPU%d", table->cpus[i / columns]));
		printf("  %-*s", widths[i % columns], text_of(&table->cells[i]));
	}
	putchar('\n');
}

static void print_line(const struct table *table, size_t row, int cpu_width)
{
	const struct cell *cells = &table->cells[row * table->nr_sinks];
	char *results = NULL;

	for (size_t i = 0; i < table->nr_sinks; i++) {
		if (cells[i].trial.route.length)
			append(&results, ", ", "%s %s", printable(heading_of(table->sinks[i])),
			       text_of(&cells[i]));
		else if (cells[i].problem)
			append(&results, ", ", "%s", text_of(&cells[i]));
	}
	printf("%-*s  %s\n", cpu_width, format("CPU%d", table->cpus[row]), results ?: "no route");
}

/* Print @table, which has at least one cell. */
void print_table(const struct table *table)
{
	int cpu_width = widen(CPU_WIDTH, format("CPU%d", table->cpus[table->nr_cpus - 1]));

	if (!is_listed(table)) {
		print_grid(table, cpu_width);
		return;
	}
	putchar('\n');
	for (size_t row = 0; row < table->nr_cpus; row++)
		print_line(table, row, cpu_width);
}
