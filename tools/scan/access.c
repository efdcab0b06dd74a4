// SPDX-License-Identifier: GPL-2.0
/*
 * Registers, through /dev/mem. A bus error that the CPU takes at once ends only the access, where
 * it would end a kernel. Nothing can be done about a hang, except to note the address before.
 */
#include <errno.h>
#include <fcntl.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "scan/access.h"
#include "watchdog.h"

#define UNLOCK_KEY	0xc5acce55
#define LSR_LOCKED	BIT(1)
#define CLAIM_SELF_HOSTED BIT(1)

/* A poll gives up after a second or more. */
#define QUICK_READS	100
#define SLOW_READS	1000
#define PAUSE_US	1000

struct block blocks[MAX_BLOCKS];
size_t nr_blocks;

static int memory;
static sigjmp_buf *volatile escape;
static volatile sig_atomic_t is_interrupted;

static void on_bus_error(int number)
{
	if (escape)
		siglongjmp(*escape, 1);
	signal(number, SIG_DFL);
}

static void on_interrupt(int number)
{
	is_interrupted = number;
}

/* Get ready. The user's signal ends the parent, and this process then at the next check. */
void access_start(void)
{
	memory = open("/dev/mem", O_RDWR | O_SYNC | O_CLOEXEC);
	if (memory < 0)
		die("cannot open /dev/mem: %m: a scan needs %s",
		    errno == EPERM ? "a kernel that is not locked down, as by Secure Boot" :
				     "a kernel with CONFIG_DEVMEM");
	sigaction(SIGBUS, &(struct sigaction){ .sa_handler = on_bus_error, .sa_flags = SA_NODEFER },
		  NULL);
	signal(SIGPIPE, SIG_IGN);
	signal(SIGTERM, on_interrupt);
	prctl(PR_SET_PDEATHSIG, SIGTERM);
}

/* End the program if the user has asked for that, which puts the hardware back. */
void check_interrupt(void)
{
	if (is_interrupted) {
		is_interrupted = 0;
		exit(STATUS_ERROR);
	}
}

/* Have the next scan skip @block, should the board hang before another one is begun. */
void begin_touching(const struct block *block)
{
	watchdog_step(format("touching the %s", name_of(block)));
	journal_note(block->address);
}

/* Give @block its registers. Returns false, with errno set, if the kernel refuses. */
bool map_block(struct block *block)
{
	size_t page = getpagesize(), offset = block->address % page;
	char *at = mmap(NULL, page, PROT_READ | PROT_WRITE, MAP_SHARED, memory,
			block->address - offset);

	if (at != MAP_FAILED)
		block->regs = (void *)(at + offset);
	return block->regs;
}

static void complete_access(void)
{
#if defined(__aarch64__) || defined(__arm__)
	asm volatile("dsb sy\n\tisb" : : : "memory");
#endif
}

static void access_register(struct block *block, unsigned int reg, uint32_t *value, bool is_write)
{
	sigjmp_buf here;

	if (block->has_aborted)
		return;
	if (sigsetjmp(here, 0)) {
		block->has_aborted = true;
	} else {
		escape = &here;
		if (is_write)
			block->regs[reg / 4] = *value;
		else
			*value = block->regs[reg / 4];
		complete_access();
	}
	escape = NULL;
	if (block->has_aborted && block->is_taken)
		trouble(block, "has given a bus error, so routes through it may be missing");
}

/* Return a register, or 0 once @block has given a bus error. */
uint32_t reg_read(struct block *block, unsigned int reg)
{
	uint32_t value = 0;

	access_register(block, reg, &value, false);
	return value;
}

/* Write a register, and wait until the write has arrived. */
void reg_write(struct block *block, unsigned int reg, uint32_t value)
{
	access_register(block, reg, &value, true);
}

/* Wait until the bits @mask of a register are @wanted. Returns false if that takes too long. */
bool reg_poll(struct block *block, unsigned int reg, uint32_t mask, uint32_t wanted)
{
	for (int reads = 0; reads < QUICK_READS + SLOW_READS && !block->has_aborted; reads++) {
		if ((reg_read(block, reg) & mask) == wanted)
			return true;
		if (reads >= QUICK_READS)
			usleep(PAUSE_US);
	}
	return false;
}

/* Let @block take writes. */
void unlock(struct block *block)
{
	if (reg_read(block, LSR) & LSR_LOCKED) {
		block->was_locked = true;
		reg_write(block, LAR, UNLOCK_KEY);
	}
}

/* Undo unlock(). */
void relock(struct block *block)
{
	if (block->was_locked)
		reg_write(block, LAR, 0);
	block->was_locked = false;
}

/* Take @block for the scan, or say why not. Somebody has it if it @is_running, claimed or not. */
bool claim(struct block *block, bool is_running)
{
	uint32_t tags = reg_read(block, CLAIMCLR);

	if (!tags && !is_running) {
		unlock(block);
		reg_write(block, CLAIMSET, CLAIM_SELF_HOSTED);
		/* A debugger may have come at the same time, and then wins. */
		tags = reg_read(block, CLAIMCLR) & ~CLAIM_SELF_HOSTED;
		block->is_taken = !tags && !block->has_aborted;
		if (tags)
			reg_write(block, CLAIMCLR, CLAIM_SELF_HOSTED);
	}
	if (block->is_taken)
		return true;
	relock(block);
	trouble(block, "%s, and is left alone. Routes through it may be missing or wrong",
		block->has_aborted ? "has given a bus error" :
		tags ? "is claimed, as by a debugger" : "is running for somebody else");
	return false;
}

/* Undo claim(). */
void disclaim(struct block *block)
{
	reg_write(block, CLAIMCLR, CLAIM_SELF_HOSTED);
	relock(block);
	block->is_taken = false;
}
