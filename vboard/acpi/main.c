// SPDX-License-Identifier: GPL-2.0
/*
 * graft BASE TABLE VALUES: make a board of the DTB BASE and the DSDT TABLE, for which acpiexec
 * has printed VALUES. Write its device tree to board.dts and its ACPI tables to the file "tables",
 * and say on standard error what had to change, or else what is wrong.
 */

#include <string.h>

#include "graft.h"

static char *load(const char *path, size_t *size)
{
	GError *error = NULL;
	char *contents;

	if (!g_file_get_contents(path, &contents, size, &error))
		refuse("%s", error->message);
	return contents;
}

static void save(const char *path, const void *contents, size_t size)
{
	GError *error = NULL;

	if (!g_file_set_contents(path, contents, size, &error))
		refuse("%s", error->message);
}

static void check_header(const uint8_t *table, size_t size)
{
	uint32_t stated;
	uint8_t sum = 0;

	if (size >= 4 && !memcmp(table, "SSDT", 4))
		refuse("it is an SSDT, which only adds to a DSDT: give the DSDT");
	if (size < 4 || memcmp(table, "DSDT", 4))
		refuse("it is not AML: it does not start with the signature DSDT");
	if (size < HEADER_SIZE)
		refuse("it is cut short, within its header");
	memcpy(&stated, table + 4, sizeof(stated));
	stated = GUINT32_FROM_LE(stated);
	if (stated < HEADER_SIZE || size < stated)
		refuse("it is cut short or damaged: it has %zu bytes, and its header says %u", size,
		       stated);
	while (stated--)
		sum += table[stated];
	if (sum)
		refuse("it is damaged: its checksum is wrong");
}

/* Whether the table has a trace device, other than the ETEs of CPUs that were added. */
static bool has_own_parts(void)
{
	FOR_EACH(struct node, part, parts)
		if (!part->parent->is_added)
			return true;
	return false;
}

int main(int argc, char **argv)
{
	GByteArray *tables;
	uint8_t *table;
	GString *tree;
	size_t size;

	if (argc != 4)
		refuse("usage: graft BASE TABLE VALUES");
	read_base(load(argv[1], NULL));
	table = (uint8_t *)load(argv[2], &size);
	check_header(table, size);
	read_namespace(load(argv[3], NULL));

	find_cpus();
	find_parts();
	if (!has_own_parts() && !property(cpus->pdata[0], "vboard,no-trace"))
		refuse("it has no CoreSight device");
	place_resources();
	lay_wires();

	tables = write_tables(table);
	tree = write_tree(tables->len);
	save("tables", tables->data, tables->len);
	save("board.dts", tree->str, tree->len);
	print_notes();
	return 0;
}
