/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The file that a record goes to. The functions run on any vCPU's thread and
 * take the writer's lock themselves.
 */

#ifndef VBOARD_WRITER_H
#define VBOARD_WRITER_H

#include <stdbool.h>

#include "record.h"

/* The opcodes of a translation block, wherever it is mapped. */
struct code {
	uintptr_t host;			/* where it lies in QEMU's memory, or 0 */
	uint32_t level;
	uint32_t count;
	uint32_t opcodes[];
};

/* Open the file that @request names. Return the levels it asks for, or 0. */
unsigned int writer_open(const struct record_request *request);

/* Tell the guest that recording has begun. */
void writer_begin(void);

/* Finish the file, and free every code. No vCPU may be running. */
void writer_close(void);

/* Return the one lasting copy of @code, which came from g_malloc(). */
const struct code *writer_intern(struct code *code);

/* Return the number of the block that is @count opcodes of @code at @address. */
uint32_t writer_block(const struct code *code, uint64_t address, uint32_t count);

/* Append @slice and its @steps. */
void writer_slice(const struct record_slice *slice, const uint8_t *steps);

#endif
