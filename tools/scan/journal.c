// SPDX-License-Identifier: GPL-2.0
/*
 * The list of addresses that have hung the board. The address that is about to be touched is
 * added to it on disk, and taken off again afterwards. So after a hang, it is simply still there.
 */
#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <linux/magic.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "scan/access.h"
#include "watchdog.h"

#define USUAL_PATH	STATE_DIRECTORY "/scan"
#define HEADING		"# cs-etm discover --scan skips these addresses. Remove one to try it again.\n"
#define BYTE_ORDER_MARK	"\xef\xbb\xbf"
#define SPACE		" \t\r"

static DECLARE_ARRAY(uint64_t, listed);
static const char *path;
static int fd = -1;
static off_t end;

static void parse(char *text, size_t size)
{
	unsigned int number = 0;

	if (strlen(text) != size)
		die("%s is not plain text: save it as UTF-8, or remove it", path);
	if (starts_with(text, BYTE_ORDER_MARK))
		text += strlen(BYTE_ORDER_MARK);
	while (text) {
		char *line = strsep(&text, "\n"), *rest;

		number++;
		line[strcspn(line, "#")] = '\0';
		line += strspn(line, SPACE);
		if (!*line)
			continue;
		errno = 0;
		*PUSH(listed) = strtoull(line, &rest, 16) & -(uint64_t)BLOCK_SIZE;
		if (!isxdigit((unsigned char)*line) || errno || rest[strspn(rest, SPACE)])
			die("%s:%u: '%s' is not an address, such as 0x20010000", path, number,
			    line);
	}
}

static void write_at_end(const char *text)
{
	if (pwrite(fd, text, strlen(text), end) != (ssize_t)strlen(text) || fdatasync(fd))
		die("cannot write %s: %m", path);
}

static void add_text(const char *text)
{
	write_at_end(text);
	end += strlen(text);
}

/* Read the journal at @given, or else the usual one, and keep other scans out. */
void journal_open(const char *given)
{
	struct statfs where;
	size_t size;
	char *text;

	path = given ?: USUAL_PATH;
	if (!given)
		make_state_directory();
	fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0644);
	text = fd < 0 ? NULL : read_file(path, &size);
	if (!text || fstatfs(fd, &where))
		die("cannot open %s: %m: use --journal to name a file on a disk", path);
	if (!given && (where.f_type == TMPFS_MAGIC || (uint32_t)where.f_type == RAMFS_MAGIC))
		die("%s would not outlast a hang: use --journal to name a file on a disk", path);
	if (flock(fd, LOCK_EX | LOCK_NB))
		die("another scan is running, or is stuck at the last address in %s", path);

	end = size;
	parse(memcpy(allocate(size + 1, 1), text, size), size);
	if (!size || text[size - 1] != '\n')
		add_text(size ? "\n" : HEADING);
	/* A hang would also lose whatever else has not been written yet. */
	watchdog_step("writing to the disks");
	sync();
}

/* Return the name of its file. */
const char *journal_path(void)
{
	return path;
}

/* Whether @address is to be skipped. */
bool journal_lists(uint64_t address)
{
	for_each(each, listed)
		if (*each == address)
			return true;
	return false;
}

/* Put @address on disk, in place of the one that was noted before. */
void journal_note(uint64_t address)
{
	char line[20];

	snprintf(line, sizeof(line), "%-#18" PRIx64 "\n", address);
	write_at_end(line);
}

/* Take that address off again. */
void journal_clear(void)
{
	if (fd >= 0 && (ftruncate(fd, end) || fsync(fd)))
		tell("cannot remove the last line of %s: %m", path);
}
