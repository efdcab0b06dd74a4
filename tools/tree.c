// SPDX-License-Identifier: GPL-2.0
/* The graph as text: each end of the line, with all that feeds it indented below. */
#include <langinfo.h>
#include <stdio.h>
#include <string.h>

#include "topology.h"

/* A longer label pushes its own row aside, and not all the others. */
#define MAX_LABEL_WIDTH	60

enum { BRANCH, LAST_BRANCH, STEM, NR_STROKES };

static const char *const ascii[NR_STROKES] = { "|-", "`-", "| " };
static const char *const unicode[NR_STROKES] = { "├─", "└─", "│ " };

struct row {
	const char *label, *node, *notes;
};

static const char *const *strokes;
static struct row *rows;
static size_t nr_rows;
static bool *shown;

static void add_row(const char *label, const char *node, const char *notes)
{
	rows = grow(rows, nr_rows + 1, sizeof(*rows));
	rows[nr_rows++] = (struct row){ printable(label), printable(node), notes };
}

/* A funnel's input goes before the name of what feeds it, and a replicator's output after. */
static const char *label_of(const struct edge *edge)
{
	const struct end *from = &edge->from, *to = &edge->to;
	bool merges = to->component->kind == KIND_FUNNEL || to->component->nr_inputs > 1;

	return format("%s %s%s", merges ? format("%u", to->port) : "", from->component->name,
		      from->component->kind == KIND_REPLICATOR ? format(":%u", from->port) : "");
}

/* The name of a component that no driver has is its node's already. ACPI's names are not unique. */
static const char *node_of(const struct component *component)
{
	if (component->state != STATE_READY)
		return "";
	if (component->acpi)
		return component->acpi->path;
	return component->node ? component->node->name : "";
}

static void add_branch(const struct component *component, const char *label, const char *indent)
{
	size_t inputs = component->nr_inputs;

	if (shown[component - graph.components]) {
		add_row(label, node_of(component), "as above");
		return;
	}
	shown[component - graph.components] = true;
	add_row(label, node_of(component), describe(component, ", "));

	for (const struct edge *edge = component->inputs; inputs; edge++) {
		inputs--;
		add_branch(edge->from.component,
			   format("%s%s%s", indent, strokes[inputs ? BRANCH : LAST_BRANCH],
				  label_of(edge)),
			   format("%s%s ", indent, inputs ? strokes[STEM] : "  "));
	}
}

static void print_rows(void)
{
	int label_width = 0, node_width = 0;

	for (const struct row *row = rows; row < rows + nr_rows; row++) {
		int columns = columns_of(row->label);

		if (columns > label_width && columns <= MAX_LABEL_WIDTH)
			label_width = columns;
		node_width = widen(node_width, row->node);
	}
	for (const struct row *row = rows; row < rows + nr_rows; row++) {
		int columns = columns_of(row->label);
		int gap = 2 + (columns < label_width ? label_width - columns : 0);

		printf("%s", row->label);
		if (row->notes)
			printf("%*s%s%s", gap, "",
			       padded(row->node, node_width ? node_width + 2 : 0), row->notes);
		else if (*row->node)
			printf("%*s%s", gap, "", row->node);
		putchar('\n');
	}
}

static void print_live_paths(void)
{
	char *paths = NULL;

	for_each_component(tracer) {
		char *names = format("%s", tracer->live_path ?: ""), *path = NULL;

		while (tracer->live_path && names)
			append(&path, " > ", "%s", strsep(&names, " "));
		if (path)
			append(&paths, "\n", "  %s", printable(path));
	}
	if (paths)
		printf("Live paths:\n%s\n", paths);
	else
		puts("No path is live.");
}

/* Print the graph for a terminal. */
void print_tree(void)
{
	printf("%s\n\n", describe_machine());
	if (!graph.nr_components) {
		puts("There are no trace components: cs-etm check says more.");
		return;
	}

	strokes = strcmp(nl_langinfo(CODESET), "UTF-8") ? ascii : unicode;
	shown = allocate(graph.nr_components, sizeof(*shown));
	for_each_component(component)
		if (!component->outputs)
			add_branch(component, component->name, "");
	/* What is left leads only into a cycle. */
	for_each_component(component)
		if (!shown[component - graph.components])
			add_branch(component, component->name, "");
	print_rows();
	print_wiring();
	if (uses_acpi() && graph.driver == DRIVER_NONE)
		puts("\nOnly a driver can read the connections in the ACPI tables.");
	if (graph.driver != DRIVER_CS_ETM)
		return;

	putchar('\n');
	if (default_users(NULL))
		printf("Each CPU's own TRBE is the default sink of %s.\n", default_users(NULL));
	for_each_component(sink)
		if (sink->kind != KIND_TRBE && default_users(sink))
			printf("%s is the default sink of %s.\n", printable(sink->name),
			       default_users(sink));
	print_live_paths();
}
