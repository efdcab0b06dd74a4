// SPDX-License-Identifier: GPL-2.0
/* Dividing an image into functions, and naming them. */
#define HAVE_DECL_BASENAME 1
#include <inttypes.h>
#include <libiberty/demangle.h>
#include <search.h>
#include <sys/param.h>

/* libiberty has one too. */
#undef ARRAY_SIZE
#include "code/image.h"

struct candidate {
	struct function function;
	int rank;
};

static DECLARE_ARRAY(struct candidate, candidates);
static const char *watched;

static char *demangle(const char *symbol, int options)
{
	char *bare = format("%.*s", (int)strcspn(symbol, "@"), symbol);
	char *plain = cplus_demangle(bare, options | DMGL_ANSI | DMGL_AUTO);

	if (!plain)
		return bare;
	free(bare);
	return plain;
}

/* Return @symbol as C++ or Rust source has it, and without its version. */
const char *demangled(const char *symbol)
{
	return demangle(symbol, DMGL_PARAMS);
}

/* From now on, mark the functions that have @name, as a symbol or with or without parameters. */
void functions_watch(const char *name)
{
	watched = name;
}

/* The compiler calls its copies of a function by names such as name.constprop.0. */
static bool is_watched(const char *symbol)
{
	size_t length = strlen(watched);
	char *name;
	bool is_same;

	if (starts_with(symbol, watched) && strchr("@.", symbol[length]))
		return !strstr(symbol + length, ".cold") && !strstr(symbol + length, ".part");
	if (!starts_with(symbol, "_Z") && !starts_with(symbol, "_R"))
		return false;
	name = demangle(symbol, strchr(watched, '(') ? DMGL_PARAMS : 0);
	is_same = !strcmp(name, watched) && !strstr(symbol, ".cold");
	free(name);
	return is_same;
}

static bool is_setjmp(const char *symbol)
{
	symbol += strspn(symbol, "_");
	return starts_with(symbol, "setjmp") || starts_with(symbol, "sigsetjmp") ||
	       starts_with(symbol, "getcontext");
}

static void add_candidate(const struct function *function, int rank)
{
	*PUSH(candidates) = (struct candidate){ *function, rank };
}

static int compare_candidates(const void *a, const void *b)
{
	const struct candidate *first = a, *second = b;

	return COMPARE(first->function.start, second->function.start) ?:
	       COMPARE(second->rank, first->rank) ?:
	       strcmp(first->function.symbol ?: "", second->function.symbol ?: "");
}

/* Add what another name or entry for the same address says. */
static void merge(struct function *function, const struct function *other)
{
	if (function->end == function->start)
		function->end = other->end;
	function->lsda = function->lsda ?: other->lsda;
	if (!other->symbol)
		return;
	function->is_watched |= watched && is_watched(other->symbol);
	function->is_setjmp |= is_setjmp(other->symbol);
}

static void add_hole(struct image *image, uint64_t start, uint64_t end)
{
	if (start < end)
		*PUSH(image->functions) = (struct function){
			.image = image, .start = start, .end = end, .is_hole = true,
			.isa = image->is_32_bit ? ISA_T32 : ISA_A64,
		};
}

/* End the last function by @end, and fill the space up to there. */
static void end_last(struct image *image, uint64_t end)
{
	struct function *last = image->functions.count ? LAST(image->functions) : NULL;

	if (last && (last->end <= last->start || last->end > end))
		last->end = end;
	add_hole(image, last ? last->end : 0, end);
}

static void take_candidate(struct image *image, const struct function *next)
{
	struct function *last = image->functions.count ? LAST(image->functions) : NULL;
	const char *symbol = next->symbol ?: "";
	size_t size;

	if (last && last->start == next->start) {
		merge(last, next);
		return;
	}
	/* A label or an entry for the unwinder within a function is no function. */
	if (last && next->start < last->end && !next->is_stub &&
	    (!next->symbol || next->end == next->start))
		return;
	if (!image_bytes(image, next->start, &size))
		return;
	end_last(image, next->start);
	last = PUSH(image->functions);
	*last = *next;
	last->image = image;
	last->is_cold = strstr(symbol, ".cold");
	merge(last, next);
	if (strstr(symbol, "_veneer") || strstr(symbol, "_from_thumb") ||
	    strstr(symbol, "_from_arm")) {
		last->is_stub = true;
		last->symbol = NULL;
	}
}

static void read_functions(struct image *image)
{
	if (image->has_functions)
		return;
	image->has_functions = true;
	candidates.count = 0;
	read_symbols(image, add_candidate);
	if (image->module)
		read_unwind_table(image, add_candidate);
	SORT(candidates, compare_candidates);
	for_each(candidate, candidates)
		take_candidate(image, &candidate->function);
	end_last(image, UINT64_MAX);
}

/* Whether @image has a function of the name that is watched, or calls one through its PLT. */
bool functions_have_watched(struct image *image)
{
	read_functions(image);
	for_each(function, image->functions)
		if (function->is_watched)
			return true;
	return false;
}

/* Return the function or the hole that has @address. */
struct function *function_at(struct image *image, uint64_t address)
{
	size_t n;

	read_functions(image);
	n = COUNT_BELOW(image->functions, start, address + 1);
	return &image->functions.at[MAX(n, 1) - 1];
}

/* Return what a call to @block is to be named after. In a hole, that is its own address. */
struct function *function_entered(struct block *block)
{
	if (!block->function->is_hole)
		return block->function;
	if (!block->entered) {
		block->entered = allocate(1, sizeof(*block->entered));
		block->entered->image = block->function->image;
		block->entered->start = block->start;
	}
	return block->entered;
}

static int compare_labels(const void *a, const void *b)
{
	return strcmp(((const struct function *)a)->name, ((const struct function *)b)->name);
}

/* Return the one function that is only the @name of something else, such as a gap. */
struct function *function_label(const char *name)
{
	static void *labels;
	struct function wanted = { .name = name }, *label;
	struct function **found = tfind(&wanted, &labels, compare_labels);

	if (found)
		return *found;
	label = allocate(1, sizeof(*label));
	label->name = format("%s", name);
	tsearch(label, &labels, compare_labels);
	return label;
}

/* Return the name for people. It may hold any bytes. */
const char *function_name(struct function *function)
{
	if (!function->name && function->symbol)
		function->name = demangled(function->symbol);
	if (!function->name)
		function->name = format("%s+0x%" PRIx64, function->image->name, function->start);
	return function->name;
}
