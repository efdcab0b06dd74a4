// SPDX-License-Identifier: GPL-2.0
/*
 * Running a TRBE. It writes its CPU's trace, with no frames, to kernel addresses. Unless it is a
 * circular buffer it runs in fill mode: at its limit it stops and interrupts, and overwrites
 * nothing. It is programmed whole for each capture, so a loss of power costs nothing.
 *
 * Its watermark is the trigger counter. Once software has set TRBSR_EL1.TRG, that counts the bytes
 * down. At zero the TRBE interrupts, and goes on.
 *
 * When the TRBE fills, some cores write on, at the base (errata 2119858 and 2139208) or past the
 * limit (2224489 and 2253138). So both places are spare pages, on every core:
 *
 *	| base page | ... | window ... | page after the limit |
 */
#include <linux/slab.h>
#include <linux/vmalloc.h>

#include "sinks/trbe.h"

/* The page after the limit has to be free, which is too much to ask of a smaller ring. */
#define MIN_RAW_RING	(16 * PAGE_SIZE)

/* No timer is quick enough for a smaller window, so if one fills, the ring is to blame. */
#define TIMED_WINDOW	SZ_32K

/* The largest alignment that the counter may need. */
#define WATERMARK_UNIT	SZ_2K

/* TRBLIMITR_EL1.TM */
#define TM_IRQ		1
#define TM_IGNORE	3

/* TRBLIMITR_EL1.FM, in its place */
#define FM_FILL		0
#define FM_CIRCULAR	GENMASK(2, 1)

#define IGNORE_PACKET	0x70

/* Complete the writes, also for a reader on another CPU, and let the registers show them. */
static void trbe_drain(void)
{
	cs_trace_barrier();
	dsb(ish);
	isb();
}

/* Stop this CPU's TRBE, whose tracer is off, and complete its writes. Interrupts off. */
void trbe_disable(void)
{
	/* Not modelled: bytes between an idle tracer and the TRBE. A crash also leaves some. */
	trbe_drain();
	write_sysreg_s(read_sysreg_s(SYS_TRBLIMITR_EL1) & ~TRBLIMITR_EL1_E, SYS_TRBLIMITR_EL1);
	/* Without a second drain, a Cortex-A510 may ignore later writes (erratum 2064142). */
	trbe_drain();
	cs_kvm_set_trbe(false);
}

static int trbe_enable(struct trbe *trbe, void *base, void *window, size_t size, u64 mode)
{
	struct cs_sink *sink = &trbe->sink;

	/* Kernel trace would fault again before the interrupt had returned. */
	if (unlikely(trbe->faulted)) {
		trbe->faulted = false;
		return -EIO;
	}
	if (unlikely(READ_ONCE(sink->unusable_reason)))
		return -ENODEV;

	trbe->window = window;
	trbe->size = size;
	sink->has_interrupted = false;
	sink->watermark = round_down(min(sink->watermark, size / 2), WATERMARK_UNIT);
	write_sysreg_s((unsigned long)base, SYS_TRBBASER_EL1);
	write_sysreg_s((unsigned long)window, SYS_TRBPTR_EL1);
	write_sysreg_s(sink->watermark, SYS_TRBTRG_EL1);
	write_sysreg_s(sink->watermark ? TRBSR_EL1_TRG : 0, SYS_TRBSR_EL1);
	/* The reader's last loads from these bytes come first. Not modelled: a late one. */
	dsb(ish);
	/* So do the registers above. */
	isb();
	cs_kvm_set_trbe(true);
	write_sysreg_s((unsigned long)(window + size) | TRBLIMITR_EL1_E | mode |
		       FIELD_PREP(TRBLIMITR_EL1_TM_MASK, sink->watermark ? TM_IRQ : TM_IGNORE),
		       SYS_TRBLIMITR_EL1);
	/* Two come before trace is allowed, or a Cortex-A510 may corrupt it (erratum 2038923). */
	isb();
	isb();
	return 0;
}

static size_t trbe_level(struct cs_sink *sink)
{
	struct trbe *trbe = to_trbe(sink);
	size_t level = read_sysreg_s(SYS_TRBPTR_EL1) - (unsigned long)trbe->window;

	/* When the TRBE fills, its pointer goes back to the base. */
	if (trbe_has_stopped(read_sysreg_s(SYS_TRBSR_EL1)))
		return trbe->size;
	return min(level, trbe->size);
}

/* After a drain, put the number of good bytes in *@size. Fails as cs_direct_ops::stop does. */
static int trbe_measure(struct trbe *trbe, u64 status, unsigned long *size)
{
	*size = trbe_level(&trbe->sink);
	if (!trbe_has_stopped(status))
		return 0;
	if (status & TRBSR_EL1_WRAP && !(status & (TRBSR_EL1_EC_MASK | TRBSR_EL1_EA))) {
		if (trbe->size < TIMED_WINDOW)
			return -ENOSPC;
		cs_fault(&trbe->sink.csdev, &cs_wrapped);
		return -EOVERFLOW;
	}

	/* An abort is reported late, so the pointer does not tell what was written. */
	*size = 0;
	trbe->faulted = true;
	cs_fault(&trbe->sink.csdev, status & TRBSR_EL1_EA ? &cs_bus_error :
		 CS_FAULT(CS_BUS_ERROR, "the MMU or a hypervisor stopped it from writing trace"));
	return -EIO;
}

static inline int trbe_stop(struct cs_sink *sink, unsigned long *size)
{
	u64 status;
	int err;

	trbe_disable();
	status = read_sysreg_s(SYS_TRBSR_EL1);
	err = trbe_measure(to_trbe(sink), status, size);
	if (err || status & TRBSR_EL1_IRQ)
		trbe_clear_status();
	return err;
}

static int trbe_direct_stop(struct cs_sink *sink)
{
	return trbe_stop(sink, &sink->unread);
}

/* A window of 5/8 that fills is enough to wake the reader, and leaves room to go on meanwhile. */
static ssize_t trbe_direct_start(struct cs_sink *sink, const struct cs_ring *ring,
				 unsigned long *pos, size_t room)
{
	unsigned long start = ALIGN(*pos, trbe_alignment(to_trbe(sink)));
	long size = round_down(*pos + min(room, ring->size / 8 * 5), PAGE_SIZE) - PAGE_SIZE - start;
	int err;

	if (size < (long)PAGE_SIZE)
		return 0;
	*pos = start;
	sink->consumed = 0;
	err = trbe_enable(to_trbe(sink), ring->mapping - PAGE_SIZE, cs_ring_raw_at(ring, start),
			  size, FM_FILL);
	return err ? err : size;
}

/* Map a spare base page, and then the ring twice, so that a window can run over the ring's end. */
static void *trbe_direct_map(struct cs_sink *sink, const struct cs_ring *ring)
{
	unsigned long count = 1 + 2 * (ring->size / PAGE_SIZE);
	struct page **pages;
	void *base = NULL;

	if (ring->size < MIN_RAW_RING)
		return NULL;
	pages = kvmalloc_array(count, sizeof(*pages), GFP_KERNEL | __GFP_NOWARN);
	if (!pages)
		return NULL;
	pages[0] = alloc_page(GFP_KERNEL_ACCOUNT);
	for (unsigned long i = 1; i < count; i++)
		pages[i] = virt_to_page(cs_ring_at(ring, (i - 1) * PAGE_SIZE));
	if (pages[0])
		base = vmap(pages, count, VM_MAP, PAGE_KERNEL);
	if (pages[0] && !base)
		__free_page(pages[0]);
	kvfree(pages);
	return base ? base + PAGE_SIZE : NULL;
}

/* Undo a vmap() at @base, and free the first of its pages. */
static void trbe_unmap(void *base)
{
	struct page *spare = vmalloc_to_page(base);

	vunmap(base);
	__free_page(spare);
}

static void trbe_direct_unmap(struct cs_sink *sink, void *mapping)
{
	trbe_unmap(mapping - PAGE_SIZE);
}

const struct cs_direct_ops trbe_direct_ops = {
	.mode = CS_MODE_RAW,
	.map = trbe_direct_map,
	.unmap = trbe_direct_unmap,
	.start = trbe_direct_start,
	.stop = trbe_direct_stop,
};

/* Bytes that are only counted can all go to one page. */
static int trbe_alloc(struct cs_sink *sink)
{
	const unsigned int count = CS_PERCPU_MEMORY / PAGE_SIZE;
	struct trbe *trbe = to_trbe(sink);
	struct page *page = alloc_pages_node(cpu_to_node(trbe->cpu), GFP_KERNEL | __GFP_ZERO, 0);
	struct page **pages = kmalloc_array(count, sizeof(*pages), GFP_KERNEL);

	trbe->scrap = NULL;
	if (page && pages) {
		memset_p((void **)pages, page, count);
		trbe->scrap = vmap(pages, count, VM_MAP, PAGE_KERNEL);
	}
	kfree(pages);
	if (page && !trbe->scrap)
		__free_page(page);
	return trbe->scrap ? 0 : cs_no_memory(sink->csdev.name);
}

static void trbe_free(struct cs_sink *sink)
{
	trbe_unmap(to_trbe(sink)->scrap);
}

static int trbe_start(struct cs_sink *sink)
{
	void *memory = sink->memory ?: to_trbe(sink)->scrap;

	return trbe_enable(to_trbe(sink), memory, memory + PAGE_SIZE, sink->capacity, FM_FILL);
}

/* Return the bytes that are in memory. If the TRBE has stopped, trbe_stop() will tell those. */
static size_t trbe_flush_running(struct cs_sink *sink)
{
	/* A TSB completes trace only where trace is prohibited. */
	u64 trfcr = cs_prohibit_trace();
	size_t level;

	trbe_drain();
	level = trbe_level(sink);
	cs_set_trfcr(trfcr);
	/* Not modelled: traced kernel code that comes before the next ISB of somebody else's. */
	isb();
	return level < to_trbe(sink)->size ? level : 0;
}

static int trbe_flush(struct cs_sink *sink, bool stop)
{
	unsigned long size;
	int err = 0;

	if (stop)
		err = trbe_stop(sink, &size);
	else
		size = trbe_flush_running(sink);
	sink->unread = size - min_t(size_t, size, sink->consumed);
	return err;
}

static ssize_t trbe_peek(struct cs_sink *sink, const u8 **bytes)
{
	*bytes = to_trbe(sink)->window + sink->consumed;
	return sink->unread;
}

static void trbe_consume(struct cs_sink *sink, size_t size)
{
	sink->consumed += size;
}

const struct cs_sink_ops trbe_ops = {
	.alloc = trbe_alloc,
	.free = trbe_free,
	.start = trbe_start,
	.level = trbe_level,
	.flush = trbe_flush,
	.peek = trbe_peek,
	.consume = trbe_consume,
};

static void *trbe_circular_map(struct cs_sink *sink, const struct cs_circular *circular)
{
	return circular->memory;
}

static int trbe_circular_start(struct cs_sink *sink, struct cs_circular *circular)
{
	size_t head = ALIGN(circular->head, trbe_alignment(to_trbe(sink)));

	memset(circular->memory + circular->head, IGNORE_PACKET, head - circular->head);
	circular->wrapped |= head == circular->size;
	circular->head = head % circular->size;
	sink->watermark = 0;
	return trbe_enable(to_trbe(sink), circular->memory, circular->memory + circular->head,
			   circular->size - circular->head, FM_CIRCULAR);
}

/* In a crash the tracer is still on, so the CPU shows it nothing more. */
static int trbe_circular_stop(struct cs_sink *sink, struct cs_circular *circular)
{
	u64 status, head;
	bool is_sound;

	guard(irqsave)();
	cs_prohibit_trace();
	trbe_disable();
	status = read_sysreg_s(SYS_TRBSR_EL1);
	head = read_sysreg_s(SYS_TRBPTR_EL1) - (unsigned long)circular->memory;
	is_sound = !trbe_has_stopped(status & ~TRBSR_EL1_WRAP) && head <= circular->size;
	circular->head = is_sound ? head : 0;
	circular->wrapped = is_sound && (circular->wrapped || status & TRBSR_EL1_WRAP);
	/* This comes last, so that a crash can repeat the stop from any point. */
	trbe_clear_status();
	if (is_sound)
		return 0;
	to_trbe(sink)->faulted = true;
	cs_fault(&sink->csdev, &cs_bus_error);
	return -EIO;
}

const struct cs_circular_ops trbe_circular_ops = {
	.map = trbe_circular_map,
	.start = trbe_circular_start,
	.stop = trbe_circular_stop,
};
