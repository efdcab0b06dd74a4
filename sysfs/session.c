// SPDX-License-Identifier: GPL-2.0
/*
 * The sessions that sysfs opens. Each traces all that one CPU runs, as perf would for a
 * snapshot of that CPU, and has the tracer to itself meanwhile.
 *
 * Unless it says otherwise, each function may sleep and needs cs_sysfs_mutex.
 */
#include <linux/log2.h>
#include <linux/slab.h>
#include <asm/virt.h>

#include "device/log.h"
#include "sysfs/sysfs.h"
#include "trace/cpu.h"

/* What sysfs has on each CPU. */
struct cs_sysfs_cpu {
	struct cs_cpu_trace trace;	/* runs while there is a session and the CPU is online */
	struct cs_filters filters;	/* none */
	struct cs_session *session;
	struct cs_buffer *buffer;	/* keeps the sink set up */
	struct cs_sysfs_buf *buf;	/* changes only while @trace is stopped */
};

DEFINE_MUTEX(cs_sysfs_mutex);	/* see sysfs.h */
static DEFINE_PER_CPU(struct cs_sysfs_cpu, sysfs_cpus);

/* Return an empty buffer that keeps @limit bytes, or NULL after saying why. Needs no lock. */
struct cs_sysfs_buf *cs_sysfs_buf_create(size_t limit)
{
	const gfp_t gfp = GFP_KERNEL | __GFP_NOWARN | __GFP_RETRY_MAYFAIL;
	unsigned long size = roundup_pow_of_two(max(limit, PAGE_SIZE));
	struct cs_sysfs_buf *buf = kvmalloc(struct_size(buf, pages, size / PAGE_SIZE), gfp);
	void *memory = buf ? kvmalloc(size, gfp) : NULL;

	if (!memory) {
		kvfree(buf);
		cs_refuse(-ENOMEM, CS_NO_MEMORY, "there is no memory for a buffer_size of %#zx",
			  limit);
		return NULL;
	}

	buf->ring = (struct cs_ring){ buf->pages, size, CS_MODE_OVERWRITE };
	buf->head = 0;
	buf->limit = limit;
	for (unsigned long i = 0; i < size / PAGE_SIZE; i++)
		buf->pages[i] = memory + i * PAGE_SIZE;
	return buf;
}

/* Free @buf, which may be NULL, and which no session fills. Needs no lock. */
void cs_sysfs_buf_destroy(struct cs_sysfs_buf *buf)
{
	if (buf)
		kvfree(buf->pages[0]);
	kvfree(buf);
}

static struct cs_buffer *cs_sysfs_output_begin(struct cs_cpu_trace *trace, struct cs_space *space)
{
	struct cs_sysfs_cpu *cpu = container_of(trace, struct cs_sysfs_cpu, trace);

	*space = (struct cs_space){ &cpu->buf->ring, cpu->buf->head, LONG_MAX, LONG_MAX };
	return cpu->buffer;
}

/* The bytes that sysfs hands over have no place for a flag, so only the sink counts a gap. */
static bool cs_sysfs_output_end(struct cs_cpu_trace *trace, const struct cs_record *record)
{
	container_of(trace, struct cs_sysfs_cpu, trace)->buf->head += record->size;
	return true;
}

static const struct cs_output_ops output_ops = {
	.begin = cs_sysfs_output_begin,
	.end = cs_sysfs_output_end,
};

/* Start this CPU's session, unless it runs. If @result is not NULL, put 0 or an error there. */
static void cs_sysfs_start_local(void *result)
{
	struct cs_sysfs_cpu *cpu = this_cpu_ptr(&sysfs_cpus);

	if (cs_cpu_trace_is_started(&cpu->trace))
		return;
	cs_cpu_trace_enable_path(&cpu->trace, cs_session_path(cpu->session, cpu->trace.cpu));
	cs_cpu_trace_start(&cpu->trace, &cpu->filters);
	if (result && cpu->trace.state != CS_CPU_TRACING)
		*(int *)result = cs_cpu_trace_has_path(&cpu->trace) ? -EIO : -EBUSY;
}

static void cs_sysfs_stop_local(void *unused)
{
	struct cs_cpu_trace *trace = this_cpu_ptr(&sysfs_cpus.trace);

	cs_cpu_trace_stop(trace);
	cs_cpu_trace_disable_path(trace);
}

/* The swap takes one interrupt, so nothing that user space executes is missed. */
static void cs_sysfs_redirect_local(void *buf)
{
	struct cs_sysfs_cpu *cpu = this_cpu_ptr(&sysfs_cpus);
	bool was_started = cs_cpu_trace_is_started(&cpu->trace);

	cs_cpu_trace_stop(&cpu->trace);
	cpu->buf = buf;
	if (was_started)
		cs_cpu_trace_start(&cpu->trace, &cpu->filters);
}

/* Trace @source, which has no sysfs session, through @sink into @buf; or say why not. */
int cs_sysfs_session_open(struct cs_source *source, struct cs_sink *sink, struct cs_sysfs_buf *buf)
{
	const struct cs_session_params params = {
		.cpu = source->cpu,
		.sink_id = cs_sink_id(sink),
		.exclusive = true,
		.options = { .el0 = true, .el1 = true, .el2 = is_kernel_in_hyp_mode() },
	};
	struct cs_sysfs_cpu *cpu = per_cpu_ptr(&sysfs_cpus, source->cpu);
	/* Each record brings its own ring. No sink writes straight into one that overwrites. */
	const struct cs_ring any_ring = { .mode = CS_MODE_OVERWRITE };
	struct cs_session *session;
	int err = 0;

	/* A CPU that begins to leave after this check waits for cs_sysfs_mutex. */
	lockdep_assert_held(&cs_sysfs_mutex);
	scoped_guard(mutex, &cs_mutex)
		if (!cs_cpu_is_online(source->cpu))
			return cs_refuse_offline(&source->csdev);
	session = cs_session_create_powered(&params);
	if (IS_ERR(session))
		return PTR_ERR(session);
	cpu->buffer = cs_buffer_create(session, &any_ring, NULL);
	if (!cpu->buffer) {
		cs_session_put_powered(session);
		return -ENOMEM;
	}
	cpu->session = session;
	cpu->buf = buf;

	/* A perf event keeps trying, but the writer of a file can be told. */
	smp_call_function_single(source->cpu, cs_sysfs_start_local, &err, true);
	if (!err)
		return 0;
	cs_sysfs_session_close(source->cpu);
	if (err == -EBUSY)
		return cs_refuse(err, CS_ETF_IN_USE,
				 "the path from %s to %s is blocked: is an ETF on it in use?",
				 source->csdev.name, sink->csdev.name);
	return cs_refuse(err, CS_STUCK, "%s cannot trace to %s: see the fault beside this line",
			 source->csdev.name, sink->csdev.name);
}

/* Close the session of @n, a CPU, if it has one. The session's buffer is then complete. */
void cs_sysfs_session_close(unsigned int n)
{
	struct cs_sysfs_cpu *cpu = per_cpu_ptr(&sysfs_cpus, n);

	if (!cs_sysfs_session_of(n))
		return;
	smp_call_function_single(n, cs_sysfs_stop_local, NULL, true);
	cs_buffer_destroy(cpu->buffer);
	cs_session_put_powered(cpu->session);
	cpu->session = NULL;
}

/* Have the session of @cpu go on in @buf. Its last buffer is then complete. */
void cs_sysfs_session_redirect(unsigned int cpu, struct cs_sysfs_buf *buf)
{
	lockdep_assert_held(&cs_sysfs_mutex);
	if (smp_call_function_single(cpu, cs_sysfs_redirect_local, buf, true))
		per_cpu(sysfs_cpus, cpu).buf = buf;
}

/* Return the session of @cpu, or NULL. */
const struct cs_session *cs_sysfs_session_of(unsigned int cpu)
{
	lockdep_assert_held(&cs_sysfs_mutex);
	return per_cpu(sysfs_cpus, cpu).session;
}

/* Start or stop the session of @cpu, after cs_bus_set_cpu_online(). Takes cs_sysfs_mutex. */
void cs_sysfs_set_cpu_online(unsigned int cpu, bool online)
{
	guard(mutex)(&cs_sysfs_mutex);
	if (cs_sysfs_session_of(cpu))
		smp_call_function_single(cpu, online ? cs_sysfs_start_local : cs_sysfs_stop_local,
					 NULL, true);
}

/* Called at load, with no lock. cs_cpu_pm_exit() undoes it. */
void cs_sysfs_sessions_init(void)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu)
		cs_cpu_trace_init(per_cpu_ptr(&sysfs_cpus.trace, cpu), cpu, &output_ops);
}
