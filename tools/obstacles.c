// SPDX-License-Identifier: GPL-2.0
/*
 * What stops a recording before the driver is asked. The caller's rights are found by opening
 * software events that count nothing, so that capabilities and security policies are heeded.
 */
#include <errno.h>
#include <inttypes.h>
#include <linux/capability.h>
#include <linux/perf_event.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "check.h"
#include "watchdog.h"
#include "why.h"

/* The kernel gives its first namespaces these inodes. */
#define FIRST_PID_NAMESPACE	0xeffffffc
#define FIRST_USER_NAMESPACE	0xeffffffd

#define SYSCTLS		"/proc/sys/kernel"
#define PARANOID	"sysctl kernel.perf_event_paranoid"

enum scope { OWN_USER_CODE, OWN_KERNEL_CODE, WHOLE_CPU };

static struct obstacle *obstacles, **tail = &obstacles;

static void add(const char *word, struct problem *problem)
{
	if (!problem)
		return;
	*tail = allocate(1, sizeof(**tail));
	**tail = (struct obstacle){ word, problem, NULL };
	tail = &(*tail)->next;
}

static bool is_nested(const char *kind, ino_t first)
{
	struct stat status;

	return !stat(format("/proc/self/ns/%s", kind), &status) && status.st_ino != first;
}

/* Whether we are in one other than the machine's own. */
bool in_pid_namespace(void)
{
	return is_nested("pid", FIRST_PID_NAMESPACE);
}

static int paranoia(void)
{
	return atoi(read_text(SYSCTLS "/perf_event_paranoid") ?: "0");
}

/* Return the errno with which perf's core denies us an event of that @scope, or 0. */
static int denial_of(enum scope scope)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE,
		.size = sizeof(attr),
		.config = PERF_COUNT_SW_DUMMY,
		.disabled = 1,
		.exclude_kernel = scope != OWN_KERNEL_CODE,
	};
	int fd = syscall(SYS_perf_event_open, &attr, scope == WHOLE_CPU ? -1 : 0,
			 scope == WHOLE_CPU ? sched_getcpu() : -1, -1, PERF_FLAG_FD_CLOEXEC);

	if (fd < 0)
		return errno == EACCES || errno == EPERM || errno == ENOSYS ? errno : 0;
	close(fd);
	return 0;
}

/* A seccomp filter gives EPERM or ENOSYS, before anything else is asked. */
static bool is_paranoia(int error, int allowed)
{
	return error == EACCES && paranoia() > allowed;
}

/* Note and return why perf's core denies us even our own user code, or return NULL. */
struct problem *explain_denial(void)
{
	int error = denial_of(OWN_USER_CODE);

	if (!error)
		return NULL;
	if (is_paranoia(error, 2))
		return problem("denied", NULL,
			       format("perf_event_paranoid is %d, which keeps ordinary users from "
				      "perf events", paranoia()),
			       "Run as root, or let users trace their own programs. Under KASLR, "
			       "most tracers before Armv9 need 1 in place of this 2:\n"
			       PARANOID "=2");
	return problem("denied", NULL, "A security policy forbids perf_event_open",
		       "Run outside the container, or allow the call in its seccomp or SELinux "
		       "rules.");
}

static struct problem *explain_scope(enum scope scope, int allowed, const char *what)
{
	int error = denial_of(scope);

	if (!error)
		return NULL;
	if (!is_paranoia(error, allowed))
		return problem("denied", NULL, format("A security policy keeps you from %s", what),
			       "Allow it in the SELinux or other security rules.");
	return problem("denied", NULL,
		       format("perf_event_paranoid is %d, which keeps you from %s", paranoia(),
			      what),
		       format("Run with CAP_PERFMON, or allow it to all users, as root:\n"
			      PARANOID "=%d", allowed));
}

/* Only a capability in the first user namespace counts. */
static bool may_lock_any_amount(void)
{
	struct __user_cap_header_struct header = { _LINUX_CAPABILITY_VERSION_3, 0 };
	struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3] = {};

	syscall(SYS_capget, &header, sets);
	return sets[CAP_TO_INDEX(CAP_IPC_LOCK)].effective & CAP_TO_MASK(CAP_IPC_LOCK) &&
	       !is_nested("user", FIRST_USER_NAMESPACE);
}

static struct problem *explain_locked_memory(void)
{
	uint64_t each = read_number(SYSCTLS "/perf_event_mlock_kb"), own;
	long cpus = sysconf(_SC_NPROCESSORS_ONLN);
	struct rlimit limit;

	if (getrlimit(RLIMIT_MEMLOCK, &limit) || limit.rlim_cur == RLIM_INFINITY ||
	    !exists(SYSCTLS "/perf_event_mlock_kb") || paranoia() < 0 || may_lock_any_amount())
		return NULL;
	own = limit.rlim_cur / 1024;
	return problem("denied", NULL,
		       format("Your buffers may take %" PRIu64 " KiB of locked memory, and more "
			      "fails with \"Permission error mapping pages\". That is %" PRIu64
			      " KiB of ulimit -l, and %" PRIu64 " KiB for each of %ld CPUs, which "
			      "all your recordings share", own + each * cpus, own, each, cpus),
		       "Give perf a smaller -m, or use --per-thread, which has buffers for each "
		       "thread and not for each CPU. Or raise ulimit -l, or the sysctl "
		       "kernel.perf_event_mlock_kb.");
}

static void add_rights(void)
{
	struct problem *denial = explain_denial();

	add("no_events", denial);
	if (denial)
		return;
	add("no_kernel", explain_scope(OWN_KERNEL_CODE, 1, "tracing the kernel, as //k does"));
	add("no_whole_cpus", explain_scope(WHOLE_CPU, 0, "tracing whole CPUs, as -a and -C do"));
	add("locked_memory", explain_locked_memory());
}

/* Return why the driver's file gave @error, if a missing driver is not the reason. */
static struct problem *explain_no_file(int error)
{
	if (error != ENOENT)
		return problem("no list", NULL,
			       format(ENTRIES " cannot be read: %s", strerror(error)),
			       "Run outside the container, or allow it in the security rules.");
	if (!exists("/proc/driver"))
		return problem("no list", NULL, "/proc is not mounted, or shows only processes",
			       "Mount it, without subset=pid.");
	if (graph.driver == DRIVER_CS_ETM)
		return problem("no list", NULL,
			       "The cs_etm module that is loaded is older than this program, and "
			       "keeps no list",
			       "See dmesg. To load the one that is installed, as root:\n"
			       "rmmod cs_etm\nmodprobe cs_etm");
	return NULL;
}

static struct problem *explain_no_components(void)
{
	bool has_tracer = false, has_sink = false;

	for_each_component(component) {
		has_tracer |= component->state == STATE_READY && component->kind == KIND_TRACER;
		has_sink |= component->state == STATE_READY && is_sink(component);
	}
	if (has_tracer && has_sink)
		return NULL;
	return problem("no nodes", NULL,
		       format("The driver has found no %s", has_tracer ? "sink" : "tracer"),
		       format("Run cs-etm check, which says what the %s lacks.", firmware_name()));
}

static void add_driver(int error)
{
	struct problem *no_file = error ? explain_no_file(error) : NULL;

	add("no_list", no_file);
	if (graph.driver == DRIVER_CS_ETM) {
		add("no_components", explain_no_components());
	} else if (!exists("/sys/bus")) {
		add("no_sysfs", problem("no sysfs", NULL,
					"sysfs is not mounted, and perf finds the cs_etm event there",
					"Mount it on /sys. It may be read-only."));
	} else if (error) {
		add("in_tree", explain_in_tree_driver());
		add("no_module", explain_no_module());
	}
}

/* Note them as problems, once, and return the first or NULL. @error is that of reading ENTRIES. */
const struct obstacle *find_obstacles(int error)
{
	watchdog_step("asking perf's core what it allows");
	add_driver(error);
	add_rights();
	return obstacles;
}

/* The same for what may have made an event for user code fail with @refusal, an errno. */
void find_obstacles_to(int refusal, int error)
{
	watchdog_step("asking perf's core what it allows");
	add_driver(error);
	if (explain_denial())
		return;
	if (refusal == EPERM)
		explain_locked_memory();
	else if (refusal == EACCES)
		problem("denied", NULL, "The process is another user's, or has changed its rights",
			"Run as root, or with CAP_PERFMON.");
	else if (refusal == EMFILE)
		problem("denied", NULL, "Each thread needs a file descriptor for each CPU",
			"Raise the hard limit, which ulimit -Hn shows.");
	else if (refusal == EBUSY)
		problem("in use", NULL, "Another recording has that task",
			"End it first. A tracer serves one recording at a time.");
}
