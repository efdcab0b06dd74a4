// SPDX-License-Identifier: GPL-2.0
/*
 * Print "CPU SINK" for each route in a sound tree, the sink by its path. With --shape,
 * print a hash of the graph's nodes, connections and input ports, whatever their status.
 * With --ports, print the sink's address, and a hash of the programmable ports on the way.
 * With --cycles, print how often the way up from a sink runs into itself.
 * It shares nothing with the driver, and walks the other way: from each sink upstream.
 */

#include <stdbool.h>

#include "dtb.h"

#define MAX_PHANDLE	0x10000

static unsigned int cycles;
static bool with_ports;

static uint32_t cell(int node, const char *name)
{
	const fdt32_t *value = fdt_getprop(dtb, node, name, NULL);

	return value ? fdt32_ld(value) : 0;
}

static bool is(int node, const char *compatible)
{
	return !fdt_node_check_compatible(dtb, node, compatible);
}

/* libfdt would search the whole tree for each of these. */
static int parents[sizeof(dtb) / 4], by_phandle[MAX_PHANDLE];

static void index_below(int parent)
{
	int node;

	fdt_for_each_subnode(node, dtb, parent) {
		if (fdt_get_phandle(dtb, node) >= MAX_PHANDLE)
			errx(2, "a phandle is too large");
		by_phandle[fdt_get_phandle(dtb, node)] = node;
		parents[node / 4] = parent;
		index_below(node);
	}
}

static int above(int node, int levels)
{
	while (levels-- && node >= 0)
		node = node ? parents[node / 4] : -1;
	return node;
}

static bool enabled(int node)
{
	for (; node >= 0; node = above(node, 1))
		if (strncmp(fdt_getprop(dtb, node, "status", NULL) ?: "ok", "ok", 2))
			return false;
	return true;
}

/* Return the port that feeds input @port, or a negative number. */
static int feeding_port(int port)
{
	uint32_t remote = cell(fdt_first_subnode(dtb, port), "remote-endpoint");

	return remote && remote < MAX_PHANDLE ? above(by_phandle[remote], 1) : -1;
}

static int feeder(int port)
{
	return above(feeding_port(port), 2);
}

/* Only for trees whose buses do not translate. A static link has the address 0. */
static uint64_t address_of(int node)
{
	const fdt32_t *reg = node < 0 ? NULL : fdt_getprop(dtb, node, "reg", NULL);

	if (reg && fdt_address_cells(dtb, above(node, 1)) == 2)
		return fdt64_ld((const fdt64_t *)reg);
	return reg ? fdt32_ld(reg) : 0;
}

static uint64_t hash_of_port(int port)
{
	uint64_t address = address_of(above(port, 2));

	return address * (address + 1 + 2 * cell(port, "reg"));
}

static void print_route(int cpu, const char *sink, uint64_t ports)
{
	printf(with_ports ? "%d %s %llx\n" : "%d %s\n", cpu, sink, (unsigned long long)ports);
}

#define for_each_input(port, node)					\
	if (fdt_subnode_offset(dtb, node, "in-ports") >= 0)		\
		fdt_for_each_subnode(port, dtb, fdt_subnode_offset(dtb, node, "in-ports"))

/* The first CPU boots, so Linux numbers them in the order of the tree. */
static int cpu_number(uint32_t phandle)
{
	int node, number = 0;

	fdt_for_each_subnode(node, dtb, fdt_path_offset(dtb, "/cpus")) {
		if (fdt_get_phandle(dtb, node) == phandle)
			return number;
		number += !!fdt_getprop(dtb, node, "device_type", NULL);
	}
	errx(2, "a tracer's cpu is not in /cpus");
}

static void print_sources(int node, const char *sink, uint64_t ports)
{
	static bool on_the_way[sizeof(dtb) / 4];
	int port;

	if (node < 0 || !enabled(node))
		return;
	if (on_the_way[node / 4]) {
		cycles++;
		return;
	}
	on_the_way[node / 4] = true;
	if (sink && cell(node, "cpu"))
		print_route(cpu_number(cell(node, "cpu")), sink, ports);
	/* Only boards with one CPU leave it out. */
	else if (sink && is(node, "arm,coresight-etm3x"))
		print_route(0, sink, ports);
	for_each_input(port, node)
		print_sources(feeder(port), sink,
			      ports + hash_of_port(port) + hash_of_port(feeding_port(port)));
	on_the_way[node / 4] = false;
}

static uint64_t hash(const char *from, uint32_t port, const char *to)
{
	uint64_t sum = 0xcbf29ce484222325;
	char text[256];

	snprintf(text, sizeof(text), "%s %u %s", from, port, to);
	for (const char *at = text; *at; at++)
		sum = (sum ^ *at) * 0x100000001b3;
	return sum ^ sum >> 29;
}

/* A node is known by its address, or if it has none, by its name. */
static const char *identity(int node)
{
	const char *name = fdt_get_name(dtb, node, NULL);

	return strchr(name, '@') ?: name;
}

int main(int argc, char **argv)
{
	bool shape = argc == 2 && !strcmp(argv[1], "--shape");
	bool count_cycles = argc == 2 && !strcmp(argv[1], "--cycles");
	unsigned long long sum = 0;
	char path[256];
	int port;

	with_ports = argc == 2 && !strcmp(argv[1], "--ports");
	if (argc != 1 && !shape && !count_cycles && !with_ports)
		errx(2, "usage: routes [--shape | --ports | --cycles] <DTB");
	read_dtb();
	index_below(0);
	for (int node = 0; node >= 0; node = fdt_next_node(dtb, node, NULL)) {
		if (shape) {
			for_each_input(port, node) {
				int from = feeder(port);

				if (from >= 0)
					sum += hash(identity(from), cell(port, "reg"),
						    identity(node));
			}
		} else if (is(node, "arm,coresight-tmc") || is(node, "arm,coresight-etb10")) {
			fdt_get_path(dtb, node, path, sizeof(path));
			if (with_ports)
				sprintf(path, "%llx", (unsigned long long)address_of(node));
			print_sources(node, count_cycles ? NULL : path, 0);
		}
	}
	if (shape)
		printf("%016llx\n", sum);
	if (count_cycles)
		printf("%u\n", cycles);
	return 0;
}
