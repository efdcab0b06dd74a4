// SPDX-License-Identifier: GPL-2.0
/* The processor devices, and what the MADT has to say about each. */

#include <stdio.h>

#include "graft.h"

#define MAX_CPUS	512
#define ADDED_CPUS	4
#define USUAL_TRBE_PPI	22

/* A GICv3 addresses at most this many CPUs by their lowest level of affinity. */
#define AFF0_CPUS	16

GPtrArray *cpus;

static void collect(struct node *node)
{
	if (node->is_processor || has_id(node, HID, "ACPI0007")) {
		node->kind = KIND_CPU;
		node->number = cpus->len;
		g_ptr_array_add(cpus, node);
		return;
	}
	FOR_EACH(struct node, child, node->children)
		collect(child);
}

/* Some firmware makes the processor devices and their ETEs only as it boots. */
static void add_cpus(void)
{
	struct node *bus = find_child(root, "_SB_");

	for (unsigned int n = 0; cpus->len < ADDED_CPUS; n++) {
		struct node *cpu, *ete;
		char name[8];

		snprintf(name, sizeof(name), "C%03X", n & 0xfff);
		if (find_child(bus, name))
			continue;
		cpu = add_node(bus, name);
		cpu->is_added = true;
		cpu->objects[HID] = new_string("ACPI0007");
		cpu->objects[UID] = new_integer(cpus->len);
		ete = add_node(cpu, "ETE0");
		ete->objects[HID] = new_string("ARMHC500");
		ete->objects[UID] = new_integer(cpus->len);
		collect(cpu);
		note("CPUs added, each with an ETE and a TRBE", cpu->path);
	}
}

/* The MADT names a CPU by its _UID. */
static bool uids_are_usable(void)
{
	g_autoptr(GHashTable) seen = g_hash_table_new(g_int64_hash, g_int64_equal);

	FOR_EACH(struct node, cpu, cpus) {
		struct value *uid = cpu->objects[UID];

		if (!is_a(uid, INTEGER) || uid->integer >= UINT32_MAX ||
		    !g_hash_table_add(seen, &uid->integer))
			return false;
	}
	return true;
}

static void make_bootable(struct node *cpu, bool renumber)
{
	const struct value *status = cpu->objects[STA];

	if (cpu->is_processor) {
		cpu->objects[HID] = new_string("ACPI0007");
		note("Processor objects made devices", cpu->path);
	}
	if (renumber) {
		cpu->objects[UID] = new_integer(cpu->number);
		note("CPUs given a new _UID", cpu->path);
	}
	if (status && !(is_a(status, INTEGER) && (status->integer & 3) == 3)) {
		cpu->objects[STA] = NULL;
		note("CPUs made present", cpu->path);
	}
	if (cpu->had_idle_states)
		note("CPUs whose idle states are replaced", cpu->path);
}

void find_cpus(void)
{
	bool renumber;

	cpus = g_ptr_array_new();
	collect(root);
	if (!cpus->len)
		add_cpus();
	if (cpus->len > MAX_CPUS)
		refuse("it has %u CPUs, and the board takes %d", cpus->len, MAX_CPUS);
	renumber = !uids_are_usable();
	FOR_EACH(struct node, cpu, cpus)
		make_bootable(cpu, renumber);
}

uint64_t cpu_affinity(const struct node *cpu)
{
	return cpu->number / AFF0_CPUS << 8 | cpu->number % AFF0_CPUS;
}

uint32_t trbe_interrupt(const struct node *cpu)
{
	uint64_t interrupt = integer_property(cpu, "vboard,trbe-interrupt", USUAL_TRBE_PPI);

	if (interrupt && (interrupt < 16 || interrupt > USUAL_TRBE_PPI))
		refuse("%s: vboard,trbe-interrupt must be 0, or from 16 to %d", cpu->path,
		       USUAL_TRBE_PPI);
	FOR_EACH(struct node, child, cpu->children)
		if (child->kind == KIND_ETE)
			return interrupt;
	return 0;
}
