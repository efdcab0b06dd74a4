// SPDX-License-Identifier: GPL-2.0
/* The kernel's log, which says why the driver did not take a node. Users often may not read it. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syslog.h>
#include <unistd.h>

#include "klog.h"

#define PREFIX		"perf: cs_etm: "
#define BACKSLASH	"\\x5c"
#define RECORD_SIZE	8192
/* More than a log holds, so that a kernel that never stops printing cannot keep us. */
#define MAX_RECORDS	(1 << 18)

/* The kernel writes a backslash as \x5c. Other bytes that it escapes are best left so. */
static char *unescaped(const char *text)
{
	char *plain = format("%s", text), *to = plain;

	for (; *text; text += starts_with(text, BACKSLASH) ? strlen(BACKSLASH) : 1)
		*to++ = *text;
	*to = '\0';
	return plain;
}

/* Keep @record, which is "PRIORITY,SEQUENCE,...;TEXT", if the kernel wrote it of the driver. */
static void take_record(struct klog *log, char *record)
{
	int priority = atoi(record);
	const char *text;

	record[strcspn(record, "\n")] = '\0';
	text = strchr(record, ';');
	if (!text || LOG_FAC(priority) || !strstr(text, "cs_etm"))
		return;
	text += starts_with(text + 1, PREFIX) ? 1 + strlen(PREFIX) : 1;
	log->lines = grow(log->lines, log->count + 1, sizeof(*log->lines));
	log->lines[log->count++] = (struct klog_line){ unescaped(text), LOG_PRI(priority) };
}

static void read_records(struct klog *log, int fd)
{
	char record[RECORD_SIZE];

	for (int i = 0; i < MAX_RECORDS; i++) {
		ssize_t size = read(fd, record, sizeof(record) - 1);

		if (size < 0 && errno == EPIPE)
			continue;
		if (size <= 0)
			break;
		record[size] = '\0';
		if (!i)
			log->whole = starts_with(record + strcspn(record, ","), ",0,");
		take_record(log, record);
	}
}

/* Return the driver's lines since the boot, as they were at the first call. */
const struct klog *klog_read(void)
{
	static struct klog *log;
	int fd;

	if (log)
		return log;
	log = allocate(1, sizeof(*log));
	fd = open("/dev/kmsg", O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	log->readable = fd >= 0;
	if (log->readable) {
		read_records(log, fd);
		close(fd);
	}
	return log;
}

/* Return the driver's last line that has @word or @other, which may be NULL, in it. Or NULL. */
const char *klog_with(const char *word, const char *other)
{
	const struct klog *log = klog_read();

	for (size_t n = log->count; n--;)
		if (has_word(log->lines[n].text, word) ||
		    (other && has_word(log->lines[n].text, other)))
			return log->lines[n].text;
	return NULL;
}

/* Return the driver's last line that names @node, its device or a node below it, or NULL. */
const char *klog_about(const struct dt_node *node)
{
	return node ? klog_with(node->path, node->device ? basename(node->device) : NULL) : NULL;
}
