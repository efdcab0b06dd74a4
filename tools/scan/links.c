// SPDX-License-Identifier: GPL-2.0
/* Opening and closing the ports of funnels and replicators. */
#include "scan/hardware.h"

/* A funnel has the first register, and a replicator one for each output. */
#define CONTROL(n)	(4 * (n))
#define FUNNEL_PORTS	0xff
#define FILTER_ALL	0xff

static unsigned int nr_controls(const struct block *link)
{
	return link->kind == KIND_FUNNEL ? 1 : 2;
}

/* Claim @link and close its ports, or say why not. */
void take_link(struct block *link)
{
	if (!claim(link, false))
		return;
	for (unsigned int n = 0; n < nr_controls(link); n++)
		link->as_found[n] = reg_read(link, CONTROL(n));
	link->applied = link->ports;
	set_link(link, 0);
}

/* Open just the mask @ports. A closed output discards, but a closed input may stall. */
void set_link(struct block *link, unsigned int ports)
{
	if (ports == link->applied)
		return;
	link->applied = ports;
	if (link->kind == KIND_FUNNEL) {
		reg_write(link, CONTROL(0), (link->as_found[0] & ~FUNNEL_PORTS) | ports);
		return;
	}
	for (unsigned int n = 0; n < nr_controls(link); n++)
		reg_write(link, CONTROL(n), ports & BIT(n) ? 0 : FILTER_ALL);
}

/* Undo take_link(). */
void release_link(struct block *link)
{
	for (unsigned int n = 0; n < nr_controls(link); n++)
		reg_write(link, CONTROL(n), link->as_found[n]);
	disclaim(link);
}
