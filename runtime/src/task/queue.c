#include "task/queue.h"

#include "task/exclusion.h"
#include "task/family.h"
#include "task/free_agents.h"
#include "task/helpers.h"
#include "task/record.h"

void queue_begin_hunger(struct member *member, bool takes_any_task) {
  atomic_store_explicit(&member->takes_any_task, takes_any_task, memory_order_relaxed);
  atomic_store_explicit(&member->hungry, &member->thread->parker, memory_order_seq_cst);
  atomic_fetch_add_explicit(&member->team->hungry_sleepers, 1, memory_order_seq_cst);
}

// Whoever clears `hungry` takes the member out of the count.
static struct parker *clear_hunger(struct member *member) {
  if (!atomic_load_explicit(&member->hungry, memory_order_seq_cst))
    return NULL;
  struct parker *parker = atomic_exchange_explicit(&member->hungry, NULL, memory_order_seq_cst);
  if (parker)
    atomic_fetch_sub_explicit(&member->team->hungry_sleepers, 1, memory_order_relaxed);
  return parker;
}

void queue_end_hunger(struct member *member) { clear_hunger(member); }

// A sleeper in a taskwait may not be allowed to run the task, so it does not count as the one.
void queue_feed_sleeper(struct team *team) {
  struct member *member = NULL;
  for (int number = 0; (member = team_member_if_any(team, number)); number++) {
    struct parker *parker = clear_hunger(member);
    if (!parker)
      continue;
    parker_wake(parker);
    if (atomic_load_explicit(&member->takes_any_task, memory_order_relaxed))
      return;
  }
}

// A posted task has no owner to fall back on. A sleeper that this wakes may be on its way out of
// the team, or about to find other work, so it wakes them all.
static void wake_hungry(struct team *team) {
  struct member *member = NULL;
  for (int number = 0; atomic_load_explicit(&team->hungry_sleepers, memory_order_seq_cst) &&
                       (member = team_member_if_any(team, number));
       number++) {
    struct parker *parker = clear_hunger(member);
    if (parker)
      parker_wake(parker);
  }
}

void queue_post(struct task *task) {
  struct team *team = task_team(task);
  posted_add(&team->posted, task, task->flags & TASK_HAS_PRIORITY ? task->priority : 0);
  wake_hungry(team);
}

void queue_post_yielded(struct task *task) {
  struct team *team = task_team(task);
  inbox_add(&team->yielded, &task->link);
  wake_hungry(team);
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
    queue_push(releaser->member, task);
  }
}

struct taker {
  const struct member *member;
  const struct task *ancestor;
  bool among_agents;
};

// A thread that has yet to notice the end of a barrier or region must not start a task created
// after it. Such a task has moved task_phase on before it was queued.
static bool may_take(const struct task *task, const void *argument) {
  const struct taker *taker = argument;
  const struct member *member = taker->member;
  bool is_current = member_is_free_agent(member)
                        ? task_is_in_pool(task)
                        : atomic_load_explicit(&member->team->task_phase, memory_order_relaxed) ==
                              member->position.phase;
  // By the time that a thief looks, a free agent's deque may be serving another team.
  return is_current && (!taker->among_agents || task_team(task) == member->team) &&
         (!taker->ancestor || family_descends_from(task, taker->ancestor));
}

static bool may_take_link(const struct inbox_link *link, const void *taker) {
  return may_take(CONTAINER_OF(link, const struct task, link), taker);
}

static struct task *steal_from(struct member *victim, const struct taker *taker) {
  int64_t position = 0;
  for (;;) {
    struct task *task = deque_peek(&victim->deque, &position);
    if (!task)
      return NULL;
    bool allowed = may_take(task, taker);
    if (allowed && deque_claim(&victim->deque, position)) {
      task_prefetch(task);
      return task;
    }
    int64_t now = 0;
    if (!allowed && (!deque_peek(&victim->deque, &now) || now == position))
      return NULL;
  }
}

static uint32_t next_random(struct thread *thread) {
  thread->random = thread->random * 1664525 + 1013904223;
  return thread->random >> 16;
}

static struct task *steal(struct thread *thread, const struct taker *taker) {
  const struct member *thief = taker->member;
  int size = member_team_size(thief);
  int number = thread->last_victim;
  // The latest victim first; then everyone, from a random start so that thieves spread out.
  for (int tries = 0; tries <= size; tries++) {
    if (number < size && number != thief->number) {
      struct task *task = steal_from(team_member(thief->team, number), taker);
      if (task) {
        thread->last_victim = number;
        return task;
      }
    }
    number = tries == 0 ? (int)(next_random(thread) * size >> 16) : number + 1;
    if (number == size)
      number = 0;
  }
  return NULL;
}

static struct task *steal_from_agents(struct thread *thread, struct taker taker) {
  const struct team *team = taker.member->team;
  if (LIKELY(!atomic_load_explicit(&team->agents, memory_order_seq_cst)))
    return NULL;
  taker.among_agents = true;
  int count = free_agents_limit(), first = (int)(next_random(thread) * count >> 16);
  struct task *task = NULL;
  for (int i = 0; !task && i < count; i++) {
    struct member *victim = free_agents_helping(team, (first + i) % count);
    if (victim && victim != taker.member)
      task = steal_from(victim, &taker);
  }
  return task;
}

struct task *queue_take(struct thread *thread, struct task *ancestor, bool *stolen) {
  assert(!ancestor || (ancestor->flags & TASK_HAS_CHILDREN));
  struct member *member = thread->member;
  struct taker taker = {.member = member, .ancestor = ancestor};
  *stolen = false;
  struct posted_tasks *posted = &member->team->posted;
  struct task *task = ancestor
                          ? posted_take_newest(posted, &ancestor->posts_rejected, may_take, &taker)
                          : posted_take_oldest(posted, may_take, &taker);
  if (task || (task = queue_pop(member, ancestor ? ancestor->deque_floor : 0)))
    return task;
  if (member_team_size(member) > 1 || member_is_free_agent(member))
    task = steal(thread, &taker);
  *stolen = task || (task = steal_from_agents(thread, taker));
  if (task)
    return task;
  struct inbox_link *link = inbox_take(&member->team->yielded, may_take_link, &taker);
  return link ? CONTAINER_OF(link, struct task, link) : NULL;
}

// A guest with no task may not read the team's size, so it looks at every member there has been.
// Those are no fewer than the size that it last saw.
struct task *queue_take_as_guest(struct thread *thread, bool *stolen) {
  struct member *guest = thread->member;
  while (team_member_if_any(guest->team, member_team_size(guest)))
    guest->position.team_size++;
  return queue_take(thread, NULL, stolen);
}

bool queue_has_pool_task(const struct team *team) {
  const struct member *member = NULL;
  int64_t position = 0;
  for (int number = 0; (member = team_member_if_any(team, number)); number++) {
    const struct task *task = deque_peek(&member->deque, &position);
    if (task && task_is_in_pool(task))
      return true;
  }
  return false;
}
