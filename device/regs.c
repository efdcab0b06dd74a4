// SPDX-License-Identifier: GPL-2.0
/* Waits, the software lock and the claim tags. regs.h has the calling rules. */
#include <linux/delay.h>
#include <linux/sched/clock.h>

#include "device/log.h"
#include "device/regs.h"

#define CS_CLAIMSET		0xfa0
#define CS_CLAIMCLR		0xfa4
#define  CS_CLAIM_EXTERNAL	BIT(0)
#define  CS_CLAIM_SELF_HOSTED	BIT(1)
#define CS_LAR			0xfb0
#define  CS_LAR_KEY		0xc5acce55

/* Firmware can take a CPU away for longer than any wait, so a wait makes at least so many polls. */
#define MIN_POLLS		32

/* Most waits are shorter than a pause, and a read takes time of its own. */
#define QUICK_POLLS		8

/*
 * Pause between two polls of @wait, which starts as zeros. Returns false instead once
 * @timeout_us are over. The pauses are counted too, since the clock stands still in a suspend.
 */
bool cs_wait_goes_on(struct cs_wait *wait, unsigned int timeout_us)
{
	unsigned int pauses;

	if (wait->polls++ < QUICK_POLLS)
		return true;
	pauses = wait->polls - QUICK_POLLS;
	if (pauses == 1)
		wait->began = local_clock();
	if (pauses > timeout_us ||
	    (pauses > MIN_POLLS && local_clock() - wait->began > timeout_us * NSEC_PER_USEC))
		return false;
	udelay(1);
	return true;
}

/* The slow part of cs_poll(). Returns the last value of @reg. */
u32 cs_keep_polling(const struct cs_device *csdev, unsigned int reg, u32 mask, u32 want,
		    unsigned int timeout_us)
{
	struct cs_wait wait = {};
	u32 value;

	do {
		value = cs_reg_read_ordered(csdev, reg);
	} while ((value & mask) != want && cs_wait_goes_on(&wait, timeout_us));
	return value;
}

/* Have @csdev ignore writes, or take them. System registers have no such lock. */
void cs_set_locked(const struct cs_device *csdev, bool locked)
{
	if (csdev->base)
		cs_writel(csdev, CS_LAR, locked ? 0 : CS_LAR_KEY);
}

/*
 * Unlock @csdev and set the self-hosted claim tag. Returns NULL, or the fault that a debugger
 * has the device. A self-hosted tag is no obstacle: only an earlier kernel can have left it.
 */
const struct cs_fault *cs_claim(struct cs_device *csdev)
{
	if (!(cs_reg_read(csdev, CS_CLAIMCLR) & CS_CLAIM_EXTERNAL)) {
		cs_set_locked(csdev, false);
		cs_reg_write(csdev, CS_CLAIMSET, CS_CLAIM_SELF_HOSTED);
		if (!(cs_reg_read_ordered(csdev, CS_CLAIMCLR) & CS_CLAIM_EXTERNAL))
			return NULL;
		cs_disclaim(csdev);
	}
	return &cs_debugged;
}

/* Whether the self-hosted claim tag is set. */
bool cs_is_claimed(const struct cs_device *csdev)
{
	return cs_reg_read(csdev, CS_CLAIMCLR) & CS_CLAIM_SELF_HOSTED;
}

/* Clear the self-hosted claim tag and lock @csdev. */
void cs_disclaim(struct cs_device *csdev)
{
	cs_reg_write(csdev, CS_CLAIMCLR, CS_CLAIM_SELF_HOSTED);
	cs_set_locked(csdev, true);
}
