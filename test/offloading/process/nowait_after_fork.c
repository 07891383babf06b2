// A child that is forked before the first target region can use any device. One that is forked
// later can use the host device, and is told why it cannot use a GPU. The parent is unharmed.
// The sanitizers support no threads after fork, and count the parent's as leaks.
// UNSUPPORTED: amdgcn, sanitizer
// RUN: %compile
// RUN: %run %if host-device %{ 0 %} %else %{ 1 2>&1 | FileCheck %s %}
// RUN: %if host-device %{ env LIBOMP_USE_HIDDEN_HELPER_TASK=0 %run 0 %}
// CHECK: error: {{.*}} was started before fork, and does not work in the child
#include "child.h"

static void square(void) {
  int x = 9;
#pragma omp target nowait map(tofrom : x)
  x *= x;
#pragma omp taskwait
  CHECK_EQUAL(x, 81);
}

int main(int argc, char **argv) {
  CHECK_EQUAL(argc, 2);
#pragma omp parallel
  CHECK(getpid() > 0);
  CHECK_EQUAL(status_of_child(square), 0);
  for (int round = 0; round < 3; round++) {
    square();
    CHECK_EQUAL(status_of_child(square), strtol(argv[1], NULL, 10));
  }
  square();
}
