/* SPDX-License-Identifier: GPL-2.0 */
/* Checking the whole system, and explaining what fails. */
#ifndef CHECK_H
#define CHECK_H

#include "text.h"
#include "trial.h"

#define FOR_MESSAGES	"troubleshooting.md in the documentation explains the driver's messages."
#define ASK_FIRMWARE	"Firmware has to power and clock the trace blocks: look in its setup for " \
			"an option for trace or debug."

/**
 * struct problem - something to put right
 * @number: 0 until problem_number() gives it one
 * @word: for the table
 * @subjects: what has it, or NULL
 * @cause: what is wrong, to follow the subjects and a colon; no full stop
 * @cure: sentences. A newline begins a command, which is printed unbroken.
 *        Text from outside has to be printable() already.
 * @next: in order of discovery
 */
struct problem {
	unsigned int number;
	const char *word;
	char *subjects;
	const char *cause;
	const char *cure;
	struct problem *next;
};

/* One CPU and one sink. With no route in @trial it is not meant to work. */
struct cell {
	struct trial trial;
	bool tried;
	struct problem *problem;
};

/**
 * struct table - the results
 * @cpus: one for each row
 * @nr_cpus: rows
 * @sinks: one for each column, where NULL is each CPU's own TRBE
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

static inline const char *heading_of(const struct component *column)
{
	return column ? column->name : "trbe";
}

/* With more sinks than fit across a terminal, each CPU's line lists the routes that it has. */
static inline bool is_listed(const struct table *table)
{
	return table->nr_sinks > 8;
}

/* check.c */
enum status check(const cpu_set_t *cpus, const char *const *sinks);

/* table.c */
void print_table(const struct table *table);

/* problem.c */
struct problem *problem(const char *word, const char *subject, const char *cause, const char *cure);
unsigned int problem_number(struct problem *problem);
unsigned int print_problems(void);
void print_note(const char *subjects, const char *text);

/* explain-system.c */
bool check_firmware(void);
struct problem *explain_in_tree_driver(void);
struct problem *explain_no_module(void);
void check_context_ids(const struct cell *cells, size_t count);
void check_perf(void);

/* explain-graph.c */
struct problem *explain_cpu(int cpu, const struct component *tracer);
struct problem *explain_route(const struct route *route);

/* explain-parts.c */
struct problem *explain_unknown_part(const struct component *component);
void print_compatible_notes(void);

/* explain-acpi.c */
struct problem *explain_acpi_component(const struct component *component);
struct problem *explain_acpi_no_sink(const struct component *tracer, const struct component *end);
struct problem *explain_acpi_no_tracer(const char *cpu);
void check_acpi_flaws(void);
void print_acpi_notes(void);

/* explain-trial.c */
struct problem *explain_trial(const struct trial *trial);

/* explain-silence.c */
void explain_silence(struct cell *cells, size_t count);

#endif
