// SPDX-License-Identifier: GPL-2.0
/* Sharing out the region for a run. Each function may sleep; the caller keeps runs apart. */
#include <linux/random.h>
#include <linux/slab.h>
#include <linux/utsname.h>
#include <asm/arch_timer.h>

#include "recorder/recorder.h"
#include "sources/etm4.h"

#define MIN_TRACE	max_t(size_t, SZ_16K, PAGE_SIZE)
#define MAX_TRACE	SZ_16M

/* A region of this size can hold a distribution's code too, and then most of it goes to that. */
#define ROOMY		SZ_32M

/* The bytes from the start of the kernel's image to _stext. */
#define HEAD_SIZE	SZ_64K

struct cs_recorder cs_recorder;
struct cs_recorder_cpu __percpu *cs_recorder_cpus;

/* The header of the run that is being planned. */
static struct cs_crash_header plan;

static int cs_recorder_add_cpu(unsigned int n, const struct cs_path *path)
{
	struct cs_recorder_cpu *cpu = per_cpu_ptr(cs_recorder_cpus, n);
	struct cs_recorder_sink *sink;

	if (!path->sink->circular_ops)
		return cs_refuse_for(&path->sink->csdev, -EOPNOTSUPP, CS_UNSUPPORTED,
				     "the recorder needs a TMC or a TRBE, and %s is neither",
				     path->sink->csdev.name);
	cpu->page = (void *)__get_free_page(GFP_KERNEL);
	if (!cpu->page)
		return cs_no_memory("the recorder");
	for_each_cs_recorder_sink(sink)
		if (sink->sink == path->sink)
			break;
	sink = sink ?: &cs_recorder.sinks[cs_recorder.nr_sinks++];
	sink->sink = path->sink;
	cpu->sink = sink;
	plan.nr_cpus++;
	return 0;
}

/* The trace is at the end of the region. Returns the offset at which it begins, or 0. */
static size_t cs_recorder_place_trace(void)
{
	size_t share = cs_region.size / (cs_region.size >= ROOMY ? 4 : 2) / cs_recorder.nr_sinks;
	size_t offset = cs_region.size, size, room;
	struct cs_recorder_sink *sink;

	if (share < MIN_TRACE)
		return 0;
	for_each_cs_recorder_sink(sink) {
		size = rounddown_pow_of_two(min_t(size_t, share, MAX_TRACE));
		if (!sink->sink->system_memory)
			size = min(size, sink->sink->buffer_size);
		room = PAGE_ALIGN(size) + (sink->sink->is_percpu ? PAGE_SIZE : 0);
		if (room >= offset)
			return 0;
		offset -= room;
		sink->circular = (struct cs_circular){
			cs_region.memory + offset, size, cs_region.address + offset
		};
	}
	return offset;
}

static int cs_recorder_place_all(void)
{
	size_t trace = cs_recorder_place_trace();

	plan.nr_sinks = cs_recorder.nr_sinks;
	plan.end = sizeof(plan) + plan.nr_cpus * sizeof(struct cs_crash_cpu) +
		   plan.nr_sinks * sizeof(struct cs_crash_sink);
	plan.states = plan.end + sizeof(struct cs_crash_end);
	plan.seals = plan.states + (1 + plan.nr_cpus) * sizeof(u32);
	plan.slots = ALIGN(plan.seals + plan.nr_sinks * sizeof(struct cs_crash_seal), sizeof(u64));
	if (trace < plan.slots)
		return cs_refuse(-ENOSPC, CS_NO_MEMORY,
				 "the region of %llu KiB is too small: the sinks need %zu KiB",
				 (u64)cs_region.size / SZ_1K,
				 (2 * plan.nr_sinks + 1) * (MIN_TRACE + PAGE_SIZE) / SZ_1K);
	plan.nr_slots = (trace - plan.slots) / sizeof(struct cs_crash_spill);
	plan.pages = trace - plan.nr_slots * CS_CRASH_PAGE;
	return 0;
}

/*
 * Give each path of the recorder's session its place in the region, which stays as it is; or say
 * why not. cs_recorder_forget() has to follow even an error.
 */
int cs_recorder_plan(void)
{
	struct cs_recorder_sink *sink;
	const struct cs_path *path;
	unsigned int cpu;
	int err;

	plan = (struct cs_crash_header){};
	cs_recorder.sinks = kcalloc(nr_cpu_ids, sizeof(*cs_recorder.sinks), GFP_KERNEL);
	if (!cs_recorder.sinks)
		return cs_no_memory("the recorder");
	for_each_possible_cpu(cpu) {
		path = cs_session_path(cs_recorder.session, cpu);
		err = path ? cs_recorder_add_cpu(cpu, path) : 0;
		if (err)
			return err;
	}
	if (!plan.nr_cpus)
		return cs_refuse(-ENODEV, CS_NO_TRACER, "no CPU can be traced");
	err = cs_recorder_place_all();
	if (err)
		return err;

	for_each_cs_recorder_sink(sink) {
		if (!sink->sink->circular_ops->map)
			continue;
		sink->circular.mapping = sink->sink->circular_ops->map(sink->sink, &sink->circular);
		if (!sink->circular.mapping)
			return cs_refuse_for(&sink->sink->csdev, -ENOMEM, CS_NO_MEMORY,
					     "%s cannot reach the region at %pa",
					     sink->sink->csdev.name,
					     &cs_region.address);
	}
	return 0;
}

static void cs_recorder_describe_cpu(unsigned int n, unsigned int index)
{
	struct cs_recorder_cpu *cpu = per_cpu_ptr(cs_recorder_cpus, n);
	const struct cs_path *path = cs_session_path(cs_recorder.session, n);
	const struct etm4 *etm = to_etm4(path->source);
	struct cs_crash_cpu described = {
		.cpu = n,
		.sink = cpu->sink - cs_recorder.sinks,
		.trctraceidr = path->source->trace_id,
		.trcconfigr = path->config.regs[ETM4_CONFIGR],
		.trcauthstatus = etm->authstatus,
		.trcdevarch = etm->devarch,
	};

	memcpy(described.trcidr, etm->idr, sizeof(described.trcidr));
	*cs_region_cpu(index) = described;
	cpu->state = cs_region_at(u32, plan.states, 1 + index);
}

static void cs_recorder_describe_sink(const struct cs_recorder_sink *sink)
{
	struct cs_crash_sink described = {
		.offset = sink->circular.memory - cs_region.memory,
		.size = sink->circular.size,
		.is_raw = sink->sink->is_percpu,
		.is_copied = !sink->circular.mapping,
	};

	strscpy(described.name, sink->sink->csdev.name, sizeof(described.name));
	strscpy(described.parent, dev_name(sink->sink->csdev.parent), sizeof(described.parent));
	*cs_region_sink(sink - cs_recorder.sinks) = described;
	memset(sink->circular.memory, 0, sink->circular.size);
}

/* Overwrite the region as planned. @text is the kernel's _stext. */
void cs_recorder_lay_out(u64 text)
{
	struct cs_crash_header *header = cs_region.memory;
	struct cs_recorder_sink *sink;
	unsigned int cpu, index = 0;

	memset(header, 0, plan.pages);
	memcpy(plan.magic, CS_CRASH_MAGIC, sizeof(plan.magic));
	plan.version = CS_CRASH_VERSION;
	plan.id = get_random_u64() | 1;
	plan.address = cs_region.address;
	plan.size = cs_region.size;
	plan.began = ktime_get_real_ns();
	plan.kernel_offset = text - HEAD_SIZE - KIMAGE_VADDR;
	plan.counter_hz = arch_timer_get_cntfrq();
	strscpy(plan.release, init_utsname()->release, sizeof(plan.release));
	cs_region.header = plan;

	for_each_possible_cpu(cpu)
		if (per_cpu_ptr(cs_recorder_cpus, cpu)->sink)
			cs_recorder_describe_cpu(cpu, index++);
	for_each_cs_recorder_sink(sink)
		cs_recorder_describe_sink(sink);
	*header = plan;
	header->crc = cs_region_header_crc();
}

/* Undo cs_recorder_plan(). No CPU traces for the recorder, and its sinks are still set up. */
void cs_recorder_forget(void)
{
	struct cs_recorder_sink *sink;
	unsigned int n;

	for_each_possible_cpu(n) {
		struct cs_recorder_cpu *cpu = per_cpu_ptr(cs_recorder_cpus, n);

		free_page((unsigned long)cpu->page);
		cpu->page = NULL;
		cpu->sink = NULL;
	}
	for_each_cs_recorder_sink(sink)
		if (sink->circular.mapping && sink->sink->circular_ops->unmap)
			sink->sink->circular_ops->unmap(sink->sink, sink->circular.mapping);
	kfree(cs_recorder.sinks);
	cs_recorder.sinks = NULL;
	cs_recorder.nr_sinks = 0;
}
