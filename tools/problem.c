// SPDX-License-Identifier: GPL-2.0
/* The list of problems. One that many components have is told once. */
#include <stdio.h>
#include <string.h>

#include "check.h"

#define WIDTH		79
#define INDENT		4
#define MAX_NAMED	24

static struct problem *problems;
static unsigned int last_number, last_printed;

/* Note that @subject, which may be NULL, has a problem. struct problem explains the rest. */
struct problem *problem(const char *word, const char *subject, const char *cause, const char *cure)
{
	struct problem **link = &problems;

	while (*link && (strcmp((*link)->cause, cause) || strcmp((*link)->cure, cure)))
		link = &(*link)->next;
	if (!*link) {
		*link = allocate(1, sizeof(**link));
		**link = (struct problem){ .word = word, .cause = cause, .cure = cure };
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

		if (column >= INDENT && column + 1 + columns_of(word) > WIDTH)
			column = printf("\n%*s", INDENT - 1, "") - 1;
		printf(" %s", word);
		column += 1 + columns_of(word);
	}
	putchar('\n');
	while (text)
		printf("%*s%s\n", 2 * INDENT, "", strsep(&text, "\n"));
}

/* Problems are numbered from 1, in the order that they are first mentioned. */
unsigned int problem_number(struct problem *problem)
{
	if (!problem->number)
		problem->number = ++last_number;
	return problem->number;
}

static const char *name_subjects(const char *list)
{
	const char *cut = NULL;
	size_t commas = 0;

	for (const char *at = list; (at = strchr(at, ',')); at++)
		if (++commas == MAX_NAMED)
			cut = at;
	if (!cut)
		return format("%s: ", list);
	return format("%.*s and %zu more: ", (int)(cut - list), list, commas + 1 - MAX_NAMED);
}

static void print_problem(const struct problem *problem)
{
	const char *subjects = problem->subjects ? name_subjects(problem->subjects) : "";

	putchar('\n');
	print_paragraph(format("[%u]", problem->number),
			printable(format("%s%s.", subjects, problem->cause)));
	print_paragraph("", format("Cure: %s", problem->cure));
}

/* Print those that have not been printed, and return how many there are in all. */
unsigned int print_problems(void)
{
	for (struct problem *each = problems; each; each = each->next)
		problem_number(each);
	for (unsigned int number = last_printed + 1; number <= last_number; number++)
		for (const struct problem *each = problems; each; each = each->next)
			if (each->number == number)
				print_problem(each);
	last_printed = last_number;
	return last_number;
}

/* Print a paragraph about @subjects, a list or NULL, that tells of no problem. */
void print_note(const char *subjects, const char *text)
{
	putchar('\n');
	print_paragraph("Note:",
			printable(format("%s%s.", subjects ? name_subjects(subjects) : "", text)));
}
