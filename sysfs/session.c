// SPDX-License-Identifier: GPL-2.0
/*
 * The sessions that sysfs opens. Each traces one CPU, as its tracer's files say, and has the tracer
 * to itself meanwhile. Usually its sink is drained, and may be shared. A sink that a trigger may
 * stop is a circular buffer instead, which is read when the last session ends.
 *
 * Unless it says otherwise, each function may sleep and needs cs_sysfs_mutex.
 */
#include <linux/slab.h>
#include <linux/vmalloc.h>

#include "cti/cti.h"
#include "device/log.h"
#include "sysfs/strobe.h"
#include "sysfs/sysfs.h"
#include "trace/slice.h"

/* A source's own pages, which hold one record. */
#define STAGE_SIZE	SZ_1M
#define STAGE_PAGES	(STAGE_SIZE / PAGE_SIZE)

/* What sysfs has on each CPU. */
struct cs_sysfs_cpu {
	struct cs_cpu_trace trace;	/* runs while there is a session and the CPU is online */
	struct cs_filters filters;	/* only the resources */
	struct cs_session *session;
	struct cs_buffer *buffer;	/* keeps the sink set up */
	struct cs_sysfs_sink *sink;
	struct cs_ring stage;
	unsigned long head;		/* in @stage; the pages before it have been handed on */
};

DEFINE_MUTEX(cs_sysfs_mutex);	/* see sysfs.h */
static struct cs_sysfs_cpu __percpu *sysfs_cpus;

static struct cs_buffer *cs_sysfs_output_begin(struct cs_cpu_trace *trace, struct cs_space *space)
{
	struct cs_sysfs_cpu *cpu = container_of(trace, struct cs_sysfs_cpu, trace);

	*space = (struct cs_space){
		&cpu->stage, cpu->head, STAGE_SIZE - cpu->head % PAGE_SIZE, LONG_MAX
	};
	return cpu->buffer;
}

/* Give the capture the first @size bytes of the page that has @pos. */
static void cs_sysfs_hand_on(struct cs_sysfs_cpu *cpu, unsigned long pos, size_t size)
{
	void **page = &cpu->stage.pages[pos / PAGE_SIZE % STAGE_PAGES];

	*page = cs_capture_add(&cpu->sink->capture, *page, size);
}

/* A capture's records follow each other with nothing between, so a gap must not cut a packet. */
static bool cs_sysfs_output_end(struct cs_cpu_trace *trace, const struct cs_record *record)
{
	struct cs_sysfs_cpu *cpu = container_of(trace, struct cs_sysfs_cpu, trace);
	unsigned long pos = round_down(cpu->head, PAGE_SIZE);
	struct cs_sink_client *client = &trace->client;
	unsigned long size = record->size;

	/* A tracer that overflows has said so itself. */
	if (size && client->gaps & ~BIT(CS_GAP_OVERFLOW)) {
		cs_trim_record(&client->fmt, &client->path->source->ops->sync);
		size = client->fmt.size;
	}
	for (cpu->head += size; cpu->head - pos >= PAGE_SIZE; pos += PAGE_SIZE)
		cs_sysfs_hand_on(cpu, pos, PAGE_SIZE);
	return true;
}

static const struct cs_output_ops output_ops = {
	.begin = cs_sysfs_output_begin,
	.end = cs_sysfs_output_end,
};

/* Hand on the page that is not full. No record is open. */
static void cs_sysfs_hand_on_rest(struct cs_sysfs_cpu *cpu)
{
	if (cpu->head % PAGE_SIZE)
		cs_sysfs_hand_on(cpu, cpu->head, cpu->head % PAGE_SIZE);
	cpu->head = round_up(cpu->head, PAGE_SIZE);
}

/* Start this CPU's session, unless it runs. If @result is not NULL, put 0 or an error there. */
static void cs_sysfs_start_local(void *result)
{
	struct cs_sysfs_cpu *cpu = this_cpu_ptr(sysfs_cpus);

	if (cs_cpu_trace_is_started(&cpu->trace))
		return;
	cs_cpu_trace_enable_path(&cpu->trace, cs_session_path(cpu->session, cpu->trace.cpu));
	cs_cpu_trace_start(&cpu->trace, &cpu->filters);
	if (result && cpu->trace.state != CS_CPU_TRACING)
		*(int *)result = cs_cpu_trace_has_path(&cpu->trace) ? -EIO : -EBUSY;
}

static void cs_sysfs_stop_local(void *unused)
{
	struct cs_sysfs_cpu *cpu = this_cpu_ptr(sysfs_cpus);

	cs_cpu_trace_stop(&cpu->trace);
	cs_cpu_trace_disable_path(&cpu->trace);
	cs_sysfs_hand_on_rest(cpu);
}

/* This takes one interrupt, so nothing that user space executes is missed. */
static void cs_sysfs_collect_local(void *unused)
{
	struct cs_sysfs_cpu *cpu = this_cpu_ptr(sysfs_cpus);

	if (!cs_cpu_trace_is_started(&cpu->trace))
		return;
	cs_cpu_trace_stop(&cpu->trace);
	cs_sysfs_hand_on_rest(cpu);
	cs_cpu_trace_start(&cpu->trace, &cpu->filters);
}

static void cs_sysfs_call_each(const struct cs_sysfs_sink *sink, smp_call_func_t function)
{
	unsigned int cpu;

	/* A CPU that has begun to leave may have been stopped for good. */
	for_each_possible_cpu(cpu)
		if (per_cpu_ptr(sysfs_cpus, cpu)->sink == sink &&
		    (function != cs_sysfs_start_local || cpumask_test_cpu(cpu, &cs_online_cpus)))
			smp_call_function_single(cpu, function, NULL, true);
}

static void cs_sysfs_finish_circular(struct cs_sysfs_sink *sink)
{
	struct cs_circular *circular = &sink->circular;

	circular->head = 0;
	scoped_guard(mutex, &cs_mutex)
		cs_circular_finish(sink->sink, circular);
	cs_capture_copy(&sink->capture, circular->memory, circular->head);
}

/* Bring the capture of @sink up to date. Its sessions go on, and wait for a trigger anew. */
void cs_sysfs_collect(struct cs_sysfs_sink *sink)
{
	lockdep_assert_held(&cs_sysfs_mutex);
	if (!sink->circular.memory) {
		cs_sysfs_call_each(sink, cs_sysfs_collect_local);
		return;
	}
	cs_sysfs_call_each(sink, cs_sysfs_stop_local);
	cs_sysfs_finish_circular(sink);
	cs_sysfs_call_each(sink, cs_sysfs_start_local);
}

static void cs_sysfs_free_stage(struct cs_ring *stage)
{
	for (unsigned int i = 0; stage->pages && i < STAGE_PAGES; i++)
		free_page((unsigned long)stage->pages[i]);
	kfree(stage->pages);
}

static int cs_sysfs_make_stage(struct cs_sysfs_cpu *cpu, struct cs_circular *circular)
{
	struct cs_ring *stage = &cpu->stage;

	cpu->head = 0;
	*stage = (struct cs_ring){ .size = STAGE_SIZE, .mode = CS_MODE_CIRCULAR };
	stage->mapping = circular;
	if (circular)
		return 0;
	stage->mode = CS_MODE_OVERWRITE;
	stage->pages = kcalloc(STAGE_PAGES, sizeof(*stage->pages), GFP_KERNEL);
	for (unsigned int i = 0; stage->pages && i < STAGE_PAGES; i++) {
		stage->pages[i] = (void *)__get_free_page(GFP_KERNEL);
		if (!stage->pages[i])
			break;
	}
	return stage->pages && stage->pages[STAGE_PAGES - 1] ? 0 : cs_no_memory("a source's pages");
}

/* A sink's first source discards the unread trace, and further sources add to it. */
static int cs_sysfs_begin_capture(struct cs_sysfs_sink *sink)
{
	size_t size = sink->sink->system_memory ? min(sink->size,
						      sink->sink->capacity) : sink->size;
	int err = cs_capture_reset(&sink->capture, sink->stops_on_flush ? size : sink->size);

	sink->has_unread = !err;
	if (err || !sink->stops_on_flush)
		return err;
	sink->circular = (struct cs_circular){ vmalloc(size), size, .stops_on_flush = true };
	return sink->circular.memory ? 0 : cs_no_memory("a sink's circular buffer");
}

/* Count the session in (@get) or out at the CTIs of its path. Returns the first error. */
static int cs_sysfs_count_at_ctis(const struct cs_path *path, bool get)
{
	int first = 0;

	guard(mutex)(&cs_mutex);
	for (unsigned int i = 0; i < path->nr_nodes + 2; i++) {
		const struct cs_device *csdev = i < path->nr_nodes ? path->nodes[i].link :
						i == path->nr_nodes ? &path->sink->csdev :
								      &path->source->csdev;
		int err = get ? cs_cti_get(csdev) : 0;

		if (!get)
			cs_cti_put(csdev);
		if (!first)
			first = err;
	}
	return first;
}

static int cs_sysfs_start(struct cs_sysfs_cpu *cpu, struct cs_source *source, bool stops_on_flush)
{
	/* Each record brings its own ring. No sink writes straight into one that overwrites. */
	const struct cs_ring any_ring = { .mode = CS_MODE_OVERWRITE };
	struct cs_sysfs_sink *sink = cpu->sink;
	const char *name = sink->sink->csdev.name;
	int err;

	err = cs_sysfs_count_at_ctis(cs_session_path(cpu->session, source->cpu), true);
	if (!err)
		err = cs_sysfs_make_stage(cpu, stops_on_flush ? &sink->circular : NULL);
	if (err)
		return err;
	cpu->buffer = cs_buffer_create(cpu->session, &any_ring, NULL);
	if (!cpu->buffer)
		return -ENOMEM;
	err = sink->nr_sessions == 1 ? cs_sysfs_begin_capture(sink) : 0;
	if (err)
		return err;

	/* A perf event keeps trying, but the writer of a file can be told. */
	smp_call_function_single(source->cpu, cs_sysfs_start_local, &err, true);
	if (err == -EBUSY)
		return cs_refuse(err, CS_ETF_IN_USE,
				 "the path from %s to %s is blocked: is an ETF on it in use?",
				 source->csdev.name, name);
	if (err)
		return cs_refuse(err, CS_STUCK,
				 "%s cannot trace to %s: see the fault beside this line",
				 source->csdev.name, name);
	return 0;
}

/* Trace @source, which has no sysfs session, to @sink; or say why not. */
int cs_sysfs_session_open(struct cs_source *source, struct cs_sysfs_sink *sink)
{
	struct cs_sysfs_cpu *cpu = per_cpu_ptr(sysfs_cpus, source->cpu);
	struct cs_session_params params = {
		.cpu = source->cpu,
		.sink_id = cs_sink_id(sink->sink),
		.exclusive = true,
		.stops_on_flush = sink->nr_sessions ? !!sink->circular.memory :
						      sink->stops_on_flush,
	};
	struct cs_resources *resources = NULL;
	struct cs_session *session;
	int err;

	/* A CPU that begins to leave after this check waits for cs_sysfs_mutex. */
	lockdep_assert_held(&cs_sysfs_mutex);
	scoped_guard(mutex, &cs_mutex)
		if (!cs_cpu_is_online(source->cpu))
			return cs_refuse_offline(&source->csdev);
	cs_strobe_for_sysfs(&params.options);
	err = cs_etm4_configure(source, &params.options, &resources);
	if (err)
		return err;
	session = cs_session_create_powered(&params);
	if (IS_ERR(session)) {
		kfree(resources);
		return PTR_ERR(session);
	}

	cpu->filters = (struct cs_filters){ .resources = resources };
	cpu->session = session;
	cpu->sink = sink;
	sink->nr_sessions++;
	err = cs_sysfs_start(cpu, source, params.stops_on_flush);
	if (err)
		cs_sysfs_session_close(source->cpu);
	return err;
}

/* Close the session of @n, a CPU, if it has one. Its sink's capture then has all of its trace. */
void cs_sysfs_session_close(unsigned int n)
{
	struct cs_sysfs_cpu *cpu = per_cpu_ptr(sysfs_cpus, n);
	struct cs_sysfs_sink *sink = cpu->sink;

	if (!cs_sysfs_session_of(n))
		return;
	smp_call_function_single(n, cs_sysfs_stop_local, NULL, true);
	if (!--sink->nr_sessions && sink->circular.memory) {
		cs_sysfs_finish_circular(sink);
		vfree(sink->circular.memory);
		sink->circular.memory = NULL;
	}
	if (cpu->buffer)
		cs_buffer_destroy(cpu->buffer);
	cs_sysfs_free_stage(&cpu->stage);
	cs_sysfs_count_at_ctis(cs_session_path(cpu->session, n), false);
	cs_session_put_powered(cpu->session);
	kfree(cpu->filters.resources);
	cpu->stage.pages = NULL;
	cpu->buffer = NULL;
	cpu->session = NULL;
	cpu->sink = NULL;
}

/* Return the session of @cpu, or NULL. */
const struct cs_session *cs_sysfs_session_of(unsigned int cpu)
{
	lockdep_assert_held(&cs_sysfs_mutex);
	return per_cpu_ptr(sysfs_cpus, cpu)->session;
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
int cs_sysfs_sessions_init(void)
{
	sysfs_cpus = cs_cpu_traces_create(struct cs_sysfs_cpu, &output_ops);
	return sysfs_cpus ? 0 : -ENOMEM;
}
