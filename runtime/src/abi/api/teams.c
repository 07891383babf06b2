// Routines for teams of threads and leagues of teams.
#include "abi/api/current.h"

#include "base/message.h"
#include "settings/device_settings.h"
#include "tool/search.h"

// These are asked in inner loops, allocators and signal handlers, so they make no record for a
// thread.

EXPORT int omp_get_thread_num(void) {
  const struct thread *thread = thread_self;
  return LIKELY(thread) ? thread->member->number : 0;
}

EXPORT int omp_get_num_threads(void) {
  const struct thread *thread = thread_self;
  if (LIKELY(thread))
    return member_team_size(thread->member);
  // But programs that contain a tool call this one to start it.
  if (search_has_linked_tool())
    thread_current();
  return 1;
}

EXPORT int omp_get_level(void) { return thread_self ? current_team()->level : 0; }
EXPORT int omp_get_active_level(void) { return thread_self ? current_team()->active_level : 0; }
EXPORT int omp_in_parallel(void) { return omp_get_active_level() > 0; }

EXPORT int omp_get_ancestor_thread_num(int level) {
  if (!thread_self)
    return level == 0 ? 0 : -1;
  const struct member *ancestor = member_ancestor(current_member(), level);
  return ancestor ? ancestor->number : -1;
}

EXPORT int omp_get_team_size(int level) {
  if (!thread_self)
    return level == 0 ? 1 : -1;
  const struct member *ancestor = member_ancestor(current_member(), level);
  return ancestor ? ancestor->team->size : -1;
}

EXPORT void omp_set_num_threads(int num_threads) {
  struct icvs *icvs = current_icvs();
  if (num_threads < 1)
    message_warn(NULL, "omp_set_num_threads(%d): a team has at least one thread; using 1",
                 num_threads);
  icvs->team_size = MAX(num_threads, 1);
}

EXPORT int omp_get_max_threads(void) { return visible_icvs()->team_size; }
EXPORT int omp_get_thread_limit(void) { return visible_icvs()->thread_limit; }
EXPORT void omp_set_dynamic(int dynamic_threads) { current_icvs()->dynamic = dynamic_threads; }
EXPORT int omp_get_dynamic(void) { return visible_icvs()->dynamic; }
EXPORT int omp_get_cancellation(void) { return loaded_settings()->cancellation; }

EXPORT int omp_get_supported_active_levels(void) { return MAX_ACTIVE_LEVELS; }
EXPORT int omp_get_max_active_levels(void) { return visible_icvs()->max_active_levels; }

EXPORT void omp_set_max_active_levels(int max_levels) {
  struct icvs *icvs = current_icvs();
  if (max_levels < 0)
    message_warn(NULL, "ignoring omp_set_max_active_levels(%d): expected 0 or more", max_levels);
  else
    icvs->max_active_levels = MIN(max_levels, MAX_ACTIVE_LEVELS);
}

EXPORT void omp_set_nested(int nested) {
  omp_set_max_active_levels(nested ? MAX_ACTIVE_LEVELS : MIN(omp_get_max_active_levels(), 1));
}

EXPORT int omp_get_nested(void) {
  return omp_get_max_active_levels() > MAX(omp_get_active_level(), 1);
}

EXPORT void omp_set_schedule(omp_sched_t kind, int chunk_size) {
  struct icvs *icvs = current_icvs();
  unsigned plain_kind = kind & ~omp_sched_monotonic;
  if (plain_kind < omp_sched_static || plain_kind > omp_sched_auto) {
    message_warn(NULL, "ignoring omp_set_schedule: %u is not static, dynamic, guided or auto",
                 plain_kind);
    return;
  }
  icvs->schedule_is_chosen = true;
  icvs->schedule_kind = plain_kind;
  icvs->schedule_monotonic = kind & omp_sched_monotonic;
  icvs->schedule_chunk = plain_kind == omp_sched_auto ? 0 : MAX(chunk_size, 0);
}

EXPORT void omp_get_schedule(omp_sched_t *kind, int *chunk_size) {
  const struct icvs *icvs = visible_icvs();
  *kind = icvs->schedule_kind | (icvs->schedule_monotonic ? omp_sched_monotonic : 0);
  *chunk_size = MAX(icvs->schedule_chunk, icvs->schedule_kind == SCHEDULE_STATIC ? 0 : 1);
}

EXPORT int omp_get_num_teams(void) {
  return thread_self ? current_team()->contention_group->league_size : 1;
}
EXPORT int omp_get_team_num(void) {
  return thread_self ? current_team()->contention_group->team_number : 0;
}

static int current_device(void) { return current_team()->contention_group->device; }

static void set_league_limit(_Atomic int *limit, int value, const char *routine) {
  if (value < 0)
    message_warn(NULL, "ignoring %s(%d): expected a positive number", routine, value);
  else
    atomic_store_explicit(limit, value, memory_order_relaxed);
}

EXPORT void omp_set_num_teams(int num_teams) {
  set_league_limit(&device_settings(current_device())->league_size, num_teams, __func__);
}

EXPORT void omp_set_teams_thread_limit(int thread_limit) {
  set_league_limit(&device_settings(current_device())->teams_thread_limit, thread_limit, __func__);
}

EXPORT int omp_get_max_teams(void) { return device_league_size(current_device()); }

EXPORT int omp_get_teams_thread_limit(void) { return device_teams_thread_limit(current_device()); }
