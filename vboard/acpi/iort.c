// SPDX-License-Identifier: GPL-2.0
/*
 * The IORT, as Arm's DEN0049 defines it. It has the board's SMMU, and a named component for each
 * device that has vboard,smmu-stream or vboard,address-bits.
 */

#include "graft.h"

#define STREAMS		4
#define USUAL_BITS	40

#define FIRST_NODE	48
#define NODE_HEADER	16
#define NAMED_COMPONENT	1
#define SMMU_V1_V2	3

#define MODEL_SMMU_V2	1
#define COHERENT_WALK	2
#define SMMU_INTERRUPTS	60

#define COHERENT_PATH	1
#define CACHEABLE	2
#define SINGLE_MAPPING	1
#define MAPPING_SIZE	20

int smmu_stream(const struct node *part)
{
	uint64_t stream = integer_property(part, "vboard,smmu-stream", STREAMS);

	if (!property(part, "vboard,smmu-stream"))
		return -1;
	if (stream >= STREAMS)
		refuse("%s: vboard,smmu-stream must be below %d", part->path, STREAMS);
	return stream;
}

static bool is_named_component(const struct node *part)
{
	return smmu_stream(part) >= 0 || property(part, "vboard,address-bits");
}

static unsigned int count_named_components(void)
{
	unsigned int count = 0;

	FOR_EACH(struct node, part, parts)
		count += is_named_component(part);
	return count;
}

bool needs_iort(void)
{
	return count_named_components();
}

/* If @mapped, the last bytes of @body are its one mapping. */
static void put_node(GByteArray *out, uint8_t type, GByteArray *body, bool mapped)
{
	put(out, type, 1);
	put(out, NODE_HEADER + body->len, 2);
	put(out, 1, 1);		/* revision */
	put(out, 0, 4);
	put(out, mapped, 4);
	put(out, mapped ? NODE_HEADER + body->len - MAPPING_SIZE : 0, 4);
	put_bytes(out, body->data, body->len);
}

/* Its first interrupt is the global one. Each has a word of flags, in which 0 means level. */
static void put_smmu(GByteArray *out)
{
	g_autoptr(GByteArray) body = g_byte_array_new();
	int node = base_find(-1, "arm,smmu-v2");

	put(body, base_block(node, 0).start, 8);
	put(body, base_block(node, 0).size, 8);
	put(body, MODEL_SMMU_V2, 4);
	put(body, COHERENT_WALK, 4);
	put(body, SMMU_INTERRUPTS, 4);
	put(body, STREAMS, 4);
	put(body, SMMU_INTERRUPTS + 16, 4);
	put(body, 0, 8);	/* no interrupts of a PMU */
	put(body, base_interrupt(node, 0), 8);
	put(body, 0, 8);	/* none for faults of configuration */
	for (int i = 1; i <= STREAMS; i++)
		put(body, base_interrupt(node, i), 8);
	put_node(out, SMMU_V1_V2, body, false);
}

/* Linux compares it as a string with a path whose every name has four characters. */
static void put_padded_path(GByteArray *out, const struct node *node)
{
	if (node->parent != root)
		put_padded_path(out, node->parent);
	put(out, node->parent == root ? '\\' : '.', 1);
	put_bytes(out, node->name, 4);
}

static void put_named_component(GByteArray *out, const struct node *part)
{
	g_autoptr(GByteArray) body = g_byte_array_new();
	bool coherent = is_coherent(part);

	put(body, 0, 4);	/* flags */
	put(body, coherent, 7);
	put(body, coherent ? COHERENT_PATH | CACHEABLE : 0, 1);
	put(body, integer_property(part, "vboard,address-bits", USUAL_BITS), 1);
	put_padded_path(body, part);
	put(body, 0, 4 - body->len % 4);
	if (smmu_stream(part) >= 0) {
		put(body, 0, 8);	/* no range of input IDs */
		put(body, smmu_stream(part), 4);
		put(body, FIRST_NODE, 4);
		put(body, SINGLE_MAPPING, 4);
	}
	put_node(out, NAMED_COMPONENT, body, smmu_stream(part) >= 0);
}

void put_iort(GByteArray *out)
{
	put(out, 1 + count_named_components(), 4);
	put(out, FIRST_NODE, 8);
	put_smmu(out);
	FOR_EACH(struct node, part, parts)
		if (is_named_component(part))
			put_named_component(out, part);
}
