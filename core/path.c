// SPDX-License-Identifier: GPL-2.0
/*
 * Building and tearing down paths. Each port counts the paths that cross it,
 * so a shared segment stays open until the last one has left. An ETF can be a
 * link or a sink, but not both at once.
 */
#include "core/path.h"
#include "links/link.h"

static u8 open_ports(const u16 *paths, unsigned int nr_ports)
{
	u8 mask = 0;

	while (nr_ports--)
		mask = mask << 1 | (paths[nr_ports] ? 1 : 0);
	return mask;
}

/* Count a path in (@delta 1) or out (-1), and tell the link if a port changes. */
static int cross(const struct cs_hop *hop, int delta)
{
	struct cs_component *link = hop->link;
	const struct cs_kind *kind = link->kind;
	int in = link->input_paths[hop->in_port] += delta;
	int out = link->output_paths[hop->out_port] += delta;

	lockdep_assert_held(&link->lock);
	link->paths_through += delta;
	if (min(in, out) > max(delta, 0))
		return 0;
	return kind->link->set_ports(link, open_ports(link->input_paths, kind->nr_inputs),
				     open_ports(link->output_paths, kind->nr_outputs));
}

static int open_hop(const struct cs_hop *hop)
{
	int err = -EBUSY;

	raw_spin_lock(&hop->link->lock);
	if (!hop->link->paths_into) {
		err = cross(hop, 1);
		if (err)
			cross(hop, -1);
	}
	raw_spin_unlock(&hop->link->lock);
	return err;
}

static int take_sink(struct cs_component *sink)
{
	int err = 0;

	raw_spin_lock(&sink->lock);
	if (sink->paths_through)
		err = -EBUSY;
	else
		sink->paths_into++;
	raw_spin_unlock(&sink->lock);
	return err;
}

/* Close the hops from @first on, then let go of the sink. */
static void tear_down_from(const struct cs_route *route, unsigned int first)
{
	struct cs_component *sink = &route->sink->comp;
	const struct cs_hop *hop;

	for (hop = route->hops + first; hop < route->hops + route->nr_hops; hop++) {
		raw_spin_lock(&hop->link->lock);
		cross(hop, -1);
		raw_spin_unlock(&hop->link->lock);
	}

	raw_spin_lock(&sink->lock);
	sink->paths_into--;
	raw_spin_unlock(&sink->lock);
}

/**
 * cs_path_build() - take use of a route's sink, and open its links from there back
 * @route: from a plan that the caller holds
 *
 * Context: interrupts off. Takes each component's lock in turn.
 * Return: 0, -EBUSY if an ETF is in use in its other role, or -ETIMEDOUT.
 */
int cs_path_build(const struct cs_route *route)
{
	unsigned int i;
	int err;

	lockdep_assert_irqs_disabled();
	err = take_sink(&route->sink->comp);
	for (i = route->nr_hops; !err && i; i--) {
		err = open_hop(&route->hops[i - 1]);
		if (err)
			tear_down_from(route, i);
	}
	return err;
}

/* Undo cs_path_build(), in the same context. */
void cs_path_tear_down(const struct cs_route *route)
{
	lockdep_assert_irqs_disabled();
	tear_down_from(route, 0);
}
