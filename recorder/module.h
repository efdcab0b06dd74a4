/* SPDX-License-Identifier: GPL-2.0 */
/* What loading the module and CPU hotplug ask of the flight recorder, which needs 64 bits. */
#ifndef CS_RECORDER_MODULE_H
#define CS_RECORDER_MODULE_H

#include <linux/types.h>

#ifdef CONFIG_ARM64
int cs_recorder_init(void);
void cs_recorder_exit(void);
void cs_recorder_set_cpu_online(unsigned int cpu, bool online);
#else
static inline int cs_recorder_init(void) { return 0; }
static inline void cs_recorder_exit(void) {}
static inline void cs_recorder_set_cpu_online(unsigned int cpu, bool online) {}
#endif

#endif
