/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The kernel, as far as the module's state machines use it, for building them on the host. Each
 * CPU is a coroutine of smp.c, which runs until it spins or delays.
 */
#ifndef CS_TESTS_STATES_KERNEL_H
#define CS_TESTS_STATES_KERNEL_H

#include <errno.h>
#include <sys/types.h>

#include "tests/unit/kernel.h"

#define NR_CPUS			4
#define nr_cpu_ids		NR_CPUS
#define CS_HAVE_AUX_IDS		1
#define __LINUX_ARM_ARCH__	0
#define TASK_COMM_LEN		16
#define NSEC_PER_USEC		1000UL
#define NSEC_PER_MSEC		1000000UL
#define TICK_NSEC		(4 * NSEC_PER_MSEC)
#define HZ			250
#define SZ_2K			0x800
#define SZ_4K			0x1000
#define SZ_8K			0x2000
#define SZ_16K			0x4000
#define SZ_32K			0x8000
#define SZ_64K			0x10000
#define SZ_256K			0x40000
#define SZ_1M			0x100000
#define SZ_2M			0x200000

#define __iomem
#define __percpu
#define __counted_by(member)
#define __printf(...)
#define IS_ENABLED(option)	1
#define __fls(word)		(63 - __builtin_clzl(word))
#define clamp(x, low, high)	min(max(x, low), high)
#define div_u64(a, b)		((a) / (b))
#define div64_u64		div_u64
#define container_of(at, type, member)	((type *)((char *)(at) - __builtin_offsetof(type, member)))
#define for_each_set_bit(i, word, count)	for (i = 0; i < count; i++) if (*(word) >> i & 1)

/* Only one CPU runs at a time, and it can be left only in a function of smp.c. */
#define barrier()		((void)0)
#define mb()			((void)0)
#define isb()			((void)0)
#define smp_rmb()		((void)0)
#define READ_ONCE(x)		(x)
#define smp_store_mb(x, value)	((x) = (value))
#define smp_load_acquire(at)	(*(at))
#define smp_store_release(at, value)	(*(at) = (value))

typedef int64_t s64;
typedef int atomic_t;
typedef int64_t atomic64_t;
#define atomic_read(at)		(*(at))
#define atomic_read_acquire	atomic_read
#define atomic_inc_return_release	atomic_inc
#define atomic_inc(at)		(++*(at))
#define atomic64_inc(at)	(++*(at))
#define atomic64_add(n, at)	(*(at) += (n))

#define DECLARE_PER_CPU(type, name)	extern type name[NR_CPUS]
#define DEFINE_PER_CPU(type, name)	type name[NR_CPUS]
#define per_cpu(name, cpu)		((name)[cpu])
#define __this_cpu_read(name)		per_cpu(name, this_cpu)
#define __this_cpu_write(name, value)	(per_cpu(name, this_cpu) = (value))
#define per_cpu_ptr(at, cpu)		(&(*(at))[cpu])

/* What the headers mention, and the state machines do not use. */
struct device;
struct kernel_param;
struct device_attribute { int unused; };
struct mutex { int holder; };
struct cpumask { int unused; };
struct kref { int unused; };
struct llist_node { int unused; };
#define cpumask_test_cpu(...)		true
#define dev_get_drvdata(dev)		((void *)(dev))
#define hashlen_hash(...)		0
#define kref_get(kref)			((void)(kref))
#define param_set_uint_minmax(...)	0
#define MODULE_PARM_DESC(...)		extern int unused
#define module_param_call(name, set, ...)	void *set_##name = set
#define TP_PROTO(...)			__VA_ARGS__
#define TRACE_EVENT(name, proto, ...)	static inline void trace_##name(proto) {}

#define CHECK(condition) \
	((condition) ? (void)0 : check_failed(__FILE__, __LINE__, #condition))
_Noreturn void check_failed(const char *file, int line, const char *condition);

/* smp.c */
extern unsigned int this_cpu;
extern u64 now;

#define smp_processor_id()	this_cpu
#define local_clock()		now
#define jiffies			(now / TICK_NSEC)
#define time_is_before_jiffies(time)	((time) < jiffies)
#define time_is_after_jiffies(time)	((time) > jiffies)
#define udelay(us)		cpu_relax()
void cpu_relax(void);
void run_cpus(void (*body)(void));
void take_interrupts(void);
bool take_irq_work(void);

/* The holder is a CPU's number plus one. */
typedef struct { unsigned int holder; } raw_spinlock_t;
#define lockdep_assert_held(lock)	CHECK((unsigned int)(lock)->holder == this_cpu + 1)
#define lockdep_assert_irqs_disabled()	((void)0)
#define raw_spin_lock_irq		raw_spin_lock
#define raw_spin_unlock_irq		raw_spin_unlock
extern unsigned long locks_taken[];
bool raw_spin_trylock(raw_spinlock_t *lock);
void raw_spin_lock(raw_spinlock_t *lock);
void raw_spin_unlock(raw_spinlock_t *lock);

typedef void (*smp_call_func_t)(void *info);
typedef struct { smp_call_func_t func; void *info; } call_single_data_t;
#define INIT_CSD(csd, function, data)	(*(csd) = (call_single_data_t){ function, data })
#define smp_call_function_single(cpu, ...)	CHECK(!"no call waits" && (cpu))
void smp_call_function_single_async(unsigned int cpu, call_single_data_t *csd);

struct irq_work { void (*func)(struct irq_work *work); };
#define IRQ_WORK_INIT_HARD(function)	((struct irq_work){ function })
void irq_work_queue(struct irq_work *work);

enum hrtimer_restart { HRTIMER_NORESTART, HRTIMER_RESTART };
struct hrtimer { enum hrtimer_restart (*func)(struct hrtimer *timer); u64 expires, expired; };
#define ns_to_ktime(ns)			(ns)
#define ktime_get()			now
#define ktime_sub(a, b)			((a) - (b))
#define hrtimer_get_expires(timer)	((timer)->expired)
#define hrtimer_setup(timer, function, ...)	(*(timer) = (struct hrtimer){ .func = function })
#define hrtimer_is_queued(timer)	((timer)->expires != 0)
#define hrtimer_try_to_cancel(timer)	((timer)->expires = 0)
#define hrtimer_forward_now(timer, ns)	((timer)->expired += (now - (timer)->expired) / (ns) * (ns) + (ns))
#define hrtimer_start(timer, ns, mode)	start_timer(timer, ns)
void start_timer(struct hrtimer *timer, u64 ns);

#endif
