// AddressSanitizer sees a task that is used after its end: its variables, and the runtime's record.
// REQUIRES: asan
// RUN: %compile
// RUN: not %run variable 2>&1 | FileCheck %s --check-prefix=VARIABLE
// RUN: not %run event 2>&1 | FileCheck %s --check-prefix=EVENT
// VARIABLE: heap-use-after-free
// EVENT: use-after-poison
#include "cases.h"

#include <omp.h>

static void variable(void) {
  int own = 1;
  volatile int *volatile escaped = NULL;
#pragma omp task firstprivate(own) shared(escaped)
  escaped = &own;
#pragma omp taskwait
  *escaped = 2;
}

static void event(void) {
  omp_event_handle_t handle = 0;
#pragma omp task detach(handle)
  omp_get_wtime();
  omp_fulfill_event(handle);
#pragma omp taskwait
  omp_fulfill_event(handle);
}

MAIN_OF_CASES(CASE(variable), CASE(event))
