/* SPDX-License-Identifier: GPL-2.0 */
/* Reading ACPI's description of the trace hardware (Arm DEN0067). */
#ifndef CS_FIRMWARE_ACPI_H
#define CS_FIRMWARE_ACPI_H

#include <linux/acpi.h>

#include "firmware/graph.h"

#define CS_ACPI_ETM			"ARMHC500"
#define CS_ACPI_ETR600			"ARMHC501"
#define CS_ACPI_TPIU			"ARMHC979"
#define CS_ACPI_TMC			"ARMHC97C"
#define CS_ACPI_STATIC_REPLICATOR	"ARMHC985"
#define CS_ACPI_REPLICATOR		"ARMHC98D"
#define CS_ACPI_CATU			"ARMHC9CA"
#define CS_ACPI_STATIC_FUNNEL		"ARMHC9FE"
#define CS_ACPI_FUNNEL			"ARMHC9FF"

/* Whether ACPI says that @node is an @id. Any context, no lock. */
static inline bool cs_node_has_id(const struct cs_node *node, const char *id)
{
	return node->acpi_id && !strcmp(node->acpi_id, id);
}

#if defined(CONFIG_ACPI) && defined(CONFIG_ARM64)
/* acpi.c */
int cs_acpi_read_graph(void);
bool cs_acpi_idle_skips_notifiers(unsigned int state);

/* acpi-links.c */
int cs_acpi_read_links(struct cs_node *node);
int cs_acpi_pair_links(void);

/* acpi-names.c */
struct fwnode_handle *cs_acpi_name(struct acpi_device *adev);
void cs_acpi_exit(void);
#else
static inline int cs_acpi_read_graph(void) { return 0; }
static inline void cs_acpi_exit(void) {}
static inline bool cs_acpi_idle_skips_notifiers(unsigned int state) { return false; }
#endif

#endif
