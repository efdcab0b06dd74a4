// SPDX-License-Identifier: GPL-2.0
/* What a node probably is, where its compatible or its ID is not one that the driver knows. */
#include <stdlib.h>
#include <string.h>

#include "check.h"

/* Bit 19 of an ID says that the designer's code is JEDEC's. Old trees leave it out. */
#define DESIGNER(id)	((id) >> 12 & 0x7f)
#define PART(id)	((id) & 0xfff)
#define ARM		0x3b
#define QUALCOMM	0x70

/* @mask has the bits of the part number that count. */
static const struct {
	unsigned int designer, part, mask;
	const char *what;
} undriven[] = {
	{ ARM, 0x962, 0xffe, "an STM" },
	{ ARM, 0x966, 0xfff, "a CTI of Qualcomm's" },
	{ ARM, 0x968, 0xfff, "a TPDM of Qualcomm's" },
	{ ARM, 0x969, 0xfff, "a TPDA of Qualcomm's" },
	{ QUALCOMM, 0xe00, 0xf00, "a TPDM of Qualcomm's" },
	{ QUALCOMM, 0xf00, 0xf00, "a TPDA of Qualcomm's" },
};

/* The words are those by which a wrong compatible gives its meaning away. */
static const struct binding {
	const char *compatible, *devices, *words[5];
} bindings[] = {
	{ "arm,coresight-catu", "catu", { "catu" } },
	{ "arm,coresight-etb10", "etb", { "etb10", "etb11" } },
	{ "arm,coresight-tpiu", "tpiu", { "tpiu" } },
	{ "arm,coresight-dynamic-replicator", "replicator", { "replicator" } },
	{ "arm,coresight-dynamic-funnel", "funnel", { "funnel" } },
	{ "arm,coresight-tmc", "tmc_", { "tmc", "etf", "etr", "etb" } },
	{ "qcom,coresight-tnoc", "traceNoc", { "tnoc" } },
};

static const char *compatible_of(const struct component *component)
{
	return dt_string(component->node, "compatible") ?: "";
}

static const struct binding *binding_meant(const struct component *component)
{
	for (const struct binding *each = bindings; each < bindings + ARRAY_SIZE(bindings); each++)
		for (const char *const *word = each->words; *word; word++)
			if (strstr(compatible_of(component), *word))
				return each;
	return NULL;
}

static size_t count_outputs(const struct component *component)
{
	size_t count = 0;

	for_each_output(edge, component)
		count++;
	return count;
}

/* Say what @component probably is, and put Arm's ID for such a part in *@usual if there is one. */
static const char *guess(const struct component *component, unsigned int id, unsigned int *usual)
{
	size_t outputs = count_outputs(component);

	for (size_t i = 0; i < ARRAY_SIZE(undriven); i++)
		if (DESIGNER(id) == undriven[i].designer &&
		    (PART(id) & undriven[i].mask) == undriven[i].part)
			return format("%s, which cs_etm does not drive", undriven[i].what);
	if (!component->nr_inputs) {
		*usual = component->kind != KIND_TRACER ? 0 : sizeof(long) == 4 ? 0x956 : 0x95d;
		return *usual ? "a tracer" : "a source that is no CPU's tracer";
	}
	if (!outputs || component->kind == KIND_TMC) {
		*usual = 0x961;
		return outputs ? "an ETF" : "a sink, such as a TMC";
	}
	*usual = outputs > 1 ? 0x909 : 0x908;
	return outputs > 1 ? "a replicator" : "a funnel or a bridge";
}

/* Note and return why no driver knows @component, which has a device. */
struct problem *explain_unknown_part(const struct component *component)
{
	const char *text = read_text("%s/id", device_of(component)), *what, *link;
	const struct binding *meant = binding_meant(component);
	unsigned int id = strtoul(text ?: "0", NULL, 16), usual = 0;

	if (!text)
		return problem("no driver", component->name,
			       format("the driver does not know \"%s\"", compatible_of(component)),
			       meant ? format("Give the node a clock called apb_pclk, and "
					      "compatible = \"%s\", \"arm,primecell\".",
					      meant->compatible) :
				       "If it has CoreSight's registers, add \"arm,primecell\" to "
				       "its compatibles. If it needs no programming, call it "
				       "\"arm,coresight-static-funnel\".");
	what = guess(component, id, &usual);
	link = usual != 0x908 && usual != 0x909 ? "" :
	       format(" If it needs no programming, give it only compatible = "
		      "\"arm,coresight-static-%s\".", usual == 0x908 ? "funnel" : "replicator");
	return problem("no driver", component->name,
		       format("the driver does not know this part, whose ID is %s: part 0x%03x of "
			      "designer 0x%02x. It is probably %s", text, PART(id), DESIGNER(id),
			      what),
		       !usual ? "Use a sink that the trace reaches without it." :
		       format("If the chip's manual says that it has the registers of Arm's, give "
			      "its node arm,primecell-periphid = <0x000bb%03x>.%s", usual, link));
}

static void suggest(const struct component *component, const char *compatible)
{
	print_note(NULL, format("%s works, since the bus goes by its ID. But %s calls it \"%s\", "
				"where the binding has \"%s\"", component->name,
				component->node->path, compatible_of(component), compatible));
}

/* Name each part that the driver has found by its ID, in spite of its compatible. */
void print_compatible_notes(void)
{
	for_each_component(component) {
		if (!component->node || component->state != STATE_READY ||
		    !dt_lists(component->node, "compatible", "arm,primecell") ||
		    !strcmp(compatible_of(component), "arm,primecell"))
			continue;
		for (size_t i = 0; i < ARRAY_SIZE(bindings); i++)
			if (starts_with(component->name, bindings[i].devices) &&
			    !dt_lists(component->node, "compatible", bindings[i].compatible))
				suggest(component, bindings[i].compatible);
	}
}
