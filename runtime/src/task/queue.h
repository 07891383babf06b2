// Where ready tasks wait.
//
// A push onto a deque that already had tasks leaves out the fence that task/sleepers.h asks for. At
// worst a sleeper is not woken for this one task, which its owner will run.
#pragma once

#include "state/team.h"
#include "task/sleepers.h"

// How the caller stands to the tasks that it makes ready.
struct releaser {
  struct member *member;          // it ran their sibling in this team, so they may go on its deque
  struct completions *unreported; // see task/family.h; may be NULL
  bool is_helper;                 // it may run one target task itself
  struct task *next;              // the one that it is to run itself
  struct inbox_link *newest_kept; // the others, which wait for queue_push_kept
  uint32_t kept;
};

static inline void queue_push(struct member *member, struct task *task) {
  assert(member->thread == thread_self);
  if (deque_push(&member->deque, task))
    atomic_thread_fence(memory_order_seq_cst); // pairs with parker_announce
  if (sleepers_may_exist(member->team))
    sleepers_wake_for(member->team, member->number, task);
}

// deque_publish, and wakes a sleeper for each task. `sibling` is one of theirs, or NULL.
void queue_publish(struct member *member, uint32_t count, const struct task *sibling);

// A counted task has no unmet dependences: sends it to wherever it will be run from.
void queue_ready(struct releaser *releaser, struct task *task);

// For a task that is to go on the releaser's deque with others.
static inline void queue_keep(struct releaser *releaser, struct task *task) {
  task->link.next = releaser->newest_kept;
  releaser->newest_kept = &task->link;
  releaser->kept++;
}

void queue_push_kept_slowly(const struct releaser *releaser);

// After the last of several calls of queue_ready or queue_keep. If the tasks appeared one by one,
// thieves would fight over each and slow the releaser down thirtyfold on 256 simulated cores, and a
// sleeper that was woken for one might run it and fall asleep again before the next.
static inline void queue_push_kept(const struct releaser *releaser) {
  if (releaser->kept)
    queue_push_kept_slowly(releaser);
}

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
