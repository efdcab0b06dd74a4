// SPDX-License-Identifier: GPL-2.0
/*
 * What the tables for C++ exceptions tell: where the functions of a stripped file are, and
 * where an exception lands. libdw finds the entries, but leaves their pointers encoded.
 */
#include <dwarf.h>

#include "code/image.h"

/* The bytes from @at to @end, of which the first has @address. A read past them gives 0. */
struct reader {
	const uint8_t *at, *end;
	uint64_t address;
	bool is_32_bit;
};

static uint64_t read_bytes(struct reader *reader, size_t size)
{
	uint64_t value = 0;

	if (size > (size_t)(reader->end - reader->at)) {
		reader->at = reader->end;
		return 0;
	}
	memcpy(&value, reader->at, size);
	reader->at += size;
	reader->address += size;
	return value;
}

static uint64_t read_leb128(struct reader *reader)
{
	uint64_t value = 0, byte = 0x80;

	for (int shift = 0; shift < 64 && byte & 0x80; shift += 7) {
		byte = read_bytes(reader, 1);
		value |= (byte & 0x7f) << shift;
	}
	return value;
}

static uint64_t read_encoded(struct reader *reader, uint8_t encoding)
{
	uint64_t base = (encoding & 0x70) == DW_EH_PE_pcrel ? reader->address : 0, value;

	if (encoding == DW_EH_PE_omit)
		return 0;
	switch (encoding & 0x0f) {
	case DW_EH_PE_uleb128:
	case DW_EH_PE_sleb128:
		value = read_leb128(reader);
		break;
	case DW_EH_PE_udata2:
	case DW_EH_PE_sdata2:
		value = read_bytes(reader, 2);
		break;
	case DW_EH_PE_udata4:
		value = read_bytes(reader, 4);
		break;
	case DW_EH_PE_sdata4:
		value = (int32_t)read_bytes(reader, 4);
		break;
	default:
		value = read_bytes(reader, !(encoding & 0x0f) && reader->is_32_bit ? 4 : 8);
	}
	return value ? base + value : 0;
}

/* How the entries of one CIE encode their pointers. */
struct encodings {
	Dwarf_Off cie;
	uint8_t code, lsda;
};

static struct encodings encodings_of(const struct image *image, Elf_Data *data, Dwarf_Off offset)
{
	struct encodings encodings = { offset, DW_EH_PE_absptr, DW_EH_PE_omit };
	Dwarf_CFI_Entry entry;
	struct reader reader;
	Dwarf_Off next;

	if (dwarf_next_cfi((void *)elf_getident(image->elf, NULL), data, true, offset, &next,
			   &entry) ||
	    !dwarf_cfi_cie_p(&entry) || entry.cie.augmentation[0] != 'z')
		return encodings;
	reader = (struct reader){
		.at = entry.cie.augmentation_data,
		.end = entry.cie.augmentation_data + entry.cie.augmentation_data_size,
		.is_32_bit = image->is_32_bit,
	};
	for (const char *letter = entry.cie.augmentation; *letter; letter++) {
		if (*letter == 'R')
			encodings.code = read_bytes(&reader, 1);
		if (*letter == 'L')
			encodings.lsda = read_bytes(&reader, 1);
		if (*letter == 'P')
			read_encoded(&reader, read_bytes(&reader, 1));
	}
	return encodings;
}

/* Call @add for each function in .eh_frame. */
void read_unwind_table(struct image *image, add_function *add)
{
	struct encodings encodings = { .cie = -1 };
	GElf_Shdr header;
	Elf_Data *data = elf_getdata(image_section(image, ".eh_frame", &header), NULL);
	Dwarf_CFI_Entry entry;

	if (!data || !data->d_buf)
		return;
	for (Dwarf_Off offset = 0; !dwarf_next_cfi((void *)elf_getident(image->elf, NULL), data,
						   true, offset, &offset, &entry);) {
		struct function function = {};
		struct reader reader;

		if (dwarf_cfi_cie_p(&entry))
			continue;
		if (entry.fde.CIE_pointer != encodings.cie)
			encodings = encodings_of(image, data, entry.fde.CIE_pointer);
		reader = (struct reader){
			entry.fde.start, entry.fde.end,
			header.sh_addr + (entry.fde.start - (const uint8_t *)data->d_buf),
			image->is_32_bit
		};
		function.start = read_encoded(&reader, encodings.code) & ~1ULL;
		function.end = function.start + read_encoded(&reader, encodings.code & 0x0f);
		read_leb128(&reader);
		function.lsda = read_encoded(&reader, encodings.lsda);
		add(&function, 0);
	}
}

/* Return where an exception lands that comes through the call at @address of @function, or 0. */
uint64_t landing_pad(const struct function *function, uint64_t address)
{
	const struct image *image = function->image;
	struct reader reader;
	uint64_t base, size;
	GElf_Shdr header;
	Elf_Data *data;
	uint8_t encoding;

	if (!function->lsda)
		return 0;
	data = elf_getdata(image_section(image, ".gcc_except_table", &header), NULL);
	if (!data || !data->d_buf || function->lsda - header.sh_addr >= data->d_size)
		return 0;
	reader = (struct reader){
		(uint8_t *)data->d_buf + (function->lsda - header.sh_addr),
		(uint8_t *)data->d_buf + data->d_size, function->lsda, image->is_32_bit
	};
	base = read_encoded(&reader, read_bytes(&reader, 1)) ?: function->start;
	if (read_bytes(&reader, 1) != DW_EH_PE_omit)
		read_leb128(&reader);
	encoding = read_bytes(&reader, 1);
	size = read_leb128(&reader);
	if (size < (size_t)(reader.end - reader.at))
		reader.end = reader.at + size;
	while (reader.at < reader.end) {
		uint64_t start = function->start + read_encoded(&reader, encoding);
		uint64_t length = read_encoded(&reader, encoding);
		uint64_t pad = read_encoded(&reader, encoding);

		read_leb128(&reader);
		if (address - start < length)
			return pad ? base + pad : 0;
	}
	return 0;
}
