// SPDX-License-Identifier: GPL-2.0
/* The model's control device, which takes a line of text and gives a reply. */

#include <endian.h>
#include <err.h>
#include <fcntl.h>
#include <glob.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <unistd.h>

#include "ctl.h"

struct registers {
	uint32_t command;
	uint32_t failed;
	uint32_t length;
	uint32_t reply;
};

/* Return the address of the ACPI device, which only root can see. */
static uint64_t find_acpi_device(void)
{
	FILE *resources = fopen("/proc/iomem", "r");
	char line[128];

	while (resources && fgets(line, sizeof(line), resources)) {
		if (strstr(line, " : VBRD0001:")) {
			fclose(resources);
			return strtoull(line, NULL, 16);
		}
	}
	errx(1, "this is not the virtual board: it has no control device");
}

static uint64_t find_device(void)
{
	uint64_t address;
	glob_t found;
	int fd;

	if (glob("/sys/firmware/devicetree/base/control@*/reg", 0, NULL, &found))
		return find_acpi_device();
	fd = open(found.gl_pathv[0], O_RDONLY);
	if (fd < 0 || read(fd, &address, sizeof(address)) != sizeof(address))
		err(1, "cannot read %s", found.gl_pathv[0]);
	close(fd);
	globfree(&found);
	return be64toh(address);
}

/* The device serves one caller at a time: whoever has the lock. */
static volatile struct registers *map_device(int *lock)
{
	uint64_t address = find_device();
	void *registers;

	*lock = open("/dev/mem", O_RDWR | O_SYNC);
	if (*lock < 0 || flock(*lock, LOCK_EX))
		err(1, "cannot open /dev/mem");
	registers = mmap(NULL, sizeof(struct registers), PROT_READ | PROT_WRITE, MAP_SHARED,
			 *lock, address);
	if (registers == MAP_FAILED)
		err(1, "cannot map the control device");
	return registers;
}

void device_command(char **words)
{
	volatile struct registers *device;
	uint32_t length, failed, *reply;
	int lock;

	for (char **word = words; *word; word++)
		if (!**word || strpbrk(*word, " \n") || strlen(*word) > 64)
			errx(2, "bad argument '%s'", *word);

	device = map_device(&lock);
	device->command = '\0';
	for (char **word = words; *word; word++) {
		for (const unsigned char *c = (void *)*word; *c; c++)
			device->command = *c;
		device->command = word[1] ? ' ' : '\n';
	}

	failed = device->failed;
	length = device->length;
	reply = calloc(length / 4 + 2, sizeof(*reply));
	if (!reply)
		err(1, "cannot hold the reply");
	for (uint32_t i = 0; i * 4 < length; i++)
		reply[i] = device->reply;
	flock(lock, LOCK_UN);

	if (failed)
		errx(2, "%.*s", (int)length - 1, (char *)reply);
	fputs((char *)reply, stdout);
	free(reply);
}
