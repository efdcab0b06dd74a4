/*
 * What the virtual board hands to a kernel that boots with ACPI
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef HW_ARM_VBOARD_EFI_H
#define HW_ARM_VBOARD_EFI_H

#include "hw/arm/boot.h"

/* The node that has the tables, with the RSDP first */
#define VBOARD_ACPI_TABLES "vboard,acpi-tables"

/*
 * The modify_dtb hook of a board whose tree has that node. It puts the tables
 * in RAM, and leaves of @fdt only a /chosen that points to them.
 */
void vboard_efi_hand_over(const struct arm_boot_info *boot, void *fdt);

#endif
