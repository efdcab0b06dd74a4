/* SPDX-License-Identifier: GPL-2.0 */
/* What the drivers of all tracers share. */
#ifndef CS_SOURCES_SOURCE_H
#define CS_SOURCES_SOURCE_H

#include "bus/bus.h"
#include "device/source.h"

/* A sysfs file that shows a word of a driver's structure, and needs neither power nor the CPU. */
struct cs_source_copy {
	struct device_attribute attr;
	ptrdiff_t offset;
};

/* An entry for an array of attributes. @_type begins with its &struct cs_source. */
#define CS_SOURCE_COPY(_name, _type, _field) \
	(&((struct cs_source_copy){ \
		__ATTR(_name, 0444, cs_source_show_copy, NULL), offsetof(_type, _field) \
	}).attr.attr)

int cs_source_init(struct cs_source *source, const struct cs_source_ops *ops);
int cs_source_revive(struct cs_source *source);
int cs_source_lacks_comparators(struct cs_source *source);
const struct cs_fault *cs_source_claim(struct cs_device *csdev);
bool cs_source_is_claimed(const struct cs_device *csdev);
void cs_source_disclaim(struct cs_device *csdev);
ssize_t cs_source_show_copy(struct device *dev, struct device_attribute *attr, char *buf);

extern struct cs_driver cs_etm3_driver, cs_etm4_driver;
extern struct platform_driver cs_etm4_sysreg_driver;

#endif
