// An affinity mask set before the start sizes the default team, and workers stay inside it.
// The runtime moves teammates on one CPU apart, unless told not to, and they keep their masks.
// Under qemu a program cannot start itself.
// UNSUPPORTED: emulated
// RUN: %compile
// RUN: %run
// Threads that never sleep cannot be parted by a wake-up.
// RUN: env OMP_WAIT_POLICY=active %run moves
// RUN: env OMP_WAIT_POLICY=active KMP_AFFINITY=disabled %run stays
#include "working_team.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

static atomic_int moves;

static int set_own_mask(size_t bytes, const cpu_set_t *mask) {
  return (int)syscall(SYS_sched_setaffinity, 0, bytes, mask);
}

// Only the runtime calls this one.
int sched_setaffinity(pid_t pid, size_t cpusetsize, const cpu_set_t *cpuset) {
  CHECK_EQUAL(pid, 0);
  moves += !CPU_ISSET_S(sched_getcpu(), cpusetsize, cpuset);
  return set_own_mask(cpusetsize, cpuset);
}

static void crowd_one_cpu(const cpu_set_t *one, int size, int steps) {
#pragma omp parallel num_threads(size)
  {
    cpu_set_t before, after;
    CHECK(!sched_getaffinity(0, sizeof before, &before));
    for (int round = 0; round < 3; round++) {
      CHECK(!set_own_mask(sizeof *one, one));
#pragma omp barrier
      CHECK(!set_own_mask(sizeof before, &before));
      errno = EDOM;
      for (int step = 0; step < steps; step++) {
#pragma omp barrier
      }
      CHECK_EQUAL(errno, EDOM);
      CHECK(!sched_getaffinity(0, sizeof after, &after) && CPU_EQUAL(&before, &after));
    }
  }
}

int main(int argc, char **argv) {
  cpu_set_t one;
  CPU_ZERO(&one);
  CPU_SET(sched_getcpu(), &one);
  if (argc == 1) {
    crowd_one_cpu(&one, 2, 1000);
    crowd_one_cpu(&one, 7, 1000);
    CHECK(!set_own_mask(sizeof one, &one));
    execl(argv[0], argv[0], "confined", NULL);
    CHECK(!"the program could not start itself");
  }
  if (strcmp(argv[1], "confined") != 0) {
    bool may_move =
        !strcmp(argv[1], "moves") && omp_get_num_procs() > 1 && prctl(PR_GET_SECCOMP) <= 0;
    // The kernel may part them first.
    for (int try = 0; try < (may_move ? 1000 : 5) && !moves; try++)
      crowd_one_cpu(&one, 2, 20);
    CHECK(may_move ? moves > 0 : moves == 0);
    return 0;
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
