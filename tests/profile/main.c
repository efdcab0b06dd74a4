// SPDX-License-Identifier: GPL-2.0
/* profile: count instructions in QEMU's record of execution. */

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../exact/exact.h"

#define HOTTEST 100

static const char usage[] =
	"usage: profile [--hottest] [--thread TID] RECORD SYMBOLS [FUNCTION...]\n"
	"\n"
	"Counts the instructions in each FUNCTION and all that it calls, and in the longest\n"
	"stretch with interrupts off that enters one. SYMBOLS is sorted, as nm -n prints it.\n"
	"\n"
	"  --hottest     also show where those instructions were; with no FUNCTION, all\n"
	"  --thread TID  also count everyone's, from that thread's last exec to its end\n";

struct symbol {
	uint64_t address;
	char *name;
	uint64_t count;
};

struct function {
	const char *name;
	uint64_t address;
	uint64_t total;
	size_t entries;		/* with those inside another function, which gets their instructions */
	ARRAY(uint64_t) calls;
};

struct cpu {
	struct function *inside;
	uint64_t count;
	int depth;
	uint64_t masked;
	bool masked_inside;
};

static ARRAY(struct symbol) symbols;
static ARRAY(struct function) functions;
static struct cpu cpus[MAX_CPUS];
static uint64_t longest_masked;
static bool hottest;

static void read_symbols(const char *path)
{
	FILE *file = fopen(path, "r");
	uint64_t address;
	char *name;

	if (!file)
		bad_input("cannot open %s", path);
	*APPEND(symbols) = (struct symbol){ .name = "[unknown]" };
	while (fscanf(file, "%" SCNx64 " %*c %ms%*[^\n]", &address, &name) == 2) {
		if (address < symbols.at[symbols.count - 1].address)
			bad_input("%s is not sorted", path);
		*APPEND(symbols) = (struct symbol){ .address = address, .name = name };
	}
	fclose(file);
}

static void add_function(const char *name)
{
	FOR_EACH(symbol, symbols) {
		if (!strcmp(symbol->name, name)) {
			*APPEND(functions) = (struct function){ .name = name,
								.address = symbol->address };
			return;
		}
	}
	bad_input("there is no symbol %s", name);
}

static struct symbol *symbol_at(uint64_t address)
{
	size_t low = 0, high = symbols.count;

	while (high - low > 1) {
		size_t middle = (low + high) / 2;

		*(symbols.at[middle].address <= address ? &low : &high) = middle;
	}
	return &symbols.at[low];
}

static int depth_change(uint32_t opcode)
{
	if ((opcode & 0xfc000000) == 0x94000000 || (opcode & 0xfffffc1f) == 0xd63f0000)
		return 1;	/* BL, BLR */
	return (opcode & 0xfffffc1f) == 0xd65f0000 ? -1 : 0;	/* RET */
}

static void count_block(struct cpu *cpu, const struct record_block *block)
{
	const uint32_t *opcodes = (const void *)(block + 1);

	FOR_EACH(function, functions) {
		if (function->address != block->address)
			continue;
		function->entries++;
		cpu->inside = cpu->inside ?: function;
	}
	if (hottest && (cpu->inside || !functions.count))
		symbol_at(block->address)->count += block->count;
	if (!cpu->inside)
		return;

	cpu->masked_inside = true;
	cpu->count += block->count;
	cpu->depth += depth_change(opcodes[block->count - 1]);
	if (cpu->depth < 0) {
		*APPEND(cpu->inside->calls) = cpu->count;
		cpu->inside->total += cpu->count;
		cpu->inside = NULL;
		cpu->count = cpu->depth = 0;
	}
}

static void count_slice(const struct execution *execution, const struct slice *slice)
{
	struct cpu *cpu = &cpus[slice->entry->cpu];
	struct walk walk = walk_slice(slice);
	struct block *block;

	if (!(slice->entry->flags & SLICE_MASKED) || (slice->entry->flags & SLICE_INTERRUPT))
		cpu->masked = cpu->masked_inside = 0;
	while ((block = next_block(execution, &walk)))
		count_block(cpu, block->entry);
	if (!(slice->entry->flags & SLICE_MASKED))
		return;

	cpu->masked += slice->entry->kernel;
	if (cpu->masked_inside && cpu->masked > longest_masked)
		longest_masked = cpu->masked;
}

static int by_value(const void *a, const void *b)
{
	const uint64_t *x = a, *y = b;

	return (*x > *y) - (*x < *y);
}

static int by_count(const void *a, const void *b)
{
	return by_value(&((const struct symbol *)b)->count, &((const struct symbol *)a)->count);
}

static void print_function(struct function *function)
{
	size_t count = function->calls.count;

	qsort(function->calls.at, count, sizeof(uint64_t), by_value);
	printf("%s.calls %zu\n", function->name, function->entries);
	printf("%s.total %" PRIu64 "\n", function->name, function->total);
	printf("%s.median %" PRIu64 "\n", function->name, count ? function->calls.at[count / 2] : 0);
}

/* Slices of different CPUs are in the order in which they ended, which is near enough. */
static void print_thread(const struct execution *execution, uint32_t tid)
{
	uint64_t own = 0, all = 0, all_at_end = 0;

	FOR_EACH(slice, execution->slices) {
		const struct record_slice *entry = slice->entry;

		if (entry->tid == tid && (entry->flags & SLICE_EXEC))
			own = all = 0;
		all += entry->user + entry->kernel;
		if (entry->tid == tid) {
			own += entry->user + entry->kernel;
			all_at_end = all;
		}
	}
	if (!own)
		bad_input("thread %u did not run", tid);
	printf("thread.all %" PRIu64 "\n", all_at_end);
}

int main(int argc, char **argv)
{
	static const struct option known[] = {
		{ "hottest", no_argument, NULL, 'h' },
		{ "thread", required_argument, NULL, 't' },
		{ 0 },
	};
	static struct execution execution;
	uint32_t tid = ANY;
	int option;

	while ((option = getopt_long(argc, argv, "", known, NULL)) != -1 && option != '?') {
		hottest |= option == 'h';
		tid = option == 't' ? (uint32_t)atoi(optarg) : tid;
	}
	if (option == '?' || argc - optind < 2) {
		fputs(usage, stderr);
		return 2;
	}
	read_execution(argv[optind], &execution);
	read_symbols(argv[optind + 1]);
	for (int i = optind + 2; i < argc; i++)
		add_function(argv[i]);

	if (functions.count || hottest)
		FOR_EACH(slice, execution.slices)
			count_slice(&execution, slice);
	FOR_EACH(function, functions)
		print_function(function);
	if (execution.levels & RECORD_MASKS)
		printf("masked.longest %" PRIu64 "\n", longest_masked);
	if (tid != ANY)
		print_thread(&execution, tid);

	qsort(symbols.at, symbols.count, sizeof(*symbols.at), by_count);
	for (size_t i = 0; i < HOTTEST && i < symbols.count && symbols.at[i].count; i++)
		printf("hottest.%s %" PRIu64 "\n", symbols.at[i].name, symbols.at[i].count);
	return 0;
}
