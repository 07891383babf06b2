// An agent is available while its `assignment` is NULL. Whoever has queued a pool task counts one
// more agent in the team, claims an available one by compare-and-swap, and wakes or starts it.
//
// The agent is then a guest of the team, with a deque of its own that holds pool tasks alone. It
// steals pool tasks and is stolen from. Only while it has a task, which keeps the team's barrier
// closed, does it read anything of the team but its queues. When it finds no task it becomes
// available, leaves the team's count, and looks once more for a task offered while it was counted.
//
// The team's own threads run whatever no agent takes, so a missed offer costs only time.
#include "task/free_agents.h"

#include "base/heap.h"
#include "base/message.h"
#include "os/clock.h"
#include "task/execute.h"
#include "task/hidden_thread.h"
#include "task/search.h"
#include "wait/mutex.h"

#include <sched.h>
#include <string.h>

struct agent {
  struct member member;
  OWN_LINE struct team *_Atomic assignment;
  atomic_bool is_running; // changed only by whoever has claimed the agent
};

static struct {
  struct agent *_Atomic all;
  int count; // published by `all`
  struct mutex lock;
  OWN_LINE _Atomic int claimed;
} agents;

// The assignment of an agent that is being ended, or could not be started.
static struct team *const off_duty = (struct team *)&agents;

static int reserved(void) {
  int limit = settings.initial_icvs.thread_limit;
  int wanted = settings.reserve.free_agents;
  if (limit == INT32_MAX && wanted == RESERVE_ALL)
    wanted = settings.initial_icvs.team_size - 1;
  return MAX(MIN(MIN(wanted, MAX_TEAM_SIZE), limit - MAX(settings.reserve.structured, 1)), 0);
}

// Under a thread limit there are only the reserved agents, so no team ever has to wait for one.
static int shared_size(void) {
  bool shares =
      settings.initial_icvs.thread_limit == INT32_MAX && settings.reserve.structured != RESERVE_ALL;
  return shares ? settings.initial_icvs.team_size : 0;
}

static struct agent *all_agents(void) {
  return atomic_load_explicit(&agents.all, memory_order_acquire);
}

int free_agents_limit(void) {
  return all_agents() ? agents.count : MAX(reserved(), shared_size() - 1);
}

int free_agents_index(const struct member *agent) {
  return (int)(CONTAINER_OF(agent, const struct agent, member) - all_agents());
}

int free_agents_allowance(const struct thread *thread) {
  const struct team *team = thread->member->team;
  const struct contention_group *group = team->contention_group;
  if (group->device != -1 || group->league_size > 1 ||
      thread->task->icvs.thread_limit != settings.initial_icvs.thread_limit)
    return 0;
  int64_t in_nest = 1;
  for (; team->outer && in_nest < MAX_TEAM_SIZE; team = team->outer->team)
    in_nest *= team->size;
  return (int)MAX(reserved(), shared_size() - in_nest);
}

int free_agents_structured_limit(int thread_limit) {
  return MIN(thread_limit, settings.initial_icvs.thread_limit - reserved());
}

static struct team *assignment_of(const struct agent *agent) {
  return atomic_load_explicit(&agent->assignment, memory_order_seq_cst);
}

struct member *free_agents_helping(const struct team *team, int index) {
  struct agent *all = all_agents();
  return all && assignment_of(&all[index]) == team ? &all[index].member : NULL;
}

static bool claim(struct agent *agent, struct team *team) {
  struct team *none = NULL;
  if (assignment_of(agent) ||
      !atomic_compare_exchange_strong_explicit(&agent->assignment, &none, team,
                                               memory_order_seq_cst, memory_order_seq_cst))
    return false;
  atomic_fetch_add_explicit(&agents.claimed, 1, memory_order_relaxed);
  return true;
}

static void make_available(struct agent *agent) {
  atomic_fetch_sub_explicit(&agents.claimed, 1, memory_order_relaxed);
  atomic_store_explicit(&agent->assignment, NULL, memory_order_seq_cst);
}

static void help(struct agent *agent, struct team *team) {
  struct member *member = &agent->member;
  struct thread *thread = member->thread;
  struct member *own = thread->member;
  member->team = team;
  member->position.team_size = 0;
  thread->member = member;
  for (struct task *task; (task = search_as_guest(thread));) {
    member->position = (struct team_position){
        atomic_load_explicit(&team->task_phase, memory_order_relaxed), .team_size = team->size};
    free_agents_offer(team);
    while (task)
      task = execute_queued(thread, task, NULL);
  }
  thread->member = own;
  make_available(agent);
  atomic_fetch_sub_explicit(&team->agents, 1, memory_order_seq_cst);
  if (search_would_find_pool_task(team))
    free_agents_offer(team);
}

static bool is_assigned(const void *agent) { return assignment_of(agent) != NULL; }

static void *agent_main(void *argument) {
  struct agent *agent = argument;
  // Its creator has to finish with the thread's handle before anybody else can claim it.
  while (!atomic_load_explicit(&agent->is_running, memory_order_acquire))
    sched_yield();
  struct thread *thread = agent->member.thread;
  hidden_thread_begin(thread, "tomte-agent");
  agent->member.placement = thread->member->placement;
  for (struct team *team; (team = assignment_of(agent)) != off_duty;) {
    help(agent, team);
    parker_wait(&thread->parker, is_assigned, agent, false);
  }
  hidden_thread_end(thread);
  return NULL;
}

static bool wake_or_start(struct agent *agent) {
  assert(atomic_load_explicit(&agent->assignment, memory_order_relaxed) != off_duty);
  struct member *member = &agent->member;
  if (atomic_load_explicit(&agent->is_running, memory_order_acquire)) {
    parker_wake(&member->thread->parker);
    return true;
  }
  if (!member->thread) {
    member->thread = thread_acquire();
    member->thread->is_free_agent = true;
    member->number = UNASSIGNED_THREAD;
  }
  int error = thread_start(member->thread, agent_main, agent);
  if (error) {
    message_warn(NULL, "cannot start a free-agent thread (%s); going on with fewer",
                 strerrordesc_np(error));
    atomic_store_explicit(&agent->assignment, off_duty, memory_order_seq_cst);
  }
  atomic_store_explicit(&agent->is_running, !error, memory_order_release);
  return !error;
}

static struct agent *create_agents(void) {
  mutex_lock(&agents.lock);
  if (!all_agents()) {
    agents.count = free_agents_limit();
    atomic_store_explicit(
        &agents.all,
        heap_allocate_zeroed(agents.count * sizeof(struct agent), _Alignof(struct agent)),
        memory_order_release);
  }
  mutex_unlock(&agents.lock);
  return all_agents();
}

void free_agents_offer(struct team *team) {
  int allowance = atomic_load_explicit(&team->agent_allowance, memory_order_relaxed);
  if (atomic_load_explicit(&team->agents, memory_order_seq_cst) >= allowance)
    return;
  struct agent *all = all_agents() ? all_agents() : create_agents();
  if (atomic_load_explicit(&agents.claimed, memory_order_relaxed) >= agents.count)
    return;
  if (atomic_fetch_add_explicit(&team->agents, 1, memory_order_seq_cst) < allowance)
    for (struct agent *agent = all; agent < all + agents.count; agent++)
      if (claim(agent, team) && wake_or_start(agent))
        return;
  atomic_fetch_sub_explicit(&team->agents, 1, memory_order_seq_cst);
}

void free_agents_stop(void (*after_end)(struct thread *agent)) {
  struct agent *all = all_agents();
  int64_t deadline = clock_nanoseconds() + HIDDEN_THREAD_END_PATIENCE;
  for (struct agent *agent = all; all && agent < all + agents.count; agent++) {
    // An agent that has just run its last task is about to become available.
    bool claimed = false;
    while (!(claimed = claim(agent, off_duty)) && assignment_of(agent) != off_duty &&
           clock_nanoseconds() < deadline)
      sched_yield();
    if (!claimed)
      continue;
    if (atomic_exchange_explicit(&agent->is_running, false, memory_order_acq_rel)) {
      parker_wake(&agent->member.thread->parker);
      thread_join(agent->member.thread, NO_DEADLINE);
      after_end(agent->member.thread);
    }
    make_available(agent);
  }
}

void free_agents_forget(void) {
  heap_abandon(atomic_load_explicit(&agents.all, memory_order_relaxed));
  memset(&agents, 0, sizeof agents);
}
