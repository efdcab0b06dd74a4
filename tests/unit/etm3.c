// SPDX-License-Identifier: GPL-2.0
/* The register values of the ETMv3 and the PTM, and the search for their overflows. */

#include <opencsd/c_api/opencsd_c_api.h>
#include <stdlib.h>

#include "sources/etm3-config.h"
#include "unit.h"

#define ID		0x10
#define USER_LIMIT	0xbf000000

/* Cortex-A7, A15 and A9 as in OpenCSD's captures; then an ETMv3.3, and a 3.5 with short branches. */
static const struct etm3_id tracers[] = {
	{ 0x410cf250, 4, 0x344008f2, 0x60 },
	{ 0x411cf312, 4, 0x34c01ac2, 0 },
	{ 0x411cf301, 4, 0x000008ea, 0 },
	{ 0x410cf230, 4, 0x000008a2, 0x60 },
	{ 0x411cf250, 4, 0x004008f2, 0x60 },
};

/* Few enough that they meet, on both sides of the limit. */
static u32 some_address(void)
{
	return USER_LIMIT - 16 + 2 * below(16);
}

static bool hardware_traces(const struct etm3_view *view, u32 address, bool user)
{
	for (unsigned int n = 0; n < view->nr_addresses; n += 2) {
		unsigned int modes = (view->actr[n] >> 12 & 2) | (view->actr[n] >> 11 & 1);

		if (!(view->tecr1 & BIT(n / 2)))
			continue;
		CHECK(view->actr[n] == view->actr[n + 1] && view->acvr[n] < view->acvr[n + 1]);
		if (address >= view->acvr[n] && address < view->acvr[n + 1] &&
		    (!modes || modes == 2U + user))
			return true;
	}
	return false;
}

static bool filters_pass(const struct cs_filters *filters, u32 address)
{
	bool has_range = false;

	for (const struct cs_filter *f = filters->filter; f < filters->filter + filters->count; f++) {
		if (f->action == CS_FILTER_RANGE && address - f->address < f->size)
			return true;
		has_range |= f->action == CS_FILTER_RANGE;
	}
	return !has_range;
}

static void check_points(const struct cs_filters *filters, const struct etm3_view *view)
{
	unsigned int points = 0;

	for (const struct cs_filter *f = filters->filter; f < filters->filter + filters->count; f++) {
		u32 selected = view->tsscr >> (f->action == CS_FILTER_STOP ? 16 : 0);
		bool found = false;

		if (f->action == CS_FILTER_RANGE)
			continue;
		for (unsigned int n = 0; n < view->nr_addresses; n++)
			found |= selected & BIT(n) && view->acvr[n] == f->address;
		CHECK(found);
		points++;
	}
	CHECK((unsigned int)__builtin_popcount(view->tsscr) == points);
	CHECK(!(view->tecr1 & BIT(25)) == !points);
}

void test_etm3_view(void)
{
	const struct etm3_id *id = &tracers[below(ARRAY_SIZE(tracers))];
	struct cs_filters filters = { .count = below(5) };
	unsigned int levels = 1 + below(3);
	struct cs_options options = { .el0 = levels & 1, .el1 = levels & 2 };
	struct cs_config config;
	struct etm3_view view;

	for (unsigned int i = 0; i < filters.count; i++)
		filters.filter[i] = (struct cs_filter){ below(3), some_address(), 2 * below(8) };
	etm3_config(id, &options, USER_LIMIT, &config);
	etm3_view(id, &config, &filters, &view);

	for (int i = 0; i < 50; i++) {
		u32 address = some_address();
		bool user = address < USER_LIMIT;

		CHECK(hardware_traces(&view, address, user) ==
		      ((user ? options.el0 : options.el1) && filters_pass(&filters, address)));
	}
	/* The kernel's helpers run in user mode, between its vectors and their stubs. */
	if (filters_pass(&filters, 0)) {
		CHECK(hardware_traces(&view, 0xffff0fa0, true) == options.el0);
		CHECK(hardware_traces(&view, 0xffff0008, false) == options.el1);
		CHECK(hardware_traces(&view, 0xffff1000, false) == options.el1);
	}
	for (unsigned int n = 0; n < view.nr_addresses; n++)
		CHECK(id == &tracers[0] || id == &tracers[1] || id == &tracers[4] ||
		      !(view.actr[n] >> 10));
	check_points(&filters, &view);
}

/* What OpenCSD has made of the bytes so far. */
static struct {
	bool is_ptm, complete, bad, overflow;
} judged;

static ocsd_datapath_resp_t judge(const void *context, const ocsd_datapath_op_t operation,
				  const ocsd_trc_index_t index, const void *packet)
{
	const ocsd_etmv3_pkt *etm = packet;
	const ocsd_ptm_pkt *ptm = packet;

	(void)context, (void)index;
	if (operation != OCSD_OP_DATA)
		return OCSD_RESP_CONT;
	judged.complete = true;
	if (judged.is_ptm) {
		judged.bad = ptm->type >= PTM_PKT_BAD_SEQUENCE;
		judged.overflow = ptm->type == PTM_PKT_I_SYNC &&
				  ptm->i_sync_reason == iSync_TraceRestartAfterOverflow;
	} else {
		judged.bad = etm->type >= ETM3_PKT_BAD_SEQUENCE;
		judged.overflow = (etm->type == ETM3_PKT_I_SYNC || etm->type == ETM3_PKT_I_SYNC_CYCLE) &&
				  etm->isync_info.reason == iSync_TraceRestartAfterOverflow;
	}
	return OCSD_RESP_CONT;
}

static dcd_tree_handle_t make_judge(const struct etm3_id *id, u32 etmcr)
{
	dcd_tree_handle_t tree = ocsd_create_dcd_tree(OCSD_TRC_SRC_SINGLE, 0);
	ocsd_etmv3_cfg etm = { id->idr, etmcr, id->ccer, ID, ARCH_V7, profile_CortexA };
	ocsd_ptm_cfg ptm = { id->idr, etmcr, id->ccer, ID, ARCH_V7, profile_CortexA };
	unsigned char channel;

	judged = (typeof(judged)){ .is_ptm = etm3_is_ptm(id) };
	CHECK(ocsd_dt_create_decoder(tree, judged.is_ptm ? "PTM" : "ETMV3",
				     OCSD_CREATE_FLG_PACKET_PROC,
				     judged.is_ptm ? (void *)&ptm : (void *)&etm, &channel) == OCSD_OK);
	CHECK(ocsd_dt_attach_packet_callback(tree, channel, OCSD_C_API_CB_PKT_SINK, judge, NULL) ==
	      OCSD_OK);
	return tree;
}

static void send(dcd_tree_handle_t tree, struct bytes *trace, u8 byte)
{
	u32 used;

	judged.complete = false;
	if (ocsd_dt_process_data(tree, OCSD_OP_DATA, trace->size, 1, &byte, &used) != OCSD_RESP_CONT)
		judged.complete = judged.bad = true;
	append(trace, &byte, 1);
}

/* The bits that the next byte of @packet, which has @length so far, may have. */
static u8 well_formed(const u8 *packet, int length)
{
	bool continues = packet[length - 1] & 0x80;

	if (judged.is_ptm && packet[0] == 0x72)
		return length == 1 ? 0xff : length < 5 ? 0xbf : 0x7f;
	if (judged.is_ptm)
		return packet[0] & 1 && length == 4 ? 0x7f : 0xff;
	if (packet[0] & 1)
		return length < 4 || (length == 5 && !continues && packet[3] & 0x80) ? 0xff : 0x7f;
	/* OpenCSD misreads an I-sync that has a load or store in progress. */
	if (packet[0] == 0x70)
		return length == 1 || (continues && length < 5) ? 0xff : 0x7f;
	return packet[0] == 0x08 || length >= (packet[0] == 0x04 ? 5 : 7) ? 0x7f : 0xff;
}

/* Only OpenCSD says where it ends. Many of its bytes look like the beginning of an overflow. */
static void send_packet(dcd_tree_handle_t tree, struct bytes *trace, u8 header)
{
	static const u8 decoys[] = { 0x08, 0x41, 0x70, 0xc1 };

	send(tree, trace, header);
	for (int length = 1; !judged.complete; length++) {
		u8 byte = below(4) ? below(256) : decoys[below(sizeof(decoys))];

		if (!header)
			byte = length < 5 ? 0 : 0x80;
		send(tree, trace, byte & well_formed(trace->at + trace->size - length, length));
	}
}

static u8 some_header(u32 etmcr)
{
	const u8 others[] = {
		0x00, 0x08, 0x08, 0x0c, 0x3c, 0x66, 0x76,
		etmcr & ETMCR_TIMESTAMPS ? 0x42 + 4 * below(2) : 0x66,
		etmcr & ETMCR_CONTEXTID_SIZE ? 0x6e : 0x66,
		judged.is_ptm ? 0x72 : 0x04,
		judged.is_ptm ? 0x72 : 0x70,
	};

	switch (below(3)) {
	case 0:
		return below(256) | 1;
	case 1:
		return judged.is_ptm ? 0x80 | 2 * below(64) : 0x84;
	default:
		return others[below(sizeof(others))];
	}
}

static bool scan(const struct etm3_id *id, u32 etmcr, const u8 *bytes, size_t size)
{
	struct cs_ring ring = make_ring(size > CS_FORMATTER_BATCH ? 16 : 1);
	struct cs_formatter fmt;
	bool found;

	cs_formatter_open(&fmt, &ring, ID, CS_FRAME_SIZE * below(256), ring.size);
	for (size_t n; size; bytes += n, size -= n) {
		n = min(size, CS_FORMATTER_BATCH);
		memcpy(fmt.cursor, bytes, n);
		fmt.cursor += n;
		cs_formatter_flush(&fmt);
	}
	cs_formatter_seal(&fmt);
	found = etm3_overflowed(id, etmcr, &ring, fmt.start, fmt.size);
	free_ring(&ring);
	return found;
}

/* Random packets, up to the first that tells of an overflow. */
void test_etm3_scan(void)
{
	const struct etm3_id *id = &tracers[below(ARRAY_SIZE(tracers))];
	struct cs_options options = {
		.cycle_counts = below(2),
		.contextid_size = below(4),
		.timestamps = id->ccer & ETMCCER_TIMESTAMPS && below(2),
	};
	struct bytes trace = { 0 };
	struct cs_config config;
	dcd_tree_handle_t tree;
	size_t before;
	u32 etmcr;

	etm3_config(id, &options, USER_LIMIT, &config);
	etmcr = config.regs[ETM3_CR];
	CHECK((etmcr & ~0x860) == (u32)(options.cycle_counts << 12 | options.contextid_size << 14 |
					options.timestamps << 28));
	tree = make_judge(id, etmcr);

	/* The tail of a packet, as at the start of a snapshot. */
	append(&trace, "\x08\x41\x41\x41\x41\x41\x41", below(8));
	send_packet(tree, &trace, 0);
	do {
		before = trace.size;
		send_packet(tree, &trace, some_header(etmcr));
		CHECK(!judged.bad);
	} while (!judged.overflow && trace.size < CS_FORMATTER_BATCH / 2);

	CHECK(!scan(id, etmcr, trace.at, before));
	CHECK(scan(id, etmcr, trace.at, trace.size) == judged.overflow);
	ocsd_destroy_dcd_tree(tree);
	free(trace.at);
}

/* Silicon's trace has no overflow, but one that is put after any packet is found. */
unsigned int scan_capture(const char *path, u8 trace_id, unsigned int tracer, u32 etmcr)
{
	const struct etm3_id *id = &tracers[tracer];
	const u8 *overflow = (u8 *)(etm3_is_ptm(id) ? "\x08\1\1\1\1\x41\4" : "\x08\x41\1\1\1\1\x66");
	struct bytes frames = read_file(path), trace = { 0 }, sources[CS_NR_IDS];
	dcd_tree_handle_t tree = make_judge(id, etmcr);
	const struct bytes *source = &sources[trace_id];
	const u8 *first, *end;
	unsigned int tried = 0;

	deformat(frames.at, frames.size, sources);
	end = source->at + source->size;
	first = memmem(source->at, source->size, "\0\0\0\0\0\x80", 6);
	CHECK(first && !scan(id, etmcr, source->at, source->size));
	for (const u8 *at = first; at < end; at++) {
		send(tree, &trace, *at);
		CHECK(!judged.bad && !judged.overflow);
		if (!judged.complete || below(20))
			continue;
		append(&trace, overflow, 7);
		CHECK(scan(id, etmcr, trace.at, trace.size));
		trace.size -= 7;
		tried++;
	}
	ocsd_destroy_dcd_tree(tree);
	free_sources(sources);
	free(trace.at);
	free(frames.at);
	return tried;
}
