// SPDX-License-Identifier: GPL-2.0
/*
 * Seeing whether trace arrives at a sink. One with a RAM of its own captures it. An ETR would
 * write to memory and a TPIU stores nothing, so those show their input in integration mode.
 * No trial needs a flush, which a source without power could leave unanswered.
 */
#include "scan/hardware.h"
#include "scan/scan.h"

#define ITATBCTR2	0xef0
#define  ATREADY	BIT(0)
#define ITATBCTR1	0xef4
#define  ATID		0x7f
#define ITATBCTR0	0xef8
#define  ATVALID	BIT(0)

#define TPIU_FFCR_FLUSH		BIT(6)
#define TPIU_FFCR_STOP_ON_FLUSH	BIT(12)

#define RRD_EMPTY	UINT32_MAX
/* A TMC's memory is read in whole words of up to 256 bits. */
#define WIDEST_WORD	8
#define READS_AT_ONCE	256

static bool has_used_integration;

static bool has_ram(const struct block *sink)
{
	return sink->kind == KIND_ETF || sink->kind == KIND_ETB;
}

/* Claim @sink, or say why not. It then discards its input, which a running TPIU may not take. */
void take_sink(struct block *sink)
{
	if (!claim(sink, sink->kind != KIND_TPIU && reg_read(sink, TMC_CTL) & 1) ||
	    sink->kind != KIND_TPIU)
		return;
	reg_write(sink, TMC_FFCR, TPIU_FFCR_STOP_ON_FLUSH);
	reg_write(sink, TMC_FFCR, TPIU_FFCR_STOP_ON_FLUSH | TPIU_FFCR_FLUSH);
	reg_poll(sink, TMC_FFSR, FFSR_FTSTOPPED, FFSR_FTSTOPPED);
}

/* Get @sink ready for trials. An ETR must not be started from here on. */
void start_integration(struct block *sink)
{
	if (has_ram(sink))
		return;
	has_used_integration = true;
	reg_write(sink, ITCTRL, 1);
	reg_write(sink, ITATBCTR2, ATREADY);
}

/* Whether Arm's advice applies, to switch the system off after integration mode. */
bool scan_needs_power_cycle(void)
{
	return has_used_integration;
}

static void start_capture(struct block *sink, enum role role)
{
	reg_write(sink, TMC_RRP, 0);
	reg_write(sink, TMC_RWP, 0);
	reg_write(sink, TMC_TRG, 0);
	reg_write(sink, TMC_FFCR, FFCR_ENFT | FFCR_ENTI);
	if (sink->is_soc600)
		reg_write(sink, TMC_STS, 0);
	if (!sink->is_older) {
		reg_write(sink, TMC_MODE,
			  role == FORWARDS ? MODE_HARDWARE_FIFO : MODE_SOFTWARE_FIFO);
		reg_write(sink, TMC_BUFWM, 0);
	}
	reg_write(sink, TMC_CTL, 1);
}

/* Give @sink that role. Before it takes another than DISCARDS, it has to be waited for. */
void set_sink(struct block *sink, enum role role)
{
	if (role == sink->applied)
		return;
	sink->applied = role;
	if (!has_ram(sink))
		reg_write(sink, ITATBCTR2, role == WATCHES ? 0 : ATREADY);
	else if (role == DISCARDS)
		reg_write(sink, TMC_CTL, 0);
	else
		start_capture(sink, role);
}

/* Wait until @sink, which is to discard, has stopped. If it does not, it is given up. */
void wait_for_sink(struct block *sink)
{
	if (!has_ram(sink) ||
	    (sink->is_older ? reg_poll(sink, TMC_FFSR, FFSR_FTSTOPPED, FFSR_FTSTOPPED) :
			      reg_poll(sink, TMC_STS, STS_TMCREADY, STS_TMCREADY)))
		return;
	trouble(sink, "does not stop, so routes to it and through it may be missing");
	disclaim(sink);
}

/* In a frame, only an even byte with its lowest bit set is an ID. */
static bool names_id(uint32_t word, unsigned int id)
{
	return (word & 0xff) == (id << 1 | 1) || (word >> 16 & 0xff) == (id << 1 | 1);
}

static bool fifo_has(struct block *sink, unsigned int id)
{
	bool found = false;

	for (unsigned int n = 0; n < READS_AT_ONCE && (!found || n % WIDEST_WORD); n++) {
		uint32_t word = reg_read(sink, TMC_RRD);

		if (word == RRD_EMPTY)
			break;
		found |= names_id(word, id);
	}
	return found;
}

/* It can be read only while it is stopped. */
static bool etb10_has(struct block *sink, unsigned int id)
{
	unsigned int words;
	bool found = false;

	set_sink(sink, DISCARDS);
	wait_for_sink(sink);
	if (!sink->is_taken)
		return false;
	words = reg_read(sink, reg_read(sink, TMC_STS) & STS_FULL ? TMC_RSZ : TMC_RWP);
	reg_write(sink, TMC_RRP, 0);
	for (unsigned int n = 0; n < words && n < READS_AT_ONCE && !found; n++)
		found = names_id(reg_read(sink, TMC_RRD), id);
	set_sink(sink, WATCHES);
	return found;
}

/* The first bytes wait at the input. Another source's are let go. */
static bool input_has(struct block *sink, unsigned int id)
{
	if (!(reg_read(sink, ITATBCTR0) & ATVALID))
		return false;
	if ((reg_read(sink, ITATBCTR1) & ATID) == id)
		return true;
	set_sink(sink, DISCARDS);
	set_sink(sink, WATCHES);
	return false;
}

/* Whether trace with @id has reached @sink, which watches, since this was last asked. */
bool sink_has_seen(struct block *sink, unsigned int id)
{
	if (!has_ram(sink))
		return input_has(sink, id);
	return sink->is_older ? etb10_has(sink, id) : fifo_has(sink, id);
}

/* Undo take_sink() and start_integration(), except that a TPIU stays stopped. */
void release_sink(struct block *sink)
{
	if (!has_ram(sink))
		reg_write(sink, ITCTRL, 0);
	disclaim(sink);
}
