// SPDX-License-Identifier: GPL-2.0
/* The PMU as a consumer of trace: each record is an AUX transaction, and adds to the count. */
#include <linux/bitfield.h>

#include "device/log.h"
#include "perf/event.h"
#include "trace/tracepoints.h"

/* In PERF_RECORD_AUX_OUTPUT_HW_ID. Without a sink, the ID holds for every ring. */
#define HW_ID_SINK	GENMASK_ULL(39, 8)
#define HW_ID_HAS_SINK	BIT_ULL(56)

struct cs_cpu __percpu *cs_cpus __read_mostly;

/*
 * Trace that is only counted is framed as for a recording, so that it comes to the same size.
 * The frames of all such events go to this one page, which nobody reads.
 */
static u8 count_page[PAGE_SIZE] __aligned(CS_FRAME_SIZE);
const struct cs_ring cs_count_ring = { (void *[]){ count_page }, PAGE_SIZE, CS_MODE_COUNT };

/*
 * Inherited events that have no CPU would write one ring from several CPUs.
 * mmap refuses them, but PERF_EVENT_IOC_SET_OUTPUT does not.
 */
static void *cs_aux_open(struct perf_output_handle *handle, struct perf_event *event)
{
	return event->parent && event->cpu < 0 ? NULL : perf_aux_output_begin(handle, event);
}

static void cs_aux_journal(const struct perf_event *event, const struct cs_reason *reason)
{
	cs_journal_add(&cs_event_of(event)->root->caller, CS_GAP, reason);
}

/*
 * Flag in the ring of @event, whose tracer is not running for it, that the trace of @lost_cpu
 * is being lost for @cause. On the CPU that writes that ring, with interrupts off.
 */
void cs_aux_flag_gap(struct perf_event *event, enum cs_cause cause, int lost_cpu)
{
	struct cs_cpu *cpu = this_cpu_ptr(cs_cpus);
	struct perf_output_handle handle;

	lockdep_assert_irqs_disabled();
	if (cpu->area && cs_perf_same_ring(&cpu->handle, cs_event_of(event)->root->event)) {
		perf_aux_output_flag(&cpu->handle, PERF_AUX_FLAG_PARTIAL);
	} else if (cs_aux_open(&handle, event)) {
		perf_aux_output_flag(&handle, PERF_AUX_FLAG_PARTIAL);
		perf_aux_output_end(&handle, 0);
	}
	trace_cs_etm_gap(lost_cpu, cause, NULL);
	cs_aux_journal(event, &(struct cs_reason){ .cause = cause, .cpu = lost_cpu });
}

/* The open transaction is on another PMU's area. Close it, with a gap once in each time slice. */
static noinline void cs_aux_leave_foreign(struct cs_cpu *cpu)
{
	struct cs_reason reason = { .cause = CS_WRONG_BUFFER, .cpu = cpu->trace.cpu };

	if (!cpu->foreign) {
		trace_cs_etm_gap(reason.cpu, reason.cause, NULL);
		perf_aux_output_flag(&cpu->handle, PERF_AUX_FLAG_PARTIAL);
		cs_aux_journal(cpu->event, &reason);
	}
	cpu->foreign = true;
	perf_aux_output_end(&cpu->handle, 0);
}

/* Tell perf this CPU's trace ID. Once perf has been told one CPU's, it assumes no other's. */
static noinline void cs_aux_announce_id(struct cs_cpu *cpu, struct cs_area *area)
{
	const struct cs_path *path = cpu->trace.client.path;
	unsigned int n = cpu->trace.cpu;
	u64 id;

	if (!path || __test_and_set_bit(n, area->announced))
		return;
	id = path->source->trace_id;
	if (area->names_sinks)
		id |= HW_ID_HAS_SINK | FIELD_PREP(HW_ID_SINK, n + 1);
	cs_report_aux_id(cpu->event, id);
}

/*
 * Apply back-pressure to the record that is to begin in @space. Returns false, having closed the
 * transaction, if the task will wait first: until then, trace of user code would only use up room.
 */
static bool cs_aux_may_begin(struct cs_cpu *cpu, struct cs_view *view, struct cs_space *space)
{
	if (unlikely(cs_view_is_high(view))) {
		if (!cs_hold_queue(cpu->event, view) || !cpu->event->attr.exclude_kernel)
			return true;
		perf_aux_output_end(&cpu->handle, 0);
		cpu->area = NULL;
		return false;
	}
	/* A task is held only between records, so this one is due where the reserve begins. */
	space->wakeup = min(space->wakeup, space->room - min(space->room, view->aux_reserve));
	return true;
}

static struct cs_buffer *cs_aux_output_begin(struct cs_cpu_trace *trace, struct cs_space *space)
{
	struct cs_cpu *cpu = container_of(trace, struct cs_cpu, trace);
	struct perf_output_handle *handle = &cpu->handle;
	struct cs_area *area = cpu->area ?: cs_aux_open(handle, cpu->event);
	struct cs_buffer *counting;
	const struct cs_ring *ring;

	if (unlikely(!area)) {
		counting = cs_event_of(cpu->event)->counting;
		*space = (struct cs_space){ &cs_count_ring, 0, LONG_MAX, LONG_MAX };
		return counting && !READ_ONCE(counting->retired) ? counting : NULL;
	}
	if (!cpu->area && unlikely(!cs_area_is_ours(area))) {
		cs_aux_leave_foreign(cpu);
		return NULL;
	}
	cpu->area = area;

	ring = &area->buffer->ring;
	if (unlikely(nr_cpu_ids > CS_USUAL_CPUS || area->names_sinks))
		cs_aux_announce_id(cpu, area);
	if (ring->mode == CS_MODE_OVERWRITE) {
		*space = (struct cs_space){ ring, area->snapshot.next, LONG_MAX, LONG_MAX,
					    ring->size - area->snapshot.next ?: ring->size };
		return area->buffer;
	}
	*space = (struct cs_space){ ring, handle->head, handle->size,
				    handle->wakeup - handle->head };
	if (cs_event_of(cpu->event)->holds && !cs_aux_may_begin(cpu, area->view, space))
		return NULL;
	return area->buffer;
}

/*
 * End the transaction with an AUX record of @size bytes. Returns false if the data ring had no
 * room for the record, so that perf will not decode the bytes. The next record is then flagged.
 * There may be no next one, so the records that still fit while the ring @is_filling are too.
 */
static __always_inline bool cs_aux_publish(struct cs_cpu *cpu, unsigned long size, bool gap,
					   bool is_filling)
{
	struct perf_event *root = cs_event_of(cpu->event)->root->event;
	struct perf_output_handle *handle = &cpu->handle;
	s64 lost_before = cs_perf_lost_records(root);
	struct cs_area *area = cpu->area;
	bool published;

	gap |= size && (area->owes_flag || is_filling);
	if (area->buffer->ring.mode == CS_MODE_RAW && (size || gap))
		perf_aux_output_flag(handle, PERF_AUX_FLAG_CORESIGHT_FORMAT_RAW);
	/* TRUNCATED would disable the event, and perf might never enable it again. */
	if (gap)
		perf_aux_output_flag(handle, PERF_AUX_FLAG_PARTIAL);

	/* Orders the trace before aux_head. Pairs with the reader's barrier after loading that. */
	smp_wmb();
	perf_aux_output_end(handle, size);
	cpu->area = NULL;

	published = cs_perf_lost_records(root) == lost_before;
	if (size || gap)
		area->owes_flag = !published;
	return published;
}

/* Name all that the snapshot has gained. The last transaction leaves the head where it belongs. */
static noinline bool cs_aux_publish_snapshot(struct cs_cpu *cpu)
{
	struct cs_extent extents[CS_MAX_EXTENTS + 1];
	struct cs_area *area = cpu->area, *again;
	bool published = true;
	unsigned int count;

	area->snapshot.stale |= cs_area_may_be_saved(area, cpu->event) || area->owes_flag;
	count = cs_snapshot_name(&area->snapshot, &area->buffer->ring, cpu->handle.head, extents);
	extents[count] = (struct cs_extent){ .end = area->snapshot.head };

	for (unsigned int i = 0; i <= count; i++) {
		again = i ? perf_aux_output_begin(&cpu->handle, cpu->event) : area;
		/* The area can be unmapped between two transactions. */
		if (again != area) {
			if (again)
				perf_aux_output_end(&cpu->handle, 0);
			break;
		}
		cpu->area = area;
		cpu->handle.head = extents[i].end;
		published &= cs_aux_publish(cpu, extents[i].size, extents[i].gap,
					    cs_view_data_is_filling(area->view));
	}
	return published;
}

/* Nobody is reading a snapshot, and perf complains of each record that it has not saved. */
static bool cs_aux_end_snapshot(struct cs_cpu *cpu, const struct cs_record *record)
{
	struct cs_area *area = cpu->area;

	if (!cpu->joined && !record->size && !record->gap)
		return cs_aux_publish(cpu, 0, false, false);
	cs_snapshot_add(&area->snapshot, &area->buffer->ring, record->size, record->gap);
	/* So the records of one time slice share a transaction. */
	cpu->joined = record->continues && !record->gap;
	return cpu->joined || cs_aux_publish_snapshot(cpu);
}

/* Tell the opener of @cpu's event what @record has lost. */
static noinline void cs_aux_explain(struct cs_cpu *cpu, const struct cs_record *record,
				    bool published)
{
	const struct cs_session *session = cs_event_of(cpu->event)->session;
	unsigned int n = cpu->trace.cpu;
	struct cs_reason reason = { .cause = record->cause, .cpu = n, .bytes = record->lost };

	if (record->lost)
		reason.cause = CS_RING_FULL;
	else if (record->culprit)
		cs_reason_blame(&reason, record->culprit, record->fault);
	else if (!cs_session_path(session, n))
		reason.cause = session->cpus[n - session->first_cpu].cause;
	if (record->gap || record->lost)
		cs_aux_journal(cpu->event, &reason);

	if (!published && record->size) {
		reason = (struct cs_reason){ CS_DATA_RING_FULL, .cpu = n, .bytes = record->size };
		trace_cs_etm_gap(n, reason.cause, NULL);
		cs_aux_journal(cpu->event, &reason);
	}
}

static bool cs_aux_output_end(struct cs_cpu_trace *trace, const struct cs_record *record)
{
	struct cs_cpu *cpu = container_of(trace, struct cs_cpu, trace);
	bool is_filling = cpu->area && cs_view_data_is_filling(cpu->area->view);
	unsigned long counted = 0;
	bool published = true;

	/* An NMI's sample after the AUX record has to count it, but no count should go back. */
	if (cpu->area && !is_filling) {
		counted = record->size;
		local64_add(counted, &cpu->event->count);
	}
	/* Without an area, the record is only counted. */
	if (cpu->area && cpu->area->buffer->ring.mode == CS_MODE_OVERWRITE) {
		published = cs_aux_end_snapshot(cpu, record);
	} else if (cpu->area) {
		if (record->skip)
			perf_aux_output_skip(&cpu->handle, record->skip);
		published = cs_aux_publish(cpu, record->size, record->gap, is_filling);
	}

	if (unlikely(counted != (published ? record->size : 0)))
		local64_add(published ? record->size : -(long)counted, &cpu->event->count);
	if (unlikely(!published || record->gap || record->lost))
		cs_aux_explain(cpu, record, published);
	return published;
}

const struct cs_output_ops cs_aux_output_ops = {
	.begin = cs_aux_output_begin,
	.end = cs_aux_output_end,
	.defer_steps = cs_work_queue,
};
