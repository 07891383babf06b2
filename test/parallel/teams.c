// teams on the host makes exactly the league asked for, whatever the CPUs and OMP_NUM_THREADS.
// RUN: %compile
// RUN: %run
// RUN: env OMP_NUM_THREADS=1 %run
#include "team_sizes.h"

enum { MOST_TEAMS = 100, TRIPS = 333 };

static void visit_as_initial_thread(int *visits, int teams) {
  CHECK(omp_get_num_teams() == teams && omp_get_num_threads() == 1);
  CHECK(omp_get_level() == 0 && omp_get_thread_num() == 0 && !omp_in_parallel());
  visits[omp_get_team_num()]++;
}

static void league_has_its_size(int teams) {
  int visits[MOST_TEAMS] = {0};
#pragma omp teams num_teams(teams)
  visit_as_initial_thread(visits, teams);
  CHECK_ALL(visits, teams, 1);
  CHECK(omp_get_num_teams() == 1 && omp_get_team_num() == 0);
}

static void teams_have_their_own_threads(int teams) {
  int members[MOST_TEAMS] = {0}, tasks[MOST_TEAMS] = {0}, limit_outside = omp_get_thread_limit();
#pragma omp teams num_teams(teams) thread_limit(3)
  {
    int team = omp_get_team_num();
#pragma omp parallel num_threads(5)
    {
      CHECK(omp_get_team_num() == team && omp_get_num_teams() == teams);
      CHECK(omp_get_thread_limit() == 3 && omp_get_level() == 1);
      count_up(&members[team]);
#pragma omp barrier
      CHECK_EQUAL(members[team], 3);
#pragma omp task
      count_up(&tasks[omp_get_team_num()]);
    }
  }
  CHECK_ALL(tasks, teams, 3);
  CHECK_EQUAL(omp_get_thread_limit(), limit_outside);
}

static void distribute_covers_the_loop(int teams) {
  int visits[TRIPS] = {0}, last = -1;
  long sum = 0;
#pragma omp teams distribute num_teams(teams) lastprivate(last) reduction(+ : sum)
  for (int i = 0; i < TRIPS; i++)
    visits[i]++, last = i, sum += i;
  CHECK_EQUAL(last, TRIPS - 1);
#pragma omp teams distribute num_teams(teams) dist_schedule(static, 4)
  for (unsigned i = 0; i < TRIPS; i++)
    visits[i] += omp_get_team_num() == (int)i / 4 % teams;
#pragma omp teams distribute parallel for num_teams(teams) num_threads(2) lastprivate(last)        \
    reduction(+ : sum)
  for (long i = TRIPS - 1; i >= 0; i--)
    visits[i]++, last = i, sum += i;
  CHECK_EQUAL(last, 0);
#pragma omp teams distribute parallel for num_teams(teams) thread_limit(2)                         \
    dist_schedule(static, 50) schedule(dynamic, 3)
  for (unsigned long i = 0; i < TRIPS; i++)
    visits[i]++;
#pragma omp teams distribute parallel for num_teams(teams) if (teams < 0) reduction(+ : sum)
  for (int i = 0; i < TRIPS; i++)
    visits[i]++, sum += i;
#pragma omp teams loop num_teams(teams)
  for (int i = 0; i < TRIPS; i++)
    visits[i]++;
  CHECK_ALL(visits, TRIPS, 6);
  CHECK_EQUAL(sum, 3 * TRIPS * (TRIPS - 1) / 2);
}

static void size_comes_from_a_range_or_a_setting(void) {
  int teams = 0, threads = 0;
#ifndef __clang__ // clang 22 takes no lower bound
#pragma omp teams num_teams(3 : 5) reduction(+ : teams)
  teams++;
  CHECK(teams >= 3 && teams <= 5);
  teams = 0;
#endif
  omp_set_num_teams(3);
  omp_set_teams_thread_limit(2);
#pragma omp teams reduction(+ : teams, threads)
  {
    teams++;
#pragma omp parallel num_threads(4) reduction(+ : threads)
    threads++;
  }
  CHECK(teams >= 1 && teams <= 3 && threads >= teams && threads <= 2 * teams);
}

int main(void) {
  static const int sizes[] = {2, 1, 9, MOST_TEAMS, 4};
  for (int i = 0; i < COUNT_OF(sizes); i++) {
    int members = 0;
    league_has_its_size(sizes[i]);
    teams_have_their_own_threads(sizes[i]);
    distribute_covers_the_loop(sizes[i]);
#pragma omp parallel num_threads(4)
    count_up(&members);
    CHECK_EQUAL(members, 4);
  }
  size_comes_from_a_range_or_a_setting();
}
