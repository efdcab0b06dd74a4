/*
 * What the virtual board's firmware does beyond QEMU's own PSCI
 *
 * Every function needs the BQL.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef TARGET_ARM_FIRMWARE_H
#define TARGET_ARM_FIRMWARE_H

#include "target/arm/cpu-qom.h"

/* Have an SMC with the ID @function run @call. A board has one such service. */
void arm_firmware_set_service(uint32_t function, void (*call)(void *opaque),
                              void *opaque);

/*
 * Serve the call that @cpu has made with the arguments @param, or return false
 * to leave it to PSCI. On that CPU's thread; does not return if it sleeps.
 */
bool arm_firmware_call(ARMCPU *cpu, const uint64_t *param);

/* The GIC says whether an interrupt waits for @cpu, even a masked one. */
void arm_firmware_wake_request(ARMCPU *cpu, bool pending);

#endif
