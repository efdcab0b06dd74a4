// SPDX-License-Identifier: GPL-2.0
/*
 * A process's mappings at the point that decoding has reached. The kernel records no munmap(),
 * so a mapping lasts until another takes its place, or until an exec.
 */
#include "perf/tasks.h"

/* How many of the mappings to come are searched for one address. */
#define MAX_AWAITED	4096

static void apply(struct process *process, struct mapping *mapping)
{
	struct region parts[3], *regions;
	size_t first, after, count = 0;

	if (!mapping->file)
		process->regions.count = 0;
	if (!mapping->file || mapping->start >= mapping->end)
		return;
	first = COUNT_BELOW(process->regions, end, mapping->start + 1);
	after = COUNT_BELOW(process->regions, start, mapping->end);
	PUSH(process->regions);
	PUSH(process->regions);
	process->regions.count -= 2;
	regions = process->regions.at;

	if (first < after && regions[first].start < mapping->start)
		parts[count++] = (struct region){ regions[first].start, mapping->start,
						  regions[first].mapping };
	parts[count++] = (struct region){ mapping->start, mapping->end, mapping };
	if (first < after && regions[after - 1].end > mapping->end)
		parts[count++] = (struct region){ mapping->end, regions[after - 1].end,
						  regions[after - 1].mapping };
	memmove(regions + first + count, regions + after,
		(process->regions.count - after) * sizeof(*regions));
	memcpy(regions + first, parts, count * sizeof(*regions));
	process->regions.count += count - (after - first);
}

/* Replay the ancestors' histories, from the last exec up to the fork. */
static void inherit(struct process *process)
{
	DECLARE_ARRAY(struct mapping *, newest_first) = {};
	bool has_exec = false;

	process->has_regions = true;
	for (const struct process *child = process; child->parent; child = child->parent) {
		for (size_t n = child->inherited; n && !has_exec; n--) {
			*PUSH(newest_first) = child->parent->history.at[n - 1];
			has_exec = !(*LAST(newest_first))->file;
		}
		if (has_exec)
			break;
	}
	while (newest_first.count)
		apply(process, newest_first.at[--newest_first.count]);
	free(newest_first.at);
}

static void apply_until(struct process *process, size_t count)
{
	if (!process->has_regions)
		inherit(process);
	while (process->applied < count) {
		struct mapping *mapping = process->history.at[process->applied++];

		process->execs += !mapping->file;
		apply(process, mapping);
	}
}

/* Apply all that happened up to @time. A process never goes back. */
void process_advance(struct process *process, uint64_t time, bool past_execs)
{
	size_t count = process->applied;

	while (count < process->history.count && process->history.at[count]->time <= time &&
	       (past_execs || process->history.at[count]->file))
		count++;
	apply_until(process, count);
}

/* Return the region that holds @address, or NULL. It lasts until the process advances. */
const struct region *process_region(struct process *process, uint64_t address)
{
	size_t n;

	apply_until(process, 0);
	n = COUNT_BELOW(process->regions, end, address + 1);
	return n < process->regions.count && process->regions.at[n].start <= address &&
	       address < process->regions.at[n].end ? &process->regions.at[n] : NULL;
}

/* Return the place in the history of the first exec that is not applied, or its length. */
static size_t next_exec(const struct process *process)
{
	size_t n = process->applied;

	while (n < process->history.count && n - process->applied < MAX_AWAITED) {
		if (!process->history.at[n]->file)
			return n;
		n++;
	}
	return process->history.count;
}

/* Return the place of the first mapping from @n on that has @address, with no exec between. */
static size_t next_mapping(const struct process *process, size_t n, uint64_t address)
{
	for (size_t last = n + MAX_AWAITED; n < process->history.count && n < last; n++) {
		const struct mapping *mapping = process->history.at[n];

		if (!mapping->file)
			break;
		if (mapping->start <= address && address < mapping->end)
			return n;
	}
	return SIZE_MAX;
}

/* Advance to this program's next mapping that has @address, and return its region or NULL. */
const struct region *process_await(struct process *process, uint64_t address)
{
	size_t n = next_mapping(process, process->applied, address);

	if (n == SIZE_MAX)
		return NULL;
	apply_until(process, n + 1);
	return process_region(process, address);
}

/* Return the first mapping that has @address in the next program, or NULL. */
struct mapping *process_after_exec(const struct process *process, uint64_t address)
{
	size_t n = next_mapping(process, next_exec(process) + 1, address);

	return n == SIZE_MAX ? NULL : process->history.at[n];
}

/* Advance past the exec that process_after_exec() has found. */
void process_pass_exec(struct process *process)
{
	apply_until(process, next_exec(process) + 1);
}
