// SPDX-License-Identifier: GPL-2.0
/* cs-etm last: finding the thread that died. The kernel records no signal, so its trace tells. */
#include <sys/wait.h>

#include "answers/last.h"
#include "answers/session.h"
#include "text.h"

/* How sure we are that a thread's last step is what ended its process. */
enum blame {
	BLAME_NONE,
	BLAME_ANY,
	BLAME_MAIN,
	BLAME_PAGING,	/* of code that is there */
	BLAME_UNMASK,
	BLAME_KILL,
	BLAME_FAULT,
	BLAME_JUMP,
};

static struct session session;

/* An interrupt makes other blocks of the same code. */
static bool is_same(const struct branch *a, const struct branch *b)
{
	if (!a->from || !b->from)
		return a->from == b->from && a->gap == b->gap;
	return a->target == b->target && a->from->end == b->from->end &&
	       a->from->function->image == b->from->function->image;
}

static void add_branch(struct history *history, struct branch branch)
{
	struct branch *last = &history->branches[(history->count - 1) % NR_BRANCHES];

	if (history->count && is_same(last, &branch))
		last->count++;
	else
		history->branches[history->count++ % NR_BRANCHES] = branch;
}

static void note_step(struct history *history, const struct step *step)
{
	if (step->block && step->block->function->image->is_kernel)
		return;
	if (history->open && step->block)
		add_branch(history,
			   (struct branch){ history->open, step->block, step->address, 1, 0 });
	if (step->kind == STEP_GAP || (step->kind == STEP_EXEC && history->count))
		add_branch(history, (struct branch){ .count = 1, .gap = step->type });
	history->open = NULL;
	if (step->kind == STEP_CODE && (step->is_taken || step->block->kind == BLOCK_UNREADABLE))
		history->open = step->block;
	if (step->kind == STEP_EXCEPTION && step->syscall >= 0)
		history->knows_syscalls = true;
	if (step->kind != STEP_PAUSE)
		history->last = *step;
}

static void take(struct task *task, const struct step *steps, size_t count, uint64_t end)
{
	struct stack *stack = stack_of(task);

	stack->user = stack->user ?: allocate(1, sizeof(struct history));
	for (size_t n = 0; n < count; n++)
		note_step(stack->user, &steps[n]);
	stack_take(task, steps, count, end);
}

static const struct history *history_of(const struct task *task)
{
	const struct stack *stack = task->state;

	return stack && task->place.execs == task->process->execs ? stack->user : NULL;
}

static enum blame blame_of(const struct task *task)
{
	const struct step *last = &history_of(task)->last;
	enum blame least = task->tid == task->process->pid ? BLAME_MAIN : BLAME_ANY;

	if (last->kind != STEP_EXCEPTION)
		return least;
	if (last->type == EXCEPTION_INSTRUCTION_FAULT)
		return last->block && last->block->kind == BLOCK_UNREADABLE ? BLAME_JUMP :
									      BLAME_PAGING;
	if (last->type != EXCEPTION_CALL && last->type < EXCEPTION_IRQ)
		return BLAME_FAULT;
	if (last->syscall >= SYSCALL_KILL && last->syscall <= SYSCALL_TGKILL)
		return BLAME_KILL;
	if (last->syscall == SYSCALL_EXIT)
		return BLAME_NONE;
	return last->syscall == SYSCALL_SIGPROCMASK ? BLAME_UNMASK : least;
}

/* Whether the process of @task may have called exit(), in any thread. */
static bool may_have_exited(const struct task *task, enum blame blame)
{
	for_each(other, session.decoding.recording->tasks.all) {
		const struct history *history = history_of(*other);

		if ((*other)->process != task->process || !history)
			continue;
		if (history->last.kind == STEP_EXCEPTION && history->last.type == EXCEPTION_CALL &&
		    history->last.syscall == SYSCALL_EXIT_GROUP)
			return true;
		if (blame < BLAME_KILL &&
		    (history->last.kind != STEP_EXCEPTION ||
		     (history->last.type == EXCEPTION_CALL && history->last.syscall < 0 &&
		      (*other == task || !history->knows_syscalls))))
			return true;
	}
	return false;
}

/* The command is the first process, and the only one of which we may know how it ended. */
static int status_of(const struct task *task)
{
	const struct recording *recording = session.decoding.recording;

	return task->process == recording->tasks.processes.at[0] ? recording->outcome.status : -1;
}

/* Return how good an answer @task is. A death that was another's doing counts least. */
static int score_of(const struct task *task)
{
	int status = status_of(task);
	enum blame blame;

	if (!history_of(task))
		return 0;
	blame = blame_of(task);
	if (status >= 0 && WIFSIGNALED(status) && blame)
		return 2 * blame + 1;
	if (status >= 0 || task->exited == NEVER || !blame || may_have_exited(task, blame))
		return 0;
	return 2 * blame;
}

/* The thread that gets the signal tells the others to end, and so is usually the first to exit. */
static const struct task *find_dead(void)
{
	const struct task *dead = NULL;
	int best = 0;

	for_each(task, session.decoding.recording->tasks.all) {
		int score = score_of(*task);

		if (score > best || (score && score == best && (*task)->exited < dead->exited)) {
			best = score;
			dead = *task;
		}
	}
	return dead;
}

/* A fault that was harmless looks the same, if its thread was killed before it could go on. */
static void print_rivals(const struct task *dead)
{
	for_each(each, session.decoding.recording->tasks.all) {
		const struct task *task = *each;

		if (task != dead && history_of(task) && blame_of(task) >= BLAME_KILL &&
		    score_of(task))
			printf("Thread %d (%s) of process %d also ended %s.\n", task->tid,
			       printable(task->name), task->process->pid,
			       describe_end(&history_of(task)->last));
	}
}

static void print_death(const struct task *task)
{
	const struct history *history = history_of(task);
	int status = status_of(task);
	const char *name = status >= 0 ? sigabbrev_np(WTERMSIG(status)) : NULL;

	printf("Thread %d (%s) of process %d died of %s, %s.\n", task->tid, printable(task->name),
	       task->process->pid, name ? format("SIG%s", name) : "a signal",
	       describe_end(&history->last));
	print_rivals(task);
	print_stack(&session.decoding, task->state);
	print_branches(&session.decoding, history);
}

static void explain_no_death(void)
{
	int status = session.decoding.recording->outcome.status;

	if (status >= 0 && WIFEXITED(status))
		tell("nothing died of a signal%s: the command exited with status %d",
		     session.has_dropped ? " near the end" : "", WEXITSTATUS(status));
	else
		tell("the trace shows no thread that died of a signal");
}

/* Run the command, and return its exit status. */
enum status run_last(const struct request *request)
{
	const struct task *dead;
	enum status status;

	stacks.decoding = &session.decoding;
	session.request = request;
	session.pace = PACE_END;
	session.recorder.stamps = STAMPS_FEW;
	session.recorder.samples_stacks = true;
	session.decoding.take = take;
	session_run(&session, request->inputs.count ? request->inputs.at[0] : NULL);
	status = session_report(&session);
	dead = find_dead();
	if (status != STATUS_NO_TRACE) {
		report_unreadable();
		if (dead)
			print_death(dead);
		else
			explain_no_death();
	}
	if (fflush(stdout) || ferror(stdout))
		die("cannot write the answer: %m");
	session_end(&session);
	return status ?: dead ? STATUS_OK : STATUS_PROBLEMS;
}
