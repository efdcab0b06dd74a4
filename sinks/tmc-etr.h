/* SPDX-License-Identifier: GPL-2.0 */
/* The TMC that writes to system memory. tmc.h has the calling rules. */
#ifndef CS_SINKS_TMC_ETR_H
#define CS_SINKS_TMC_ETR_H

#include "sinks/catu.h"
#include "sinks/etr-buf.h"

struct etr {
	struct tmc tmc;
	bool has_sg;			/* scatter-gather works on this ETR's bus */
	u32 burst;			/* bus transfers in a burst, less one */
	u32 axictl, rsz, dbalo, dbahi, bufwm;	/* shadows */
	const struct etr_buf *last;	/* whose window those describe; only ever compared */
	u32 pointers_high;		/* SoC-600: the shadow of RRPHI and RWPHI */

	/* Each is kept beyond its use for as long as the ETR may still be writing there. */
	struct etr_buf *own;		/* while any buffer is set up for the sink */
	struct etr_buf *ring;		/* while a consumer's ring is mapped */
	size_t read;			/* bytes of @own that were consumed since the start */
	size_t flushed_to;		/* the position up to which a flush lands the writes */

	/* SoC-600 only: */
	bool flushing;			/* the last flush returned -EAGAIN */
	size_t flushed_bytes;
	bool landing;			/* the second flush of a pair is under way */
	size_t unreleased;		/* consumed bytes of which RURP has not told the ETR */
	int irq;			/* or 0 */
	bool is_masked;			/* @irq is, and nothing is under way to unmask it */
	struct irq_work unmask_work;

	/* SoC-400 only: */
	const u8 *flat;			/* the kernel address of @own */
	unsigned int passes, failures;	/* of the test of its flush; the passes are in a row */
	size_t last_tested;		/* the level of the last pass */
	u8 copy[SZ_16K] __aligned(CS_FRAME_SIZE);	/* of some bytes of a running ETR */
};

/* What differs between SoC-400 and SoC-600. */
struct etr_kind {
	struct cs_sink_ops ops;
	struct cs_device_type type;
	bool stops_to_read;
};

#define ETR_TYPE(_groups) { \
	.prefix = "tmc_etr", .nr_inputs = 1, .claim = etr_claim, .is_claimed = cs_is_claimed, \
	.disclaim = tmc_disclaim, .groups = _groups \
}

static inline struct etr *to_etr(struct cs_sink *sink)
{
	return container_of(sink, struct etr, tmc.sink);
}

/* Report and return the error that @status, a value of STS, means for what is in memory. */
static __always_inline int etr_check(struct etr *etr, u32 status)
{
	if (likely(!(status & (TMC_STS_MEMERR | TMC_STS_FULL))))
		return 0;
	cs_fault(&etr->tmc.sink.csdev, status & TMC_STS_MEMERR ? &cs_bus_error : &cs_wrapped);
	return status & TMC_STS_MEMERR ? -EIO : -EOVERFLOW;
}

/* As tmc_disable(). If the capture has @failed, the CATU may know why. */
static __always_inline void etr_disable(struct etr *etr, bool stopped, bool failed)
{
	tmc_disable(&etr->tmc, stopped);
	if (unlikely(failed) && etr->own->ops == &etr_catu_ops)
		catu_recover(catu_of(&etr->tmc.sink.csdev));
}

/* Stop an ETR that is a circular buffer in @buf. Returns the bytes that it wrote, or an error. */
static __always_inline ssize_t etr_stop(struct etr *etr, struct etr_buf *buf)
{
	u32 status = tmc_flush_and_stop(&etr->tmc);
	ssize_t size = status & TMC_STS_TMCREADY ? etr_check(etr, status) : -ETIMEDOUT;

	if (!size)
		size = buf->ops->written(&etr->tmc.sink.csdev, buf);
	etr_disable(etr, status & TMC_STS_TMCREADY, size < 0);
	return size;
}

/* The bytes of the ETR's own memory that are in use. Those of a running ETR may be under way. */
static inline size_t etr_fill_level(struct etr *etr)
{
	struct cs_sink *sink = &etr->tmc.sink;

	return clamp_t(size_t, etr->own->pos + tmc_fill_level(&etr->tmc), sink->consumed,
		       sink->capacity);
}

/* The ETR has been given room, so it may interrupt again. */
static inline void etr_unmask(struct etr *etr)
{
	/* Pairs with etr_interrupt(). */
	if (likely(!etr->irq || !smp_load_acquire(&etr->is_masked)))
		return;
	WRITE_ONCE(etr->is_masked, false);
	irq_work_queue(&etr->unmask_work);
}

/* tmc-irq.c */
int etr_request_irq(struct etr *etr, struct device *dev, int irq);

/* tmc-etr.c */
struct tmc *etr_create(struct device *dev, void __iomem *base, u32 devid,
		       const struct etr_kind *kind);
const struct cs_fault *etr_claim(struct cs_device *csdev);
void etr_remove(struct etr *etr);
int etr_alloc(struct cs_sink *sink);
void etr_free(struct cs_sink *sink);
int etr_start(struct cs_sink *sink);
int etr_start_circular(struct etr *etr, struct etr_buf *buf);
void etr_retire(struct etr *etr, struct etr_buf **buf);
int etr_start_at(struct etr *etr, size_t pos);
size_t etr_level(struct cs_sink *sink);

/* tmc-etr-circular.c */
extern const struct cs_circular_ops etr_circular_ops;

/* tmc-etr400.c and tmc-etr600.c */
extern const struct etr_kind etr400_kind, etr600_kind;

#endif
