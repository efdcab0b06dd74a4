// SPDX-License-Identifier: GPL-2.0
/*
 * A small board that boots with ACPI, and has an ETR for each pair of CPUs.
 *
 *                                              /0- TPIU
 * CPUs 0, 1 - static funnel - ETF - replicator +
 *                                              \1- SoC-400 ETR, not coherent
 *
 * CPUs 2, 3 - funnel - SoC-600 ETR, coherent - CATU
 *
 * What Juno has too is at Juno's address. A variant may define CPU_OBJECTS, which go into each
 * processor device, and ETR0_PROPERTIES.
 */

#include "parts.asi"

#ifndef CPU_OBJECTS
#define CPU_OBJECTS
#endif
#ifndef ETR0_PROPERTIES
#define ETR0_PROPERTIES SET("arm-armhc97c-sg-enable", 1)
#endif

BOARD("ACPI") {
	Scope (\_SB) {
		Device (CPU0) { CPU(0) CPU_OBJECTS ETM(0, 0x22040000, \_SB.FUN0, 0) }
		Device (CPU1) { CPU(1) CPU_OBJECTS ETM(1, 0x22140000, \_SB.FUN0, 1) }
		Device (CPU2) { CPU(2) CPU_OBJECTS ETM(2, 0x23040000, \_SB.FUN1, 0) }
		Device (CPU3) { CPU(3) CPU_OBJECTS ETM(3, 0x23140000, \_SB.FUN1, 1) }

		Device (FUN0) {
			IS("ARMHC9FE", 0)
			DSD(GRAPH(3, FROM(0, \_SB.CPU0.ETM0, 0), FROM(1, \_SB.CPU1.ETM0, 0),
				  TO(0, ETF0, 0)))
		}

		Device (ETF0) {
			IS("ARMHC97C", 0)
			AT(0x20010000)
			DSD(PROPERTIES(IS_ETF(0x10000), SET("vboard,memory-width", 128)),
			    GRAPH(2, FROM(0, FUN0, 0), TO(0, REP0, 0)))
		}

		Device (REP0) {
			IS("ARMHC98D", 0)
			AT(0x20120000)
			DSD(GRAPH(3, FROM(0, ETF0, 0), TO(0, TPIU, 0), TO(1, ETR0, 0)))
		}

		Device (TPIU) {
			IS("ARMHC979", 0)
			AT(0x20030000)
			DSD(GRAPH(1, FROM(0, REP0, 0)))
		}

		Device (ETR0) {
			IS("ARMHC97C", 1)
			AT(0x20070000)
			Name (_CCA, 0)
			DSD(PROPERTIES(IS_ETR, SET("vboard,memory-width", 64), ETR0_PROPERTIES),
			    GRAPH(1, FROM(0, REP0, 1)))
		}

		Device (FUN1) {
			IS("ARMHC9FF", 0)
			AT(0x20040000)
			DSD(PROPERTIES(SET("vboard,soc-600", 1)),
			    GRAPH(3, FROM(0, \_SB.CPU2.ETM0, 0), FROM(1, \_SB.CPU3.ETM0, 0),
				  TO(0, ETR1, 0)))
		}

		Device (ETR1) {
			IS("ARMHC501", 0)
			AT_WITH_INTERRUPT(0x20090000, 71)
			Name (_CCA, 1)
			DSD(GRAPH(2, FROM(0, FUN1, 0), TO(0, CATU, 0)))
		}

		Device (CATU) {
			IS("ARMHC9CA", 0)
			AT(0x20080000)
			Name (_CCA, 1)
			DSD(GRAPH(1, FROM(0, ETR1, 0)))
		}
	}
}
