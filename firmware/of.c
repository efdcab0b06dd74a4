// SPDX-License-Identifier: GPL-2.0
/*
 * Building the graph from the device tree. The tree is read whole, once, since an error
 * such as a cycle cannot be seen from any one node. No other file knows the tree.
 */
#include <linux/of.h>
#include <linux/of_graph.h>
#include <linux/of_reserved_mem.h>
#include <linux/property.h>
#include <linux/xarray.h>

#include "firmware/graph.h"

#define ETM3	"arm,coresight-etm3x"
#define ETM4	"arm,coresight-etm4x"
#define ETE	"arm,embedded-trace-extension"
#define TRBE	"arm,trace-buffer-extension"
#define CATU	"arm,coresight-catu"
#define ETB10	"arm,coresight-etb10"
#define TMC	"arm,coresight-tmc"
#define TPIU	"arm,coresight-tpiu"

/* Whether the tracers are ETMv3s or PTMs. Fixed at load. */
bool cs_has_etm3;

static const char *const sources[] = { ETM3, ETM4, "arm,coresight-etm4x-sysreg", ETE, NULL };
static const char *const sinks[] = { ETB10, TMC, NULL };

/* The drivers of these are on the AMBA bus only. */
static const char *const primecells[] = {
	CATU, ETB10, ETM3, ETM4, TMC, "arm,coresight-dynamic-funnel",
	"arm,coresight-dynamic-replicator", "arm,coresight-funnel", TPIU, NULL
};

static bool cs_of_has_child(const struct device_node *np, const char *name)
{
	struct device_node *child = of_get_child_by_name(np, name);

	of_node_put(child);
	return child;
}

/* Only the ID registers tell what a bare primecell is. */
static bool cs_of_is_bare(const struct device_node *np)
{
	return !of_property_match_string(np, "compatible", "arm,primecell");
}

/* Arm's trace components have the part numbers 0x9xx. */
static bool cs_of_has_trace_id(const struct device_node *np)
{
	u32 id;

	return !of_property_read_u32(np, "arm,primecell-periphid",
				     &id) && (id & 0x7ff00) == 0x3b900;
}

/* Whether @np has an input, and the bus may yet find it to be a sink. */
static bool cs_of_may_be_sink(const struct cs_node *node, struct device_node *np)
{
	struct cs_endpoint *endpoint;
	const char *first = "";

	of_property_read_string(np, "compatible", &first);
	if (!of_device_is_compatible(np, "arm,primecell") || strstarts(first, "qcom,") ||
	    of_device_compatible_match(np, primecells))
		return false;
	for_each_cs_endpoint(endpoint, node)
		if (endpoint->is_input)
			return true;
	return false;
}

static bool cs_of_is_trace_node(const struct device_node *np)
{
	struct property *property;
	const char *name;

	of_property_for_each_string(np, "compatible", property, name)
		if (strstr(name, ",coresight-") || !strcmp(name, ETE))
			return true;
	return cs_of_is_bare(np) || cs_of_has_trace_id(np) || cs_of_has_child(np, "in-ports") ||
	       cs_of_has_child(np, "out-ports");
}

/* Any CTCU filters its ETRs' trace: also one that is disabled, or that has no driver here. */
static bool cs_of_is_ctcu(const struct device_node *np)
{
	struct property *property;
	const char *name;

	of_property_for_each_string(np, "compatible", property, name)
		if (strstarts(name, "qcom,") && strstr(name, "-ctcu"))
			return true;
	return false;
}

static bool cs_of_is_available(const struct device_node *np)
{
	while (np && of_device_is_available(np))
		np = np->parent;
	return !np;
}

/* Whether a driver can bind to @np, which is available. If none can, say why. */
static bool cs_of_is_supported(struct device_node *np)
{
	if (!IS_ENABLED(CONFIG_ARM) && of_device_is_compatible(np, ETM3)) {
		pr_notice_once("%pOF: an ETMv3 or PTM needs a 32-bit kernel: ignoring all such nodes\n",
			       np);
		return false;
	}
	if (of_device_compatible_match(np, primecells) &&
	    !of_device_is_compatible(np, "arm,primecell")) {
		pr_warn("%pOF: ignored, because arm,primecell is not among its compatibles\n", np);
		return false;
	}
	return true;
}

/* Give @node the endpoints below @ports, which may be NULL, and drop the reference to @ports. */
static int cs_of_add_endpoints(struct cs_node *node, struct device_node *ports)
{
	struct cs_endpoint *endpoint;
	struct device_node *np = NULL;
	struct of_endpoint parsed;

	while (ports && of_graph_is_present(ports) &&
	       (np = of_graph_get_next_endpoint(ports, np))) {
		endpoint = cs_endpoint_create(node, of_fwnode_handle(np), sizeof(*endpoint));
		if (!endpoint)
			break;
		of_graph_parse_endpoint(np, &parsed);
		endpoint->port = parsed.port;
		/* The older binding, which shipped trees use, has no in-ports and out-ports. */
		endpoint->is_input = of_node_name_eq(ports, "in-ports") ||
				     of_property_read_bool(np, "slave-mode");
	}
	of_node_put(ports);
	of_node_put(np);
	return np ? -ENOMEM : 0;
}

/* The trees of some single cores date from when an ETMv3 needed no cpu property. */
static struct device_node *cs_of_get_cpu(const struct device_node *np)
{
	struct device_node *cpu = of_parse_phandle(np, "cpu", 0), *other;
	unsigned int count = 0;

	if (cpu || !of_device_is_compatible(np, ETM3))
		return cpu;
	for_each_of_cpu_node(other)
		count++;
	return count == 1 ? of_get_next_cpu_node(NULL) : NULL;
}

static void cs_of_read_cpu(struct cs_node *node, const struct device_node *np)
{
	struct device_node *cpu = cs_of_get_cpu(np);
	const __be32 *reg = of_get_property(cpu, "reg", NULL);

	node->cpu_fwnode = cpu ? of_fwnode_handle(cpu) : NULL;
	node->cpu = cpu ? of_cpu_node_to_id(cpu) : -ENODEV;
	if (cpu && !of_find_property(np, "cpu", NULL))
		node->cpu = 0;
	if (reg && node->cpu >= 0)
		node->mpidr = of_read_number(reg, of_n_addr_cells(cpu));
}

/* @trbe is the one device-tree node that stands for all TRBEs, or NULL. */
static int cs_of_add_node(struct device_node *np, struct device_node *trbe)
{
	struct cs_node *node = cs_node_create(of_fwnode_handle(np), cs_of_is_available(np));

	if (!node || cs_of_add_endpoints(node, of_node_get(np)) ||
	    cs_of_add_endpoints(node, of_get_child_by_name(np, "in-ports")) ||
	    cs_of_add_endpoints(node, of_get_child_by_name(np, "out-ports")))
		return -ENOMEM;
	cs_of_read_cpu(node, np);
	node->is_helper = cs_of_is_ctcu(np);
	if (!node->enabled || !cs_of_is_supported(np))
		return 0;

	/* CTIs and debug blocks name a CPU too, but have no ports. */
	node->is_source = node->cpu_fwnode &&
			  (node->endpoints || of_device_compatible_match(np, sources));
	node->is_sink = of_device_compatible_match(np, sinks) ||
			(cs_of_may_be_sink(node, np) && !node->is_source);
	node->is_helper |= !!of_device_is_compatible(np, CATU);
	node->is_trace_port = of_device_is_compatible(np, TPIU);
	cs_has_etm3 |= !!of_device_is_compatible(np, ETM3);
	if (trbe && node->is_source && of_device_is_compatible(np, ETE))
		return cs_node_create_trbe(node, of_fwnode_handle(trbe)) ? 0 : -ENOMEM;
	return 0;
}

/* Put each endpoint in @by_phandle, but those that were made up. Returns 0 or -ENOMEM. */
static int cs_of_index_endpoints(struct xarray *by_phandle)
{
	struct cs_endpoint *endpoint;
	struct cs_node *node;

	for_each_cs_node(node)
		for_each_cs_endpoint(endpoint, node)
			if (endpoint->fwnode != node->fwnode &&
			    xa_insert(by_phandle, to_of_node(endpoint->fwnode)->phandle, endpoint,
				      GFP_KERNEL) == -ENOMEM)
				return -ENOMEM;
	return 0;
}

/* Follow the phandles of @endpoint, now that all that they can name has been read. */
static void cs_of_resolve(struct cs_endpoint *endpoint, struct xarray *by_phandle)
{
	struct device_node *np = to_of_node(endpoint->fwnode), *source;
	phandle remote;

	if (!of_property_read_u32(np, "remote-endpoint", &remote) && remote) {
		endpoint->has_remote = true;
		endpoint->remote = xa_load(by_phandle, remote);
	}
	source = of_parse_phandle(np, "filter-source", 0);
	endpoint->has_filter = of_find_property(np, "filter-source", NULL);
	endpoint->filter = source ? cs_graph_find_node(of_fwnode_handle(source)) : NULL;
	of_node_put(source);
}

/*
 * Some trees leave out a funnel that needs no programming. They give one input several endpoints,
 * or have several tracers name one endpoint or one port number. Returns 0 or -ENOMEM.
 */
static int cs_of_share_input(struct cs_endpoint *output)
{
	struct cs_endpoint *named = output->remote, *input = named;

	if (output->is_input || !named || !named->is_input)
		return 0;
	if (output->node->is_source && named->remote != output &&
	    cs_graph_count_namers(named, false) > 1 && !cs_graph_count_namers(output, true)) {
		input = cs_endpoint_create(named->node, named->fwnode, sizeof(*input));
		if (!input)
			return -ENOMEM;
		input->port = named->port;
		input->is_input = true;
		input->has_remote = true;
		input->remote = output;
		output->remote = input;
	}
	input->may_share = output->node->is_source ||
			   of_get_child_count(to_of_node(input->fwnode)->parent) > 1;
	return 0;
}

/* Build the graph, for validation. Called at load, before any driver. Returns 0 or -ENOMEM. */
int cs_of_read_graph(void)
{
	struct cs_endpoint *endpoint;
	struct device_node *np, *trbe;
	struct xarray by_phandle;
	struct cs_node *node;
	int err;

	for_each_compatible_node(trbe, NULL, TRBE)
		if (cs_of_is_available(trbe))
			break;
	for_each_node_with_property(np, "compatible")
		if (cs_of_is_trace_node(np) && cs_of_add_node(np, trbe))
			break;
	of_node_put(trbe);
	of_node_put(np);

	xa_init(&by_phandle);
	err = np ? -ENOMEM : cs_of_index_endpoints(&by_phandle);
	for_each_cs_node(node)
		for_each_cs_endpoint(endpoint, node)
			cs_of_resolve(endpoint, &by_phandle);
	xa_destroy(&by_phandle);
	for_each_cs_node(node)
		for_each_cs_endpoint(endpoint, node)
			if (!err && endpoint->fwnode != node->fwnode)
				err = cs_of_share_input(endpoint);
	return err;
}

/* Return the CPU that the cpu property of @fwnode names, or a negative number. May sleep. */
int cs_of_cpu_named_by(const struct fwnode_handle *fwnode)
{
	struct device_node *np = of_parse_phandle(to_of_node(fwnode), "cpu", 0);
	int cpu = np ? of_cpu_node_to_id(np) : -ENODEV;

	of_node_put(np);
	return cpu;
}

/* Find the first region that a node calls tracedata, or return false. May sleep. */
bool cs_of_find_region(phys_addr_t *start, phys_addr_t *size)
{
	struct reserved_mem *reserved = NULL;
	struct device_node *np, *region;

	for_each_node_with_property(np, "memory-region-names") {
		region = of_parse_phandle(np, "memory-region",
					  of_property_match_string(np, "memory-region-names",
								   "tracedata"));
		reserved = region ? of_reserved_mem_lookup(region) : NULL;
		of_node_put(region);
		if (reserved)
			break;
	}
	of_node_put(np);
	if (reserved) {
		*start = reserved->base;
		*size = reserved->size;
	}
	return reserved;
}
