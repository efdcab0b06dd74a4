// SPDX-License-Identifier: GPL-2.0
/* The graph for Graphviz. Trace flows downwards. */
#include <stdio.h>

#include "topology.h"

#define INK	"#444444"
#define FADED	"#999999"
#define LIVE	"#c0392b"

/* Even in such a label, Graphviz takes \N and its like for names of its own. */
static void print_escaped(const char *text)
{
	for (; *text; text++) {
		if (*text == '\n')
			printf("<br/>");
		else if (*text == '<' || *text == '>' || *text == '&' || *text == '"')
			printf("&#%d;", *text);
		else if (*text == '\\')
			printf("\\\\");
		else
			putchar(*text);
	}
}

static const char *colour_of(const struct component *component)
{
	if (component->kind == KIND_TRACER)
		return "#d6e6f7";
	return is_sink(component) ? "#d9efd3" : "#eeeeee";
}

static void print_component(const struct component *component)
{
	const char *users = default_users(component);
	char *notes = describe(component, "\n");

	if (users)
		append(&notes, "\n", "default of %s", users);
	printf("\tn%td [label=<<b>", component - graph.components);
	print_escaped(printable(component->name));
	printf("</b>");
	if (notes) {
		printf("<br/><font point-size=\"10\">");
		print_escaped(notes);
		printf("</font>");
	}
	printf(">, fillcolor=\"%s\"", colour_of(component));
	if (component->state != STATE_READY && graph.driver != DRIVER_NONE)
		printf(", style=\"rounded,dashed\", color=\"" FADED "\"");
	if (users)
		printf(", penwidth=2");
	puts("];");
}

static void print_edge(const struct edge *edge)
{
	const struct end *from = &edge->from, *to = &edge->to;
	char *style = NULL, *ports = NULL;

	if (from->component->kind == KIND_REPLICATOR)
		append(&ports, "", "%u", from->port);
	if (to->component->kind == KIND_FUNNEL)
		append(&ports, " to ", "%u", to->port);
	if (ports)
		append(&style, ", ", "label=\" %s\"", ports);
	if (edge->live)
		append(&style, ", ", "color=\"" LIVE "\", penwidth=2");
	else if (!edge->connected && graph.driver != DRIVER_NONE)
		append(&style, ", ", "color=\"" FADED "\", style=dashed");
	printf("\tn%td -> n%td [%s];\n", from->component - graph.components,
	       to->component - graph.components, style ?: "");
}

/* Print the graph in the DOT language. */
void print_dot(void)
{
	puts("digraph coresight {");
	puts("\tgraph [ranksep=0.2, nodesep=0.15, pad=0.1];");
	puts("\tnode [shape=box, style=\"rounded,filled\", fontname=Helvetica, fontsize=12,");
	puts("\t      height=0.4, color=\"" INK "\"];");
	puts("\tedge [fontname=Helvetica, fontsize=10, arrowsize=0.6, color=\"" INK "\"];");

	/* Coming first, they stay at the top even if the graph has a cycle. */
	printf("\t{ rank=same;");
	for_each_component(source)
		if (source->kind == KIND_TRACER || source->kind == KIND_STM)
			printf(" n%td;", source - graph.components);
	puts(" }");

	for_each_component(component)
		print_component(component);
	for_each_edge(edge)
		print_edge(edge);
	puts("}");
}
