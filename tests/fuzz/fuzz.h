/* SPDX-License-Identifier: GPL-2.0 */
/* Fuzzing the graph's validation, together with the search for paths that uses its result. */

#ifndef FUZZ_H
#define FUZZ_H

#include "firmware/graph.h"

#define MAX_NODES	2300
#define MAX_ENDPOINTS	8192
#define NR_ERRORS	(CS_GRAPH_TOO_MANY + 1)

#define CHECK(condition) \
	((condition) ? (void)0 : check_failed(__FILE__, __LINE__, #condition))

#define NONE		0xffffffffU

/* A graph as a device tree would give it: by phandles, which may be wrong. */
struct node {
	u32 phandle, cpu;
	bool enabled, is_sink;
	u32 first, nr_endpoints;
	struct cs_node *real;	/* what the driver was given */
};

struct end {
	u32 node, port;
	bool is_input;
	u32 phandle, remote, filter;
	u32 peer;		/* the driver's result, or NONE */
};

struct description {
	struct node *nodes;
	struct end *endpoints;
	u32 nr_nodes, nr_endpoints;
};

/* What was reported of one endpoint or node. */
struct verdict {
	unsigned int times;
	u32 other;
};

/* main.c */
extern struct verdict verdicts[NR_ERRORS][MAX_ENDPOINTS];

_Noreturn void check_failed(const char *file, int line, const char *condition);

/* Return the next number of the seeded sequence, below @limit. */
unsigned int below(unsigned int limit);

/* generate.c: make a description. Its arrays are to be freed. */
void generate(struct description *graph);

/* judge.c: check all that cs_graph_validate() has done and reported. */
void judge(const struct description *graph);

#endif
