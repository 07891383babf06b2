#include "task/scheduler.h"

#include "os/clock.h"
#include "state/devices.h"
#include "task/execute.h"
#include "task/free_agents.h"
#include "task/grain.h"
#include "task/helpers.h"
#include "task/search.h"
#include "task/yield.h"

// A thread that follows a chain of dependent tasks finds their data in its cache, and libomp's
// follow theirs to the end. But with a few more chains than threads, the last ones then run while
// most of the team is idle, whereas libgomp advances all of them in turn. So in gcc's regions a
// thread now and then leaves its chain for an older task. Turns grow as the wait goes on, which
// bounds the cache misses that they cause. Returns the task to run next.
static struct task *take_turns(struct thread *thread, struct wait *wait, struct task *successor) {
  enum { SHORTEST_TURN = 256, TURNS_PER_WAIT_SO_FAR = 16 }; // the first in moves of a task
  uint64_t now = thread->dependent_task_end;
  if (!wait->first_turn)
    wait->first_turn = now;
  if (now < wait->turn_ends)
    return successor;
  struct task *older = wait->turn_ends ? search_for_oldest(thread, wait->ancestor) : NULL;
  wait->turn_ends = now + MAX((uint64_t)(SHORTEST_TURN * grain_move_cost()),
                              (now - wait->first_turn) / TURNS_PER_WAIT_SO_FAR);
  if (!older)
    return successor;
  queue_push(thread->member, successor);
  return older;
}

// Follows a chain of successors for as long as the wait lasts.
static void run_chain(struct thread *thread, struct wait *wait, struct task *task) {
  while ((task = execute_in_batch(thread, task, wait->ancestor, &wait->unreported))) {
    if (wait->done(wait->argument)) {
      queue_push(thread->member, task);
      return;
    }
    if (scheduler_chains_take_turns(thread->member) && !wait->only_children)
      task = take_turns(thread, wait, task);
  }
}

// A task that has started beneath the floor of an untied one may have queued that one's
// descendants there too. So on such a thread untied tasks search as widely as they may.
static struct task *ancestor_for(const struct thread *thread, const struct wait *wait) {
  return UNLIKELY(thread->has_switched_at_yield) && wait->ancestor && !thread->locks_held
             ? yield_widen_search(thread, wait->ancestor)
             : wait->ancestor;
}

// For a moment the thread goes on waiting, but looks for no task.
static void rest(struct wait *wait) {
  enum { MOVES = 4 };
  wait->rests_until = processor_ticks() + MOVES * grain_move_cost();
}

static bool is_resting(struct wait *wait) {
  if (UNLIKELY(wait->rests_until) && processor_ticks() >= wait->rests_until)
    wait->rests_until = 0;
  return wait->rests_until;
}

// A steal slows its victim down. While the tasks are on average too brief to repay that, the thief
// rests after each, and the creator's deque fills. Otherwise a producer of tiny tasks can be three
// times slower than on libgomp. One long task pays for many brief ones.
static void run_stolen(struct thread *thread, struct wait *wait, struct task *task) {
  enum { MOST_CREDIT = 1 << 14 }; // in moves of a task
  uint64_t start = processor_ticks();
  run_chain(thread, wait, task);
  int64_t move = grain_move_cost();
  int64_t credit = thread->steal_credit + (int64_t)(processor_ticks() - start) - move;
  thread->steal_credit = MIN(MAX(credit, 0), MOST_CREDIT * move);
  if (credit < 0 && deque_length(&thread->member->deque) == 0) {
    family_report(thread, &wait->unreported);
    rest(wait);
  }
}

// Returns a task that turned up during the last look.
static struct task *sleep_in(struct thread *thread, const struct wait *wait,
                             struct search *search) {
  assert(!wait->unreported.count); // their parent may be waiting for them
  struct member *member = thread->member;
  struct task *ancestor = ancestor_for(thread, wait);
  task_trim_memory(thread);
  if (wait->expect_wake)
    wait->expect_wake(wait->argument, &thread->parker);
  // A worker that the team has left behind in an earlier region can run none of its tasks. A free
  // agent leaves them to the team.
  bool would_run_tasks = atomic_load_explicit(&member->team->task_phase, memory_order_relaxed) <=
                             member->position.phase &&
                         !member_is_free_agent(member);
  if (would_run_tasks)
    sleepers_add(member, ancestor);
  parker_announce(&thread->parker);

  // A waker that cleared its bit before the announcement found nobody to wake.
  bool look_again = wait->done(wait->argument) || (would_run_tasks && !sleepers_include(member));
  struct task *task = NULL;
  *search = (struct search){ancestor, wait->only_children, .extent = SEARCH_EVERYWHERE};
  if (!look_again && scheduler_team_has_tasks(member))
    task = search_for_task(thread, search);
  if (look_again || task || search->has_lost_race)
    parker_cancel(&thread->parker);
  else
    parker_sleep(&thread->parker, wait->deadline ? wait->deadline : NO_DEADLINE);
  if (!would_run_tasks || sleepers_remove(member) || ancestor)
    return task;
  // A waker counts on this thread for a task. A posted one has no owner to fall back on, so if the
  // thread is leaving, or has found another, it passes the duty on.
  if (!task && !wait->done(wait->argument) && scheduler_team_has_tasks(member))
    task = search_for_task(thread, search);
  if (posted_length(&member->team->posted) || inbox_length(&member->team->yielded))
    sleepers_wake_for(member->team, member->number, NULL);
  return task;
}

// Helpers' regions count on having the CPUs of threads that only wait. The first two tests keep
// ordinary barriers away from shared lines.
static bool is_in_the_way(const struct thread *thread) {
  return UNLIKELY(spinner_shares_cpu || member_team_size(thread->member) == 1) &&
         helpers_lack_cpus();
}

static bool wait_until_done(struct thread *thread, struct wait *wait) {
  // A task that waits, and finds none of its descendants to run, waits for their thieves. If they
  // are brief, giving the CPU away would cost more than they do (seed 42288).
  const struct spinner fresh = {.awaits_team = wait->awaits_team,
                                .awaits_running_thread = wait->ancestor != NULL};
  struct spinner spinner = fresh;
  while (!wait->done(wait->argument)) {
    if (UNLIKELY(wait->deadline) && clock_nanoseconds() >= wait->deadline)
      return false;
    struct search search = {ancestor_for(thread, wait), .only_children = wait->only_children};
    struct task *task = NULL;
    if (scheduler_team_has_tasks(thread->member) && !is_resting(wait)) {
      task = search_for_task(thread, &search);
      if (!task)
        family_report(thread, &wait->unreported);
      if (!task && atomic_load_explicit(&thread->held_tasks, memory_order_relaxed))
        devices_hooks()->poll();
    }
    if (!task && (is_in_the_way(thread) || !spinner_again(&spinner)))
      task = sleep_in(thread, wait, &search);
    if (task) {
      wait->rests_until = 0;
      (search.has_stolen ? run_stolen : run_chain)(thread, wait, task);
      spinner = fresh;
    } else if (search.has_lost_race) {
      // There is work about, so it is no time to sleep.
      rest(wait);
      spinner = fresh;
    }
  }
  return true;
}

bool scheduler_wait(struct thread *thread, struct wait *wait) {
  bool is_done = wait_until_done(thread, wait);
  family_report(thread, &wait->unreported);
  return is_done;
}
