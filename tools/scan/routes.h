/* SPDX-License-Identifier: GPL-2.0 */
/* From trials to a graph. This is pure logic, apart from run_trial(). */
#ifndef SCAN_ROUTES_H
#define SCAN_ROUTES_H

#include "discover/parts.h"
#include "scan/block.h"

/* @port is a funnel's input, or a replicator's output. */
struct hop {
	struct block *link;
	unsigned int port;
};

/* The way from a tracer or an ETF to a sink, with no ETF between. Trials give @hops no order. */
struct segment {
	struct block *from, *to;
	DECLARE_ARRAY(struct hop, hops);
};

struct segments {
	struct segment *at;
	size_t count, room;
};

/* routes.c */
void find_segments(struct segments *found, struct block *tracer);

/* connect.c */
struct part *connect_parts(struct segments *segments);

#endif
