// Chains that alternate between host tasks and deferred target regions must run
// in dependence order. With the argument "serial" they are made outside any
// parallel region.
// RUN: %compile
// RUN: %run | FileCheck %s
// RUN: %run serial | FileCheck %s
// RUN: env OMP_NUM_THREADS=1 %run | FileCheck %s
// RUN: env LIBOMP_NUM_HIDDEN_HELPER_THREADS=1 OMP_NUM_THREADS=4 %run | FileCheck %s
// CHECK: PASS
#include <stdio.h>

enum { CHAINS = 4, STEPS = 300 };

static void build(unsigned *v) {
  for (unsigned s = 0; s < STEPS; s++)
    for (int c = 0; c < CHAINS; c++) {
      unsigned *p = v + c;
#pragma omp target nowait map(tofrom : p[0 : 1]) depend(inout : p[0])
      p[0] = p[0] * 3 + s;
#pragma omp task depend(inout : p[0])
      p[0] = p[0] * 5 + 1;
    }
#pragma omp taskwait
}

int main(int argc, char **argv) {
  unsigned v[CHAINS] = {0, 1, 2, 3};
  if (argc > 1) {
    build(v);
  } else {
#pragma omp parallel
#pragma omp single
    build(v);
  }
  for (unsigned c = 0; c < CHAINS; c++) {
    unsigned want = c;
    for (unsigned s = 0; s < STEPS; s++)
      want = (want * 3 + s) * 5 + 1;
    if (v[c] != want) {
      printf("FAIL: chain %u ran out of order\n", c);
      return 1;
    }
  }
  puts("PASS");
  return 0;
}
