#include "task/submit.h"

#include "task/family.h"
#include "task/free_agents.h"
#include "task/grain.h"
#include "task/graph.h"
#include "task/scheduler.h"
#include "task/tally.h"
#include "task/target.h"
#include "task/taskwait.h"
#include "tool/waits.h"

enum { CREATIONS_PER_BACKLOG_CHECK = 256 };

void submit_set_priority(struct task *task, int priority) {
  task->priority = MIN(priority, settings.max_task_priority);
  task->flags &= ~TASK_HAS_PRIORITY;
  if (task->priority > 0)
    task->flags |= TASK_HAS_PRIORITY;
}

void submit_set_pool(const struct thread *thread, struct task *task) {
  int allowance = free_agents_allowance(thread);
  if (!allowance)
    return;
  task->flags |= TASK_POOL | TASK_AMID_POOL;
  _Atomic int *shown = &thread->member->team->agent_allowance;
  if (atomic_load_explicit(shown, memory_order_relaxed) != allowance)
    atomic_store_explicit(shown, allowance, memory_order_relaxed);
}

void submit_deferred(struct thread *thread, struct task *task) {
  family_count(thread, task);
  queue_push(thread->member, task);
}

static size_t find_predecessors(struct thread *thread, struct dependence_list dependences,
                                bool waits_for_exclusion) {
  const struct task *parent = thread->task;
  if (!dependences.count || !(parent->flags & TASK_HAS_CHILDREN) || !parent->table ||
      !tally_incomplete(&parent->tally))
    return 0;
  return dependence_table_find(thread, parent->table, dependences, waits_for_exclusion);
}

// Makes the task known to later siblings. Returns whether it is ready.
static bool enter(struct thread *thread, struct task *task, struct dependence_list dependences,
                  size_t predecessor_count) {
  family_count(thread, task);
  if (!dependences.count)
    return true;
  graph_add(thread, task);
  dependence_table_record(thread->task, task, dependences);
  return graph_connect(task, thread->predecessors, predecessor_count);
}

// An undeferred task is complete before any later sibling exists, unless it is detached.
void submit_await(struct thread *thread, struct task *task, struct dependence_list dependences) {
  OBSERVE_TASK(task, tool_task_create(task, dependences, true));
  size_t count = find_predecessors(thread, dependences, true);
  bool ready = count == 0;
  task->flags |= TASK_AWAITED;
  if (task->flags & TASK_DETACHED) {
    ready = enter(thread, task, dependences, count);
  } else if (!ready) {
    graph_add(thread, task);
    ready = graph_connect(task, thread->predecessors, count);
  }
  if (ready)
    return;
  thread->task->children_since_wait = 0;
  OBSERVE(tool_dependence_wait_begin());
  // libgomp starts only children here, so its programs may hold a lock that a grandchild needs.
  bool only_children = thread->locks_held && thread->member->team->follows_libgomp;
  scheduler_wait(thread, &(struct wait){graph_is_ready, NULL, task, .ancestor = thread->task,
                                        .only_children = only_children});
  OBSERVE(tool_dependence_wait_end());
}

static void run_timed(struct thread *thread, struct task *task) {
  union task_entry entry = task->entry;
  uint64_t start = processor_ticks();
  execute_undeferred(thread, task);
  grain_record(entry, start, processor_ticks(), false);
}

static bool may_run(const struct member *member, const struct task *task) {
  return (task->flags & TASK_POOL) || !member_is_free_agent(member);
}

static bool has_exclusion(struct dependence_list dependences) {
  for (size_t i = 0; i < dependences.count; i++)
    if (dependences.items[i].kind == DEPEND_MUTEXINOUTSET)
      return true;
  return false;
}

// Runs a host task on the spot if that is both possible and worthwhile. The task has no
// predecessors, but may have to wait for an exclusion.
static bool try_at_once(struct thread *thread, struct task *task,
                        struct dependence_list dependences, bool is_trusted) {
  if (!may_run(thread->member, task) ||
      (has_exclusion(dependences) && find_predecessors(thread, dependences, true)))
    return false;
  if (is_trusted) {
    run_timed(thread, task);
    return true;
  }
  if (!(task->flags & TASK_HAS_PRIORITY ? pace_decide(thread, task)
                                        : pace_runs_at_once(thread, task)))
    return false;
  if (task->flags & TASK_DETACHED)
    submit_await(thread, task, dependences);
  execute_undeferred(thread, task);
  return true;
}

static void dispatch_ready(struct thread *thread, struct task *task) {
  if ((task->flags & (TASK_ASYNCHRONOUS | TASK_EXCLUSIVE)) == TASK_ASYNCHRONOUS &&
      target_only_submits(task)) {
    execute_undeferred(thread, task);
    return;
  }
  struct releaser releaser = {.member = thread->member};
  queue_ready(&releaser, task);
  if (releaser.next)
    queue_push(thread->member, releaser.next);
}

// In a team of one it may be known in advance that an ordinary task will run at once.
static HOOK void report_creation(const struct thread *thread, struct task *task,
                                 struct dependence_list dependences) {
  tool_task_create(task, dependences,
                   member_runs_tasks_alone(thread->member) && !dependences.count &&
                       !(task->flags & (TASK_TARGET | TASK_DETACHED | TASK_POOL)) &&
                       may_run(thread->member, task) && pace_is_free_to_run(thread, task));
}

// If many tasks of one kind, such as readers, follow many of another, an edge from each to each
// would take quadratic time and memory. They all wait for one empty task instead.
static void separate_large_groups(struct thread *thread, struct dependence_list dependences) {
  for (size_t i = 0; i < dependences.count; i++)
    if (dependence_table_follows_large_group(thread->task->table, dependences.items[i]))
      submit_empty(thread,
                   (struct dependence_list){
                       &(struct dependence){dependences.items[i].address, DEPEND_OUT}, 1},
                   false);
}

// A free agent's undeferred task. The wait for it is one on a dependence of its own.
static void run_in_team(struct thread *thread, struct task *task,
                        struct dependence_list dependences) {
  struct dependence_list own = {&(struct dependence){task, DEPEND_OUT}, 1};
  OBSERVE_TASK(task, tool_task_create(task, own, false));
  if (dependences.count)
    submit_empty(thread, dependences, true);
  enter(thread, task, own, 0);
  dispatch_ready(thread, task);
  submit_empty(thread, own, true);
}

void submit_general(struct thread *thread, struct task *task, struct dependence_list dependences,
                    bool undeferred) {
  if (undeferred || (thread->task->flags & TASK_FINAL)) {
    if (UNLIKELY(task->flags & TASK_NEEDS_NUMBER)) {
      run_in_team(thread, task, dependences);
      return;
    }
    target_unmark(task);
    submit_await(thread, task, dependences);
    execute_undeferred(thread, task);
    return;
  }
  OBSERVE_TASK(task, report_creation(thread, task, dependences));
  if (UNLIKELY(task->flags & TASK_ASYNCHRONOUS))
    target_note_kinship(task, thread->task, dependences);
  size_t count = find_predecessors(thread, dependences, false);
  if (UNLIKELY(count > LARGE_GROUP)) {
    separate_large_groups(thread, dependences);
    count = find_predecessors(thread, dependences, false);
  }
  // Teammates cannot run target tasks, so they are no reason to get further ahead with those.
  bool is_for_team = !(task->flags & TASK_TARGET);
  union task_entry entry = task->entry;
  bool is_brief = dependences.count && !(task->flags & (TASK_TARGET | TASK_DETACHED)) &&
                  pace_is_brief(thread, task);
  bool is_trusted = is_brief && grain_needs_no_creator(entry);
  if (count && is_trusted && pace_catch_up(thread))
    count = find_predecessors(thread, dependences, false);
  if (is_for_team && !count && try_at_once(thread, task, dependences, is_trusted))
    return;
  if (enter(thread, task, dependences, count))
    dispatch_ready(thread, task);
  if (is_brief && !is_trusted)
    pace_test_independence(thread, entry);
  if (++thread->deferred_creations % CREATIONS_PER_BACKLOG_CHECK == 0)
    pace_limit_backlog(thread, is_for_team);
}

NOINLINE void submit_independent(struct thread *thread, struct task *task) {
  if (task->flags & TASK_NEEDS_GENERAL_SUBMISSION)
    submit_general(thread, task, (struct dependence_list){0}, false);
  else if ((thread->task->flags & TASK_FINAL) || pace_runs_at_once(thread, task))
    execute_undeferred(thread, task);
  else
    submit_deferred(thread, task);
}

static void do_nothing(UNUSED void *data) {}

void submit_empty(struct thread *thread, struct dependence_list dependences, bool wait) {
  struct task *task = task_create(thread, 0, (union task_entry){.plain = do_nothing}, 0, 1);
  OBSERVE_TASK(task, tool_task_declare(task, wait ? ompt_task_taskwait | ompt_task_mergeable : 0));
  submit_general(thread, task, dependences, wait);
}
