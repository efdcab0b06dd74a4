/* SPDX-License-Identifier: GPL-2.0 */
/* cs-etm discover: describing trace hardware that the device tree leaves out. */
#ifndef DISCOVER_H
#define DISCOVER_H

#include "array.h"

/**
 * struct discovery - what the command line asks for
 * @output: the overlay's file
 * @scans: the hardware may be touched
 * @journal: the scan's list of addresses, or NULL for the usual one
 * @roms: where the scan begins, unless that is left to the CPUs
 */
struct discovery {
	const char *output;
	bool scans;
	const char *journal;
	DECLARE_ARRAY(uint64_t, roms);
};

/* command.c */
enum status discover(const struct discovery *request);

#endif
