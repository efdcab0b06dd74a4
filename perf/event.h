/* SPDX-License-Identifier: GPL-2.0 */
/* What the parts of the PMU share. */
#ifndef CS_PERF_EVENT_H
#define CS_PERF_EVENT_H

#include <linux/slab.h>

#include "device/journal.h"
#include "lib/snapshot.h"
#include "perf/private.h"
#include "perf/reader.h"
#include "trace/cpu.h"

/* Of two events that want a tracer, the higher in rank gets it. */
enum cs_rank { CS_RANK_TASK, CS_RANK_CPU, CS_RANK_PRIVILEGED_CPU };

/* The task work by which an event's task waits for the reader. */
struct cs_hold {
	struct callback_head work;
	struct cs_view *view;		/* while @work is queued: the rings that it waits for */
	struct task_struct *task;	/* once @work has ever been queued */
};

/* An event's own state. */
struct cs_event {
	refcount_t refs;		/* the event, those that inherit from it, and @hold */
	struct perf_event *event;
	struct cs_event *root;		/* that of the event that it inherits from, or itself */
	bool pinned;			/* it keeps its perf context with its task */
	struct list_head waiting;	/* while it is added, and another event has the tracer */
	struct cs_filters filters;
	struct cs_hold hold;

	/* Copies of those of @root: */
	struct cs_session *session;
	struct cs_buffer *counting;	/* where trace goes until there is an AUX area */
	enum cs_rank rank;
	bool sets_context;		/* the driver writes the context IDs */
	bool holds;			/* its task waits for a reader that lags */

	/* In @root only: */
	struct cs_caller caller;	/* who opened the event */
	struct cs_user *user;		/* whom it counts against */
	struct cs_opener *opener;	/* the process, if the event has a CPU */
	bool lets_cpu_sleep;		/* it has called cs_idle_get() */
	struct cs_late *late;		/* watches the CPUs that were offline at the open */
	kuid_t holder_uid, holder_euid;	/* the users whose tasks it holds... */
	bool holds_any_user;		/* ...unless its opener had CAP_KILL */
};

/* An AUX area. */
struct cs_area {
	struct hlist_node node;
	struct rcu_head rcu;
	struct cs_buffer *buffer;
	struct cs_view *view;
	bool names_sinks;		/* with the trace IDs; the same for all of a recording */

	/* Guarded by an open AUX transaction: */
	DECLARE_BITMAP(announced, CS_MAX_CPUS);	/* CPUs whose trace IDs the reader was told */
	bool owes_flag;			/* the data ring lost a record, and none has said so */
	unsigned int disablings;	/* see cs_area_may_be_saved() */
	struct cs_snapshot snapshot;	/* the layout, if the area overwrites */
};

/* What the PMU has on each CPU. Used only there, with interrupts off. */
struct cs_cpu {
	struct cs_cpu_trace trace;
	struct perf_event *event;	/* the one that has the tracer */
	struct list_head waiting;	/* the others that are added, highest rank first */
	struct perf_output_handle handle;	/* the AUX transaction of the open record */
	struct cs_area *area;		/* that of @handle while it is open, and else NULL */
	bool joined;			/* @handle is still open for a snapshot's earlier records */
	bool foreign;			/* since add, @event has met another PMU's area */
};

static inline struct cs_event *cs_event_of(const struct perf_event *event)
{
	return event->pmu_private;
}

/* Let go of @state, whose event may be gone. May sleep. */
static inline void cs_event_put(struct cs_event *state)
{
	struct cs_event *root = state->root;

	if (state != root) {
		if (!refcount_dec_and_test(&state->refs))
			return;
		kfree(state);
	}
	if (refcount_dec_and_test(&root->refs)) {
		cs_caller_put(&root->caller);
		kfree(root);
	}
}

/* area.c */
DECLARE_PER_CPU(const void *, cs_known_area);
void *cs_area_setup(struct perf_event *event, void **pages, int nr_pages, bool overwrite);
void cs_area_free(void *data);
bool cs_area_look_up(const void *data);
void cs_area_pmu_enable(struct pmu *pmu);
bool cs_area_may_be_saved(struct cs_area *area, const struct perf_event *event);

/*
 * Whether @data, from an open AUX transaction, is an area of this PMU. An event can be
 * redirected to a ring whose AUX area another PMU has set up. Interrupts off.
 */
static inline bool cs_area_is_ours(const void *data)
{
	return likely(READ_ONCE(*this_cpu_ptr(&cs_known_area)) == data) || cs_area_look_up(data);
}

/* attr.c */
extern const struct attribute_group cs_attr_format_group, cs_attr_events_group;
int cs_attr_parse(const struct perf_event *event, struct cs_session_params *params);
bool cs_attr_wants_hold(const struct perf_event_attr *attr);
int cs_attr_validate_filters(struct list_head *filters);
void cs_attr_sync_filters(struct perf_event *event);

/* caps.c */
extern const struct attribute_group cs_caps_group;
void cs_caps_init(void);

/* context.c */
int cs_context_get(struct cs_event *state, const struct cs_options *options);
void cs_context_put(struct cs_event *state);
void cs_context_start(struct perf_event *event);
void cs_context_stop(void);

/* hold.c */
void cs_hold_permit(struct cs_event *state);
bool cs_hold_queue(struct perf_event *event, struct cs_view *view);
void cs_hold_cancel(struct cs_event *state);

/* late.c */
int cs_late_get(struct cs_event *state);
void cs_late_put(struct cs_event *state);
void cs_late_cpu_online(unsigned int cpu);

/* opener.c */
int cs_opener_get(struct cs_event *state);
void cs_opener_put(struct cs_event *state);
bool cs_opener_takes_sinks(const struct cs_event *state);

/* output.c */
extern struct cs_cpu __percpu *cs_cpus;
extern const struct cs_output_ops cs_aux_output_ops;
extern const struct cs_ring cs_count_ring;
void cs_aux_flag_gap(struct perf_event *event, enum cs_cause cause, int lost_cpu);

/* peers.c */
bool cs_peer_is_on(const struct perf_event *event, int cpu);
void cs_event_pin_context(struct perf_event *event);
void cs_peers_set_pause(struct perf_event *event, bool paused);
void cs_peers_set_progress(struct perf_event *event);

/* rank.c */
int cs_rank_get(struct cs_event *state, struct cs_session_params *params);
void cs_rank_put(struct cs_event *state);
void cs_rank_wait(struct cs_cpu *cpu, struct cs_event *state);

/* users.c */
int cs_user_admit(struct cs_event *state);
void cs_user_release(struct cs_event *state);
int cs_user_check_session(struct cs_event *state);

/* work.c */
bool cs_work_queue(void);
void cs_work_exit(void);

#endif
