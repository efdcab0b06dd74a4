// SPDX-License-Identifier: GPL-2.0
/* Finding things by name. */
#include <search.h>
#include <string.h>

#include "lookup.h"

struct pair {
	const char *key;
	void *value;
};

static int compare_pairs(const void *left, const void *right)
{
	const struct pair *a = left, *b = right;

	return strcmp(a->key, b->key);
}

/* Give @key a new @value. The key is not copied. */
void lookup_set(struct lookup *lookup, const char *key, void *value)
{
	struct pair *pair = allocate(1, sizeof(*pair)), **found;

	pair->key = key;
	found = tsearch(pair, &lookup->root, compare_pairs);
	if (!found)
		die("out of memory");
	(*found)->value = value;
}

/* Return the value of @key, or NULL. @key may be NULL. */
void *lookup_get(const struct lookup *lookup, const char *key)
{
	struct pair wanted = { key, NULL };
	struct pair **found = key ? tfind(&wanted, &lookup->root, compare_pairs) : NULL;

	return found ? (*found)->value : NULL;
}
