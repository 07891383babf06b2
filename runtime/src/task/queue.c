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
  struct inbox_link *newest_first = NULL, **end = &newest_first;
  for (struct task *task; (task = deque_pop(&member->deque, floor)); end = &task->link.next)
    *end = &task->link;
  *end = NULL;
  for (struct inbox_link *link = newest_first, *next = NULL; link; link = next) {
    next = link->next;
    queue_push(member, CONTAINER_OF(link, struct task, link));
  }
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
    deque_push(&releaser->member->deque, task);
    releaser->unannounced++;
  }
}

void queue_announce_slowly(const struct releaser *releaser) {
  struct member *member = releaser->member;
  atomic_thread_fence(memory_order_seq_cst); // pairs with parker_announce
  // `next` is a sibling of theirs, so the same sleepers may run it.
  for (uint32_t left = releaser->unannounced;
       left && sleepers_may_exist(member->team) &&
       sleepers_wake_for(member->team, member->number, releaser->next);)
    left--;
}
