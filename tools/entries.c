// SPDX-License-Identifier: GPL-2.0
/* Reading the driver's file. Documentation/ABI/procfs-driver-cs_etm has its format. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "entries.h"

#define NUMBER(name)	{ #name, offsetof(struct entry, name), take_number }
#define TEXT(name)	{ #name, offsetof(struct entry, name), take_text }

/* A take_ function puts @field in @member, and returns false if it is of another type. */
static bool take_number(char *field, void *member)
{
	struct number *number = member;

	if (!*field || field[strspn(field, "0123456789")])
		return false;
	errno = 0;
	*number = (struct number){ true, strtoull(field, NULL, 10) };
	return !errno;
}

/* Return the byte that @text begins with as \ooo, or 0. */
static unsigned int escaped_byte(const char *text)
{
	if (text[0] != '\\' || strspn(text + 1, "01234567") < 3 || text[1] > '3')
		return 0;
	return (text[1] - '0') << 6 | (text[2] - '0') << 3 | (text[3] - '0');
}

static bool take_text(char *field, void *member)
{
	char *to = field;

	for (const char *from = field; *from;) {
		unsigned int byte = escaped_byte(from);

		*to++ = byte ? (char)byte : *from;
		from += byte ? strlen("\\ooo") : 1;
	}
	*to = '\0';
	*(const char **)member = field;
	return true;
}

static const struct {
	const char *name;
	size_t offset;
	bool (*take)(char *field, void *member);
} fields[] = {
	NUMBER(serial), NUMBER(first), NUMBER(last), NUMBER(count), TEXT(kind), TEXT(cause),
	NUMBER(cpu), NUMBER(bytes), NUMBER(pid), TEXT(command), NUMBER(error), TEXT(component),
	TEXT(message), NUMBER(held),
};

/* Fill in @entry from the @length bytes of @line. Returns what is wrong with them, or NULL. */
static const char *parse_line(char *line, size_t length, struct entry *entry)
{
	*entry = (struct entry){};
	if (strlen(line) < length)
		return "it has a zero byte";
	for (size_t i = 0; i < ARRAY_SIZE(fields); i++) {
		char *field = strsep(&line, "\t");

		if (!field)
			return format("it has only %zu of %zu fields", i, ARRAY_SIZE(fields));
		if (strcmp(field, "-") && !fields[i].take(field, (char *)entry + fields[i].offset))
			return format("field %zu (%s) is '%s', which is no 64-bit number", i + 1,
				      fields[i].name, field);
	}
	return NULL;
}

/* One that has recurred may stand before those that came in between. */
static void insert(struct entries *entries, const struct entry *entry)
{
	size_t at = entries->count++;

	entries->list = grow(entries->list, entries->count, sizeof(*entry));
	for (; at && entries->list[at - 1].serial.value > entry->serial.value; at--)
		entries->list[at] = entries->list[at - 1];
	entries->list[at] = *entry;
}

/* Return what the file at @path holds now. */
struct entries entries_read(const char *path)
{
	size_t size, number = 1;
	char *data = read_file(path, &size);
	struct entries entries = { .error = data ? 0 : errno };

	entries.list = allocate(0, sizeof(*entries.list));
	for (size_t at = 0, length; at < size; at += length + 1, number++) {
		char *line = data + at, *end = memchr(line, '\n', size - at) ?: data + size;
		struct entry entry;
		const char *flaw;

		*end = '\0';
		length = end - line;
		flaw = parse_line(line, length, &entry);
		if (!flaw)
			insert(&entries, &entry);
		else if (!entries.nr_flawed++)
			entries.flaw = format("line %zu of %s: %s", number, path, flaw);
	}
	return entries;
}

/* Whether @entry is of that @kind. */
bool entry_is(const struct entry *entry, const char *kind)
{
	return entry->kind && !strcmp(entry->kind, kind);
}
