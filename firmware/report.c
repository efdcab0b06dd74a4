// SPDX-License-Identifier: GPL-2.0
/* The message for each error in the firmware's graph. */
#include <linux/printk.h>

#include "firmware/acpi.h"

/* Log @error, which concerns @at and perhaps @other. Called at load, with no lock. */
void cs_graph_report(enum cs_graph_error error, struct fwnode_handle *at,
		     struct fwnode_handle *other)
{
	const struct cs_node *node = cs_graph_find_node(at);

	switch (error) {
	case CS_GRAPH_DANGLING:
		if (acpi_disabled)
			pr_err("%pfw: its remote-endpoint is not an endpoint of a trace component\n",
			       at);
		else
			pr_err("%pfw: the other end of its link is not a port of a trace component\n",
			       at);
		break;
	case CS_GRAPH_DIRECTION:
		pr_err("%pfw: wrong direction: it and %pfw are both inputs or both outputs\n",
		       at, other);
		break;
	case CS_GRAPH_ONE_WAY:
		pr_err("%pfw: one-way endpoint: %pfw does not point back\n", at, other);
		break;
	case CS_GRAPH_UNANSWERED:
		if (acpi_disabled)
			pr_warn("%pfw: one-way endpoint: %pfw has no remote-endpoint; using it anyway\n",
				at, other);
		else
			pr_warn("%pfw: one-way endpoint: %pfw is not in its device's graph; using it anyway\n",
				at, other);
		break;
	case CS_GRAPH_PORT_TAKEN:
		pr_err("%pfw: its port number is taken by %pfw\n", at, other);
		break;
	case CS_GRAPH_CYCLE:
		/* Only a notice, since Qualcomm's SM8150 is built with a cycle. */
		pr_notice("%pfw: cycle: its connection to %pfw leads back to it, and is not used\n",
			  at, other);
		break;
	case CS_GRAPH_SHARED_CPU:
		pr_err("%pfw: two tracers on one CPU: %pfw has the same cpu\n", at, other);
		break;
	case CS_GRAPH_NO_SINK:
		pr_warn("%pfw: no sink: its trace ends at %pfw\n", at, other);
		break;
	case CS_GRAPH_DISABLED:
		pr_warn("%pfw: no sink: %pfw is disabled\n", at, other);
		break;
	case CS_GRAPH_TOO_LONG:
		pr_err("%pfw: path too long: it has %u hops from tracer to sink, and the limit is %u\n",
		       at, node->from_source + node->to_sink, CS_MAX_HOPS);
		break;
	case CS_GRAPH_TOO_MANY:
		pr_err("%pfw: more than %u trace components: leaving out this and later ones\n",
		       at, CS_MAX_DEVICES);
	}
}
