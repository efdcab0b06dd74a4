// SPDX-License-Identifier: GPL-2.0
/* Fake hardware. Each operation checks its calling rules, and lets the other CPUs run. */

#include <stdlib.h>

#include "device/log.h"
#include "fake.h"

raw_spinlock_t cs_path_lock;
struct mutex cs_mutex;
enum cs_system_state cs_system_state;
atomic_t cs_fault_serial;
const struct cs_fault cs_not_idle = { CS_STUCK, "" };

void cs_fault(struct cs_device *csdev, const struct cs_fault *fault)
{
	csdev->fault = fault;
	csdev->fault_serial = ++cs_fault_serial;
}

/* No fake sink is a per-CPU one. */
void cs_pool_lend(struct cs_sink *sink)
{
	abort();
}

void cs_pool_take_back(struct cs_sink *sink)
{
	abort();
}

int cs_device_revive(struct cs_device *csdev)
{
	lockdep_assert_held(&cs_path_lock);
	CHECK(!csdev->paths_into && !csdev->open_ports);
	return 0;
}

static bool fails(const struct fake_sink *fake)
{
	return fake->fault_odds && !below(fake->fault_odds);
}

/* A sink that is not capturing throws its input away. */
static void trickle(struct fake_sink *fake)
{
	if (fake->capturing && fake->level + fake->upstream_level > fake->sink.capacity) {
		fake->wrapped = true;
	} else if (fake->capturing) {
		memcpy(fake->memory + fake->level, fake->upstream, fake->upstream_level);
		fake->level += fake->upstream_level;
	}
	fake->upstream_level = 0;
}

static struct fake_sink *locked_sink(struct cs_sink *sink)
{
	lockdep_assert_held(&sink->csdev.lock);
	cpu_relax();
	return container_of(sink, struct fake_sink, sink);
}

static int sink_start(struct cs_sink *sink)
{
	struct fake_sink *fake = locked_sink(sink);

	CHECK(!fake->capturing && !sink->unread && !sink->backlog);
	if (fails(fake))
		return -ETIMEDOUT;
	fake->capturing = true;
	fake->wrapped = false;
	fake->level = 0;
	fake->read = 0;
	fake->starts++;
	return 0;
}

static int sink_resume(struct cs_sink *sink)
{
	struct fake_sink *fake = locked_sink(sink);

	CHECK(!fake->capturing && fake->kind == RESUMES && fake->level <= SINK_SIZE / 2);
	if (fails(fake))
		return -ETIMEDOUT;
	fake->capturing = true;
	return 0;
}

static size_t sink_level(struct cs_sink *sink)
{
	struct fake_sink *fake = locked_sink(sink);

	CHECK(fake->capturing);
	return fake->wrapped ? sink->capacity : fake->level;
}

static struct fake_source *sources[NR_CPUS];

/* Let the other CPUs run for a while. */
static void take_time(void)
{
	for (unsigned int n = below(4); n; n--)
		cpu_relax();
}

/* A tracer that is on its way to idle may ignore the flush, so a stop would lose its last bytes. */
static void check_none_stopping(struct cs_sink *sink)
{
	struct cs_sink_client *client;

	take_time();
	for_each_cs_client(client, sink)
		CHECK(!sources[client->path->source->cpu]->stopping || client->gaps);
}

static int sink_flush(struct cs_sink *sink, bool stop)
{
	struct fake_sink *fake = locked_sink(sink);
	int err = fails(fake) ? -ETIMEDOUT : 0;

	CHECK(fake->capturing && !sink->unread && !sink->backlog && (stop || !sink->stops_to_read));
	if (stop)
		check_none_stopping(sink);
	if (fake->kind == FIFO && fake->level && !fake->wrapped && !below(3))
		err = -EAGAIN;
	if (!err)
		trickle(fake);
	if (stop && err != -EAGAIN)
		fake->capturing = false;
	fake->wrapped |= fails(fake) && err != -EAGAIN;
	if (fake->wrapped)
		return -EOVERFLOW;
	sink->unread = fake->level - fake->read;
	return err;
}

static ssize_t sink_peek(struct cs_sink *sink, const u8 **bytes)
{
	struct fake_sink *fake = locked_sink(sink);

	CHECK(sink->unread);
	/* Tracers wait for the sorting only if the sink cannot go on behind the bytes. */
	CHECK(fake->kind != RESUMES || !sink->quiescing || fake->capturing || sink->is_forced ||
	      fake->level > SINK_SIZE / 2 || fake->fault_odds ||
	      sink->unread * sink->demux.nr_formatters < CS_MIN_RESUMED);
	*bytes = fake->memory + fake->read;
	return CS_FRAME_SIZE * (1 + below(sink->unread / CS_FRAME_SIZE));
}

static void sink_consume(struct cs_sink *sink, size_t size)
{
	struct fake_sink *fake = locked_sink(sink);

	if (fake->kind == FIFO) {
		fake->level -= size;
		memmove(fake->memory, fake->memory + size, fake->level);
	} else {
		fake->read += size;
		sink->consumed = fake->kind == STOPS_TO_READ ? 0 : fake->read;
	}
}

static const struct cs_sink_ops sink_ops = {
	.start = sink_start,
	.level = sink_level,
	.flush = sink_flush,
	.peek = sink_peek,
	.consume = sink_consume,
};

static const struct cs_sink_ops resuming_ops = {
	.start = sink_start,
	.resume = sink_resume,
	.level = sink_level,
	.flush = sink_flush,
	.peek = sink_peek,
	.consume = sink_consume,
};

static int link_set_ports(struct cs_device *link, unsigned int ports)
{
	struct fake_sink *fake = container_of(link, struct fake_sink, link);

	lockdep_assert_held(&cs_path_lock);
	if (ports & ~fake->ports && fails(fake))
		return -ETIMEDOUT;
	fake->ports = ports;
	return 0;
}

void fake_sink_init(struct fake_sink *fake, enum sink_kind kind, unsigned int fault_odds)
{
	memset(fake, 0, sizeof(*fake));
	fake->kind = kind;
	fake->fault_odds = fault_odds;
	fake->link.claimed = true;
	fake->sink.csdev.claimed = true;
	fake->sink.ops = kind == RESUMES ? &resuming_ops : &sink_ops;
	fake->sink.capacity = SINK_SIZE;
	fake->sink.stops_to_read = kind >= STOPS_TO_READ;
	cs_demux_init(&fake->sink.demux);
}

void fake_source_send(struct fake_source *fake)
{
	struct fake_sink *sink = fake->sink;
	u8 *frame = sink->upstream + sink->upstream_level;

	CHECK(sink->ports & BIT(this_cpu) && fake->nr_sent + CS_FRAME_SIZE < MAX_RECORD);
	frame[0] = CS_ID_BYTE(fake->source.trace_id);
	for (int i = 1; i < CS_FRAME_DATA; i++)
		frame[i] = fake->sent[fake->nr_sent++] = 2 * below(128);
	frame[CS_FRAME_DATA] = 0;
	sink->upstream_level += CS_FRAME_SIZE;
	if (!below(8))
		trickle(sink);
}

static struct fake_source *local_source(struct cs_source *source)
{
	CHECK(source->cpu == this_cpu);
	cpu_relax();
	return container_of(source, struct fake_source, source);
}

static const struct cs_fault *source_check(struct cs_source *source)
{
	local_source(source);
	return NULL;
}

static int source_start(struct cs_source *source, const struct cs_config *config,
			const struct cs_filters *filters, bool paused)
{
	struct fake_source *fake = local_source(source);

	CHECK(!fake->started);
	if (fails(fake->sink))
		return -ETIMEDOUT;
	fake->started = true;
	fake->searched = 0;
	fake->on = !paused;
	return 0;
}

static void switch_off(struct fake_source *fake)
{
	fake->stopping = fake->on;
	fake->on = false;
	take_time();
	fake->stopping = false;
}

static int source_pause(struct cs_source *source, bool paused)
{
	struct fake_source *fake = local_source(source);

	CHECK(fake->started && fake->on == paused);
	if (!paused && fails(fake->sink))
		return -ETIMEDOUT;
	if (paused)
		switch_off(fake);
	fake->on = !paused;
	return 0;
}

static int source_stop(struct cs_source *source, struct cs_filters *filters)
{
	struct fake_source *fake = local_source(source);

	fake->started = false;
	switch_off(fake);
	return fails(fake->sink) ? -ETIMEDOUT : 0;
}

static bool source_overflowed(const struct cs_search *search, struct cs_source *source)
{
	struct fake_source *fake = local_source(source);

	CHECK(search->from == fake->searched && search->from <= search->size);
	fake->left_for_end = search->size - search->from;
	return false;
}

static long source_search(const struct cs_search *search, unsigned long limit, bool simd)
{
	struct fake_source *fake = sources[this_cpu];

	CHECK(fake->started && search->from == fake->searched && search->from < search->size);
	fake->searched = min(search->from + limit, search->size);
	return fake->searched;
}

static const struct cs_source_ops source_ops = {
	.check = source_check,
	.start = source_start,
	.pause = source_pause,
	.stop = source_stop,
	.overflowed = source_overflowed,
	.search = source_search,
};

struct cs_path *fake_source_init(struct fake_source *fake, unsigned int cpu, struct fake_sink *sink)
{
	struct cs_path *path = calloc(1, sizeof(*path) + sizeof(*path->nodes));

	memset(fake, 0, sizeof(*fake));
	sources[cpu] = fake;
	fake->sink = sink;
	fake->source.ops = &source_ops;
	fake->source.cpu = cpu;
	fake->source.trace_id = cs_usual_trace_id(cpu);
	path->source = &fake->source;
	path->sink = &sink->sink;
	path->has_steps = sink->kind != STOPS_TO_READ && below(4);
	path->nr_nodes = 1;
	path->nodes[0] = (struct cs_path_node){
		&sink->link, link_set_ports, &sink->link.port_paths[cpu], BIT(cpu)
	};
	return path;
}

/* No client here has CS_MODE_CIRCULAR. */
int cs_circular_begin(struct cs_sink_client *client)
{
	abort();
}

int cs_circular_end(struct cs_sink_client *client)
{
	abort();
}
