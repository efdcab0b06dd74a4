// SPDX-License-Identifier: GPL-2.0
/* The server with only two CPUs in each socket. */

#include "server.asi"

#define CLUSTERS(s)	CLUSTER(s, 0, TWO_CORES)

BOARD("SERVER4") {
	Scope (\_SB) {
		SOCKET(0, CLUSTERS)
		SOCKET(1, CLUSTERS)
	}
}
