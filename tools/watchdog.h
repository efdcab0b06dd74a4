/* SPDX-License-Identifier: GPL-2.0 */
/* Ending in time, even if the kernel does not return. */
#ifndef WATCHDOG_H
#define WATCHDOG_H

void watchdog_start(void);
void watchdog_step(const char *doing);

#endif
