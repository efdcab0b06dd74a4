// SPDX-License-Identifier: GPL-2.0
/* The ETMv4's register values, and the search for its Overflow packet. */

#include <stdlib.h>

#include "sources/etm4-config.h"
#include "sources/etm4-scan.h"
#include "unit.h"

static const u32 cortex_a53[ETM4_NR_IDRS] = {
	0x28000ea1, 0x4100f403, 0x00000488, 0x0d7b0004, 0x11170004, 0x28c7081e,
};

static const char *missing(const u32 *idr, const struct cs_options *options)
{
	u16 caps[CS_NR_CAPS];

	etm4_caps(idr, caps);
	return cs_missing_option(caps, options);
}

/* The bit numbers are those that perf's decoder assumes. */
void test_etm4_config(void)
{
	const u32 bare[ETM4_NR_IDRS] = { 0 };
	struct cs_options options = {
		.el0 = below(2),
		.el1 = below(2),
		.branch_broadcast = below(2),
		.cycle_counts = below(2),
		.contextid_el1 = below(2),
		.timestamps = below(2),
		.return_stack = below(2),
		.cycle_threshold = below(1 << below(13)),
	};
	u32 configr = options.branch_broadcast << 3 | options.cycle_counts << 4 |
		      options.contextid_el1 << 6 | options.timestamps << 11 |
		      options.return_stack << 12;
	struct cs_config config;

	CHECK(!missing(cortex_a53, &options));
	CHECK(!missing(bare, &options) == !configr);
	etm4_config(cortex_a53, &options, &config);
	CHECK(config.regs[ETM4_CONFIGR] == configr);
	CHECK(config.regs[ETM4_CCCTLR] == max_t(u32, options.cycle_threshold ?: 256, 4));
	CHECK(!config.regs[ETM4_TSCTLR] == !options.timestamps);
	/* Secure code and EL2 are always left out. */
	CHECK(config.regs[ETM4_VICTLR] == (0x4b0001U | !options.el0 << 20 | !options.el1 << 21));

	options.contextid_el2 = true;
	CHECK(!strcmp(missing(cortex_a53, &options), "contextid2"));
}

/* Each core's last revision with the erratum, and the next one. */
void test_etm4_errata(void)
{
	static const u32 midrs[][2] = {
		{ 0x414fd0b0, 0x414fd0b1 }, { 0x414fd0c0, 0x414fd0c1 }, { 0x411fd0d0, 0x411fd0d1 },
		{ 0x410fd440, 0x411fd440 }, { 0x410fd400, 0x411fd400 }, { 0x413fd0c1, 0x510fd0c0 },
	};
	const u32 *midr = midrs[below(ARRAY_SIZE(midrs))];
	u32 ete[ETM4_NR_IDRS];
	u16 caps[CS_NR_CAPS];

	CHECK(etm4_correct_trcidr3(0x0d7b0100, midr[0]) == 0x0d7b0004);
	CHECK(etm4_correct_trcidr3(0x0d7b0100, midr[1]) == 0x0d7b0100);
	CHECK(etm4_correct_trcidr3(0x0d7b0040, midr[0]) == 0x0d7b0040);

	/* The top bit of TRCIDR5 takes an ETMv4's counters away, but not an ETE's. */
	memcpy(ete, cortex_a53, sizeof(ete));
	ete[5] |= 1U << 31;
	etm4_caps(ete, caps);
	CHECK(caps[CS_COUNTERS] == 0);
	ete[1] = 0x4100fff0;
	etm4_caps(ete, caps);
	CHECK(caps[CS_COUNTERS] == 2);
}

/* Run the counters and the sequencer as @config sets them, from the start of a window. */
void test_etm4_strobe(void)
{
	struct cs_options options = {
		.strobe_window = 1 + below(20),
		.strobe_period = 2 + below(20),
		.timestamps = true,
		.timestamp_interval = below(2) * (1 + below(50)),
		.sync_period = 256 << below(13),
		.stall = true,
	};
	unsigned int period = options.strobe_window * options.strobe_period;
	struct cs_config config;
	u32 *regs = config.regs, values[3];
	bool open = true;

	CHECK(!missing(cortex_a53, &options));
	etm4_config(cortex_a53, &options, &config);
	CHECK(etm4_strobes(&config));
	CHECK(1U << regs[ETM4_SYNCPR] == options.sync_period && regs[ETM4_STALLCTLR] == 0x10c);
	memcpy(values, &regs[ETM4_CNTRLDVR0], sizeof(values));

	for (unsigned int cycle = 0; cycle < 3 * period; cycle++) {
		bool active[ETM4_WINDOW_OPEN] = { [ETM4_ALWAYS] = true };

		CHECK(open == (cycle % period < options.strobe_window));
		for (int n = 0; n < 3; n++) {
			if (!active[regs[ETM4_CNTCTLR0 + n] & 0xff])
				continue;
			active[ETM4_COUNTER0_DUE + n] = !values[n];
			values[n] = values[n] ? values[n] - 1 : regs[ETM4_CNTRLDVR0 + n];
		}
		open = active[regs[ETM4_SEQEVR0] & 0xff] || (open && !active[regs[ETM4_SEQEVR0] >> 8]);
		CHECK(active[regs[ETM4_TSCTLR]] == !((cycle + 1) % (options.timestamp_interval ?: period)));
	}
}

static bool has_comparator(const struct etm4_view *view, const struct cs_filter *filter)
{
	for (unsigned int n = 0; n < view->nr_addresses; n++) {
		if (view->acvr[n] != filter->address)
			continue;
		if (filter->action != CS_FILTER_RANGE) {
			if (view->vissctlr & BIT(filter->action == CS_FILTER_START ? n : 16 + n))
				return true;
		} else if (n % 2 == 0 && view->viiectlr & BIT(n / 2) &&
			   view->acvr[n + 1] == filter->address + filter->size - 1) {
			return true;
		}
	}
	return false;
}

void test_etm4_view(void)
{
	struct cs_filters filters = { .count = below(CS_MAX_FILTERS + 1), .ssstatus = below(3) };
	int counts[3] = { 0 }, points;
	struct cs_config config = { 0 };
	struct etm4_view view;
	bool open;

	for (unsigned int i = 0; i < filters.count; i++) {
		filters.filter[i] = (struct cs_filter){ below(3), 4 * below(16), 1 + below(64) };
		counts[filters.filter[i].action]++;
	}
	points = counts[CS_FILTER_START] + counts[CS_FILTER_STOP];
	etm4_view(&config, &filters, &view);

	CHECK((int)view.nr_addresses == 2 * counts[CS_FILTER_RANGE] + points);
	CHECK(__builtin_popcount(view.viiectlr) == counts[CS_FILTER_RANGE]);
	CHECK(__builtin_popcount(view.vissctlr) == points);
	for (unsigned int i = 0; i < filters.count; i++)
		CHECK(has_comparator(&view, &filters.filter[i]));
	for (unsigned int n = 2 * counts[CS_FILTER_RANGE] + 1; n < view.nr_addresses; n++)
		CHECK(view.acvr[n - 1] <= view.acvr[n]);

	open = points && filters.ssstatus ? filters.ssstatus == CS_SS_STARTED : !counts[CS_FILTER_START];
	CHECK(view.victlr == (u32)open << 9);
}

static void send_noise(struct bytes *trace)
{
	static const u8 address[] = { 0x9a, 0x00, 0x05, 0x40, 0x00 };

	for (unsigned long n = 1 + below(1 + below(1500)); n; n--) {
		append(trace, address, below(20) ? 0 : sizeof(address));
		append(trace, &(u8){ 0xc0 + below(64) }, 1);
	}
}

/* Frame @trace as a formatter might: it repeats the ID now and then, and pads the end. */
static struct bytes format(struct bytes trace)
{
	unsigned long sparseness = 2UL << below(8);
	struct bytes frames = { 0 };
	bool padding = false;
	size_t next = 0;

	while (!padding) {
		u8 frame[CS_FRAME_SIZE] = { 0 };

		for (int i = 0; i < CS_FRAME_DATA && !padding; i++) {
			bool last = next && next + 1 == trace.size && i < CS_LAST_SLOT;

			if (i & 1) {
				frame[i] = trace.at[next++];
			} else if (next == trace.size || last) {
				frame[i] = CS_ID_BYTE(CS_ID_NULL);
				frame[CS_FRAME_DATA] |= last << (i / 2);
				frame[i + 1] |= last ? trace.at[next] : 0;
				padding = true;
			} else if (!next || !below(sparseness)) {
				frame[i] = CS_ID_BYTE(0x10);
			} else {
				frame[CS_FRAME_DATA] |= (trace.at[next] & 1) << (i / 2);
				frame[i] = trace.at[next++] & ~1;
			}
		}
		append(&frames, frame, sizeof(frame));
	}
	return frames;
}

/* Discard, Ignore and Event packets: mostly few, but at times enough for several frames. */
static void send_fillers(struct bytes *trace)
{
	for (unsigned long n = below(4) ? below(3) : below(80); n; n--) {
		if (below(3))
			append(trace, &(u8){ 0x70 + below(2) * below(16) }, 1);
		else
			append(trace, "\x00\x03", 2);
	}
}

/* Search the record's first bytes in steps, as they come; and then what remains. */
static bool overflowed(struct cs_formatter *fmt)
{
	const struct cs_ring *ring = fmt->ring;
	unsigned long unit = ring->mode == CS_MODE_RAW ? 1 : CS_FRAME_SIZE;
	struct cs_search search = { .ring = ring, .pos = fmt->start, .seen = fmt->seen };
	long end;

	while (below(30)) {
		search.size += unit * below(1 + below((fmt->size - search.size) / unit + 1));
		end = etm4_search(&search, CS_FRAME_SIZE * (1 + below(1 + below(200))), below(3));
		if (end < 0)
			return true;
		CHECK(end >= (long)search.from && end <= (long)search.size);
		search.from = end;
		cs_formatter_forget(fmt, search.from);
		search.seen = fmt->seen;
	}
	search.size = fmt->size;
	return etm4_overflowed(&search, NULL);
}

/* Sort @trace as a sink gives it that is flushed often, and pads up to a wide word each time. */
static void sort_between_flushes(struct cs_demux *demux, struct bytes trace)
{
	unsigned long most = 2UL << below(8);

	for (size_t done = 0, n; done < trace.size; done += n) {
		struct bytes frames;

		n = 1 + below(min(most, trace.size - done));
		frames = format((struct bytes){ trace.at + done, n });
		for (unsigned long i = below(4); i; i--)
			append(&frames, (u8[CS_FRAME_SIZE]){ 0 }, CS_FRAME_SIZE);
		cs_demux_frames(demux, frames.at, frames.size);
		free(frames.at);
	}
}

/* The record is either a sink's own frames, or those sorted a few at a time. */
void test_etm4_scan(void)
{
	static const u8 overflow[] = { 0x00, 0x05 }, sync[12] = { [11] = 0x80 };
	enum { NONE, BEFORE_SYNC, AFTER_SYNC, AT_END } place = below(4);
	struct bytes trace = { 0 }, frames, sources[CS_NR_IDS];
	struct cs_ring ring = make_ring(64);
	struct cs_demux demux = { 0 };
	struct cs_formatter fmt;

	append(&trace, sync, sizeof(sync));
	append(&trace, "\x01\x01\x00\x04", 4);
	send_noise(&trace);
	append(&trace, overflow, place == BEFORE_SYNC ? sizeof(overflow) : 0);
	send_fillers(&trace);
	append(&trace, sync, sizeof(sync));
	send_fillers(&trace);
	append(&trace, overflow, place == AFTER_SYNC ? sizeof(overflow) : 0);
	append(&trace, "\x01\x01\x00\x04", 4);
	send_noise(&trace);
	append(&trace, overflow, place == AT_END ? sizeof(overflow) : 0);
	send_fillers(&trace);
	frames = format(trace);
	deformat(frames.at, frames.size, sources);
	CHECK(sources[0x10].size == trace.size && !memcmp(sources[0x10].at, trace.at, trace.size));

	ring.mode = below(2) ? CS_MODE_OVERWRITE : CS_MODE_DEMUX;
	cs_formatter_open(&fmt, &ring, 0x10, CS_FRAME_SIZE * below(256), ring.size);
	cs_demux_init(&demux);
	cs_demux_attach(&demux, &fmt);
	if (!below(3)) {
		for (; fmt.size < frames.size; fmt.size++)
			*(u8 *)cs_ring_at(&ring, fmt.start + fmt.size) = frames.at[fmt.size];
	} else if (below(2)) {
		sort_between_flushes(&demux, trace);
	} else {
		for (size_t done = 0, n; done < frames.size; done += n) {
			n = CS_FRAME_SIZE * (1 + below(below(2) ? 12 : 300));
			demux.simd = below(2);
			cs_demux_frames(&demux, frames.at + done, min(n, frames.size - done));
		}
	}
	cs_formatter_seal(&fmt);

	CHECK(overflowed(&fmt) == (place != NONE));

	/* The same bytes, as a trace buffer writes them. */
	ring.mode = CS_MODE_RAW;
	cs_formatter_open(&fmt, &ring, 0x10, below(2) ? below(ring.size) : ring.size - below(trace.size),
			  ring.size);
	for (; fmt.size < trace.size; fmt.size++)
		*(u8 *)cs_ring_at(&ring, fmt.start + fmt.size) = trace.at[fmt.size];
	ring.mapping = copy_ring(&ring, 0, 2 * ring.size);
	CHECK(overflowed(&fmt) == (place != NONE));
	free(ring.mapping);
	free_sources(sources);
	free(trace.at);
	free(frames.at);
	free_ring(&ring);
}
