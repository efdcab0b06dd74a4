// SPDX-License-Identifier: GPL-2.0
/*
 * Finding the region, and its records that have checksums. A reset loses what the caches hold, so
 * the region is mapped uncached. All but the first two functions run in any context.
 */
#include <linux/crc32.h>
#include <linux/io.h>
#include <linux/mm.h>
#include <linux/timekeeping.h>
#include <linux/vmalloc.h>

#include "recorder/region.h"

/* The offsets have 32 bits, and more is of no use. */
#define MAX_SIZE	SZ_1G

struct cs_region cs_region;

static void *cs_region_map_pages(void)
{
	unsigned long count = cs_region.size / PAGE_SIZE;
	struct page **pages = kvmalloc_array(count, sizeof(*pages), GFP_KERNEL);
	void *memory;

	if (!pages)
		return NULL;
	for (unsigned long n = 0; n < count; n++)
		pages[n] = pfn_to_page(PHYS_PFN(cs_region.address) + n);
	memory = vmap(pages, count, VM_MAP, pgprot_writecombine(PAGE_KERNEL));
	kvfree(pages);
	return memory;
}

static bool cs_region_fits(u64 offset, u64 size)
{
	return offset + size <= cs_region.size;
}

static bool cs_region_is_sound(void)
{
	const struct cs_crash_header *header = &cs_region.header;

	if (memcmp(header->magic, CS_CRASH_MAGIC, sizeof(header->magic)) ||
	    header->version != CS_CRASH_VERSION || header->address != cs_region.address ||
	    !cs_region_fits(sizeof(*header), (u64)header->nr_cpus * sizeof(struct cs_crash_cpu) +
			    (u64)header->nr_sinks * sizeof(struct cs_crash_sink)) ||
	    header->crc != cs_region_header_crc() ||
	    !cs_region_fits(header->end, sizeof(struct cs_crash_end)) ||
	    !cs_region_fits(header->seals, (u64)header->nr_sinks * sizeof(struct cs_crash_seal)))
		return false;
	for (unsigned int n = 0; n < header->nr_sinks; n++)
		if (!cs_region_sink(n)->size ||
		    !cs_region_fits(cs_region_sink(n)->offset, cs_region_sink(n)->size))
			return false;
	return true;
}

/* Map the region if there is one, and read its header. It writes nothing. Called at load. */
void cs_region_map(void)
{
	struct cs_region *region = &cs_region;
	phys_addr_t start, size;

	if (!cs_find_reserve_mem(CS_RECORDER_REGION, &start, &size) &&
	    !cs_of_find_region(&start, &size))
		return;
	region->address = PAGE_ALIGN(start);
	size -= min(size, region->address - start);
	region->size = round_down(min_t(phys_addr_t, size, MAX_SIZE), PAGE_SIZE);
	/* A kdump kernel has no pages for memory beyond its own. */
	if (region->size)
		region->memory = pfn_valid(PHYS_PFN(region->address)) ? cs_region_map_pages() :
				 memremap(region->address, region->size, MEMREMAP_WC);
	if (!region->memory) {
		pr_warn("cannot map the flight recorder's region of %pa bytes at %pa\n", &size,
			&start);
		*region = (struct cs_region){};
		return;
	}
	memcpy(&region->header, region->memory, sizeof(region->header));
	if (!cs_region_is_sound())
		region->header = (struct cs_crash_header){};
}

/* Undo cs_region_map(). */
void cs_region_unmap(void)
{
	if (cs_region.memory && pfn_valid(PHYS_PFN(cs_region.address)))
		vunmap(cs_region.memory);
	else if (cs_region.memory)
		memunmap(cs_region.memory);
}

/* Return the checksum that @size @bytes have in this run. */
u32 cs_region_crc(const void *bytes, size_t size)
{
	return crc32_be(cs_region.header.id, bytes, size);
}

/* Return what the checksum of the header in the region has to be. */
u32 cs_region_header_crc(void)
{
	void *from = cs_region.memory + offsetofend(struct cs_crash_header, crc);

	return crc32_be(0, from, (void *)cs_region_sink(cs_region.header.nr_sinks) - from);
}

/* @record begins with its checksum. */
static bool cs_region_read(void *record, const void *from, size_t size)
{
	memcpy(record, from, size);
	return memchr_inv(record, 0, size) &&
	       *(u32 *)record == cs_region_crc(record + sizeof(u32), size - sizeof(u32));
}

static void cs_region_write(void *to, void *record, size_t size)
{
	*(u32 *)record = cs_region_crc(record + sizeof(u32), size - sizeof(u32));
	memcpy(to, record, size);
	/* A reset may come at any time, and a write buffer would not outlast it. */
	wmb();
}

/* Fill in @end, and return whether it is there and sound. */
bool cs_region_read_end(struct cs_crash_end *end)
{
	return cs_region_read(end, cs_region.memory + cs_region.header.end, sizeof(*end));
}

/* Note that the run ends now, in the current task. @message has at most @length bytes. */
void cs_region_write_end(enum cs_crash_cause cause, const char *message, size_t length)
{
	struct cs_crash_end end = {
		.cause = cause,
		.time = ktime_get_real_fast_ns(),
		.cpu = raw_smp_processor_id(),
		.pid = task_pid_nr(current),
	};

	memcpy(end.comm, current->comm, sizeof(end.comm) - 1);
	memcpy(end.message, message, strnlen(message, min(length, sizeof(end.message) - 1)));
	cs_region_write(cs_region.memory + cs_region.header.end, &end, sizeof(end));
}

static struct cs_crash_seal *cs_region_seal_of(unsigned int n)
{
	return cs_region_at(struct cs_crash_seal, cs_region.header.seals, n);
}

/* Fill in the @seal of sink number @n, and return whether it is there and sound. */
bool cs_region_read_seal(unsigned int n, struct cs_crash_seal *seal)
{
	return cs_region_read(seal, cs_region_seal_of(n), sizeof(*seal));
}

/* Give sink number @n a @phase that has no head, or with 0 no seal at all. */
void cs_region_set_phase(unsigned int n, u32 phase)
{
	struct cs_crash_seal seal = { .phase = phase };

	if (phase)
		cs_region_write(cs_region_seal_of(n), &seal, sizeof(seal));
	else
		memset(cs_region_seal_of(n), 0, sizeof(seal));
}

/* Sink number @n has stopped with the trace in @circular. */
void cs_region_seal(unsigned int n, const struct cs_circular *circular, int interrupted)
{
	struct cs_crash_seal seal = {
		.phase = CS_CRASH_SEALED,
		.head = circular->head,
		.wrapped = circular->wrapped,
		.trace_crc = cs_region_crc(circular->memory,
					   circular->wrapped ? circular->size : circular->head),
		.interrupted = interrupted,
	};

	cs_region_write(cs_region_seal_of(n), &seal, sizeof(seal));
}
