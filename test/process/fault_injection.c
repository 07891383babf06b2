// Running out of memory or threads at any point gives the right result or one clear error.
// Sanitizers have allocators of their own.
// UNSUPPORTED: sanitizer
// RUN: %compile
// RUN: env OMP_CANCELLATION=true OMP_PLACES=cores OMP_NUM_THREADS=3,2 %run
#include "fault_injection.h"
#include "random_program.h"

static void loops_and_locks(void) {
  long sum = 0, wave[8] = {1};
  omp_nest_lock_t lock;
  omp_init_nest_lock(&lock);
#pragma omp parallel reduction(task, + : sum)
  {
#pragma omp for ordered(1)
    for (int i = 1; i < 8; i++) {
#pragma omp ordered depend(sink : i - 1)
      wave[i] = wave[i - 1] + 1;
#pragma omp ordered depend(source)
#pragma omp task in_reduction(+ : sum)
      {
        omp_set_nest_lock(&lock);
        sum += i;
        omp_unset_nest_lock(&lock);
      }
    }
  }
  omp_destroy_nest_lock(&lock);
  CHECK(sum == 28 && wave[7] == 8);
}

static void program(void) {
  loops_and_locks();
  check_program(7);
}

int main(void) { inject_faults(program); }
