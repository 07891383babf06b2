// With no parallel region anywhere, a deferred region must let the host go on, a dependent region
// must wait for it, and taskwait must wait for both. The first region cannot end until the host
// has gone on, so a runtime that holds the host hangs.
// RUN: %compile
// RUN: %run
// RUN: env OMP_NUM_THREADS=1 %run
// RUN: env LIBOMP_NUM_HIDDEN_HELPER_THREADS=1 %run
#include "check.h"

#include <omp.h>

int main(void) {
  int device = omp_get_default_device();
  int *gate = llvm_omp_target_alloc_host(sizeof *gate, device);
  *gate = 0;
  // The first round also loads the kernels, which a driver may do only when the device is idle.
  for (int round = 0; round < 3; round++) {
    int x = 2;
#pragma omp target nowait map(tofrom : x) depend(out : x) is_device_ptr(gate)
    {
      while (__atomic_load_n(gate, __ATOMIC_RELAXED) < round)
        ;
      x *= 10;
    }
#pragma omp target nowait map(tofrom : x) depend(inout : x)
    x += 3;
    __atomic_store_n(gate, round, __ATOMIC_RELEASE);
#pragma omp taskwait
    CHECK_EQUAL(x, 23);
  }
  llvm_omp_target_free_host(gate, device);
}
