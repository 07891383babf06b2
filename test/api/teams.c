// The routines that describe and shape teams, leagues and tasks.
// RUN: %compile
// RUN: %run 2>&1 | FileCheck %s --implicit-check-not=tomte:
#include "check.h"
#include <omp.h>

static void before_any_construct(void) {
  CHECK_EQUAL(omp_get_thread_num(), 0);
  CHECK_EQUAL(omp_get_num_threads(), 1);
  CHECK(!omp_in_parallel() && !omp_in_final() && !omp_in_explicit_task());
  CHECK_EQUAL(omp_get_team_size(0), 1);
  CHECK_EQUAL(omp_get_team_size(1), -1);
  CHECK_EQUAL(omp_get_ancestor_thread_num(-1), -1);
  CHECK_EQUAL(omp_get_num_teams(), 1);
  CHECK_EQUAL(omp_get_num_places(), 0);
  CHECK_EQUAL(omp_get_place_num(), -1);
  double start = omp_get_wtime();
  CHECK(omp_get_wtick() > 0 && omp_get_wtime() >= start);
  CHECK_EQUAL(omp_control_tool(omp_control_tool_flush, 0, NULL), omp_control_tool_notool);
}

static void innermost(int outer_number) {
  CHECK_EQUAL(omp_get_level(), 3);
  CHECK_EQUAL(omp_get_active_level(), 2);
  CHECK_EQUAL(omp_get_ancestor_thread_num(1), outer_number);
  CHECK_EQUAL(omp_get_ancestor_thread_num(3), omp_get_thread_num());
  CHECK_EQUAL(omp_get_team_size(1), 3);
  CHECK_EQUAL(omp_get_team_size(2), 1);
  CHECK_EQUAL(omp_get_team_size(3), 2 + outer_number);
  CHECK_EQUAL(omp_get_team_size(4), -1);
  CHECK(!omp_get_nested());
}

static void nesting(void) {
  omp_set_nested(1);
  CHECK_EQUAL(omp_get_max_active_levels(), omp_get_supported_active_levels());
  omp_set_nested(0);
  CHECK_EQUAL(omp_get_max_active_levels(), 1);
  omp_set_max_active_levels(2);
  CHECK(omp_get_nested());
  omp_set_num_threads(3);
#pragma omp parallel
  {
    int number = omp_get_thread_num();
    omp_set_num_threads(2 + number);
#pragma omp parallel if (0)
#pragma omp parallel
    innermost(number);
  }
  CHECK_EQUAL(omp_get_max_threads(), 3);
}

static void tasks(void) {
#pragma omp task final(1)
  {
    CHECK(omp_in_final() && omp_in_explicit_task() && !omp_is_free_agent());
    omp_set_dynamic(7);
    CHECK_EQUAL(omp_get_dynamic(), 1);
  }
#pragma omp taskwait
  CHECK_EQUAL(omp_get_dynamic(), 0);
}

static void in_league(int *teams_seen) {
  CHECK_EQUAL(omp_get_num_teams(), 3);
  CHECK_EQUAL(omp_get_thread_limit(), 2);
  teams_seen[omp_get_team_num()]++;
}

static void leagues(void) {
  omp_set_num_teams(3);
  omp_set_teams_thread_limit(2);
  CHECK(omp_get_max_teams() == 3 && omp_get_teams_thread_limit() == 2);
  int seen[3] = {0};
#pragma omp teams
  in_league(seen);
  CHECK(seen[0] == 1 && seen[1] == 1 && seen[2] == 1);
}

static void bad_arguments(void) {
  omp_sched_t kind;
  int chunk;
  omp_set_schedule(omp_sched_guided | omp_sched_monotonic, -5);
  // CHECK: tomte: warning: ignoring omp_set_schedule: 9 is not
  omp_set_schedule(9, 4);
  omp_get_schedule(&kind, &chunk);
  CHECK(kind == (omp_sched_guided | omp_sched_monotonic) && chunk == 1);
  kmp_set_warnings_off();
  omp_set_max_active_levels(-1);
  CHECK_EQUAL(omp_get_max_active_levels(), 2);
  kmp_set_warnings_on();
  // CHECK: tomte: warning: omp_set_num_threads(0)
  omp_set_num_threads(0);
  CHECK_EQUAL(omp_get_max_threads(), 1);
}

static void pausing(void) {
#pragma omp parallel num_threads(2)
  CHECK(omp_pause_resource_all(omp_pause_soft) != 0);
  CHECK(omp_pause_resource(omp_pause_soft, 99) != 0);
  CHECK_EQUAL(omp_pause_resource(omp_pause_soft, omp_get_initial_device()), 0);
  CHECK_EQUAL(omp_pause_resource_all(omp_pause_hard), 0);
#pragma omp parallel num_threads(2)
  CHECK_EQUAL(omp_get_num_threads(), 2);
}

int main(void) {
  before_any_construct();
  nesting();
  tasks();
  leagues();
  bad_arguments();
  pausing();
}
