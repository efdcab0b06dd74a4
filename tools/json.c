// SPDX-License-Identifier: GPL-2.0
/* The graph as JSON. */
#include <stdio.h>
#include <string.h>

#include "topology.h"

static const char *names_in(const char *path)
{
	char *names = path ? format("%s", path) : NULL, *list = NULL;

	while (names)
		append(&list, ", ", "%s", json_string(strsep(&names, " ")));
	return list ?: "";
}

static void print_component(const struct component *component)
{
	printf("{\"name\": %s, \"kind\": \"%s\", \"state\": \"%s\", \"node\": %s",
	       json_string(component->name), kind_names[component->kind],
	       state_names[component->state],
	       json_string(path_of_component(component)));
	if (is_sink(component))
		printf(", \"size\": %s", json_number(component->size, component->size));
	if (component->kind == KIND_TRACER)
		printf(", \"cpu\": %s, \"default_sink\": %s, \"live_path\": [%s]",
		       json_number(component->cpu >= 0, component->cpu),
		       json_string(component->default_sink), names_in(component->live_path));
	putchar('}');
}

static void print_edge(const struct edge *edge)
{
	printf("{\"from\": %s, \"from_port\": %u, \"to\": %s, \"to_port\": %u, \"connected\": %s}",
	       json_string(edge->from.component->name), edge->from.port,
	       json_string(edge->to.component->name), edge->to.port,
	       edge->connected ? "true" : "false");
}

/* Print the graph for programs. */
void print_json(void)
{
	printf("{\n  \"format_version\": %d,\n  \"board\": %s,\n  \"driver\": \"%s\",\n",
	       FORMAT_VERSION, json_string(graph.board), driver_names[graph.driver]);
	printf("  \"firmware\": %s,\n",
	       json_string(uses_acpi() ? "acpi" : graph.root ? "devicetree" : NULL));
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
	printf("\n  ],\n  \"triggers\": [");
	print_wiring_json();
	puts("\n  ]\n}");
}
