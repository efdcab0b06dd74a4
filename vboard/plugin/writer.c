// SPDX-License-Identifier: GPL-2.0-or-later
/* The file that a record goes to. */

#include <fcntl.h>
#include <glib.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "writer.h"

static GMutex lock;
static FILE *file;
static bool failed;
static char file_buffer[1 << 20];
static struct record_header header;
static GHashTable *codes;		/* kept for good, as translations are */
static GHashTable *blocks;		/* from a part to its number */

static guint code_hash(const void *key)
{
	const struct code *code = key;
	guint hash = code->host;

	for (uint32_t i = 0; i < code->count; i++)
		hash = hash * 31 + code->at[i].opcode;
	return hash;
}

static gboolean code_equal(const void *left, const void *right)
{
	const struct code *a = left, *b = right;

	return a->host == b->host && a->level == b->level && a->isa == b->isa &&
	       a->count == b->count && !memcmp(a->at, b->at, a->count * sizeof(*a->at));
}

static guint block_hash(const void *key)
{
	return part_hash(key);
}

static gboolean block_equal(const void *left, const void *right)
{
	return same_part(left, right);
}

static bool is_requested(int fd, uint64_t token)
{
	return read(fd, &header, sizeof(header)) == sizeof(header) &&
	       header.magic == RECORD_MAGIC && header.token == token &&
	       header.state == RECORD_REQUESTED &&
	       header.levels && header.levels <= (RECORD_USER | RECORD_KERNEL | RECORD_MASKS);
}

unsigned int writer_open(const struct record_request *request)
{
	struct stat status;
	int fd;

	/* Merely opening a device or a pipe can have effects. */
	if (stat(request->path, &status) || !S_ISREG(status.st_mode))
		return 0;
	fd = open(request->path, O_RDWR | O_CLOEXEC);
	if (fd < 0)
		return 0;
	file = is_requested(fd, request->token) ? fdopen(fd, "r+") : NULL;
	if (!file) {
		close(fd);
		return 0;
	}
	failed = false;
	setvbuf(file, file_buffer, _IOFBF, sizeof(file_buffer));
	codes = codes ?: g_hash_table_new(code_hash, code_equal);
	blocks = g_hash_table_new_full(block_hash, block_equal, g_free, NULL);
	return header.levels;
}

static void set_state(enum record_state state)
{
	header.state = state;
	if (pwrite(fileno(file), &header, sizeof(header), 0) != sizeof(header))
		perror("vboard: cannot write the record");
}

void writer_begin(void)
{
	set_state(RECORD_RUNNING);
}

void writer_fail(void)
{
	failed = true;
}

void writer_close(void)
{
	set_state(fflush(file) || ferror(file) || failed ? RECORD_FAILED : RECORD_COMPLETE);
	fclose(file);
	g_hash_table_destroy(blocks);
}

/* A failed write shows in ferror() at the end. */
static void append(const void *head, size_t head_size, const void *body, size_t size)
{
	static const char padding[8];

	fwrite(head, head_size, 1, file);
	fwrite(body, size, 1, file);
	fwrite(padding, -size % sizeof(padding), 1, file);
}

const struct code *writer_intern(struct code *code)
{
	const struct code *known;

	g_mutex_lock(&lock);
	known = g_hash_table_lookup(codes, code);
	if (known)
		g_free(code);
	else
		g_hash_table_add(codes, code);
	g_mutex_unlock(&lock);
	return known ? known : code;
}

static void append_block(const struct part *part)
{
	const struct instruction *first = &part->code->at[part->first];
	struct record_block entry = {
		.type = RECORD_BLOCK,
		.level = part->code->level,
		.isa = part->code->isa,
		.last_failed = part->last_failed,
		.count = part->end - part->first,
		.address = part->address + first->offset,
	};
	uint32_t opcodes[entry.count];

	for (uint32_t i = 0; i < entry.count; i++)
		opcodes[i] = first[i].opcode;
	append(&entry, sizeof(entry), opcodes, sizeof(opcodes));
}

uint32_t writer_block(const struct part *part)
{
	void *number;

	g_mutex_lock(&lock);
	if (!g_hash_table_lookup_extended(blocks, part, NULL, &number)) {
		number = GUINT_TO_POINTER(g_hash_table_size(blocks));
		g_hash_table_insert(blocks, g_memdup2(part, sizeof(*part)), number);
		append_block(part);
	}
	g_mutex_unlock(&lock);
	return GPOINTER_TO_UINT(number);
}

void writer_slice(const struct record_slice *slice, const uint8_t *steps)
{
	g_mutex_lock(&lock);
	append(slice, sizeof(*slice), steps, slice->size);
	g_mutex_unlock(&lock);
}
