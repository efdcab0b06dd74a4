/* SPDX-License-Identifier: GPL-2.0 */
/* What a decoder has to know of a tracer, and OpenCSD's decoder for one. */
#ifndef TRACER_H
#define TRACER_H

#include <opencsd/c_api/opencsd_c_api.h>

#include "util.h"

#define FRAME_SIZE		16

/* A tracer's ID unless the driver announces another. */
#define LEGACY_TRACE_ID(cpu)	(0x10 + 2 * ((cpu) % 48))

#define TRCCONFIGR_CID		(1 << 6)
#define TRCCONFIGR_VMID		(1 << 7)
#define TRCCONFIGR_TS		(1 << 11)
#define TRCCONFIGR_RS		(1 << 12)
#define TRCCONFIGR_VMIDOPT	(1 << 15)
#define TRCIDR2_WFXMODE		(1U << 31)

/* PROTOCOL_ETM3 stands for a PTM too. */
enum protocol { PROTOCOL_ETM3, PROTOCOL_ETM4, PROTOCOL_ETE };

/* In the order that perf.data has. */
enum { ETM3_ETMCR, ETM3_TRACEIDR, ETM3_CCER, ETM3_IDR, ETM3_REGISTERS };
enum {
	ETM4_CONFIGR, ETM4_TRACEIDR, ETM4_IDR0, ETM4_IDR1, ETM4_IDR2, ETM4_IDR8, ETM4_AUTHSTATUS,
	ETE_DEVARCH, MAX_REGISTERS
};

/* The register that holds the thread's ID. */
enum context { CONTEXT_NONE, CONTEXT_EL1, CONTEXT_EL2 };

/**
 * struct tracer - a CPU's tracer, as one recording has set it up
 * @protocol: of its trace
 * @cpu: its CPU
 * @sink: the one within which @id is unique
 * @id: its trace ID, or 0
 * @registers: by ETM3_* or ETM4_*
 */
struct tracer {
	enum protocol protocol;
	uint32_t cpu, sink;
	uint8_t id;
	uint32_t registers[MAX_REGISTERS];
};

struct tracer tracer_read(const char *directory, uint32_t cpu, enum context context);
enum context tracer_context(const struct tracer *tracer);
bool tracer_is_etm3(const struct tracer *tracer);

dcd_tree_handle_t tree_of_packets(const struct tracer *tracer, bool is_raw, FnDefPktDataIn take,
				  void *data);
dcd_tree_handle_t tree_of_elements(const struct tracer *tracer, bool is_raw, FnTraceElemIn take,
				   Fn_MemAcc_CB read, void *data);
void tree_watch(dcd_tree_handle_t tree, const struct tracer *tracer, FnDefPktDataMon watch,
		void *data);
void tree_reset(dcd_tree_handle_t tree);
bool tree_feed(dcd_tree_handle_t tree, size_t offset, const uint8_t *bytes, size_t size);
void tree_end(dcd_tree_handle_t tree);
void tree_destroy(dcd_tree_handle_t tree);

#endif
