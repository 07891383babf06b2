// Keywords reach the routines that report them, in any letter case and with blanks around.
// RUN: %compile
// RUN: %run | grep -x 'bind 0 dynamic 0 cancellation 0 schedule 0x1,0 priority 0'
// RUN: env OMP_PROC_BIND=' true ' %run | grep 'bind 1'
// RUN: env OMP_PROC_BIND=False OMP_PLACES=cores %run | grep 'bind 0'
// RUN: env OMP_PROC_BIND=Spread,CLOSE %run | grep 'bind 4'
// RUN: env OMP_PLACES=Threads OMP_PROC_BIND='close ' %run | grep 'bind 3'
// RUN: env OMP_PLACES=Threads %run | grep 'bind 1'
// RUN: env OMP_DYNAMIC=' TRUE ' OMP_CANCELLATION='true ' %run | grep 'dynamic 1 cancellation 1'
// RUN: env OMP_SCHEDULE='Guided, 7' OMP_MAX_TASK_PRIORITY=9 %run | grep '0x3,7 priority 9'
// RUN: env OMP_SCHEDULE=' dynamic ' %run | grep 'schedule 0x2,1'
// RUN: env OMP_SCHEDULE=static_steal,4 %run | grep 'schedule 0x2,4'
// RUN: env OMP_SCHEDULE=MONOTONIC:DYNAMIC,2 %run | grep 'schedule 0x80000002,2'
#include "check.h"
#include <omp.h>

int main(void) {
  int sum = 0;
#pragma omp parallel for schedule(runtime) reduction(+ : sum)
  for (int i = 1; i <= 100; i++)
    sum += i;
  CHECK_EQUAL(sum, 5050);

  omp_sched_t kind;
  int chunk;
  omp_get_schedule(&kind, &chunk);
  printf("bind %d dynamic %d cancellation %d schedule %#x,%d priority %d\n", omp_get_proc_bind(),
         omp_get_dynamic(), omp_get_cancellation(), kind, chunk, omp_get_max_task_priority());
}
