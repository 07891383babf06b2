// Where ready tasks wait, and how the team's sleepers learn of them.
//
// A thread that would run tasks sets its member's `hungry` and counts itself in the team before
// it looks one last time and sleeps. Whoever queues a task looks at that count afterwards. A push
// onto a deque that already had tasks leaves out the fence between the two: at worst a sleeper is
// not woken for this one task, which its owner will run.
#pragma once

#include "state/team.h"

// How the caller stands to the tasks that it makes ready.
struct releaser {
  struct member *member; // it ran their sibling in this team, so they may go on its deque
  bool is_helper;        // it may run one target task itself
  struct task *next;     // the one that it is to run itself
};

void queue_feed_sleeper(struct team *team);

static inline void queue_push(struct member *member, struct task *task) {
  assert(member->thread == thread_self);
  if (deque_push(&member->deque, task))
    atomic_thread_fence(memory_order_seq_cst); // pairs with parker_announce
  if (UNLIKELY(atomic_load_explicit(&member->team->hungry_sleepers, memory_order_relaxed)))
    queue_feed_sleeper(member->team);
}

// A counted task has no unmet dependences: sends it to wherever it will be run from.
void queue_ready(struct releaser *releaser, struct task *task);

// Sends a ready task where any thread of the team can take it.
void queue_post(struct task *task);
// The same for an untied task that has yielded. It is taken only when there is no other.
void queue_post_yielded(struct task *task);

void queue_reverse(struct member *member, int64_t floor);

// The newest task that the member has queued since its deque's bottom was at `floor`.
//
// In a walk along a list, each task queues some work and then the next task, and the work would
// pile up for ever. So a deque that keeps growing is turned round, which makes the oldest come
// next.
static inline struct task *queue_pop(struct member *member, int64_t floor) {
  if (UNLIKELY(deque_length(&member->deque) > member->pace.reverses_above))
    queue_reverse(member, floor);
  return deque_pop(&member->deque, floor);
}

// A task that the thread may start: a descendant of `ancestor`, or any if that is NULL.
struct task *queue_take(struct thread *thread, struct task *ancestor, bool *stolen);

// The same for a free agent between tasks, and whether it would find one in a member's deque.
struct task *queue_take_as_guest(struct thread *thread, bool *stolen);
bool queue_has_pool_task(const struct team *team);

void queue_begin_hunger(struct member *member, bool takes_any_task);
void queue_end_hunger(struct member *member);
