// SPDX-License-Identifier: GPL-2.0
/*
 * Finding which ports a tracer's trace passes. With every link open, a trial shows the nearest
 * sinks. For each of those, whatever can be closed without losing the trace is not on the way.
 * Each ETF that was reached then forwards, and the search goes on from there. No other ETF
 * forwards, which breaks the loops that some SoCs have.
 */
#include "scan/routes.h"

static bool is_free(const struct block *block)
{
	return block->is_taken && !block->is_pinned;
}

/* Open each free link, but for the port of @closed. No free sink watches or forwards. */
static void open_links(struct hop closed)
{
	for_each_block(block)
		if (is_free(block))
			block->setting = is_link(block) ? block->ports : DISCARDS;
	if (closed.link)
		closed.link->setting &= ~(1U << closed.port);
}

/* Give @link that setting if the trace still reaches @sink then, and say whether it does. */
static bool try_setting(struct block *tracer, struct block *sink, struct block *link,
			unsigned int setting)
{
	unsigned int before = link->setting;

	link->setting = setting;
	run_trial(tracer);
	if (!sink->has_seen)
		link->setting = before;
	return sink->has_seen;
}

/* Leave at most one port of @link open, and add that to @segment. Returns false if none will do. */
static bool narrow(struct block *tracer, struct segment *segment, struct block *link)
{
	unsigned int open = link->setting;

	if (try_setting(tracer, segment->to, link, 0))
		return true;
	for (unsigned int port = 0; port < MAX_INPUTS; port++) {
		if (open >> port & 1 && try_setting(tracer, segment->to, link, 1U << port)) {
			*PUSH(segment->hops) = (struct hop){ link, port };
			return true;
		}
	}
	return false;
}

/* Replicators come first: a closed funnel may stall one, and with it the other branch. */
static bool narrow_all(struct block *tracer, struct segment *segment)
{
	for (enum kind kind = KIND_REPLICATOR; kind <= KIND_FUNNEL; kind++)
		for_each_block(link)
			if (link->kind == kind && is_free(link) && !narrow(tracer, segment, link))
				return false;
	return true;
}

/* A static replicator on the way to an ETF also feeds sinks that are not behind that. */
static bool passes_origin(struct block *tracer, const struct segment *segment)
{
	if (segment->from == tracer || !try_setting(tracer, segment->to, segment->from, DISCARDS))
		return true;
	segment->from->setting = FORWARDS;
	return false;
}

static bool is_known(const struct segments *found, const struct block *from, const struct block *to)
{
	for_each(segment, *found)
		if (segment->from == from && segment->to == to)
			return true;
	return false;
}

/* Add each new segment from @origin that works while the port of @closed is closed. */
static void look_around(struct segments *found, struct block *tracer, struct block *origin,
			struct hop closed)
{
	DECLARE_ARRAY(struct segment, seen) = {};

	open_links(closed);
	for_each_block(sink)
		if (is_free(sink) && can_watch(sink) && !is_known(found, origin, sink))
			sink->setting = WATCHES;
	run_trial(tracer);
	for_each_block(sink)
		if (sink->has_seen)
			*PUSH(seen) = (struct segment){ .from = origin, .to = sink };

	for_each(segment, seen) {
		open_links(closed);
		segment->to->setting = WATCHES;
		if (passes_origin(tracer, segment) && narrow_all(tracer, segment))
			*PUSH(*found) = *segment;
	}
	free(seen.at);
}

static bool can_follow(const struct segment *segment, const struct block *tracer)
{
	for_each(hop, segment->hops)
		if (hop->link->is_pinned)
			return false;
	return segment->to->kind == KIND_ETF && segment->to->visitor != tracer;
}

static void pin(const struct segment *segment, bool is_pinned)
{
	for_each(hop, segment->hops) {
		hop->link->is_pinned = is_pinned;
		hop->link->setting = 1U << hop->port;
	}
	segment->to->is_pinned = is_pinned;
	segment->to->setting = FORWARDS;
}

static void explore(struct segments *found, struct block *tracer, struct block *origin)
{
	origin->visitor = tracer;
	look_around(found, tracer, origin, (struct hop){});
	/* An unknown part may stall a replicator, and so hide the other branch. */
	for_each_block(link)
		for (unsigned int port = 0; link->kind == KIND_REPLICATOR && port < 2; port++)
			if (is_free(link))
				look_around(found, tracer, origin, (struct hop){ link, port });

	for (size_t i = 0; i < found->count; i++) {
		struct segment segment = found->at[i];

		if (segment.from != origin || !can_follow(&segment, tracer))
			continue;
		pin(&segment, true);
		explore(found, tracer, segment.to);
		pin(&segment, false);
	}
}

/* Add to @found each segment that the trace of @tracer can take. */
void find_segments(struct segments *found, struct block *tracer)
{
	explore(found, tracer, tracer);
}
