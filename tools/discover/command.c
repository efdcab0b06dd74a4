// SPDX-License-Identifier: GPL-2.0
/* cs-etm discover, which reads the device tree and touches no hardware. */
#include <errno.h>
#include <string.h>

#include "discover/discover.h"
#include "text.h"

static size_t count_tracers(void)
{
	size_t count = 0;

	for_each_component(tracer)
		count += tracer->kind == KIND_TRACER;
	return count;
}

/* An ETR whose stream is not known could be blocked, or write to the wrong memory. */
static const struct dt_node *find_iommu(void)
{
	const struct dt_node *node = graph.root;

	while (node && (!dt_string(node, "#iommu-cells") || dt_disabled_by(node)))
		node = node->next;
	return node;
}

/* Return @text as one word of a shell command. */
static const char *quoted(const char *text)
{
	char *word = "";

	if (!text[strspn(text,
			 "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789/._-")])
		return *text == '-' ? format("./%s", text) : text;
	for (const char *at = text; *at; at++)
		word = *at == '\'' ? format("%s'\\''", word) : format("%s%c", word, *at);
	return printable(format("%s'%s'", *text == '-' ? "./" : "", word));
}

static enum status describe_soc(const struct soc *soc, const char *output)
{
	const struct dt_node *iommu = find_iommu();
	size_t tracers = 0;
	FILE *file;

	for (const struct part *part = soc->parts; part->name; part++)
		tracers += !!cpu_of_part(part);
	if (!tracers) {
		printf("This is a %s, but the device tree has none of its CPUs.\n", soc->name);
		return STATUS_NO_TRACE;
	}
	file = fopen(output, "wxe");
	if (!file)
		die("cannot make %s: %m%s", output,
		    errno == EEXIST ? ": remove it, or use -o" : "");
	write_overlay(file, soc, !iommu);
	if (fclose(file))
		die("cannot write %s: %m", output);

	printf("This is a %s. %s describes the tracers of %zu CPUs, and their sinks.\n"
	       "It comes from published addresses, and has not been tried on such a board.\n",
	       soc->name, printable(output), tracers);
	if (iommu)
		printf("The ETR is disabled there, since its way through %s is not known.\n",
		       printable(iommu->path));
	printf("\nApply it to the DTB that this machine has booted, here called BOARD.dtb:\n"
	       "    dtc -q -I dts %s | fdtoverlay -i BOARD.dtb -o BOARD-trace.dtb -\n"
	       "Boot the result with clk_ignore_unused pd_ignore_unused, and run cs-etm check.\n"
	       "Keep the old DTB: a block that has no power can hang the boot.\n", quoted(output));
	return STATUS_OK;
}

/* Run the command, and return its exit status. */
enum status discover(const char *output)
{
	const struct soc *soc;

	if (count_tracers()) {
		printf("The %s has tracers already: run cs-etm check.\n", firmware_name());
		return STATUS_OK;
	}
	if (!graph.root) {
		puts("This machine has no device tree that an overlay could add to.");
		return STATUS_NO_TRACE;
	}
	soc = find_soc();
	if (soc && !soc->lack)
		return describe_soc(soc, output);
	if (soc)
		printf("Software cannot read trace on the %s: %s.\n", soc->name, soc->lack);
	else
		printf("cs-etm has no description of \"%s\". It knows these:\n%s.\n"
		       "bring-up.md in the documentation shows how to write one.\n",
		       printable(dt_string(graph.root, "compatible") ?: "?"), known_socs());
	return STATUS_NO_TRACE;
}
