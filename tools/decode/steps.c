// SPDX-License-Identifier: GPL-2.0
/* Giving steps their times. Those between two timestamps share the interval by their length. */
#include <sys/param.h>

#include "decode/source.h"

#define FEW_STEPS	1024
/* No more than these wait for a timestamp. */
#define MAX_STEPS	(64 << 10)
/* The CPU's speed is that over about so many instructions. */
#define RECENT_WEIGHT	(1 << 16)
#define SCALE_SHIFT	16

static void deliver(struct follower *follower, uint64_t from, uint64_t to)
{
	struct decoding *decoding = follower->decoding;
	struct place *place = &follower->task->place;
	uint64_t scale;

	if (!decoding->clock.has_times) {
		from = decoding->ticks;
		decoding->ticks += follower->weight;
		to = decoding->ticks;
	}
	from = MAX(from, place->time);
	to = MAX(to, from);
	scale = ((to - from) << SCALE_SHIFT) / (follower->weight ?: 1);
	for_each(step, follower->steps)
		step->time = from + (step->time * scale >> SCALE_SHIFT);
	place->time = to;
	place->has_run = true;
	place->is_lost = false;
	place->is_stopped = LAST(follower->steps)->kind != STEP_CODE;
	decoding->instructions += follower->weight;
	decoding->take(follower->task, follower->steps.at, follower->steps.count, to);
	follower->steps.count = 0;
	follower->weight = 0;
	follower->time = to;
}

/* Return how long the waiting steps will have taken, at the CPU's recent speed. */
static uint64_t estimate(const struct follower *follower)
{
	return follower->weight * (follower->recent_time + 1) / (follower->recent_weight + 1);
}

static void note_interval(struct follower *follower, uint64_t length)
{
	follower->decoding->stamped += length;
	follower->decoding->stamps++;
	follower->recent_time += length;
	follower->recent_weight += follower->weight;
	if (follower->recent_weight > RECENT_WEIGHT) {
		follower->recent_time /= 2;
		follower->recent_weight /= 2;
	}
}

/* The steps so far were over at @time. */
void steps_stamp(struct follower *follower, uint64_t time)
{
	uint64_t from = MIN(follower->time, time);

	if (follower->steps.count) {
		if (follower->is_fresh)
			from = time - MIN(estimate(follower), time - from);
		else
			note_interval(follower, time - from);
		deliver(follower, from, time);
	}
	follower->time = time;
	follower->next_time = 0;
	follower->is_fresh = false;
}

/* Give up the steps so far, for which no timestamp will come. */
void steps_flush(struct follower *follower)
{
	uint64_t length = estimate(follower), from = follower->time;

	if (!follower->steps.count)
		return;
	if (follower->is_fresh && follower->next_time > from + length)
		from = follower->next_time - length;
	deliver(follower, from, from + length);
}

/* The slow half of steps_add(). */
void steps_make_room(struct follower *follower)
{
	if (follower->steps.room >= (follower->decoding->clock.has_times ? MAX_STEPS : FEW_STEPS)) {
		steps_flush(follower);
		follower->is_fresh = false;
		return;
	}
	PUSH(follower->steps);
	follower->steps.count--;
}

/* Tell that the steps of @task do not go on from where they were. */
void steps_stop(struct follower *follower, struct task *task, enum step_kind kind, int type)
{
	struct step step = { .kind = kind, .type = type, .syscall = -1 };

	steps_flush(follower);
	step.time = task->place.time;
	task->place.is_stopped = true;
	task->place.is_lost = kind == STEP_GAP;
	follower->decoding->take(task, &step, 1, step.time);
}
