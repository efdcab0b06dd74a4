/*
 * What the virtual board hands to a kernel that boots with ACPI
 *
 * Linux finds ACPI's tables through UEFI's system table, and its RAM through
 * UEFI's memory map. Its EFI stub would pass both on in /chosen. The board has
 * no firmware and skips the stub, so it makes them itself, as UEFI 2.8 lays
 * them out. There are no runtime services.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include <libfdt.h>
#include "hw/coresight/coresight.h"
#include "hw/loader.h"
#include "qemu/error-report.h"
#include "qemu/units.h"
#include "qemu/uuid.h"
#include "system/device_tree.h"
#include "vboard-efi.h"

/* The kernel is loaded after this much RAM, which holds all the tables. */
#define RESERVED_SIZE (2 * MiB)
#define HANDOVER_OFFSET (64 * KiB)

#define EFI_SIGNATURE 0x5453595320494249
#define EFI_REVISION (2 << 16 | 80)
#define EFI_PAGE_SIZE (4 * KiB)
#define EFI_CONVENTIONAL_MEMORY 7
#define EFI_ACPI_RECLAIM_MEMORY 9
#define EFI_MEMORY_WB 8
#define SECURE_BOOT_DISABLED 2

#define ACPI_GUID UUID_LE(0x8868e871, 0xe4f1, 0x11d3, \
                          0xbc, 0x22, 0x00, 0x80, 0xc7, 0x3c, 0x88, 0x81)
#define RUNTIME_GUID UUID_LE(0xeb66918a, 0x7eef, 0x402a, \
                             0x84, 0x2e, 0x93, 0x1d, 0x21, 0xc3, 0x8a, 0xe9)

typedef struct SystemTable {
    uint64_t signature;
    uint32_t revision, size, crc, reserved;
    uint64_t vendor, vendor_revision;
    uint64_t consoles[6];
    uint64_t runtime_services, boot_services;
    uint64_t nr_configurations, configurations;
} SystemTable;

typedef struct Configuration {
    uint8_t guid[16];
    uint64_t address;
} Configuration;

typedef struct MemoryRange {
    uint64_t type, start, virtual_start, pages, attributes;
} MemoryRange;

typedef struct Handover {
    SystemTable system;
    Configuration configurations[2];
    MemoryRange map[2];
    struct {
        uint16_t version, size;
        uint32_t supported;
    } runtime;
    char vendor[16];
} Handover;

static MemoryRange memory_range(unsigned type, hwaddr start, uint64_t size)
{
    return (MemoryRange) {
        .type = cpu_to_le64(type),
        .start = cpu_to_le64(start),
        .pages = cpu_to_le64(size / EFI_PAGE_SIZE),
        .attributes = cpu_to_le64(EFI_MEMORY_WB),
    };
}

static void load_handover(const struct arm_boot_info *boot, hwaddr at,
                          hwaddr rsdp)
{
    hwaddr ram = boot->loader_start;
    Handover h = {
        .system = {
            .signature = cpu_to_le64(EFI_SIGNATURE),
            .revision = cpu_to_le32(EFI_REVISION),
            .size = cpu_to_le32(sizeof(h.system)),
            .vendor = cpu_to_le64(at + offsetof(Handover, vendor)),
            .nr_configurations = cpu_to_le64(ARRAY_SIZE(h.configurations)),
            .configurations = cpu_to_le64(at +
                                          offsetof(Handover, configurations)),
        },
        .configurations = {
            { ACPI_GUID, cpu_to_le64(rsdp) },
            { RUNTIME_GUID, cpu_to_le64(at + offsetof(Handover, runtime)) },
        },
        .map = {
            memory_range(EFI_ACPI_RECLAIM_MEMORY, ram, RESERVED_SIZE),
            memory_range(EFI_CONVENTIONAL_MEMORY, ram + RESERVED_SIZE,
                         boot->ram_size - RESERVED_SIZE),
        },
        .runtime = { cpu_to_le16(1), cpu_to_le16(sizeof(h.runtime)) },
        .vendor = "v\0b\0o\0a\0r\0d",
    };

    rom_add_blob_fixed("efi", &h, sizeof(h), at);
}

/* Linux prefers a tree to ACPI unless the tree has nothing but /chosen. */
static void strip_tree(void *fdt)
{
    g_autofree void *whole = g_memdup2(fdt, fdt_totalsize(fdt));
    int from = fdt_path_offset(whole, "/chosen"), to, at, len;

    fdt_create_empty_tree(fdt, MIN(fdt_totalsize(whole), 64 * KiB));
    fdt_setprop_cell(fdt, 0, "#address-cells", 2);
    fdt_setprop_cell(fdt, 0, "#size-cells", 2);
    to = fdt_add_subnode(fdt, 0, "chosen");
    fdt_for_each_property_offset(at, whole, from) {
        const char *name;
        const void *value = fdt_getprop_by_offset(whole, at, &name, &len);

        if (strcmp(name, "stdout-path")) {
            fdt_setprop(fdt, to, name, value, len);
        }
    }
}

void vboard_efi_hand_over(const struct arm_boot_info *boot, void *fdt)
{
    int node = fdt_node_offset_by_compatible(fdt, -1, VBOARD_ACPI_TABLES), len;
    const void *tables = fdt_getprop(fdt, node, "vboard,contents", &len);
    hwaddr rsdp = coresight_fdt_address(fdt, node, 0);
    hwaddr at = boot->loader_start + HANDOVER_OFFSET;

    if (!tables || rsdp < at + sizeof(Handover) ||
        rsdp + len > boot->loader_start + RESERVED_SIZE) {
        error_report("device tree: the ACPI tables are missing or misplaced");
        exit(1);
    }
    rom_add_blob_fixed("acpi", tables, len, rsdp);
    load_handover(boot, at, rsdp);

    strip_tree(fdt);
    qemu_fdt_setprop_u64(fdt, "/chosen", "linux,uefi-system-table", at);
    qemu_fdt_setprop_u64(fdt, "/chosen", "linux,uefi-mmap-start",
                         at + offsetof(Handover, map));
    qemu_fdt_setprop_cell(fdt, "/chosen", "linux,uefi-mmap-size",
                          sizeof_field(Handover, map));
    qemu_fdt_setprop_cell(fdt, "/chosen", "linux,uefi-mmap-desc-size",
                          sizeof(MemoryRange));
    qemu_fdt_setprop_cell(fdt, "/chosen", "linux,uefi-mmap-desc-ver", 1);
    /* Debian's kernels ignore all the others without this one. */
    qemu_fdt_setprop_cell(fdt, "/chosen", "linux,uefi-secure-boot",
                          SECURE_BOOT_DISABLED);
}
