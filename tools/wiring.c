// SPDX-License-Identifier: GPL-2.0
/* The cross triggers' wiring, from the directories that either driver gives each CTI. */
#include <stdio.h>

#include "array.h"
#include "text.h"
#include "topology.h"

/* A trigger of a CTI. @peer is what it is wired to. */
struct wire {
	const char *cti, *peer, *type;
	bool is_output;
	int number;
};

static DECLARE_ARRAY(struct wire, wires);

/* The in-tree driver lists the types in the firmware's order, which need not be the numbers'. */
static void add_wires(const char *cti, const char *directory, bool is_output)
{
	const char *way = is_output ? "out" : "in", *peer = read_text("%s/name", directory);
	char *types = read_text("%s/%s_types", directory, way);
	cpu_set_t numbers;

	if (!parse_cpus(read_text("%s/%s_signals", directory, way) ?: "", &numbers))
		return;
	for (int n = 0; n < CPU_SETSIZE; n++)
		if (CPU_ISSET(n, &numbers))
			*PUSH(wires) = (struct wire){
				cti, peer ?: "?",
				graph.driver == DRIVER_CS_ETM && types ? strsep(&types, " ") : NULL,
				is_output, n
			};
}

static void read_wires(void)
{
	for (char **cti = list_directory(DEVICES); *cti; cti++) {
		if (!starts_with(*cti, "cti"))
			continue;
		for (char **name = list_directory(DEVICES "/%s", *cti); *name; name++)
			for (int way = 0; way < 2 && starts_with(*name, "triggers"); way++)
				add_wires(*cti, format(DEVICES "/%s/%s", *cti, *name), way);
	}
}

static bool is_same_group(const struct wire *a, const struct wire *b)
{
	return a->cti == b->cti && a->peer == b->peer && a->is_output == b->is_output;
}

/* Print a line for each CTI's inputs from one component, and for its outputs to one. */
void print_wiring(void)
{
	int width = 0;

	read_wires();
	for_each(wire, wires)
		width = widen(width, wire->cti);
	if (wires.count)
		puts("\nCross triggers:");
	for_each(wire, wires) {
		bool is_first = wire == wires.at || !is_same_group(wire - 1, wire);

		if (is_first)
			printf("  %s  %s %s:", padded(wire->cti, width),
			       wire->is_output ? "outputs to" : "inputs from",
			       printable(wire->peer));
		printf("%s %d%s%s", is_first ? "" : ",", wire->number, wire->type ? " " : "",
		       printable(wire->type ?: ""));
		if (wire == LAST(wires) || !is_same_group(wire, wire + 1))
			putchar('\n');
	}
}

/* Print the elements of a JSON array, one for each trigger. */
void print_wiring_json(void)
{
	read_wires();
	for_each(wire, wires)
		printf("%s\n    {\"cti\": %s, \"direction\": \"%s\", \"trigger\": %d, "
		       "\"type\": %s, \"peer\": %s}",
		       wire == wires.at ? "" : ",", json_string(wire->cti),
		       wire->is_output ? "out" : "in", wire->number, json_string(wire->type),
		       json_string(wire->peer));
}
