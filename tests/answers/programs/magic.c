// SPDX-License-Identifier: GPL-2.0
/* It crashes if its input begins with four certain bytes, and hangs if it has eight. */
#include <fcntl.h>
#include <unistd.h>

static int *volatile nowhere;

int main(int argc, char **argv)
{
	volatile char input[8] = {};

	if (read(argc > 1 ? open(argv[1], O_RDONLY) : 0, (void *)input, sizeof(input)) < 4)
		return 1;
	if (input[0] == 'F')
		if (input[1] == 'U')
			if (input[2] == 'Z')
				if (input[3] == '!')
					*nowhere = 1;
	while (input[7])
		pause();
	return 0;
}
