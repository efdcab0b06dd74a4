/* SPDX-License-Identifier: GPL-2.0 */
/* Text and files. The program is short-lived, so what these return is never freed. */
#ifndef UTIL_H
#define UTIL_H

#include <sched.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define PRINTF(n)	__attribute__((format(printf, n, (n) + 1)))
#define ARRAY_SIZE(a)	(sizeof(a) / sizeof(*(a)))

#define DEVICES	"/sys/bus/coresight/devices"
#define PMU	"/sys/bus/event_source/devices/cs_etm"
#define CPUS	"/sys/devices/system/cpu"

#define ACPI_DEVICES	"/sys/bus/acpi/devices"

#define STATE_DIRECTORY	"/var/lib/cs-etm"

/* The exit status. Scripts rely on these values. */
enum status {
	STATUS_OK = 0,
	STATUS_PROBLEMS = 1,
	STATUS_NO_TRACE = 2,
	STATUS_ERROR = 3,
};

void *allocate(size_t count, size_t size);
void *grow(void *array, size_t count, size_t size);

PRINTF(1) char *format(const char *fmt, ...);
PRINTF(1) _Noreturn void die(const char *fmt, ...);
PRINTF(1) void tell(const char *fmt, ...);
PRINTF(3) void append(char **text, const char *separator, const char *fmt, ...);
bool starts_with(const char *text, const char *prefix);
bool has_word(const char *text, const char *word);
bool parse_cpus(const char *list, cpu_set_t *set);

char *read_file(const char *path, size_t *size);
PRINTF(1) char *read_text(const char *fmt, ...);
PRINTF(1) uint64_t read_number(const char *fmt, ...);
PRINTF(1) bool exists(const char *fmt, ...);
PRINTF(1) char *resolve(const char *fmt, ...);
PRINTF(1) char *link_target(const char *fmt, ...);
PRINTF(1) char **list_directory(const char *fmt, ...);
void make_state_directory(void);
char *output_of(const char *command, int *status);

const char *kernel_release(void);
bool kernel_is_32_bit(void);
const void *own_vdso(size_t *size);
bool uses_acpi(void);
const char *firmware_name(void);

#endif
