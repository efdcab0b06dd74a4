/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The code of the traced programs. An address here is one in the ELF file, before the bias of
 * a mapping is added. Only the main thread may call these functions, and nothing is ever freed.
 */
#ifndef CODE_IMAGE_H
#define CODE_IMAGE_H

#include <elfutils/libdwfl.h>

#include "array.h"

enum isa { ISA_A64, ISA_A32, ISA_T32 };

/* What ends a block. The first has no atom, and the second has one with some tracers. */
enum block_kind {
	BLOCK_PLAIN,
	BLOCK_WAIT,
	BLOCK_BARRIER,
	BLOCK_JUMP,
	BLOCK_CALL,
	BLOCK_RETURN,
	BLOCK_ERET,
	BLOCK_UNREADABLE,
};

/**
 * struct function - a range of code with a name. One with no image is only a name.
 * @image: or NULL
 * @start: its entry
 * @end: the address after it
 * @symbol: as the file has it, or NULL
 * @lsda: the address of its table of landing pads, or 0
 * @isa: of its entry
 * @is_hole: neither a symbol nor the unwinder knows it, so it may be several functions
 * @is_stub: it only leads to a function, which @symbol names if that is known
 * @is_resolver: a stub that leads to the dynamic linker first
 * @is_cold: a part of another function
 * @is_setjmp: it may return a second time
 * @is_watched: it has the name that was given to functions_watch()
 * @is_unreadable: it stands for all of an image that has no code
 * @name: for function_name()
 * @label: for whoever writes the name out
 */
struct function {
	struct image *image;
	uint64_t start, end;
	const char *symbol;
	uint64_t lsda;
	uint8_t isa;
	bool is_hole, is_stub, is_resolver, is_cold, is_setjmp, is_watched, is_unreadable;
	const char *name;
	void *label;
};

/**
 * struct block - instructions that run one after another
 * @after: the blocks at @end and at @target, once the decoder has been there
 * @function: the one that has @start
 * @start: the first instruction
 * @count: of instructions
 * @kind: enum block_kind
 * @is_indirect: its branch has no @target
 * @is_conditional: its branch need not be taken
 * @isa: enum isa
 * @end: the address after the last instruction
 * @target: of a direct branch
 * @target_isa: enum isa
 * @last_size: of the last instruction
 * @parts: the next of the blocks that have the same start, and end before the branch
 * @entered: for function_entered()
 * @runs: for coverage. The decoder counts those of an unreadable block.
 * @taken: for coverage
 * @number: for the fuzzer
 */
struct block {
	struct block *after[2];
	struct function *function;
	uint64_t start;
	uint32_t count;
	uint8_t kind;
	bool is_indirect, is_conditional;
	uint8_t isa;
	uint64_t end, target;
	uint8_t target_isa, last_size;
	struct block *parts;
	struct function *entered;
	uint64_t runs, taken, number;
};

/* @size bytes for the address @start, which are at @offset in the file. */
struct segment {
	uint64_t start, size, offset;
	const uint8_t *bytes;
};

/**
 * struct image - a file of code, or the lack of one
 * @path: on the recording machine
 * @name: the last part of that
 * @id: the build ID that was asked for, in hexadecimal
 * @flaw: why it has no code, or NULL
 * @is_kernel: it is that of the kernel and its modules
 * @is_32_bit: by its ELF header
 * @is_program: it is not a library
 * @elf: or NULL
 * @module: or NULL
 * @kallsyms: the path of the kernel's symbols, or NULL
 * @segments: of code
 * @entry: the address at which a program begins, or 0
 * @fini: that of the last function that runs before it is unloaded, or 0
 * @functions: sorted, with no space between them. They are read when first needed.
 * @has_functions: they have been
 * @blocks: a hash table of @mask + 1 slots
 * @mask: see @blocks
 * @nr_blocks: in that table
 * @prober: for aarch32.c
 * @unreadable: what block_at() gives where there is no code
 * @next: in the list of all images
 */
struct image {
	const char *path, *name, *id, *flaw;
	bool is_kernel, is_32_bit, is_program;
	Elf *elf;
	Dwfl_Module *module;
	const char *kallsyms;
	DECLARE_ARRAY(struct segment, segments);
	uint64_t entry, fini;

	DECLARE_ARRAY(struct function, functions);
	bool has_functions;
	struct block **blocks;
	size_t mask, nr_blocks;
	struct prober *prober;
	struct block *unreadable;
	struct image *next;
};

/**
 * struct search - where the files of a recording are
 * @root: what stands for the root of the recording machine, or NULL
 * @cache: perf's directory of files by build ID, or NULL
 * @vdso: that of the recording machine, or NULL
 * @vdso_size: its bytes
 */
struct search {
	const char *root, *cache;
	const void *vdso;
	size_t vdso_size;
};

/* A place in the source. @file is NULL if that is not known. */
struct source_place {
	const char *function, *file;
	int line;
};

#define for_each_image(image) \
	for (struct image *image = images; image; image = image->next)

static inline uint64_t last_of(const struct block *block)
{
	return block->end - block->last_size;
}

/* image.c */
extern struct image *images;
struct image *image_find(const struct search *search, const char *path, const uint8_t *id,
			 size_t id_size);
struct image *image_of_kernel(const char *directory);
struct image *image_make_kernel(const char *kallsyms);
struct image *image_missing(const char *name, const char *flaw);
uint64_t image_bias(const struct image *image, uint64_t start, uint64_t size, uint64_t offset);
const uint8_t *image_bytes(const struct image *image, uint64_t address, size_t *size);
Elf_Scn *image_section(const struct image *image, const char *name, GElf_Shdr *header);

/* blocks.c */
struct block *block_make(struct image *image, uint64_t address, enum isa isa);
struct block *block_part(struct block *whole, uint64_t end);
int syscall_before(const struct block *block);

static inline size_t block_slot(const struct image *image, uint64_t address)
{
	return address * 0x9e3779b97f4a7c15 >> 32 & image->mask;
}

/* Return the block from @address up to the next branch, or the image's unreadable one. */
static inline struct block *block_at(struct image *image, uint64_t address, enum isa isa)
{
	struct block *block = image->blocks[block_slot(image, address)];

	return block && block->start == address && block->isa == isa ? block :
	       block_make(image, address, isa);
}

/* aarch32.c */
bool aarch32_describe(struct image *image, struct block *block);

/* functions.c */
void functions_watch(const char *name);
bool functions_have_watched(struct image *image);
struct function *function_at(struct image *image, uint64_t address);
struct function *function_entered(struct block *block);
struct function *function_label(const char *name);
const char *function_name(struct function *function);
const char *demangled(const char *symbol);

/* Of several for one address, that with the highest @rank gives the name. */
typedef void add_function(const struct function *function, int rank);

/* symbols.c */
void read_symbols(struct image *image, add_function *add);

/* unwind.c */
void read_unwind_table(struct image *image, add_function *add);
uint64_t landing_pad(const struct function *function, uint64_t address);

/* lines.c */
const char *name_of_die(Dwarf_Die *die);
char *source_path(Dwarf_Die *unit, const char *file);
struct source_place call_site_of(Dwarf_Die *unit, Dwarf_Die *inlined);
size_t places_at(struct image *image, uint64_t address, struct source_place *places, size_t most);

#endif
