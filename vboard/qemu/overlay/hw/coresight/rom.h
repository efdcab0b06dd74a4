/*
 * Arm CoreSight: ROM tables
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef HW_CORESIGHT_ROM_H
#define HW_CORESIGHT_ROM_H

#include "component.h"

#define ROM_DOMAINS 32

FIELD(ROMENTRY, PRESENT, 0, 2)
FIELD(ROMENTRY, POWERIDVALID, 2, 1)
FIELD(ROMENTRY, POWERID, 4, 5)

/* A power domain that software asks for through a table or its requester */
struct CSRomDomain {
    bool is_present;
    bool always_on;
    bool stuck;                 /* it never comes on */
    bool requested;
    unsigned delay;
};

typedef struct CSRom {
    CSSystem *system;
    char *name;
    hwaddr base;
    bool is_class9;
    bool is_wide;               /* its entries have 64 bits */
    GArray *entries;            /* as uint64_t, with addresses for offsets */
    CSRomDomain *own_domain;    /* or NULL */
    CSRomDomain domains[ROM_DOMAINS];
    MemoryRegion iomem;

    /* A table of class 1 may have one. */
    MemoryRegion requester;
    bool requester_unlocked;
} CSRom;

/* These run while the machine is being built, with only the BQL. */

/* Return a new, empty table of class 1 at @base. */
CSRom *rom_create(CSSystem *system, hwaddr base);

/* Map the granular power requester for the domains of @s at @base. */
void rom_add_requester(CSRom *s, hwaddr base);

#endif
