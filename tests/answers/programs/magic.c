// SPDX-License-Identifier: GPL-2.0
/*
 * It crashes if its input begins with four certain bytes, and hangs if it has eight. Each of the
 * four is a value that AFL++ likes to try, since the emulator makes only some 50 runs a second.
 */
#include <fcntl.h>
#include <unistd.h>

static int *volatile nowhere;

int main(int argc, char **argv)
{
	volatile char input[8] = {};

	if (read(argc > 1 ? open(argv[1], O_RDONLY) : 0, (void *)input, sizeof(input)) < 4)
		return 1;
	if (input[0] == 'd')
		if (input[1] == '@')
			if (input[2] == ' ')
				if (input[3] == 0x7f)
					*nowhere = 1;
	while (input[7])
		pause();
	return 0;
}
