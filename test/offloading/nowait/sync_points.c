// Taskwait, taskwait with a dependence, taskgroup, barrier and the end of a
// parallel region must each wait for a slow deferred target region, also when
// a one-thread parallel region runs between the launch and the wait.
// RUN: %compile
// RUN: %run | FileCheck %s
// RUN: env OMP_NUM_THREADS=1 %run | FileCheck %s
// RUN: env LIBOMP_NUM_HIDDEN_HELPER_THREADS=1 %run | FileCheck %s
// RUN: env LIBOMP_USE_HIDDEN_HELPER_TASK=0 %run | FileCheck %s
// CHECK: PASS
#include <omp.h>
#include <stdio.h>

static int bad, visits;

static void launch(int *p, int detour) {
  *p = 0;
#pragma omp target nowait map(from : p[0 : 1]) depend(out : p[0])
  {
    double until = omp_get_wtime() + 0.02;
    while (omp_get_wtime() < until)
      ;
    p[0] = 1;
  }
  if (detour) {
#pragma omp parallel num_threads(1)
#pragma omp atomic
    visits++;
  }
}

static void expect(const int *p, const char *what, int detour) {
  if (*p == 1)
    return;
  printf("FAIL: %s did not wait (detour %d)\n", what, detour);
#pragma omp atomic
  bad++;
}

static void task_level_waits(int detour) {
  int done[3];
  launch(&done[0], detour);
#pragma omp taskwait
  expect(&done[0], "taskwait", detour);
  launch(&done[1], detour);
#pragma omp taskwait depend(in : done[1])
  expect(&done[1], "taskwait depend", detour);
#pragma omp taskgroup
  {
#pragma omp task shared(done)
    launch(&done[2], detour);
  }
  expect(&done[2], "taskgroup", detour);
}

int main(void) {
  for (int detour = 0; detour < 2; detour++) {
    int at_barrier, at_end;
    task_level_waits(detour);
#pragma omp parallel
    {
      task_level_waits(detour);
#pragma omp master
      launch(&at_barrier, detour);
#pragma omp barrier
      expect(&at_barrier, "barrier", detour);
#pragma omp master
      launch(&at_end, detour);
    }
    expect(&at_end, "end of parallel", detour);
  }
  if (bad || !visits)
    return 1;
  puts("PASS");
  return 0;
}
