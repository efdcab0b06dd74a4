// SPDX-License-Identifier: GPL-2.0
/* A server of 144 CPUs: two sockets, each with nine clusters of eight. */

#include "server.asi"

#define CLUSTERS(s) \
	CLUSTER(s, 0, EIGHT_CORES) CLUSTER(s, 1, EIGHT_CORES) CLUSTER(s, 2, EIGHT_CORES) \
	CLUSTER(s, 3, EIGHT_CORES) CLUSTER(s, 4, EIGHT_CORES) CLUSTER(s, 5, EIGHT_CORES) \
	CLUSTER(s, 6, EIGHT_CORES) CLUSTER(s, 7, EIGHT_CORES) CLUSTER(s, 8, EIGHT_CORES)

BOARD("SERVER") {
	Scope (\_SB) {
		SOCKET(0, CLUSTERS)
		SOCKET(1, CLUSTERS)
	}
}
