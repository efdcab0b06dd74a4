/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What differs between kernels. Kbuild includes this before every source, and defines
 * each CS_HAVE_* by looking in the headers, and each CS_EXPORTS_* by looking in
 * Module.symvers: distributions backport, so versions mislead.
 */
#ifndef CS_COMPAT_H
#define CS_COMPAT_H

#include <linux/hrtimer.h>
#include <uapi/linux/perf_event.h>

#ifdef CS_HAVE_LINUX_UNALIGNED
#include <linux/unaligned.h>
#else
#include <asm/unaligned.h>
#endif

#ifndef __counted_by
#define __counted_by(...)
#endif

#ifndef CS_HAVE_HRTIMER_SETUP
static inline void hrtimer_setup(struct hrtimer *timer,
				 enum hrtimer_restart (*function)(struct hrtimer *timer),
				 clockid_t clock, enum hrtimer_mode mode)
{
	hrtimer_init(timer, clock, mode);
	timer->function = function;
}
#endif

#ifndef CS_HAVE_HRTIMER_SETUP_ON_STACK
static inline void hrtimer_setup_on_stack(struct hrtimer *timer,
					  enum hrtimer_restart (*function)(struct hrtimer *timer),
					  clockid_t clock, enum hrtimer_mode mode)
{
	hrtimer_init_on_stack(timer, clock, mode);
	timer->function = function;
}
#endif

/* The type of a bus, const where every interface that we use allows that. */
#define cs_bus_type		typeof(*((struct subsys_interface *)NULL)->subsys)

/* The member of struct platform_driver whose function returns nothing. */
#ifdef CS_HAVE_REMOVE_NEW
#define cs_platform_remove	remove_new
#else
#define cs_platform_remove	remove
#endif

#ifdef CS_HAVE_AUX_PAUSE
#define cs_starts_paused(attr)	((attr)->aux_start_paused)
#else
#define PERF_PMU_CAP_AUX_PAUSE	0
#define PERF_EF_PAUSE		0
#define PERF_EF_RESUME		0
#define cs_starts_paused(...)	false
#endif

/* Linux 6.1 has the function that tells perf a trace ID, but does not export it. */
#ifdef CS_EXPORTS_perf_report_aux_output_id
#define CS_HAVE_AUX_IDS			1
#define cs_report_aux_id(event, id)	perf_report_aux_output_id(event, id)
#else
#define CS_HAVE_AUX_IDS			0
#define cs_report_aux_id(event, id)	((void)(event), (void)(id))
#endif

/* Older kernels' KVM looks at the hardware instead of being told. */
#if defined(CS_HAVE_KVM_TRBE) && IS_ENABLED(CONFIG_KVM)
#include <linux/kvm_host.h>
#define CS_HAVE_KVM_FILTER		1
#define cs_kvm_set_guest_filter(trfcr)	kvm_tracing_set_el1_configuration(trfcr)
#define cs_kvm_set_trbe(on)		((on) ? kvm_enable_trbe() : kvm_disable_trbe())
#else
#define CS_HAVE_KVM_FILTER		0
#define cs_kvm_set_guest_filter(...)	do {} while (0)
#define cs_kvm_set_trbe(...)		do {} while (0)
#endif

/* Lets the next statement use the vector registers. Newer kernels want a place to save them. */
#if !defined(CONFIG_ARM64)
#define cs_scoped_simd()
#elif defined(CS_HAVE_SCOPED_KSIMD)
#define cs_scoped_simd()	scoped_ksimd()
#else
#define cs_scoped_simd()	for (bool __on = (kernel_neon_begin(), true); __on; \
				     __on = (kernel_neon_end(), false))
#endif

/* Linux 6.1 has other names for the fields of the TRBE's registers. */
#if defined(CONFIG_ARM64) && !defined(TRBSR_EL1_IRQ)
#define TRBLIMITR_EL1_E		TRBLIMITR_ENABLE
#define TRBLIMITR_EL1_TM_MASK	(TRBLIMITR_TRIG_MODE_MASK << TRBLIMITR_TRIG_MODE_SHIFT)
#define TRBSR_EL1_S		TRBSR_STOP
#define TRBSR_EL1_EA		TRBSR_ABORT
#define TRBSR_EL1_WRAP		TRBSR_WRAP
#define TRBSR_EL1_TRG		TRBSR_TRG
#define TRBSR_EL1_IRQ		TRBSR_IRQ
#define TRBSR_EL1_EC_MASK	(TRBSR_EC_MASK << TRBSR_EC_SHIFT)
#define TRBIDR_EL1_P		TRBIDR_PROG
#define TRBIDR_EL1_F		TRBIDR_FLAG
#endif

/* Linux 6.1 does not export the check for kernel profiling, or the sysctl behind it. */
#if !defined(CS_EXPORTS_perf_allow_kernel)
#define CS_HAVE_ALLOW_KERNEL	0
#define cs_allow_kernel(...)	(perfmon_capable() ? 0 : -EACCES)
#elif defined(CS_HAVE_ALLOW_KERNEL_ATTR)
#define CS_HAVE_ALLOW_KERNEL	1
#define cs_allow_kernel(attr)	perf_allow_kernel(attr)
#else
#define CS_HAVE_ALLOW_KERNEL	1
#define cs_allow_kernel(...)	perf_allow_kernel()
#endif

/* The kernel's parameter reserve_mem came with Linux 6.11. */
#ifdef CS_EXPORTS_reserve_mem_find_by_name
#define CS_HAVE_RESERVE_MEM		1
#define cs_find_reserve_mem(...)	reserve_mem_find_by_name(__VA_ARGS__)
#else
#define CS_HAVE_RESERVE_MEM		0
#define cs_find_reserve_mem(...)	false
#endif

/* Where a module's code is: that for its initialisation if @init, and else the rest. */
#ifdef CS_HAVE_MODULE_MEMORY
#define cs_module_part(mod, init)	(&(mod)->mem[(init) ? MOD_INIT_TEXT : MOD_TEXT])
#define cs_module_text_size(mod, init)	(cs_module_part(mod, init)->size)
#else
#define cs_module_part(mod, init) \
	({ typeof(mod) __mod = (mod); (init) ? &__mod->init_layout : &__mod->core_layout; })
#define cs_module_text_size(mod, init)	(cs_module_part(mod, init)->text_size)
#endif
#define cs_module_text(mod, init)	(cs_module_part(mod, init)->base)

/* Whether the timestamp term of the kernel's own driver is a level, and no longer a flag. */
#define CS_HAVE_TIMESTAMP_LEVELS	(!__is_defined(CS_HAVE_TIMESTAMP_FLAG))

#ifdef PERF_ATTR_SIZE_VER8
#define CS_HAVE_CONFIG3		1
#define cs_config3(attr)	((attr)->config3)
#else
#define CS_HAVE_CONFIG3		0
#define cs_config3(...)		0ULL
#endif

#endif
