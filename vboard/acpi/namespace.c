// SPDX-License-Identifier: GPL-2.0
/*
 * Reading what acpiexec prints for its commands "namespace" and "all NAME".
 *
 * A reference is printed with only the last part of its path, but also with the address of its
 * node, and the listing of the namespace has those addresses.
 */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "graft.h"

#define MAX_DEPTH	32
#define MAX_ELEMENTS	65536

const char *const object_names[NR_OBJECTS] = {
	[HID] = "_HID", [CID] = "_CID", [UID] = "_UID", [STA] = "_STA", [CCA] = "_CCA",
	[CRS] = "_CRS", [DSD] = "_DSD",
};

struct node *root;

static GHashTable *by_address;
static char *unread;

/* Return the next line without its indentation, or NULL at the end. */
static char *next_line(void)
{
	char *line = strsep(&unread, "\n");

	return line ? line + strspn(line, " ") : NULL;
}

static char *need_line(void)
{
	char *line = next_line();

	if (!line)
		refuse("the interpreter did not get through it");
	return line;
}

/* Messages give paths as ASL does, without the underscores that pad a name. */
struct node *add_node(struct node *parent, const char *name)
{
	struct node *node = g_new0(struct node, 1);
	int len = 4;

	g_strlcpy(node->name, name, sizeof(node->name));
	while (len > 1 && node->name[len - 1] == '_')
		len--;
	node->parent = parent;
	node->children = g_ptr_array_new();
	node->links = g_ptr_array_new();
	if (parent) {
		node->path = g_strdup_printf("%s%s%.*s", parent->path, parent->parent ? "." : "",
					     len, name);
		g_ptr_array_add(parent->children, node);
	} else {
		node->path = g_strdup("\\");
	}
	return node;
}

struct node *find_child(const struct node *parent, const char *name)
{
	FOR_EACH(struct node, child, parent->children)
		if (!strncmp(child->name, name, 4))
			return child;
	return NULL;
}

static void read_nodes(void)
{
	struct node *last[MAX_DEPTH + 1] = { root };
	char name[5], type[16], address[24], *line;
	unsigned int depth;

	while (!g_str_has_prefix(need_line(), "ACPI Namespace"))
		;
	while (!g_str_has_prefix(line = need_line(), "Namespace node count")) {
		if (sscanf(line, "%u %4s %15s %23s", &depth, name, type, address) != 4)
			continue;
		if (depth >= MAX_DEPTH || !last[depth])
			refuse("its names are nested more than %d deep", MAX_DEPTH);
		last[depth + 1] = add_node(last[depth], name);
		last[depth + 1]->is_processor = g_str_equal(type, "Processor");
		last[depth]->had_idle_states |= g_str_equal(name, "_LPI");
		g_hash_table_insert(by_address, g_strdup(address), last[depth + 1]);
	}
}

/* The escapes are C's, but those in hexadecimal have exactly two digits. */
static char *read_string(const char *at)
{
	static const char letters[] = "abfnrtv", codes[] = "\a\b\f\n\r\t\v";
	GString *string = g_string_new("");
	unsigned int code;

	for (; *at && *at != '"'; at++) {
		if (*at != '\\' || !at[1])
			code = *at;
		else if (sscanf(++at, "x%2x", &code) == 1)
			at += strnlen(at + 1, 2);
		else
			code = strchr(letters, *at) ? codes[strchr(letters, *at) - letters] : *at;
		g_string_append_c(string, code);
	}
	return g_string_free(string, false);
}

/* A short buffer is on the line that announces it, whose rest is @line. */
static GByteArray *read_buffer(const char *line, unsigned int size)
{
	GByteArray *buffer = g_byte_array_new();

	while (buffer->len < size) {
		char *at = strchr(line, ':') ?: strchr(need_line(), ':');

		if (!at)
			refuse("the interpreter printed a buffer only in part");
		at++;
		for (int i = 0; i < 16 && buffer->len < size; i++)
			put(buffer, strtoul(at, &at, 16), 1);
		line = "";
	}
	return buffer;
}

static struct value *read_value(unsigned int depth)
{
	struct value *value = g_new0(struct value, 1);
	const char *line = need_line();
	unsigned int count;
	char address[24];

	if (sscanf(line, "[Integer] = %" G_GINT64_MODIFIER "x", &value->integer) == 1) {
		value->type = INTEGER;
	} else if (g_str_has_prefix(line, "[String]") && strchr(line, '"')) {
		value->type = STRING;
		value->string = read_string(strchr(line, '"') + 1);
	} else if (sscanf(line, "[Buffer] Length %x", &count) == 1) {
		value->type = BUFFER;
		value->buffer = read_buffer(line, count);
	} else if (sscanf(line, "[Object Reference] = %23s", address) == 1) {
		value->target = g_hash_table_lookup(by_address, address);
		value->type = value->target ? REFERENCE : NOTHING;
	} else if (sscanf(line, "[Package] Contains %u", &count) == 1) {
		if (depth > MAX_DEPTH || count > MAX_ELEMENTS)
			refuse("one of its packages is too large, or nested too deeply");
		value->type = PACKAGE;
		value->elements = g_ptr_array_new();
		while (count--)
			g_ptr_array_add(value->elements, read_value(depth + 1));
	}
	return value;
}

/* Return the node that has the object at @path, each of whose parts has four characters. */
static struct node *owner_of(const char *path)
{
	struct node *node = root;

	for (path++; node && strlen(path) > 5; path += 5)
		node = find_child(node, path);
	return node;
}

/* An object that fails to evaluate is there all the same, and has the type NOTHING. */
static void read_objects(enum object object)
{
	char path[5 * MAX_DEPTH + 2], status[8], *line;
	struct value **slot = NULL;

	while (!g_str_has_prefix(line = need_line(), "Evaluated ")) {
		if (*line == '\\' && sscanf(line, "%161s returned %7s", path, status) == 2) {
			struct node *node = owner_of(path);

			slot = node ? &node->objects[object] : NULL;
			if (slot)
				*slot = g_new0(struct value, 1);
		} else if (slot && g_str_has_prefix(line, "Evaluation of ")) {
			*slot = read_value(0);
		}
	}
}

void read_namespace(char *text)
{
	if (!strstr(text, "AML tables successfully acquired and loaded"))
		refuse("its AML is damaged: the interpreter cannot load it");
	unread = text;
	by_address = g_hash_table_new(g_str_hash, g_str_equal);
	root = add_node(NULL, "\\___");
	read_nodes();
	for (enum object object = 0; object < NR_OBJECTS; object++)
		read_objects(object);
}
