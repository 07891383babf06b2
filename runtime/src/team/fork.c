#include "team/fork.h"

#include "base/message.h"
#include "loop/team_memory.h"
#include "loop/workshare.h"
#include "os/float_mode.h"
#include "settings/settings.h"
#include "state/devices.h"
#include "task/free_agents.h"
#include "task/helpers.h"
#include "team/barrier.h"
#include "team/pool.h"
#include "team/worker.h"
#include "tool/regions.h"

#include <stdlib.h>
#include <string.h>

// Workers keep the team's fields in their caches as long as nobody writes them.
#define UPDATE(field, value)                                                                       \
  do {                                                                                             \
    if (UNLIKELY((field) != (value)))                                                              \
      (field) = (value);                                                                           \
  } while (0)

int fork_affordable_size(const struct thread *thread) {
  return helpers_affordable_team(thread->spare_teams ? worker_count_awake(thread->spare_teams) : 0);
}

static int wanted_size(const struct thread *thread) {
  const struct icvs *icvs = &thread->task->icvs;
  const struct team *outer = thread->member->team;
  if (outer->active_level >= icvs->max_active_levels)
    return 1;
  int asked = thread->clauses.team_size;
  int size = asked > 0 ? asked : icvs->team_size;
  // omp_set_num_threads in the region is as explicit as a clause.
  bool is_default = asked <= 0 && outer->contention_group->shares_cpus &&
                    size == outer->contention_group->default_team_size;
  if (UNLIKELY(is_default || (icvs->dynamic && !thread->clauses.strict)) && size > 1)
    size = MIN(size, fork_affordable_size(thread));
  return size;
}

// Counts up to `wanted` workers against the thread limit. Returns how many it allows.
static int count_workers(struct contention_group *group, int limit, int wanted) {
  int busy = atomic_load_explicit(&group->workers, memory_order_relaxed);
  int granted = 0;
  do
    granted = MAX(MIN(wanted, limit - 1 - busy), 0);
  while (granted &&
         !atomic_compare_exchange_weak_explicit(&group->workers, &busy, busy + granted,
                                                memory_order_relaxed, memory_order_relaxed));
  return granted;
}

ALWAYS_INLINE struct team *take_team(struct thread *thread, int size) {
  if (size == 1)
    return team_take_solo(thread);
  struct team *team = thread->spare_teams;
  if (team)
    thread->spare_teams = team->next_spare;
  else
    team = team_create(thread);
  team->interrupted_member = thread->member;
  team->interrupted_task = thread->task;
  size = pool_reserve(team, size);
  if (UNLIKELY(team->size != size)) {
    int old_size = team->size;
    team->size = size;
    team->primary->position.team_size = size;
    workshare_admit(team, old_size);
  }
  workshare_prepare_fork(team);
  team->primary->position.phase++;
  return team;
}

static void inherit_icvs(struct team *team, const struct icvs *outer) {
  struct icvs icvs = *outer;
  int next = icvs.list_position + 1;
  if (UNLIKELY(next < settings.team_size_count))
    icvs.team_size = settings.team_sizes[next];
  if (UNLIKELY(next < settings.proc_bind_count))
    icvs.proc_bind = settings.proc_binds[next];
  if (UNLIKELY(next < settings.team_size_count || next < settings.proc_bind_count)) {
    icvs.list_position = next;
    outer = &icvs;
  }
  if (UNLIKELY(memcmp(&team->icvs, outer, sizeof icvs) != 0))
    team->icvs = *outer;
}

// A list in a num_threads clause replaces that of OMP_NUM_THREADS for all the levels inside.
static NOINLINE void follow_size_list(const struct thread *thread, struct team *team) {
  const int32_t *sizes = thread->clauses.nested_sizes;
  if (sizes)
    team->region_memory = thread->clauses.nested_sizes;
  else
    sizes = team->outer->team->nested_sizes;
  if (sizes)
    team->icvs.team_size = *sizes ? *sizes++ : thread->task->icvs.team_size;
  team->nested_sizes = sizes;
}

ALWAYS_INLINE void nest(const struct thread *thread, struct team *team, enum proc_bind clause) {
  struct member *outer = thread->member;
  const struct icvs *icvs = &thread->task->icvs;
  UPDATE(team->outer, outer);
  UPDATE(team->contention_group, outer->team->contention_group);
  UPDATE(team->level, outer->team->level + 1);
  UPDATE(team->active_level, outer->team->active_level + (team->size > 1));
  enum proc_bind policy = icvs->proc_bind && clause ? clause : (enum proc_bind)icvs->proc_bind;
  if (UNLIKELY(policy == BIND_TRUE) && thread->clauses.is_from_clang &&
      !settings.places.are_taken_in_turn)
    policy = BIND_SPREAD;
  UPDATE(team->proc_bind, policy);
  // As in libomp, the team computes in the floating-point mode that its primary has at the fork,
  // and the primary is back in that mode after the join.
  uint64_t float_mode = thread->clauses.is_from_clang && settings.inherits_float_mode
                            ? float_mode_get()
                            : NO_FLOAT_MODE;
  UPDATE(team->float_mode, float_mode);
  team_set_follows_libgomp(team, !thread->clauses.is_from_clang);
  if (UNLIKELY(memcmp(&team->primary_placement, &outer->placement, sizeof outer->placement) != 0))
    team->primary_placement = outer->placement;
}

static void report_shortfall(const struct fork_clauses *clauses, int size, const char *location) {
  (clauses->strict_is_fatal ? message_error : message_warn)(
      location, "parallel: num_threads(strict: %d) cannot be met, the team has %d threads%s%s",
      clauses->team_size, size, clauses->strict_message ? ": " : "",
      clauses->strict_message ? clauses->strict_message : "");
}

struct team *fork_prepare(struct thread *thread, const char *location) {
  devices_before_team();
  const struct icvs *icvs = &thread->task->icvs;
  OBSERVE(tool_parallel_begin(thread->clauses.team_size > 0 ? thread->clauses.team_size
                                                            : icvs->team_size));
  int size = wanted_size(thread);
  int counted = 0;
  if (UNLIKELY(icvs->thread_limit != INT32_MAX)) {
    counted = count_workers(thread->member->team->contention_group,
                            free_agents_structured_limit(icvs->thread_limit), size - 1);
    size = counted + 1;
  }
  if (UNLIKELY(size > MAX_TEAM_SIZE)) {
    message_error(location, "parallel: a team of %d threads is past the limit of %d", size,
                  MAX_TEAM_SIZE);
    size = 1;
  }
  struct team *team = take_team(thread, size);
  team->counted_workers = counted;
  nest(thread, team, thread->clauses.proc_bind);
  inherit_icvs(team, icvs);
  if (UNLIKELY((uintptr_t)thread->clauses.nested_sizes | (uintptr_t)team->nested_sizes |
               (uintptr_t)team->outer->team->nested_sizes))
    follow_size_list(thread, team);
  if (UNLIKELY(thread->clauses.strict) && team->size < thread->clauses.team_size)
    report_shortfall(&thread->clauses, team->size, location);
  thread->clauses = (struct fork_clauses){0};
  return team;
}

struct team *fork_prepare_hidden(struct thread *thread, int size) {
  struct team *team = take_team(thread, size);
  team->counted_workers = 0;
  nest(thread, team, settings.league_bind);
  team->icvs = thread->task->icvs;
  thread->clauses = (struct fork_clauses){0};
  return team;
}

void fork_start(struct team *team, const struct region *region) {
  assert(team->primary->thread == thread_self && (region || team->size == 1));
  if (OBSERVED)
    region = tool_parallel_fork(team, region);
  if (!team->is_solo)
    worker_release_children(team->primary, region);
  worker_enter_region(team->primary);
  OBSERVE(tool_parallel_enter());
}

// The threads of a cancelled region have gone through different constructs.
static void recover_from_cancellation(struct team *team) {
  barrier_reset(team);
  workshare_reset(team);
  team_memory_release_all(team);
  atomic_store_explicit(&team->cancelled_phase, 0, memory_order_relaxed);
}

ALWAYS_INLINE void join(struct thread *thread, struct team *team) {
  barrier_join(thread);
  if (UNLIKELY(team_is_cancelled(team)))
    recover_from_cancellation(team);
}

// tool/regions.h says why there is a second region.
static HOOK void join_observed(struct thread *thread, struct team *team) {
  const struct region *finish = tool_parallel_join(team);
  join(thread, team);
  if (!finish)
    return;
  team->primary->position.phase++;
  worker_release_children(team->primary, finish);
  finish->run(thread, finish->words);
  barrier_join(thread);
  tool_parallel_end(finish);
}

void fork_join(struct thread *thread) {
  assert(thread->member->number == 0 && (thread->task->flags & TASK_IMPLICIT));
  struct team *team = thread->member->team;
  if (OBSERVED)
    join_observed(thread, team);
  else
    join(thread, team);
  if (UNLIKELY(team->counted_workers))
    atomic_fetch_sub_explicit(&team->contention_group->workers, team->counted_workers,
                              memory_order_relaxed);
  if (UNLIKELY(team->region_memory)) {
    free(team->region_memory);
    team->region_memory = NULL;
  }
  if (UNLIKELY(team->proc_bind != BIND_FALSE) && settings.affinity.resets_primary &&
      team->level == 1) {
    places_unbind_thread();
    thread->bound_place = -1;
  }
  pool_end_region(team);
  float_mode_set(team->float_mode);
  team_end(thread);
}

void fork_end_initial(struct thread *thread) {
  assert(thread->member->team->level == 0 && (thread->task->flags & TASK_IMPLICIT));
  OBSERVE(tool_initial_join_begin());
  barrier_join(thread);
  OBSERVE(tool_initial_join_end());
  team_end(thread);
}
