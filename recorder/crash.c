// SPDX-License-Identifier: GPL-2.0
/*
 * Stopping the trace at a panic or an oops. The notifiers come too late: the kernel has printed
 * much by then, each line has kept the other CPUs tracing for milliseconds, and kdump passes the
 * panic notifiers by. But the kernel raises oops_in_progress before the first of those lines, and
 * the console's tracepoint sees a line before any console does. The notifiers back that up.
 *
 * Nothing that runs in a crash takes a lock, allocates or prints, and each wait is bounded.
 */
#include <linux/kdebug.h>
#include <linux/panic_notifier.h>
#include <linux/tracepoint.h>

#include "device/log.h"
#include "device/regs.h"
#include "recorder/recorder.h"
#include "trace/probe.h"

/* For another CPU to wake up and read an ETF. One that has interrupts off never answers. */
#define ANSWER_WAIT_US	20000

#define PANIC_PREFIX	"Kernel panic - not syncing: "

/* After an oops that it survives, the kernel leaves oops_in_progress raised. */
static int earlier_oopses;

static struct work_struct *after_crash;
static unsigned int crashed_cpu;

/* Freeze this CPU's sink, unless another CPU does. Only a CPU that feeds a sink may touch it. */
static void cs_crash_freeze(void *unused)
{
	struct cs_recorder_sink *sink = raw_cpu_read(cs_recorder_cpus->sink);
	int cpu = raw_smp_processor_id();

	if (!sink || atomic_inc_return(&sink->takers) != 1)
		return;
	/* Pairs with cs_recorder_set_mode(). */
	if (sink->sink->is_percpu || smp_load_acquire(&sink->mode))
		sink->err = cs_sink_freeze(sink->sink, &sink->circular);
	else
		sink->err = -ENODATA;
	sink->interrupted = cpu == crashed_cpu ? -1 : cpu;
	/* Pairs with cs_crash_is_frozen(). */
	smp_store_release(&sink->is_frozen, true);
}

static bool cs_crash_is_frozen(const struct cs_recorder_sink *sink)
{
	/* Pairs with cs_crash_freeze(). */
	return smp_load_acquire(&sink->is_frozen);
}

static void cs_crash_freeze_all(void)
{
	struct cs_recorder_sink *sink;
	struct cs_wait wait = {};
	unsigned int n;

	cs_crash_freeze(NULL);
	for_each_possible_cpu(n) {
		struct cs_recorder_cpu *cpu = per_cpu_ptr(cs_recorder_cpus, n);

		if (!cpu->sink || atomic_read(&cpu->sink->takers))
			continue;
		if (cpu_online(n)) {
			smp_call_function_single_async(n, &cpu->csd);
		} else if (cpu->sink->sink->is_percpu) {
			cpu->sink->interrupted = -1;
			cpu->sink->is_frozen = true;
		}
	}
	for_each_cs_recorder_sink(sink)
		while (!cs_crash_is_frozen(sink) && cs_wait_goes_on(&wait, ANSWER_WAIT_US))
			cs_yield();
}

static void cs_crash_survived(struct irq_work *work)
{
	schedule_work(after_crash);
}

static DEFINE_IRQ_WORK(survival_work, cs_crash_survived);

/* Only the first crash counts. So a fault in here ends as any other oops does. */
static void cs_crash(enum cs_crash_cause cause, const char *message, size_t length)
{
	struct cs_recorder_sink *sink;

	guard(irqsave)();
	if (atomic_inc_return(&cs_recorder.endings) != 1)
		return;
	crashed_cpu = raw_smp_processor_id();
	cs_crash_freeze_all();
	cs_region_write_end(cause, message, length);
	for_each_cs_recorder_sink(sink)
		if (cs_crash_is_frozen(sink) && !sink->err)
			cs_region_seal(sink - cs_recorder.sinks, &sink->circular,
				       sink->interrupted);
	cs_code_refresh_in_crash();
	irq_work_queue(&survival_work);
}

static void cs_crash_see_line(void *unused, const char *text, size_t length)
{
	size_t prefix = strlen(PANIC_PREFIX);

	if (likely(READ_ONCE(oops_in_progress) <= earlier_oopses))
		return;
	if (length >= prefix && strstarts(text, PANIC_PREFIX))
		cs_crash(CS_CRASH_PANIC, text + prefix, length - prefix);
	else
		cs_crash(CS_CRASH_OOPS, text, length);
}

static int cs_crash_die(struct notifier_block *block, unsigned long action, void *data)
{
	if (action == DIE_OOPS)
		cs_crash(CS_CRASH_OOPS, ((struct die_args *)data)->str, SIZE_MAX);
	return NOTIFY_DONE;
}

static int cs_crash_panic(struct notifier_block *block, unsigned long action, void *message)
{
	cs_crash(CS_CRASH_PANIC, message, SIZE_MAX);
	return NOTIFY_DONE;
}

static struct cs_probe line_probe = { "console", cs_crash_see_line };
static struct notifier_block die_notifier = { .notifier_call = cs_crash_die, .priority = INT_MAX };
static struct notifier_block panic_notifier = {
	.notifier_call = cs_crash_panic,
	.priority = INT_MAX,
};

/*
 * End the run at the next crash, and if the kernel survives, queue @afterwards. Says why if that
 * cannot be done. May sleep; not under cs_mutex.
 */
int cs_crash_watch(struct work_struct *afterwards)
{
	unsigned int cpu;
	int err;

	after_crash = afterwards;
	earlier_oopses = READ_ONCE(oops_in_progress);
	for_each_possible_cpu(cpu)
		INIT_CSD(per_cpu_ptr(&cs_recorder_cpus->csd, cpu), cs_crash_freeze, NULL);
	err = cs_probe_get(&line_probe);
	if (err == -ENOENT)
		cs_explain(NULL, 0, CS_UNSUPPORTED,
			   "without CONFIG_FTRACE the recorder stops later, and kdump needs crash_kexec_post_notifiers");
	else if (err)
		return cs_no_memory("the recorder");
	register_die_notifier(&die_notifier);
	atomic_notifier_chain_register(&panic_notifier_list, &panic_notifier);
	return 0;
}

/* Undo cs_crash_watch(), and wait for all that a crash has set off but the work. Likewise. */
void cs_crash_unwatch(void)
{
	if (line_probe.users)
		cs_probe_put(&line_probe);
	unregister_die_notifier(&die_notifier);
	atomic_notifier_chain_unregister(&panic_notifier_list, &panic_notifier);
	tracepoint_synchronize_unregister();
	kick_all_cpus_sync();
	irq_work_sync(&survival_work);
}
