/* SPDX-License-Identifier: GPL-2.0 */
/* The strobe for AutoFDO, which users tune through configfs. */
#ifndef CS_SYSFS_STROBE_H
#define CS_SYSFS_STROBE_H

#include "lib/options.h"

#define CS_NR_PRESETS	9

void cs_strobe_get(unsigned int preset, struct cs_options *options);
void cs_strobe_for_sysfs(struct cs_options *options);
int cs_strobe_init(void);
void cs_strobe_exit(void);

#endif
