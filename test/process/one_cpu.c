// An affinity mask set before the start sizes the default team, and workers stay inside it.
// Threads that start on one CPU keep their masks when the runtime moves them apart.
// Under qemu a program cannot start itself.
// UNSUPPORTED: emulated
// RUN: %compile
// RUN: %run
#include "working_team.h"

#include <unistd.h>

static void crowd_one_cpu(const cpu_set_t *one, int size) {
#pragma omp parallel num_threads(size)
  {
    cpu_set_t before, after;
    CHECK(!sched_getaffinity(0, sizeof before, &before));
    for (int round = 0; round < 3; round++) {
      CHECK(!sched_setaffinity(0, sizeof *one, one));
#pragma omp barrier
      CHECK(!sched_setaffinity(0, sizeof before, &before));
      for (int step = 0; step < 1000; step++) {
#pragma omp barrier
      }
      CHECK(!sched_getaffinity(0, sizeof after, &after) && CPU_EQUAL(&before, &after));
    }
  }
}

int main(int argc, char **argv) {
  cpu_set_t one;
  CPU_ZERO(&one);
  CPU_SET(sched_getcpu(), &one);
  if (argc == 1) {
    crowd_one_cpu(&one, 2);
    crowd_one_cpu(&one, 7);
    CHECK(!sched_setaffinity(0, sizeof one, &one));
    execl(argv[0], argv[0], "confined", NULL);
    CHECK(!"the program could not start itself");
  }
  CHECK(omp_get_num_procs() == 1 && omp_get_max_threads() == 1);
  for (int round = 0; round < 200; round++)
    CHECK_TEAM_WORKS(2);
#pragma omp parallel num_threads(4)
  {
    cpu_set_t own;
    CHECK(!sched_getaffinity(0, sizeof own, &own) && CPU_EQUAL(&own, &one));
  }
}
