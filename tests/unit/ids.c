// SPDX-License-Identifier: GPL-2.0
/* Trace IDs on large machines: clusters of sources, each of which reaches some of the sinks. */

#include "firmware/graph.h"
#include "unit.h"

#define MAX_SOURCES	512
#define MAX_CLUSTERS	8
#define SINKS		6

static struct cs_node nodes[MAX_SOURCES + MAX_CLUSTERS + SINKS];
static struct cs_node *const clusters = nodes + MAX_SOURCES, *const sinks = clusters + MAX_CLUSTERS;
static struct cs_endpoint endpoints[2 * (MAX_SOURCES + MAX_CLUSTERS * SINKS)];
static unsigned int nr_endpoints;

static void connect(struct cs_node *from, struct cs_node *to)
{
	struct cs_endpoint *output = &endpoints[nr_endpoints++], *input = &endpoints[nr_endpoints++];

	*output = (struct cs_endpoint){ .next = from->endpoints, .node = from, .peer = input };
	*input = (struct cs_endpoint){
		.next = to->endpoints, .node = to, .peer = output, .is_input = true
	};
	from->endpoints = output;
	to->endpoints = input;
}

/* Leave in @reaches a bit for each sink of each source. Returns whether no cluster has two. */
static bool make_machine(unsigned int count, unsigned int *reaches)
{
	unsigned int nr_clusters = 1 + below(MAX_CLUSTERS), masks[MAX_CLUSTERS];
	bool is_simple = below(2), is_interleaved = below(2);

	nr_endpoints = 0;
	for (unsigned int i = 0; i < ARRAY_SIZE(nodes); i++)
		nodes[i] = (struct cs_node){
			.next = i + 1 < ARRAY_SIZE(nodes) ? &nodes[i + 1] : NULL,
			.cpu = i, .is_source = i < count, .is_sink = &nodes[i] >= sinks,
			.hops = CS_UNREACHED,
		};
	cs_nodes = nodes;
	for (unsigned int i = 0; i < nr_clusters; i++) {
		masks[i] = 1 << below(SINKS) | (is_simple ? 0 : below(1 << SINKS) & below(1 << SINKS));
		for (int sink = 0; sink < SINKS; sink++)
			if (masks[i] >> sink & 1)
				connect(&clusters[i], &sinks[sink]);
	}
	for (unsigned int cpu = 0; cpu < count; cpu++) {
		unsigned int cluster = is_interleaved ? cpu % nr_clusters : cpu * nr_clusters / count;

		connect(&nodes[cpu], &clusters[cluster]);
		reaches[cpu] = masks[cluster];
	}
	cs_graph_spread(NULL, 0);
	return is_simple;
}

void test_trace_ids(void)
{
	unsigned int count = 1 + below(below(8) ? 200 : MAX_SOURCES), reaches[MAX_SOURCES];
	bool is_simple = make_machine(count, reaches);

	cs_graph_assign_ids();
	for (unsigned int cpu = 0; cpu < count; cpu++) {
		CHECK(cs_id_is_source(nodes[cpu].trace_id));
		CHECK(cpu >= 48 || nodes[cpu].trace_id == 0x10 + 2 * cpu);
		CHECK(cpu >= 111 ||
		      (nodes[cpu].trace_id == cs_usual_trace_id(cpu) && !nodes[cpu].lacks_id));
	}

	for (int sink = 0; sink < SINKS; sink++) {
		unsigned int senders[CS_NR_IDS] = {}, total = 0, clear = 0;

		for (unsigned int cpu = 0; cpu < count; cpu++)
			senders[nodes[cpu].trace_id] += reaches[cpu] >> sink & !nodes[cpu].lacks_id;
		for (unsigned int cpu = 0; cpu < count; cpu++) {
			bool is_clear = !nodes[cpu].lacks_id && senders[nodes[cpu].trace_id] == 1;

			if (!(reaches[cpu] >> sink & 1))
				continue;
			CHECK(cs_graph_id_is_clear(&nodes[cpu], &sinks[sink]) == is_clear);
			total++;
			clear += is_clear;
		}
		CHECK(!is_simple || clear == min(total, 111U));
	}
}
