// The error directive prints its message, and ends the program if it is fatal.
// RUN: %compile
// RUN: not %run 2>&1 | FileCheck %s
#include <stdio.h>

int main(void) {
  // CHECK: 100%s of the mesh is coarse
#pragma omp error at(execution) severity(warning) message("100%s of the mesh is coarse")
  // CHECK: went on
  fputs("went on\n", stderr);
#pragma omp parallel num_threads(3)
#pragma omp masked filter(2)
  {
    // CHECK: the mesh is broken
#pragma omp error at(execution) severity(fatal) message("the mesh is broken")
  }
  // CHECK-NOT: went on
  fputs("went on\n", stderr);
}
