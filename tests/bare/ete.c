// SPDX-License-Identifier: GPL-2.0
/* The rules of the model's ETE, trace filter and trace buffer. */

#include "bare.h"

#define TRCPRGCTLR	s2_1_c0_c1_0
#define TRCSTATR	s2_1_c0_c3_0
#define TRCCONFIGR	s2_1_c0_c4_0
#define TRCEVENTCTL0R	s2_1_c0_c8_0
#define TRCEVENTCTL1R	s2_1_c0_c9_0
#define TRCRSR		s2_1_c0_c10_0
#define TRCSTALLCTLR	s2_1_c0_c11_0
#define TRCTSCTLR	s2_1_c0_c12_0
#define TRCSYNCPR	s2_1_c0_c13_0
#define TRCTRACEIDR	s2_1_c0_c0_1
#define TRCVICTLR	s2_1_c0_c0_2
#define TRCVIIECTLR	s2_1_c0_c1_2
#define TRCVISSCTLR	s2_1_c0_c2_2
#define TRCOSLAR	s2_1_c1_c0_4
#define TRCOSLSR	s2_1_c1_c1_4
#define TRCPDCR		s2_1_c1_c4_4
#define TRCLAR		s2_1_c7_c12_6
#define TRCDEVARCH	s2_1_c7_c15_6
#define TRFCR_EL1	s3_0_c1_c2_1
#define TRFCR_EL2	s3_4_c1_c2_1
#define TRFCR_EL12	s3_5_c1_c2_1
#define TRBLIMITR	s3_0_c9_c11_0
#define TRBPTR		s3_0_c9_c11_1
#define TRBBASER	s3_0_c9_c11_2
#define TRBSR		s3_0_c9_c11_3
#define TRBTRG		s3_0_c9_c11_6
#define TRBIDR		s3_0_c9_c11_7
#define CONTEXTIDR_EL2	s3_4_c13_c0_1

#define CONFIG_VMID	0x8080
#define CONFIG_TS	0x800

#define USER		0x01
#define KERNEL		0x02
#define CX		0x08
#define VIRTUAL_TIME	0x20
#define PHYSICAL_TIME	0x60

/* Each enables the buffer, and has it ignore triggers. */
#define FILL		0x19
#define WRAP		0x1b
#define RESERVED_MODE	0x1d
#define CIRCULAR	0x1f

/* Fill mode, with another trigger mode. */
#define STOP_ON_TRIGGER	0x01
#define IRQ_ON_TRIGGER	0x09

#define SR_STOPPED	(1UL << 17)
#define SR_ABORT	(1UL << 18)
#define SR_WRAPPED	(1UL << 20)
#define SR_TRIGGERED	(1UL << 21)
#define SR_IRQ		(1UL << 22)
#define SR_FILLED	(SR_IRQ | SR_WRAPPED | SR_STOPPED | 1)
#define SR_FAULT	(SR_IRQ | SR_STOPPED | 0x24UL << 26)

#define MDCR_TTRF	(1UL << 19)
#define MDCR_EL1_OWNS	(3UL << 24)
#define CPTR_TTA	(1UL << 28)
#define CLASS_HVC	0x16
#define CLASS_REGISTER	0x18

#define FUNNEL_CONTROL	(*(volatile uint32_t *)0x20040000)
#define FUNNEL_LAR	(*(volatile uint32_t *)0x20040fb0)
#define ETF_CTL		(*(volatile uint32_t *)0x20010020)
#define ETF_LAR		(*(volatile uint32_t *)0x20010fb0)
#define GICR_ISPENDR0	(*(volatile uint32_t *)0x2f110200)
#define TRBE_PPI	(1U << 22)
#define NS_PER_TICK	20

#define PAGE		4096
#define SYNC_BYTES	15
#define ROUNDS_IN_PAGE	(24 * PAGE)	/* a byte holds 24 taken branches */

static const char async[12] = { [11] = '\x80' };
static _Alignas(PAGE) char memory[2 * PAGE];
static const u64 base = (u64)memory + ALIAS;

static void program_tracer(u64 config)
{
	put(oslar_el1, 0);
	put(TRCCONFIGR, config);
	put(TRCEVENTCTL0R, 0);
	put(TRCEVENTCTL1R, 0);
	put(TRCSTALLCTLR, 0);
	put(TRCTSCTLR, 0);
	put(TRCSYNCPR, 0);
	put(TRCVICTLR, 0x201);
	put(TRCVIIECTLR, 0);
	put(TRCVISSCTLR, 0);
	isb();
}

static void open_buffer(u64 address, u64 mode)
{
	put(TRBBASER, address);
	put(TRBPTR, address);
	put(TRBSR, 0);
	isb();
	put(TRBLIMITR, (address + PAGE) | mode);
	isb();
}

static void start_tracer(u64 config, u64 filter)
{
	program_tracer(config);
	put(TRCRSR, 0);
	put(TRFCR_EL1, filter);
	isb();
	put(TRCPRGCTLR, 1);
	isb();
}

static void prohibit_and_drain(void)
{
	put(TRFCR_EL1, 0);
	isb();
	tsb();
	dsb();
}

/* Return how many bytes are in the buffer. */
static u64 finish(void)
{
	prohibit_and_drain();
	put(TRCPRGCTLR, 0);
	isb();
	put(TRBLIMITR, 0);
	isb();
	return get(TRBPTR) - get(TRBBASER);
}

static void in_user(u64 rounds)
{
	enter(rounds, user_loop, PSTATE_EL0);
}

static void in_kernel(u64 rounds)
{
	while (rounds--)
		asm volatile("");
}

/* Return the class of the exception that ends @code. */
static u64 as_guest(u64 argument, const void *code)
{
	u64 hcr = get(hcr_el2), syndrome;

	put(hcr_el2, hcr & ~HCR_TGE);
	syndrome = enter(argument, code, PSTATE_EL1);
	put(hcr_el2, hcr);
	isb();
	return syndrome >> 26;
}

static void in_guest(u64 rounds)
{
	as_guest(rounds, guest_loop);
}

/* Return whether 100 bytes' worth of @work gets into the buffer. */
static bool is_traced(u64 filter, void (*work)(u64 rounds))
{
	u64 bytes;

	open_buffer(base, FILL);
	start_tracer(0, filter);
	work(2400);
	bytes = finish();
	check(bytes >= SYNC_BYTES && has(memory, sizeof(async), async, sizeof(async)));
	return bytes > 100;
}

static u64 status_after(u64 address, u64 mode, u64 rounds)
{
	open_buffer(address, mode);
	start_tracer(0, USER);
	in_user(rounds);
	finish();
	return get(TRBSR);
}

void case_registers(void)
{
	u64 before = figure("stats", "mmio.total");

	check((get(id_aa64dfr0_el1) & 0xff00000000f0) == 0x110000000010);
	check(get(TRCDEVARCH) == 0x47705a13 && get(TRBIDR) == 0x26 && !get(TRFCR_EL1));
	check(figure("stats", "mmio.total") == before + 3);
	breaks("0x300, which it lacks", put(TRCOSLAR, 0));
	breaks("0x310, which it lacks", get(TRCPDCR));
	breaks("0xfb0, which it lacks", put(TRCLAR, 0));

	check(get(TRCOSLSR) == 0x12);
	program_tracer(0);
	breaks("TRCRSR", put(TRCPRGCTLR, 1));
	put(TRCPRGCTLR, 0);
	isb();
	start_tracer(0, 0);
	check(get(TRCOSLSR) == 0x10 && get(TRCSTATR) == 0);
	put(oslar_el1, 1);
	check(!figure("state", "ete0.enabled"));
}

void case_filter(void)
{
	check(is_traced(USER, in_user) && !is_traced(KERNEL, in_user));
	check(is_traced(KERNEL, in_kernel) && !is_traced(USER, in_kernel));

	put(TRFCR_EL1, USER);
	check(get(TRFCR_EL2) == USER && !get(TRFCR_EL12));

	/* Without an ISB. */
	open_buffer(base, FILL);
	start_tracer(0, 0);
	put(TRFCR_EL1, KERNEL);
	in_kernel(2400);
	check(finish() == SYNC_BYTES);
}

static bool trace_has(u64 config, u64 filter, const char *bytes, size_t length)
{
	open_buffer(base, FILL);
	start_tracer(config, filter);
	in_user(10);
	return has(memory, finish(), bytes, length);
}

void case_context_and_time(void)
{
	put(CONTEXTIDR_EL2, 0x64636261);
	check(trace_has(CONFIG_VMID, USER | CX, "\x70" "abcd", 5));
	check(trace_has(CONFIG_VMID, USER, "\x70\0\0\0\0", 5));

	/* The virtual time is negative, so it ends in ones. */
	put(cntvoff_el2, 1UL << 35);
	check(trace_has(CONFIG_TS, USER | VIRTUAL_TIME, "\xff\xff\xff\xff", 4));
	check(trace_has(CONFIG_TS, USER | PHYSICAL_TIME, "\x80\x80\x80\x80", 4));
	breaks("reserved clock", trace_has(CONFIG_TS, USER, "", 0));

	/* The ISB that ends the trace still has the old clock. */
	check(trace_has(CONFIG_TS, KERNEL | PHYSICAL_TIME, "\x80\x80\x80\x80", 4));
}

void case_barriers(void)
{
	open_buffer(base, FILL);
	start_tracer(0, KERNEL);
	tsb();
	dsb();
	put(TRFCR_EL1, 0);
	tsb();
	dsb();
	isb();
	dsb();
	check(get(TRBPTR) == base);
	tsb();
	breaks("no ISB after the TSB", get(TRBPTR));
	check(get(TRBPTR) > base && !has(memory, PAGE, async, sizeof(async)));
	dsb();
	check(has(memory, PAGE, async, sizeof(async)));

	put(TRFCR_EL1, USER);
	in_user(10);
	breaks("for want of a TSB", put(TRBLIMITR, 0));
}

void case_programming(void)
{
	u64 limit = base + PAGE, restart;

	breaks("TRBBASER never programmed", put(TRBLIMITR, limit | FILL));
	breaks("a reserved mode", open_buffer(base, RESERVED_MODE));
	breaks("TRBTRG never programmed", put(TRBLIMITR, limit | 1));
	breaks("TRBMAR never programmed", put(TRBLIMITR, limit | FILL | 0x20));
	breaks("out of range", put(TRBLIMITR, base | FILL));
	put(TRBPTR, base + 8);
	isb();
	breaks("misaligned", put(TRBLIMITR, limit | FILL));
	check(!(get(TRBLIMITR) & 1));

	open_buffer(base, FILL);
	breaks("TRBPTR written while enabled", put(TRBPTR, base + 64));
	breaks("TRBSR written while enabled", put(TRBSR, SR_STOPPED));
	breaks("TRBLIMITR written while enabled", put(TRBLIMITR, limit | WRAP));

	/* It may go on from where it stopped. */
	start_tracer(0, 0);
	restart = finish();
	put(TRBLIMITR, limit | FILL);
	isb();
	start_tracer(0, 0);
	check(restart == SYNC_BYTES && finish() == 2 * SYNC_BYTES);
	check(has(memory + restart, sizeof(async), async, sizeof(async)));
}

void case_modes(void)
{
	check(status_after(base, FILL, ROUNDS_IN_PAGE / 2) == 0);
	check(status_after(base, FILL, ROUNDS_IN_PAGE * 3 / 2) == SR_FILLED);
	check(get(TRBPTR) == base && memory[PAGE - 1] && !memory[PAGE] && !memory[0]);
	check(figure("stats", "trbe0.discarded") / 100 == PAGE / 2 / 100);

	check(status_after(base, WRAP, ROUNDS_IN_PAGE * 3 / 2) == (SR_IRQ | SR_WRAPPED));
	check(get(TRBPTR) > base + PAGE / 2 && memory[0]);
	check(status_after(base, CIRCULAR, ROUNDS_IN_PAGE * 3 / 2) == SR_WRAPPED);
	check(figure("stats", "trbe0.overflows") == 3 && figure("state", "trbe0.interrupts") == 2);
}

/* Return the nanoseconds from TRBSR.IRQ to the GIC, to within some hundreds. */
static u64 latency(void)
{
	u64 began;

	open_buffer(base, FILL);
	check(!(GICR_ISPENDR0 & TRBE_PPI));
	start_tracer(0, USER);
	while (!get(TRBSR))
		in_user(10);
	began = get(cntpct_el0);
	while (!(GICR_ISPENDR0 & TRBE_PPI))
		;
	began = get(cntpct_el0) - began;
	finish();
	return began * NS_PER_TICK;
}

void case_interrupt(void)
{
	check((latency() + 250) / 500 == 2000 / 500);
	ctl("set irq-latency 50000");
	check((latency() + 250) / 500 == 50000 / 500);
}

void case_faults(void)
{
	breaks("stage 1 fault", check(status_after(base + ALIAS, FILL, 10) == (SR_FAULT | 0x05)));
	check(get(TRBPTR) == base + ALIAS);
	ctl("fault trbe0 address-error");
	check(status_after(base, FILL, 10) == (SR_FAULT | 0x07));
	ctl("repair");
	ctl("fault trbe0 bus-error");
	check(status_after(base, FILL, 10) == (SR_FAULT | SR_ABORT | 0x10));
	check(!figure("stats", "trbe0.bytes"));
}

void case_guest(void)
{
	check(!is_traced(USER, in_guest));
	put(TRFCR_EL12, KERNEL);
	check(is_traced(0, in_guest));
	check(as_guest(0, guest_reads_trbptr) == CLASS_REGISTER);
	check(as_guest(0, guest_reads_trfcr) == CLASS_HVC);
	check(as_guest(0, guest_reads_trcidr0) == CLASS_HVC);

	/* The guest's buffer has the guest's addresses, and takes nothing of the host. */
	put(mdcr_el2, MDCR_EL1_OWNS | MDCR_TTRF);
	check(as_guest(0, guest_reads_trbptr) == CLASS_HVC);
	check(as_guest(0, guest_reads_trfcr) == CLASS_REGISTER);
	open_buffer((u64)memory, FILL);
	start_tracer(0, USER | KERNEL);
	in_user(2400);
	in_kernel(2400);
	check(finish() == SYNC_BYTES);

	put(cptr_el2, CPTR_TTA);
	check(as_guest(0, guest_reads_trcidr0) == CLASS_REGISTER);
}

void case_bus_or_buffer(void)
{
	ctl("set funnel-stall 0");
	check(is_traced(USER, in_user) && !figure("stats", "funnel@20040000.bytes"));
	breaks("TRCTRACEIDR never programmed", start_tracer(0, USER));
	put(TRCPRGCTLR, 0);
	isb();
	put(TRCTRACEIDR, 0x10);
	start_tracer(0, USER);
	in_user(2400);
	finish();
	check(figure("stats", "funnel@20040000.bytes") > 100);
}

void case_writes_wait_for_an_isb(void)
{
	open_buffer(base, FILL);
	program_tracer(0);
	put(TRCRSR, 0);
	isb();
	put(TRCPRGCTLR, 1);
	check(get(TRCPRGCTLR) == 1 && get(TRCSTATR) & 1);
	isb();
	check(!get(TRCSTATR));
	finish();

	open_buffer(base, FILL);
	breaks("TRCRSR not programmed anew", put(TRCPRGCTLR, 1));
	finish();
	put(TRBSR, 0);
	breaks("no ISB after its settings", put(TRBLIMITR, (base + PAGE) | FILL));
}

static void set_funnel(uint32_t control)
{
	ctl("set funnel-stall 0");
	FUNNEL_LAR = 0xc5acce55;
	ETF_LAR = 0xc5acce55;
	FUNNEL_CONTROL = control;
	dsb();
	put(TRCTRACEIDR, 0x10);
}

void case_posted_write(void)
{
	set_funnel(0x301);
	start_tracer(0, USER);
	finish();
	/* The ETF would not have taken the trace after this write either. */
	ETF_CTL = 0;
	start_tracer(0, USER);
	finish();
	set_funnel(0x300);
	FUNNEL_CONTROL = 0x301;
	breaks("before a write had reached funnel@20040000", start_tracer(0, USER));
}

void case_posted_start(void)
{
	set_funnel(0x301);
	ETF_CTL = 1;
	breaks("before a write had reached etf@20010000", start_tracer(0, USER));
}

/* The tracer's CPU has done nothing wrong, but its trace is lost until the write arrives. */
void case_posted_by_another_cpu(void)
{
	set_funnel(0x300);
	post_from_another_cpu(&FUNNEL_CONTROL, 0x301);
	start_tracer(0, USER);
	in_user(2400);
	check(!figure("stats", "etf@20010000.bytes"));
	check(FUNNEL_CONTROL == 0x301);
	in_user(2400);
	finish();
	check(figure("stats", "etf@20010000.bytes") > 100);
}

static void open_with_trigger(u64 mode, u64 count)
{
	put(TRBBASER, base);
	put(TRBPTR, base);
	put(TRBTRG, count);
	put(TRBSR, SR_TRIGGERED);
	isb();
	put(TRBLIMITR, (base + PAGE) | mode);
	isb();
}

/* Send about half a page, and return how much the buffer took. */
static u64 bytes_with_trigger(u64 mode, u64 count)
{
	open_with_trigger(mode, count);
	start_tracer(0, USER);
	in_user(ROUNDS_IN_PAGE / 2);
	return finish();
}

void case_trigger(void)
{
	u64 bytes = bytes_with_trigger(IRQ_ON_TRIGGER, PAGE);

	check(get(TRBSR) == SR_TRIGGERED && get(TRBTRG) == PAGE - bytes);
	check(bytes_with_trigger(IRQ_ON_TRIGGER, 1024) >= PAGE / 2);
	check(get(TRBSR) == (SR_TRIGGERED | SR_IRQ) && !get(TRBTRG));
	check(bytes_with_trigger(STOP_ON_TRIGGER, 1024) == 1024);
	check(get(TRBSR) == (SR_TRIGGERED | SR_IRQ | SR_STOPPED | 2));
	check(bytes_with_trigger(FILL, 1024) >= PAGE / 2 && get(TRBSR) == SR_TRIGGERED);
	breaks("TRBTRG misaligned", open_with_trigger(IRQ_ON_TRIGGER, 1000));
}

void case_stale_translation(void)
{
	u64 *entry = &table[base >> 30];

	check(!status_after(base, FILL, 10));
	*entry = 0;
	dsb();
	breaks("stale entry", status_after(base, FILL, 10));
	asm volatile("tlbi vmalle1is");
	dsb();
	breaks("stage 1 fault", status_after(base, FILL, 10));
}

void case_early_a510(void)
{
	open_buffer(base, FILL);
	breaks("erratum 2038923", put(TRFCR_EL1, USER));
	prohibit_and_drain();
	put(TRBLIMITR, 0);
	breaks("erratum 2064142", put(TRBPTR, base));
	prohibit_and_drain();
	open_buffer(base, FILL);
	isb();
	put(TRFCR_EL1, USER);
}

void case_early_n2(void)
{
	open_buffer(base, FILL);
	start_tracer(0, 0);
	prohibit_and_drain();
	check(!figure("stats", "trbe0.bytes"));
	tsb();
	tsb();
	dsb();
	check(figure("stats", "trbe0.bytes") == SYNC_BYTES);
}

void case_owned_by_firmware(void)
{
	check(get(TRBIDR) == 0x36);
	breaks("which the firmware owns", put(TRBPTR, 0));
}

void case_overwrites_base(void)
{
	check(status_after(base, FILL, 2 * ROUNDS_IN_PAGE) == SR_FILLED);
	check(get(TRBPTR) == base + 192 && memory[0] && !memory[PAGE]);
}

void case_passes_limit(void)
{
	check(status_after(base, FILL, 2 * ROUNDS_IN_PAGE) == SR_FILLED);
	check(!memory[0] && memory[PAGE + 191] && !memory[PAGE + 192]);
}
