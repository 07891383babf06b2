// libomp's variables that decide whether a program ends, or what it computes, have their effect.
// RUN: %compile
// RUN: env KMP_HOT_TEAMS_MAX_LEVEL=2 %run nested_teams_keep_threadprivate_data
// RUN: env KMP_FORCE_MONOTONIC_DYNAMIC_SCHEDULE=true %run chunks_go_out_in_order
// RUN: env KMP_ENABLE_TASK_THROTTLING=0 %run creator_runs_no_task
// RUN: env KMP_TEAMS_THREAD_LIMIT=7 %run league_has_its_limit
// RUN: env KMP_TEAMS_THREAD_LIMIT=2 KMP_TEAMS_PROC_BIND=primary OMP_PLACES=threads \
// RUN:   %run teams_share_a_place
#include "cases.h"
#include "process_status.h"
#include "team_sizes.h"

#include <unistd.h>

static int place = -1;
#pragma omp threadprivate(place)

// The leaders take turns, so that each could borrow the workers of the one before.
static void nested_teams_keep_threadprivate_data(void) {
  long at_rest = thread_count() + 1; // ThreadSanitizer starts one late
  omp_set_max_active_levels(2);
  for (int round = 0; round < 2; round++) {
#pragma omp parallel num_threads(3)
#pragma omp critical
#pragma omp parallel num_threads(3)
    {
      int here = 3 * omp_get_ancestor_thread_num(1) + omp_get_thread_num();
      CHECK_EQUAL(place, round ? here : -1);
      place = here;
    }
  }
  CHECK(!omp_pause_resource_all(omp_pause_hard));
  for (double limit = omp_get_wtime() + 60; thread_count() > at_rest; usleep(10000))
    CHECK(omp_get_wtime() < limit);
}

// With a share of its own, the thread that runs would come back for the late one's.
static void chunks_go_out_in_order(void) {
  enum { TRIPS = 100 };
  int done = 0;
#pragma omp parallel num_threads(2)
  {
    if (omp_get_thread_num() == 0)
      AWAIT(&done, TRIPS);
    omp_set_schedule(omp_sched_dynamic, 1);
#pragma omp for schedule(nonmonotonic : runtime)
    for (int i = 0; i < TRIPS; i++)
      CHECK_EQUAL(count_up(&done), i);
  }
}

static void creator_runs_no_task(void) {
  enum { TASKS = 20000 };
  int created = 0, done = 0;
#pragma omp parallel num_threads(2)
#pragma omp single
  for (int i = 0; i < TASKS; i++) {
#pragma omp task
    {
      AWAIT(&created, TASKS);
      count_up(&done);
    }
    count_up(&created);
  }
  CHECK_EQUAL(done, TASKS);
}

static void lead_team(int *met) {
#pragma omp parallel num_threads(4)
  {
    CHECK_EQUAL(omp_get_num_threads(), 2);
    MEET(met, 6);
  }
}

// All the teams run at once, however few the CPUs are.
static void league_has_its_limit(void) {
  int met = 0;
#pragma omp teams num_teams(3) thread_limit(4)
  lead_team(&met);
}

static void check_first_place(void) { CHECK_EQUAL(omp_get_place_num(), 0); }

static void teams_share_a_place(void) {
#pragma omp teams num_teams(2)
  check_first_place();
}

MAIN_OF_CASES(CASE(teams_share_a_place), CASE(nested_teams_keep_threadprivate_data),
              CASE(chunks_go_out_in_order), CASE(creator_runs_no_task), CASE(league_has_its_limit))
