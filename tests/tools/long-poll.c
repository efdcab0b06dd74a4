// SPDX-License-Identifier: GPL-2.0
/* Wait for standard input in one system call, which runs for milliseconds before it sleeps. */

#include <err.h>
#include <poll.h>
#include <sys/resource.h>

#define COUNT	50000

int main(void)
{
	static struct pollfd inputs[COUNT];

	for (int i = 0; i < COUNT; i++)
		inputs[i].events = POLLIN;
	if (setrlimit(RLIMIT_NOFILE, &(struct rlimit){ COUNT, COUNT }))
		err(1, "setrlimit");
	if (poll(inputs, COUNT, -1) != COUNT)
		err(1, "poll");
	return 0;
}
