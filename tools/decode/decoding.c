// SPDX-License-Identifier: GPL-2.0
/* Following all the sources of a recording, in the order of time. */
#include <sys/param.h>

#include "decode/source.h"

static void add_source(struct decoding *decoding, const struct queue *queue,
		       const struct tracer *tracer, bool is_guest)
{
	struct source *source = allocate(1, sizeof(*source));

	source->parser = (struct parser){
		.recording = decoding->recording, .clock = &source->clock, .tracer = tracer,
		.is_guest = is_guest, .cursor.queue = queue,
	};
	source->clock = decoding->clock;
	source->follower.decoding = decoding;
	source->follower.is_resuming = true;
	*PUSH(decoding->sources) = source;
}

static bool has_source(const struct decoding *decoding, const struct queue *queue,
		       const struct tracer *tracer)
{
	for_each(source, decoding->sources)
		if ((*source)->parser.cursor.queue == queue && (*source)->parser.tracer == tracer)
			return true;
	return false;
}

/* The in-tree driver gives the trace of all CPUs that share a sink to whichever stops last. */
static void add_guests(struct decoding *decoding, struct source *source)
{
	const struct queue *queue = source->parser.cursor.queue;
	const struct tracer *host = source->parser.tracer;

	if (!host || source->parser.is_guest)
		return;
	for_each(tracer, decoding->recording->tracers)
		if (tracer != host && tracer->id && source->front.ids[tracer->id] &&
		    tracer->id != host->id && tracer->sink == host->sink &&
		    !has_source(decoding, queue, tracer))
			add_source(decoding, queue, tracer, true);
	memset(source->front.ids, 0, sizeof(source->front.ids));
}

static void next_batch(struct decoding *decoding, struct source *source)
{
	struct batch used = source->front;

	workers_collect(source);
	source->front = source->back;
	source->back = used;
	source->at = 0;
	source->is_dry = !source->front.packets.count;
	if (!source->parser.is_guest)
		decoding->bytes += source->front.bytes;
	if (!source->is_dry && !decoding->is_alone)
		workers_ask(source);
	add_guests(decoding, source);
}

/* Return the source that is furthest behind, or NULL, and set *@second to the next one's time. */
static struct source *earliest(const struct decoding *decoding, uint64_t *second)
{
	struct source *first = NULL;

	*second = NEVER;
	for_each(each, decoding->sources) {
		struct source *source = *each;

		if (source->is_dry)
			continue;
		if (first)
			*second = MIN(*second, MAX(first->key, source->key));
		if (!first || source->key < first->key)
			first = source;
	}
	return first;
}

/*
 * Decode what has been scanned, up to the time @until. If it @is_whole, no more will come.
 * Returns true if it has stopped only because about so many @bytes are done.
 */
bool decoding_run(struct decoding *decoding, uint64_t bytes, bool is_whole)
{
	struct recording *recording = decoding->recording;
	uint64_t before = decoding->bytes, second;
	struct source *source;

	if (!recording->tracers.count)
		return false;
	if (!decoding->clock.is_set)
		clock_set(&decoding->clock, recording, is_whole);
	if (!decoding->clock.is_set)
		return false;
	while (decoding->nr_queues < recording->queues.count) {
		const struct queue *queue = recording->queues.at[decoding->nr_queues++];

		add_source(decoding, queue,
			   recording->per_thread ? NULL : tracer_of_cpu(recording, queue->key),
			   false);
	}
	for_each(each, decoding->sources)
		(*each)->is_dry = false;
	while ((source = earliest(decoding, &second)) && source->key <= decoding->until &&
	       decoding->bytes - before < bytes) {
		decoding->now = source->key;
		if (source->at == source->front.packets.count)
			next_batch(decoding, source);
		else
			follow(source, MIN(second, decoding->until));
	}
	workers_rest();
	return source && source->key <= decoding->until;
}

/* Return a position in the file before which all has been decoded. */
uint64_t decoding_position(const struct decoding *decoding)
{
	uint64_t position = decoding->clock.is_set ? decoding->recording->scanned : 0;

	for_each(each, decoding->sources) {
		const struct source *source = *each;

		if (source->is_dry)
			continue;
		position = MIN(position, source->parser.cursor.position);
		for_each(part, source->front.parts)
			position = MIN(position, part->piece.position ?: position);
	}
	return position;
}

/* Free what the runs have allocated. */
void decoding_free(struct decoding *decoding)
{
	for_each(each, decoding->sources) {
		struct source *source = *each;

		parser_free(&source->parser);
		for_each(tree, source->follower.full)
			tree_destroy(tree->handle);
		free(source->follower.full.at);
		free(source->follower.steps.at);
		free(source->front.packets.at);
		free(source->front.parts.at);
		free(source->back.packets.at);
		free(source->back.parts.at);
		free(source);
	}
	free(decoding->sources.at);
}

/* Return the cause of a @gap, for people. */
const char *gap_cause(const struct decoding *decoding, enum gap gap)
{
	static const char *const causes[NR_GAPS] = {
		[GAP_DRIVER] = "a buffer was full, or the driver lost trace",
		[GAP_OVERFLOW] = "the tracer overflowed",
		[GAP_UNSAVED] = "the file lacks this trace",
		[GAP_DAMAGED] = "the trace is damaged",
		[GAP_MISMATCH] = "the trace does not fit the code",
	};
	const char *told = decoding->recording->outcome.loss;

	return gap == GAP_DRIVER && *told ? told : causes[gap];
}
