// SPDX-License-Identifier: GPL-2.0
/*
 * The connections in ACPI. Each device's _DSD lists its links, and a link names the device and
 * the port at its other end. Linux's own driver reads only the outputs, so those are what vendors
 * have tried: where two ends disagree, the output is right. Each function runs at load.
 */
#include <linux/slab.h>

#include "firmware/acpi.h"

static const guid_t graphs_guid =
	GUID_INIT(0xab02a46b, 0x74c7, 0x45a2, 0xbd, 0x68, 0xf7, 0xd3, 0x44, 0xef, 0x21, 0x53);
static const guid_t coresight_guid =
	GUID_INIT(0x3ecbc8b6, 0x1d0e, 0x4fb3, 0x81, 0x07, 0xe6, 0x27, 0xf8, 0x05, 0xc6, 0xcd);

/* The elements of the three kinds of package. */
enum { GRAPHS_REVISION, GRAPHS_COUNT, GRAPHS_FIRST };
enum { GRAPH_ID, GRAPH_UUID, GRAPH_COUNT, GRAPH_FIRST };
enum { LINK_PORT, LINK_FAR_PORT, LINK_FAR_DEVICE, LINK_IS_OUTPUT, LINK_SIZE };

/* One end of a link. */
struct cs_link {
	struct cs_endpoint endpoint;
	struct fwnode_handle fwnode;	/* only so that a message can name the link */
	char name[16];
	u32 port, far_port;		/* as the table has them */
	struct fwnode_handle *far;	/* the device at the other end, or NULL */
};

static struct cs_link *to_cs_link(struct cs_endpoint *endpoint)
{
	return container_of(endpoint, struct cs_link, endpoint);
}

static const char *cs_link_get_name(const struct fwnode_handle *fwnode)
{
	return container_of(fwnode, struct cs_link, fwnode)->name;
}

static const char *cs_link_get_prefix(const struct fwnode_handle *fwnode)
{
	return ":";
}

static struct fwnode_handle *cs_link_get_parent(const struct fwnode_handle *fwnode)
{
	return container_of(fwnode, struct cs_link, fwnode)->endpoint.node->fwnode;
}

static const struct fwnode_operations cs_link_ops = {
	.get_name = cs_link_get_name,
	.get_name_prefix = cs_link_get_prefix,
	.get_parent = cs_link_get_parent,
};

/* Tables number a lone port in different ways, and the number means nothing to the hardware. */
static u32 cs_link_wired_port(const struct cs_node *node, bool is_input, u32 port)
{
	if (is_input)
		return cs_node_has_id(node, CS_ACPI_FUNNEL) ||
		       cs_node_has_id(node, CS_ACPI_STATIC_FUNNEL) ? port : 0;
	return cs_node_has_id(node, CS_ACPI_REPLICATOR) ||
	       cs_node_has_id(node, CS_ACPI_STATIC_REPLICATOR) ? port : 0;
}

static struct cs_link *cs_link_create(struct cs_node *node, bool is_input, u32 port)
{
	struct cs_endpoint *endpoint = cs_endpoint_create(node, NULL, sizeof(struct cs_link));
	struct cs_link *link;

	if (!endpoint)
		return NULL;
	link = to_cs_link(endpoint);
	fwnode_init(&link->fwnode, &cs_link_ops);
	snprintf(link->name, sizeof(link->name), "%s%u", is_input ? "in" : "out", port);
	link->port = port;
	endpoint->fwnode = &link->fwnode;
	endpoint->is_input = is_input;
	endpoint->port = cs_link_wired_port(node, is_input, port);
	return link;
}

static bool cs_acpi_is_guid(const union acpi_object *object, const guid_t *guid)
{
	return object->type == ACPI_TYPE_BUFFER && object->buffer.length == sizeof(*guid) &&
	       !memcmp(object->buffer.pointer, guid, sizeof(*guid));
}

static bool cs_acpi_is_number(const union acpi_object *object, u64 least, u64 most)
{
	return object->type == ACPI_TYPE_INTEGER && object->integer.value >= least &&
	       object->integer.value <= most;
}

/* Return the number of elements of @object, or 0 if it is no package. */
static u32 cs_acpi_count(const union acpi_object *object)
{
	return object->type == ACPI_TYPE_PACKAGE ? object->package.count : 0;
}

static int cs_acpi_malformed(const struct cs_node *node, const char *part)
{
	if (node->enabled)
		pr_err("%pfw: malformed graph: its _DSD has a bad %s\n", node->fwnode, part);
	return 0;
}

static int cs_acpi_read_link(struct cs_node *node, const union acpi_object *package)
{
	const union acpi_object *fields = package->package.elements;
	struct acpi_device *far = NULL;
	struct cs_link *link;

	if (cs_acpi_count(package) != LINK_SIZE ||
	    !cs_acpi_is_number(&fields[LINK_PORT], 0, U32_MAX) ||
	    !cs_acpi_is_number(&fields[LINK_FAR_PORT], 0, U32_MAX) ||
	    !cs_acpi_is_number(&fields[LINK_IS_OUTPUT], 0, 1))
		return cs_acpi_malformed(node, "link");
	link = cs_link_create(node, !fields[LINK_IS_OUTPUT].integer.value,
			      fields[LINK_PORT].integer.value);
	if (!link)
		return -ENOMEM;

	if (fields[LINK_FAR_DEVICE].type == ACPI_TYPE_LOCAL_REFERENCE)
		far = acpi_fetch_acpi_dev(fields[LINK_FAR_DEVICE].reference.handle);
	link->far = far ? acpi_fwnode_handle(far) : NULL;
	link->far_port = fields[LINK_FAR_PORT].integer.value;
	link->endpoint.has_remote = true;
	return 0;
}

/* A wrong count is reported, and the elements that are there are used. */
static int cs_acpi_read_one_graph(struct cs_node *node, const union acpi_object *package)
{
	const union acpi_object *fields = package->package.elements;
	u32 count = cs_acpi_count(package);
	int err = 0;

	if (count < GRAPH_FIRST)
		return cs_acpi_malformed(node, "graph");
	if (!cs_acpi_is_guid(&fields[GRAPH_UUID], &coresight_guid))
		return 0;
	if (!cs_acpi_is_number(&fields[GRAPH_COUNT], count - GRAPH_FIRST, count - GRAPH_FIRST))
		cs_acpi_malformed(node, "count");
	for (u32 i = GRAPH_FIRST; !err && i < count; i++)
		err = cs_acpi_read_link(node, &fields[i]);
	return err;
}

static int cs_acpi_read_graphs(struct cs_node *node, const union acpi_object *package)
{
	const union acpi_object *fields = package->package.elements;
	u32 count = cs_acpi_count(package);
	int err = 0;

	if (count < GRAPHS_FIRST || !cs_acpi_is_number(&fields[GRAPHS_REVISION], 0, 0))
		return cs_acpi_malformed(node, "revision");
	if (!cs_acpi_is_number(&fields[GRAPHS_COUNT], count - GRAPHS_FIRST, count - GRAPHS_FIRST))
		cs_acpi_malformed(node, "count");
	for (u32 i = GRAPHS_FIRST; !err && i < count; i++)
		err = cs_acpi_read_one_graph(node, &fields[i]);
	return err;
}

/* Give @node an endpoint for each link in its _DSD, if it has one. Returns 0 or -ENOMEM. */
int cs_acpi_read_links(struct cs_node *node)
{
	struct acpi_buffer buffer = { ACPI_ALLOCATE_BUFFER };
	const union acpi_object *dsd;
	acpi_status status;
	int err = 0;

	status = acpi_evaluate_object_typed(ACPI_HANDLE_FWNODE(node->acpi_fwnode), "_DSD", NULL,
					    &buffer, ACPI_TYPE_PACKAGE);
	if (status == AE_NO_MEMORY)
		return -ENOMEM;
	if (ACPI_FAILURE(status))
		return status == AE_NOT_FOUND ? 0 : cs_acpi_malformed(node, "value");

	/* Its elements are pairs of a UUID and a package. */
	dsd = buffer.pointer;
	for (u32 i = 0; !err && i + 1 < dsd->package.count; i += 2)
		if (cs_acpi_is_guid(&dsd->package.elements[i], &graphs_guid))
			err = cs_acpi_read_graphs(node, &dsd->package.elements[i + 1]);
	ACPI_FREE(buffer.pointer);
	return err;
}

/* How well a link of the far device answers a link. Validation reports all but the first two. */
enum cs_fit { FIT_EXACT, FIT_OTHER_PORT, FIT_OTHER_DEVICE, FIT_SAME_DIRECTION, FIT_NONE };

static enum cs_fit cs_link_fit(const struct cs_link *near, const struct cs_link *far)
{
	bool points_back = far->far == near->endpoint.node->acpi_fwnode;

	if (far->endpoint.is_input == near->endpoint.is_input)
		return points_back ? FIT_SAME_DIRECTION : FIT_NONE;
	if (!points_back)
		return far->port == near->far_port ? FIT_OTHER_DEVICE : FIT_NONE;
	return far->port == near->far_port && far->far_port == near->port ? FIT_EXACT :
									    FIT_OTHER_PORT;
}

/* Give @near, which has no other end yet, the first that has this @fit. */
static void cs_link_pair(struct cs_link *near, struct cs_node *far_node, enum cs_fit fit)
{
	struct cs_endpoint *end = &near->endpoint, *far;

	for_each_cs_endpoint(far, far_node)
		if (far != end && cs_link_fit(near, to_cs_link(far)) == fit &&
		    (fit > FIT_OTHER_PORT || (!end->is_input && !far->remote)))
			break;
	end->remote = far;
	if (!far || fit > FIT_OTHER_PORT)
		return;

	far->remote = end;
	far->port = cs_link_wired_port(far_node, true, near->far_port);
	if (fit == FIT_OTHER_PORT && end->node->enabled && far_node->enabled)
		pr_warn("%pfw: ports disagree: %pfw has other numbers for the link; using those of the output\n",
			end->fwnode, far->fwnode);
}

/* @near has found no other end. An output gets the input that it names. */
static int cs_link_complete(struct cs_link *near, struct cs_node *far_node)
{
	struct cs_link *far;

	if (near->endpoint.is_input) {
		near->endpoint.has_remote = far_node->enabled;
		return 0;
	}
	far = cs_link_create(far_node, true, near->far_port);
	if (!far)
		return -ENOMEM;
	near->endpoint.remote = &far->endpoint;
	return 0;
}

/* Find the other end of each link, now that every node has been read. Returns 0 or -ENOMEM. */
int cs_acpi_pair_links(void)
{
	struct cs_node *node, *far_node;
	struct cs_endpoint *endpoint;
	struct cs_link *link;

	for (enum cs_fit fit = FIT_EXACT; fit <= FIT_NONE; fit++) {
		for_each_cs_node(node) {
			for_each_cs_endpoint(endpoint, node) {
				link = to_cs_link(endpoint);
				far_node = endpoint->remote ? NULL : cs_graph_find_node(link->far);
				if (far_node && fit != FIT_NONE)
					cs_link_pair(link, far_node, fit);
				else if (far_node && cs_link_complete(link, far_node))
					return -ENOMEM;
			}
		}
	}
	return 0;
}
