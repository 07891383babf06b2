#include "task/search.h"

#include "task/domain.h"
#include "task/family.h"
#include "task/free_agents.h"
#include "task/queue.h"
#include "task/record.h"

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

static bool is_unwanted(const struct task *task, const struct search *search) {
  return UNLIKELY(search->only_children) && task_parent(task) != search->ancestor;
}

static bool may_take_yielded(const struct inbox_link *link, const void *argument) {
  const struct taker *taker = argument;
  const struct task *task = CONTAINER_OF(link, const struct task, link);
  return !is_unwanted(task, taker->search) && may_take(task, taker);
}

// One deque could feed only a few dozen thieves, one transfer of its line after another. So in a
// large team a thief takes up to half of a long one. A recursion queues too few tasks for that.
static int share_of(struct deque_view view, const struct taker *taker) {
  if (taker->among_agents || member_is_free_agent(taker->member))
    return 1;
  int64_t share = MIN(view.length / 2, member_team_size(taker->member) / DOMAIN_SIZE);
  return (int)MIN(MAX(share, 1), deque_claimable(view));
}

// The thief is to run the oldest first, in case each task waits for the one created before it.
static void queue_rest(struct member *thief, struct task *const *tasks, int count) {
  deque_make_room(&thief->deque, count - 1);
  for (int i = 1; i < count; i++)
    deque_put(&thief->deque, count - 1 - i, tasks[i]);
  thief->pace.reverses_above = MAX(thief->pace.reverses_above, DEQUE_BATCH);
  queue_publish(thief, count - 1, NULL);
}

static struct task *steal_oldest(struct member *victim, const struct taker *taker) {
  for (struct deque_view view; (view = deque_peek(&victim->deque)).length > 0;) {
    struct task *tasks[DEQUE_BATCH];
    int count = 0;
    for (int share = share_of(view, taker); count < share &&
                                            (tasks[count] = deque_item(view, count)) &&
                                            may_take(tasks[count], taker);)
      count++;
    if (count && deque_claim(&victim->deque, view.top, count)) {
      task_prefetch(tasks[0]);
      if (count > 1)
        queue_rest(taker->member, tasks, count);
      return tasks[0];
    }
    if (!count && deque_peek(&victim->deque).top == view.top)
      return NULL;
    if (taker->search->extent != SEARCH_THOROUGH) {
      taker->search->has_lost_race = true;
      return NULL;
    }
  }
  return NULL;
}

static int last_victim(const struct member *thief) {
  return atomic_load_explicit(&thief->last_victim, memory_order_relaxed);
}

static struct task *steal_from(int number, const struct taker *taker) {
  struct member *thief = taker->member;
  if (number < 0 || number >= member_team_size(thief) || number == thief->number ||
      taker->search->has_lost_race)
    return NULL;
  struct member *victim = team_member(thief->team, number);
  struct task *task = steal_oldest(victim, taker);
  if (task && number != last_victim(thief))
    atomic_store_explicit(&thief->last_victim, number, memory_order_relaxed);
  return task;
}

static int random_below(struct thread *thread, int limit) {
  thread->random = thread->random * 1664525 + 1013904223;
  return (int)((thread->random >> 16) * limit >> 16);
}

// From a random start, so that thieves spread out.
static struct task *steal_anywhere(struct thread *thread, const struct taker *taker) {
  int size = member_team_size(taker->member);
  struct task *task = steal_from(last_victim(taker->member), taker);
  for (int i = 0, at = task ? 0 : random_below(thread, size); !task && i < size;
       i++, at = at + 1 == size ? 0 : at + 1)
    task = steal_from(at, taker);
  return task;
}

static struct task *steal_in_domain(struct thread *thread, const struct domain *domain,
                                    const struct taker *taker) {
  struct task *task = NULL;
  for (int i = 0, first = random_below(thread, DOMAIN_SIZE); !task && i < DOMAIN_SIZE; i++)
    task = steal_from(
        atomic_load_explicit(&domain->seats[(first + i) % DOMAIN_SIZE], memory_order_relaxed),
        taker);
  return task;
}

static struct task *steal_at_random(struct thread *thread, int favourite, int probes,
                                    const struct taker *taker) {
  struct task *task = steal_from(favourite, taker);
  for (int probe = 0; !task && probe < probes; probe++)
    task = steal_from(random_below(thread, member_team_size(taker->member)), taker);
  return task;
}

static struct task *scout(struct thread *thread, struct domain *domain, const struct taker *taker) {
  if (!domain_begin_scouting(domain))
    return NULL;
  struct task *task = steal_at_random(
      thread, atomic_load_explicit(&domain->last_victim, memory_order_relaxed), DOMAIN_SIZE, taker);
  if (task && deque_length(&taker->member->deque) > 0)
    atomic_store_explicit(&domain->last_victim, last_victim(taker->member), memory_order_relaxed);
  domain_end_scouting(domain,
                      task                           ? SCOUT_FOUND_TASK
                      : taker->search->has_lost_race ? SCOUT_LOST_RACE
                                                     : SCOUT_FOUND_NONE,
                      member_team_size(taker->member));
  return task;
}

static struct task *steal(struct thread *thread, const struct taker *taker) {
  if (taker->search->extent != SEARCH_QUICK)
    return steal_anywhere(thread, taker);
  struct domain *domain = domain_of(taker->member);
  struct task *task = steal_in_domain(thread, domain, taker);
  if (task || taker->search->has_lost_race)
    return task;
  // A thread in a taskwait can take few of the tasks, so it would be a poor scout for the others.
  return taker->search->ancestor ? steal_at_random(thread, last_victim(taker->member), 1, taker)
                                 : scout(thread, domain, taker);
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
  if (search->extent == SEARCH_THOROUGH) {
    mutex_lock(&posted->lock);
  } else if (!mutex_try_lock(&posted->lock)) {
    search->has_lost_race = true;
    return NULL;
  }
  struct task *task = posted_take(posted, rejected, may_take, taker);
  mutex_unlock(&posted->lock);
  return task;
}

static bool is_always_thorough(const struct member *member) {
  return member_team_size(member) <= DOMAIN_SIZE || member_is_free_agent(member);
}

static struct task *take_any(struct thread *thread, struct search *search) {
  struct member *member = thread->member;
  const struct task *ancestor = search->ancestor;
  assert(!ancestor || (ancestor->flags & TASK_HAS_CHILDREN));
  if (is_always_thorough(member))
    search->extent = SEARCH_THOROUGH;
  struct taker taker = {member, search, false};
  struct task *task = take_posted(&taker);
  search->has_stolen = task && task->home != thread;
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
  struct inbox_link *link = inbox_take(&member->team->yielded, may_take_yielded, &taker);
  return link ? CONTAINER_OF(link, struct task, link) : NULL;
}

// A child may lie beneath other descendants in a deque. Those are set aside with the tasks that
// have yielded, where teammates find them.
struct task *search_for_task(struct thread *thread, struct search *search) {
  struct task *task = NULL;
  while ((task = take_any(thread, search)) && is_unwanted(task, search))
    queue_post_yielded(task);
  return task;
}

struct task *search_for_oldest(struct thread *thread, struct task *ancestor) {
  struct member *member = thread->member;
  struct search search = {ancestor,
                          .extent = is_always_thorough(member) ? SEARCH_THOROUGH : SEARCH_QUICK};
  struct taker taker = {member, &search, false};
  struct task *task = steal(thread, &taker);
  return task ? task : steal_oldest(member, &taker);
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
  for (int number = 0; (member = team_member_if_any(team, number)); number++) {
    struct deque_view view = deque_peek(&member->deque);
    const struct task *task = view.length > 0 ? deque_item(view, 0) : NULL;
    if (task && task_is_in_pool(task))
      return true;
  }
  return false;
}
