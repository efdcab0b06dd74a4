// SPDX-License-Identifier: GPL-2.0
/* Walking ROM tables (Arm IHI 0029), and asking for the power that their entries name. */
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>

#include "scan/hardware.h"
#include "text.h"

#define MAX_DEPTH	8

#define ENTRY_PRESENT	3
#define ENTRY_HAS_POWER_ID	BIT(2)
#define ENTRY_POWER_ID(entry)	((unsigned int)(entry) >> 4 & 0x1f)
#define CLASS_1_END	0xf00
#define CLASS_9_END	0x800

/* A table of class 9 */
#define DBGPCR(n)	(0xa00 + 4 * (n))
#define  DBGPCR_PRESENT	BIT(0)
#define  DBGPCR_REQUEST	BIT(1)
#define DBGPSR(n)	(0xa80 + 4 * (n))
#define  DBGPSR_ON	BIT(0)
#define PRIDR0		0xc00
#define DEVID_FORMAT	0xf
#define DEVID_REQUESTS	BIT(5)

/* A granular power requester */
#define CPWRUPREQ	0x000
#define CPWRUPACK	0x004

/**
 * struct walk - a table that is being read
 * @table: its block
 * @parent: the walk that has led to it, or NULL
 * @depth: 0 at the top
 * @is_class_9: or else of class 1
 * @requester: among its entries so far, or NULL
 */
struct walk {
	struct block *table;
	const struct walk *parent;
	int depth;
	bool is_class_9;
	struct block *requester;
};

/* Setting @bit of @reg asks for a domain, which is on once @on shows in @status. */
struct request {
	struct block *block;
	unsigned int reg, status;
	uint32_t bit, on;
};

/* Those that the scan has made, and whether the domain was seen to be on before. */
struct made {
	struct request request;
	bool was_on;
};

static DECLARE_ARRAY(struct made, made);

static void print_entry(uint64_t address, int depth, const char *text)
{
	printf("0x%08" PRIx64 "  %*s%s\n", address, 2 * depth, "", text);
}

static void print_skipped(uint64_t address, int depth, const char *why)
{
	print_entry(address, depth, format("skipped: %s", why));
	note_trouble();
}

static struct request request_for(const struct walk *walk, unsigned int id)
{
	struct block *table = walk->table;

	if (walk->is_class_9 && reg_read(table, DEVID) & DEVID_REQUESTS &&
	    (reg_read(table, PRIDR0) & 0xf) == 1 && reg_read(table, DBGPCR(id)) & DBGPCR_PRESENT)
		return (struct request){ table, DBGPCR(id), DBGPSR(id), DBGPCR_REQUEST, DBGPSR_ON };
	return (struct request){ walk->requester, CPWRUPREQ, CPWRUPACK, BIT(id), BIT(id) };
}

static void set_request(const struct request *request, bool on)
{
	uint32_t others = reg_read(request->block, request->reg) & ~request->bit;

	unlock(request->block);
	reg_write(request->block, request->reg, on ? others | request->bit : others);
	relock(request->block);
}

/* Ask for a domain, unless that has been done. Returns whether it was on without the scan. */
static bool make_request(const struct request *request)
{
	bool was_on = reg_read(request->block, request->status) & request->on;

	for_each(each, made)
		if (each->request.block == request->block && each->request.reg == request->reg &&
		    each->request.bit == request->bit)
			return each->was_on;
	if (!(reg_read(request->block, request->reg) & request->bit)) {
		*PUSH(made) = (struct made){ *request, was_on };
		set_request(request, true);
	}
	return was_on;
}

/* Have the domain of @entry come on for @block. Returns false if it does not. */
static bool power_up(const struct walk *walk, uint64_t entry, struct block *block)
{
	struct request request = request_for(walk, ENTRY_POWER_ID(entry));

	if (!request.block)
		return true;
	if (!make_request(&request))
		block->power_request = format("%s%sset bit %d at 0x%" PRIx64,
					      block->power_request ?: "",
					      block->power_request ? ", and " : "",
					      __builtin_ctz(request.bit),
					      request.block->address + request.reg);
	return reg_poll(request.block, request.status, request.on, request.on);
}

/* Undo each request, the last first. */
void drop_power_requests(void)
{
	for (; made.count; made.count--)
		set_request(&LAST(made)->request, false);
}

/* Return why @address cannot be walked into, and set *@is_harmless; or return NULL. */
static const char *obstacle(const struct walk *walk, uint64_t address, bool *is_harmless)
{
	for (const struct walk *above = walk; above; above = above->parent)
		if (above->table->address == address)
			return above == walk ? "the table points at itself" :
					       "the table points back at one above it";
	for_each_block(block) {
		if (block->address == address) {
			*is_harmless = true;
			return "listed before";
		}
	}
	if (journal_lists(address))
		return format("an earlier scan did not come back from it. To try again, remove it "
			      "from %s", printable(journal_path()));
	if (walk && walk->depth == MAX_DEPTH)
		return format("the tables are nested more than %d deep", MAX_DEPTH);
	if (address > UINT32_MAX && dt_cell(graph.root, "#address-cells") == 1)
		return "the device tree has no addresses above 4 GiB";
	if (nr_blocks == MAX_BLOCKS)
		die("the ROM tables have more than %d entries", MAX_BLOCKS);
	return NULL;
}

/* Return why @block, which @entry names, cannot be identified; or NULL. */
static const char *examine(const struct walk *walk, uint64_t entry, struct block *block,
			   enum table *table)
{
	check_interrupt();
	begin_touching(block);
	if (walk)
		block->power_request = walk->table->power_request;
	if (entry & ENTRY_HAS_POWER_ID && !power_up(walk, entry, block))
		return format("its power domain, %u, does not come on", ENTRY_POWER_ID(entry));
	if (!map_block(block))
		return errno == EPERM ? "it is RAM, or a driver has it" :
					format("it cannot be mapped: %m");
	if (identify(block, table))
		return NULL;
	if (block->has_aborted)
		return "reading it gives a bus error, as a hole in the memory map does";
	return "it has no component ID, so it may lack its clock or its power";
}

static void read_table(struct walk *walk);

static void visit(struct walk *walk, uint64_t address, uint64_t entry)
{
	int depth = walk ? walk->depth + 1 : 0;
	struct block *block = &blocks[nr_blocks];
	bool is_harmless = false;
	const char *why = obstacle(walk, address, &is_harmless);
	enum table table;

	if (!why) {
		blocks[nr_blocks++] = (struct block){ .address = address, .kind = KIND_OTHER };
		why = examine(walk, entry, block, &table);
	}
	if (why) {
		(is_harmless ? print_entry : print_skipped)(address, depth, why);
		return;
	}
	print_entry(address, depth, block->what);
	if (table == REQUESTER && walk)
		walk->requester = block;
	else if (table == CLASS_1 || table == CLASS_9)
		read_table(&(struct walk){ block, walk, depth, table == CLASS_9, NULL });
}

static void visit_entry(struct walk *walk, uint64_t entry, bool is_wide)
{
	uint64_t base = walk->table->address, offset = is_wide ? entry : (uint64_t)(int32_t)entry;
	uint64_t address = (base + offset) & -(uint64_t)BLOCK_SIZE;

	/* In a map of 32 bits, the sum wraps. */
	visit(walk, !is_wide && base <= UINT32_MAX ? (uint32_t)address : address, entry);
}

/* The entries that name a power domain come last, since the requester can be anywhere. */
static void read_table(struct walk *walk)
{
	bool is_wide = walk->is_class_9 && (reg_read(walk->table, DEVID) & DEVID_FORMAT) == 1;
	unsigned int end = walk->is_class_9 ? CLASS_9_END : CLASS_1_END, absent = 0;
	DECLARE_ARRAY(uint64_t, entries) = {};

	for (unsigned int at = 0; at < end; at += is_wide ? 8 : 4) {
		uint64_t entry = reg_read(walk->table, at);

		if (is_wide)
			entry |= (uint64_t)reg_read(walk->table, at + 4) << 32;
		if (!entry)
			break;
		if ((entry & ENTRY_PRESENT) == ENTRY_PRESENT)
			*PUSH(entries) = entry;
		else
			absent++;
	}
	if (walk->table->has_aborted)
		print_skipped(walk->table->address, walk->depth + 1,
			      "the rest of the table gives a bus error");
	if (absent)
		print_entry(walk->table->address, walk->depth + 1,
			    format("entries that are marked as absent: %u", absent));
	for (int needs_power = 0; needs_power < 2; needs_power++)
		for_each(entry, entries)
			if (!!(*entry & ENTRY_HAS_POWER_ID) == needs_power)
				visit_entry(walk, *entry, is_wide);
}

/* Put in blocks[] all that is below the table at @address, and print a line for each. */
void walk_table(uint64_t address)
{
	visit(NULL, address, 0);
}
