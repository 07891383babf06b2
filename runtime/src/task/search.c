#include "task/search.h"

#include "task/family.h"
#include "task/free_agents.h"
#include "task/queue.h"
#include "task/record.h"

// A quick search also tries this many deques at random.
enum { DOMAIN_SIZE = 8 };

struct taker {
  struct member *member;
  struct search *search;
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
         (!taker->search->ancestor || family_descends_from(task, taker->search->ancestor));
}

static bool may_take_link(const struct inbox_link *link, const void *taker) {
  return may_take(CONTAINER_OF(link, const struct task, link), taker);
}

static struct task *steal_oldest(struct member *victim, const struct taker *taker) {
  for (int64_t position = 0, now = 0;;) {
    struct task *task = deque_peek(&victim->deque, &position);
    if (!task)
      return NULL;
    bool allowed = may_take(task, taker);
    if (allowed && deque_claim(&victim->deque, position)) {
      task_prefetch(task);
      return task;
    }
    if (!allowed && (!deque_peek(&victim->deque, &now) || now == position))
      return NULL;
    if (!taker->search->is_thorough) {
      taker->search->has_lost_race = true;
      return NULL;
    }
  }
}

// One thread's deque could feed only a few dozen thieves, one transfer of its line after another.
static void steal_more(struct member *victim, const struct taker *taker) {
  enum { MOST = 32, LEFT_ALONE = 32 }; // a recursion queues fewer, and the oldest is half its work
  struct task *tasks[MOST];
  int64_t wanted = MIN((deque_length(&victim->deque) - LEFT_ALONE) / 2,
                       member_team_size(taker->member) / DOMAIN_SIZE);
  int count = 0;
  while (count < MIN(wanted, MOST) && (tasks[count] = steal_oldest(victim, taker)))
    count++;
  // The thief is to run the oldest first, in case each task waits for the one created before it.
  while (count > 0)
    queue_push(taker->member, tasks[--count]);
  struct pace *pace = &taker->member->pace;
  pace->reverses_above = MAX(pace->reverses_above, MOST);
}

static struct task *steal_from(struct thread *thread, int number, const struct taker *taker) {
  struct member *thief = taker->member;
  if (number >= member_team_size(thief) || number == thief->number || taker->search->has_lost_race)
    return NULL;
  struct member *victim = team_member(thief->team, number);
  struct task *task = steal_oldest(victim, taker);
  if (!task)
    return NULL;
  thread->last_victim = number;
  if (!taker->search->is_thorough)
    steal_more(victim, taker);
  return task;
}

static int random_below(struct thread *thread, int limit) {
  thread->random = thread->random * 1664525 + 1013904223;
  return (int)((thread->random >> 16) * limit >> 16);
}

// From a random start, so that thieves spread out.
static struct task *steal_among(struct thread *thread, int first, int count,
                                const struct taker *taker) {
  struct task *task = NULL;
  for (int i = 0, at = random_below(thread, count); !task && i < count;
       i++, at = at + 1 == count ? 0 : at + 1)
    task = steal_from(thread, first + at, taker);
  return task;
}

static struct task *steal(struct thread *thread, const struct taker *taker) {
  int size = member_team_size(taker->member);
  struct task *task = steal_from(thread, thread->last_victim, taker);
  if (task || taker->search->is_thorough)
    return task ? task : steal_among(thread, 0, size, taker);
  task = steal_among(thread, taker->member->number & -DOMAIN_SIZE, DOMAIN_SIZE, taker);
  for (int probe = 0; !task && probe < DOMAIN_SIZE; probe++)
    task = steal_from(thread, random_below(thread, size), taker);
  return task;
}

static struct task *steal_from_agents(struct thread *thread, struct taker taker) {
  const struct team *team = taker.member->team;
  if (LIKELY(!atomic_load_explicit(&team->agents, memory_order_seq_cst)))
    return NULL;
  taker.among_agents = true;
  int count = free_agents_limit(), first = random_below(thread, count);
  struct task *task = NULL;
  for (int i = 0; !task && i < count; i++) {
    struct member *victim = free_agents_helping(team, (first + i) % count);
    if (victim && victim != taker.member)
      task = steal_oldest(victim, &taker);
  }
  return task;
}

static struct task *take_posted(const struct taker *taker) {
  struct posted_tasks *posted = &taker->member->team->posted;
  struct search *search = taker->search;
  uint64_t *rejected = search->ancestor ? &search->ancestor->posts_rejected : NULL;
  if (!posted_may_have(posted, rejected))
    return NULL;
  if (search->is_thorough) {
    mutex_lock(&posted->lock);
  } else if (!mutex_try_lock(&posted->lock)) {
    search->has_lost_race = true;
    return NULL;
  }
  struct task *task = posted_take(posted, rejected, may_take, taker);
  mutex_unlock(&posted->lock);
  return task;
}

struct task *search_for_task(struct thread *thread, struct search *search) {
  struct member *member = thread->member;
  const struct task *ancestor = search->ancestor;
  assert(!ancestor || (ancestor->flags & TASK_HAS_CHILDREN));
  search->is_thorough |= member_team_size(member) <= DOMAIN_SIZE || member_is_free_agent(member);
  struct taker taker = {member, search, false};
  struct task *task = take_posted(&taker);
  // In the barrier of a team of one, tasks start in the order of their creation, as in libgomp.
  if (!task && !ancestor && member_team_size(member) == 1)
    task = steal_oldest(member, &taker);
  if (task || (task = queue_pop(member, ancestor ? ancestor->deque_floor : 0)))
    return task;
  if (member_team_size(member) > 1 || member_is_free_agent(member))
    task = steal(thread, &taker);
  search->has_stolen = task || (task = steal_from_agents(thread, taker));
  if (task)
    return task;
  struct inbox_link *link = inbox_take(&member->team->yielded, may_take_link, &taker);
  return link ? CONTAINER_OF(link, struct task, link) : NULL;
}

// A guest with no task may not read the team's size, so it looks at every member there has been.
// Those are no fewer than the size that it last saw.
struct task *search_as_guest(struct thread *thread) {
  struct member *guest = thread->member;
  while (team_member_if_any(guest->team, member_team_size(guest)))
    guest->position.team_size++;
  return search_thoroughly(thread, NULL);
}

bool search_would_find_pool_task(const struct team *team) {
  const struct member *member = NULL;
  int64_t position = 0;
  for (int number = 0; (member = team_member_if_any(team, number)); number++) {
    const struct task *task = deque_peek(&member->deque, &position);
    if (task && task_is_in_pool(task))
      return true;
  }
  return false;
}
