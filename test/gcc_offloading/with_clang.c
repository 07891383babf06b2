// Code from gcc and from clang shares devices, mappings and dependences.
// RUN: clang-22 -fopenmp -I%root/test/support -I%lib/include -L%lib -L%lib/clang-22 -O1 -shared \
// RUN:   -fPIC -fopenmp-targets=x86_64-pc-linux-gnu -Wl,-rpath,%lib %s -o %t.so
// RUN: %compile %t.so
// RUN: env TOMTE_GCC_ON_HOST_DEVICE=true %run

// Without a GPU, the only device is one for which gcc has no code.
// RUN: env -u TOMTE_GCC_ON_HOST_DEVICE -u OMP_TARGET_OFFLOAD CUDA_VISIBLE_DEVICES= %run apart 2>&1 | \
// RUN:   FileCheck %s
// CHECK: warning: running a construct from gcc on the host instead of device 0
#include "check.h"

#include <omp.h>

void clang_doubles(int *value);

#ifdef __clang__

void clang_doubles(int *value) {
#pragma omp target nowait depend(inout : *value) map(tofrom : value[ : 1])
  *value *= 2;
}

#else

int main(int count, char **arguments) {
  (void)arguments;
  int value = 1;
#pragma omp target data map(tofrom : value)
  {
    for (int round = 0; round < 3; round++) {
#pragma omp target nowait depend(inout : value) map(tofrom : value)
      value++;
      clang_doubles(&value);
    }
#pragma omp taskwait
    CHECK_EQUAL(value, count > 1 ? 22 : 1);
  }
  CHECK(value == 22 && omp_get_num_devices() == 1);
}

#endif
