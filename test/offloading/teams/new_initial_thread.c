// Code in a target region runs as a new initial thread: thread 0 of a team of
// one at level 0, whichever thread launched or runs it, and an orphaned loop in
// it covers all its iterations. The argument picks how it is launched.
// RUN: %compile
// RUN: env OMP_NUM_THREADS=2 %run | FileCheck %s
// RUN: env OMP_NUM_THREADS=2 %run nowait | FileCheck %s
// RUN: %run serial | FileCheck %s
// CHECK: PASS
#include <omp.h>
#include <stdio.h>
#include <string.h>

#pragma omp declare target
static void look(int *v) {
  v[0] = omp_get_thread_num();
  v[1] = omp_get_num_threads();
  v[2] = omp_get_level();
  v[3] = 0;
#pragma omp for nowait
  for (int i = 0; i < 100; i++)
    v[3]++;
}
#pragma omp end declare target

static int probe(int deferred) {
  int v[4];
  if (deferred) {
#pragma omp target nowait map(from : v)
    look(v);
#pragma omp taskwait
  } else {
#pragma omp target map(from : v)
    look(v);
  }
  if (v[0] == 0 && v[1] == 1 && v[2] == 0 && v[3] == 100)
    return 0;
  printf("FAIL: thread %d of %d, level %d, %d of 100 iterations\n", v[0], v[1], v[2], v[3]);
  return 1;
}

int main(int argc, char **argv) {
  int bad = 0;
  if (argc > 1 && !strcmp(argv[1], "serial")) {
    bad = probe(0);
  } else {
#pragma omp parallel reduction(+ : bad)
    bad += probe(argc > 1);
  }
  if (bad)
    return 1;
  puts("PASS");
  return 0;
}
