// SPDX-License-Identifier: GPL-2.0
/* The little that a case needs: an MMU, a console, and the model's control device. */

#include "bare.h"

#define UART		((volatile uint32_t *)0x7ff80000)
#define CONTROL		((volatile uint32_t *)0x1c000000)
#define RAM		0x80000000UL
#define GIB		0x40000000UL
#define SYSTEM_OFF	0x84000008
#define CPU_ON		0xc4000003
#define MPIDR_OF_CPU1	0x100

#define HCR_RW		(1UL << 31)
#define HCR_E2H		(1UL << 34)
#define TCR_39_BITS	0x200800019UL	/* with no upper half */
#define MAIR_RAM_AT_1	0xff00
#define BLOCK_DEVICE	0x401
#define BLOCK_RAM	0x405

enum { COMMAND, FAILED, LENGTH, REPLY };

static union {
	char text[8192];
	uint32_t words[2048];
} reply;

static void print(const char *text)
{
	while (*text)
		*UART = *text++;
}

static void print_number(unsigned int number)
{
	if (number >= 10)
		print_number(number / 10);
	*UART = '0' + number % 10;
}

static _Noreturn void power_off(void)
{
	register u64 function asm("x0") = SYSTEM_OFF;

	for (;;)
		asm volatile("smc #0" : "+r"(function));
}

void post_from_another_cpu(volatile uint32_t *address, uint32_t value)
{
	volatile u64 write[] = { (u64)address, value };
	register u64 function asm("x0") = CPU_ON;
	register u64 cpu asm("x1") = MPIDR_OF_CPU1;
	register const char *entry asm("x2") = post_and_spin;
	register volatile u64 *context asm("x3") = write;

	asm volatile("smc #0" : "+r"(function) : "r"(cpu), "r"(entry), "r"(context) : "memory");
	check(!function);
	while (write[0])
		asm volatile("yield");
}

void fail(const char *file, int line, const char *what)
{
	print(file);
	print(":");
	print_number(line);
	print(": this is false: ");
	print(what);
	print("\nThe model's last reply: ");
	print(reply.text);
	power_off();
}

void crashed(void)
{
	fail("exception class", get(esr_el2) >> 26, "no exception at EL2");
}

const char *ctl(const char *command)
{
	uint32_t length;

	while (*command)
		CONTROL[COMMAND] = *command++;
	CONTROL[COMMAND] = '\n';
	length = CONTROL[LENGTH];
	check(length < sizeof(reply));
	for (uint32_t i = 0; i <= length / 4; i++)
		reply.words[i] = CONTROL[REPLY];
	check(!CONTROL[FAILED]);
	return reply.text;
}

static size_t length_of(const char *text)
{
	size_t length = 0;

	while (text[length])
		length++;
	return length;
}

static const char *find(const char *data, size_t size, const char *part, size_t length)
{
	for (size_t at = 0; at + length <= size; at++) {
		size_t same = 0;

		while (same < length && data[at + same] == part[same])
			same++;
		if (same == length)
			return data + at;
	}
	return NULL;
}

bool has(const void *data, size_t size, const void *part, size_t length)
{
	return find(data, size, part, length);
}

u64 figure(const char *command, const char *name)
{
	const char *text = ctl(command);
	u64 number = 0;

	text = find(text, length_of(text), name, length_of(name));
	check(text);
	for (text += length_of(name) + 1; *text != '\n'; text++)
		number = number * 10 + *text - '0';
	return number;
}

bool only_violation_has(const char *text)
{
	const char *found = ctl("violations");
	size_t length = length_of(found);

	return has(found, length, text, length_of(text)) && !has(found, length - 1, "\n", 1);
}

_Alignas(4096) u64 table[512] = {
	BLOCK_DEVICE, GIB | BLOCK_DEVICE,
	[RAM / GIB] = RAM | BLOCK_RAM, [(RAM + ALIAS) / GIB] = RAM | BLOCK_RAM,
};

static void enable_mmu(void)
{
	put(hcr_el2, HCR_E2H | HCR_RW | HCR_TGE);
	isb();
	put(mair_el2, MAIR_RAM_AT_1);
	put(tcr_el2, TCR_39_BITS);
	put(ttbr0_el2, table);
	isb();
	put(sctlr_el2, get(sctlr_el2) | 1);
	isb();
}

void start(void)
{
	enable_mmu();
	ctl("set expect-violations 1");
	ctl("set settle 0");
	ctl("set access-time 0");
	run_case();
	check(!*ctl("violations"));
	print("passed\n");
	power_off();
}
