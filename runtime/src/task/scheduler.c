#include "task/scheduler.h"

#include "os/clock.h"
#include "state/devices.h"
#include "task/execute.h"
#include "task/free_agents.h"
#include "task/helpers.h"
#include "task/yield.h"

// A steal costs a busy creator several cache misses. While its tasks are too brief on average to
// repay them, the thief pauses, for longer each time. The creator's deque then fills, and it runs
// most tasks as it creates them. One long task pays for many brief ones.
enum {
  PROFITABLE_STEAL = 600,
  MOST_STEAL_CREDIT = 10 * MILLISECOND,
  FIRST_STEAL_PAUSE = 1 * MICROSECOND,
  LONGEST_STEAL_PAUSE = 16 * MICROSECOND,
};

// Follows a chain of successors for as long as the wait lasts.
static void run_chain(struct thread *thread, const struct wait *wait, struct task *task) {
  while ((task = execute_queued(thread, task, wait->ancestor))) {
    if (wait->done(wait->argument)) {
      queue_push(thread->member, task);
      return;
    }
  }
}

// A task that has started beneath the floor of an untied one may have queued that one's
// descendants there too. So on such a thread untied tasks search as widely as they may.
static struct task *take(struct thread *thread, const struct wait *wait, bool *stolen) {
  struct task *ancestor = wait->ancestor;
  if (UNLIKELY(thread->has_switched_at_yield) && ancestor && !thread->locks_held)
    ancestor = yield_widen_search(thread, ancestor);
  return queue_take(thread, ancestor, stolen);
}

static void pause_after_brief_steal(struct thread *thread, const struct wait *wait, uint64_t now) {
  thread->steal_pause = MIN(MAX(2 * thread->steal_pause, FIRST_STEAL_PAUSE), LONGEST_STEAL_PAUSE);
  while (processor_rough_nanoseconds() - now < thread->steal_pause && !wait->done(wait->argument))
    processor_relax();
}

// Whether the task's parent has created others since the last steal. If it has not, it is waiting
// or caught in a long task, and a pause would help nobody.
static bool has_busy_creator(struct thread *thread, const struct task *task) {
  uint32_t before = thread->creations_last_seen;
  thread->creations_last_seen = task_children_created(task_parent(task));
  return thread->creations_last_seen != before;
}

void scheduler_run(struct thread *thread, const struct wait *wait, struct task *task, bool stolen) {
  if (!stolen) {
    run_chain(thread, wait, task);
    return;
  }
  bool may_pause = thread->steal_credit < PROFITABLE_STEAL && has_busy_creator(thread, task);
  uint64_t start = processor_rough_nanoseconds();
  run_chain(thread, wait, task);
  uint64_t now = processor_rough_nanoseconds();
  int64_t credit = thread->steal_credit + (int64_t)(now - start) - PROFITABLE_STEAL;
  thread->steal_credit = MIN(MAX(credit, 0), MOST_STEAL_CREDIT);
  if (credit < 0 && may_pause && deque_length(&thread->member->deque) == 0)
    pause_after_brief_steal(thread, wait, now);
  else
    thread->steal_pause = 0;
}

// Returns a task that turned up during the last look.
static struct task *sleep_in(struct thread *thread, const struct wait *wait, bool *stolen) {
  struct member *member = thread->member;
  task_trim_memory(thread);
  if (wait->expect_wake)
    wait->expect_wake(wait->argument, &thread->parker);
  // A worker that the team has left behind in an earlier region can run none of its tasks. A free
  // agent leaves them to the team.
  bool hungry = atomic_load_explicit(&member->team->task_phase, memory_order_relaxed) <=
                    member->position.phase &&
                !member_is_free_agent(member);
  if (hungry)
    queue_begin_hunger(member, !wait->ancestor);
  parker_announce(&thread->parker);

  // A waker that cleared `hungry` before the announcement found nobody to wake.
  bool look_again = wait->done(wait->argument) ||
                    (hungry && !atomic_load_explicit(&member->hungry, memory_order_seq_cst));
  struct task *task = NULL;
  if (!look_again && scheduler_team_has_tasks(member))
    task = take(thread, wait, stolen);
  if (look_again || task)
    parker_cancel(&thread->parker);
  else
    parker_sleep(&thread->parker, wait->deadline ? wait->deadline : NO_DEADLINE);
  queue_end_hunger(member);
  return task;
}

// Helpers' regions count on having the CPUs of threads that only wait. The first two tests keep
// ordinary barriers away from shared lines.
static bool is_in_the_way(const struct thread *thread) {
  return UNLIKELY(spinner_shares_cpu || member_team_size(thread->member) == 1) &&
         helpers_lack_cpus();
}

bool scheduler_wait(struct thread *thread, const struct wait *wait) {
  struct spinner spinner = {.awaits_team = wait->awaits_team};
  while (!wait->done(wait->argument)) {
    if (UNLIKELY(wait->deadline) && clock_nanoseconds() >= wait->deadline)
      return false;
    bool stolen = false;
    struct task *task = NULL;
    if (scheduler_team_has_tasks(thread->member)) {
      task = take(thread, wait, &stolen);
      if (!task && atomic_load_explicit(&thread->held_tasks, memory_order_relaxed))
        devices_hooks()->poll();
    }
    if (!task && (is_in_the_way(thread) || !spinner_again(&spinner)))
      task = sleep_in(thread, wait, &stolen);
    if (task) {
      scheduler_run(thread, wait, task, stolen);
      spinner = (struct spinner){0};
    }
  }
  return true;
}
