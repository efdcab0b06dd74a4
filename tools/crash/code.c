// SPDX-License-Identifier: GPL-2.0
/* Making the kernel's image of the pages of code and of symbols that a run has saved. */
#include <stdio.h>
#include <sys/mman.h>

#include "crash/crash.h"

struct page {
	uint64_t address;
	const uint8_t *bytes;
	size_t rank;		/* of those with one address, the lowest counts */
};

struct pages {
	DECLARE_ARRAY(struct page, code);
	FILE *symbols;
	size_t nr_damaged;
};

static void note_modules(struct crash *crash, const uint8_t *page)
{
	char *lines = format("%.*s", CS_CRASH_PAGE, (const char *)page), *line, *module;

	while ((line = strsep(&lines, "\n"))) {
		module = strchr(line, '[');
		if (module)
			*PUSH(crash->module_symbols) =
				(struct module_symbol){ strtoull(line, NULL, 16), module };
	}
}

/* Returns false if the checksum is wrong. */
static bool add_page(struct crash *crash, struct pages *pages, const void *at, const uint8_t *bytes)
{
	struct cs_crash_spill page;

	memcpy(&page.slot, at, sizeof(page.slot));
	if (!page.slot.crc && !page.slot.content && !page.slot.address)
		return true;
	memcpy(page.page, bytes, CS_CRASH_PAGE);
	if (page.slot.crc != crash_crc(crash, &page.slot.content, sizeof(page) - sizeof(uint32_t)))
		return false;
	if (page.slot.content == CS_CRASH_CODE) {
		size_t rank = pages->code.count;

		*PUSH(pages->code) = (struct page){ page.slot.address, bytes, rank };
	} else if (page.slot.content == CS_CRASH_SYMBOLS) {
		fwrite(bytes, CS_CRASH_PAGE, 1, pages->symbols);
		if (memchr(bytes, '[', CS_CRASH_PAGE))
			note_modules(crash, bytes);
	}
	return true;
}

static int compare_pages(const void *a, const void *b)
{
	const struct page *first = a, *second = b;

	return COMPARE(first->address, second->address) ?: COMPARE(first->rank, second->rank);
}

static int compare_symbols(const void *a, const void *b)
{
	return COMPARE(((const struct module_symbol *)a)->address,
		       ((const struct module_symbol *)b)->address);
}

static void add_segments(struct image *image, struct pages *pages)
{
	uint8_t *to = allocate(pages->code.count + 1, CS_CRASH_PAGE);

	SORT(pages->code, compare_pages);
	for_each(page, pages->code) {
		struct segment *last = image->segments.count ? LAST(image->segments) : NULL;

		if (last && page->address - last->start < last->size)
			continue;
		if (!last || page->address != last->start + last->size)
			*PUSH(image->segments) = (struct segment){
				.start = page->address, .bytes = to
			};
		LAST(image->segments)->size += CS_CRASH_PAGE;
		to = mempcpy(to, page->bytes, CS_CRASH_PAGE);
	}
}

/* Make the kernel's image that of @crash, and tell what it lacks. Only once. */
struct image *crash_read_code(struct crash *crash)
{
	const struct cs_crash_header *header = crash->header;
	uint32_t unsaved = *(const uint32_t *)(crash->bytes + header->states);
	struct pages pages = { .symbols = fdopen(memfd_create("kallsyms", MFD_CLOEXEC), "w") };
	const uint8_t *slots = crash->bytes + header->slots;
	struct image *image;

	if (!pages.symbols)
		die("cannot keep the symbols in memory: %m");
	for (size_t n = 0; n < header->nr_slots; n++)
		pages.nr_damaged += !add_page(crash, &pages,
					      slots + n * sizeof(struct cs_crash_slot),
					      crash->bytes + header->pages + n * CS_CRASH_PAGE);
	for (size_t at = header->size; at + sizeof(struct cs_crash_spill) <= crash->size;
	     at += sizeof(struct cs_crash_spill))
		pages.nr_damaged += !add_page(crash, &pages, crash->bytes + at,
					      crash->bytes + at + sizeof(struct cs_crash_slot));
	fflush(pages.symbols);
	SORT(crash->module_symbols, compare_symbols);

	image = image_make_kernel(format("/proc/self/fd/%d", fileno(pages.symbols)));
	add_segments(image, &pages);
	free(pages.code.at);
	if (pages.nr_damaged)
		tell("pages of the kernel's code or symbols are damaged, or from another run, "
		     "and are left out: %zu in all", pages.nr_damaged);
	if (unsaved)
		tell("the region had no room for %u pages of code that came or changed "
		     "after the start: make it larger", unsaved);
	crash->is_damaged |= pages.nr_damaged || unsaved;
	return image;
}

/* Return "[NAME]" if a module's symbol is at @address, or else NULL. */
const char *crash_module_at(const struct crash *crash, uint64_t address)
{
	size_t n = COUNT_BELOW(crash->module_symbols, address, address);

	return n < crash->module_symbols.count && crash->module_symbols.at[n].address == address ?
	       crash->module_symbols.at[n].module : NULL;
}
