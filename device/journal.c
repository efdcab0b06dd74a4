// SPDX-License-Identifier: GPL-2.0
/*
 * Each user's last refusals and gaps. Users have a journal each, so that one
 * can neither read another's entries nor push them out.
 */
#include <linux/cred.h>
#include <linux/pid_namespace.h>
#include <linux/proc_fs.h>
#include <linux/proc_ns.h>
#include <linux/seq_file.h>
#include <linux/slab.h>
#include <linux/string_helpers.h>

#include "device/journal.h"

#define PROC_FILE	"driver/cs_etm"
#define NR_ENTRIES	64
#define MAX_UNHELD	256
#define REPEAT_NS	(5ULL * NSEC_PER_SEC)

const char *const cs_cause_names[CS_NR_CAUSES] = {
	[CS_NO_TRACER] = "no_tracer",
	[CS_INVALID] = "invalid",
	[CS_UNSUPPORTED] = "unsupported",
	[CS_NO_MEMORY] = "no_memory",
	[CS_KASLR] = "kaslr",
	[CS_NEED_PERFMON] = "need_perfmon",
	[CS_NEED_ADMIN] = "need_admin",
	[CS_MAX_EVENTS] = "max_events",
	[CS_CONTEXT_ID] = "context_id",
	[CS_RECORDED] = "recorded",
	[CS_PERF_USER] = "perf_user",
	[CS_SYSFS_USER] = "sysfs_user",
	[CS_TRIGGER_USER] = "trigger_user",
	[CS_RUNNING] = "running",
	[CS_NO_PATH] = "no_path",
	[CS_NO_TRACE_ID] = "no_trace_id",
	[CS_OFFLINE] = "offline",
	[CS_NO_POWER] = "no_power",
	[CS_SHUT_DOWN] = "shut_down",
	[CS_NO_HELPER] = "no_helper",
	[CS_CLAIMED] = "claimed",
	[CS_DEAD] = "dead",
	[CS_FORBIDDEN] = "forbidden",
	[CS_STUCK] = "stuck",
	[CS_KPTI] = "kpti",
	[CS_TRBE_OWNED] = "trbe_owned",
	[CS_ERRATUM] = "erratum",
	[CS_NO_TRBE] = "no_trbe",
	[CS_ETF_IN_USE] = "etf_in_use",
	[CS_RING_FULL] = "ring_full",
	[CS_DATA_RING_FULL] = "data_ring_full",
	[CS_SINK_FULL] = "sink_full",
	[CS_OVERFLOW] = "overflow",
	[CS_BUS_ERROR] = "bus_error",
	[CS_DISPLACED] = "displaced",
	[CS_LATE_CPU] = "late_cpu",
	[CS_WRONG_BUFFER] = "wrong_buffer",
	[CS_NO_COMPARATORS] = "no_comparators",
	[CS_QUIESCE] = "quiesce",
	[CS_SLOW_READER] = "slow_reader",
	[CS_STALLED_READER] = "stalled_reader",
};

static const char *const outcome_names[] = {
	[CS_REFUSAL] = "refusal", [CS_NOTICE] = "notice", [CS_GAP] = "gap", [CS_HOLD] = "hold"
};

struct cs_entry {
	struct list_head node;
	u64 serial;
	u64 first_ns, last_ns;
	u64 count;
	enum cs_outcome outcome;
	struct cs_caller caller;
	struct cs_reason reason;
};

/* One user's entries. */
struct cs_journal {
	struct list_head node;		/* in journals, where the last to be let go comes last */
	kuid_t uid;
	unsigned long holders;		/* callers that have it; under journals_lock */
	raw_spinlock_t lock;		/* guards the rest; taken inside the scheduler, and last */
	u64 serial;			/* of the newest entry */
	struct list_head order;		/* @entries, oldest first; an unused one has no count */
	struct cs_entry entries[NR_ENTRIES];
};

static DEFINE_MUTEX(journals_lock);	/* guards the list, and keeps its journals */
static LIST_HEAD(journals);
static unsigned int nr_unheld;

static struct cs_journal *cs_journal_find(kuid_t uid)
{
	struct cs_journal *journal;

	lockdep_assert_held(&journals_lock);
	list_for_each_entry_reverse(journal, &journals, node)
		if (uid_eq(journal->uid, uid))
			return journal;
	return NULL;
}

static struct cs_journal *cs_journal_create(kuid_t uid)
{
	struct cs_journal *journal = kvzalloc(sizeof(*journal), GFP_KERNEL_ACCOUNT);

	if (!journal)
		return NULL;
	journal->uid = uid;
	raw_spin_lock_init(&journal->lock);
	INIT_LIST_HEAD(&journal->order);
	for (unsigned int i = 0; i < NR_ENTRIES; i++)
		list_add(&journal->entries[i].node, &journal->order);
	list_add_tail(&journal->node, &journals);
	nr_unheld++;
	return journal;
}

/* Describe the current task in @caller, and hold its journal. Returns 0 or -ENOMEM. May sleep. */
int cs_caller_get(struct cs_caller *caller)
{
	struct pid_namespace *ns = task_active_pid_ns(current);
	kuid_t uid = current_uid();

	caller->pid = task_tgid_nr(current);
	caller->local_pid = task_tgid_vnr(current);
	caller->pid_ns = ns ? ns->ns.inum : 0;
	get_task_comm(caller->comm, current);

	guard(mutex)(&journals_lock);
	caller->journal = cs_journal_find(uid) ?: cs_journal_create(uid);
	if (!caller->journal)
		return -ENOMEM;
	if (!caller->journal->holders++)
		nr_unheld--;
	return 0;
}

/* Undo cs_caller_get(). From any task; may sleep. */
void cs_caller_put(struct cs_caller *caller)
{
	struct cs_journal *journal = caller->journal;

	guard(mutex)(&journals_lock);
	if (--journal->holders)
		return;
	list_move_tail(&journal->node, &journals);
	if (++nr_unheld <= MAX_UNHELD)
		return;

	list_for_each_entry(journal, &journals, node) {
		if (journal->holders)
			continue;
		list_del(&journal->node);
		kvfree(journal);
		nr_unheld--;
		return;
	}
}

static bool cs_entry_matches(const struct cs_entry *entry, const struct cs_caller *caller,
			     enum cs_outcome outcome, const struct cs_reason *reason)
{
	return entry->count && entry->caller.pid == caller->pid && entry->outcome == outcome &&
	       entry->reason.cause == reason->cause && entry->reason.cpu == reason->cpu &&
	       !strcmp(entry->reason.device, reason->device) &&
	       !strcmp(entry->reason.text, reason->text);
}

/*
 * Note that @caller met @reason. Returns whether that only repeats the journal's newest entry, of
 * a moment ago. Any context but an NMI; takes the journal's lock.
 */
bool cs_journal_add(const struct cs_caller *caller, enum cs_outcome outcome,
		    const struct cs_reason *reason)
{
	struct cs_journal *journal = caller->journal;
	/* A record can end while timekeeping is suspended. */
	u64 now = ktime_get_boot_fast_ns();
	bool is_repeat = false;
	struct cs_entry *entry;
	unsigned long flags;

	raw_spin_lock_irqsave(&journal->lock, flags);
	list_for_each_entry_reverse(entry, &journal->order, node) {
		if (cs_entry_matches(entry, caller, outcome, reason)) {
			is_repeat = entry->serial == journal->serial &&
				    now - entry->last_ns < REPEAT_NS;
			entry->reason.bytes += reason->bytes;
			entry->reason.held_ns += reason->held_ns;
			goto occurred;
		}
	}

	entry = list_first_entry(&journal->order, struct cs_entry, node);
	entry->first_ns = now;
	entry->count = 0;
	entry->outcome = outcome;
	entry->caller = *caller;
	entry->reason = *reason;
occurred:
	entry->serial = ++journal->serial;
	entry->last_ns = now;
	entry->count++;
	list_move_tail(&entry->node, &journal->order);
	raw_spin_unlock_irqrestore(&journal->lock, flags);
	return is_repeat;
}

static void cs_show_number(struct seq_file *file, bool known, u64 value)
{
	if (known)
		seq_printf(file, "\t%llu", value);
	else
		seq_puts(file, "\t-");
}

static void cs_show_text(struct seq_file *file, const char *text)
{
	seq_putc(file, '\t');
	seq_escape_str(file, *text ? text : "-", ESCAPE_OCTAL | ESCAPE_NAP | ESCAPE_APPEND, "\\");
}

static void cs_entry_show(struct seq_file *file, const struct cs_entry *entry, pid_t pid)
{
	const struct cs_reason *reason = &entry->reason;

	seq_printf(file, "%llu\t%llu\t%llu\t%llu\t%s\t%s", entry->serial, entry->first_ns,
		   entry->last_ns, entry->count, outcome_names[entry->outcome],
		   cs_cause_names[reason->cause]);
	cs_show_number(file, reason->cpu >= 0, reason->cpu);
	cs_show_number(file, reason->bytes, reason->bytes);
	cs_show_number(file, true, pid);
	cs_show_text(file, entry->caller.comm);
	cs_show_number(file, entry->outcome == CS_REFUSAL, -reason->err);
	cs_show_text(file, reason->device);
	cs_show_text(file, reason->text);
	cs_show_number(file, entry->outcome == CS_HOLD, reason->held_ns);
	seq_putc(file, '\n');
}

/* The scheduler waits for the journal's lock, so the entries are formatted from a copy. */
static unsigned int cs_journal_copy(kuid_t uid, struct cs_entry *copy)
{
	struct cs_journal *journal;
	struct cs_entry *entry;
	unsigned int count = 0;

	guard(mutex)(&journals_lock);
	journal = cs_journal_find(uid);
	if (!journal)
		return 0;
	raw_spin_lock_irq(&journal->lock);
	list_for_each_entry(entry, &journal->order, node)
		if (entry->count)
			copy[count++] = *entry;
	raw_spin_unlock_irq(&journal->lock);
	return count;
}

static int cs_journal_show(struct seq_file *file, void *unused)
{
	struct cs_entry *copy = kvmalloc_array(NR_ENTRIES, sizeof(*copy), GFP_KERNEL);
	struct pid_namespace *ns = task_active_pid_ns(current);
	unsigned int count, i;
	u64 ns_began;

	if (!copy)
		return -ENOMEM;
	/* An earlier namespace may have had the same number. */
	scoped_guard(rcu)
		ns_began = READ_ONCE(ns->child_reaper)->group_leader->start_boottime;
	count = cs_journal_copy(file->file->f_cred->uid, copy);
	for (i = 0; i < count; i++) {
		if (ns == &init_pid_ns)
			cs_entry_show(file, &copy[i], copy[i].caller.pid);
		else if (ns->ns.inum == copy[i].caller.pid_ns && copy[i].first_ns >= ns_began)
			cs_entry_show(file, &copy[i], copy[i].caller.local_pid);
	}
	kvfree(copy);
	return 0;
}

/* Make the file. Called at load. */
int cs_journal_init(void)
{
	return proc_create_single(PROC_FILE, 0444, NULL, cs_journal_show) ? 0 : -ENOMEM;
}

/* Remove the file, and free the journals. Called at unload, when no caller holds one. */
void cs_journal_exit(void)
{
	struct cs_journal *journal, *next;

	remove_proc_entry(PROC_FILE, NULL);
	list_for_each_entry_safe(journal, next, &journals, node)
		kvfree(journal);
}
