// SPDX-License-Identifier: GPL-2.0
/*
 * What the ETRs of SoC-400 and SoC-600 do alike: their memory, starting and stopping, and writing
 * straight into a consumer's ring. There either is a circular buffer, since a full FIFO could be
 * stopped only by giving it space that the reader still has.
 */
#include <linux/property.h>

#include "sinks/tmc-etr.h"

#define TMC_DEVID_AW_VALID	BIT(16)
#define TMC_DEVID_AW		GENMASK(23, 17)
#define TMC_DEVID_NOSCAT	BIT(24)

#define DEFAULT_ADDRESS_BITS	40
#define MIN_CAPACITY		SZ_16K

/* With less room the demux is better: it keeps what fits, where a wrap keeps nothing. */
#define MIN_IN_PLACE		SZ_256K

/*
 * Giving memory to the device takes time. A start gives the least window, and a little more while
 * the window is short of a good one. Each sync gives a little too.
 */
#define MIN_WINDOW		SZ_1M
#define GOOD_WINDOW		SZ_2M
#define MAX_GIVEN		(SZ_128K + SZ_64K)

/* Free *@buf, unless the ETR or its CATU may still be using it. May sleep; takes the ETR's lock. */
void etr_retire(struct etr *etr, struct etr_buf **buf)
{
	struct cs_device *csdev = &etr->tmc.sink.csdev;
	int err;

	if (!*buf)
		return;
	raw_spin_lock_irq(&csdev->lock);
	err = tmc_settle(&etr->tmc);
	if (!err && (*buf)->ops->deselect)
		err = (*buf)->ops->deselect(csdev, *buf);
	raw_spin_unlock_irq(&csdev->lock);
	if (err)
		return;
	etr_buf_free(*buf);
	*buf = NULL;
}

static int etr_alloc_flat(struct etr *etr)
{
	struct cs_device *csdev = &etr->tmc.sink.csdev;

	for (size_t size = ETR_MAX_WINDOW; !etr->own && size >= MIN_CAPACITY; size /= 2)
		etr->own = etr_buf_create(csdev->parent, &etr_flat_ops, size, NULL);
	if (!etr->own)
		return cs_refuse_for(csdev, -ENOMEM, CS_NO_MEMORY,
				     "there are not even %u KiB of contiguous memory for %s",
				     MIN_CAPACITY / SZ_1K, csdev->name);
	if (etr->own->size < ETR_MAX_WINDOW)
		cs_explain(csdev, 0, CS_NO_MEMORY,
			   "%s got only %lu KiB of contiguous memory, so gaps are likelier",
			   csdev->name, etr->own->size / SZ_1K);
	etr->tmc.sink.capacity = etr->own->size;
	etr->flat = page_address(etr->own->chunks[0].page);
	return 0;
}

/* cs_sink_ops::alloc. Behind a CATU the memory need not be contiguous. */
int etr_alloc(struct cs_sink *sink)
{
	struct etr *etr = to_etr(sink);

	if (etr->own)
		return 0;
	if (!etr->tmc.is_soc600 || !catu_of(&sink->csdev))
		return etr_alloc_flat(etr);
	sink->capacity = ETR_MAX_WINDOW;
	etr->own = etr_buf_create(catu_dma_device(&sink->csdev), &etr_catu_ops,
				  sink->capacity, NULL);
	return etr->own ? 0 : cs_no_memory("an ETR's pages");
}

/* cs_sink_ops::free. It also frees a consumer's ring that had to be kept. */
void etr_free(struct cs_sink *sink)
{
	struct etr *etr = to_etr(sink);

	etr_retire(etr, &etr->ring);
	if (!etr->ring)
		etr_retire(etr, &etr->own);
}

/* Free what was kept for an ETR that had not stopped. Called at remove, with power and no user. */
void etr_remove(struct etr *etr)
{
	etr_free(&etr->tmc.sink);
	irq_work_sync(&etr->tmc.sink.csdev.fault_work);
	if (etr->own)
		pr_err("%s: has not stopped, so the memory that it may write is never freed\n",
		       etr->tmc.sink.csdev.name);
	etr_buf_abandon(etr->ring);
	etr_buf_abandon(etr->own);
}

/* Tell the ETR, which is Disabled, where the window of @buf is and how to reach it. */
static noinline void etr_set_window(struct etr *etr, const struct etr_buf *buf)
{
	struct cs_device *csdev = &etr->tmc.sink.csdev;

	cs_update(csdev, TMC_AXICTL, &etr->axictl,
		  buf->ops->axictl | TMC_AXICTL_NON_SECURE |
		  (buf->is_reserved ? TMC_AXICTL_UNCACHED : TMC_AXICTL_CACHECTRL) |
		  FIELD_PREP(TMC_AXICTL_WRBURSTLEN, etr->burst));
	cs_update(csdev, TMC_RSZ, &etr->rsz, buf->window / TMC_WORD);
	cs_update(csdev, TMC_DBALO, &etr->dbalo, lower_32_bits(buf->base));
	cs_update(csdev, TMC_DBAHI, &etr->dbahi, upper_32_bits(buf->base));
	etr->last = buf;
}

/* Run in @mode, into the @size bytes at @pos in @buf. Returns 0 or -ETIMEDOUT. */
static __always_inline int etr_enable(struct etr *etr, struct etr_buf *buf, unsigned long pos,
				      size_t size, u32 mode)
{
	struct cs_device *csdev = &etr->tmc.sink.csdev;
	/* A new buffer has no window, so it cannot pass for a freed one at the same address. */
	bool is_new = buf != etr->last || pos != buf->pos || size != buf->window;
	int err = tmc_settle(&etr->tmc);
	u32 high;

	/* No table may change under an ETR that has not stopped. */
	if (!err && (is_new || buf->ops->deselect))
		err = buf->ops->select(csdev, buf, pos, size);
	if (err)
		return err;
	if (is_new) {
		buf->pos = pos;
		buf->window = size;
		if (buf->borrowed)
			etr_buf_give(buf, pos + size);
		etr_set_window(etr, buf);
	}

	high = upper_32_bits(buf->base);
	if (etr->tmc.is_soc600) {
		cs_update(csdev, TMC_BUFWM, &etr->bufwm,
			  etr->irq && mode == TMC_MODE_SWF2 ? size / 2 / TMC_WORD : 0);
		if (etr->pointers_high != high) {
			cs_writel(csdev, TMC_RRPHI, high);
			cs_writel(csdev, TMC_RWPHI, high);
		}
		etr->pointers_high = upper_32_bits(buf->base + size - 1) == high ? high : U32_MAX;
	}
	tmc_enable(&etr->tmc, mode, lower_32_bits(buf->base));
	cs_read_back(csdev, TMC_CTL);
	etr_unmask(etr);
	return 0;
}

/* cs_sink_ops::start */
int etr_start(struct cs_sink *sink)
{
	struct etr *etr = to_etr(sink);

	etr->read = 0;
	return etr_enable(etr, etr->own, 0, sink->capacity,
			  etr->tmc.is_soc600 ? TMC_MODE_SWF2 : TMC_MODE_CB);
}

/* Have a SoC-400 ETR capture into its own memory from @pos on. As cs_sink_ops::start. */
int etr_start_at(struct etr *etr, size_t pos)
{
	return etr_enable(etr, etr->own, pos, etr->tmc.sink.capacity - pos, TMC_MODE_CB);
}

/* Have the ETR capture round and round in @buf. As cs_sink_ops::start. */
int etr_start_circular(struct etr *etr, struct etr_buf *buf)
{
	return etr_enable(etr, buf, 0, buf->size, TMC_MODE_CB);
}

/* cs_sink_ops::level. After a bus error the ETR has stopped by itself, and has no room. */
size_t etr_level(struct cs_sink *sink)
{
	if (cs_readl(&sink->csdev, TMC_STS) & TMC_STS_MEMERR)
		return sink->capacity;
	return etr_fill_level(to_etr(sink));
}

static void etr_direct_unmap(struct cs_sink *sink, void *mapping)
{
	etr_retire(to_etr(sink), &to_etr(sink)->ring);
}

static void *etr_direct_map(struct cs_sink *sink, const struct cs_ring *ring)
{
	struct etr *etr = to_etr(sink);
	bool has_catu = etr->own->ops == &etr_catu_ops;

	/* The last ring is still there if the ETR never stopped writing to it. */
	etr_retire(etr, &etr->ring);
	if (etr->ring || !(etr->tmc.is_soc600 ? has_catu : etr->has_sg))
		return NULL;
	etr->ring = etr_buf_create(etr->own->dev, has_catu ? &etr_catu_ops : &etr_sg_ops,
				   ring->size, ring);
	return etr->ring;
}

static ssize_t etr_direct_start(struct cs_sink *sink, const struct cs_ring *ring,
				unsigned long *pos, size_t room)
{
	size_t size = cs_ring_blocks(*pos, room - min_t(size_t, room, CS_TRAILER_SIZE), pos);
	struct etr_buf *buf = ring->mapping;
	long given = buf->given_to - *pos;
	int err;

	if (size < MIN_IN_PLACE)
		return 0;
	if (given < GOOD_WINDOW)
		given += MAX_GIVEN;
	size = min_t(size_t, size, clamp_t(long, given, MIN_WINDOW, ETR_MAX_WINDOW));
	err = etr_enable(to_etr(sink), buf, *pos, size, TMC_MODE_CB);
	return err ? err : (ssize_t)size;
}

static int etr_direct_stop(struct cs_sink *sink)
{
	struct etr_buf *buf = to_etr(sink)->ring;
	ssize_t written = etr_stop(to_etr(sink), buf);
	unsigned long size = round_down(max_t(ssize_t, written, 0), CS_FRAME_SIZE);

	sink->unread = size;
	if (written < 0)
		return written;
	buf->owed_from = buf->pos;
	buf->owed_to = buf->pos + round_down(size - min(size, CS_DIRECT_TAIL), CS_RING_BLOCK);
	etr_buf_sync(buf, buf->owed_to, buf->pos + written, true);
	return 0;
}

static void etr_direct_sync(struct cs_sink *sink, unsigned long room)
{
	struct etr_buf *buf = to_etr(sink)->ring;

	tmc_assert_locked(to_tmc(sink));
	etr_buf_take_owed(buf);
	room = min3(room, buf->given_to - buf->pos + MAX_GIVEN, (unsigned long)ETR_MAX_WINDOW);
	/* A start would do this with its tracer paused. Not modelled: how long that takes. */
	etr_buf_give(buf, buf->pos + round_down(room, CS_RING_BLOCK));
}

static const struct cs_direct_ops etr_direct_ops = {
	.mode = CS_MODE_IN_PLACE,
	.map = etr_direct_map,
	.unmap = etr_direct_unmap,
	.start = etr_direct_start,
	.stop = etr_direct_stop,
	.sync = etr_direct_sync,
};

static bool etr_is_forbidden(void __iomem *base)
{
	return (readl_relaxed(base + CS_AUTHSTATUS) & CS_AUTHSTATUS_NSID) != CS_AUTHSTATUS_NSID;
}

/* cs_device_type::claim */
const struct cs_fault *etr_claim(struct cs_device *csdev)
{
	const struct cs_fault *fault = tmc_claim(csdev);
	struct etr *etr = to_etr(csdev->sink);

	if (fault)
		return fault;
	if (etr_is_forbidden(csdev->base)) {
		cs_disclaim(csdev);
		return CS_FAULT(CS_FORBIDDEN,
				"firmware or a fuse forbids it to write to memory: choose another sink");
	}
	WRITE_ONCE(csdev->sink->is_forbidden, false);

	etr->last = NULL;
	etr->bufwm = 0;
	/* None of the other registers can hold this value, so each is written before it is used. */
	etr->axictl = U32_MAX;
	etr->rsz = U32_MAX;
	etr->dbalo = U32_MAX;
	etr->dbahi = U32_MAX;
	etr->pointers_high = U32_MAX;
	return NULL;
}

/* Return an ETR of that @kind, whose DEVID is @devid, or an error pointer. Called at probe. */
struct tmc *etr_create(struct device *dev, void __iomem *base, u32 devid,
		       const struct etr_kind *kind)
{
	struct etr *etr = devm_kzalloc(dev, sizeof(*etr), GFP_KERNEL);
	unsigned int bits = DEFAULT_ADDRESS_BITS;
	struct cs_sink *sink;
	u32 size = SZ_1M, sg_enable = 0;
	int err;

	if (!etr)
		return ERR_PTR(-ENOMEM);
	if (devid & TMC_DEVID_AW_VALID)
		bits = clamp(FIELD_GET(TMC_DEVID_AW, devid), 32, 64);
	err = cs_set_dma_bits(dev, bits);
	if (err)
		return ERR_PTR(err);

	etr->burst = FIELD_MAX(TMC_AXICTL_WRBURSTLEN);
	device_property_read_u32(dev, "arm,max-burst-size", &etr->burst);
	if (etr->burst > FIELD_MAX(TMC_AXICTL_WRBURSTLEN))
		return dev_err_ptr_probe(dev, -EINVAL, "arm,max-burst-size is above 15\n");
	/* Having the feature is not enough: on some buses, reading the table hangs. */
	device_property_read_u32(dev, "arm-armhc97c-sg-enable", &sg_enable);
	etr->has_sg = !(devid & TMC_DEVID_NOSCAT) &&
		      (sg_enable == 1 || device_property_present(dev, "arm,scatter-gather"));
	device_property_read_u32(dev, "arm,buffer-size", &size);

	sink = &etr->tmc.sink;
	sink->csdev.type = &kind->type;
	sink->ops = &kind->ops;
	sink->stops_to_read = kind->stops_to_read;
	sink->is_forbidden = etr_is_forbidden(base);
	sink->direct = &etr_direct_ops;
	sink->system_memory = true;
	sink->buffer_size = PAGE_ALIGN(clamp_t(size_t, size, 1, CS_MAX_BUFFER_SIZE));
	return &etr->tmc;
}
