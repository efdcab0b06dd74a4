// SPDX-License-Identifier: GPL-2.0
/*
 * Finding the hop where trace stops. Each route that works proves its edges. On
 * the others the driver can open one port in place of the device tree's, so that
 * the port which is really wired shows itself by letting the trace through.
 */
#include <errno.h>

#include "causes.h"
#include "check.h"

#define FUNNEL_INPUTS		8
#define REPLICATOR_OUTPUTS	2

/**
 * struct evidence - what is known of an edge
 * @proved: trace has crossed it
 * @miswired: the problem, if it works by another port
 * @silent: how many unexplained routes cross it
 * @blamed: the problem, if it is the last suspect of such a route
 */
static struct evidence {
	bool proved;
	struct problem *miswired;
	unsigned int silent;
	struct problem *blamed;
} *evidence;

static bool may_try_ports;

static struct evidence *evidence_of(const struct edge *edge)
{
	return &evidence[edge - graph.edges];
}

static bool is_silent(const struct cell *cell)
{
	return cell->tried && !cell->problem && !cell->trial.decoded;
}

static void prove(const struct route *route)
{
	for (size_t n = 0; n < route->length; n++)
		evidence_of(route->edges[n])->proved = true;
}

/* Return the port by which @route works at @hop instead of @wrong, or -1. */
static int find_port(const struct route *route, unsigned int hop, unsigned int wrong,
		     unsigned int nr_ports)
{
	for (unsigned int port = 0; may_try_ports && port < nr_ports; port++) {
		struct trial trial = { .route = *route, .hop = hop, .port = port };

		if (port == wrong)
			continue;
		trial_run(&trial);
		if (trial_is_exact(&trial))
			return port;
		if (trial.error == EACCES || trial.error == EPERM)
			may_try_ports = false;
		if (trial.error)
			break;
	}
	return -1;
}

static const char *cure_for_port(const struct end *end, const struct end *peer, int port)
{
	if (end->component->acpi && peer->component->acpi)
		return format("Have the firmware's maker make that port %d, in the _DSD of %s and "
			      "in that of %s.", port, printable(end->component->acpi->path),
			      printable(peer->component->acpi->path));
	return format("Rename %s to port@%d, with reg = <%d>.",
		      end->node ? printable(end->node->path) : "that port", port, port);
}

/* Try the other ports of the link at @hop: a funnel's inputs, or a replicator's outputs. */
static struct problem *try_hop(const struct route *route, unsigned int hop)
{
	const struct component *link = route_component(route, hop);
	bool is_funnel = link->kind == KIND_FUNNEL;
	const struct edge *edge = route->edges[is_funnel ? hop - 1 : hop];
	const struct end *end = is_funnel ? &edge->to : &edge->from;
	const struct end *peer = is_funnel ? &edge->from : &edge->to;
	int port;

	if ((!is_funnel && link->kind != KIND_REPLICATOR) || evidence_of(edge)->proved)
		return NULL;
	port = find_port(route, hop, end->port, is_funnel ? FUNNEL_INPUTS : REPLICATOR_OUTPUTS);
	if (port < 0)
		return NULL;

	prove(route);
	evidence_of(edge)->miswired =
		problem("miswired", link->name,
			format("%s is wired to %s %d, but the %s says %u", peer->component->name,
			       is_funnel ? "input" : "output", port, firmware_name(), end->port),
			cure_for_port(end, peer, port));
	return evidence_of(edge)->miswired;
}

static struct problem *find_miswiring(const struct route *route)
{
	struct problem *found = NULL;

	for (size_t n = 0; !found && n < route->length; n++)
		found = evidence_of(route->edges[n])->miswired;
	for (size_t hop = 1; !found && hop < route->length; hop++)
		found = try_hop(route, hop);
	return found;
}

static const char *name_edge(const struct edge *edge)
{
	const char *from = edge->from.component->name, *to = edge->to.component->name;

	if (edge->from.component->kind == KIND_REPLICATOR)
		from = format("output %u of %s", edge->from.port, from);
	if (edge->to.component->kind == KIND_FUNNEL)
		to = format("input %u of %s", edge->to.port, to);
	return format("from %s to %s", from, to);
}

/*
 * One fault is likelier than many, so suspect the unproved edges that most silent
 * routes share. Returns their names and sets *@last to the last one, or returns NULL.
 */
static const char *name_suspects(const struct route *route, const struct edge **last)
{
	unsigned int most = 0;
	char *names = NULL;

	for (size_t n = 0; n < route->length; n++) {
		const struct evidence *known = evidence_of(route->edges[n]);

		if (known->proved || known->silent < most)
			continue;
		if (known->silent > most)
			names = NULL;
		most = known->silent;
		*last = route->edges[n];
		append(&names, ", or ", "%s", name_edge(*last));
	}
	return names;
}

static const char *cure_for_silence(const struct edge *last)
{
	bool is_first = last->from.component->kind == KIND_TRACER;

	if (!may_try_ports)
		return format("Check the port numbers in the %s, or run this as root, which "
			      "tries the other ports.", firmware_name());
	if (uses_acpi())
		return "No other port helps. Check that no _DSD leaves out a link between those "
		       "components. " ASK_FIRMWARE;
	return format("No other port helps. Check those components' clocks and power domains, "
		      "%sand that the tree leaves out no link between them.",
		      is_first ? "the tracer's cpu property, " : "");
}

static struct problem *blame_hop(const struct trial *trial)
{
	const struct route *route = &trial->route;
	const char *message = trial->reason ? trial->reason->message : NULL;
	const char *said = message ? format(". The driver says \"%s\"", message) : "";
	const struct edge *last = NULL;
	const char *suspects = name_suspects(route, &last);
	struct evidence *known;

	if (!suspects)
		return problem("silent", route_component(route, route->length)->name,
			       format("no trace arrives, yet other routes pass each hop%s", said),
			       cure_for(cause_named("stuck"), NULL));
	known = evidence_of(last);
	if (!known->blamed)
		known->blamed = problem("silent", NULL,
					format("No trace gets %s%s", suspects, said),
					cure_for_silence(last));
	return known->blamed;
}

/* Give a problem to each cell that had no trace and has no explanation yet. */
void explain_silence(struct cell *cells, size_t count)
{
	size_t longest = 0;
	struct cell *cell;

	evidence = allocate(graph.nr_edges, sizeof(*evidence));
	may_try_ports = trial_can_try_ports();
	for (cell = cells; cell < cells + count; cell++) {
		if (cell->trial.decoded)
			prove(&cell->trial.route);
		if (is_silent(cell) && cell->trial.route.length > longest)
			longest = cell->trial.route.length;
	}

	/* Only one port can be changed at a time, so short routes have the best chance. */
	for (size_t length = 1; length <= longest; length++)
		for (cell = cells; cell < cells + count; cell++)
			if (is_silent(cell) && cell->trial.route.length == length)
				cell->problem = find_miswiring(&cell->trial.route);

	for (cell = cells; cell < cells + count; cell++)
		for (size_t n = 0; is_silent(cell) && n < cell->trial.route.length; n++)
			evidence_of(cell->trial.route.edges[n])->silent++;
	for (cell = cells; cell < cells + count; cell++)
		if (is_silent(cell))
			cell->problem = blame_hop(&cell->trial);
}
