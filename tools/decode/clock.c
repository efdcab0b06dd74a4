// SPDX-License-Identifier: GPL-2.0
/*
 * Finding out what the trace's timestamps mean. On most boards they are the CPU's counter, but
 * only FEAT_TRF promises that. Each AUX record was made soon after its last timestamp, so the
 * two clocks can be compared.
 */
#include <sys/param.h>

#include "decode/source.h"

#define PIECES_PER_QUEUE	64
#define MAX_PAIRS		256
/* With so much trace there are no timestamps to wait for. */
#define ENOUGH_BYTES		(16 << 20)
/* How soon some record follows its last timestamp if the clocks are one, and how far it may err. */
#define MAX_DELAY_NS		1000000
#define ROUNDING_NS		1000
/* Over less time than this, the records' delays would spoil the rate. */
#define MIN_FIT_NS		10000000
#define FIT_SHIFT		24

struct pair {
	uint64_t timestamp, time;
};

/* Return the nanoseconds at @timestamp. Any thread may call this. */
uint64_t clock_time(const struct clock *clock, uint64_t timestamp)
{
	const struct time_conv_record *conv = &clock->conv;

	if (conv->is_short)
		timestamp = conv->cycles + ((timestamp - conv->cycles) & conv->mask);
	return conv->zero + (timestamp >> conv->shift) * conv->mult +
	       ((timestamp & ((1ULL << conv->shift) - 1)) * conv->mult >> conv->shift);
}

static size_t find_pairs(const struct recording *recording, struct pair *pairs)
{
	static const struct clock unset;
	size_t count = 0;

	for_each(queue, recording->queues) {
		struct parser parser = { .recording = recording, .clock = &unset };

		parser.cursor.queue = *queue;
		for (int n = 0; n < PIECES_PER_QUEUE && count < MAX_PAIRS; n++) {
			if (!parser_last_timestamp(&parser, &pairs[count].timestamp))
				break;
			pairs[count].time = parser.part.piece.id.time;
			count += !!pairs[count].timestamp;
		}
		parser_free(&parser);
	}
	return count;
}

static int compare_pairs(const void *a, const void *b)
{
	return COMPARE(((const struct pair *)a)->time, ((const struct pair *)b)->time);
}

static int64_t least_delay(const struct clock *clock, const struct pair *pairs, size_t count)
{
	int64_t least = INT64_MAX;

	while (count--)
		least = MIN(least, (int64_t)(pairs[count].time -
					     clock_time(clock, pairs[count].timestamp)));
	return least;
}

/* Take the rate from the records, unless it is close to that of the CPU's counter. */
static void fit_rate(struct clock *clock, const struct pair *first, const struct pair *last)
{
	double time = last->time - first->time, ticks = last->timestamp - first->timestamp;
	double assumed = clock_time(clock, last->timestamp) - clock_time(clock, first->timestamp);

	if (time < MIN_FIT_NS || last->timestamp <= first->timestamp || time / ticks > 1 << 14 ||
	    (assumed > 0.9 * time && assumed < 1.1 * time))
		return;
	clock->conv = (struct time_conv_record){
		.shift = FIT_SHIFT, .mult = time / ticks * (1 << FIT_SHIFT),
	};
}

/* Set @clock, unless the recording is not yet whole, and its timestamps are still to come. */
void clock_set(struct clock *clock, const struct recording *recording, bool is_whole)
{
	const struct tracer *tracer = recording->tracers.at;
	struct pair pairs[MAX_PAIRS];
	size_t count = find_pairs(recording, pairs);
	int64_t delay;

	if (!count && !is_whole && recording->bytes < ENOUGH_BYTES &&
	    tracer->protocol != PROTOCOL_ETM3 && tracer->registers[ETM4_CONFIGR] & TRCCONFIGR_TS)
		return;
	*clock = (struct clock){ .is_set = true };
	qsort(pairs, count, sizeof(*pairs), compare_pairs);
	if (!count || (count > 1 && pairs[0].timestamp == pairs[count - 1].timestamp))
		return;
	if (recording->time_conv.shift <= 32)
		clock->conv = recording->time_conv;
	if (recording->sample_type & PERF_SAMPLE_TIME) {
		delay = least_delay(clock, pairs, count);
		clock->is_synced = clock->conv.mult && delay > -ROUNDING_NS && delay < MAX_DELAY_NS;
		if (!clock->is_synced) {
			fit_rate(clock, pairs, pairs + count - 1);
			clock->conv.zero += least_delay(clock, pairs, count);
		}
	}
	clock->has_times = clock->conv.mult;
}
