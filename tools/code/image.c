// SPDX-License-Identifier: GPL-2.0
/* Finding the file that a recording names, and making sure that it is the one that ran. */
#include <elfutils/libdwelf.h>
#include <errno.h>
#include <fcntl.h>
#include <search.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "code/image.h"

#define MAX_ID_SIZE	20

struct image *images;

static void *by_name;

static int compare_images(const void *a, const void *b)
{
	const struct image *first = a, *second = b;

	return strcmp(first->path, second->path) ?: strcmp(first->id, second->id);
}

/* Return the image of that name and ID. It has no slots for blocks if it is new. */
static struct image *image_named(const char *path, const char *id)
{
	struct image wanted = { .path = path, .id = id }, *image;
	struct image **found = tfind(&wanted, &by_name, compare_images);

	if (found)
		return *found;
	image = allocate(1, sizeof(*image));
	image->path = format("%s", path);
	image->name = starts_with(path, "//anon") ? "anonymous memory" : basename(image->path);
	image->id = format("%s", id);
	image->next = images;
	images = image;
	tsearch(image, &by_name, compare_images);
	return image;
}

static struct image *complete(struct image *image, const char *flaw)
{
	struct function *all = allocate(1, sizeof(*all));

	image->flaw = flaw;
	*all = (struct function){ .image = image, .end = UINT64_MAX, .is_unreadable = true };
	all->name = format("[unreadable: %s: %s]", image->name, flaw ?: "not in the file's code");
	image->unreadable = allocate(1, sizeof(*image->unreadable));
	*image->unreadable = (struct block){ .function = all, .kind = BLOCK_UNREADABLE };
	image->blocks = allocate(1, sizeof(*image->blocks));
	return image;
}

/* Return an image that has no code, for the reason @flaw. */
struct image *image_missing(const char *name, const char *flaw)
{
	struct image *image = image_named(name, "");

	return image->blocks ? image : complete(image, flaw);
}

/* perf has padded some short IDs with zeros, so those do not count. */
static void print_id(char text[2 * MAX_ID_SIZE + 1], const uint8_t *id, ssize_t size)
{
	size = size > MAX_ID_SIZE ? MAX_ID_SIZE : size;
	while (size > 4 && !memcmp(id + size - 4, "\0\0\0", 4))
		size -= 4;
	*text = '\0';
	for (ssize_t i = 0; i < size; i++)
		sprintf(text + 2 * i, "%02x", id[i]);
}

static void read_dynamic(struct image *image, const GElf_Phdr *header)
{
	Elf_Data *data = elf_getdata_rawchunk(image->elf, header->p_offset, header->p_filesz,
					      ELF_T_DYN);
	GElf_Dyn entry;

	for (int i = 0; gelf_getdyn(data, i, &entry); i++) {
		if (entry.d_tag == DT_FINI)
			image->fini = entry.d_un.d_ptr & ~1ULL;
		if (entry.d_tag == DT_FLAGS_1 && entry.d_un.d_val & DF_1_PIE)
			image->is_program = true;
	}
}

static void read_segments(struct image *image, const GElf_Ehdr *file)
{
	size_t size = 0;
	const uint8_t *bytes = (const uint8_t *)elf_rawfile(image->elf, &size);
	GElf_Phdr header;

	image->is_32_bit = file->e_machine == EM_ARM;
	image->is_program = file->e_type == ET_EXEC;
	image->entry = file->e_entry & ~1ULL;
	for (int i = 0; gelf_getphdr(image->elf, i, &header); i++) {
		if (header.p_offset > size || header.p_filesz > size - header.p_offset)
			continue;
		if (header.p_type == PT_DYNAMIC)
			read_dynamic(image, &header);
		if (header.p_type == PT_LOAD && header.p_flags & PF_X)
			*PUSH(image->segments) = (struct segment){
				header.p_vaddr, header.p_filesz, header.p_offset,
				bytes + header.p_offset
			};
	}
}

static char *directories;

static const Dwfl_Callbacks callbacks = {
	.find_debuginfo = dwfl_standard_find_debuginfo,
	.section_address = dwfl_offline_section_address,
	.debuginfo_path = &directories,
};

/* The module takes @fd, and looks for a separate debug file when it needs one. */
static void add_module(struct image *image, const struct search *search, const char *path, int fd)
{
	Dwfl *dwfl = dwfl_begin(&callbacks);

	if (!directories)
		directories = format(":.debug:%s/usr/lib/debug:/usr/lib/debug", search->root ?: "");
	image->module = dwfl_report_elf(dwfl, image->name, path, fd, 0, true);
	dwfl_report_end(dwfl, NULL, NULL);
	if (!image->module)
		close(fd);
}

/* A file that is not ELF is code from its first byte to its last. */
static const char *read_flat(struct image *image, int fd, size_t size)
{
	void *bytes = mmap(NULL, size, PROT_READ, MAP_PRIVATE, fd, 0);

	if (bytes == MAP_FAILED)
		return "the file is empty";
	*PUSH(image->segments) = (struct segment){ .size = size, .bytes = bytes };
	return NULL;
}

/* Returns NULL if the file is the right one, or else its flaw. */
static const char *read_image(struct image *image, int fd)
{
	char text[2 * MAX_ID_SIZE + 1];
	const void *id = NULL;
	struct stat status;
	GElf_Ehdr header;
	ssize_t size;
	Elf *elf;

	if (fstat(fd, &status) || !S_ISREG(status.st_mode))
		return "not a regular file";
	elf_version(EV_CURRENT);
	elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);
	size = dwelf_elf_gnu_build_id(elf, &id);
	print_id(text, id, size);
	if (*image->id && strcmp(text, image->id)) {
		elf_end(elf);
		return "the file has changed since the recording";
	}
	if (!gelf_getehdr(elf, &header)) {
		elf_end(elf);
		return read_flat(image, fd, status.st_size);
	}
	if (header.e_machine != EM_AARCH64 && header.e_machine != EM_ARM) {
		elf_end(elf);
		return "the file here is not for Arm: see --symfs";
	}
	elf_cntl(elf, ELF_C_FDREAD);
	image->elf = elf;
	read_segments(image, &header);
	return image->segments.count ? NULL : "the file is cut off, or has no code";
}

static const char *try_file(struct image *image, const struct search *search, const char *path,
			    int fd)
{
	const char *flaw;

	if (fd < 0)
		return errno == ENOENT ? "the file is missing" : format("%s", strerror(errno));
	flaw = read_image(image, fd);
	if (!flaw && image->elf && !image->is_kernel)
		add_module(image, search, path, fd);
	else
		close(fd);
	return flaw;
}

/* A recording may name any path, and opening a device can have effects. */
static const char *try_path(struct image *image, const struct search *search, const char *path)
{
	struct stat status;

	if (!stat(path, &status) && !S_ISREG(status.st_mode))
		return "not a regular file";
	return try_file(image, search, path, open(path, O_RDONLY | O_CLOEXEC));
}

static const char *try_vdso(struct image *image, const struct search *search)
{
	const void *bytes = search->vdso;
	size_t size = search->vdso_size;
	int fd;

	if (!size && *image->id)
		bytes = own_vdso(&size);
	if (!size)
		return "the recording lacks it";
	fd = memfd_create("vdso", MFD_CLOEXEC);
	if (write(fd, bytes, size) < 0 || try_file(image, search, image->path, fd))
		return "that of the recording machine is not in perf's cache";
	return NULL;
}

static const char *load(struct image *image, const struct search *search)
{
	bool is_vdso = !strcmp(image->path, "[vdso]");
	const char *flaw;

	if (starts_with(image->path, "//anon") || starts_with(image->path, "/memfd:"))
		return "code made at run time";
	if (!is_vdso && image->path[0] != '/')
		return "in no file";
	if (is_vdso)
		flaw = try_vdso(image, search);
	else
		flaw = try_path(image, search, format("%s%s", search->root ?: "", image->path));
	if (flaw && search->cache && strlen(image->id) > 2 &&
	    !try_path(image, search, format("%s/.build-id/%.2s/%s/%s", search->cache, image->id,
					    image->id + 2, is_vdso ? "vdso" : "elf")))
		return NULL;
	return flaw;
}

/* Return the image of the file that had @path and that build ID, which may be empty. */
struct image *image_find(const struct search *search, const char *path, const uint8_t *id,
			 size_t id_size)
{
	char text[2 * MAX_ID_SIZE + 1];
	struct image *image;

	print_id(text, id, id_size);
	image = image_named(path, text);
	return image->blocks ? image : complete(image, load(image, search));
}

/* Return the kernel. The first call gives the @directory of perf record --kcore, or NULL. */
struct image *image_of_kernel(const char *directory)
{
	struct image *image = image_named("kernel", "");

	if (image->blocks)
		return image;
	image->is_kernel = true;
	if (!directory)
		return complete(image, "record it with perf's --kcore");
	image->kallsyms = format("%s/kallsyms", directory);
	return complete(image, try_path(image, NULL, format("%s/kcore", directory)));
}

/* Return the kernel with those symbols, before image_of_kernel() does. It has no segments yet. */
struct image *image_make_kernel(const char *kallsyms)
{
	struct image *image = image_named("kernel", "");

	image->is_kernel = true;
	image->kallsyms = kallsyms;
	return complete(image, NULL);
}

/* Return what a mapping of @size bytes from @offset to @start adds to the image's addresses. */
uint64_t image_bias(const struct image *image, uint64_t start, uint64_t size, uint64_t offset)
{
	for_each(segment, image->segments)
		if (segment->offset < offset + size && offset < segment->offset + segment->size)
			return start - offset - (segment->start - segment->offset);
	return start - offset;
}

/* Return the code at @address and set *@size to how much follows, or return NULL. */
const uint8_t *image_bytes(const struct image *image, uint64_t address, size_t *size)
{
	for_each(segment, image->segments) {
		if (address - segment->start < segment->size) {
			*size = segment->size - (address - segment->start);
			return segment->bytes + (address - segment->start);
		}
	}
	*size = 0;
	return NULL;
}

/* Return the section of that @name and fill @header, or return NULL. */
Elf_Scn *image_section(const struct image *image, const char *name, GElf_Shdr *header)
{
	size_t names;

	if (elf_getshdrstrndx(image->elf, &names))
		return NULL;
	for (Elf_Scn *section = NULL; (section = elf_nextscn(image->elf, section));)
		if (gelf_getshdr(section, header) &&
		    !strcmp(elf_strptr(image->elf, names, header->sh_name) ?: "", name))
			return section;
	return NULL;
}
