// SPDX-License-Identifier: GPL-2.0
/* What perf's address filters are meant to let through. */

#include "exact.h"

bool filter_passes(const struct filter *filter, bool *started, uint64_t address)
{
	bool inside = !filter->ranges.count, on;

	FOR_EACH(start, filter->starts)
		*started |= address == *start;
	on = *started || !(filter->starts.count + filter->stops.count);
	FOR_EACH(stop, filter->stops)
		*started &= address != *stop;
	FOR_EACH(range, filter->ranges)
		inside |= address >= range->start && address < range->end;
	return on && inside;
}

bool filter_borders(const struct filter *filter, uint64_t address)
{
	FOR_EACH(range, filter->ranges)
		if (address == range->end)
			return true;
	return false;
}
