// SPDX-License-Identifier: GPL-2.0
/* Looking into the values of a device's objects, whatever their shape. */

#include <string.h>

#include "graft.h"

#define UUID_SIZE	16

/* daffd814-6eba-4d8c-8a91-bc9bbf4aa301 */
static const uint8_t properties_uuid[UUID_SIZE] = {
	0x14, 0xd8, 0xff, 0xda, 0xba, 0x6e, 0x8c, 0x4d,
	0x8a, 0x91, 0xbc, 0x9b, 0xbf, 0x4a, 0xa3, 0x01,
};

/* ab02a46b-74c7-45a2-bd68-f7d344ef2153 */
static const uint8_t graphs_uuid[UUID_SIZE] = {
	0x6b, 0xa4, 0x02, 0xab, 0xc7, 0x74, 0xa2, 0x45,
	0xbd, 0x68, 0xf7, 0xd3, 0x44, 0xef, 0x21, 0x53,
};

struct value *new_integer(uint64_t integer)
{
	struct value value = { .type = INTEGER, .integer = integer };

	return g_memdup2(&value, sizeof(value));
}

struct value *new_string(const char *string)
{
	struct value value = { .type = STRING, .string = g_strdup(string) };

	return g_memdup2(&value, sizeof(value));
}

bool is_a(const struct value *value, unsigned int type)
{
	return value && value->type == type;
}

struct value *element(const struct value *package, unsigned int index)
{
	if (!is_a(package, PACKAGE) || index >= package->elements->len)
		return NULL;
	return package->elements->pdata[index];
}

bool has_id(const struct node *node, enum object object, const char *id)
{
	const struct value *ids = node->objects[object];

	for (unsigned int i = 0; element(ids, i); i++)
		if (is_a(element(ids, i), STRING) && g_str_equal(element(ids, i)->string, id))
			return true;
	return is_a(ids, STRING) && g_str_equal(ids->string, id);
}

static struct value *section(const struct node *node, const uint8_t uuid[UUID_SIZE])
{
	const struct value *dsd = node->objects[DSD], *key;

	for (unsigned int i = 0; (key = element(dsd, i)); i++)
		if (is_a(key, BUFFER) && key->buffer->len == UUID_SIZE &&
		    !memcmp(key->buffer->data, uuid, UUID_SIZE))
			return element(dsd, i + 1);
	return NULL;
}

struct value *properties(const struct node *node)
{
	return section(node, properties_uuid);
}

struct value *graphs(const struct node *node)
{
	return section(node, graphs_uuid);
}

struct value *property(const struct node *node, const char *name)
{
	const struct value *pair;

	for (unsigned int i = 0; (pair = element(properties(node), i)); i++)
		if (is_a(element(pair, 0), STRING) && g_str_equal(element(pair, 0)->string, name))
			return element(pair, 1);
	return NULL;
}

uint64_t integer_property(const struct node *node, const char *name, uint64_t fallback)
{
	const struct value *value = property(node, name);

	return is_a(value, INTEGER) ? value->integer : fallback;
}
