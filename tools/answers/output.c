// SPDX-License-Identifier: GPL-2.0
/* The one file that a command writes. An older one stays until the new one is whole. */
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "answers/answers.h"

static const char *name, *target;
static char *draft;

static void discard(void)
{
	if (draft)
		unlink(draft);
}

static bool is_same_file(const char *path, const char *other)
{
	const char *resolved = resolve("%s", path);

	return other && (!strcmp(path, other) ||
			 (resolved && !strcmp(resolved, resolve("%s", other) ?: "")));
}

static void spare_inputs(const struct request *request, const char *path)
{
	for_each(input, request->inputs)
		if (is_same_file(path, *input))
			die("%s is the recording, so it cannot be the output too", path);
	if (is_same_file(path, request->keep))
		die("%s cannot be both the output and the recording to keep", path);
	if (request->command && strchr(request->command[0], '/') &&
	    is_same_file(path, request->command[0]))
		die("%s is the program, so it cannot be the output too", path);
}

static FILE *open_draft(const char *path, const struct stat *old)
{
	mode_t mask = umask(0);
	int fd;

	umask(mask);
	target = resolve("%s", path) ?: path;
	draft = format("%s.XXXXXX", target);
	fd = mkostemp(draft, O_CLOEXEC);
	if (fd < 0)
		return NULL;
	atexit(discard);
	fchmod(fd, old ? old->st_mode & 0777 : 0666 & ~mask);
	return fdopen(fd, "w");
}

/* Return a stream for @path, or for the standard output if that is -, or end the program. */
FILE *output_open(const struct request *request, const char *path)
{
	static char buffer[1 << 16];
	struct stat old;
	bool is_old = !stat(path, &old);
	FILE *stream = stdout;

	name = path;
	if (strcmp(path, "-")) {
		spare_inputs(request, path);
		if (request->appends || (is_old && (!S_ISREG(old.st_mode) || access(path, W_OK))))
			stream = fopen(path, "ae");
		else
			stream = open_draft(path, is_old ? &old : NULL);
	}
	if (!stream)
		die("cannot write %s: %s", path, strerror(errno));
	setvbuf(stream, buffer, _IOFBF, sizeof(buffer));
	return stream;
}

/* Put the file in its place, or end the program. */
void output_close(FILE *stream)
{
	if (fflush(stream) || ferror(stream) || fclose(stream) || (draft && rename(draft, target)))
		die("cannot write %s: %s", name, strerror(errno));
	draft = NULL;
}
