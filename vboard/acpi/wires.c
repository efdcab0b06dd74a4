// SPDX-License-Identifier: GPL-2.0
/*
 * From the links that the devices state to the wires of the hardware.
 *
 * Silicon works however wrong its table is. So a link that only one end states is a wire too,
 * and where the two ends disagree, each is taken to know its own port.
 */

#include "graft.h"

#define FIRST_GRAPH	2
#define FIRST_LINK	3

GPtrArray *wires;

static void read_link(struct node *part, const struct value *fields)
{
	struct link link = {};

	if (!is_a(element(fields, 0), INTEGER) || !is_a(element(fields, 1), INTEGER) ||
	    !is_a(element(fields, 2), REFERENCE) || !is_a(element(fields, 3), INTEGER))
		return;
	link.port = element(fields, 0)->integer;
	link.peer_port = element(fields, 1)->integer;
	link.peer = element(fields, 2)->target;
	link.is_output = element(fields, 3)->integer;
	g_ptr_array_add(part->links, g_memdup2(&link, sizeof(link)));
}

/* The counts and the revision may be wrong, and are not looked at. */
void read_links(struct node *part)
{
	const struct value *graph;

	for (unsigned int i = FIRST_GRAPH; (graph = element(graphs(part), i)); i++)
		for (unsigned int k = FIRST_LINK; element(graph, k); k++)
			read_link(part, element(graph, k));
}

bool has_link(const struct node *part, bool is_output)
{
	FOR_EACH(struct link, link, part->links)
		if (link->is_output == is_output)
			return true;
	return false;
}

static bool is_part(const struct node *node)
{
	return node->kind != KIND_NONE && node->kind != KIND_CPU;
}

/* A component with one port on a side has that port, whatever number the table gives it. */
static unsigned int real_port(const struct node *part, bool is_output, uint64_t stated)
{
	enum kind kind = part->kind;
	bool several = is_output ? kind == KIND_REPLICATOR || kind == KIND_STATIC_REPLICATOR :
				   kind == KIND_FUNNEL || kind == KIND_STATIC_FUNNEL;

	return several || kind == KIND_UNKNOWN ? MIN(stated, UINT16_MAX) : 0;
}

static void add_wire(struct node *from, uint64_t output, struct node *to, uint64_t input)
{
	struct wire wire = {
		from, to, real_port(from, true, output), real_port(to, false, input),
	};

	FOR_EACH(struct wire, other, wires)
		if ((other->from == from && other->output == wire.output) ||
		    (other->to == to && other->input == wire.input))
			return;
	g_ptr_array_add(wires, g_memdup2(&wire, sizeof(wire)));
}

/* Return the input that stands for the output @link of @part at its other end, or NULL. */
static struct link *other_end(const struct node *part, const struct link *link)
{
	struct link *found = NULL;

	FOR_EACH(struct link, back, link->peer->links)
		if (back->peer == part && !back->is_output && !back->wired &&
		    (!found || back->port == link->peer_port))
			found = back;
	return found;
}

static void wire_mutual_links(struct node *part)
{
	FOR_EACH(struct link, link, part->links) {
		struct link *back = link->is_output ? other_end(part, link) : NULL;

		if (back && is_part(link->peer)) {
			add_wire(part, link->port, link->peer, back->port);
			link->wired = back->wired = true;
		}
	}
}

static void wire_other_links(struct node *part)
{
	FOR_EACH(struct link, link, part->links) {
		if (link->wired || !is_part(link->peer))
			continue;
		if (link->is_output)
			add_wire(part, link->port, link->peer, link->peer_port);
		else
			add_wire(link->peer, link->peer_port, part, link->port);
	}
}

void lay_wires(void)
{
	wires = g_ptr_array_new();
	FOR_EACH(struct node, part, parts)
		wire_mutual_links(part);
	FOR_EACH(struct node, part, parts)
		wire_other_links(part);
}
