// SPDX-License-Identifier: GPL-2.0
/* The SoCs whose trace hardware has been published. Documentation/discover.md has the sources. */
#include "discover/parts.h"

#define PART(label, ...)	{ .name = label, __VA_ARGS__ }
#define TRACER(n, at, cpu, funnel, input) \
	PART("etm" #n, KIND_TRACER, at, cpu, { { funnel, input } })
#define LINK(label, kind, at, to, input)	PART(label, kind, at, 0, { { to, input } })
#define FORK(at, first, second) \
	PART("fork", KIND_REPLICATOR, at, 0, { { first, 0 }, { second, 0 } })
#define END(label, kind, at)			PART(label, kind, at)

static const struct soc socs[] = {
	{ "xlnx,zynqmp", "Zynq UltraScale+", NULL, (const struct part[]){
		TRACER(0, 0xfec40000, 0, "cluster", 0),
		TRACER(1, 0xfed40000, 1, "cluster", 1),
		TRACER(2, 0xfee40000, 2, "cluster", 2),
		TRACER(3, 0xfef40000, 3, "cluster", 3),
		LINK("cluster", KIND_FUNNEL, 0xfe920000, "etf1", 0),
		LINK("etf1", KIND_ETF, 0xfe940000, "main", 2),
		LINK("main", KIND_FUNNEL, 0xfe930000, "etf2", 0),
		LINK("etf2", KIND_ETF, 0xfe950000, "fork", 0),
		FORK(0, "etr", "tpiu"),
		END("etr", KIND_ETR, 0xfe970000),
		END("tpiu", KIND_TPIU, 0xfe980000),
		{}
	} },
	{ "nvidia,tegra210", "Tegra X1 (Jetson Nano)", NULL, (const struct part[]){
		TRACER(0, 0x73440000, 0, "cluster", 0),
		TRACER(1, 0x73540000, 1, "cluster", 1),
		TRACER(2, 0x73640000, 2, "cluster", 2),
		TRACER(3, 0x73740000, 3, "cluster", 3),
		LINK("cluster", KIND_FUNNEL, 0x73010000, "main", 0),
		LINK("main", KIND_FUNNEL, 0x72010000, "etf", 0),
		LINK("etf", KIND_ETF, 0x72030000, "fork", 0),
		FORK(0x72040000, "etr", "tpiu"),
		END("etr", KIND_ETR, 0x72050000),
		END("tpiu", KIND_TPIU, 0x72060000),
		{}
	} },
	/* Only the Cortex-A57s: no description has the Denver cores' tracers. */
	{ "nvidia,tegra186", "Tegra X2 (Jetson TX2)", NULL, (const struct part[]){
		TRACER(0, 0x09840000, 0x100, "cores", 0),
		TRACER(1, 0x09940000, 0x101, "cores", 1),
		TRACER(2, 0x09a40000, 0x102, "cores", 2),
		TRACER(3, 0x09b40000, 0x103, "cores", 3),
		LINK("cores", KIND_FUNNEL, 0, "cluster", 0),
		LINK("cluster", KIND_FUNNEL, 0x09010000, "main", 0),
		LINK("main", KIND_FUNNEL, 0x08010000, "etf", 0),
		LINK("etf", KIND_ETF, 0x08030000, "fork", 0),
		FORK(0x08040000, "tpiu", "etr"),
		END("etr", KIND_ETR, 0x08050000),
		END("tpiu", KIND_TPIU, 0x08060000),
		{}
	} },
	{ "rockchip,rk3399", "RK3399",
	  "its tracers lead only to a trace port, and it has no sink in memory", NULL },
};

/* Return this machine's SoC, or NULL. */
const struct soc *find_soc(void)
{
	for (size_t i = 0; i < ARRAY_SIZE(socs); i++)
		if (dt_lists(graph.root, "compatible", socs[i].compatible))
			return &socs[i];
	return NULL;
}

/* Return a list of those that have a description. */
const char *known_socs(void)
{
	char *names = NULL;

	for (size_t i = 0; i < ARRAY_SIZE(socs); i++)
		if (!socs[i].lack)
			append(&names, ", ", "%s", socs[i].name);
	return names;
}
