// SPDX-License-Identifier: GPL-2.0
/*
 * graft BASE REAL RESULT: put the CPUs and the trace graph of the DTB REAL into the
 * DTB BASE, and say on standard error what had to change, or else what is wrong.
 */

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include "graft.h"

#define MAX_SIZE	(2 << 20)
#define MAX_DEPTH	32

const void *base, *real;
void *out;
bool is_32_bit;

static void *allocate(void)
{
	void *tree = calloc(1, MAX_SIZE);

	if (!tree)
		refuse(-1, "out of memory");
	return tree;
}

static const void *load(const char *path)
{
	FILE *file = fopen(path, "rb");
	void *tree = allocate();
	size_t size = file ? fread(tree, 1, MAX_SIZE, file) : 0;
	int err, depth = 0;

	if (!file || ferror(file))
		refuse(-1, "cannot read it: %s", strerror(errno));
	fclose(file);

	if (fdt_magic(tree) != FDT_MAGIC)
		refuse(-1, "it is not a DTB");
	if (fdt_totalsize(tree) > MAX_SIZE)
		refuse(-1, "it is larger than the 2 MiB that Linux accepts");
	err = fdt_check_full(tree, size);
	if (err)
		refuse(-1, "it is a damaged DTB: %s", fdt_strerror(err));
	for (int node = 0; node >= 0 && depth >= 0; node = fdt_next_node(tree, node, &depth))
		if (depth > MAX_DEPTH)
			refuse(-1, "its nodes are nested more than %d deep", MAX_DEPTH);
	return tree;
}

/* Software can tell from a tree whether any DMA may be translated, so the graft keeps that true. */
static bool is_needed(int node)
{
	if (!fdt_getprop(base, node, "#iommu-cells", NULL))
		return strcmp(fdt_get_name(base, node, NULL), "__symbols__");
	for (node = 0; node >= 0; node = fdt_next_node(real, node, NULL))
		if (has_property(node, "#iommu-cells"))
			return true;
	return false;
}

/* The root's compatible is not the real one, which would start drivers for the SoC. */
static void write_root(void)
{
	const char *model = fdt_stringlist_get(real, 0, "model", 0, NULL);
	int at, len;

	check(fdt_begin_node(out, ""));
	fdt_for_each_property_offset(at, base, 0) {
		const char *name;
		const void *value = fdt_getprop_by_offset(base, at, &name, &len);

		if (model && !strcmp(name, "model"))
			check(fdt_property_string(out, name, model));
		else
			check(fdt_property(out, name, value, len));
	}
	fdt_for_each_subnode(at, base, 0) {
		if (!strcmp(fdt_get_name(base, at, NULL), "cpus"))
			write_cpus();
		else if (is_needed(at))
			copy_base_node(at);
	}
	write_trace_nodes();
	check(fdt_end_node(out));
}

int main(int argc, char **argv)
{
	FILE *file;

	if (argc != 4)
		refuse(-1, "usage: graft BASE REAL RESULT");
	base = load(argv[1]);
	real = load(argv[2]);
	is_32_bit = has_armv7_cpus();

	out = allocate();
	check(fdt_create(out, MAX_SIZE));
	check(fdt_finish_reservemap(out));
	write_root();
	check(fdt_finish(out));

	file = fopen(argv[3], "wb");
	if (!file || fwrite(out, fdt_totalsize(out), 1, file) != 1 || fclose(file))
		refuse(-1, "cannot write %s: %s", argv[3], strerror(errno));
	print_notes();
	return 0;
}
