// Teams cannot wait for one another, so a league of any size needs only as many threads as there
// are CPUs. Each takes a share of the teams and runs them in turn, each as a new initial thread.
// KMP_TEAMS_THREAD_LIMIT allows more threads on the host, as in libomp, or fewer anywhere.
#include "team/league.h"

#include "settings/device_settings.h"
#include "team/fork.h"
#include "tool/regions.h"

struct league {
  const struct region *region;
  const struct contention_group *outer;
  struct icvs icvs;
  int size;
  struct tool_region *observed;
  struct turn reduction_turn;
};

static int choose_size(int device, int clause) {
  return MAX(clause > 0 ? clause : device_league_size(device), 1);
}

static void limit_threads(struct icvs *icvs, int device, int clause) {
  int limit = clause > 0 ? clause : device_teams_thread_limit(device);
  if (limit > 0)
    icvs->thread_limit = limit;
  icvs->team_size = MIN(icvs->team_size, icvs->thread_limit);
}

static void run_share(struct thread *thread, void *const *words) {
  struct league *league = words[0];
  int threads = member_team_size(thread->member);
  for (int64_t number = thread->member->number; number < league->size; number += threads) {
    struct contention_group *group = team_begin_initial(thread, &league->icvs);
    group->device = league->outer->device;
    group->region_argument = league->outer->region_argument;
    group->team_number = (int)number;
    group->league_size = league->size;
    group->reduction_turn = &league->reduction_turn;
    OBSERVE(tool_initial_task_begin(league->observed, (int)number));
    league->region->run(thread, league->region->words);
    fork_end_initial(thread);
  }
}

void league_run(struct thread *thread, const struct region *region) {
  const struct contention_group *outer = thread->member->team->contention_group;
  struct league league = {.region = region,
                          .outer = outer,
                          .icvs = thread->task->icvs,
                          .size = choose_size(outer->device, thread->clauses.league_size)};
  int cpus = league.outer->shares_cpus ? fork_affordable_size(thread) : settings.cpu_count;
  bool is_limited = settings.league_thread_limit != INT32_MAX;
  int threads = MIN(league.size, MIN(settings.league_thread_limit, MAX_TEAM_SIZE));
  if (league.outer->shares_cpus || !is_limited)
    threads = MIN(threads, cpus);
  if (league.outer->shares_cpus)
    league.icvs.team_size = MIN(league.icvs.team_size, cpus / threads);
  else
    league.icvs.team_size = MAX(league.icvs.team_size / threads, 1);
  limit_threads(&league.icvs, outer->device, thread->clauses.thread_limit);
  if (is_limited)
    limit_threads(&league.icvs, outer->device,
                  MIN(league.icvs.thread_limit, settings.league_thread_limit / threads));
  OBSERVE(league.observed = tool_league_begin(league.size));
  fork_run(thread, fork_prepare_hidden(thread, threads), &(struct region){run_share, {&league}});
  OBSERVE(tool_league_end(league.observed));
}

bool league_step(struct thread *thread, int size, int thread_limit, bool first) {
  struct contention_group *group = thread->member->team->contention_group;
  if (!first) {
    bool has_next = group->team_number + 1 < group->league_size;
    group->team_number += has_next;
    return has_next;
  }
  group->team_number = 0;
  group->league_size = choose_size(group->device, size);
  limit_threads(&thread->task->icvs, group->device, thread_limit);
  return true;
}

void league_run_target(struct thread *thread, int device, int thread_limit, void (*body)(void *),
                       void *argument) {
  struct icvs icvs = device_settings(device)->initial_icvs;
  if (thread_limit > 0)
    icvs.thread_limit = thread_limit;
  bool inside_team = thread->member->team->active_level > 0;
  struct contention_group *group = team_begin_initial(thread, &icvs);
  group->device = device;
  group->region_argument = device < 0 ? NULL : argument;
  group->shares_cpus = device >= 0 || inside_team;
  OBSERVE(tool_initial_task_begin(NULL, 0));
  call_body(body, argument);
  fork_end_initial(thread);
}
