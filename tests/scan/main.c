// SPDX-License-Identifier: GPL-2.0
/*
 * scan SEED ROUNDS: have the scan's search find random graphs, by trials on a model of the trace
 * bus. The parts that it describes have to give each tracer its true sinks, through the true
 * ports. No two paths of a graph join the same tracer and sink, but one can lead back upstream.
 */
#include <err.h>
#include <inttypes.h>

#include "scan/routes.h"

#define MAX_NODES	200
#define MAX_TRACERS	12

/* A node has no block if it is a static link, or a part that nobody knows, and that stalls. */
struct node {
	enum kind kind;
	struct block *block;
	struct {
		struct node *to;
		unsigned int input;
	} outputs[2];
	unsigned int used_inputs;
	bool is_on_the_way;
};

/* An output that is still to be connected, and a mask of the tracers that feed it. */
struct loose_end {
	struct node *node;
	unsigned int port, tracers;
};

struct block blocks[MAX_BLOCKS];
size_t nr_blocks;

static struct node nodes[MAX_NODES];
static struct loose_end ends[MAX_NODES];
static size_t nr_nodes, nr_ends, nr_tracers, nr_routes, nr_static;
static bool closed_ports_stall;

static unsigned int below(unsigned int limit)
{
	return random() % limit;
}

static struct node *add_node(enum kind kind, bool has_block)
{
	struct node *node = &nodes[nr_nodes++];

	*node = (struct node){ .kind = kind, .block = has_block ? &blocks[nr_blocks++] : NULL };
	if (has_block)
		*node->block = (struct block){
			.address = (uint64_t)random() << 20 | nr_nodes << 12,
			.kind = kind,
			.is_taken = true,
			.ports = kind == KIND_FUNNEL ? 0xff : 3,
		};
	return node;
}

/* Connect the loose end number @n to a free input of @to, and return its tracers. */
static unsigned int attach(size_t n, struct node *to)
{
	struct loose_end end = ends[n];
	unsigned int input = 0;

	while (to->kind == KIND_FUNNEL && to->used_inputs >> (input = below(MAX_INPUTS)) & 1)
		;
	to->used_inputs |= 1U << input;
	end.node->outputs[end.port].to = to;
	end.node->outputs[end.port].input = input;
	ends[n] = ends[--nr_ends];
	return end.tracers;
}

static void add_funnel(void)
{
	struct node *funnel = add_node(KIND_FUNNEL, below(4));
	unsigned int tracers = attach(below(nr_ends), funnel);

	for (unsigned int tries = below(MAX_INPUTS - 1); tries && nr_ends; tries--) {
		size_t n = below(nr_ends);

		if (!(ends[n].tracers & tracers))
			tracers |= attach(n, funnel);
	}
	ends[nr_ends++] = (struct loose_end){ funnel, 0, tracers };
}

/* Where closed ports stall, no driver could use both branches of a static replicator. */
static void add_replicator(void)
{
	struct node *replicator = add_node(KIND_REPLICATOR, closed_ports_stall || below(3));
	unsigned int tracers = attach(below(nr_ends), replicator);

	for (unsigned int port = 0; port < 2; port++)
		ends[nr_ends++] = (struct loose_end){ replicator, port, tracers };
}

static void add_etf(void)
{
	struct node *etf = add_node(KIND_ETF, true);
	unsigned int tracers = attach(below(nr_ends), etf);

	ends[nr_ends++] = (struct loose_end){ etf, 0, tracers };
}

/* Return the programmable funnel that the first tracer feeds, if it has an input left. */
static struct node *first_funnel(void)
{
	struct node *node = nodes[0].outputs[0].to;

	return node && node->kind == KIND_FUNNEL && node->block && node->used_inputs != 0xff ?
	       node : NULL;
}

/* At most one branch of a programmable replicator stalls, or else leads back as in an SM8150. */
static void add_oddity(void)
{
	size_t n = below(nr_ends);

	if (ends[n].node->kind != KIND_REPLICATOR || !ends[n].node->block)
		return;
	if (below(2))
		attach(n, add_node(KIND_OTHER, false));
	else if (ends[n].tracers == 1 && first_funnel())
		attach(n, first_funnel());
}

static void (*const steps[])(void) = { add_funnel, add_funnel, add_replicator, add_etf };

static void generate(void)
{
	static const enum kind sinks[] = { KIND_ETR, KIND_ETB, KIND_ETF, KIND_TPIU };

	nr_nodes = 0;
	nr_blocks = 0;
	nr_ends = 0;
	closed_ports_stall = below(2);
	nr_tracers = 1 + below(MAX_TRACERS);
	for (size_t n = 0; n < nr_tracers; n++)
		ends[nr_ends++] = (struct loose_end){ add_node(KIND_TRACER, true), 0, 1U << n };
	for (unsigned int n = below(16); n; n--)
		steps[below(ARRAY_SIZE(steps))]();
	add_oddity();
	while (nr_ends)
		attach(0, add_node(sinks[below(ARRAY_SIZE(sinks))], true));
}

/* Send trace into @node, and return false if it stalls. Sinks notice it if it @arrives. */
static bool send(struct node *node, unsigned int input, bool arrives)
{
	unsigned int open = node && node->block ? node->block->setting : 0xff, outputs = 1;
	bool flows = true;

	if (!node)
		return true;
	if (node->kind == KIND_FUNNEL && !(open >> input & 1))
		return !closed_ports_stall;
	if (node->kind == KIND_OTHER || node->is_on_the_way)
		return false;
	if (node->kind == KIND_REPLICATOR)
		outputs = open;
	if (node->block && can_watch(node->block) && open != FORWARDS) {
		node->block->has_seen |= arrives && open == WATCHES;
		return true;
	}
	node->is_on_the_way = true;
	for (unsigned int port = 0; port < 2; port++)
		if (outputs >> port & 1)
			flows &= send(node->outputs[port].to, node->outputs[port].input, arrives);
	node->is_on_the_way = false;
	return flows;
}

void run_trial(struct block *tracer)
{
	for_each_block(block) {
		block->has_seen = false;
		if (block->setting == FORWARDS && can_watch(block) && block->kind != KIND_ETF)
			errx(1, "a sink that is no ETF is to forward");
	}
	if (send(&nodes[tracer - blocks], 0, false))
		send(&nodes[tracer - blocks], 0, true);
}

/* A path is known by the sum of these over its programmable ports. */
static uint64_t hash(uint64_t address, unsigned int port)
{
	return address * (address + 1 + 2 * port) * 0x9e3779b97f4a7c15;
}

static void note_path(uint64_t *paths, uint64_t sink, uint64_t sum)
{
	for_each_block(block) {
		if (block->address != sink || !can_watch(block))
			continue;
		if (paths[block - blocks])
			errx(1, "there are two paths to a sink");
		paths[block - blocks] = sum | 1;
	}
}

static void true_paths(struct node *node, unsigned int input, uint64_t sum, uint64_t *paths)
{
	uint64_t address = node && node->block ? node->block->address : 0;

	if (!node || node->is_on_the_way)
		return;
	sum += hash(address, input);
	note_path(paths, address, sum);
	node->is_on_the_way = true;
	for (unsigned int port = 0; port < 2; port++)
		true_paths(node->outputs[port].to, node->outputs[port].input,
			   sum + hash(address, port), paths);
	node->is_on_the_way = false;
}

static void found_paths(const struct part *parts, struct wire_end end, uint64_t sum,
			uint64_t *paths)
{
	const struct part *part = parts;

	while (end.to && part->name && strcmp(part->name, end.to))
		part++;
	if (!end.to || !part->name)
		return;
	if (end.input >= MAX_INPUTS || (end.input && part->kind != KIND_FUNNEL))
		errx(1, "%s has no input %u", part->name, end.input);
	sum += hash(part->address, end.input);
	note_path(paths, part->address, sum);
	for (unsigned int port = 0; port < 2; port++)
		found_paths(parts, part->outputs[port], sum + hash(part->address, port), paths);
}

static void check_inputs(const struct part *parts)
{
	DECLARE_ARRAY(struct wire_end, used) = {};

	for (const struct part *part = parts; part->name; part++) {
		nr_static += !part->address;
		for (unsigned int port = 0; port < 2; port++) {
			struct wire_end end = part->outputs[port];

			for_each(other, used)
				if (end.to && other->to == end.to && other->input == end.input)
					errx(1, "input %u of %s is used twice", end.input, end.to);
			*PUSH(used) = end;
		}
	}
	free(used.at);
}

static bool finds_graph(void)
{
	struct segments segments = {};
	const struct part *parts;

	for (size_t n = 0; n < nr_tracers; n++)
		find_segments(&segments, &blocks[n]);
	parts = connect_parts(&segments);
	check_inputs(parts);
	for (size_t n = 0; n < nr_tracers; n++) {
		struct wire_end start = { format("%" PRIx64, blocks[n].address), 0 };
		uint64_t truth[MAX_NODES] = {}, found[MAX_NODES] = {};

		true_paths(&nodes[n], 0, 0, truth);
		found_paths(parts, start, 0, found);
		if (memcmp(truth, found, sizeof(truth)))
			return false;
		for (size_t i = 0; i < MAX_NODES; i++)
			nr_routes += !!truth[i];
	}
	return true;
}

int main(int argc, char **argv)
{
	if (argc != 3)
		errx(2, "usage: scan SEED ROUNDS");
	for (int round = 0; round < atoi(argv[2]); round++) {
		srandom(atoi(argv[1]) + round);
		generate();
		if (!finds_graph())
			errx(1, "seed %d: the routes are wrong", atoi(argv[1]) + round);
	}
	printf("routes %zu\nstatic_links %zu\n", nr_routes, nr_static);
	return 0;
}
