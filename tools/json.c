// SPDX-License-Identifier: GPL-2.0
/* The graph as JSON. The manual page has the format; keys may be added without a new version. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "topology.h"

#define FORMAT_VERSION	1

/* A device tree's strings need not be UTF-8, so each byte beyond ASCII stands for itself. */
static const char *quoted(const char *text)
{
	char *escaped = NULL;

	if (!text)
		return "null";
	for (const unsigned char *c = (const unsigned char *)text; *c; c++)
		append(&escaped, "", *c < ' ' || *c > '~' || strchr("\"\\", *c) ? "\\u%04x" : "%c",
		       *c);
	return format("\"%s\"", escaped ?: "");
}

static const char *number(bool known, uint64_t value)
{
	return known ? format("%" PRIu64, value) : "null";
}

static const char *names_in(const char *path)
{
	char *names = path ? format("%s", path) : NULL, *list = NULL;

	while (names)
		append(&list, ", ", "%s", quoted(strsep(&names, " ")));
	return list ?: "";
}

static void print_component(const struct component *component)
{
	printf("{\"name\": %s, \"kind\": \"%s\", \"state\": \"%s\", \"node\": %s",
	       quoted(component->name), kind_names[component->kind], state_names[component->state],
	       quoted(component->node ? component->node->path : NULL));
	if (is_sink(component))
		printf(", \"size\": %s", number(component->size, component->size));
	if (component->kind == KIND_TRACER)
		printf(", \"cpu\": %s, \"default_sink\": %s, \"live_path\": [%s]",
		       number(component->cpu >= 0, component->cpu), quoted(component->default_sink),
		       names_in(component->live_path));
	putchar('}');
}

static void print_edge(const struct edge *edge)
{
	printf("{\"from\": %s, \"from_port\": %u, \"to\": %s, \"to_port\": %u, \"connected\": %s}",
	       quoted(edge->from.component->name), edge->from.port,
	       quoted(edge->to.component->name), edge->to.port, edge->connected ? "true" : "false");
}

/* Print the graph for programs. */
void print_json(void)
{
	printf("{\n  \"format_version\": %d,\n  \"board\": %s,\n  \"driver\": \"%s\",\n",
	       FORMAT_VERSION, quoted(graph.board), driver_names[graph.driver]);
	printf("  \"components\": [");
	for_each_component(component) {
		printf("%s\n    ", component == graph.components ? "" : ",");
		print_component(component);
	}
	printf("\n  ],\n  \"connections\": [");
	for_each_edge(edge) {
		printf("%s\n    ", edge == graph.edges ? "" : ",");
		print_edge(edge);
	}
	puts("\n  ]\n}");
}
