// SPDX-License-Identifier: GPL-2.0
/* The list of problems. One that many components have is told once. */
#include <stdio.h>
#include <string.h>

#include "check.h"

#define WIDTH	79
#define INDENT	4

static struct problem *problems;

/* Note that @subject, which may be NULL, has a problem. struct problem explains the rest. */
const struct problem *problem(const char *word, const char *subject, const char *cause,
			      const char *cure)
{
	struct problem **link = &problems;
	unsigned int number = 1;

	for (; *link && (strcmp((*link)->cause, cause) || strcmp((*link)->cure, cure)); number++)
		link = &(*link)->next;
	if (!*link) {
		*link = allocate(1, sizeof(**link));
		**link = (struct problem){ number, word, NULL, cause, cure, NULL };
	}
	if (subject && !has_word((*link)->subjects, subject))
		append(&(*link)->subjects, ", ", "%s", subject);
	return *link;
}

static void print_paragraph(const char *label, char *text)
{
	char *words = strsep(&text, "\n");
	size_t column = printf("%-*s", INDENT - 1, label);

	while (words) {
		const char *word = strsep(&words, " ");

		if (column >= INDENT && column + 1 + strlen(word) > WIDTH)
			column = printf("\n%*s", INDENT - 1, "") - 1;
		column += printf(" %s", word);
	}
	putchar('\n');
	while (text)
		printf("%*s%s\n", 2 * INDENT, "", strsep(&text, "\n"));
}

/* Print them all, and return how many there are. */
unsigned int print_problems(void)
{
	unsigned int count = 0;

	for (const struct problem *p = problems; p; p = p->next, count++) {
		putchar('\n');
		print_paragraph(format("[%u]", p->number),
				format("%s%s%s.", p->subjects ?: "", p->subjects ? ": " : "", p->cause));
		print_paragraph("", format("Cure: %s", p->cure));
	}
	return count;
}
