// SPDX-License-Identifier: GPL-2.0
/* The user at the terminal: a line that shows progress, and Ctrl-C. */
#include <signal.h>
#include <stdarg.h>
#include <time.h>
#include <unistd.h>

#include "answers/session.h"

#define PROGRESS_MS	200

static int nr_interrupts;
static bool is_shown;

static void count_interrupt(int signal)
{
	(void)signal;
	__atomic_add_fetch(&nr_interrupts, 1, __ATOMIC_RELAXED);
}

/* From now on, count the signals that ask us to end. One that we were to ignore stays ignored. */
void catch_interrupts(void)
{
	static const int signals[] = { SIGINT, SIGTERM, SIGHUP };

	for (size_t i = 0; i < ARRAY_SIZE(signals); i++)
		if (signal(signals[i], count_interrupt) == SIG_IGN)
			signal(signals[i], SIG_IGN);
}

/* Return their number. Any thread may call this. */
int interrupts(void)
{
	return __atomic_load_n(&nr_interrupts, __ATOMIC_RELAXED);
}

/* Return a time that only rises. Any thread may call this. */
uint64_t milliseconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000ULL + now.tv_nsec / 1000000;
}

/* Rewrite the line, if there is a terminal and it is time to. */
void show_progress(const char *fmt, ...)
{
	static uint64_t next;
	va_list args;

	if (milliseconds() < next || !isatty(STDERR_FILENO))
		return;
	next = milliseconds() + PROGRESS_MS;
	is_shown = true;
	fputs("\rcs-etm: ", stderr);
	va_start(args, fmt);
	vfprintf(stderr, fmt, args);
	va_end(args);
	fputs("\033[K", stderr);
}

/* Clear the line. */
void end_progress(void)
{
	if (is_shown)
		fputs("\r\033[K", stderr);
	is_shown = false;
}
