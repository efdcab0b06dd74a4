/* SPDX-License-Identifier: GPL-2.0 */
/* What the layers above ask of a sink that software can read. */
#ifndef CS_DEVICE_SINK_H
#define CS_DEVICE_SINK_H

#include <linux/sizes.h>
#include <linux/stringhash.h>

#include "device/device.h"
#include "lib/demux.h"

#define CS_MAX_BUFFER_SIZE	SZ_1G

/* What a per-CPU sink can capture, and the memory for that, with a spare page at each end. */
#define CS_PERCPU_CAPACITY	SZ_2M
#define CS_PERCPU_MEMORY	(CS_PERCPU_CAPACITY + 2 * PAGE_SIZE)

/* The widest word that a sink's memory can have, in bytes. */
#define CS_MAX_WORD		64

/**
 * struct cs_sink_ops - capture into the sink's own memory, and hand the bytes over
 * @alloc: get the memory that capturing takes, and set the capacity; or say why not. May sleep.
 * @free: undo @alloc. May sleep.
 * @start: capture, into empty memory, and return only once the sink has been told
 * @resume: for a sink in system memory that stops to be read. A flush has stopped it, with at most
 *	half of the memory used: capture into the rest, and keep the bytes that can be taken.
 * @level: return the bytes of the memory that are in use, the consumed ones among them
 * @flush: flush all that lies upstream, and if @stop, stop: even after an error. Set the
 *	sink's unread to the bytes that can be taken now. The caller takes them all before the
 *	next flush, whatever the result, and after -EAGAIN calls again: a full sink has to be read
 *	to finish a flush. It may take them in parts, and sets unread to each part. All but the
 *	last part are multiples of CS_MAX_WORD.
 * @peek: point *@bytes at some of the unread bytes, in whole frames, and return their number
 * @consume: let go of the @size bytes that @peek has just returned
 *
 * The last six run with the device's lock held and interrupts off. Their errors are
 * -ETIMEDOUT (trace may be left upstream), -EOVERFLOW (unread trace was overwritten) and
 * -EIO (trace never reached memory). The last two errors stand until the sink has stopped,
 * and meanwhile the level is the whole capacity.
 */
struct cs_sink_ops {
	int (*alloc)(struct cs_sink *sink);
	void (*free)(struct cs_sink *sink);
	int (*start)(struct cs_sink *sink);
	int (*resume)(struct cs_sink *sink);
	size_t (*level)(struct cs_sink *sink);
	int (*flush)(struct cs_sink *sink, bool stop);
	ssize_t (*peek)(struct cs_sink *sink, const u8 **bytes);
	void (*consume)(struct cs_sink *sink, size_t size);
};

#define CS_DIRECT_TAIL		((unsigned long)SZ_8K)

/**
 * struct cs_direct_ops - capture straight into a consumer's ring
 * @mode: CS_MODE_IN_PLACE, for one ring at a time; or CS_MODE_RAW, for any number
 * @map: make @ring reachable, and return a handle; or NULL if it cannot be done. May sleep.
 *	In CS_MODE_RAW the handle is an address at which the ring is mapped twice in a row.
 * @unmap: undo @map. The ring's owner may have freed its pages. May sleep.
 * @start: capture into the @room bytes at *@pos, moving *@pos up as far as need be. Returns
 *	the size of the window, which leaves CS_TRAILER_SIZE bytes free; or 0 if the room is
 *	too little to start.
 * @stop: flush and stop, and set the sink's unread to the good bytes, also after an error.
 *	-ENOSPC says that the window filled because the room was too little.
 * @sync: for CS_MODE_IN_PLACE only, where @stop lets the CPU have just the last CS_DIRECT_TAIL
 *	bytes. Let it read the others, which it must never write. If a start has followed, with
 *	@room bytes from its position on, prepare more of those. A tracer can run meanwhile.
 *
 * The last three run and fail as the sink's other operations do. In CS_MODE_RAW,
 * cs_sink_ops::level works after @start, and so does a flush that does not stop.
 */
struct cs_direct_ops {
	enum cs_mode mode;
	void *(*map)(struct cs_sink *sink, const struct cs_ring *ring);
	void (*unmap)(struct cs_sink *sink, void *mapping);
	ssize_t (*start)(struct cs_sink *sink, const struct cs_ring *ring, unsigned long *pos,
			 size_t room);
	int (*stop)(struct cs_sink *sink);
	void (*sync)(struct cs_sink *sink, unsigned long room);
};

/* A capture that runs round and round, with no work for software, and what it has come to. */
struct cs_circular {
	/* Set by the consumer: */
	void *memory;		/* where the trace ends up */
	size_t size;		/* of that; with @mapping, a power of two */
	phys_addr_t address;	/* for cs_circular_ops::map. No cache may hold that memory. */
	void *mapping;		/* from there; without it, the sink captures into its own memory */
	bool stops_on_flush;	/* a trigger from a CTI may stop the sink */
	bool is_drained;	/* for now the sink is shared, and its own memory has the trace */

	/* Set when the sink stops: */
	size_t head;		/* the offset after the newest byte */
	bool wrapped;		/* the bytes from @head on are trace too */
};

/**
 * struct cs_circular_ops - capture into a circular buffer, while the sink is set up for a buffer
 * @map: for a sink in system memory: make @circular reachable, and return a handle or NULL.
 *	A per-CPU sink needs a spare page after the memory. May sleep.
 * @unmap: optional. Undo @map. May sleep.
 * @start: capture. A per-CPU sink goes on at the head, and any other begins afresh.
 * @flush: for a shared sink: flush all that lies upstream, and capture on
 * @stop: with @map. End a capture into mapped memory, and set its head.
 * @copy: for a shared sink: end any capture into the sink's own memory, and copy the newest bytes
 *
 * @start and @flush run with the device's lock held. The last two run with that lock or on a sink
 * that is frozen. They take the hardware as they find it. The errors are those of cs_sink_ops.
 */
struct cs_circular_ops {
	void *(*map)(struct cs_sink *sink, const struct cs_circular *circular);
	void (*unmap)(struct cs_sink *sink, void *mapping);
	int (*start)(struct cs_sink *sink, struct cs_circular *circular);
	int (*flush)(struct cs_sink *sink);
	int (*stop)(struct cs_sink *sink, struct cs_circular *circular);
	int (*copy)(struct cs_sink *sink, struct cs_circular *circular);
};

/* Why trace was lost, as a sink's stats directory counts it. */
enum cs_gap {
	CS_GAP_RING_FULL,
	CS_GAP_SINK_FULL,
	CS_GAP_OVERFLOW,
	CS_GAP_BUSY,
	CS_GAP_TIMEOUT,
	CS_GAP_BUS_ERROR,
	CS_NR_GAPS
};

struct cs_sink_stats {
	atomic64_t delivered, in_place, lost_ring_full;		/* bytes */
	atomic64_t gaps[CS_NR_GAPS];
};

/* See trace/rate.c. Written under the sink's lock, but for the first three. */
struct cs_sink_rate {
	unsigned int doublings, serial;
	unsigned int least_quantum;	/* see cs_sink_note_interrupt() */
	unsigned long flushed;		/* counts the bytes that have been flushed */
	u64 looked_at;			/* when the rate was last measured */
	unsigned long seen, split;	/* the bytes that had come by then, and that were split */
	unsigned int recent;		/* in MB/s */
	unsigned int quantum;		/* in bytes; 0 until the rate is measured */
	unsigned int pace;		/* the nanoseconds that a quantum takes to come... */
	unsigned long pace_until;	/* ...as far as is known, until this time in jiffies */
};

struct cs_sink {
	struct cs_device csdev;

	/* Set by the driver: */
	const struct cs_sink_ops *ops;
	const struct cs_direct_ops *direct;		/* if the sink can do that */
	const struct cs_circular_ops *circular_ops;	/* likewise */
	const struct cs_fault *unusable_reason;		/* at any time, or NULL */
	bool system_memory;	/* the sink captures to RAM, so it is preferred */
	bool is_percpu;		/* it is built into one CPU, makes no frames and has a watermark */
	bool stops_to_read;	/* cs_sink_ops::flush works only with @stop; a flush may clear it */
	bool is_forbidden;	/* it could not write to memory at probe, nor since */
	size_t buffer_size;	/* how much of each tracer's trace sysfs keeps, at first */
	size_t capacity;	/* the bytes of its own memory that a flush can hand over */

	/* Shared with trace/, under the device's lock: */
	bool running;		/* between cs_sink_ops::start and the flush that stops the sink */
	bool frozen;		/* see cs_sink_freeze(), which needs no lock to set it */
	struct cs_circular *circular;	/* the capture that has been started, until a claim */
	size_t unread;		/* set by cs_sink_ops::flush, and lowered after each consume */
	bool skipped;		/* set by a flush whose bytes do not follow the last ones */
	size_t consumed;	/* raised by a driver that gets its memory back only by stopping */

	/* The same, but on the sink's own CPU interrupts off will do for the lock: */
	void *memory;		/* lent to a per-CPU sink; without it, bytes can only be counted */
	size_t watermark;	/* the level at which to interrupt, or 0; a start may lower it */
	bool has_interrupted;	/* since its start, so the record has to end */
	bool watermark_works;	/* the watermark has caused an interrupt at some time */

	/*
	 * For the sink's interrupt, with no lock held; NULL until the sink is first used.
	 * Has an open record serviced, and returns whether there is one.
	 */
	bool (*notify)(struct cs_sink *sink);

	/* Private to the layers below the drivers: */
	unsigned int nr_buffers;		/* that are set up for the sink; under cs_mutex */
	struct cs_sink_client *direct_client;	/* if there is one, it is the only client */
	const u8 *peeked;			/* on the stack, it would cost a canary */
	struct cs_demux demux;			/* has the formatter of each other client */
	size_t backlog;				/* bytes that are flushed, and not sorted yet */
	bool quiescing;				/* see trace/quiesce.c */
	bool is_forced;				/* that quiesce goes ahead without some CPU */
	bool has_resumed;			/* the last one left a backlog */
	unsigned int restarts;			/* counts the quiesces that came to one */
	struct cs_sink_rate rate;
	struct cs_sink_stats stats;
	struct device_attribute id_attr;	/* in the PMU's directory */
};

/* The number by which users choose @sink. Any context, no lock. */
static inline u32 cs_sink_id(const struct cs_sink *sink)
{
	return hashlen_hash(hashlen_string(NULL, sink->csdev.name));
}

#endif
