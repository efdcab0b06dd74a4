// SPDX-License-Identifier: GPL-2.0
/* Telling what a block is from its ID registers, which answer even where the rest has no power. */
#include "scan/hardware.h"

#define CID_PREAMBLE	0xb105000d
#define CID_CLASS(cid)	((cid) >> 12 & 0xf)
#define ARM		0x3b
#define DEVARCH_PRESENT	BIT(20)
#define ARCHID_ROM	0x0af7
#define ARCHID_ETM4	0x4a13
#define ARCHID_ETE	0x5a13
#define ARCHPART_MEM_AP	0xa17
#define TYPE_TPIU	0x11
#define TYPE_TRACER	0x13
#define TYPE_REQUESTER	0x34
#define MPIDR_RES1	BIT(31)
#define MPIDR_AFFINITY	0xff00ffffffULL
#define TMC_CONFIG(devid)	((devid) >> 6 & 3)
#define FUNNEL_PORTS(devid)	((devid) & 0xf)

/* The driver binds by part number, so only these can be on a route. */
static const struct known_part {
	unsigned int number;
	enum kind kind;
	const char *what;
	bool is_soc600;
} known_parts[] = {
	{ 0x907, KIND_ETB, "ETB10", false },
	{ 0x908, KIND_FUNNEL, "funnel", false },
	{ 0x909, KIND_REPLICATOR, "replicator", false },
	{ 0x912, KIND_TPIU, "TPIU", false },
	{ 0x961, KIND_TMC, "TMC", false },
	{ 0x9e7, KIND_TPIU, "TPIU", true },
	{ 0x9e8, KIND_TMC, "TMC", true },
	{ 0x9e9, KIND_TMC, "TMC", true },
	{ 0x9ea, KIND_TMC, "TMC", true },
	{ 0x9eb, KIND_FUNNEL, "funnel", true },
	{ 0x9ec, KIND_REPLICATOR, "replicator", true },
	{ 0x9ee, KIND_CATU, "CATU", true },
};

static const char *const types[256] = {
	[0x11] = "trace port", [0x21] = "sink", [0x12] = "funnel", [0x22] = "replicator",
	[0x32] = "FIFO", [0x63] = "STM", [0x14] = "CTI", [0x15] = "debug unit", [0x16] = "PMU",
};

/* An ID has one byte in each of four registers. */
static uint32_t read_id(struct block *block, unsigned int first)
{
	uint32_t id = 0;

	for (unsigned int n = 0; n < 4; n++)
		id |= (reg_read(block, first + 4 * n) & 0xff) << 8 * n;
	return id;
}

static void identify_tracer(struct block *block, unsigned int archid)
{
	uint32_t affinity;

	if (archid == ARCHID_ETE) {
		block->what = "ETE";
		return;
	}
	block->kind = KIND_TRACER;
	block->is_older = archid != ARCHID_ETM4;
	block->what = block->is_older ? "ETMv3 or PTM" : "ETMv4";
	affinity = block->is_older ? 0 : reg_read(block, DEVAFF0);
	block->mpidr = UINT64_MAX;
	if (affinity & MPIDR_RES1)
		block->mpidr = ((uint64_t)reg_read(block,
						   DEVAFF1) << 32 | affinity) & MPIDR_AFFINITY;
}

static void identify_known(struct block *block, const struct known_part *part)
{
	static const enum kind tmcs[] = { KIND_ETB, KIND_ETR, KIND_ETF, KIND_OTHER };
	static const char *const tmc_names[] = { "ETB", "ETR", "ETF", "ETS" };
	uint32_t devid = reg_read(block, DEVID);

	block->kind = part->kind == KIND_TMC ? tmcs[TMC_CONFIG(devid)] : part->kind;
	block->what = part->kind == KIND_TMC ? tmc_names[TMC_CONFIG(devid)] : part->what;
	block->is_soc600 = part->is_soc600;
	block->is_older = part->kind == KIND_ETB;
	if (block->kind == KIND_FUNNEL)
		block->ports = (BIT(FUNNEL_PORTS(devid) ?: 8) - 1) & 0xff;
	else if (block->kind == KIND_REPLICATOR)
		block->ports = 3;
}

static void identify_by_number(struct block *block, unsigned int type)
{
	uint32_t pid = read_id(block, PIDR0);
	unsigned int number = pid & 0xfff, designer = pid >> 12 & 0x7f;

	/* The Ux500's TPIU names another designer. */
	for (size_t i = 0; i < ARRAY_SIZE(known_parts); i++) {
		if (number == known_parts[i].number && (designer == ARM || type == TYPE_TPIU)) {
			identify_known(block, &known_parts[i]);
			return;
		}
	}
	block->what = format("%s (part 0x%03x of designer 0x%02x)", types[type] ?: "component",
			     number, designer);
}

static enum table identify_class_9(struct block *block)
{
	uint32_t devarch = reg_read(block, DEVARCH);
	unsigned int archid = devarch & DEVARCH_PRESENT ? devarch & 0xffff : 0;
	unsigned int type = reg_read(block, DEVTYPE) & 0xff;

	if (archid == ARCHID_ROM) {
		block->what = "ROM table";
		return CLASS_9;
	}
	if (type == TYPE_REQUESTER) {
		block->what = "power requester";
		return REQUESTER;
	}
	if ((archid & 0xfff) == ARCHPART_MEM_AP)
		block->what = "access port, which is not followed";
	else if (type == TYPE_TRACER)
		identify_tracer(block, archid);
	else
		identify_by_number(block, type);
	return NO_TABLE;
}

/* Fill in what @block is, and what it means to a walk in *@table. False if it does not say. */
bool identify(struct block *block, enum table *table)
{
	uint32_t cid = read_id(block, CIDR0);

	*table = NO_TABLE;
	if ((cid & ~0xf000) != CID_PREAMBLE)
		return false;
	if (CID_CLASS(cid) == 1) {
		block->what = "ROM table";
		*table = CLASS_1;
	} else if (CID_CLASS(cid) == 9) {
		*table = identify_class_9(block);
	} else {
		block->what = format("peripheral of class %u", CID_CLASS(cid));
	}
	if (block->has_aborted)
		block->kind = KIND_OTHER;
	return !block->has_aborted;
}
