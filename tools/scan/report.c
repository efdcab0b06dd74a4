// SPDX-License-Identifier: GPL-2.0
/* Saying what keeps a scan from describing everything. */
#include <inttypes.h>
#include <stdarg.h>

#include "scan/access.h"
#include "scan/scan.h"

static bool had_trouble;

/* Return a name for @block that can follow "the". */
const char *name_of(const struct block *block)
{
	return format("%s at 0x%" PRIx64, block->what ?: "block", block->address);
}

/* Have the scan end with the status for a problem. */
void note_trouble(void)
{
	had_trouble = true;
}

/* Print a sentence whose subject is @block, and which @fmt continues. */
void trouble(const struct block *block, const char *fmt, ...)
{
	static bool has_begun;
	va_list args;

	printf("%sThe %s ", has_begun ? "" : "\n", name_of(block));
	has_begun = true;
	va_start(args, fmt);
	vprintf(fmt, args);
	va_end(args);
	puts(".");
	note_trouble();
}

/* Whether the overlay may lack something. */
bool scan_had_trouble(void)
{
	return had_trouble;
}
