/* SPDX-License-Identifier: GPL-2.0 */
/* Touching hardware that nothing has vouched for. */
#ifndef SCAN_ACCESS_H
#define SCAN_ACCESS_H

#include "scan/block.h"

#define BIT(n)		(1U << (n))

#define ITCTRL		0xf00
#define CLAIMSET	0xfa0
#define CLAIMCLR	0xfa4
#define DEVAFF0		0xfa8
#define DEVAFF1		0xfac
#define LAR		0xfb0
#define LSR		0xfb4
#define AUTHSTATUS	0xfb8
#define DEVARCH		0xfbc
#define DEVID		0xfc8
#define DEVTYPE		0xfcc
#define PIDR4		0xfd0
#define PIDR0		0xfe0
#define CIDR0		0xff0

/* A TMC's. An ETB10 has those up to FFCR at the same places. */
#define TMC_RSZ		0x004
#define TMC_STS		0x00c
#define  STS_FULL	BIT(0)
#define  STS_TMCREADY	BIT(2)
#define TMC_RRD		0x010
#define TMC_RRP		0x014
#define TMC_RWP		0x018
#define TMC_TRG		0x01c
#define TMC_CTL		0x020
#define TMC_FFSR	0x300
#define  FFSR_FTSTOPPED	BIT(1)
#define TMC_FFCR	0x304
#define  FFCR_ENFT	BIT(0)
#define  FFCR_ENTI	BIT(1)
#define TMC_MODE	0x028
#define  MODE_SOFTWARE_FIFO	1
#define  MODE_HARDWARE_FIFO	2
#define TMC_BUFWM	0x034

/* journal.c */
void journal_open(const char *path);
const char *journal_path(void);
bool journal_lists(uint64_t address);
void journal_note(uint64_t address);
void journal_clear(void);

/* access.c */
void access_start(void);
void check_interrupt(void);
void begin_touching(const struct block *block);
bool map_block(struct block *block);
uint32_t reg_read(struct block *block, unsigned int reg);
void reg_write(struct block *block, unsigned int reg, uint32_t value);
bool reg_poll(struct block *block, unsigned int reg, uint32_t mask, uint32_t wanted);
void unlock(struct block *block);
void relock(struct block *block);
bool claim(struct block *block, bool is_running);
void disclaim(struct block *block);

/* report.c */
const char *name_of(const struct block *block);
void note_trouble(void);
PRINTF(2) void trouble(const struct block *block, const char *fmt, ...);

#endif
