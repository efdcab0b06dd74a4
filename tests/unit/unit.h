/* SPDX-License-Identifier: GPL-2.0 */
/* What the unit tests share. A test that fails says why and exits. */

#ifndef UNIT_H
#define UNIT_H

#include <stddef.h>

#include "lib/demux.h"

#define CHECK(condition) \
	((condition) ? (void)0 : check_failed(__FILE__, __LINE__, #condition))

struct bytes {
	u8 *at;
	size_t size;
};

/* main.c */
_Noreturn void check_failed(const char *file, int line, const char *condition);

/* Return the next number of the seeded sequence, below @limit. */
unsigned long below(unsigned long limit);

void append(struct bytes *bytes, const void *data, size_t size);

/* Return the whole frames in the file at @path, for the caller to free. */
struct bytes read_file(const char *path);

/* Make a ring of random bytes, each page an allocation of its own, and free one. */
struct cs_ring make_ring(unsigned long nr_pages);
void free_ring(struct cs_ring *ring);

/* Return a copy of the @size bytes at @pos, for the caller to free. */
u8 *copy_ring(const struct cs_ring *ring, unsigned long pos, unsigned long size);

/* judge.c: have OpenCSD split @frames into @sources, by ID; and free those. */
void deformat(const u8 *frames, size_t size, struct bytes sources[CS_NR_IDS]);
void free_sources(struct bytes sources[CS_NR_IDS]);

/* Each runs one round. */
void test_demux(void);
void test_demux_short_of_room(void);
void test_demux_sealed(void);
void test_demux_overwriting(void);
void test_demux_seen(void);
void test_mark(void);
void test_trim(void);
void test_ring(void);
void test_snapshot(void);
void test_path(void);
void test_trace_ids(void);
void test_etm3_view(void);
void test_etm3_scan(void);
void test_etm4_config(void);
void test_etm4_errata(void);
void test_etm4_strobe(void);
void test_etm4_view(void);
void test_etm4_scan(void);

/* Sort the frames in the file at @path, and return how many sources they hold. */
unsigned int demux_capture(const char *path);

/* Search what @trace_id sent there, as one of etm3.c's tracers. Returns how many places were tried. */
unsigned int scan_capture(const char *path, u8 trace_id, unsigned int tracer, u32 etmcr);

#endif
