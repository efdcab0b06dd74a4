// SPDX-License-Identifier: GPL-2.0
/* The names of an image's functions: its symbols, its PLT, or the kernel's list. */
#include <inttypes.h>
#include <stdio.h>

#include "code/image.h"

#define A64_BTI_C		0xd503245f
#define A64_STP_X16_X30		0xa9bf7bf0
#define A64_ADRP_X16(i)		(((i) & 0x9f00001f) == 0x90000010)
#define A64_LDR_X17_X16(i)	(((i) & 0xffc003ff) == 0xf9400211)

/* Of the names for one address, that with the highest rank is shown. */
static int rank_of(const char *name, bool is_function, bool is_local)
{
	int length = strcspn(name, "@"), underscores = strspn(name, "_");

	return (1 << 20) + (is_function << 19) + (!is_local << 18) -
	       ((underscores > 3 ? 3 : underscores) << 10) - (length > 1000 ? 1000 : length);
}

static void read_elf_symbols(struct image *image, add_function *add)
{
	for (int i = 1; i < dwfl_module_getsymtab(image->module); i++) {
		GElf_Word section;
		GElf_Addr address;
		GElf_Sym symbol;
		const char *name = dwfl_module_getsym_info(image->module, i, &symbol, &address,
							   &section, NULL, NULL);
		int type = name ? GELF_ST_TYPE(symbol.st_info) : STT_FILE;
		struct function function = { .symbol = name, .isa = ISA_A64 };

		if ((type != STT_FUNC && type != STT_NOTYPE && type != STT_GNU_IFUNC) ||
		    section == SHN_UNDEF || section == SHN_ABS || !*name || strchr("$.", *name))
			continue;
		if (image->is_32_bit)
			function.isa = symbol.st_value & 1 ? ISA_T32 : ISA_A32;
		function.start = address & ~1ULL;
		function.end = function.start + symbol.st_size;
		/* The code of an indirect function only chooses the real one. */
		if (type == STT_GNU_IFUNC)
			function.symbol = format("%.*s_ifunc", (int)strcspn(name, "@"), name);
		add(&function, rank_of(name, type == STT_FUNC,
				       GELF_ST_BIND(symbol.st_info) == STB_LOCAL));
	}
}

static void read_kallsyms(const struct image *image, add_function *add)
{
	FILE *file = fopen(image->kallsyms, "re");
	uint64_t address;
	char type, *name;

	if (!file)
		return;
	while (fscanf(file, "%" SCNx64 " %c %ms%*[^\n]", &address, &type, &name) == 3) {
		if (strchr("tTwW", type) && *name != '$')
			add(&(struct function){ .start = address, .end = address, .symbol = name },
			    rank_of(name, true, type == 't'));
	}
	fclose(file);
}

struct slot {
	uint64_t address;
	const char *symbol;
};

static int compare_slots(const void *a, const void *b)
{
	return COMPARE(((const struct slot *)a)->address, ((const struct slot *)b)->address);
}

/* Return the slots of the GOT that the dynamic linker fills with functions, sorted. */
static struct slot *read_slots(const struct image *image, size_t *count)
{
	DECLARE_ARRAY(struct slot, slots) = {};
	GElf_Shdr header, table;
	Elf_Scn *section = image_section(image, ".rela.plt", &header);
	Elf_Scn *symbols = section ? elf_getscn(image->elf, header.sh_link) : NULL;
	GElf_Rela relocation;
	GElf_Sym symbol;

	*count = 0;
	if (!gelf_getshdr(symbols, &table))
		return NULL;
	for (int i = 0; gelf_getrela(elf_getdata(section, NULL), i, &relocation); i++) {
		if (GELF_R_SYM(relocation.r_info) &&
		    gelf_getsym(elf_getdata(symbols, NULL), GELF_R_SYM(relocation.r_info), &symbol))
			*PUSH(slots) = (struct slot){
				relocation.r_offset,
				elf_strptr(image->elf, table.sh_link, symbol.st_name)
			};
	}
	SORT(slots, compare_slots);
	*count = slots.count;
	return slots.at;
}

/* Return the slot that the ADRP at @address and the LDR after it load. */
static uint64_t slot_loaded(uint64_t address, uint32_t adrp, uint32_t ldr)
{
	int32_t pages = (int32_t)((adrp >> 5 << 2 | (adrp >> 29 & 3)) << 11) >> 11;

	return (address & ~0xfffULL) + (int64_t)pages * 4096 + (ldr >> 10 & 0xfff) * 8;
}

static void read_a64_stubs(const struct image *image, const GElf_Shdr *plt, add_function *add)
{
	size_t count, size;
	struct slot *slots = read_slots(image, &count);
	const uint8_t *bytes = image_bytes(image, plt->sh_addr, &size);
	uint32_t words[3] = {};

	for (size_t at = 0; at + 8 <= size && at + 8 <= plt->sh_size; at += 4) {
		struct function stub = { .start = plt->sh_addr + at, .is_stub = true };
		struct slot wanted, *slot;

		words[0] = words[1];
		memcpy(words + 1, bytes + at, 8);
		if (!A64_ADRP_X16(words[1]) || !A64_LDR_X17_X16(words[2]))
			continue;
		wanted.address = slot_loaded(stub.start, words[1], words[2]);
		slot = count ? bsearch(&wanted, slots, count, sizeof(*slots), compare_slots) : NULL;
		stub.symbol = slot ? slot->symbol : NULL;
		stub.is_resolver = words[0] == A64_STP_X16_X30;
		if (stub.is_resolver)
			stub.start = plt->sh_addr;
		else if (words[0] == A64_BTI_C)
			stub.start -= 4;
		stub.end = plt->sh_addr + plt->sh_size;
		add(&stub, INT32_MAX);
	}
	free(slots);
}

/* In 32-bit code the whole table counts as one stub. */
static void read_stubs(const struct image *image, const char *section, add_function *add)
{
	struct function all = { .isa = ISA_A32, .is_stub = true };
	GElf_Shdr plt;

	if (!image_section(image, section, &plt))
		return;
	all.start = plt.sh_addr;
	all.end = plt.sh_addr + plt.sh_size;
	if (image->is_32_bit)
		add(&all, INT32_MAX);
	else
		read_a64_stubs(image, &plt, add);
}

/* Call @add for each name. One whose size is not known ends where it starts. */
void read_symbols(struct image *image, add_function *add)
{
	if (image->kallsyms)
		read_kallsyms(image, add);
	if (!image->module)
		return;
	read_elf_symbols(image, add);
	read_stubs(image, ".plt", add);
	read_stubs(image, ".iplt", add);
}
