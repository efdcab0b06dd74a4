/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
/*
 * The flight recorder's device, and the format of its region. Documentation/recorder.md explains
 * both. The module and the cs-etm tool share this file.
 *
 *	header, CPUs, sinks | end, unsaved, states, seals | slots | pages | each sink's trace
 *
 * All is little-endian. Each checksum is a CRC-32 with the highest bit first and no inversion. That
 * of the header starts from 0, and covers the rest of the first part. Any other starts from the low
 * half of the header's ID, so that nothing which an earlier run has left can pass. A structure that
 * begins with a checksum is absent while it is all zeros.
 */
#ifndef CS_RECORDER_UAPI_H
#define CS_RECORDER_UAPI_H

#include <linux/ioctl.h>
#include <linux/types.h>

#define CS_RECORDER_DEVICE	"cs_etm_recorder"
#define CS_RECORDER_REGION	"cs_etm"

#define CS_CRASH_MAGIC		"CSETMREC"
#define CS_CRASH_VERSION	1
#define CS_CRASH_PAGE		4096

/* The CPUs and the sinks follow it. Each offset counts from the start of the region. */
struct cs_crash_header {
	char magic[8];
	__u32 version, crc;
	__u64 id;		/* random */
	__u64 address, size;	/* of the region */
	__u64 began;		/* in nanoseconds since 1970 */
	__u64 kernel_offset;	/* from the addresses in vmlinux */
	__u32 counter_hz;	/* of the CPUs' own counter */
	__u32 nr_cpus, nr_sinks, nr_slots;
	__u32 end, states, seals, slots, pages;	/* offsets */
	char release[68];
};

struct cs_crash_cpu {
	__u32 cpu;
	__u32 sink;		/* an index */
	__u32 trctraceidr, trcconfigr, trcauthstatus, trcdevarch;
	__u32 trcidr[14];
};

struct cs_crash_sink {
	char name[24];
	char parent[40];	/* the name of its device, which does not depend on probing */
	__u32 offset, size;	/* of its trace */
	__u32 is_raw;		/* the trace has no frames */
	__u32 is_copied;	/* the trace gets here only when the run ends */
};

enum cs_crash_cause { CS_CRASH_PANIC = 1, CS_CRASH_OOPS, CS_CRASH_STOP, CS_CRASH_SHUTDOWN };

/* How the run has ended. It is absent while the recorder runs, and after a sudden reset. */
struct cs_crash_end {
	__u32 crc;
	__u32 cause;
	__u64 time;		/* in nanoseconds since 1970 */
	__u32 cpu, pid;
	char comm[16];
	char message[216];	/* the kernel's first */
};

/*
 * At the offset states, a word counts the pages of code that there was no room for. Then one for
 * each CPU says what that was doing when the run ended. These words have no checksum.
 */
enum cs_crash_state {
	CS_CRASH_TRACED = 1,
	CS_CRASH_SHARED,	/* traced, into a sink that another recording had too */
	CS_CRASH_IDLE,		/* powered down */
	CS_CRASH_LENT,		/* another recording had its tracer */
	CS_CRASH_DISPLACED,	/* another recording had its sink, or a link */
	CS_CRASH_OFFLINE,
	CS_CRASH_SUSPENDED,
	CS_CRASH_FAILED,
};

enum cs_crash_phase {
	CS_CRASH_RUNNING = 1,	/* the sink was capturing */
	CS_CRASH_LEFT,		/* the same, and a later kernel found that it had been reset */
	CS_CRASH_SEALED,	/* the sink has stopped, and the rest is valid */
};

/* What a sink has come to. It is absent if the sink has no trace. */
struct cs_crash_seal {
	__u32 crc;
	__u32 phase;
	__u32 head;		/* the offset after the newest byte */
	__u32 wrapped;		/* the bytes from @head on are trace too */
	__u32 trace_crc;	/* of the bytes that are trace, in the order of their offsets */
	__s32 interrupted;	/* the CPU that was interrupted to stop the sink, or -1 */
};

enum cs_crash_content { CS_CRASH_CODE = 1, CS_CRASH_SYMBOLS };

/* What the page with the same index holds. Symbols are whole lines, as in /proc/kallsyms. */
struct cs_crash_slot {
	__u32 crc;		/* of the next two, and then of the page */
	__u32 content;
	__u64 address;		/* of code */
};

/* A page for which the region has no room. */
struct cs_crash_spill {
	struct cs_crash_slot slot;
	__u8 page[CS_CRASH_PAGE];
};

struct cs_recorder_status {
	__u64 address, size;	/* of the region; both 0 if there is none */
	__u32 is_running;
	__u32 knows_reserve_mem;	/* the kernel has that parameter */
};

struct cs_recorder_start {
	__u64 text, text_end;		/* the kernel's _stext and _etext */
	__u64 symbols, nr_symbol_pages;	/* the kernel's, which are ready for their slots */
	__u64 spill, nr_spills;		/* room for so many; afterwards, how many there are */
	__u32 sink_id;			/* or 0 for each CPU's default */
	__u32 discards;			/* a crash in the region may be overwritten */
};

#define CS_RECORDER_STATUS	_IOR('c', 0xe0, struct cs_recorder_status)
#define CS_RECORDER_START	_IOWR('c', 0xe1, struct cs_recorder_start)
#define CS_RECORDER_STOP	_IO('c', 0xe2)

#endif
