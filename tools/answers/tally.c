// SPDX-License-Identifier: GPL-2.0
/*
 * Counting an image's source, by its DWARF. A scope is one copy of a function, inlined or not.
 * Within a scope a line ran as often as its busiest instruction, and the scopes add up.
 */
#include <dwarf.h>
#include <search.h>
#include <sys/param.h>

#include "answers/coverage.h"

#define MAX_DEPTH	1000

/* A row of the line table. @file is NULL where a sequence ends. */
struct row {
	uint64_t address;
	const char *file;
	int line;
	unsigned int scope;
	bool is_statement;
};

/* What one instruction says of a line or a branch. */
struct sighting {
	struct tally tally;
	unsigned int scope;
	uint64_t address;
};

struct unit {
	struct image *image;
	Dwarf_Die *die;
	Dwarf_Addr bias;
	DECLARE_ARRAY(struct row, rows);
	DECLARE_ARRAY(struct sighting, sightings);
	unsigned int nr_scopes;
	const char *last_name, *last_path;
};

static int compare_text(const void *a, const void *b)
{
	return strcmp(a, b);
}

static const char *path_of(struct unit *unit, const char *name)
{
	static void *paths;
	char *path;

	if (!name || name == unit->last_name)
		return name ? unit->last_path : NULL;
	path = source_path(unit->die, name);
	unit->last_name = name;
	unit->last_path = *(char **)tsearch(path, &paths, compare_text);
	if (unit->last_path != path)
		free(path);
	return unit->last_path;
}

static void read_rows(struct unit *unit)
{
	Dwarf_Lines *lines;
	size_t count;

	if (dwarf_getsrclines(unit->die, &lines, &count))
		return;
	for (size_t n = 0; n < count; n++) {
		Dwarf_Line *line = dwarf_onesrcline(lines, n);
		struct row *row = PUSH(unit->rows);
		bool is_end = true;

		dwarf_lineaddr(line, &row->address);
		row->address += unit->bias;
		dwarf_lineno(line, &row->line);
		dwarf_linebeginstatement(line, &row->is_statement);
		dwarf_lineendsequence(line, &is_end);
		if (!is_end)
			row->file = path_of(unit, dwarf_linesrc(line, NULL, NULL));
	}
}

static void sight(struct unit *unit, struct tally tally, unsigned int scope, uint64_t address)
{
	if (tally.file && tally.line > 0)
		*PUSH(unit->sightings) = (struct sighting){ tally, scope, address };
}

static void sight_line(struct unit *unit, const char *file, int line, unsigned int scope,
		       uint64_t count)
{
	sight(unit,
	      (struct tally){ .file = file, .kind = TALLY_LINE, .line = line, .count = count },
	      scope, 0);
}

/* The linker leaves a function that it has dropped at address 0. */
static bool is_code(const struct unit *unit, uint64_t address)
{
	size_t size;

	return address && image_bytes(unit->image, address + unit->bias, &size);
}

/* Give the rows of @die to a new scope. Returns its entry, or 0 if it has no code. */
static uint64_t claim_rows(struct unit *unit, Dwarf_Die *die, bool *has_run)
{
	Dwarf_Addr base, start, end, entry = 0, stated;

	for (ptrdiff_t at = 0; (at = dwarf_ranges(die, at, &base, &start, &end)) > 0;) {
		if (!is_code(unit, start) || start >= end)
			continue;
		unit->nr_scopes += !entry;
		entry = entry ?: start;
		for (size_t n = COUNT_BELOW(unit->rows, address, start + unit->bias);
		     n < unit->rows.count && unit->rows.at[n].address < end + unit->bias; n++) {
			unit->rows.at[n].scope = unit->nr_scopes;
			*has_run = *has_run || count_at(unit->rows.at[n].address);
		}
	}
	if (entry && !dwarf_entrypc(die, &stated) && is_code(unit, stated))
		entry = stated;
	return entry ? entry + unit->bias : 0;
}

/* Returns the scope of what @die holds. A function may have been entered before the trace. */
static unsigned int take_function(struct unit *unit, Dwarf_Die *die, unsigned int outer)
{
	bool has_run = false;
	uint64_t entry = claim_rows(unit, die, &has_run);
	struct tally tally = { .kind = TALLY_FUNCTION, .count = count_at(entry) ?: has_run };
	struct source_place site;

	if (!entry)
		return outer;
	tally.file = path_of(unit, dwarf_decl_file(die));
	tally.name = name_of_die(die);
	if (tally.file && tally.name && !dwarf_decl_line(die, &tally.line) && tally.line > 0) {
		lcov_add(&tally);
		sight_line(unit, tally.file, tally.line, unit->nr_scopes, tally.count);
	}
	site = call_site_of(unit->die, die);
	sight_line(unit, path_of(unit, site.file), site.line, outer, tally.count);
	return unit->nr_scopes;
}

static void take_children(struct unit *unit, Dwarf_Die *parent, unsigned int scope, int depth)
{
	Dwarf_Die die;

	if (depth > MAX_DEPTH || dwarf_child(parent, &die))
		return;
	do {
		bool is_function = dwarf_tag(&die) == DW_TAG_subprogram ||
				   dwarf_tag(&die) == DW_TAG_inlined_subroutine;

		take_children(unit, &die, is_function ? take_function(unit, &die, scope) : scope,
			      depth + 1);
	} while (!dwarf_siblingof(&die, &die));
}

/* Look for conditional branches in the code from @row up to @end. */
static void take_branches(struct unit *unit, const struct row *row, uint64_t end)
{
	enum isa isa = function_at(unit->image, row->address)->isa;

	for (uint64_t address = row->address; address < end;) {
		const struct block *block = block_at(unit->image, address, isa);
		struct tally tally = { .file = row->file, .kind = TALLY_BRANCH, .line = row->line };

		if (block->kind == BLOCK_UNREADABLE || block->end > end)
			return;
		address = block->end;
		if (!block->is_conditional || block->kind < BLOCK_JUMP)
			continue;
		tally.count = count_at(last_of(block));
		tally.taken = taken_before(block->end);
		sight(unit, tally, row->scope, address);
		sight_line(unit, row->file, row->line, row->scope, !!tally.count);
	}
}

static int compare_sightings(const void *a, const void *b)
{
	const struct sighting *first = a, *second = b;

	return COMPARE((uintptr_t)first->tally.file, (uintptr_t)second->tally.file) ?:
	       COMPARE(first->tally.line, second->tally.line) ?:
	       COMPARE(first->tally.kind, second->tally.kind) ?:
	       COMPARE(first->scope, second->scope) ?: COMPARE(first->address, second->address) ?:
	       COMPARE(second->tally.count, first->tally.count);
}

static void add_sightings(struct unit *unit)
{
	unsigned int index = 0;

	SORT(unit->sightings, compare_sightings);
	for_each(each, unit->sightings) {
		struct tally *tally = &each->tally;
		bool is_first = each == unit->sightings.at || each[-1].scope != each->scope ||
				each[-1].tally.file != tally->file ||
				each[-1].tally.line != tally->line ||
				each[-1].tally.kind != tally->kind;

		index = is_first ? 0 : index + 1;
		tally->index = index;
		if (is_first || tally->kind == TALLY_BRANCH)
			lcov_add(tally);
	}
}

/* A unit in assembly language may have no functions. */
static bool take_unit(struct unit *unit)
{
	bool has_lines;

	read_rows(unit);
	take_children(unit, unit->die, 0, 0);
	for (size_t n = 0; n + 1 < unit->rows.count; n++) {
		const struct row *row = &unit->rows.at[n];

		if (!row->file || (unit->nr_scopes ? !row->scope : !is_code(unit, row->address)))
			continue;
		if (row->is_statement)
			sight_line(unit, row->file, row->line, row->scope, count_at(row->address));
		take_branches(unit, row, row[1].address);
	}
	add_sightings(unit);
	has_lines = unit->sightings.count;
	free(unit->rows.at);
	free(unit->sightings.at);
	return has_lines;
}

/* Give lcov_add() all of the source of @image. Returns false if it has no lines. */
bool tally_image(struct image *image)
{
	bool has_lines = false;
	Dwarf_Addr bias;

	counts_load(image);
	for (Dwarf_Die *die = NULL; (die = dwfl_module_nextcu(image->module, die, &bias));)
		has_lines |= take_unit(&(struct unit){ .image = image, .die = die, .bias = bias });
	return has_lines;
}
