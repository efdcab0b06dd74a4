// SPDX-License-Identifier: GPL-2.0
/* Loops, choices and code that never runs, for coverage. The argument says how much runs. */
#include <stdio.h>
#include <stdlib.h>

static inline int doubled(int value)
{
	return 2 * value;
}

static int collatz(long n)
{
	int steps = 0;

	while (n != 1) {
		if (n % 2)					/* odd or even */
			n = 3 * n + 1;
		else
			n /= 2;
		steps++;
	}
	return steps;
}

static int fibonacci(int n)
{
	if (n < 2)
		return n;
	return fibonacci(n - 1) + fibonacci(n - 2);
}

static const char *kind(int n)
{
	switch (n % 7) {
	case 0:
		return "none";
	case 1:
	case 2:
		return "few";
	case 9:
		return "impossible";
	default:
		return "many";
	}
}

int never(int n)
{
	if (n > 3)						/* never reached */
		return 1;
	return 0;
}

int main(int argc, char **argv)
{
	int limit = atoi(argv[argc - 1]), sum = 0;

	for (int n = 1; n <= limit; n++) {
		if (n % 5 == 0 && n > 10)
			continue;
		sum += collatz(n);
		sum += doubled(*kind(n));
	}
	do {
		sum += doubled(fibonacci(limit % 13));
	} while (--limit % 4);
	if (sum < 0)
		return never(sum);
	printf("%d\n", sum);
	return 0;
}
