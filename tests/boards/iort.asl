// SPDX-License-Identifier: GPL-2.0
/* The board acpi, with an IORT that puts its SoC-400 ETR behind the SMMU. */

#define ETR0_PROPERTIES SET("vboard,smmu-stream", 1), SET("arm-armhc97c-sg-enable", 1)

#include "acpi.asl"
