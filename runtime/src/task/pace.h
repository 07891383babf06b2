// When the creator of tasks runs some itself, instead of queueing them all.
//
// While it runs a task it creates no others, so its team may go idle; and a task that waits for
// something that its creator has yet to do would wait for ever. So tasks are queued unless:
//
// - The team has one thread, unless gcc's code made the region.
// - The creator's deque is full, as in libomp and libgomp. That bounds memory.
// - They have dependences, are too brief to repay a move, come in a long stream, and have been
//   seen to finish while their creator stood still.
//
// None of these holds for a creator that has a lock, which the task may need, short of a backlog
// far beyond that at which libomp and libgomp would run the task too. The last two do not hold
// under KMP_ENABLE_TASK_THROTTLING=0.
#pragma once

#include "state/team.h"

// One generation in so many is always queued, so that a chain of tasks unwinds the stack.
enum { GENERATIONS_PER_UNWIND = 32 };

ALWAYS_INLINE bool pace_is_free_to_run(const struct thread *thread, const struct task *task) {
  return LIKELY(task_depth(task) % GENERATIONS_PER_UNWIND != 0 && !thread->locks_held);
}

// Whether an earlier verdict of pace_runs_at_once, to run tasks, still stands. It calls nothing.
ALWAYS_INLINE bool pace_keeps_running(const struct thread *thread, const struct task *task) {
  const struct member *member = thread->member;
  return (uint64_t)(deque_length(&member->deque) - member->pace.runs_from) <
             member->pace.runs_for &&
         pace_is_free_to_run(thread, task);
}

bool pace_decide(struct thread *thread, const struct task *task);

// Whether the creator is to run a new, ready task at once. It may run queued ones meanwhile.
ALWAYS_INLINE bool pace_runs_at_once(struct thread *thread, const struct task *task) {
  const struct member *member = thread->member;
  return deque_length(&member->deque) >= member->pace.queues_below && pace_decide(thread, task);
}

// Whether a new task with dependences is worth running at once, even if the deque is not full.
bool pace_is_brief(const struct thread *thread, const struct task *task);
// For such a task that is not ready. Now and then it tries for a moment to complete all earlier
// children, and returns whether it has tried.
bool pace_catch_up(struct thread *thread);
// Such a task may need a lock that its creator holds and that the runtime cannot see. So its
// construct is trusted only once a teammate has completed one while the creator stood still, right
// after queueing it. Now and then this waits a moment for that.
void pace_test_independence(struct thread *thread, union task_entry entry);

// Holds back a creator that has too many incomplete children. `may_run_ahead`: it goes on, at a
// cost in memory, while there is no task for it to run.
void pace_limit_backlog(struct thread *thread, bool may_run_ahead);
