/* SPDX-License-Identifier: GPL-2.0 */
/* cs-etm recorder: running the flight recorder, and reading what it has kept. */
#ifndef CRASH_H
#define CRASH_H

#include "../recorder/uapi.h"
#include "decode/decode.h"

#define RECORDER_DEVICE	"/dev/" CS_RECORDER_DEVICE
#define SAVED_CRASHES	STATE_DIRECTORY

/* A CPU's bytes, with no frames, oldest first. They begin with a synchronisation. */
struct stream {
	const uint8_t *bytes;
	size_t size;
};

/**
 * struct crash_cpu - one CPU of a run
 * @described: as the region has it
 * @tracer: for a decoder
 * @state: enum cs_crash_state, or 0
 * @stream: its trace, once crash_read_trace() has run
 * @flaw: why @stream is empty, or NULL
 * @is_interrupted: its trace ends in the interrupt that stopped it
 * @is_unsealed: the newest part of its trace is left out, since nothing tells where that ends
 */
struct crash_cpu {
	const struct cs_crash_cpu *described;
	struct tracer tracer;
	uint32_t state;
	struct stream stream;
	const char *flaw;
	bool is_interrupted, is_unsealed;
};

/* A symbol of a module. */
struct module_symbol {
	uint64_t address;
	const char *module;
};

/**
 * struct crash - a run of the recorder
 * @name: of where it is from, for messages
 * @bytes: the region, and then the pages that it had no room for
 * @size: of those
 * @flaw: why nothing more is valid, or NULL
 * @is_empty: that is because there has been no run
 * @header: in @bytes
 * @sinks: likewise
 * @end: all zeros if the run has not ended, or has ended in a reset
 * @cpus: in the order of their numbers
 * @module_symbols: sorted, once crash_read_code() has run
 * @is_damaged: something has been left out, and the user has been told
 */
struct crash {
	const char *name;
	const uint8_t *bytes;
	size_t size;
	const char *flaw;
	bool is_empty;

	const struct cs_crash_header *header;
	const struct cs_crash_sink *sinks;
	struct cs_crash_end end;
	DECLARE_ARRAY(struct crash_cpu, cpus);
	DECLARE_ARRAY(struct module_symbol, module_symbols);
	bool is_damaged;
};

/**
 * struct showing - what cs-etm recorder show is asked for
 * @input: a saved crash, or NULL
 * @save: where to save the crash, or NULL
 * @timeline: where to write one, or NULL
 * @snapshot: likewise
 * @branches: how many of each CPU's to print
 * @has_addresses: print those too
 */
struct showing {
	const char *input, *save, *timeline, *snapshot;
	size_t branches;
	bool has_addresses;
};

static inline bool crash_is_orderly(const struct crash *crash)
{
	return !crash->flaw && crash->end.cause >= CS_CRASH_STOP;
}

/* region.c */
struct crash *crash_parse(const char *name, const void *bytes, size_t size);
uint32_t crash_crc(const struct crash *crash, const void *bytes, size_t size);
const char *crash_summary(const struct crash *crash);
const char *crash_state_text(uint32_t state);
const char *date_text(uint64_t nanoseconds, const char *form);

/* streams.c */
void crash_read_trace(struct crash *crash);
struct stream stream_tail(struct stream stream, size_t size);
struct recording *crash_recording(const struct crash *crash, const struct crash_cpu *only,
				  size_t tail);

/* code.c */
struct image *crash_read_code(struct crash *crash);
const char *crash_module_at(const struct crash *crash, uint64_t address);

/* store.c */
int recorder_device(struct cs_recorder_status *status, bool is_needed);
struct crash *crash_in_region(int fd, const struct cs_recorder_status *status);
struct crash *crash_in_file(const char *path);
char **saved_crashes(void);
bool write_file(const char *path, const void *bytes, size_t size);
bool crash_keep(const struct crash *crash);
bool keep_spills(const struct cs_crash_spill *spills, size_t count);

/* control.c */
enum status recorder_start(const char *sink, bool discards);
enum status recorder_stop(void);
enum status recorder_status(void);

/* branches.c */
bool print_last_branches(const struct crash *crash, const struct crash_cpu *cpu,
			 const struct showing *showing);

/* snapshot.c */
void write_snapshot(const struct crash *crash, const struct image *kernel, const char *directory);

/* show.c */
enum status recorder_show(const struct showing *showing);

/* command.c */
void recorder_command(int argc, char **argv, void (*help)(void));

#endif
