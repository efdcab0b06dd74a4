/* SPDX-License-Identifier: GPL-2.0 */
/* The reserved region, which outlasts the kernel. No function here takes a lock. */
#ifndef CS_RECORDER_REGION_H
#define CS_RECORDER_REGION_H

#include "device/sink.h"
#include "recorder/uapi.h"

struct cs_region {
	phys_addr_t address, size;
	void *memory;			/* uncached; NULL if there is no region */
	struct cs_crash_header header;	/* a copy that is sound, or else zeros */
};

extern struct cs_region cs_region;

/* Return element @n of an array of @type at @offset. */
#define cs_region_at(type, offset, n)	((type *)(cs_region.memory + (offset)) + (n))

static inline struct cs_crash_cpu *cs_region_cpu(unsigned int n)
{
	return cs_region_at(struct cs_crash_cpu, sizeof(struct cs_crash_header), n);
}

static inline struct cs_crash_sink *cs_region_sink(unsigned int n)
{
	return (struct cs_crash_sink *)cs_region_cpu(cs_region.header.nr_cpus) + n;
}

void cs_region_map(void);
void cs_region_unmap(void);
u32 cs_region_crc(const void *bytes, size_t size);
u32 cs_region_header_crc(void);
bool cs_region_read_end(struct cs_crash_end *end);
void cs_region_write_end(enum cs_crash_cause cause, const char *message, size_t length);
bool cs_region_read_seal(unsigned int n, struct cs_crash_seal *seal);
void cs_region_set_phase(unsigned int n, u32 phase);
void cs_region_seal(unsigned int n, const struct cs_circular *circular, int interrupted);

#endif
