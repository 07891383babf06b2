// Tasks that outlast their creation: detached ones, and those that depend on them.
//
// They are on one list for the team, oldest first, under a lock. A task is blocked while an older
// sibling on the list conflicts with it. Whoever completes a task runs those that it releases, so
// nothing is left to do once every thread has reached a barrier. Without detach the list stays
// empty and no lock is taken.
#include "base/heap.h"
#include "base/spin_lock.h"
#include "constructs/task.h"

enum { DEPEND_IN = 1, DEPEND_INOUTSET = 8, DEPEND_ALL_MEMORY = 0x80 };

INLINE void lock_list(void) { spin_lock_acquire(&tomte_records->unfinished_lock); }
INLINE void unlock_list(void) { spin_lock_release(&tomte_records->unfinished_lock); }

// Only this thread adds its tasks' children, so it cannot miss one.
INLINE bool list_is_empty(void) {
  struct team_records *all = records_if_any();
  bool is_empty = !all || !relaxed_load(&all->unfinished_tasks, IN_BLOCK);
  gpu_fence_block(); // pairs with the unlocking after the last removal
  return is_empty;
}

// Tells the implicit tasks apart, since they have no record to point to.
INLINE uint32_t creator_mark(void) { return gpu_thread() << 8 | (uint32_t)thread_level(); }

static bool conflict(const struct dependence *first, const struct dependence *second) {
  if ((first->kind | second->kind) & DEPEND_ALL_MEMORY)
    return true;
  bool may_overlap =
      first->kind == second->kind && (first->kind == DEPEND_IN || first->kind == DEPEND_INOUTSET);
  return first->address == second->address && !may_overlap;
}

static bool conflicts_with(const struct task *task, const struct dependence *dependences,
                           size_t count) {
  for (size_t i = 0; i < task->dependence_count; i++)
    for (size_t j = 0; j < count; j++)
      if (conflict(&task->dependences[i], &dependences[j]))
        return true;
  return false;
}

static bool is_blocked(const struct task *task) {
  for (struct task *older = tomte_records->unfinished_tasks; older != task; older = older->next)
    if (older->creator == task->creator && older->parent == task->parent &&
        conflicts_with(older, task->dependences, task->dependence_count))
      return true;
  return false;
}

// The link that points to the task; for NULL, the end of the list.
static struct task **link_to(const struct task *task) {
  struct task **link = &tomte_records->unfinished_tasks;
  while (*link != task)
    link = &(*link)->next;
  return link;
}

NOINLINE bool tomte_task_admit(struct task *task, const struct dependence *dependences,
                               size_t count) {
  if (!task->awaits_event && (count == 0 || list_is_empty()))
    return true;
  struct task_state creator = task_state();
  task->is_listed = true;
  task->creator = creator_mark();
  task->parent = creator.explicit_task;
  task->taskgroups = creator.taskgroups;
  task->dependence_count = count;
  task->dependences = tomte_heap_require(count * sizeof *dependences);
  for (size_t i = 0; i < count; i++)
    task->dependences[i] = dependences[i];
  bool may_run = false;
  ONE_LANE_AT_A_TIME {
    lock_list();
    *link_to(NULL) = task;
    may_run = !is_blocked(task);
    task->stage = may_run ? TASK_RUNNING : TASK_BLOCKED;
    unlock_list();
  }
  return may_run;
}

enum task_event { TASK_HAS_RUN, TASK_IS_FULFILLED };

// Notes the event, frees the task if that completes it, and claims a task that may now run.
static struct task *advance(struct task *task, enum task_event event) {
  struct task *released = NULL;
  ONE_LANE_AT_A_TIME {
    lock_list();
    if (event == TASK_HAS_RUN)
      task->stage = TASK_AWAITS_EVENT;
    else
      task->awaits_event = false;
    if (task->stage == TASK_AWAITS_EVENT && !task->awaits_event) {
      *link_to(task) = task->next;
      tomte_heap_free(task->dependences);
      tomte_heap_free(task);
    }
    released = tomte_records->unfinished_tasks;
    while (released && (released->stage != TASK_BLOCKED || is_blocked(released)))
      released = released->next;
    if (released)
      released->stage = TASK_RUNNING;
    unlock_list();
  }
  return released;
}

static NOINLINE void advance_and_run(struct task *task, enum task_event event) {
  for (; (task = advance(task, event)); event = TASK_HAS_RUN)
    task_run(task, thread_level());
}

ALWAYS_INLINE void tomte_task_retire(struct task *task) {
  if (task->is_listed)
    advance_and_run(task, TASK_HAS_RUN);
  else
    tomte_heap_free(task);
}

void tomte_task_fulfill(struct task *task) { advance_and_run(task, TASK_IS_FULFILLED); }

static bool has_unfinished(bool whole_group, const struct dependence *dependences, size_t count) {
  struct task_state current = task_state();
  bool found = false;
  ONE_LANE_AT_A_TIME {
    lock_list();
    for (struct task *task = tomte_records->unfinished_tasks; task && !found; task = task->next)
      found = task->creator == creator_mark() &&
              (whole_group ? task->taskgroups >= current.taskgroups
                           : task->parent == current.explicit_task &&
                                 (!dependences || conflicts_with(task, dependences, count)));
    unlock_list();
  }
  return found;
}

NOINLINE void tomte_wait_for_children(const struct dependence *dependences, size_t count) {
  while (!list_is_empty() && has_unfinished(false, dependences, count))
    gpu_pause();
}

NOINLINE void tomte_wait_for_taskgroup(void) {
  while (!list_is_empty() && has_unfinished(true, NULL, 0))
    gpu_pause();
}
