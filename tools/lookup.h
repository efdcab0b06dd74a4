/* SPDX-License-Identifier: GPL-2.0 */
/* Finding things by name, in logarithmic time. A lookup begins zeroed. */
#ifndef LOOKUP_H
#define LOOKUP_H

#include "util.h"

struct lookup {
	void *root;
};

void lookup_set(struct lookup *lookup, const char *key, void *value);
void *lookup_get(const struct lookup *lookup, const char *key);

#endif
