// SPDX-License-Identifier: GPL-2.0
/* A record has to hold exactly what its tracer sent, or else be flagged and hold the start of that. */

#include <stdlib.h>

#include "consumer.h"

struct consumer consumers[NR_CPUS];
unsigned long nr_records, nr_gaps;

static struct cs_buffer *output_begin(struct cs_cpu_trace *trace, struct cs_space *space)
{
	struct consumer *me = &consumers[this_cpu];

	CHECK(trace == &me->trace && !me->record_is_open);
	if (!me->has_buffer)
		return NULL;
	me->record_is_open = true;
	me->source.nr_sent = 0;
	*space = (struct cs_space){
		.ring = &me->buffer->ring, .head = me->head, .room = me->buffer->ring.size
	};
	return me->buffer;
}

static bool output_end(struct cs_cpu_trace *trace, const struct cs_record *record)
{
	static u8 bytes[MAX_RECORD];
	struct consumer *me = &consumers[this_cpu];
	bool ours = false;
	u8 *end = bytes;

	CHECK(me->record_is_open && !me->source.on && !record->skip);
	for (unsigned long i = 0; i < record->size; i += CS_FRAME_SIZE)
		end = cs_unframe(cs_frame_load(cs_ring_at(&me->buffer->ring, me->head + i)), &ours, end);
	me->in_gap = record->gap || (me->in_gap && !record->size);

	CHECK((size_t)(end - bytes) <= me->source.nr_sent);
	CHECK(!memcmp(bytes, me->source.sent, end - bytes));
	CHECK(me->in_gap || ((size_t)(end - bytes) == me->source.nr_sent && !me->owes_flag));
	CHECK(!record->gap || me->source.sink->fault_odds);
	me->head += record->size;
	me->record_is_open = false;
	me->owes_flag = false;
	nr_records++;
	nr_gaps += record->gap;
	return true;
}

static bool defer_steps(void)
{
	struct consumer *me = &consumers[this_cpu];

	if (me->refuses_work && !below(4))
		return false;
	me->has_work = true;
	return true;
}

static const struct cs_output_ops output_ops = { output_begin, output_end, defer_steps };

struct consumer *consumer_init(unsigned int cpu, struct fake_sink *sink)
{
	static u8 memory[NR_CPUS][RING_PAGES][PAGE_SIZE];
	struct consumer *me = memset(&consumers[cpu], 0, sizeof(*me));

	for (int i = 0; i < RING_PAGES; i++)
		me->pages[i] = memory[cpu][i];
	me->path = fake_source_init(&me->source, cpu, sink);
	me->buffer = calloc(1, sizeof(*me->buffer) + sizeof(*me->buffer->sinks));
	me->buffer->ring = (struct cs_ring){ .pages = me->pages, .size = sizeof(memory[cpu]) };
	me->buffer->first_cpu = me->path->source->cpu;
	me->buffer->sinks[me->buffer->nr_cpus++] = me->path->sink;
	cs_cpu_traces[cpu] = NULL;
	cs_cpu_trace_init(&me->trace, cpu, &output_ops);
	return me;
}

void consumer_free(struct consumer *me)
{
	free(me->path);
	free(me->buffer);
}
