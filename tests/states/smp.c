// SPDX-License-Identifier: GPL-2.0
/* CPUs that take turns, with their locks, timers and interrupts. */

#include <setjmp.h>
#include <stdlib.h>
#include <ucontext.h>

/* What a turn takes. */
#define TURN_NS	250

unsigned int this_cpu;
u64 now;

unsigned long locks_taken[NR_CPUS];

/* A context only starts a CPU. To swap them would take a system call in each turn. */
static jmp_buf scheduler;
static void (*cpu_body)(void);
static struct cpu {
	ucontext_t context;
	jmp_buf turn;
	bool started, running;
	call_single_data_t *csd;
	struct irq_work *work;
	struct hrtimer *timer;
	char stack[1 << 16];
} cpus[NR_CPUS];

void cpu_relax(void)
{
	cpus[this_cpu].running = true;
	if (!_setjmp(cpus[this_cpu].turn))
		_longjmp(scheduler, 1);
}

static void start(void)
{
	cpus[this_cpu].started = true;
	cpu_body();
	_longjmp(scheduler, 1);
}

static void give_turn(struct cpu *cpu)
{
	cpu->running = false;
	if (_setjmp(scheduler))
		return;
	if (cpu->started)
		_longjmp(cpu->turn, 1);
	setcontext(&cpu->context);
}

static void prepare(struct cpu *cpu)
{
	*cpu = (struct cpu){ .running = true };
	getcontext(&cpu->context);
	cpu->context.uc_stack = (stack_t){ .ss_sp = cpu->stack, .ss_size = sizeof(cpu->stack) };
	makecontext(&cpu->context, start, 0);
}

/* Run @body on every CPU, until it has returned on all. */
void run_cpus(void (*body)(void))
{
	u64 began = now;

	cpu_body = body;
	for (int cpu = 0; cpu < NR_CPUS; cpu++)
		prepare(&cpus[cpu]);
	for (bool any = true; any;) {
		/* A deadlock ends here. */
		CHECK(now - began < 1000 * NSEC_PER_MSEC);
		for (this_cpu = 0, any = false; this_cpu < NR_CPUS; this_cpu++, now += TURN_NS) {
			if (!cpus[this_cpu].running)
				continue;
			give_turn(&cpus[this_cpu]);
			any = true;
		}
	}
}

bool take_irq_work(void)
{
	struct irq_work *work = cpus[this_cpu].work;

	cpus[this_cpu].work = NULL;
	if (work)
		work->func(work);
	return work;
}

void take_interrupts(void)
{
	struct cpu *cpu = &cpus[this_cpu];
	call_single_data_t *csd;

	for (;;) {
		if ((csd = cpu->csd)) {
			cpu->csd = NULL;
			csd->func(csd->info);
		} else if (take_irq_work()) {
			continue;
		} else if (cpu->timer && cpu->timer->expires && cpu->timer->expires <= now) {
			cpu->timer->expired = cpu->timer->expires;
			cpu->timer->expires = 0;
			if (cpu->timer->func(cpu->timer) == HRTIMER_RESTART)
				cpu->timer->expires = cpu->timer->expired;
		} else {
			return;
		}
	}
}

bool raw_spin_trylock(raw_spinlock_t *lock)
{
	CHECK(lock->holder != this_cpu + 1);
	cpu_relax();
	if (lock->holder)
		return false;
	lock->holder = this_cpu + 1;
	locks_taken[this_cpu]++;
	return true;
}

void raw_spin_lock(raw_spinlock_t *lock)
{
	while (!raw_spin_trylock(lock))
		;
}

void raw_spin_unlock(raw_spinlock_t *lock)
{
	lockdep_assert_held(lock);
	lock->holder = 0;
}

void smp_call_function_single_async(unsigned int cpu, call_single_data_t *csd)
{
	CHECK(cpu != this_cpu);
	/* The other CPUs go on while an interrupt is being sent. */
	for (int turns = random() % 4; turns; turns--)
		cpu_relax();
	cpus[cpu].csd = csd;
}

void irq_work_queue(struct irq_work *work)
{
	cpus[this_cpu].work = work;
}

void start_timer(struct hrtimer *timer, u64 ns)
{
	timer->expires = now + ns;
	cpus[this_cpu].timer = timer;
}
