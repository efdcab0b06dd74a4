// SPDX-License-Identifier: GPL-2.0
/* Copy a DTB from the input to the output, with the children of each node in a random order. */

#include <stdlib.h>

#include "dtb.h"

#define MAX_CHILDREN	2048

static _Alignas(8) char out[sizeof(dtb)];

static void check(int result)
{
	if (result)
		errx(1, "cannot write the tree: %s", fdt_strerror(result));
}

static void copy(int node)
{
	int children[MAX_CHILDREN], count = 0, at, len;

	check(fdt_begin_node(out, fdt_get_name(dtb, node, NULL)));
	fdt_for_each_property_offset(at, dtb, node) {
		const char *name;
		const void *value = fdt_getprop_by_offset(dtb, at, &name, &len);

		check(fdt_property(out, name, value, len));
	}
	fdt_for_each_subnode(at, dtb, node) {
		if (count == MAX_CHILDREN)
			errx(1, "a node has more than %d children", MAX_CHILDREN);
		children[count++] = at;
	}
	while (count) {
		at = random() % count;
		copy(children[at]);
		children[at] = children[--count];
	}
	check(fdt_end_node(out));
}

int main(int argc, char **argv)
{
	if (argc != 2)
		errx(2, "usage: shuffle SEED <DTB >DTB");
	srandom(atoi(argv[1]));
	read_dtb();
	check(fdt_create(out, sizeof(out)) ?: fdt_finish_reservemap(out));
	copy(0);
	check(fdt_finish(out));
	return fwrite(out, fdt_totalsize(out), 1, stdout) != 1 || fflush(stdout);
}
