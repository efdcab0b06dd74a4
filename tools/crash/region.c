// SPDX-License-Identifier: GPL-2.0
/* Checking a region's header, and saying how its run has ended. Any byte of it may be wrong. */
#include <inttypes.h>
#include <time.h>

#include "crash/crash.h"
#include "text.h"

/* libiberty's header clashes with the C library's. */
unsigned int xcrc32(const unsigned char *bytes, int size, unsigned int crc);

#define MAX_REGION	(1 << 30)

#define TRCDEVARCH_IS_ETE(devarch)	(((devarch) & 0xffff) == 0x5a13)

/* Return the checksum that @size @bytes have in the run of @crash. */
uint32_t crash_crc(const struct crash *crash, const void *bytes, size_t size)
{
	return xcrc32(bytes, size, crash->header->id);
}

static bool fits(const struct cs_crash_header *header, uint64_t offset, uint64_t count, size_t each,
		 size_t alignment)
{
	return offset % alignment == 0 && offset + count * each <= header->size;
}

static bool has_sound_layout(const struct crash *crash, const struct cs_crash_cpu *cpus)
{
	const struct cs_crash_header *header = crash->header;

	for (uint32_t n = 0; n < header->nr_cpus; n++)
		if (cpus[n].sink >= header->nr_sinks || cpus[n].cpu >= MAX_CPUS ||
		    (n && cpus[n].cpu <= cpus[n - 1].cpu))
			return false;
	for (uint32_t n = 0; n < header->nr_sinks; n++)
		if (!fits(header, crash->sinks[n].offset, crash->sinks[n].size, 1, 1))
			return false;
	return header->nr_cpus && fits(header, header->end, 1, sizeof(crash->end), 1) &&
	       fits(header, header->states, header->nr_cpus + 1ULL, sizeof(uint32_t), 4) &&
	       fits(header, header->seals, header->nr_sinks, sizeof(struct cs_crash_seal), 4) &&
	       fits(header, header->slots, header->nr_slots, sizeof(struct cs_crash_slot), 8) &&
	       fits(header, header->pages, header->nr_slots, CS_CRASH_PAGE, 1);
}

static const char *check_header(struct crash *crash)
{
	const struct cs_crash_header *header = crash->header;
	const struct cs_crash_cpu *cpus = (const void *)(header + 1);
	size_t from = offsetof(struct cs_crash_header, id);
	uint64_t to;

	crash->is_empty = crash->size < sizeof(*header) ||
			  memcmp(header->magic, CS_CRASH_MAGIC, sizeof(header->magic));
	if (crash->is_empty)
		return "has no recording of the flight recorder";
	if (header->version != CS_CRASH_VERSION)
		return format("has a recording in version %u of the format, and this cs-etm knows "
			      "version %d", header->version, CS_CRASH_VERSION);
	to = sizeof(*header) + (uint64_t)header->nr_cpus * sizeof(*cpus) +
	     (uint64_t)header->nr_sinks * sizeof(*crash->sinks);
	if (to > crash->size || to > MAX_REGION ||
	    header->crc != xcrc32(crash->bytes + from, to - from, 0))
		return "has a recording whose header is damaged";
	if (header->size > crash->size)
		return format("is cut off: it has %zu of %llu bytes", crash->size, header->size);
	crash->sinks = (const void *)(cpus + header->nr_cpus);
	return header->size <= MAX_REGION && has_sound_layout(crash, cpus) ? NULL :
	       "has a recording whose header makes no sense";
}

static void read_end(struct crash *crash)
{
	static const struct cs_crash_end absent;
	struct cs_crash_end *end = &crash->end;

	memcpy(end, crash->bytes + crash->header->end, sizeof(*end));
	if (memcmp(end, &absent, sizeof(*end)) &&
	    (end->crc != crash_crc(crash, &end->cause, sizeof(*end) - sizeof(end->crc)) ||
	     end->cause > CS_CRASH_SHUTDOWN)) {
		crash->is_damaged = true;
		*end = absent;
	}
}

static struct tracer tracer_of(const struct cs_crash_cpu *cpu)
{
	return (struct tracer){
		.protocol = TRCDEVARCH_IS_ETE(cpu->trcdevarch) ? PROTOCOL_ETE : PROTOCOL_ETM4,
		.cpu = cpu->cpu,
		.id = cpu->trctraceidr & 0x7f,
		.registers = {
			cpu->trcconfigr, cpu->trctraceidr, cpu->trcidr[0], cpu->trcidr[1],
			cpu->trcidr[2], cpu->trcidr[8], cpu->trcauthstatus, cpu->trcdevarch,
		},
	};
}

/* Return what the @size @bytes hold, which have to last. If that is no run, it has a flaw. */
struct crash *crash_parse(const char *name, const void *bytes, size_t size)
{
	struct crash *crash = allocate(1, sizeof(*crash));
	const struct cs_crash_cpu *cpus;
	const uint32_t *states;

	*crash = (struct crash){ .name = name, .bytes = bytes, .size = size, .header = bytes };
	crash->flaw = check_header(crash);
	if (crash->flaw)
		return crash;
	read_end(crash);
	cpus = (const void *)(crash->header + 1);
	states = (const void *)(crash->bytes + crash->header->states);
	for (uint32_t n = 0; n < crash->header->nr_cpus; n++)
		*PUSH(crash->cpus) = (struct crash_cpu){
			.described = &cpus[n], .tracer = tracer_of(&cpus[n]),
			.state = states[1 + n],
		};
	return crash;
}

/* Return the local time that is so many @nanoseconds after 1970, in that @form of strftime(). */
const char *date_text(uint64_t nanoseconds, const char *form)
{
	time_t seconds = nanoseconds / 1000000000;
	char *text = allocate(64, 1);
	struct tm parts;

	if (localtime_r(&seconds, &parts))
		strftime(text, 64, form, &parts);
	return text;
}

/* Return how the run of @crash, which has no flaw and is not under way, has ended. */
const char *crash_summary(const struct crash *crash)
{
	const struct cs_crash_end *end = &crash->end;
	const char *when = date_text(end->time, "%F %T %Z");
	char *message = format("%.*s", (int)sizeof(end->message), end->message);

	message[strcspn(message, "\n")] = '\0';
	if (end->cause == CS_CRASH_STOP)
		return format("The recorder was stopped at %s", when);
	if (end->cause == CS_CRASH_SHUTDOWN)
		return format("The machine shut down at %s", when);
	if (!end->cause)
		return format("%s, some time after %s", crash->is_damaged ?
			      "The record of how the run ended is damaged. It ended" :
			      "The machine was reset with no panic",
			      date_text(crash->header->began, "%F %T %Z"));
	return format("%s on CPU%u at %s, in task %u (%s): %s",
		      end->cause == CS_CRASH_PANIC ? "Panic" : "Oops", end->cpu, when, end->pid,
		      printable(format("%.*s", (int)sizeof(end->comm), end->comm)),
		      printable(message));
}

/* Return what a CPU's @state means, to follow "is" or "was". */
const char *crash_state_text(uint32_t state)
{
	static const char *const texts[] = {
		[CS_CRASH_TRACED] = "traced",
		[CS_CRASH_SHARED] = "traced, through a sink that another recording uses too",
		[CS_CRASH_IDLE] = "idle",
		[CS_CRASH_LENT] = "not traced: its tracer is lent to another recording",
		[CS_CRASH_DISPLACED] = "not traced: its ETF, or a sink that a trigger may stop, is "
				       "in use by another recording",
		[CS_CRASH_OFFLINE] = "offline",
		[CS_CRASH_SUSPENDED] = "not traced, because of a suspend",
		[CS_CRASH_FAILED] = "not traced, because of a fault that the kernel's log names",
	};

	return state && state < ARRAY_SIZE(texts) ? texts[state] : "in an unknown state";
}
