// SPDX-License-Identifier: GPL-2.0
/* Adding up tallies, and writing them as lcov's tracefile. */
#include <inttypes.h>

#include "answers/coverage.h"
#include "text.h"

static DECLARE_ARRAY(struct tally, tallies);

static int compare_tallies(const void *a, const void *b)
{
	const struct tally *first = a, *second = b;

	return (first->file == second->file ? 0 : strcmp(first->file, second->file)) ?:
	       COMPARE(first->kind, second->kind) ?:
	       (first->name ? strcmp(first->name, second->name) : 0) ?:
	       COMPARE(first->line, second->line) ?: COMPARE(first->index, second->index);
}

static void add_up(void)
{
	size_t kept = 0;

	SORT(tallies, compare_tallies);
	for_each(tally, tallies) {
		if (kept && !compare_tallies(&tallies.at[kept - 1], tally)) {
			tallies.at[kept - 1].count += tally->count;
			tallies.at[kept - 1].taken += tally->taken;
		} else {
			tallies.at[kept++] = *tally;
		}
	}
	tallies.count = kept;
}

/* Keep a copy of @tally. */
void lcov_add(const struct tally *tally)
{
	static size_t limit = 1 << 20;

	*PUSH(tallies) = *tally;
	if (tallies.count < limit)
		return;
	add_up();
	limit += tallies.count;
}

static bool has_name(const struct tally *tally, const struct tally *other)
{
	return other >= tallies.at && other < tallies.at + tallies.count && other->name &&
	       other->file == tally->file && !strcmp(other->name, tally->name);
}

/* Each function and each branch has a line. */
static struct tally *line_of(const struct tally *tally)
{
	struct tally wanted = { .file = tally->file, .kind = TALLY_LINE, .line = tally->line };

	return bsearch(&wanted, tallies.at, tallies.count, sizeof(wanted), compare_tallies);
}

static void mark_functions(void)
{
	for_each(tally, tallies)
		if (tally->kind == TALLY_FUNCTION && tally->count)
			line_of(tally)->has_function_that_ran = true;
	/* lcov passes over lambdas when it looks for the next function. */
	for_each(tally, tallies)
		if (tally->kind == TALLY_FUNCTION && strstr(tally->name, "{lambda("))
			line_of(tally)->has_lambda = true;
}

/*
 * lcov takes a function to reach up to the next, and refuses one that did not run if a line in
 * it did. Return what keeps it from that: the function's last line and a comma, or nothing.
 */
static const char *end_of(const struct tally *function)
{
	const struct tally *line = line_of(function);

	if (line->count)
		return "";
	while (line < LAST(tallies) && line[1].kind == TALLY_LINE && line[1].file == line->file) {
		line++;
		if (line->count && line->has_function_that_ran && !line->has_lambda)
			break;
		if (line->count)
			return format("%d,", line[-1].line);
	}
	return "";
}

/* Lambdas may share a name, which lcov does not allow. */
static void put_function(FILE *stream, const struct tally *tally)
{
	bool is_shared = has_name(tally, tally - 1) || has_name(tally, tally + 1);
	char *name = printable(is_shared ? format("%s at line %d", tally->name, tally->line) :
					   tally->name);

	fprintf(stream, "FN:%d,%s%s\nFNDA:%" PRIu64 ",%s\n", tally->line, end_of(tally), name,
		tally->count, name);
	free(name);
}

/* Branch 0 of each is the way on, and branch 1 is the one taken. */
static void put_branch(FILE *stream, const struct tally *tally, struct totals *totals)
{
	const uint64_t ways[] = { tally->count - tally->taken, tally->taken };

	for (int way = 0; way < 2; way++) {
		fprintf(stream, "BRDA:%d,%u,%d,", tally->line, tally->index, way);
		fprintf(stream, tally->count ? "%" PRIu64 "\n" : "-\n", ways[way]);
		totals->found[TALLY_BRANCH]++;
		totals->hit[TALLY_BRANCH] += !!ways[way];
	}
}

/* lcov refuses a line that ran if it has branches and none ran, and likewise for functions. */
static bool is_refused(const struct tally *tally)
{
	if (tally->kind == TALLY_LINE || !line_of(tally)->count)
		return false;
	if (tally->kind == TALLY_FUNCTION)
		return !line_of(tally)->has_function_that_ran;
	for (const struct tally *each = tally - tally->index;
	     each < tallies.at + tallies.count && each->file == tally->file &&
	     each->line == tally->line; each++)
		if (each->count)
			return false;
	return true;
}

/* Write the record of the file that @tally has, and return the first tally of the next. */
static const struct tally *put_file(FILE *stream, const struct tally *tally, struct totals *sum)
{
	static const char *const keys[] = { "FN", "L", "BR" };
	const char *file = tally->file;
	struct totals totals = {};

	fprintf(stream, "SF:%s\n", printable(file));
	for (; tally < tallies.at + tallies.count && tally->file == file; tally++) {
		if (is_refused(tally))
			continue;
		if (tally->kind == TALLY_BRANCH) {
			put_branch(stream, tally, &totals);
			continue;
		}
		if (tally->kind == TALLY_FUNCTION)
			put_function(stream, tally);
		else
			fprintf(stream, "DA:%d,%" PRIu64 "\n", tally->line, tally->count);
		totals.found[tally->kind]++;
		totals.hit[tally->kind] += !!tally->count;
	}
	for (int kind = 0; kind < NR_TALLY_KINDS; kind++) {
		fprintf(stream, "%sF:%" PRIu64 "\n%sH:%" PRIu64 "\n", keys[kind],
			totals.found[kind], keys[kind], totals.hit[kind]);
		sum->found[kind] += totals.found[kind];
		sum->hit[kind] += totals.hit[kind];
	}
	fputs("end_of_record\n", stream);
	return tally;
}

/* Write all that lcov_add() was given, and return how much that is. */
struct totals lcov_write(FILE *stream, bool is_partial)
{
	struct totals totals = {};

	add_up();
	mark_functions();
	for (const struct tally *tally = tallies.at; tally < tallies.at + tallies.count;) {
		fprintf(stream, "TN:%s\n", is_partial ? "partial" : "");
		tally = put_file(stream, tally, &totals);
	}
	return totals;
}
