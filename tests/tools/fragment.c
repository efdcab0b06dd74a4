// SPDX-License-Identifier: GPL-2.0
/*
 * Fragment memory, and run a command meanwhile: take nearly all that is free,
 * keep one page in every 64 KiB where compaction cannot move it, and free the rest.
 */

#include <err.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/sysinfo.h>
#include <sys/wait.h>
#include <unistd.h>

#define PAGE	4096UL
#define SPACING	16
#define SPARE	(96UL << 20)
#define PFN	((1ULL << 55) - 1)

int main(int argc, char **argv)
{
	int pagemap = open("/proc/self/pagemap", O_RDONLY), status;
	size_t pages, run = 0;
	struct sysinfo info;
	uint64_t *entries;
	char *memory;

	if (argc < 2)
		errx(2, "usage: fragment COMMAND...");
	if (pagemap < 0 || sysinfo(&info))
		err(1, "cannot look at memory");
	pages = (info.freeram * info.mem_unit - SPARE) / PAGE;
	entries = mmap(NULL, pages * sizeof(*entries), PROT_READ | PROT_WRITE,
		       MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	memory = mmap(NULL, pages * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (entries == MAP_FAILED || memory == MAP_FAILED ||
	    madvise(memory, pages * PAGE, MADV_NOHUGEPAGE) ||
	    madvise(memory, pages * PAGE, MADV_DONTFORK) || mlock(memory, pages * PAGE) ||
	    pread(pagemap, entries, pages * sizeof(*entries),
		  (uintptr_t)memory / PAGE * sizeof(*entries)) < 0)
		err(1, "cannot take %zu pages", pages);

	/* Locked pages stay put while vm.compact_unevictable_allowed is 0. */
	for (size_t i = 0; i <= pages; i++) {
		if (i < pages && (entries[i] & PFN) % SPACING) {
			run++;
		} else if (run) {
			if (madvise(memory + (i - run) * PAGE, run * PAGE, MADV_DONTNEED_LOCKED))
				err(1, "cannot free pages");
			run = 0;
		}
	}

	if (!fork()) {
		execvp(argv[1], argv + 1);
		err(1, "%s", argv[1]);
	}
	return wait(&status) < 0 || status;
}
