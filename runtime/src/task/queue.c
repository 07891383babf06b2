#include "task/queue.h"

#include "task/exclusion.h"
#include "task/free_agents.h"
#include "task/helpers.h"
#include "task/record.h"

void queue_post(struct task *task) {
  struct team *team = task_team(task);
  posted_add(&team->posted, task, task->flags & TASK_HAS_PRIORITY ? task->priority : 0);
  sleepers_wake_for(team, 0, task);
}

void queue_post_yielded(struct task *task) {
  struct team *team = task_team(task);
  inbox_add(&team->yielded, &task->link);
  sleepers_wake_for(team, 0, task);
}

void queue_reverse(struct member *member, int64_t floor) {
  struct releaser reversed = {.member = member};
  for (struct task *task; (task = deque_pop(&member->deque, floor));)
    queue_keep(&reversed, task);
  queue_push_kept(&reversed);
  member->pace.reverses_above = 2 * deque_length(&member->deque);
}

void queue_ready(struct releaser *releaser, struct task *task) {
  if ((task->flags & TASK_EXCLUSIVE) && !exclusion_acquire(task))
    return;
  if (task->flags & TASK_TARGET) {
    if (releaser->is_helper && !releaser->next)
      releaser->next = task;
    else if (!helpers_submit(task))
      queue_post(task);
  } else if (task->flags & TASK_POOL) {
    struct team *team = task_team(task);
    if (releaser->member && !(task->flags & TASK_HAS_PRIORITY))
      queue_push(releaser->member, task);
    else
      queue_post(task);
    free_agents_offer(team);
  } else if (!releaser->member || (task->flags & TASK_HAS_PRIORITY) ||
             member_is_free_agent(releaser->member)) {
    queue_post(task);
  } else if (!releaser->next) {
    releaser->next = task;
  } else {
    queue_keep(releaser, task);
  }
}

void queue_push_kept_slowly(const struct releaser *releaser) {
  struct member *member = releaser->member;
  deque_make_room(&member->deque, releaser->kept);
  int64_t index = releaser->kept;
  for (struct inbox_link *link = releaser->newest_kept; link; link = link->next)
    deque_put(&member->deque, --index, CONTAINER_OF(link, struct task, link));
  queue_publish(member, releaser->kept, releaser->next);
}

void queue_publish(struct member *member, uint32_t count, const struct task *sibling) {
  assert(member->thread == thread_self);
  deque_publish(&member->deque, count);
  atomic_thread_fence(memory_order_seq_cst); // pairs with parker_announce
  if (sleepers_may_exist(member->team))
    sleepers_wake_several(member, sibling, count);
}
