// SPDX-License-Identifier: GPL-2.0
/* Encoding AML, as chapter 20 of the ACPI specification defines it. */

#include <string.h>

#include "graft.h"

#define NAME_OP		0x08
#define BYTE_PREFIX	0x0a
#define DWORD_PREFIX	0x0c
#define STRING_PREFIX	0x0d
#define QWORD_PREFIX	0x0e
#define SCOPE_OP	0x10
#define BUFFER_OP	0x11
#define PACKAGE_OP	0x12
#define VAR_PACKAGE_OP	0x13
#define METHOD_OP	0x14
#define MULTI_NAME	0x2f
#define EXT_PREFIX	0x5b
#define ARG0_OP		0x68
#define DEVICE_OP	0x82
#define RETURN_OP	0xa4

/* A name that resolves to nothing */
#define UNRESOLVED	"\\_NIL"

void put(GByteArray *out, uint64_t value, unsigned int bytes)
{
	for (; bytes--; value >>= 8)
		g_byte_array_append(out, &(uint8_t){ value }, 1);
}

void put_bytes(GByteArray *out, const void *bytes, size_t size)
{
	g_byte_array_append(out, bytes, size);
}

/* The length that follows @opcode counts its own bytes, of which the first gives their number. */
static void put_sized(GByteArray *out, uint8_t opcode, GByteArray *head, GByteArray *body)
{
	size_t size = head->len + body->len;
	unsigned int more = 0;

	while (size + 1 + more >= (more ? 0x10U << 8 * more : 0x40))
		more++;
	size += 1 + more;
	put(out, opcode, 1);
	put(out, more ? more << 6 | (size & 0xf) : size, 1);
	put(out, size >> 4, more);
	put_bytes(out, head->data, head->len);
	put_bytes(out, body->data, body->len);
	g_byte_array_unref(head);
	g_byte_array_unref(body);
}

static GByteArray *named(const char *name)
{
	return g_byte_array_append(g_byte_array_new(), (const uint8_t *)name, 4);
}

void put_integer(GByteArray *out, uint64_t integer)
{
	if (integer <= UINT8_MAX) {
		put(out, BYTE_PREFIX, 1);
		put(out, integer, 1);
	} else if (integer <= UINT32_MAX) {
		put(out, DWORD_PREFIX, 1);
		put(out, integer, 4);
	} else {
		put(out, QWORD_PREFIX, 1);
		put(out, integer, 8);
	}
}

void put_string(GByteArray *out, const char *string)
{
	put(out, STRING_PREFIX, 1);
	put_bytes(out, string, strlen(string) + 1);
}

void put_name(GByteArray *out, const char *name)
{
	put(out, NAME_OP, 1);
	put_bytes(out, name, 4);
}

void put_buffer(GByteArray *out, GByteArray *body)
{
	GByteArray *head = g_byte_array_new();

	put_integer(head, body->len);
	put_sized(out, BUFFER_OP, head, body);
}

void put_package(GByteArray *out, unsigned int count, GByteArray *body)
{
	GByteArray *head = g_byte_array_new();

	if (count > UINT8_MAX)
		put_integer(head, count);
	else
		put(head, count, 1);
	put_sized(out, count > UINT8_MAX ? VAR_PACKAGE_OP : PACKAGE_OP, head, body);
}

void put_scope(GByteArray *out, const char *name, GByteArray *body)
{
	put_sized(out, SCOPE_OP, named(name), body);
}

void put_device(GByteArray *out, const char *name, GByteArray *body)
{
	put(out, EXT_PREFIX, 1);
	put_sized(out, DEVICE_OP, named(name), body);
}

void put_echo_method(GByteArray *out, const char *name, unsigned int arguments)
{
	GByteArray *body = g_byte_array_new();

	put(body, arguments, 1);
	put(body, RETURN_OP, 1);
	put(body, ARG0_OP + arguments - 1, 1);
	put_sized(out, METHOD_OP, named(name), body);
}

static void put_path(GByteArray *out, const struct node *node, unsigned int below)
{
	if (node->parent) {
		put_path(out, node->parent, below + 1);
		put_bytes(out, node->name, 4);
	} else {
		put(out, '\\', 1);
		put(out, MULTI_NAME, 1);
		put(out, below, 1);
	}
}

/* Elements without a value can be left out at the end. Elsewhere they were unresolved names. */
static void put_elements(GByteArray *out, const struct value *package)
{
	GByteArray *body = g_byte_array_new();
	unsigned int count = package->elements->len;

	while (count && is_a(element(package, count - 1), NOTHING))
		count--;
	for (unsigned int i = 0; i < count; i++)
		put_value(body, element(package, i));
	put_package(out, package->elements->len, body);
}

void put_value(GByteArray *out, const struct value *value)
{
	switch (value->type) {
	case INTEGER:
		put_integer(out, value->integer);
		break;
	case STRING:
		put_string(out, value->string);
		break;
	case BUFFER:
		put_buffer(out, g_byte_array_append(g_byte_array_new(), value->buffer->data,
						    value->buffer->len));
		break;
	case PACKAGE:
		put_elements(out, value);
		break;
	case REFERENCE:
		put_path(out, value->target, 0);
		break;
	case NOTHING:
		put_bytes(out, UNRESOLVED, strlen(UNRESOLVED));
		break;
	}
}
