// SPDX-License-Identifier: GPL-2.0
/*
 * The interrupt of a SoC-600 ETR, which backs up the timer: it comes when half of the memory is in
 * use. Its level follows STS.Full, and the ETR has no mask for it. So the handler masks the line,
 * which stays masked until the ETR has more room or starts again. A line that means something
 * else can thus cost one interrupt for each drain, and no more.
 */
#include <linux/interrupt.h>

#include "sinks/tmc-etr.h"

static irqreturn_t etr_interrupt(int irq, void *data)
{
	struct etr *etr = data;
	struct cs_sink *sink = &etr->tmc.sink;

	disable_irq_nosync(irq);
	/* Pairs with etr_unmask(), so that the line is enabled only after that. */
	smp_store_release(&etr->is_masked, true);
	if (READ_ONCE(sink->notify))
		sink->notify(sink);
	return IRQ_HANDLED;
}

/* An interrupt's lock may not be taken inside the scheduler. */
static void etr_unmask_work(struct irq_work *work)
{
	enable_irq(container_of(work, struct etr, unmask_work)->irq);
}

static void etr_free_irq(void *data)
{
	struct etr *etr = data;

	irq_work_sync(&etr->unmask_work);
	free_irq(etr->irq, etr);
}

/* Have @etr, which has not been registered yet, use @irq if it can. Called at probe. */
int etr_request_irq(struct etr *etr, struct device *dev, int irq)
{
	int err;

	etr->is_masked = true;
	etr->unmask_work = IRQ_WORK_INIT_HARD(etr_unmask_work);
	err = request_irq(irq, etr_interrupt, IRQF_NO_AUTOEN | IRQF_NO_THREAD, "cs_etm-etr", etr);
	if (err) {
		dev_notice(dev, "cannot get its interrupt, so only the timer watches it: error %d\n",
			   err);
		return 0;
	}
	etr->irq = irq;
	return devm_add_action_or_reset(dev, etr_free_irq, etr);
}
