// SPDX-License-Identifier: GPL-2.0
/* Verdicts and memory. */

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "exact.h"

static char place[160];

void bad_input(const char *format, ...)
{
	va_list args;

	fputs("exact: ", stderr);
	va_start(args, format);
	vfprintf(stderr, format, args);
	va_end(args);
	fputc('\n', stderr);
	exit(2);
}

void mismatch(const char *format, ...)
{
	va_list args;

	fflush(stdout);
	fprintf(stderr, "exact: mismatch %s: ", place);
	va_start(args, format);
	vfprintf(stderr, format, args);
	va_end(args);
	fputc('\n', stderr);
	exit(1);
}

void set_place(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vsnprintf(place, sizeof(place), format, args);
	va_end(args);
}

void *allocate(size_t size)
{
	void *memory = calloc(1, size);

	if (!memory)
		bad_input("out of memory");
	return memory;
}

/* The capacity is the count rounded up to a power of two. */
void *grow(void *array, size_t count, size_t item_size)
{
	if (!(count & (count - 1))) {
		array = reallocarray(array, count ? 2 * count : 1, item_size);
		if (!array)
			bad_input("out of memory");
	}
	memset((char *)array + count * item_size, 0, item_size);
	return array;
}

uint8_t *map_file(const char *path, size_t *size)
{
	int fd = open(path, O_RDONLY);
	struct stat status;
	void *data;

	if (fd < 0 || fstat(fd, &status))
		bad_input("cannot open %s: %s", path, strerror(errno));
	if (!S_ISREG(status.st_mode) || !status.st_size)
		bad_input("%s is empty or no regular file", path);
	*size = status.st_size;
	data = mmap(NULL, *size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_NORESERVE, fd, 0);
	if (data == MAP_FAILED)
		bad_input("cannot map %s: %s", path, strerror(errno));
	close(fd);
	return data;
}
