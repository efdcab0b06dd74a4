// SPDX-License-Identifier: GPL-2.0
/* From an address to the source, through the functions that were inlined there. */
#include <dwarf.h>

#include "code/image.h"

/* Return the name of a function's entry in DWARF, or NULL. */
const char *name_of_die(Dwarf_Die *die)
{
	Dwarf_Attribute attribute;
	const char *symbol = dwarf_formstring(dwarf_attr_integrate(die, DW_AT_linkage_name,
								   &attribute));

	return symbol ? demangled(symbol) : dwarf_diename(die);
}

/* Remove each . and .. that can be removed from @path, so that one file has one name. */
static char *simplified(char *path)
{
	char *found;

	while ((found = strstr(path, "/./")))
		memmove(found, found + 2, strlen(found + 2) + 1);
	while (*path == '/' && (found = strstr(path, "/../"))) {
		char *parent = memrchr(path, '/', found - path) ?: path;

		memmove(parent, found + 3, strlen(found + 3) + 1);
	}
	return path;
}

/* Return the whole path of a @file that @unit names, or NULL for NULL. */
char *source_path(Dwarf_Die *unit, const char *file)
{
	Dwarf_Attribute attribute;
	const char *directory = dwarf_formstring(dwarf_attr(unit, DW_AT_comp_dir, &attribute));

	if (!file)
		return NULL;
	if (*file == '/' || !directory || starts_with(file, directory))
		return simplified(format("%s", file));
	return simplified(format("%s/%s", directory, file));
}

/* Return the file, as @unit names it, and the line at which a function was @inlined. */
struct source_place call_site_of(Dwarf_Die *unit, Dwarf_Die *inlined)
{
	Dwarf_Attribute attribute;
	Dwarf_Word file, line;
	Dwarf_Files *files;

	if (dwarf_formudata(dwarf_attr(inlined, DW_AT_call_file, &attribute), &file) ||
	    dwarf_formudata(dwarf_attr(inlined, DW_AT_call_line, &attribute), &line) ||
	    dwarf_getsrcfiles(unit, &files, NULL))
		return (struct source_place){};
	return (struct source_place){ .file = dwarf_filesrc(files, file, NULL, NULL),
				      .line = line };
}

/* dwarf_getscopes() leaves the code at the first inlined function, and goes on in its source. */
static int scopes_at(Dwarf_Die *unit, uint64_t address, Dwarf_Die **scopes)
{
	Dwarf_Die *lexical;
	int count = dwarf_getscopes(unit, address, &lexical);

	*scopes = NULL;
	if (count <= 0)
		return 0;
	count = dwarf_getscopes_die(lexical, scopes);
	free(lexical);
	return count;
}

/*
 * Fill @places for @address: the innermost inlined function first, and the one that has the
 * code last. Returns their number, which is from 1 to @most.
 */
size_t places_at(struct image *image, uint64_t address, struct source_place *places, size_t most)
{
	Dwarf_Addr bias = 0;
	Dwarf_Die *unit = dwfl_module_addrdie(image->module, address, &bias), *scopes = NULL;
	Dwarf_Line *line = unit ? dwarf_getsrc_die(unit, address - bias) : NULL;
	int nr_scopes = unit ? scopes_at(unit, address - bias, &scopes) : 0;
	size_t count = 0;

	places[0] = (struct source_place){};
	if (line && !dwarf_lineno(line, &places[0].line))
		places[0].file = source_path(unit, dwarf_linesrc(line, NULL, NULL));
	for (int i = 0; i < nr_scopes && count + 1 < most; i++) {
		if (dwarf_tag(&scopes[i]) == DW_TAG_subprogram)
			break;
		if (dwarf_tag(&scopes[i]) != DW_TAG_inlined_subroutine)
			continue;
		places[count++].function = name_of_die(&scopes[i]) ?: "?";
		places[count] = call_site_of(unit, &scopes[i]);
		places[count].file = source_path(unit, places[count].file);
	}
	places[count].function = function_name(function_at(image, address));
	free(scopes);
	return count + 1;
}
