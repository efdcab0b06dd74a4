// SPDX-License-Identifier: GPL-2.0
/* Text and files. A function that takes a format and reads something makes its path from it. */
#include <ctype.h>
#include <dirent.h>
#include <err.h>
#include <errno.h>
#include <limits.h>
#include <link.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <unistd.h>

#include "text.h"

#define CHUNK	4096

/* The text that the enclosing function's format and arguments make. */
#define FORMATTED(fmt) ({				\
	va_list args;					\
	char *made;					\
							\
	va_start(args, fmt);				\
	if (vasprintf(&made, fmt, args) < 0)		\
		errx(STATUS_ERROR, "out of memory");	\
	va_end(args);					\
	made;						\
})

/* Resize @array to @count elements, or end the program. */
void *grow(void *array, size_t count, size_t size)
{
	array = reallocarray(array, count ?: 1, size);
	if (!array)
		errx(STATUS_ERROR, "out of memory");
	return array;
}

/* Return @count zeroed elements, or end the program. */
void *allocate(size_t count, size_t size)
{
	return memset(grow(NULL, count, size), 0, count * size);
}

/* Return what printf() would print. */
char *format(const char *fmt, ...)
{
	return FORMATTED(fmt);
}

/* End the program with a message, which may quote any text. */
void die(const char *fmt, ...)
{
	errx(STATUS_ERROR, "%s", printable(FORMATTED(fmt)));
}

/* Say something on the standard error, which may quote any text. */
void tell(const char *fmt, ...)
{
	warnx("%s", printable(FORMATTED(fmt)));
}

/* Add an item to *@text, which begins as NULL. */
void append(char **text, const char *separator, const char *fmt, ...)
{
	char *item = FORMATTED(fmt), *old = *text;

	*text = format("%s%s%s", old ?: "", old ? separator : "", item);
	free(item);
	free(old);
}

/* Whether @text begins with @prefix. */
bool starts_with(const char *text, const char *prefix)
{
	return !strncmp(text, prefix, strlen(prefix));
}

static bool is_in_word(unsigned char c)
{
	return isalnum(c) || c == '_' || c == '@';
}

/* Whether @word stands alone in @text, which may be NULL: etm1 is not in "etm12". */
bool has_word(const char *text, const char *word)
{
	for (const char *at = text; at && *at && (at = strstr(at, word)); at++)
		if ((at == text || !is_in_word(at[-1])) && !is_in_word(at[strlen(word)]))
			return true;
	return false;
}

static char *read_stream(FILE *stream, size_t *size)
{
	char *data = NULL;
	size_t got;

	*size = 0;
	do {
		data = grow(data, *size + CHUNK + 1, 1);
		got = fread(data + *size, 1, CHUNK, stream);
		*size += got;
	} while (got == CHUNK);
	data[*size] = '\0';
	return grow(data, *size + 1, 1);
}

/* Return the file's *@size bytes and a zero after them, or NULL with errno set. */
char *read_file(const char *path, size_t *size)
{
	FILE *file = fopen(path, "re");
	char *data;
	int error;

	*size = 0;
	if (!file)
		return NULL;
	data = read_stream(file, size);
	error = ferror(file) ? errno : 0;
	fclose(file);
	errno = error;
	if (error)
		*size = 0;
	return error ? NULL : data;
}

/* Return a file without its last newline, or NULL if it is empty or cannot be read. */
char *read_text(const char *fmt, ...)
{
	size_t size;
	char *text = read_file(FORMATTED(fmt), &size);

	if (size && text[size - 1] == '\n')
		text[--size] = '\0';
	return size ? text : NULL;
}

/* Return the number in a file, or 0. */
uint64_t read_number(const char *fmt, ...)
{
	return strtoull(read_text("%s", FORMATTED(fmt)) ?: "0", NULL, 0);
}

/* Whether there is such a file. */
bool exists(const char *fmt, ...)
{
	return !access(FORMATTED(fmt), F_OK);
}

/* Return a path with its links followed, or NULL. */
char *resolve(const char *fmt, ...)
{
	return realpath(FORMATTED(fmt), NULL);
}

/* Return the last part of what a symbolic link leads to, or NULL. */
char *link_target(const char *fmt, ...)
{
	char target[PATH_MAX];
	ssize_t length = readlink(FORMATTED(fmt), target, sizeof(target) - 1);

	if (length < 0)
		return NULL;
	target[length] = '\0';
	return format("%s", basename(target));
}

static int is_visible(const struct dirent *entry)
{
	return entry->d_name[0] != '.';
}

/* Return the names in a directory, with etm2 before etm10, and then NULL. */
char **list_directory(const char *fmt, ...)
{
	struct dirent **entries;
	int count = scandir(FORMATTED(fmt), &entries, is_visible, versionsort);
	char **names = allocate(count > 0 ? count + 1 : 1, sizeof(*names));

	for (int i = 0; i < count; i++)
		names[i] = entries[i]->d_name;
	return names;
}

/* Make STATE_DIRECTORY, which is root's alone, unless it is there. A failure shows at its use. */
void make_state_directory(void)
{
	mkdir("/var/lib", 0755);
	mkdir(STATE_DIRECTORY, 0700);
}

/* Run a shell command. Returns its output and errors, and sets *@status as the shell would. */
char *output_of(const char *command, int *status)
{
	FILE *stream = popen(format("exec 2>&1 </dev/null; %s", command), "re");
	char *output;
	size_t size;
	int result;

	if (!stream)
		err(STATUS_ERROR, "cannot run %s", command);
	output = read_stream(stream, &size);
	result = pclose(stream);
	*status = WIFEXITED(result) ? WEXITSTATUS(result) : 128 + WTERMSIG(result);
	return output;
}

/* Turn a list such as "0-3,6" into @set. Returns false if it is not one. */
bool parse_cpus(const char *list, cpu_set_t *set)
{
	unsigned long first, last;
	char *end;

	CPU_ZERO(set);
	for (; isdigit((unsigned char)*list); list = end + 1) {
		first = strtoul(list, &end, 10);
		last = first;
		if (*end == '-' && isdigit((unsigned char)end[1]))
			last = strtoul(end + 1, &end, 10);
		if (last < first || last >= CPU_SETSIZE)
			break;
		for (; first <= last; first++)
			CPU_SET(first, set);
		if (*end != ',')
			return !*end;
	}
	return false;
}

static const struct utsname *kernel_names(void)
{
	static struct utsname names;

	uname(&names);
	return &names;
}

/* Return what uname -r prints. */
const char *kernel_release(void)
{
	return kernel_names()->release;
}

/* An arm64 kernel calls itself aarch64, or armv8l for the sake of 32-bit programs. */
bool kernel_is_32_bit(void)
{
	return starts_with(kernel_names()->machine, "armv7");
}

/* Return the *@size bytes of this process's vDSO, or NULL. Its section headers come last. */
const void *own_vdso(size_t *size)
{
	__auto_type header = (const ElfW(Ehdr) *)getauxval(AT_SYSINFO_EHDR);

	*size = header ? header->e_shoff + header->e_shnum * header->e_shentsize : 0;
	return header;
}

/* Whether the kernel runs on ACPI tables. It then has no device tree. */
bool uses_acpi(void)
{
	static int answer = -1;

	if (answer < 0)
		answer = exists(ACPI_DEVICES);
	return answer;
}

/* Return what describes the machine, as a singular noun that follows "the". */
const char *firmware_name(void)
{
	return uses_acpi() ? "ACPI namespace" : "device tree";
}
