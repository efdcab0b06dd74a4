// SPDX-License-Identifier: GPL-2.0
/* Loading and unloading, and the order in which the layers hear of CPU hotplug. */
#include <linux/cpuhotplug.h>
#include <linux/module.h>

#include "bus/bus.h"
#include "coresight-etm-perf.h"
#include "cti/cti.h"
#include "links/links.h"
#include "perf/event.h"
#include "recorder/module.h"
#include "sinks/sinks.h"
#include "sources/source.h"
#include "sysfs/strobe.h"
#include "sysfs/sysfs.h"

/*
 * Sinks come first, and tracers last, so that a CPU appears only once its paths are there.
 * The probes of the first five read registers, which has to wait for a CPU that can.
 */
#define NR_WAITING_DRIVERS	5
static struct cs_driver *const block_drivers[] = {
	&cs_tpiu_driver,
	&cs_catu_driver,
	&cs_tmc_driver,
	&cs_etb10_driver,
	&cs_cti_driver,
	&cs_replicator_driver,
	&cs_funnel_driver,
	&cs_tnoc_driver,
#ifdef CONFIG_ARM
	&cs_etm3_driver,
#endif
	&cs_etm4_driver,
};

static struct platform_driver *const platform_drivers[] = {
	&cs_static_link_driver,
	&cs_ctcu_driver,
#ifdef CONFIG_ARM64
	&cs_trbe_driver,
#endif
};

static enum cpuhp_state hotplug_state;

static void cs_unregister_drivers(unsigned int count)
{
	while (count--)
		cs_driver_unregister(block_drivers[count]);
	platform_unregister_drivers(platform_drivers, ARRAY_SIZE(platform_drivers));
}

static int __init cs_register_drivers(void)
{
	int err = platform_register_drivers(platform_drivers, ARRAY_SIZE(platform_drivers));
	unsigned int count;

	if (err)
		return err;
	for (count = 0; count < ARRAY_SIZE(block_drivers); count++) {
		err = cs_driver_register(block_drivers[count]);
		if (err)
			break;
	}
	if (!err)
		err = platform_driver_register(&cs_etm4_sysreg_driver);
	if (err)
		cs_unregister_drivers(count);
	return err;
}

/* Probing may need the CPU hotplug lock. */
static void cs_probe_waiting(struct work_struct *work)
{
	for (unsigned int i = 0; i < NR_WAITING_DRIVERS; i++)
		cs_driver_attach(block_drivers[i]);
}

static DECLARE_WORK(probe_work, cs_probe_waiting);

/* Whether the drivers are registered, and will be until @probe_work has been cancelled. */
static bool drivers_are_up;

static void cs_set_drivers_up(bool up)
{
	scoped_guard(mutex, &cs_mutex)
		drivers_are_up = up;
	if (!up)
		cancel_work_sync(&probe_work);
}

static int cs_cpu_online(unsigned int cpu)
{
	cs_path_note_power_down();
	cs_cpu_trace_online();
	cs_bus_set_cpu_online(cpu, true);
	cs_cti_cpu_woke();
	cs_sysfs_set_cpu_online(cpu, true);
	cs_recorder_set_cpu_online(cpu, true);
	cs_late_cpu_online(cpu);
	scoped_guard(mutex, &cs_mutex)
		if (drivers_are_up)
			schedule_work(&probe_work);
	return 0;
}

static int cs_cpu_offline(unsigned int cpu)
{
	cs_recorder_set_cpu_online(cpu, false);
	cs_bus_set_cpu_online(cpu, false);
	cs_sysfs_set_cpu_online(cpu, false);
	cs_cpu_trace_offline();
	return 0;
}

static void cs_forget_firmware(void)
{
	cs_acpi_remove_devices();
	cs_graph_free();
	cs_acpi_exit();
}

static int __init cs_init(void)
{
	int err;

	if (cs_bus_name_is_taken()) {
		if (IS_BUILTIN(CONFIG_CORESIGHT))
			pr_err("this kernel has its own CoreSight drivers built in: boot one with CONFIG_CORESIGHT=m or unset\n");
		else
			pr_err("the kernel's own coresight module is loaded: rmmod it and the modules that use it, then try again\n");
		return -EBUSY;
	}

	err = acpi_disabled ? cs_of_read_graph() : cs_acpi_read_graph();
	if (err)
		goto free_graph;
	cs_graph_validate();
	cs_graph_assign_ids();
	err = cs_acpi_add_devices();
	if (!err)
		err = cs_journal_init();
	if (err)
		goto free_graph;
	err = bus_register(&cs_bus);
	if (err)
		goto exit_journal;
	err = cs_cpu_pm_init(cs_cti_cpu_woke);
	if (err)
		goto unregister_bus;
	err = cs_sysfs_sessions_init();
	if (err)
		goto exit_cpu_pm;
	err = cpuhp_setup_state(CPUHP_AP_ONLINE_DYN, "cs_etm:online", cs_cpu_online,
				cs_cpu_offline);
	if (err < 0)
		goto exit_cpu_pm;
	hotplug_state = err;
	err = subsys_interface_register(&cs_sysfs_interface);
	if (err)
		goto remove_hotplug;
	/* Before a sink's probe stops it, the recorder looks whether it has a crash's trace. */
	err = cs_recorder_init();
	if (err)
		goto unregister_interface;
	err = cs_strobe_init();
	if (err)
		goto exit_recorder;
	err = cs_register_drivers();
	if (err)
		goto exit_strobe;
	/* The PMU comes last, so that whoever finds it finds the hardware too. */
	err = cs_pmu_register();
	if (err)
		goto unregister_drivers;
	cs_set_drivers_up(true);
	return 0;

unregister_drivers:
	platform_driver_unregister(&cs_etm4_sysreg_driver);
	cs_unregister_drivers(ARRAY_SIZE(block_drivers));
exit_strobe:
	cs_strobe_exit();
exit_recorder:
	cs_recorder_exit();
unregister_interface:
	subsys_interface_unregister(&cs_sysfs_interface);
remove_hotplug:
	cpuhp_remove_state_nocalls(hotplug_state);
exit_cpu_pm:
	cs_cpu_pm_exit();
unregister_bus:
	bus_unregister(&cs_bus);
exit_journal:
	cs_journal_exit();
free_graph:
	cs_forget_firmware();
	return err;
}
module_init(cs_init);

static void __exit cs_exit(void)
{
	cs_set_drivers_up(false);
	cs_buffer_exit();
	cs_pmu_unregister();
	platform_driver_unregister(&cs_etm4_sysreg_driver);
	cs_unregister_drivers(ARRAY_SIZE(block_drivers));
	cs_strobe_exit();
	cs_recorder_exit();
	subsys_interface_unregister(&cs_sysfs_interface);
	cpuhp_remove_state_nocalls(hotplug_state);
	cs_cpu_pm_exit();
	bus_unregister(&cs_bus);
	cs_journal_exit();
	cs_forget_firmware();
}
module_exit(cs_exit);

MODULE_DESCRIPTION("Arm CoreSight instruction trace for perf");
MODULE_LICENSE("GPL");
