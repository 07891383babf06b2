// A target region that cannot be launched is abandoned whole, and Python gets the reason.
// UNSUPPORTED: sanitizer, amdgcn, !clang-22
// NO-VALGRIND: python3 may be a script, which valgrind would check in place of Python
// RUN: %compile -shared -fPIC -o libkernels.so
// RUN: cp %root/examples/python/catch_error.py .
// RUN: $TEST_WRAPPER python3 catch_error.py ./libkernels.so | FileCheck %s
// CHECK: 10000000 threads: OpenMPError: {{.*}}python_errors.c:{{.*}} bytes of dynamic shared memory
// CHECK-NEXT: 4 threads: a team of 4 ran

#include <omp.h>

// Each thread needs this much of its team's memory.
enum { SCRATCH_BYTES = 64 };

int count_team(int threads) {
  int members = 0;
#pragma omp target teams num_teams(1) ompx_dyn_cgroup_mem(threads *SCRATCH_BYTES) map(members)
#pragma omp parallel num_threads(threads)
#pragma omp atomic
  members++;
  return members;
}
