// SPDX-License-Identifier: GPL-2.0
/* Writing a run in Arm's snapshot format, which OpenCSD's trc_pkt_lister reads. */
#include <errno.h>
#include <inttypes.h>
#include <sys/stat.h>

#include "crash/crash.h"

static void put(const char *directory, const char *name, const void *bytes, size_t size)
{
	const char *path = format("%s/%s", directory, name);

	if (!write_file(path, bytes, size))
		die("cannot write %s: %m", path);
}

static void put_text(const char *directory, const char *name, const char *text)
{
	put(directory, name, format("%s\n", text), strlen(text) + 1);
}

/* Returns the sections that tell a core where the code is. */
static const char *put_code(const char *directory, const struct image *kernel)
{
	char *dumps = NULL;

	for_each(segment, kernel->segments) {
		size_t n = segment - kernel->segments.at;

		put(directory, format("code%zu.bin", n), segment->bytes, segment->size);
		append(&dumps, "\n\n", "[dump%zu]\nfile=code%zu.bin\naddress=0x%" PRIx64
		       "\nlength=0x%" PRIx64, n, n, segment->start, segment->size);
	}
	return dumps ?: "";
}

static void put_cpu(const char *directory, const struct crash_cpu *cpu, const char *dumps)
{
	const struct cs_crash_cpu *regs = cpu->described;
	bool is_ete = cpu->tracer.protocol == PROTOCOL_ETE;
	unsigned int n = regs->cpu;
	char *ids = NULL;

	for (unsigned int i = 0; i < ARRAY_SIZE(regs->trcidr); i++)
		append(&ids, "\n", "TRCIDR%u=0x%x", i, regs->trcidr[i]);
	put_text(directory, format("cpu%u.ini", n),
		 format("[device]\nname=cpu%u\nclass=core\ntype=%s\n\n[regs]\n\n%s", n,
			is_ete ? "ARM-AA64" : "ARMv8-A", dumps));
	put_text(directory, format("etm%u.ini", n),
		 format("[device]\nname=etm%u\nclass=trace_source\ntype=%s\n\n[regs]\n"
			"TRCCONFIGR=0x%x\n"
			"TRCTRACEIDR=0x%x\nTRCAUTHSTATUS=0x%x\nTRCDEVARCH=0x%x\n%s", n,
			is_ete ? "ETE" : "ETM4", regs->trcconfigr, regs->trctraceidr,
			regs->trcauthstatus, regs->trcdevarch, ids));
	put(directory, format("cpu%u.bin", n), cpu->stream.bytes, cpu->stream.size);
}

/* Write each CPU of @crash that has trace, as a buffer called cpuN, or end the program. */
void write_snapshot(const struct crash *crash, const struct image *kernel, const char *directory)
{
	char *devices = NULL, *names = NULL, *buffers = NULL, *sources = NULL, *cores = NULL;
	const char *dumps;

	if (mkdir(directory, 0700) && (errno != EEXIST || *list_directory("%s", directory)))
		die("cannot make the directory %s: %m", directory);
	dumps = put_code(directory, kernel);
	for_each(cpu, crash->cpus) {
		unsigned int n = cpu->tracer.cpu;

		if (!cpu->stream.size)
			continue;
		put_cpu(directory, cpu, dumps);
		append(&devices, "\n", "device%u=cpu%u.ini\ndevice%u=etm%u.ini", 2 * n, n,
		       2 * n + 1, n);
		append(&names, ",", "buffer%u", n);
		append(&buffers, "\n\n",
		       "[buffer%u]\nname=cpu%u\nfile=cpu%u.bin\nformat=source_data", n,
		       n, n);
		append(&sources, "\n", "etm%u=cpu%u", n, n);
		append(&cores, "\n", "cpu%u=etm%u", n, n);
	}
	put_text(directory, "trace.ini",
		 format("[trace_buffers]\nbuffers=%s\n\n%s\n\n[source_buffers]\n%s\n\n"
			"[core_trace_sources]\n%s", names, buffers, sources, cores));
	put_text(directory, "snapshot.ini",
		 format("[snapshot]\nversion=1.0\n\n[device_list]\n%s\n\n"
			"[trace]\nmetadata=trace.ini", devices));
	tell("wrote %s: read it with trc_pkt_lister -ss_dir %s -src_name cpuN -decode", directory,
	     directory);
}
