// SPDX-License-Identifier: GPL-2.0
/* Errors, look-ups, and the account of what was changed. */

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "graft.h"

static struct {
	const char *text;
	unsigned int count;
	char list[512];
} topics[NR_TOPICS] = {
	[CORES] = { .text = "cores that get a Cortex-A53's tracer" },
	[MOVED] = { .text = "register blocks moved out of RAM or off another device" },
	[CLOCKS] = { .text = "clocks replaced" },
	[DOMAINS] = { .text = "power domains replaced" },
	[IOMMUS] = { .text = "IOMMU streams replaced" },
	[IDLE] = { .text = "CPUs whose idle states are replaced" },
	[FAILED] = { .text = "CPUs marked as failed, since Debian's 32-bit kernels take eight" },
	[DROPPED] = { .text = "properties left out" },
	[LEFT_OUT] = { .text = "nodes left out, since nothing shows them to be trace components" },
	[GUESSED] = { .text = "nodes with no known compatible or ID, taken to be" },
	[TMCS] = { .text = "TMCs taken to be" },
	[ETBS] = { .text = "ETBs taken to hold" },
	[FUNNELS] = { .text = "funnels taken to discard at a closed port" },
};

void refuse(int node, const char *format, ...)
{
	char path[256];
	va_list args;

	if (node >= 0 && !fdt_get_path(real, node, path, sizeof(path)))
		fprintf(stderr, "%s: ", path);
	va_start(args, format);
	vfprintf(stderr, format, args);
	va_end(args);
	fputc('\n', stderr);
	exit(1);
}

void check(int result)
{
	if (result == -FDT_ERR_NOSPACE)
		refuse(-1, "the result is larger than the 2 MiB that Linux accepts");
	if (result < 0)
		refuse(-1, "cannot write the result: %s", fdt_strerror(result));
}

bool is(int node, const char *compatible)
{
	return !fdt_node_check_compatible(real, node, compatible);
}

bool has_property(int node, const char *name)
{
	return fdt_getprop(real, node, name, NULL);
}

bool has_child(int node, const char *name)
{
	return fdt_subnode_offset(real, node, name) >= 0;
}

uint32_t base_phandle(const char *label)
{
	const char *path = fdt_getprop(base, fdt_path_offset(base, "/__symbols__"), label, NULL);

	return path ? fdt_get_phandle(base, fdt_path_offset(base, path)) : 0;
}

void note(enum topic topic, const char *what)
{
	char *list = topics[topic].list, item[128];
	size_t used = strlen(list);

	snprintf(item, sizeof(item), " %s;", what);
	if (!strstr(list, item) && used + strlen(item) < sizeof(topics[topic].list))
		strcpy(list + used, item);
}

void count(enum topic topic)
{
	topics[topic].count++;
}

void print_notes(void)
{
	for (enum topic topic = 0; topic < NR_TOPICS; topic++) {
		const char *list = topics[topic].list;

		if (topics[topic].count)
			fprintf(stderr, "%s: %u\n", topics[topic].text, topics[topic].count);
		else if (*list)
			fprintf(stderr, "%s:%.*s\n", topics[topic].text,
				(int)strlen(list) - 1, list);
	}
}
