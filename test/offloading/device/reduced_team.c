// A num_threads inside a kernel that cannot be met gets one warning for each construct, however
// many teams meet it and however often. One that can be met gets none.
// REQUIRES: gpu
// RUN: %compile
// RUN: %run 2>&1 | FileCheck %s --implicit-check-not=warning
#include "check.h"

#include <omp.h>

static void two_regions(int asked, int got[2]) {
#pragma omp target teams distribute num_teams(40) map(from : got[ : 2])
  for (int row = 0; row < 100; row++) {
    int is_last = row == 99;
    // CHECK: fits
    // CHECK-DAG: warning: {{.*}}reduced_team.c:[[#@LINE+1]]:{{.*}} num_threads(2000) was asked for, but this kernel's teams have only [[#LIMIT:]] threads on device 0
#pragma omp parallel num_threads(asked)
    if (is_last && omp_get_thread_num() == 0)
      got[0] = omp_get_num_threads();
    // CHECK-DAG: warning: {{.*}}reduced_team.c:[[#@LINE+1]]:{{.*}} num_threads(2001)
#pragma omp parallel num_threads(asked + 1)
    if (is_last && omp_get_thread_num() == 0)
      got[1] = omp_get_num_threads();
  }
}

int main(void) {
  int got[2];
  two_regions(7, got);
  CHECK(got[0] == 7 && got[1] == 8);
  fputs("fits\n", stderr);
  two_regions(2000, got);
  // CHECK: got [[#LIMIT]] and [[#LIMIT]]
  fprintf(stderr, "got %d and %d\n", got[0], got[1]);
  two_regions(2000, got);
  two_regions(got[0] - 1, got);
}
