// SPDX-License-Identifier: GPL-2.0
/*
 * The DSDT that boots. It has the table's CPUs and trace devices at their own paths, with the
 * values that their objects evaluated to, and the board's own devices.
 */

#include <stdio.h>

#include "graft.h"

#define BOARD_DEVICES	"VBRD"

/* Resource descriptors */
#define END_TAG		0x79
#define REGISTER	0x82
#define MEMORY32_FIXED	0x86
#define INTERRUPT	0x89
#define READ_WRITE	1
#define CONSUMER	1
#define EDGE		2
#define FIXED_HARDWARE	0x7f
#define DWORD_ACCESS	3

/* Idle states, as Arm's "Functional Fixed Hardware Specification" has them */
#define ENTER_WFI		0xffffffff
#define PSCI_POWER_DOWN		0x10000
#define CORE_AND_TRACE_LOST	3

static const struct {
	const char *compatible, *prefix, *id;
} board_devices[] = {
	{ "vboard,control", "CT", "VBRD0001" },
	{ "arm,pl011", "UA", "ARMH0011" },
	{ "virtio,mmio", "VI", "LNRO0005" },
};

static void put_resources(GByteArray *out, GByteArray *items)
{
	put(items, END_TAG, 2);
	put_buffer(out, items);
}

static GByteArray *start_item(GByteArray *items, uint8_t tag, unsigned int size)
{
	put(items, tag, 1);
	put(items, size, 2);
	return items;
}

static void put_board_device(GByteArray *out, int node, unsigned int kind, uint8_t number)
{
	GByteArray *body = g_byte_array_new(), *items;
	char name[5];

	items = start_item(g_byte_array_new(), MEMORY32_FIXED, 9);
	put(items, READ_WRITE, 1);
	put(items, base_block(node, 0).start, 4);
	put(items, base_block(node, 0).size, 4);
	if (base_interrupt(node, 0)) {
		start_item(items, INTERRUPT, 6);
		put(items, CONSUMER | (base_interrupt_is_edge(node) ? EDGE : 0), 1);
		put(items, 1, 1);
		put(items, base_interrupt(node, 0), 4);
	}

	put_name(body, "_HID");
	put_string(body, board_devices[kind].id);
	put_name(body, "_UID");
	put_integer(body, number);
	put_name(body, "_CCA");
	put_integer(body, 1);
	put_name(body, "_CRS");
	put_resources(body, items);
	snprintf(name, sizeof(name), "%.2s%02X", board_devices[kind].prefix, number);
	put_device(out, name, body);
}

static void put_board_devices(GByteArray *out)
{
	GByteArray *body = g_byte_array_new();

	for (unsigned int kind = 0; kind < G_N_ELEMENTS(board_devices); kind++) {
		const char *compatible = board_devices[kind].compatible;

		for (int node = -1, n = 0; (node = base_find(node, compatible)) >= 0; n++)
			put_board_device(body, node, kind, n);
	}
	put_device(out, BOARD_DEVICES, body);

	/* Linux uses _LPI only if the platform grants that. */
	put_echo_method(out, "_OSC", 4);
}

/* Without an @address, this is the register that stands for none. */
static void put_register(GByteArray *out, uint32_t address)
{
	GByteArray *items = start_item(g_byte_array_new(), REGISTER, 12);

	put(items, address ? FIXED_HARDWARE : 0, 1);
	put(items, address ? 32 : 0, 2);
	put(items, address ? DWORD_ACCESS : 0, 1);
	put(items, address, 8);
	put_resources(out, items);
}

static void put_idle_state(GByteArray *out, const char *name, uint32_t entry, uint32_t lost)
{
	GByteArray *body = g_byte_array_new();

	put_integer(body, entry == ENTER_WFI ? 1 : 2000);	/* least residency, in microseconds */
	put_integer(body, entry == ENTER_WFI ? 1 : 1500);	/* latency */
	put_integer(body, 1);					/* enabled */
	put_integer(body, lost);
	put_integer(body, 0);					/* no counter of residency */
	put_integer(body, 0);					/* no state of the parent */
	put_register(body, entry);
	put_register(body, 0);
	put_register(body, 0);
	put_string(body, name);
	put_package(out, 10, body);
}

static void put_idle_states(GByteArray *out, const struct node *cpu)
{
	GByteArray *body = g_byte_array_new();

	put_integer(body, 0);	/* revision */
	put_integer(body, 0);	/* level */
	put_integer(body, 2);
	put_idle_state(body, "WFI", ENTER_WFI, 0);
	put_idle_state(body, "cpu-off", PSCI_POWER_DOWN,
		       property(cpu, "vboard,claims-retention") ? 0 : CORE_AND_TRACE_LOST);
	put_name(out, "_LPI");
	put_package(out, 5, body);
}

/* Any other device is only a name, lest Linux start a driver for hardware that is not there. */
static bool keeps_object(const struct node *node, enum object object)
{
	if (!node->objects[object] || is_a(node->objects[object], NOTHING))
		return false;
	if (node->kind == KIND_CPU)
		return object != CRS;
	if (node->kind != KIND_NONE || object == CCA)
		return true;
	return (object == HID || object == UID) && has_id(node, HID, "ACPI0010");
}

static void keep(struct node *node);

static void keep_targets(const struct value *value)
{
	if (is_a(value, REFERENCE))
		keep(value->target);
	for (unsigned int i = 0; element(value, i); i++)
		keep_targets(element(value, i));
}

static void keep(struct node *node)
{
	if (!node || node->kept)
		return;
	node->kept = true;
	keep(node->parent);
	for (enum object object = 0; object < NR_OBJECTS; object++)
		if (keeps_object(node, object))
			keep_targets(node->objects[object]);
}

static void note_lost_devices(const struct node *node)
{
	if (node->objects[HID] && !keeps_object(node, HID))
		note(node->kept ? "other devices of which only the name is left" :
				  "other devices left out", node->path);
	FOR_EACH(struct node, child, node->children)
		note_lost_devices(child);
}

static void put_node(GByteArray *out, const struct node *node)
{
	GByteArray *body = g_byte_array_new();

	for (enum object object = 0; object < NR_OBJECTS; object++) {
		if (keeps_object(node, object)) {
			put_name(body, object_names[object]);
			put_value(body, node->objects[object]);
		}
	}
	if (node->kind == KIND_CPU)
		put_idle_states(body, node);
	FOR_EACH(struct node, child, node->children)
		if (child->kept)
			put_node(body, child);

	/* The interpreter defines the root's reserved names. */
	if (node->parent == root && node->name[0] == '_')
		put_scope(out, node->name, body);
	else
		put_device(out, node->name, body);
}

void put_definitions(GByteArray *out)
{
	const struct node *clash = find_child(find_child(root, "_SB_"), BOARD_DEVICES);
	GByteArray *board = g_byte_array_new();

	FOR_EACH(struct node, cpu, cpus)
		keep(cpu);
	FOR_EACH(struct node, part, parts)
		keep(part);
	if (clash && clash->kept)
		refuse("%s: the virtual board has a device of that name", clash->path);
	note_lost_devices(root);

	put_board_devices(board);
	put_scope(out, "_SB_", board);
	FOR_EACH(struct node, node, root->children)
		if (node->kept)
			put_node(out, node);
}
