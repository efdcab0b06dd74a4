// SPDX-License-Identifier: GPL-2.0
/* Errors, and the account of what was changed. */

#include <stdio.h>
#include <stdlib.h>

#include "graft.h"

#define MAX_LISTED	8

struct topic {
	const char *text;
	GString *list;
	unsigned int count;
};

static GSList *topics;

void refuse(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	fprintf(stderr, "%s\n", g_strdup_vprintf(format, args));
	va_end(args);
	exit(1);
}

static struct topic *find_topic(const char *text)
{
	struct topic *topic;

	for (GSList *at = topics; at; at = at->next) {
		topic = at->data;
		if (g_str_equal(topic->text, text))
			return topic;
	}
	topic = g_new(struct topic, 1);
	*topic = (struct topic){ .text = text, .list = g_string_new("") };
	topics = g_slist_append(topics, topic);
	return topic;
}

void note(const char *text, const char *item)
{
	struct topic *topic = find_topic(text);

	if (topic->count++ < MAX_LISTED)
		g_string_append_printf(topic->list, " %s", item);
}

void print_notes(void)
{
	for (GSList *at = topics; at; at = at->next) {
		const struct topic *topic = at->data;

		fprintf(stderr, "%s:%s", topic->text, topic->list->str);
		if (topic->count > MAX_LISTED)
			fprintf(stderr, " and %u more", topic->count - MAX_LISTED);
		fputc('\n', stderr);
	}
}
