// SPDX-License-Identifier: GPL-2.0
/*
 * Crashes the kernel in the way that is written to its parameter "crash". In any crash it also
 * finishes QEMU's record of execution, if it has been given that record's token.
 */
#include <linux/delay.h>
#include <linux/io.h>
#include <linux/kprobes.h>
#include <linux/kthread.h>
#include <linux/module.h>
#include <linux/random.h>
#include <linux/tracepoint.h>
#include <uapi/linux/psci.h>

#include "record.h"

#define TURNS	20000

static struct record_request request = { .magic = RECORD_MAGIC };
module_param_named(token, request.token, ullong, 0600);

static int doomed_cpu;
module_param_named(cpu, doomed_cpu, int, 0600);

static void (*crasher_nowhere)(void);
static atomic_t crasher_parked;
static struct tracepoint *console;

static void crasher_end_record(void)
{
	register const void *x0 asm("x0") = &request;

	asm volatile("b 1f\n1: .inst %c1" : : "r"(x0), "i"(RECORD_CALL) : "memory");
}

/* The recorder's probe has come first, and has stopped the sinks. */
static void crasher_see_line(void *unused, const char *text, size_t length)
{
	if (oops_in_progress)
		crasher_end_record();
}

static noinline u32 crasher_heads(u32 state)
{
	barrier();
	return state * 1664525 + 1013904223;
}

static noinline u32 crasher_tails(u32 state)
{
	barrier();
	return state * 22695477 + 1;
}

static __always_inline bool crasher_is_over(void)
{
	return READ_ONCE(oops_in_progress) || atomic_read(&crasher_parked);
}

/* The second CPU to come resets the machine. As with a watchdog, the kernel hears nothing. */
static noinline void crasher_park(void)
{
	local_irq_disable();
	if (atomic_inc_return(&crasher_parked) == 2) {
		crasher_end_record();
		asm volatile("mov x0, %0\nsmc #0" : : "r"((u64)PSCI_0_2_FN_SYSTEM_RESET) : "x0");
	}
	for (;;)
		wfe();
}

/* No stretch of these branches is like another, so a piece of trace has only one place. */
static __always_inline u32 crasher_turn(u32 state, int n)
{
	return state & BIT(20) ? crasher_heads(state + n) : crasher_tails(state + n);
}

static noinline void crasher_wander(u32 state)
{
	for (int n = 0; n < TURNS && !crasher_is_over(); n++)
		state = crasher_turn(state, n);
}

/* Another CPU wanders until the crash, so that its last turn in the record tells when that was. */
static int crasher_keep_busy(void *unused)
{
	for (u32 seed = 1; !crasher_is_over(); seed++) {
		crasher_wander(seed);
		cond_resched();
	}
	/* On its way to idle it could wait for a lock of the crashed CPU, and never answer. */
	if (!atomic_read(&crasher_parked)) {
		mdelay(50);
		return 0;
	}
	/* The other CPU's turns can have filled a small sink, and a decoder needs an A-sync. */
	for (u32 n = 0, state = U32_MAX / 3; n < TURNS / 5; n++)
		state = crasher_turn(state, n);
	crasher_park();
	return 0;
}

static noinline void crasher_call_null(void)
{
	crasher_wander(0);
	READ_ONCE(crasher_nowhere)();
	barrier();
}

/* To the recorder this is an oops. The kernel knows of none, so the tests' machine goes on. */
static noinline void crasher_pretend(void)
{
	local_irq_disable();
	crasher_wander(0);
	oops_in_progress++;
	pr_info("a pretended oops\n");
	oops_in_progress--;
	local_irq_enable();
}

static int crasher_scramble(phys_addr_t address, size_t size)
{
	void *memory = memremap(address, size, MEMREMAP_WB);

	if (!memory)
		return -ENOMEM;
	get_random_bytes(memory, size);
	memunmap(memory);
	return 0;
}

static int crasher_hit(struct kprobe *probe, struct pt_regs *regs)
{
	if (smp_processor_id() == doomed_cpu)
		panic("in %s", probe->symbol_name);
	return 0;
}

static int crasher_crash(const char *how, const struct kernel_param *param)
{
	static struct kprobe probe = { .pre_handler = crasher_hit };
	unsigned long address, size;

	if (sscanf(how, "scramble %lx %lx", &address, &size) == 2)
		return crasher_scramble(address, size);
	if (sysfs_streq(how, "pretend")) {
		crasher_pretend();
		return 0;
	}
	if (sysfs_streq(how, "later"))
		return PTR_ERR_OR_ZERO(kthread_run_on_cpu(crasher_keep_busy, NULL, 0, "busy/%u"));
	if (sysfs_streq(how, "null"))
		crasher_call_null();
	if (sysfs_streq(how, "hang")) {
		crasher_wander(0);
		crasher_park();
	}
	/* Anything else is the name of a function, in which "cpu" is to panic. */
	probe.symbol_name = kstrndup(how, strcspn(how, "\n"), GFP_KERNEL);
	return register_kprobe(&probe);
}

module_param_call(crash, crasher_crash, NULL, NULL, 0200);

static void crasher_find_console(struct tracepoint *each, void *unused)
{
	if (!strcmp(each->name, "console"))
		console = each;
}

static int __init crasher_init(void)
{
	for_each_kernel_tracepoint(crasher_find_console, NULL);
	return console ? tracepoint_probe_register(console, crasher_see_line, NULL) : -ENOENT;
}
module_init(crasher_init);

/* It may be unloaded only after "pretend" and "scramble". */
static void __exit crasher_exit(void)
{
	tracepoint_probe_unregister(console, crasher_see_line, NULL);
	tracepoint_synchronize_unregister();
}
module_exit(crasher_exit);

MODULE_DESCRIPTION("Crashes for the tests of the flight recorder");
MODULE_LICENSE("GPL");
