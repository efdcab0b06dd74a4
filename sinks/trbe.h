/* SPDX-License-Identifier: GPL-2.0 */
/* The trace buffer of an Armv9 core. Its registers are used on its CPU, with interrupts off. */
#ifndef CS_SINKS_TRBE_H
#define CS_SINKS_TRBE_H

#include <linux/bitfield.h>

#include "sinks/sinks.h"

struct trbe {
	struct cs_sink sink;
	unsigned int cpu;
	int irq;
	bool checked;		/* the sink's unusable_reason is known; without one, so is @idr */
	u64 idr;		/* TRBIDR_EL1 */
	void *scrap;		/* one page, mapped in place of cs_sink::memory */
	void *window;		/* where the present capture begins */
	size_t size;		/* how far that capture may go */
	bool faulted;		/* the last capture ended in a fault */
};

static inline struct trbe *to_trbe(struct cs_sink *sink)
{
	return container_of(sink, struct trbe, sink);
}

/* The alignment that the write pointer needs, in bytes: TRBIDR_EL1.Align. */
static inline unsigned long trbe_alignment(const struct trbe *trbe)
{
	return BIT(FIELD_GET(GENMASK(3, 0), trbe->idr));
}

/* Whether TRBSR_EL1's @status tells of more than a trigger. */
static inline bool trbe_has_stopped(u64 status)
{
	return status & (TRBSR_EL1_S | TRBSR_EL1_WRAP | TRBSR_EL1_EA | TRBSR_EL1_EC_MASK);
}

static inline void trbe_clear_status(void)
{
	write_sysreg_s(0, SYS_TRBSR_EL1);
	/* Not modelled: an interrupt that is still raised when its handler ends it. */
	isb();
}

extern const struct cs_sink_ops trbe_ops;
extern const struct cs_direct_ops trbe_direct_ops;
extern const struct cs_circular_ops trbe_circular_ops;
void trbe_disable(void);

#endif
