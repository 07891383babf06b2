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

enum {
  CREATIONS_PER_BACKLOG_CHECK = 256,
  PRIORITY_QUEUE_LIMIT = 1024,
  CATCH_UP_NANOSECONDS = 2000,
  CATCH_UP_NANOSECONDS_PER_TASK = 500,
  CREATIONS_PER_CATCH_UP = 16,
};

SELDOM_USED struct grain grains[1 << GRAIN_TABLE_BITS];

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

NOINLINE void submit_deferred(struct thread *thread, struct task *task) {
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
  OBSERVE(tool_dependence_wait_begin());
  scheduler_wait(thread, &(struct wait){graph_is_ready, NULL, task, .ancestor = thread->task});
  OBSERVE(tool_dependence_wait_end());
}

// Brief tasks are cheapest when their creator runs each as it is created, which it can once their
// predecessors are complete. So it works off the backlog, if that is brief too.
static bool catch_up(struct thread *thread) {
  struct task *parent = thread->task;
  if (parent->children_created < thread->next_catch_up && thread->catch_up_parent == parent)
    return false;
  uint64_t backlog = tally_incomplete(&parent->tally);
  uint64_t deadline = processor_rough_nanoseconds() + CATCH_UP_NANOSECONDS +
                      backlog * CATCH_UP_NANOSECONDS_PER_TASK;
  struct task *next = NULL;
  while (tally_incomplete(&parent->tally) && processor_rough_nanoseconds() < deadline) {
    if (!next && !(next = deque_pop(&thread->member->deque, parent->deque_floor)))
      processor_relax();
    else if (grain_is_brief(next->entry))
      next = execute_queued(thread, next);
    else
      break;
  }
  if (next)
    queue_push(thread->member, next);
  backlog = tally_incomplete(&parent->tally);
  thread->catch_up_parent = backlog ? parent : NULL;
  thread->next_catch_up = parent->children_created + CREATIONS_PER_CATCH_UP + backlog;
  return backlog == 0;
}

static void run_timed(struct thread *thread, struct task *task) {
  union task_entry entry = task->entry;
  uint64_t start = processor_rough_nanoseconds();
  execute_undeferred(thread, task);
  grain_record(entry, processor_rough_nanoseconds() - start, INLINE_TASK_LIMIT);
}

static bool may_run(const struct member *member, const struct task *task) {
  return (task->flags & TASK_POOL) || !member_is_free_agent(member);
}

static bool should_inline(struct member *member, const struct task *task) {
  bool alone = member_team_size(member) == 1 && !(task->flags & TASK_POOL);
  if (!may_run(member, task))
    return false;
  if ((task->flags & TASK_HAS_PRIORITY) && !alone)
    return inbox_length(&member->team->inbox) >= PRIORITY_QUEUE_LIMIT;
  return submit_enough_queued(member, task, alone);
}

static bool has_exclusion(struct dependence_list dependences) {
  for (size_t i = 0; i < dependences.count; i++)
    if (dependences.items[i].kind == DEPEND_MUTEXINOUTSET)
      return true;
  return false;
}

// Runs a host task on the spot if that is both possible and worthwhile.
static bool try_inline(struct thread *thread, struct task *task, struct dependence_list dependences,
                       size_t *predecessor_count) {
  bool brief = dependences.count && !(task->flags & TASK_DETACHED) && grain_is_brief(task->entry) &&
               task_depth(task) % GENERATIONS_PER_UNWIND != 0 && may_run(thread->member, task);
  bool blocked = *predecessor_count ||
                 (has_exclusion(dependences) && find_predecessors(thread, dependences, true));
  if (blocked && !(brief && catch_up(thread))) {
    // The tasks run meanwhile, or the second search, have overwritten the predecessors.
    if (brief || has_exclusion(dependences))
      *predecessor_count = find_predecessors(thread, dependences, false);
    return false;
  }
  *predecessor_count = 0;
  if (brief) {
    run_timed(thread, task);
    return true;
  }
  if (!should_inline(thread->member, task))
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

// In a team of one it is known in advance that an ordinary task will run at once.
static HOOK void report_creation(struct member *member, struct task *task,
                                 struct dependence_list dependences) {
  tool_task_create(task, dependences,
                   member_team_size(member) == 1 && !dependences.count &&
                       !(task->flags & (TASK_TARGET | TASK_DETACHED | TASK_POOL)) &&
                       should_inline(member, task));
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
    task->flags &= ~(TASK_TARGET | TASK_ASYNCHRONOUS);
    submit_await(thread, task, dependences);
    execute_undeferred(thread, task);
    return;
  }
  OBSERVE_TASK(task, report_creation(thread->member, task, dependences));
  size_t count = find_predecessors(thread, dependences, false);
  if (!(task->flags & TASK_TARGET) && try_inline(thread, task, dependences, &count))
    return;
  if (enter(thread, task, dependences, count))
    dispatch_ready(thread, task);
  if (++thread->deferred_creations % CREATIONS_PER_BACKLOG_CHECK == 0)
    taskwait_limit_backlog(thread);
}

void submit_independent(struct thread *thread, struct task *task) {
  if (task->flags & TASK_NEEDS_GENERAL_SUBMISSION)
    submit_general(thread, task, (struct dependence_list){0}, false);
  else if (submit_runs_at_once(thread, task))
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
