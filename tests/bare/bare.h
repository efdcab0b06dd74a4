/* SPDX-License-Identifier: GPL-2.0 */
/* Cases that run on the model with no kernel, at EL2 with VHE, to reach its system registers. */

#ifndef BARE_H
#define BARE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef uint64_t u64;

#define STRING(text)	#text
#define get(reg)	({ u64 v_; asm volatile("mrs %0, " STRING(reg) : "=r"(v_)); v_; })
#define put(reg, value)	asm volatile("msr " STRING(reg) ", %0" : : "r"((u64)(value)) : "memory")
#define isb()		asm volatile("isb" : : : "memory")
#define dsb()		asm volatile("dsb sy" : : : "memory")
#define tsb()		asm volatile("hint #18" : : : "memory")

/* RAM appears again this much higher, and at twice that there is nothing. */
#define ALIAS		0x80000000UL

#define HCR_TGE		(1UL << 27)
#define PSTATE_EL0	0x3c0
#define PSTATE_EL1	0x3c5

#define check(condition)	((condition) ? (void)0 : fail(__FILE__, __LINE__, #condition))

/* The statement causes one violation, which has that text. */
#define breaks(text, statement) do {		\
	check(!*ctl("violations"));		\
	statement;				\
	isb();					\
	check(only_violation_has(text));	\
} while (0)

/* The translation table, with an entry for each GiB. */
extern u64 table[512];

/* The case, which the linker chooses. */
void run_case(void);

/* Say where the case failed, and power off. */
_Noreturn void fail(const char *file, int line, const char *what);

/* Give the model one of vboard-ctl's commands, and return its reply. */
const char *ctl(const char *command);

/* Return the number after @name in the reply to @command. */
u64 figure(const char *command, const char *name);

bool only_violation_has(const char *text);

/* Return whether the @size bytes at @data have the @length bytes of @part in them. */
bool has(const void *data, size_t size, const void *part, size_t length);

/* Have CPU 1 write @value to the register at @address, and leave that write posted. Only once. */
void post_from_another_cpu(volatile uint32_t *address, uint32_t value);

/* start.S */
u64 enter(u64 argument, const void *code, u64 pstate);
extern const char user_loop[], guest_loop[], post_and_spin[];
extern const char guest_reads_trfcr[], guest_reads_trbptr[], guest_reads_trcidr0[];
void start(void);
void crashed(void);

#endif
