/* SPDX-License-Identifier: GPL-2.0 */
/* Searching the hardware for trace components, and for the connections between them. */
#ifndef SCAN_SCAN_H
#define SCAN_SCAN_H

#include "discover/discover.h"
#include "discover/parts.h"

const struct part *scan(const struct discovery *request);
bool scan_had_trouble(void);
bool scan_needs_power_cycle(void);

#endif
