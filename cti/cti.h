/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The Cross Trigger Interface (Arm DDI 0480). It maps trigger inputs to channels, which all the
 * CTIs of a matrix share, and channels to trigger outputs.
 */
#ifndef CS_CTI_CTI_H
#define CS_CTI_CTI_H

#include "bus/bus.h"

#define CTICONTROL		0x000
#define CTIINTACK		0x010
#define CTIAPPSET		0x014
#define CTIAPPCLEAR		0x018
#define CTIAPPPULSE		0x01c
#define CTIINEN(n)		(0x020 + 4 * (n))
#define CTIOUTEN(n)		(0x0a0 + 4 * (n))
#define CTITRIGINSTATUS		0x130
#define CTITRIGOUTSTATUS	0x134
#define CTICHINSTATUS		0x138
#define CTICHOUTSTATUS		0x13c
#define CTIGATE			0x140
#define ASICCTL			0x144

#define CTI_MAX_TRIGGERS	32

enum cti_direction { CTI_IN, CTI_OUT, CTI_NR_DIRECTIONS };

/* What the hardware holds while the CTI is held. */
struct cti_settings {
	u32 map[CTI_NR_DIRECTIONS][CTI_MAX_TRIGGERS];	/* INEN and OUTEN */
	u32 gate, appset, asicctl;
};

struct cti {
	struct cs_device csdev;
	struct cs_device_type type;

	/* Fixed at probe: */
	int cpu;			/* whose power it shares, or negative */
	u32 matrix;
	unsigned int nr_triggers, nr_channels, nr_connections;
	bool has_asicctl;
	u32 wired[CTI_NR_DIRECTIONS];	/* masks of triggers */
	u32 filtered;			/* outputs that the firmware advises against */
	u32 halting;			/* outputs that halt a core */

	/* Under cs_mutex: */
	unsigned int enables;		/* through its file enable */
	unsigned int sessions;		/* of sysfs, through one of its components */
	bool held;			/* it is powered and claimed */
	u32 filters, trigger, channel;	/* trig_filter_enable, inout_sel and chan_xtrigs_sel */

	/* Written under cs_mutex and the device's lock: */
	struct cti_settings settings;
};

static inline struct cti *to_cti(const struct cs_device *csdev)
{
	return container_of(csdev, struct cti, csdev);
}

static inline u32 cti_all_channels(const struct cti *cti)
{
	return BIT(cti->nr_channels) - 1;
}

/* cti.c */
u32 cti_channels_used(const struct cti *cti, const struct cti_settings *settings);
int cti_check_channels(struct cti *cti, u32 channels);
int cti_change(struct cti *cti, const struct cti_settings *settings);
int cti_write(struct cti *cti, unsigned int reg, u32 value);
void cti_init_type(struct cti *cti);
int cs_cti_get(const struct cs_device *csdev);
void cs_cti_put(const struct cs_device *csdev);
void cs_cti_cpu_woke(void);

/* channels.c */
#define CTI_NR_GROUPS	4
extern const struct attribute_group *const cti_groups[CTI_NR_GROUPS];

/* probe.c */
extern struct cs_driver cs_cti_driver;

#endif
