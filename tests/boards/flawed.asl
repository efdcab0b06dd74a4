// SPDX-License-Identifier: GPL-2.0
/*
 * A table with one mistake of each kind. CPU 0's route has none. The hardware is:
 *
 * CPUs 0, 1, 2 and 4 - FUN0 - ETF0 - REP0 -+- ETR0
 *                                          \- ETR1
 */

#include "parts.asi"

BOARD("FLAWED") {
	Scope (\_SB) {
		Device (CP00) {
			CPU(0)
			/* A CTI has a tracer's ID, and comes first. */
			Device (CTI0) { IS("ARMHC500", 0x10) AT(0x22020000) }
			ETM(0, 0x22040000, \_SB.FUN0, 0)
		}

		/* The funnel knows that this is its input 1. */
		Device (CP01) { CPU(1) ETM(1, 0x22140000, \_SB.FUN0, 5) }

		/* The funnel does not name this input. */
		Device (CP02) { CPU(2) ETM(2, 0x22240000, \_SB.FUN0, 2) }

		/* Its link leads to a device that is no trace component. */
		Device (CP03) { CPU(3) ETM(3, 0x22340000, \_SB.GPIO, 0) }
		Device (GPIO) { Name (_ADR, 0) }

		/* Its link has no direction. */
		Device (CP04) {
			CPU(4)
			Device (ETM0) {
				IS("ARMHC500", 4)
				AT(0x22440000)
				DSD(GRAPH(1, Package () { 0, 4, \_SB.FUN0 }))
			}
		}

		/* This tracer is not under a CPU. */
		ETM(5, 0x22540000, FUN0, 6)

		Device (FUN0) {
			IS("ARMHC9FF", 0)
			AT(0x20040000)
			DSD(GRAPH(5, FROM(0, \_SB.CP00.ETM0, 0), FROM(1, \_SB.CP01.ETM0, 0),
				  FROM(4, \_SB.CP04.ETM0, 0), FROM(6, \_SB.ETM0, 0), TO(0, ETF0, 0)))
		}

		Device (ETF0) {
			IS("ARMHC97C", 0)
			AT(0x20010000)
			DSD(PROPERTIES(IS_ETF(0x10000)), GRAPH(2, FROM(0, FUN0, 0), TO(0, REP0, 0)))
		}

		Device (REP0) {
			IS("ARMHC98D", 0)
			AT(0x20120000)
			DSD(GRAPH(3, FROM(0, ETF0, 0), TO(0, ETR0, 0), TO(1, ETR1, 0)))
		}

		Device (ETR0) {
			IS("ARMHC97C", 1)
			AT(0x20070000)
			Name (_CCA, 0)
			DSD(PROPERTIES(IS_ETR), GRAPH(1, FROM(0, REP0, 0)))
		}

		/* It has no _CCA, and so gets no DMA. */
		Device (ETR1) {
			IS("ARMHC501", 0)
			AT(0x20090000)
			DSD(GRAPH(1, FROM(0, REP0, 1)))
		}
	}
}
