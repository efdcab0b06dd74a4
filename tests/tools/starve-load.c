// SPDX-License-Identifier: GPL-2.0
/* Load and unload the module, failing its first allocation, then the one STEP later, and so on. */

#include <fcntl.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "../workloads/workload.h"
#include "starve.h"

int main(int argc, char **argv)
{
	int module = open("/run/vboard/cs_etm.ko", O_RDONLY);
	unsigned long failures = 0, refused = 0;

	if (argc != 2)
		errx(2, "usage: starve-load STEP");
	if (module < 0)
		err(1, "cannot open the module");

	for (unsigned long n = 1;; n += count_of(argv[1]), failures++) {
		bool loaded, failed;

		fail_allocation(n);
		loaded = !syscall(SYS_finit_module, module, "", 0);
		failed = allocation_failed();
		if (!loaded && !failed)
			err(1, "cannot load the module after %lu failures", failures);
		if (loaded && syscall(SYS_delete_module, "cs_etm", O_NONBLOCK))
			err(1, "cannot unload the module");
		if (!failed)
			break;
		refused += !loaded;
	}
	printf("failures %lu\nrefused %lu\n", failures, refused);
	return 0;
}
