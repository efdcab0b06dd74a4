// SPDX-License-Identifier: GPL-2.0
/*
 * Where runs are: in the region, and in files. A file has the region's bytes, and then the pages
 * that the region had no room for. Those wait in a file of their own while the recorder runs.
 */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "crash/crash.h"

#define SPILLS		SAVED_CRASHES "/code"
#define PREFIX		"crash-"
#define MAX_SAVED	8

/* Return the recorder's device, and fill in @status. Without it, end the program or return -1. */
int recorder_device(struct cs_recorder_status *status, bool is_needed)
{
	int fd = open(RECORDER_DEVICE, O_RDONLY | O_CLOEXEC);

	*status = (struct cs_recorder_status){};
	if (fd >= 0 && !ioctl(fd, CS_RECORDER_STATUS, status))
		return fd;
	if (errno == EACCES || errno == EPERM)
		die("the flight recorder is only for root, and for no kernel under lockdown");
	if (errno != ENOENT)
		die("cannot use " RECORDER_DEVICE ": %m");
	if (!is_needed)
		return -1;
	if (kernel_is_32_bit())
		die("the flight recorder needs a 64-bit kernel");
	die("%s", exists("/sys/module/cs_etm") ? "this cs_etm has no flight recorder: reload it" :
						 "the driver is not loaded: run modprobe cs_etm");
}

/* Return what the region holds, which exists. */
struct crash *crash_in_region(int fd, const struct cs_recorder_status *status)
{
	size_t more, done = 0;
	char *spills = read_file(SPILLS, &more);
	uint8_t *bytes = allocate(status->size + more + 1, 1);
	struct crash *crash;

	for (ssize_t size; done < status->size; done += size) {
		size = pread(fd, bytes + done, status->size - done, done);
		if (size <= 0)
			die("cannot read " RECORDER_DEVICE ": %m");
	}
	crash = crash_parse("the region", bytes, done);
	if (crash->flaw)
		return crash;
	if (crash->header->address != status->address)
		crash->flaw = format("has a recording that was made for the address 0x%llx, and is "
				     "stale", crash->header->address);
	/* The region may have grown since. */
	crash->size = crash->header->size;
	if (more) {
		memcpy(bytes + crash->size, spills, more);
		crash->size += more;
	}
	return crash;
}

/* Return what the file at @path holds, or end the program. */
struct crash *crash_in_file(const char *path)
{
	size_t size;
	char *bytes = read_file(path, &size);

	if (!bytes && errno)
		die("cannot read %s: %m", path);
	return crash_parse(path, bytes, size);
}

/* Return the paths of the crashes that have been saved, oldest first, and then NULL. */
char **saved_crashes(void)
{
	DECLARE_ARRAY(char *, paths) = {};

	for (char **name = list_directory(SAVED_CRASHES); *name; name++)
		if (starts_with(*name, PREFIX) && !strchr(*name, '.'))
			*PUSH(paths) = format(SAVED_CRASHES "/%s", *name);
	PUSH(paths);
	return paths.at;
}

/* Put a file that only its owner can read at @path, whole and on the disk; or return false. */
bool write_file(const char *path, const void *bytes, size_t size)
{
	char *draft = format("%s.XXXXXX", path), *directory = format("%s", path);
	int fd = mkostemp(draft, O_CLOEXEC), error;
	FILE *file = fd < 0 ? NULL : fdopen(fd, "w");
	bool is_written = file && fwrite(bytes, 1, size, file) == size && !fflush(file) &&
			  !fsync(fd) && !rename(draft, path);

	error = errno;
	if (file)
		fclose(file);
	if (!is_written)
		unlink(draft);
	*(strrchr(directory, '/') ?: directory) = '\0';
	fd = open(format("%s/.", *path == '/' || *directory ? directory : "."),
		  O_RDONLY | O_CLOEXEC);
	fsync(fd);
	close(fd);
	errno = error;
	return is_written;
}

/* Save @crash under a new number, or return false. Only the newest are kept. */
bool crash_keep(const struct crash *crash)
{
	char **saved = saved_crashes(), *path;
	unsigned long number = 0;
	size_t count = 0;

	for (; saved[count]; count++)
		number = MAX(number, strtoul(basename(saved[count]) + strlen(PREFIX), NULL, 10));
	path = format(SAVED_CRASHES "/" PREFIX "%lu", number + 1);
	make_state_directory();
	if (!write_file(path, crash->bytes, crash->size))
		return false;
	tell("the region had the trace of a crash, which is now in %s", path);
	for (; count >= MAX_SAVED; count--, saved++)
		if (!unlink(*saved))
			tell("removed %s, since only %d crashes are kept", *saved, MAX_SAVED);
	return true;
}

/* Keep the @count pages that the new run had no room for, or return false. */
bool keep_spills(const struct cs_crash_spill *spills, size_t count)
{
	unlink(SPILLS);
	if (!count)
		return true;
	make_state_directory();
	return write_file(SPILLS, spills, count * sizeof(*spills));
}
