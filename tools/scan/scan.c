// SPDX-License-Identifier: GPL-2.0
/* cs-etm discover --scan, from the precautions to the list of routes. */
#include <fcntl.h>
#include <unistd.h>

#include "scan/hardware.h"
#include "scan/routes.h"
#include "scan/scan.h"

#define ROM_TABLES	PMU "/rom_tables"

static DECLARE_ARRAY(int, cpus);
static struct segments segments;

static void find_cpus(void)
{
	for (int cpu = 0; cpu < CPU_SETSIZE; cpu++)
		if (exists(CPUS "/cpu%d", cpu))
			*PUSH(cpus) = cpu;
}

static void check_system(void)
{
	const char *missing = missing_boot_arguments();

	if (geteuid())
		die("a scan needs root: use sudo");
	if (missing)
		die("Linux may have switched the trace hardware off, and touching it would then "
		    "hang the board: boot with %s", missing);
	for_each(cpu, cpus)
		if (!strcmp(read_text(CPUS "/cpu%d/online", *cpu) ?: "1", "0"))
			die("touching the blocks of an offline CPU can hang the board: first run "
			    "echo 1 >" CPUS "/cpu%d/online", *cpu);
}

/* Return the addresses of the top tables, and then 0. */
static uint64_t *find_tables(const struct discovery *request)
{
	DECLARE_ARRAY(uint64_t, tables) = {};
	char *text = NULL;

	for (size_t i = 0; i < request->roms.count; i++)
		*PUSH(tables) = request->roms.at[i];
	if (!tables.count && !exists(ROM_TABLES))
		die("only the module can ask the CPUs where their ROM table is: run modprobe "
		    "cs_etm, or give the address with --rom");
	if (!tables.count)
		text = read_text(ROM_TABLES);
	while (text)
		*PUSH(tables) = strtoull(strsep(&text, "\n"), NULL, 0);
	if (!tables.count || !*tables.at)
		die("the CPUs name no ROM table: take its address from the SoC's manual, and "
		    "give it with --rom");
	PUSH(tables);
	return tables.at;
}

/* The request lasts as long as this process. A CPU that has run it has left its last idle state. */
static void keep_cpus_awake(void)
{
	int fd = open("/dev/cpu_dma_latency", O_WRONLY | O_CLOEXEC);

	if (fd >= 0 ? write(fd, &(int32_t){ 0 }, sizeof(int32_t)) < 0 : exists(CPUS "/cpuidle"))
		die("cannot keep the CPUs out of idle: /dev/cpu_dma_latency: %m");
	for_each(cpu, cpus)
		if (!run_on(*cpu))
			die("cannot run on CPU %d: %m: leave any cpuset first", *cpu);
}

static void release_all(void)
{
	drain_all();
	for_each_block(block) {
		if (!block->is_taken)
			continue;
		if (block->kind == KIND_TRACER)
			release_tracer(block);
		else if (is_link(block))
			release_link(block);
		else
			release_sink(block);
	}
	drop_power_requests();
	journal_clear();
}

/* A block's registers can be in another power domain than its IDs, so each is noted once more. */
static void take_each(bool (*is_wanted)(const struct block *block), void (*take)(struct block *))
{
	for_each_block(block) {
		if (!is_wanted(block))
			continue;
		check_interrupt();
		begin_touching(block);
		take(block);
	}
}

static bool is_taken_sink(const struct block *block)
{
	return can_watch(block) && block->is_taken;
}

static bool is_tracer(const struct block *block)
{
	return block->kind == KIND_TRACER;
}

static void follow_tracer(struct block *tracer)
{
	/* A tracer has power with its CPU. */
	tracer->power_request = NULL;
	take_tracer(tracer);
	if (tracer->is_taken)
		find_cpu(tracer);
	if (tracer->cpu)
		find_segments(&segments, tracer);
	if (tracer->is_taken)
		release_tracer(tracer);
}

static void mark_reached(const struct block *from, bool *reached)
{
	for_each(segment, segments) {
		if (segment->from != from || reached[segment->to - blocks])
			continue;
		reached[segment->to - blocks] = true;
		mark_reached(segment->to, reached);
	}
}

/* Print the sinks of @cpu, and return whether software can read any of them. */
static bool print_routes(int cpu)
{
	bool reached[MAX_BLOCKS] = {}, can_read = false;
	char *sinks = NULL;

	for_each_block(tracer)
		if (tracer->cpu && tracer->cpu->cpu == cpu)
			mark_reached(tracer, reached);
	for_each_block(sink) {
		if (!reached[sink - blocks])
			continue;
		append(&sinks, ", ", "%s", name_of(sink));
		can_read |= sink->kind != KIND_TPIU;
	}
	printf("CPU%-3d %s\n", cpu, sinks ?: "no route");
	if (!can_read)
		note_trouble();
	return can_read;
}

static void explain_disabled(const struct part *parts)
{
	for_each_block(block) {
		const struct part *part = parts;

		while (part->name && part->address != block->address)
			part++;
		if (part->name && block->power_request)
			trouble(block,
				"is disabled in the overlay, since it may have power only on "
				"request. Have the boot loader %s, and then remove its status",
				block->power_request);
		if (part->name && block->unknown_dma)
			trouble(block,
				"is disabled in the overlay, since %s. See discover.md in the "
				"documentation", block->unknown_dma);
	}
}

static const struct part *conclude(void)
{
	const struct part *parts = connect_parts(&segments);
	bool can_read = false;

	explain_disabled(parts);
	putchar('\n');
	for_each(cpu, cpus)
		can_read |= print_routes(*cpu);
	if (can_read)
		return parts;
	puts("\nNo CPU's trace reaches a sink that software can read, so there is no overlay.");
	return NULL;
}

/* Search the hardware, and say what it has. Returns the parts of all routes, or NULL with none. */
const struct part *scan(const struct discovery *request)
{
	uint64_t *table;

	/* What has been printed before a hang is all that the user gets. */
	setlinebuf(stdout);
	find_cpus();
	check_system();
	table = find_tables(request);
	access_start();
	keep_cpus_awake();
	journal_open(request->journal);
	atexit(release_all);

	while (*table)
		walk_table(*table++);
	take_each(is_link, take_link);
	take_each(can_watch, take_sink);
	find_dma_paths();
	take_each(is_taken_sink, start_integration);
	drain_all();
	take_each(is_tracer, follow_tracer);
	release_all();
	check_interrupt();
	return conclude();
}
