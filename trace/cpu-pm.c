// SPDX-License-Identifier: GPL-2.0
/*
 * All that takes the hardware away from a CPU's traces, other than their consumers: idle states,
 * hotplug, suspend, a path of higher priority, and KVM's guests.
 */
#include <linux/cpu_pm.h>
#include <linux/tracepoint.h>

#include "bus/bus.h"
#include "device/cpu.h"
#include "device/log.h"
#include "trace/cpu.h"
#include "trace/probe.h"

/*
 * Return the path that @cpu has enabled, or will enable again when it wakes; or NULL.
 * On any CPU. Needs cs_mutex, which keeps the path's session from being freed.
 */
const struct cs_path *cs_cpu_live_path(unsigned int cpu)
{
	struct cs_cpu_trace *trace;
	enum cs_cpu_state state;

	lockdep_assert_held(&cs_mutex);
	for_each_cs_cpu_trace(trace, cpu) {
		state = READ_ONCE(trace->state);
		if (state != CS_CPU_OFF && state != CS_CPU_BLOCKED)
			return READ_ONCE(trace->client.path);
	}
	return NULL;
}

static void (*on_wake)(void) __ro_after_init;

/* A CPU's path closes before it powers down, since a flush would wait for its tracer's answer. */
static int cs_cpu_idle_notify(struct notifier_block *block, unsigned long action, void *unused)
{
	struct cs_cpu_trace *trace;

	if (action == CPU_PM_EXIT || action == CPU_PM_ENTER_FAILED) {
		cs_path_note_power_down();
		on_wake();
	}
	for_each_cs_cpu_trace(trace, smp_processor_id()) {
		if (action == CPU_PM_ENTER)
			cs_cpu_trace_release(trace, true);
		else if (action == CPU_PM_EXIT || action == CPU_PM_ENTER_FAILED)
			cs_cpu_trace_wake(trace);
	}
	return NOTIFY_OK;
}

static DEFINE_PER_CPU(bool, is_in_retention);

/*
 * ACPI can call an idle state a retention state, and the notifier then does not run. That is a
 * promise for the core's context only, so the tracepoint stands in for the notifier.
 */
static void cs_cpu_idle_probe(void *unused, unsigned int state, unsigned int cpu)
{
	bool enters = cs_acpi_idle_skips_notifiers(state);

	if (enters == __this_cpu_read(is_in_retention))
		return;
	guard(irqsave)();
	__this_cpu_write(is_in_retention, enters);
	cs_cpu_idle_notify(NULL, enters ? CPU_PM_ENTER : CPU_PM_EXIT, NULL);
}

/* This CPU has come online: take its timers back from wherever they went. Interrupts on. */
void cs_cpu_trace_online(void)
{
	struct cs_cpu_trace *trace;

	for_each_cs_cpu_trace(trace, smp_processor_id()) {
		hrtimer_cancel(&trace->timer);
		local_irq_disable();
		cs_cpu_trace_service(trace);
		local_irq_enable();
	}
}

/*
 * This CPU is going offline, and runs no task any more. So a trace that is still started is for
 * the whole CPU, and the perf core will not bring it back. Flag that. Interrupts on.
 */
void cs_cpu_trace_offline(void)
{
	struct cs_cpu_trace *trace;

	guard(irq)();
	for_each_cs_cpu_trace(trace, smp_processor_id()) {
		if (!cs_cpu_trace_is_started(trace) || !trace->client.path)
			continue;
		cs_cpu_trace_release(trace, false);
		cs_fault(&trace->client.path->source->csdev,
			 CS_FAULT(CS_OFFLINE,
				  "its CPU goes offline, which ends the recording of that CPU"));
		if (trace->output->begin(trace, &trace->client.space))
			cs_cpu_trace_give_up(trace, -ENODEV);
		cs_cpu_trace_service(trace);
	}
}

/* Disable each of this CPU's paths that may not stay enabled, and retry those that are blocked. */
static void cs_cpu_review_paths(void *unused)
{
	struct cs_cpu_trace *trace;

	for_each_cs_cpu_trace(trace, smp_processor_id()) {
		if (cs_cpu_trace_has_path(trace) && (cs_system_state >= CS_SYSTEM_SUSPENDING ||
						     cs_path_must_yield(trace->client.path)))
			cs_cpu_trace_release(trace, false);
		if (trace->state == CS_CPU_BLOCKED)
			cs_cpu_trace_service(trace);
	}
}

/* Disable every path that has to yield an ETF. On any CPU, with interrupts on. */
void cs_cpu_trace_yield_all(void)
{
	on_each_cpu(cs_cpu_review_paths, NULL, true);
}

static int cs_system_notify(struct notifier_block *block, unsigned long state, void *unused)
{
	cs_cpu_trace_yield_all();
	return NOTIFY_OK;
}

/*
 * A guest runs at EL0 and EL1, so a tracer cannot tell it from the host by level, and a decoder
 * would take its code for the host's. Where the CPU does not prohibit trace in a guest, the
 * tracer is paused from KVM's tracepoint before each entry until the one after the exit.
 */
static void cs_cpu_set_in_guest(bool in_guest)
{
	struct cs_cpu_trace *trace;

	if (cs_prohibits_guests())
		return;
	guard(irqsave)();
	for_each_cs_cpu_trace(trace, smp_processor_id()) {
		WRITE_ONCE(trace->in_guest, in_guest);
		cs_cpu_trace_follow_pause(trace);
	}
}

static void cs_guest_enter(void *unused, unsigned long pc)
{
	cs_cpu_set_in_guest(true);
}

static void cs_guest_exit(void *unused, int ret, unsigned int class, unsigned long pc)
{
	cs_cpu_set_in_guest(false);
}

static struct notifier_block idle_notifier = { .notifier_call = cs_cpu_idle_notify };
static struct notifier_block system_notifier = { .notifier_call = cs_system_notify };
static struct cs_probe idle_probe = { "cpu_idle", cs_cpu_idle_probe };
static struct cs_probe entry_probe = { "kvm_entry", cs_guest_enter };
static struct cs_probe exit_probe = { "kvm_exit", cs_guest_exit };

static int cs_follow_retention(void)
{
	int err = cs_probe_get(&idle_probe);

	if (err != -ENOENT)
		return err;
	pr_notice("without CONFIG_FTRACE, a tracer has to keep its power in each retention state\n");
	return 0;
}

static int cs_follow_guests(void)
{
	/* In this order, every entry that is seen has its exit. */
	int err = cs_probe_get(&exit_probe);

	if (!err)
		err = cs_probe_get(&entry_probe);
	if (err != -ENOENT)
		return err;
	pr_notice("without CONFIG_FTRACE, only FEAT_TRF can keep a KVM guest out of a trace\n");
	return 0;
}

/*
 * Begin to follow idle states, suspend and guests. A CPU that may have lost power calls @woke,
 * before it traces again. Called at load, before any device.
 */
int cs_cpu_pm_init(void (*woke)(void))
{
	int err;

	on_wake = woke;
	err = cpu_pm_register_notifier(&idle_notifier);
	if (err)
		return err;
	raw_notifier_chain_register(&cs_system_notifiers, &system_notifier);
	if (!acpi_disabled)
		err = cs_follow_retention();
	if (!err && IS_ENABLED(CONFIG_KVM))
		err = cs_follow_guests();
	if (err)
		cs_cpu_pm_exit();
	return err;
}

/* See cs_cpu_traces_create(). */
void __percpu *__cs_cpu_traces_create(void __percpu *consumer, size_t offset,
				      const struct cs_output_ops *output)
{
	struct cs_cpu_trace *trace;
	unsigned int cpu;

	if (!consumer)
		return NULL;
	for_each_possible_cpu(cpu) {
		trace = per_cpu_ptr(consumer, cpu) + offset;
		trace->consumer = consumer;
		cs_cpu_trace_init(trace, cpu, output);
	}
	return consumer;
}

/* Undo cs_cpu_pm_init(), and each cs_cpu_traces_create(). Called at unload. */
void cs_cpu_pm_exit(void)
{
	struct cs_cpu_trace *trace, *next;
	unsigned int cpu;

	if (idle_probe.users)
		cs_probe_put(&idle_probe);
	if (entry_probe.users)
		cs_probe_put(&entry_probe);
	if (exit_probe.users)
		cs_probe_put(&exit_probe);
	/* This is for every probe that the module has had. */
	tracepoint_synchronize_unregister();
	cpu_pm_unregister_notifier(&idle_notifier);
	for_each_possible_cpu(cpu) {
		for_each_cs_cpu_trace(trace, cpu) {
			hrtimer_cancel(&trace->timer);
			irq_work_sync(&trace->irq_work);
		}
	}
	/* Have any late csd delivered. Then wait for it, and for CPUs in the idle notifier. */
	kick_all_cpus_sync();
	synchronize_rcu();
	for (trace = raw_cpu_read(cs_cpu_traces); trace; trace = next) {
		next = trace->next;
		free_percpu(trace->consumer);
	}
}
