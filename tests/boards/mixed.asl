// SPDX-License-Identifier: GPL-2.0
/* Four ETEs whose trace buffers have two different interrupts, so that Linux makes no arm,trbe. */

#include "parts.asi"

#define CORE(n, gsiv) \
	Device (CPU##n) { CPU(n) DSD(PROPERTIES(SET("vboard,trbe-interrupt", gsiv))) ETE(n) }

BOARD("MIXED") {
	Scope (\_SB) {
		CORE(0, 22) CORE(1, 22) CORE(2, 18) CORE(3, 18)
	}
}
