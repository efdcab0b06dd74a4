// SPDX-License-Identifier: GPL-2.0
/*
 * Reading a SoC-400 ETR, which is a circular buffer. It starts at its base each time, and gets its
 * memory back only by stopping. Until it wraps, its fill level can be read while it runs. To keep
 * bytes that are not read yet, a resume moves the base behind them.
 *
 * Arm promises only of a stop that it pads the last frame and writes it to memory (DDI 0461,
 * 2.2.3). So the ETR stops to be read, until it has shown that a flush alone does the same.
 */
#include "sinks/tmc-etr.h"

#define PASSES_NEEDED	16
/* A tracer that is not quiet makes a sound ETR fail too. */
#define MAX_FAILURES	8
/* More than any write buffer holds. */
#define TESTED_BYTES	SZ_4K

/* Returns the level up to which the writes of a running ETR have landed, or an error. */
static ssize_t etr400_flush_running(struct etr *etr)
{
	struct cs_sink *sink = &etr->tmc.sink;
	int err = tmc_flush(&etr->tmc);
	size_t level;

	if (err)
		return err;
	/* The level may count writes that are still under way, so a second flush lands them. */
	level = etr_fill_level(etr);
	err = tmc_flush(&etr->tmc);
	/* If there are bytes, etr400_peek() checks for a wrap. */
	if (!err && level == sink->consumed)
		err = etr_check(etr, cs_readl(&sink->csdev, TMC_STS));
	return err ? err : (ssize_t)level;
}

/* Returns the level of the ETR's own memory once it has stopped, or an error. */
static __always_inline ssize_t etr400_stop(struct etr *etr)
{
	ssize_t written = etr_stop(etr, etr->own);

	return written < 0 ? written : (ssize_t)etr->own->pos + written;
}

/*
 * Return the @size bytes at @pos of the flat buffer, for the CPU to read. The CPU never writes
 * this memory, so the DMA API needs no sync to give it back.
 */
static inline const u8 *etr400_look(struct etr *etr, size_t pos, size_t size)
{
	const struct etr_chunk *memory = etr->own->chunks;

	tmc_assert_locked(&etr->tmc);
	if (size)
		dma_sync_single_for_cpu(etr->own->dev, memory->dma + pos, size, DMA_FROM_DEVICE);
	return etr->flat + pos;
}

/* Padding is zeros under the null ID. */
static bool etr400_is_padding(const u8 *frames, size_t size)
{
	while (size && frames[size - 1] <= CS_ID_BYTE(CS_ID_NULL))
		size--;
	return !size;
}

static bool etr400_has_null_id(const u8 *frames, size_t size)
{
	for (size_t slot = 0; slot < size; slot += 2)
		if (frames[slot] == CS_ID_BYTE(CS_ID_NULL))
			return true;
	return false;
}

/*
 * etr400_stop(), which also tests whether a flush had already put in memory all that the stop does.
 * A pass counts only if the flush had a frame to pad, and if old bytes cannot have passed for new.
 */
static noinline ssize_t etr400_test_and_stop(struct etr *etr)
{
	ssize_t level = etr400_flush_running(etr), written;
	size_t size = clamp_t(ssize_t, level - etr->own->pos, 0, TESTED_BYTES);
	size_t last = min_t(size_t, size, CS_MAX_WORD);
	const u8 *bytes;

	if (size)
		memcpy(etr->copy, etr400_look(etr, level - size, size), size);
	written = etr400_stop(etr);
	if (level < 0 || written < level)
		return written;

	bytes = etr400_look(etr, level - size, size + written - level);
	if (memcmp(etr->copy, bytes, size) || !etr400_is_padding(bytes + size, written - level)) {
		etr->passes = 0;
		WRITE_ONCE(etr->failures, etr->failures + 1);
	} else if (level != etr->last_tested && etr400_has_null_id(bytes + size - last, last)) {
		etr->last_tested = level;
		WRITE_ONCE(etr->tmc.sink.stops_to_read, ++etr->passes < PASSES_NEEDED);
	}
	return written;
}

static int etr400_flush(struct cs_sink *sink, bool stop)
{
	struct etr *etr = to_etr(sink);
	ssize_t level;

	if (!stop)
		level = etr400_flush_running(etr);
	else if (likely(!sink->stops_to_read || etr->failures == MAX_FAILURES))
		level = etr400_stop(etr);
	else
		level = etr400_test_and_stop(etr);

	if (level < 0)
		return level;
	if (level < sink->consumed)
		return -EIO;
	etr->flushed_to = round_down(level, CS_FRAME_SIZE);
	sink->unread = etr->flushed_to - sink->consumed;
	return 0;
}

/* The window begins with a block, so that it shares no cache line with the bytes before it. */
static int etr400_resume(struct cs_sink *sink)
{
	struct etr *etr = to_etr(sink);

	return etr_start_at(etr, round_up(etr->flushed_to, CS_RING_BLOCK));
}

/*
 * A running ETR can wrap and write over the bytes at any time, and bytes of the next lap would
 * reach the wrong ring. So they are copied, and the copy counts only if the ETR has not wrapped.
 */
static noinline ssize_t etr400_peek_running(struct etr *etr, const u8 **bytes)
{
	size_t size = min(etr->tmc.sink.unread, sizeof(etr->copy));
	int err;

	*bytes = memcpy(etr->copy, etr400_look(etr, etr->read, size), size);
	/* The copy has to be complete before STS is read. Not modelled: a late load. */
	rmb();
	err = etr_check(etr, cs_readl(&etr->tmc.sink.csdev, TMC_STS));
	return err ? err : (ssize_t)size;
}

static ssize_t etr400_peek(struct cs_sink *sink, const u8 **bytes)
{
	struct etr *etr = to_etr(sink);

	if (sink->running && etr->read >= etr->own->pos)
		return etr400_peek_running(etr, bytes);
	*bytes = etr400_look(etr, etr->read, sink->unread);
	return sink->unread;
}

static void etr400_consume(struct cs_sink *sink, size_t size)
{
	struct etr *etr = to_etr(sink);

	etr->read += size;
	/* After a resume, the next bytes are at the start of the window. */
	if (etr->read == etr->flushed_to)
		etr->read = max_t(size_t, etr->read, etr->own->pos);
	sink->consumed = etr->read;
}

static ssize_t flush_test_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	struct cs_sink *sink = to_cs_device(dev)->sink;

	if (!READ_ONCE(sink->stops_to_read))
		return sysfs_emit(buf, "passed\n");
	return sysfs_emit(buf, "%s\n",
			  READ_ONCE(to_etr(sink)->failures) == MAX_FAILURES ? "failed" : "pending");
}
static DEVICE_ATTR_RO(flush_test);

static struct attribute *etr400_attrs[] = { &dev_attr_flush_test.attr, NULL };
static const struct attribute_group etr400_group = { .attrs = etr400_attrs };
static const struct attribute_group *etr400_groups[] = { &etr400_group, &tmc_mgmt_group, NULL };

const struct etr_kind etr400_kind = {
	.ops = {
		.alloc = etr_alloc,
		.free = etr_free,
		.start = etr_start,
		.resume = etr400_resume,
		.level = etr_level,
		.flush = etr400_flush,
		.peek = etr400_peek,
		.consume = etr400_consume,
	},
	.type = ETR_TYPE(etr400_groups),
	.stops_to_read = true,
};
