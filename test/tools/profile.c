// A profile counts constructs by line, and tells who waited.
// UNSUPPORTED: sanitizer, emulated
// RUN: %compile -O0
// RUN: %build/bin/tomte profile %run 2>&1 | FileCheck %s
// RUN: %build/bin/tomte profile -o table %run 2>&1 | grep -x 'tomte: wrote table'
// RUN: FileCheck %s < table

#include <omp.h>
#include <unistd.h>

static int count_down(int n) {
  int rest = 0;
  if (n > 0) {
#pragma omp task shared(rest)
    rest = count_down(n - 1) + 1;
#pragma omp taskwait
  }
  return rest;
}

int main(void) {
  // One thread of two does all the work, so the imbalance is at most a half.
  for (int round = 0; round < 3; round++) {
#pragma omp parallel num_threads(2)
    if (omp_get_thread_num() == 0)
      usleep(100000);
  }
  // Each of the two inner teams counts.
#pragma omp parallel num_threads(2)
#pragma omp parallel num_threads(2)
  usleep(1);
  return count_down(25) != 25;
}
// CHECK: Profile of test (process
// CHECK: place construct count time summed waiting imbalance to device to host
// CHECK-DAG: profile.c:{{2[3-5]}} parallel 3 {{.*s .*s [1-9][0-9]% ([1-4][0-9]|50)%}} - -
// CHECK-DAG: profile.c:{{2[3-5]}} join 3
// CHECK-DAG: profile.c:{{1[45]}} task 25
// CHECK-DAG: profile.c:{{3[01]}} parallel 2
// CHECK-DAG: profile.c:16 taskwait 25
