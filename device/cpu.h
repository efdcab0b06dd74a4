/* SPDX-License-Identifier: GPL-2.0 */
/* What the CPU itself does for trace: much with 64 bits, and little with 32. Any context. */
#ifndef CS_DEVICE_CPU_H
#define CS_DEVICE_CPU_H

#include <linux/processor.h>
#include <linux/sched/task.h>
#include <linux/sizes.h>
#include <linux/types.h>
#include <asm/virt.h>

#ifdef CONFIG_ARM64

#include <asm/neon.h>
#include <asm/simd.h>

#define CS_DFR0_TRACEVER	GENMASK_ULL(7, 4)
#define CS_DFR0_TRACEFILT	GENMASK_ULL(43, 40)
#define CS_DFR0_TRACEBUFFER	GENMASK_ULL(47, 44)
#define CS_SYS_CORE_COMMIT	sys_reg(3, 1, 15, 2, 5)
#define  CS_CORE_COMMIT_LEVEL	GENMASK_ULL(13, 12)
#define  CS_CORE_COMMIT_SLOWER	BIT_ULL(12)
#define CS_TRFCR_ENABLES	GENMASK_ULL(1, 0)
#define CS_SYS_TRFCR_EL12	sys_reg(3, 5, 1, 2, 1)

u32 cs_sysreg_read(unsigned int reg);
void cs_sysreg_write(unsigned int reg, u64 value);

/*
 * Complete the trace of every earlier instruction, where the CPU is no longer traced.
 * One TSB may not do on Cortex-A710 and Neoverse N2 (errata 2054223 and 2067961). An older
 * core takes a TSB for a NOP.
 */
static inline void cs_trace_barrier(void)
{
	isb();
	__tsb_csync();
	__tsb_csync();
}

/* Whether this CPU has TRFCR, and is traced only where that allows. */
static inline bool cs_has_trfcr(void)
{
	return read_sysreg(id_aa64dfr0_el1) & CS_DFR0_TRACEFILT;
}

static inline void cs_set_trfcr(u64 value)
{
	write_sysreg_s(value, SYS_TRFCR_EL1);
}

/* Prohibit trace at EL0 and at this level, and return the value of TRFCR that undoes that. */
static inline u64 cs_prohibit_trace(void)
{
	u64 value = read_sysreg_s(SYS_TRFCR_EL1);

	cs_set_trfcr(value & ~CS_TRFCR_ENABLES);
	return value;
}

/* Slow HiSilicon's Hip08 core down to what its tracer can follow, or undo that. */
static inline void cs_throttle_hip08(bool slower)
{
	u64 value = read_sysreg_s(CS_SYS_CORE_COMMIT) & ~CS_CORE_COMMIT_LEVEL;

	write_sysreg_s(value | (slower ? CS_CORE_COMMIT_SLOWER : 0), CS_SYS_CORE_COMMIT);
}

/* Whether cs_exclude_guests() works on this CPU. */
static inline bool cs_prohibits_guests(void)
{
	return (is_kernel_in_hyp_mode() || CS_HAVE_KVM_FILTER) && cs_has_trfcr();
}

/*
 * A guest has its own TRFCR, or under a kernel at EL1 one that KVM swaps in. 0 prohibits trace.
 * KVM swaps only if that differs from the host's, so call this after cs_set_trfcr().
 */
static inline void cs_exclude_guests(void)
{
	if (is_kernel_in_hyp_mode())
		write_sysreg_s(0, CS_SYS_TRFCR_EL12);
	else
		cs_kvm_set_guest_filter(0);
}

/* Set the register that the kernel keeps the PID in: at EL2, this name reaches CONTEXTIDR_EL2. */
static inline void cs_set_context_id(u32 id)
{
	write_sysreg(id, contextidr_el1);
	/* Not modelled: an AArch64 tracer may send the old ID until the next ISB. */
	isb();
}

/* A randomised kernel lies far from where it was linked. kaslr_enabled() is not exported. */
static inline bool cs_kernel_is_randomised(void)
{
	return IS_ENABLED(CONFIG_RANDOMIZE_BASE) &&
	       (unsigned long)&init_task - KIMAGE_VADDR > SZ_2G;
}

#define cs_yield()		cpu_relax()
#define cs_simd_is_usable()	may_use_simd()

#else

/* Every device is in memory, and nothing filters a tracer's input. */
static inline u32 cs_sysreg_read(unsigned int reg) { return 0; }
static inline void cs_sysreg_write(unsigned int reg, u64 value) {}
static inline void cs_trace_barrier(void) { isb(); }
static inline void cs_throttle_hip08(bool slower) {}
static inline bool cs_has_trfcr(void) { return false; }
static inline void cs_set_trfcr(u64 value) {}
static inline bool cs_prohibits_guests(void) { return false; }
static inline void cs_exclude_guests(void) {}
static inline bool cs_simd_is_usable(void) { return false; }

/* CONTEXTIDR has the ASID, so it is the kernel's alone. The kernel's address is fixed. */
static inline void cs_set_context_id(u32 id) {}
static inline bool cs_kernel_is_randomised(void) { return false; }

/* For a loop that waits for another CPU. Here cpu_relax() does not tell the core so. */
static inline void cs_yield(void)
{
	if (__LINUX_ARM_ARCH__ >= 7)
		asm volatile("yield");
	cpu_relax();
}

#endif
#endif
