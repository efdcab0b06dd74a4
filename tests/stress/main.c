// SPDX-License-Identifier: GPL-2.0
/*
 * Do all that can be done to the driver, at once, on every CPU. The seed fixes
 * what each process tries; the scheduler decides how that interleaves.
 */

#include "stress.h"

#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>

#include "../workloads/workload.h"

#define WORKERS		6
#define ORDINARY_USER	1000
#define HANG_SECONDS	150

static void (*const admins[])(void) = {
	use_hotplug, use_sysfs, use_module, use_faults, use_sysfs_sessions,
};

#define ROLES	(WORKERS + COUNT(admins))

struct shared *shared;
int nr_cpus;
bool has_trbe;

static struct role {
	pid_t pid;
	time_t last_seen;
	atomic_bool stepped;
	atomic_bool leave;
} *roles;

static uint64_t state;
static time_t present;

unsigned int below(unsigned int limit)
{
	state = state * 6364136223846793005 + 1442695040888963407;
	return (state >> 33) % limit;
}

long read_number(const char *path)
{
	FILE *file = fopen(path, "r");
	long number;

	if (!file)
		return -1;
	if (fscanf(file, "%li", &number) != 1)
		number = -1;
	fclose(file);
	return number;
}

/* Also notes the host's time: the kernel's own may be slowed down. */
static void wait_a_little(void)
{
	usleep(100000);
	present = read_number("/sys/class/rtc/rtc0/since_epoch");
	if (present < 0)
		errx(1, "there is no real-time clock");
}

static void start(unsigned int n)
{
	uint64_t seed = below(UINT32_MAX);
	pid_t pid;

	roles[n].stepped = true;
	pid = fork();
	if (pid < 0)
		err(1, "fork");
	if (pid) {
		roles[n].pid = pid;
		return;
	}

	state = seed;
	if (n < WORKERS && n % 3 == 2 && setuid(ORDINARY_USER))
		err(1, "cannot become an ordinary user");
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	while (!roles[n].leave) {
		(n < WORKERS ? use_events : admins[n - WORKERS])();
		roles[n].stepped = true;
	}
	exit(0);
}

/* Its state tells a process that is stuck from one that the host is starving. */
static void report_hang(unsigned int n)
{
	char command[80];

	snprintf(command, sizeof(command), "cd /proc/%d; grep State status >&2; cat stack >&2",
		 roles[n].pid);
	errx(1, "process %u hangs%s", n, system(command) ? "" : ", as above");
}

/* Return whether it has ended, which only we may cause. */
static bool has_ended(unsigned int n)
{
	int status;

	if (waitpid(roles[n].pid, &status, WNOHANG) > 0) {
		if (WIFSIGNALED(status) ? WTERMSIG(status) != SIGKILL : WEXITSTATUS(status))
			errx(1, "process %u failed, with status %#x", n, status);
		return true;
	}
	if (atomic_exchange(&roles[n].stepped, false))
		roles[n].last_seen = present;
	if (present - roles[n].last_seen > HANG_SECONDS)
		report_hang(n);
	return false;
}

static bool has_done_everything(void)
{
#define IS_DONE(name) shared->name &&
	return COUNTERS(IS_DONE) true;
}

/* However slow the machine, it goes on until each kind of thing has happened. */
static void supervise(time_t end)
{
	static const enum phase phases[] = { QUIET, TASKS, WHOLE_CPUS, TASKS };
	unsigned long reloads = 0;
	unsigned int turn = 1;
	time_t change = 0;

	while (present < end || !has_done_everything()) {
		if (shared->phase == QUIET ? shared->reloads > reloads : present >= change) {
			reloads = shared->reloads;
			shared->phase = phases[turn++ % COUNT(phases)];
			change = present + 4 + below(8);
		}
		if (!below(10)) {
			kill(roles[below(WORKERS)].pid, SIGKILL);
			shared->kills++;
		}
		for (unsigned int n = 0; n < ROLES; n++)
			if (has_ended(n))
				start(n);
		wait_a_little();
	}
}

static void *share(size_t size)
{
	void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);

	if (memory == MAP_FAILED)
		err(1, "cannot share memory");
	return memory;
}

int main(int argc, char **argv)
{
	time_t began;

	/* A worker's child, after an exec. */
	if (argc == 1 && !*argv[0]) {
		spin(1, 2000);
		return 0;
	}
	if (argc != 3)
		errx(2, "usage: stress SEED SECONDS");
	state = count_of(argv[1]);
	nr_cpus = sysconf(_SC_NPROCESSORS_CONF);
	has_trbe = !access(PMU "/sinks/trbe0", F_OK);
	shared = share(sizeof(*shared));
	shared->phase = QUIET;
	wait_a_little();
	roles = share(ROLES * sizeof(*roles));

	for (unsigned int n = 0; n < ROLES; n++)
		start(n);
	began = present;
	supervise(began + count_of(argv[2]));
	for (unsigned int n = 0; n < ROLES; n++)
		roles[n].leave = true;
	for (unsigned int n = 0; n < ROLES; n++)
		while (!has_ended(n))
			wait_a_little();

#define PRINT(name) printf(#name " %lu\n", shared->name);
	COUNTERS(PRINT)
	printf("holds %lu\n", shared->holds);
	printf("seconds %ld\n", (long)(present - began));
	return 0;
}
