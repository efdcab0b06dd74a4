/* SPDX-License-Identifier: GPL-2.0 */
/* What all trace hardware has in common. */
#ifndef CS_DEVICE_DEVICE_H
#define CS_DEVICE_DEVICE_H

#include <linux/device.h>
#include <linux/irq_work.h>
#include <linux/mutex.h>
#include <linux/smp.h>
#include <linux/spinlock.h>

#include "device/cause.h"
#include "firmware/graph.h"

#define CS_MAX_PORTS	32
#define CS_NAME_SIZE	24

/**
 * struct cs_device_type - a kind of hardware
 * @prefix: the devices' name, before the number
 * @nr_inputs: input ports, at most CS_MAX_PORTS
 * @nr_outputs: output ports. A link has several inputs or several outputs, never both.
 * @merges_all: a link whose inputs all count as input 0, whatever their numbers
 * @is_trace_port: it sends trace off the chip, and is claimed to keep it stopped
 * @claim: optional. Take the powered hardware, whatever its state, and set it up idle.
 *	Returns NULL, or why that cannot be done.
 * @is_claimed: whether the hardware still has what @claim gave it. Required with @disclaim.
 * @disclaim: optional. Undo @claim. These three run with interrupts off, on a CPU whose trace
 *	can reach the device: it may be in that CPU's cluster, and have power only with that.
 * @set_ports: required of a link. Open exactly the ports in the mask @ports: outputs if the
 *	link has several, and otherwise inputs. Runs with cs_path_lock held and interrupts
 *	off. Closing always takes effect; opening may fail with -ETIMEDOUT.
 * @groups: the driver's own sysfs files
 */
struct cs_device_type {
	const char *prefix;
	u8 nr_inputs;
	u8 nr_outputs;
	bool merges_all;
	bool is_trace_port;
	const struct cs_fault *(*claim)(struct cs_device *csdev);
	bool (*is_claimed)(const struct cs_device *csdev);
	void (*disclaim)(struct cs_device *csdev);
	int (*set_ports)(struct cs_device *csdev, unsigned int ports);
	const struct attribute_group **groups;
};

/* A trace component that has a driver. */
struct cs_device {
	/* Set by the driver: */
	const struct cs_device_type *type;
	struct device *parent;		/* the device that the driver is bound to */
	void __iomem *base;		/* the registers, if they are in memory */
	struct cs_source *source;	/* if the device is a tracer */
	struct cs_sink *sink;		/* if the device is a sink that software can read */
	unsigned int number;		/* in its name; before that, the least it may have */
	struct cs_node *node;		/* optional: the default is the node of @parent */
	const struct cs_node **associated;	/* those that a CTI's triggers are wired to */
	unsigned int nr_associated;

	/* Set at registration: */
	char name[CS_NAME_SIZE];
	struct device *dev;		/* on the coresight bus */
	struct clk_bulk_data *clocks;
	int nr_clocks;

	/* Written under cs_mutex: */
	unsigned int users;		/* sessions and buffers that keep it powered and claimed */
	unsigned int planned_into;	/* paths that end in it, but for those in the background */
	unsigned int planned_across;	/* such paths that cross it */
	unsigned int planned_to_stop;	/* paths that end in it, and whose triggers may stop it */
	struct cs_device *helper;	/* a sink's way to memory, held while there are @users */
	bool claimed;			/* false in a suspend, and if it did not come back */
	bool unreached;			/* no CPU was online to do the last claim or disclaim */
	bool suspended;			/* the system is suspending or shutting down */

	/* Guards a sink. Taken inside the scheduler, and never with another device's lock. */
	raw_spinlock_t lock;

	/* Written under cs_path_lock: */
	unsigned int kept_as_link;	/* paths of high priority that cross the device */
	unsigned int kept_as_sink;	/* paths of high priority that end in it */
	unsigned int paths_into;	/* enabled paths that end in it */
	unsigned int port_paths[CS_MAX_PORTS];	/* enabled paths that cross it, by port */
	unsigned int open_ports;	/* a bit for each port that has any */

	atomic_t failed_flushes;	/* each may have left bytes in the device's FIFO */

	/* For cs_fault(): */
	const struct cs_fault *fault;	/* the last one */
	unsigned int fault_serial;	/* cs_fault_serial as of that fault */
	const char *unprinted;		/* the message that @fault_work is to print */
	struct irq_work fault_work;
	const char *last_printed;	/* since the device was claimed */
	unsigned long quiet_until;	/* when that message may be printed again, in jiffies */
};

enum cs_system_state {
	CS_SYSTEM_RUNNING,
	CS_SYSTEM_DEGRADED,		/* running, but a device did not come back from a suspend */
	CS_SYSTEM_SUSPENDING,		/* no path may be enabled, and no user code runs */
	CS_SYSTEM_SHUTTING_DOWN,	/* no path may be enabled, and all that runs is a gap */
};

/* Guards the graph, the devices in it, and who holds what. Taken inside the hotplug lock. */
extern struct mutex cs_mutex;

/* Guards the links. Taken inside the scheduler, and before any device's lock. */
extern raw_spinlock_t cs_path_lock;

/* Both are written under cs_mutex, which therefore keeps a CPU in the mask online. */
extern struct cpumask cs_online_cpus;
extern enum cs_system_state cs_system_state;

/* Each CPU's tracer, while it is in the graph. Under cs_mutex. */
DECLARE_PER_CPU(struct cs_source *, cs_sources);

/* Whether @cpu is online, and will stay so while the caller keeps cs_mutex. */
static inline bool cs_cpu_is_online(unsigned int cpu)
{
	lockdep_assert_held(&cs_mutex);
	return cpumask_test_cpu(cpu, &cs_online_cpus);
}

/* Return the device whose directory on the coresight bus is @dev. Any context, no lock. */
static inline struct cs_device *to_cs_device(struct device *dev)
{
	return dev_get_drvdata(dev);
}

/* device.c */
struct cs_device *cs_device_from(const struct cs_node *node);
struct cs_source *cs_source_of_cpu(unsigned int cpu);
bool cs_device_is_associated(const struct cs_device *cti, const struct cs_device *csdev);
struct cs_node *cs_device_helper_node(const struct cs_device *csdev);

#define for_each_cs_device(csdev) \
	for (struct cs_device *__d = cs_device_from(cs_nodes); ((csdev) = __d); \
	     __d = cs_device_from(__d->node->next))

/* pm.c */
int cs_device_claim(struct cs_device *csdev);
void cs_device_disclaim(struct cs_device *csdev);
int cs_device_revive(struct cs_device *csdev);
int cs_device_get_powered(struct cs_device *csdev);
void cs_device_put_powered(struct cs_device *csdev);
int cs_node_find_cpu(struct cs_node *start);
int cs_node_call(struct cs_node *node, smp_call_func_t function, void *data);
int cs_device_call(struct cs_device *csdev, smp_call_func_t function, void *data);
int cs_device_work(struct cs_device *csdev, int (*function)(void *data), void *data);
int cs_refuse_offline(const struct cs_device *csdev);

#endif
