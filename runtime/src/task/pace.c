#include "task/pace.h"

#include "os/clock.h"
#include "task/execute.h"
#include "task/grain.h"
#include "task/scheduler.h"
#include "task/search.h"
#include "task/tally.h"

enum {
  // Of a deque. It is libomp's, and is doubled for a team that uses it up during one task.
  QUEUE_LIMIT = 256,
  MOST_QUEUE_DOUBLINGS = 5,
  // Of a task's incomplete children.
  BACKLOG_LIMIT = 16384,
  BACKLOG_PER_THREAD = 256,
  // About 50 MB of tasks. Work for an idle teammate may come only after a long chain for another.
  RUN_AHEAD_PER_TEAMMATE = 1 << 17,
  MOST_RUN_AHEAD = 1 << 21,
  // libgomp queues so many tasks for each thread. So many after each wait are queued however brief.
  SHORTEST_STREAM = 64,
};

SELDOM_USED struct grain grains[1 << GRAIN_TABLE_BITS];

static int64_t backlog_limit(const struct member *member) {
  return MAX(BACKLOG_LIMIT, BACKLOG_PER_THREAD * member_team_size(member));
}

// For a queue that feeds the whole team: the larger of libomp's and libgomp's limits.
static int64_t team_queue_limit(const struct member *member) {
  return MAX(QUEUE_LIMIT, (int64_t)SHORTEST_STREAM * member_team_size(member));
}

static int64_t queue_limit(const struct member *member) {
  int64_t limit = (int64_t)QUEUE_LIMIT << member->pace.queue_doublings;
  bool is_main_producer =
      atomic_load_explicit(&member->team->main_producer, memory_order_relaxed) == member;
  return is_main_producer ? MAX(limit, team_queue_limit(member)) : limit;
}

// libgomp's limit is for the whole team. One member at a time may have that many, and not all. It
// loses that right to another as soon as the ordinary limit would do for it.
static void try_to_be_main_producer(struct member *member) {
  const struct member *_Atomic *role = &member->team->main_producer;
  const struct member *holder = atomic_load_explicit(role, memory_order_relaxed);
  if (holder != member && team_queue_limit(member) > QUEUE_LIMIT &&
      (!holder || deque_length(&holder->deque) < QUEUE_LIMIT / 2))
    atomic_compare_exchange_strong_explicit(role, &holder, member, memory_order_relaxed,
                                            memory_order_relaxed);
}

// A deque that was full is down to half. If the creator has taken tasks out itself, it has come to
// a wait. Otherwise it has been running new tasks, and an empty deque means that the team has gone
// idle. The limit then grows, if one task filled the deque: in a chain, each keeps its ancestors.
static void adapt_queue_limit(struct member *member, int64_t queued) {
  struct pace *pace = &member->pace;
  if (deque_bottom(&member->deque) != pace->bottom_when_full)
    pace->queue_doublings -= pace->queue_doublings > 0;
  else if (queued == 0 && pace->was_filled_by_one)
    pace->queue_doublings = MIN(pace->queue_doublings + 3, MOST_QUEUE_DOUBLINGS);
}

// A full deque is left alone until half of it is gone, and then refilled in one burst.
static bool deque_is_full(struct member *member, const struct task *creator) {
  struct pace *pace = &member->pace;
  int64_t queued = deque_length(&member->deque);
  bool was_full = pace->runs_from > 0;
  if (!was_full && creator->children_since_wait >= QUEUE_LIMIT)
    try_to_be_main_producer(member);
  if (was_full ? queued >= pace->runs_from : queued >= queue_limit(member)) {
    if (!was_full)
      pace->was_filled_by_one = creator->children_since_wait >= QUEUE_LIMIT;
    pace->queues_below = 0;
    pace->runs_from = queue_limit(member) / 2;
    pace->runs_for = queue_limit(member) / 2 + QUEUE_LIMIT;
    pace->bottom_when_full = deque_bottom(&member->deque);
    return true;
  }
  if (was_full)
    adapt_queue_limit(member, queued);
  pace->queues_below = queue_limit(member);
  pace->runs_from = pace->runs_for = 0;
  return false;
}

// Tasks of the generations that are always queued can overfill the deque. An ancestor that has many
// of them runs some. One with few leaves them, or a chain of tasks would never unwind.
static void work_off_excess(struct thread *thread, struct task *creator) {
  struct member *member = thread->member;
  int64_t limit = queue_limit(member);
  if (!(creator->flags & TASK_HAS_CHILDREN) || deque_length(&member->deque) < limit + QUEUE_LIMIT ||
      deque_bottom(&member->deque) - creator->deque_floor < QUEUE_LIMIT)
    return;
  struct task *task = NULL;
  while (deque_length(&member->deque) > limit && (task = queue_pop(member, creator->deque_floor)))
    execute_one_queued(thread, task, creator);
}

bool pace_decide(struct thread *thread, const struct task *task) {
  struct member *member = thread->member;
  struct pace *pace = &member->pace;
  bool is_posted = task->flags & TASK_HAS_PRIORITY;
  int64_t queued = is_posted ? posted_length(&member->team->posted) : deque_length(&member->deque);
  if (deque_length(&member->deque) < queue_limit(member))
    pace->reverses_above = queue_limit(member) + 2 * (int64_t)QUEUE_LIMIT;
  // Outside parallel regions a queued task might never meet a barrier.
  if (thread->locks_held && member->team->level > 0 && queued < backlog_limit(member))
    return false;
  if (!settings.throttles_tasks && !member_runs_tasks_alone(member))
    return false;
  if (member_runs_tasks_alone(member) && !(task->flags & TASK_POOL)) {
    // Only a team that never has workers can keep this verdict.
    *pace = (struct pace){.runs_for = member->team->is_solo ? 2 * QUEUE_LIMIT : 0,
                          .reverses_above = pace->reverses_above};
  } else if (is_posted ? queued < team_queue_limit(member) : !deque_is_full(member, thread->task)) {
    return false;
  }
  work_off_excess(thread, thread->task);
  return task_depth(task) % GENERATIONS_PER_UNWIND != 0;
}

bool pace_is_brief(const struct thread *thread, const struct task *task) {
  return thread->task->children_since_wait > SHORTEST_STREAM && grain_is_brief(task->entry) &&
         pace_is_free_to_run(thread, task) && settings.throttles_tasks;
}

// Now and then, tries for a moment to complete all children. Returns whether it has tried.
static bool complete_backlog(struct thread *thread, bool runs_some) {
  struct task *creator = thread->task;
  int64_t backlog = tally_incomplete(&creator->tally);
  if (creator->children_since_wait % (SHORTEST_STREAM / 4) != 1 || backlog > 2L * SHORTEST_STREAM)
    return false;
  uint64_t deadline = processor_ticks() + 2 * (backlog + 4) * grain_move_cost();
  struct task *next = NULL;
  struct spinner spinner = {0};
  while (tally_incomplete(&creator->tally) && processor_ticks() < deadline) {
    if (!next && runs_some)
      next = queue_pop(thread->member, creator->deque_floor);
    if (next && grain_is_brief(next->entry) && grain_needs_no_creator(next->entry))
      next = execute_queued(thread, next, creator);
    else if (next || !spinner_again(&spinner))
      break;
  }
  if (next)
    queue_push(thread->member, next);
  return true;
}

// Once one brief task is queued, all that depend on it must be, at three to six times the cost.
bool pace_catch_up(struct thread *thread) { return complete_backlog(thread, true); }

void pace_test_independence(struct thread *thread, union task_entry entry) {
  if (complete_backlog(thread, false) && !tally_incomplete(&thread->task->tally))
    grain_set_needs_no_creator(entry);
}

struct backlog {
  const struct tally *tally;
  int64_t goal;
};

static bool backlog_is_short(const void *argument) {
  const struct backlog *backlog = argument;
  return tally_incomplete(backlog->tally) <= backlog->goal;
}

// Stops at a lone successor: to follow a chain would leave the rest of the team with nothing.
static void run_spare_tasks(struct thread *thread, const struct backlog *backlog) {
  struct task *task = NULL;
  while (!backlog_is_short(backlog) && (task = search_thoroughly(thread, thread->task))) {
    if (!(task = execute_queued(thread, task, thread->task)))
      continue;
    queue_push(thread->member, task);
    if (deque_length(&thread->member->deque) <= 1)
      return;
  }
}

// The backlog may be waiting for something that only the creator's later code will do. So when no
// child completes for a while, the creator goes on, with twice the limit and twice the patience.
static void wait_for_backlog(struct thread *thread, struct backlog *backlog) {
  enum { PATIENCE = 250 * MILLISECOND, POLL = 5 * MILLISECOND };
  uint8_t *doublings = &thread->member->pace.backlog_doublings;
  uint32_t incomplete = tally_incomplete(backlog->tally);
  int64_t last_progress = clock_nanoseconds();
  for (int64_t now = last_progress;
       !scheduler_wait(thread, &(struct wait){backlog_is_short, NULL, backlog, thread->task,
                                              .deadline = now + POLL});) {
    now = clock_nanoseconds();
    if (tally_incomplete(backlog->tally) < incomplete) {
      incomplete = tally_incomplete(backlog->tally);
      last_progress = now;
    }
    if (now - last_progress > (int64_t)PATIENCE << *doublings) {
      ++*doublings;
      return;
    }
  }
}

void pace_limit_backlog(struct thread *thread, bool may_run_ahead) {
  struct member *member = thread->member;
  const struct tally *tally = &thread->task->tally;
  int64_t limit = backlog_limit(member);
  if (tally_incomplete(tally) < limit || !settings.throttles_tasks) {
    member->pace.backlog_doublings = 0;
    return;
  }
  if (may_run_ahead || thread->locks_held) {
    if (!thread->locks_held)
      run_spare_tasks(thread, &(struct backlog){tally, limit / 2});
    int64_t teammates = member_team_size(member) - 1;
    limit = MAX(limit, MIN(RUN_AHEAD_PER_TEAMMATE * teammates, MOST_RUN_AHEAD));
  }
  limit <<= member->pace.backlog_doublings;
  if (tally_incomplete(tally) >= limit)
    wait_for_backlog(thread, &(struct backlog){tally, limit - BACKLOG_LIMIT / 2});
}
