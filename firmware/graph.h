/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The graph of the trace hardware. A reader of the firmware builds it once, at load, and
 * cs_graph_validate() connects its sound part. After that cs_mutex guards the graph.
 */
#ifndef CS_FIRMWARE_GRAPH_H
#define CS_FIRMWARE_GRAPH_H

#include <linux/types.h>

#define CS_MAX_DEVICES	2048
#define CS_MAX_HOPS	32
#define CS_UNREACHED	0xffffffffU

/* The IDs that a source can have. perf assumes those of the first CPUs, and is told the others. */
#define CS_NR_SOURCE_IDS	0x6f
#define CS_USUAL_CPUS		48

/* The ID that @cpu has if it can: the even ones from 0x10, then the odd, then those below 0x10. */
static inline u8 cs_usual_trace_id(unsigned int cpu)
{
	cpu %= CS_NR_SOURCE_IDS;
	if (cpu >= 2 * CS_USUAL_CPUS)
		return 1 + cpu - 2 * CS_USUAL_CPUS;
	return 0x10 + 2 * (cpu % CS_USUAL_CPUS) + cpu / CS_USUAL_CPUS;
}

struct cs_device;
struct fwnode_handle;
struct platform_device;

/* A trace component, as the firmware describes it. */
struct cs_node {
	/* Set by the reader: */
	struct cs_node *next;
	unsigned int index;		/* its place in that list */
	struct fwnode_handle *fwnode;
	struct cs_endpoint *endpoints;
	struct fwnode_handle *cpu_fwnode;	/* the CPU that the node names, if any */
	int cpu;			/* that CPU's number, or negative */
	u64 mpidr;			/* that CPU's affinity */
	bool enabled;
	bool is_source;			/* an enabled tracer that names a CPU */
	bool is_sink;			/* enabled, and perhaps a sink that software can read */
	bool has_trbe;			/* a source that has one */
	bool is_percpu;			/* the TRBE of @cpu */
	bool is_helper;			/* a sink cannot do without it, but it takes no trace */
	bool is_trace_port;		/* a TPIU */

	/* Set by the reader of ACPI only: */
	struct fwnode_handle *acpi_fwnode;	/* the device's; @fwnode only names it */
	const char *acpi_id;		/* the one that says what the component is */
	bool has_sysregs;		/* a source that is driven through system registers */
	int irq;			/* a TRBE's interrupt, or an error */

	/* Set by cs_graph_validate(): */
	bool accepted;			/* the node is within the limits, and may have a device */
	bool shares_cpu;		/* another source names the same CPU */
	u32 from_source, to_sink;	/* hops from the nearest source, and to the nearest sink */

	/* Set by cs_graph_assign_ids(): */
	u8 trace_id;			/* a source's */
	bool lacks_id;			/* none was left, so the source can use only a TRBE */
	unsigned int nr_sources;	/* that reach a sink */
	u64 ids[2];			/* a bit for the ID of each */

	struct cs_node *beside;		/* of a CTI: a component whose power it may share */
	struct platform_device *own_device;	/* where the kernel has made none */
	struct cs_device *csdev;	/* while a driver has registered one */
	u32 hops;			/* the result of the last search */
	struct cs_node *next_reached;	/* the order in which that search reached the nodes */
};

/* One end of a connection. The reader sets all but @peer. */
struct cs_endpoint {
	struct cs_endpoint *next;
	struct fwnode_handle *fwnode;
	struct cs_node *node;
	u32 port;
	bool is_input;
	bool may_share;			/* an input behind a funnel that has no node */
	bool has_remote;		/* the firmware names another end... */
	struct cs_endpoint *remote;	/* ...which is this one, or NULL if it is no endpoint */
	bool has_filter;		/* the output passes the trace of only one source... */
	const struct cs_node *filter;	/* ...which is this one, or NULL if it is no node */
	struct cs_endpoint *peer;	/* the other end, if the connection is sound */
};

/* Each error is reported with the one or two things in its comment. */
enum cs_graph_error {
	CS_GRAPH_DANGLING,	/* an endpoint whose remote is no endpoint */
	CS_GRAPH_DIRECTION,	/* an endpoint, and its remote of the same direction */
	CS_GRAPH_ONE_WAY,	/* an endpoint, and its remote that does not point back */
	CS_GRAPH_UNANSWERED,	/* the same, where the connection is clear enough to use */
	CS_GRAPH_PORT_TAKEN,	/* an endpoint, and the one that has its port */
	CS_GRAPH_CYCLE,		/* an output and an input, whose connection is cut */
	CS_GRAPH_SHARED_CPU,	/* a source, and the first that names its CPU */
	CS_GRAPH_NO_SINK,	/* a source, and the farthest node that it reaches */
	CS_GRAPH_DISABLED,	/* a source without a sink, and a disabled node in its way */
	CS_GRAPH_TOO_LONG,	/* the node where a path of too many hops begins */
	CS_GRAPH_TOO_MANY,	/* the first node beyond CS_MAX_DEVICES */
};

/* Flags of a search. */
#define CS_UPSTREAM	1	/* go against the flow of trace */
#define CS_REGISTERED	2	/* pass only registered devices that take trace, to CS_MAX_HOPS */

/* All nodes, in the firmware's order. */
extern struct cs_node *cs_nodes;

#define for_each_cs_node(node) \
	for (struct cs_node *__n = cs_nodes; ((node) = __n); __n = __n->next)
#define for_each_cs_endpoint(endpoint, node) \
	for (struct cs_endpoint *__e = (node)->endpoints; ((endpoint) = __e); __e = __e->next)

/* graph.c */
struct cs_node *cs_graph_find_node(const struct fwnode_handle *fwnode);
void cs_graph_cut(struct cs_endpoint *endpoint);
void cs_graph_spread(const struct cs_node *source, unsigned int flags);
void cs_graph_search(struct cs_node *start, const struct cs_node *source, unsigned int flags);
int cs_graph_find_path(const struct cs_node *source, struct cs_node *sink,
		       const struct cs_endpoint *outputs[CS_MAX_HOPS]);
unsigned int cs_graph_count_namers(const struct cs_endpoint *named, bool inputs);

/* ids.c */
void cs_graph_assign_ids(void);
bool cs_graph_id_is_clear(const struct cs_node *source, struct cs_node *sink);

/* nodes.c */
struct cs_node *cs_node_create(struct fwnode_handle *fwnode, bool enabled);
struct cs_endpoint *cs_endpoint_create(struct cs_node *node, struct fwnode_handle *fwnode,
				       size_t size);
struct cs_node *cs_node_create_trbe(struct cs_node *ete, struct fwnode_handle *fwnode);
void cs_graph_free(void);

/* validate.c */
void cs_graph_validate(void);

/* report.c */
void cs_graph_report(enum cs_graph_error error, struct fwnode_handle *at,
		     struct fwnode_handle *other);

/* of.c */
extern bool cs_has_etm3;
int cs_of_read_graph(void);
int cs_of_cpu_named_by(const struct fwnode_handle *fwnode);
bool cs_of_find_region(phys_addr_t *start, phys_addr_t *size);

#endif
