// SPDX-License-Identifier: GPL-2.0
/*
 * Having an ETMv4, ETMv3 or PTM trace the workload, which is its start address. That the start
 * has been seen also shows which CPU the tracer belongs to.
 */
#include "discover/parts.h"
#include "scan/hardware.h"
#include "workload.h"

/* Both kinds have these. */
#define TRCOSLAR	0x300
#define TRCOSLSR	0x304
#define  OSLSR_LOCKED	BIT(1)
#define TRCPDSR		0x314
#define  PDSR_POWER	BIT(0)
#define AUTH_NSNID(status)	((status) >> 2 & 3)
#define AUTH_SNID(status)	((status) >> 6 & 3)
#define AUTH_ALLOWED	3
#define NR_COMPARATOR_PAIRS	0xf	/* in TRCIDR4 and ETMCCR */

#define TRCPRGCTLR	0x004
#define TRCSTATR	0x00c
#define  TRCSTATR_IDLE	BIT(0)
#define TRCCONFIGR	0x010
#define TRCEVENTCTL0R	0x020
#define TRCEVENTCTL1R	0x024
#define TRCSTALLCTLR	0x02c
#define TRCTSCTLR	0x030
#define TRCSYNCPR	0x034
#define TRCTRACEIDR	0x040
#define TRCVICTLR	0x080
#define  VICTLR_ALWAYS	1
#define  VICTLR_STARTED	BIT(9)
#define TRCVIIECTLR	0x084
#define TRCVISSCTLR	0x088
#define TRCVIPCSSCTLR	0x08c
#define TRCIDR0		0x1e0
#define  IDR0_TSSIZE	(0x1f << 24)
#define TRCIDR3		0x1ec
#define  IDR3_ABOVE_EL0	(0x6a << 16)	/* as in TRCVICTLR */
#define  IDR3_STALLCTL	BIT(26)
#define TRCIDR4		0x1f0
#define  IDR4_NUMPC	(0xf << 12)
#define  IDR4_NUMRSPAIR	(0xf << 16)
#define TRCACVR0	0x400
#define TRCACATR0	0x480

#define ETMCR		0x000
#define  ETMCR_POWER_DOWN	BIT(0)
#define  ETMCR_PROGRAM	BIT(10)
#define  ETMCR_PORT_ENABLE	BIT(11)
#define  ETMCR_PORT	0x232070
#define ETMCCR		0x004
#define ETMTRIGGER	0x008
#define ETMSR		0x010
#define  ETMSR_PROGRAM	BIT(1)
#define  ETMSR_STARTED	BIT(2)
#define ETMTSSCR	0x018
#define ETMTECR2	0x01c
#define ETMTEEVR	0x020
#define ETMTECR1	0x024
#define  TECR1_EXCLUDE	BIT(24)
#define  TECR1_START_STOP	BIT(25)
#define ETMACVR0	0x040
#define ETMACTR0	0x080
#define  ACTR_EXECUTE	BIT(0)
#define  ACTR_HALFWORD	BIT(3)
#define ETMIDR		0x1e4
#define  IDR_IS_PTM(idr)	(((idr) >> 8 & 0xf) == 3)
#define ETMTRACEIDR	0x200
#define ETM3_ALWAYS	0x006f
#define ETM3_NEVER	0x406f

#define SYNC_PERIOD_4K	12
#define ANY_ID		1

static struct workload workload;

/* Move this process to @cpu. Returns false if it may not run there. */
bool run_on(int cpu)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	return !sched_setaffinity(0, sizeof(set), &set);
}

/* Make about a kilobyte of trace. */
void run_workload(void)
{
	if (!workload.length)
		workload_prepare(&workload);
	workload_run(&workload);
}

/* An event's resources come out of reset unknown, so each event that could act is set to never. */
static void program_etm4(struct block *tracer)
{
	uint32_t idr4 = reg_read(tracer, TRCIDR4);

	reg_write(tracer, TRCCONFIGR, 0);
	if (idr4 & IDR4_NUMRSPAIR)
		reg_write(tracer, TRCEVENTCTL0R, 0);
	reg_write(tracer, TRCEVENTCTL1R, 0);
	if (reg_read(tracer, TRCIDR3) & IDR3_STALLCTL)
		reg_write(tracer, TRCSTALLCTLR, 0);
	if (reg_read(tracer, TRCIDR0) & IDR0_TSSIZE)
		reg_write(tracer, TRCTSCTLR, 0);
	if (idr4 & IDR4_NUMPC)
		reg_write(tracer, TRCVIPCSSCTLR, 0);
	reg_write(tracer, TRCSYNCPR, SYNC_PERIOD_4K);
	reg_write(tracer, TRCVIIECTLR, 0);
	reg_write(tracer, TRCVISSCTLR, BIT(0));
	reg_write(tracer, TRCACVR0, (uintptr_t)workload_start);
	reg_write(tracer, TRCACVR0 + 4, (uint64_t)(uintptr_t)workload_start >> 32);
	reg_write(tracer, TRCACATR0, 0);
	reg_write(tracer, TRCACATR0 + 4, 0);
}

/* While it is powered down, ETMCR takes only that bit. */
static void power_up_etm3(struct block *tracer)
{
	uint32_t control = reg_read(tracer, ETMCR) & ~ETMCR_POWER_DOWN;

	reg_write(tracer, ETMCR, control);
	reg_write(tracer, ETMCR, control | ETMCR_PROGRAM);
}

static void program_etm3(struct block *tracer)
{
	bool is_ptm = IDR_IS_PTM(reg_read(tracer, ETMIDR));

	reg_write(tracer, ETMCR, (reg_read(tracer, ETMCR) & ETMCR_PORT) | ETMCR_PROGRAM |
				 (is_ptm ? 0 : ETMCR_PORT_ENABLE));
	reg_write(tracer, ETMTRIGGER, ETM3_NEVER);
	reg_write(tracer, ETMTEEVR, ETM3_ALWAYS);
	if (!is_ptm)
		reg_write(tracer, ETMTECR2, 0);
	reg_write(tracer, ETMTECR1, TECR1_EXCLUDE | TECR1_START_STOP);
	reg_write(tracer, ETMTSSCR, BIT(0));
	reg_write(tracer, ETMACVR0, (uintptr_t)workload_start);
	reg_write(tracer, ETMACTR0, ACTR_EXECUTE | (is_ptm ? 0 : ACTR_HALFWORD));
}

/* Under the OS lock even the claim tags can give a bus error. A debugger would have cleared it. */
static void wake(struct block *tracer)
{
	unlock(tracer);
	reg_read(tracer, TRCPDSR);
	if (reg_read(tracer, TRCOSLSR) & OSLSR_LOCKED)
		reg_write(tracer, TRCOSLAR, 0);
	relock(tracer);
}

static bool is_running(struct block *tracer)
{
	return tracer->is_older ? !(reg_read(tracer, ETMCR) & (ETMCR_POWER_DOWN | ETMCR_PROGRAM)) :
				  reg_read(tracer, TRCPRGCTLR) & 1;
}

/* A core with no security extensions has only the field that is called secure. */
static bool is_allowed(struct block *tracer)
{
	uint32_t status = reg_read(tracer, AUTHSTATUS);

	return (AUTH_NSNID(status) ?: AUTH_SNID(status)) == AUTH_ALLOWED;
}

/* Other processors have tracers too, which may well have no power. */
static bool may_be_ours(const struct block *tracer)
{
	const struct dt_node *cpu = cpu_with_mpidr(tracer->mpidr);

	return tracer->is_older ? kernel_is_32_bit() : cpu && cpu->cpu >= 0;
}

/* Claim and program @tracer, or say why not. */
void take_tracer(struct block *tracer)
{
	if (!may_be_ours(tracer)) {
		printf("The %s belongs to no CPU that runs Linux.\n", name_of(tracer));
		return;
	}
	if (!(reg_read(tracer, TRCPDSR) & PDSR_POWER)) {
		trouble(tracer, "has no power");
		return;
	}
	if (!is_allowed(tracer)) {
		trouble(tracer, "may not trace: firmware or a fuse forbids it (AUTHSTATUS)");
		return;
	}
	wake(tracer);
	if (!claim(tracer, is_running(tracer)))
		return;
	if (!(reg_read(tracer, tracer->is_older ? ETMCCR : TRCIDR4) & NR_COMPARATOR_PAIRS)) {
		trouble(tracer, "has no address comparator, which the scan needs");
		disclaim(tracer);
		return;
	}
	if (tracer->is_older)
		power_up_etm3(tracer);
	wait_for_tracer(tracer);
	if (tracer->is_taken)
		(tracer->is_older ? program_etm3 : program_etm4)(tracer);
}

/* Have @tracer, which is idle, send under @id once the workload runs. */
void start_tracer(struct block *tracer, unsigned int id)
{
	if (tracer->is_older) {
		reg_write(tracer, ETMTRACEIDR, id);
		reg_write(tracer, ETMSR, 0);
		reg_write(tracer, ETMCR, reg_read(tracer, ETMCR) & ~ETMCR_PROGRAM);
		reg_poll(tracer, ETMSR, ETMSR_PROGRAM, 0);
	} else {
		reg_write(tracer, TRCTRACEIDR, id);
		reg_write(tracer, TRCVICTLR,
			  VICTLR_ALWAYS | (reg_read(tracer, TRCIDR3) & IDR3_ABOVE_EL0));
		reg_write(tracer, TRCPRGCTLR, 1);
		reg_poll(tracer, TRCSTATR, TRCSTATR_IDLE, 0);
	}
}

/* Tell @tracer to stop. It becomes idle only once its last bytes have been taken. */
void stop_tracer(struct block *tracer)
{
	if (tracer->is_older)
		reg_write(tracer, ETMCR, reg_read(tracer, ETMCR) | ETMCR_PROGRAM);
	else
		reg_write(tracer, TRCPRGCTLR, 0);
}

/* Wait for that. A tracer that stays busy cannot be programmed again, and is given up. */
void wait_for_tracer(struct block *tracer)
{
	if (tracer->is_older ? reg_poll(tracer, ETMSR, ETMSR_PROGRAM, ETMSR_PROGRAM) :
			       reg_poll(tracer, TRCSTATR, TRCSTATR_IDLE, TRCSTATR_IDLE))
		return;
	trouble(tracer,
		"cannot get rid of its trace: a part on the way is unknown, skipped or off");
	disclaim(tracer);
}

static bool sees(struct block *tracer, const struct dt_node *cpu)
{
	if (cpu->cpu < 0 || !tracer->is_taken || !run_on(cpu->cpu))
		return false;
	start_tracer(tracer, ANY_ID);
	run_workload();
	stop_tracer(tracer);
	wait_for_tracer(tracer);
	return tracer->is_taken && (tracer->is_older ? reg_read(tracer, ETMSR) & ETMSR_STARTED :
						       reg_read(tracer,
								TRCVICTLR) & VICTLR_STARTED);
}

/* Set the CPU of @tracer, and stay on it; or say that there is none. All trace has to drain. */
void find_cpu(struct block *tracer)
{
	for (const struct dt_node *cpu = dt_child(graph.root, "cpus")->child; cpu;
	     cpu = cpu->sibling) {
		if ((tracer->is_older || cpu == cpu_with_mpidr(tracer->mpidr)) && sees(tracer,
										       cpu)) {
			tracer->cpu = cpu;
			tracer->mpidr = dt_number(cpu, "reg");
			return;
		}
	}
	if (tracer->is_taken)
		trouble(tracer, "does not see any CPU run. It is another processor's, or the core "
			"has FEAT_TRF, with which only a driver can allow trace");
}

/* Undo take_tracer(). */
void release_tracer(struct block *tracer)
{
	if (tracer->is_older)
		reg_write(tracer, ETMCR, reg_read(tracer, ETMCR) | ETMCR_POWER_DOWN);
	disclaim(tracer);
}
