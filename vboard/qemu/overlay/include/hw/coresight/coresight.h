/*
 * Arm CoreSight: what a board needs to have a trace system
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef HW_CORESIGHT_CORESIGHT_H
#define HW_CORESIGHT_CORESIGHT_H

#include "exec/hwaddr.h"
#include "hw/resettable.h"

/* The bindings of what is built into a CPU, and has system registers */
#define CORESIGHT_ETE "arm,embedded-trace-extension"
#define CORESIGHT_ETM_SYSREG "arm,coresight-etm4x-sysreg"
#define CORESIGHT_TRBE "arm,trace-buffer-extension"

typedef struct CSSystem CSSystem;

/*
 * Create, map and connect the components that @fdt describes, once the CPUs
 * exist. Violations are appended to the file @violations, or go to stderr if
 * that is NULL. Exits if the tree or the file is unusable. Needs the BQL.
 */
CSSystem *coresight_create(Object *parent, const void *fdt,
                           const char *violations, bool tolerate_mainline);

/*
 * Reset all devices. Unless that is for the first time, the CPUs' caches lose
 * what they hold. Returns whether they did. Needs the BQL.
 */
bool coresight_reset(CSSystem *system, ResetType type);

/* Remove each node of the trace system below @bus. Any context. */
void coresight_hide(void *fdt, int bus);

/* Give CPU number @cpu a trace buffer, if it has an ETE. Needs the BQL. */
void coresight_create_trbe(CSSystem *system, Object *parent, const void *fdt,
                           int cpu, qemu_irq irq);

/* Connect the interrupt of @node's component, if it has one. Needs the BQL. */
void coresight_connect_interrupt(CSSystem *system, int node, qemu_irq irq);

/* Map the device that vboard-ctl talks to at @base. Needs the BQL. */
void coresight_create_control(CSSystem *system, hwaddr base);

/* Map the SMMU of the ETRs that have "iommus" at @base. Needs the BQL. */
void coresight_create_smmu(CSSystem *system, hwaddr base);

/* Serve the SCMI channel that @node describes. Needs the BQL. */
void coresight_create_scmi(CSSystem *system, const void *fdt, int node);

/*
 * Return the address in entry @index of the "reg" of @node, whose parents
 * must not translate addresses. Exits if there is none. Any context.
 */
hwaddr coresight_fdt_address(const void *fdt, int node, int index);

/* Return the one-cell property @name of @node, or @fallback without it. */
uint32_t cs_fdt_cell(const void *fdt, int node, const char *name,
                     uint32_t fallback);

/* Return whether @node has no "status" that disables it. Any context. */
bool coresight_fdt_enabled(const void *fdt, int node);

#endif
