// SPDX-License-Identifier: GPL-2.0
/*
 * More ETMv4s than there are trace IDs: three groups of 40 CPUs, each in five clusters.
 *
 *                                                    /0- the group's ETR
 * 8 CPUs - cluster's funnel - group's funnel - replicator
 *                                                    \1- funnel - ETR3, which all 120 reach
 *
 * The digits in a name are the group, the cluster and the core.
 */

#include "parts.asi"

#define TRACER(g, c, n)	FROM(n, \_SB.C##g##c##n.ETM0, 0)
#define CORE(g, c, n)	Device (C##g##c##n) { \
	CPU(0x##g##c##n) ETM(0x##g##c##n, 0x22##g##c##n##000, \_SB.FN##g##c, n) }

#define CLUSTER(g, c) \
	CORE(g, c, 0) CORE(g, c, 1) CORE(g, c, 2) CORE(g, c, 3) \
	CORE(g, c, 4) CORE(g, c, 5) CORE(g, c, 6) CORE(g, c, 7) \
	Device (FN##g##c) { \
		IS("ARMHC9FF", 0x1##g##c) \
		AT(0x21##g##c##0000) \
		DSD(GRAPH(9, TRACER(g, c, 0), TRACER(g, c, 1), TRACER(g, c, 2), TRACER(g, c, 3), \
			  TRACER(g, c, 4), TRACER(g, c, 5), TRACER(g, c, 6), TRACER(g, c, 7), \
			  TO(0, FUN##g, c))) \
	}

#define GROUP(g) \
	CLUSTER(g, 0) CLUSTER(g, 1) CLUSTER(g, 2) CLUSTER(g, 3) CLUSTER(g, 4) \
	Device (FUN##g) { \
		IS("ARMHC9FF", g) \
		AT(0x20##g##00000) \
		DSD(GRAPH(6, FROM(0, FN##g##0, 0), FROM(1, FN##g##1, 0), FROM(2, FN##g##2, 0), \
			  FROM(3, FN##g##3, 0), FROM(4, FN##g##4, 0), TO(0, REP##g, 0))) \
	} \
	Device (REP##g) { \
		IS("ARMHC98D", g) \
		AT(0x20##g##10000) \
		DSD(GRAPH(3, FROM(0, FUN##g, 0), TO(0, ETR##g, 0), TO(1, FUN3, g))) \
	}

#define SOC400_ETR(n, feeder) Device (ETR##n) { \
	IS("ARMHC97C", n) AT(0x20##n##20000) Name (_CCA, 0) \
	DSD(PROPERTIES(IS_ETR, SET("arm-armhc97c-sg-enable", 1)), GRAPH(1, FROM(0, feeder, 0))) }
#define SOC600_ETR(n, feeder) Device (ETR##n) { \
	IS("ARMHC501", n) AT(0x20##n##20000) Name (_CCA, 1) DSD(GRAPH(1, FROM(0, feeder, 0))) }

BOARD("ETMS") {
	Scope (\_SB) {
		GROUP(0) SOC400_ETR(0, REP0)
		GROUP(1) SOC600_ETR(1, REP1)
		GROUP(2) SOC600_ETR(2, REP2)

		Device (FUN3) {
			IS("ARMHC9FF", 3)
			AT(0x20300000)
			DSD(GRAPH(4, FROM(0, REP0, 1), FROM(1, REP1, 1), FROM(2, REP2, 1),
				  TO(0, ETR3, 0)))
		}
		SOC400_ETR(3, FUN3)
	}
}
