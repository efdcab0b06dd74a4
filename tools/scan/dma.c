// SPDX-License-Identifier: GPL-2.0
/*
 * Finding each ETR's way to memory. Unless the tree has something that translates DMA, that way is
 * direct or through a CATU, and no register says which. So each CATU is made to lead one page of
 * ours to another, and the ETR reads the first. No trace flows meanwhile, so nothing is written.
 */
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "discover/parts.h"
#include "scan/hardware.h"
#include "text.h"

#define TMC_RRPHI	0x038
#define TMC_RWPHI	0x03c
#define TMC_AXICTL	0x110
#define TMC_DBALO	0x118
#define TMC_DBAHI	0x11c
#define AXI_NON_SECURE	BIT(1)

#define CATU_CONTROL	0x000
#define CATU_MODE	0x004
#define  CATU_TRANSLATE	1
#define CATU_AXICTRL	0x008
#define CATU_IRQEN	0x00c
#define CATU_SLADDRLO	0x020
#define CATU_SLADDRHI	0x024
#define CATU_INADDRLO	0x028
#define CATU_INADDRHI	0x02c
#define CATU_STATUS	0x100
#define  CATU_READY	BIT(8)
#define CATU_SPAN	0x100000
#define CATU_VALID	1

#define PAGEMAP_PFN	((1ULL << 55) - 1)
#define CACHE_STEP	16
#define READ_BYTES	64

/* Each word of a page has this, plus the place in blocks[] of the CATU that leads there. */
#define MARK		0xca700000
#define DIRECT		(MARK + MAX_BLOCKS)

static void clean_cache(const char *page)
{
#ifdef __aarch64__
	for (size_t at = 0; at < BLOCK_SIZE; at += CACHE_STEP)
		asm volatile("dc cvac, %0" : : "r"(page + at) : "memory");
	asm volatile("dsb sy" : : : "memory");
#else
	(void)page;
#endif
}

/* Return the physical address of a new page that begins with these 4 KiB, in memory itself. */
static uint64_t make_page(const void *contents)
{
	size_t size = getpagesize();
	char *page = mmap(NULL, size, PROT_READ | PROT_WRITE,
			  MAP_PRIVATE | MAP_ANONYMOUS | MAP_LOCKED, -1, 0);
	int fd = open("/proc/self/pagemap", O_RDONLY | O_CLOEXEC);
	uint64_t entry = 0;

	if (page == MAP_FAILED)
		die("cannot lock a page: %m");
	memcpy(page, contents, BLOCK_SIZE);
	clean_cache(page);
	if (pread(fd, &entry, sizeof(entry), (uintptr_t)page / size * sizeof(entry)) < 0 ||
	    !(entry & PAGEMAP_PFN))
		die("/proc/self/pagemap does not give the address of a page");
	close(fd);
	return (entry & PAGEMAP_PFN) * size;
}

static uint64_t make_marked_page(uint32_t mark)
{
	uint32_t words[BLOCK_SIZE / sizeof(mark)];

	for (size_t i = 0; i < ARRAY_SIZE(words); i++)
		words[i] = mark;
	return make_page(words);
}

static void write_address(struct block *block, unsigned int low, unsigned int high, uint64_t value)
{
	reg_write(block, low, value);
	reg_write(block, high, value >> 32);
}

/* Have @catu lead the page at @input to one with its mark. Returns false if it is not free. */
static bool redirect(struct block *catu, uint64_t input)
{
	uint64_t table[BLOCK_SIZE / sizeof(uint64_t)] = {};

	begin_touching(catu);
	if (!claim(catu, !(reg_read(catu, CATU_STATUS) & CATU_READY)))
		return false;
	table[input % CATU_SPAN / BLOCK_SIZE] =
		make_marked_page(MARK + (catu - blocks)) | CATU_VALID;
	reg_write(catu, CATU_MODE, CATU_TRANSLATE);
	reg_write(catu, CATU_AXICTRL, AXI_NON_SECURE);
	reg_write(catu, CATU_IRQEN, 0);
	write_address(catu, CATU_SLADDRLO, CATU_SLADDRHI, make_page(table));
	write_address(catu, CATU_INADDRLO, CATU_INADDRHI, input - input % CATU_SPAN);
	reg_write(catu, CATU_CONTROL, 1);
	return true;
}

/* A SoC-600 ETR takes what lies between its pointers for trace, and hands that out. */
static uint32_t read_through(struct block *etr, uint64_t address)
{
	uint32_t word = 0;

	begin_touching(etr);
	reg_write(etr, TMC_RSZ, BLOCK_SIZE / sizeof(word));
	reg_write(etr, TMC_MODE, MODE_SOFTWARE_FIFO);
	reg_write(etr, TMC_FFCR, FFCR_ENFT | FFCR_ENTI);
	reg_write(etr, TMC_BUFWM, 0);
	reg_write(etr, TMC_STS, 0);
	reg_write(etr, TMC_AXICTL, AXI_NON_SECURE);
	write_address(etr, TMC_DBALO, TMC_DBAHI, address);
	write_address(etr, TMC_RRP, TMC_RRPHI, address);
	write_address(etr, TMC_RWP, TMC_RWPHI, address + READ_BYTES);
	reg_write(etr, TMC_CTL, 1);
	for (size_t n = 0; n < READ_BYTES / sizeof(word); n++)
		word = reg_read(etr, TMC_RRD);
	reg_write(etr, TMC_CTL, 0);
	reg_poll(etr, TMC_STS, STS_TMCREADY, STS_TMCREADY);
	return word;
}

/* Return how many CATUs have found their ETR. */
static size_t pair_etrs(uint64_t input)
{
	size_t paired = 0;

	for_each_block(etr) {
		uint32_t mark;

		if (etr->kind != KIND_ETR || !etr->is_taken || !etr->is_soc600)
			continue;
		mark = read_through(etr, input);
		if (mark - MARK < nr_blocks) {
			etr->catu = &blocks[mark - MARK];
			paired++;
		} else if (mark != DIRECT) {
			etr->unknown_dma = "it does not find memory where the CPUs do";
		}
	}
	return paired;
}

static void set_unknown(const char *why, bool even_soc600)
{
	for_each_block(etr)
		if (etr->kind == KIND_ETR && (even_soc600 || !etr->is_soc600))
			etr->unknown_dma = why;
}

static void pair_catus(size_t count)
{
	uint64_t input = make_marked_page(DIRECT);
	size_t ready = 0;

	for_each_block(catu)
		ready += catu->kind == KIND_CATU && redirect(catu, input);
	if (ready < count || pair_etrs(input) < count)
		set_unknown("it may be behind a CATU", ready < count);
	for_each_block(catu) {
		if (catu->kind != KIND_CATU || !catu->is_taken)
			continue;
		reg_write(catu, CATU_CONTROL, 0);
		reg_poll(catu, CATU_STATUS, CATU_READY, CATU_READY);
		disclaim(catu);
	}
}

/* Set each ETR's catu or unknown_dma. All links have to be closed. */
void find_dma_paths(void)
{
	const struct dt_node *translation = find_dma_translation();
	size_t catus = 0;

	for_each_block(block)
		catus += block->kind == KIND_CATU;
	if (translation)
		set_unknown(format("it may be behind %s", printable(translation->path)), true);
	else if (catus && sizeof(long) == 4)
		set_unknown("it may be behind a CATU", true);
	else if (catus)
		pair_catus(catus);
}
