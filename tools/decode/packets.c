// SPDX-License-Identifier: GPL-2.0
/* Keeping what the follower needs of OpenCSD's ETMv4 and ETE packets. Any thread may be here. */
#include "decode/source.h"

#define MAX_ATOMS		64
/* OpenCSD tells of so many bytes at a time while it seeks an A-Sync. */
#define SKIPPED_AT_ONCE		8
/* A record may begin with the end of a flush. */
#define HARMLESS_SKIP		32
#define AT_BRANCH_TARGET	2

/* Add a packet to the parser's batch, and return it. */
struct packet *packet_add(struct parser *parser, enum packet_kind kind, uint32_t number)
{
	struct packet *packet = PUSH(parser->batch->packets);

	packet->kind = kind;
	packet->number = number;
	if (kind <= PACKET_CONTEXT && !parser->awaits_time) {
		parser->awaits_time = true;
		parser->undated = parser->batch->packets.count - 1;
	}
	return packet;
}

/* Give @time to the packets that wait for one. */
void packets_date(struct parser *parser, uint64_t time)
{
	struct batch *batch = parser->batch;

	for (size_t n = parser->undated; parser->awaits_time && n < batch->packets.count; n++)
		if (batch->packets.at[n].kind <= PACKET_CONTEXT)
			batch->packets.at[n].value = time;
	parser->awaits_time = false;
}

static void add_atoms(struct parser *parser, const ocsd_pkt_atom *atoms)
{
	struct batch *batch = parser->batch;
	struct packet *last = batch->packets.count ? LAST(batch->packets) : NULL;

	if (!last || last->kind != PACKET_ATOMS || last->number + atoms->num >= MAX_ATOMS)
		last = packet_add(parser, PACKET_ATOMS, 0);
	last->value |= (atoms->En_bits & ((1ULL << atoms->num) - 1)) << last->number;
	last->number += atoms->num;
}

static void add_address(struct parser *parser, enum packet_kind kind, const ocsd_etmv4_i_pkt *from)
{
	struct packet *packet = packet_add(parser, kind, 0);

	packet->value = from->v_addr.val;
	packet->detail = from->v_addr_ISA;
}

static void add_context(struct parser *parser, const etmv4_context_t *context)
{
	uint32_t tid = parser->context == CONTEXT_EL1 ? context->ctxtID :
		       parser->context == CONTEXT_EL2 ? context->VMID : 0;

	if (context->updated)
		packet_add(parser, PACKET_CONTEXT, tid)->detail =
			context->EL | (context->SF ? CONTEXT_IS_64_BIT : 0);
}

static void add_time(struct parser *parser, uint64_t timestamp)
{
	uint64_t time;

	parser->timestamp = timestamp;
	if (!timestamp || !parser->clock->has_times)
		return;
	time = clock_time(parser->clock, timestamp);
	packets_date(parser, time);
	packet_add(parser, PACKET_TIME, 0)->value = time;
}

static void lose_sync(struct parser *parser, enum gap cause)
{
	packet_add(parser, PACKET_GAP, cause);
	parser->is_synced = false;
}

/* A sink that has wrapped gives trace that begins anywhere. */
static void find_sync(struct parser *parser, const ocsd_etmv4_i_pkt *packet)
{
	bool is_flagged = parser->part.piece.flags & PIECE_GAP_FLAGS;

	if (packet->type == ETM4_PKT_I_NOTSYNC)
		parser->skipped += SKIPPED_AT_ONCE;
	if (packet->type != ETM4_PKT_I_TRACE_INFO)
		return;
	if (!parser->has_begun && parser->skipped > (is_flagged ? 0 : HARMLESS_SKIP) &&
	    !(parser->part.piece.flags & PERF_AUX_FLAG_OVERWRITE))
		packet_add(parser, PACKET_GAP, is_flagged ? GAP_DRIVER : GAP_DAMAGED);
	parser->is_synced = true;
	parser->has_begun = true;
	packet_add(parser, PACKET_INFO, 0);
}

static void take(struct parser *parser, const ocsd_etmv4_i_pkt *packet)
{
	switch ((int)packet->type) {
	case ETM4_PKT_I_ATOM_F6 ... ETM4_PKT_I_ATOM_F3:
		add_atoms(parser, &packet->atom);
		break;
	case ETM4_PKT_I_CTXT:
		add_context(parser, &packet->context);
		break;
	case ETM4_PKT_I_ADDR_CTXT_L_32IS0 ... ETM4_PKT_I_ADDR_CTXT_L_64IS1:
		add_context(parser, &packet->context);
		add_address(parser, PACKET_ADDRESS, packet);
		break;
	case ETM4_PKT_I_ADDR_MATCH ... ETM4_PKT_I_ADDR_L_64IS1:
		add_address(parser, PACKET_ADDRESS, packet);
		break;
	case ETE_PKT_I_SRC_ADDR_MATCH ... ETE_PKT_I_SRC_ADDR_L_64IS1:
		add_address(parser, PACKET_SOURCE_ADDRESS, packet);
		break;
	case ETM4_PKT_I_EXCEPT:
		packet_add(parser, PACKET_EXCEPTION, packet->exception_info.exceptionType)->detail =
			packet->exception_info.addr_interp == AT_BRANCH_TARGET;
		break;
	case ETM4_PKT_I_TIMESTAMP:
		add_time(parser, packet->ts.timestamp);
		break;
	case ETM4_PKT_I_TRACE_ON:
		packet_add(parser, PACKET_ON, 0);
		break;
	case ETM4_PKT_I_TRACE_INFO:
		packet_add(parser, PACKET_INFO, 0);
		break;
	case ETM4_PKT_I_OVERFLOW:
		parser->has_overflowed = true;
		packet_add(parser, PACKET_GAP, GAP_OVERFLOW);
		break;
	/* The driver never asks for Q elements, which leave branches out. */
	case ETM4_PKT_I_Q:
	case ETM4_PKT_I_NOTSYNC:
	case ETM4_PKT_I_BAD_SEQUENCE ... ETM4_PKT_I_RESERVED_CFG:
		lose_sync(parser, GAP_DAMAGED);
		break;
	}
}

/* OpenCSD calls this for each packet, with the parser as @data. */
ocsd_datapath_resp_t packet_take(const void *data, const ocsd_datapath_op_t operation,
				 const ocsd_trc_index_t index, const void *packet)
{
	struct parser *parser = (struct parser *)data;

	(void)index;
	if (operation == OCSD_OP_DATA)
		(parser->is_synced ? take : find_sync)(parser, packet);
	return OCSD_RESP_CONT;
}
