/* SPDX-License-Identifier: GPL-2.0 */
/* What the programs share. They are built with -O2, so each call that matters is pinned down. */
#ifndef PROGRAM_H
#define PROGRAM_H

#include <err.h>
#include <stdlib.h>
#include <string.h>

#define FUNCTION	static __attribute__((noipa))
/* After a call, this keeps it from being a tail call. */
#define STAY()		asm volatile("")

struct scene {
	const char *name;
	void (*play)(void);
};

FUNCTION __attribute__((unused)) void work(unsigned long rounds)
{
	while (rounds--)
		STAY();
}

/* Play the one of @scenes that the first argument names. */
static inline __attribute__((always_inline)) void play(const struct scene *scenes, const char *name)
{
	while (scenes->name && strcmp(scenes->name, name ?: ""))
		scenes++;
	if (!scenes->name)
		errx(2, "no such scene");
	scenes->play();
	STAY();
}

#endif
