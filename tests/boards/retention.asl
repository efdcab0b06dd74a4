// SPDX-License-Identifier: GPL-2.0
/*
 * The board acpi, whose _LPI does not say that its power-down state loses context. Linux then
 * skips the CPU PM notifiers, while each tracer loses power with its CPU whatever TRCPDCR asks.
 */

#define CPU_OBJECTS DSD(PROPERTIES(SET("vboard,claims-retention", 1)))
#define ETM_PROPERTIES(uid) PROPERTIES(SET("vboard,ignores-power-up", 1)),

#include "acpi.asl"
