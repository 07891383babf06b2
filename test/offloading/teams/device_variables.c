// A device takes its ICVs from OMP_X_DEV_n, OMP_X_DEV, OMP_X_ALL or the host, and keeps its own.
// UNSUPPORTED: !clang-22, mock
// RUN: %compile
// RUN: env OMP_NUM_TEAMS=2 %run 2 2 2
// RUN: env OMP_NUM_TEAMS=2 OMP_NUM_TEAMS_ALL=3 %run 2 3 3
// RUN: env OMP_NUM_TEAMS_DEV=' 4' OMP_NUM_TEAMS_ALL=3 %run 3 4 4
// RUN: env OMP_NUM_TEAMS_DEV=4 OMP_NUM_TEAMS_DEV_0=5 OMP_NUM_TEAMS_DEV_1=many %run 0 5 4
// RUN: %if host-device %{ env OMP_NUM_TEAMS_DEV_0=5 OMP_NUM_TEAMS_DEV_1=6 TOMTE_HOST_DEVICES=2 \
// RUN:   OMP_NUM_THREADS=2,2 OMP_NUM_THREADS_DEV=3 OMP_SCHEDULE_DEV=guided,9 %run 0 5 6 more %}
#include "check.h"

#include <omp.h>

static void icvs_of_the_host_device(void) {
  int threads = 0, nested_threads = 0, chunk = 0;
#pragma omp target map(from : threads, nested_threads, chunk)
  {
    omp_sched_t kind;
    omp_get_schedule(&kind, &chunk);
    threads = omp_get_max_threads();
#pragma omp parallel num_threads(1)
    nested_threads = omp_get_max_threads();
  }
  CHECK(threads == 3 && nested_threads == 3 && chunk == 9);
  CHECK_EQUAL(omp_get_max_threads(), 2);
}

int main(int argc, char **argv) {
  for (int device = 0; device < 2 && device < omp_get_num_devices(); device++) {
    int most = 0, teams = 0, want = (int)strtol(argv[2 + device], NULL, 10);
#pragma omp target teams device(device) reduction(+ : teams)
    teams++;
#pragma omp target device(device) map(from : most)
    {
      most = omp_get_max_teams();
      omp_set_num_teams(99);
    }
    CHECK_EQUAL(most, want);
    CHECK_EQUAL(teams, want);
  }
  CHECK_EQUAL(omp_get_max_teams(), strtol(argv[1], NULL, 10));
  if (argc > 4)
    icvs_of_the_host_device();
}
