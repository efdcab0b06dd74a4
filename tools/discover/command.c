// SPDX-License-Identifier: GPL-2.0
/* cs-etm discover: from a known SoC or a scan to an overlay, and the command that applies it. */
#include <libgen.h>
#include <string.h>
#include <unistd.h>

#include "discover/discover.h"
#include "scan/scan.h"
#include "text.h"

static size_t count_tracers(void)
{
	size_t count = 0;

	for_each_component(tracer)
		count += tracer->kind == KIND_TRACER;
	return count;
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

/* The file itself is made last, so that a scan that hangs leaves none in the next one's way. */
static void check_output(const char *output)
{
	if (!access(output, F_OK))
		die("cannot make %s: File exists: remove it, or use -o", output);
	if (access(dirname(format("%s", output)), W_OK))
		die("cannot make %s: %m", output);
}

static void save_overlay(const char *output, const char *title, const struct part *parts)
{
	FILE *file = fopen(output, "wxe");

	if (!file)
		die("cannot make %s: %m", output);
	write_overlay(file, title, parts);
	if (fclose(file))
		die("cannot write %s: %m", output);
}

static void print_next_steps(const char *output)
{
	printf("\nApply it to the DTB that this machine has booted, here called BOARD.dtb:\n"
	       "    dtc -q -I dts %s | fdtoverlay -i BOARD.dtb -o BOARD-trace.dtb -\n"
	       "Boot the result with clk_ignore_unused pd_ignore_unused, and run cs-etm check.\n"
	       "Keep the old DTB: a block that has no power can hang the boot.\n", quoted(output));
}

static enum status describe_soc(const struct soc *soc, const char *output)
{
	const struct dt_node *translation = find_dma_translation();
	DECLARE_ARRAY(struct part, parts) = {};
	size_t tracers = 0;

	for (const struct part *part = soc->parts; part->name; part++) {
		if (part->kind == KIND_TRACER && !cpu_of_part(part))
			continue;
		tracers += part->kind == KIND_TRACER;
		*PUSH(parts) = *part;
		LAST(parts)->is_disabled = part->kind == KIND_ETR && translation;
	}
	PUSH(parts);
	if (!tracers) {
		printf("This is a %s, but the device tree has none of its CPUs.\n", soc->name);
		return STATUS_NO_TRACE;
	}
	check_output(output);
	save_overlay(output, format("The trace hardware of the %s, from cs-etm discover. "
				    "Untried on a board.", soc->name), parts.at);

	printf("This is a %s. %s describes the tracers of %zu CPUs, and their sinks.\n"
	       "It comes from published addresses, and has not been tried on such a board.\n",
	       soc->name, printable(output), tracers);
	if (translation)
		printf("The ETR is disabled there, since its way through %s is not known.\n",
		       printable(translation->path));
	print_next_steps(output);
	return STATUS_OK;
}

static enum status describe_scan(const struct discovery *request)
{
	const struct part *parts;

	if (graph.nr_components)
		die("the device tree describes %s already, and a scan needs a tree with no trace "
		    "components", graph.components->name);
	check_output(request->output);
	parts = scan(request);
	if (!parts)
		return STATUS_NO_TRACE;
	save_overlay(request->output, "The trace hardware that cs-etm discover --scan has found.",
		     parts);
	printf("\n%s describes these routes.\n", printable(request->output));
	print_next_steps(request->output);
	if (scan_needs_power_cycle())
		puts("Switch the board off first: the scan has used integration mode, which only "
		     "that ends for sure.");
	return scan_had_trouble() ? STATUS_PROBLEMS : STATUS_OK;
}

static void print_unknown(void)
{
	printf("cs-etm has no description of \"%s\". It knows these:\n%s.\n"
	       "sudo cs-etm discover --scan searches the hardware itself, which can hang the "
	       "board.\nRead discover.md in the documentation first.\n",
	       printable(dt_string(graph.root, "compatible") ?: "?"), known_socs());
}

/* Run the command, and return its exit status. */
enum status discover(const struct discovery *request)
{
	const struct soc *soc;

	if (!request->scans && (request->journal || request->roms.count))
		die("--rom and --journal are for --scan");
	if (count_tracers()) {
		printf("The %s has tracers already: run cs-etm check.\n", firmware_name());
		return STATUS_OK;
	}
	if (!graph.root) {
		puts("This machine has no device tree that an overlay could add to.");
		return STATUS_NO_TRACE;
	}
	if (request->scans)
		return describe_scan(request);
	soc = find_soc();
	if (soc && !soc->lack)
		return describe_soc(soc, request->output);
	if (soc)
		printf("Software cannot read trace on the %s: %s.\n", soc->name, soc->lack);
	else
		print_unknown();
	return STATUS_NO_TRACE;
}
